(* An interpreter that ties `letrec` with a reference, and so makes a cycle in each round. *)
type term =
  | Number of int
  | Variable of int
  | Lambda of term
  | Apply of term * term
  | Letrec of term * term
  | IfZero of term * term * term
  | Binary of (int -> int -> int) * term * term
type value = Int of int | Closure of term * value ref list
exception Stuck of string

let rec nth xs n = match xs with
  | [] -> raise (Stuck "unbound")
  | x :: rest -> if n = 0 then x else nth rest (n - 1)
let number v = match v with Int n -> n | _ -> raise (Stuck "no number")

let rec eval env term = match term with
  | Number n -> Int n
  | Variable i -> !(nth env i)
  | Lambda body -> Closure (body, env)
  | Apply (f, x) -> apply (eval env f) (eval env x)
  | Letrec (value, body) ->
    let cell = ref (Int 0) in
    cell := eval (cell :: env) value;
    eval (cell :: env) body
  | IfZero (test, yes, no) -> eval env (if number (eval env test) = 0 then yes else no)
  | Binary (op, a, b) -> Int (op (number (eval env a)) (number (eval env b)))
and apply f x = match f with
  | Closure (body, env) -> eval (ref x :: env) body
  | Int _ -> raise (Stuck "no function")

let minus a b = a - b
let factorial n =
  let smaller = Apply (Variable 1, Binary (minus, Variable 0, Number 1)) in
  let body = IfZero (Variable 0, Number 1, Binary ((fun a b -> a * b), Variable 0, smaller)) in
  Letrec (Lambda body, Apply (Variable 0, Number n))

let rec repeat n f total = if n = 0 then total else repeat (n - 1) f (total + f n)
let () = print_endline (string_of_int (repeat 100000 (fun n -> number (eval [] (factorial (n mod 6)))) 0))
let () = print_endline (try string_of_int (number (eval [] (Apply (Number 1, Number 2)))) with Stuck why -> why)

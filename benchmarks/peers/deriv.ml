type expr =
  | Num of int
  | Sym of string
  | Sum of expr * expr
  | Prod of expr * expr
  | Power of expr * expr
  | Log of expr

let rec plus a b =
  match (a, b) with
  | Num i, Num j -> Num (i + j)
  | Num 0, _ -> b
  | _, Num 0 -> a
  | _, Num _ -> plus b a
  | Num i, Sum (Num j, u) -> plus (Num (i + j)) u
  | _, Sum ((Num _ as j), u) -> plus j (plus a u)
  | Sum (u, v), _ -> plus u (plus v b)
  | _ -> Sum (a, b)

let rec times a b =
  match (a, b) with
  | Num i, Num j -> Num (i * j)
  | Num 0, _ | _, Num 0 -> Num 0
  | Num 1, _ -> b
  | _, Num 1 -> a
  | _, Num _ -> times b a
  | Num i, Prod (Num j, u) -> times (Num (i * j)) u
  | _, Prod ((Num _ as j), u) -> times j (times a u)
  | Prod (u, v), _ -> times u (times v b)
  | _ -> Prod (a, b)

let rec to_the base exponent = if exponent <= 0 then 1 else base * to_the base (exponent - 1)

let raise_to a b =
  match (a, b) with
  | Num i, Num j -> Num (to_the i j)
  | _, Num 0 -> Num 1
  | _, Num 1 -> a
  | Num 0, _ -> Num 0
  | _ -> Power (a, b)

let log_of = function Num 1 -> Num 0 | a -> Log a

let rec diff x = function
  | Num _ -> Num 0
  | Sym name -> if String.equal name x then Num 1 else Num 0
  | Sum (u, v) -> plus (diff x u) (diff x v)
  | Prod (u, v) -> plus (times u (diff x v)) (times v (diff x u))
  | Power (u, v) ->
      let p = times (times v (diff x u)) (raise_to u (Num (-1))) in
      times (raise_to u v) (plus p (times (log_of u) (diff x v)))
  | Log u -> times (diff x u) (raise_to u (Num (-1)))

let rec leaves = function
  | Num _ | Sym _ -> 1
  | Sum (a, b) | Prod (a, b) | Power (a, b) -> leaves a + leaves b
  | Log a -> leaves a

let () =
  let e = ref (raise_to (Sym "x") (Sym "x")) in
  for step = 1 to int_of_string Sys.argv.(1) do
    e := diff "x" !e;
    Printf.printf "%d count: %d\n" step (leaves !e)
  done;
  print_endline "done"

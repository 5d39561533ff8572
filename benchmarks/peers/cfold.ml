type term = Unknown of int | Lit of int | Plus of term * term | Times of term * term

let rec grow n v =
  if n > 0 then Plus (grow (n - 1) (v + 1), grow (n - 1) (Int.max (v - 1) 0))
  else if v = 0 then Unknown 1
  else Lit v

let rec value = function
  | Unknown _ -> 0
  | Lit v -> v
  | Plus (a, b) -> value a + value b
  | Times (a, b) -> value a * value b

let rec chain_plus t z = match t with Plus (a, b) -> Plus (a, chain_plus b z) | _ -> Plus (t, z)
let rec chain_times t z = match t with Times (a, b) -> Times (a, chain_times b z) | _ -> Times (t, z)

let rec flatten = function
  | Plus (a, b) -> chain_plus (flatten a) (flatten b)
  | Times (a, b) -> chain_times (flatten a) (flatten b)
  | t -> t

let rec simplify = function
  | Plus (a, b) -> (
      match (simplify a, simplify b) with
      | Lit i, Lit j -> Lit (i + j)
      | Lit i, (Plus (u, Lit j) | Plus (Lit j, u)) -> Plus (Lit (i + j), u)
      | p, q -> Plus (p, q))
  | Times (a, b) -> (
      match (simplify a, simplify b) with
      | Lit i, Lit j -> Lit (i * j)
      | Lit i, (Times (u, Lit j) | Times (Lit j, u)) -> Times (Lit (i * j), u)
      | p, q -> Times (p, q))
  | t -> t

let () =
  let t = grow (int_of_string Sys.argv.(1)) 1 in
  Printf.printf "%d\n" (value t);
  Printf.printf "%d\n" (value (simplify (flatten t)))

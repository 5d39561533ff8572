(* A polymorphic stack, whose `pop` may raise. *)
exception Empty

let push stack x = stack := x :: !stack
let pop stack = match !stack with
  | [] -> raise Empty
  | x :: rest -> stack := rest; x

let () =
  let numbers = ref [] in
  let words = ref ["left"] in
  push numbers 1;
  let first = pop numbers in
  print_endline (string_of_int (first + (try pop numbers with Empty -> 41)));
  print_endline (pop words);
  print_endline (pop words)

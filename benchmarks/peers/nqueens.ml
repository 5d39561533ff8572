let rec fits (c : int) gap = function
  | [] -> true
  | q :: rest -> c <> q && c <> q + gap && c <> q - gap && fits c (gap + 1) rest

let rec branch c board out =
  if c = 0 then out else branch (c - 1) board (if fits c 1 board then (c :: board) :: out else out)

let rec level n k =
  if k = 0 then [ [] ] else List.fold_left (fun out board -> branch n board out) [] (level n (k - 1))

let () =
  let n = int_of_string Sys.argv.(1) in
  Printf.printf "%d\n" (List.length (level n n))

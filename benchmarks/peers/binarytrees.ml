type tree = Tip | Fork of tree * tree

let rec build depth = if depth = 0 then Fork (Tip, Tip) else Fork (build (depth - 1), build (depth - 1))
let rec size = function Tip -> 0 | Fork (left, right) -> 1 + size left + size right

let () =
  let n = Int.max 6 (int_of_string Sys.argv.(1)) in
  Printf.printf "stretch tree of depth %d\t check: %d\n" (n + 1) (size (build (n + 1)));
  let keep = build n in
  for half = 2 to n / 2 do
    let depth = 2 * half in
    let count = 1 lsl (n - depth + 4) and total = ref 0 in
    for _ = 1 to count do
      total := !total + size (build depth)
    done;
    Printf.printf "%d\t trees of depth %d\t check: %d\n" count depth !total
  done;
  Printf.printf "long lived tree of depth %d\t check: %d\n" n (size keep)

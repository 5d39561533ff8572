def fits (c gap : Int32) : List Int32 → Bool
  | [] => true
  | q :: rest => c != q && c != q + gap && c != q - gap && fits c (gap + 1) rest

partial def branch (c : Int32) (board : List Int32) (out : List (List Int32)) : List (List Int32) :=
  if c == 0 then out else branch (c - 1) board (if fits c 1 board then (c :: board) :: out else out)

def level (n : Int32) : Nat → List (List Int32)
  | 0 => [[]]
  | k + 1 => (level n k).foldl (fun out board => branch n board out) []

def main (args : List String) : IO Unit := do
  let n := args.head!.toNat!
  IO.println (level n.toInt32 n).length

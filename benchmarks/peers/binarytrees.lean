inductive Tree
  | tip
  | fork (left right : Tree)

/-- `salt` differs between calls, so that Lean neither merges nor hoists them. -/
def build (salt : UInt32) : Nat → Tree
  | 0 => .fork .tip .tip
  | depth + 1 => .fork (build salt depth) (build (salt + 1) depth)

def size : Tree → UInt32
  | .tip => 0
  | .fork left right => 1 + size left + size right

def main (args : List String) : IO Unit := do
  let n := max 6 args.head!.toNat!
  IO.println s!"stretch tree of depth {n + 1}\t check: {size (build 0 (n + 1))}"
  let keep ← IO.mkRef (build 1 n)
  for depth in [4:n + 1:2] do
    let count := 2 ^ (n - depth + 4)
    let mut total : UInt32 := 0
    for i in [0:count] do
      total := total + size (build i.toUInt32 depth)
    IO.println s!"{count}\t trees of depth {depth}\t check: {total}"
  IO.println s!"long lived tree of depth {n}\t check: {size (← keep.get)}"

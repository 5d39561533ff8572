/-! Builds and drops large structures of three sizes of cell in turn. Lean's runtime frees some of them. -/

structure Wide where
  (a b c d e : Nat)

@[noinline] def build (n : Nat) (make : Nat → α) : List α := n.fold (init := []) fun i _ all => make i :: all

def main (args : List String) : IO Unit := do
  let n := (args.head?.map String.toNat!).getD 3000
  IO.println ((build n fun i => (i, i + 1)).foldl (· + ·.2) 0)
  IO.println ((build n fun i => Wide.mk i i i i 1).foldl (· + ·.e) 0)
  IO.println ((build n fun i => s!"{i}é").foldl (· + ·.length) 0)
  IO.println (String.ofList (build n fun i => Char.ofNat (97 + i % 26))).hash
  let late := build (n / 10) fun i => Thunk.mk fun _ => (Array.replicate (i % 40) (some i)).push none
  IO.println ((late.take 500).foldl (· + ·.get.size) 0)
  unless args.isEmpty do (← IO.FS.lines "/proc/self/status").filter (·.startsWith "VmHWM") |>.forM IO.eprintln

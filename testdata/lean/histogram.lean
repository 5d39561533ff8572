structure Table where
  counts : Array Nat
  changes : Nat

@[noinline] def record (table : Table) (bucket : Nat) : Table :=
  let counts := table.counts.modify bucket (· + 1)
  let isNew := table.counts[bucket]! == 0
  { counts, changes := table.changes + isNew.toNat }

def main (args : List String) : IO Unit := do
  let n := args[0]!.toNat!
  let mut table : Table := ⟨Array.replicate n 0, 0⟩
  for i in [0:n] do
    table := record table (i * i % n)
  IO.println s!"{table.changes} buckets"

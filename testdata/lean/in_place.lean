/- Each function would be quadratic if it copied what it updates. With `n`, they run `n` rounds. -/
initialize log : IO.Ref (Array Nat) ← IO.mkRef #[]
initialize sharedLog : IO.Ref (Array Nat) ← IO.mkRef #[]

structure Cache where
  keys : Array Nat
  values : Array Nat

@[noinline] def nested (rows : Array (Array Nat)) (i : Nat) : Array (Array Nat) :=
  rows.set! (i % 2) (rows[i % 2]!.push i)

@[noinline] def getAndSet (i : Nat) : StateRefT Cache IO Unit := do
  let c ← get
  set { c with keys := c.keys.push i, values := c.values.push (i * 2) }

@[noinline] def repeatBack (out : ByteArray) : ByteArray := out.copySlice (out.size - 3) out out.size 2 false

@[noinline] def putOn (piles : Array (Array Nat)) (pile card : Nat) : Array (Array Nat) :=
  piles.modify pile (·.push card)

@[noinline] def play (piles : Array (Array Nat)) (card : Nat) : Array (Array Nat) × Nat :=
  let covered := piles[card % 2]!.back!
  let piles := putOn piles (card % 2) card
  if card % 3 == 0 then (piles, covered) else (piles, 1)

def main (args : List String) : IO Unit := do
  let n := (args.headD "100").toNat!
  let mut rows := #[#[n], #[n + 1]]
  let mut bytes := ByteArray.mk #[1, 2, n.toUInt8]
  let mut score := 0
  for i in [0:n] do
    let (next, gained) := play (nested rows i) i
    rows := next
    score := score + gained
    bytes := repeatBack bytes
    log.modify (·.push i)
  let (_, cache) ← (for i in [0:n] do getAndSet i : StateRefT Cache IO Unit).run ⟨#[], #[]⟩
  -- A task reaches this one, which must never be seen empty.
  let reader ← IO.asTask (prio := .dedicated) do
    let mut most := 0
    for _ in [0:2000] do most := max most (← sharedLog.get).size
    return most
  for i in [0:20] do sharedLog.set ((← sharedLog.get).push i)
  let most ← IO.ofExcept reader.get
  IO.println s!"{rows.map (·.size)} {score} {bytes.size} {bytes[5]!} {(← log.get).size} {cache.values.back!} {decide (most ≤ 20)}"

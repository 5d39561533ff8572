-- Initializers and constants run in the order in which Lean compiled them, however they were declared.
initialize counter : IO.Ref Nat ← IO.mkRef 0

def next (who : String) : IO Nat := do
  let n ← counter.modifyGet fun n => (n + 1, n + 1)
  IO.println s!"{n}: {who}"
  return n

@[noinline, never_extract] unsafe def note (who : String) : Nat := (unsafeIO (next who)).toOption.getD 0

initialize zebra : Nat ← next "initialize zebra"

unsafe def mango : Nat := note "constant mango"

builtin_initialize discard (next "builtin_initialize")

initialize discard (next "initialize without a name")

-- Nothing is made for this one that could date it.
unsafe def again : Nat := note "constant mango"

def later : IO UInt8 := (·.toUInt8) <$> next "an action that was declared long before"

unsafe def outer : Nat := note "outer" + inner
where inner : Nat := note "inner"

macro "pair% " first:ident second:ident : command =>
  `(initialize $first : Nat ← next $(Lean.quote first.getId.toString)
    unsafe def between : Nat := note $(Lean.quote s!"after {first.getId}")
    builtin_initialize $second : Nat ← next $(Lean.quote second.getId.toString))

pair% yak bee

@[init later] opaque small : UInt8

namespace Deep
private unsafe instance : Inhabited (Nat × Nat × Bool) := ⟨note "an instance", 0, true⟩
initialize last : Float ← (·.toFloat) <$> next "initialize last"
end Deep

unsafe def main : IO Unit := IO.println s!"{zebra} {mango} {again} {outer} {yak} {bee} {small} {Deep.last}"

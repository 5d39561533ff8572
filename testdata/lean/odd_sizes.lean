-- Lean records the size of a cell, which need not be whole words, and reads it back to share cells. That must
-- hold for one that the runtime made, and that is then reused in place or comes from the free lists.
structure Row where
  name : String
  count : Nat
  rest : List Nat

structure Flagged where
  name : String
  rest : List Nat
  flag : Bool

@[noinline] def describe : IO.Error → String
  | .noFileOrDirectory path code details => if code == 0 then details else path
  | other => toString other

@[noinline] def inPlace (count : Nat) : IO.Error → Row
  | .noFileOrDirectory path _ _ => { name := path, count, rest := [count] }
  | _ => { name := "", count, rest := [] }

@[noinline] def narrowed (row : Row) : Flagged := { name := row.name, rest := row.rest, flag := row.count == 0 }

def missing (number : Nat) : IO IO.Error := do
  let .error error ← (IO.FS.readFile s!"no-such-file-{number}/").toBaseIO | throw (.userError "it exists")
  return error

unsafe def distinct (items : Array α) : Nat := (items.toList.map ptrAddrUnsafe).eraseDups.length

unsafe def main (args : List String) : IO Unit := do
  let mut rows : Array Row := #[]
  let mut flagged : Array Flagged := #[]
  let mut errors : Array IO.Error := #[]
  for i in [0:4 + args.length] do
    rows := rows.push { name := describe (← missing (i % 2)), count := i % 2, rest := [i % 2] }
    rows := rows.push (inPlace (i % 2) (← missing (i % 2)))
    flagged := flagged.push (narrowed (inPlace (i % 2) (← missing (i % 2))))
    flagged := flagged.push { name := describe (← missing (i % 2)), rest := [i % 2], flag := i % 2 == 0 }
    errors := errors.push (← missing (i % 2))
    if let .noFileOrDirectory path code details ← missing (i % 2) then
      errors := errors.push (.noFileOrDirectory (path ++ String.join args) code (details ++ String.join args))
  for row in ShareCommon.shareCommon' rows do IO.println s!"{row.name} {row.count} {row.rest}"
  IO.println [distinct (ShareCommon.shareCommon' rows), distinct (ShareCommon.shareCommon' flagged),
    distinct (ShareCommon.shareCommon' errors)]
  -- Lean declares this one as consuming its string, though it does not.
  IO.println (toString args).toByteArray.size

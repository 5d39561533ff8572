/-
Goes through each place where Reclaim's code and Lean's runtime must agree. It prints the name of each
check that fails, or "all hold".
-/
initialize order : IO.Ref (List Nat) ← IO.mkRef [1]
builtin_initialize order.modify (2 :: ·)
initialize order.modify (3 :: ·)

structure Mixed where
  name : String
  wide : UInt64
  flag : Bool
  real : Float
  size : USize
  half : UInt16

@[noinline] def bump (m : Mixed) : Mixed := { m with half := m.half + 1, real := m.real * 2, flag := !m.flag }

@[noinline] def many (a b c d e f g h i j k l m n o p q : Nat) : Nat :=
  a + b + c + d + e + f + g + h + i + j + k + l + m + n + o + p + 2 * q

unsafe def checks (one : Nat) : IO (List (String × Bool)) := do
  let cell ← IO.mkRef (bump ⟨"m", 0x10000000000, false, one.toFloat, 9, 7⟩)
  let mixed ← cell.get
  let closure ← (← IO.mkRef (many one 1 1 1 1 1 1 1 1 1 1 1 1 1 1)).get
  let missing ← (IO.FS.readFile "").toBaseIO
  let items := Array.replicate 3 one
  let changed := (items.set! 0 5).push 6
  let twins := ShareCommon.shareCommon' #[bump mixed, bump (← cell.get)]
  let promise ← IO.Promise.new (α := List Nat)
  promise.resolve (List.range (1000 * one))
  return [
    ("the order of initializers", (← order.get) == [3, 2, 1]),
    ("scalar fields", mixed.wide == 0x10000000000 && mixed.flag && mixed.real == 2 && mixed.size == 9 && mixed.half == 8),
    ("closures of many arguments", closure 1 2 == 20),
    ("errors that the runtime makes", missing matches .error (.noFileOrDirectory "" _ _)),
    ("shared arrays", items == #[1, 1, 1] && changed == #[5, 1, 1, 6]),
    ("strings", ((toString one).push 'é' |>.push 'x').toList == ['1', 'é', 'x']),
    ("big numbers", (2 ^ 64 * one + 3) % 2 ^ 63 == 3),
    ("boxed scalars", (items.map (·.toFloat / 2)).foldl (· + ·) 0 == 1.5),
    ("sharing of cells", twins.size == 2 && twins.all fun twin => twins.all (ptrEq twin)),
    ("tasks and thunks", (promise.result?.map (·.map List.length)).get == some 1000 && (Thunk.mk fun _ => one + 1).get == 2)]

unsafe def main (args : List String) : IO UInt32 := do
  let failed := (← checks (args.length + 1)).filter (!·.2)
  for (name, _) in failed do IO.println s!"  wrong: {name}"
  if failed.isEmpty then IO.println "all hold"
  return failed.length.toUInt32

import Std.Data.HashMap

/-! Scalars in arrays and in the fields of polymorphic types, where they can be unboxed and where they cannot. -/

@[noinline] def twice (xs : List α) : List α := xs.reverse ++ xs

/-- Each primitive, also on a shared array and outside the bounds. -/
@[inline] def exercise [Inhabited α] [ToString α] (make : Nat → α) (n : Nat) : IO Unit := do
  let mut a := Array.replicate 3 (make 1)
  for i in [0:n] do a := a.push (make i)
  let old := a
  a := ((a.set! 0 (make 9)).swapIfInBounds 0 4).swapIfInBounds 1 (2 ^ 70) |>.pop
  a := (a.modify 2 fun _ => make 5).set! 1000 (make 6)
  IO.println s!"{old} {a.reverse} {a[n]!} {toString a[n + 100]! == toString (default : α)} {twice (a.extract 3 5).toList} {(a.take 0).pop}"

/-- The two sides of a map, in each pair of layouts, and left by an exception. -/
def maps (n : Nat) : IO Unit := do
  let floats := (Array.range n).map (·.toFloat / 2)
  let words := floats.map (·.toUInt64 - 1)
  let bytes := words.map (·.toUInt8)
  let texts := (bytes.map (· + 1)).map toString
  IO.println s!"{floats} {words.map (·.toFloat.sqrt.floor)} {bytes} {texts.map (·.length.toFloat32)}"
  let stopped : Except String (Array Float) := texts.mapM fun text => if text == "1" then throw text else pure 1.5
  IO.println s!"{stopped.toOption} {(Array.replicate 2 (Array.replicate n 1.0)).map (·.map (decide <| · > 0))}"

/-- Lean's runtime reads these. -/
def borders (n : Nat) : IO Unit := do
  let bytes : Array UInt8 := Array.ofFn (n := n) (·.val.toUInt8)
  let floats := FloatArray.mk (Array.replicate n 0.25)
  IO.println s!"{(ByteArray.mk bytes).hash} {bytes} {floats.data.push 1} {String.ofList (twice ['a', 'é'])}"

/-- References, thunks, closures and tasks pass them on. -/
def carriers (n : Nat) : IO Unit := do
  let ref ← IO.mkRef (#[] : Array (Float × UInt64))
  for i in [0:n] do ref.modify (·.push (i.toFloat, 0 - i.toUInt64))
  let pairs ← ref.get
  let late := Thunk.mk fun _ => pairs.map (·.1)
  let task := (Task.spawn fun _ => pairs.toList.map (·.2)).map twice
  let steps : List (Float → Option Float) := [some, fun x => if x > 1 then none else some (-x)]
  IO.println s!"{late.get} {task.get} {steps.map fun step => late.get.filterMap step}"

inductive Mixed
  | mk (isFloat : Bool) (value : if isFloat then Float else String)

def Mixed.show : Mixed → String
  | .mk true value => toString (show Float from value)
  | .mk false value => value

def main (args : List String) : IO Unit := do
  let n := args.length + 5
  exercise (·.toFloat + 0.5) n
  exercise (·.toFloat32) n
  exercise (0 - ·.toUInt64) n
  exercise (·.toUInt16 * 999) n
  exercise (Char.ofNat <| · + 945) n
  exercise (· % 2 == 0) n
  exercise toString n
  maps n
  borders n
  carriers n
  IO.println ((twice [Mixed.mk true n.toFloat, .mk false "text"]).map Mixed.show)
  let table : Std.HashMap UInt64 Float := n.fold (init := {}) fun i _ t => t.insert (0 - i.toUInt64) i.toFloat
  IO.println s!"{table[0 - (2 : UInt64)]?} {(table.erase 0).fold (fun sum _ x => sum + x) 0}"

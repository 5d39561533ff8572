-- A value that is erased on one path and kept on the other must survive. Lean's own back end loses it.
def Slot : Bool → Type
  | true => Nat → Prop
  | false => Nat

def Wide : Bool → Type
  | true => Prop
  | false => UInt64

@[noinline] def weigh : (b : Bool) → Slot b → Nat
  | true, _ => 0
  | false, n => n

@[noinline] def weighWide : (b : Bool) → Wide b → Nat
  | true, _ => 0
  | false, n => UInt64.toNat n

@[noinline] def joined (b : Bool) (n : Nat) : Nat :=
  let slot : Slot b := match b with
    | true => fun _ => True
    | false => n
  weigh b slot * 3 + 2

@[noinline] def wide (b : Bool) (n : Nat) : Nat :=
  let slot : Wide b := match b with
    | true => True
    | false => n.toUInt64
  weighWide b slot * 3 + 2

@[noinline] def twice (f : Nat → Nat) : Nat := f (f 0)

@[noinline] def captured (b : Bool) (n : Nat) : Nat :=
  let slot : Slot b := match b with
    | true => fun _ => True
    | false => n
  twice fun k => k + weigh b slot

@[noinline] def stored (b : Bool) (n : Nat) : (b : Bool) × Slot b :=
  let slot : Slot b := match b with
    | true => fun _ => True
    | false => n
  ⟨b, slot⟩

@[noinline] def looped (b : Bool) (n : Nat) : Nat :=
  let slot : Slot b := match b with
    | true => fun _ => True
    | false => n
  [1, 2, 3].foldl (fun sum k => sum + k * weigh b slot) 0

@[noinline] def listed (b : Bool) (n : Nat) : List (Slot b) :=
  let slot : Slot b := match b with
    | true => fun _ => True
    | false => n
  [slot, slot]

def all (b : Bool) (n : Nat) : List Nat :=
  [joined b n, wide b n, captured b n, weigh (stored b n).1 (stored b n).2, looped b n, ((listed b n).map (weigh b)).sum]

theorem kept : all false 42 = [128, 128, 84, 42, 252, 84] := by decide
theorem erased : all true 42 = [2, 2, 0, 0, 0, 0] := by decide

def main (args : List String) : IO Unit := do
  IO.println (all (!args.isEmpty) (42 + args.length))
  IO.println (all args.isEmpty (42 + args.length))

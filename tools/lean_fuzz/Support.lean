/-- Boils a value down to a word, so that all of it reaches the output. -/
class Digest (α : Type) where digest : α → UInt64
/-- Makes a value from a word, so that it can depend on the command line. -/
class Sample (α : Type) where sample : UInt64 → α
export Digest (digest)
export Sample (sample)

@[inline] def stir (a : UInt64) : UInt64 := (a ^^^ (a >>> 29)) * 0x9e3779b97f4a7c15 + 1
@[inline] def stirWell (a : UInt64) : UInt64 := stir (stir (stir (stir (stir (stir a)))))
/-- Opaque, or Lean would try to evaluate it while it checks types. It is long so that no compiler
copies it to its many calls, which would take most of the time of a build. -/
@[noinline] opaque mix (a b : UInt64) : UInt64 := stirWell (stirWell (stirWell a + b)) ^^^ a >>> 7
@[inline] def below (seed limit : UInt64) : UInt64 := (mix seed 77 >>> 32) % limit
/-- Hides a value from Lean's optimiser. -/
@[noinline] def keep {α : Type} (value : α) : α := value
/-- Where a type mentions a shift of an unknown number, Lean would unfold it bit by bit until it gives up. -/
opaque shifted (n bits : Nat) : Nat := Nat.shiftLeft n bits
@[noinline] def emit (word : UInt64) : BaseIO Unit := do
  let out ← IO.getStdout
  discard (out.putStr (toString word.toNat)).toBaseIO
  discard (out.putStr "\n").toBaseIO
/-- `set!` that never panics. -/
@[inline] def put {α : Type} (a : Array α) (i : Nat) (x : α) : Array α :=
  if i < a.size then a.set! i x else a

-- Whatever could double in a loop passes through one of these.
def clipArray {α : Type} (a : Array α) : Array α := if a.size < 12 then a else a.extract 3 9
def clipList {α : Type} (a : List α) : List α := if a.length < 12 then a else a.take 6
def clipBytes (a : ByteArray) : ByteArray := if a.size < 12 then a else a.extract 3 9
def clipFloats (a : FloatArray) : FloatArray := if a.size < 12 then a else .empty
def clipString (a : String) : String := if a.length < 12 then a else .ofList (a.toList.take 6)
opaque clipNat (a : Nat) : Nat := a % (2 ^ 130 + 1)
opaque clipInt (a : Int) : Int := a.tmod (2 ^ 130 + 1)

@[noinline] opaque edgyWord (seed : UInt64) : UInt64 :=
  match (below seed 6).toNat with
  | 0 => seed % 9
  | 1 => 0 - seed % 3
  | 2 => ((1 : UInt64) <<< (((8 : UInt64) <<< (seed % 4)) - 1)) - (seed >>> 8) % 2
  | _ => mix seed 1
@[noinline] opaque edgyNat (seed : UInt64) : Nat :=
  2 ^ #[2, 2, 3, 3, 4, 8, 31, 32, 62, 63, 63, 64][(below seed 12).toNat]!
    + (below (seed + 1) 6).toNat - 3
@[noinline] opaque edgyInt (seed : UInt64) : Int :=
  if stirWell seed >>> 63 = 0 then edgyNat seed else -edgyNat seed
@[noinline] opaque edgyFloat (seed : UInt64) : Float :=
  let word := stirWell seed >>> 32
  if word % 5 = 0 then .ofBits (edgyWord seed) else (word % 4096).toFloat / 16 - 40
@[noinline] def sampleChar (seed : UInt64) : Char :=
  #['a', 'z', '0', ' ', 'é', '∀', '𝔸'][(below seed 7).toNat]!
@[noinline] def sampleList {α : Type} (item : UInt64 → α) (seed : UInt64) : List α :=
  (List.range (below seed 6).toNat).map fun i => item (mix seed i.toUInt64)
@[noinline] def digestList {α : Type} (item : α → UInt64) (items : List α) : UInt64 :=
  items.foldl (fun sum x => mix sum (item x)) 3
@[noinline] def digestArray {α : Type} (item : α → UInt64) (items : Array α) : UInt64 :=
  items.foldl (fun sum x => mix sum (item x)) 4
@[noinline] def digestNat (n : Nat) : UInt64 := (toString n).hash
@[noinline] def digestInt (n : Int) : UInt64 := (toString n).hash

abbrev Positive := { n : Nat // 0 < n }
abbrev Filled (α : Type) := { a : Array α // 0 < a.size }
abbrev Ranged := (n : Nat) × Fin (n + 1)
def Slot (α β : Type) : Bool → Type
  | true => α
  | false => β
abbrev Tagged (α β : Type) := (b : Bool) × Slot α β b

@[inline] def positive (n : Nat) : Positive := ⟨n + 1, Nat.succ_pos n⟩
@[inline] def ranged (last n : Nat) : Ranged := ⟨last, Fin.ofNat _ n⟩
def fill {α : Type} (a : Array α) (last : α) : Filled α :=
  ⟨a.push last, (Array.size_push last).symm ▸ Nat.succ_pos _⟩
@[inline] def untag {α β γ : Type} (t : Tagged α β) (left : α → γ) (right : β → γ) : γ :=
  match t with
  | ⟨true, a⟩ => left a
  | ⟨false, b⟩ => right b

instance : Digest UInt8 := ⟨UInt8.toUInt64⟩
instance : Digest UInt16 := ⟨UInt16.toUInt64⟩
instance : Digest UInt32 := ⟨UInt32.toUInt64⟩
instance : Digest UInt64 := ⟨fun x => x⟩
instance : Digest USize := ⟨USize.toUInt64⟩
instance : Digest Int8 := ⟨fun x => x.toInt64.toUInt64⟩
instance : Digest Int16 := ⟨fun x => x.toInt64.toUInt64⟩
instance : Digest Int32 := ⟨fun x => x.toInt64.toUInt64⟩
instance : Digest Int64 := ⟨Int64.toUInt64⟩
instance : Digest ISize := ⟨fun x => x.toInt64.toUInt64⟩
instance : Digest Float := ⟨Float.toBits⟩
instance : Digest Float32 := ⟨fun x => x.toBits.toUInt64⟩
instance : Digest Bool := ⟨Bool.toUInt64⟩
instance : Digest Char := ⟨fun x => x.val.toUInt64⟩
instance : Digest Unit := ⟨fun _ => 5⟩
instance : Digest Nat := ⟨digestNat⟩
instance : Digest Int := ⟨digestInt⟩
instance : Digest String := ⟨String.hash⟩
instance : Digest ByteArray := ⟨ByteArray.hash⟩
instance : Digest FloatArray := ⟨fun a => digestArray Float.toBits a.data⟩
instance {n : Nat} : Digest (Fin n) := ⟨fun x => x.val.toUInt64⟩
instance : Digest Ranged := ⟨fun x => mix (digestNat x.1) (digestNat x.2.val)⟩

instance : Sample UInt8 := ⟨fun s => (edgyWord s).toUInt8⟩
instance : Sample UInt16 := ⟨fun s => (edgyWord s).toUInt16⟩
instance : Sample UInt32 := ⟨fun s => (edgyWord s).toUInt32⟩
instance : Sample UInt64 := ⟨edgyWord⟩
instance : Sample USize := ⟨fun s => (edgyWord s).toUSize⟩
instance : Sample Int8 := ⟨fun s => (edgyWord s).toUInt8.toInt8⟩
instance : Sample Int16 := ⟨fun s => (edgyWord s).toUInt16.toInt16⟩
instance : Sample Int32 := ⟨fun s => (edgyWord s).toUInt32.toInt32⟩
instance : Sample Int64 := ⟨fun s => (edgyWord s).toInt64⟩
instance : Sample ISize := ⟨fun s => (edgyWord s).toUSize.toISize⟩
instance : Sample Float := ⟨edgyFloat⟩
instance : Sample Float32 := ⟨fun s => (edgyFloat s).toFloat32⟩
instance : Sample Bool := ⟨fun s => mix s 2 < 0x8000000000000000⟩
instance : Sample Char := ⟨sampleChar⟩
instance : Sample Unit := ⟨fun _ => ()⟩
instance : Sample Nat := ⟨edgyNat⟩
instance : Sample Int := ⟨edgyInt⟩
instance : Sample String := ⟨fun s => .ofList (sampleList sampleChar s)⟩
instance : Sample ByteArray := ⟨fun s => ⟨(sampleList UInt64.toUInt8 s).toArray⟩⟩
instance : Sample FloatArray := ⟨fun s => ⟨(sampleList edgyFloat s).toArray⟩⟩
instance : Sample (Fin 7) := ⟨fun s => Fin.ofNat 7 (below s 7).toNat⟩
instance : Sample Positive := ⟨fun s => positive (edgyNat s)⟩
instance : Sample Ranged := ⟨fun s => ranged (edgyNat s) (edgyNat (s + 1))⟩

section
variable {α β : Type}

@[noinline] def digestSum (left : α → UInt64) (right : β → UInt64) : Except α β → UInt64
  | .error a => mix 1 (left a)
  | .ok b => mix 2 (right b)
@[noinline] def sampleSum (left : UInt64 → α) (right : UInt64 → β) (s : UInt64) : Except α β :=
  if below s 3 = 0 then .error (left (s + 1)) else .ok (right (s + 1))
@[noinline] def digestOption (item : α → UInt64) : Option α → UInt64
  | none => 6
  | some a => mix 7 (item a)
@[noinline] def sampleOption (item : UInt64 → α) (s : UInt64) : Option α :=
  if below s 4 = 0 then none else some (item (s + 1))
@[noinline] def digestTagged (left : α → UInt64) (right : β → UInt64) (t : Tagged α β) : UInt64 :=
  untag t left fun b => mix 8 (right b)
@[noinline] def sampleTagged (left : UInt64 → α) (right : UInt64 → β) (s : UInt64) : Tagged α β :=
  if below s 2 = 0 then ⟨true, left (s + 1)⟩ else ⟨false, right (s + 1)⟩

instance [Digest α] : Digest (List α) := ⟨digestList digest⟩
instance [Digest α] : Digest (Array α) := ⟨digestArray digest⟩
instance [Digest α] : Digest (Option α) := ⟨digestOption digest⟩
instance [Digest α] : Digest (Thunk α) := ⟨fun x => digest x.get⟩
instance [Digest α] : Digest (Task α) := ⟨fun x => digest x.get⟩
instance [Digest α] {p : α → Prop} : Digest (Subtype p) := ⟨fun x => digest x.val⟩
instance [Digest α] [Digest β] : Digest (α × β) := ⟨fun x => mix (digest x.1) (digest x.2)⟩
instance [Digest α] [Digest β] : Digest (Except α β) := ⟨digestSum digest digest⟩
instance [Digest α] [Digest β] : Digest (Tagged α β) := ⟨digestTagged digest digest⟩
instance [Sample α] [Digest β] : Digest (α → β) := ⟨fun f => digest (f (sample 9))⟩

instance [Sample α] : Sample (List α) := ⟨sampleList sample⟩
instance [Sample α] : Sample (Array α) := ⟨fun s => (sampleList sample s).toArray⟩
instance [Sample α] : Sample (Option α) := ⟨sampleOption sample⟩
instance [Sample α] : Sample (Thunk α) := ⟨fun s => .mk fun _ => sample s⟩
instance [Sample α] : Sample (Task α) := ⟨fun s => .spawn fun _ => sample s⟩
instance [Sample α] : Sample (Filled α) := ⟨fun s => fill (sample s) (sample (s + 1))⟩
instance [Sample α] [Sample β] : Sample (α × β) := ⟨fun s => (sample s, sample (s + 1))⟩
instance [Sample α] [Sample β] : Sample (Except α β) := ⟨sampleSum sample sample⟩
instance [Sample α] [Sample β] : Sample (Tagged α β) := ⟨sampleTagged sample sample⟩
instance [Digest α] [Sample β] : Sample (α → β) := ⟨fun s x => sample (mix s (digest x))⟩

instance (priority := low) [Sample α] : Nonempty α := ⟨sample 0⟩
end

@[noinline] def attempt {α : Type} (action : IO α) : BaseIO (Except String α) :=
  Except.mapError toString <$> action.toBaseIO

/-- Adds to a program's record of the order in which its initialisers ran. -/
@[noinline] def note (log : IO.Ref (List UInt64)) (word : UInt64) : BaseIO UInt64 :=
  log.modifyGet fun words => (digestList id words, word :: words)

/-- Runs the program that the first argument names, on a word made from the others. -/
def dispatch (programs : List (String × (UInt64 → IO UInt32))) : List String → IO UInt32
  | name :: inputs => match programs.lookup name with
    | some entry => entry (digestList String.hash inputs)
    | none => throw (.userError ("no program " ++ name))
  | [] => throw (.userError "name a program by its seed")

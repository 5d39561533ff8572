-- Infers simple types by unification, in ExceptT over StateM with a reader of the context.
inductive Ty | var (n : Nat) | nat | arrow (a b : Ty) | pair (a b : Ty)
  deriving Inhabited

inductive Term
  | var (index : Nat) | zero | succ | lam (body : Term) | app (f a : Term) | pair (a b : Term) | first (p : Term)

abbrev Infer := ReaderT (List Ty) (ExceptT String (StateM (Array (Option Ty))))

def fresh : Infer Ty := modifyGet fun solved => (.var solved.size, solved.push none)

partial def resolve (t : Ty) : Infer Ty := do
  let .var n := t | return t
  let some other := (← get)[n]! | return t
  resolve other

partial def occurs (n : Nat) (t : Ty) : Infer Bool := do
  match ← resolve t with
  | .var m => return n == m
  | .nat => return false
  | .arrow a b | .pair a b => occurs n a <||> occurs n b

partial def unify (s t : Ty) : Infer Unit := do
  match ← resolve s, ← resolve t with
  | .nat, .nat => pure ()
  | .arrow a b, .arrow c d | .pair a b, .pair c d => unify a c; unify b d
  | .var n, other | other, .var n =>
    if let .var m := other then if n == m then return
    if ← occurs n other then throw "an infinite type"
    modify (·.set! n other)
  | _, _ => throw "a mismatch"

def infer : Term → Infer Ty
  | .var index => do (← read)[index]?.getDM (throw "an unbound variable")
  | .zero => pure .nat
  | .succ => pure (.arrow .nat .nat)
  | .lam body => do
    let a ← fresh
    return .arrow a (← withReader (a :: ·) (infer body))
  | .app f a => do
    let result ← fresh
    unify (← infer f) (.arrow (← infer a) result)
    return result
  | .pair a b => return .pair (← infer a) (← infer b)
  | .first p => do
    let a ← fresh
    unify (← infer p) (.pair a (← fresh))
    return a

partial def size (t : Ty) : Infer Nat := do
  match ← resolve t with
  | .arrow a b | .pair a b => return 1 + (← size a) + (← size b)
  | _ => return 1

def generate (seed : Nat) : Nat → Term
  | 0 => if seed % 3 == 0 then .zero else .var 0
  | depth + 1 =>
    let (a, b) := (generate (seed * 75 % 65537) depth, generate (seed * 31 % 65521 + 2) (depth / 2))
    match seed % 97 with
    | 0 => .app .succ a
    | k => match k % 4 with
      | 0 => .app (.lam a) b
      | 1 => .pair a b
      | 2 => .first (.pair a b)
      | _ => .app (.lam (.lam (.app (.var 0) (.var 1)))) a

def main (args : List String) : IO Unit := do
  let mut total := 0
  let mut refused := 0
  for seed in [1:(args.head?.bind String.toNat?).getD 14000] do
    match ((infer (.lam (generate seed 13)) >>= size).run [] |>.run.run #[]).run with
    | (.ok n, solved) => total := total + n + solved.size
    | (.error _, _) => refused := refused + 1
  IO.println s!"{total} {refused}"

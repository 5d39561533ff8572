-- A stack bytecode virtual machine with calls and a heap, in a Reader/State/Except monad stack.
inductive Value | int (n : Int) | bool (b : Bool)
  deriving Inhabited

inductive BinOp | add | sub | mul | div | mod | lt | eq

inductive Instr
  | push (n : Int) | load (slot : Nat) | store (slot : Nat) | bin (op : BinOp)
  | jump (target : Nat) | jumpUnless (target : Nat) | call (fn argc : Nat) | ret | peek | poke

structure Function where
  locals : Nat
  code : Array Instr

structure Frame where
  fn : Nat
  pc : Nat := 0
  locals : Array Value

structure Machine where
  frame : Frame
  callers : List Frame := []
  stack : List Value := []
  heap : Array Value
  steps : Nat := 0

abbrev VM := ReaderT (Array Function) (StateT Machine (Except String))

def push (v : Value) : VM Unit := modify fun m => { m with stack := v :: m.stack }

def pop : VM Value := do
  let v :: rest := (← get).stack | throw "stack underflow"
  modify fun m => { m with stack := rest }
  return v

def popInt : VM Int := do
  let .int n ← pop | throw "expected an integer"
  return n

def goto (pc : Nat) : VM Unit := modify fun m => { m with frame.pc := pc }

def BinOp.apply : BinOp → Int → Int → Except String Value
  | .add, a, b => pure (.int (a + b))
  | .sub, a, b => pure (.int (a - b))
  | .mul, a, b => pure (.int (a * b))
  | .div, a, b => if b == 0 then throw "division by zero" else pure (.int (a / b))
  | .mod, a, b => if b == 0 then throw "division by zero" else pure (.int (a % b))
  | .lt, a, b => pure (.bool (a < b))
  | .eq, a, b => pure (.bool (a == b))

def function (i : Nat) : VM Function := do
  let some f := (← read)[i]? | throw s!"no function {i}"
  return f

/-- Runs one instruction; returns `false` once the outermost function has returned. -/
def step : VM Bool := do
  let { fn, pc, .. } := (← get).frame
  let some instr := (← function fn).code[pc]? | throw s!"bad address {fn}:{pc}"
  modify fun m => { m with frame.pc := pc + 1, steps := m.steps + 1 }
  match instr with
  | .push n => push (.int n)
  | .load i => push (← get).frame.locals[i]!
  | .store i => let v ← pop; modify fun m => { m with frame.locals := m.frame.locals.set! i v }
  | .bin op => let b ← popInt; let a ← popInt; push (← op.apply a b)
  | .jump t => goto t
  | .jumpUnless t => if let .bool false ← pop then goto t
  | .peek => let a ← popInt; push (← get).heap[a.toNat]!
  | .poke => let v ← pop; let a ← popInt; modify fun m => { m with heap := m.heap.set! a.toNat v }
  | .call f argc =>
    let mut locals := Array.replicate (← function f).locals (Value.int 0)
    for i in [0:argc] do
      locals := locals.set! (argc - 1 - i) (← pop)
    modify fun m => { m with frame := { fn := f, locals }, callers := m.frame :: m.callers }
  | .ret =>
    let frame :: callers := (← get).callers | return false
    modify fun m => { m with frame, callers }
  return true

def execute : VM Int := do
  repeat
    unless ← step do break
  popInt

def program : Array Function := #[
  -- fib n
  ⟨1, #[.load 0, .push 2, .bin .lt, .jumpUnless 6, .load 0, .ret,
        .load 0, .push 1, .bin .sub, .call 0 1, .load 0, .push 2, .bin .sub, .call 0 1, .bin .add, .ret]⟩,
  -- the number of Collatz steps from n
  ⟨2, #[.push 1, .load 0, .bin .lt, .jumpUnless 26, .load 1, .push 1, .bin .add, .store 1,
        .load 0, .push 2, .bin .mod, .push 0, .bin .eq, .jumpUnless 19,
        .load 0, .push 2, .bin .div, .store 0, .jump 0,
        .load 0, .push 3, .bin .mul, .push 1, .bin .add, .store 0, .jump 0, .load 1, .ret]⟩,
  -- a histogram of Collatz lengths below n; returns the count of one bucket
  ⟨2, #[.push 0, .load 0, .bin .lt, .jumpUnless 20, .load 0, .call 1 1, .push 64, .bin .mod, .store 1,
        .load 1, .load 1, .peek, .push 1, .bin .add, .poke,
        .load 0, .push 1, .bin .sub, .store 0, .jump 0, .push 7, .peek, .ret]⟩]

def main (args : List String) : IO Unit := do
  for (name, fn, arg) in [("fib", 0, 24 + args.length), ("collatz", 2, 1500 + args.length)] do
    let start : Machine :=
      { frame := { fn, locals := #[.int (Int.ofNat arg), .int 0] }, heap := Array.replicate 64 (.int 0) }
    match (execute.run program).run start with
    | .error e => IO.println s!"{name}: error: {e}"
    | .ok (v, m) =>
      let digest := m.heap.foldl (init := (0 : Int)) fun h v =>
        match v with
        | .int n => (h * 31 + n) % 1000003
        | .bool _ => h
      IO.println s!"{name} {arg} = {v} in {m.steps} steps, heap {digest}"

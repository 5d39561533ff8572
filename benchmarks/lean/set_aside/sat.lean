-- A DPLL SAT solver with unit propagation, run on random 3-SAT and pigeonhole formulas.
structure Lit where
  var : Nat
  positive : Bool
  deriving BEq, Inhabited

def Lit.neg (l : Lit) : Lit := { l with positive := !l.positive }
def Lit.index (l : Lit) : Nat := 2 * l.var + l.positive.toNat

abbrev Clause := List Lit
abbrev Assignment := Array (Option Bool)

structure Formula where
  numVars : Nat
  clauses : Array Clause

def Assignment.value (a : Assignment) (l : Lit) : Option Bool :=
  a[l.var]!.map (· == l.positive)

inductive Status | satisfied | conflict | unit (l : Lit) | undecided (free : List Lit)

def status (a : Assignment) (c : Clause) : Status :=
  if c.any (a.value · == some true) then .satisfied
  else match c.filter (a.value · |>.isNone) with
    | [] => .conflict
    | [l] => .unit l
    | free => .undecided free

def Formula.occurrences (f : Formula) : Array (List Clause) :=
  f.clauses.foldl (init := Array.replicate (2 * f.numVars) []) fun occ c =>
    c.foldl (fun occ l => occ.modify l.index (c :: ·)) occ

partial def propagate (occ : Array (List Clause)) (a : Assignment) : List Lit → Option Assignment
  | [] => some a
  | l :: queue => do
    if let some b := a.value l then
      guard b
      propagate occ a queue
    else
      let a : Assignment := a.set! l.var (some l.positive)
      let mut queue := queue
      for c in occ[l.neg.index]! do
        match status a c with
        | .conflict => failure
        | .unit u => queue := u :: queue
        | _ => pure ()
      propagate occ a queue

/-- Picks the variable that occurs most in short open clauses. -/
def choose (f : Formula) (a : Assignment) : Option Lit := Id.run do
  let mut weight := Array.replicate (2 * f.numVars) 0
  for c in f.clauses do
    if let .undecided free := status a c then
      for l in free do
        weight := weight.modify l.index (· + if free.length == 2 then 5 else 1)
  let mut best := none
  let mut bestScore := 0
  for v in [0:f.numVars] do
    let (n, p) := (weight[2 * v]!, weight[2 * v + 1]!)
    if n * p + n + p > bestScore then
      bestScore := n * p + n + p
      best := some ⟨v, p ≥ n⟩
  return best

structure Stats where
  decisions : Nat := 0
  conflicts : Nat := 0

partial def search (f : Formula) (occ : Array (List Clause)) (a : Assignment) : StateM Stats (Option Assignment) := do
  let some l := choose f a | return some a
  modify fun s => { s with decisions := s.decisions + 1 }
  for branch in [l, l.neg] do
    match propagate occ a [branch] with
    | none => modify fun s => { s with conflicts := s.conflicts + 1 }
    | some next => if let some model ← search f occ next then return some model
  return none

def Formula.solve (f : Formula) : Option Assignment × Stats :=
  (search f f.occurrences (Array.replicate f.numVars none)).run {}

def random3Sat (numVars seed : Nat) : Formula := Id.run do
  let mut state := seed * 7919 + 1
  let mut clauses := #[]
  for _ in [0:numVars * 426 / 100] do
    let mut c : Clause := []
    while c.length < 3 do
      state := (state * 1103515245 + 12345) % 2147483648
      let l : Lit := ⟨state / 1024 % numVars, state ≥ 1073741824⟩
      unless c.any (·.var == l.var) do c := l :: c
    clauses := clauses.push c
  return { numVars, clauses }

def pigeonhole (holes : Nat) : Formula :=
  let sits (p h : Nat) : Lit := ⟨p * holes + h, true⟩
  let pigeons := List.range (holes + 1)
  let somewhere := pigeons.map fun p => (List.range holes).map (sits p)
  let alone := (List.range holes).flatMap fun h =>
    pigeons.flatMap fun p => (List.range p).map fun q => [(sits p h).neg, (sits q h).neg]
  { numVars := holes * (holes + 1), clauses := (somewhere ++ alone).toArray }

def main (args : List String) : IO Unit := do
  let formulas := (List.range 10).map (random3Sat (130 + args.length))
  let results := formulas.map fun f => (f, f.solve)
  let verified := results.countP fun (f, model, _) =>
    model.any fun a => f.clauses.all (·.any (a.value · == some true))
  IO.println s!"random: {results.countP (·.2.1.isSome)} satisfiable, {verified} verified"
  IO.println s!"decisions {(results.map (·.2.2.decisions)).sum}, conflicts {(results.map (·.2.2.conflicts)).sum}"
  let (model, stats) := (pigeonhole (7 + args.length)).solve
  IO.println s!"pigeonhole: {model.isSome}, decisions {stats.decisions}, conflicts {stats.conflicts}"

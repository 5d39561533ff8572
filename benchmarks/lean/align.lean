-- Sequence tools by dynamic programming: edit distance, global alignment with traceback, and RNA folding.
structure Rng where
  seed : Nat

def Rng.next (r : Rng) (bound : Nat) : Nat × Rng :=
  let s := (r.seed * 48271) % 2147483647
  (s / 16 % bound, ⟨s⟩)

def bases : Array Char := #['A', 'C', 'G', 'U']

def randomStrand (len : Nat) : StateM Rng String := do
  let mut s := ""
  for _ in [0:len] do
    s := s.push bases[← modifyGet (·.next 4)]!
  return s

def mutate (s : String) : StateM Rng String := do
  let mut out := ""
  for c in s.toList do
    match ← modifyGet (·.next 20) with
    | 0 => pure ()
    | 1 => out := out.push c ++ (← randomStrand 2)
    | 2 => out := out ++ (← randomStrand 1)
    | _ => out := out.push c
  return out

def editDistance (s t : String) : Nat := Id.run do
  let a := s.toList.toArray
  let b := t.toList.toArray
  let mut d := Array.replicate (a.size + 1) (Array.replicate (b.size + 1) 0)
  for i in [0:a.size + 1] do
    for j in [0:b.size + 1] do
      let v :=
        if i == 0 then j
        else if j == 0 then i
        else
          let cost := if a[i-1]! == b[j-1]! then 0 else 1
          min (d[i-1]![j-1]! + cost) (min d[i-1]![j]! d[i]![j-1]! + 1)
      d := d.modify i (·.set! j v)
  return d[a.size]![b.size]!

inductive Step | diag | up | left
  deriving Inhabited

structure Cell where
  score : Int
  step : Step
  deriving Inhabited

def Cell.better (x y : Cell) : Cell := if y.score > x.score then y else x

def align (s t : String) : Int × String × String := Id.run do
  let a := s.toList.toArray
  let b := t.toList.toArray
  let mut table : Array (Array Cell) := #[(Array.range (b.size + 1)).map fun (j : Nat) => ⟨-2 * (j : Int), .left⟩]
  for x in a do
    let prev := table.back!
    let mut row : Array Cell := #[⟨prev[0]!.score - 2, .up⟩]
    for j in [0:b.size] do
      let diag : Cell := ⟨prev[j]!.score + (if x == b[j]! then 2 else -1), .diag⟩
      row := row.push ((diag.better ⟨prev[j+1]!.score - 2, .up⟩).better ⟨row[j]!.score - 2, .left⟩)
    table := table.push row
  let mut i := a.size
  let mut j := b.size
  let mut top := []
  let mut bottom := []
  while i > 0 || j > 0 do
    match table[i]![j]!.step with
    | .diag => i := i - 1; j := j - 1; top := a[i]! :: top; bottom := b[j]! :: bottom
    | .up => i := i - 1; top := a[i]! :: top; bottom := '-' :: bottom
    | .left => j := j - 1; top := '-' :: top; bottom := b[j]! :: bottom
  return (table[a.size]![b.size]!.score, String.ofList top, String.ofList bottom)

def pairs : Char → Char → Bool
  | 'A', 'U' | 'U', 'A' | 'C', 'G' | 'G', 'C' | 'G', 'U' | 'U', 'G' => true
  | _, _ => false

/-- Nussinov's algorithm: the largest number of nested base pairs. -/
def maxPairs (s : String) : Nat := Id.run do
  let a := s.toList.toArray
  let n := a.size
  let mut best := Array.replicate (n + 1) (Array.replicate (n + 1) 0)
  for span in [4:n] do
    for i in [0:n - span] do
      let j := i + span
      let mut v := best[i+1]![j]!
      for k in [i+4:j+1] do
        if pairs a[i]! a[k]! then
          v := max v (1 + best[i+1]![k-1]! + best[k+1]![j]!)
      best := best.set! i (best[i]!.set! j v)
  return best[0]![n-1]!

def main (args : List String) : IO Unit := do
  let len := 300 + args.length
  let mut rng : Rng := ⟨2024⟩
  let mut distance := 0
  let mut score : Int := 0
  let mut digest := 0
  let mut paired := 0
  for round in [0:30] do
    let (s, r) := (randomStrand len).run rng
    let (t, r) := (mutate s).run r
    rng := r
    distance := distance + editDistance s t
    let (sc, top, bottom) := align s t
    score := score + sc
    digest := (top ++ bottom).foldl (fun h c => (h * 131 + c.toNat) % 1000000007) digest
    if round % 10 == 0 then paired := paired + maxPairs t
  IO.println s!"edit distance {distance}"
  IO.println s!"alignment score {score}, digest {digest}"
  IO.println s!"base pairs {paired}"

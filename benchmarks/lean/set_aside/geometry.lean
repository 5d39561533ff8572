-- Exact computational geometry on integer points: hull peeling, closest pair, crossings and point location.
structure Point where
  x : Int
  y : Int
  deriving BEq, Ord, Inhabited

instance : Sub Point := ⟨fun p q => ⟨p.x - q.x, p.y - q.y⟩⟩

def Point.cross (p q : Point) : Int := p.x * q.y - p.y * q.x
def Point.normSq (p : Point) : Int := p.x ^ 2 + p.y ^ 2
def turn (a b c : Point) : Int := (b - a).cross (c - a)

def sortPoints (ps : List Point) : List Point := ps.mergeSort fun p q => (compare p q).isLE

def addToChain (p : Point) : List Point → List Point
  | b :: a :: rest => if turn a b p ≤ 0 then addToChain p (a :: rest) else p :: b :: a :: rest
  | chain => p :: chain

/-- Andrew's monotone chain; the points must be sorted. The result is counter-clockwise. -/
def convexHull (sorted : List Point) : List Point :=
  let half (ps : List Point) := (ps.foldl (fun chain p => addToChain p chain) []).tail.reverse
  half sorted ++ half sorted.reverse

def edges (polygon : List Point) : List (Point × Point) := polygon.zip (polygon.rotateLeft 1)

def doubleArea (polygon : List Point) : Int := ((edges polygon).map fun (p, q) => p.cross q).sum

def boundaryPoints (polygon : List Point) : Nat :=
  ((edges polygon).map fun (p, q) => Int.gcd (q.x - p.x) (q.y - p.y)).sum

partial def onion (sorted : List Point) : List (List Point) :=
  if sorted.length < 3 then []
  else
    let hull := convexHull sorted
    hull :: onion (sorted.filter (!hull.contains ·))

def windingNumber (polygon : List Point) (p : Point) : Int :=
  (edges polygon).foldl (init := 0) fun w (a, b) =>
    if a.y ≤ p.y && p.y < b.y && turn a b p > 0 then w + 1
    else if b.y ≤ p.y && p.y < a.y && turn a b p < 0 then w - 1
    else w

def scanStrip (best : Int) : List Point → Int
  | [] => best
  | p :: rest =>
    let near := rest.takeWhile fun q => (q.y - p.y) ^ 2 < best
    scanStrip (near.foldl (fun d q => min d (q - p).normSq) best) rest

/-- The least squared distance, and the points ordered by `y`. -/
partial def closestPair (limit : Int) (sorted : List Point) : Int × List Point :=
  if sorted.length ≤ 1 then (limit, sorted)
  else
    let (left, right) := sorted.splitAt (sorted.length / 2)
    let middle := right.head!.x
    let (dl, left) := closestPair limit left
    let (d, right) := closestPair dl right
    let byY := left.merge right (·.y ≤ ·.y)
    (scanStrip d (byY.filter fun p => (p.x - middle) ^ 2 < d), byY)

structure Segment where
  a : Point
  b : Point

def Segment.crosses (s t : Segment) : Bool :=
  (turn s.a s.b t.a).sign * (turn s.a s.b t.b).sign < 0 && (turn t.a t.b s.a).sign * (turn t.a t.b s.b).sign < 0

def countCrossings (segments : List Segment) : Nat :=
  let ordered := (segments.map fun s => if s.a.x ≤ s.b.x then s else ⟨s.b, s.a⟩).mergeSort (·.a.x ≤ ·.a.x)
  Prod.fst <| ordered.foldl (init := (0, ([] : List Segment))) fun (count, active) s =>
    let active := active.filter (·.b.x ≥ s.a.x)
    (count + active.countP s.crosses, s :: active)

def randomPoints (count seed radius : Nat) : List Point :=
  let next (s : Nat) := s * 16807 % 2147483647
  let coord (s : Nat) : Int := Int.ofNat (s % (2 * radius + 1)) - radius
  Prod.snd <| count.fold (init := (seed, [])) fun _ _ (s, ps) =>
    (next (next s), ⟨coord (next s), coord (next (next s))⟩ :: ps)

def main (args : List String) : IO Unit := do
  let n := 4000 + args.length
  let layers := onion (sortPoints (randomPoints n 1 10000))
  let interior := layers.map fun l => (doubleArea l - boundaryPoints l + 2) / 2
  IO.println s!"layers {layers.length}, lattice points inside {interior.sum}"
  let depths := (randomPoints (n / 10) 2 10000).map fun p => (layers.map (windingNumber · p)).sum
  IO.println s!"total depth {depths.sum}"
  let distances := [3, 4, 5].map fun seed => (closestPair (10 ^ 9) (sortPoints (randomPoints (4 * n) seed 500000))).1
  IO.println s!"closest pairs {distances}"
  let segments := List.zipWith (fun p d => Segment.mk p (p - d)) (randomPoints (2 * n) 6 10000) (randomPoints (2 * n) 7 900)
  IO.println s!"crossings {countCrossings segments}"

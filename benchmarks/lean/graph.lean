-- Shortest paths and minimum spanning trees on a road grid, with a polymorphic leftist heap and queue.
inductive Heap (α : Type) where
  | empty
  | node (rank : Nat) (top : α) (left right : Heap α)

namespace Heap

instance : Inhabited (Heap α) := ⟨empty⟩

def rank : Heap α → Nat
  | empty => 0
  | node r .. => r

def make (x : α) (a b : Heap α) : Heap α :=
  if a.rank ≥ b.rank then node (b.rank + 1) x a b else node (a.rank + 1) x b a

def merge [Ord α] : Heap α → Heap α → Heap α
  | empty, h | h, empty => h
  | node r x a b, node s y c d =>
    if (compare x y).isLE then make x a (merge b (node s y c d)) else make y c (merge (node r x a b) d)

def insert [Ord α] (h : Heap α) (x : α) : Heap α := merge (node 1 x empty empty) h

def pop? [Ord α] : Heap α → Option (α × Heap α)
  | empty => none
  | node _ x a b => some (x, merge a b)

end Heap

structure Queue (α : Type) where
  front : List α := []
  back : List α := []

def Queue.push (q : Queue α) (x : α) : Queue α := { q with back := x :: q.back }

def Queue.pop? (q : Queue α) : Option (α × Queue α) :=
  match q.front with
  | x :: front => some (x, { q with front })
  | [] => match q.back.reverse with
    | [] => none
    | x :: front => some (x, { front })

structure Edge (ω : Type) where
  weight : ω
  target : Nat
  deriving Ord

structure Graph (ω : Type) where
  adjacent : Array (List (Edge ω))

namespace Graph

def size (g : Graph ω) : Nat := g.adjacent.size

def connect (g : Graph ω) (u v : Nat) (w : ω) : Graph ω :=
  ⟨(g.adjacent.modify u (⟨w, v⟩ :: ·)).modify v (⟨w, u⟩ :: ·)⟩

def dijkstra [Ord ω] [Add ω] [OfNat ω 0] (g : Graph ω) (source : Nat) : Array (Option ω) := Id.run do
  let mut dist := Array.replicate g.size none
  let mut frontier : Heap (Edge ω) := Heap.empty.insert ⟨0, source⟩
  repeat
    let some (⟨d, u⟩, rest) := frontier.pop? | break
    frontier := rest
    if dist[u]!.isSome then continue
    dist := dist.set! u (some d)
    for e in g.adjacent[u]! do
      if dist[e.target]!.isNone then
        frontier := frontier.insert ⟨d + e.weight, e.target⟩
  return dist

partial def spanningWeight [Ord ω] [Add ω] [OfNat ω 0] (g : Graph ω) : ω :=
  grow (Array.replicate g.size false) (Heap.empty.insert ⟨0, 0⟩) 0
where
  grow (seen : Array Bool) (frontier : Heap (Edge ω)) (total : ω) : ω :=
    match frontier.pop? with
    | none => total
    | some (e, rest) =>
      if seen[e.target]! then grow seen rest total
      else
        let fresh := g.adjacent[e.target]!.filter (!seen[·.target]!)
        grow (seen.set! e.target true) (fresh.foldl Heap.insert rest) (total + e.weight)

def totalHops (g : Graph ω) (source : Nat) : Nat := Id.run do
  let mut seen := (Array.replicate g.size false).set! source true
  let mut queue : Queue (Nat × Nat) := Queue.push {} (source, 0)
  let mut total := 0
  repeat
    let some ((u, hops), rest) := queue.pop? | break
    queue := rest
    total := total + hops
    for e in g.adjacent[u]! do
      unless seen[e.target]! do
        seen := seen.set! e.target true
        queue := queue.push (e.target, hops + 1)
  return total

end Graph

def roadGrid (side : Nat) (cost : Nat → ω) : Graph ω := Id.run do
  let mut g : Graph ω := ⟨Array.replicate (side * side) []⟩
  let mut seed := 42
  for u in [0:side * side] do
    seed := seed * 48271 % 2147483647
    if u % side + 1 < side then g := g.connect u (u + 1) (cost (1 + seed % 97))
    if u + side < side * side then g := g.connect u (u + side) (cost (1 + seed / 97 % 89))
    if seed % 50 == 0 then g := g.connect u (seed / 50 % (side * side)) (cost 400)
  return g

def main (args : List String) : IO Unit := do
  let side := 110 + args.length
  let roads := roadGrid side id
  let depots := (List.range 16).map fun i => i * 7919 % roads.size
  let distances := depots.map fun d => ((roads.dijkstra d).filterMap id).foldl (· + ·) 0
  IO.println s!"total distance {distances.sum}"
  IO.println s!"total hops {(depots.map roads.totalHops).sum}"
  let subsidised : Graph Int := roadGrid (2 * side) fun w => Int.ofNat w - 30
  IO.println s!"spanning trees {roads.spanningWeight} {subsidised.spanningWeight}"

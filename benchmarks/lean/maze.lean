-- Carves a maze with union-find, searches it breadth first, and aligns two of its routes.
import Std.Data.HashMap

structure Forest where
  parent : Array Nat

partial def Forest.find (f : Forest) (x : Nat) : Forest × Nat :=
  let above := f.parent[x]!
  if above == x then (f, x) else
    let (f, root) := f.find above
    (⟨f.parent.set! x root⟩, root)

def Forest.join (f : Forest) (a b : Nat) : Forest × Bool :=
  let (f, a) := f.find a
  let (f, b) := f.find b
  if a == b then (f, false) else (⟨f.parent.set! (max a b) (min a b)⟩, true)

def carve (side : Nat) (seed : Nat) : Array (List Nat) := Id.run do
  let mut forest : Forest := ⟨Array.range (side * side)⟩
  let mut doors := Array.replicate (side * side) []
  let mut random := mkStdGen seed
  for _ in [0:6 * side * side] do
    let (wall, next) := randNat random 0 (2 * side * side - 1)
    random := next
    let a := wall / 2
    let b := if wall % 2 == 0 then a + 1 else a + side
    if b ≥ side * side || (wall % 2 == 0 && b % side == 0) then continue
    let (joined, isNew) := forest.join a b
    forest := joined
    if isNew then doors := (doors.modify a (b :: ·)).modify b (a :: ·)
  return doors

def route (doors : Array (List Nat)) (start goal : Nat) : Option (Array Nat) := do
  let mut came : Std.HashMap Nat Nat := {(start, start)}
  let mut front := [start]
  while !front.isEmpty && !came.contains goal do
    let mut next := []
    for cell in front do
      for other in doors[cell]! do
        unless came.contains other do
          came := came.insert other cell
          next := other :: next
    front := next
  let mut cell := goal
  let mut cells := #[]
  while cell != start do
    cells := cells.push cell
    cell ← came[cell]?
  return cells

def distance (a b : Array Nat) : Nat := Id.run do
  let mut row := Array.range (b.size + 1)
  for x in a do
    let mut diagonal := row[0]!
    row := row.set! 0 (diagonal + 1)
    for j in [0:b.size] do
      let best := min (diagonal + if x == b[j]! then 0 else 1) (1 + min row[j]! row[j + 1]!)
      diagonal := row[j + 1]!
      row := row.set! (j + 1) best
  return row[b.size]!

def main (args : List String) : IO Unit := do
  let side := (args.head?.bind String.toNat?).getD 150
  for seed in [0:8] do
    let doors := carve side seed
    let across := (route doors 0 (side * side - 1)).getD #[]
    let down := (route doors (side - 1) (side * side - side)).getD #[]
    IO.println s!"{across.size} {down.size} {distance across down}"

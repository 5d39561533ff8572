-- Connect Four self-play by alpha-beta search with a transposition table in Std.HashMap.
import Std.Data.HashMap

inductive Player | red | yellow
  deriving BEq, Hashable, Inhabited

def Player.other : Player → Player
  | .red => .yellow
  | .yellow => .red

instance : ToString Player := ⟨fun | .red => "red" | .yellow => "yellow"⟩

def width := 7
def height := 6

structure Board where
  cells : Array (Option Player) := Array.replicate (width * height) none
  turn : Player := .red
  deriving BEq, Hashable

namespace Board

def cell (b : Board) (col row : Int) : Option Player :=
  if 0 ≤ col && col < width && 0 ≤ row && row < height then b.cells[col.toNat * height + row.toNat]! else none

def freeRow (b : Board) (col : Nat) : Option Nat :=
  (List.range height).find? fun row => b.cells[col * height + row]!.isNone

def moves (b : Board) : List (Nat × Nat) :=
  [3, 2, 4, 1, 5, 0, 6].filterMap fun col => (b.freeRow col).map (col, ·)

def play (b : Board) (move : Nat × Nat) : Board :=
  { cells := b.cells.set! (move.1 * height + move.2) (some b.turn), turn := b.turn.other }

def streak (b : Board) (col row dc dr : Int) : Nat → Nat
  | 0 => 0
  | n + 1 => if b.cell (col + dc) (row + dr) == some b.turn then 1 + b.streak (col + dc) (row + dr) dc dr n else 0

def wins (b : Board) (move : Nat × Nat) : Bool :=
  [(1, 0), (0, 1), (1, 1), (1, -1)].any fun ((dc, dr) : Int × Int) =>
    b.streak move.1 move.2 dc dr 3 + b.streak move.1 move.2 (-dc) (-dr) 3 ≥ 3

def weights : Array Int :=
  #[3, 4, 5, 5, 4, 3, 4, 6, 8, 8, 6, 4, 5, 8, 11, 11, 8, 5, 7, 10, 13, 13, 10, 7,
    5, 8, 11, 11, 8, 5, 4, 6, 8, 8, 6, 4, 3, 4, 5, 5, 4, 3]

def evaluate (b : Board) : Int := Id.run do
  let mut score := 0
  for c in b.cells, w in weights do
    if let some p := c then
      score := if p == b.turn then score + w else score - w
  return score

end Board

inductive Bound | exact | lower | upper

structure Entry where
  depth : Nat
  score : Int
  bound : Bound

structure Search where
  table : Std.HashMap Board Entry := {}
  nodes : Nat := 0
  hits : Nat := 0

def Entry.settles (e : Entry) (alpha beta : Int) : Bool :=
  match e.bound with
  | .exact => true
  | .lower => e.score ≥ beta
  | .upper => e.score ≤ alpha

partial def negamax (b : Board) (depth : Nat) (alpha beta : Int) : StateRefT Search IO Int := do
  modify fun s => { s with nodes := s.nodes + 1 }
  if depth == 0 then return b.evaluate
  if let some e := (← get).table[b]? then
    if e.depth ≥ depth && e.settles alpha beta then
      modify fun s => { s with hits := s.hits + 1 }
      return e.score
  let moves := b.moves
  if moves.isEmpty then return 0
  if moves.any b.wins then return 1000 + depth
  let mut best : Int := -10000
  for move in moves do
    best := max best (-(← negamax (b.play move) (depth - 1) (-beta) (-(max alpha best))))
    if best ≥ beta then break
  let bound := if best ≤ alpha then Bound.upper else if best ≥ beta then .lower else .exact
  modify fun s => { s with table := s.table.insert b { depth, score := best, bound } }
  return best

def selfPlay (opening depth : Nat) : StateRefT Search IO String := do
  let mut board := ({} : Board).play (opening, 0)
  let mut record := toString opening
  repeat
    let first :: others := board.moves | break
    if let some move := board.moves.find? board.wins then
      return s!"{record}{move.1} {board.turn} wins"
    let mut choice := first
    let mut best : Int := -10000
    for move in first :: others do
      let score := -(← negamax (board.play move) depth (-10000) (-best))
      if score > best then
        best := score
        choice := move
    board := board.play choice
    record := record ++ toString choice.1
  return s!"{record} draw"

def main (args : List String) : IO Unit := do
  for opening in [3, 1, 6] do
    let (result, s) ← (selfPlay opening (7 + args.length)).run {}
    IO.println result
    IO.println s!"  nodes {s.nodes}, hits {s.hits}, positions {s.table.size}"

-- Writes a ledger as text, reads it back with validation, and reports on it with lists and iterators.
import Std.Data.HashMap

structure Entry where
  account : String
  day : Nat
  cents : Int

def Entry.render (e : Entry) : String := s!"{e.account};{e.day};{e.cents}"

def parse (line : String) : Except String Entry := do
  let [account, day, cents] := line.splitOn ";" | throw s!"three fields, please: {line}"
  let some day := day.toNat? | throw s!"no day: {day}"
  let some cents := cents.toInt? | throw s!"no amount: {cents}"
  return { account, day, cents }

def entry (i : Nat) : Entry :=
  let h := i * 2654435761 % 1000003
  ⟨#["rent", "food", "pay", "tax", "fun"][h % 5]! ++ toString (h % 40), h % 365, (h % 20000 : Nat) - 9000⟩

def worstRun (amounts : List Int) : Int × Int :=
  amounts.foldl (fun (worst, current) x => let current := min 0 (current + x); (min worst current, current)) (0, 0)

def main (args : List String) : IO Unit := do
  let size := (args.head?.bind String.toNat?).getD 4000
  for year in [0:40] do
    let lines := (List.range size).map fun i => (entry (year * size + i)).render
    let entries ← IO.ofExcept (lines.mapM parse)
    let sorted := entries.mergeSort (·.day ≤ ·.day)
    let balances := sorted.foldl (init := ({} : Std.HashMap String Int)) fun m e => m.insert e.account (m.getD e.account 0 + e.cents)
    let (debts, credits) := balances.toList.partition (·.2 < 0)
    let large := (sorted.iter.filter (·.cents > 9000) |>.map (·.day)).fold (· + ·) 0
    if year % 10 == 0 then IO.println s!"{debts.length} {credits.length} {(worstRun (sorted.map (·.cents))).1} {large}"

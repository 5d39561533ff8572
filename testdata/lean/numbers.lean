/-! Each operation on `Nat` and `Int`, on each pair of numbers near the edges of their representations. -/

def naturals (k : Nat) : Array Nat := Id.run do
  let mut all := #[k, k + 1, k + 2, k + 7, k + 1000000007]
  for bits in [31, 32, 60, 61, 62, 63, 64, 100] do
    all := all ++ #[2 ^ (bits + k) - 1, 2 ^ (bits + k), 2 ^ (bits + k) + 1]
  return all

def integers (k : Nat) : Array Int :=
  (naturals k).flatMap fun (n : Nat) => #[n, -n, Int.negSucc n, (n + 2 ^ 70 : Int) - 2 ^ 70]

/-- Uses the result again, as an operand that the operation itself has made. -/
def digestInt (x : Int) : UInt64 :=
  mixHash (toString x).hash (toString (x - 1, x % 1000, x.toNat, x == x + 0, decide (0 ≤ x))).hash

@[inline] def table (name : String) (all : Array α) (digest : α → α → UInt64) : IO Unit :=
  IO.println s!"{name} {all.foldl (fun h a => all.foldl (fun h b => mixHash h (digest a b)) h) 7}"

/-- The sum leaves a word, and comes back, in the middle of the loop. -/
def climb (step rounds : Nat) : Nat := Id.run do
  let mut sum := 0
  let mut seen := 0
  for i in [0:rounds] do
    sum := if i % 16 == 15 then sum / 1000 else sum + step * i
    seen := (seen * 3 + sum % 1009) % 1000000007
  return seen + sum

def main (args : List String) : IO Unit := do
  let ns := naturals args.length
  let digestNat (n : Nat) := (toString n).hash
  table "Nat add" ns fun a b => digestNat (a + b)
  table "Nat sub" ns fun a b => digestNat (a - b)
  table "Nat mul" ns fun a b => digestNat (a * b)
  table "Nat shift" ns fun a b => digestNat (a <<< (b % 67))
  table "Nat words" ns fun a b => digestNat (a.toUInt64 + b.toUInt64).toNat
  table "Nat loop" ns fun a b => digestNat (climb a (b % 40))
  let is := integers args.length
  table "Int add" is fun a b => digestInt (a + b)
  table "Int sub" is fun a b => digestInt (a - b)
  table "Int mul" is fun a b => digestInt (a * b)
  table "Int div" is fun a b => mixHash (digestInt (a / b)) (digestInt (a.tdiv b))
  table "Int mod" is fun a b => mixHash (digestInt (a % b)) (digestInt (a.tmod b))
  table "Int exact" is fun a b => digestInt ((a * b).divExact b (Int.dvd_mul_left a b))
  table "Int order" is fun a b => hash (decide (a < b), decide (a ≤ b), a == b)
  table "Int shift" is fun a b => digestInt (a >>> (b.natAbs % 67))
  table "Int words" is fun a b => digestInt
    ((Int64.ofInt a).toInt + (ISize.ofInt b).toInt + (Int32.ofInt a).toInt + (Int16.ofInt b).toInt + (Int8.ofInt a).toInt)
  table "Int floats" is fun a b => ((Float.ofInt a).scaleB b).toBits + ((Float32.ofInt a).scaleB b).toBits.toUInt64

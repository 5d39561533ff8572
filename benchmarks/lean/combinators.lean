-- Parses and evaluates arithmetic with parser combinators, which are closures.
def Parser (α : Type) := List Char → Except String (α × List Char)

instance : Monad Parser where
  pure a := fun input => .ok (a, input)
  bind p f := fun input => match p input with
    | .ok (a, rest) => f a rest
    | .error e => .error e

instance : Inhabited (Parser α) := ⟨fun _ => .error "no parser"⟩
instance : OrElse (Parser α) := ⟨fun p q input => match p input with
  | .error _ => q () input
  | ok => ok⟩

def satisfy (test : Char → Bool) : Parser Char
  | c :: rest => if test c then .ok (c, rest) else .error "unexpected character"
  | [] => .error "unexpected end"

def symbol (c : Char) : Parser Char := satisfy (· == c)

partial def foldMany (p : Parser α) (step : β → α → β) (start : β) : Parser β := fun input =>
  match p input with
  | .ok (a, rest) => foldMany p step (step start a) rest
  | .error _ => .ok (start, input)

inductive Formula
  | number (n : Nat)
  | apply (operator : Char) (left right : Formula)

def chain (operand : Parser Formula) (operators : List Char) : Parser Formula := do
  let next : Parser (Char × Formula) := do return (← satisfy operators.contains, ← operand)
  foldMany next (fun left (operator, right) => .apply operator left right) (← operand)

def number : Parser Formula := do
  let digit : Parser Nat := do return (← satisfy Char.isDigit).toNat - 48
  return .number (← foldMany digit (· * 10 + ·) (← digit))

mutual
partial def sum : Parser Formula := fun input => chain (chain atom ['*', '/']) ['+', '-'] input
partial def atom : Parser Formula := fun input => (number <|> (symbol '(' *> sum <* symbol ')')) input
end

def Formula.value : Formula → Option Nat
  | .number n => n
  | .apply operator left right => do
    let (a, b) := (← left.value, ← right.value)
    match operator with
    | '+' => some (a + b)
    | '-' => some (a - b)
    | '*' => some (a * b % 1000003)
    | _ => if b == 0 then none else some (a / b)

def write (seed : Nat) : Nat → String
  | 0 => toString (1 + seed % 977)
  | depth + 1 =>
    let operator := #["+", "*", "+", "-", "*", "+", "/"][seed % 7]!
    "(" ++ write (seed * 31 % 65521) depth ++ operator ++ write (seed * 17 % 65519 + 1) (depth - seed % 2) ++ ")"

def main (args : List String) : IO Unit := do
  let mut total := 0
  let mut undefined := 0
  for seed in [0:(args.head?.bind String.toNat?).getD 6000] do
    let (formula, _) ← IO.ofExcept (sum (write seed 9).toList)
    match formula.value with
    | some n => total := total + n
    | none => undefined := undefined + 1
  IO.println s!"{total} {undefined}"

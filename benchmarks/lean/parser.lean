-- Parser combinators and a Wadler-style pretty printer, round-tripping terms of a small expression language.
structure Parser (α : Type) where
  run : List Char → Option (α × List Char)

instance : Inhabited (Parser α) := ⟨⟨fun _ => none⟩⟩
instance : Monad Parser where
  pure a := ⟨fun s => some (a, s)⟩
  bind p f := ⟨fun s => (p.run s).bind fun (a, rest) => (f a).run rest⟩
instance : Alternative Parser where
  failure := ⟨fun _ => none⟩
  orElse p q := ⟨fun s => p.run s <|> (q ()).run s⟩

def satisfy (ok : Char → Bool) : Parser Char :=
  ⟨fun | c :: rest => if ok c then some (c, rest) else none | [] => none⟩
def delay (p : Unit → Parser α) : Parser α := ⟨fun s => (p ()).run s⟩
partial def many (p : Parser α) : Parser (List α) := (do let a ← p; return a :: (← many p)) <|> pure []
def many1 (p : Parser α) : Parser (List α) := List.cons <$> p <*> many p
def token (p : Parser α) : Parser α := p <* many (satisfy Char.isWhitespace)
def symbol (s : String) : Parser Unit := token (s.toList.forM fun c => discard (satisfy (· == c)))
def sepBy (p : Parser α) (sep : Parser Unit) : Parser (List α) := (List.cons <$> p <*> many (sep *> p)) <|> pure []
def chainl (p : Parser α) (op : Parser (α → α → α)) : Parser α := do
  let first ← p
  let rest ← many (Prod.mk <$> op <*> p)
  return rest.foldl (fun acc (f, x) => f acc x) first

inductive Term
  | num (n : Nat) | var (name : String) | op (sym : String) (l r : Term)
  | call (fn : String) (args : List Term) | bind (name : String) (value body : Term)
  deriving BEq, Inhabited

def ident : Parser String := token (String.ofList <$> many1 (satisfy Char.isAlpha))
def number : Parser Nat := token (List.foldl (fun n c => 10 * n + (c.toNat - 48)) 0 <$> many1 (satisfy Char.isDigit))
def operator (s : String) : Parser (Term → Term → Term) := symbol s *> pure (Term.op s)

partial def term (_ : Unit) : Parser Term :=
  let inner := delay term
  let named := do
    let name ← ident
    (Term.call name <$> (symbol "(" *> sepBy inner (symbol ",") <* symbol ")")) <|> pure (.var name)
  let binding := Term.bind <$> (symbol "let " *> ident) <*> (symbol "=" *> inner) <*> (symbol ";" *> inner)
  let atom := (Term.num <$> number) <|> binding <|> named <|> (symbol "(" *> inner <* symbol ")")
  chainl (chainl atom (operator "*" <|> operator "/")) (operator "+" <|> operator "-")

inductive Doc | nil | text (s : String) | line | cat (a b : Doc) | nest (n : Nat) (d : Doc) | group (d : Doc)
  deriving Inhabited

instance : Append Doc := ⟨.cat⟩

partial def fits (room : Int) : List Doc → Bool
  | [] => room ≥ 0
  | d :: ds => room ≥ 0 && match d with
    | .nil => fits room ds
    | .text s => fits (room - s.length) ds
    | .line => fits (room - 1) ds
    | .cat a b => fits room (a :: b :: ds)
    | .nest _ d | .group d => fits room (d :: ds)

partial def Doc.render (width : Nat) (d : Doc) : String := go "" 0 [(0, false, d)] where
  go (out : String) (col : Nat) : List (Nat × Bool × Doc) → String
    | [] => out
    | (indent, flat, d) :: rest => match d with
      | .nil => go out col rest
      | .text s => go (out ++ s) (col + s.length) rest
      | .line => if flat then go (out.push ' ') (col + 1) rest else go ((out.push '\n').pushn ' ' indent) indent rest
      | .cat a b => go out col ((indent, flat, a) :: (indent, flat, b) :: rest)
      | .nest n d => go out col ((indent + n, flat, d) :: rest)
      | .group d => go out col ((indent, flat || fits (width - col) [d], d) :: rest)

class Pretty (α : Type) where
  pretty : α → Doc
export Pretty (pretty)

def parens (d : Doc) : Doc := .group (.text "(" ++ .nest 2 d ++ .text ")")
instance : Pretty String := ⟨.text⟩
instance : Pretty Nat := ⟨fun n => .text (toString n)⟩
instance : Pretty Doc := ⟨id⟩
instance [Pretty α] : Pretty (List α) where
  pretty xs := parens (((xs.map pretty).intersperse (.text "," ++ .line)).foldr (· ++ ·) .nil)

partial def Term.toDoc : Term → Doc
  | .num n => pretty n
  | .var x => pretty x
  | .op s l r => parens (l.toDoc ++ .line ++ pretty (s ++ " ") ++ r.toDoc)
  | .call f args => pretty f ++ pretty (args.map toDoc)
  | .bind x v b => parens (pretty s!"let {x} = " ++ v.toDoc ++ pretty ";" ++ .line ++ b.toDoc)
instance : Pretty Term := ⟨Term.toDoc⟩

def roll (n : Nat) : StateM Nat Nat := modifyGet fun s => (s / 64 % n, s * 48271 % 2147483647)
def pick (xs : List String) : StateM Nat String := return xs[← roll xs.length]!

def generate : Nat → StateM Nat Term
  | 0 => do if (← roll 2) == 0 then .num <$> roll 10000 else .var <$> pick ["x", "total", "length", "rate"]
  | d + 1 => do
    match ← roll 5 with
    | 0 => return .call (← pick ["max", "lookup", "f"]) (← (List.range (1 + (← roll 3))).mapM fun _ => generate d)
    | 1 => return .bind (← pick ["x", "total"]) (← generate d) (← generate d)
    | _ => return .op (← pick ["+", "-", "*", "/"]) (← generate d) (← generate d)

def main (args : List String) : IO Unit := do
  let mut same := 0
  let mut chars := 0
  let mut digest := 0
  for i in [0:400 + args.length] do
    let t : Term := (generate 8).run' (i * 7919 + 12345)
    let text := (pretty t).render (40 + i % 60)
    chars := chars + text.length
    digest := text.foldl (fun h c => (h * 33 + c.toNat) % 1000000007) digest
    if let some (parsed, []) := (term ()).run text.toList then
      if parsed == t then same := same + 1
  IO.println s!"round trips {same}"
  IO.println s!"characters {chars}, digest {digest}"

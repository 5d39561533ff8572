inductive Expr
  | num (value : Int)
  | sym (name : String)
  | sum (a b : Expr)
  | prod (a b : Expr)
  | power (a b : Expr)
  | log (a : Expr)
  deriving Inhabited

open Expr

partial def plus : Expr → Expr → Expr
  | num i, num j => num (i + j)
  | num 0, b => b
  | a, num 0 => a
  | a, b@(num _) => plus b a
  | num i, sum (num j) u => plus (num (i + j)) u
  | a, sum j@(num _) u => plus j (plus a u)
  | sum u v, b => plus u (plus v b)
  | a, b => sum a b

partial def times : Expr → Expr → Expr
  | num i, num j => num (i * j)
  | num 0, _ | _, num 0 => num 0
  | num 1, b => b
  | a, num 1 => a
  | a, b@(num _) => times b a
  | num i, prod (num j) u => times (num (i * j)) u
  | a, prod j@(num _) u => times j (times a u)
  | prod u v, b => times u (times v b)
  | a, b => prod a b

def raise : Expr → Expr → Expr
  | num i, num j => num (i ^ j.toNat)
  | _, num 0 => num 1
  | a, num 1 => a
  | num 0, _ => num 0
  | a, b => power a b

def logOf : Expr → Expr
  | num 1 => num 0
  | a => log a

def diff (x : String) : Expr → Expr
  | num _ => num 0
  | sym name => if name == x then num 1 else num 0
  | sum u v => plus (diff x u) (diff x v)
  | prod u v => plus (times u (diff x v)) (times v (diff x u))
  | power u v =>
    let p := times (times v (diff x u)) (raise u (num (-1)))
    times (raise u v) (plus p (times (logOf u) (diff x v)))
  | log u => times (diff x u) (raise u (num (-1)))

def leaves : Expr → Nat
  | num _ | sym _ => 1
  | sum a b | prod a b | power a b => leaves a + leaves b
  | log a => leaves a

def main (args : List String) : IO Unit := do
  let n := args.head!.toNat!
  let mut e := raise (sym "x") (sym "x")
  for step in [1:n + 1] do
    e := diff "x" e
    IO.println s!"{step} count: {leaves e}"
  IO.println "done"

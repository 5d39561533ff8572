inductive Term
  | unknown (id : Nat)
  | lit (value : Nat)
  | plus (a b : Term)
  | times (a b : Term)

open Term

def grow : Nat → Nat → Term
  | 0, v => if v == 0 then unknown 1 else lit v
  | n + 1, v => plus (grow n (v + 1)) (grow n (v - 1))

def value : Term → Nat
  | unknown _ => 0
  | lit v => v
  | plus a b => value a + value b
  | times a b => value a * value b

def chainPlus : Term → Term → Term
  | plus a b, z => plus a (chainPlus b z)
  | t, z => plus t z

def chainTimes : Term → Term → Term
  | times a b, z => times a (chainTimes b z)
  | t, z => times t z

def flatten : Term → Term
  | plus a b => chainPlus (flatten a) (flatten b)
  | times a b => chainTimes (flatten a) (flatten b)
  | t => t

def simplify : Term → Term
  | plus a b =>
    match simplify a, simplify b with
    | lit i, lit j => lit (i + j)
    | lit i, plus u (lit j) | lit i, plus (lit j) u => plus (lit (i + j)) u
    | p, q => plus p q
  | times a b =>
    match simplify a, simplify b with
    | lit i, lit j => lit (i * j)
    | lit i, times u (lit j) | lit i, times (lit j) u => times (lit (i * j)) u
    | p, q => times p q
  | t => t

def main (args : List String) : IO Unit := do
  let n := args.head!.toNat!
  let t := grow n 1
  IO.println (value t)
  IO.println (value (simplify (flatten t)))

-- A mutual tail call that passes an owned list, a recursion under a constructor, and inline C.
mutual
@[noinline] def ping (n : Nat) (seen : List Nat) : Nat :=
  if n = 0 then seen.length else pong (n - 1) [n]
@[noinline] def pong (n : Nat) (seen : List Nat) : Nat :=
  if n = 0 then seen.length + 10 else ping (n - 1) (n :: seen)
end

def countdown : Nat → List Nat
  | 0 => []
  | n + 1 => n :: countdown n

@[extern c inline "#2 * 2 + #3"] opaque twicePlus {α : Type} (a b : UInt64) : UInt64

def main (args : List String) : IO Unit := do
  let n := 1000000 + args.length
  IO.println (ping n [])
  IO.println (countdown n).length
  IO.println (@twicePlus Nat n.toUInt64 3)

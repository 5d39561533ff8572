initialize stored : IO.Ref Nat ← do
  IO.println "initialized once"
  IO.mkRef 0

def bumpStored : IO Nat := stored.modifyGet fun n => (n, n + 1)

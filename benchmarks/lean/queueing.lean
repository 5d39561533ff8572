-- Simulates a shop in StateT over IO, with a random generator on machine words and a tree of events.
import Std.Data.TreeMap

inductive Event | arrival | departure (since : Nat)

structure Shop where
  random : UInt64 := 88172645463325252
  events : Std.TreeMap Nat Event := {}
  waiting : Std.Queue Nat := .empty
  idle : Nat := 3
  served : Nat := 0
  waited : Float := 0

abbrev Simulation := StateT Shop IO

def uniform : Simulation Float := do
  let x := (← get).random
  let x := x ^^^ (x <<< 13)
  let x := x ^^^ (x >>> 7)
  let x := x ^^^ (x <<< 17)
  modify ({ · with random := x })
  return (x >>> 11).toFloat / 9007199254740992

def delay (mean : Float) : Simulation Nat := do
  let mut sum := 0.0
  for _ in [0:4] do sum := sum + (← uniform)
  return (sum * mean / 2).toUInt64.toNat + 1

partial def schedule (time : Nat) (event : Event) : Simulation Unit := do
  if (← get).events.contains time then schedule (time + 1) event
  else modify fun s => { s with events := s.events.insert time event }

def serve (now since : Nat) : Simulation Unit := do schedule (now + (← delay 2800)) (.departure since)

def step : Simulation Unit := do
  let some (now, event) := (← get).events.minEntry? | throw (IO.userError "nothing happens")
  modify fun s => { s with events := s.events.erase now }
  match event with
  | .arrival =>
    schedule (now + (← delay 1000)) .arrival
    if (← get).idle == 0 then modify fun s => { s with waiting := s.waiting.enqueue now }
    else
      modify fun s => { s with idle := s.idle - 1 }
      serve now now
  | .departure since =>
    modify fun s => { s with served := s.served + 1, waited := s.waited + (now - since).toFloat }
    match (← get).waiting.dequeue? with
    | none => modify fun s => { s with idle := s.idle + 1 }
    | some (next, waiting) =>
      modify ({ · with waiting })
      serve now next

def main (args : List String) : IO Unit := do
  let run : Simulation Unit := do
    schedule 0 .arrival
    for _ in [0:(args.head?.bind String.toNat?).getD 1500000] do step
  let (_, shop) ← run.run {}
  IO.println s!"{shop.served} served, {shop.waited / shop.served.toFloat} each"

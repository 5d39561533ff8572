import Lean.Environment
import Lean.Util.Path
import Store
open Lean

-- Compiled and interpreted code must see one state.
unsafe def main : IO Unit := do
  stored.set 42
  initSearchPath (← findSysroot)
  enableInitializersExecution
  let env ← importModules #[{ module := `Store }] {} (loadExts := true)
  IO.println (← ← IO.ofExcept (env.evalConst (IO Nat) {} ``bumpStored))
  IO.println (← bumpStored)

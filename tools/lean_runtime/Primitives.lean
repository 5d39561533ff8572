/-
Lists the C functions of Init and Std, one to a line: the declaration as the exporter would write it, a tab, and
the name of each parameter's type.
-/
import Lean
open Lean Compiler

def sortOf : IR.IRType → String
  | .float => "f64" | .float32 => "f32" | .uint8 => "u8" | .uint16 => "u16" | .uint32 => "u32"
  | .uint64 | .usize => "u64" | .erased => "erased" | .void => "void" | .tagged => "tagged" | _ => "object"

def describe (name : Name) (symbol : String) : CoreM Unit := do
  let env ← getEnv
  let (some final, some mono) := (IR.findEnvDecl env name, ← LCNF.getMonoDecl? name) | return
  let declaration := json% {
    module: 0, line: 1, column: 1, extern: $symbol, result: $(sortOf final.resultType),
    never_extract: $(hasNeverExtractAttribute env name), borrows: $(final.params.map (·.borrow)),
    params: $(final.params.mapIdx fun i p => json% [$(i + 1), $(sortOf p.ty), $(p.borrow)]) }
  let types := mono.params.toList.map fun p => (p.type.consumeMData.getAppFn.constName?.getD `function).toString
  IO.println s!"\{\"name\":{toJson name.toString},{declaration.compress.drop 1}\t{" ".intercalate types}"

def main : IO Unit := do
  initSearchPath (← findSysroot)
  let env ← importModules #[{ module := `Std }] {} (level := .private)
  let list : CoreM Unit := do
    for module in [0:env.header.moduleNames.size] do
      for (name, data) in externAttr.ext.getModuleEntries env module do
        if let some (.standard _ symbol) := getExternEntryFor data `c then describe name symbol
  discard <| list.toIO { fileName := "<primitives>", fileMap := default } { env }

/-
Writes compiled Lean declarations as JSON, one to a line. frontends/lean/export_format.h describes it.

  lean --run Export.lean program MODULE   all that the module's `main` and initializers reach
  lean --run Export.lean library MODULE   all that the module and its imports have code for
  lean --run Export.lean counted MODULE   the same, as Lean's own back end sees it

The first two lower the saved mono-phase code with no counting, which keeps the layout of each
constructor. The third takes Lean's final IR.
-/
import Lean
open Lean Compiler

def array (items : Array String) : String := "[" ++ ",".intercalate items.toList ++ "]"
def quoted (text : String) : String := Json.renderString text
def named (name : Name) : String := quoted name.toString

def typeCode : IR.IRType → String
  | .float => "\"f64\"" | .float32 => "\"f32\"" | .uint8 => "\"u8\"" | .uint16 => "\"u16\""
  | .uint32 => "\"u32\"" | .uint64 | .usize => "\"u64\"" | .erased => "\"erased\""
  | .void => "\"void\"" | .tagged => "\"tagged\"" | _ => "\"object\""

/-- Variables count from 1, which leaves 0 for what was erased. -/
def argument : IR.Arg → String
  | .var x => toString (x.idx + 1)
  | .erased => "0"
def var (x : IR.VarId) : String := argument (.var x)
def arguments (args : Array IR.Arg) : String := array (args.map argument)
def parameters (params : Array IR.Param) : String :=
  array (params.map fun p => array #[var p.x, typeCode p.ty, toString p.borrow])

structure Encoding where
  blocks : Array String := #[]
  callees : Array Name := #[]
  ctors : Array Name := #[]

abbrev Encode := StateM Encoding

structure Scope where
  joins : Std.TreeMap Nat Nat := {}
  /-- The constructor that an enclosing alternative has found a variable to have. -/
  known : Std.TreeMap Nat Name := {}

def mention (info : IR.CtorInfo) : Encode String := do
  modify fun e => { e with ctors := e.ctors.push info.name }
  return named info.name

def expression (scope : Scope) : IR.Expr → Encode (String × Array String)
  | .ctor info args => return ("ctor", #[arguments args, ← mention info])
  | .proj i x => return ("field", read x (8 * i))
  | .uproj i x => return ("scalar", read x (8 * i))
  | .sproj n offset x => return ("scalar", read x (8 * n + offset))
  | .fap f args => call "call" f args
  | .pap f args => call "partial" f args
  | .ap f args => return ("apply", #[arguments (#[.var f] ++ args)])
  | .box _ x => return ("box", #[arguments #[.var x]])
  | .unbox x => return ("unbox", #[arguments #[.var x]])
  | .isShared x => return ("is_shared", #[arguments #[.var x]])
  | .lit (.num n) => return ("number", #["[]", quoted (toString n)])
  | .lit (.str s) => return ("string", #["[]", quoted s])
  | .reset .. | .reuse .. => return ("unknown", #["[]"])
where
  read x (offset : Nat) := #[arguments #[.var x], named (scope.known.getD x.idx .anonymous), toString offset]
  call op f args : Encode _ := do
    modify fun e => { e with callees := e.callees.push f }
    return (op, #[arguments args, named f])

def reserve : Encode Nat := modifyGet fun e => (e.blocks.size, { e with blocks := e.blocks.push "" })

partial def block (index : Nat) (params : Array IR.Param) (scope : Scope) (body : IR.FnBody) : Encode Unit := do
  let effect (op : String) (args : Array IR.Arg) (number : Nat := 0) (targets := "[]") :=
    array #[quoted op, "0", "\"void\"", arguments args, "\"\"", toString number, targets]
  let mut code := #[]
  let mut scope := scope
  let mut rest := body
  repeat
    match rest with
    | .vdecl x ty e _ =>
      let (op, operands) ← expression scope e
      code := code.push (array (#[quoted op, var x, typeCode ty] ++ operands))
    | .jdecl j ps inner _ =>
      let target ← reserve
      block target ps scope inner
      scope := { scope with joins := scope.joins.insert j.idx target }
    | .set x i y _ => code := code.push (effect "set" #[.var x, y] (8 * i))
    | .uset x i y _ => code := code.push (effect "set_scalar" #[.var x, .var y] (8 * i))
    | .sset x n offset y _ _ => code := code.push (effect "set_scalar" #[.var x, .var y] (8 * n + offset))
    | .setTag x _ _ => code := code.push (effect "set_tag" #[.var x])
    | .inc x n _ _ _ => code := code.push (effect "inc" #[.var x] n)
    | .dec x n _ _ _ => code := code.push (effect "dec" #[.var x] n)
    | .del x _ => code := code.push (effect "del" #[.var x])
    | .ret x => code := code.push (effect "return" #[x])
    | .unreachable => code := code.push (effect "unreachable" #[])
    | .jmp j args => code := code.push (effect "jump" args (scope.joins.getD j.idx 0))
    | .case _ x _ alternatives =>
      let targets ← alternatives.mapM fun alternative => do
        let target ← reserve
        match alternative with
        | .ctor info inner =>
          block target #[] { scope with known := scope.known.insert x.idx info.name } inner
          return array #[toString target, ← mention info, toString info.cidx, toString info.isRef]
        | .default inner =>
          block target #[] scope inner
          return array #[toString target]
      code := code.push (effect "case" #[.var x] 0 (array targets))
    if rest.isTerminal then break
    rest := rest.body
  modify fun e => { e with blocks := e.blocks.set! index (array #[parameters params, array code]) }

structure Progress where
  seen : NameHashSet := {}
  pending : Array Name := #[]
  types : NameHashSet := {}

/-- It reads, by module index, whether each comes with Lean. That is apart from the progress, since a read
of it that the compiler delays would keep the tables shared, and each update would copy them. -/
abbrev Export := ReaderT (Array Bool) (StateRefT Progress CoreM)

def want (name : Name) : Export Unit := do
  unless (← get).seen.contains name do
    modify fun p => { p with seen := p.seen.insert name, pending := p.pending.push name }

def emit (fields : Array (String × String)) : Export Unit :=
  IO.println ("{" ++ ",".intercalate (fields.toList.map fun (key, value) => s!"\"{key}\":{value}") ++ "}")

def emitTypeOf (ctor : Name) : Export Unit := do
  let some (.ctorInfo info) := (← getEnv).find? ctor | return
  if (← get).types.contains info.induct then return
  modify fun p => { p with types := p.types.insert info.induct }
  let ctors ← (← getConstInfoInduct info.induct).ctors.toArray.mapM fun name => do
    let found : Option LCNF.CtorLayout ← try pure (some (← LCNF.getCtorLayout name)) catch _ => pure none
    let some layout := found | return array #[named name, "[]"]
    let words := layout.ctorInfo.size + layout.ctorInfo.usize
    let placed := layout.fieldInfo.filterMap fun
      | .object i _ => some (8 * i, "\"object\"")
      | .usize i => some (8 * i, "\"u64\"")
      | .scalar _ offset type => some (8 * words + offset, typeCode (IR.toIRType type))
      | _ => none
    return array #[named name, array ((placed.qsort (·.1 < ·.1)).map (·.2))]
  emit #[("type", named info.induct), ("ctors", array ctors)]

/-- An auxiliary declaration stands where the one that it was made for does. -/
partial def positionOf (name : Name) : CoreM Position := do
  if let some ranges := declRangeExt.find? (level := .server) (← getEnv) name then return ranges.selectionRange.pos
  if name.isAnonymous then return ⟨0, 0⟩
  let parts := name.components
  let owner := (parts.reverse.takeWhile (· != `_at_)).reverse
  if owner.length < parts.length then return ← positionOf (owner.foldl Name.appendCore .anonymous)
  positionOf name.getPrefix

/-- Lowering drops the names of variables, but keeps the shape of the code. -/
partial def variableNames (source : LCNF.Code .impure) (lowered : IR.FnBody) : StateM (Array (IR.VarId × Name)) Unit := do
  match source, lowered with
  | .let d k, .vdecl x _ _ rest =>
    if d.value matches .erased then return ← variableNames k lowered
    modify (·.push (x, d.binderName))
    variableNames k rest
  | .jp d k, .jdecl _ params inner rest =>
    modify (· ++ (params.map (·.x)).zip (d.params.map (·.binderName)))
    variableNames d.value inner
    variableNames k rest
  | .cases c, .case _ _ _ alternatives => (c.alts.zip alternatives).forM fun (a, b) => variableNames a.getCode b.body
  | .let _ k, _ => variableNames k lowered
  | .sset _ _ _ _ _ k _, _ | .uset _ _ _ k _, _ => variableNames k lowered.body
  | _, _ => pure ()

/-- Those that a person gave, as JSON. -/
def namesOf (source : LCNF.Decl .impure) (lowered : IR.Decl) : String := Id.run do
  let (.code code, .fdecl _ params _ body _) := (source.value, lowered) | return "[]"
  let (_, names) := (variableNames code body).run ((params.map (·.x)).zip (source.params.map (·.binderName)))
  return array <| names.filterMap fun (x, name) => match name.eraseMacroScopes with
    | .str .anonymous text => if text.startsWith "_" then none else array #[var x, quoted text]
    | _ => none

def uncounted (name : Name) : CoreM (Option (IR.Decl × String)) := withoutModifyingEnv do
  let some mono ← LCNF.getMonoDecl? name | return none
  unless mono.value matches .code _ do return none
  let lowered ← LCNF.CompilerM.run (phase := .mono) do LCNF.toImpure.run #[← mono.internalize]
  let (some source, some result) := (lowered[0]?, (← IR.toIR lowered)[0]?) | return none
  return (result, namesOf source result)

def emitDeclaration (name : Name) (counted : Bool) (final : IR.Decl) : Export Unit := do
  let env ← getEnv
  let module := (env.getModuleIdxFor? name).map (·.toNat) |>.getD 0
  let isUsers := !(← read).getD module true
  let position ← if counted then pure ⟨0, 0⟩ else positionOf name
  let mut fields := #[("name", named name), ("module", toString module), ("line", toString position.line),
    ("column", toString (position.column + 1)), ("result", typeCode final.resultType),
    ("borrows", array (final.params.map (toString ·.borrow))),
    ("never_extract", toString (hasNeverExtractAttribute env name))]
  if let some symbol := getExportNameFor? env name then
    if isUsers then fields := fields.push ("export", named symbol)
  let initializer := (getInitFnNameFor? env name).filter (!·.isAnonymous)
  let body ← if counted then pure (some (final, "[]")) else if initializer.isSome then pure none else uncounted name
  match body, final with
  | some (.fdecl _ params _ code _, names), _ =>
    let (_, encoding) := (do block (← reserve) params {} code : Encode Unit).run {}
    unless counted do
      encoding.ctors.forM emitTypeOf
      encoding.callees.forM want
    fields := fields ++ #[("blocks", array encoding.blocks), ("names", names)]
  | _, .extern _ _ _ data =>
    fields := fields.push ("params", parameters final.params)
    if let some (.standard _ symbol) := getExternEntryFor data `c then fields := fields.push ("extern", quoted symbol)
    if let some (.inline _ pattern) := getExternEntryFor data `c then fields := fields.push ("pattern", quoted pattern)
  | _, _ =>
    fields := fields.push ("params", parameters final.params)
    match initializer with
    | some action =>
      if isUsers then
        want action
        fields := fields.push ("initializer", named action)
      else
        -- The library's own code must see the same state.
        fields := fields.push ("variable", quoted (getSymbolStem env name))
    | none => pure ()
  emit fields

def finalDeclarations (env : Environment) (module : Nat) : Array IR.Decl :=
  let entries := IR.declMapExt.getModuleIREntries env module
  if entries.isEmpty then IR.declMapExt.getModuleEntries env module else entries

/-- What starts the program: the library's modules, and then the user's initializers and constants. -/
def emitStart : Export Unit := do
  let env ← getEnv
  let inLibrary := (← read)
  let mut libraries := #[]
  let mut start := #[]
  for module in [0:inLibrary.size] do
    if inLibrary[module]! then continue
    for imported in env.header.moduleData[module]!.imports do
      let some index := env.getModuleIdx? imported.module | continue
      if inLibrary[index.toNat]! && !imported.isMeta then libraries := libraries.push (toString index.toNat)
    let actions := (regularInitAttr.ext.getModuleEntries env module ++ builtinInitAttr.ext.getModuleEntries env module).map (·.1)
    let declared := env.header.moduleData[module]!.constNames.filterMap (IR.findEnvDecl env)
    start := start ++ actions ++ (declared.filter fun d => d.params.isEmpty && d matches .fdecl .. && !actions.contains d.name).map (·.name)
    (declared.filter fun d => (getExportNameFor? env d.name).isSome).forM (want ·.name)
  start.forM want
  let main := env.find? `main
  if main.isSome then want `main
  let givesStatus := main.any (·.type.getForallBody.appArg!.isConstOf ``UInt32)
  emit #[("start", array (start.map named)), ("libraries", array libraries), ("gives_status", toString givesStatus)]

def run (mode : String) : Export Unit := do
  let env ← getEnv
  for module in [0:env.header.moduleNames.size] do
    let name := env.header.moduleNames[module]!
    emit #[("module_name", named name), ("olean", quoted (← findOLean name).toString), ("library", toString (← read)[module]!),
      ("initializer", quoted (mkModuleInitializationFunctionName name (env.getModulePackageByIdx? module)))]
  if mode == "program" then emitStart
  for module in [0:if mode == "program" then 0 else env.header.moduleNames.size] do
    for final in finalDeclarations env module do
      if mode == "counted" then emitDeclaration final.name true final
      else if (← LCNF.getMonoDecl? final.name).isSome then want final.name
  repeat
    let some name ← modifyGet fun p => (p.pending.back?, { p with pending := p.pending.pop }) | break
    let some final := IR.findEnvDecl env name | throwError "`{name}` has no compiled code"
    emitDeclaration name false final

unsafe def main (args : List String) : IO UInt32 := do
  let [mode, module] := args | IO.eprintln "usage: Export.lean program|library|counted MODULE"; return 1
  let root ← findSysroot
  initSearchPath root
  let env ← importModules #[{ module := module.toName }] {} (level := .private)
  let library := (← IO.FS.realPath (← getLibDir root)).toString
  let inLibrary ← env.header.moduleNames.mapM fun name => return (← IO.FS.realPath (← findOLean name)).toString.startsWith library
  let context : Core.Context := { fileName := "<export>", fileMap := default, maxHeartbeats := 0, maxRecDepth := 100000 }
  discard <| ((run mode inLibrary).run' {}).toIO context { env }
  return 0

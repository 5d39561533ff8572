/-
Writes compiled Lean declarations as JSON, one to a line. frontends/lean/export_format.h describes it.

  lean --run Export.lean MODE MODULE [FILES]

  program   all that the module's `main` and initializers reach
  hosted    the same, for a program that links Lean's own objects, which keep and initialize its state
  library   all that the module and its imports have code for
  counted   the same, as Lean's own back end sees it

All but the last lower the saved mono-phase code with no counting, which keeps the layout of each
constructor. FILES is a JSON object that gives the compiled files of modules that are not on LEAN_PATH.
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
  /-- The bits of the variables that a literal or an enclosing alternative has fixed. -/
  numbers : Std.TreeMap Nat Nat := {}
  /-- Whether calls may be replaced by what they give. -/
  simplifies : Bool := false

/-- The bits that a function of the library gives. Lean has no literals of floats or of `Int`, but calls these. -/
def evaluate : Name → List Nat → Option Nat
  | ``Float.ofScientific, [m, s, e] => if e < 1000 then (Float.ofScientific m (s != 0) e).toBits.toNat else none
  | ``Float32.ofScientific, [m, s, e] => if e < 1000 then (Float32.ofScientific m (s != 0) e).toBits.toNat else none
  | ``Float.ofNat, [n] => (Float.ofNat n).toBits.toNat
  | ``Float32.ofNat, [n] => (Float32.ofNat n).toBits.toNat
  | ``Float.neg, [x] => (-Float.ofBits x.toUInt64).toBits.toNat
  | ``UInt64.toFloat, [n] => n.toUInt64.toFloat.toBits.toNat
  | ``UInt64.ofNat, [n] | ``UInt64.ofNatLT, [n] | ``Int64.ofNat, [n] => n.toUInt64.toNat
  | ``Int.ofNat, [n] => if n < 2 ^ 31 then n else none
  | _, _ => none

/-- The runtime would call the library's own copy of these two, to which no layout of ours can go. -/
def Scope.simplify (scope : Scope) : IR.Expr → IR.Expr
  | .fap ``Array.mk args => .fap ``List.toArrayImpl args
  | .fap ``Array.toList args => .fap ``Array.toListImpl args
  | .fap f args =>
    let numbers := (args.toList.filter (· matches .var _)).mapM fun | .var x => scope.numbers[x.idx]? | _ => none
    (numbers.bind (evaluate f)).elim (.fap f args) (.lit <| .num ·)
  | e => e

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
      let e := if scope.simplifies then scope.simplify e else e
      if let .lit (.num n) := e then scope := { scope with numbers := scope.numbers.insert x.idx n }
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
          let numbers := if info.name.getPrefix == ``Bool then scope.numbers.insert x.idx info.cidx else scope.numbers
          block target #[] { scope with known := scope.known.insert x.idx info.name, numbers } inner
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
  /-- Whether what is wanted of Lean's compiler from now on is left to its own compiled code. -/
  callsCompiler : Bool := false

structure Setting where
  /-- By module index. -/
  inLibrary : Array Bool
  isHosted : Bool
  /-- By C name: which of its arguments some declaration says that the function only borrows. -/
  lent : Std.HashMap String (Array Bool)

/-- The setting is apart from the progress, since a read of it that the compiler delays would keep the
tables shared, and each update would copy them. -/
abbrev Export := ReaderT Setting (StateRefT Progress CoreM)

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

def keepValues (params : Array (LCNF.Param .pure)) : Array (LCNF.Param .pure) :=
  params.map fun p => if p.type.isErased then { p with type := LCNF.anyExpr } else p

/-- Where an erased value and a kept one meet, Lean types the parameter as erased, and lowering would drop
both. So only arguments are erased, and no parameter is. -/
partial def keepJoinedValues : LCNF.Code .pure → LCNF.Code .pure
  | .let d k => .let d (keepJoinedValues k)
  | .jp d k => .jp ⟨d.fvarId, d.binderName, keepValues d.params, d.type, keepJoinedValues d.value⟩ (keepJoinedValues k)
  | .cases c => .cases ⟨c.typeName, c.resultType, c.discr, c.alts.map fun
    | .alt ctor params k => .alt ctor params (keepJoinedValues k)
    | .default k => .default (keepJoinedValues k)⟩
  | code => code

def uncounted (name : Name) : CoreM (Option (IR.Decl × String)) := withoutModifyingEnv do
  let some mono ← LCNF.getMonoDecl? name | return none
  let .code code := mono.value | return none
  let mono := { mono with params := keepValues mono.params, value := .code (keepJoinedValues code) }
  let lowered ← LCNF.CompilerM.run (phase := .mono) do LCNF.toImpure.run #[← mono.internalize]
  let (some source, some result) := (lowered[0]?, (← IR.toIR lowered)[0]?) | return none
  return (result, namesOf source result)

def isPassedToC (param : IR.Param) : Bool := !(param.ty.isErased || param.ty.isVoid)

/-- Two declarations of one C function can disagree, and then the one that hands its argument over leaks it. -/
def lentArguments (env : Environment) (inLibrary : Array Bool) : Std.HashMap String (Array Bool) := Id.run do
  let mut lent := {}
  for module in [0:inLibrary.size] do
    unless inLibrary[module]! do continue
    for (name, data) in externAttr.ext.getModuleEntries env module do
      let (some (.standard _ symbol), some final) := (getExternEntryFor data `c, IR.findEnvDecl env name) | continue
      let borrows := (final.params.filter isPassedToC).map (·.borrow)
      lent := lent.alter symbol fun others => some (borrows.zipWith (· || ·) (others.getD borrows))
  return lent

def borrowsOf (final : IR.Decl) (lent : Array Bool) : Array Bool :=
  final.params.mapIdx fun i p => p.borrow || isPassedToC p && lent.getD ((final.params.take i).countP isPassedToC) false

/-- In Lean's library, but not in `Init` or `Std`. -/
def isOfCompiler (name : Name) : Export Bool := do
  let env ← getEnv
  let some module := env.getModuleIdxFor? name | return false
  return (← read).inLibrary[module.toNat]! && ![`Init, `Std].contains env.header.moduleNames[module.toNat]!.getRoot

def emitDeclaration (name : Name) (counted : Bool) (final : IR.Decl) : Export Unit := do
  let env ← getEnv
  let setting ← read
  let module := (env.getModuleIdxFor? name).map (·.toNat) |>.getD 0
  let isUsers := !setting.inLibrary.getD module true
  let position ← if counted then pure ⟨0, 0⟩ else positionOf name
  let symbol := getExternNameFor env `c name
  let lent := if counted || isUsers then #[] else (symbol.bind setting.lent.get?).getD #[]
  let mut fields := #[("name", named name), ("module", toString module), ("line", toString position.line),
    ("column", toString (position.column + 1)), ("result", typeCode final.resultType),
    ("borrows", array ((borrowsOf final lent).map toString)),
    ("never_extract", toString (hasNeverExtractAttribute env name))]
  let exported := (getExportNameFor? env name).map (·.toString (escape := false))
  if isUsers && !setting.isHosted then
    if let some exported := exported then fields := fields.push ("export", quoted exported)
  let initializer := getInitFnNameFor? env name
  -- Lean's own code must see the same state.
  let isCalled := (← get).callsCompiler && final matches .fdecl .. && (← isOfCompiler name)
  let isVariable := !counted && if isUsers then setting.isHosted && final.params.isEmpty && final matches .fdecl ..
    else initializer.isSome || isCalled && final.params.isEmpty
  let body ← if counted then pure (some (final, "[]")) else if initializer.isSome || isVariable || isCalled then pure none else uncounted name
  match body with
  | some (.fdecl _ params _ code _, names) =>
    let (_, encoding) := (do block (← reserve) params { simplifies := !counted } code : Encode Unit).run {}
    unless counted do
      encoding.ctors.forM emitTypeOf
      encoding.callees.forM want
    fields := fields ++ #[("blocks", array encoding.blocks), ("names", names)]
  | _ =>
    -- Unlike C functions, compiled Lean takes its erased arguments.
    let params := final.params.map fun p => if isCalled && p.ty.isErased then { p with ty := .tagged } else p
    fields := fields.push ("params", parameters params)
    if let .extern _ _ _ data := final then
      if let some symbol := symbol then fields := fields.push ("extern", quoted symbol)
      if let some (.inline _ pattern) := getExternEntryFor data `c then
        fields := fields.push ("pattern", quoted pattern)
        -- A pattern may call the C functions that its module declares.
        for (other, _) in externAttr.ext.getModuleEntries env module do
          if !counted && (getExternNameFor env `c other).any (pattern.contains ·) then want other
    else if isVariable then
      fields := fields.push ("variable", quoted (exported.getD (getSymbolStem env name)))
    else if isCalled then
      fields := fields.push ("extern", quoted (exported.getD (getSymbolStem env name)))
    else if let some action := initializer then
      want action
      fields := fields.push ("initializer", named action)
  emit fields

def finalDeclarations (env : Environment) (module : Nat) : Array IR.Decl :=
  let entries := IR.declMapExt.getModuleIREntries env module
  if entries.isEmpty then IR.declMapExt.getModuleEntries env module else entries

/-- Lean evaluates these when they are needed. Its own test for them holds only in their module. -/
def isClosedTerm (name : Name) : Bool :=
  match name.eraseMacroScopes with
  | .str _ last => last.startsWith "_closed_"
  | _ => false

/-- The constants and initializers of a module, in the order in which Lean compiled them, and so runs them.

No table keeps that order. But auxiliary declarations are listed in it, and so date the one that they were made
for. What has none follows the last dated declaration above it in the source. -/
def startersOf (module : Nat) : CoreM (Array Name) := do
  let env ← getEnv
  let mut dates : NameMap Nat := {}
  for auxiliary in env.header.moduleData[module]!.extraConstNames.reverse, date in 0...* do
    let view := extractMacroScopes auxiliary
    dates := ((dates.insert auxiliary date).insert auxiliary.getPrefix date).insert { view with name := view.name.getPrefix }.review date
  let mut placed : Array (Position × Option Nat × IR.Decl) := #[]
  for final in finalDeclarations env module do
    unless final matches .fdecl .. && !isClosedTerm final.name && (← LCNF.getMonoDecl? final.name).isSome do continue
    let position ← positionOf final.name
    let mut date := dates.find? final.name
    -- `initialize x : T ← …` declares an action, and `x` right after it.
    if let some action := getInitFnNameFor? env final.name then
      unless (← positionOf action).line != 0 && (← positionOf action).line < position.line do date := dates.find? action
    placed := placed.push (position, date, final)
  let key (entry : Position × Option Nat × IR.Decl) := [entry.1.line, entry.1.column, entry.2.1.isNone.toNat]
  let mut latest := 0
  let mut starters := #[]
  for (position, date, final) in placed.toList.mergeSort (key · ≤ key ·), rank in 0...* do
    if position.line != 0 then latest := max latest (date.getD 0)
    if final.params.isEmpty || isIOUnitInitFn env final.name then starters := starters.push ([date.getD latest, rank], final.name)
  return (starters.toList.mergeSort (·.1 ≤ ·.1)).toArray.map (·.2)

structure Start where
  begun : Std.HashSet (Nat × Nat) := {}
  libraries : Array Nat := #[]
  starters : Array Name := #[]

/-- Follows the C function that starts a module. A file that says `module` has a phase for compile time apart,
which runs only if a file that does not say so imports it. -/
partial def startModule (module : Nat) (phases : IRPhases) : StateRefT Start Export Unit := do
  let env ← getEnv
  if (← get).begun.contains (module, phases.ctorIdx) then return
  modify fun s => { s with begun := s.begun.insert (module, phases.ctorIdx) }
  if (← read).inLibrary[module]! then return ← modify fun s => { s with libraries := s.libraries.push module }
  let data := env.header.moduleData[module]!
  for imported in data.imports do
    let some index := env.getModuleIdx? imported.module | continue
    if phases == .all then startModule index.toNat .all
    else if imported.isMeta == (phases == .comptime) then startModule index.toNat .runtime
  if phases == .all && data.isModule then
    startModule module .runtime
    startModule module .comptime
  else
    let own := (← startersOf module).filter fun name => phases == .all || isMarkedMeta env name == (phases == .comptime)
    modify fun s => { s with starters := s.starters ++ own }

/-- The module that defines `main` starts the program, also if another one is the root. -/
def emitStart : Export (Array Name) := do
  let env ← getEnv
  let some index := env.getModuleIdxFor? `main | throwError "the Lean program has no `main`"
  let phases : IRPhases := if env.header.moduleData[index.toNat]!.isModule then .runtime else .all
  let mut start : Start := {}
  let mut host := ""
  if (← read).isHosted then
    host := mkModuleInitializationFunctionName env.header.moduleNames[index.toNat]! (env.getModulePackageByIdx? index) phases
  else
    start := (← (startModule index.toNat phases).run {}).2
    for inLibrary in (← read).inLibrary, module in 0...* do
      unless inLibrary do (exportAttr.ext.getModuleEntries env module).forM fun (name, _) => do
        if (IR.findEnvDecl env name).isSome then want name
  want `main
  let givesStatus := (env.find? `main).any (·.type.getForallBody.appArg!.isConstOf ``UInt32)
  emit #[("start", array (start.starters.map named)), ("libraries", array (start.libraries.map toString)),
    ("host", quoted host), ("gives_status", toString givesStatus)]
  return start.starters

def emitWanted : Export Unit := do
  repeat
    let some name ← modifyGet fun p => (p.pending.back?, { p with pending := p.pending.pop }) | break
    let some final := IR.findEnvDecl (← getEnv) name | throwError "`{name}` has no compiled code"
    emitDeclaration name false final

/-- Whether these reach much of Lean's compiler that nothing else has, as an attribute does that is registered for
proofs. A little is compiled with the rest, since a call into unknown code costs the whole program its own heap. -/
def reachesCompiler (starters : Array Name) : Export Bool := do
  let mut seen := (← get).seen
  let mut pending := starters
  let mut count := 0
  while count < 500 do
    let some name := pending.back? | return false
    pending := pending.pop
    if seen.contains name then continue
    seen := seen.insert name
    if ← isOfCompiler name then count := count + 1
    let some (.fdecl _ params _ code _) := IR.findEnvDecl (← getEnv) name | continue
    let (_, encoding) := (do block (← reserve) params {} code : Encode Unit).run {}
    pending := pending ++ encoding.callees ++ (getInitFnNameFor? (← getEnv) name).toArray
  return true

def run (mode : String) : Export Unit := do
  let env ← getEnv
  for name in env.header.moduleNames, module in 0...* do
    emit #[("module_name", named name), ("path", quoted ("/".intercalate (name.components.map (·.toString (escape := false))))),
      ("library", toString (← read).inLibrary[module]!),
      ("initializer", quoted (mkModuleInitializationFunctionName name (env.getModulePackageByIdx? module)))]
  if mode == "program" || mode == "hosted" then
    let starters ← emitStart
    emitWanted
    let callsCompiler ← reachesCompiler starters
    modify ({ · with callsCompiler })
    starters.forM want
  else for module in [0:env.header.moduleNames.size] do
    for final in finalDeclarations env module do
      if mode == "counted" then emitDeclaration final.name true final
      else if (← LCNF.getMonoDecl? final.name).isSome then want final.name
  emitWanted

unsafe def main (args : List String) : IO UInt32 := do
  let mode :: module :: files := args | IO.eprintln "usage: Export.lean MODE MODULE [FILES]"; return 1
  let root ← findSysroot
  initSearchPath root
  let arts : NameMap ImportArtifacts ← match files with
    | [] => pure {}
    | file :: _ => IO.ofExcept (Json.parse (← IO.FS.readFile file) >>= fromJson?)
  let env ← importModules #[{ module := module.toName }] {} (level := .private) (arts := arts)
  let library := (← IO.FS.realPath (← getLibDir root))
  let inLibrary ← env.header.moduleNames.mapM fun name => do
    if arts.contains name then return false
    let own := modToFilePath library name "olean"
    own.pathExists <&&> return (← IO.FS.realPath (← findOLean name)) == (← IO.FS.realPath own)
  let context : Core.Context := { fileName := "<export>", fileMap := default, maxHeartbeats := 0, maxRecDepth := 100000 }
  let setting := { inLibrary, isHosted := mode == "hosted", lent := lentArguments env inLibrary }
  match ← (((run mode setting).run' {}).toIO context { env }).toBaseIO with
  | .ok _ => return 0
  | .error error => IO.eprintln error; return 1

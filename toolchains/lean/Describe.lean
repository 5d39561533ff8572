/-
Has Lake build one executable of the project in the current folder, and writes what Lake knows of it as JSON.
lake.h describes that. Lake's own code must be loaded, since a lakefile needs its built-in syntax.

  lean --plugin=libLake_shared.so --run Describe.lean OUTPUT [EXECUTABLE]
-/
import Lake
import Lake.CLI.Build
import Lake.Load.Workspace
open Lake System
open Lean (Json toJson)

/-- The one that is named, or the only one, or the only one that `lake build` makes. -/
def choose (workspace : Workspace) : List String → Except String LeanExe
  | [name] => (parseExeTargetSpec workspace name).mapError (·.toString)
  | _ =>
    let all := workspace.root.leanExes
    match all, all.filter (workspace.root.defaultTargets.contains ·.name) with
    | #[], _ => throw "the Lake project has no `lean_exe`"
    | #[only], _ | _, #[only] => pure only
    | _, _ => throw s!"choose one of the project's executables with --exe: {", ".intercalate (all.toList.map (·.name.toString (escape := false)))}"

/-- The facets that compile what Lean generated for a module. A project may link others besides. -/
def generatedFacets : List Lean.Name :=
  [Module.oFacet, Module.oExportFacet, Module.oNoExportFacet, Module.coFacet, Module.coExportFacet,
    Module.coNoExportFacet, Module.bcoFacet]

def describeModule (module : Module) : FetchM Json := do
  return json% {
    name: $(module.name.toString), source: $(module.leanFile.toString),
    files: $((← (← module.exportInfo.fetch).await).allArts),
    flags: $(module.weakLeancArgs ++ module.leancArgs.drop module.buildType.leancArgs.size),
    build_flags: $(module.buildType.leancArgs) }

def describe (exe : LeanExe) : FetchM Json := do
  discard (← exe.exe.fetch).await
  let lean ← getLeanInstall
  let modules := #[exe.root] ++ (← (← exe.root.transImports.fetch).await)
  let link ← (← if exe.supportInterpreter then exe.root.linkInfoExport.fetch else exe.root.linkInfoNoExport.fetch).await
  let mut generated : Std.HashSet String := {}
  for module in modules do
    for facet in module.nativeFacets exe.supportInterpreter do
      if generatedFacets.contains facet.name then generated := generated.insert (← (← facet.fetch module).await).toString
  let objects := link.objs.filter (exe.supportInterpreter || !generated.contains ·.toString)
  let libraries ← (mkLinkOrder link.libs : JobM _)
  -- `lake exe` finds shared libraries through the environment, which our executable will not have.
  let runPaths := libraries.filterMap (·.dir?) |>.flatMap fun folder => #["-Xlinker", "-rpath", "-Xlinker", folder.toString]
  return json% {
    target: $(s!"@{exe.pkg.baseName.toString (escape := false)}/{exe.name.toString (escape := false)}"), file: $(exe.file.toString),
    modules: $(← modules.mapM describeModule), supports_interpreter: $(exe.supportInterpreter),
    compiler: $(lean.cc.toString), compiler_is_bundled: $(!lean.customCc),
    compiler_flags: $(#["-I", lean.includeDir.toString] ++ lean.ccFlags),
    link_words: $((← (mkLinkArgs objects link.libs (linkDeps := true) : JobM _)) ++ runPaths ++ exe.exeOnlyLinkArgs ++ link.args),
    lean_link_words: $(#["-L", lean.leanLibDir.toString] ++ lean.ccLinkFlags exe.sharedLean),
    environment: $((← getAugmentedEnv).filterMap fun (name, value) => value.map (s!"{name}={·}")) }

def main (args : List String) : IO UInt32 := MainM.run do
  let output :: name := args | error "usage: Describe.lean OUTPUT [EXECUTABLE]"
  let (elan, some lean, some lake) ← findInstall? | error "Lake cannot find its own installation"
  let lakeEnv ← match ← (Env.compute lake lean elan).toBaseIO with
    | .ok env => pure env
    | .error message => error message
  let workspace ← MainM.runLoggerIO (loadWorkspace { lakeEnv, wsDir := ← IO.currentDir, updateToolchain := false }) { outLv := .warning }
  let exe ← match choose workspace name with
    | .ok exe => pure exe
    | .error message => error message
  IO.FS.writeFile output (← workspace.runFetchM (describe exe) { verbosity := .quiet }).compress

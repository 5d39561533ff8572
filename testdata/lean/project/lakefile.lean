import Lake
open Lake DSL System

package survey

require geometry from "geometry"

lean_lib Survey

target checksum.o pkg : FilePath := do
  let source ← inputTextFile (pkg.dir / "c" / "checksum.c")
  buildO (pkg.buildDir / "c" / "checksum.o") source #["-I", (← getLeanIncludeDir).toString] #["-fPIC"] "cc"

extern_lib libchecksum pkg := do
  buildStaticLib (pkg.staticLibDir / nameToStaticLib "checksum") #[← checksum.o.fetch]

@[default_target] lean_exe survey where
  root := `Main

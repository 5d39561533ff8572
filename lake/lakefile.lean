/-
Gives each package that requires this one the facet `reclaim`. docs/builds.md describes it.

  lake build :reclaim
-/
import Lake
open Lake DSL System

package reclaim

/-- Reclaim itself knows whether there is anything to do. -/
def buildThroughReclaim (exe : LeanExe) : FetchM (Job FilePath) := do
  (← exe.exe.fetch).mapM fun _ => do
    let output := exe.pkg.buildDir / "reclaim" / exe.fileName
    let flags := ((← IO.getEnv "RECLAIM_FLAGS").getD "").splitOn.filter (!·.isEmpty)
    createParentDirs output
    proc {
      cmd := (← IO.getEnv "RECLAIM").getD "reclaim"
      args := #["build", (← getWorkspace).dir.toString, "--lean", (← getLean).toString, "-o", output.toString,
        s!"--exe={exe.pkg.baseName.toString (escape := false)}/{exe.name.toString (escape := false)}"] ++ flags }
    return output

package_facet reclaim pkg : Array FilePath := do
  return Job.collectArray (← pkg.leanExes.mapM buildThroughReclaim) "executables through Reclaim"

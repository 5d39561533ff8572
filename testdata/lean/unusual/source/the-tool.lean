module

import Parts
import Helper

@[export tool_limit] def limit : UInt32 := (List.range 5).foldl (fun sum i => sum + 100 * i.toUInt32) 0

@[export tool_title] initialize title : String ← pure ("re" ++ toString 12345)

@[extern "limit_and_title"] opaque limitAndTitle : UInt32 → UInt32

@[extern "tripled"] opaque tripled : UInt32 → UInt32

public def main (args : List String) : IO Unit := do
  let two := 2 + args.length.toUInt32
  IO.println [withBonus two, withHelpersBonus two, tripled two, limitAndTitle two]

import Survey.Fields

namespace Survey

initialize reported : IO.Ref Nat ← IO.mkRef 0

/-- C calls this for each byte. -/
@[export survey_mix] def mix (sum : UInt32) (byte : UInt8) : UInt32 := sum * 31 + byte.toUInt32

@[extern "survey_checksum"] opaque checksum (text : @& String) : UInt32

def report (corners : Array Geometry.Point) : IO String := do
  reported.modify (· + 1)
  let line := s!"{corners.size} corners, area {Geometry.area corners}"
  return s!"{line} ({checksum line})"

end Survey

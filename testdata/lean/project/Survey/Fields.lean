import Geometry

namespace Survey

def staircase (steps : Nat) : Array Geometry.Point := Id.run do
  let mut corners : Array Geometry.Point := #[⟨0, 0⟩, ⟨steps, 0⟩]
  for i in [0:steps] do
    corners := corners.push ⟨steps - i, i + 1⟩ |>.push ⟨steps - i - 1, i + 1⟩
  return corners

end Survey

namespace Geometry

structure Point where
  x : Int
  y : Int
  deriving Inhabited

def area (corners : Array Point) : Int := Id.run do
  let mut twice := 0
  for i in [0:corners.size] do
    let p := corners[i]!
    let q := corners[(i + 1) % corners.size]!
    twice := twice + p.x * q.y - q.x * p.y
  return twice / 2

end Geometry

-- Traces rays through a scene of spheres: small structures of floats, and optional hits.
structure V where (x y z : Float) deriving Inhabited

instance : Add V := ⟨fun a b => ⟨a.x + b.x, a.y + b.y, a.z + b.z⟩⟩
instance : Sub V := ⟨fun a b => ⟨a.x - b.x, a.y - b.y, a.z - b.z⟩⟩
def V.scale (a : V) (k : Float) : V := ⟨a.x * k, a.y * k, a.z * k⟩
def V.dot (a b : V) : Float := a.x * b.x + a.y * b.y + a.z * b.z
def V.unit (a : V) : V := a.scale (1 / (a.dot a).sqrt)

structure Ray where (origin direction : V)
structure Sphere where (centre colour : V) (radius shine : Float)
structure Hit where (distance : Float) (sphere : Sphere)

def Sphere.distance? (s : Sphere) (ray : Ray) : Option Float := do
  let offset := s.centre - ray.origin
  let along := offset.dot ray.direction
  let slack := along * along - offset.dot offset + s.radius * s.radius
  guard (slack > 0)
  let t := along - slack.sqrt
  if t > 1e-6 then some t else none

def nearest (scene : List Sphere) (ray : Ray) : Option Hit :=
  scene.foldl (init := none) fun best s =>
    match s.distance? ray, best with
    | some t, some hit => if t < hit.distance then some ⟨t, s⟩ else best
    | some t, none => some ⟨t, s⟩
    | none, _ => best

def shade (scene : List Sphere) (light : V) (ray : Ray) : Nat → V
  | 0 => ⟨0, 0, 0⟩
  | bounces + 1 =>
    match nearest scene ray with
    | none => ⟨0.2, 0.3, 0.5 + 0.3 * ray.direction.y⟩
    | some ⟨t, s⟩ =>
      let point := ray.origin + ray.direction.scale t
      let normal := (point - s.centre).unit
      let lit := if (nearest scene ⟨point, light⟩).isSome then 0.1 else max 0.1 (normal.dot light)
      let mirrored := ray.direction - normal.scale (2 * ray.direction.dot normal)
      s.colour.scale lit + (shade scene light ⟨point, mirrored⟩ bounces).scale s.shine

def main (args : List String) : IO Unit := do
  let side := (args.head?.bind String.toNat?).getD 700
  let scene := (List.range 9).map fun i =>
    let k := i.toFloat
    ({ centre := ⟨k - 4, (k * 2).sin, 6 + k.cos⟩, colour := ⟨k / 9, 0.5, 1 - k / 9⟩, radius := 0.7, shine := 0.4 } : Sphere)
  let mut total : V := ⟨0, 0, 0⟩
  let mut brightest := 0.0
  for row in [0:side] do
    for column in [0:side] do
      let aim : V := ⟨column.toFloat / side.toFloat - 0.5, row.toFloat / side.toFloat - 0.5, 0.8⟩
      let colour := shade scene (V.unit ⟨1, 2, -2⟩) ⟨⟨0, 0, 0⟩, aim.unit⟩ 4
      total := total + colour
      brightest := max brightest (colour.dot colour)
  IO.println s!"{total.x} {total.y} {total.z} {brightest}"

-- Dense linear algebra on arrays of floats: ridge regression, power iteration and a small neural network.
abbrev Vec := Array Float
abbrev Mat := Array Vec

def dot (u v : Vec) : Float := (Array.zipWith (· * ·) u v).foldl (· + ·) 0
def vadd (u v : Vec) : Vec := Array.zipWith (· + ·) u v
def vsub (u v : Vec) : Vec := Array.zipWith (· - ·) u v
def scale (k : Float) (v : Vec) : Vec := v.map (k * ·)
def norm (v : Vec) : Float := (dot v v).sqrt

def mulVec (m : Mat) (v : Vec) : Vec := m.map (dot · v)
def transpose (m : Mat) : Mat := (Array.range m[0]!.size).map fun j => m.map (·[j]!)
def outer (u v : Vec) : Mat := u.map (scale · v)

def matMul (a b : Mat) : Mat :=
  let columns := transpose b
  a.map (mulVec columns)

def noise (k : Nat) : Float :=
  ((k * k % 1000003 * 7919 + k * 104729) % 20011).toFloat / 10005.5 - 1

def randomMat (rows cols seed : Nat) : Mat :=
  Array.ofFn (n := rows) fun i => Array.ofFn (n := cols) fun j => noise (seed + i.val * cols + j.val)

def conjugateGradient (a : Mat) (b : Vec) (iterations : Nat) : Vec := Id.run do
  let mut x := b.map fun _ => 0.0
  let mut r := b
  let mut p := b
  for _ in [0:iterations] do
    let rr := dot r r
    if rr < 1e-20 then break
    let ap := mulVec a p
    let alpha := rr / dot p ap
    x := vadd x (scale alpha p)
    r := vsub r (scale alpha ap)
    p := vadd r (scale (dot r r / rr) p)
  return x

def largestEigenvalue (a : Mat) (iterations : Nat) : Float :=
  let v := (List.range iterations).foldl (init := a.map fun _ => 1.0) fun v _ =>
    let w := mulVec a v
    scale (1 / norm w) w
  dot v (mulVec a v)

structure Layer where
  weights : Mat
  bias : Vec

def softsign (x : Float) : Float := x / (1 + x.abs)

def Layer.forward (l : Layer) (x : Vec) : Vec := (vadd (mulVec l.weights x) l.bias).map softsign

/-- One step of back-propagation; returns the new layers and the gradient at the input. -/
def backprop (rate : Float) (x target : Vec) : List Layer → List Layer × Vec
  | [] => ([], vsub x target)
  | l :: rest =>
    let y := l.forward x
    let (rest, grad) := backprop rate y target rest
    let delta := Array.zipWith (fun g (y : Float) => g * (1 - y.abs) * (1 - y.abs)) grad y
    let change := scale rate delta
    let updated := { weights := Array.zipWith vsub l.weights (outer change x), bias := vsub l.bias change }
    (updated :: rest, mulVec (transpose l.weights) delta)

def loss (net : List Layer) (data : Array (Vec × Vec)) : Float :=
  let errors := data.map fun (x, y) => norm (vsub (net.foldl (fun v l => l.forward v) x) y)
  errors.foldl (fun s e => s + e * e) 0 / data.size.toFloat

def main (args : List String) : IO Unit := do
  let n := 100 + args.length
  let x := randomMat (2 * n) n 1
  let y := x.mapIdx fun i row => row.foldl (· + ·) 0 + noise (i + 77)
  let xt := transpose x
  let gram := (matMul xt x).mapIdx fun i row => row.modify i (· + 0.5)
  let w := conjugateGradient gram (mulVec xt y) n
  IO.println s!"ridge residual {norm (vsub (mulVec x w) y)}"
  IO.println s!"largest eigenvalue {largestEigenvalue gram 200}"
  let data := (randomMat n 12 5000).map fun v => (v, #[v[0]! * v[1]!, (v[2]! - v[3]!).abs / 3])
  let mut net : List Layer := [(24, 12), (16, 24), (2, 16)].map fun (rows, cols) =>
    { weights := (randomMat rows cols (rows * 1000)).map (scale 0.4), bias := Array.replicate rows 0 }
  let before := loss net data
  for _ in [0:40] do
    net := data.foldl (fun net (x, y) => (backprop 0.05 x y net).1) net
  IO.println s!"network loss {before} -> {loss net data}"

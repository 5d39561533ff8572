inductive Color | red | black

inductive Tree
  | empty
  | node (color : Color) (left : Tree) (key : Nat) (flag : Bool) (right : Tree)

open Color Tree

def isRed : Tree → Bool
  | node red .. => true
  | _ => false

@[inline] def mendLeft (s : Tree) (zk : Nat) (zf : Bool) (w : Tree) : Tree :=
  match s with
  | empty => empty
  | node _ (node red a xk xf b) yk yf q => node red (node black a xk xf b) yk yf (node black q zk zf w)
  | node _ p yk yf (node red a xk xf b) => node red (node black p yk yf a) xk xf (node black b zk zf w)
  | node _ p yk yf q => node black (node red p yk yf q) zk zf w

@[inline] def mendRight (w : Tree) (zk : Nat) (zf : Bool) (s : Tree) : Tree :=
  match s with
  | empty => empty
  | node _ (node red a xk xf b) yk yf q => node red (node black w zk zf a) xk xf (node black b yk yf q)
  | node _ p yk yf (node red a xk xf b) => node red (node black w zk zf p) yk yf (node black a xk xf b)
  | node _ p yk yf q => node black w zk zf (node red p yk yf q)

def place (t : Tree) (key : Nat) (flag : Bool) : Tree :=
  match t with
  | empty => node red empty key flag empty
  | node color left k f right =>
    if key < k then
      if color matches black && isRed left then mendLeft (place left key flag) k f right
      else node color (place left key flag) k f right
    else if key > k then
      if color matches black && isRed right then mendRight left k f (place right key flag)
      else node color left k f (place right key flag)
    else node color left key flag right

def blacken : Tree → Tree
  | empty => empty
  | node _ left k f right => node black left k f right

@[specialize] def fold (t : Tree) (acc : Nat) (f : Nat → Bool → Nat → Nat) : Nat :=
  match t with
  | empty => acc
  | node _ left key flag right => fold right (f key flag (fold left acc f)) f

def count (t : Tree) : Nat := fold t 0 fun _ flag acc => if flag then acc + 1 else acc

def add (t : Tree) (key : Nat) (flag : Bool) : Tree :=
  if isRed t then blacken (place t key flag) else place t key flag

def fill : Nat → Tree → List Tree → List Tree
  | 0, t, versions => t :: versions
  | k + 1, t, versions =>
    let next := add t (k + 1) ((k + 1) % 10 == 0)
    fill k next (if (k + 1) % 5 == 0 then next :: versions else versions)

def main (args : List String) : IO Unit := do
  let n := args.head!.toNat!
  IO.println (count ((fill n empty []).headD empty))

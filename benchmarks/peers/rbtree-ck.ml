type color = Red | Black
type tree = Empty | Node of color * tree * int * bool * tree

let is_red = function Node (Red, _, _, _, _) -> true | _ -> false

let mend_left s zk zf w =
  match s with
  | Empty -> Empty
  | Node (_, Node (Red, a, xk, xf, b), yk, yf, q) ->
      Node (Red, Node (Black, a, xk, xf, b), yk, yf, Node (Black, q, zk, zf, w))
  | Node (_, p, yk, yf, Node (Red, a, xk, xf, b)) ->
      Node (Red, Node (Black, p, yk, yf, a), xk, xf, Node (Black, b, zk, zf, w))
  | Node (_, p, yk, yf, q) -> Node (Black, Node (Red, p, yk, yf, q), zk, zf, w)

let mend_right w zk zf s =
  match s with
  | Empty -> Empty
  | Node (_, Node (Red, a, xk, xf, b), yk, yf, q) ->
      Node (Red, Node (Black, w, zk, zf, a), xk, xf, Node (Black, b, yk, yf, q))
  | Node (_, p, yk, yf, Node (Red, a, xk, xf, b)) ->
      Node (Red, Node (Black, w, zk, zf, p), yk, yf, Node (Black, a, xk, xf, b))
  | Node (_, p, yk, yf, q) -> Node (Black, w, zk, zf, Node (Red, p, yk, yf, q))

let rec place t (key : int) flag =
  match t with
  | Empty -> Node (Red, Empty, key, flag, Empty)
  | Node (color, left, k, f, right) ->
      if key < k then
        if color = Black && is_red left then mend_left (place left key flag) k f right
        else Node (color, place left key flag, k, f, right)
      else if key > k then
        if color = Black && is_red right then mend_right left k f (place right key flag)
        else Node (color, left, k, f, place right key flag)
      else Node (color, left, key, flag, right)

let blacken = function Empty -> Empty | Node (_, l, k, f, r) -> Node (Black, l, k, f, r)

let rec fold t acc f =
  match t with
  | Empty -> acc
  | Node (_, left, key, flag, right) -> fold right (f key flag (fold left acc f)) f

let count t = fold t 0 (fun _ flag acc -> if flag then acc + 1 else acc)
let n = int_of_string Sys.argv.(1)
let insert t key flag = if is_red t then blacken (place t key flag) else place t key flag

let rec fill k t versions =
  if k = 0 then t :: versions
  else
    let next = insert t k (k mod 10 = 0) in
    fill (k - 1) next (if k mod 5 = 0 then next :: versions else versions)

let () = Printf.printf "%d\n" (count (List.hd (fill n Empty [])))

(* ARGS: 16 *)
(* Finds minimum spanning trees by contracting components, with union-find and mutable skew heaps of edges. *)

type 'a heap = Leaf | Node of int * 'a * 'a heap ref * 'a heap ref

type vertex = { id : int; state : state ref }
and state = Root of int | Link of vertex

type edge = { weight : int; target : vertex }

let rec meld a b =
  match a, b with
  | Leaf, _ -> b
  | _, Leaf -> a
  | Node (x, _, left, right), Node (y, _, _, _) ->
    if x > y then meld b a
    else begin
      let merged = meld !right b in
      right := !left;
      left := merged;
      a
    end

let insert heap key value = heap := meld !heap (Node (key, value, ref Leaf, ref Leaf))

let take_least heap =
  match !heap with
  | Leaf -> None
  | Node (_, value, left, right) -> heap := meld !left !right; Some value

let new_vertex id = { id; state = ref (Root 1) }

let rec find vertex =
  match !(vertex.state) with
  | Root _ -> vertex
  | Link parent ->
    let root = find parent in
    vertex.state := Link root;
    root

let rec size vertex = match !(vertex.state) with Root count -> count | Link parent -> size parent

let unite a b =
  let small, large = if size a < size b then (a, b) else (b, a) in
  large.state := Root (size a + size b);
  small.state := Link large;
  large

(* The lightest edge that leaves a component. Edges within it are dropped on the way. *)
let rec leaving root heap =
  match take_least heap with
  | Some edge when (find edge.target).id = root.id -> leaving root heap
  | result -> result

let () =
  let n = int_of_string Sys.argv.(1) in
  let seed = ref 5 in
  let random bound =
    seed := (!seed * 1103515245 + 12345) land 2147483647;
    (!seed lsr 8) mod bound
  in
  let weight = ref 0 and shape = ref 0 and trees = ref 0 in
  for _ = 1 to n do
    let count = 2000 + random 4000 in
    let vertices = Array.init count new_vertex in
    let edges = Array.init count (fun _ -> ref Leaf) in
    for _ = 1 to 3 * count do
      let a = random count in
      let b = if random 8 = 0 then random count else (a + 1 + random 50) mod count in
      let cost = random 100000 in
      insert edges.(a) cost { weight = cost; target = vertices.(b) };
      insert edges.(b) cost { weight = cost; target = vertices.(a) }
    done;
    let rec contract pending later =
      match pending, later with
      | [], [] -> ()
      | [], _ -> contract later []
      | vertex :: rest, _ ->
        if (find vertex).id <> vertex.id then contract rest later
        else
          match leaving vertex edges.(vertex.id) with
          | None -> incr trees; contract rest later
          | Some edge ->
            let other = find edge.target in
            let merged = meld !(edges.(vertex.id)) !(edges.(other.id)) in
            edges.(vertex.id) := Leaf;
            edges.(other.id) := Leaf;
            let root = unite vertex other in
            edges.(root.id) := merged;
            weight := !weight + edge.weight;
            shape := (!shape * 31 + size root) land 1073741823;
            contract rest (if root.id = vertex.id then root :: later else later)
    in
    contract (Array.fold_left (fun pending vertex -> vertex :: pending) [] vertices) []
  done;
  Printf.printf "weight %d\nshape %d\ntrees %d\n" !weight !shape !trees

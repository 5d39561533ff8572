(* ARGS: 120 *)
(* Solves liveness on mutable control-flow graphs with a worklist, and removes dead assignments until none is left. *)

type instruction = Assign of int * int * int | Output of int

type block = {
  id : int;
  code : instruction list ref;
  successors : block list ref;
  predecessors : block list ref;
  live : int list ref;
  queued : bool ref;
}

(* Sets of variables are sorted lists. *)
let rec union (xs : int list) ys =
  match xs, ys with
  | [], _ -> ys
  | _, [] -> xs
  | x :: more_xs, y :: more_ys ->
    if x < y then x :: union more_xs ys
    else if x > y then y :: union xs more_ys
    else x :: union more_xs more_ys

let add x xs = union [ x ] xs

let rec remove (x : int) = function
  | [] -> []
  | y :: rest as xs -> if y < x then y :: remove x rest else if y = x then rest else xs

let rec member (x : int) = function
  | [] -> false
  | y :: rest -> y = x || (y < x && member x rest)

let rec equal (xs : int list) ys =
  match xs, ys with
  | [], [] -> true
  | x :: more_xs, y :: more_ys -> x = y && equal more_xs more_ys
  | _ -> false

let transfer live = function
  | Assign (target, left, right) -> add left (add right (remove target live))
  | Output source -> add source live

let live_out block = List.fold_left (fun live next -> union live !(next.live)) [] !(block.successors)
let schedule work block = if !(block.queued) then work else (block.queued := true; block :: work)

(* A block keeps its code last instruction first. *)
let rec solve work visits =
  match work with
  | [] -> visits
  | block :: rest ->
    block.queued := false;
    let live = List.fold_left transfer (live_out block) !(block.code) in
    if equal live !(block.live) then solve rest (visits + 1)
    else begin
      block.live := live;
      solve (List.fold_left schedule rest !(block.predecessors)) (visits + 1)
    end

let () =
  let n = int_of_string Sys.argv.(1) in
  let seed = ref 11 in
  let random bound =
    seed := (!seed * 1103515245 + 12345) land 2147483647;
    (!seed lsr 8) mod bound
  in
  let instruction _ =
    if random 6 = 0 then Output (random 32)
    else
      let target = random 32 in
      let left = random 32 in
      Assign (target, left, random 32)
  in
  let connect from into =
    from.successors := into :: !(from.successors);
    into.predecessors := from :: !(into.predecessors)
  in
  let visits = ref 0 and removed = ref 0 and sum = ref 0 in
  let rec sweep code live =
    match code with
    | [] -> []
    | Assign (target, _, _) :: rest when not (member target live) -> incr removed; sweep rest live
    | kept :: rest -> kept :: sweep rest (transfer live kept)
  in
  for _ = 1 to n do
    let size = 100 + random 200 in
    let blocks =
      Array.init size (fun id ->
        let code = ref (List.init (1 + random 8) instruction) in
        { id; code; successors = ref []; predecessors = ref []; live = ref []; queued = ref false })
    in
    for i = 0 to size - 2 do
      connect blocks.(i) blocks.(i + 1);
      if random 3 = 0 then connect blocks.(i) blocks.(Int.max 0 (Int.min (size - 1) (i + random 24 - 10)))
    done;
    let before = ref (-1) in
    while !removed <> !before do
      before := !removed;
      let work = Array.fold_left (fun work block -> block.live := []; schedule work block) [] blocks in
      visits := solve work !visits;
      Array.iter (fun block -> block.code := sweep !(block.code) (live_out block)) blocks
    done;
    Array.iter
      (fun block ->
        sum := List.fold_left (fun s x -> (s * 31 + x + block.id) land 1073741823) !sum !(block.live);
        (* The edges form cycles, so the graph is taken apart when it is done with. *)
        block.successors := [];
        block.predecessors := [])
      blocks
  done;
  Printf.printf "visits %d\nremoved %d\nlive %d\n" !visits !removed !sum

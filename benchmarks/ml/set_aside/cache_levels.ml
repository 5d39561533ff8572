(* ARGS: 7000 *)
(* Simulates three levels of caches, in which memories, replacement policies and workloads are objects. *)

type policy = { touch : int -> int -> unit; victim : int -> int }
type memory = { access : int -> bool -> int; report : unit -> unit }
type request = Read of int | Write of int
type workload = { next : unit -> request }

let new_random start =
  let seed = ref start in
  fun bound ->
    seed := (!seed * 1103515245 + 12345) land 2147483647;
    (!seed lsr 8) mod bound

let least_recent sets ways =
  let stamps = Array.make (sets * ways) 0 in
  let clock = ref 0 in
  let touch set way =
    incr clock;
    stamps.(set * ways + way) <- !clock
  in
  let victim set =
    let best = ref 0 in
    for way = 1 to ways - 1 do
      if stamps.(set * ways + way) < stamps.(set * ways + !best) then best := way
    done;
    !best
  in
  { touch; victim }

let round_robin sets ways =
  let hands = Array.make sets 0 in
  let victim set =
    hands.(set) <- (hands.(set) + 1) mod ways;
    hands.(set)
  in
  { touch = (fun _ _ -> ()); victim }

let dram () =
  let open_row = ref (-1) and activations = ref 0 in
  let access address write =
    if address / 4096 = !open_row then 60
    else begin
      open_row := address / 4096;
      incr activations;
      if write then 180 else 150
    end
  in
  { access; report = (fun () -> Printf.printf "dram %d\n" !activations) }

let cache name sets ways latency make_policy below =
  let policy = make_policy sets ways in
  let tags = Array.make (sets * ways) (-1) in
  let dirty = Array.make (sets * ways) false in
  let hits = ref 0 and misses = ref 0 in
  let access address write =
    let line = address / 64 in
    let set = line mod sets in
    let rec find way =
      if way = ways then None else if tags.(set * ways + way) = line then Some way else find (way + 1)
    in
    match find 0 with
    | Some way ->
      incr hits;
      policy.touch set way;
      if write then dirty.(set * ways + way) <- true;
      latency
    | None ->
      incr misses;
      let way = policy.victim set in
      let slot = set * ways + way in
      let flush = if dirty.(slot) then below.access (tags.(slot) * 64) true else 0 in
      tags.(slot) <- line;
      dirty.(slot) <- write;
      policy.touch set way;
      latency + flush + below.access address false
  in
  { access; report = (fun () -> Printf.printf "%s %d %d\n" name !hits !misses; below.report ()) }

let sweep base size stride =
  let offset = ref 0 in
  { next = (fun () -> offset := (!offset + stride) mod size; Read (base + !offset)) }

let scatter base size seed =
  let random = new_random seed in
  { next = (fun () ->
      let address = base + random size in
      if random 4 = 0 then Write address else Read address) }

let alternate first second burst =
  let count = ref 0 in
  { next = (fun () ->
      incr count;
      if !count / burst mod 2 = 0 then first.next () else second.next ()) }

let () =
  let n = int_of_string Sys.argv.(1) in
  let l3 = cache "l3" 1024 12 40 least_recent (dram ()) in
  let l2 = cache "l2" 256 8 12 round_robin l3 in
  let memory = cache "l1" 64 4 3 least_recent l2 in
  let cycles = ref 0 in
  for job = 0 to n - 1 do
    let base = job mod 37 * 65536 in
    let local = alternate (sweep base 32768 (8 + job mod 5 * 8)) (scatter 0 8192 job) 3 in
    let work = alternate local (scatter base (4096 lsl (job mod 8)) (job + 1)) 16 in
    for _ = 1 to 500 do
      let cost =
        match work.next () with
        | Read address -> memory.access address false
        | Write address -> memory.access address true
      in
      cycles := !cycles + cost
    done
  done;
  Printf.printf "cycles %d\n" !cycles;
  memory.report ()

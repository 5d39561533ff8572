(* ARGS: 500 *)
(* Schedules threads in continuation-passing style, which meet on channels to sieve primes and share out jobs. *)

type 'a queue = { front : 'a list ref; back : 'a list ref }
type 'a channel = { senders : ('a * (unit -> unit)) queue; receivers : ('a -> unit) queue }
type job = Stop | Job of int * int channel

let new_queue () = { front = ref []; back = ref [] }
let enqueue queue x = queue.back := x :: !(queue.back)

let rec dequeue queue =
  match !(queue.front), !(queue.back) with
  | x :: rest, _ -> queue.front := rest; Some x
  | [], [] -> None
  | [], back -> queue.front := List.rev back; queue.back := []; dequeue queue

let ready : (unit -> unit) queue = new_queue ()
let spawn thread = enqueue ready thread

let rec run switches =
  match dequeue ready with
  | None -> switches
  | Some thread -> thread (); run (switches + 1)

let new_channel () = { senders = new_queue (); receivers = new_queue () }

let send channel value k =
  match dequeue channel.receivers with
  | Some receiver -> spawn (fun () -> receiver value); k ()
  | None -> enqueue channel.senders (value, k)

let receive channel k =
  match dequeue channel.senders with
  | Some (value, resume) -> spawn resume; k value
  | None -> enqueue channel.receivers k

let rec for_range from upto body k =
  if from >= upto then k () else body from (fun () -> for_range (from + 1) upto body k)

let rec strike prime input output =
  receive input (fun message ->
    match message with
    | None -> send output None (fun () -> ())
    | Some x ->
      if x mod prime = 0 then strike prime input output
      else send output message (fun () -> strike prime input output))

let rec sieve input found k =
  receive input (function
    | None -> k ()
    | Some x ->
      let output = new_channel () in
      spawn (fun () -> strike x input output);
      found x (fun () -> sieve output found k))

let rec collatz x k =
  if x = 1 then k 0
  else if x mod 2 = 0 then collatz (x / 2) (fun steps -> k (steps + 1))
  else spawn (fun () -> collatz (3 * x + 1) (fun steps -> k (steps + 1)))

let rec worker jobs =
  receive jobs (function
    | Stop -> ()
    | Job (start, reply) -> collatz start (fun steps -> send reply steps (fun () -> worker jobs)))

let () =
  let n = int_of_string Sys.argv.(1) in
  let primes = ref 0 and lengths = ref 0 and switches = ref 0 in
  for round = 0 to n - 1 do
    let numbers = new_channel () and jobs = new_channel () in
    spawn (fun () ->
      for_range 2 (600 + round mod 400)
        (fun i k -> send numbers (Some i) k)
        (fun () -> send numbers None (fun () -> ())));
    for _ = 1 to 8 do spawn (fun () -> worker jobs) done;
    let found prime k =
      let reply = new_channel () in
      primes := !primes + prime;
      spawn (fun () -> receive reply (fun steps -> lengths := (!lengths * 31 + steps) land 1073741823));
      send jobs (Job (prime + round, reply)) k
    in
    let finish () = for_range 0 8 (fun _ k -> send jobs Stop k) (fun () -> ()) in
    spawn (fun () -> sieve numbers found finish);
    switches := run !switches
  done;
  Printf.printf "primes %d\nlengths %d\nswitches %d\n" !primes !lengths !switches

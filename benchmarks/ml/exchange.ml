(* ARGS: 250000 *)
(* Runs a stock exchange, whose order book, indicators, accounts and traders are objects. *)

type side = Buy | Sell
type account = { settle : int -> int -> unit; position : unit -> int; worth : int -> int }
type order = { side : side; price : int; size : int; expires : int; owner : account }
type book = { submit : order -> unit; expire : int -> unit; last : unit -> int; volume : unit -> int }
type indicator = { feed : int -> unit; value : unit -> int }
type trader = { account : account; act : int -> int -> order option }

let new_account () =
  let cash = ref 0 and shares = ref 0 in
  let settle size price =
    shares := !shares + size;
    cash := !cash - size * price
  in
  { settle; position = (fun () -> !shares); worth = (fun price -> !cash + !shares * price) }

let better side (a : int) b = match side with Buy -> a > b | Sell -> a < b

let rec insert order = function
  | first :: rest when not (better order.side order.price first.price) -> first :: insert order rest
  | queue -> order :: queue

let new_book () =
  let bids = ref [] and asks = ref [] in
  let last = ref 1000 and volume = ref 0 in
  let rec cross order sign = function
    | resting :: rest when order.size > 0 && not (better order.side resting.price order.price) ->
      let size = Int.min order.size resting.size in
      order.owner.settle (sign * size) resting.price;
      resting.owner.settle (-sign * size) resting.price;
      last := resting.price;
      volume := !volume + size;
      let remaining = if size = resting.size then rest else { resting with size = resting.size - size } :: rest in
      cross { order with size = order.size - size } sign remaining
    | queue -> (order, queue)
  in
  let submit order =
    match order.side with
    | Buy ->
      let left, queue = cross order 1 !asks in
      asks := queue;
      if left.size > 0 then bids := insert left !bids
    | Sell ->
      let left, queue = cross order (-1) !bids in
      bids := queue;
      if left.size > 0 then asks := insert left !asks
  in
  let expire now =
    let alive order = order.expires > now in
    bids := List.filter alive !bids;
    asks := List.filter alive !asks
  in
  { submit; expire; last = (fun () -> !last); volume = (fun () -> !volume) }

let smoothed weight =
  let scaled = ref (1000 * 256) in
  { feed = (fun price -> scaled := !scaled + (price * 256 - !scaled) / weight); value = (fun () -> !scaled / 256) }

let noise_trader start =
  let account = new_account () in
  let seed = ref start in
  let random bound =
    seed := (!seed * 1103515245 + 12345) land 2147483647;
    (!seed lsr 8) mod bound
  in
  let act now price =
    let side = if random 200 > 100 + account.position () / 8 then Buy else Sell in
    let limit = price + (1000 - price) / 16 + random 21 - 10 in
    Some { side; price = limit; size = 1 + random 9; expires = now + 6; owner = account }
  in
  { account; act }

let trend_trader fast slow =
  let account = new_account () in
  let act now price =
    fast.feed price;
    slow.feed price;
    let gap = fast.value () - slow.value () in
    if gap > 1 && account.position () < 50 then
      Some { side = Buy; price = price + 2; size = 5; expires = now + 2; owner = account }
    else if gap < -1 && account.position () > -50 then
      Some { side = Sell; price = price - 2; size = 5; expires = now + 2; owner = account }
    else None
  in
  { account; act }

let throttled period inner =
  let wait = ref 0 in
  let act now price = if !wait > 0 then (decr wait; None) else (wait := period; inner.act now price) in
  { inner with act }

let () =
  let n = int_of_string Sys.argv.(1) in
  let book = new_book () in
  let traders =
    List.init 24 (fun i ->
      let trader =
        if i mod 3 = 0 then trend_trader (smoothed (2 + i)) (smoothed (30 + i)) else noise_trader (i * 7919)
      in
      if i mod 4 = 1 then throttled (i mod 5) trader else trader)
  in
  let prices = ref 0 in
  for now = 0 to n - 1 do
    List.iter
      (fun trader -> match trader.act now (book.last ()) with Some order -> book.submit order | None -> ())
      traders;
    book.expire now;
    prices := (!prices * 31 + book.last ()) land 1073741823
  done;
  let wealth = ref 0 in
  List.iter (fun trader -> wealth := (!wealth * 31 + trader.account.worth (book.last ())) land 1073741823) traders;
  Printf.printf "volume %d\nprices %d\nwealth %d\n" (book.volume ()) !prices !wealth

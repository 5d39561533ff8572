(* ARGS: 3000 *)
(* Parses generated JSON documents with parser combinators. *)

type 'a reply = Failed of int | Parsed of 'a * int
type 'a parser = { run : string -> int -> 'a reply }

type json =
  | Null
  | Bool of bool
  | Number of int
  | Text of string
  | Array of json list
  | Object of (string * json) list

let succeed x = { run = (fun _ at -> Parsed (x, at)) }

let satisfy test =
  { run = (fun text at -> if at < String.length text && test text.[at] then Parsed (text.[at], at + 1) else Failed at) }

let bind p f =
  { run = (fun text at ->
      match p.run text at with Parsed (x, next) -> (f x).run text next | Failed where -> Failed where) }

let either p q =
  { run = (fun text at -> match p.run text at with Failed where when where = at -> q.run text at | reply -> reply) }

let matched p =
  { run = (fun text at ->
      match p.run text at with
      | Parsed (_, next) -> Parsed (String.sub text at (next - at), next)
      | Failed where -> Failed where) }

let fix f =
  let rec run text at = (f { run }).run text at in
  f { run }

let map f p = bind p (fun x -> succeed (f x))
let right p q = bind p (fun _ -> q)
let left p q = bind p (fun x -> right q (succeed x))

let rec many p = either (many1 p) (succeed [])
and many1 p = bind p (fun x -> map (fun xs -> x :: xs) (many p))

let separated p by = either (bind p (fun x -> map (fun xs -> x :: xs) (many (right by p)))) (succeed [])
let exactly c = satisfy (fun d -> d = c)
let rec word s i value = if i = String.length s then succeed value else right (exactly s.[i]) (word s (i + 1) value)

let json_parser () =
  let spaces = many (exactly ' ') in
  let token p = left p spaces in
  let comma = token (exactly ',') and colon = token (exactly ':') in
  let listed opening p closing = right (token (exactly opening)) (left (separated p comma) (exactly closing)) in
  let add_digit sum digit = sum * 10 + Char.code digit - 48 in
  let natural = map (fun digits -> List.fold_left add_digit 0 digits) (many1 (satisfy (fun c -> c >= '0' && c <= '9'))) in
  let integer = either (right (exactly '-') (map (fun x -> -x) natural)) natural in
  let quoted = right (exactly '"') (left (matched (many (satisfy (fun c -> c <> '"')))) (exactly '"')) in
  let constant = either (word "null" 0 Null) (either (word "true" 0 (Bool true)) (word "false" 0 (Bool false))) in
  let atom = either (map (fun x -> Number x) integer) (either (map (fun s -> Text s) quoted) constant) in
  fix (fun value ->
    let member = bind (left (token quoted) colon) (fun key -> map (fun x -> (key, x)) value) in
    token
      (either atom
         (either
            (map (fun xs -> Array xs) (listed '[' value ']'))
            (map (fun xs -> Object xs) (listed '{' member '}')))))

let mix sum x = (sum * 31 + x) land 1073741823

let rec digest sum = function
  | Null -> mix sum 1
  | Bool b -> mix sum (if b then 2 else 3)
  | Number x -> mix sum x
  | Text s -> mix sum (String.length s)
  | Array items -> List.fold_left digest (mix sum 4) items
  | Object members -> List.fold_left (fun s (key, x) -> digest (mix s (String.length key)) x) (mix sum 5) members

let document start =
  let seed = ref start and text = Buffer.create 16 in
  let random bound =
    seed := (!seed * 1103515245 + 12345) land 2147483647;
    (!seed lsr 8) mod bound
  in
  let add = Buffer.add_string text in
  let rec value depth =
    match if depth = 0 then random 4 else 2 + random 6 with
    | 0 -> add "null"
    | 1 -> add (if random 2 = 0 then "true" else "false")
    | 2 -> add (string_of_int (random 200000 - 50000))
    | 3 -> add ("\"item number " ^ string_of_int (random 1000) ^ "\"")
    | kind ->
      add (if kind < 6 then "[" else "{ ");
      for i = 0 to random 7 - 1 do
        if i > 0 then add ", ";
        if kind >= 6 then add ("\"key" ^ string_of_int (random 100) ^ "\": ");
        value (depth - 1)
      done;
      add (if kind < 6 then "]" else " }")
  in
  value 6;
  Buffer.contents text

let () =
  let n = int_of_string Sys.argv.(1) in
  let parser = json_parser () in
  let documents = Array.init 64 document in
  let sum = ref 0 and bytes = ref 0 and errors = ref 0 in
  for round = 0 to n - 1 do
    let whole = documents.(round mod 64) in
    let text = if round mod 7 = 0 then String.sub whole 0 (String.length whole / 2) else whole in
    match parser.run text 0 with
    | Parsed (json, at) -> sum := digest !sum json; bytes := !bytes + at
    | Failed at -> errors := mix !errors at
  done;
  Printf.printf "digest %d\nbytes %d\nerrors %d\n" !sum !bytes !errors

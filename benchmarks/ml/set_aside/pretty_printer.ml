(* ARGS: 1300 *)
(* Lays out generated programs at several widths, with Wadler's pretty-printing combinators in strict form. *)

type doc = Empty | Text of string | Break of string | Cat of doc * doc | Nest of int * doc | Group of doc
type mode = Flat | Broken

type expr =
  | Number of int
  | Name of string
  | Binary of string * expr * expr
  | Call of string * expr list
  | If of expr * expr * expr
  | Let of string * expr * expr

let cat a b = match a, b with Empty, _ -> b | _, Empty -> a | _ -> Cat (a, b)
let spaced a b = cat a (cat (Text " ") b)
let above a b = cat a (cat (Break " ") b)
let hang head body = Group (cat head (Nest (2, cat (Break " ") body)))

let bracket opening body closing =
  Group (cat (Text opening) (cat (Nest (2, cat (Break "") body)) (cat (Break "") (Text closing))))

let rec join glue show = function
  | [] -> Empty
  | [ x ] -> show x
  | x :: rest -> glue (show x) (join glue show rest)

let rec fits room items =
  room >= 0
  &&
  match items with
  | [] -> true
  | (_, _, Empty) :: rest -> fits room rest
  | (_, _, Text s) :: rest | (_, Flat, Break s) :: rest -> fits (room - String.length s) rest
  | (_, Broken, Break _) :: _ -> true
  | (indent, mode, Cat (a, b)) :: rest -> fits room ((indent, mode, a) :: (indent, mode, b) :: rest)
  | (indent, mode, Nest (more, doc)) :: rest -> fits room ((indent + more, mode, doc) :: rest)
  | (indent, mode, Group doc) :: rest -> fits room ((indent, mode, doc) :: rest)

let render width whole write newline =
  let rec go column = function
    | [] -> ()
    | (_, _, Empty) :: rest -> go column rest
    | (_, _, Text s) :: rest | (_, Flat, Break s) :: rest -> write s; go (column + String.length s) rest
    | (indent, Broken, Break _) :: rest -> newline indent; go indent rest
    | (indent, mode, Cat (a, b)) :: rest -> go column ((indent, mode, a) :: (indent, mode, b) :: rest)
    | (indent, mode, Nest (more, doc)) :: rest -> go column ((indent + more, mode, doc) :: rest)
    | (indent, Flat, Group doc) :: rest -> go column ((indent, Flat, doc) :: rest)
    | (indent, Broken, Group doc) :: rest ->
      let flat = (indent, Flat, doc) :: rest in
      go column (if fits (width - column) flat then flat else (indent, Broken, doc) :: rest)
  in
  go 0 [ (0, Broken, whole) ]

let rec show = function
  | Number x -> Text (string_of_int x)
  | Name name -> Text name
  | Binary (op, a, b) -> bracket "(" (above (spaced (show a) (Text op)) (show b)) ")"
  | Call (name, arguments) ->
    let comma a b = above (cat a (Text ",")) b in
    cat (Text name) (bracket "(" (join comma show arguments) ")")
  | If (test, yes, no) ->
    Group (above (hang (Text "if") (show test)) (above (hang (Text "then") (show yes)) (hang (Text "else") (show no))))
  | Let (name, value, body) ->
    let head = spaced (Text "let") (spaced (Text name) (Text "=")) in
    Group (above (spaced (hang head (show value)) (Text "in")) (show body))

let () =
  let n = int_of_string Sys.argv.(1) in
  let names = [| "x"; "total"; "index"; "accumulate"; "f"; "lookup"; "rest" |] in
  let operators = [| "+"; "*"; "<="; "&&" |] in
  let seed = ref 7 in
  let random bound =
    seed := (!seed * 1103515245 + 12345) land 2147483647;
    (!seed lsr 8) mod bound
  in
  let rec generate depth =
    match if depth = 0 then random 2 else 1 + random 6 with
    | 0 -> Number (random 10000)
    | 1 -> Name names.(random 7)
    | 2 ->
      let test = generate (depth / 2) in
      let yes = generate (depth - 1) in
      If (test, yes, generate (depth - 1))
    | 3 ->
      let name = names.(random 7) in
      let value = generate (depth - 1) in
      Let (name, value, generate (depth - 1))
    | 4 ->
      let name = names.(random 7) in
      Call (name, List.init (random 5) (fun _ -> generate (depth - 1)))
    | _ ->
      let op = operators.(random 4) in
      let a = generate (depth - 1) in
      Binary (op, a, generate (depth - 1))
  in
  let sum = ref 0 and bytes = ref 0 and lines = ref 0 in
  let write s =
    bytes := !bytes + String.length s;
    for i = 0 to String.length s - 1 do
      sum := (!sum * 31 + Char.code s.[i]) land 1073741823
    done
  in
  let newline indent =
    incr lines;
    sum := (!sum * 31 + indent) land 1073741823
  in
  for _ = 1 to n do
    let doc = show (generate 9) in
    for step = 1 to 3 do render (40 * step) doc write newline done
  done;
  Printf.printf "checksum %d\nbytes %d\nlines %d\n" !sum !bytes !lines

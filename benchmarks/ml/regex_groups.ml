(* ARGS: 3500 *)
(* Matches regular expressions with groups by backtracking, with success and failure continuations. *)

type group = { number : int; from : int; upto : int }

type regex =
  | Empty
  | Range of char * char
  | Seq of regex * regex
  | Alt of regex * regex
  | Star of regex
  | Shortest of regex
  | Capture of int * regex
  | Again of int
  | Unless of regex

let rec find_group number = function
  | [] -> None
  | group :: rest -> if group.number = number then Some group else find_group number rest

let rec same text a b count =
  count = 0 || (b < String.length text && text.[a] = text.[b] && same text (a + 1) (b + 1) (count - 1))

let rec run regex text at groups succeed fail =
  match regex with
  | Empty -> succeed at groups fail
  | Range (low, high) ->
    if at < String.length text && low <= text.[at] && text.[at] <= high then succeed (at + 1) groups fail
    else fail ()
  | Seq (first, second) ->
    run first text at groups (fun next found retry -> run second text next found succeed retry) fail
  | Alt (first, second) -> run first text at groups succeed (fun () -> run second text at groups succeed fail)
  | Star body ->
    run body text at groups
      (fun next found retry -> if next = at then retry () else run regex text next found succeed retry)
      (fun () -> succeed at groups fail)
  | Shortest body ->
    succeed at groups (fun () ->
      run body text at groups
        (fun next found retry -> if next = at then retry () else run regex text next found succeed retry)
        fail)
  | Capture (number, body) ->
    run body text at groups
      (fun next found retry -> succeed next ({ number; from = at; upto = next } :: found) retry)
      fail
  | Again number ->
    (match find_group number groups with
     | None -> fail ()
     | Some group ->
       let count = group.upto - group.from in
       if same text group.from at count then succeed (at + count) groups fail else fail ())
  | Unless body -> run body text at groups (fun _ _ _ -> fail ()) (fun () -> succeed at groups fail)

let first_match regex text at = run regex text at [] (fun stop groups _ -> Some (stop, groups)) (fun () -> None)

let count_parses regex text =
  let count = ref 0 in
  run regex text 0 [] (fun _ _ retry -> incr count; retry ()) (fun () -> !count)

let mix sum x = (sum * 31 + x) land 1073741823

let rec scan regex text at sum =
  if at >= String.length text then sum
  else
    match first_match regex text at with
    | None -> scan regex text (at + 1) sum
    | Some (stop, groups) ->
      let add s g = mix s (g.upto - g.from) in
      scan regex text (Int.max stop (at + 1)) (List.fold_left add (mix sum at) groups)

let range low high = Range (low, high)
let letter c = range c c
let plus regex = Seq (regex, Star regex)

let () =
  let n = int_of_string Sys.argv.(1) in
  let alphabet = "aaabbbccd012 @.a" in
  let seed = ref 42 in
  let word = plus (range 'a' 'd') in
  let anything = range ' ' 'z' in
  let patterns = [|
    Seq (Capture (1, word), Seq (letter '@', Capture (2, Seq (word, Star (Seq (letter '.', word))))));
    Seq (Capture (1, Seq (anything, word)), Seq (Shortest (Seq (Unless (letter ' '), anything)), Again 1));
    Seq (plus (Capture (1, Alt (Seq (letter 'a', letter 'b'), range 'a' 'c'))), Seq (letter 'd', range '0' '9'));
    Seq (Capture (1, plus (range '0' '9')), Alt (Seq (letter '.', Capture (2, plus (range '0' '9'))), Empty));
  |] in
  let ambiguous = Star (Alt (anything, Seq (range 'a' 'b', anything))) in
  let sums = Array.make (Array.length patterns) 0 in
  let parses = ref 0 in
  for _ = 1 to n do
    let text =
      String.init 200 (fun _ ->
        seed := (!seed * 1103515245 + 12345) land 2147483647;
        alphabet.[(!seed lsr 16) mod 16])
    in
    Array.iteri (fun i pattern -> sums.(i) <- scan pattern text 0 sums.(i)) patterns;
    parses := !parses + count_parses ambiguous (String.sub text 0 18)
  done;
  Array.iteri (Printf.printf "pattern %d %d\n") sums;
  Printf.printf "parses %d\n" !parses

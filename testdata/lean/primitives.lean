-- The primitives that the runtime has a short way for, at the edges of that way: shared and full
-- containers, wide characters, and positions inside a character or past the end.
@[noinline] def grow (text : String) (characters : List Char) : String := characters.foldl String.push text
@[noinline] def both (text : String) : String × String := (text.push 'x', text.push 'y')
@[noinline] def fork (items : Array Nat) : Array Nat × Array Nat := (items.push 1, items.push 2)

def main (args : List String) : IO Unit := do
  let text := grow (toString args.length) "aé\x00b€c\x7f\u0080d".toList
  IO.println (text.length, text.utf8ByteSize, text.toList.map Char.toNat)
  let (left, right) := both (grow (toString args.length) (List.replicate 40 'z'))
  IO.println (left.length, left.back, right.back)
  IO.println (fork ((List.range (5 + args.length)).foldl Array.push #[]))
  let positions := (List.range 17 ++ [2 ^ 70]).map String.Pos.Raw.mk
  IO.println (positions.map fun position => (position.get text).toNat)
  IO.println (positions.map fun position => (position.next text).byteIdx)

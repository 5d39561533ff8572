-- The first argument names a function, which runs on unique arguments. `--no-copy` must be granted for it
-- exactly if that run copies nothing.
@[noinline] def addWord (out : ByteArray) (table : @& ByteArray) (word : Nat) : ByteArray :=
  table.copySlice (word * 8) out out.size 8 false

@[noinline] def addText (out text : String) : String := (out ++ text).push '!'

@[noinline] def repeatBack (out : ByteArray) (start length : Nat) : ByteArray :=
  out.copySlice start out out.size length false

@[noinline] def addFrame (stream frame : ByteArray) (probe : Nat) : ByteArray × UInt8 :=
  let longer := stream ++ frame
  (longer, stream.get! probe)

@[noinline] def total (bytes : ByteArray) : UInt32 := bytes.data.foldl (fun sum b => sum * 31 + b.toUInt32) 0

@[noinline] def addExactly (out : ByteArray) (table : @& ByteArray) : ByteArray := table.copySlice 0 out out.size 64

@[noinline] def accent (text : String) : String := String.Pos.Raw.set text 0 'é'

@[noinline] def listed (items : Array Nat) : List Nat := items.toList

@[noinline] def encoded (text : String) : Nat := text.toUTF8.size

@[noinline] def delayed (items : Array Nat) : Nat := (Thunk.mk fun _ => items[(items.set! 0 1)[1]!]!).get

@[noinline] def bytes (size : Nat) : ByteArray := Id.run do
  let mut all := ByteArray.emptyWithCapacity size
  for i in [0:size] do all := all.push i.toUInt8
  return all

def main (args : List String) : IO Unit := do
  let size := 63 + args.length
  let text := fun (_ : Unit) => size.fold (fun _ _ letters => letters.push 'a') (toString args.length.toFloat)
  IO.Process.exit <| UInt8.ofNat <| min 1 <| match args with
    | ["addWord"] => (addWord (bytes size) (bytes (size + 1)) 1).size
    | ["addText"] => (addText (text ()) "more").length
    | ["repeatBack"] => (repeatBack (bytes size) 0 8).size
    | ["addFrame"] => let (longer, seen) := addFrame (bytes size) (bytes 8) 0; longer.size + seen.toNat
    | ["total"] => (total (bytes size)).toNat
    | ["addExactly"] => (addExactly (bytes size) (bytes (size + 1))).size
    | ["accent"] => (accent (text ())).length
    | ["listed"] => (listed (Array.replicate size 0)).length
    | ["encoded"] => encoded (text ())
    | ["delayed"] => delayed (Array.replicate size 0)
    | _ => 0

#include "reclaim/tools/lean_fuzz/forms.h"

#include <algorithm>

#include "reclaim/tools/lean_fuzz/types.h"

namespace reclaim::lean_fuzz {
namespace {

// No form may panic: how often a pure term is evaluated is a compiler's own choice, and each panic
// prints. Nor may one call a function of libm that C compilers round differently when they fold it.

struct Row {
  std::string_view feature, result, text, subject;
  bool wraps = false;
};

// clang-format off
constexpr Words kWords[] = {
    {"small", "", "0|1|2|3|4|5|7|11"},
    {"byte", "", "0|1|2|7|8|31|63|64|100|127"},
    {"edge", "big numbers",
     "255|65536|2147483647|2147483648|4294967295|4294967296|4611686018427387904|"
     "9223372036854775807|9223372036854775808|18446744073709551615|18446744073709551616"},
    {"fraction", "", "0.0|0.1|1.0|2.5|1e10|3e38|1e-40|255.5"},
    {"text", "", R"(""|"a"|"reclaim"|"é∀𝔸"|"a b\n"|"12")"},
    {"wordOp", "", "add|sub|mul|div|mod|land|lor|xor|shiftLeft|shiftRight"},
    {"natOp", "", "add|add|sub|sub|div|mod|land|lor|xor|gcd"},
    {"intOp", "", "add|add|sub|sub|ediv|emod|tdiv|tmod|fdiv"},
    {"floatOp", "", "add|sub|mul|div"},
    {"rounding", "", "neg|abs|sqrt|floor|ceil|round"},
    {"order", "", "<|≤"},
    {"relation", "", "<|≤|="},
    {"attribute", "@[noinline]", "@[noinline] "},
    {"attribute", "@[inline]", "@[inline] "},
    {"attribute", "@[specialize]", "@[specialize] "},
    {"attribute", "", ""},
    {"borrow", "borrow marks", "@& "},
    {"borrow", "", ""},
    {"borrow", "", ""},
    {"initialize", "initialize", "initialize"},
    {"initialize", "builtin_initialize", "builtin_initialize"},
};

constexpr Row kControl[] = {
    {"", "$A", "(sample (digest $v) : $A)", "$B"},
    {"closed terms", "$A", "(sample `#byte` : $A)"},
    {"", "UInt64", "(mix (digest $v) `UInt64`)", "$A"},
    {"", "$T", "(let $x : $A := `$A`; `$T;$x:$A`)"},
    {"", "$T", "(let $x : $A := keep `$A`; `$T;$x:$A`)"},
    {"", "$T", "(if `Bool` then `$T` else `$T` : $T)"},
    {"joins", "$T", "(let $x : $A := (if `Bool` then `$A` else `$A`); `$T;$x:$A`)"},
    {"live aliases", "$T", "(let $x : $A := `$A;$v:$A`; let $y : UInt64 := mix (digest $x) (digest $v); `$T;$x:$A;$y:UInt64`)", "$A"},
    {"live aliases", "$T", "(let $x : (Prod $A $A) := keep ($v, $v); `$T;$x:(Prod $A $A)`)", "$A"},
    {"loops", "$A", "(@Nat.fold $A (Nat.mod `Nat` 12) (fun ($i : Nat) _ ($a : $A) => `*$A;$i:Nat;$a:$A`) `$A`)"},
    {"loops", "$A", "(Id.run (do { let mut $a : $A := `$A`; let mut $b : $B := `$B`; for $i in [0:Nat.mod `Nat` 12] do { $b := `*$B;$a:$A;$b:$B;$i:Nat`; $a := `*$A;$a:$A;$b:$B` }; pure $a }) : $A)"},
};

constexpr Row kScalars[] = {
    {"", "$W", "(`#byte` : $W)"},
    {"machine integers", "$W", "($W.`#wordOp` `$W` `$W`)"},
    {"machine integers", "$W", "($W.`#wordOp` $v `$W`)", "$W"},
    {"machine integers", "$W", "($W.complement `$W`)"},
    {"machine integers", "$U", "($U.ofNat `Nat`)"},
    {"machine integers", "$I", "($I.ofInt `Int`)"},
    {"machine integers", "Nat", "($U.toNat `$U`)"},
    {"machine integers", "Int", "($I.toInt `$I`)"},
    {"machine integers", "Bool", "(decide (LT.lt `$W` `$W`))"},
    {"machine integers", "$W", "(Bool.to$W `Bool`)"},
    {"", "$F", "(`#fraction` : $F)"},
    {"floats", "$F", "($F.`#floatOp` `$F` `$F`)"},
    {"floats", "$F", "($F.`#floatOp` $v `$F`)", "$F"},
    {"floats", "$F", "($F.`#rounding` `$F`)"},
    {"floats", "$F", "($W.to$F `$W`)"},
    {"floats", "$W", "($F.to$W `$F`)"},
    {"floats", "Bool", "(decide (`$F` `#order` `$F`))"},
    {"", "Bool", "(and `Bool` `Bool`)"},
    {"", "Bool", "(or `Bool` (not `Bool`))"},
    {"", "Char", "(Char.ofNat `Nat`)"},
    {"", "Char", "(Char.toUpper `Char`)"},
    {"", "Nat", "(Char.toNat $v)", "Char"},
};

constexpr Row kNumbers[] = {
    {"", "Nat", "(`#small` : Nat)"},
    {"", "Nat", "(`#edge` : Nat)"},
    {"Nat", "Nat", "(Nat.`#natOp` `Nat` `Nat`)"},
    {"Nat", "Nat", "(Nat.`#natOp` $v `Nat`)", "Nat"},
    {"Nat", "Nat", "(Nat.`#natOp` `Nat` `#edge`)"},
    {"Nat", "Nat", "(Nat.mul `Nat` `#small`)"},
    {"Nat", "Nat", "(clipNat (Nat.mul `Nat` `Nat`))"},
    {"Nat", "Nat", "(shifted `Nat` `#byte`)"},
    {"Nat", "Nat", "(Nat.shiftRight `Nat` `#byte`)"},
    {"Nat", "Bool", "(decide (`Nat` `#relation` `Nat`))"},
    {"Nat", "$T", "(if $v `#relation` `#edge` then (let $x : Nat := Nat.`#natOp` $v `Nat`; `$T;$x:Nat`) else `$T` : $T)", "Nat"},
    {"Nat", "$T", "(@Nat.casesOn (fun _ => $T) $v `$T` (fun ($n : Nat) => `$T;$n:Nat`))", "Nat"},
    {"", "Int", "(`#edge` : Int)"},
    {"", "Int", "(-`#edge` : Int)"},
    {"Int", "Int", "(Int.`#intOp` `Int` `Int`)"},
    {"Int", "Int", "(Int.`#intOp` $v `Int`)", "Int"},
    {"Int", "Int", "(clipInt (Int.mul `Int` `Int`))"},
    {"Int", "Int", "(Int.neg `Int`)"},
    {"Int", "Int", "(Int.subNatNat `Nat` `Nat`)"},
    {"Int", "Nat", "(Int.toNat `Int`)"},
    {"Int", "Bool", "(decide (`Int` `#relation` `Int`))"},
    {"Int", "$T", "(@Int.casesOn (fun _ => $T) $v (fun ($n : Nat) => `$T;$n:Nat`) (fun ($n : Nat) => `$T;$n:Nat`))", "Int"},
};

constexpr Row kArrays[] = {
    {"arrays", "(Array $A)", "(List.toArray [`$A`, `$A`] : Array $A)"},
    {"arrays", "(Array $A)", "(Array.replicate `#small` `$A`)"},
    {"arrays", "(Array $A)", "(Array.push (clipArray `(Array $A)`) `$A`)"},
    {"arrays", "(Array $A)", "(Array.setIfInBounds `(Array $A)` (Nat.mod `Nat` 4) `$A`)"},
    {"arrays", "(Array $A)", "(Array.modify `(Array $A)` (Nat.mod `Nat` 4) (fun ($x : $A) => `$A;$x:$A`))"},
    {"arrays", "(Array $A)", "(Array.swapIfInBounds `(Array $A)` (Nat.mod `Nat` 4) 1)"},
    {"arrays", "(Array $A)", "(clipArray (Array.append `(Array $A)` `(Array $A)`))"},
    {"arrays", "(Array $A)", "(Array.pop `(Array $A)`)"},
    {"arrays", "(Array $A)", "(Array.extract `(Array $A)` (Nat.mod `Nat` 3) `Nat`)"},
    {"arrays", "(Array $A)", "(List.toArray `(List $A)`)"},
    {"arrays", "(Array $A)", "(@Array.map $B $A (fun ($x : $B) => `*$A;$x:$B`) $v)", "(Array $B)"},
    {"arrays", "Nat", "(Array.size $v)", "(Array $A)"},
    {"arrays", "$A", "(Array.getD $v (Nat.mod `Nat` 4) `$A`)", "(Array $A)"},
    {"arrays", "$A", "(@Array.foldl $B $A (fun ($a : $A) ($x : $B) => `*$A;$a:$A;$x:$B`) `$A` $v 0 (Array.size $v))", "(Array $B)"},
    {"arrays", "$T", "(let $i : Nat := Nat.mod `Nat` 4; if $h : $i < Array.size $v then (let $x : $A := $v[$i]'$h; `$T;$x:$A`) else `$T` : $T)", "(Array $A)"},
    {"arrays", "$T", "(if Array.size $v = 0 then `$T` else (let _ : Inhabited $A := ⟨`$A`⟩; let $x : $A := $v[Nat.mod `Nat` (Array.size $v)]!; `$T;$x:$A`) : $T)", "(Array $A)"},
    {"live aliases", "$T", "(let $a : (Array $A) := put $v 0 `$A`; let $x : $A := Array.getD $v 0 `$A`; `$T;$a:(Array $A);$x:$A`)", "(Array $A)"},
    {"live aliases", "(Array $A)", "(let $x : $A := Array.getD $v 1 `$A`; Array.push (clipArray (Array.setIfInBounds $v 1 `$A;$x:$A`)) $x)", "(Array $A)"},
    {"live aliases", "(Array $A)", "(if Array.size $v = 0 then $v else (let _ : Inhabited $A := ⟨`$A`⟩; let $i : Nat := Nat.mod `Nat` (Array.size $v); let $x : $A := $v[$i]!; Array.set! $v $i `$A;$x:$A`) : Array $A)", "(Array $A)"},
    {"live aliases", "(Array $A)", "(let $t : Array (Array $A) := #[`(Array $A)`, `(Array $A)`]; let $i : Nat := Nat.mod `Nat` 2; let $u : Array (Array $A) := Array.set! $t $i (Array.push $t[$i]! `$A`); clipArray (if `Bool` then $u[0]! else Array.append $u[1]! `(Array $A);$t:(Array (Array $A))`))"},
    {"live aliases", "$T", "(let $x : $A := Array.getD $v 0 `$A`; let $a : (Array $A) := put $v 0 `$A`; if `Bool` then `$T;$a:(Array $A);$x:$A` else `$T;$a:(Array $A)` : $T)", "(Array $A)"},
    {"ByteArray", "ByteArray", "(clipBytes (ByteArray.copySlice $v `#small` $v `#small` `#small` `Bool`))", "ByteArray"},
    {"ByteArray", "ByteArray", "(ByteArray.push (clipBytes `ByteArray`) `UInt8`)"},
    {"ByteArray", "ByteArray", "(ByteArray.set! `ByteArray` (Nat.mod `Nat` 4) `UInt8`)"},
    {"ByteArray", "ByteArray", "(clipBytes (ByteArray.append `ByteArray` `ByteArray`))"},
    {"ByteArray", "ByteArray", "(clipBytes (ByteArray.copySlice `ByteArray` 1 `ByteArray` `#small` `#small`))"},
    {"ByteArray", "ByteArray", "(clipBytes (String.toUTF8 `String`))"},
    {"ByteArray", "$T", "(let $a : ByteArray := ByteArray.set! $v 0 `UInt8`; let $x : UInt8 := ByteArray.get! $v 0; `$T;$a:ByteArray;$x:UInt8`)", "ByteArray"},
    {"ByteArray", "(Array UInt8)", "(ByteArray.data `ByteArray`)"},
    {"FloatArray", "FloatArray", "(FloatArray.push (clipFloats `FloatArray`) `Float`)"},
    {"FloatArray", "FloatArray", "(FloatArray.set! `FloatArray` (Nat.mod `Nat` 4) `Float`)"},
    {"FloatArray", "FloatArray", "(FloatArray.mk `(Array Float)`)"},
    {"FloatArray", "$T", "(let $a : FloatArray := FloatArray.set! $v 0 `Float`; let $x : Float := FloatArray.get! $v 0; `$T;$a:FloatArray;$x:Float`)", "FloatArray"},
    {"", "String", "`#text`"},
    {"strings", "String", "(clipString (String.append `String` `String`))"},
    {"strings", "String", "(String.push (clipString `String`) `Char`)"},
    {"strings", "String", "(clipString (toString `$K`))"},
    {"strings", "String", "(clipString (Nat.repr `Nat`))"},
    {"strings", "String", "(String.ofList `(List Char)`)"},
    {"strings", "Nat", "(String.utf8ByteSize $v)", "String"},
    {"strings", "Bool", "(decide ($v `#relation` `String`))", "String"},
    {"strings", "$T", "(let $s : String := String.push (clipString $v) `Char`; let $l : (List Char) := String.toList $v; `$T;$s:String;$l:(List Char)`)", "String"},
};

constexpr Row kData[] = {
    {"lists", "(List $A)", "(List.cons `$A` (clipList `(List $A)`))"},
    {"lists", "(List $A)", "(clipList (List.append `(List $A)` `(List $A)`))"},
    {"lists", "(List $A)", "(List.reverse `(List $A)`)"},
    {"lists", "(List $A)", "(Array.toList `(Array $A)`)"},
    {"lists", "(List $A)", "(List.filter (fun ($x : $A) => `*Bool;$x:$A`) `(List $A)`)"},
    {"lists", "(List $A)", "(@List.map $B $A (fun ($x : $B) => `*$A;$x:$B`) $v)", "(List $B)"},
    {"lists", "$A", "(@List.foldl $A $B (fun ($a : $A) ($x : $B) => `*$A;$a:$A;$x:$B`) `$A` $v)", "(List $B)"},
    {"lists", "$T", "(@List.casesOn $A (fun _ => $T) $v `$T` (fun ($x : $A) ($r : List $A) => `$T;$r:(List $A);$x:$A`))", "(List $A)"},
    {"", "(Option $A)", "(@Option.none $A)"},
    {"", "(Option $A)", "(@Option.some $A `$A`)"},
    {"", "$T", "(@Option.casesOn $A (fun _ => $T) $v `$T` (fun ($x : $A) => `$T;$x:$A`))", "(Option $A)"},
    {"", "(Except $A $B)", "(@Except.ok $A $B `$B`)"},
    {"", "(Except $A $B)", "(@Except.error $A $B `$A`)"},
    {"", "$T", "(@Except.casesOn $A $B (fun _ => $T) $v (fun ($x : $A) => `$T;$x:$A`) (fun ($x : $B) => `$T;$x:$B`))", "(Except $A $B)"},
    {"", "(Prod $A $B)", "(@Prod.mk $A $B `$A` `$B`)"},
    {"", "$A", "(Prod.fst $v)", "(Prod $A $B)"},
    {"", "$B", "(Prod.snd $v)", "(Prod $A $B)"},
    {"", "$T", "(@Prod.casesOn $A $B (fun _ => $T) $v (fun ($x : $A) ($y : $B) => `$T;$x:$A;$y:$B`))", "(Prod $A $B)"},
};

constexpr Row kDependent[] = {
    {"Subtype", "Positive", "(positive `Nat`)"},
    {"Subtype", "$T", "(let $n : Nat := Subtype.val $v; `$T;$n:Nat`)", "Positive"},
    {"Subtype", "(Filled $A)", "(fill (clipArray `(Array $A)`) `$A`)"},
    {"Subtype", "$T", "(let $x : $A := (Subtype.val $v)[0]'(Subtype.property $v); let $a : (Array $A) := Subtype.val $v; `$T;$a:(Array $A);$x:$A`)", "(Filled $A)"},
    {"Fin", "(Fin 7)", "(Fin.ofNat 7 `Nat`)"},
    {"Fin", "(Fin 7)", "(Fin.mul `(Fin 7)` `(Fin 7)`)"},
    {"Fin", "$A", "(Vector.get (Vector.set (Vector.replicate 7 `$A`) (Fin.val $v) `$A` (Fin.isLt $v)) `(Fin 7)`)", "(Fin 7)"},
    {"Sigma", "Ranged", "(ranged `Nat` `Nat`)"},
    {"Sigma", "$T", "(let $n : Nat := Nat.sub (Sigma.fst $v) (Fin.val (Sigma.snd $v)); `$T;$n:Nat`)", "Ranged"},
    {"Sigma", "(Tagged $A $B)", "(@Sigma.mk Bool (Slot $A $B) true (id (α := $A) `$A`))"},
    {"Sigma", "(Tagged $A $B)", "(@Sigma.mk Bool (Slot $A $B) false (id (α := $B) `$B`))"},
    {"Sigma", "$T", "(@untag $A $B $T $v (fun ($x : $A) => `$T;$x:$A`) (fun ($x : $B) => `$T;$x:$B`))", "(Tagged $A $B)"},
};

constexpr Row kDeferred[] = {
    {"closures", "($P → $A)", "(fun ($x : $P) => `~$A;$x:$P`)"},
    {"closures", "($P → $A)", "(let $y : $Q := keep `$Q`; fun ($x : $P) => `~$A;$y:$Q;$x:$P`)"},
    {"closures", "($P → $Q)", "(fun ($x : $P) => let $y : $Q := $v $x; `~$Q;$x:$P;$y:$Q`)", "($P → $Q)"},
    {"closures", "$A", "(let $f : ($P → $A) := (if `Bool` then fun ($x : $P) => `~$A;$x:$P` else `($P → $A)`); $f `$P`)"},
    {"closures", "$A", "($v `$B`)", "($B → $A)"},
    {"closures", "$T", "(let $x : $A := $v `$B`; `$T;$x:$A`)", "($B → $A)"},
    {"over-application", "$T", "(let $x : $A := $v `$B` `$C`; `$T;$x:$A`)", "($B → ($C → $A))"},
    {"over-application", "$A", "(@keep ($P → ($Q → $A)) `($P → ($Q → $A))` `$P` `$Q`)"},
    {"thunks", "(Thunk $A)", "(@Thunk.mk $A (fun _ => `$A`))"},
    {"thunks", "(Thunk $A)", "(@Thunk.map $B $A (fun ($x : $B) => `$A;$x:$B`) `(Thunk $B)`)"},
    {"thunks", "$T", "(let $x : $A := Thunk.get $v; `$T;$x:$A`)", "(Thunk $A)"},
    {"tasks", "(Task $A)", "(@Task.spawn $A (fun _ => `$A`) Task.Priority.default)"},
    {"tasks", "(Task $A)", "(@Task.pure $A `$A`)"},
    {"tasks", "(Task $A)", "(Task.map (fun ($x : $B) => `$A;$x:$B`) `(Task $B)` : Task $A)"},
    {"tasks", "(Task $A)", "(Task.bind `(Task $B)` (fun ($x : $B) => `(Task $A);$x:$B`) : Task $A)"},
    {"tasks", "$T", "(let $x : $A := Task.get $v; `$T;$x:$A`)", "(Task $A)"},
    {"tasks", "$A", "(let $t : (Task $A) := Task.spawn (fun _ => `$A`); let $x : $B := keep `$B`; let $y : $A := Task.get $t; `$A;$x:$B;$y:$A`)"},
};

// A task with effects is awaited at once, so that their order is fixed.
constexpr Row kEffects[] = {
    {"IO", "(IO $A)", "(do { emit (digest $v); `(IO $A)` } : IO $A)", "$B"},
    {"IO", "(IO $A)", "(do { IO.eprintln `String`; `(IO $A)` } : IO $A)"},
    {"try and catch", "(IO $A)", "(do { try { (if `Bool` then throw (IO.userError `String`) else `(IO $A)` : IO $A) } catch $e => { let $s : String := toString $e; `(IO $A);$s:String` } } : IO $A)"},
    {"finally", "(IO $A)", "(@tryFinally IO $A $B _ _ `(IO $A)` `(IO $B)`)"},
    {"IO.Ref", "(IO $A)", "(do { let $r : IO.Ref $B ← IO.mkRef `$B`; let $x : $A ← `(IO $A);$r:(IO.Ref $B)`; emit (digest (← $r.get)); pure $x } : IO $A)"},
    {"IO.Ref", "(IO $A)", "(do { $v.modify (fun ($x : $B) => `$B;$x:$B`); `(IO $A)` } : IO $A)", "(IO.Ref $B)"},
    {"IO.Ref", "(IO $A)", "(do { let $x : $B ← $v.get; $v.set `$B;$x:$B`; `(IO $A);$x:$B` } : IO $A)", "(IO.Ref $B)"},
    {"IO.Ref", "(IO $A)", "(do { let $r : IO.Ref (Array $B) ← IO.mkRef `(Array $B)`; let $a : Array $B ← $r.get; $r.set (Array.push $a `$B`); let $x : $A ← `(IO $A);$r:(IO.Ref (Array $B))`; emit (digest (← $r.get)); pure $x } : IO $A)"},
    {"IO.Ref", "(IO $A)", "(do { let $x : $B ← $v.swap `$B`; `(IO $A);$x:$B` } : IO $A)", "(IO.Ref $B)"},
    {"tasks", "(IO $A)", "(do { let $t ← IO.asTask `(IO $A)`; IO.ofExcept (← IO.wait $t) } : IO $A)"},
    {"promises", "(IO $A)", "(do { let $p : IO.Promise $B ← IO.Promise.new; let $t : Task $C := Task.map (fun ($x : Option $B) => `$C;$x:(Option $B)`) $p.result?; let _ ← BaseIO.asTask ($p.resolve `$B`); let $y : $C ← IO.wait $t; `(IO $A);$y:$C` } : IO $A)"},
    {"ST", "$A", "(@runST $A (fun ($s : Type) => (do { let $r : ST.Ref $s $B ← ST.Prim.mkRef `$B`; let $x : $C ← `(ST $s $C);$r:(ST.Ref $s $B)`; let $y : $B ← ST.Prim.Ref.get $r; pure `$A;$x:$C;$y:$B` } : ST $s $A)))"},
    {"ST", "(ST $Z $A)", "(do { let $x : $B ← ST.Prim.Ref.get $v; ST.Prim.Ref.set $v `$B;$x:$B`; `(ST $Z $A);$x:$B` } : ST $Z $A)", "(ST.Ref $Z $B)"},
};

constexpr Row kAnyMonad[] = {
    {"", "($M $A)", "(@Pure.pure ($M) _ $A `$A`)", "", true},
    {"", "($M $A)", "(@Bind.bind ($M) _ $B $A `($M $B)` (fun ($x : $B) => `($M $A);$x:$B`))"},
    {"break and return", "($M $A)", "(do { let mut $a : $A := `$A`; for $i in [0:Nat.mod `Nat` 12] do { $a ← `*($M $A);$i:Nat;$a:$A`; if `*Bool;$i:Nat;$a:$A` then { break } }; pure $a } : $M $A)"},
    {"break and return", "($M $A)", "(do { for $x in `(Array $B)` do { let $a : $A ← `*($M $A);$x:$B`; if `*Bool;$x:$B;$a:$A` then { return $a } }; `($M $A)` } : $M $A)"},
};
// clang-format on

void Append(absl::Span<const Row> rows, const Bindings& bindings, std::vector<Form>& forms) {
  for (const Row& row : rows) {
    forms.push_back({row.feature, Substitute(row.result, bindings), Substitute(row.text, bindings),
                     std::string(row.subject), 1, row.wraps});
  }
}

}  // namespace

bool Form::IsLeaf() const {
  return wraps || std::ranges::count(text, '`') == 2 * std::ranges::count(text, '#');
}

std::vector<Form> BuiltInForms() {
  std::vector<Form> forms;
  for (const absl::Span<const Row> rows : std::initializer_list<absl::Span<const Row>>{
           kControl, kScalars, kNumbers, kArrays, kData, kDependent, kDeferred, kEffects})
    Append(rows, {}, forms);
  for (const char* monad : {"IO", "ST $Z"}) Append(kAnyMonad, {{'M', monad}}, forms);
  return forms;
}

std::vector<Form> MonadForms(std::string_view monad) {
  std::vector<Form> forms;
  Append(kAnyMonad, {{'M', std::string(monad)}}, forms);
  return forms;
}

absl::Span<const Words> AllWords() { return kWords; }

}  // namespace reclaim::lean_fuzz

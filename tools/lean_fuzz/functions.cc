#include "reclaim/tools/lean_fuzz/functions.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

namespace reclaim::lean_fuzz {
namespace {

using absl::StrAppend;
using absl::StrCat;

constexpr int kFuel = 6;

// Declarations, and a call of them. What only the call mentions is chosen anew at each call.
struct Scheme {
  std::string_view feature, text, result, call;
};

// clang-format off
constexpr Scheme kSchemes[] = {
    {"tail recursion",
     "partial def $f ($n : Nat) ($a : $A) ($b : `#borrow`$B) : $A := if $n = 0 then $a else if `*Bool;$n:Nat;$a:$A;$b:$B` then $f (Nat.pred $n) $a `*$B;$a:$A;$b:$B` else $f (Nat.pred $n) `*$A;$n:Nat;$b:$B;$a:$A` $b",
     "$A", "($f (Nat.mod `Nat` 12) `$A` `$B`)"},
    {"tail recursion",
     "def $f ($a $b : $A) ($k : $K) : Nat → $A | 0 => `$A;$a:$A;$b:$A;$k:$K` | $n + 1 => $f `*$A;$a:$A;$b:$A;$n:Nat` $a `*$K;$k:$K;$b:$A` $n\ntermination_by structural $n => $n",
     "$A", "($f `$A` `$A` `$K` (Nat.mod `Nat` 12))"},
    {"mutual recursion",
     "mutual\n"
     "partial def $f ($n : Nat) ($a : $A) : $A := if $n = 0 then $a else $g (Nat.pred $n) `*$K;$a:$A;$n:Nat` `*$A;$a:$A` `*$B;$a:$A`\n"
     "partial def $g ($n : Nat) ($k : $K) ($a : $A) ($b : `#borrow`$B) : $A := if `*Bool;$k:$K;$b:$B` then $f $n `*$A;$a:$A;$b:$B` else let $c : $A := $f $n $a; `*$A;$k:$K;$b:$B;$c:$A`\n"
     "end",
     "$A", "($f (Nat.mod `Nat` 12) `$A`)"},
    {"recursion under a constructor",
     "def $f ($b : $B) : List $A → List $C | [] => `(List $C);$b:$B` | $a :: $r => if `*Bool;$a:$A;$b:$B` then $f $b $r else `*$C;$b:$B;$a:$A` :: $f `*$B;$a:$A;$b:$B` $r\ntermination_by structural $r => $r",
     "(List $C)", "(clipList ($f `$B` `(List $A)`))"},
    {"arrays",
     "partial def $f ($a : Array $A) ($n $i : Nat) ($b : $B) : Prod (Array $A) $B := if $i < $n then (let $x : $A := Array.getD $a $i `*$A;$b:$B`; $f (put $a $i `*$A;$i:Nat;$b:$B;$x:$A`) $n ($i + 1) `*$B;$x:$A;$b:$B`) else ($a, $b)",
     "(Prod (Array $A) $B)", "($f `(Array $A)` (Nat.mod `Nat` 12) 0 `$B`)"},
    {"polymorphic functions",
     "`#attribute`def $f {α : Type} [Digest α] [Sample α] ($a : `#borrow`Array α) ($x : α) ($k : $K) : Array α := `(Array α);$k:$K;$x:α;$a:(Array α)`",
     "(Array $P)", "($f `(Array $P)` `$P` `$K`)"},
    {"polymorphic functions",
     "`#attribute`def $f (α β : Type) [Digest α] [Sample α] [Digest β] [Sample β] ($g : α → β) ($x : α) ($a : $A) : β := let $y : β := $g `α;$a:$A;$x:α`; `β;$a:$A;$x:α;$g:(α → β);$y:β`",
     "$Q", "($f $P $Q (fun ($z : $P) => `*$Q;$z:$P`) `$P` `$A`)"},
    {"@[specialize]",
     "@[specialize] partial def $f {α : Type} ($g : $K → α → α) ($n : Nat) ($k : $K) ($x : α) : α := if $n = 0 then $x else $f $g (Nat.pred $n) `*$K;$k:$K;$n:Nat` ($g $k $x)",
     "$C", "(@$f $C (fun ($y : $K) ($z : $C) => `*$C;$y:$K;$z:$C`) (Nat.mod `Nat` 12) `$K` `$C`)"},
    {"type classes",
     "class C$c (α : Type) where (start : α) (step : α → $K → α) (weigh : α → $K)\n"
     "instance : C$c $P := ⟨`$P`, fun ($x : $P) ($k : $K) => `$P;$k:$K;$x:$P`, fun ($x : $P) => `$K;$x:$P`⟩\n"
     "instance : C$c $W := ⟨`$W`, fun ($x : $W) ($k : $K) => `$W;$k:$K;$x:$W`, fun ($x : $W) => `$K;$x:$W`⟩\n"
     "`#attribute`def $f {α : Type} [C$c α] ($x : α) : α := let $k : $K := C$c.weigh $x; C$c.step (if `Bool;$k:$K` then C$c.start else $x) `$K;$k:$K`",
     "(Prod $P $W)", "(@$f $P _ `$P`, @$f $W _ `$W`)"},
    {"type-valued fields",
     "structure Package$p : Type 1 where (tag : $K) (α : Type) (value : α) (step : α → α) (finish : α → $A)\n"
     "`#attribute`def $g ($x : Package$p) : Package$p := { $x with value := $x.step $x.value }\n"
     "@[noinline] def $f ($x : Package$p) : Prod $A $K := ($x.finish ($g $x).value, $x.tag)",
     "(Prod $A $K)",
     "($f (if `Bool` then ⟨`$K`, $P, `$P`, fun ($y : $P) => `$P;$y:$P`, fun ($y : $P) => `$A;$y:$P`⟩ else $g ⟨`$K`, $W, `$W`, fun ($y : $W) => `$W;$y:$W`, fun ($y : $W) => `$A;$y:$W`⟩))"},
    // No case of the family is erased: Lean's own back end is wrong where such a one joins another.
    {"types computed by a match",
     "def T$t : Nat → Type | 0 => $A | 1 => $K | _ + 2 => $B\n"
     "`#attribute`def $g ($c : $C) : ($n : Nat) → T$t $n | 0 => id (α := $A) `$A;$c:$C` | 1 => id (α := $K) `$K;$c:$C` | $n + 2 => id (α := $B) `$B;$c:$C;$n:Nat`\n"
     "`#attribute`def $f : ($n : Nat) → T$t $n → $C | 0, $x => let $a : $A := $x; `$C;$a:$A` | 1, $x => let $k : $K := $x; `$C;$k:$K` | _ + 2, $x => let $b : $B := $x; `$C;$b:$B`\n"
     // With the index in sight, Lean would evaluate it to learn the type.
     "def $h ($m : Nat) ($c : $C) : $C := $f $m ($g $c $m)",
     "$C", "($h (Nat.mod `Nat` 3) `$C`)"},
    {"dependent fields",
     "structure Cursor$c where (items : Array $A) (mark : $K) (index : Nat) (inside : index < items.size) (extra : $F)\n"
     "`#attribute`def $g ($x : Cursor$c) : Cursor$c := let $a : $A := $x.items[$x.index]'$x.inside; { $x with items := $x.items.set $x.index `$A;$a:$A` $x.inside, mark := `$K;$a:$A`, inside := (Array.size_set $x.inside).symm ▸ $x.inside }\n"
     "`#attribute`def $f ($r : Array $A) ($i : Nat) ($k : $K) : Array $A := if $h : $i < $r.size then let $y := $g ⟨$r, $k, $i, $h, `$F;$k:$K`⟩; let $m := $y.mark; let $e := $y.extra; Array.setIfInBounds $y.items 0 `$A;$m:$K;$e:$F` else $r",
     "(Array $A)", "($f `(Array $A)` (Nat.mod `Nat` 3) `$K`)"},
};
// clang-format on

// A call fits where its type is wanted, and anywhere under a `let`.
void AddCall(Writer& writer, std::string_view feature, const std::string& type,
             const std::string& call, int64_t cost) {
  writer.Add({feature, type, call, "", cost + 1});
  writer.Add({feature, "$T", StrCat("(let $w : ", type, " := ", call, "; `$T;$w:", type, "`)"), "",
              cost + 1});
}

// A stack of monads, from the outside in.
struct Stack {
  std::string type = "$M";
  // Runs the action `$M`, which gives an `$A`, and so gives a `result`.
  std::string run = "$M", result = "$A";
  std::vector<Form> forms;

  void Push(std::string_view layer, std::string_view runner, std::string_view argument,
            std::string_view wrapper) {
    type = Substitute(type, {{'M', StrCat("(", layer, " $M)")}});
    run = StrCat("(", runner, " ", run, argument, ")");
    result = Substitute(wrapper, {{'R', result}});
  }
  void Add(std::string_view feature, std::string_view text) {
    forms.push_back({feature, "($M $A)", StrCat("(", text, " : $M $A)")});
  }
};

void PushState(Stack& stack, const std::string& state, bool in_reference) {
  const std::string_view name = in_reference ? "StateRefT" : "StateT";
  stack.Push(StrCat(name, " ", state), in_reference ? "StateRefT'.run" : "StateT.run",
             StrCat(" `", state, "`"), StrCat("(Prod $R ", state, ")"));
  for (const char* text :
       {"do { let $s : $S ← getThe $S; MonadStateOf.set `$S;$s:$S`; `($M $A);$s:$S` }",
        "do { modifyThe $S (fun ($s : $S) => `$S;$s:$S`); `($M $A)` }"})
    stack.Add(name, Substitute(text, {{'S', state}}));
}

void PushExcept(Stack& stack, const std::string& error) {
  stack.Push("ExceptT " + error, "ExceptT.run", "", StrCat("(Except ", error, " $R)"));
  for (const char* text : {"if `Bool` then throwThe $E `$E` else `($M $A)`",
                           "tryCatchThe $E (if `Bool` then throwThe $E `$E` else `($M $A)`) "
                           "(fun ($e : $E) => `($M $A);$e:$E`)"})
    stack.Add("ExceptT", Substitute(text, {{'E', error}}));
}

void PushReader(Stack& stack, const std::string& context) {
  stack.Push("ReaderT " + context, "ReaderT.run", StrCat(" `", context, "`"), "$R");
  for (const char* text : {"do { let $r : $R ← readThe $R; `($M $A);$r:$R` }",
                           "withTheReader $R (fun ($r : $R) => `$R;$r:$R`) `($M $A)`"})
    stack.Add("ReaderT", Substitute(text, {{'R', context}}));
}

Stack RandomStack(Writer& writer, std::string_view base) {
  Random& random = writer.random();
  Stack stack;
  std::string layers = "SER";
  for (int left = random.Between(1, 3); left > 0; --left) {
    const int index = random.Below(layers.size());
    const std::string type = writer.types().Draw('A');
    if (layers[index] == 'S') PushState(stack, type, base == "IO" && random.Percent(40));
    if (layers[index] == 'E') PushExcept(stack, type);
    if (layers[index] == 'R') PushReader(stack, type);
    layers.erase(index, 1);
  }
  stack.type = Substitute(stack.type, {{'M', std::string(base)}});
  if (base == "Option") {
    stack.Add("Option as a monad", "do { let $x : $B ← liftM `(Option $B)`; `($M $A);$x:$B` }");
    stack.result = StrCat("(Option ", stack.result, ")");
  } else {
    stack.Add("finally", "@tryFinally $M $A $B _ _ `($M $A)` `($M $B)`");
  }
  if (base == "IO") stack.Add("IO", "do { let $x : $B ← liftM `(IO $B)`; `($M $A);$x:$B` }");
  if (base == "Id") stack.run = StrCat("(Id.run ", stack.run, ")");
  return stack;
}

}  // namespace

Declared DeclarePlainFunction(Writer& writer) {
  Random& random = writer.random();
  // Above 16 parameters, a closure's entry takes them in an array.
  const bool is_wide = random.Percent(15);
  const int count = is_wide ? random.Between(8, 20) : random.Between(1, 4);
  if (count > 16) writer.Note("over 16 parameters");
  const std::string name = writer.FreshName("f"), result = writer.types().Draw('A');
  std::vector<std::string> types, holes;
  std::string parameters, bound, sum = "0";
  for (int i = 0; i < count; ++i) {
    const std::string& type = types.emplace_back(writer.types().Draw(is_wide ? 'P' : 'A'));
    const std::string parameter = writer.FreshName("p");
    holes.push_back(StrCat("`", type, "`"));
    StrAppend(&parameters, " (", parameter, " : `#borrow`", type, ")");
    StrAppend(&bound, ";", parameter, ":", type);
    if (is_wide && random.Percent(70)) sum = StrCat("(mix ", sum, " (digest ", parameter, "))");
  }
  const Writer::Written written =
      writer.Write(StrCat("`#attribute`def ", name, parameters, " : ", result,
                          " := ", is_wide ? StrCat("let $s : UInt64 := ", sum, "; ") : "", "`",
                          result, bound, is_wide ? ";$s:UInt64" : "", "`\n"),
                   kFuel + 2);
  const auto arguments = [&](int from, int to) {
    return absl::StrJoin(holes.begin() + from, holes.begin() + to, " ");
  };
  std::string call = StrCat("(", name, " ", arguments(0, count), ")");
  if (is_wide || random.Percent(35)) {
    writer.Note("partial application");
    const int given = random.Below(count);
    call = StrCat("((keep (", name, " ", arguments(0, given), ")) ", arguments(given, count), ")");
  }
  if (!is_wide) AddCall(writer, "", result, call, written.cost);
  if (std::ranges::none_of(types, [&](auto& type) { return writer.types().HoldsClosure(type); })) {
    AddCall(writer, "partial application", StrCat("(", types.back(), " → ", result, ")"),
            StrCat("(", name, " ", arguments(0, count - 1), ")"), written.cost * kTurns);
  }
  return {written.text, {{result, call}}};
}

Declared DeclareSpecialFunction(Writer& writer) {
  const Scheme& scheme = writer.random().Among(kSchemes);
  writer.Note(scheme.feature);
  Bindings bindings;
  writer.BindRest(scheme.text, bindings);
  const Writer::Written written = writer.Write(Substitute(scheme.text, bindings), kFuel);
  AddCall(writer, "", Substitute(scheme.result, bindings), Substitute(scheme.call, bindings),
          written.cost);
  writer.BindRest(scheme.result, bindings);
  return {written.text + "\n",
          {{Substitute(scheme.result, bindings), Substitute(scheme.call, bindings)}}};
}

Declared DeclareMonadicFunction(Writer& writer) {
  constexpr std::string_view kBases[] = {"Id", "Option", "IO"};
  const std::string_view base = writer.random().Among(kBases);
  const Stack stack = RandomStack(writer, base);
  Bindings bindings = {{'M', writer.FreshName("Monad")}};
  for (Form form : stack.forms) {
    form.result = Substitute(form.result, bindings);
    form.text = Substitute(form.text, bindings);
    writer.Add(std::move(form));
  }
  for (Form& form : MonadForms(bindings['M'])) writer.Add(std::move(form));

  const std::string text =
      StrCat("abbrev $M : Type → Type := ", stack.type,
             "\n`#attribute`def $g ($x : `#borrow`$B) : $M $C := `($M $C);$x:$B`\n");
  const std::string caller =
      "def $f ($y : $B) : $M $A := do { let $z : $C ← $g `$B;$y:$B`; `($M $A);$y:$B;$z:$C` }\n";
  writer.BindRest(text + caller, bindings);
  const Writer::Written callee = writer.Write(Substitute(text, bindings), kFuel - 2);
  writer.Add({"", Substitute("($M $C)", bindings), Substitute("($g `$B`)", bindings), "",
              callee.cost + 1});
  const Writer::Written written = writer.Write(Substitute(caller, bindings), kFuel - 2);

  bindings['M'] = Substitute("($f `$B`)", bindings);
  const Probe probe{Substitute(stack.result, bindings), Substitute(stack.run, bindings),
                    base == "IO"};
  if (!probe.is_action) AddCall(writer, "", probe.type, probe.text, callee.cost + written.cost);
  return {callee.text + written.text, {probe}};
}

}  // namespace reclaim::lean_fuzz

#include "reclaim/benchmarks/shapes.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/substitute.h"

namespace reclaim {
namespace {

using absl::StrCat;

// `pattern` for i from 0 to `count` - 1, with $0 as i, $1 as i + 1, and $2 as `other(i)`.
template <typename Other>
std::string Repeat(size_t count, std::string_view pattern, Other other) {
  std::string text;
  for (size_t i = 0; i < count; ++i) absl::SubstituteAndAppend(&text, pattern, i, i + 1, other(i));
  return text;
}
std::string Repeat(size_t count, std::string_view pattern) {
  return Repeat(count, pattern, [count](size_t i) { return (i + 1) % count; });
}

std::string Main(std::string_view body, std::string_view before = "") {
  return StrCat("rir 1\n", before, "fn main(n: i64) {\n", body, "}\n");
}

size_t NumSlots(size_t instructions, bool many) {
  return many ? std::max<size_t>(instructions / 200, 4) : 4;
}

std::string Chain(size_t size) {
  return Main(StrCat("let s = to_string(n)\n", Repeat(size / 6, "if n == $0 { print(s) }\n")));
}

template <bool kManySlots>
std::string Diamonds(size_t size) {
  const size_t slots = NumSlots(size, kManySlots);
  return Main(StrCat("^entry:\n%c: bool = lt %n, %n\n",
                     Repeat(slots, "%s$0: ptr<i64> = slot\nstore %s$0, %n\n"), "jump ^b0\n",
                     Repeat(size / 8,
                            "^b$0:\n%x$0: i64 = load %s$2\n%c$0: bool = lt %x$0, %n\nbranch %c$0, "
                            "^l$0, ^r$0\n^l$0:\n%y$0: i64 = mul %x$0, %n\nstore %s$2, %y$0\n"
                            "jump ^b$1\n^r$0:\nprint %x$0\njump ^b$1\n",
                            [&](size_t i) { return i * 7 % slots; }),
                     "^b", size / 8, ":\nreturn\n"));
}

std::string Switch(size_t size) {
  const size_t targets = size / 8;
  return Main(
      StrCat("^entry:\n%s: str = to_string %n\nswitch %n, ",
             Repeat(size / 2, "$0: ^t$2, ", [&](size_t i) { return i % targets; }), "else: ^done\n",
             Repeat(targets, "^t$0:\n%k$0: i64 = const $0\nprint %k$0\nprint %s\njump ^done\n"),
             "^done:\nreturn\n"));
}

std::string NestedLoops(size_t size) {
  return Main(StrCat("let s = to_string(n)\n",
                     Repeat(size / 10, "var i$0 = 0\nwhile i$0 < n {\ni$0 = i$0 + 1\n"),
                     "print(s)\n", std::string(size / 10, '}')));
}

std::string NestedFunctions(size_t size) {
  const size_t depth = size / 100;
  return Main(StrCat(
      "let x0 = n\n",
      Repeat(depth, "noinline fn f$0(x$1: i64) {\n" + Repeat(30, "print(x$$0 + x$$1 * n)\n")),
      Repeat(depth, "}\nf$2(n)\n", [&](size_t i) { return depth - 1 - i; })));
}

std::string Irreducible(size_t size) {
  const size_t count = size / 8;
  return Main(StrCat(
      "^entry:\n%a: ptr<i64> = alloc %n\n%b: ptr<i64> = alloc %n\nstore %a, %n\nswitch %n, 0: "
      "^b0(%a, %b), else: ^b",
      count / 2, "(%a, %b)\n",
      Repeat(count,
             "^b$0(%p$0: ptr<i64>, %q$0: ptr<i64>):\n%v$0: i64 = load %p$0\n%r$0: ptr<i64> = alloc "
             "%n\n%w$0: i64 = add %v$0, %n\n"
             "store %q$0, %w$0\nprint %v$0\nswitch %v$0, 9: ^done, else: ^b$2(%q$0, %r$0)\n"),
      "^done:\nreturn\n"));
}

std::string EarlyExits(size_t size) {
  const size_t count = size / 12;
  return Main(
      StrCat(Repeat(count, "let p$0 = alloc<i64>(n); *p$0 = n\nif n == $1 { print($0); return }\n"),
             Repeat(count, "print(*p$0)\n")));
}

std::string FunctionRing(size_t size) {
  return Main("f0(alloc<i64>(1), to_string(n), n)\n",
              Repeat(size / 10,
                     "fn f$0(p: ptr<i64>, s: str, n: i64) { if n == $0 { print(s) } else { f$2(p, "
                     "s, n - 1) } }\n"));
}

std::string ClosureRing(size_t size) {
  return Main(StrCat("let s = to_string(n)\n",
                     Repeat(size / 10, "fn f$0(k: i64) { if k > $0 { call(f$2, k - 1) } }\n"),
                     "fn last(k: i64) { print(s); f0(k) }\nlast(n)\n"),
              "noinline fn call(f: fn(i64), k: i64) { f(k) }\n");
}

std::string DeepSize(size_t size) {
  return Main(StrCat("let p = iota(n)\nlet e0 = n\n",
                     Repeat(size / 2, "let e$1 = e$0 * e$0 + e$0\n"), "println(len(p ++ iota(e",
                     size / 2, " & 7)))\n"));
}

std::string CopyChain(size_t size) {
  return Main(StrCat("let a0 = iota(n)\n", Repeat(size / 5, "let a$1 = copy(a$0)\n"), "println(a",
                     size / 5, "[0], a1[0])\n"));
}

std::string WideCalls(size_t size) {
  const size_t count = size / 4;
  return Main(StrCat("let s = to_string(n)\nf(", Repeat(count, "s, "), ")\nf(",
                     Repeat(count, "s, "), ")\n"),
              StrCat("noinline fn f(", Repeat(count, "x$0: str, "), ") {\n",
                     Repeat(count, "print(x$0)\n"), "}\n"));
}

constexpr Shape kShapes[] = {{"chain", Chain},
                             {"many_slots", Diamonds<true>},
                             {"few_slots", Diamonds<false>},
                             {"switch", Switch},
                             {"nested_loops", NestedLoops},
                             {"nested_functions", NestedFunctions},
                             {"irreducible", Irreducible},
                             {"early_exits", EarlyExits},
                             {"function_ring", FunctionRing},
                             {"closure_ring", ClosureRing},
                             {"deep_size", DeepSize},
                             {"copy_chain", CopyChain},
                             {"wide_calls", WideCalls}};

}  // namespace

absl::Span<const Shape> AllShapes() { return kShapes; }

std::string DiamondsForLlvm(size_t instructions, bool many_slots) {
  const size_t slots = NumSlots(instructions, many_slots);
  return StrCat("declare void @print(i64)\ndefine void @main(i64 %n) {\nentry:\n",
                Repeat(slots, "%s$0 = alloca i64\nstore i64 %n, i64* %s$0\n"), "br label %b0\n",
                Repeat(instructions / 8,
                       "b$0:\n%x$0 = load i64, i64* %s$2\n%c$0 = icmp slt i64 %x$0, %n\nbr i1 "
                       "%c$0, label %l$0, label %r$0\nl$0:\n%y$0 = mul i64 %x$0, %n\n"
                       "store i64 %y$0, i64* %s$2\nbr label %b$1\nr$0:\ncall void @print(i64 "
                       "%x$0)\nbr label %b$1\n",
                       [&](size_t i) { return i * 7 % slots; }),
                "b", instructions / 8, ":\nret void\n}\n");
}

}  // namespace reclaim

#include "reclaim/benchmarks/front_end_shapes.h"

#include <array>

#include "absl/functional/function_ref.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/substitute.h"

namespace reclaim {
namespace {

using absl::StrCat;
using absl::Substitute;

constexpr std::string_view kList =
    "rir 1\ndata List { Nil, Cons(i64, List) }\n"
    "fn sum(l: List) -> i64 = match l { Nil => 0, Cons(x, r) => x + sum(r) }\n";

std::string Each(size_t count, std::string_view separator,
                 absl::FunctionRef<std::string(size_t)> part) {
  std::string text;
  for (size_t i = 0; i < count; ++i) absl::StrAppend(&text, i == 0 ? "" : separator, part(i));
  return text;
}

// With $0 as i, $1 as i + 1, and $2 as half of i.
std::string Each(size_t count, std::string_view separator, std::string_view pattern) {
  return Each(count, separator, [&](size_t i) { return Substitute(pattern, i, i + 1, i / 2); });
}

std::string Numbers(size_t count) {
  return Each(count, ", ", [](size_t i) { return StrCat(i * 2654435761 % 1000003); });
}

std::string IntTable(size_t count) {
  return StrCat("rir 1\nglobal t: array<i64> = [", Numbers(count),
                "]\nfn main(z: i64) { println(t[z]) }\n");
}

std::string LocalTable(size_t count) {
  return StrCat("rir 1\nfn look(i: i64) -> i64 = [", Numbers(count),
                "][i]\nfn main(z: i64) { println(look(z)) }\n");
}

std::string StrTable(size_t count) {
  return StrCat("rir 1\ndata P { P(name: str, code: i64) }\nglobal t: array<P> = [",
                Each(count, ", ", R"(P("name$0", $0))"),
                "]\nfn main(z: i64) { println(t[z].name) }\n");
}

std::string ListTable(size_t count) {
  return StrCat(kList, "global t: List = ", Each(count, " ", "Cons($0,"), " Nil",
                std::string(count, ')'), "\nfn main(z: i64) { println(sum(t)) }\n");
}

std::string Prints(size_t count) {
  return StrCat(
      "rir 1\nfn main(z: i64) {\n",
      Each(count, "\n", R"(println("case $0: " ++ to_string(z + $0), " ", z * $0 % 7 == 0))"),
      "}\n");
}

std::string WideRecord(size_t count) {
  constexpr size_t kSetters = 10;
  const auto type = [](size_t i) { return i % 2 == 0 ? "i64" : "str"; };
  const auto setter = [&](size_t k) {
    return Substitute("noinline fn set$0(r: R, v: $1) -> R = R($2)", k, type(k),
                      Each(count, ", ", [&](size_t i) { return i == k ? "v" : StrCat("r.f", i); }));
  };
  return StrCat("rir 1\ndata R { R(",
                Each(count, ", ", [&](size_t i) { return StrCat("f", i, ": ", type(i)); }), ") }\n",
                Each(kSetters, "\n", setter), "\nfn main(z: i64) { var r = R(",
                Each(count, ", ", [](size_t i) { return i % 2 == 0 ? "z" : "to_string(z)"; }),
                ")\n",
                Each(kSetters, "\n",
                     [](size_t k) {
                       return StrCat("r = set", k, "(r, ", k % 2 == 0 ? "z + 1)" : "to_string(z))");
                     }),
                "\nprintln(r.f0, r.f1) }\n");
}

std::string Closures(size_t count) {
  return StrCat(
      "rir 1\nfn main(z: i64) { var total = z\nlet s = to_string(z)\nlet fs: array<fn(i64) -> i64> "
      "= [",
      Each(count, ",\n", "fn(x: i64) -> i64 { total = total + x * $0; total + len(s) }"),
      "]\nvar t = 0\nfor i in 0..len(fs) { t = t + fs[i](i) }\nprintln(t) }\n");
}

std::string SmallFunctions(size_t count) {
  return StrCat(kList,
                Each(count, "\n",
                     "fn f$0(l: List, k: i64) -> List = match l { Nil => Cons(k + $0, Nil), "
                     "Cons(x, r) => if x > k { Cons(x - $0, f$0(r, k)) } else { f$2(r, k + 1) } }"),
                "\nfn main(z: i64) { var l = Cons(z, Nil)\n", Each(count, "\n", "l = f$0(l, z)"),
                "\nprintln(sum(l)) }\n");
}

std::string BigMatch(size_t count) {
  using Three = std::array<std::string_view, 3>;
  const auto cases = [&](std::string_view pattern, const Three& second) {
    return Each(count, "\n", [&](size_t i) {
      return Substitute(pattern, i, second[i % 3], i + 3 < count ? i + 3 : i % 3);
    });
  };
  return StrCat("rir 1\ndata E { L(i64),\n", cases("C$0(E, $1),", {"E", "i64", "str"}),
                "}\nfn ev(e: E) -> i64 = match e { L(x) => x,\n",
                cases("C$0(a, b) => ev(a) * $2 + $1,", {"ev(b)", "b", "len(b)"}),
                "}\nfn rw(e: E) -> E = match e { L(x) => L(x + 1),\n",
                cases("C$0(a, b) => C$2(rw(a), $1),", {"rw(b)", "b + 1", "b"}),
                "}\nfn mk(k: i64, e: E) -> E = match k {\n",
                cases("$0 => C$0(e, $1),", {"L(k)", "k", "to_string(k)"}),
                "_ => e }\nfn main(z: i64) { var e = L(z); for k in 0..", count,
                " { e = mk(k, e) }; println(ev(rw(e))) }\n");
}

std::string Cycle(size_t count) {
  const auto function = [&](size_t i) {
    return Substitute(
        "fn f$0(l: List, m: List, k: i64) -> List = if k <= 0 { $1 } else if k % 2 == 0 { "
        "f$2(Cons(k, l), m, k - 1) } else { Cons($0, f$3(m, l, k - 1)) }",
        i, i == 0 ? "m" : "l", (i + 1) % count, (i * 7 + 3) % count);
  };
  return StrCat(kList, Each(count, "\n", function),
                "\nfn main(z: i64) { println(sum(f0(Nil, Nil, z * 100))) }\n");
}

std::string BindChain(size_t count) {
  return StrCat(
      "rir 1\ndata R { Err(str), Ok(i64) }\nnoinline fn g(k: i64) -> R = if k < 0 { Err(\"no\") } "
      "else { Ok(k + 1) }\n"
      "fn bind(r: R, k: fn(i64) -> R) -> R = match r { Err(e) => Err(e), Ok(x) => k(x) }\nfn f(v0: "
      "i64) -> R =\n",
      Each(count, "\n", "bind(g(v$0), fn(v$1: i64) -> R {"), " Ok(v", count, " + v0)",
      Each(count, "", "})"),
      "\nfn main(z: i64) { match f(z) { Ok(s) => println(s), Err(e) => println(e) } }\n");
}

std::string LocalFunctions(size_t count) {
  return StrCat("rir 1\nfn main(z: i64) {\nfn f0(x: i64) -> i64 = x\n",
                Each(count, "\n",
                     "let c$0 = to_string(z + $0)\nfn f$1(x: i64) -> i64 = if x <= 0 { len(c$0) } "
                     "else { f$0(x - 1) + f$2(x - 2) }"),
                "\nprintln(f", count, "(z)) }\n");
}

std::string Types(size_t count) {
  return StrCat(
      "rir 1\ndata T0 { A0, B0(i64) }\nfn m0(z: i64) -> T0 = B0(z)\nfn s0(t: T0) -> i64 = 1\n",
      Each(count, "\n",
           "data T$1 { A$1, B$1(T$0, str) }\nfn m$1(z: i64) -> T$1 = if z < 0 { A$1 } else { "
           "B$1(m$0(z), to_string(z)) }\n"
           "fn s$1(t: T$1) -> i64 = match t { A$1 => 0, B$1(u, s) => s$0(u) + len(s) }"),
      "\nfn main(z: i64) { println(s", count, "(m", count, "(z))) }\n");
}

constexpr FrontEndShape kShapes[] = {
    {"int_table", IntTable, 3, 10'000}, {"local_table", LocalTable, 3, 10'000},
    {"str_table", StrTable, 5, 3000},   {"list_table", ListTable, 2, 3000},
    {"prints", Prints, 17, 1000},       {"wide_record", WideRecord, 11, 500},
    {"closures", Closures, 16, 1000},   {"small_fns", SmallFunctions, 22, 1000},
    {"big_match", BigMatch, 22, 300},   {"cycle", Cycle, 20, 100},
    {"bind_chain", BindChain, 5, 300},  {"local_fns", LocalFunctions, 20, 500},
    {"types", Types, 20, 1000}};

}  // namespace

absl::Span<const FrontEndShape> FrontEndShapes() { return kShapes; }

}  // namespace reclaim

#include <sstream>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "nlohmann/json.hpp"
#include "reclaim/driver/command_table.h"

namespace reclaim {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr char kProgram[] = R"(rir 1
data List { Nil, Cons(i64, List) }
data Pair { Pair(a: i64, b: i64) }
noinline fn split(n: i64) -> Pair = Pair(n / 10, n % 10)
noinline fn set(a: array<i64>, i: i64) -> array<i64> { var b = a; b[i] = i; b }
fn main(n: i64) {
  let scratch = alloc<i64>(n)
  var a = iota(n)
  for i in 0..n {
    let b = set(a, i)
    *scratch = a[b[i]] + split(i).a
    a = b
  }
  println(*scratch, a[1], "</script>")
})";

std::string Explained(std::vector<std::string> flags, const char* text = kProgram) {
  flags.insert(flags.begin(), {"explain", "-"});
  std::istringstream in(text);
  std::ostringstream out, err;
  EXPECT_EQ(RunDriver(flags, {in, out, err}), 0) << err.str();
  return out.str();
}

TEST(Explain, TheCopyComesFirstWithItsReason) {
  const nlohmann::json sites = nlohmann::json::parse(Explained({"--format=json"}))["sites"];
  std::vector<std::string> fates;
  for (const nlohmann::json& site : sites)
    fates.push_back(absl::StrCat(site["line"].get<int>(), " ", site["fate"].get<std::string>()));
  EXPECT_THAT(fates, ElementsAre("5 may copy", "8 counted", "7 freed statically",
                                 "8 updated in place", "4 removed"));
  EXPECT_EQ(sites[0]["reasons"][0].back()["message"],
            "shared, because `a` is read again at line 11");
  EXPECT_EQ(sites[2]["reasons"][0][0]["message"], "freed here");
}

TEST(Explain, TheProfileAddsUpToTheCounters) {
  const nlohmann::json report =
      nlohmann::json::parse(Explained({"--format=json", "--profile", "--", "100"}));
  std::istringstream in(kProgram);
  std::ostringstream out, err;
  ASSERT_EQ(RunDriver({"run", "--interpret", "--stats", "-", "--", "100"}, {in, out, err}), 0);
  for (const char* counter : {"allocations", "copied_bytes", "peak_bytes"})
    EXPECT_EQ(report["profile"][counter], nlohmann::json::parse(err.str())[counter]);
  EXPECT_EQ(report["sites"][0]["line"], 5);
  EXPECT_EQ(report["sites"][0]["copied_bytes"], 100 * 100 * 8);
}

TEST(Explain, ReadsBril) {
  EXPECT_THAT(Explained({},
                        "@main(n: int) {\n  p: ptr<int> = alloc n;\n  store p n;\n  v: int = load "
                        "p;\n  print v;\n}\n"),
              HasSubstr("<stdin>:2:3: block in `main`: freed statically"));
}

TEST(Explain, NothingOfTheInputBecomesMarkup) {
  const std::string page = Explained({"--format=html"});
  EXPECT_THAT(page, HasSubstr("\\u003c/script>"));
  EXPECT_EQ(page.find("</script>\\\""), std::string::npos);
}

TEST(Explain, JoiningStringsCopiesBothUnlessTheLeftCanGrow) {
  const nlohmann::json site = nlohmann::json::parse(
      Explained({"--format=json", "--profile"},
                "rir 1 fn main() { var s = \"\"\nfor _ in 0..100 { s = \"x\" ++ "
                "s }\nlet _ = byte_at(s, 99) }"))["sites"][0];
  EXPECT_EQ(site["line"], 2);
  EXPECT_EQ(site["fate"], "copies");
  EXPECT_EQ(site["copied_bytes"], 100 * 101 / 2);
}

TEST(Explain, NamesALimitThatCostAnAllocationOnce) {
  constexpr char kWide[] = R"(rir 1
data Wide { A(i64, i64, i64, i64, i64, i64, i64, i64, i64), B }
noinline fn make(n: i64) -> Wide = A(n, n, n, n, n, n, n, n, n)
fn main(n: i64) { match make(n) { A(x, _, _, _, _, _, _, _, _) => println(x), _ => println() } })";
  const nlohmann::json limits =
      nlohmann::json::parse(Explained({"--format=json"}, kWide))["limits"];
  ASSERT_EQ(limits.size(), 1);
  EXPECT_EQ(limits[0]["line"], 3);
  EXPECT_THAT(Explained({}, kWide), HasSubstr("at a limit: `A` has more than 8 fields"));
}

TEST(Explain, RanksByAllBytesAndShowsWhatIsAskedFor) {
  constexpr char kCells[] = R"(rir 1 data List { Nil, Cons(i64, List) }
noinline fn cells(n: i64) -> List = if n == 0 { Nil } else { Cons(n, cells(n - 1)) }
noinline fn text(n: i64) -> str = "n" ++ to_string(n)
fn main() { match cells(1000) { Cons(n, _) => println(text(n)), Nil => {} } })";
  EXPECT_THAT(Explained({"--profile"}, kCells), testing::StartsWith("<stdin>:2:"));
  EXPECT_THAT(Explained({"--top=1"}, kCells),
              testing::AllOf(testing::StartsWith("<stdin>:2:"), HasSubstr("Not shown: 2 sites")));
  EXPECT_THAT(Explained({"--function=t.*"}, kCells),
              testing::AllOf(HasSubstr("`text`"), testing::Not(HasSubstr("`cells`"))));
}

TEST(Explain, TellsOneCopyFromManyAndNamesAClosure) {
  EXPECT_THAT(Explained({}, R"(rir 1 fn main(n: i64) { let old = iota(n); var a = old
    for i in 0..n { a[i] = old[n - 1 - i] }; println(a[0]) })"),
              HasSubstr("may copy, once as its loop starts\n"));
  EXPECT_THAT(
      Explained({}, R"(rir 1 noinline fn keep(p: ptr<fn() -> i64>, f: fn() -> i64) { *p = f }
    fn main(n: i64) { var a = iota(n); let p = alloc<fn() -> i64>(n); keep(p, fn() -> i64 { a[0] })
      for i in 0..n { var b = a; b[i] = 1; print(p[n - n / 2 * 2]()); a = b } })"),
      HasSubstr("`a` stays in memory because this closure captures it"));
}

TEST(Explain, AValueThatHasMovedOutIsNotSaidToBeShared) {
  EXPECT_THAT(
      Explained({}, R"(rir 1 fn main(n: i64) { var rows: array<array<i64>> = [iota(n), iota(n)]
    for i in 0..n { rows[i % 2][i] = 0 }; println(rows[0][0]) })"),
      testing::Not(HasSubstr("may copy")));
}

TEST(Build, WarnsOfACertainCopyUnlessToldNotTo) {
  for (const bool is_quiet : {false, true}) {
    std::vector<std::string> words = {"build", "-", "--emit=ir"};
    if (is_quiet) words.emplace_back("--no-warnings");
    std::istringstream in(kProgram);
    std::ostringstream out, err;
    EXPECT_EQ(RunDriver(words, {in, out, err}), 0);
    EXPECT_EQ(err.str().starts_with("<stdin>:10:13: warning: this `set` copies all of `a`"),
              !is_quiet)
        << err.str();
  }
}

TEST(Explain, NamesTheWritesThatMayCloseACycle) {
  const std::string text = Explained({}, R"(rir 1
data Node { End, Node(mutable next: Node, mutable name: str) }
noinline fn tie(a: Node, b: Node) { a.name = "first"
  a.next = b }
fn main() { let a = Node(End, ""); tie(a, a); println(a.name) })");
  EXPECT_THAT(text, HasSubstr(":4:3: set in `tie`: may close a cycle"));
  EXPECT_EQ(text.find("cycle"), text.rfind("cycle"));
}

TEST(Explain, SaysWhichTemporariesWereFusedAndWhyNotTheOthers) {
  const std::string text = Explained({}, R"(rir 1
fn main(n: i64) {
  let roots = tabulate(n, fn(i: i64) -> f64 { sqrt(i as f64) })
  let steps = tabulate(n - 1, fn(i: i64) -> f64 { roots[i + 1] - roots[i] })
  println(reduce(fn(s: f64, x: f64) -> f64 { s + x }, 0.0, steps))
})");
  EXPECT_THAT(text, HasSubstr(":4:15: fused"));
  EXPECT_THAT(text, HasSubstr("not fused: it is read here and elsewhere"));
}

}  // namespace

}  // namespace reclaim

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
    *scratch = a[i] + split(i).a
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

TEST(Explain, JoiningStringsIsACopy) {
  const nlohmann::json site =
      nlohmann::json::parse(Explained({"--format=json", "--profile"},
                                      "rir 1 fn main() { var s = \"\"\nfor _ in 0..100 { s = s ++ "
                                      "\"x\" }\nlet _ = byte_at(s, 99) }"))["sites"][0];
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

}  // namespace

}  // namespace reclaim

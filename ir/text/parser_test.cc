#include "reclaim/ir/text/parser.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "reclaim/ir/text/printer.h"

namespace reclaim {
namespace {

using testing::HasSubstr;

constexpr std::string_view kEverything = R"(rir 1
// Grüße
data Shape { Dot, Box(width: f64, `the height`: f32, label: str) }
opaque File destructor "close_file"
lazy global origin: Shape = Dot
extern pure fn sine(x: f64) -> f64 = "sin"
export fn area(shape: borrowed Shape) -> f64 = match shape {
	Box(w, h, _) if w > 0.0 => w * h as f64,
	_ => 0.0,
}
fn main(n: i64) {
	var grid = fill(n, 2, 'é')
	fn show(i: i64) { println("a \"b\"\n", grid[i, 0], -9223372036854775808, 1e-7) }
	grid[0, ..] = ['x', 'y']
	for i in 0..n { if i % 2 == 0 && i != 4 { show(i) } }
}
)";

TEST(Parser, PrintingAndParsingIsAFixedPoint) {
  const std::string printed = Print(Parse(kEverything).value());
  EXPECT_EQ(Print(Parse(printed).value()), printed);
}

TEST(Parser, ReadsAFileAsEditorsSaveIt) {
  const std::string saved =
      "\xEF\xBB\xBF" + absl::StrReplaceAll(kEverything, {{"\n", "  \r\n"}, {"\t", "    "}});
  EXPECT_EQ(Print(Parse(saved).value()), Print(Parse(kEverything).value()));
}

TEST(Parser, NoTruncationCrashes) {
  for (const std::string& text : {std::string(kEverything), Print(Parse(kEverything).value())}) {
    for (size_t length = 0; length < text.size(); ++length) {
      const absl::Status status = Parse(text.substr(0, length), "cut").status();
      EXPECT_TRUE(status.ok() || status.message().starts_with("cut:")) << status.message();
    }
  }
}

TEST(Parser, NestsDeeperThanTheStack) {
  constexpr size_t kDepth = 30'000;
  EXPECT_TRUE(Parse(absl::StrCat("rir 1 fn f() -> i64 = ", std::string(kDepth, '('),
                                 std::string(kDepth, '{'), "1", std::string(kDepth, '}'),
                                 std::string(kDepth, ')')))
                  .ok());
}

TEST(Parser, ErrorsAreLocated) {
  const std::pair<const char*, const char*> cases[] = {
      {"fn f() {}", "1:1: error: expected the version line"},
      {"rir 2", "1:5: error: this Reclaim reads format version 1 only"},
      {"rir 1\nfn f() -> i64 = \"é\" ++ x", "2:24: error: unknown name `x`"},
      {"rir 1\nfn f() -> u8 = 256", "2:16: error: 256 is not a valid u8"},
      {"rir 1\nfn f() -> bool = 1", "2:18: error: expected bool, found i64"},
      {"rir 1\nfn f() { break }", "2:10: error: this is not inside a loop"},
      {"rir 1\nfn f(a: array<i64>) { a[0] = 1 }", "2:23: error: only an array in a `var`"},
      {"rir 1\ndata R { R(x: i64) }\nfn f(r: R) { r.x = 1 }",
       "3:14: error: only a value in a `var`"},
      {"rir 1\ndata R { R(x: i64) }\nfn f() { var r = R(1); r.y = 1 }",
       "3:26: error: R has no field `y`"},
      {"rir 1\nfn f(a: array<i64>) -> i64 = a[0, 1]", "2:30: error: array<i64> cannot be indexed"},
      {"rir 1\nextern fn f(s: str)", "2:13: error: say what the foreign function does"},
      {"rir 1\nextern fn f() = \"g(); evil\"", "2:17: error: this is not a C identifier"},
      {"rir 1\ndata List<T> { Nil }", "2:10: error: there are no type parameters: write `any`"},
      {"rir 1\nfn same<T>(x: T) -> T = x", "2:8: error: there are no type parameters"},
      {"rir 1\n#line 0 \"a.ml\"", "2:1: error: expected `#line LINE"},
      {"rir 1\n#line 9:1 \"a.ml\"\nfn f() -> i64 = x", "3:17: error: unknown name `x`"},
      {"rir 1\nfn f() {}\nfn f() {}", "3:4: error: `f` is declared twice"}};
  for (const auto& [text, error] : cases)
    EXPECT_THAT(Parse(text, "t").status().message(), HasSubstr(absl::StrCat("t:", error)));
}

TEST(Parser, ReportsAnErrorInEachDeclaration) {
  const auto errors = [](std::string_view text) {
    std::string places;
    const absl::Status status = Parse(text, "t").status();
    for (std::string_view line : absl::StrSplit(status.message(), '\n')) {
      if (line.starts_with("t:"))
        absl::StrAppend(&places, line.substr(2, line.find(": error") - 2), " ");
    }
    return places;
  };
  EXPECT_EQ(errors("rir 1\nfn a() -> i64 = x + y\nfn b() {}\nfn c() -> bool = 1"), "2:17 4:18 ");
  EXPECT_EQ(errors("rir 1\nfn a() { (1 }\nfn b() { a() }\nfn c( {}"), "2:13 4:7 ");
  EXPECT_EQ(errors("rir 1\ndata A { A(B) }\ndata C { C(D) }\nfn f() -> A = A(1)"), "2:12 3:12 ");
}

TEST(Parser, ALineDirectiveGivesTheAuthorsPositions) {
  const Module module = Parse(
                            "rir 1\n#line 40 \"a b.ml\" // counts on\nfn a() {}\n  fn b() {}\n"
                            "  #line 7:3\nfn c() {}\nfn d() {}\n#line default\nfn e() {}",
                            "t")
                            .value();
  std::vector<std::string> places;
  for (FuncId id : module.functions())
    places.push_back(module.sources.Describe(module[id].location));
  EXPECT_THAT(places, testing::ElementsAre("a b.ml:40:4", "a b.ml:41:6", "a b.ml:7:3", "a b.ml:7:3",
                                           "t:9:4"));
}

}  // namespace

}  // namespace reclaim

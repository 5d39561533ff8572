#include "reclaim/frontends/bril/bril.h"

#include <array>
#include <map>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/substitute.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "reclaim/backends/interpreter/interpreter.h"

namespace reclaim {
namespace {

using testing::HasSubstr;

std::string Result(std::string_view text, const std::map<std::string, std::string>& files = {}) {
  const BrilOptions options{{"lib"}, [&](const std::string& path) {
                              return files.contains(path) ? std::optional(files.at(path))
                                                          : std::nullopt;
                            }};
  const absl::StatusOr<Module> module = ParseBril(text, "t", options);
  if (!module.ok()) return std::string(module.status().message());
  const Outcome outcome = Interpret(*module).value();
  return outcome.output + outcome.message;
}

constexpr std::string_view kText = R"(# Größe
@main {
.top:
  id: int = const -9223372036854775808; one = const 1; x: float = const 2; tiny: float = const .1e-10; c: char = const '\n'; e: char = const 'é';
  p: ptr<int> = alloc one; store p id; back: int = load p; free p;
  bits: int = float2bits x; code: int = char2int c; less: bool = lt back one;
  br less .a .top;
.a:
  print back x tiny bits code e less;
})";
constexpr std::string_view kOutput =
    "-9223372036854775808 2.00000000000000000 9.99999999999999939e-12 4611686018427387904 10 é "
    "true\n";

TEST(Bril, ReadsTextWithAnyLineEnds) {
  EXPECT_EQ(Result(kText), kOutput);
  EXPECT_EQ(Result("\xEF\xBB\xBF" + absl::StrReplaceAll(kText, {{"\n", "\r\n"}, {"  ", "\t"}})),
            kOutput);
}

TEST(Bril, ReadsJsonWithExactIntegers) {
  EXPECT_EQ(
      Result(
          R"({"functions": [{"name": "main", "instrs": [{"op": "const", "dest": "a", "type": "int", "value": 9007199254740993}, {"label": "x"},
    {"op": "const", "dest": "n", "type": "int", "value": 1}, {"op": "alloc", "dest": "p", "type": {"ptr": "char"}, "args": ["n"]}, {"op": "print", "args": ["a"]}]}]})"),
      "9007199254740993\n");
  EXPECT_THAT(Result("{\"functions\": [{\"name\": \"main\", \"instrs\": [\n  {\"op\": \"jmp\", "
                     "\"labels\": [\"no\"]}]}]}"),
              HasSubstr("t:2:3: error: unknown label `.no`"));
  EXPECT_THAT(Result("{\"functions\": [\n}"), HasSubstr("t:2:1: error: bad JSON"));
  EXPECT_THAT(Result("{\"functions\": " + std::string(100000, '[')), HasSubstr("nests too deeply"));
}

TEST(Bril, SetAndGetSwapAndUndefCanOnlyBeCopied) {
  EXPECT_EQ(Result("@main { a: int = const 1; b: int = const 2; set a b; set b a; a: int = get; b: "
                   "int = get; print a b; }"),
            "2 1\n");
  EXPECT_EQ(Result("@main { u: int = undef; v: int = id u; print; print v; }"),
            "\n`v` is undefined");
}

TEST(Bril, ImportsBringTheirOwnCalleesAndMayFormCycles) {
  EXPECT_EQ(
      Result(
          R"(from "a.bril" import @main as @other; @helper { x: int = const 1; print x; } @main { call @other; call @helper; })",
          {{"lib/a.bril",
            R"(from "a.bril" import @helper as @again; @helper { x: int = const 2; print x; } @main { call @again; })"}}),
      "2\n1\n");
  EXPECT_THAT(Result(R"(from "none.bril" import @f;)"), HasSubstr("cannot find \"none.bril\""));
}

TEST(Bril, RefusesWhatIsIllFormedOrUnsupported) {
  const std::pair<const char*, const char*> cases[] = {
      {"speculate;", "speculation extension"},
      {"x: any = const 1;", "`any`"},
      {"x: int = const 1; x: bool = const true;", "two types"},
      {"x: int = add x;", "takes 2 arguments"},
      {"x: bool = const true; y: int = add x x;", "needs int here"},
      {"call @f;", "unknown function"},
      {"x: int = const 1.5;", "no constant of type int"},
      {"print y;", "unknown variable"},
      {"x: int = frob;", "unknown operation"},
      {"print", "expected `;`"}};
  for (const auto& [body, error] : cases)
    EXPECT_THAT(Result(absl::StrCat("@main {\n", body, "}")),
                testing::AllOf(HasSubstr("t:2:"), HasSubstr(error)));
}

TEST(Bril, NoTruncationCrashes) {
  for (size_t length = kText.find('@') + 1; length < kText.size(); ++length)
    EXPECT_THAT(Result(kText.substr(0, length)), HasSubstr(": error: "));
}

TEST(Bril, ANumberMayBeSpelledInAnyWayInBothForms) {
  constexpr const char* kRefused = "no constant";
  const std::array<const char*, 3> cases[] = {
      {"int", "1.0", "1\n"},
      {"int", "1e3", "1000\n"},
      {"int", "-2.50E+1", "-25\n"},
      {"int", "1200e-2", "12\n"},
      {"int", "-0", "0\n"},
      {"int", "-0.0e99", "0\n"},
      {"int", "0.001e3", "1\n"},
      {"int", "9007199254740993.0", "9007199254740993\n"},
      {"int", "-9.223372036854775808e18", "-9223372036854775808\n"},
      {"int", "9.223372036854775808e18", kRefused},
      {"int", "1e300", kRefused},
      {"int", "15e-1", kRefused},
      {"int", "1.00000000000000000001", kRefused},
      {"bool", "1", kRefused},
      {"float", "-0", "-0.00000000000000000\n"},
      {"float", "0", "0.00000000000000000\n"},
      {"float", "-0e0", "-0.00000000000000000\n"},
      {"float", "-3", "-3.00000000000000000\n"},
      {"float", "100000000000000000000", "1.00000000000000000e+20\n"}};
  for (const auto& [type, number, output] : cases) {
    for (
        const char* form :
        {"@main { x: $0 = const $1; print x; }",
         R"({"functions": [{"name": "main", "instrs": [{"op": "const", "dest": "x", "type": "$0", "value": $1}, {"op": "print", "args": ["x"]}]}]})"}) {
      const std::string result = Result(absl::Substitute(form, type, number));
      EXPECT_EQ(absl::StrContains(result, kRefused) ? kRefused : result, output) << number;
    }
  }
}

TEST(Bril, AnImportMayTakeAThousandSteps) {
  for (const int steps : {1000, 1001}) {
    std::map<std::string, std::string> files = {{absl::StrCat(steps), "@f { print; }"}};
    for (int i = 1; i < steps; ++i)
      files[absl::StrCat(i)] = absl::StrCat("from \"", i + 1, "\" import @f;");
    EXPECT_THAT(Result("from \"1\" import @f; @main { call @f; }", files),
                testing::MatchesRegex(steps == 1000 ? "\n" : ".*more than 1,000 steps.*"));
  }
}

}  // namespace

}  // namespace reclaim

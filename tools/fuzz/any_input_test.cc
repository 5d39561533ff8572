#include "reclaim/tools/fuzz/any_input.h"

#include <string>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "reclaim/frontends/bril/bril.h"
#include "reclaim/ir/text/parser.h"
#include "reclaim/ir/text/printer.h"

namespace reclaim {
namespace {

using testing::HasSubstr;

// What libFuzzer found.
TEST(AnyInput, AnOpaqueTypeNamedDataDeclaresNoConstructors) {
  constexpr char kText[] = "rir 1\nopaque data List { Nil }";
  EXPECT_EQ(TryAnyInput("rir", kText), absl::OkStatus());
  EXPECT_THAT(Parse(kText, "a.rir").status().message(), HasSubstr("a.rir:2:13: error"));
}

TEST(AnyInput, ANameOfDigitsStaysApartFromTheNameless) {
  constexpr char kJson[] = R"({"functions": [{"name": "main", "instrs": [
      {"label": "0"}, {"op": "const", "dest": "0", "type": "int", "value": 7},
      {"label": "_0"}, {"op": "id", "dest": "_0", "type": "int", "args": ["0"]},
      {"op": "print", "args": ["_0"]}]}]})";
  EXPECT_TRUE(ParseBril(kJson, "a.json").ok());
  EXPECT_EQ(TryAnyInput("json", kJson), absl::OkStatus());
  EXPECT_THAT(Print(Parse("rir 1 fn f(`1`: i64) -> i64 = `1` + 2").value()),
              HasSubstr("%1: i64 = add %_1, %0"));
}

TEST(AnyInput, EveryPrefixOfAProgramCompilesOrIsRefused) {
  const std::pair<const char*, std::string> programs[] = {
      {"rir", "rir 1 data L { N, C(i64, L) } fn main() { let p = alloc<L>(1); *p = C(1, N) }"},
      {"bril", "@main(n: int) { p: ptr<int> = alloc n; .l: store p n; free p; }"},
      {"json",
       R"({"functions":[{"name":"main","instrs":[{"op":"const","dest":"a","type":"int","value":1}]}]})"}};
  for (const auto& [extension, text] : programs) {
    for (size_t size = 0; size <= text.size(); ++size)
      EXPECT_EQ(TryAnyInput(extension, text.substr(0, size)), absl::OkStatus())
          << text.substr(0, size);
  }
}

TEST(AnyInput, ACommentEndsAtAnyEndOfLine) {
  for (const std::string end : {"\n", "\r\n", "\r"}) {
    EXPECT_TRUE(ParseBril("# a" + end + "@main {}", "a.bril").value().main.valid());
    EXPECT_TRUE(Parse("rir 1 // a" + end + "fn main() {}").value().main.valid());
    EXPECT_THAT(ParseBril("{" + end + "\"functions\": [}", "a.json").status().message(),
                HasSubstr("a.json:2:"));
  }
}

TEST(AnyInput, NestingHasALimit) {
  EXPECT_THAT(Parse("rir 1 fn main() = " + std::string(1'000'001, '(')).status().message(),
              HasSubstr("more than a million deep"));
}

}  // namespace

}  // namespace reclaim

#include "reclaim/ir/scheme.h"

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "reclaim/ir/text/printer.h"
#include "reclaim/tools/testing/trial.h"

namespace reclaim {
namespace {

std::string Declared(std::string_view scheme) {
  return absl::StrCat("extern fn f(a: owned any, b: owned any) -> any scheme \"", scheme, "\"");
}

TEST(Scheme, ListsEachTermBeforeThoseInsideIt) {
  const Module module = Load(Declared("(a -> [A]), # -> <$, _>"));
  std::string terms;
  for (const Scheme::Term& term : SchemeOf(module, module[FuncId(0)]).value_or(Scheme()).terms)
    absl::StrAppend(&terms, std::string(1, term.letter),
                    term.parent == kNoNode ? "" : absl::StrCat(term.parent, "."), term.position,
                    " ");
  EXPECT_EQ(terms, "(0 a0.0 [0.1 A2.0 #1 <2 $5.0 _5.1 ");
  EXPECT_THAT(Print(module), testing::HasSubstr(R"(scheme "(a -> [A]), # -> <$, _>")"));
  EXPECT_EQ(DenseName(module, module[FuncId(0)], kF64Type), "f_f64");
}

TEST(Scheme, MustBeWellFormedAndFitItsFunction) {
  for (const char* wrong :
       {"", "a -> a", "a, a ->", "a, a -> a, a", "a, a, -> a", "a, a -> a,", "a a -> a",
        "a, B -> a", "a, [a -> a", "a, [a, a] -> a", "a, [] -> a", "a, (a) -> a",
        "a, (a -> a -> a) -> a", "a, <a] -> a", "a -> a -> a", "a, a ~ a", "a, a -> a)"})
    EXPECT_THAT(Refusal(Declared(wrong)), testing::HasSubstr("test:1:17: error: a scheme needs"))
        << wrong;
}

}  // namespace
}  // namespace reclaim

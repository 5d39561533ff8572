#include "reclaim/ir/verifier.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "reclaim/ir/builder.h"
#include "reclaim/tools/testing/trial.h"

namespace reclaim {
namespace {

using testing::HasSubstr;

// `;` separates the lines of `body`.
std::string Fault(std::string_view stage, std::string_view body) {
  return Refusal(absl::StrCat("stage ", stage, "\nfn f(x: i64, c: bool, xs: List) {\n^entry:\n",
                              absl::StrReplaceAll(body, {{";", "\n"}}), "\n}"));
}

TEST(Verifier, ChecksStructureAndDominance) {
  EXPECT_EQ(Fault("open", "jump ^a(%x); ^a(%y: i64):; return"), "");
  EXPECT_THAT(Fault("open", "print %x"), HasSubstr("must end with its only terminator"));
  EXPECT_THAT(Fault("open", "jump ^entry"), HasSubstr("entry block"));
  EXPECT_THAT(
      Fault("open", "branch %c, ^a, ^b; ^a:; %y: i64 = neg %x; jump ^b; ^b:; print %y; return"),
      HasSubstr("not defined on every path"));
}

TEST(Verifier, ChecksTypes) {
  EXPECT_THAT(Fault("open", "%y: i64 = add %x, %c; return"),
              HasSubstr("takes (i64, i64), not (i64, bool)"));
  EXPECT_THAT(Fault("open", "jump ^a(%c); ^a(%y: i64):; return"), HasSubstr("must pass"));
  EXPECT_THAT(Fault("open", "match %xs, Nil: ^a; ^a:; return"), HasSubstr("every constructor"));
}

TEST(Verifier, HoldsAModuleToItsStage) {
  EXPECT_THAT(Fault("closed", "release %xs; return"), HasSubstr("explicit stage"));
  EXPECT_THAT(Fault("buffered", "%s: ptr<i64> = slot; return"),
              HasSubstr("cannot stand in the buffered"));
  EXPECT_THAT(Refusal("stage closed\nfn f(x: i64) { fn g() -> i64 = x }"), HasSubstr("open stage"));
}

TEST(Verifier, JumpsAndValuesStayInTheirFunction) {
  EXPECT_THAT(Refusal("fn f() {\n^entry:\ndefine @g\njump ^out\n^out:\nreturn\n}\nfn g() in @f "
                      "{\n^entry:\njump ^out\n}"),
              HasSubstr("has no block ^out"));
  EXPECT_THAT(Refusal("fn f(x: i64) {\n^entry:\nreturn\n}\nfn g() {\n^entry:\n%y: i64 = outer @f "
                      "%x\nreturn\n}"),
              HasSubstr("enclosing function"));
}

TEST(Builder, MakesAModuleThatVerifies) {
  Module module;
  Function fn({.name = module.Intern("next"), .results = {{kI64Type}}});
  const ValueId x = fn.AddParam(Function::kEntry, kI64Type);
  Builder build(module, fn);
  build.Return({build.Binary(Opcode::kAdd, x, build.Int(1))});
  module.AddFunction(std::move(fn));
  EXPECT_TRUE(Verify(module).ok());
}

}  // namespace

}  // namespace reclaim

#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/str_cat.h"
#include "gtest/gtest.h"
#include "reclaim/analysis/ownership_check.h"
#include "reclaim/ir/edit.h"
#include "reclaim/pipeline/passes.h"
#include "reclaim/pipeline/pipeline.h"
#include "reclaim/tools/testing/trial.h"

namespace reclaim {
namespace {

constexpr std::string_view kPrelude = R"(opaque H destructor "close"
  extern fn open(n: i64) -> H
  extern fn use(h: borrowed H)
  data Pair { Pair(h: H, n: i64) }
)";

std::string OutputOf(Module module, const std::vector<std::string>& disabled) {
  EXPECT_TRUE(
      RunPipeline(module, DefaultPipeline(module.stage, {.disabled = disabled}).value()).ok());
  EXPECT_EQ(CheckOwnership(module).message(), "");
  const auto foreign = [](std::string_view name, absl::Span<const ForeignValue> args,
                          std::string& output) {
    if (name != "open") absl::StrAppend(&output, name, args[0].bits, " ");
    return args[0];
  };
  const Outcome outcome = Interpret(module, {.foreign = foreign}).value();
  return outcome.output + outcome.message;
}

// With all passes, without each, and without any that can be left out.
void ExpectAlways(std::string_view text, std::string_view output) {
  const Module module = Load(absl::StrCat(kPrelude, text));
  EXPECT_EQ(OutputOf(module, {}), output);
  std::vector<std::string> all;
  for (const Pass& pass : AllPasses()) {
    if (pass.required) continue;
    EXPECT_EQ(OutputOf(module, {all.emplace_back(pass.name)}), output) << "without " << pass.name;
  }
  EXPECT_EQ(OutputOf(module, all), output);
}

TEST(Destructors, NoParameterOutlivesItsLastUse) {
  ExpectAlways(R"(fn from_array(a: array<H>) { use(a[0]); print("effect ") }
    fn from_cell(p: ptr<H>) { use(*p); print("effect ") }
    fn lent(h: borrowed H) { use(h); print("effect ") }
    export fn exported(h: borrowed H) { use(h); print("effect ") }
    fn main() { from_array([open(1)]); var h = open(2); from_cell(&h); lent(open(3)); exported(open(4)) })",
               "use1 close1 effect use2 close2 effect use3 close3 effect use4 close4 effect ");
}

TEST(Destructors, AUseCountsThoughAPassRemovesIt) {
  ExpectAlways(R"(fn ignore(h: H) {}
    fn main() {
      let p = Pair(open(1), 7); print("a "); print(p.n, " ")
      let h = open(2); print("b "); ignore(h)
      let k = open(3); print("c "); if 1 > 2 { use(k) }
      let m = open(4); let f = fn() { use(m) }; print("d "); let _ = f as any })",
               "a close1 7 b close2 c close3 d close4 ");
}

TEST(Destructors, AVariableHoldsItsValueOnlyWhileThatCanBeRead) {
  ExpectAlways(R"(fn main() { var h = open(1); use(h); print("a "); h = open(2); use(h) })",
               "use1 close1 a use2 close2 ");
}

TEST(Destructors, ATrapIsAnEffect) {
  ExpectAlways(R"(fn main() { let h = open(1); use(h); trap("end") })", "use1 close1 end");
  ExpectAlways(R"(fn ratio(p: Pair) -> i64 = 1 / p.n
    fn main() { println(ratio(Pair(open(1), 0))) })",
               "close1 division by zero");
  ExpectAlways(R"(fn fail() { trap("end") }
    fn main() { let h = open(1); print("a "); fail(); use(h) })",
               "a end");
}

TEST(Destructors, NoConstantIsMadeOfWhatHasOne) {
  ExpectAlways(R"(pure noinline fn make(n: i64) -> Pair = Pair(open(n), n)
    fn main() { for _ in 0..2 { use(make(1).h) } })",
               "use1 close1 use1 close1 ");
}

TEST(Destructors, ManyHandlesAcrossManyExitsTakeLinearCode) {
  constexpr int kCount = 300;
  std::string opens, exits, uses;
  for (int i = 0; i < kCount; ++i) {
    absl::StrAppend(&opens, "let h", i, " = open(", i, ")\n");
    absl::StrAppend(&exits, "if n == ", i, " { return }\n");
    absl::StrAppend(&uses, "use(h", i, ")\n");
  }
  EXPECT_LT(
      CountInstructions(
          Load(absl::StrCat(kPrelude, "fn main(n: i64) {\n", opens, exits, uses, "}"), Explicit())),
      30 * kCount);
}

}  // namespace

}  // namespace reclaim

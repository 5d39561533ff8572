#include "reclaim/pipeline/compile.h"

#include <set>

#include "absl/strings/str_replace.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "reclaim/backends/interpreter/interpreter.h"
#include "reclaim/ir/text/parser.h"
#include "reclaim/ir/text/printer.h"
#include "reclaim/pipeline/passes.h"
#include "reclaim/pipeline/pipeline.h"

namespace reclaim {
namespace {

using testing::HasSubstr;

constexpr char kProgram[] = R"(rir 1
  data Pair { Pair(a: i64, b: i64) }
  noinline fn split(n: i64) -> Pair = Pair(n / 10, n % 10)
  noinline fn ones(n: i64) -> array<i64> = fill(n, 1)
  fn main() { var sum = 0; for i in 0..100 { sum = sum + split(i).b }; println(sum, ones(2)[1]) })";

Outcome Compiled(const CompileOptions& options) {
  Module module = Parse(kProgram).value();
  EXPECT_EQ(Compile(module, options).message(), "");
  EXPECT_EQ(module.stage, Stage::kExplicit);
  return Interpret(module).value();
}

TEST(Compile, RunsTheOptionalPassesUnlessTheyAreDisabled) {
  const Outcome all = Compiled({}), fewer = Compiled({.disabled_passes = {"unbox-results"}});
  EXPECT_EQ(all.output, "4501\n");
  EXPECT_EQ(fewer.output, all.output);
  EXPECT_EQ(all.counters.allocations, 1);
  EXPECT_EQ(fewer.counters.allocations, 101);
}

TEST(Compile, RefusesWhatCannotBeDone) {
  const auto refusal = [](const CompileOptions& options) {
    Module module = Parse(kProgram).value();
    return std::string(Compile(module, options).message());
  };
  EXPECT_THAT(refusal({.disabled_passes = {"bufferize"}}), HasSubstr("cannot be disabled"));
  EXPECT_THAT(refusal({.disabled_passes = {"nothing"}}), HasSubstr("there is no pass"));
  EXPECT_THAT(refusal({.no_alloc = {"nobody"}}), HasSubstr("no such function"));
  EXPECT_THAT(refusal({.no_alloc = {"ones"}}), HasSubstr("cannot prove"));
}

TEST(Compile, WatchesACycleOrWarnsWhereTheProgramCountsForItself) {
  Module module = Parse(R"(rir 1
    data Node { End, Node(ptr<Node>) }
    fn tie(p: ptr<Node>) { *p = Node(p) }
    fn main() { tie(alloc<Node>(2)) })")
                      .value();
  std::vector<Diagnostic> warnings;
  EXPECT_TRUE(Compile(module, {.warnings = &warnings}).ok());
  EXPECT_THAT(warnings, testing::IsEmpty());

  Module unwatched = Parse(absl::StrReplaceAll(Print(module), {{"[cycle]", ""}})).value();
  EXPECT_TRUE(Compile(unwatched, {.warnings = &warnings}).ok());
  ASSERT_EQ(warnings.size(), 1);
  EXPECT_THAT(warnings[0].message, HasSubstr("cycle"));
}

TEST(Passes, EachRefusesExactlyTheStagesThatItDoesNotName) {
  for (const Pass& pass : AllPasses()) {
    for (const Stage stage : {Stage::kOpen, Stage::kClosed, Stage::kBuffered, Stage::kExplicit}) {
      Module module;
      module.stage = stage;
      EXPECT_EQ(pass.run(module, nullptr).ok(),
                pass.first_stage <= stage && stage <= pass.last_stage)
          << pass.name;
    }
  }
}

TEST(Passes, EachHasAPlaceInThePipelineAndTheTableIsSorted) {
  std::set<std::string_view> placed;
  const Pipeline pipeline = DefaultPipeline(Stage::kOpen, {true, true}).value();
  for (const PassGroup& group : pipeline) {
    for (const Pass& pass : group.passes) placed.insert(pass.name);
  }
  EXPECT_TRUE(std::ranges::equal(placed, AllPasses(), {}, {}, &Pass::name));
}

}  // namespace
}  // namespace reclaim

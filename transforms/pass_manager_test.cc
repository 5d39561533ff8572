#include "reclaim/transforms/pass_manager.h"

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "reclaim/tools/testing/trial.h"
#include "reclaim/transforms/bufferize.h"
#include "reclaim/transforms/convert_closures.h"
#include "reclaim/transforms/count_references.h"

namespace reclaim {
namespace {

using testing::HasSubstr;

TEST(PassManager, NamesThePassThatBreaksTheModule) {
  Module module = Load("fn main() { println(1) }");
  const Pass breaks{"breaks", "", [](Module& broken, Remarks*) {
                      broken[broken.main][Function::kEntry].insts.pop_back();
                      return Statistics();
                    }};
  const absl::Status status = RunPasses(module, {breaks}).status();
  EXPECT_TRUE(absl::IsInternal(status));
  EXPECT_THAT(status.message(), HasSubstr("after the pass `breaks`"));
}

TEST(PassManager, APassInTheWrongStageSaysWhatMustRunFirst) {
  EXPECT_THAT(Refusal("fn main() {}", {CountReferencesPass()}), HasSubstr("convert-closures"));
  EXPECT_THAT(Refusal("fn main() {}", {ConvertClosuresPass(), BufferizePass(),
                                       CountReferencesPass(), CountReferencesPass()}),
              HasSubstr("explicit"));
}

TEST(RunPasses, AFollowUpRunsOnlyAfterAChange) {
  const auto counting = [](int64_t count) {
    return [count](Module&, Remarks*) { return Statistics{{"changes", count}}; };
  };
  Module module;
  const std::vector<PassRecord> records =
      RunPasses(module, {{"idle", "", counting(0)},
                         {"skipped", "", counting(1), false, {"idle"}},
                         {"busy", "", counting(1)},
                         {"due", "", counting(0), false, {"idle", "busy"}},
                         {"skipped too", "", counting(0), false, {"skipped"}}})
          .value();
  ASSERT_EQ(records.size(), 3);
  EXPECT_EQ(records.back().name, "due");
}

TEST(RunPasses, AnIdlePassWaitsForAChange) {
  const Pass idle{.name = "idle",
                  .run = [](Module&, Remarks*) { return Statistics(); },
                  .waits_for_change = true};
  const Pass busy{.name = "busy",
                  .run = [](Module&, Remarks*) { return Statistics{{"changes", 1}}; },
                  .waits_for_change = true};
  Pass eager = idle;
  eager.waits_for_change = false;
  Module module;
  EXPECT_EQ(RunPasses(module, {idle, idle}).value().size(), 1);
  EXPECT_EQ(RunPasses(module, {idle, eager}).value().size(), 2);
  EXPECT_EQ(RunPasses(module, {idle, busy, busy, idle}).value().size(), 4);
}

TEST(RunPipeline, AGroupRunsUntilNothingChangesOrSaysThatItDidNot) {
  const auto run = [](int work, Remarks& remarks) {
    const Pass worker{"worker", "", [&](Module&, Remarks*) {
                        return Statistics{{"changes", work-- > 0 ? 1 : 0}};
                      }};
    const Pass follow_up{"follow-up",
                         "",
                         [](Module&, Remarks* said) {
                           SayLimit(said, {}, "again");
                           return Statistics{{"changes", 1}};
                         },
                         false,
                         {"worker"}};
    Module module;
    return RunPipeline(module, {{"group", {worker, follow_up}, 4}}, {.remarks = &remarks})
        .value()
        .size();
  };
  Remarks settled, cut_short;
  EXPECT_EQ(run(2, settled), 5);
  EXPECT_EQ(settled.size(), 1);
  EXPECT_EQ(run(9, cut_short), 8);
  ASSERT_EQ(cut_short.size(), 2);
  EXPECT_THAT(cut_short[1].message, HasSubstr("`group` still made changes in the last of its 4"));
}

TEST(RunPipeline, AGroupEndsWhenItsChangesLeaveNoLessWork) {
  const Pass busy{"busy", "", [](Module&, Remarks*) { return Statistics{{"changes", 1}}; }};
  const std::vector<size_t> left = {9, 7, 7, 1};
  size_t round = 0;
  Module module;
  Remarks remarks;
  const PassGroup group{"group", {busy}, 4, [&](const Module&) { return left[round++]; }};
  EXPECT_EQ(RunPipeline(module, {group}, {.remarks = &remarks}).value().size(), 3);
  EXPECT_TRUE(remarks.empty());
}

}  // namespace
}  // namespace reclaim

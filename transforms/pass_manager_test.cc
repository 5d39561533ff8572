#include "reclaim/transforms/pass_manager.h"

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "reclaim/tools/testing/trial.h"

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
  EXPECT_THAT(Refusal("fn main() {}", "count-references"), HasSubstr("convert-closures"));
  EXPECT_THAT(
      Refusal("fn main() {}", "convert-closures bufferize count-references count-references"),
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

}  // namespace
}  // namespace reclaim

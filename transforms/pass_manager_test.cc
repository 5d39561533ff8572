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

}  // namespace

}  // namespace reclaim

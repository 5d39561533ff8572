#include "reclaim/pipeline/faults.h"

#include <csignal>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "re2/re2.h"
#include "reclaim/ir/text/parser.h"
#include "reclaim/pipeline/pipeline.h"
#include "reclaim/system/files.h"

namespace reclaim {
namespace {

using testing::HasSubstr;

constexpr char kProgram[] = "rir 1 fn main(n: i64) { println(to_string(n)) }";

// The default pipeline, with `bug` as a pass before the last.
absl::Status RunWith(const std::function<void(Function&)>& bug) {
  Pipeline pipeline = DefaultPipeline(Stage::kOpen).value();
  std::vector<Pass>& passes = pipeline.back().passes;
  passes.insert(passes.end() - 1, {"buggy", "", [&bug](Module& module, Remarks*) {
                                     bug(module[module.main]);
                                     return Statistics{};
                                   }});
  Module module = Parse(kProgram).value();
  return RunPipeline(module, pipeline, {.verify_each = false, .before_each = WatchPass}).status();
}

TEST(Faults, TheFirstWrongPassIsNamedAndItsInputSaved) {
  const FaultScope scope({"build"});
  const std::function<void(Function&)> drop_releases = [](Function& fn) {
    std::erase_if(fn[Function::kEntry].insts,
                  [&](InstId id) { return fn[id].op == Opcode::kRelease; });
  };
  ASSERT_TRUE(RunWith(drop_releases).ok());
  const std::string said = scope.LeaveReproducer();
  std::string path;
  ASSERT_TRUE(RE2::FullMatch(said, "The pass `buggy` is at fault. To reproduce it: (.*)\n", &path))
      << said;
  const std::string saved = ReadFile(path).value();
  EXPECT_THAT(saved, testing::AllOf(HasSubstr("--passes=buggy"), HasSubstr("release %")));
  EXPECT_TRUE(Parse(saved).ok());
  std::filesystem::remove(path);
}

TEST(Faults, ACrashLeavesTheReproducerAndNothingElse) {
  const TemporaryFolder folder = TemporaryFolder::Create().value();
  const auto crash = [&] {
    setenv("TMPDIR", testing::TempDir().c_str(), 1);
    ReportCrashes();
    const FaultScope scope({"build", "a\nb.rir"});
    RunWith([](Function&) { raise(SIGSEGV); }).IgnoreError();
  };
  EXPECT_EXIT(crash(), testing::ExitedWithCode(70),
              "a crash in the pass `buggy`\nTo reproduce it: .*rir");
  EXPECT_FALSE(std::filesystem::exists(folder.path()));
  int reproducers = 0;
  for (const auto& entry : std::filesystem::directory_iterator(testing::TempDir())) {
    if (!entry.path().filename().string().starts_with("reclaim-fault-")) continue;
    ++reproducers;
    EXPECT_TRUE(Parse(ReadFile(entry.path()).value()).ok());
    std::filesystem::remove(entry.path());
  }
  EXPECT_EQ(reproducers, 1);
}

}  // namespace

}  // namespace reclaim

#include "reclaim/tools/lean_fuzz/campaign.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "reclaim/system/files.h"

namespace reclaim::lean_fuzz {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::Pair;

Process Shell(const std::string& script) { return {{"sh", "-c", script}}; }

// A compiler whose executable echoes its arguments, and then runs `script`.
Process Compiler(std::string_view name, std::string_view script = "") {
  return Shell(absl::StrCat("cat >", name, " <<'end'\n#!/bin/sh\necho \"$@\"\n", script,
                            "\nend\nchmod +x ", name));
}

// Runs seeds 1 to 7, as batches of four and three, with scripts that stand in for the tools.
class CampaignTest : public testing::Test {
 protected:
  std::map<Verdict, int> Verdicts() {
    told_.clear();
    const absl::StatusOr<CampaignReport> report =
        RunCampaign({.tools = tools_,
                     .programs = 7,
                     .batch = 4,
                     .jobs = 2,
                     .keep = keep_.path(),
                     .tell = [&](std::string_view text) { told_ += text; }});
    EXPECT_TRUE(report.ok()) << report.status();
    return report.value_or(CampaignReport()).verdicts;
  }

  void ExpectOnlySeed3(Verdict verdict) {
    EXPECT_THAT(Verdicts(), ElementsAre(Pair(Verdict::kAgrees, 6), Pair(verdict, 1)));
    EXPECT_THAT(told_, AllOf(HasSubstr("seed 3: "), HasSubstr("--seed=3 --programs=1 ")));
    EXPECT_THAT(ReadFile(keep_.path() / "seed-3/Top.lean").value_or(""),
                AllOf(HasSubstr(GenerateProgram(3).top), Not(HasSubstr("Seed4"))));
  }

  Tools tools_ = {Shell("true"), Compiler("by_lean"), Compiler("by_reclaim")};
  const TemporaryFolder keep_ = *TemporaryFolder::Create();
  std::string told_;
};

TEST_F(CampaignTest, EqualBuildsAgree) {
  EXPECT_THAT(Verdicts(), ElementsAre(Pair(Verdict::kAgrees, 7)));
  EXPECT_THAT(told_, HasSubstr("7 programs agree"));
  EXPECT_TRUE(std::filesystem::is_empty(keep_.path()));
}

TEST_F(CampaignTest, OutputErrorsAndStatusAreCompared) {
  for (const char* fault : {"echo more", "echo more >&2", "exit 1"}) {
    tools_.reclaim_build = Compiler("by_reclaim", absl::StrCat("[ $2 != 3.2 ] || ", fault));
    ExpectOnlySeed3(Verdict::kDiffers);
  }
}

TEST_F(CampaignTest, AFailedBuildIsTracedToItsSeed) {
  tools_.reclaim_build.words.back() += "; ! grep -q Seed3 Top.lean";
  ExpectOnlySeed3(Verdict::kReclaimFailsToBuild);
}

TEST_F(CampaignTest, WhatLeanRejectsDoesNotAgree) {
  tools_.lean = Shell("! grep -q Seed3 Top.lean");
  ExpectOnlySeed3(Verdict::kNoReference);
}

TEST_F(CampaignTest, TwoCrashesDoNotAgree) {
  tools_.leanc = Compiler("by_lean", "[ $1 != 3 ] || exit 139");
  tools_.reclaim_build = Compiler("by_reclaim", "[ $1 != 3 ] || exit 139");
  ExpectOnlySeed3(Verdict::kNoReference);
}

TEST_F(CampaignTest, AFaultThatNeedsOtherProgramsIsStillOne) {
  tools_.reclaim_build = Compiler("by_reclaim", "[ $1 != 3 ] || ! grep -q Seed1 Top.lean");
  EXPECT_THAT(Verdicts(), ElementsAre(Pair(Verdict::kAgrees, 6), Pair(Verdict::kDiffers, 1)));
  EXPECT_THAT(told_, HasSubstr("--seed=1 --programs=4 --batch=4"));

  tools_.reclaim_build = Compiler("by_reclaim");
  tools_.reclaim_build.words.back() += "; ! grep -q Seed1 Top.lean || ! grep -q Seed4 Top.lean";
  EXPECT_THAT(Verdicts(),
              ElementsAre(Pair(Verdict::kAgrees, 3), Pair(Verdict::kReclaimFailsToBuild, 4)));
}

}  // namespace
}  // namespace reclaim::lean_fuzz

#include "gtest/gtest.h"
#include "reclaim/ir/edit.h"
#include "reclaim/ir/text/parser.h"
#include "reclaim/tools/fuzz/campaign.h"
#include "reclaim/tools/fuzz/differential.h"
#include "reclaim/tools/fuzz/generator.h"
#include "reclaim/tools/fuzz/shrink.h"

namespace reclaim {
namespace {

TEST(Fuzz, GeneratedProgramsAgreeAcrossPassesAndMutantsAreRejected) {
  const absl::StatusOr<CampaignReport> report =
      RunCampaign({.programs = 150, .mutants_per_program = 3, .shrink = false});
  ASSERT_EQ(report.status().message(), "");
  EXPECT_LE(report->trapped, report->compared / 5);
  EXPECT_GT(report->with_destructors, report->compared / 5);
  EXPECT_GT(report->mutants.harmful, 50);
  for (const auto& [pass, count] : report->fired) EXPECT_GT(count, 0) << pass;
}

TEST(Fuzz, GeneratedProgramsAgreeNatively) {
  EXPECT_EQ(RunCampaign({.first_seed = 1000, .programs = 12, .native = true, .shrink = false})
                .status()
                .message(),
            "");
}

TEST(Fuzz, FindsAWrongPassAndShrinksTheProgram) {
  const Pass wrong{"wrong", "", [](Module& module, Remarks*) {
                     for (FuncId id : module.functions()) {
                       module[id].ForEachInst([](Inst& inst) {
                         inst.op = inst.op == Opcode::kMul ? Opcode::kAdd : inst.op;
                       });
                     }
                     return Statistics{{"changed", 1}};
                   }};
  const auto fails = [&](const Module& module) {
    return !CompareAcrossPasses(module, {{"wrong", {wrong}}}).ok();
  };
  const Module module = Parse(R"(rir 1 fn unused(s: str) -> str = s ++ s
    fn main() { var t = 0; for i in 0..9 { println(unused("a"), i); if i > 2 { t = t + i * 5 } }; println(t) })")
                            .value();
  ASSERT_TRUE(fails(module));
  const Module small = Shrink(module, fails);
  EXPECT_TRUE(fails(small));
  EXPECT_LT(CountInstructions(small), CountInstructions(module) * 2 / 3);
}

}  // namespace

}  // namespace reclaim

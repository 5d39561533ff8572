#include <cstdlib>
#include <fstream>
#include <iterator>
#include <string>
#include <vector>

#include "gtest/gtest.h"
#include "ir/module.h"
#include "reclaim/analysis/ownership_check.h"
#include "reclaim/backends/c/emit_c.h"
#include "reclaim/ir/builder.h"
#include "reclaim/ir/verifier.h"
#include "reclaim/transforms/bufferize.h"
#include "reclaim/transforms/convert_closures.h"
#include "reclaim/transforms/count_references.h"
#include "reclaim/transforms/pass_manager.h"

namespace {

// Each line is a string: its operands joined, or "x" if it has none. The last is printed.
reclaim::Module Lower(const consumer::Module& source) {
  reclaim::Module module;
  module.main = module.AddFunction(reclaim::Function({.name = module.Intern("main")}));
  reclaim::Builder builder(module, module[module.main]);
  std::vector<reclaim::ValueId> values;
  for (const consumer::Module::Line& line : source.lines) {
    reclaim::ValueId text = builder.String(line.operands.empty() ? "x" : "");
    for (int operand : line.operands)
      text = builder.Emit(reclaim::Opcode::kConcat, {text, values[operand]}, reclaim::kStrType);
    values.push_back(text);
  }
  builder.Emit(reclaim::Opcode::kPrint, {values.back()});
  builder.Return({});
  return module;
}

absl::StatusOr<reclaim::Statistics> Shout(reclaim::Module& module, reclaim::Remarks* /*remarks*/) {
  int64_t changed = 0;
  module[module.main].ForEachInst([&](reclaim::Inst& inst) {
    if (inst.op != reclaim::Opcode::kString || module[inst.text()] != "x") return;
    inst.symbol = module.Intern("X").index;
    ++changed;
  });
  return reclaim::Statistics{{"changed", changed}};
}

TEST(OwnCompiler, BuildsTransformsAndEmits) {
  reclaim::Module module = Lower({{{0, {}}, {1, {0, 0}}, {2, {1, 0, 1}}}});
  ASSERT_EQ(reclaim::Verify(module), absl::OkStatus());
  ASSERT_TRUE(reclaim::ConvertClosures(module).ok());
  EXPECT_TRUE(reclaim::RunPasses(module, {{"shout", "", Shout}}).value()[0].fired());
  ASSERT_TRUE(reclaim::Bufferize(module).ok());
  EXPECT_GT(reclaim::CountReferences(module).value().releases, 0);
  ASSERT_EQ(reclaim::CheckOwnership(module), absl::OkStatus());

  const std::string folder = testing::TempDir();
  std::ofstream(folder + "program.c") << reclaim::EmitC(module, {.stats = true}).value().source;
  // NOLINTNEXTLINE(bugprone-command-processor): the command is fixed text.
  ASSERT_EQ(std::system(R"(cd "$TEST_TMPDIR" && cc program.c -lm -pthread && ./a.out >said 2>&1)"),
            0);
  std::ifstream file(folder + "said");
  const std::string said(std::istreambuf_iterator<char>(file), {});
  EXPECT_TRUE(said.starts_with("XXXXX{")) << said;
  EXPECT_NE(said.find(R"("leaked":0)"), std::string::npos) << said;
}

// This test names no abseil target, so the macro can only have come through Reclaim's libraries.
TEST(OwnCompiler, ReclaimUsesOurAbseil) {
#ifndef CONSUMERS_OWN_ABSEIL
  FAIL();
#endif
}

}  // namespace

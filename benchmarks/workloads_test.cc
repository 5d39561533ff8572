#include <set>

#include "absl/strings/str_cat.h"
#include "gtest/gtest.h"
#include "reclaim/analysis/function_analyses.h"
#include "reclaim/analysis/ownership_check.h"
#include "reclaim/backends/interpreter/interpreter.h"
#include "reclaim/ir/text/parser.h"
#include "reclaim/pipeline/passes.h"
#include "reclaim/pipeline/pipeline.h"
#include "reclaim/system/files.h"

namespace reclaim {
namespace {

Module Compiled(std::string_view name) {
  Module module =
      Parse(ReadFile(absl::StrCat("benchmarks/workloads/", name, ".rir")).value()).value();
  RunPipeline(module, DefaultPipeline(Stage::kOpen).value()).value();
  EXPECT_EQ(CheckOwnership(module).message(), "");
  return module;
}

Outcome RunAt(std::string_view name, int size) {
  Outcome outcome = Interpret(Compiled(name), {{absl::StrCat(size)}}).value();
  EXPECT_EQ(outcome.counters.leaked, 0) << name;
  return outcome;
}

TEST(Workloads, GiveTheirAnswers) {
  EXPECT_EQ(RunAt("deriv", 4).output, "1 count: 6\n2 count: 22\n3 count: 90\n4 count: 420\ndone\n");
  EXPECT_EQ(RunAt("nqueens", 6).output, "4\n");
  EXPECT_EQ(RunAt("cfold", 10).output, "2386\n2386\n");
  EXPECT_EQ(RunAt("binarytrees", 6).output,
            "stretch tree of depth 7\t check: 255\n64\t trees of depth 4\t check: 1984\n16\t trees "
            "of depth 6\t check: 2032\n"
            "long lived tree of depth 6\t check: 127\n");
  EXPECT_EQ(RunAt("mergesort", 100).output, "589257342\n");
  EXPECT_EQ(RunAt("lu", 20).output, "4784\n");
}

TEST(Workloads, AnUnsharedTreeTakesOneNodePerKeyAndKeptVersionsForceCopies) {
  const Outcome unshared = RunAt("rbtree", 1000), kept = RunAt("rbtree-ck", 1000);
  EXPECT_EQ(unshared.output + kept.output, "100\n100\n");
  EXPECT_EQ(unshared.counters.allocations, 1000);
  EXPECT_GT(kept.counters.peak_bytes, 3 * 1000 * 32);
}

TEST(Workloads, ArrayKernelsAllocateOnceOrTwiceAndCountNothingInInnerLoops) {
  for (const char* name : {"stencil", "lu", "knapsack"})
    EXPECT_LE(RunAt(name, 7).counters.allocations, 2) << name;
  for (const char* name : {"stencil", "mergesort", "lu", "knapsack"}) {
    const Module module = Compiled(name);
    for (FuncId id : module.functions()) {
      FunctionAnalyses analyses(module[id]);
      const Loops& loops = analyses.loops();
      std::set<uint32_t> not_innermost = {kNoNode};
      for (BlockId block : module[id].blocks())
        not_innermost.insert(loops.IsHeader(block.index) ? loops.Enclosing(block.index) : kNoNode);
      module[id].ForEachInst([&](const Inst& inst) {
        const bool counts = inst.op == Opcode::kRetain || inst.op == Opcode::kRelease ||
                            inst.op == Opcode::kMakeUnique;
        EXPECT_TRUE(!counts || not_innermost.contains(loops.LoopOf(inst.block.index)))
            << name << " line " << inst.location.line;
      });
    }
  }
}

}  // namespace

}  // namespace reclaim

#include <filesystem>
#include <string>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "gtest/gtest.h"
#include "re2/re2.h"
#include "reclaim/analysis/ownership_check.h"
#include "reclaim/backends/interpreter/interpreter.h"
#include "reclaim/ir/text/parser.h"
#include "reclaim/pipeline/passes.h"
#include "reclaim/pipeline/pipeline.h"
#include "reclaim/system/files.h"

namespace reclaim {
namespace {

std::vector<std::string> Cases() {
  std::vector<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator("testdata/arrays"))
    names.push_back(entry.path().stem());
  std::ranges::sort(names);
  return names;
}

Module Compiled(const std::string& text, bool with_array_passes) {
  Module module = Parse(text).value();
  PipelineOptions options;
  if (!with_array_passes)
    options.disabled = {"hoist-allocations", "coalesce-arrays", "sink-allocations", "reuse-blocks",
                        "remove-bounds-checks"};
  EXPECT_EQ(RunPipeline(module, DefaultPipeline(Stage::kOpen, options).value()).status().message(),
            "");
  EXPECT_EQ(CheckOwnership(module).message(), "");
  return module;
}

int CountInExample(const Module& module, Opcode op) {
  int count = 0;
  module[module.FindFunction("example")].ForEachInst(
      [&](const Inst& inst) { count += inst.op == op ? 1 : 0; });
  return count;
}

class ArrayCase : public testing::TestWithParam<std::string> {
 protected:
  // Returns the outcomes with the passes and without.
  static std::pair<Outcome, Outcome> RunBothWays(const std::string& text) {
    const Outcome expected = Interpret(Parse(text).value()).value();
    std::pair both(Interpret(Compiled(text, true)).value(),
                   Interpret(Compiled(text, false)).value());
    for (const Outcome& outcome : {both.first, both.second}) {
      EXPECT_EQ(outcome.output, expected.output);
      EXPECT_EQ(outcome.message, expected.message);
      EXPECT_EQ(outcome.counters.leaked, 0);
    }
    EXPECT_EQ(expected.kind,
              GetParam() == "too-large" ? Outcome::Kind::kTrapped : Outcome::Kind::kExited);
    return both;
  }

  const std::string text_ = ReadFile("testdata/arrays/" + GetParam() + ".rir").value();
};

TEST_P(ArrayCase, BehavesTheSameAndCostsNoMore) {
  const auto [with, without] = RunBothWays(text_);
  EXPECT_LE(with.counters.peak_bytes, without.counters.peak_bytes);
  EXPECT_LE(with.counters.copied_bytes, without.counters.copied_bytes);
}

TEST_P(ArrayCase, LeavesSharedArgumentsUnchanged) {
  std::string text = text_.substr(0, text_.rfind('}')), name, rank;
  for (std::string_view rest = text_;
       RE2::FindAndConsume(&rest, R"(let (\w): array<i64,? ?(\d?)>)", &name, &rank);) {
    absl::StrAppend(&text, "  show", rank.empty() ? "1" : rank, "(", name, ")\n");
  }
  RunBothWays(text + "}\n");
}

TEST_P(ArrayCase, MeetsItsFigures) {
  const Module module = Compiled(text_, true);
  int most = 2;
  RE2::PartialMatch(text_, R"(Allocation instructions: at most (\d+))", &most);
  EXPECT_LE(CountInExample(module, Opcode::kBlank),
            most + (absl::StrContains(text_, "one for want of fusion") ? 1 : 0));
  EXPECT_GE(CountInExample(module, Opcode::kBlit),
            absl::StrContains(text_, "A copy must stay") ? 1 : 0);
}

INSTANTIATE_TEST_SUITE_P(All, ArrayCase, testing::ValuesIn(Cases()));

}  // namespace

}  // namespace reclaim

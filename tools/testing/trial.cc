#include "reclaim/tools/testing/trial.h"

#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "gtest/gtest.h"
#include "re2/re2.h"
#include "reclaim/analysis/ownership_check.h"
#include "reclaim/base/status.h"
#include "reclaim/ir/text/parser.h"
#include "reclaim/ir/text/printer.h"
#include "reclaim/tools/testing/lowering.h"
#include "reclaim/transforms/bufferize.h"
#include "reclaim/transforms/convert_closures.h"
#include "reclaim/transforms/count_references.h"
#include "reclaim/transforms/pass_manager.h"

namespace reclaim {
namespace {

absl::StatusOr<Module> TryLoad(std::string_view text, const Passes& passes) {
  const char* list = absl::StrContains(text, "data List")
                         ? ""
                         : "\ndata List { Nil, Cons(head: i64, tail: List) }";
  RECLAIM_ASSIGN_OR_RETURN(Module module, Parse(absl::StrCat("rir 1 ", text, list), "test"));
  RECLAIM_RETURN_IF_ERROR(RunPasses(module, passes).status());
  return module;
}

absl::Status Finish(Module module, const Module& original, Outcome& outcome) {
  std::vector<Pass> passes = {ConvertClosuresPass(), BufferizePass(), CountReferencesPass()};
  std::erase_if(passes, [&](const Pass& pass) { return pass.last_stage < module.stage; });
  RECLAIM_RETURN_IF_ERROR(RunPasses(module, passes).status());
  RECLAIM_RETURN_IF_ERROR(CheckOwnership(module));
  if (!module.main.valid()) return absl::OkStatus();
  RECLAIM_ASSIGN_OR_RETURN(outcome, Interpret(module));
  RECLAIM_ASSIGN_OR_RETURN(const Outcome expected, Interpret(original));
  EXPECT_NE(outcome.kind, Outcome::Kind::kFaulted) << outcome.message << "\n" << Print(module);
  EXPECT_EQ(outcome.counters.leaked, 0) << Print(module);
  // Where the original is undefined, a pass may give it a meaning.
  if (expected.kind == Outcome::Kind::kFaulted) return absl::OkStatus();
  EXPECT_EQ(outcome.output, expected.output) << Print(module);
  EXPECT_EQ(outcome.message, expected.message);
  return absl::OkStatus();
}

}  // namespace

Passes operator+(Passes first, const Passes& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Passes operator+(Passes first, const Pass& last) {
  first.push_back(last);
  return first;
}

Passes Closed() { return {ConvertClosuresPass(), PromoteSlots()}; }
Passes Buffered() { return Closed() + Straighten() + BufferizePass(); }
Passes Explicit() { return Buffered() + CountReferencesPass(); }

std::string Repeated(int count, std::string_view pattern, std::string_view separator) {
  std::string text;
  for (int i = 0; i < count; ++i)
    absl::StrAppend(&text, i == 0 ? "" : separator,
                    absl::StrReplaceAll(pattern, {{"#", absl::StrCat(i)}}));
  return text;
}

Module Load(std::string_view text, const Passes& passes) {
  absl::StatusOr<Module> module = TryLoad(text, passes);
  EXPECT_EQ(module.status().message(), "");
  return module.ok() ? *std::move(module) : Module();
}

std::string Refusal(std::string_view text, const Passes& passes) {
  return std::string(TryLoad(text, passes).status().message());
}

ValueId ValueNamed(const Module& module, std::string_view function, std::string_view name) {
  const Function& fn = module[module.FindFunction(function)];
  const LocalNames names(module, fn);
  for (ValueId value : fn.values()) {
    if (names[value] == absl::StrCat("%", name)) return value;
  }
  ADD_FAILURE() << "no %" << name << " in\n" << Print(module);
  return ValueId(0);
}

int64_t Trial::operator[](std::string_view statistic) const {
  for (const auto& [name, count] : statistics) {
    if (name == statistic) return count;
  }
  ADD_FAILURE() << "no statistic " << statistic;
  return -1;
}

int Trial::Count(std::string_view pattern, std::string_view function) const {
  std::string_view text = ir;
  if (!function.empty()) {
    const size_t start = text.find(absl::StrCat("fn ", function, "("));
    EXPECT_NE(start, std::string_view::npos) << "no function " << function << " in\n" << ir;
    text =
        start == std::string_view::npos ? "" : text.substr(start, text.find("\n}", start) - start);
  }
  const RE2 expression(pattern);
  int count = 0;
  while (RE2::FindAndConsume(&text, expression)) ++count;
  return count;
}

std::string Trial::Limits() const {
  std::string text;
  for (const Remark& remark : remarks) {
    if (remark.topic == Remark::Topic::kLimit) absl::StrAppend(&text, remark.message, "\n");
  }
  return text;
}

Trial Try(const Passes& before, const Passes& passes, std::string_view text) {
  Trial trial{Load(text, before)};
  const absl::StatusOr<std::vector<PassRecord>> records =
      RunPasses(trial.module, passes, {.remarks = &trial.remarks});
  trial.ir = Print(trial.module);
  EXPECT_EQ(records.status().message(), "") << trial.ir;
  if (!records.ok()) return trial;
  trial.statistics = records->back().statistics;
  EXPECT_EQ(Finish(trial.module, Load(text), trial.outcome).message(), "") << trial.ir;
  return trial;
}

}  // namespace reclaim

#include "reclaim/transforms/inline_calls.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "reclaim/analysis/call_graph.h"
#include "reclaim/analysis/function_analyses.h"
#include "reclaim/analysis/internal/frequencies.h"
#include "reclaim/analysis/internal/holdings.h"
#include "reclaim/base/status.h"
#include "reclaim/ir/builder.h"
#include "reclaim/ir/edit.h"

namespace reclaim {
namespace {

// In instructions. Past the first two, a call costs little beside its callee.
constexpr size_t kSmall = 24, kBonus = 40;
// A temporary array can be fused only where its loop and its reads are in one function.
constexpr size_t kArrayBonus = 160;
// These keep functions at a size that the C compiler is quick on.
constexpr size_t kOnlyCall = 800, kForced = 10'000;

// A function takes in no more copies of code that will not repeat. They gain nothing but what they
// show to other passes.
constexpr size_t kUnrepeated = 1600;

struct Summary {
  size_t cost = 0;
  bool builds_result = false;
  bool builds_array = false, reads_arrays = false;
  bool may_inline = false;
  bool has_dead_end = false, has_loop = false;
  // Where its results would meet, a recursion under a constructor could not become a loop.
  bool only_at_tail = false;
  // For each parameter, whether anything is done with it but to keep it in a cell, to return it, or
  // to pass it round a recursion.
  std::vector<bool> looks_at;
};

Summary Summarize(const Module& module, const Function& fn, FuncId id, const CallGraph& calls) {
  const bool is_recursive = calls.IsRecursive(id);
  IdMap<ValueId, bool> is_looked_at(fn.num_values());
  Summary summary{.may_inline = !fn.is_foreign() && fn.inlining != Inlining::kNever &&
                                !fn.no_alloc && !fn.no_copy};
  fn.ForEachInst([&](const Inst& inst) {
    // The caller may have an unfinished value of its own.
    if (inst.op == Opcode::kHole) summary.may_inline = false;
    if (IsCall(inst.op) && inst.function() == id) summary.may_inline = false;
    summary.only_at_tail |= is_recursive && !inst.edges.empty();
    summary.has_dead_end |= IsDeadEnd(inst.op);
    if (inst.op != Opcode::kConstruct && inst.op != Opcode::kReturn &&
        !(IsCall(inst.op) && calls.InSameComponent(id, inst.function())))
      ForEachUse(inst, [&](ValueId use) { is_looked_at[use] = true; });
    summary.cost += inst.op == Opcode::kConst || inst.op == Opcode::kJump
                        ? 0
                        : 1 + (inst.operands.size() + inst.edges.size()) / 8;
    for (size_t i = 0; inst.op == Opcode::kReturn && i < inst.operands.size(); ++i) {
      summary.builds_result |= fn.DefinedBy(inst.operands[i], Opcode::kClosure) != nullptr;
    }
  });
  summary.builds_array =
      HasAny(fn, {Opcode::kBlank}) && std::ranges::any_of(fn.results, [&](const Result& result) {
        return module.Is(result.type, TypeKind::kArray);
      });
  for (ValueId param : fn.params()) summary.looks_at.push_back(is_looked_at[param]);
  summary.reads_arrays = HasAny(fn, {Opcode::kIndex});
  summary.cost += fn.num_blocks() / 4 + fn.params().size() / 8;
  summary.has_loop = summary.may_inline && !FunctionAnalyses(fn).loops().empty();
  return summary;
}

bool IsOnlyCall(const CallGraph& calls, FuncId callee) {
  return calls.IsPrivate(callee) && calls.CallSites(callee).size() == 1;
}

void Hollow(Module& module, FuncId id) {
  const Function& whole = module[id];
  Function hollow(FunctionHeader{whole});
  for (ValueId param : whole.params())
    hollow[hollow.AddParam(Function::kEntry, whole.TypeOf(param))].convention =
        whole[param].convention;
  Builder(module, hollow).Emit(Opcode::kUnreachable, {});
  module[id] = std::move(hollow);
}

size_t Limit(const Module& module, const Function& caller, const Inst& call, const Summary& callee,
             const CallGraph& calls) {
  if (module[call.function()].inlining == Inlining::kAlways) return kForced;
  if (IsOnlyCall(calls, call.function())) return kOnlyCall;
  bool gains = callee.builds_result, may_fuse = callee.builds_array;
  for (size_t i = 0; i < call.operands.size(); ++i) {
    const ValueId argument = call.operands[i];
    const Inst* construct = caller.DefinedBy(argument, Opcode::kConstruct);
    gains |= caller.DefinedBy(argument, Opcode::kClosure) != nullptr ||
             (construct != nullptr && !construct->operands.empty() && callee.looks_at[i]);
    may_fuse |= callee.reads_arrays && module.Is(caller.TypeOf(argument), TypeKind::kArray) &&
                caller[argument].block != Function::kEntry;
  }
  return kSmall + (may_fuse ? kArrayBonus : gains ? kBonus : 0);
}

// Leaves the builder where the caller goes on.
void Inline(Builder& build, const Inst& call) {
  Module& module = build.module();
  Function& fn = build.function();
  const Function& callee = module[call.function()];
  const size_t first = fn.num_blocks();
  const BlockId entry = CloneBlocks(callee, fn);
  const size_t end = fn.num_blocks();
  for (ValueId param : fn[entry].params) fn[param].convention = {};
  build.location = call.location;
  build.Jump(entry, call.operands);
  if (call.op == Opcode::kCall) build.block = AddBlockForResults(fn, call);
  const bool relocates = module.sources.IsUsers(call.location);
  for (size_t index = first; index < end; ++index) {
    const BlockId block(index);
    for (InstId id : fn[block].insts) {
      if (relocates && !module.sources.IsUsers(fn[id].location)) fn[id].location = call.location;
    }
    if (call.op != Opcode::kCall) continue;
    if (IsTail(fn.Terminator(block).op)) DemoteTailCall(fn, block, callee.ResultTypes());
    Inst& terminator = fn.Terminator(block);
    if (terminator.op != Opcode::kReturn) continue;
    terminator.op = Opcode::kJump;
    terminator.edges = {{build.block, std::exchange(terminator.operands, {})}};
  }
}

int64_t InlineInto(Module& module, FuncId caller, const IdMap<FuncId, Summary>& summaries,
                   const CallGraph& calls, const Frequencies& frequencies,
                   const DestructorHolders& holders, Remarks* remarks) {
  Function& fn = module[caller];
  // What is live across a call would die on the way to the callee's trap, were that inlined.
  const bool minds_dead_ends = holders.OccurIn(fn);
  Builder build(module, fn);
  size_t allowance = 2 * kOnlyCall + 8 * CountInstructions(fn), unrepeated = kUnrepeated;
  int64_t inlined = 0;
  for (BlockId block : fn.blocks()) {
    for (InstId id : build.Reopen(block)) {
      const Inst& inst = fn[id];
      const Summary* callee = IsCall(inst.op) ? &summaries[inst.function()] : nullptr;
      if (callee == nullptr || !callee->may_inline ||
          (inst.op == Opcode::kCall &&
           (callee->only_at_tail || (minds_dead_ends && callee->has_dead_end)))) {
        build.Keep(id);
        continue;
      }
      const size_t limit = Limit(module, fn, inst, *callee, calls);
      const bool is_unrepeated_copy =
          limit < kOnlyCall && !callee->has_loop && !frequencies.Repeats(caller, block);
      if (callee->cost > std::min({allowance, limit, is_unrepeated_copy ? unrepeated : limit})) {
        if (remarks != nullptr && (callee->cost <= limit || limit >= kOnlyCall)) {
          SayLimit(remarks, inst.location, module.Describe(inst.function()), " is not inlined: ",
                   callee->cost <= limit
                       ? "its caller has grown enough"
                       : absl::StrCat("it has more than ", limit, " instructions"));
        }
        build.Keep(id);
        continue;
      }
      allowance -= callee->cost;
      if (is_unrepeated_copy) unrepeated -= callee->cost;
      Inline(build, inst);
      ++inlined;
      // A chain of such calls would otherwise leave a copy of itself in each link.
      if (callee->cost > kSmall + kArrayBonus && IsOnlyCall(calls, inst.function()) &&
          calls.CallSites(inst.function())[0].caller == caller &&
          calls.CallSites(inst.function())[0].inst == id)
        Hollow(module, inst.function());
    }
  }
  return inlined;
}

// Of a recursive group, the function by which it is entered comes last, and so takes in the others.
std::vector<FuncId> CalleesFirst(const Module& module, const CallGraph& calls) {
  const uint32_t root = module.num_functions();
  std::vector<FuncId> order = calls.BottomUp();
  std::vector<Arc> arcs;
  // The search tries the last arc first.
  for (FuncId id : order) {
    arcs.push_back({root, id.index});
    for (uint32_t callee : calls.callees()[id.index]) arcs.push_back({id.index, callee});
  }
  const DepthFirstSearch search(Digraph(root + 1, arcs), root);
  for (size_t i = 0; i < order.size(); ++i) order[i] = FuncId(search.postorder[i]);
  return order;
}

absl::StatusOr<InlineCallsStats> RunWithRemarks(Module& module, Remarks* remarks) {
  RECLAIM_RETURN_IF_ERROR(RequireStage(module, InlineCallsPass()));
  const CallGraph calls(module);
  const Frequencies frequencies(module, calls);
  IdMap<FuncId, Summary> summaries(module.num_functions());
  const DestructorHolders holders(module);
  InlineCallsStats stats;
  const auto may_inline = [&](uint32_t callee) { return summaries[FuncId(callee)].may_inline; };
  for (FuncId id : CalleesFirst(module, calls)) {
    if (std::ranges::any_of(calls.callees()[id.index], may_inline))
      stats.calls_inlined +=
          InlineInto(module, id, summaries, calls, frequencies, holders, remarks);
    if (!calls.CallSites(id).empty()) summaries[id] = Summarize(module, module[id], id, calls);
  }
  return stats;
}

}  // namespace

absl::StatusOr<InlineCallsStats> InlineCalls(Module& module) {
  return RunWithRemarks(module, nullptr);
}

Pass InlineCallsPass() {
  return DescribePass<InlineCallsStats>({.name = "inline-calls",
                                         .summary = "replaces calls by the bodies of their callees",
                                         .first_stage = Stage::kClosed,
                                         .last_stage = Stage::kClosed},
                                        RunWithRemarks,
                                        {{"calls_inlined", &InlineCallsStats::calls_inlined}});
}

}  // namespace reclaim

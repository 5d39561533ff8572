#include "reclaim/transforms/peel_base_cases.h"

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "reclaim/analysis/call_graph.h"
#include "reclaim/analysis/effects.h"
#include "reclaim/analysis/function_analyses.h"
#include "reclaim/base/status.h"
#include "reclaim/ir/builder.h"
#include "reclaim/ir/edit.h"

namespace reclaim {
namespace {

using enum Opcode;

// More instructions than this, apart from constants, cost about as much as the call.
constexpr int kMaxCost = 8;
// Of a walk, most of which may be for other ways.
constexpr size_t kMaxSteps = 64;
// A function with more recursive calls spends its time on choosing among them.
constexpr size_t kMaxCalls = 16;

// The way from the entry of a function to a `return`, without its jumps.
struct BaseCase {
  // It ends with the branch, whose edge `slot` leads on. A call runs it all again.
  std::vector<Inst> test;
  size_t slot = 0;
  // It ends with the `return`.
  std::vector<Inst> answer;
};

bool CanRepeat(const Function& fn, const Inst& inst) {
  if (HasTrait(inst.op, kIsArithmetic)) return LocalEffects(fn, inst) == kNoEffect;
  return inst.op == kConst || inst.op == kDim || inst.op == kLength || inst.op == kField ||
         inst.op == kString || inst.has(kConstant) ||
         (inst.op == kConstruct && inst.operands.empty());
}

// Follows straight code, in which each parameter of a block stands for its argument.
class Walk {
 public:
  explicit Walk(const Function& fn) : fn_(fn) {}

  std::optional<std::vector<Inst>> From(Edge edge, bool may_count) {
    std::vector<Inst> steps;
    Enter(edge);
    for (size_t next = 0, budget = kMaxSteps; budget-- > 0;) {
      Inst inst = fn_[fn_[edge.target].insts[next++]];
      ForEachUse(inst, [&](ValueId& use) { use = same_.contains(use) ? same_[use] : use; });
      if (inst.op == kJump) {
        Enter(edge = inst.edges[0]);
        next = 0;
        continue;
      }
      steps.push_back(inst);
      if (next == fn_[edge.target].insts.size()) return steps;
      if (!CanRepeat(fn_, inst) && !(may_count && (inst.op == kRetain || inst.op == kRelease)))
        break;
    }
    return std::nullopt;
  }

 private:
  void Enter(const Edge& edge) {
    for (size_t i = 0; i < edge.args.size(); ++i) same_[fn_[edge.target].params[i]] = edge.args[i];
  }

  const Function& fn_;
  absl::flat_hash_map<ValueId, ValueId> same_;
};

// Drops what only other ways need, and gives the cost of the rest.
int Prune(const Function& fn, std::vector<Inst>& steps, absl::flat_hash_set<ValueId>& used) {
  std::vector<Inst> kept;
  int cost = 0;
  for (size_t i = steps.size(); i-- > 0;) {
    if (CanRepeat(fn, steps[i]) && !used.contains(steps[i].result())) continue;
    used.insert(steps[i].operands.begin(), steps[i].operands.end());
    cost += steps[i].operands.empty() ? 0 : 1;
    kept.push_back(std::move(steps[i]));
  }
  steps.assign(kept.rbegin(), kept.rend());
  return cost;
}

std::optional<BaseCase> FindBaseCase(const Function& fn) {
  if (fn.inlining == Inlining::kNever || std::ranges::any_of(fn.results, [](const Result& result) {
        return result.borrowed_from >= 0;
      }))
    return std::nullopt;
  Walk walk(fn);
  std::optional<std::vector<Inst>> test = walk.From({Function::kEntry}, false);
  if (!test || test->back().op != kBranch) return std::nullopt;
  const std::vector<Edge>& edges = test->back().edges;
  for (size_t slot = 0; slot < edges.size(); ++slot) {
    std::optional<std::vector<Inst>> answer = Walk(walk).From(edges[slot], true);
    if (!answer || answer->back().op != kReturn) continue;
    BaseCase base{*test, slot, *std::move(answer)};
    absl::flat_hash_set<ValueId> used;
    const int cost = Prune(fn, base.answer, used);
    if (cost + Prune(fn, base.test, used) <= kMaxCost) return base;
  }
  return std::nullopt;
}

// The builder stands where the call stood, and is left after it.
void Peel(Builder& build, InstId id, const BaseCase& base) {
  Function& fn = build.function();
  Inst& call = fn[id];
  const Function& callee = build.module()[call.function()];
  absl::flat_hash_map<ValueId, ValueId> copies;
  for (size_t i = 0; i < call.operands.size(); ++i) copies[callee.params()[i]] = call.operands[i];
  const auto copy = [&](Inst inst) -> Inst& {
    const ValueList results = std::exchange(inst.results, {});
    for (ValueId& operand : inst.operands) operand = copies.at(operand);
    Inst& made = build.Add(std::move(inst), callee.TypesOf(results));
    for (size_t i = 0; i < results.size(); ++i) copies[results[i]] = made.results[i];
    return made;
  };
  const BlockId quick = fn.AddBlock(), slow = fn.AddBlock(), done = AddBlockForResults(fn, call);
  for (size_t i = 0; i < callee.results.size(); ++i)
    fn[call.results[i]].convention.unique = callee.results[i].unique;

  build.location = call.location;
  Inst* test = nullptr;
  for (const Inst& inst : base.test) test = &copy(inst);
  test->edges = {{slow}, {slow}};
  test->edges[base.slot].target = quick;

  build.block = quick;
  Inst* answer = nullptr;
  for (const Inst& inst : base.answer) answer = &copy(inst);
  answer->op = kJump;
  answer->edges = {{done, std::exchange(answer->operands, {})}};

  build.block = slow;
  Inst again = call;
  again.results.clear();
  build.Jump(done, build.Add(std::move(again), callee.ResultTypes()).results);
  build.block = done;
}

// The calls of its own recursion that a function waits for, if one run can make several.
std::vector<InstId> BranchingCalls(const Function& fn, FuncId id, const CallGraph& calls) {
  std::vector<InstId> found;

  for (BlockId block : fn.blocks()) {
    for (InstId inst : fn[block].insts) {
      if (fn[inst].op == kCall && calls.InSameComponent(id, fn[inst].function()))
        found.push_back(inst);
    }
  }
  if (found.empty() || found.size() > kMaxCalls) return {};
  FunctionAnalyses analyses(fn);
  const bool branches = std::ranges::any_of(found, [&](InstId call) {
    const uint32_t block = fn[call].block.index;
    return analyses.loops().Depth(block) > 0 || std::ranges::any_of(found, [&](InstId other) {
             return other != call && analyses.dominance().Dominates(block, fn[other].block.index);
           });
  });
  return branches ? found : std::vector<InstId>();
}

}  // namespace

absl::StatusOr<PeelBaseCasesStats> PeelBaseCases(Module& module) {
  RECLAIM_RETURN_IF_ERROR(RequireStage(module, PeelBaseCasesPass()));
  const CallGraph calls(module);
  IdMap<FuncId, std::optional<BaseCase>> bases(module.num_functions());
  for (FuncId id : module.functions()) {
    if (calls.IsRecursive(id)) bases[id] = FindBaseCase(module[id]);
  }
  PeelBaseCasesStats stats;
  for (FuncId id : module.functions()) {
    if (!calls.IsRecursive(id)) continue;
    Function& fn = module[id];
    Builder build(module, fn);
    for (InstId call : BranchingCalls(fn, id, calls)) {
      const Function& callee = module[fn[call].function()];
      const std::optional<BaseCase>& base = bases[fn[call].function()];
      if (!base || fn.TypesOf(fn[call].operands) != callee.TypesOf(callee.params())) continue;
      for (InstId inst : build.Reopen(fn[call].block))
        inst == call ? Peel(build, call, *base) : build.Keep(inst);
      ++stats.calls_peeled;
    }
  }
  return stats;
}

Pass PeelBaseCasesPass() {
  return DescribePass<PeelBaseCasesStats>(
      {.name = "peel-base-cases",
       .summary = "tests for the end of a recursion before the call",
       .first_stage = Stage::kExplicit,
       .last_stage = Stage::kExplicit},
      PeelBaseCases, {{"calls_peeled", &PeelBaseCasesStats::calls_peeled}});
}

}  // namespace reclaim

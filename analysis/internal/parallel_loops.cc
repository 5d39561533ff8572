#include "reclaim/analysis/internal/parallel_loops.h"

#include <algorithm>
#include <optional>
#include <string>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "reclaim/analysis/call_graph.h"
#include "reclaim/analysis/internal/array_producers.h"
#include "reclaim/analysis/internal/counted_loops.h"
#include "reclaim/analysis/shapes.h"
#include "reclaim/ir/views.h"

namespace reclaim {
namespace {

constexpr size_t kMaxBlocks = 400, kMaxTotals = 8;
// A guess, for the cost.
constexpr int64_t kRoundsOfInnerLoop = 16, kMaxCost = 1 << 20;

// By function: the cost of a call, or nothing if it must not run beside others.
using CallCosts = IdMap<FuncId, std::optional<int64_t>>;

bool IsOfScalars(const Module& module, TypeId type) {
  return module.Is(type, TypeKind::kArray) && IsScalar(module[type].element);
}

// Why no thread may run `inst` beside others, or nothing. What it writes to is not judged here.
std::string_view Hindrance(const Module& module, const Function& fn, const Inst& inst,
                           const CallCosts& calls) {
  using enum Opcode;
  if (IsCall(inst.op))
    return calls[inst.function()]
               ? ""
               : "it calls a function that has an effect, counts references or is recursive";
  if (inst.op == kRetain ||
      (IsArrayOp(inst.op) && inst.op != kSize && inst.op != kDim && !IsView(inst.op) &&
       !IsOfScalars(module, fn.TypeOf(inst.op == kBlank ? inst.result() : inst.operands[0]))))
    return "it counts a reference that other rounds may share";
  if (inst.op == kRelease || inst.op == kConstruct)
    return inst.operands.empty() ||
                   IsOfScalars(module,
                               fn.TypeOf(inst.op == kRelease ? inst.operands[0] : inst.result()))
               ? ""
               : "it makes or frees an object";
  if (Info(inst.op).family == Family::kScalar || IsArrayOp(inst.op) || inst.op == kField ||
      inst.op == kLength || inst.op == kByteAt || (IsTerminator(inst.op) && !IsApply(inst.op)))
    return "";
  return (Info(inst.op).effects & kDoesIo) != 0 && inst.op != kGlobal && !IsApply(inst.op)
             ? "it has input or output"
             : "it uses mutable memory, a closure, a global or an exception, or makes an object";
}

int64_t CostAt(const Function& fn, const Inst& inst, uint32_t depth, const CallCosts& calls) {
  int64_t cost = IsCall(inst.op)             ? *calls[inst.function()]
                 : inst.op == Opcode::kWrite ? 1
                                             : CostOf(fn, inst);
  for (; depth > 0 && cost < kMaxCost; --depth) cost *= kRoundsOfInnerLoop;
  return std::min(cost, kMaxCost);
}

CallCosts FindCallCosts(const Module& module) {
  constexpr int64_t kCostOfForeignCall = 30;
  const CallGraph graph(module);
  CallCosts costs(module.num_functions());
  for (FuncId id : graph.BottomUp()) {
    const Function& fn = module[id];
    const auto is_scalar = [&](ValueId param) { return IsScalar(fn.TypeOf(param)); };
    if (fn.is_foreign()) {
      if (fn.pure && !fn.calls_back && std::ranges::all_of(fn.params(), is_scalar) &&
          std::ranges::all_of(fn.ResultTypes(), IsScalar))
        costs[id] = kCostOfForeignCall;
      continue;
    }
    bool is_safe = !graph.IsRecursive(id) && std::ranges::none_of(fn.params(), [&](ValueId param) {
      return fn[param].convention.unique && fn[param].convention.borrowed;
    });
    fn.ForEachInst(
        [&](const Inst& inst) { is_safe = is_safe && Hindrance(module, fn, inst, costs).empty(); });
    if (!is_safe) continue;
    FunctionAnalyses analyses(fn);
    int64_t cost = 0;
    fn.ForEachInst([&](const Inst& inst) {
      cost += CostAt(fn, inst, analyses.loops().Depth(inst.block.index), costs);
    });
    costs[id] = std::min(cost, kMaxCost);
  }
  return costs;
}

class Judge {
 public:
  Judge(const Module& module, const Function& fn, const CallCosts& calls)
      : module_(module),
        fn_(fn),
        calls_(calls),
        analyses_(fn),
        loops_(fn, analyses_),
        roots_(fn.num_values()) {
    for (ValueId value : fn.values()) roots_[value] = value;
    for (BlockId block : loops_.order()) {
      for (ValueId param : fn[block].params) {
        if (fn[param].owner.valid()) roots_[param] = roots_[fn[param].owner];
      }
      for (InstId id : fn[block].insts) {
        const Inst& inst = fn[id];
        if (IsView(inst.op)) roots_[inst.result()] = roots_[inst.operands[0]];
      }
    }
  }

  std::vector<ParallelLoop> Run(Remarks* remarks) {
    std::vector<ParallelLoop> found;
    const Loops& loops = analyses_.loops();
    if (std::ranges::any_of(loops_.order(),
                            [&](BlockId block) { return loops.IsIrreducible(block.index); }))
      return found;
    for (BlockId header : loops_.order()) {
      if (!loops.IsHeader(header.index) ||
          (!found.empty() && loops_.Contains(found.back().blocks[0], header)))
        continue;
      ParallelLoop loop;
      const std::optional<Note> refusal = Refusal(header, loop);
      if (!refusal) found.push_back(std::move(loop));
      if (remarks == nullptr) continue;
      Remark& remark = remarks->emplace_back(Remark{
          refusal ? Remark::Kind::kMissed : Remark::Kind::kApplied, fn_.Terminator(header).location,
          refusal ? "this loop stays sequential"
                  : "this loop runs on all cores when it is long enough"});
      if (refusal) remark.notes.push_back(*refusal);
    }
    return found;
  }

 private:
  std::optional<Note> Refusal(BlockId header, ParallelLoop& loop) {
    const Inst& branch = fn_.Terminator(header);
    const absl::Span<const BlockId> blocks = loops_.Blocks(header);
    if (blocks.size() > kMaxBlocks) return Note{branch.location, "it is too long"};
    if (!Counts(header)) return Note{branch.location, "it does not count up to a fixed limit"};
    const ValueList& tested = fn_[fn_[branch.operands[0]].inst].operands;
    loop = {{blocks.begin(), blocks.end()}, tested[0], tested[1]};
    for (ValueId param : fn_[header].params) {
      if (param == loop.counter) continue;
      const std::optional<Opcode> op =
          loop.totals.size() < kMaxTotals ? loops_.FoldInto(param) : std::nullopt;
      if (!op) return Note{branch.location, "each round needs a value from the one before"};
      loop.totals.emplace_back(param, *op);
    }
    absl::flat_hash_set<ValueId> seen;
    for (BlockId block : blocks) {
      for (InstId id : fn_[block].insts) {
        const Inst& inst = fn_[id];
        if (const std::string_view why = Hindrance(module_, fn_, inst, calls_); !why.empty())
          return Note{inst.location, std::string(why)};
        if (block != header && std::ranges::any_of(inst.edges, [&](const Edge& edge) {
              return !loops_.Contains(header, edge.target) && !LeadsToTrap(fn_, edge);
            }))
          return Note{inst.location, "it may end early"};
        loop.cost += CostAt(
            fn_, inst, analyses_.loops().Depth(block.index) - analyses_.loops().Depth(header.index),
            calls_);
        ForEachUse(inst, [&](ValueId value) {
          if (!loops_.Contains(header, fn_.BlockOf(value)) && seen.insert(value).second)
            loop.captured.push_back(value);
        });
      }
    }
    return Conflict(header, loop.counter);
  }

  bool Counts(BlockId header) {
    const Inst& branch = fn_.Terminator(header);
    const Inst* test =
        branch.op == Opcode::kBranch ? fn_.DefinedBy(branch.operands[0], Opcode::kLt) : nullptr;
    if (test == nullptr || fn_[test->operands[0]].block != header ||
        fn_.TypeOf(test->operands[0]) != kI64Type ||
        loops_.Contains(header, fn_.BlockOf(test->operands[1])) ||
        !loops_.Contains(header, branch.edges[0].target) ||
        loops_.Contains(header, branch.edges[1].target))
      return false;
    for (InstId id : fn_[header].insts) {
      if (Info(fn_[id].op).effects != kNoEffect ||
          (Info(fn_[id].op).family != Family::kScalar && !IsTerminator(fn_[id].op)))
        return false;
    }
    const size_t position =
        std::ranges::find(fn_[header].params, test->operands[0]) - fn_[header].params.begin();
    for (uint32_t from : analyses_.flow().predecessors()[header.index]) {
      for (const Edge& edge : fn_.Edges(BlockId(from))) {
        if (edge.target != header || !loops_.Contains(header, BlockId(from))) continue;
        const Inst* next = fn_.DefinedBy(edge.args[position], Opcode::kAdd);
        if (next == nullptr || next->operands[0] != test->operands[0] ||
            !IsInteger(fn_, next->operands[1], 1))
          return false;
      }
    }
    return true;
  }

  // Of each block that the loop writes to, it may use one view, and of that only the part that its
  // counter picks first.
  std::optional<Note> Conflict(BlockId header, ValueId counter) const {
    absl::flat_hash_map<ValueId, ValueId> only_view;
    for (BlockId block : loops_.Blocks(header)) {
      for (InstId id : fn_[block].insts) {
        if (fn_[id].op != Opcode::kWrite && fn_[id].op != Opcode::kBlit) continue;
        const ValueId root = roots_[fn_[id].operands[0]];
        if (!loops_.Contains(header, fn_.BlockOf(root))) only_view[root] = {};
        // A parameter that borrows from the caller has no known root.
        if (fn_[root].convention.borrowed && fn_[root].block != Function::kEntry)
          return Note{fn_[id].location, "it is not known what this writes to"};
      }
    }
    for (BlockId block : loops_.Blocks(header)) {
      for (InstId id : fn_[block].insts) {
        const Inst& inst = fn_[id];
        bool conflicts = false;
        ForEachUse(inst, [&](ValueId array) {
          const auto view = only_view.find(roots_[array]);
          if (view == only_view.end() || loops_.Contains(header, fn_.BlockOf(array)) ||
              inst.op == Opcode::kDim)
            return;
          const bool picks = (inst.op == Opcode::kIndex || inst.op == Opcode::kWrite ||
                              inst.op == Opcode::kSlice || inst.op == Opcode::kWindow) &&
                             AsSelection(inst).Picks(0) && inst.operands[1] == counter;
          conflicts |= !picks || (view->second.valid() && view->second != array);
          view->second = array;
        });
        if (conflicts)
          return Note{inst.location, "another round may write what this one uses here"};
      }
    }
    return std::nullopt;
  }

  const Module& module_;
  const Function& fn_;
  const CallCosts& calls_;
  FunctionAnalyses analyses_;
  const CountedLoops loops_;
  IdMap<ValueId, ValueId> roots_;
};

}  // namespace

IdMap<FuncId, std::vector<ParallelLoop>> FindParallelLoops(const Module& module, Remarks* remarks) {
  IdMap<FuncId, std::vector<ParallelLoop>> loops(module.num_functions());
  const CallCosts calls = FindCallCosts(module);
  for (FuncId id : module.functions()) {
    if (!module[id].is_foreign() && HasArrays(module, module[id]))
      loops[id] = Judge(module, module[id], calls).Run(remarks);
  }
  return loops;
}

}  // namespace reclaim

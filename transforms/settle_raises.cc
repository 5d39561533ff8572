#include "reclaim/transforms/settle_raises.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "reclaim/base/status.h"
#include "reclaim/ir/builder.h"
#include "reclaim/ir/edit.h"

namespace reclaim {
namespace {

// The test that ends the block, if nothing can change the answer in between.
bool BranchesOnRaising(const Function& fn, BlockId block) {
  const std::vector<InstId>& insts = fn[block].insts;
  if (insts.size() < 2 || fn[insts.back()].op != Opcode::kBranch) return false;
  const Inst& test = fn[insts[insts.size() - 2]];
  return test.op == Opcode::kRaising && test.result() == fn[insts.back()].operands[0];
}

// Nodes are the functions, the types of closures, and last `raise` itself.
class Raisers {
 public:
  explicit Raisers(const Module& module)
      : module_(module), raise_(module.num_functions() + module.num_types()) {
    for (FuncId id : module.functions()) Describe(id);
    can_raise_ = ReachableFrom(Digraph(raise_ + 1, arcs_), {raise_});
  }

  bool CanRaise(const Function& fn, const Inst& inst) const {
    const uint32_t source = SourceOf(fn, inst);
    return source != kNoNode && can_raise_[source];
  }

 private:
  uint32_t NodeOf(TypeId closure) const { return module_.num_functions() + closure.index; }
  uint32_t SourceOf(const Function& fn, const Inst& inst) const {
    if (IsCall(inst.op)) return inst.function().index;
    if (IsApply(inst.op)) return NodeOf(fn.TypeOf(inst.operands[0]));
    return inst.op == Opcode::kRaise ? raise_ : kNoNode;
  }

  void Describe(FuncId id) {
    const Function& fn = module_[id];
    // Backwards from the returns, along the ways of an exception in flight.
    const uint32_t exit = fn.num_blocks();
    std::vector<Arc> ways;
    for (BlockId block : fn.blocks()) {
      if (fn[block].insts.empty()) continue;
      if (fn.Edges(block).empty() && !IsDeadEnd(fn.Terminator(block).op))
        ways.push_back({exit, block.index});
      for (const Edge& edge :
           fn.Edges(block).first(BranchesOnRaising(fn, block) ? 1 : fn.Edges(block).size())) {
        if (std::ranges::none_of(fn[edge.target].insts,
                                 [&](InstId inst) { return fn[inst].op == Opcode::kCatch; }))
          ways.push_back({edge.target.index, block.index});
      }
    }
    const std::vector<bool> leaves_from_end = ReachableFrom(Digraph(exit + 1, ways), {exit});
    fn.ForEachInst([&](const Inst& inst) {
      if (inst.op == Opcode::kClosure)
        arcs_.push_back({inst.function().index, NodeOf(fn.TypeOf(inst.result()))});
      if (SourceOf(fn, inst) != kNoNode && leaves_from_end[inst.block.index])
        arcs_.push_back({SourceOf(fn, inst), id.index});
    });
  }

  const Module& module_;
  const uint32_t raise_;
  std::vector<Arc> arcs_;
  std::vector<bool> can_raise_;
};

// What may be the case, as a set.
using State = uint8_t;
constexpr State kCalm = 1, kInFlight = 2, kEither = kCalm | kInFlight;

class Settler {
 public:
  Settler(Module& module, Function& function, const Raisers& raisers, SettleRaisesStats& stats)
      : fn_(function),
        raisers_(raisers),
        stats_(stats),
        build_(module, function),
        on_entry_(function.num_blocks()),
        ways_in_(function.num_blocks()) {}

  void Run() && {
    Solve();
    for (BlockId block : fn_.blocks()) {
      const State state = AtEnd(block);
      for (size_t slot = 0; slot < fn_.Edges(block).size(); ++slot)
        ways_in_[fn_.Edges(block)[slot].target].push_back(
            {block, slot, OnEdge(block, slot, state)});
    }
    std::vector<InstId> moved;
    for (BlockId block : fn_.blocks()) Decide(block, moved);
    for (InstId test : moved) MoveToWaysIn(test);
  }

 private:
  struct WayIn {
    BlockId from;
    size_t slot;
    State state;
  };

  bool Changes(const Inst& inst) const {
    return inst.op == Opcode::kCatch || raisers_.CanRaise(fn_, inst);
  }
  State After(const Inst& inst, State state) const {
    if (!Changes(inst) || state == 0) return state;
    return inst.op == Opcode::kCatch ? kCalm : inst.op == Opcode::kRaise ? kInFlight : kEither;
  }
  State AtEnd(BlockId block) const {
    State state = on_entry_[block];
    for (InstId id : fn_[block].insts) state = After(fn_[id], state);
    return state;
  }
  State OnEdge(BlockId block, size_t slot, State at_end) const {
    return BranchesOnRaising(fn_, block) ? at_end & (slot == 0 ? kInFlight : kCalm) : at_end;
  }

  void Solve() {
    on_entry_[Function::kEntry] = kCalm;
    for (std::vector<BlockId> work = {Function::kEntry}; !work.empty();) {
      const BlockId block = work.back();
      work.pop_back();
      const State at_end = AtEnd(block);
      for (size_t slot = 0; slot < fn_.Edges(block).size(); ++slot) {
        const BlockId target = fn_.Edges(block)[slot].target;
        const State joined = on_entry_[target] | OnEdge(block, slot, at_end);
        if (std::exchange(on_entry_[target], joined) != joined) work.push_back(target);
      }
    }
  }

  void Decide(BlockId block, std::vector<InstId>& moved) {
    State state = on_entry_[block];
    bool may_move = std::ranges::any_of(ways_in_[block], [](const WayIn& way) {
      return way.state == kCalm || way.state == kInFlight;
    });
    for (InstId id : fn_[block].insts) {
      Inst& inst = fn_[id];
      state = After(inst, state);
      may_move &= !Changes(inst);
      if (inst.op != Opcode::kRaising) continue;
      if (state == kEither) {
        if (std::exchange(may_move, false)) moved.push_back(id);
        continue;
      }
      inst = {.op = Opcode::kConst,
              .bits = state == kInFlight ? 1U : 0U,
              .location = inst.location,
              .results = inst.results,
              .block = block};
      ++stats_.tests_decided;
    }
  }

  void MoveToWaysIn(InstId test) {
    const BlockId block = fn_[test].block;
    const ValueId answer = fn_[test].result();
    std::erase(fn_[block].insts, test);
    fn_[answer] = {.type = kBoolType, .block = block};
    fn_[block].params.push_back(answer);
    build_.location = fn_[test].location;
    for (const WayIn& way : ways_in_[block]) {
      build_.block = SplitEdge(fn_, way.from, way.slot);
      const InstId jump = build_.Reopen(build_.block)[0];
      fn_[jump].edges[0].args.push_back(way.state == kEither
                                            ? build_.Emit(Opcode::kRaising, {}, kBoolType)
                                            : build_.Bool(way.state == kInFlight));
      build_.Keep(jump);
    }
    ++stats_.tests_moved;
  }

  Function& fn_;
  const Raisers& raisers_;
  SettleRaisesStats& stats_;
  Builder build_;
  IdMap<BlockId, State> on_entry_;
  IdMap<BlockId, std::vector<WayIn>> ways_in_;
};

}  // namespace

absl::StatusOr<SettleRaisesStats> SettleRaises(Module& module) {
  RECLAIM_RETURN_IF_ERROR(RequireStage(module, SettleRaisesPass()));
  SettleRaisesStats stats;
  const std::vector<FuncId> functions = FunctionsWith(module, Opcode::kRaising);
  if (functions.empty()) return stats;
  RemoveUnreachableCode(module);
  const Raisers raisers(module);
  for (FuncId id : functions) Settler(module, module[id], raisers, stats).Run();
  return stats;
}

Pass SettleRaisesPass() {
  return DescribePass<SettleRaisesStats>(
      {.name = "settle-raises",
       .summary = "tests for an exception only where one can be in flight",
       .first_stage = Stage::kClosed,
       .last_stage = Stage::kClosed},
      SettleRaises,
      {{"tests_decided", &SettleRaisesStats::tests_decided},
       {"tests_moved", &SettleRaisesStats::tests_moved}});
}

}  // namespace reclaim

#include "reclaim/analysis/placement.h"

#include <algorithm>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "reclaim/analysis/effects.h"
#include "reclaim/analysis/internal/borrows.h"
#include "reclaim/analysis/internal/clean_up_chains.h"
#include "reclaim/ir/edit.h"
#include "reclaim/ir/ownership.h"

namespace reclaim {
namespace {

using Edit = OwnershipEdits::Edit;
using Kind = Borrows::Kind;
using Set = SharedSets::Set;

// One walk over the dominator tree. A *part* is borrowed while its *anchor* is live, and owned from
// where that dies; so liveness alone says who owns what at any point.
//
// A *frugal* walk retains each part at once, and shares clean-up code. It is the fallback for when
// the plain walk exceeds its budget.
class Placer {
 public:
  Placer(const Module& module, const Function& function, FunctionAnalyses& analyses,
         const Borrows& borrows, Liveness& live, bool frugal)
      : module_(module),
        fn_(function),
        flow_(analyses.flow()),
        dominance_(analyses.dominance()),
        borrows_(borrows),
        live_(live),
        frugal_(frugal),
        state_(function.num_values()),
        at_end_(function.num_blocks()),
        delayed_(function.num_blocks()),
        budget_(1024 + 4 * static_cast<int64_t>(CountInstructions(function))) {
    result_.edits = IdMap<BlockId, std::vector<Edit>>(fn_.num_blocks());
    result_.merged = IdMap<BlockId, std::vector<ValueId>>(fn_.num_blocks());
  }

  std::optional<OwnershipEdits> Run() && {
    for (uint32_t node : dominance_.preorder()) {
      VisitBlock(BlockId(node));
      if (!frugal_ && budget_ < 0) return std::nullopt;
    }
    const std::vector<uint32_t> taken = ChainCleanUps(exits_, live_.sets(), result_);
    for (size_t i = 0; i < exits_.size(); ++i)
      result_.edits[exits_[i].block][exit_edits_[i]].operand = taken[i];
    return std::move(result_);
  }

  // The value whose life a use of `value` extends, if any.
  static ValueId Holder(const Borrows& borrows, ValueId value) {
    const Kind kind = borrows.KindOf(value);
    return kind == Kind::kInside  ? borrows.OwnerOf(value)
           : kind >= Kind::kOwned ? value
                                  : ValueId();
  }

 private:
  struct State {
    ValueId anchor;
    // The parts anchored here form a list, the latest first.
    ValueId first_part, next_part;
    // The last use in `use_block`, counting instructions from 1.
    BlockId use_block;
    uint32_t last_use = 0;
    // The last steps in which it was borrowed, and moved or released.
    uint32_t borrowed_in = 0, gone_in = 0;
  };

  ValueId Holder(ValueId value) const { return Holder(borrows_, value); }
  // Before instruction `place` of the current block.
  bool IsLiveAt(ValueId value, uint32_t place) const {
    const State& state = state_[value];
    return (state.use_block == block_ && state.last_use > place) ||
           live_.IsLiveOut(block_.index, value.index);
  }
  bool IsOwnedAt(ValueId value, uint32_t place) const {
    return !state_[value].anchor.valid() || !IsLiveAt(state_[value].anchor, place);
  }
  // A destructor that is due must run, even if a trap comes next.
  bool FreesNothing(const Inst& next) const { return IsDeadEnd(next.op) && !has_keeps_; }
  void Add(Edit::Kind kind, ValueId value, uint32_t place, size_t operand = 0) {
    result_.edits[block_].push_back({kind, value, static_cast<uint32_t>(operand), place});
  }
  // True the first time in each step.
  bool Claim(ValueId value) { return std::exchange(state_[value].gone_in, step_) != step_; }

  void Anchor(ValueId part, ValueId anchor) {
    ForgetPartsOutOfScope(anchor);
    state_[part].anchor = anchor;
    state_[part].next_part = std::exchange(state_[anchor].first_part, part);
  }
  void ForgetPartsOutOfScope(ValueId anchor) {
    ValueId& first = state_[anchor].first_part;
    while (first.valid() && !dominance_.Dominates(fn_.BlockOf(first).index, block_.index))
      first = state_[first].next_part;
  }
  template <typename Visit>
  void ForEachPart(ValueId anchor, Visit visit) {
    ForgetPartsOutOfScope(anchor);
    for (ValueId part = state_[anchor].first_part; part.valid(); part = state_[part].next_part) {
      --budget_;
      visit(part);
    }
  }

  bool IsBorrowedParam(ValueId param) const {
    const Kind kind = borrows_.KindOf(param);
    if (kind != Kind::kPart) return kind == Kind::kLent || kind == Kind::kInside;
    return LenderOf(param).valid();
  }

  // For a parameter that is a part: an owned value that covers all its arguments and stays live.
  ValueId LenderOf(ValueId param) const {
    if (frugal_) return {};
    const uint32_t block = fn_[param].block.index;
    const ValueId root = borrows_.OwnerOf(param), start = borrows_.StartOf(param);
    if (live_.IsLiveIn(block, root.index)) return root;
    if (!start.valid()) return {};
    const ValueId anchor = state_[start].anchor;
    const bool is_borrowed =
        anchor.valid() &&
        live_.sets().Contains(at_end_[BlockId(dominance_.ImmediateDominator(block))], anchor.index);
    const ValueId lender = is_borrowed ? anchor : start;
    return live_.IsLiveIn(block, lender.index) ? lender : ValueId();
  }

  void VisitBlock(BlockId block) {
    block_ = block;
    const std::vector<InstId>& insts = fn_[block].insts;
    for (uint32_t i = 0; i < insts.size(); ++i) {
      ForEachUse(fn_[insts[i]], [&](ValueId use) {
        if (!Holder(use).valid()) return;
        state_[Holder(use)].use_block = block;
        state_[Holder(use)].last_use = i + 1;
      });
    }
    if (block != Function::kEntry && flow_.predecessors()[block.index].size() > 1) {
      delayed_[block] = delayed_[BlockId(dominance_.ImmediateDominator(block.index))];
    }
    ++step_;
    std::vector<ValueId> touched;
    for (ValueId param : fn_[block].params) {
      if (block != Function::kEntry && IsBorrowedParam(param)) {
        const bool is_part = borrows_.KindOf(param) == Kind::kPart;
        result_.borrowed_params.emplace_back(param,
                                             is_part ? LenderOf(param) : borrows_.OwnerOf(param));
        if (is_part) Anchor(param, LenderOf(param));
        if (borrows_.KindOf(param) != Kind::kInside) continue;
      }
      if (Holder(param).valid()) touched.push_back(Holder(param));
    }
    ReleaseDead(touched, 0);
    for (uint32_t i = 0; i < insts.size(); ++i) {
      if (fn_[insts[i]].edges.empty()) VisitInst(fn_[insts[i]], i);
    }
    const Inst& terminator = fn_.Terminator(block);
    if (!terminator.edges.empty()) {
      VisitBranch(terminator, insts.size());
    } else if (!IsDeadEnd(terminator.op)) {
      Leave(delayed_[block], terminator, nullptr, insts.size() - 1);
    }
  }

  // `owned` were owned up to `place`.
  void ReleaseDead(const std::vector<ValueId>& owned, uint32_t place) {
    for (ValueId value : owned) {
      if (IsLiveAt(value, place) || !Claim(value)) continue;
      ForEachPart(value, [&](ValueId part) {
        if (IsLiveAt(part, place)) Add(Edit::Kind::kPromote, part, place);
      });
      if (!FreesNothing(fn_[fn_[block_].insts[place]])) Add(Edit::Kind::kRelease, value, place);
    }
  }

  void VisitInst(const Inst& inst, uint32_t place) {
    ++step_;
    std::vector<ValueId> held;
    for (size_t i = 0; i < inst.operands.size(); ++i) {
      const ValueId holder = Holder(inst.operands[i]);
      if (!holder.valid() || ConsumesOperand(module_, fn_, inst, i)) continue;
      state_[holder].borrowed_in = step_;
      if (IsOwnedAt(holder, place)) held.push_back(holder);
    }
    const auto survives = [&](ValueId value) {
      return state_[value].borrowed_in == step_ || IsLiveAt(value, place + 1);
    };
    std::vector<size_t> copied;
    for (size_t i = inst.operands.size(); i-- > 0;) {
      const ValueId value = inst.operands[i];
      if (borrows_.KindOf(value) <= Kind::kImmortal || !ConsumesOperand(module_, fn_, inst, i))
        continue;
      if (Holder(value) != value || !IsOwnedAt(value, place) || survives(value) || !Claim(value)) {
        copied.push_back(i);
        continue;
      }
      ForEachPart(value, [&](ValueId part) {
        if (!survives(part)) return;
        Add(Edit::Kind::kPromote, part, place);
        held.push_back(part);
      });
    }
    for (size_t i : copied) Add(Edit::Kind::kRetainOperand, inst.operands[i], place, i);
    // A block whose last use is a copy of a pointer into it dies before the instruction.
    for (size_t i : copied) {
      const ValueId holder = Holder(inst.operands[i]);
      if (holder.valid() && holder != inst.operands[i] && !survives(holder) && Claim(holder))
        Add(Edit::Kind::kRelease, holder, place);
    }
    if (IsTerminator(inst.op)) return;
    for (ValueId result : inst.results) {
      if (borrows_.KindOf(result) == Kind::kOwned) held.push_back(result);
      if (borrows_.KindOf(result) == Kind::kPart) DefinePart(result, place);
    }
    ReleaseDead(held, place + 1);
  }

  void DefinePart(ValueId part, uint32_t place) {
    // Pointers into its block need an owner that keeps its name.
    if (frugal_ || borrows_.HasInside(part)) {
      if (IsLiveAt(part, place + 1)) Add(Edit::Kind::kPromote, part, place + 1);
      return;
    }
    const ValueId whole = Holder(borrows_.OwnerOf(part)), above = state_[whole].anchor;
    const bool above_stays =
        above.valid() && state_[above].gone_in != step_ && IsLiveAt(above, place);
    Anchor(part, above_stays ? above : whole);
  }

  void VisitBranch(const Inst& inst, uint32_t first_place) {
    std::vector<uint32_t> used;
    ForEachUse(inst, [&](ValueId use) {
      if (Holder(use).valid()) used.push_back(Holder(use).index);
    });
    SharedSets& sets = live_.sets();
    at_end_[block_] = sets.With(live_.out(block_.index), absl::MakeSpan(used));
    for (uint32_t slot = 0; slot < inst.edges.size(); ++slot)
      VisitEdge(inst, inst.edges[slot], first_place + slot);
    if (frugal_ || inst.op == Opcode::kJump) return;
    const std::vector<uint32_t>& order = dominance_.preorder();
    const uint32_t self = dominance_.PreorderNumber(block_.index);
    for (uint32_t i = self + 1; i < self + dominance_.SubtreeSize(block_.index);
         i += dominance_.SubtreeSize(order[i])) {
      FindMerged(BlockId(order[i]));
    }
  }

  // `join` is immediately dominated by the current block.
  void FindMerged(BlockId join) {
    if (flow_.predecessors()[join.index].size() == 1 && fn_[join].params.empty()) return;
    if (live_.in(join.index) == Set::kEmpty) return;
    const Set dead = live_.sets().Difference(at_end_[block_], live_.in(join.index));
    if ((budget_ -= live_.sets().Size(dead)) < 0) return;
    for (uint32_t anchor : live_.sets().Elements(dead)) {
      ForEachPart(ValueId(anchor), [&](ValueId part) {
        if (live_.IsLiveIn(join.index, part.index)) result_.merged[join].push_back(part);
      });
    }
  }

  void VisitEdge(const Inst& inst, const Edge& edge, uint32_t place) {
    const Block& target = fn_[edge.target];
    if (target.params.empty() && FreesNothing(fn_[target.insts[0]])) return;
    ++step_;
    SharedSets& sets = live_.sets();
    const auto is_owned = [&](ValueId value) {
      return !state_[value].anchor.valid() ||
             !sets.Contains(at_end_[block_], state_[value].anchor.index);
    };
    const auto survives = [&](ValueId value) {
      return live_.IsLiveIn(edge.target.index, value.index);
    };
    Set dead = sets.Difference(at_end_[block_], live_.in(edge.target.index));
    if (!frugal_ && (budget_ -= sets.Size(dead)) < 0) return;
    std::vector<uint32_t> moved;
    for (size_t i = edge.args.size(); i-- > 0;) {
      const ValueId value = edge.args[i];
      if (borrows_.KindOf(value) <= Kind::kImmortal || IsBorrowedParam(target.params[i])) continue;
      if (Holder(value) == value && is_owned(value) && !survives(value) && Claim(value)) {
        moved.push_back(value.index);
      } else {
        Add(Edit::Kind::kRetainOperand, value, place, i);
      }
    }
    if (frugal_) {
      dead = sets.Union(sets.Without(dead, absl::MakeSpan(moved)), delayed_[block_]);
      return Leave(sets.Difference(dead, DelayInto(edge.target, dead)), inst, &edge, place);
    }
    for (uint32_t index : sets.Elements(dead)) {
      const ValueId value(index);
      if (!is_owned(value)) continue;
      ForEachPart(value, [&](ValueId part) {
        if (survives(part)) Add(Edit::Kind::kPromote, part, place);
      });
      if (Claim(value)) Add(Edit::Kind::kRelease, value, place);
    }
  }

  // Which of the values that are `dead` on the way into `target` are released only after its code,
  // where other exits can share the releases.
  Set DelayInto(BlockId target, Set dead) {
    if (flow_.predecessors()[target.index].size() > 1)
      return delayed_[BlockId(dominance_.ImmediateDominator(target.index))];
    // A longer exit is no quick way out, and would hold the memory for long. It costs only code.
    constexpr size_t kMaxExitBlocks = 32;
    const uint32_t first = dominance_.PreorderNumber(target.index),
                   size = dominance_.SubtreeSize(target.index);
    bool delays = live_.sets().Size(dead) >= kShareFrom && size <= kMaxExitBlocks;
    for (uint32_t i = first; delays && has_destructors_ && i < first + size; ++i) {
      for (InstId id : fn_[BlockId(dominance_.preorder()[i])].insts)
        delays &= (Info(fn_[id].op).effects & (has_keeps_ ? kDoesIo | kTraps : kDoesIo)) == 0;
    }
    return delayed_[target] = delays ? dead : delayed_[block_];
  }

  void Leave(Set dead, const Inst& inst, const Edge* edge, uint32_t place) {
    bool shares = live_.sets().Size(dead) >= kShareFrom;
    std::vector<uint32_t> continuation = {edge != nullptr ? edge->target.index : kNoNode};
    if (edge == nullptr)
      continuation.insert(continuation.end(), {static_cast<uint32_t>(inst.op), inst.symbol});
    // Clean-up blocks own all that passes through them, so it must be all that is live.
    const ValueList& passed = edge != nullptr ? edge->args : inst.operands;
    for (size_t i = 0; i < passed.size() && shares; ++i) {
      if (edge == nullptr) continuation.push_back(fn_.TypeOf(passed[i]).index);
      if (!module_.IsReference(fn_.TypeOf(passed[i]))) continue;
      shares = edge != nullptr ? !IsBorrowedParam(fn_[edge->target].params[i]) &&
                                     fn_[fn_[edge->target].params[i]].convention == Convention()
                               : ConsumesOperand(module_, fn_, inst, i);
    }
    if (!shares) {
      for (uint32_t value : live_.sets().Elements(dead))
        Add(Edit::Kind::kRelease, ValueId(value), place);
      return;
    }
    const uint32_t number =
        continuations_.emplace(std::move(continuation), continuations_.size()).first->second;
    exits_.push_back({number, dead, block_, place});
    exit_edits_.push_back(result_.edits[block_].size());
    Add(Edit::Kind::kCleanUp, {}, place);
  }

  static constexpr size_t kShareFrom = 4;

  const Module& module_;
  const Function& fn_;
  const ControlFlow& flow_;
  const Dominance& dominance_;
  const Borrows& borrows_;
  Liveness& live_;
  const bool frugal_;
  const bool has_destructors_ = frugal_ && HasDestructors(module_);
  const bool has_keeps_ = HasAny(fn_, {Opcode::kKeep}) && HasDestructors(module_);
  IdMap<ValueId, State> state_;
  // What is live just before each terminator.
  IdMap<BlockId, Set> at_end_;
  // Dead values that each block still owns.
  IdMap<BlockId, Set> delayed_;
  int64_t budget_;
  BlockId block_;
  uint32_t step_ = 0;
  std::map<std::vector<uint32_t>, uint32_t> continuations_;
  std::vector<Exit> exits_;
  std::vector<size_t> exit_edits_;
  OwnershipEdits result_;
};

}  // namespace

OwnershipEdits PlaceOwnership(const Module& module, const Function& function,
                              FunctionAnalyses& analyses,
                              absl::FunctionRef<bool(ValueId)> tracked) {
  const Borrows borrows(module, function, analyses.flow(), tracked);
  ValueFacts facts{function.num_values()};
  for (uint32_t node : analyses.flow().reverse_postorder()) {
    const auto note = [&](ValueId value, bool defines) {
      const ValueId holder = Placer::Holder(borrows, value);
      if (holder.valid())
        (defines && holder == value ? facts.definitions : facts.uses)
            .push_back({node, holder.index});
    };
    for (ValueId param : function[BlockId(node)].params) note(param, true);
    for (InstId id : function[BlockId(node)].insts) {
      ForEachUse(function[id], [&](ValueId use) { note(use, false); });
      for (ValueId result : function[id].results) note(result, true);
    }
  }
  Liveness live(analyses.flow(), analyses.loops(), facts);
  std::optional<OwnershipEdits> edits =
      Placer(module, function, analyses, borrows, live, /*frugal=*/false).Run();
  return edits ? *std::move(edits)
               : *Placer(module, function, analyses, borrows, live, /*frugal=*/true).Run();
}

}  // namespace reclaim

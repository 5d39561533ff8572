#include "reclaim/analysis/internal/array_producers.h"

#include <algorithm>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "reclaim/analysis/internal/flat_records.h"
#include "reclaim/ir/views.h"

namespace reclaim {
namespace {

// Beside more code than this, a temporary costs little.
constexpr size_t kMaxProducerBlocks = 200, kMaxProducerInsts = 1500;
constexpr int kCostOfLoop = 1000;

class Finder {
 public:
  Finder(const Module& module, const Function& fn, const CountedLoop& loop,
         const CountedLoops& loops)
      : module_(module), fn_(fn), outer_(loop), loops_(loops) {}

  std::optional<Producer> Find(const Shapes& shapes, const Effects& effects) {
    const absl::Span<const BlockId> blocks = loops_.Blocks(outer_.header);
    if (blocks.size() > kMaxProducerBlocks) return std::nullopt;
    for (BlockId block : blocks) {
      if (insts_.size() + fn_[block].insts.size() > kMaxProducerInsts) return std::nullopt;
      for (InstId id : fn_[block].insts) {
        insts_.push_back(id);
        ForEachUse(fn_[id], [&](ValueId value) { ++uses_[value]; });
      }
    }
    for (size_t i = 0; i < fn_[outer_.header].params.size(); ++i) {
      if (!FollowArray(i, shapes)) continue;
      for (size_t other = 0; other < fn_[outer_.header].params.size(); ++other) {
        if (other != i && other != outer_.position) found_.state.push_back(other);
      }
      found_.obstacle = Obstacle(effects);
      if (found_.obstacle.empty()) Weigh(effects);
      return std::move(found_);
    }
    return std::nullopt;
  }

 private:
  bool FollowArray(size_t position, const Shapes& shapes) {
    found_ = {.initial = fn_[outer_.entry].edges[0].args[position],
              .array = fn_[outer_.header].params[position]};
    if (!module_.Is(fn_.TypeOf(found_.array), TypeKind::kArray)) return false;
    const uint32_t rank = module_[fn_.TypeOf(found_.array)].rank();
    ValueList counters;
    for (const CountedLoop* loop = &outer_;;) {
      const ValueId array = fn_[loop->header].params[position],
                    next = fn_[loop->back].edges[0].args[position];
      const Shapes::Source size = shapes.Of(found_.initial, counters.size());
      const Inst* checked = size.axis < 0 ? fn_.DefinedBy(size.value, Opcode::kSize) : nullptr;
      const Shapes::Source limit = shapes.Of(loop->limit, 0);
      if (!IsInteger(fn_, loop->start, 0) || loops_.Varies(outer_, loop->limit) ||
          !((size.value == limit.value && size.axis == limit.axis) ||
            (checked != nullptr && checked->operands[0] == loop->limit)))
        return false;
      found_.loops.push_back(loop);
      counters.push_back(loop->counter);
      if (counters.size() == rank) return FindUpdate(array, next, counters);
      const CountedLoop* inner = loops_.At(fn_[next].block);
      if (inner == nullptr || fn_[inner->header].params.size() != 2 ||
          loops_.Enclosing(inner->header) != loop->header ||
          !loops_.IsOnSpine(*loop, inner->exit) || uses_[next] != 2 ||
          uses_[array] != (loop == &outer_ ? 1 : 2))
        return false;
      position = 1 - inner->position;
      if (fn_[inner->entry].edges[0].args[position] != array) return false;
      loop = inner;
    }
  }

  bool FindUpdate(ValueId array, ValueId next, const ValueList& counters) {
    const Inst* update = found_.update = fn_.DefinedBy(next, Opcode::kUpdate);
    return update != nullptr && update->operands[0] == array && uses_[next] == 1 &&
           (counters.size() > 1 || uses_[array] == 1) &&
           std::equal(counters.begin(), counters.end(), update->operands.begin() + 1);
  }

  bool IsOfNest(BlockId header) const {
    return std::ranges::count(found_.loops, header, &CountedLoop::header) > 0;
  }

  std::string_view Obstacle(const Effects& effects) const {
    for (size_t position : found_.state) {
      if (found_.loops.size() > 1 || !IsScalar(fn_.TypeOf(fn_[outer_.header].params[position])))
        return "each element depends on the one before";
    }
    for (InstId id : insts_) {
      const Inst& inst = fn_[id];
      if ((effects.Of(fn_, inst) & ~kTraps) != 0 ||
          (IsCall(inst.op) && effects.Of(fn_, inst) != kNoEffect))
        return IsCall(inst.op) ? "its elements come from a call that is not inlined, and may trap "
                                 "or have an effect"
                               : "computing its elements has an effect, or reads mutable memory";
      if (loops_.Around(inst.block) == inst.block && loops_.At(inst.block) == nullptr)
        return "its elements need a loop that may not end";
      if (MayMakeIdentity(inst)) return "its elements may be mutable objects";
      for (const Edge& edge : inst.edges) {
        if (!loops_.Contains(outer_.header, edge.target) && inst.block != outer_.header &&
            !LeadsToTrap(fn_, edge))
          return "its loop may end early";
        // An inner loop of the nest ends only at its own header.
        if (IsOfNest(loops_.Around(inst.block)) && !IsOfNest(inst.block) &&
            !LeadsToTrap(fn_, edge) && !loops_.Contains(loops_.Around(inst.block), edge.target))
          return "its loop may end early";
      }
    }
    return "";
  }

  bool MayMakeIdentity(const Inst& inst) const {
    if (inst.op == Opcode::kConstruct) return module_.HasIdentity(module_[inst.ctor()].type);
    return inst.op == Opcode::kAlloc || inst.op == Opcode::kSlot ||
           (IsCall(inst.op) && std::ranges::any_of(inst.results, [&](ValueId result) {
              return module_.IsReference(fn_.TypeOf(result)) &&
                     !IsFlatRecord(module_, fn_.TypeOf(result));
            }));
  }

  void Weigh(const Effects& effects) {
    std::vector<const Inst*> roots, branches;
    int cost_of_rows = 0;
    for (InstId id : insts_) {
      const Inst& inst = fn_[id];
      if (&inst == found_.update || IsOfNest(inst.block)) continue;
      const bool is_of_row = !loops_.Contains(found_.loops.back()->header, inst.block);
      const int cost = IsTerminator(inst.op) && loops_.Around(inst.block) == inst.block
                           ? kCostOfLoop
                           : CostOf(fn_, inst);
      (is_of_row ? cost_of_rows : found_.cost) += cost;
      found_.reads_arrays |= inst.op == Opcode::kIndex;
      const bool may_leave =
          std::ranges::any_of(inst.edges, [&](const Edge& edge) { return LeadsToTrap(fn_, edge); });
      if (may_leave || (effects.Of(fn_, inst) & kTraps) != 0) roots.push_back(&inst);
      if (inst.edges.size() > 1) branches.push_back(&inst);
      ForEachUse(inst, [&](ValueId value) { AddSource(value); });
    }
    AddSource(found_.update->operands.back());
    // The steps of the counters are not repeated.
    found_.cost += cost_of_rows - static_cast<int>(found_.loops.size());
    constexpr int kMaxCostOfRows = 12;
    if (cost_of_rows > kMaxCostOfRows) found_.obstacle = "the elements of each row share work";
    Slice(roots, false);
    if (found_.checks_are_straight) return;
    roots.insert(roots.end(), branches.begin(), branches.end());
    Slice(roots, true);
  }
  void AddSource(ValueId value) {
    if (module_.IsReference(fn_.TypeOf(value)) && !loops_.Varies(outer_, value))
      found_.sources.push_back(value);
  }

  void Slice(std::vector<const Inst*> work, bool follows_edges) {
    absl::flat_hash_set<const Inst*> needed;
    const auto need = [&](ValueId value) {
      if (!loops_.Varies(outer_, value)) return;
      if (fn_[value].inst.valid()) return work.push_back(&fn_[fn_[value].inst]);
      if (std::ranges::count(found_.loops, value, &CountedLoop::counter) > 0) return;
      found_.checks_are_straight = false;
      for (size_t i = 0; follows_edges && i < insts_.size(); ++i) {
        if (std::ranges::count(fn_[insts_[i]].edges, fn_[value].block, &Edge::target) > 0)
          work.push_back(&fn_[insts_[i]]);
      }
    };
    found_.cost_of_checks = 0;
    constexpr int kMaxCostOfChecks = 100;
    while (!work.empty() && found_.cost_of_checks < kMaxCostOfChecks) {
      const Inst& inst = *work.back();
      work.pop_back();
      if (!needed.insert(&inst).second) continue;
      const BlockId header = loops_.Around(inst.block);
      found_.checks_are_straight &= !IsTerminator(inst.op) && IsOfNest(header) &&
                                    loops_.IsOnSpine(*loops_.At(header), inst.block);
      if (!IsOfNest(header) || &inst == found_.update) found_.cost_of_checks += kCostOfLoop;
      // What does not vary with the innermost counter costs little, and the checks themselves often
      // go.
      if (header == found_.loops.back()->header &&
          !loops_.StrideOf(*found_.loops.back(),
                           inst.results.empty() ? outer_.counter : inst.results[0]) &&
          CostOf(fn_, inst) > 1)
        found_.cost_of_checks += CostOf(fn_, inst);
      ForEachUse(inst, need);
    }
    found_.checks.clear();
    for (InstId id : insts_) {
      if (needed.contains(&fn_[id])) found_.checks.push_back(id);
    }
  }

  const Module& module_;
  const Function& fn_;
  const CountedLoop& outer_;
  const CountedLoops& loops_;
  std::vector<InstId> insts_;
  // Inside the nest.
  absl::flat_hash_map<ValueId, int> uses_;
  Producer found_;
};

}  // namespace

int CostOf(const Function& function, const Inst& inst) {
  using enum Opcode;
  switch (inst.op) {
    case kConst:
    case kJump:
    case kDim:
    case kRequire:
    case kField:
      return 0;
    case kDiv:
    case kRem:
      return IsInteger(function.TypeOf(inst.result())) &&
                     function.DefinedBy(inst.operands[1], kConst) != nullptr
                 ? 4
                 : 10;
    case kSqrt:
      return 10;
    case kExp:
    case kLog:
    case kSin:
    case kCos:
    case kPow:
      return 30;
    case kConvert:
      return IsFloat(function.TypeOf(inst.operands[0])) ? 2
             : IsFloat(function.TypeOf(inst.result()))  ? 1
                                                        : 0;
    case kConstruct:
    case kIndex:
    case kSlice:
    case kTranspose:
      return 1;
    default:
      return Info(inst.op).family == Family::kScalar || IsTerminator(inst.op) ? 1 : 30;
  }
}

std::optional<Producer> FindProducer(const Module& module, const Function& function,
                                     const CountedLoop& loop, const CountedLoops& loops,
                                     const Shapes& shapes, const Effects& effects) {
  return Finder(module, function, loop, loops).Find(shapes, effects);
}

}  // namespace reclaim

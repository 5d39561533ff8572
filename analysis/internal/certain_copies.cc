#include "reclaim/analysis/internal/certain_copies.h"

#include <map>
#include <optional>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "reclaim/analysis/function_analyses.h"
#include "reclaim/analysis/internal/frequencies.h"
#include "reclaim/analysis/internal/places.h"
#include "reclaim/analysis/internal/uses.h"
#include "reclaim/analysis/retain_sites.h"
#include "reclaim/ir/ownership.h"
#include "reclaim/ir/sites.h"

namespace reclaim {
namespace {

// How far back a second reference is looked for. It bounds the time, and never changes the code.
constexpr uint32_t kMaxDistance = 64;

// For each parameter that its function updates on every path, where.
using Updated = IdMap<FuncId, std::map<size_t, Location>>;

class CopyFinder {
 public:
  CopyFinder(const Module& module, FuncId id, Updated& updated)
      : module_(module), id_(id), fn_(module[id]), updated_(updated), analyses_(fn_) {}

  void Run(absl::FunctionRef<bool(BlockId)> repeats, std::vector<Diagnostic>& warnings) && {
    for (BlockId block : fn_.blocks()) {
      for (InstId id : fn_[block].insts) {
        const Inst& inst = fn_[id];
        if (const ValueId array = UpdatedOperand(module_, inst); array.valid())
          Visit(id, array, inst.location, repeats, warnings);
        if (!IsCall(inst.op)) continue;
        // A copy of the map, since a recursive call may add to it.
        for (const auto& [position, where] : std::map(updated_[inst.function()]))
          Visit(id, inst.operands[position], where, repeats, warnings);
      }
    }
  }

 private:
  struct Cause {
    std::vector<Note> notes;
    std::string_view cure;
  };

  void Visit(InstId id, ValueId array, Location update, absl::FunctionRef<bool(BlockId)> repeats,
             std::vector<Diagnostic>& warnings) {
    const Inst& inst = fn_[id];
    if (fn_[array].block == Function::kEntry && IsOnEveryPath(inst.block))
      updated_[id_].emplace(std::ranges::find(fn_.params(), array) - fn_.params().begin(), update);
    if (!module_.sources.IsUsers(inst.location)) return;
    std::optional<Cause> cause = CauseOf(id, array);
    if (!cause || !repeats(inst.block)) return;
    if (update != inst.location && module_.sources.IsUsers(update))
      cause->notes.insert(cause->notes.begin(), {update, "it is updated here"});
    cause->notes.push_back({inst.location, absl::StrCat("to update it in place, ", cause->cure)});
    warnings.push_back(
        {inst.location,
         absl::StrCat("this `", SiteName(module_, inst), "` copies all of ",
                      Sites().NameOf(array, "its array"), " in each round of a loop"),
         std::move(cause->notes), Diagnostic::Severity::kWarning});
  }

  bool IsOnEveryPath(BlockId block) {
    if (block == Function::kEntry) return true;
    if (!above_exits_.valid()) {
      above_exits_ = Function::kEntry;
      std::optional<uint32_t> common;
      for (uint32_t node : analyses_.dominance().preorder()) {
        const Opcode op = fn_.Terminator(BlockId(node)).op;
        if (op != Opcode::kReturn && !IsTail(op)) continue;
        if (!common) common = node;
        while (!analyses_.dominance().Dominates(*common, node))
          common = analyses_.dominance().ImmediateDominator(*common);
      }
      if (common) above_exits_ = BlockId(*common);
    }
    return analyses_.dominance().Dominates(block.index, above_exits_.index);
  }

  std::optional<Cause> CauseOf(InstId update, ValueId array) {
    const InstId made = fn_[array].inst;
    const BlockId block = fn_[update].block;
    if (made.valid() && fn_[made].op == Opcode::kRetain &&
        (fn_[made].block == block || analyses_.loops().LoopOf(fn_[made].block.index) ==
                                         analyses_.loops().LoopOf(block.index)) &&
        IsHeldAfter(fn_[made].operands[0], update))
      return Cause{Sites().Why(made),
                   "read what is needed of the old value first, and then use only the new one"};
    if (position_.size() == 0) position_ = PositionsInBlocks(fn_);
    bool may_have_moved = false;
    for (uint32_t at = position_[update]; at-- > 0 && position_[update] - at <= kMaxDistance;) {
      const InstId id = fn_[block].insts[at];
      const Inst& inst = fn_[id];
      if (id == made) return may_have_moved ? std::nullopt : PlaceKeeps(inst, update);
      if (const std::optional<Cause> cause =
              may_have_moved ? std::nullopt : HolderKeeps(inst, array, update))
        return cause;
      may_have_moved |= WritesCell(inst.op) || inst.op == Opcode::kWrite ||
                        inst.op == Opcode::kBlit || IsApply(inst.op) ||
                        (IsCall(inst.op) &&
                         !(module_[inst.function()].is_foreign() && module_[inst.function()].pure));
    }
    return std::nullopt;
  }

  // `read` has given the array.
  std::optional<Cause> PlaceKeeps(const Inst& read, InstId update) {
    const std::optional<PlaceAccess> place = AccessOf(module_, read);
    if (!place || place->writes || !IsHeldAfter(place->path[0], update)) return std::nullopt;
    return Cause{
        {{read.location,
          absl::StrCat("it is read from ",
                       Sites().NameOf(place->path[0], place->is_cell ? "memory" : "an array"),
                       ", which keeps its own reference")}},
        "write the new value back to that place before anything else looks there"};
  }

  // Whether `inst` makes another reference to `array`, or puts one into an object, that lasts.
  std::optional<Cause> HolderKeeps(const Inst& inst, ValueId array, InstId update) {
    const bool keeps = inst.op == Opcode::kRetain
                           ? inst.operands[0] == array
                           : (inst.op == Opcode::kConstruct || inst.op == Opcode::kClosure) &&
                                 std::ranges::any_of(inst.operands, [&](ValueId field) {
                                   const Inst* retain = fn_.DefinedBy(field, Opcode::kRetain);
                                   return retain != nullptr && retain->operands[0] == array;
                                 });
    if (!keeps || !IsLiveAfter(inst.result(), update)) return std::nullopt;
    return Cause{{{inst.location,
                   inst.op == Opcode::kRetain
                       ? "another reference to it is made here, and used later"
                       : absl::StrCat("this `", SiteName(module_, inst), "` keeps the old value")}},
                 "keep only what is needed of the old value"};
  }

  // Whether `value`, or what it is borrowed from, still has its reference after `update`.
  bool IsHeldAfter(ValueId value, InstId update) {
    for (uint32_t steps = 0; steps < kMaxDistance; ++steps) {
      if (!fn_[value].inst.valid()) {
        if (!fn_[value].convention.borrowed) return IsLiveAfter(value, update);
        if (!fn_[value].owner.valid()) return fn_[value].block == Function::kEntry;
        value = fn_[value].owner;
        continue;
      }
      const Inst& maker = fn_[fn_[value].inst];
      const Provenance from = ProvenanceOf(
          module_, maker, std::ranges::find(maker.results, value) - maker.results.begin());
      if (from.gives == Gives::kOwned) return IsLiveAfter(value, update);
      // What a constant's cell holds is no constant.
      if (from.gives != Gives::kPartOfFirst)
        return module_.Is(fn_.TypeOf(value), TypeKind::kPointer);
      value = from.owner;
    }
    return false;
  }

  bool IsLiveAfter(ValueId value, InstId id) {
    if (!liveness_) {
      liveness_.emplace(analyses_.ComputeLiveness());
      for (BlockId block : fn_.blocks()) {
        for (InstId inst : fn_[block].insts)
          ForEachUse(fn_[inst], [&](ValueId use) { last_use_[{block, use}] = inst; });
      }
      position_ = PositionsInBlocks(fn_);
    }
    const auto last = last_use_.find({fn_[id].block, value});
    return liveness_->IsLiveOut(fn_[id].block.index, value.index) ||
           (last != last_use_.end() && position_[last->second] > position_[id]);
  }

  const RetainSites& Sites() {
    if (!sites_) sites_.emplace(module_, fn_, [](FuncId, ValueId) { return false; });
    return *sites_;
  }

  const Module& module_;
  const FuncId id_;
  const Function& fn_;
  Updated& updated_;
  // Most functions need none of these.
  FunctionAnalyses analyses_;
  BlockId above_exits_;
  IdMap<InstId, uint32_t> position_;
  std::optional<Liveness> liveness_;
  absl::flat_hash_map<std::pair<BlockId, ValueId>, InstId> last_use_;
  std::optional<RetainSites> sites_;
};

}  // namespace

std::vector<Diagnostic> FindCertainCopies(const Module& module) {
  const CallGraph calls(module);
  Updated updated(module.num_functions());
  std::optional<Frequencies> frequencies;
  std::vector<Diagnostic> warnings;
  for (FuncId id : calls.BottomUp()) {
    const auto repeats = [&](BlockId block) {
      if (!frequencies) frequencies.emplace(module, calls);
      return frequencies->Depth(id, block) > 0;
    };
    CopyFinder(module, id, updated).Run(repeats, warnings);
  }
  std::ranges::stable_sort(warnings, {}, &Diagnostic::location);
  return warnings;
}

}  // namespace reclaim

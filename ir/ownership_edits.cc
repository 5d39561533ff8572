#include "reclaim/ir/ownership_edits.h"

#include <algorithm>

#include "reclaim/base/scoped_table.h"
#include "reclaim/ir/builder.h"
#include "reclaim/ir/edit.h"
#include "reclaim/ir/ownership.h"

namespace reclaim {
namespace {

using Edit = OwnershipEdits::Edit;

constexpr std::string_view kCleanUpName = "clean_up";

class Applier {
 public:
  Applier(Module& module, Function& function, const DominatorTree& dominators,
          const OwnershipEdits& edits)
      : module_(module),
        fn_(function),
        dominators_(dominators),
        edits_(edits),
        build_(module, function),
        names_(dominators, function.num_values()),
        in_degree_(function.num_blocks()) {}

  EditCounts Run() && {
    for (const auto& [param, owner] : edits_.borrowed_params) {
      fn_[param].convention.borrowed = true;
      fn_[param].owner = owner;
    }
    for (const OwnershipEdits::CleanUp& clean_up : edits_.clean_ups) AddCleanUp(clean_up);
    for (uint32_t node : dominators_.preorder()) {
      for (const Edge& edge : fn_.Edges(BlockId(node))) ++in_degree_[edge.target];
    }
    on_entry_ = IdMap<BlockId, absl::Span<const Edit>>(in_degree_.size());
    for (uint32_t node : dominators_.preorder()) Rewrite(BlockId(node));
    for (BlockId block : clean_up_blocks_) {
      for (InstId id : fn_[block].insts) promotions_.Apply(fn_[id]);
    }
    return counts_;
  }

 private:
  ValueId Current(ValueId value) const {
    return value.index < names_.size() && names_[value.index].valid() ? names_[value.index] : value;
  }
  void Release(ValueId value) {
    build_.Emit(IsCounted(module_, fn_, value) ? Opcode::kRelease : Opcode::kFree, {value});
    ++counts_.releases;
  }
  ValueId Retain(ValueId value) {
    const ValueId owned = build_.Emit(Opcode::kRetain, {value}, fn_.TypeOf(value));
    fn_[owned].name = fn_[value].name;
    ++counts_.retains;
    return owned;
  }

  void AddCleanUp(const OwnershipEdits::CleanUp& clean_up) {
    const Inst& exit = fn_.Terminator(clean_up.exit);
    const size_t slot = clean_up.place - fn_[clean_up.exit].insts.size();
    const BlockId block = clean_up_blocks_.emplace_back(fn_.AddBlock(module_.Intern(kCleanUpName)));
    const ValueList& passed = exit.edges.empty() ? exit.operands : exit.edges[slot].args;
    for (ValueId value : passed) fn_.AddParam(block, fn_.TypeOf(value));
    build_.block = block;
    build_.location = exit.location;
    for (ValueId value : clean_up.values) Release(value);
    if (clean_up.next != kNoNode) {
      build_.Jump(clean_up_blocks_[clean_up.next], fn_[block].params);
    } else if (exit.edges.empty()) {
      build_.Add({.op = exit.op, .symbol = exit.symbol, .operands = fn_[block].params});
    } else {
      build_.Jump(exit.edges[slot].target, fn_[block].params);
    }
  }

  // Emits `edits`, and returns the clean-up block that they lead to, if any. Promotions go to
  // `promoted` if that is given, since an edge into a join dominates nothing.
  BlockId Emit(absl::Span<const Edit> edits, ValueList& uses,
               std::vector<std::pair<ValueId, ValueId>>* promoted) {
    BlockId clean_up;
    for (const Edit& edit : edits) {
      if (edit.kind == Edit::Kind::kRelease) {
        Release(Current(edit.value));
      } else if (edit.kind == Edit::Kind::kRetainOperand) {
        uses[edit.operand] = Retain(Current(edit.value));
      } else if (edit.kind == Edit::Kind::kCleanUp) {
        clean_up = clean_up_blocks_[edit.operand];
      } else if (promoted != nullptr) {
        promoted->emplace_back(edit.value, Retain(Current(edit.value)));
      } else {
        names_.Set(edit.value.index, Retain(Current(edit.value)));
        if (!clean_up_blocks_.empty()) promotions_.Set(edit.value, Current(edit.value));
      }
    }
    for (ValueId& use : uses) use = Current(use);
    return clean_up;
  }

  static absl::Span<const Edit> TakeAt(absl::Span<const Edit>& edits, size_t place) {
    size_t count = 0;
    while (count < edits.size() && edits[count].place == place) ++count;
    const absl::Span<const Edit> taken = edits.first(count);
    edits.remove_prefix(count);
    return taken;
  }

  void Rewrite(BlockId block) {
    names_.Enter(block.index);
    for (ValueId param : fn_[block].params) fn_[param].owner = Current(fn_[param].owner);
    for (ValueId value : edits_.merged[block])
      names_.Set(value.index, fn_.AddParam(block, fn_.TypeOf(value), fn_[value].name));
    const std::vector<InstId> insts = build_.Reopen(block);
    absl::Span<const Edit> edits = edits_.edits[block];
    build_.location = fn_[insts[0]].location;
    ValueList none;
    Emit(on_entry_[block], none, nullptr);
    for (size_t i = 0; i < insts.size(); ++i) {
      Inst& inst = fn_[insts[i]];
      const BlockId clean_up = Emit(TakeAt(edits, i), inst.operands, nullptr);
      // What follows an instruction is its doing.
      build_.location = inst.location;
      if (inst.op == Opcode::kJump)
        FinishEdge(inst.edges[0], TakeAt(edits, i + 1), /*dominates=*/true);
      if (clean_up.valid()) return build_.Jump(clean_up, inst.operands);
      build_.Keep(insts[i]);
    }
    Inst& terminator = fn_[insts.back()];
    if (terminator.op == Opcode::kJump) return;
    for (size_t slot = 0; slot < terminator.edges.size(); ++slot)
      RewriteEdge(terminator.edges[slot], TakeAt(edits, insts.size() + slot));
  }

  void RewriteEdge(Edge& edge, absl::Span<const Edit> edits) {
    const bool only_redirects = edits.size() == 1 && edits[0].kind == Edit::Kind::kCleanUp;
    if (edits.empty() || only_redirects) return FinishEdge(edge, edits, /*dominates=*/false);
    if (in_degree_[edge.target] == 1 && edge.args.empty() &&
        edits.back().kind != Edit::Kind::kCleanUp) {
      on_entry_[edge.target] = edits;
      return;
    }
    build_.block = fn_.AddBlock();
    FinishEdge(edge, edits, /*dominates=*/false);
    build_.Jump(edge.target, std::exchange(edge.args, {}));
    edge.target = build_.block;
    ++counts_.edges_split;
  }

  void FinishEdge(Edge& edge, absl::Span<const Edit> edits, bool dominates) {
    std::vector<std::pair<ValueId, ValueId>> promoted;
    const BlockId clean_up = Emit(edits, edge.args, dominates ? nullptr : &promoted);
    std::sort(promoted.begin(), promoted.end());
    for (ValueId value : edits_.merged[edge.target]) {
      const auto here =
          std::lower_bound(promoted.begin(), promoted.end(), std::pair(value, ValueId(0)));
      edge.args.push_back(here != promoted.end() && here->first == value ? here->second
                                                                         : Current(value));
    }
    if (clean_up.valid()) edge.target = clean_up;
  }

  Module& module_;
  Function& fn_;
  const DominatorTree& dominators_;
  const OwnershipEdits& edits_;
  Builder build_;
  ScopedTable<ValueId> names_;
  IdMap<BlockId, uint32_t> in_degree_;
  IdMap<BlockId, absl::Span<const Edit>> on_entry_;
  std::vector<BlockId> clean_up_blocks_;
  // The owned names of the parts that those release.
  Substitution promotions_;
  EditCounts counts_;
};

}  // namespace

void PrepareForOwnershipEdits(Module& module) { module.Intern(kCleanUpName); }

EditCounts ApplyOwnershipEdits(Module& module, Function& function, const DominatorTree& dominators,
                               const OwnershipEdits& edits) {
  return Applier(module, function, dominators, edits).Run();
}

}  // namespace reclaim

#include "reclaim/transforms/bufferize_arrays.h"

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "reclaim/analysis/call_graph.h"
#include "reclaim/analysis/internal/holdings.h"
#include "reclaim/analysis/last_use.h"
#include "reclaim/analysis/redundant_params.h"
#include "reclaim/analysis/shapes.h"
#include "reclaim/analysis/value_flow.h"
#include "reclaim/ir/builder.h"
#include "reclaim/ir/edit.h"
#include "reclaim/ir/ownership.h"
#include "reclaim/ir/views.h"

namespace reclaim {
namespace {

bool IsArray(const Module& module, const Function& fn, ValueId value) {
  return module.Is(fn.TypeOf(value), TypeKind::kArray);
}

void ScopeReadOnlyParams(Module& module, const std::vector<FuncId>& functions) {
  const CallGraph calls(module);
  const DestructorHolders holders(module);
  const ValueFlow flow(module, [&](TypeId type) { return module.Is(type, TypeKind::kArray); });
  std::vector<uint32_t> fixed, made;
  for (FuncId id : functions) {
    module[id].ForEachInst([&](const Inst& inst) {
      if (inst.op != Opcode::kBlank && !HasTrait(inst.op, kIsUpdate) && inst.op != Opcode::kCall &&
          inst.op != Opcode::kApply)
        return;
      for (ValueId result : inst.results) made.push_back(flow.Node(id, result));
    });
    for (ValueId param : module[id].params()) {
      if (!calls.IsPrivate(id) || holders.Has(module[id].TypeOf(param)))
        fixed.push_back(flow.Node(id, param));
    }
  }
  const FlowMarks is_owned(
      flow.graph(),
      [](const FlowMove& move) {
        return move.kind == FlowMove::Kind::kJump || move.kind == FlowMove::Kind::kCopy
                   ? FlowMarks::kForward
                   : FlowMarks::kIgnore;
      },
      made);
  const auto keeps = [&](const FlowMove& move) {
    if (!flow.OperandOf(move).valid()) return FlowMarks::kIgnore;
    const Inst& inst = *flow.InstOf(move);
    if (move.kind == FlowMove::Kind::kArgument) {
      // A tail call cannot lend what its frame owns, and a recursion would keep that in every
      // frame.
      const bool is_piled_up = is_owned.Has(move.from) &&
                               calls.InSameComponent(ValueFlow::FunctionOf(move), inst.function());
      return FlowMarks::kBackward | (IsTail(inst.op) || is_piled_up ? FlowMarks::kMarkTo : 0);
    }
    if (IsView(inst.op)) return FlowMarks::kBackward;
    return move.kind != FlowMove::Kind::kJump && IsTransientUse(module, inst, move.site.operand)
               ? FlowMarks::kIgnore
               : FlowMarks::kMarkFrom;
  };
  const FlowMarks kept(flow.graph(), keeps, fixed);
  for (FuncId id : functions) {
    Function& fn = module[id];
    for (ValueId param : fn.params()) {
      if (IsArray(module, fn, param) && !kept.Has(flow.Node(id, param)))
        fn[param].convention = {.borrowed = true, .scoped = true};
    }
  }
}

// Pasting a part of an array into the array itself would otherwise copy all of it.
void CopyOverlappingSources(Module& module, Function& fn) {
  FunctionAnalyses analyses(fn);
  const LastUse uses(module, fn, analyses);
  Builder build(module, fn);
  for (BlockId block : fn.blocks()) {
    for (InstId id : build.Reopen(block)) {
      Inst& inst = fn[id];
      build.location = inst.location;
      if (inst.op == Opcode::kPaste &&
          uses.RootOf(inst.operands[0]) == uses.RootOf(inst.operands.back()))
        inst.operands.back() = build.Copy(inst.operands.back());
      build.Keep(id);
    }
  }
}

// Gives the array that a loop carries a new name, with `freeze`, where the loop ends. Sharing the
// finished array then costs the updates in the loop nothing.
void RenameAtLoopExits(Module& module, Function& fn) {
  FunctionAnalyses analyses(fn);
  const Dominance& dominance = analyses.dominance();
  struct Exit {
    uint32_t body = kNoNode, exit = kNoNode;
    ValueId renamed;
  };
  IdMap<ValueId, Exit> exits(fn.num_values());
  for (BlockId block : fn.blocks()) {
    const absl::Span<const uint32_t> next = analyses.flow().successors()[block.index];
    if (!analyses.loops().IsHeader(block.index) || next.size() != 2) continue;
    if (analyses.flow().predecessors()[next[0]].size() +
            analyses.flow().predecessors()[next[1]].size() !=
        2)
      continue;
    const size_t stays =
        analyses.loops().Depth(next[0]) >= analyses.loops().Depth(block.index) ? 0 : 1;
    for (ValueId param : fn[block].params) {
      if (IsArray(module, fn, param)) exits[param] = {next[stays], next[1 - stays]};
    }
  }
  const auto is_after = [&](ValueId use, const Inst& inst) {
    return exits[use].exit != kNoNode && dominance.Dominates(exits[use].exit, inst.block.index);
  };
  fn.ForEachInst([&](const Inst& inst) {
    ForEachUse(inst, [&](ValueId use) {
      const bool is_inside =
          exits[use].exit == kNoNode ||
          (inst.block == fn[use].block && inst.edges.empty() && !IsView(inst.op)) ||
          dominance.Dominates(exits[use].body, inst.block.index);
      if (!is_inside && !is_after(use, inst)) exits[use] = {};
    });
  });
  IdMap<BlockId, std::vector<Inst>> freezes(fn.num_blocks());
  fn.ForEachInst([&](Inst& inst) {
    ForEachUse(inst, [&](ValueId& use) {
      if (!is_after(use, inst)) return;
      Exit& exit = exits[use];
      if (!exit.renamed.valid()) {
        exit.renamed = fn.AddValue({.type = fn.TypeOf(use), .name = fn[use].name});
        freezes[BlockId(exit.exit)].push_back({.op = Opcode::kFreeze,
                                               .operands = {use},
                                               .location = fn.LocationOf(use),
                                               .results = {exit.renamed}});
      }
      use = exit.renamed;
    });
  });
  Builder build(module, fn);
  for (BlockId block : fn.blocks()) {
    const std::vector<InstId> insts = build.Reopen(block);
    for (Inst& freeze : freezes[block]) fn.Append(block, std::move(freeze));
    for (InstId id : insts) build.Keep(id);
  }
}

// A version of an array is *exclusive* if all that happens to it is being read, and then taken over
// at its last use. One that is made unique and is exclusive can be written to without a test.
class ArrayRewriter {
 public:
  ArrayRewriter(Module& module, Function& function, BufferizeStats& stats, Remarks* remarks)
      : module_(module),
        fn_(function),
        stats_(stats),
        remarks_(remarks),
        analyses_(function),
        uses_(module, function, analyses_),
        build_(module, function),
        shared_at_(function.num_values()),
        doubt_(function.num_values()),
        counted_in_(function.num_values()) {}

  void Run() && {
    for (BlockId block : fn_.blocks()) {
      for (InstId id : fn_[block].insts) FindSharing(id);
    }
    FindDoubts();
    for (BlockId block : fn_.blocks()) Rewrite(block);
    same_.Apply(fn_);
    auto redundant = FindRedundantParams(fn_);
    std::erase_if(redundant,
                  [&](const auto& entry) { return !fn_[entry.first].convention.unique; });
    ReplaceBlockParams(fn_, redundant);
  }

 private:
  bool IsArray(ValueId value) const { return reclaim::IsArray(module_, fn_, value); }
  bool IsFresh(ValueId value) const {
    const Opcode op = fn_[value].inst.valid() ? fn_[fn_[value].inst].op : Opcode::kUndef;
    return op == Opcode::kBlank || op == Opcode::kFreeze || HasTrait(op, kIsUpdate);
  }
  bool IsUnique(ValueId value) const {
    return !shared_at_[value].valid() && !doubt_[value].valid();
  }

  // How many of `values` have each root.
  void Count(const ValueList& values) {
    ++round_;
    for (ValueId value : values) {
      auto& [round, count] = counted_in_[uses_.RootOf(value)];
      count = std::exchange(round, round_) == round_ ? count + 1 : 1;
    }
  }
  bool IsWholeAndAlone(ValueId value) const {
    return uses_.RootOf(value) == value && counted_in_[value].second == 1;
  }

  void FindSharing(InstId id) {
    const Inst& inst = fn_[id];
    if (inst.op == Opcode::kFreeze) flows_.push_back({inst.operands[0].index, inst.result().index});
    Count(inst.operands);
    for (size_t i = 0; i < inst.operands.size(); ++i) {
      const ValueId value = inst.operands[i];
      if (!IsArray(value) || IsTransientUse(module_, inst, i)) continue;
      if (!IsWholeAndAlone(value) || !ConsumesOperand(module_, fn_, inst, i) ||
          uses_.IsLiveAfter(value, id))
        shared_at_[uses_.RootOf(value)] = id;
    }
    for (const Edge& edge : inst.edges) {
      Count(edge.args);
      for (size_t i = 0; i < edge.args.size(); ++i) {
        const ValueId value = edge.args[i], param = fn_[edge.target].params[i];
        if (!IsArray(value)) continue;
        flows_.push_back({value.index, param.index});
        if (!IsWholeAndAlone(value) || uses_.RootOf(param) != param ||
            uses_.IsLiveInto(value, edge.target))
          shared_at_[uses_.RootOf(value)] = id;
      }
    }
  }

  // Traces each array that may be shared when it is defined back to the one that is to blame.
  void FindDoubts() {
    std::vector<ValueId> work;
    for (ValueId value : fn_.values()) {
      const bool is_joined = fn_[value].block.valid() && fn_[value].block != Function::kEntry &&
                             uses_.RootOf(value) == value;
      if (!IsFresh(value) && !is_joined) doubt_[value] = value;
      if (!IsUnique(value)) work.push_back(value);
    }
    const Digraph targets(fn_.num_values(), flows_);
    for (size_t i = 0; i < work.size(); ++i) {
      const ValueId value = work[i];
      for (uint32_t target : targets[value.index]) {
        if (doubt_[ValueId(target)].valid()) continue;
        doubt_[ValueId(target)] = doubt_[value].valid() ? doubt_[value] : value;
        work.emplace_back(target);
      }
    }
  }

  // Uses of `version` are to take `buffer`, frozen first if they may share it.
  void Publish(ValueId version, ValueId buffer) {
    if (shared_at_[version].valid()) {
      fn_.Append(build_.block, {.op = Opcode::kFreeze,
                                .operands = {buffer},
                                .location = build_.location,
                                .results = {version}});
      fn_[version].block = {};
    } else if (version != buffer) {
      same_.Set(version, buffer);
    }
  }
  // For a version that is defined as its own buffer.
  void PublishInPlace(ValueId& definition) {
    const ValueId version = definition;
    if (shared_at_[version].valid()) definition = fn_.AddValue(fn_[version]);
    Publish(version, definition);
    fn_[version].convention = shared_at_[version].valid() ? Convention() : fn_[version].convention;
  }

  void Rewrite(BlockId block) {
    const std::vector<InstId> insts = build_.Reopen(block);
    for (ValueId& param : fn_[block].params) {
      if (!IsArray(param) || doubt_[param].valid()) continue;
      fn_[param].convention.unique = true;
      PublishInPlace(param);
    }
    for (InstId id : insts) {
      Inst& inst = fn_[id];
      build_.location = inst.location;
      if (inst.op == Opcode::kUpdate || inst.op == Opcode::kPaste) {
        RewriteUpdate(inst);
        continue;
      }
      if (inst.op == Opcode::kFreeze &&
          (doubt_[inst.result()].valid() || !shared_at_[inst.result()].valid())) {
        same_.Set(inst.result(), inst.operands[0]);
        continue;
      }
      build_.Keep(id);
      if (inst.op == Opcode::kBlank || inst.op == Opcode::kResize) PublishInPlace(inst.results[0]);
    }
  }

  void RewriteUpdate(const Inst& inst) {
    ValueList operands = inst.operands;
    const bool in_place = IsUnique(operands[0]);
    ++(in_place ? stats_.updates_in_place : stats_.updates_tested);
    if (!in_place) {
      operands[0] = build_.Emit(Opcode::kMakeUnique, {operands[0]}, fn_.TypeOf(operands[0]));
      fn_[operands[0]].name = fn_[inst.operands[0]].name;
    } else if (remarks_ != nullptr) {
      Say(remarks_, Remark::Topic::kUpdatedInPlace, inst.location);
    }
    if (inst.op == Opcode::kUpdate) {
      build_.Add({.op = Opcode::kWrite, .flags = inst.flags, .operands = operands});
    } else {
      const ValueId source = operands.back();
      operands.pop_back();
      const ValueId target =
          build_
              .Add(MakeSelection(Opcode::kSlice, AsSelection(inst), operands, inst.flags),
                   {fn_.TypeOf(source)})
              .result();
      if (!inst.has(kInBounds)) build_.Emit(Opcode::kSameShape, {target, source});
      build_.Emit(Opcode::kBlit, {target, source});
    }
    Publish(inst.result(), operands[0]);
  }

  Module& module_;
  Function& fn_;
  BufferizeStats& stats_;
  Remarks* remarks_;
  FunctionAnalyses analyses_;
  const LastUse uses_;
  Builder build_;
  IdMap<ValueId, InstId> shared_at_;
  IdMap<ValueId, ValueId> doubt_;
  IdMap<ValueId, std::pair<uint32_t, uint32_t>> counted_in_;
  uint32_t round_ = 0;
  std::vector<Arc> flows_;
  Substitution same_;
};

}  // namespace

void BufferizeArrays(Module& module, BufferizeStats& stats, Remarks* remarks) {
  if (!HasType(module, TypeKind::kArray)) return;
  std::vector<FuncId> functions;
  for (FuncId id : module.functions()) {
    if (HasArrays(module, module[id])) functions.push_back(id);
  }
  if (functions.empty()) return;
  ScopeReadOnlyParams(module, functions);
  for (FuncId id : functions) {
    CopyOverlappingSources(module, module[id]);
    RenameAtLoopExits(module, module[id]);
    ArrayRewriter(module, module[id], stats, remarks).Run();
  }
}

}  // namespace reclaim

#include "reclaim/analysis/heap_cycles.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "reclaim/analysis/components.h"
#include "reclaim/analysis/internal/holdings.h"
#include "reclaim/analysis/value_flow.h"

namespace reclaim {
namespace {

using Kind = FlowMove::Kind;

// Which classes of values can keep each other alive.
class FlowCycles {
 public:
  explicit FlowCycles(const Module& module)
      : flow_(module), classes_(flow_.graph()), components_(HoldingGraph()) {}

  bool AreOnCycle(FuncId function, ValueId a, ValueId b) const {
    return components_.Of(NodeOf(flow_.Node(function, a))) ==
           components_.Of(NodeOf(flow_.Node(function, b)));
  }

 private:
  // All that unknown code can see is one node.
  uint32_t NodeOf(uint32_t node) const {
    return classes_.HasExposedParts(node) ? flow_.graph().size() : classes_.ClassOf(node);
  }

  Digraph HoldingGraph() const {
    std::vector<Arc> arcs;
    for (const FlowMove& move : flow_.graph().moves()) {
      if (move.from == kNoNode || move.to == kNoNode) continue;
      const Inst* inst = flow_.InstOf(move);
      if (inst != nullptr && IsApply(inst->op)) {
        // A partial application holds the closure's captures, and the argument.
        if (flow_.module()[ValueFlow::FunctionOf(move)].TypeOf(inst->operands[0]) != kAnyType)
          continue;
        arcs.push_back({NodeOf(move.to), NodeOf(move.from)});
      } else if (move.kind == Kind::kHold ||
                 (move.kind == Kind::kPut && inst->op != Opcode::kClosure)) {
        arcs.push_back({NodeOf(move.to), NodeOf(move.from)});
      }
    }
    return {flow_.graph().size() + 1, arcs};
  }

  const ValueFlow flow_;
  const FlowClasses classes_;
  const Components components_;
};

// The references through which `value` can lead anywhere.
ValueList WaysOn(const Module& module, const Function& fn, ValueId value) {
  const Inst* maker = fn[value].inst.valid() ? &fn[fn[value].inst] : nullptr;
  const bool is_plain =
      maker != nullptr && !maker->has(kReusing) &&
      (maker->op == Opcode::kUndef || maker->op == Opcode::kClosure ||
       (maker->op == Opcode::kConstruct &&
        (maker->operands.empty() || !module.HasIdentity(module[maker->ctor()].type))));
  ValueList ways;
  for (ValueId way : is_plain ? maker->operands : ValueList{value}) {
    if (module.IsReference(fn.TypeOf(way))) ways.push_back(way);
  }
  return ways;
}

// The writes of references to objects that something else may refer to.
std::vector<ClosingWrite> FindLateWrites(const Module& module) {
  std::vector<ClosingWrite> writes;
  for (FuncId id : module.functions()) {
    const Function& fn = module[id];
    // For an object that has only been written to so far, the block that makes it.
    IdMap<ValueId, BlockId> new_in(fn.num_values());
    for (BlockId block : fn.blocks()) {
      for (InstId inst_id : fn[block].insts) {
        const Inst& inst = fn[inst_id];
        const bool only_writes = WritesCell(inst.op) || inst.op == Opcode::kCheckStore;
        for (size_t i = only_writes ? 1 : 0; i < inst.operands.size(); ++i)
          new_in[inst.operands[i]] = {};
        if (inst.op == Opcode::kAlloc || inst.op == Opcode::kConstruct)
          new_in[inst.result()] = block;
        if (WritesCell(inst.op) && module.IsReference(fn.TypeOf(inst.operands[1])) &&
            new_in[inst.operands[0]] != block && !module[fn.TypeOf(inst.operands[0])].is_static)
          writes.push_back({id, inst_id});
      }
    }
  }
  return writes;
}

}  // namespace

std::vector<ClosingWrite> FindClosingWrites(const Module& module) {
  const auto is_mutable = [&](TypeId type) {
    return module.HasIdentity(type) ||
           (module.Is(type, TypeKind::kPointer) && module.IsReference(module[type].element));
  };
  bool has_mutable = false;
  for (TypeId type : module.types()) has_mutable |= is_mutable(type);
  if (!has_mutable) return {};
  std::vector<ClosingWrite> writes = FindLateWrites(module);
  const auto keep_if = [&](absl::FunctionRef<bool(FuncId, ValueId, ValueId)> leads_back) {
    std::erase_if(writes, [&](const ClosingWrite& write) {
      const Function& fn = module[write.function];
      const ValueList& operands = fn[write.write].operands;
      return std::ranges::none_of(WaysOn(module, fn, operands[1]), [&](ValueId way) {
        return leads_back(write.function, operands[0], way);
      });
    });
  };
  const Components types(Holdings(module));
  keep_if([&](FuncId id, ValueId object, ValueId way) {
    return types.Of(module[id].TypeOf(object).index) == types.Of(module[id].TypeOf(way).index);
  });
  if (writes.empty()) return writes;
  const FlowCycles flows(module);
  keep_if(
      [&](FuncId id, ValueId object, ValueId way) { return flows.AreOnCycle(id, object, way); });
  return writes;
}

std::vector<Diagnostic> FindUnwatchedCycles(const Module& module) {
  std::vector<Diagnostic> warnings;
  for (const auto [id, write] : FindClosingWrites(module)) {
    const Inst& inst = module[id][write];
    if (inst.has(kClosingCycle)) continue;
    warnings.push_back(
        {.location = inst.location,
         .message = absl::StrCat("this may close a cycle, which would never be freed; write `",
                                 Info(inst.op).name, "[cycle]`"),
         .severity = Diagnostic::Severity::kWarning});
  }
  return warnings;
}

}  // namespace reclaim

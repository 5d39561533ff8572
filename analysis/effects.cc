#include "reclaim/analysis/effects.h"

#include <utility>

#include "reclaim/analysis/components.h"
#include "reclaim/analysis/control_flow.h"
#include "reclaim/analysis/dataflow.h"
#include "reclaim/ir/edit.h"
#include "reclaim/ir/views.h"

namespace reclaim {
namespace {

bool HasLoop(const Function& fn) {
  // No cycle can do without an edge that leads to an earlier block, or to its own.
  bool leads_back = false;
  for (BlockId block : fn.blocks()) {
    for (const Edge& edge : fn.Edges(block)) leads_back |= edge.target.index <= block.index;
  }
  if (!leads_back) return false;
  const Digraph graph = SuccessorGraph(fn);
  const DepthFirstSearch search(graph, 0);
  for (uint32_t node : search.preorder) {
    for (uint32_t target : graph[node]) {
      if (search.IsAncestor(target, node)) return true;
    }
  }
  return false;
}

// The function that `inst` runs, if it is known.
FuncId Runs(const Module& module, const Inst& inst) {
  if (inst.op == Opcode::kGlobal) return module[inst.global()].initializer;
  return IsCall(inst.op) ? inst.function() : FuncId();
}

bool ReadsPureGlobal(const Module& module, const Inst& inst) {
  return inst.op == Opcode::kGlobal && module[module[inst.global()].initializer].pure;
}

struct EffectsProblem {
  using State = EffectSet;
  std::vector<EffectSet> own;

  State Initial(uint32_t node) const { return own[node]; }
  static State Transfer(uint32_t /*node*/, State state) { return state; }
  static bool Join(State& into, State from) {
    return (from & ~std::exchange(into, into | from)) != 0;
  }
};

}  // namespace

EffectSet LocalEffects(const Function& function, const Inst& inst) {
  switch (inst.op) {
    case Opcode::kDiv:
    case Opcode::kRem: {
      const Inst* divisor = function.DefinedBy(inst.operands[1], Opcode::kConst);
      return IsFloat(function.TypeOf(inst.result())) ||
                     (divisor != nullptr && AsConst(*divisor).bits != 0)
                 ? kNoEffect
                 : kTraps;
    }
    case Opcode::kSize: {
      const Inst* size = function.DefinedBy(inst.operands[0], Opcode::kConst);
      return size != nullptr && AsConst(*size).bits <= kMaxExtent ? kNoEffect : kTraps;
    }
    case Opcode::kConvert:
      return function.TypeOf(inst.result()) == kCharType ? kTraps : kNoEffect;
    case Opcode::kAlloc: {
      const Inst* length = function.DefinedBy(inst.operands[0], Opcode::kConst);
      return length != nullptr && AsConst(*length).as_signed() > 0 ? kNoEffect : kTraps;
    }
    default:
      return inst.has(kInBounds) ? Info(inst.op).effects & ~kTraps : Info(inst.op).effects;
  }
}

bool HasDestructors(const Module& module) {
  for (OpaqueId id : module.opaques()) {
    if (module[id].destructor.valid()) return true;
  }
  return module.target.fixed_layouts;
}

Effects::Effects(const Module& module) : module_(module) {
  const auto root = static_cast<uint32_t>(module.num_functions());
  EffectsProblem problem{std::vector<EffectSet>(root + 1)};
  std::vector<Arc> arcs;
  for (FuncId id : module.functions()) {
    const Function& fn = module[id];
    EffectSet& own = problem.own[id.index];
    arcs.push_back({root, id.index});
    if (fn.is_foreign()) own = fn.pure && !fn.calls_back ? kNoEffect : kAllEffects;
    if (fn.is_foreign()) {
      for (ValueId param : fn.params()) {
        if (module.Is(fn.TypeOf(param), TypeKind::kPointer) || fn[param].convention.observed)
          own |= kReadsMemory;
      }
    }
    if (HasLoop(fn)) own |= kDiverges;
    fn.ForEachInst([&](const Inst& inst) {
      if (ReadsPureGlobal(module, inst)) return;
      if (const FuncId callee = Runs(module, inst); callee.valid()) {
        arcs.push_back({id.index, callee.index});
      } else {
        own |= LocalEffects(fn, inst);
      }
    });
  }
  const ControlFlow calls(Digraph(root + 1, arcs), root);
  const Components components(calls.successors());
  for (uint32_t node = 0; node < root; ++node) {
    if (components.IsCyclic(node)) problem.own[node] |= kDiverges;
  }
  effects_ = SolveDataflow(calls, Direction::kBackward, problem).out;
  effects_.pop_back();
}

EffectSet Effects::Of(const Function& function, const Inst& inst) const {
  if (ReadsPureGlobal(module_, inst)) return kNoEffect;
  const FuncId callee = Runs(module_, inst);
  return callee.valid() ? Of(callee) : LocalEffects(function, inst);
}

bool Effects::IsRemovable(const Function& function, const Inst& inst) const {
  return !IsTerminator(inst.op) && inst.op != Opcode::kDefine &&
         (Of(function, inst) & ~kReadsMemory) == 0;
}

}  // namespace reclaim

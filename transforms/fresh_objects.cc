#include "reclaim/transforms/fresh_objects.h"

#include <algorithm>

#include "reclaim/analysis/internal/local_flow.h"
#include "reclaim/ir/edit.h"
#include "reclaim/ir/parallel.h"

namespace reclaim {

FreshObjects::FreshObjects(const Module& module, const CallGraph& calls, Through through)
    : module_(module),
      calls_(calls),
      through_(through),
      flow_(FollowSmallObjects(module)),
      uses_(module.num_functions()),
      supply_(flow_.graph().size()) {
  ForEachFunction(module, [&](FuncId id) { uses_[id] = FindObjectUses(flow_, id); });
  FindRecursiveTypes();
  raises_ = !FunctionsWith(module, Opcode::kRaise).empty();
  for (FuncId id : module.functions()) DescribeUses(id);
  const auto onward = [](const FlowMove& move) {
    return move.kind == FlowMove::Kind::kJump || move.crosses_call() ? FlowMarks::kForward
                                                                     : FlowMarks::kIgnore;
  };
  undefined_ = FlowMarks(flow_.graph(), onward, undefs_);
  Propagate();
  if (through == Through::kResults && RefuseRecursiveData()) Propagate();
}

// Splitting the first cell of a structure gains one allocation, and costs a step at every other.
// Where fields are `any`, such a type shows by being walked.
void FreshObjects::FindRecursiveTypes() {
  is_recursive_ = IdMap<TypeId, bool>(module_.num_types());
  for (CtorId id : module_.ctors())
    is_recursive_[module_[id].type] |=
        std::ranges::count(module_[id].fields, module_[id].type, &Field::type) > 0;
  for (FuncId id : module_.functions()) {
    const Function& fn = module_[id];
    std::optional<IdMap<ValueId, const Inst*>> first_read;
    for (const ObjectUse& use : uses_[id]) {
      if (use.kind != ObjectUse::Kind::kJump &&
          (use.kind != ObjectUse::Kind::kArgument || use.callee != id))
        continue;
      if (fn.DefinedBy(use.value, Opcode::kField) == nullptr) continue;
      if (!first_read) first_read = FirstReads(fn);
      const Inst& read = *(*first_read)[use.value];
      const TypeId type = module_[read.ctor()].type;
      if (read.operands[0].index == use.target && module_.DataOf(type).ctors.size() > 1)
        is_recursive_[type] = true;
    }
  }
}

void FreshObjects::AddFlow(uint32_t from, uint32_t to, Forms known, bool is_followed) {
  if (is_followed) flows_.push_back({from, to, known});
  supply_[to].is_free |= !is_followed;
}

void FreshObjects::DescribeUses(FuncId id) {
  using Kind = ObjectUse::Kind;
  const Function& fn = module_[id];
  IdMap<ValueId, bool> is_kept(fn.num_values());
  // The types of which the function takes apart a cell that it did not get from a call or a jump.
  std::vector<TypeId> opened;
  for (const ObjectUse& use : uses_[id]) {
    const uint32_t from = flow_.Node(id, use.value);
    if (use.kind == Kind::kJump) AddFlow(from, use.to, use.known, true);
    if (use.kind == Kind::kReturn) AddFlow(from, use.to, use.known, through_ == Through::kResults);
    if (use.kind == Kind::kArgument)
      AddFlow(from, use.to, use.known,
              through_ == Through::kParams && calls_.IsPrivate(use.callee));
    is_kept[use.value] |= use.kind == Kind::kWhole;
    if (use.kind == Kind::kApart && (fn[use.value].block == Function::kEntry ||
                                     fn.DefinedBy(use.value, Opcode::kField) != nullptr))
      opened.push_back(use.known.type);
  }
  for (const FlowMove& move : flow_.MovesIn(id)) {
    if (move.kind == FlowMove::Kind::kResult)
      AddFlow(move.from, move.to, {}, through_ == Through::kResults);
  }
  std::ranges::sort(opened);
  for (ValueId param : fn.params()) supply_[flow_.Node(id, param)].is_free |= !calls_.IsPrivate(id);
  for (uint32_t i = 0; i < fn.results.size(); ++i)
    supply_[flow_.ResultNode(id, i)].refused |= fn.results[i].unique;
  for (ValueId value : fn.values())
    supply_[flow_.Node(id, value)].refused |= fn[value].convention.unique;
  fn.ForEachInst([&](const Inst& inst) { DescribeInst(id, inst, is_kept, opened); });
}

void FreshObjects::DescribeInst(FuncId id, const Inst& inst, const IdMap<ValueId, bool>& is_kept,
                                const std::vector<TypeId>& opened) {
  const Function& fn = module_[id];
  const size_t num_results = IsTail(inst.op) ? fn.results.size() : inst.results.size();
  for (uint32_t i = 0; i < num_results; ++i) {
    const uint32_t result =
        IsTail(inst.op) ? flow_.ResultNode(id, i) : flow_.Node(id, inst.results[i]);
    const bool builds = inst.op == Opcode::kConstruct || inst.op == Opcode::kBox;
    // What raises returns nothing.
    if (raises_ && IsApply(inst.op)) undefs_.push_back(result);
    if (IsCall(inst.op)) {
      supply_[result].is_free |= module_[inst.function()].is_foreign();
    } else if (inst.op == Opcode::kTailApply) {
      supply_[result].refused = true;
    } else if (inst.op == Opcode::kUndef) {
      undefs_.push_back(result);
    } else if (builds && !inst.operands.empty() && inst.operands.size() <= Forms::kMaxFields &&
               inst.flags == 0 && !is_kept[inst.result()] &&
               (inst.op == Opcode::kBox || !is_recursive_[module_[inst.ctor()].type])) {
      supply_[result].fresh = FormOf(module_, fn, inst);
      supply_[result].is_free = inst.op == Opcode::kConstruct &&
                                std::ranges::binary_search(opened, supply_[result].fresh.type);
    } else {
      supply_[result].is_free = !inst.operands.empty() || !builds;
    }
  }
}

void FreshObjects::Propagate() {
  std::vector<Arc> arcs;
  std::vector<uint32_t> work;
  for (uint32_t i = 0; i < flows_.size(); ++i) {
    arcs.push_back({flows_[i].from, i});
    work.push_back(flows_.size() - 1 - i);
  }
  const Digraph flows_from(supply_.size(), arcs);
  while (!work.empty()) {
    const Flow& flow = flows_[work.back()];
    work.pop_back();
    const Supply from = supply_[flow.from], before = supply_[flow.to];
    Supply& to = supply_[flow.to];
    if (const Forms::Mask passed = from.fresh.mask & flow.known.Within(from.fresh.type);
        passed != 0) {
      to.refused |= to.fresh.mask != 0 && to.fresh.type != from.fresh.type;
      if (!to.refused) to.fresh = {from.fresh.type, to.fresh.mask | passed};
    }
    to.refused |= from.refused;
    to.is_free |= from.is_free;
    if (to.fresh != before.fresh || to.refused != before.refused || to.is_free != before.is_free) {
      work.insert(work.end(), flows_from[flow.to].begin(), flows_from[flow.to].end());
    }
  }
}

// A recursion that puts its result into a cell of the same type builds a structure, whose cells are
// better reused than taken apart.
bool FreshObjects::RefuseRecursiveData() {
  bool found = false;
  for (FuncId id : module_.functions()) {
    const Function& fn = module_[id];
    if (!calls_.IsRecursive(id)) continue;
    fn.ForEachInst([&](const Inst& inst) {
      for (size_t k = 0; inst.op == Opcode::kConstruct && k < inst.operands.size(); ++k) {
        const Inst* call = fn.DefinedBy(inst.operands[k], Opcode::kCall);
        if (call == nullptr || !calls_.InSameComponent(id, call->function()) ||
            Of(id, inst.operands[k]).fresh.type != module_[inst.ctor()].type)
          continue;
        const size_t position =
            std::ranges::find(call->results, inst.operands[k]) - call->results.begin();
        supply_[flow_.ResultNode(call->function(), position)].refused = true;
        found = true;
      }
    });
  }
  return found;
}

}  // namespace reclaim

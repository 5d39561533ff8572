#include "reclaim/analysis/object_flows.h"

namespace reclaim {
namespace {

bool IsSmallData(const Module& module, TypeId type) {
  return module.Is(type, TypeKind::kData) && !module.IsEnum(type) && !module.HasIdentity(type) &&
         module.DataOf(type).ctors.size() <= Forms::kMaxConstructors;
}

Forms FormOfConstructor(const Module& module, CtorId id) {
  return IsSmallData(module, module[id].type) ? Forms{module[id].type, 1U << module[id].tag}
                                              : Forms();
}

// The type that `inst` looks into, if that is all it does with its operand.
TypeId LooksInto(const Module& module, const Function& fn, const Inst& inst) {
  if (inst.op == Opcode::kField || inst.op == Opcode::kUnbox) return FormOf(module, fn, inst).type;
  if (inst.op != Opcode::kMatch || inst.edges[0].key == Edge::kElse) return {};
  const TypeId type = module[CtorId(inst.edges[0].key)].type;
  for (const Edge& edge : inst.edges) {
    // This tells one type from others, which only the object can.
    if (edge.key == Edge::kElse ? fn.TypeOf(inst.operands[0]) == kAnyType && !inst.has(kImplicit)
                                : module[CtorId(edge.key)].type != type)
      return {};
  }
  return type;
}

}  // namespace

Forms FormOf(const Module& module, const Function& function, const Inst& inst) {
  if (inst.op == Opcode::kConstruct || inst.op == Opcode::kField)
    return FormOfConstructor(module, inst.ctor());
  if (inst.op != Opcode::kBox && inst.op != Opcode::kUnbox) return {};
  const TypeId content =
      function.TypeOf(inst.op == Opcode::kBox ? inst.operands[0] : inst.result());
  return IsScalar(content) && (IsFloat(content) || BitWidth(content) == 64) ? Forms{content, 1}
                                                                            : Forms();
}

KnownForms::KnownForms(const Module& module, const Function& function, FunctionAnalyses& analyses)
    : module_(module),
      function_(function),
      known_(analyses.dominance(), function.num_values()),
      learned_(function.num_blocks()) {
  IdMap<BlockId, uint32_t> edges_in(function.num_blocks());
  for (uint32_t node : analyses.dominance().preorder()) {
    const Inst& test = function.Terminator(BlockId(node));
    if (test.op != Opcode::kMatch || !IsSmallData(module, LooksInto(module, function, test).valid()
                                                              ? LooksInto(module, function, test)
                                                              : kAnyType))
      continue;
    for (size_t slot = 0; slot < test.edges.size(); ++slot) {
      const BlockId arm = test.edges[slot].target;
      if (analyses.dominance().ImmediateDominator(arm.index) != node) continue;
      learned_[arm].second = {OfEdge(test, slot).type,
                              learned_[arm].second.mask | OfEdge(test, slot).mask};
      if (++edges_in[arm] == analyses.flow().predecessors()[arm.index].size())
        learned_[arm].first = test.operands[0];
    }
  }
}

Forms KnownForms::OfEdge(const Inst& match, size_t slot) const {
  if (match.edges[slot].key != Edge::kElse)
    return FormOfConstructor(module_, CtorId(match.edges[slot].key));
  Forms others{module_[CtorId(match.edges[0].key)].type, Forms::kAll};
  for (size_t i = 0; i < slot; ++i)
    others.mask &= ~FormOfConstructor(module_, CtorId(match.edges[i].key)).mask;
  // On `any`, this edge is for other types too.
  return function_.TypeOf(match.operands[0]) == kAnyType ? Forms{others.type, Forms::kAll} : others;
}

void KnownForms::Enter(BlockId block) {
  known_.Enter(block.index);
  const auto [value, forms] = learned_[block];
  if (value.valid() && forms.mask != Forms::kAll)
    known_.Set(value.index, {forms.type, forms.mask & Of(value).Within(forms.type)});
}

void KnownForms::Pass(const Inst& inst) {
  if (inst.op == Opcode::kField)
    known_.Set(inst.operands[0].index, FormOf(module_, function_, inst));
}

Forms KnownForms::OnEdge(const Inst& terminator, size_t slot, ValueId value) const {
  const bool is_tested = terminator.op == Opcode::kMatch && terminator.operands[0] == value &&
                         terminator.edges[slot].key != Edge::kElse;
  return is_tested ? OfEdge(terminator, slot) : Of(value);
}

ValueFlow FollowSmallObjects(const Module& module) {
  return {module, [&](TypeId type) { return type == kAnyType || IsSmallData(module, type); }};
}

std::vector<ObjectUse> FindObjectUses(const ValueFlow& flow, FuncId id) {
  using Kind = ObjectUse::Kind;
  const Module& module = flow.module();
  const Function& function = module[id];
  const absl::Span<const FlowMove> moves = flow.MovesIn(id);
  std::vector<ObjectUse> uses;
  if (function.is_foreign() || moves.empty()) return uses;
  IdMap<InstId, uint32_t> first_move(function.num_insts(), moves.size());
  for (size_t i = moves.size(); i-- > 0;) {
    if (moves[i].site.instruction != kNoNode) first_move[InstId(moves[i].site.instruction)] = i;
  }
  FunctionAnalyses analyses(function);
  KnownForms known(module, function, analyses);
  const auto use_of = [&](const FlowMove& move, const Inst& inst, ValueId value) -> ObjectUse {
    const uint32_t position = move.site.operand;
    if (move.kind == FlowMove::Kind::kJump)
      return {
          Kind::kJump, value,  known.OnEdge(inst, position, value), flow.Local(move, move.to).index,
          {},          move.to};
    if (const TypeId type = LooksInto(module, function, inst); type.valid())
      return {Kind::kApart, value, {type}};
    if (IsCall(inst.op)) {
      const ValueId param = module[inst.function()].params()[position];
      return {Kind::kArgument, value,           known.Of(value),
              param.index,     inst.function(), flow.Node(inst.function(), param)};
    }
    return {move.kind == FlowMove::Kind::kReturn ? Kind::kReturn : Kind::kWhole,
            value,
            known.Of(value),
            position,
            {},
            move.to};
  };
  for (uint32_t node : analyses.dominance().preorder()) {
    known.Enter(BlockId(node));
    for (InstId inst : function[BlockId(node)].insts) {
      for (size_t i = first_move[inst]; i < moves.size() && moves[i].site.instruction == inst.index;
           ++i) {
        if (const ValueId value = flow.OperandOf(moves[i]); value.valid())
          uses.push_back(use_of(moves[i], function[inst], value));
      }
      known.Pass(function[inst]);
    }
  }
  return uses;
}

}  // namespace reclaim

#include "reclaim/analysis/alias.h"

#include "reclaim/analysis/value_flow.h"

namespace reclaim {

AliasClasses::AliasClasses(const Module& module, const CallGraph& /*calls*/)
    : module_(module), values_(module), results_(module, values_) {
  using Kind = FlowMove::Kind;
  const ValueFlow flow(module, [&](TypeId type) { return module.Is(type, TypeKind::kPointer); });
  const FlowClasses classes(flow.graph(), [](const FlowMove& move) {
    if (move.kind == Kind::kUse || move.kind == Kind::kLend) return FlowTreatment::kIgnore;
    return move.is_identity() && move.kind != Kind::kShare ? FlowTreatment::kFollow
                                                           : FlowTreatment::kLose;
  });
  class_.resize(flow.graph().size());
  for (uint32_t node = 0; node < class_.size(); ++node) {
    class_[node] = classes.ClassOf(node);
    if (class_[node] == node && classes.IsExposed(node))
      exposures_[node] = flow.Describe(flow.graph().moves()[classes.ExposedBy(node)]);
  }
}

std::optional<Note> AliasClasses::Exposure(uint32_t pointer_class) const {
  const auto found = exposures_.find(pointer_class);
  return found == exposures_.end() ? std::nullopt : std::optional(found->second);
}

bool AliasClasses::MayAlias(FuncId function, ValueId a, ValueId b) const {
  const uint32_t first = ClassOf(function, a), second = ClassOf(function, b);
  const Function& fn = module_[function];
  return first == second || (exposures_.contains(first) && exposures_.contains(second) &&
                             fn.TypeOf(a) == fn.TypeOf(b));
}

}  // namespace reclaim

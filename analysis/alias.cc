#include "reclaim/analysis/alias.h"

#include <utility>

#include "reclaim/base/disjoint_sets.h"
#include "reclaim/ir/views.h"

namespace reclaim {
class AliasClasses::Finder {
 public:
  Finder(AliasClasses& result, size_t size)
      : result_(result), module_(result.module_), sets_(size) {}

  void Visit(FuncId id, bool is_private) {
    id_ = id;
    const Function& fn = module_[id];
    if (fn.is_foreign()) return;
    fn.ForEachInst([&](const Inst& inst) { Visit(inst); });
    if (is_private) return;
    for (ValueId param : fn.params())
      Expose(param, fn.location, "it is a parameter of a function that is used as a value");
    for (size_t i = 0; i < fn.results.size(); ++i) {
      exits_.emplace_back(result_.results_(id, i),
                          Exit{fn.location, "it is returned by a function value, or as a global"});
    }
  }

  void Finish() {
    for (uint32_t node = 0; node < result_.class_.size(); ++node)
      result_.class_[node] = sets_.Find(node);
    for (const auto& [node, exit] : exits_) {
      Exit& first = result_.exits_[sets_.Find(node)];
      if (first.how == nullptr) first = exit;
    }
  }

 private:
  bool IsPointer(ValueId value) const {
    return module_.Is(module_[id_].TypeOf(value), TypeKind::kPointer);
  }

  void Join(ValueId value, uint32_t node) {
    if (IsPointer(value)) sets_.MergeInto(result_.values_(id_, value), node);
  }
  void Expose(ValueId value, Location location, const char* how) {
    if (IsPointer(value)) exits_.emplace_back(result_.values_(id_, value), Exit{location, how});
  }

  void VisitCall(const Inst& inst) {
    const Function& callee = module_[inst.function()];
    if (callee.is_foreign()) {
      const int lender = callee.results.empty() ? -1 : callee.results[0].borrowed_from;
      if (lender >= 0)
        Expose(inst.operands[lender], inst.location, "a foreign result borrows from it");
      return;
    }
    for (size_t i = 0; i < inst.operands.size(); ++i)
      Join(inst.operands[i], result_.values_(inst.function(), callee.params()[i]));
    for (size_t i = 0; i < callee.results.size(); ++i) {
      if (inst.op == Opcode::kCall) {
        Join(inst.results[i], result_.results_(inst.function(), i));
      } else {
        sets_.MergeInto(result_.results_(id_, i), result_.results_(inst.function(), i));
      }
    }
  }

  void Visit(const Inst& inst) {
    using enum Opcode;
    const Function& fn = module_[id_];
    for (const Edge& edge : inst.edges) {
      for (size_t i = 0; i < edge.args.size(); ++i)
        Join(edge.args[i], result_.values_(id_, fn[edge.target].params[i]));
    }
    switch (inst.op) {
      case kCall:
      case kTailCall:
        return VisitCall(inst);
      case kPtrAdd:
      case kRetain:
        return Join(inst.result(), result_.values_(id_, inst.operands[0]));
      case kReturn:
        for (size_t i = 0; i < inst.operands.size(); ++i)
          Join(inst.operands[i], result_.results_(id_, i));
        return;
      case kStore:
        return Expose(inst.operands[1], inst.location, "it is stored in memory");
      case kLoad:
        return Expose(inst.result(), inst.location, "it is loaded from memory");
      case kOuter:
        Join(inst.result(), result_.values_(AsOuter(inst).function, AsOuter(inst).value));
        return Expose(inst.result(), inst.location, "a nested function uses it");
      case kSlot:
      case kAlloc:
      case kUndef:
      case kFree:
      case kRelease:
      case kKeep:
      case kCheckLoad:
      case kCheckStore:
      case kCheckFree:
        return;
      case kTailApply:
        for (size_t i = 0; i < fn.results.size(); ++i) {
          exits_.emplace_back(result_.results_(id_, i),
                              Exit{inst.location, "it comes from a closure"});
        }
        break;
      default:
        break;
    }
    const char* into = inst.op == kClosure ? "a closure captures it"
                       : IsApply(inst.op)  ? "it is passed to a closure"
                                           : "it is put into an object";
    for (ValueId operand : inst.operands) Expose(operand, inst.location, into);
    for (ValueId result : inst.results) {
      Expose(
          result, inst.location,
          IsApply(inst.op) ? "it comes from a closure" : "it comes out of an object or a global");
    }
  }

  AliasClasses& result_;
  const Module& module_;
  FuncId id_;
  DisjointSets sets_;
  std::vector<std::pair<uint32_t, Exit>> exits_;
};

AliasClasses::AliasClasses(const Module& module, const CallGraph& calls)
    : module_(module), values_(module), results_(module, values_) {
  const uint32_t size = results_.end();
  class_.resize(size);
  exits_.resize(size);
  Finder finder(*this, size);
  for (FuncId id : module.functions()) finder.Visit(id, calls.IsPrivate(id));
  finder.Finish();
}

std::optional<Note> AliasClasses::Exposure(uint32_t pointer_class) const {
  const Exit& exit = exits_[pointer_class];
  return exit.how == nullptr ? std::nullopt : std::optional(Note{exit.location, exit.how});
}

bool AliasClasses::MayAlias(FuncId function, ValueId a, ValueId b) const {
  const uint32_t first = ClassOf(function, a), second = ClassOf(function, b);
  const Function& fn = module_[function];
  return first == second || (exits_[first].how != nullptr && exits_[second].how != nullptr &&
                             fn.TypeOf(a) == fn.TypeOf(b));
}

}  // namespace reclaim

#include "reclaim/analysis/escape.h"

#include <string_view>
#include <utility>

#include "absl/strings/str_cat.h"
#include "reclaim/ir/views.h"

namespace reclaim {
class Escape::Describer {
 public:
  explicit Describer(Escape& result)
      : size(result.values_.size()), result_(result), module_(result.module_) {
    for (FuncId id : module_.functions()) {
      id_ = id;
      const Function& fn = module_[id];
      for (uint32_t i = 0; i < fn.params().size(); ++i) {
        if (Node(fn.params()[i]) != kNoNode) facts.Parameter(id.index, i, Node(fn.params()[i]));
      }
      fn.ForEachInst([&](const Inst& inst) { Visit(inst); });
    }
  }

  EscapeFacts facts;
  std::vector<Arc> escapes;
  std::vector<uint32_t> freed;
  // Against the flow, and only through address arithmetic.
  std::vector<Arc> derived;
  std::vector<uint32_t> used_elsewhere;
  // The results of tail calls have no values of their own, and are numbered after the others.
  uint32_t size;

 private:
  uint32_t Node(ValueId value) const {
    return module_.IsReference(module_[id_].TypeOf(value)) ? result_.values_(id_, value) : kNoNode;
  }
  std::vector<uint32_t> Nodes(const ValueList& values) const {
    std::vector<uint32_t> nodes;
    for (ValueId value : values) nodes.push_back(Node(value));
    return nodes;
  }
  void Lose(uint32_t node, const Inst& inst, std::string_view how) {
    if (node == kNoNode) return;
    escapes.push_back({node, static_cast<uint32_t>(result_.reasons_.size())});
    result_.reasons_.push_back({inst.location, std::string(how)});
  }

  std::vector<uint32_t> Results(const Inst& inst) {
    if (!IsTail(inst.op)) return Nodes(inst.results);
    std::vector<uint32_t> nodes;
    for (uint32_t i = 0; i < module_[id_].results.size(); ++i)
      facts.Return(id_.index, i, nodes.emplace_back(size++));
    return nodes;
  }
  void ResultsUnknown(const Inst& inst) {
    for (uint32_t node : Results(inst)) {
      if (node != kNoNode) facts.Unknown(node);
    }
  }

  void VisitCall(const Inst& inst) {
    const Function& callee = module_[inst.function()];
    if (!callee.is_foreign()) return facts.Call(inst.symbol, Nodes(inst.operands), Results(inst));
    for (size_t i = 0; i < inst.operands.size(); ++i) {
      const Convention& how = callee[callee.params()[i]].convention;
      if (how.borrowed && !how.retained && !how.observed) continue;
      Lose(Node(inst.operands[i]), inst,
           absl::StrCat("it is given to the foreign function ", module_.Describe(inst.function())));
    }
    ResultsUnknown(inst);
  }

  void Visit(const Inst& inst) {
    using enum Opcode;
    const Function& fn = module_[id_];
    ForEachUse(inst, [&](ValueId use) {
      const bool far = fn.BlockOf(use) != inst.block || IsCall(inst.op) || inst.op == kJump;
      if (far && Node(use) != kNoNode) used_elsewhere.push_back(Node(use));
    });
    for (const Edge& edge : inst.edges) {
      for (size_t i = 0; i < edge.args.size(); ++i) {
        if (Node(edge.args[i]) == kNoNode) continue;
        facts.Flow(Node(edge.args[i]), Node(fn[edge.target].params[i]));
        used_elsewhere.push_back(Node(edge.args[i]));
      }
    }
    switch (inst.op) {
      case kCall:
      case kTailCall:
        return VisitCall(inst);
      case kPtrAdd:
      case kRetain:
      case kSlice:
      case kTranspose:
      case kWindow:
      case kFit:
      case kMakeUnique:
      case kFreeze:
        derived.push_back({Node(inst.result()), Node(inst.operands[0])});
        return facts.Flow(Node(inst.operands[0]), Node(inst.result()));
      case kReturn:
        for (uint32_t i = 0; i < inst.operands.size(); ++i) {
          if (Node(inst.operands[i]) != kNoNode) facts.Return(id_.index, i, Node(inst.operands[i]));
        }
        return;
      case kFree:
        return freed.push_back(Node(inst.operands[0]));
      case kStore:
      case kWrite:
        return Lose(Node(inst.operands.back()), inst, "it is stored in memory");
      case kUpdate:
      case kPaste:
        if (inst.op == kUpdate) Lose(Node(inst.operands.back()), inst, "it is put into an array");
        return facts.Flow(Node(inst.operands[0]), Node(inst.result()));
      case kOuter:
        if (Node(inst.result()) != kNoNode)
          Lose(result_.values_(AsOuter(inst).function, AsOuter(inst).value), inst,
               "a nested function uses it");
        return ResultsUnknown(inst);
      case kApply:
      case kTailApply:
        for (size_t i = 1; i < inst.operands.size(); ++i)
          Lose(Node(inst.operands[i]), inst, "it is passed to a closure");
        return ResultsUnknown(inst);
      case kRelease:
        return;
      case kTake:
        return ResultsUnknown(inst);
      default:
        break;
    }
    if (Info(inst.op).consumes == Consumes::kAll) {
      for (ValueId operand : inst.operands) {
        Lose(Node(operand), inst,
             inst.op == kClosure ? "a closure captures it" : "it is put into an object");
      }
    }
    if (inst.op == kLoad || inst.op == kIndex || inst.op == kFill ||
        (Info(inst.op).gives != Gives::kOwned && inst.op != kUndef))
      ResultsUnknown(inst);
  }

  Escape& result_;
  const Module& module_;
  FuncId id_;
};

Escape::Escape(const Module& module) : module_(module), values_(module) {
  Describer described(*this);
  EscapeFacts frees = described.facts;
  for (uint32_t node : described.freed) frees.Escape(node, 0);
  freed_.emplace(described.size, module.num_functions(), frees);
  for (const auto [node, reason] : described.escapes) described.facts.Escape(node, reason);
  solver_.emplace(described.size, module.num_functions(), described.facts);
  leaves_block_ = ReachableFrom(Digraph(values_.size(), described.derived),
                                std::move(described.used_elsewhere));
}

Escape::Reach Escape::Of(FuncId function, ValueId value) const {
  const uint32_t node = values_(function, value);
  if (solver_->Escapes(node)) return Reach::kEscapes;
  if (solver_->IsReturned(node)) return Reach::kReturned;
  return leaves_block_[node] ? Reach::kShared : Reach::kConfined;
}

std::vector<Note> Escape::Why(FuncId function, ValueId value) const {
  const EscapeSolver::Path path = solver_->Why(values_(function, value));
  std::vector<Note> notes;
  for (size_t i = 1; i < path.values.size(); ++i) {
    const auto [id, next] = values_.Locate(path.values[i]);
    const Function& fn = module_[id];
    if (fn[next].block == Function::kEntry) {
      notes.push_back({fn.location, absl::StrCat("it is passed to ", module_.Describe(id), " as ",
                                                 module_.Describe(fn, next))});
    } else if (fn[next].name.valid()) {
      notes.push_back(
          {fn.LocationOf(next), absl::StrCat("it becomes ", module_.Describe(fn, next))});
    }
  }
  notes.push_back(reasons_[path.reason]);
  return notes;
}

}  // namespace reclaim

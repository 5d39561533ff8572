#include "absl/strings/str_cat.h"
#include "reclaim/analysis/value_flow.h"
#include "reclaim/ir/sites.h"

namespace reclaim {
namespace {

using absl::StrCat;
using Kind = FlowMove::Kind;

std::string OfSignature(const Module& module, const FlowMove& move) {
  const FuncId id = ValueFlow::FunctionOf(move);
  if (move.kind == Kind::kHold) return "a global holds it";
  if (module[id].is_foreign())
    return StrCat(move.kind == Kind::kArrive ? "it comes from" : "it is given to",
                  " the foreign function ", module.Describe(id));
  return StrCat(move.kind == Kind::kArrive ? "it comes from" : "it is returned to", " a caller of ",
                module.Describe(id), " that is not known");
}

std::string OfClosure(const FlowMove& move) {
  if (move.kind == Kind::kCode) return "it is a closure";
  if (move.kind == Kind::kPut) return "it is returned by a function value";
  if (move.kind == Kind::kGet) return "it is a parameter of a function that is used as a value";
  return "a closure captures it";
}

std::string OfCall(const Module& module, const Inst& call, const FlowMove& move) {
  const std::string callee = module.Describe(call.function());
  if (move.kind == Kind::kResult) return StrCat("it is returned by ", callee);
  if (move.kind == Kind::kCopy) return "a foreign result borrows from it";
  return StrCat(move.kind == Kind::kArrive ? "it comes from" : "it is given to",
                " the foreign function ", callee);
}

std::string OfInstruction(const Inst& inst, const FlowMove& move) {
  using enum Opcode;
  if (move.kind == Kind::kUse) return StrCat("it goes to `", Info(inst.op).name, "`");
  if (move.kind == Kind::kReturn) return "it is returned";
  if (IsApply(inst.op))
    return move.kind == Kind::kPut ? "it is passed to a closure" : "it comes from a closure";
  switch (inst.op) {
    case kClosure:
      return OfClosure(move);
    case kOuter:
      return "a nested function uses it";
    case kGlobal:
      return "a global holds it";
    case kString:
      return "it is a constant";
    case kStore:
    case kWrite:
      return "it is stored in memory";
    case kSet:
      return "it is stored in a mutable field";
    case kGet:
      return "it is read from a mutable field";
    case kRaise:
      return "it is raised";
    case kCatch:
      return "it is caught";
    case kLoad:
      return "it is loaded from memory";
    case kExtend:
    case kFill:
      return "it becomes part of the result";
    case kUnbox:
      return "it comes out of an object";
    default:
      return StrCat(move.kind == Kind::kGet ? "it comes out of " : "it is put into ",
                    IsArrayOp(inst.op) ? "an array" : "an object");
  }
}

}  // namespace

Note ValueFlow::Describe(const FlowMove& move) const {
  const Function& fn = module_[FunctionOf(move)];
  const Inst* inst = InstOf(move);
  if (inst == nullptr) return {fn.location, OfSignature(module_, move)};
  if (move.kind == Kind::kArgument) {
    const Function& callee = module_[inst->function()];
    return {callee.location, StrCat("it is passed to ", module_.Describe(inst->function()), " as ",
                                    module_.Describe(callee, callee.params()[move.site.operand]))};
  }
  if (IsCall(inst->op)) return {inst->location, OfCall(module_, *inst, move)};
  if (inst->op == Opcode::kConstruct && MakesClosure(module_, *inst))
    return {inst->location, "a closure captures it"};
  const bool is_renamed =
      move.kind == Kind::kJump ||
      (move.kind == Kind::kCopy && move.to != kNoNode &&
       (Info(inst->op).family != Family::kObject || inst->op == Opcode::kRetain));
  if (!is_renamed) return {inst->location, OfInstruction(*inst, move)};
  const ValueId next = Local(move, move.to);
  return {fn.LocationOf(next), StrCat("it becomes ", module_.Describe(fn, next))};
}

}  // namespace reclaim

#include "reclaim/transforms/allocate_on_stack.h"

#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "reclaim/analysis/call_graph.h"
#include "reclaim/analysis/escape.h"
#include "reclaim/analysis/internal/holdings.h"
#include "reclaim/analysis/internal/layout.h"
#include "reclaim/base/status.h"
#include "reclaim/ir/edit.h"
#include "reclaim/ir/ownership.h"
#include "reclaim/ir/sites.h"
#include "reclaim/ir/views.h"

namespace reclaim {
namespace {

// A recursion has such an object in every frame, so this bounds how much sooner its stack runs out.
constexpr uint64_t kMaxStackBytes = 256;

void SayTooLarge(Remarks* remarks, const Inst& inst) {
  SayLimit(remarks, inst.location, "this has more than ", kMaxStackBytes,
           " bytes, and so is not on the stack");
}

int64_t MoveBlocks(const Module& module, Function& fn, const Layouts& layouts, Remarks* remarks) {
  IdMap<ValueId, bool> handed_on(fn.num_values());
  fn.ForEachInst([&](const Inst& inst) {
    for (size_t i = 0; i < inst.operands.size(); ++i) {
      handed_on[inst.operands[i]] |=
          inst.op != Opcode::kFree && ConsumesOperand(module, fn, inst, i);
    }
    for (const Edge& edge : inst.edges) {
      for (size_t i = 0; i < edge.args.size(); ++i)
        handed_on[edge.args[i]] |= !fn[fn[edge.target].params[i]].convention.borrowed;
    }
  });
  int64_t moved = 0;
  fn.ForEachInst([&](Inst& inst) {
    if (inst.op != Opcode::kAlloc || inst.has(kOnStack) || handed_on[inst.result()]) return;
    const Type& type = module[fn.TypeOf(inst.result())];
    const Inst* length = fn.DefinedBy(inst.operands[0], Opcode::kConst);
    if (!type.is_static || length == nullptr) return;
    if (AsConst(*length).bits - 1 >= kMaxStackBytes / layouts.SizeOf(type.element))
      return SayTooLarge(remarks, inst);
    inst.flags = kOnStack;
    ++moved;
    Say(remarks, Remark::Topic::kOnStack, inst.location);
  });
  return moved;
}

// An object on the stack has no count, so it escapes through any use that might count it. It may be
// read, written to, applied, and lent to a parameter that can be scoped.
class ObjectMover {
 public:
  ObjectMover(Module& module, const Layouts& layouts, Remarks* remarks)
      : module_(module),
        layouts_(layouts),
        remarks_(remarks),
        calls_(module),
        flow_(module),
        minds_late_release_(MindsLateRelease(module)),
        tail_call_into_(flow_.graph().size()) {
    for (const FlowMove& move : flow_.graph().moves()) {
      if (move.kind == FlowMove::Kind::kArgument && IsTail(flow_.InstOf(move)->op))
        tail_call_into_[move.to] = flow_.InstOf(move);
    }
  }

  int64_t Run() && {
    const Escape escape(flow_, [&](const FlowMove& move) { return Treat(move); });
    std::vector<uint32_t> moved;
    for (FuncId id : module_.functions()) {
      module_[id].ForEachInst([&](Inst& inst) {
        const bool may_move = !module_.target.heap_only && IsPlainObject(module_[id], inst) &&
                              !escape.Escapes(id, inst.result());
        const bool is_too_large = may_move && SizeOf(module_[id], inst) > kMaxStackBytes;
        if (is_too_large) SayTooLarge(remarks_, inst);
        if (!may_move || is_too_large) {
          if (remarks_ != nullptr) RemarkOnHeapObject(id, inst, escape);
          return;
        }
        inst.flags = kOnStack;
        moved.push_back(flow_.Node(id, inst.result()));
        Say(remarks_, Remark::Topic::kOnStack, inst.location);
      });
    }
    if (!moved.empty()) Scope(moved);
    return std::ssize(moved);
  }

 private:
  FlowTreatment Treat(const FlowMove& move) const {
    using enum Opcode;
    const ValueId operand = flow_.OperandOf(move);
    if (!operand.valid()) return FlowTreatment::kIgnore;
    const Inst& inst = *flow_.InstOf(move);
    if (move.kind == FlowMove::Kind::kJump) return FlowTreatment::kLose;
    if (const Value* param = flow_.ParameterOf(move)) {
      const bool is_lent =
          CanBeScoped(inst.function(), *param) &&
          (move.kind == FlowMove::Kind::kArgument ? tail_call_into_[move.to] == nullptr
                                                  : !IsTail(inst.op));
      return !is_lent                                 ? FlowTreatment::kLose
             : move.kind == FlowMove::Kind::kArgument ? FlowTreatment::kFollow
                                                      : FlowTreatment::kIgnore;
    }
    const bool is_applied =
        move.site.operand == 0 &&
        (inst.op == kApply ||
         (inst.op == kTailApply &&
          module_[ValueFlow::FunctionOf(move)][operand].block == Function::kEntry));
    const bool is_read = move.kind == FlowMove::Kind::kGet || inst.op == kMatch ||
                         inst.op == kKeep || inst.op == kSame ||
                         (inst.op == kSet && move.site.operand == 0);
    return is_applied || is_read ? FlowTreatment::kIgnore : FlowTreatment::kLose;
  }

  bool CanBeScoped(FuncId callee, const Value& param) const {
    if (param.convention.scoped) return true;
    const bool may_borrow =
        module_.Is(param.type, TypeKind::kFunction) && !minds_late_release_[param.type.index];
    return calls_.IsPrivate(callee) && (param.convention.borrowed || may_borrow);
  }

  bool IsPlainObject(const Function& fn, const Inst& inst) const {
    if ((inst.op != Opcode::kConstruct && inst.op != Opcode::kClosure) || inst.flags != 0 ||
        inst.operands.empty())
      return false;
    const TypeId type = fn.TypeOf(inst.result());
    return inst.op == Opcode::kConstruct || (type != kAnyType && !minds_late_release_[type.index]);
  }

  uint64_t SizeOf(const Function& fn, const Inst& object) const {
    return object.op == Opcode::kConstruct ? layouts_.Of(object.ctor()).size
                                           : layouts_.OfClosure(fn.TypesOf(object.operands)).size;
  }

  void Scope(const std::vector<uint32_t>& moved) {
    const auto into_callees = [](const FlowMove& move) {
      return move.kind == FlowMove::Kind::kArgument ? FlowMarks::kForward : FlowMarks::kIgnore;
    };
    const FlowMarks on_stack(flow_.graph(), into_callees, moved);
    for (FuncId id : module_.functions()) {
      Function& fn = module_[id];
      for (ValueId param : fn.params()) {
        if (on_stack.Has(flow_.Node(id, param)))
          fn[param].convention.borrowed = fn[param].convention.scoped = true;
      }
      fn.ForEachInst([&](Inst& inst) {
        if (IsApply(inst.op) && on_stack.Has(flow_.Node(id, inst.operands[0])))
          inst.flags = kBorrowing;
      });
    }
  }

  std::string Describe(const Inst& user) const {
    using enum Opcode;
    if (!user.edges.empty()) return "it meets other values after a branch, or goes round a loop";
    if (user.op == kReturn || user.op == kFill) return "it is returned";
    if (MakesClosure(module_, user)) return "a closure captures it";
    if (user.op == kConstruct)
      return absl::StrCat("it is put into `", SiteName(module_, user), "`");

    if (user.op == kExtend) return "it becomes part of the result";
    if (WritesCell(user.op) || user.op == kWrite) return "it is stored";
    if (user.op == kRaise) return "it is raised";
    if (user.op == kTailCall) return "it outlives its frame, in a tail call";
    return IsApply(user.op) ? "it is passed to a closure"
                            : absl::StrCat("it goes to `", Info(user.op).name, "`");
  }

  std::vector<Note> Describe(const std::vector<const FlowMove*>& route) const {
    std::vector<Note> notes;
    for (const FlowMove* move : route) {
      const Inst* user = flow_.InstOf(*move);
      if (const Value* param = flow_.ParameterOf(*move)) {
        const FuncId callee = user->function();
        const bool may_keep = !CanBeScoped(callee, *param);
        notes.push_back(
            {module_[callee].location, absl::StrCat("it is passed to ", module_.Describe(callee),
                                                    may_keep ? ", which may keep it" : "")});
        if (may_keep || move != route.back()) continue;
        if (move->kind == FlowMove::Kind::kArgument) user = tail_call_into_[move->to];
      }
      notes.push_back({user->location, Describe(*user)});
    }
    return notes;
  }

  void RemarkOnHeapObject(FuncId id, const Inst& inst, const Escape& escape) {
    // Static frees speak for blocks.
    if (!MakesObject(module_, module_[id], inst) || inst.has(kConstant) ||
        inst.op == Opcode::kAlloc)
      return;
    const bool has_fixed_size =
        inst.op == Opcode::kConstruct || inst.op == Opcode::kClosure || inst.op == Opcode::kBox;
    const char* why =
        !has_fixed_size ? "its size is not fixed, so it is on the heap"
        : module_.target.heap_only
            ? "it is needed as an object, and the runtime has all of those on the heap"
            : "only small cells and typed closures can be on the stack";
    Say(remarks_, Remark::Topic::kCounted, inst.location,
        has_fixed_size && escape.Escapes(id, inst.result())
            ? Describe(escape.Route(id, inst.result()))
            : std::vector<Note>{{inst.location, why}},
        SiteName(module_, inst));
  }

  Module& module_;
  const Layouts& layouts_;
  Remarks* remarks_;
  const CallGraph calls_;
  const ValueFlow flow_;
  const std::vector<bool> minds_late_release_;
  // For each parameter, a tail call that passes to it, and so could not lend.
  std::vector<const Inst*> tail_call_into_;
};

}  // namespace

absl::StatusOr<AllocateOnStackStats> AllocateOnStack(Module& module, Remarks* remarks) {
  RECLAIM_RETURN_IF_ERROR(RequireStage(module, AllocateOnStackPass()));
  AllocateOnStackStats stats;
  if (module.target.heap_only && remarks == nullptr) return stats;
  const Layouts layouts(module);
  // A checked block carries what the checks need.
  if (!module.target.checked && !module.target.heap_only) {
    for (FuncId id : FunctionsWith(module, Opcode::kAlloc))
      stats.blocks += MoveBlocks(module, module[id], layouts, remarks);
  }
  if (remarks != nullptr || !FunctionsWith(module, {Opcode::kConstruct, Opcode::kClosure}).empty())
    stats.objects = ObjectMover(module, layouts, remarks).Run();
  return stats;
}

Pass AllocateOnStackPass() {
  return DescribePass<AllocateOnStackStats>(
      {.name = "allocate-on-stack",
       .summary = "moves objects that cannot outlive a frame into it",
       .first_stage = Stage::kBuffered,
       .last_stage = Stage::kBuffered},
      AllocateOnStack,
      {{"blocks", &AllocateOnStackStats::blocks}, {"objects", &AllocateOnStackStats::objects}});
}

}  // namespace reclaim

#include "reclaim/transforms/allocate_on_stack.h"

#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "reclaim/analysis/call_graph.h"
#include "reclaim/analysis/escape_solver.h"
#include "reclaim/analysis/internal/holdings.h"
#include "reclaim/analysis/internal/layout.h"
#include "reclaim/analysis/numbering.h"
#include "reclaim/base/status.h"
#include "reclaim/ir/edit.h"
#include "reclaim/ir/ownership.h"
#include "reclaim/ir/sites.h"
#include "reclaim/ir/views.h"

namespace reclaim {
namespace {

constexpr uint64_t kMaxStackBytes = 256;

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
    if (!type.is_static || length == nullptr ||
        AsConst(*length).bits - 1 >= kMaxStackBytes / layouts.SizeOf(type.element))
      return;
    inst.flags = kOnStack;
    ++moved;
    Say(remarks, Remark::Topic::kOnStack, inst.location);
  });
  return moved;
}

// Here an object escapes through any use that might count it.
class ObjectMover {
 public:
  ObjectMover(Module& module, const Layouts& layouts, Remarks* remarks)
      : module_(module),
        layouts_(layouts),
        remarks_(remarks),
        calls_(module),
        values_(module),
        minds_late_release_(MindsLateRelease(module)) {}

  int64_t Run() && {
    for (FuncId id : module_.functions()) {
      for (ValueId param : module_[id].params()) {
        if (!CanBeScoped(id, param) && module_.IsReference(module_[id].TypeOf(param)))
          Escape(values_(id, param), nullptr);
      }
      module_[id].ForEachInst([&](const Inst& inst) { Describe(id, inst); });
    }
    const EscapeSolver solver(values_.size(), module_.num_functions(), facts_);
    std::vector<uint32_t> moved;
    for (FuncId id : module_.functions()) {
      module_[id].ForEachInst([&](Inst& inst) {
        if (module_.target.heap_only || !IsSmallObject(module_[id], inst) ||
            solver.Escapes(values_(id, inst.result()))) {
          if (remarks_ != nullptr) RemarkOnHeapObject(id, inst, solver);
          return;
        }
        inst.flags = kOnStack;
        moved.push_back(values_(id, inst.result()));
        Say(remarks_, Remark::Topic::kOnStack, inst.location);
      });
    }
    const int64_t count = std::ssize(moved);
    if (count > 0) Scope(ReachableFrom(Digraph(values_.size(), passed_), std::move(moved)));
    return count;
  }

 private:
  // `user` is null for a parameter.
  void Escape(uint32_t value, const Inst* user) {
    facts_.Escape(value, users_.size());
    users_.push_back(user);
  }

  std::string Describe(const Inst& user) const {
    using enum Opcode;
    if (!user.edges.empty()) return "it meets other values after a branch, or goes round a loop";
    if (user.op == kReturn || user.op == kFill) return "it is returned";
    if (user.op == kConstruct)
      return absl::StrCat("it is put into `", SiteName(module_, user), "`");
    if (user.op == kClosure) return "a closure captures it";
    if (user.op == kExtend) return "it becomes part of the result";
    if (user.op == kStore || user.op == kWrite) return "it is stored";
    if (user.op == kTailCall) return "it outlives its frame, in a tail call";
    return IsApply(user.op) ? "it is passed to a closure"
                            : absl::StrCat("it goes to `", Info(user.op).name, "`");
  }

  void RemarkOnHeapObject(FuncId id, const Inst& inst, const EscapeSolver& solver) {
    // Static frees speak for blocks.
    if (!MakesObject(module_, module_[id], inst) || inst.has(kConstant) ||
        inst.op == Opcode::kAlloc)
      return;
    Say(remarks_, Remark::Topic::kCounted, inst.location, {}, SiteName(module_, inst));
    Remark& remark = remarks_->back();
    const bool has_fixed_size =
        inst.op == Opcode::kConstruct || inst.op == Opcode::kClosure || inst.op == Opcode::kBox;
    if (!has_fixed_size || !solver.Escapes(values_(id, inst.result()))) {
      remark.notes = {
          {inst.location,
           !has_fixed_size ? "its size is not fixed, so it is on the heap"
           : module_.target.heap_only
               ? "it is needed as an object, and the runtime has all of those on the heap"
               : "only small cells and typed closures can be on the stack"}};
      return;
    }
    const EscapeSolver::Path path = solver.Why(values_(id, inst.result()));
    for (size_t i = 1; i < path.values.size(); ++i) {
      const FuncId callee = values_.Locate(path.values[i]).first;
      const bool is_last = i + 1 == path.values.size() && users_[path.reason] == nullptr;
      remark.notes.push_back(
          {module_[callee].location, absl::StrCat("it is passed to ", module_.Describe(callee),
                                                  is_last ? ", which may keep it" : "")});
    }
    if (const Inst* user = users_[path.reason])
      remark.notes.push_back({user->location, Describe(*user)});
  }

  bool CanBeScoped(FuncId id, ValueId param) const {
    const Value& value = module_[id][param];
    if (value.convention.scoped) return true;
    const bool may_borrow =
        module_.Is(value.type, TypeKind::kFunction) && !minds_late_release_[value.type.index];
    return calls_.IsPrivate(id) && (value.convention.borrowed || may_borrow);
  }

  bool IsSmallObject(const Function& fn, const Inst& inst) const {
    if ((inst.op != Opcode::kConstruct && inst.op != Opcode::kClosure) || inst.flags != 0 ||
        inst.operands.empty())
      return false;
    if (inst.op == Opcode::kConstruct) return layouts_.Of(inst.ctor()).size <= kMaxStackBytes;
    const TypeId type = fn.TypeOf(inst.result());
    return type != kAnyType && !minds_late_release_[type.index] &&
           layouts_.OfClosure(fn.TypesOf(inst.operands)).size <= kMaxStackBytes;
  }

  void Describe(FuncId id, const Inst& inst) {
    using enum Opcode;
    const Function& fn = module_[id];
    for (const Edge& edge : inst.edges) {
      for (ValueId arg : edge.args) Escape(values_(id, arg), &inst);
    }
    for (size_t i = 0; i < inst.operands.size(); ++i) {
      const uint32_t value = values_(id, inst.operands[i]);
      if (!module_.IsReference(fn.TypeOf(inst.operands[i]))) continue;
      if (IsCall(inst.op)) {
        const uint32_t param = values_(inst.function(), module_[inst.function()].params()[i]);
        facts_.Flow(value, param);
        passed_.push_back({value, param});
        if (inst.op == kTailCall) Escape(param, &inst);
        continue;
      }
      const bool applied =
          i == 0 && (inst.op == kApply ||
                     (inst.op == kTailApply && fn[inst.operands[0]].block == Function::kEntry));
      if (inst.op != kField && inst.op != kMatch && inst.op != kKeep && !applied)
        Escape(value, &inst);
    }
  }

  void Scope(const std::vector<bool>& may_be_on_stack) {
    for (FuncId id : module_.functions()) {
      Function& fn = module_[id];
      for (ValueId param : fn.params()) {
        if (may_be_on_stack[values_(id, param)])
          fn[param].convention.borrowed = fn[param].convention.scoped = true;
      }
      fn.ForEachInst([&](Inst& inst) {
        if (IsApply(inst.op) && may_be_on_stack[values_(id, inst.operands[0])])
          inst.flags = kBorrowing;
      });
    }
  }

  Module& module_;
  const Layouts& layouts_;
  Remarks* remarks_;
  const CallGraph calls_;
  const ValueNumbering values_;
  const std::vector<bool> minds_late_release_;
  EscapeFacts facts_;
  std::vector<const Inst*> users_;
  std::vector<Arc> passed_;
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

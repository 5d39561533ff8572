#include <utility>

#include "reclaim/ir/text/lowerer.h"
#include "reclaim/ir/text/plain_body.h"

namespace reclaim {

BlockId Lowerer::UnwindBlock() {
  BlockId& unwind = frames_.back().unwind;
  if (!unwind.valid()) unwind = AddUnwindBlock(module_, fn());
  return unwind;
}

ValueList Lowerer::EmitCall(Inst call, const TypeList& results) {
  const Inst& added = build().Add(std::move(call), results);
  if (!in_.may_raise || (IsCall(added.op) && module_[added.function()].is_foreign()))
    return added.results;
  const std::vector<Handler>& handlers = frames_.back().handlers;
  const BlockId raised = handlers.empty() ? UnwindBlock() : handlers.back().landing,
                returned = fn().AddBlock();
  Branch(build().Emit(Opcode::kRaising, {}, kBoolType), raised, returned);
  build().block = returned;
  return added.results;
}

void Lowerer::ApplyLeadingArguments(Inst& apply) {
  ValueId function = apply.operands[0];
  if (!in_.may_raise || TypeOf(function) != kAnyType) return;
  for (size_t i = 1; i + 1 < apply.operands.size(); ++i)
    function =
        EmitCall({.op = Opcode::kApply, .operands = {function, apply.operands[i]}}, {kAnyType})[0];
  apply.operands = {function, apply.operands.back()};
}

Recursive<ValueList> Lowerer::LowerRaise(const Node& node) {
  const ValueList exception = co_await LowerArguments(node, TypeList(1, kAnyType));
  if (!frames_.back().handlers.empty()) {
    Jump(frames_.back().handlers.back().body, exception);
  } else {
    const Inst* box = fn().DefinedBy(exception[0], Opcode::kBox);
    const Inst* made =
        box == nullptr ? nullptr : fn().DefinedBy(box->operands[0], Opcode::kConstruct);
    const NameId name = made == nullptr ? module_.Intern("") : module_[made->ctor()].name;
    Inst raise{.op = Opcode::kRaise, .symbol = name.index, .operands = exception};
    build().Add(std::move(raise));
    Jump(UnwindBlock());
  }
  build().block = fn().AddBlock();
  co_return ValueList();
}

Recursive<ValueList> Lowerer::LowerTry(const Node& node, Want want) {
  const Handler handler{NewBlock("landing"), NewBlock("catch")};
  const ValueId exception = fn().AddParam(handler.body, kAnyType);
  Join join{want, NewBlock("join")};
  // Also if nothing can raise, for types are not inferred in code that is not reached.
  const bool reached = IsReached();
  frames_.back().reached.Grow(handler.landing) = reached;
  frames_.back().handlers.push_back(handler);
  ValueList values = co_await Lower(node.children[0], join.want);
  frames_.back().handlers.pop_back();
  Arrive(join, node, values);

  const Node& name = tree_[node.children[1]];
  At(name);
  build().block = handler.landing;
  Jump(handler.body, List(build().Emit(Opcode::kCatch, ValueList(), kAnyType)));
  build().block = handler.body;
  const size_t mark = bound_names_.size();
  BindValue(*name.token, exception);
  values = co_await Lower(node.children[2], join.want);
  Arrive(join, node, values);
  CloseScope(mark);
  co_return Leave(join);
}

}  // namespace reclaim

#include "reclaim/ir/text/lowering.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "reclaim/base/text.h"
#include "reclaim/ir/edit.h"
#include "reclaim/ir/text/lowerer.h"
#include "reclaim/ir/typing.h"

namespace reclaim {

ValueId Lowerer::Fail(const Node& node, std::string_view message) {
  in_.Fail(node.token->location, message);
  return build().Undef(kAnyType);
}

ValueList Lowerer::Checked(const Node& node, Opcode op, ValueList operands, TypeId result) {
  At(node);
  const Inst& inst = build().Add({.op = op, .operands = std::move(operands)},
                                 result.valid() ? TypeList{result} : TypeList{});
  if (const std::string error = TypeError(module_, fn(), inst); !error.empty()) Fail(node, error);
  return inst.results;
}

void Lowerer::Bind(const Token& name, Binding binding) {
  if (!name.Is("_")) bindings_[bound_names_.emplace_back(name.Text())].push_back(binding);
}

void Lowerer::BindValue(const Token& name, ValueId value) {
  if (!fn()[value].name.valid() && !name.Is("_")) fn()[value].name = in_.NameOf(name);
  Bind(name, {Binding::Kind::kValue, frames_.back().id, value});
}

void Lowerer::CloseScope(size_t mark) {
  for (; bound_names_.size() > mark; bound_names_.pop_back())
    bindings_[bound_names_.back()].pop_back();
}

const Lowerer::Binding* Lowerer::FindBinding(const Token& name) const {
  const auto found = bindings_.find(name.Text());
  return found == bindings_.end() || found->second.empty() ? nullptr : &found->second.back();
}

ValueId Lowerer::Resolve(const Binding& binding) {
  Frame& frame = frames_.back();
  if (binding.function == frame.id) return binding.value;
  ValueId& local = frame.outer_values[{binding.function, binding.value}];
  if (!local.valid()) {
    const Value& original = module_[binding.function][binding.value];
    local = build()
                .Add({.op = Opcode::kOuter,
                      .symbol = binding.function.index,
                      .bits = binding.value.index},
                     {original.type})
                .result();
    fn()[local].name = original.name;
    // It moves to the entry block at the end, to serve every later use.
    frame.outer_insts.push_back(fn()[build().block].insts.back());
    fn()[build().block].insts.pop_back();
  }
  return local;
}

BlockId Lowerer::NewBlock(std::string_view name) { return fn().AddBlock(module_.Intern(name)); }

bool Lowerer::IsReached() { return frames_.back().reached.Grow(build().block); }

void Lowerer::Terminate(Inst terminator) {
  if (IsReached()) {
    for (const Edge& edge : terminator.edges) frames_.back().reached.Grow(edge.target) = true;
  }
  build().Add(std::move(terminator));
}

void Lowerer::Jump(BlockId target, ValueList args) {
  Terminate({.op = Opcode::kJump, .edges = {{target, std::move(args)}}});
}

void Lowerer::Branch(ValueId condition, BlockId if_true, BlockId if_false) {
  Terminate({.op = Opcode::kBranch, .operands = {condition}, .edges = {{if_true}, {if_false}}});
}

ValueList Lowerer::Diverge(Inst terminator) {
  Terminate(std::move(terminator));
  build().block = fn().AddBlock();
  return {};
}

ValueId Lowerer::Coerce(const Node& node, ValueId value, TypeId type) {
  if (TypeOf(value) == type) return value;
  if (type == kAnyType) return Checked(node, Opcode::kBox, {value}, kAnyType)[0];
  Fail(node, absl::StrCat("expected ", module_.TypeName(type), ", found ",
                          module_.TypeName(TypeOf(value))));
  return build().Undef(type);
}

ValueList Lowerer::Deliver(const Node& node, ValueList values, const Want& want) {
  if (want.mode == Want::Mode::kInfer) return values;
  if (want.mode == Want::Mode::kNothing) return {};
  if (want.mode == Want::Mode::kReturn && want.types.empty()) values.clear();
  if (values.size() != want.types.size()) {
    if (IsReached() || !values.empty()) {
      Fail(node, absl::StrCat("expected ", Plural(want.types.size(), "value"), ", found ",
                              values.size()));
    }
    values.clear();
    for (TypeId type : want.types) values.push_back(build().Undef(type));
  }
  for (size_t i = 0; i < values.size(); ++i) values[i] = Coerce(node, values[i], want.types[i]);
  if (want.mode == Want::Mode::kExactly) return values;
  At(node);
  return Diverge({.op = Opcode::kReturn, .operands = std::move(values)});
}

void Lowerer::Arrive(Join& join, const Node& node, const ValueList& values) {
  if (!IsReached()) return;
  if (!std::exchange(join.typed, true)) {
    for (ValueId value : values) fn().AddParam(join.block, TypeOf(value));
    // The first arm that arrives decides the types of the others.
    if (join.want.mode == Want::Mode::kInfer) {
      join.want = values.empty() ? Nothing() : Want{Want::Mode::kExactly, fn().TypesOf(values)};
    }
  }
  At(node);
  Jump(join.block, values);
}

ValueList Lowerer::Leave(Join& join) {
  build().block = join.block;
  return Deliver(tree_[NodeId(0)], fn()[join.block].params,
                 join.want.mode == Want::Mode::kExactly ? join.want : Want());
}

FuncId Lowerer::DeclareNested(const Node& node, std::string_view name) {
  const FuncId id = module_.AddFunction(in_.MakeFunction({.name = module_.Intern(name),
                                                          .location = node.token->origin,
                                                          .parent = frames_.back().id,
                                                          .inlining = node.inlining},
                                                         *node.signature));
  At(node);
  build().Add({.op = Opcode::kDefine, .symbol = id.index});
  return id;
}

void Lowerer::FinishFunction() {
  const std::vector<InstId> entry = build().Reopen(Function::kEntry);
  for (InstId inst : frames_.back().outer_insts) build().Keep(inst);
  for (InstId inst : entry) build().Keep(inst);
  for (BlockId block : fn().blocks()) {
    build().block = block;
    const std::vector<InstId>& insts = fn()[block].insts;
    if (insts.empty() || !IsTerminator(fn()[insts.back()].op))
      build().Emit(Opcode::kUnreachable, {});
  }
  // Unreachable blocks go, unless a nested function stands in one and may name values of the
  // others.
  const std::vector<bool> reachable = ReachableFrom(SuccessorGraph(fn()), {0});
  bool defines_unreached = false;
  fn().ForEachInst([&](const Inst& inst) {
    defines_unreached |= inst.op == Opcode::kDefine && !reachable[inst.block.index];
  });
  if (!defines_unreached) RemoveUnreachableBlocks(fn());
  frames_.pop_back();
}

// NOLINTBEGIN(misc-no-recursion): a `Recursive` keeps its frames on the heap.
Recursive<bool> Lowerer::LowerFunction(FuncId id, NodeId body) {
  frames_.push_back(Frame{id, Builder(module_, module_[id])});
  frames_.back().reached.Grow(Function::kEntry) = true;
  const size_t mark = bound_names_.size();
  for (ValueId param : fn().params()) {
    bindings_[bound_names_.emplace_back(module_[fn()[param].name])].push_back(
        {Binding::Kind::kValue, id, param});
  }
  const Want want{Want::Mode::kReturn, fn().ResultTypes()};
  co_await Lower(body, want);
  CloseScope(mark);
  FinishFunction();
  co_return true;
}

Recursive<ValueList> Lowerer::Lower(NodeId id, const Want& want) {
  const Node& node = tree_[id];
  switch (node.kind) {
    case NodeKind::kBlock:
      return LowerBlock(node, want);
    case NodeKind::kIf:
      return LowerIf(node, want);
    case NodeKind::kMatch:
      return LowerMatch(node, want);
    case NodeKind::kTry:
      return LowerTry(node, want);
    case NodeKind::kCall:
      return LowerCall(node, want);
    default:
      return node.kind >= NodeKind::kLet ? LowerStatement(node, want) : LowerExpression(node, want);
  }
}

Recursive<ValueId> Lowerer::LowerOne(NodeId id, Want want) {
  const ValueList values = co_await Lower(id, want);
  if (values.size() == 1) co_return values[0];
  if (values.empty() && !IsReached())
    co_return build().Undef(want.hint().valid() ? want.hint() : kI64Type);
  co_return Fail(tree_[id], absl::StrCat("expected 1 value, found ", values.size()));
}

Recursive<ValueList> Lowerer::LowerBlock(const Node& node, Want want) {
  const size_t mark = bound_names_.size();
  const Want nothing = Nothing();
  ValueList values;
  const NodeList& statements = node.children;
  size_t next = 0;
  bool delivered = false;
  while (next < statements.size()) {
    // Functions that stand together see each other.
    std::vector<std::pair<FuncId, NodeId>> group;
    for (; next < statements.size() && tree_[statements[next]].kind == NodeKind::kFunction;
         ++next) {
      const Node& function = tree_[statements[next]];
      group.emplace_back(DeclareNested(function, function.token->Text()), function.children[0]);
      Bind(*function.token, {Binding::Kind::kFunction, group.back().first});
    }
    for (const auto& member : group) co_await LowerFunction(member.first, member.second);
    if (!group.empty()) continue;
    delivered = next + 1 == statements.size();
    const Want& wanted = delivered ? want : nothing;
    values = co_await Lower(statements[next++], wanted);
  }
  CloseScope(mark);
  co_return delivered ? values : Deliver(node, {}, want);
}

Recursive<ValueList> Lowerer::LowerIf(const Node& node, Want want) {
  const ValueId condition = co_await LowerOne(node.children[0], Exactly(kBoolType));
  const BlockId then = NewBlock("then"), otherwise = NewBlock("else");
  const bool has_else = node.children[2].valid();
  if (!has_else && want.mode == Want::Mode::kInfer) want = Nothing();
  Join join{want, NewBlock("join")};
  At(node);
  Branch(condition, then, otherwise);
  build().block = then;
  ValueList values = co_await Lower(node.children[1], join.want);
  Arrive(join, node, values);
  build().block = otherwise;
  if (has_else) {
    values = co_await Lower(node.children[2], join.want);
  } else {
    if (!join.want.types.empty() && IsReached())
      Fail(node, "an `if` that gives a value needs an `else`");
    values = Deliver(node, {}, join.want);
  }
  Arrive(join, node, values);
  co_return Leave(join);
}

Recursive<ValueList> Lowerer::LowerStatement(const Node& node, Want want) {
  At(node);
  if (node.kind == NodeKind::kLet || node.kind == NodeKind::kVar) {
    co_await LowerBinding(node);
  } else if (node.kind == NodeKind::kAssign) {
    co_await LowerAssignment(node);
  } else if (node.kind == NodeKind::kWhile) {
    co_await LowerWhile(node);
  } else if (node.kind == NodeKind::kFor) {
    co_await LowerFor(node);
  } else if (node.kind == NodeKind::kReturn) {
    const Want results{Want::Mode::kReturn, fn().ResultTypes()};
    if (node.children[0].valid()) {
      co_await Lower(node.children[0], results);
    } else {
      Deliver(node, {}, results);
    }
  } else if (frames_.back().loops.empty()) {
    Fail(node, "this is not inside a loop of its own function");
  } else {
    const Loop loop = frames_.back().loops.back();
    Jump(node.kind == NodeKind::kBreak ? loop.exit : loop.next);
    build().block = fn().AddBlock();
  }
  co_return Deliver(node, {}, want);
}

Recursive<bool> Lowerer::LowerBinding(const Node& node) {
  const NodeId initializer = node.children.back();
  if (node.kind == NodeKind::kLet && tree_[node.children[0]].kind == NodeKind::kTuple) {
    const NodeList& names = tree_[node.children[0]].children;
    const Want infer;
    ValueList values = co_await Lower(initializer, infer);
    if (values.size() != names.size()) {
      values.assign(names.size(),
                    Fail(node, absl::StrCat("expected ", Plural(names.size(), "value"), ", found ",
                                            values.size())));
    }
    for (size_t i = 0; i < names.size(); ++i) BindValue(*tree_[names[i]].token, values[i]);
    co_return true;
  }
  ValueId value;
  const Want want = node.type.valid() ? Exactly(node.type) : Want();
  if (initializer.valid()) value = co_await LowerOne(initializer, want);
  At(node);
  if (node.kind == NodeKind::kLet) {
    BindValue(*node.token, value);
    co_return true;
  }
  const TypeId type = value.valid() ? TypeOf(value) : node.type;
  // Addresses of variables could make a type deeper than any that can be written.
  int depth = 0;
  for (TypeId part = type; module_[part].element.valid(); part = module_[part].element) ++depth;
  if (depth > kMaxTypeDepth)
    Fail(node, absl::StrCat("types nest at most ", kMaxTypeDepth, " deep"));
  const ValueId slot = build().Slot(type, in_.NameOf(*node.token));
  if (value.valid()) build().Store(slot, value);
  Bind(*node.token, {Binding::Kind::kSlot, frames_.back().id, slot});
  co_return true;
}

Recursive<bool> Lowerer::LowerWhile(const Node& node) {
  const Loop loop{NewBlock("loop"), NewBlock("done")};
  Jump(loop.next);
  build().block = loop.next;
  if (node.children[0].valid()) {
    const ValueId condition = co_await LowerOne(node.children[0], Exactly(kBoolType));
    const BlockId body = NewBlock("body");
    Branch(condition, body, loop.exit);
    build().block = body;
  }
  frames_.back().loops.push_back(loop);
  const Want nothing = Nothing();
  co_await Lower(node.children[1], nothing);
  frames_.back().loops.pop_back();
  At(node);
  Jump(loop.next);
  build().block = loop.exit;
  co_return true;
}

Recursive<bool> Lowerer::LowerFor(const Node& node) {
  const Node& range = tree_[node.children[0]];
  const ValueList bounds = co_await LowerPair(range.children[0], range.children[1], TypeId());
  const TypeId type = TypeOf(bounds[0]);
  if (!IsInteger(type)) Fail(range, "a range needs integers");
  const BlockId head = NewBlock("for"), body = NewBlock("body");
  const Loop loop{NewBlock("next"), NewBlock("done")};
  const ValueId counter = fn().AddParam(head, type);
  At(node);
  Jump(head, List(bounds[0]));
  build().block = head;
  Branch(build().Binary(Opcode::kLt, counter, bounds[1]), body, loop.exit);
  build().block = body;
  const size_t mark = bound_names_.size();
  BindValue(*node.token, counter);
  frames_.back().loops.push_back(loop);
  const Want nothing = Nothing();
  co_await Lower(node.children[1], nothing);
  frames_.back().loops.pop_back();
  CloseScope(mark);
  At(node);
  Jump(loop.next);
  build().block = loop.next;
  Jump(head, List(build().Binary(Opcode::kAdd, counter, build().Const(type, 1))));
  build().block = loop.exit;
  co_return true;
}
// NOLINTEND(misc-no-recursion)

void LowerBody(Reader& reader, const SyntaxTree& tree, FuncId function, NodeId body) {
  Lowerer(reader, tree).LowerFunction(function, body).Run();
}

}  // namespace reclaim

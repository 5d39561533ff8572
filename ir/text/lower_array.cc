#include <algorithm>
#include <bit>

#include "absl/strings/str_cat.h"
#include "reclaim/base/text.h"
#include "reclaim/ir/text/lowerer.h"
#include "reclaim/ir/typing.h"
#include "reclaim/ir/views.h"

namespace reclaim {
Recursive<Lowerer::Selection> Lowerer::LowerSelection(const Node& node, bool may_step) {
  Selection selection;
  for (size_t i = 1; i < node.children.size(); ++i) {
    const Node& whole = tree_[node.children[i]];
    const bool steps = may_step && whole.kind == NodeKind::kRange && whole.children[0].valid() &&
                       whole.children[1].valid() &&
                       tree_[whole.children[0]].kind == NodeKind::kRange;
    const Node& child = steps ? tree_[whole.children[0]] : whole;
    Selector selector{child.kind == NodeKind::kRange};
    const NodeId from = selector.is_range ? child.children[0] : node.children[i];
    if (from.valid()) selector.from = co_await LowerOne(from, Exactly(kI64Type));
    if (selector.is_range && child.children[1].valid())
      selector.to = co_await LowerOne(child.children[1], Exactly(kI64Type));
    if (steps) selector.step = co_await LowerOne(whole.children[1], Exactly(kI64Type));
    selection.push_back(selector);
  }
  co_return selection;
}

// The `index` or `slice` that reads the selection. Axes that it does not mention are taken whole.
Inst Lowerer::Select(ValueId array, const Selection& selection, TypeId& selected) {
  const Type& type = module_[TypeOf(array)];
  Inst inst{.op = Opcode::kSlice, .operands = {array}};
  for (uint32_t axis = 0; axis < type.rank(); ++axis) {
    const Selector selector = axis < selection.size() ? selection[axis] : Selector{true};
    inst.operands.push_back(selector.from.valid() ? selector.from : build().Int(0));
    if (selector.is_range)
      inst.operands.push_back(selector.to.valid() ? selector.to : build().Dim(array, axis));
    if (!selector.is_range) inst.bits |= 1U << axis;
  }
  const uint32_t left = type.rank() - std::popcount(inst.bits);
  selected = left == 0 ? type.element : module_.ArrayOf(type.element, left);
  return left == 0 ? Inst{.op = Opcode::kIndex, .operands = inst.operands} : inst;
}

ValueId Lowerer::Read(const Node& node, ValueId array, const Selection& selection) {
  At(node);
  const TypeId type = TypeOf(array);
  if (module_.Is(type, TypeKind::kPointer) && selection.size() == 1 && !selection[0].is_range) {
    return build().Load(build().Binary(Opcode::kPtrAdd, array, selection[0].from));
  }
  if (!IsArray(array) || selection.empty() || selection.size() > module_[type].rank()) {
    return Fail(node, absl::StrCat(module_.TypeName(type), " cannot be indexed like this"));
  }
  TypeId selected;
  Inst inst = Select(array, selection, selected);
  return build().Add(std::move(inst), {selected}).result();
}

ValueId Lowerer::Replace(ValueId array, const Selection& selection, ValueId part) {
  TypeId selected;
  Inst inst = Select(array, selection, selected);
  inst.op = inst.op == Opcode::kIndex ? Opcode::kUpdate : Opcode::kPaste;
  inst.operands.push_back(part);
  return build().Add(std::move(inst), {TypeOf(array)}).result();
}

Recursive<ValueId> Lowerer::LowerIndex(const Node& node) {
  const ValueId base = co_await LowerOne(node.children[0], Want());
  const Selection selection = co_await LowerSelection(node, true);
  const ValueId part = Read(node, base, selection);
  const bool steps = std::ranges::any_of(
      selection, [](const Selector& selector) { return selector.step.valid(); });
  co_return steps && !in_.failed() ? TakeSteps(node, part, selection) : part;
}

ValueId Lowerer::Blank(const Node& node, TypeId element, const ValueList& sizes) {
  if (sizes.empty() || sizes.size() > kMaxRank)
    return Fail(node, absl::StrCat("an array has a rank from 1 to ", kMaxRank));
  ValueList checked;
  for (ValueId size : sizes) checked.push_back(Checked(node, Opcode::kSize, {size}, kI64Type)[0]);
  return build().Emit(Opcode::kBlank, std::move(checked), module_.ArrayOf(element, sizes.size()));
}

// Loops over the first `axes` of a blank array, and sets each part.
ValueId Lowerer::Tabulate(ValueId blank, size_t axes,
                          absl::FunctionRef<ValueId(const ValueList&)> part_at) {
  if (in_.failed()) return blank;
  const ValueList sizes = fn()[fn()[blank].inst].operands;
  const ValueId zero = build().Int(0), one = build().Int(1);
  ValueId array = blank;
  ValueList indices;
  Selection selection;
  std::vector<Loop> loops;
  for (size_t axis = 0; axis < axes; ++axis) {
    const Loop loop = loops.emplace_back(Loop{NewBlock("each"), NewBlock("done")});
    const BlockId body = NewBlock("body");
    Jump(loop.next, {zero, array});
    build().block = loop.next;
    indices.push_back(fn().AddParam(loop.next, kI64Type));
    selection.push_back({false, indices.back()});
    array = fn().AddParam(loop.next, TypeOf(blank));
    Branch(build().Binary(Opcode::kLt, indices.back(), sizes[axis]), body, loop.exit);
    build().block = body;
  }
  array = Replace(array, selection, part_at(indices));
  for (size_t axis = axes; axis-- > 0;) {
    Jump(loops[axis].next, {build().Binary(Opcode::kAdd, indices[axis], one), array});
    build().block = loops[axis].exit;
    array = fn()[loops[axis].next].params[1];
  }
  return array;
}

ValueList Lowerer::Dims(ValueId array) {
  ValueList dims;
  for (uint32_t axis = 0; axis < module_[TypeOf(array)].rank(); ++axis)
    dims.push_back(build().Dim(array, axis));
  return dims;
}

ValueId Lowerer::Concatenate(const Node& node, ValueId left, ValueId right) {
  At(node);
  ValueList sizes = Dims(left);
  const ValueId middle = sizes[0];
  sizes[0] = build().Binary(Opcode::kAdd, middle, build().Dim(right, 0));
  const ValueId half =
      Replace(Blank(node, module_[TypeOf(left)].element, sizes), {{true, {}, middle}}, left);
  return Replace(half, {{true, middle, {}}}, right);
}

TypeId Lowerer::RowOf(TypeId array) {
  const Type& type = module_[array];
  return type.rank() == 1 ? type.element : module_.ArrayOf(type.element, type.rank() - 1);
}

ValueId Lowerer::PushOrPop(const Node& node, const ValueList& args) {
  const bool pushes = tree_[node.children[0]].token->Is("push");
  if (args.size() != (pushes ? 2 : 1) || !IsArray(args[0]))
    return Fail(node,
                pushes ? "`push` takes an array, and an element or a row" : "`pop` takes an array");
  const ValueId had = build().Dim(args[0], 0);
  if (!pushes)
    build().Require(build().Binary(Opcode::kGt, had, build().Int(0)), "`pop` of an empty array");
  const ValueId rows = build().Emit(
      Opcode::kSize, {build().Binary(pushes ? Opcode::kAdd : Opcode::kSub, had, build().Int(1))},
      kI64Type);
  const ValueId resized = build().Emit(Opcode::kResize, {args[0], rows}, TypeOf(args[0]));
  return pushes ? Replace(resized, {{false, had}}, args[1]) : resized;
}

// Arrays as elements become rows, unless the context wants an array of arrays.
Recursive<ValueId> Lowerer::LowerList(const Node& node, TypeId hint) {
  const Type& wanted = module_[hint.valid() ? hint : kI64Type];
  const bool is_hinted = wanted.kind == TypeKind::kArray;
  Want each = is_hinted ? Exactly(RowOf(hint)) : Want();
  ValueList parts;
  for (NodeId child : node.children) {
    const ValueId part = co_await LowerOne(child, each);
    parts.push_back(part);
    each = Exactly(TypeOf(part));
  }
  At(node);
  if (parts.empty())
    co_return is_hinted ? Blank(node, wanted.element, ValueList(wanted.rank(), build().Int(0)))
                        : Fail(node, "an empty array needs a type");
  const bool has_rows = IsArray(parts[0]) && !(is_hinted && wanted.rank() == 1);
  ValueList sizes = has_rows ? Dims(parts[0]) : ValueList();
  sizes.insert(sizes.begin(), build().Int(std::ssize(parts)));
  ValueId array =
      Blank(node, has_rows ? module_[TypeOf(parts[0])].element : TypeOf(parts[0]), sizes);
  for (int64_t i = 0; i < std::ssize(parts) && !in_.failed(); ++i)
    array = Replace(array, Selection(1, Selector{false, build().Int(i)}), parts[i]);
  co_return array;
}

bool Lowerer::IsArrayBuiltin(const Token& name) {
  constexpr std::string_view kNames[] = {"copy", "dim",  "fill",     "iota",
                                         "pop",  "push", "tabulate", "transpose"};
  return std::ranges::count(kNames, name.spelling) > 0 || IsBulkOperation(name);
}

Recursive<ValueId> Lowerer::LowerArrayBuiltin(const Node& node, TypeId hint) {
  const Token& name = *tree_[node.children[0]].token;
  const size_t given = node.children.size() - 1;
  ValueList args;
  while (args.size() < given) {
    const bool is_element = name.Is("fill") && args.size() + 1 == given && hint.valid() &&
                            module_.Is(hint, TypeKind::kArray);
    const bool is_pushed = name.Is("push") && args.size() == 1 && IsArray(args[0]);
    const bool is_start = (name.Is("reduce") || name.Is("scan")) && args.size() == 1 &&
                          module_[TypeOf(args[0])].results.size() == 1;
    const Want want = is_start      ? Exactly(module_[TypeOf(args[0])].results[0])
                      : is_pushed   ? Exactly(RowOf(TypeOf(args[0])))
                      : !is_element ? Want()
                      : module_[hint].rank() + 1 == given ? Exactly(module_[hint].element)
                                                          : Want();
    const ValueId arg = co_await LowerOne(node.children[args.size() + 1], want);
    args.push_back(arg);
  }
  At(node);
  if (IsBulkOperation(name)) co_return LowerBulkOperation(node, std::move(args));
  if (name.Is("push") || name.Is("pop")) co_return PushOrPop(node, args);
  if (!name.Is("copy") && !name.Is("dim") && !name.Is("transpose"))
    co_return Generate(node, std::move(args), hint);
  const Inst* axis = given == 2 ? fn().DefinedBy(args[1], Opcode::kConst) : nullptr;
  if (given == 0 || !IsArray(args[0]) ||
      (name.Is("copy") ? given != 1 : axis == nullptr && (given != 1 || name.Is("dim")))) {
    co_return Fail(node, absl::StrCat("`", name.spelling, "` takes an array",
                                      name.Is("copy") ? "" : ", and the number of an axis"));
  }
  if (name.Is("copy")) co_return build().Copy(args[0]);
  Inst view{.op = name.Is("dim") ? Opcode::kDim : Opcode::kTranspose,
            .bits = axis == nullptr ? 0 : AsConst(*axis).bits,
            .operands = List(args[0])};
  const Inst& added =
      build().Add(std::move(view), TypeList(1, name.Is("dim") ? kI64Type : TypeOf(args[0])));
  if (const std::string error = TypeError(module_, fn(), added); !error.empty()) Fail(node, error);
  co_return added.result();
}

// `fill`, `iota` and `tabulate`.
ValueId Lowerer::Generate(const Node& node, ValueList args, TypeId hint) {
  const Token& name = *tree_[node.children[0]].token;
  if (name.Is("iota")) {
    if (args.size() != 1) return Fail(node, "`iota` takes a size");
    return Tabulate(Blank(node, kI64Type, args), 1,
                    [](const ValueList& indices) { return indices[0]; });
  }
  if (args.size() < 2)
    return Fail(node, absl::StrCat("`", name.spelling, "` takes sizes, and then ",
                                   name.Is("fill") ? "a value" : "a function"));
  const ValueId last = args.back();
  args.pop_back();
  if (name.Is("fill")) {
    const size_t axes = args.size();
    const bool has_rows = IsArray(last) && !(hint.valid() && module_[hint].element == TypeOf(last));
    for (ValueId size : has_rows ? Dims(last) : ValueList()) args.push_back(size);
    return Tabulate(Blank(node, has_rows ? module_[TypeOf(last)].element : TypeOf(last), args),
                    axes, [&](const ValueList&) { return last; });
  }
  const Type& code = module_[TypeOf(last)];
  const size_t axes = code.params.size();
  const Type* part = code.results.size() == 1 ? &module_[code.results[0]] : nullptr;
  const bool has_rows =
      part != nullptr && part->kind == TypeKind::kArray && axes + part->rank() == args.size();
  if (part == nullptr || axes == 0 || code.params != TypeList(axes, kI64Type) ||
      (axes != args.size() && !has_rows)) {
    return Fail(node,
                "`tabulate` takes sizes, and a function from indices to an element, or from the "
                "first indices to an array of the rest");
  }
  return Tabulate(
      Blank(node, has_rows ? part->element : code.results[0], args), axes, [&](ValueList operands) {
        operands.insert(operands.begin(), last);
        return EmitCall({.op = Opcode::kApply, .operands = std::move(operands)}, code.results)[0];
      });
}

}  // namespace reclaim

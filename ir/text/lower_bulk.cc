#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "reclaim/ir/text/lowerer.h"

namespace reclaim {

// The operations on whole arrays. Each is a plain loop, which the passes treat as any other.

bool Lowerer::IsBulkOperation(const Token& name) {
  constexpr std::string_view kNames[] = {"filter",  "map",  "reduce", "reshape",
                                         "reverse", "scan", "scatter"};
  return std::ranges::count(kNames, name.spelling) > 0;
}

ValueId Lowerer::LowerBulkOperation(const Node& node, ValueList args) {
  const Token& name = *tree_[node.children[0]].token;
  if (name.Is("map")) return Map(node, args);
  if (name.Is("reduce") || name.Is("scan")) return ReduceOrScan(node, args);
  if (name.Is("filter")) return Filter(node, args);
  if (name.Is("scatter")) return Scatter(node, args);
  if (name.Is("reshape")) return Reshape(node, std::move(args));
  if (args.size() != 1 || !IsArray(args[0])) return Fail(node, "`reverse` takes an array");
  const ValueList sizes = Dims(args[0]);
  const ValueId last = build().Binary(Opcode::kSub, sizes[0], build().Int(1));
  return Gather(node, args[0], sizes, [&](ValueList indices) {
    indices[0] = build().Binary(Opcode::kSub, last, indices[0]);
    return indices;
  });
}

ValueList Lowerer::ForEach(ValueId count, const ValueList& initial,
                           absl::FunctionRef<ValueList(ValueId, const ValueList&)> step) {
  const BlockId header = NewBlock("each"), body = NewBlock("body"), done = NewBlock("done");
  ValueList carried, args = initial;
  args.push_back(build().Int(0));
  Jump(header, args);
  build().block = header;
  for (ValueId value : initial) carried.push_back(fn().AddParam(header, TypeOf(value)));
  const ValueId index = fn().AddParam(header, kI64Type);
  Branch(build().Binary(Opcode::kLt, index, count), body, done);
  build().block = body;
  args = step(index, carried);
  args.push_back(build().Binary(Opcode::kAdd, index, build().Int(1)));
  Jump(header, args);
  build().block = done;
  return carried;
}

ValueId Lowerer::Part(const Node& node, ValueId array, const ValueList& indices) {
  Selection selection;
  for (ValueId index : indices) selection.push_back({false, index});
  return Read(node, array, selection);
}

ValueId Lowerer::Gather(const Node& node, ValueId array, const ValueList& sizes,
                        absl::FunctionRef<ValueList(ValueList)> source_of) {
  return Tabulate(Blank(node, module_[TypeOf(array)].element, sizes), sizes.size(),
                  [&](const ValueList& indices) { return Part(node, array, source_of(indices)); });
}

ValueId Lowerer::Apply(ValueId code, ValueList args) {
  args.insert(args.begin(), code);
  return EmitCall({.op = Opcode::kApply, .operands = std::move(args)},
                  module_[TypeOf(code)].results)[0];
}

bool Lowerer::HasSignature(ValueId code, const TypeList& params, TypeId result) {
  const Type& type = module_[TypeOf(code)];
  return type.params == params && type.results == TypeList{result};
}

// The types of the function's parameters say along how many axes it goes.
ValueId Lowerer::Map(const Node& node, const ValueList& args) {
  const Type& code = module_[args.empty() ? kI64Type : TypeOf(args[0])];
  const absl::Span<const ValueId> arrays = absl::MakeConstSpan(args).subspan(args.empty() ? 0 : 1);
  uint32_t axes = 0;
  bool fits = !arrays.empty() && code.params.size() == arrays.size() && code.results.size() == 1;
  for (size_t i = 0; fits && i < arrays.size(); ++i) {
    const Type &array = module_[TypeOf(arrays[i])], &part = module_[code.params[i]];
    const bool takes_rows = code.params[i] != array.element;
    fits = IsArray(arrays[i]) &&
           (!takes_rows || (part.kind == TypeKind::kArray && part.element == array.element &&
                            part.rank() < array.rank()));
    const uint32_t own = array.rank() - (takes_rows ? part.rank() : 0);
    fits &= i == 0 || own == axes;
    axes = own;
  }
  if (!fits)
    return Fail(node,
                "`map` takes a function of an element or a row of each array, and the arrays");
  ValueList sizes = Dims(arrays[0]);
  const bool takes_rows = sizes.size() > axes;
  sizes.resize(axes);
  for (ValueId other : arrays.subspan(1)) {
    for (uint32_t axis = 0; axis < axes; ++axis)
      build().Require(build().Binary(Opcode::kEq, build().Dim(other, axis), sizes[axis]),
                      "the shapes differ");
  }
  const auto part_at = [&](const ValueList& indices) {
    ValueList parts;
    for (ValueId array : arrays) parts.push_back(Part(node, array, indices));
    return Apply(args[0], std::move(parts));
  };
  if (takes_rows && axes == 1 && module_.Is(code.results[0], TypeKind::kArray))
    return Stack(node, sizes[0], code.results[0], [&](ValueId index) { return part_at({index}); });
  return Tabulate(Blank(node, code.results[0], sizes), axes, part_at);
}

// Only the first row tells the shape. Without one, all sizes are 0.
ValueId Lowerer::Stack(const Node& node, ValueId count, TypeId row,
                       absl::FunctionRef<ValueId(ValueId)> row_at) {
  const TypeId element = module_[row].element;
  const ValueId empty = Blank(node, element, ValueList(module_[row].rank() + 1, build().Int(0)));
  if (in_.failed()) return empty;
  return ForEach(count, {empty}, [&](ValueId index, const ValueList& so_far) {
    const ValueId next = row_at(index);
    const ValueId whole = UpdateIf(build().Binary(Opcode::kEq, index, build().Int(0)), so_far, [&] {
      ValueList sizes = Dims(next);
      sizes.insert(sizes.begin(), count);
      return List(Blank(node, element, sizes));
    })[0];
    return List(Replace(whole, {{false, index}}, next));
  })[0];
}

ValueList Lowerer::UpdateIf(ValueId test, const ValueList& values,
                            absl::FunctionRef<ValueList()> updated) {
  const BlockId yes = NewBlock("then"), no = NewBlock("else"), join = NewBlock("join");
  Branch(test, yes, no);
  build().block = no;
  Jump(join, values);
  build().block = yes;
  Jump(join, updated());
  build().block = join;
  for (ValueId value : values) fn().AddParam(join, TypeOf(value));
  return fn()[join].params;
}

ValueId Lowerer::ReduceOrScan(const Node& node, const ValueList& args) {
  const Token& name = *tree_[node.children[0]].token;
  if (args.size() != 3 || !IsArray(args[2]) ||
      !HasSignature(args[0], {TypeOf(args[1]), RowOf(TypeOf(args[2]))}, TypeOf(args[1])))
    return Fail(node, absl::StrCat("`", name.spelling,
                                   "` takes a function from a value and an element or a row to the "
                                   "next value, the first value, and an array"));
  const ValueId count = build().Dim(args[2], 0);
  ValueList initial = {args[1]};
  if (name.Is("scan")) {
    const bool has_rows = IsArray(args[1]) && module_[TypeOf(args[2])].rank() > 1;
    ValueList sizes = has_rows ? Dims(args[1]) : ValueList();
    sizes.insert(sizes.begin(), count);
    initial.push_back(
        Blank(node, has_rows ? module_[TypeOf(args[1])].element : TypeOf(args[1]), sizes));
    if (in_.failed()) return initial[1];
  }
  return ForEach(count, initial,
                 [&](ValueId index, ValueList values) {
                   values[0] = Apply(args[0], {values[0], Part(node, args[2], {index})});
                   if (values.size() > 1)
                     values[1] = Replace(values[1], {{false, index}}, values[0]);
                   return values;
                 })
      .back();
}

ValueId Lowerer::Filter(const Node& node, const ValueList& args) {
  if (args.size() != 2 || !IsArray(args[1]) ||
      !HasSignature(args[0], {RowOf(TypeOf(args[1]))}, kBoolType))
    return Fail(node, "`filter` takes a function from an element or a row to `bool`, and an array");
  const ValueList sizes = Dims(args[1]);
  const ValueId room = Blank(node, module_[TypeOf(args[1])].element, sizes);
  const ValueList kept =
      ForEach(sizes[0], {room, build().Int(0)}, [&](ValueId index, const ValueList& so_far) {
        const ValueId part = Part(node, args[1], {index});
        return UpdateIf(Apply(args[0], {part}), so_far, [&]() -> ValueList {
          const ValueId longer = Replace(so_far[0], {{false, so_far[1]}}, part);
          return {longer, build().Binary(Opcode::kAdd, so_far[1], build().Int(1))};
        });
      });
  return build().Emit(Opcode::kResize, {kept[0], build().Emit(Opcode::kSize, {kept[1]}, kI64Type)},
                      TypeOf(room));
}

ValueId Lowerer::Scatter(const Node& node, const ValueList& args) {
  if (args.size() != 3 || !IsArray(args[0]) || !IsArray(args[1]) ||
      TypeOf(args[2]) != TypeOf(args[0]) || !IsInteger(RowOf(TypeOf(args[1]))))
    return Fail(node,
                "`scatter` takes an array, an array of integers, and an array like the first");
  const ValueId count = build().Dim(args[1], 0);
  build().Require(build().Binary(Opcode::kEq, build().Dim(args[2], 0), count), "the shapes differ");
  return ForEach(count, {args[0]}, [&](ValueId index, const ValueList& so_far) {
    const ValueId place = build().Emit(Opcode::kConvert, {Part(node, args[1], {index})}, kI64Type);
    return List(Replace(so_far[0], {{false, place}}, Part(node, args[2], {index})));
  })[0];
}

ValueId Lowerer::Reshape(const Node& node, ValueList args) {
  using enum Opcode;
  if (args.size() < 2 || !IsArray(args[0]))
    return Fail(node, "`reshape` takes an array, and the new sizes");
  const ValueId array = args[0];
  args.erase(args.begin());
  for (ValueId& size : args) size = Checked(node, kSize, {size}, kI64Type)[0];
  if (in_.failed()) return array;
  const ValueList old = Dims(array);
  // A product that has wrapped does not survive as a float.
  for (const TypeId type : {kI64Type, kF64Type}) {
    const auto product = [&](const ValueList& sizes) {
      ValueId all = build().Emit(kConvert, {build().Int(1)}, type);
      for (ValueId size : sizes)
        all = build().Binary(kMul, all, build().Emit(kConvert, {size}, type));
      return all;
    };
    const ValueId before = product(old);
    build().Require(build().Binary(kEq, before, product(args)), "the shapes differ");
  }
  return Gather(node, array, args, [&](const ValueList& indices) {
    ValueId flat = indices[0];
    for (size_t axis = 1; axis < args.size(); ++axis)
      flat = build().Binary(kAdd, build().Binary(kMul, flat, args[axis]), indices[axis]);
    ValueList source(old.size());
    for (size_t axis = old.size(); axis-- > 1; flat = build().Binary(kDiv, flat, old[axis]))
      source[axis] = build().Binary(kRem, flat, old[axis]);
    source[0] = flat;
    return source;
  });
}

// Of `view`, which `selection` has cut out, every so many along each axis.
ValueId Lowerer::TakeSteps(const Node& node, ValueId view, const Selection& selection) {
  using enum Opcode;
  ValueList steps, sizes = Dims(view);
  for (const Selector& selector : selection) {
    if (selector.is_range) steps.push_back(selector.step);
  }
  for (size_t axis = 0; axis < steps.size(); ++axis) {
    if (!steps[axis].valid()) continue;
    const ValueId one = build().Int(1);
    build().Require(build().Binary(kGe, steps[axis], one), "the step of a slice is not positive");
    // One more than the steps to the last element, if there is any.
    const ValueId more = build().Binary(kDiv, build().Binary(kSub, sizes[axis], one), steps[axis]);
    sizes[axis] = build().Binary(kMin, sizes[axis], build().Binary(kAdd, more, one));
  }
  return Gather(node, view, sizes, [&](ValueList indices) {
    for (size_t axis = 0; axis < steps.size(); ++axis) {
      if (steps[axis].valid()) indices[axis] = build().Binary(kMul, indices[axis], steps[axis]);
    }
    return indices;
  });
}

// NOLINTNEXTLINE(misc-no-recursion): types nest only so deep.
void Lowerer::Print(const Node& node, ValueId value) {
  if (!IsArray(value)) {
    Checked(node, Opcode::kPrint, List(value));
    return;
  }
  At(node);
  const auto print = [&](std::string_view text) {
    build().Emit(Opcode::kPrint, {build().String(text)});
    return ValueList();
  };
  print("[");
  // NOLINTNEXTLINE(misc-no-recursion)
  ForEach(build().Dim(value, 0), {}, [&](ValueId index, const ValueList& none) {
    UpdateIf(build().Binary(Opcode::kGt, index, build().Int(0)), none, [&] { return print(", "); });
    Print(node, Part(node, value, {index}));
    return none;
  });
  print("]");
}

}  // namespace reclaim

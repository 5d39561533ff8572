#include "absl/strings/str_cat.h"
#include "reclaim/ir/text/lowerer.h"

namespace reclaim {

// The type of the field or the selection. Invalid, with an error, if `type` has none such.
TypeId Lowerer::TypeAfter(const Node& step, TypeId type) {
  if (step.kind == NodeKind::kMember) {
    const std::optional<Member> field = MemberNamed(step, type);
    return field ? field->type : TypeId();
  }
  const Type& indexed = module_[type];
  const size_t axes = step.children.size() - 1;
  uint32_t picked = 0;
  for (size_t i = 1; i <= axes; ++i)
    picked += tree_[step.children[i]].kind == NodeKind::kRange ? 0 : 1;
  if (indexed.kind == TypeKind::kPointer && axes == 1 && picked == 1) return indexed.element;
  if (indexed.kind == TypeKind::kArray && axes > 0 && axes <= indexed.rank()) {
    return picked == indexed.rank() ? indexed.element
                                    : module_.ArrayOf(indexed.element, indexed.rank() - picked);
  }
  Fail(step, absl::StrCat(module_.TypeName(type), " cannot be indexed like this"));
  return {};
}

ValueId Lowerer::ReadStep(const Node& node, ValueId whole, const Step& step) {
  return step.field ? ReadMember(whole, *step.field) : Read(node, whole, step.selection);
}

// `whole`, with `part` at the end of the path. Each record is taken apart before anything in it is
// updated, so that it keeps no reference.
ValueId Lowerer::Rebuild(const Node& node, ValueId whole, absl::Span<const Step> path,
                         ValueId part) {
  const auto fields_of = [&](ValueId record, CtorId ctor, size_t replaced, ValueId by) {
    ValueList fields;
    for (size_t at = 0; at < module_[ctor].fields.size(); ++at)
      fields.push_back(by.valid() && at == replaced ? by : build().ReadField(record, ctor, at));
    return fields;
  };
  ValueList wholes = {whole};
  // Empty where several constructors have the field, which are told apart again afterwards.
  std::vector<ValueList> fields(path.size());
  for (size_t i = 0; i < path.size(); ++i) {
    const bool is_last = i + 1 == path.size();
    if (!path[i].field || path[i].field->carriers.size() > 1) {
      if (!is_last) wholes.push_back(ReadStep(node, wholes[i], path[i]));
      continue;
    }
    fields[i] = OnCarrier(wholes[i], *path[i].field, [&](CtorId ctor, size_t position) {
      return fields_of(wholes[i], ctor, position, is_last ? part : ValueId());
    });
    wholes.push_back(fields[i][path[i].field->carriers[0].second]);
  }
  for (size_t i = path.size(); i-- > 0;) {
    if (!path[i].field) {
      part = Replace(wholes[i], path[i].selection, part);
    } else if (!fields[i].empty()) {
      const auto [ctor, position] = path[i].field->carriers[0];
      fields[i][position] = part;
      part = build().Construct(ctor, fields[i]);
    } else {
      part = OnCarrier(wholes[i], *path[i].field, [&](CtorId ctor, size_t position) {
        return List(build().Construct(ctor, fields_of(wholes[i], ctor, position, part)));
      })[0];
    }
  }
  return part;
}

// The variable is read last, so that computing the new part does not keep an old version alive.
Recursive<bool> Lowerer::LowerPartAssignment(const Node& node) {
  std::vector<const Node*> steps;
  NodeId base_id = node.children[0];
  for (; tree_[base_id].kind == NodeKind::kIndex || tree_[base_id].kind == NodeKind::kMember;
       base_id = tree_[base_id].children[0])
    steps.push_back(&tree_[base_id]);
  std::ranges::reverse(steps);
  const Node& base = tree_[base_id];
  const Binding* local = base.kind == NodeKind::kName ? FindBinding(*base.token) : nullptr;
  ValueId address, value;
  if ((local != nullptr && local->kind == Binding::Kind::kSlot) ||
      (base.kind == NodeKind::kUnary && base.op == "*")) {
    address = co_await LowerAddress(base);
  } else {
    value = co_await LowerOne(base_id, Want());
  }
  TypeList types;
  types.push_back(address.valid() ? module_[TypeOf(address)].element : TypeOf(value));
  // Before a mutable field, or up to a field that leads to a pointer, the steps are an ordinary
  // expression.
  size_t fields_end = 0, reads_end = 0;
  // The field that is written, of `value`, if no pointer comes after it.
  std::optional<Member> home;
  for (size_t i = 0; i < steps.size(); ++i) {
    if (steps[i]->kind == NodeKind::kMember) fields_end = i + 1;
    types.push_back(TypeAfter(*steps[i], types[i]));
    if (!types.back().valid()) co_return false;
    if (module_.Is(types[i], TypeKind::kPointer)) {
      reads_end = fields_end;
      home.reset();
    } else if (module_.HasIdentity(types[i])) {
      reads_end = i;
      home = MemberNamed(*steps[i], types[i]);
    }
  }
  if (home && !home->is_mutable) {
    Fail(*home->node,
         absl::StrCat("this field of ", module_.TypeName(types[reads_end]),
                      " is not `mutable`, and a value that has such fields is never copied"));
    co_return false;
  }
  if ((reads_end > 0 || home) && address.valid()) value = build().Load(std::exchange(address, {}));
  // From the value at `address` down to the place.
  std::vector<Step> path;
  bool continues = false;
  for (size_t i = 0; i < steps.size(); ++i) {
    Step step;
    if (steps[i]->kind == NodeKind::kMember) {
      if (home && i == reads_end) continue;
      step.field = MemberNamed(*steps[i], types[i]);
    } else {
      step.selection = co_await LowerSelection(*steps[i]);
    }
    At(*steps[i]);
    if (i < reads_end) {
      value = ReadStep(*steps[i], value, step);
    } else if (module_.Is(types[i], TypeKind::kPointer)) {
      if (address.valid()) value = build().Load(address);
      for (const Step& earlier : std::exchange(path, {}))
        value = ReadStep(*steps[i], value, earlier);
      address = build().Binary(Opcode::kPtrAdd, value, step.selection[0].from);
    } else {
      // `a[i][j]` is `a[i, j]` if both are axes of one array.
      if (!continues) path.push_back({.field = step.field});
      Selection& joined = path.back().selection;
      joined.insert(joined.end(), step.selection.begin(), step.selection.end());
      continues = !step.field && step.selection.size() < module_[types[i]].rank() &&
                  std::ranges::none_of(step.selection, &Selector::is_range);
    }
  }
  if (!address.valid() && !home) {
    Fail(base,
         absl::StrCat("only ", IsArray(value) ? "an array" : "a value",
                      " in a `var`, in a `mutable` field or behind a pointer can be updated"));
    co_return false;
  }
  ValueId part = co_await LowerOne(node.children[1], Exactly(types.back()));
  At(node);
  if (!home) {
    build().Store(address, path.empty() ? part : Rebuild(node, build().Load(address), path, part));
    co_return true;
  }

  const auto update = [&](CtorId ctor, size_t position) {
    build().SetField(
        value, ctor, position,
        path.empty() ? part : Rebuild(node, build().GetField(value, ctor, position), path, part));
    return ValueList();
  };
  OnCarrier(value, *home, update);
  co_return true;
}

Recursive<bool> Lowerer::LowerAssignment(const Node& node) {
  const Node& place = tree_[node.children[0]];
  if (place.kind == NodeKind::kIndex || place.kind == NodeKind::kMember) {
    co_await LowerPartAssignment(node);
    co_return true;
  }
  const ValueId address = co_await LowerAddress(place);
  const ValueId value =
      co_await LowerOne(node.children[1], Exactly(module_[TypeOf(address)].element));
  At(node);
  build().Store(address, value);
  co_return true;
}

}  // namespace reclaim

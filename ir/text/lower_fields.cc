#include "absl/strings/str_cat.h"
#include "reclaim/base/text.h"
#include "reclaim/ir/text/lowerer.h"

namespace reclaim {

std::optional<Lowerer::Member> Lowerer::MemberNamed(const Node& node, TypeId type) {
  if (!module_.Is(type, TypeKind::kData)) {
    Fail(node, absl::StrCat("`.` needs a data type, not ", module_.TypeName(type)));
    return std::nullopt;
  }
  const NameId name = in_.NameOf(*node.token);
  const std::string quoted = Quote(node.token->Text(), '`');
  Member member{&node};
  const auto [by_name, is_new] = carriers_.try_emplace(type);
  if (is_new) {
    for (CtorId ctor : module_.DataOf(type).ctors) {
      for (size_t i = 0; i < module_[ctor].fields.size(); ++i)
        by_name->second[module_[ctor].fields[i].name].emplace_back(ctor, i);
    }
  }
  member.carriers = by_name->second[name];
  for (const auto& [ctor, position] : member.carriers) {
    const Field* field = &module_[ctor].fields[position];
    if (member.type.valid() && member.type != field->type) {
      Fail(node, absl::StrCat("the constructors of ", module_.TypeName(type), " give ", quoted,
                              " different types"));
      return std::nullopt;
    }
    member.type = field->type;
    member.is_mutable &= field->is_mutable;
  }
  if (!member.carriers.empty()) return member;
  Fail(node, absl::StrCat(module_.TypeName(type), " has no field ", quoted));
  return std::nullopt;
}

ValueId Lowerer::ReadField(ValueId object, CtorId ctor, size_t position) {
  if (!module_[ctor].fields[position].is_mutable) return build().ReadField(object, ctor, position);
  if (TypeOf(object) == kAnyType)
    object = build().Emit(Opcode::kUnbox, {object}, module_[ctor].type);
  return build().GetField(object, ctor, position);
}

ValueList Lowerer::OnCarrier(ValueId object, const Member& member,
                             absl::FunctionRef<ValueList(CtorId, size_t)> arm) {
  const size_t num_ctors = module_.DataOf(TypeOf(object)).ctors.size();
  if (num_ctors == 1) return arm(member.carriers[0].first, member.carriers[0].second);
  Inst test{.op = Opcode::kMatch, .operands = {object}};
  for (const auto& [ctor, position] : member.carriers)
    test.edges.push_back({.target = fn().AddBlock(module_[ctor].name), .key = ctor.index});
  if (test.edges.size() < num_ctors)
    test.edges.push_back({.target = NewBlock("no_field"), .key = Edge::kElse});
  const Location location = build().location;
  Terminate(test);
  if (test.edges.size() > member.carriers.size()) {
    build().block = test.edges.back().target;
    At(*member.node);
    build().Trap(absl::StrCat("the value has no field ", Quote(member.node->token->Text(), '`')));
    build().location = location;
  }
  BlockId join;
  for (size_t i = 0; i < member.carriers.size(); ++i) {
    build().block = test.edges[i].target;
    ValueList values = arm(member.carriers[i].first, member.carriers[i].second);
    if (member.carriers.size() == 1) return values;
    if (i == 0) {
      join = NewBlock("join");
      for (ValueId value : values) fn().AddParam(join, TypeOf(value));
    }
    Jump(join, std::move(values));
  }
  build().block = join;
  return fn()[join].params;
}

ValueId Lowerer::ReadMember(ValueId object, const Member& member) {
  return OnCarrier(object, member, [&](CtorId ctor, size_t position) {
    return List(ReadField(object, ctor, position));
  })[0];
}

}  // namespace reclaim

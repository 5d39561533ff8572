#include "reclaim/transforms/internal/check_any.h"

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "reclaim/ir/builder.h"

namespace reclaim {
namespace {

// One data type, with a constructor for each type that goes into `any`.
class Wrappers {
 public:
  explicit Wrappers(Module& module) : module_(module) {
    for (DataId id : module.data_types()) taken_.insert(module[id].name);
    for (OpaqueId id : module.opaques()) taken_.insert(module[id].name);
    for (CtorId id : module.ctors()) taken_.insert(module[id].name);
    for (GlobalId id : module.globals()) taken_.insert(module[id].name);
    for (FuncId id : module.functions()) taken_.insert(module[id].name);
  }

  CtorId Of(TypeId content) {
    if (!type_.valid()) type_ = module_.AddData(FreshName("checked any"));
    CtorId& ctor = ctors_.Grow(content);
    if (!ctor.valid()) {
      ctor = module_.AddConstructor(
          type_, {FreshName("any " + module_.TypeName(content)), {Field{.type = content}}});
    }
    return ctor;
  }

 private:
  NameId FreshName(std::string name) {
    while (!taken_.insert(module_.Intern(name)).second) name += '_';
    return module_.Intern(name);
  }

  Module& module_;
  absl::flat_hash_set<NameId> taken_;
  TypeId type_;
  IdMap<TypeId, CtorId> ctors_;
};

class AnyChecker {
 public:
  AnyChecker(Module& module, Function& function, Wrappers& wrappers)
      : module_(module), fn_(function), wrappers_(wrappers), build_(module, function) {}

  int64_t Run() && {
    for (BlockId block : fn_.blocks()) {
      for (InstId id : build_.Reopen(block)) {
        build_.location = fn_[id].location;
        Rewrite(fn_[id]);
        build_.Keep(id);
      }
    }
    return checks_;
  }

 private:
  std::optional<int64_t> KindOf(TypeId type) const {
    if (type == kStrType) return kStringKind;
    if (module_.Is(type, TypeKind::kOpaque)) return kFirstOpaqueKind + module_[type].opaque().index;
    return std::nullopt;
  }

  std::string NotA(TypeId type) const {
    return absl::StrCat("the `any` is not of type ", module_.TypeName(type));
  }

  void RequireKind(ValueId any, int64_t kind, std::string_view message) {
    const ValueId actual = build_.Emit(Opcode::kKind, {any}, kI64Type);
    build_.Require(build_.Binary(Opcode::kEq, actual, build_.Int(kind)), message);
    ++checks_;
  }

  Edge TrapEdge(std::string_view message) {
    const BlockId here = std::exchange(build_.block, fn_.AddBlock());
    build_.Trap(message);
    return {std::exchange(build_.block, here), {}, Edge::kElse};
  }

  // Leaves the builder where `value` is known to be a `ctor`.
  void Expect(ValueId value, CtorId ctor, Edge otherwise) {
    const BlockId right = fn_.AddBlock();
    build_.Add({.op = Opcode::kMatch,
                .operands = {value},
                .edges = {{right, {}, ctor.index}, std::move(otherwise)}});
    build_.block = right;
    ++checks_;
  }

  ValueId Unwrap(ValueId any, TypeId type, Edge otherwise) {
    Expect(any, wrappers_.Of(type), std::move(otherwise));
    return build_.ReadField(any, wrappers_.Of(type), 0);
  }

  void Rewrite(Inst& inst) {
    using enum Opcode;
    if (inst.op == kBox && !KindOf(fn_.TypeOf(inst.operands[0]))) {
      inst.op = kConstruct;
      inst.set_ctor(wrappers_.Of(fn_.TypeOf(inst.operands[0])));
    } else if (inst.op == kConstruct && fn_.TypeOf(inst.result()) == kAnyType) {
      const TypeId type = module_[inst.ctor()].type;
      const Inst& inner = build_.Add(
          {.op = kConstruct, .flags = inst.flags, .symbol = inst.symbol, .operands = inst.operands},
          {type});
      // It may be a field of a constant.
      if (inst.operands.empty()) inst.flags = kConstant;
      inst.set_ctor(wrappers_.Of(type));
      inst.operands = inner.results;
    } else if (inst.operands.empty() || fn_.TypeOf(inst.operands[0]) != kAnyType) {
      return;
    } else if (inst.op == kUnbox) {
      RewriteUnbox(inst);
    } else if (inst.op == kField) {
      const TypeId type = module_[inst.ctor()].type;
      inst.operands[0] = Unwrap(inst.operands[0], type, TrapEdge(NotA(type)));
      Expect(inst.operands[0], inst.ctor(), TrapEdge(kOtherConstructor));
    } else if (inst.op == kMatch && inst.edges[0].key != Edge::kElse) {
      const TypeId type = module_[CtorId(inst.edges[0].key)].type;
      const bool has_else = inst.edges.back().key == Edge::kElse;
      inst.operands[0] =
          Unwrap(inst.operands[0], type, has_else ? inst.edges.back() : TrapEdge(NotA(type)));
      if (!has_else && inst.edges.size() < module_.DataOf(type).ctors.size())
        inst.edges.push_back(TrapEdge(kOtherConstructor));
    } else if (IsApply(inst.op)) {
      RewriteApply(inst);
    }
  }

  void RewriteUnbox(Inst& inst) {
    const TypeId type = fn_.TypeOf(inst.result());
    if (const std::optional<int64_t> kind = KindOf(type))
      return RequireKind(inst.operands[0], *kind, NotA(type));
    Expect(inst.operands[0], wrappers_.Of(type), TrapEdge(NotA(type)));
    inst.op = Opcode::kField;
    inst.set_ctor(wrappers_.Of(type));
  }

  // One argument at a time, since any of them may be the last that the function takes.
  void RewriteApply(Inst& inst) {
    ValueId function = inst.operands[0];
    for (size_t i = 1; i < inst.operands.size(); ++i) {
      RequireKind(function, kFunctionKind, "the `any` is no partial application");
      if (i + 1 < inst.operands.size()) function = build_.Apply({function, inst.operands[i]})[0];
    }
    inst.operands = {function, inst.operands.back()};
  }

  static constexpr std::string_view kOtherConstructor = "the `any` has another constructor";

  Module& module_;
  Function& fn_;
  Wrappers& wrappers_;
  Builder build_;
  int64_t checks_ = 0;
};

}  // namespace

int64_t CheckAny(Module& module) {
  Wrappers wrappers(module);
  int64_t checks = 0;
  for (FuncId id : module.functions()) checks += AnyChecker(module, module[id], wrappers).Run();
  return checks;
}

}  // namespace reclaim

#include "reclaim/transforms/flatten_arrays.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "reclaim/analysis/internal/flat_records.h"
#include "reclaim/base/status.h"
#include "reclaim/ir/builder.h"
#include "reclaim/ir/edit.h"
#include "reclaim/ir/views.h"

namespace reclaim {
namespace {

// NOLINTBEGIN(misc-no-recursion): flat records are small.
const Constructor& OnlyConstructor(const Module& module, TypeId record) {
  return module[module.DataOf(record).ctors[0]];
}

void AddScalars(const Module& module, TypeId type, TypeList& scalars) {
  if (IsScalar(type)) return scalars.push_back(type);
  for (const Field& field : OnlyConstructor(module, type).fields)
    AddScalars(module, field.type, scalars);
}

TypeId UnsignedLike(TypeId type) {
  const int width = BitWidth(type);
  return width == 64 ? kU64Type : width == 32 ? kU32Type : width == 16 ? kU16Type : kU8Type;
}

struct Flat {
  // Not valid if the record stays in cells.
  TypeId word;
  int64_t count = 0;
};

Flat FlatFormOf(const Module& module, TypeId record) {
  TypeList scalars;
  AddScalars(module, record, scalars);
  const bool is_uniform = std::ranges::count(scalars, scalars[0]) == std::ssize(scalars);
  return {is_uniform ? scalars[0] : UnsignedLike(std::ranges::max(scalars, {}, BitWidth)),
          std::ssize(scalars)};
}

class Rewriter {
 public:
  Rewriter(Module& module, Function& fn, const IdMap<TypeId, Flat>& flat,
           const IdMap<TypeId, TypeId>& mapped)
      : module_(module), fn_(fn), flat_(flat), mapped_(mapped), build_(module, fn) {}

  void Run() {
    const IdRange<ValueId> old = fn_.values();
    for (BlockId block : fn_.blocks()) {
      for (InstId id : build_.Reopen(block)) Rewrite(id);
    }
    for (ValueId value : old) fn_[value].type = mapped_[fn_.TypeOf(value)];
    for (Result& result : fn_.results) result.type = mapped_[result.type];
    same_.Apply(fn_);
  }

 private:
  void Rewrite(InstId id) {
    using enum Opcode;
    Inst& inst = fn_[id];
    if (inst.op != kBlank && inst.op != kSlice && inst.op != kPaste && inst.op != kIndex &&
        inst.op != kUpdate)
      return build_.Keep(id);
    const TypeId array = fn_.TypeOf(inst.op == kBlank ? inst.result() : inst.operands[0]),
                 record = module_[array].element;
    const Flat& flat = flat_[record];
    if (!flat.word.valid()) return build_.Keep(id);
    build_.location = inst.location;
    if (inst.op == kIndex || inst.op == kUpdate) {
      access_ = {
          .inst = &inst, .word = flat.word, .array = inst.operands[0], .type = mapped_[array]};
      if (inst.op == kUpdate) Write(inst.operands.back());
      return same_.Set(inst.result(), inst.op == kUpdate ? access_.array : Read(record));
    }
    const auto end = [&] { return inst.operands.end() - (inst.op == kPaste ? 1 : 0); };
    if (inst.op != kBlank) inst.operands.insert(end(), build_.Int(0));
    inst.operands.insert(end(), build_.Int(flat.count));
    build_.Keep(id);
  }

  // Of the next scalar. Only the first access is checked.
  Inst Access() {
    const Inst& whole = *access_.inst;
    Inst inst{.op = whole.op,
              .flags = access_.next == 0 ? whole.flags : kInBounds,
              .operands = whole.operands};
    if (inst.op == Opcode::kUpdate) inst.operands.pop_back();
    inst.operands[0] = access_.array;
    inst.operands.push_back(build_.Int(access_.next++));
    return inst;
  }

  ValueId Read(TypeId type) {
    if (!IsScalar(type)) {
      ValueList fields;
      for (const Field& field : OnlyConstructor(module_, type).fields)
        fields.push_back(Read(field.type));
      return build_.Construct(module_.DataOf(type).ctors[0], std::move(fields));
    }
    const ValueId word = build_.Add(Access(), {access_.word}).result();
    if (type == access_.word) return word;
    if (type == kBoolType) return build_.Binary(Opcode::kNe, word, build_.Const(access_.word, 0));
    return IsFloat(type) ? build_.Emit(Opcode::kBitcast, {Convert(word, UnsignedLike(type))}, type)
                         : Convert(word, type);
  }

  void Write(ValueId value) {
    const TypeId type = fn_.TypeOf(value);
    if (!IsScalar(type)) {
      for (size_t i = 0; i < OnlyConstructor(module_, type).fields.size(); ++i)
        Write(build_.ReadField(value, module_.DataOf(type).ctors[0], i));
      return;
    }
    if (type != access_.word && IsFloat(type))
      value = build_.Emit(Opcode::kBitcast, {value}, UnsignedLike(type));
    value = Convert(value, access_.word);
    Inst update = Access();
    update.operands.push_back(value);
    access_.array = build_.Add(std::move(update), {access_.type}).result();
  }

  ValueId Convert(ValueId value, TypeId type) {
    return fn_.TypeOf(value) == type ? value : build_.Emit(Opcode::kConvert, {value}, type);
  }

  Module& module_;
  Function& fn_;
  const IdMap<TypeId, Flat>& flat_;
  const IdMap<TypeId, TypeId>& mapped_;
  Builder build_;
  Substitution same_;
  struct {
    const Inst* inst;
    TypeId word;
    ValueId array;
    TypeId type;
    int64_t next = 0;
  } access_{};
};
// NOLINTEND(misc-no-recursion)

IdMap<TypeId, Flat> ChooseRecords(const Module& module) {
  IdMap<TypeId, Flat> flat(module.num_types());
  for (FuncId id : module.functions()) {
    const Function& fn = module[id];
    if (fn.no_alloc) return IdMap<TypeId, Flat>(module.num_types());
    fn.ForEachInst([&](const Inst& inst) {
      const TypeId element =
          inst.op == Opcode::kBlank ? module[fn.TypeOf(inst.result())].element : kI64Type;
      if (IsFlatRecord(module, element)) flat[element] = FlatFormOf(module, element);
    });
  }
  for (TypeId type : module.types()) {
    if (module.Is(type, TypeKind::kArray) && module[type].rank() == kMaxRank)
      flat[module[type].element] = {};
  }
  return flat;
}

}  // namespace

absl::StatusOr<FlattenArraysStats> FlattenArrays(Module& module) {
  RECLAIM_RETURN_IF_ERROR(RequireStage(module, FlattenArraysPass()));
  FlattenArraysStats stats;
  if (module.target.checked || !HasType(module, TypeKind::kArray)) return stats;
  const IdMap<TypeId, Flat> flat = ChooseRecords(module);
  for (TypeId type : module.types()) stats.types_flattened += flat[type].word.valid() ? 1 : 0;
  if (stats.types_flattened == 0) return stats;
  // The parts of a type have smaller ids.
  IdMap<TypeId, TypeId> mapped(module.num_types());
  for (TypeId id : module.types()) {
    Type type = module[id];
    const TypeId word = type.kind == TypeKind::kArray ? flat[type.element].word : TypeId();
    if (type.element.valid()) type.element = mapped[type.element];
    for (TypeList* list : {&type.params, &type.results}) {
      for (TypeId& part : *list) part = mapped[part];
    }
    mapped[id] = word.valid() ? module.ArrayOf(word, type.rank() + 1) : module.Intern(type);
  }
  for (FuncId id : module.functions()) Rewriter(module, module[id], flat, mapped).Run();
  for (CtorId id : module.ctors()) {
    for (size_t i = 0; i < module[id].fields.size(); ++i)
      module.SetFieldType(id, i, mapped[module[id].fields[i].type]);
  }
  for (GlobalId id : module.globals()) module[id].type = mapped[module[id].type];
  return stats;
}

Pass FlattenArraysPass() {
  return DescribePass<FlattenArraysStats>(
      {.name = "flatten-arrays",
       .summary = "stores records of scalars in their array, and not in cells",
       .first_stage = Stage::kClosed,
       .last_stage = Stage::kClosed},
      FlattenArrays, {{"types_flattened", &FlattenArraysStats::types_flattened}});
}

}  // namespace reclaim

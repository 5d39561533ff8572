#include "reclaim/transforms/retype.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "reclaim/ir/scalar.h"
#include "reclaim/ir/scheme.h"
#include "reclaim/ir/views.h"

namespace reclaim {
namespace {

ValueId Unboxed(Builder& build, ValueId value, TypeId type) {
  const Function& fn = build.function();
  if (fn.TypeOf(value) != kAnyType || !IsScalar(type)) return value;
  if (!fn[value].inst.valid()) return build.Emit(Opcode::kUnbox, {value}, type);
  const Inst& maker = fn[fn[value].inst];
  if (maker.op == Opcode::kBox && fn.TypeOf(maker.operands[0]) == type) return maker.operands[0];
  if (maker.op == Opcode::kUndef) return build.Undef(type);
  if (!IsPlaceholder(build.module(), fn, maker)) return build.Emit(Opcode::kUnbox, {value}, type);
  // Where a scalar is an immediate, a constructor is the box of its tag.
  const bool is_tag = maker.op == Opcode::kConstruct && IsInteger(type) && BitWidth(type) < 64;
  return build.Const(type, is_tag ? Normalize(type, build.module()[maker.ctor()].tag) : 0);
}

void DefineAsBox(Builder& build, ValueId box, ValueId scalar) {
  Function& fn = build.function();
  fn[box] = {.type = kAnyType, .name = fn[box].name};
  fn.Append(
      build.block,
      {.op = Opcode::kBox, .operands = {scalar}, .location = build.location, .results = {box}});
}

}  // namespace

TypeId Retyper::LayoutOf(const Use& use, uint32_t node, TypeId data) {
  const TypeList fields = types_.FieldsOf(use, node, data);
  if (fields.empty()) return data;
  TypeId& layout = layouts_[{data, fields}];
  if (layout.valid()) return layout;
  const auto renamed = [&](NameId name) {
    return module_.Intern(absl::StrCat(
        module_[name], "<",
        absl::StrJoin(fields, ",",
                      [](std::string* out, TypeId type) { *out += BuiltinTypeName(type); }),
        ">"));
  };
  layout = module_.AddData(renamed(module_.DataOf(data).name), module_.DataOf(data).location);
  const TypeId* next = fields.data();
  for (CtorId id : module_.DataOf(data).ctors) {
    Constructor ctor = module_[id];
    if (!ctor.written_as.valid()) ctor.written_as = ctor.name;
    ctor.name = renamed(ctor.name);
    for (Field& field : ctor.fields)
      field.type = field.type == kAnyType ? *next++ : field.type == data ? layout : field.type;
    module_.AddConstructor(layout, std::move(ctor));
  }
  return layout;
}

FuncId Retyper::DenseVersion(FuncId general, TypeId scalar) {
  FuncId& id = dense_versions_[{general, scalar}];
  if (id.valid()) return id;
  Function fn = module_[general];
  fn.c_name = module_.Intern(DenseName(module_, fn, scalar));
  const std::optional<Scheme> scheme = SchemeOf(module_, fn);
  for (const Scheme::Term& term : scheme->terms) {
    if (term.parent != kNoNode || term.letter != Scheme::kDense) continue;
    if (term.position >= fn.params().size()) {
      fn.results[term.position - fn.params().size()] = {scalar};
    } else {
      fn[fn.params()[term.position]].type = scalar;
      fn[fn.params()[term.position]].convention = {};
    }
  }
  return id = module_.AddFunction(std::move(fn));
}

void Retyper::RetypeValues(const Use& use, Function& fn, bool keeps_signature) {
  const auto retype = [&](uint32_t node, TypeId& type) {
    if (module_.Is(type, TypeKind::kData)) type = LayoutOf(use, node, type);
  };
  for (ValueId value : fn.values()) retype(types_.Node(use.function, value), fn[value].type);
  for (size_t i = 0; i < fn.results.size(); ++i) {
    retype(types_.ResultNode(use.function, i), fn.results[i].type);
    keeps_signature |= fn.results[i].borrowed_from >= 0;
  }
  Builder build(module_, fn);
  for (BlockId block : fn.blocks()) {
    if (fn[block].insts.empty() || (block == Function::kEntry && keeps_signature)) continue;
    const std::vector<InstId> insts = build.Reopen(block);
    build.location = fn[insts[0]].location;
    for (ValueId& param : fn[block].params) {
      const TypeId type = types_.TypeOf(use, types_.Node(use.function, param));
      if (type == kAnyType || fn.TypeOf(param) != kAnyType) continue;
      const ValueId box =
          std::exchange(param, fn.AddValue({.type = type, .name = fn[param].name, .block = block}));
      DefineAsBox(build, box, param);
    }
    for (InstId id : insts) build.Keep(id);
  }
}

void Retyper::Redirect(const Use& use, Function& fn, InstId id) {
  Inst& inst = fn[id];
  if (IsCall(inst.op) && module_[inst.function()].is_foreign()) {
    const TypeId scalar = types_.DenseTypeAt(use, id);
    if (scalar == kAnyType) return;
    inst.set_function(DenseVersion(inst.function(), scalar));
    ++dense_calls_;
  }
  const TypeId data = DataOperatedOn(module_, inst);
  if (!data.valid()) return;
  const ValueId cell = inst.op == Opcode::kConstruct ? inst.result() : inst.operands[0];
  const TypeId layout = LayoutOf(use, types_.Node(use.function, cell), data);
  if (layout == data) return;
  const auto twin = [&](CtorId ctor) { return module_.DataOf(layout).ctors[module_[ctor].tag]; };
  if (inst.op != Opcode::kMatch) return inst.set_ctor(twin(inst.ctor()));
  for (Edge& edge : inst.edges) {
    if (edge.key != Edge::kElse) edge.key = twin(CtorId(edge.key)).index;
  }
}

void Retyper::UnboxOperands(Builder& build, Inst& inst) const {
  const Function& fn = build.function();
  for (size_t i = 0; i < inst.operands.size(); ++i) {
    ValueId& operand = inst.operands[i];
    if (inst.op == Opcode::kConstruct)
      operand = Unboxed(build, operand, module_[inst.ctor()].fields[i].type);
    if (inst.op == Opcode::kSet && i == 1)
      operand = Unboxed(build, operand, module_[inst.ctor()].fields[AsField(inst).position].type);
    if (!IsCall(inst.op)) continue;
    const Function& callee = module_[inst.function()];
    operand = Unboxed(build, operand, callee.TypeOf(callee.params()[i]));
  }
  for (Edge& edge : inst.edges) {
    for (size_t i = 0; i < edge.args.size(); ++i)
      edge.args[i] = Unboxed(build, edge.args[i], fn.TypeOf(fn[edge.target].params[i]));
  }
}

void Retyper::RetypeCode(const Use& use, Function& fn) {
  Builder build(module_, fn);
  for (BlockId block : fn.blocks()) {
    for (InstId id : build.Reopen(block)) {
      Inst& inst = fn[id];
      build.location = inst.location;
      Redirect(use, fn, id);
      UnboxOperands(build, inst);
      // A box that is known to be new lets the scalar be returned in its place.
      for (size_t i = 0; inst.op == Opcode::kReturn && i < inst.operands.size(); ++i) {
        const TypeId type = types_.TypeOf(use, types_.ResultNode(use.function, i));
        if (type != kAnyType && fn.results[i].borrowed_from < 0)
          inst.operands[i] =
              build.Emit(Opcode::kBox, {Unboxed(build, inst.operands[i], type)}, kAnyType);
      }
      build.Keep(id);
      const bool reads = inst.op == Opcode::kField || inst.op == Opcode::kGet;
      if (!reads && inst.op != Opcode::kCall) continue;
      for (size_t i = 0; i < inst.results.size(); ++i) {
        const TypeId type = reads ? module_[inst.ctor()].fields[AsField(inst).position].type
                                  : module_[inst.function()].results[i].type;
        if (!IsScalar(type) || fn.TypeOf(inst.results[i]) != kAnyType) continue;
        const ValueId box = std::exchange(
            inst.results[i],
            fn.AddValue({.type = type, .name = fn[inst.results[i]].name, .inst = id}));
        DefineAsBox(build, box, inst.results[i]);
      }
    }
  }
}

}  // namespace reclaim

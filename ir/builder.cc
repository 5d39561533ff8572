#include "reclaim/ir/builder.h"

#include <utility>

namespace reclaim {

std::vector<InstId> Builder::Reopen(BlockId id) {
  block = id;
  return std::exchange(function_[id].insts, {});
}

void Builder::Keep(InstId inst) {
  function_[inst].block = block;
  function_[block].insts.push_back(inst);
}

Inst& Builder::Add(Inst inst, absl::Span<const TypeId> result_types) {
  if (!inst.location.known()) inst.location = location;
  for (TypeId type : result_types) inst.results.push_back(function_.AddValue({.type = type}));
  return function_[function_.Append(block, std::move(inst))];
}

ValueId Builder::Emit(Opcode op, ValueList operands, TypeId result_type) {
  return Add({.op = op, .operands = std::move(operands)}, {result_type}).result();
}

void Builder::Emit(Opcode op, ValueList operands) {
  Add({.op = op, .operands = std::move(operands)});
}

ValueId Builder::Const(TypeId type, uint64_t bits) {
  return Add({.op = Opcode::kConst, .bits = bits}, {type}).result();
}

ValueId Builder::String(std::string_view text) {
  return Add({.op = Opcode::kString, .symbol = module_.Intern(text).index}, {kStrType}).result();
}

ValueId Builder::Binary(Opcode op, ValueId left, ValueId right) {
  return Emit(op, {left, right}, IsComparison(op) ? kBoolType : function_.TypeOf(left));
}

void Builder::Require(ValueId condition, std::string_view message) {
  Add({.op = Opcode::kRequire, .symbol = module_.Intern(message).index, .operands = {condition}});
}

ValueId Builder::Slot(TypeId element, NameId name) {
  const ValueId slot = Emit(Opcode::kSlot, {}, module_.PointerTo(element));
  function_[slot].name = name;
  return slot;
}

ValueId Builder::Load(ValueId pointer) {
  return Emit(Opcode::kLoad, {pointer}, module_[function_.TypeOf(pointer)].element);
}

ValueId Builder::Construct(CtorId ctor, ValueList fields, TypeId type) {
  return Add({.op = Opcode::kConstruct, .symbol = ctor.index, .operands = std::move(fields)},
             {type.valid() ? type : module_[ctor].type})
      .result();
}

ValueId Builder::ReadField(ValueId object, CtorId ctor, size_t position) {
  return Add({.op = Opcode::kField, .symbol = ctor.index, .bits = position, .operands = {object}},
             {module_[ctor].fields[position].type})
      .result();
}

ValueId Builder::GetField(ValueId object, CtorId ctor, size_t position) {
  return Add({.op = Opcode::kGet, .symbol = ctor.index, .bits = position, .operands = {object}},
             {module_[ctor].fields[position].type})
      .result();
}

void Builder::SetField(ValueId object, CtorId ctor, size_t position, ValueId value) {
  Add({.op = Opcode::kSet, .symbol = ctor.index, .bits = position, .operands = {object, value}});
}

ValueId Builder::ReadGlobal(GlobalId global) {
  return Add({.op = Opcode::kGlobal, .symbol = global.index}, {module_[global].type}).result();
}

ValueId Builder::Closure(FuncId callee, ValueList captured) {
  const Function& code = module_[callee];
  const TypeId type = module_.FunctionType(
      code.TypesOf(absl::MakeSpan(code.params()).subspan(captured.size())), code.ResultTypes());
  return Add({.op = Opcode::kClosure, .symbol = callee.index, .operands = std::move(captured)},
             {type})
      .result();
}

ValueList Builder::Call(FuncId callee, ValueList args) {
  return Add({.op = Opcode::kCall, .symbol = callee.index, .operands = std::move(args)},
             module_[callee].ResultTypes())
      .results;
}

ValueList Builder::Apply(ValueList operands) {
  const TypeId type = function_.TypeOf(operands[0]);
  return Add({.op = Opcode::kApply, .operands = std::move(operands)},
             type == kAnyType ? TypeList{kAnyType} : module_[type].results)
      .results;
}

ValueId Builder::Dim(ValueId array, uint32_t axis) {
  return Add({.op = Opcode::kDim, .bits = axis, .operands = {array}}, {kI64Type}).result();
}

ValueId Builder::Copy(ValueId array) {
  const TypeId type = function_.TypeOf(array);
  ValueList dims;
  for (uint32_t axis = 0; axis < module_[type].rank(); ++axis) dims.push_back(Dim(array, axis));
  const ValueId zero = Int(0);
  ValueList operands = {Emit(Opcode::kBlank, dims, type)};
  for (ValueId dim : dims) operands.insert(operands.end(), {zero, dim});
  operands.push_back(array);
  return Emit(Opcode::kPaste, std::move(operands), type);
}

void Builder::Jump(BlockId target, ValueList args) {
  Add({.op = Opcode::kJump, .edges = {{target, std::move(args)}}});
}

void Builder::Branch(ValueId condition, BlockId if_true, BlockId if_false) {
  Add({.op = Opcode::kBranch, .operands = {condition}, .edges = {{if_true}, {if_false}}});
}

void Builder::Return(ValueList values) { Emit(Opcode::kReturn, std::move(values)); }

void Builder::TailCall(FuncId callee, ValueList args) {
  Add({.op = Opcode::kTailCall, .symbol = callee.index, .operands = std::move(args)});
}

void Builder::Trap(std::string_view message) {
  Add({.op = Opcode::kTrap, .symbol = module_.Intern(message).index});
}

}  // namespace reclaim

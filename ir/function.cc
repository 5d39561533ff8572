#include "reclaim/ir/function.h"

#include <utility>

namespace reclaim {

Function::Function(FunctionHeader header) : FunctionHeader(std::move(header)) { AddBlock(); }

Function::Function(FunctionHeader header, size_t blocks, size_t insts, size_t values)
    : FunctionHeader(std::move(header)), blocks_(blocks), insts_(insts), values_(values) {
  AddBlock();
}

BlockId Function::AddBlock(NameId block_name) { return blocks_.Add({.name = block_name}); }

ValueId Function::AddValue(Value value) { return values_.Add(value); }

ValueId Function::AddParam(BlockId block, TypeId type, NameId value_name) {
  const ValueId value = AddValue({.type = type, .name = value_name, .block = block});
  blocks_[block].params.push_back(value);
  return value;
}

InstId Function::Append(BlockId block, Inst inst) {
  inst.block = block;
  const InstId id = insts_.Add(std::move(inst));
  for (ValueId result : insts_[id].results) {
    values_[result].inst = id;
    values_[result].block = {};
  }
  blocks_[block].insts.push_back(id);
  return id;
}

TypeList Function::TypesOf(absl::Span<const ValueId> list) const {
  TypeList types;
  for (ValueId value : list) types.push_back(TypeOf(value));
  return types;
}

TypeList Function::ResultTypes() const {
  TypeList types;
  for (const Result& result : results) types.push_back(result.type);
  return types;
}

absl::Span<const Edge> Function::Edges(BlockId block) const {
  if (blocks_[block].insts.empty()) return {};
  return Terminator(block).edges;
}

BlockId Function::BlockOf(ValueId value) const {
  const Value& definition = values_[value];
  return definition.inst.valid() ? insts_[definition.inst].block : definition.block;
}

const Inst* Function::DefinedBy(ValueId value, Opcode op) const {
  const InstId id = values_[value].inst;
  return id.valid() && insts_[id].op == op ? &insts_[id] : nullptr;
}

Location Function::LocationOf(ValueId value) const {
  const Value& definition = values_[value];
  if (definition.inst.valid()) return insts_[definition.inst].location;
  if (definition.block == kEntry || blocks_[definition.block].insts.empty()) return location;
  return insts_[blocks_[definition.block].insts.front()].location;
}

}  // namespace reclaim

#ifndef RECLAIM_IR_BUILDER_H_
#define RECLAIM_IR_BUILDER_H_

#include <cstdint>
#include <string_view>
#include <vector>

#include "reclaim/ir/function.h"
#include "reclaim/ir/module.h"

namespace reclaim {

// Appends instructions to one block of a function at a time. It works out result types, and checks
// nothing: that is the verifier's job.
//
//   Builder b(module, fn);
//   b.Return({b.Binary(Opcode::kAdd, fn.params()[0], b.Int(1))});
class Builder {
 public:
  Builder(Module& module, Function& function)
      : location(function.location), module_(module), function_(function) {}

  // Where the next instruction goes, and the source position that it gets.
  BlockId block = Function::kEntry;
  Location location;

  Module& module() { return module_; }
  Function& function() { return function_; }

  // Empties `id` and goes there, returning its instructions. To rewrite a block, `Keep` those that
  // stay and build the new ones in between.
  std::vector<InstId> Reopen(BlockId id);
  void Keep(InstId inst);

  Inst& Add(Inst inst, absl::Span<const TypeId> result_types = {});
  ValueId Emit(Opcode op, ValueList operands, TypeId result_type);
  void Emit(Opcode op, ValueList operands);

  ValueId Const(TypeId type, uint64_t bits);
  ValueId Int(int64_t value) { return Const(kI64Type, value); }
  ValueId Bool(bool value) { return Const(kBoolType, value ? 1 : 0); }
  ValueId Undef(TypeId type) { return Emit(Opcode::kUndef, {}, type); }
  ValueId String(std::string_view text);
  // Arithmetic, a comparison, or `ptradd`.
  ValueId Binary(Opcode op, ValueId left, ValueId right);
  void Require(ValueId condition, std::string_view message);

  ValueId Slot(TypeId element, NameId name = {});
  ValueId Load(ValueId pointer);
  void Store(ValueId pointer, ValueId value) { Emit(Opcode::kStore, {pointer, value}); }

  // `type` may be `any`; by default it is the constructor's own.
  ValueId Construct(CtorId ctor, ValueList fields, TypeId type = {});
  ValueId ReadField(ValueId object, CtorId ctor, size_t position);
  // These two are for a mutable field.
  ValueId GetField(ValueId object, CtorId ctor, size_t position);
  void SetField(ValueId object, CtorId ctor, size_t position, ValueId value);
  ValueId ReadGlobal(GlobalId global);
  // Binds the first parameters of `callee`.
  ValueId Closure(FuncId callee, ValueList captured = {});
  ValueList Call(FuncId callee, ValueList args);
  // The first operand is the closure.
  ValueList Apply(ValueList operands);

  ValueId Dim(ValueId array, uint32_t axis);
  // A new array with the elements of `array`. Before the buffered stage.
  ValueId Copy(ValueId array);

  void Jump(BlockId target, ValueList args = {});
  void Branch(ValueId condition, BlockId if_true, BlockId if_false);
  void Return(ValueList values);
  void TailCall(FuncId callee, ValueList args);
  void Trap(std::string_view message);

 private:
  Module& module_;
  Function& function_;
};

}  // namespace reclaim

#endif  // RECLAIM_IR_BUILDER_H_

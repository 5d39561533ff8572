#ifndef RECLAIM_BACKENDS_C_FUNCTION_EMITTER_H_
#define RECLAIM_BACKENDS_C_FUNCTION_EMITTER_H_

#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/str_cat.h"
#include "reclaim/analysis/internal/parallel_loops.h"
#include "reclaim/backends/c/object_model.h"
#include "reclaim/backends/c/small_numbers.h"
#include "reclaim/backends/c/unit.h"
namespace reclaim::c {

// Writes the body of one function: a variable per value, and a label per block. Control flow and
// calls are in function_emitter.cc, the other instructions in a file for each family.
class FunctionEmitter {
 public:
  FunctionEmitter(Unit& unit, ObjectModel& model, FuncId id);

  // Names the parameters as the body does.
  static std::string Params(Unit& unit, FuncId id);
  static std::string Variable(const Unit& unit, FuncId id, ValueId value);
  static std::string Label(FuncId id, BlockId block) {
    return absl::StrCat("b", id.index, "_", block.index);
  }

  // Appends to the declarations and the statements of a C function.
  void Emit(std::string& variables, std::string& statements);

 private:
  std::string Name(ValueId value) const { return Variable(unit_, id_, value); }
  std::string Operand(const Inst& inst, size_t i) const { return Name(inst.operands[i]); }
  std::vector<std::string> Names(absl::Span<const ValueId> values) const;
  std::string CType(ValueId value) { return unit_.Type(fn_.TypeOf(value)); }
  std::string Set(const Inst& inst, std::string_view expression) const {
    return absl::StrCat(Name(inst.result()), " = ", expression, ";");
  }
  std::string TrapIf(const Inst& inst, std::string_view condition, std::string_view message) const {
    return absl::StrCat("if (RC_UNLIKELY(", condition, ")) ", unit_.Trap(inst.location, message),
                        " ");
  }
  // Memory in the frame for the result of `inst`.
  std::string Storage(const Inst& inst, size_t bytes);

  // In function_emitter.cc.
  void EmitFastCopy(BlockId block, absl::Span<const std::string> plain, std::string& statements);
  std::string TestsOf(absl::Span<const ValueId> values) const;
  std::string Resumption(InstId inst) const {
    return absl::StrCat("s", id_.index, "_", inst.index);
  }
  std::string Charge(const Inst& inst);
  std::string Statement(const Inst& inst);
  std::string Goto(FuncId function, BlockId target, absl::Span<const ValueId> args);
  std::string Cases(const Inst& inst);
  std::string Return(const Inst& inst);
  std::string Call(const Inst& inst);

  // In emit_scalars.cc.
  std::string Scalar(const Inst& inst);
  std::string Arithmetic(const Inst& inst);
  std::string Convert(const Inst& inst);
  std::string Text(const Inst& inst);

  // In emit_prelude.cc.
  std::string Prelude(const Inst& inst);

  // In emit_objects.cc.
  std::string Memory(const Inst& inst);
  std::string Allocate(const Inst& inst);
  std::string Free(const Inst& inst);
  std::string Object(const Inst& inst);
  std::string Exception(const Inst& inst);
  std::string Access(const Inst& inst, const std::string& place, TypeId type);
  std::string FieldOf(const std::string& cell, CtorId ctor, size_t position);
  std::string ConstantValue(ValueId value);
  std::string Construct(const Inst& inst);
  std::string Take(const Inst& inst);
  std::string HoleRoot() const { return absl::StrCat("root", id_.index); }

  // In emit_arrays.cc.
  std::string Array(const Inst& inst);
  std::string Resizer(TypeId type);
  std::string NewArray(TypeId type, const std::string& array, absl::Span<const std::string> sizes,
                       const std::string& spare = "");
  std::string Copier(TypeId type);
  std::string Select(const Inst& inst, uint64_t picked, std::string& out_of_range);
  std::string Slice(const Inst& inst);

  // In emit_parallel.cc.
  // What shares the loop among threads, once its counter has its first value.
  std::string Fork(const ParallelLoop& loop);
  void DefineRounds(const ParallelLoop& loop, const std::string& name);

  Unit& unit_;
  ObjectModel& model_;
  const Module& module_;
  const FuncId id_;
  const Function& fn_;
  std::string variables_;
  const SmallNumbers numbers_;
  // While a fast copy is written: its region.
  BlockId fast_region_;
  // While a parallel loop is written: its header, whose back edges go past the fork.
  BlockId repeated_;
  bool has_hole_ = false;
  // For a cell that is extended at once, one more than the position of the field that needs no
  // value yet.
  IdMap<ValueId, size_t> hole_in_;
};

}  // namespace reclaim::c

#endif  // RECLAIM_BACKENDS_C_FUNCTION_EMITTER_H_

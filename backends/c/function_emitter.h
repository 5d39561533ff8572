#ifndef RECLAIM_BACKENDS_C_FUNCTION_EMITTER_H_
#define RECLAIM_BACKENDS_C_FUNCTION_EMITTER_H_

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/str_cat.h"
#include "reclaim/analysis/internal/parallel_loops.h"
#include "reclaim/backends/c/block_layout.h"
#include "reclaim/backends/c/object_model.h"
#include "reclaim/backends/c/shorthand.h"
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
  static std::string Label(const Unit& unit, FuncId id, BlockId block) {
    return absl::StrCat("b", unit.MemberNumber(id), "_", block.index);
  }

  // Appends to the declarations and the statements of a C function.
  void Emit(std::string& variables, std::string& statements);

 private:
  // A block, and a position in it.
  using Place = std::pair<BlockId, size_t>;

  // A constant has no variable, and stands for itself.
  std::string Name(ValueId value);
  bool HasVariable(ValueId value) const;
  std::string Operand(const Inst& inst, size_t i) { return Name(inst.operands[i]); }
  std::vector<std::string> Names(absl::Span<const ValueId> values);
  std::string CType(ValueId value) { return unit_.Type(fn_.TypeOf(value)); }
  std::string Set(const Inst& inst, std::string_view expression) {
    return absl::StrCat(Name(inst.result()), " = ", expression, ";");
  }
  std::string Trap(const Inst& inst, std::string_view message) {
    return unit_.Trap(unit_.Name(id_), inst.location, message);
  }
  std::string TrapIf(const Inst& inst, std::string_view condition, std::string_view message) {
    return absl::StrCat("if (RC_UNLIKELY(", condition, ")) ", Trap(inst, message), " ");
  }
  // The place of `inst` and then `more`, for a trap that the runtime reports.
  std::string Where(const Inst& inst, std::string_view more = "") {
    return unit_.Message(unit_.Name(id_), absl::StrCat(unit_.Where(inst.location), more));
  }
  // Memory in the frame for the result of `inst`.
  std::string Storage(const Inst& inst, size_t bytes);

  // In function_emitter.cc.
  std::string PieceBody();
  void EmitStretch(const Stretch& stretch, std::string& statements, std::string& fast_copies);
  std::string LabelOf(const Place& place) const {
    return Label(unit_, id_, place.first) +
           (place.second == 0 ? "" : absl::StrCat("_", place.second));
  }
  std::string CallerSite() const { return absl::StrCat("caller_site", unit_.MemberNumber(id_)); }
  void EmitFastCopy(BlockId block, absl::Span<const std::string> plain, std::string& statements);
  std::string TestsOf(absl::Span<const ValueId> values);
  std::string Resumption(InstId inst) const {
    return absl::StrCat("s", unit_.MemberNumber(id_), "_", inst.index);
  }
  std::string Charge(const Inst& inst);
  std::string Statement(const Inst& inst);
  std::string Goto(FuncId function, BlockId target, absl::Span<const ValueId> args);
  std::string Choice(const std::string& condition, const Edge& yes, const Edge& no);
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
  std::string Initializer(ValueId constant);
  std::string CellName(ValueId constant) const {
    return absl::StrCat("constant", constant.index, "_", unit_.Name(id_));
  }
  void DefineConstant(const Inst& inst);
  std::string Construct(const Inst& inst);
  std::string Take(const Inst& inst);
  std::string HoleRoot() const { return absl::StrCat("root", unit_.MemberNumber(id_)); }

  // In emit_arrays.cc.
  std::string Array(const Inst& inst);
  std::string Resizer(TypeId type);
  std::string NewArray(TypeId type, const std::string& array, absl::Span<const std::string> sizes,
                       const std::string& spare = "");
  std::string Copier(TypeId type);
  std::string Select(TypeId type, absl::Span<const std::string> operands, uint64_t picked,
                     std::string& out_of_range);
  std::string Element(const Inst& inst, absl::Span<const std::string> operands);
  std::string Slice(const Inst& inst);

  // In emit_compact.cc.
  std::string Retain(TypeId type, const std::string& value);
  std::string Release(TypeId type, const std::string& value);
  std::string RetainThenRelease(ValueId kept, ValueId dropped);
  std::string MemberOf(const std::string& cell, CtorId ctor, size_t position);
  bool IsWorthCalling(const Inst& inst) const;
  std::string CompactStatement(const Inst& inst);
  std::vector<const Inst*> FindRows(absl::Span<const InstId> insts) const;
  // Of the next table. Gives its name.
  std::string DefineColumn(size_t column, const std::string& type,
                           absl::Span<const std::string> values);
  std::string Table(absl::Span<const Inst* const> rows);

  // In emit_pieces.cc.
  void EmitInPieces(std::string& variables, std::string& statements);
  // Goes on in another piece.
  std::string Leave(const Place& place);
  uint64_t EntryNumber(const Place& place);
  std::string SearchCases(const Inst& inst, const std::string& tested);
  IdMap<ValueId, size_t> FindHomes(absl::Span<const std::string> bodies) const;

  // In emit_parallel.cc.
  // What shares the loop among threads, once its counter has its first value.
  std::string Fork(const ParallelLoop& loop);
  void DefineRounds(const ParallelLoop& loop, const std::string& name);
  // The declarations of the variables of `values`.
  std::string Declarations(absl::Span<const ValueId> values);

  Unit& unit_;
  ObjectModel& model_;
  const Module& module_;
  const FuncId id_;
  const Function& fn_;
  const std::vector<Piece>& pieces_;
  // The piece in which each stretch stands, and the one that is being written.
  std::map<Place, size_t> piece_at_;
  size_t piece_ = 0;
  // For each piece, the places at which others enter it, numbered.
  std::vector<std::map<Place, size_t>> entries_;
  bool is_compact_ = false;
  // Only if the unit wants this function short.
  std::optional<Shorthand> shorthand_;
  std::optional<BlockLayout> layout_;
  // Other names of values, while an instruction becomes a function.
  std::map<ValueId, std::string> aliases_;
  IdMap<ValueId, bool> is_used_;
  // The name of each object in the frame, and its size in words.
  std::vector<std::pair<std::string, size_t>> storage_;
  size_t num_tables_ = 0;
  SmallNumbers numbers_;
  IdMap<BlockId, const ParallelLoop*> loop_of_;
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

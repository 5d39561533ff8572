#ifndef RECLAIM_IR_FUNCTION_H_
#define RECLAIM_IR_FUNCTION_H_

#include <cstdint>
#include <vector>

#include "reclaim/base/id.h"
#include "reclaim/base/stable_vector.h"
#include "reclaim/ir/diagnostic.h"
#include "reclaim/ir/ids.h"
#include "reclaim/ir/opcode.h"
#include "reclaim/ir/type.h"

namespace reclaim {

// How a parameter of a function or block holds its argument. The default is to own it.
struct Convention {
  bool borrowed = false;
  // Borrowed, and never retained either, so that the argument may live on the stack.
  bool scoped = false;
  // The only reference to its object. If it is scoped too, it is a *destination*: an array that the
  // callee may write to.
  bool unique = false;

  // What a foreign function does with the argument besides.
  bool retained = false;  // Borrows it, and may keep a reference of its own.
  bool updated = false;   // Consumes it, and updates it in place if it is unique.
  bool observed = false;  // Looks at its address or its count.

  bool operator==(const Convention&) const = default;
};

// A block parameter or the result of an instruction.
struct Value {
  TypeId type;
  NameId name;
  InstId inst;    // The instruction that gives it, unless it is a parameter.
  BlockId block;  // The block that it is a parameter of, if any.
  Convention convention;
  // What keeps a borrowed block parameter alive: a dominating value, or a parameter of the same
  // block. None means that the function's caller does.
  ValueId owner;
};

struct Edge {
  // The key of the last edge of a `match` that stands for all other constructors.
  static constexpr uint64_t kElse = ~uint64_t{0};

  BlockId target;
  ValueList args;
  // The case of a `switch` (whose last edge is its default), or the constructor of a `match`.
  uint64_t key = 0;
};

struct Inst {
  Opcode op;
  InstFlags flags = 0;
  // The immediate: see the accessors below, and views.h.
  uint32_t symbol = 0;
  uint64_t bits = 0;
  ValueList operands;
  std::vector<Edge> edges;
  Location location;
  // Set by the function or the builder.
  ValueList results;
  BlockId block;

  FuncId function() const { return FuncId(symbol); }
  CtorId ctor() const { return CtorId(symbol); }
  GlobalId global() const { return GlobalId(symbol); }
  NameId text() const { return NameId(symbol); }
  void set_function(FuncId id) { symbol = id.index; }
  void set_ctor(CtorId id) { symbol = id.index; }
  void set_global(GlobalId id) { symbol = id.index; }
  ValueId result() const { return results[0]; }
  bool has(InstFlags flag) const { return (flags & flag) != 0; }
};

struct Block {
  NameId name;
  ValueList params;
  // In program order, the terminator last. A block that was removed has none.
  std::vector<InstId> insts;
};

struct Result {
  TypeId type;
  // The position of the parameter that this result is borrowed from, or -1 if it is owned.
  int borrowed_from = -1;
  // Owned, and the only reference to its object.
  bool unique = false;
};

enum class Linkage : uint8_t { kInternal, kExported, kForeign };
enum class Inlining : uint8_t { kAuto, kAlways, kNever };

// Everything about a function but its parameters and body.
struct FunctionHeader {
  NameId name;
  Location location;
  std::vector<Result> results;
  // The function that this one is nested in. It has a smaller id.
  FuncId parent;
  Linkage linkage = Linkage::kInternal;
  Inlining inlining = Inlining::kAuto;

  // Promises that the build must prove: that a call allocates nothing, and that it copies no array
  // if its arguments are unique.
  bool no_alloc = false;
  bool no_copy = false;

  // Of a foreign function.
  NameId c_name;
  // Its result depends on its arguments alone, and nobody can tell how often it ran. Any function
  // may promise that.
  bool pure = false;
  bool calls_back = false;
  // Its result may be a copy of an argument, or of a part of one, however unique that is.
  bool copies = false;
  // If it reads or writes a place, the C function that empties such a place (docs/language.md).
  NameId vacated_by;
  // Where it moves the values that it gets, and which of them are numbers (scheme.h).
  NameId scheme;

  // Of a version that a pass made, the name of the function that the program has.
  NameId written_as;
  NameId authors_name() const { return written_as.valid() ? written_as : name; }
};

// A function owns its blocks, instructions and values. References to them stay valid while others
// are added. What a pass unlinks keeps its id, until `Compact` (edit.h) renumbers the function.
class Function : public FunctionHeader {
 public:
  // Its parameters are the function's, and no edge leads to it.
  static constexpr BlockId kEntry = BlockId(0);

  explicit Function(FunctionHeader header);
  // With room for so many blocks, instructions and values in one piece each.
  Function(FunctionHeader header, size_t blocks, size_t insts, size_t values);

  // A fingerprint of the body as it was when `simplify` last found nothing to do in it.
  uint64_t simple_as = 0;

  Block& operator[](BlockId id) { return blocks_[id]; }
  Inst& operator[](InstId id) { return insts_[id]; }
  Value& operator[](ValueId id) { return values_[id]; }
  const Block& operator[](BlockId id) const { return blocks_[id]; }
  const Inst& operator[](InstId id) const { return insts_[id]; }
  const Value& operator[](ValueId id) const { return values_[id]; }

  size_t num_blocks() const { return blocks_.size(); }
  size_t num_insts() const { return insts_.size(); }
  size_t num_values() const { return values_.size(); }
  IdRange<BlockId> blocks() const { return IdRange<BlockId>(blocks_.size()); }
  IdRange<ValueId> values() const { return IdRange<ValueId>(values_.size()); }

  BlockId AddBlock(NameId block_name = {});
  ValueId AddValue(Value value);
  ValueId AddParam(BlockId block, TypeId type, NameId value_name = {});
  // Appends `inst` to `block`, and makes it the definition of `inst.results`.
  InstId Append(BlockId block, Inst inst);

  const ValueList& params() const { return blocks_[kEntry].params; }
  bool is_foreign() const { return linkage == Linkage::kForeign; }
  // Of a function with `vacated_by`: a writer takes its last argument over, and a reader only
  // looks.
  bool writes_place() const {
    const Value& last = values_[params().back()];
    return values_[params()[0]].convention.updated ||
           (last.type == kAnyType && !last.convention.borrowed);
  }
  TypeId TypeOf(ValueId value) const { return values_[value].type; }
  TypeList TypesOf(absl::Span<const ValueId> list) const;
  TypeList ResultTypes() const;

  Inst& Terminator(BlockId block) { return insts_[blocks_[block].insts.back()]; }
  const Inst& Terminator(BlockId block) const { return insts_[blocks_[block].insts.back()]; }
  // Empty for a block that was removed.
  absl::Span<const Edge> Edges(BlockId block) const;
  BlockId BlockOf(ValueId value) const;
  // The instruction that gives `value`, if it has this opcode.
  const Inst* DefinedBy(ValueId value, Opcode op) const;
  // Where `value` is made; for a parameter, where its block starts.
  Location LocationOf(ValueId value) const;

  // Calls `visit(Inst&)` for each instruction that is in a block. It may not add any.
  template <typename Visit>
  void ForEachInst(Visit&& visit) {
    for (BlockId block : blocks()) {
      for (InstId id : blocks_[block].insts) visit(insts_[id]);
    }
  }
  template <typename Visit>
  void ForEachInst(Visit&& visit) const {
    for (BlockId block : blocks()) {
      for (InstId id : blocks_[block].insts) visit(insts_[id]);
    }
  }

 private:
  friend class Module;

  StableVector<BlockId, Block> blocks_;
  StableVector<InstId, Inst> insts_;
  StableVector<ValueId, Value> values_;
};

// Calls `visit` with each operand and each edge argument of `inst`, by reference.
template <typename InstT, typename Visit>
void ForEachUse(InstT& inst, Visit&& visit) {
  for (auto& operand : inst.operands) visit(operand);
  for (auto& edge : inst.edges) {
    for (auto& arg : edge.args) visit(arg);
  }
}

}  // namespace reclaim

#endif  // RECLAIM_IR_FUNCTION_H_

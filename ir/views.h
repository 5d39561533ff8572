#ifndef RECLAIM_IR_VIEWS_H_
#define RECLAIM_IR_VIEWS_H_

#include "reclaim/base/check.h"
#include "reclaim/ir/function.h"
#include "reclaim/ir/module.h"

namespace reclaim {

// What the immediate of an instruction means, by name. Each `As` function checks the opcode. Only
// the builder, the text form, the verifier, and code that copies or compares any instruction touch
// `Inst::bits` itself.

struct ConstInst {
  // In the normal form of scalar.h.
  uint64_t bits;
  int64_t as_signed() const { return static_cast<int64_t>(bits); }
};
inline ConstInst AsConst(const Inst& inst) {
  RECLAIM_CHECK(inst.op == Opcode::kConst, "the instruction is a `const`");
  return {inst.bits};
}

// `field` and `get` read this field, `set` writes it, and `extend` leaves it open.
struct FieldInst {
  ValueId object;
  CtorId ctor;
  uint64_t position;
};
inline FieldInst AsField(const Inst& inst) {
  RECLAIM_CHECK(Info(inst.op).immediate == Immediate::kField, "the instruction names a field");
  return {inst.operands[inst.op == Opcode::kExtend ? 1 : 0], inst.ctor(), inst.bits};
}
inline Inst MakeExtend(ValueId hole, FieldInst open) {
  return {.op = Opcode::kExtend,
          .symbol = open.ctor.index,
          .bits = open.position,
          .operands = {hole, open.object}};
}

struct TakeInst {
  // `mask` has a bit for each of the first so many fields.
  static constexpr uint32_t kMaxFields = 64;

  ValueId object;
  CtorId ctor;
  uint64_t mask = 0;
  // The cell, if that is wanted for reuse.
  ValueId token;
  // One for each bit of the mask.
  absl::Span<const ValueId> fields;

  bool Takes(size_t position) const { return position < kMaxFields && (mask >> position & 1) != 0; }
  // Calls `visit(position, result)` for each field that is taken.
  template <typename Visit>
  void ForEachField(Visit visit) const {
    uint64_t rest = mask;
    for (ValueId field : fields)
      visit(static_cast<uint32_t>(std::countr_zero(std::exchange(rest, rest & (rest - 1)))), field);
  }
};
// The instruction must be verified, and outlive the view.
inline TakeInst AsTake(const Inst& inst) {
  RECLAIM_CHECK(inst.op == Opcode::kTake, "the instruction is a `take`");
  const size_t count = std::popcount(inst.bits);
  return {inst.operands[0], inst.ctor(), inst.bits,
          inst.results.size() > count ? inst.results[0] : ValueId(),
          absl::MakeConstSpan(inst.results).last(count)};
}
// Fields are added in ascending order.
inline void AddTakenField(Inst& take, size_t position, ValueId result) {
  RECLAIM_CHECK(position < TakeInst::kMaxFields && take.bits >> position == 0,
                "the field comes after the others");
  take.bits |= uint64_t{1} << position;
  take.results.push_back(result);
}

// `dim` measures this axis, and `transpose` swaps it with the next.
struct AxisInst {
  ValueId array;
  uint64_t axis;
};
inline AxisInst AsAxis(const Inst& inst) {
  RECLAIM_CHECK(inst.op == Opcode::kDim || inst.op == Opcode::kTranspose,
                "the instruction names an axis");
  return {inst.operands[0], inst.bits};
}
inline Inst MakeAxisInst(Opcode op, AxisInst view) {
  return {.op = op, .bits = view.axis, .operands = {view.array}};
}

// Which elements an instruction works on. After the array, its operands are an index for each axis
// that is picked, and the two ends of a range for each other.
struct SelectionInst {
  static constexpr uint64_t kOneElement = ~uint64_t{0};

  uint64_t picked;
  bool Picks(size_t axis) const { return (picked >> axis & 1) != 0; }
};
inline SelectionInst AsSelection(const Inst& inst) {
  using enum Opcode;
  if (inst.op == kIndex || inst.op == kUpdate || inst.op == kWrite)
    return {SelectionInst::kOneElement};
  RECLAIM_CHECK(inst.op == kSlice || inst.op == kPaste || inst.op == kWindow,
                "the instruction selects from an array");
  return {inst.bits};
}
inline Inst MakeSelection(Opcode op, SelectionInst selection, ValueList operands,
                          InstFlags flags = 0) {
  return {.op = op, .flags = flags, .bits = selection.picked, .operands = std::move(operands)};
}

// A value of an enclosing function.
struct OuterInst {
  FuncId function;
  ValueId value;
};
inline OuterInst AsOuter(const Inst& inst) {
  RECLAIM_CHECK(inst.op == Opcode::kOuter, "the instruction is an `outer`");
  return {inst.function(), ValueId(inst.bits)};
}
inline void SetOuter(Inst& inst, OuterInst outer) {
  inst.symbol = outer.function.index;
  inst.bits = outer.value.index;
}

}  // namespace reclaim

#endif  // RECLAIM_IR_VIEWS_H_

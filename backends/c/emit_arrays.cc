#include "absl/strings/str_join.h"
#include "absl/strings/substitute.h"
#include "reclaim/backends/c/function_emitter.h"
#include "reclaim/ir/views.h"
namespace reclaim::c {

using absl::StrAppend;
using absl::StrCat;
using absl::Substitute;

namespace {
bool StoresStride(const Unit& unit, TypeId type, size_t axis) {
  return axis + 1 < unit.module[type].rank() || !unit.layouts.HasUnitStride(type);
}

// In elements.
std::string Stride(const Unit& unit, TypeId type, const std::string& array, size_t axis) {
  return StoresStride(unit, type, axis) ? StrCat(array, ".s", axis) : "1";
}

std::vector<std::string> Sizes(const Module& module, TypeId type, const std::string& array) {
  std::vector<std::string> sizes;
  while (sizes.size() < module[type].rank()) sizes.push_back(StrCat(array, ".d", sizes.size()));
  return sizes;
}

std::string Differ(absl::Span<const std::string> left, absl::Span<const std::string> right) {
  std::string test;
  for (size_t i = 0; i < left.size(); ++i)
    StrAppend(&test, i == 0 ? "" : " || ", left[i], " != ", right[i]);
  return test;
}

// Gives `array` these sizes in row-major order, and leaves the number of elements in `n`.
std::string RowMajor(const Unit& unit, TypeId type, const std::string& array,
                     absl::Span<const std::string> sizes) {
  std::string code = "int64_t n = 1; ";
  for (size_t axis = sizes.size(); axis-- > 0;) {
    if (StoresStride(unit, type, axis)) StrAppend(&code, array, ".s", axis, " = n; ");
    StrAppend(&code,
              Substitute("$0.d$1 = $2; n = rc_times_extent(n, $2); ", array, axis, sizes[axis]));
  }
  return code;
}
}  // namespace

std::string FunctionEmitter::NewArray(TypeId type, const std::string& array,
                                      absl::Span<const std::string> sizes,
                                      const std::string& spare) {
  const TypeId element = module_[type].element;
  std::string block =
      Substitute("$0.block = rc_new_block(n, $1);", array, unit_.layouts.SizeOf(element));
  if (!spare.empty()) {
    block = Substitute(
        "if ($0.block->count == 1 && RC_LENGTH($0.block) == n) { $1.block = $0.block; "
        "RC_COUNT(reuses, 1); } else { $2 $3 }",
        spare, array, model_.Release(type, spare), block);
  }
  std::string code = StrCat("{ ", RowMajor(unit_, type, array, sizes), block, " ", array,
                            ".data = RC_CONTENTS(", array, ".block); ");
  if (module_.IsReference(element))
    StrAppend(&code, Substitute("while (n > 0) (($0*)$1.data)[--n] = $2; ", unit_.Type(element),
                                array, model_.UndefinedValue(element)));
  return code + "}";
}

std::string FunctionEmitter::Copier(TypeId type) {
  std::string name = StrCat("copy", unit_.names.Of(type));
  if (!unit_.IsNew(name)) return name;
  const TypeId element = module_[type].element;
  const uint32_t last = module_[type].rank() - 1, size = unit_.layouts.SizeOf(element);
  const bool by_rows = !module_.IsReference(element) && unit_.layouts.HasUnitStride(type);
  std::string loops, to = StrCat("(", unit_.Type(element), "*)to.data"),
                     from = StrCat("(", unit_.Type(element), "*)from.data");
  for (uint32_t axis = 0; axis < last + (by_rows ? 0 : 1); ++axis) {
    StrAppend(&loops, Substitute("for (int64_t i$0 = 0; i$0 < to.d$0; ++i$0) ", axis));
    StrAppend(&to, " + i", axis, " * ", Stride(unit_, type, "to", axis));
    StrAppend(&from, " + i", axis, " * ", Stride(unit_, type, "from", axis));
  }
  std::string body = by_rows ? Substitute("memmove($0, $1, to.d$2 * $3);", to, from, last, size)
                             : Substitute("*($0) = *($1);", to, from);
  if (module_.IsReference(element)) {
    body = Substitute("{ $0 old = *($1), new = *($2); $3 *($1) = new; $4 }", unit_.Type(element),
                      to, from, model_.Retain(element, "new"), model_.Release(element, "old"));
  }
  if (!module_.IsReference(element) && (last > 0 || !by_rows)) {
    std::string is_dense, length = "1";
    for (uint32_t axis = last + 1; axis-- > 0; length = StrCat("to.d", axis, " * ", length)) {
      for (const char* array : {"to", "from"})
        StrAppend(&is_dense, is_dense.empty() ? "" : " && ", Stride(unit_, type, array, axis),
                  " == ", length);
    }
    loops = Substitute("if ($0) memmove(to.data, from.data, $1 * $2); else $3", is_dense, length,
                       size, loops);
  }
  unit_.listing.Declare(
      name, Substitute("static inline __attribute__((unused)) void $0($1 to, $1 from) {\n  "
                       "rc_count_copy($2 * $3);\n  $4$5\n}\n",
                       name, unit_.Type(type), absl::StrJoin(Sizes(module_, type, "to"), " * "),
                       size, loops, body));
  return name;
}

// The length of the block is the capacity. Elements beyond the array belong to the block too.
std::string FunctionEmitter::Resizer(TypeId type) {
  std::string name = StrCat("resize", unit_.names.Of(type));
  if (!unit_.IsNew(name)) return name;
  const TypeId element = module_[type].element;
  std::vector<std::string> sizes = Sizes(module_, type, "a");
  std::string width = "1", is_dense = "rc_is_unique(a.block)";
  for (size_t axis = sizes.size(); axis-- > 0;) {
    if (StoresStride(unit_, type, axis)) StrAppend(&is_dense, " && a.s", axis, " == ", width);
    if (axis > 0) width = Substitute("rc_times_extent($0, $1)", width, sizes[axis]);
  }
  const auto each = [&](std::string_view from, std::string_view to, std::string_view then) {
    return Substitute(
        "for (int64_t i = $0; i < $1; ++i) { $2 old = (($2*)a.data)[i]; "
        "(($2*)a.data)[i] = $3; $4 }",
        from, to, unit_.Type(element), model_.UndefinedValue(element), then);
  };
  const bool owns = module_.IsReference(element);
  sizes[0] = "room";
  const std::string code =
      Substitute(R"(static __attribute__((noinline, unused)) $1 move_$0($1 a, int64_t rows) {
  const _Bool moves = $2;
  const int64_t room = moves ? rc_grown(a.d0, rows) : rows, kept = a.d0 * $3;
  $1 to; $4
  if (moves) { memcpy(to.data, a.data, kept * $5); $6 }
  else { to.d0 = a.d0 = a.d0 < rows ? a.d0 : rows; $7(to, a); }
  $8
  to.d0 = rows;
  return to;
}
)",
                 name, unit_.Type(type), is_dense, width, NewArray(type, "to", sizes),
                 unit_.layouts.SizeOf(element), owns ? each("0", "kept", "(void)old;") : "",
                 Copier(type), model_.Release(type, "a")) +
      Substitute(
          R"(static inline __attribute__((unused)) $1 $0($1 a, int64_t rows) {
  const int64_t length = rc_times_extent($3, rows);
  if (RC_UNLIKELY(!($2 && rc_has_room(a.block, a.data, length, $4)))) return move_$0(a, rows);
  $5
  a.d0 = rows;
  return a;
}
)",
          name, unit_.Type(type), is_dense, width, unit_.layouts.SizeOf(element),
          owns ? each("length", StrCat("a.d0 * ", width), model_.Release(element, "old")) : "");
  unit_.listing.Declare(name, code);
  return name;
}

// The address that the operands after the first select.
std::string FunctionEmitter::Select(TypeId type, absl::Span<const std::string> operands,
                                    uint64_t picked, std::string& out_of_range) {
  const std::string& array = operands[0];
  std::string address = StrCat("(", unit_.Type(module_[type].element), "*)", array, ".data");
  for (size_t axis = 0, next = 1; axis < module_[type].rank(); ++axis) {
    const std::string &from = operands[next++], size = StrCat("(uint64_t)", array, ".d", axis);
    StrAppend(&address, " + ", from, " * ", Stride(unit_, type, array, axis));
    StrAppend(&out_of_range, axis == 0 ? "" : " || ",
              (picked >> axis & 1) != 0
                  ? StrCat("(uint64_t)", from, " >= ", size)
                  : Substitute("(uint64_t)$0 > (uint64_t)$1 || (uint64_t)$1 > $2", from,
                               operands[next++], size));
  }
  return address;
}

std::string FunctionEmitter::Slice(const Inst& inst) {
  const TypeId type = fn_.TypeOf(inst.operands[0]), part = fn_.TypeOf(inst.result());
  const std::string array = Operand(inst, 0), result = Name(inst.result());
  std::string out_of_range;
  std::string code =
      Substitute("$0.block = $1.block; $0.data = (char*)($2); ", result, array,
                 Select(type, Names(inst.operands), AsSelection(inst).picked, out_of_range));
  for (size_t axis = 0, kept = 0, next = 1; axis < module_[type].rank(); ++axis, ++next) {
    if (AsSelection(inst).Picks(axis)) continue;
    StrAppend(&code, result, ".d", kept, " = ", Operand(inst, next + 1), " - ", Operand(inst, next),
              "; ");
    if (StoresStride(unit_, part, kept))
      StrAppend(&code, result, ".s", kept, " = ", Stride(unit_, type, array, axis), "; ");
    ++kept;
    ++next;
  }
  if (inst.op == Opcode::kWindow)
    return Substitute(
        "if (RC_UNLIKELY($0)) $1 = ($2){.block = $3.block, .data = $3.data}; else { $4}",
        out_of_range, result, CType(inst.result()), array, code);
  return (inst.has(kInBounds) ? "" : TrapIf(inst, out_of_range, "index out of bounds")) + code;
}

std::string FunctionEmitter::Array(const Inst& inst) {
  using enum Opcode;
  const std::vector<std::string> in = Names(inst.operands);
  const std::string& array = in[0];
  if (inst.op == kSize) {
    return TrapIf(inst, array + " < 0", "the size of an array is negative") +
           TrapIf(inst, StrCat("(uint64_t)", array, " > RC_MAX_EXTENT"), "out of memory") +
           Set(inst, array);
  }
  const std::string result = inst.results.empty() ? "" : Name(inst.result());
  const TypeId type = fn_.TypeOf(inst.op == kBlank ? inst.result() : inst.operands[0]);
  const std::vector<std::string> sizes = Sizes(module_, type, array);
  switch (inst.op) {
    case kBlank:
      return NewArray(type, result, absl::MakeConstSpan(in).first(sizes.size()),
                      inst.has(kReusing) ? in.back() : "");
    case kDim:
      return Set(inst, sizes[AsAxis(inst).axis]);
    case kFreeze:
      return Set(inst, array);
    case kSlice:
    case kWindow:
      return Slice(inst);
    case kResize:
      return Set(inst, Substitute("$0($1, $2)", Resizer(type), array, in[1]));
    case kSameShape:
      return TrapIf(inst, Differ(sizes, Sizes(module_, type, in[1])), "the shapes differ");
    case kBlit:
      return Substitute("$0($1, $2);", Copier(type), array, in[1]);
    case kTranspose:
      return Substitute(
          "$0 = $1; $0.d$2 = $1.d$3; $0.d$3 = $1.d$2; $0.s$2 = $1.s$3; $0.s$3 = $1.s$2;", result,
          array, AsAxis(inst).axis, AsAxis(inst).axis + 1);
    case kMakeUnique:
      return Substitute(
          "if (rc_is_unique($1.block)) $0 = $1; else { $2 $3($0, $1); rc_unshare($1.block); }",
          result, array, NewArray(type, result, sizes), Copier(type));
    case kFit: {
      const auto wanted = absl::MakeConstSpan(in).subspan(1);
      std::string code =
          Substitute("$0 = $1; if (RC_UNLIKELY($2)) { $3$0.data = rc_scratch(n, $4); }", result,
                     array, Differ(sizes, wanted), RowMajor(unit_, type, result, wanted),
                     unit_.layouts.SizeOf(module_[type].element));
      for (size_t axis = 0; axis < wanted.size(); ++axis)
        StrAppend(&code, " ", result, ".d", axis, " = ", wanted[axis], ";");
      return code;
    }
    default:
      return Element(inst, in);
  }
}

// An `index` or a `write`, with `in` for operands.
std::string FunctionEmitter::Element(const Inst& inst, absl::Span<const std::string> in) {
  const TypeId type = fn_.TypeOf(inst.operands[0]), element = module_[type].element;
  std::string out_of_range;
  const std::string cell = StrCat("*(", Select(type, in, ~uint64_t{0}, out_of_range), ")");
  const std::string check =
      inst.has(kInBounds) ? "" : TrapIf(inst, out_of_range, "index out of bounds");
  if (inst.op == Opcode::kIndex)
    return StrCat(check, Set(inst, cell),
                  module_.IsReference(element) ? " " + Retain(element, Name(inst.result())) : "");
  if (!module_.IsReference(element)) return StrCat(check, cell, " = ", in.back(), ";");
  return Substitute("$0{ $1 old = $2; $2 = $3; $4 }", check, unit_.Type(element), cell, in.back(),
                    Release(element, "old"));
}

}  // namespace reclaim::c

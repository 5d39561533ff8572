#ifndef RECLAIM_IR_SCALAR_H_
#define RECLAIM_IR_SCALAR_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "reclaim/ir/ids.h"
#include "reclaim/ir/opcode.h"

namespace reclaim {

// The arithmetic of the IR. A scalar is held in 64 bits: signed integers sign-extended, all else
// zero-extended, and floats as their IEEE bits.

// Wraps `bits` into the integer type.
uint64_t Normalize(TypeId type, uint64_t bits);
double FloatValue(TypeId type, uint64_t bits);
uint64_t FloatBits(TypeId type, double value);

// The result of an operation on operands of `type`, or nothing if it traps. Unary operations ignore
// `right`.
std::optional<uint64_t> EvaluateScalar(Opcode op, TypeId type, uint64_t left, uint64_t right);
// `convert`. Nothing if the number is no character.
std::optional<uint64_t> ConvertScalar(TypeId from, TypeId to, uint64_t bits);

// As `print` writes it.
std::string FormatScalar(TypeId type, uint64_t bits);
// As `print_decimals` writes it.
std::string FormatDecimals(double value);
// As `main` reads an argument: decimal, and nothing if it does not fit.
std::optional<uint64_t> ParseScalar(TypeId type, std::string_view text);

// What `format_fixed` gives, for up to so many decimals.
inline constexpr uint64_t kMaxDecimals = 100;
inline constexpr std::string_view kTooManyDecimals = "the number of decimals must be from 0 to 100";
std::string FormatFixed(double value, int decimals);

}  // namespace reclaim

#endif  // RECLAIM_IR_SCALAR_H_

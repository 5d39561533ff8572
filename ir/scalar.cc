#include "reclaim/ir/scalar.h"

#include <bit>
#include <charconv>
#include <cmath>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "reclaim/base/text.h"
#include "reclaim/ir/type.h"

namespace reclaim {
namespace {

template <typename T>
uint64_t Compare(Opcode op, T left, T right) {
  switch (op) {
    case Opcode::kEq:
      return left == right;
    case Opcode::kNe:
      return left != right;
    case Opcode::kLt:
      return left < right;
    case Opcode::kLe:
      return left <= right;
    case Opcode::kGt:
      return left > right;
    default:
      return left >= right;
  }
}

// The f32 result is the rounded one of a double.
double EvaluateFloat(Opcode op, double left, double right) {
  switch (op) {
    case Opcode::kAdd:
      return left + right;
    case Opcode::kSub:
      return left - right;
    case Opcode::kMul:
      return left * right;
    case Opcode::kDiv:
      return left / right;
    case Opcode::kRem:
      return std::fmod(left, right);
    case Opcode::kNeg:
      return -left;
    case Opcode::kExp:
      return std::exp(left);
    case Opcode::kLog:
      return std::log(left);
    case Opcode::kSin:
      return std::sin(left);
    case Opcode::kCos:
      return std::cos(left);
    case Opcode::kFloor:
      return std::floor(left);
    case Opcode::kPow:
      return std::pow(left, right);
    default:
      return std::sqrt(left);
  }
}

uint64_t EvaluateInteger(Opcode op, TypeId type, uint64_t left, uint64_t right) {
  const bool is_signed = IsSigned(type);
  const auto a = static_cast<int64_t>(left), b = static_cast<int64_t>(right);
  switch (op) {
    case Opcode::kAdd:
      return left + right;
    case Opcode::kSub:
      return left - right;
    case Opcode::kMul:
      return left * right;
    case Opcode::kDiv:
      return !is_signed ? left / right : b == -1 ? -left : a / b;
    case Opcode::kRem:
      return !is_signed ? left % right : b == -1 ? 0 : a % b;
    case Opcode::kMin:
      return (is_signed ? a < b : left < right) ? left : right;
    case Opcode::kMax:
      return (is_signed ? a < b : left < right) ? right : left;
    case Opcode::kAnd:
      return left & right;
    case Opcode::kOr:
      return left | right;
    case Opcode::kXor:
      return left ^ right;
    case Opcode::kShl:
      return left << (right & (BitWidth(type) - 1));
    case Opcode::kShr:
      right &= BitWidth(type) - 1;
      return is_signed ? a >> right : left >> right;
    case Opcode::kNeg:
      return -left;
    case Opcode::kAbs:
      return is_signed && a < 0 ? -left : left;
    default:
      return ~left;
  }
}

uint64_t Saturate(TypeId type, double value) {
  const int magnitude_bits = BitWidth(type) - (IsSigned(type) ? 1 : 0);
  const uint64_t greatest = ~uint64_t{0} >> (64 - magnitude_bits);
  const double limit = std::ldexp(1.0, magnitude_bits);
  if (std::isnan(value)) return 0;
  if (value >= limit) return greatest;
  if (!IsSigned(type)) return value <= 0 ? 0 : static_cast<uint64_t>(value);
  return value <= -limit ? ~greatest : static_cast<int64_t>(value);
}

std::optional<std::string> FormatNonFinite(double value) {
  if (std::isfinite(value)) return std::nullopt;
  return std::isnan(value) ? "NaN" : value < 0 ? "-Infinity" : "Infinity";
}

std::optional<uint64_t> ParseFloat(TypeId type, std::string_view text) {
  if (text.empty() || text.find_first_of("xX( \t\n\v\f\r") != std::string_view::npos)
    return std::nullopt;
  if (float value; type == kF32Type && absl::SimpleAtof(text, &value))
    return FloatBits(type, value);
  if (double value; absl::SimpleAtod(text, &value)) return FloatBits(type, value);
  return std::nullopt;
}

}  // namespace

uint64_t Normalize(TypeId type, uint64_t bits) {
  if (type == kBoolType) return bits & 1;
  const int spare = 64 - BitWidth(type);
  return IsSigned(type) ? static_cast<int64_t>(bits << spare) >> spare : bits << spare >> spare;
}

double FloatValue(TypeId type, uint64_t bits) {
  return type == kF32Type ? std::bit_cast<float>(static_cast<uint32_t>(bits))
                          : std::bit_cast<double>(bits);
}

uint64_t FloatBits(TypeId type, double value) {
  return type == kF32Type ? std::bit_cast<uint32_t>(static_cast<float>(value))
                          : std::bit_cast<uint64_t>(value);
}

std::optional<uint64_t> EvaluateScalar(Opcode op, TypeId type, uint64_t left, uint64_t right) {
  if (IsFloat(type)) {
    const double a = FloatValue(type, left), b = FloatValue(type, right);
    // An operand as it is: going through a double could change the bits of a NaN.
    if (op == Opcode::kAbs) return left & ~(uint64_t{1} << (BitWidth(type) - 1));
    if (op == Opcode::kMin) return b < a ? right : left;
    if (op == Opcode::kMax) return a < b ? right : left;
    return IsComparison(op) ? Compare(op, a, b) : FloatBits(type, EvaluateFloat(op, a, b));
  }
  if (IsComparison(op)) {
    return IsSigned(type) ? Compare(op, static_cast<int64_t>(left), static_cast<int64_t>(right))
                          : Compare(op, left, right);
  }
  if ((op == Opcode::kDiv || op == Opcode::kRem) && right == 0) return std::nullopt;
  return Normalize(type, EvaluateInteger(op, type, left, right));
}

std::optional<uint64_t> ConvertScalar(TypeId from, TypeId to, uint64_t bits) {
  if (IsFloat(from)) {
    const double value = FloatValue(from, bits);
    return IsFloat(to) ? FloatBits(to, value) : Saturate(to, value);
  }
  const auto as_signed = static_cast<int64_t>(bits);
  // Going through a double would round twice.
  if (to == kF32Type) {
    return FloatBits(to, IsSigned(from) ? static_cast<float>(as_signed) : static_cast<float>(bits));
  }
  if (to == kF64Type) {
    return FloatBits(to,
                     IsSigned(from) ? static_cast<double>(as_signed) : static_cast<double>(bits));
  }
  if (to == kCharType && !IsUnicodeScalar(bits)) return std::nullopt;
  return Normalize(to, bits);
}

std::string FormatScalar(TypeId type, uint64_t bits) {
  if (type == kBoolType) return bits != 0 ? "true" : "false";
  if (IsSigned(type)) return absl::StrCat(static_cast<int64_t>(bits));
  if (IsInteger(type)) return absl::StrCat(bits);
  std::string text;
  if (type == kCharType) {
    AppendUtf8(bits, text);
    return text;
  }
  const double value = FloatValue(type, bits);
  if (auto special = FormatNonFinite(value)) return *special;
  for (int digits = type == kF32Type ? 6 : 15;; ++digits) {
    text = absl::StrFormat("%.*g", digits, value);
    if (ParseFloat(type, text) == bits) return text;
  }
}

std::string FormatDecimals(double value) {
  if (auto special = FormatNonFinite(value)) return *special;
  if (value != 0 && std::abs(std::log10(std::abs(value))) >= 10)
    return absl::StrFormat("%.17e", value);
  return absl::StrFormat("%.17f", value);
}

std::string FormatFixed(double value, int decimals) {
  return FormatNonFinite(value).value_or(absl::StrFormat("%.*f", decimals, value));
}

std::optional<uint64_t> ParseScalar(TypeId type, std::string_view text) {
  if (type == kBoolType) {
    return text == "true" || text == "false" ? std::optional<uint64_t>(text == "true")
                                             : std::nullopt;
  }
  if (type == kCharType) {
    const std::optional<char32_t> code = ConsumeUtf8(text);
    return code && text.empty() ? std::optional<uint64_t>(*code) : std::nullopt;
  }
  if (IsFloat(type)) return ParseFloat(type, text);
  const bool negative = absl::StartsWith(text, "-");
  if (negative || absl::StartsWith(text, "+")) text.remove_prefix(1);
  uint64_t magnitude = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), magnitude);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  const uint64_t greatest = ~uint64_t{0} >> (64 - BitWidth(type) + (IsSigned(type) ? 1 : 0));
  if (magnitude > (!negative ? greatest : IsSigned(type) ? greatest + 1 : 0)) return std::nullopt;
  return negative ? -magnitude : magnitude;
}

}  // namespace reclaim

#ifndef RECLAIM_ANALYSIS_LINEAR_H_
#define RECLAIM_ANALYSIS_LINEAR_H_

#include <cstdint>
#include <optional>
#include <utility>

#include "absl/container/inlined_vector.h"

namespace reclaim {

// A constant plus multiples of a few unknowns, called atoms.
struct Linear {
  // Every value has a form, which a long sum would make as long as itself.
  static constexpr size_t kMaxTerms = 6;

  struct Term {
    uint32_t atom;
    int64_t factor;
    bool operator==(const Term&) const = default;
  };

  int64_t constant = 0;
  // In order of their atoms.
  absl::InlinedVector<Term, 3> terms;

  static Linear Atom(uint32_t atom) { return {0, {{atom, 1}}}; }
  int64_t FactorOf(uint32_t atom) const;
  bool operator==(const Linear&) const = default;
};

// Nothing stands for a form that has overflowed or grown too long, and is passed along.
using MaybeLinear = std::optional<Linear>;

// `x` times `a`, plus `y` times `b`.
MaybeLinear Combine(int64_t x, const MaybeLinear& a, int64_t y, const MaybeLinear& b);
inline MaybeLinear operator+(const MaybeLinear& a, const MaybeLinear& b) {
  return Combine(1, a, 1, b);
}
inline MaybeLinear operator-(const MaybeLinear& a, const MaybeLinear& b) {
  return Combine(1, a, -1, b);
}
inline MaybeLinear operator+(const MaybeLinear& a, int64_t constant) {
  return a + Linear{constant};
}

}  // namespace reclaim

#endif  // RECLAIM_ANALYSIS_LINEAR_H_

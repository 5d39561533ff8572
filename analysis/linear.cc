#include "reclaim/analysis/linear.h"

#include <algorithm>

namespace reclaim {
int64_t Linear::FactorOf(uint32_t atom) const {
  const auto* term = std::ranges::find(terms, atom, &Term::atom);
  return term == terms.end() ? 0 : term->factor;
}

MaybeLinear Combine(int64_t x, const MaybeLinear& a, int64_t y, const MaybeLinear& b) {
  // Forms are added to each other, and must not overflow.
  constexpr int64_t kMaxFactor = int64_t{1} << 32;
  if (!a || !b) return std::nullopt;
  bool fits = true;
  const auto mix = [&](int64_t left, int64_t right) {
    const __int128 exact = __int128{x} * left + __int128{y} * right;
    fits &= exact > INT64_MIN && exact <= INT64_MAX;
    return static_cast<int64_t>(exact);
  };
  Linear sum{mix(a->constant, b->constant)};
  for (const auto *left = a->terms.begin(), *right = b->terms.begin();
       left != a->terms.end() || right != b->terms.end();) {
    const uint32_t atom = std::min(left != a->terms.end() ? left->atom : UINT32_MAX,
                                   right != b->terms.end() ? right->atom : UINT32_MAX);
    const int64_t first = left != a->terms.end() && left->atom == atom ? (left++)->factor : 0;
    const int64_t factor =
        mix(first, right != b->terms.end() && right->atom == atom ? (right++)->factor : 0);
    fits &= factor > -kMaxFactor && factor < kMaxFactor;
    if (factor != 0) sum.terms.push_back({atom, factor});
  }
  return fits && sum.terms.size() <= Linear::kMaxTerms ? MaybeLinear(sum) : std::nullopt;
}

}  // namespace reclaim

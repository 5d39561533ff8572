#include "reclaim/analysis/inequalities.h"

#include <algorithm>
#include <cstdlib>
#include <utility>

namespace reclaim {
Linear Inequalities::NewAtom(int64_t least, int64_t greatest) {
  atoms_.push_back({least, greatest});
  return Linear::Atom(atoms_.size() - 1);
}

bool Inequalities::Reaches(Point from, Point to) const {
  return from.block == to.block ? from.position <= to.position
                                : dominance_.Dominates(from.block.index, to.block.index);
}

uint32_t Inequalities::Innermost(const std::vector<Fact>& facts, Point at) const {
  const auto key = [&](Point point) {
    return std::pair(dominance_.PreorderNumber(point.block.index), point.position);
  };
  uint32_t index = std::ranges::partition_point(
                       facts, [&](const Fact& fact) { return key(fact.from) <= key(at); }) -
                   facts.begin() - 1;
  // Facts of branches that ended before `at` are passed over. So many nested ones only come from
  // generated code, and to give up loses no more than one fact.
  constexpr int kMaxSteps = 64;
  for (int steps = 0; index != kNoNode && !Reaches(facts[index].from, at); ++steps)
    index = steps < kMaxSteps ? facts[index].outer : kNoNode;
  return index;
}

void Inequalities::Assume(const MaybeLinear& not_negative, Point from) {
  if (!not_negative || AlwaysHolds(not_negative)) return;
  for (const Linear::Term& term : not_negative->terms) {
    std::vector<Fact>& facts = atoms_[term.atom].facts[not_negative->terms.size() > 1 ? 1 : 0];
    const uint32_t outer = Innermost(facts, from);
    if (outer == kNoNode || facts[outer].form != *not_negative)
      facts.push_back({*not_negative, from, outer});
  }
}

bool Inequalities::AlwaysHolds(const MaybeLinear& not_negative) const {
  if (!not_negative) return false;
  __int128 least = not_negative->constant;
  for (const auto [atom, factor] : not_negative->terms)
    least += __int128{factor} * (factor > 0 ? atoms_[atom].least : atoms_[atom].greatest);
  return least >= 0;
}

bool Inequalities::Proves(const MaybeLinear& not_negative, Point at) const {
  if (!not_negative) return false;
  // Short proofs first, so that a long detour cannot use up the effort.
  for (const int depth : {1, 2, 4, 6}) {
    int effort = 16 * depth;
    if (Search(*not_negative, at, depth, effort)) return true;
  }
  return false;
}

// NOLINTNEXTLINE(misc-no-recursion): `depth` bounds it.
bool Inequalities::Search(const Linear& goal, Point at, int depth, int& effort) const {
  if (AlwaysHolds(goal)) return true;
  if (goal.terms.empty() || depth == 0) return false;
  const auto [atom, factor] = goal.terms.back();
  for (const std::vector<Fact>& facts : atoms_[atom].facts) {
    int looked_at = 0;
    for (uint32_t i = Innermost(facts, at); i != kNoNode && ++looked_at <= 16; i = facts[i].outer) {
      const int64_t there = facts[i].form.FactorOf(atom);
      if ((there > 0) != (factor > 0)) continue;
      if (--effort < 0) return false;
      // A multiple of the goal, less a multiple of the fact, is free of the atom. The goal is
      // a whole number, so it is enough that it is above -1.
      const MaybeLinear rest =
          Combine(std::abs(there), goal, -std::abs(factor), facts[i].form) + (std::abs(there) - 1);
      if (rest && Search(*rest, at, depth - 1, effort)) return true;
    }
  }
  const int64_t worst = factor > 0 ? atoms_[atom].least : atoms_[atom].greatest;
  const MaybeLinear rest =
      Combine(1, goal, -factor, Linear{worst == INT64_MIN ? INT64_MIN + 1 : -worst, {{atom, 1}}});
  return worst != INT64_MIN && rest && Search(*rest, at, depth - 1, effort);
}

}  // namespace reclaim

#ifndef RECLAIM_ANALYSIS_INEQUALITIES_H_
#define RECLAIM_ANALYSIS_INEQUALITIES_H_

#include <cstdint>
#include <deque>
#include <vector>

#include "reclaim/analysis/dominance.h"
#include "reclaim/analysis/linear.h"
#include "reclaim/ir/ids.h"

namespace reclaim {

// Just before instruction `position` of `block`.
struct Point {
  BlockId block;
  uint32_t position = 0;
};

// Facts of the form "this is not negative", each of which holds from a point on, and a prover for
// others. It eliminates one atom at a time, with a fixed effort per question.
class Inequalities {
 public:
  explicit Inequalities(const Dominance& dominance) : dominance_(dominance) {}

  // Atoms are numbered in the order they are made.
  Linear NewAtom(int64_t least = INT64_MIN, int64_t greatest = INT64_MAX);
  uint32_t num_atoms() const { return atoms_.size(); }

  // Points must come in the preorder of the dominator tree.
  void Assume(const MaybeLinear& not_negative, Point from);
  bool Proves(const MaybeLinear& not_negative, Point at) const;
  // From the ranges of the atoms alone, and so everywhere.
  bool AlwaysHolds(const MaybeLinear& not_negative) const;

 private:
  struct Fact {
    Linear form;
    Point from;
    // The latest one in the same list that holds wherever this does.
    uint32_t outer;
  };
  struct Atom {
    int64_t least, greatest;
    // Those about it alone, and those that relate it to others.
    std::vector<Fact> facts[2];
  };

  bool Reaches(Point from, Point to) const;
  uint32_t Innermost(const std::vector<Fact>& facts, Point at) const;
  bool Search(const Linear& goal, Point at, int depth, int& effort) const;

  const Dominance& dominance_;
  std::deque<Atom> atoms_;
};

}  // namespace reclaim

#endif  // RECLAIM_ANALYSIS_INEQUALITIES_H_

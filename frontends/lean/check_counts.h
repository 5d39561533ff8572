#ifndef RECLAIM_FRONTENDS_LEAN_CHECK_COUNTS_H_
#define RECLAIM_FRONTENDS_LEAN_CHECK_COUNTS_H_

#include <string>
#include <vector>

#include "reclaim/frontends/lean/export_format.h"

namespace reclaim::lean {

struct CountFault {
  std::string declaration, message;
};

// Checks the reference counts in Lean's own final code: no leak, no second release, no use after
// the last one. That code is not linear, so each path is followed, and paths merge only where they
// reach a join point in the same state. A declaration that needs more than `max_states` at one join
// point is reported as one that could not be checked.
//
// Gives: the first fault of each declaration, in their order.
// Costs: at most `max_states` times the size of the code and its live variables.
std::vector<CountFault> CheckCounts(const Export& counted, int jobs = 1, size_t max_states = 4096);

}  // namespace reclaim::lean

#endif  // RECLAIM_FRONTENDS_LEAN_CHECK_COUNTS_H_

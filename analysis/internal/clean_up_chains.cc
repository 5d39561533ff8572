#include "reclaim/analysis/internal/clean_up_chains.h"

#include <algorithm>
#include <numeric>
#include <tuple>

namespace reclaim {
std::vector<uint32_t> ChainCleanUps(const std::vector<Exit>& exits, SharedSets& sets,
                                    OwnershipEdits& edits) {
  std::vector<uint32_t> order(exits.size()), taken(exits.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](uint32_t i) {
    return std::tuple(exits[i].continuation, sets.Size(exits[i].dead), exits[i].dead);
  });
  // Each exit links to the largest of the last few sets that its own contains.
  constexpr size_t kCandidates = 8;
  for (size_t i = 0; i < order.size(); ++i) {
    const Exit& exit = exits[order[i]];
    SharedSets::Set rest = exit.dead;
    uint32_t next = kNoNode;
    for (size_t back = 1; back <= std::min(i, kCandidates) && next == kNoNode; ++back) {
      const Exit& smaller = exits[order[i - back]];
      if (smaller.continuation != exit.continuation) break;
      if (sets.Difference(smaller.dead, exit.dead) != SharedSets::Set::kEmpty) continue;
      next = taken[order[i - back]];
      rest = sets.Difference(exit.dead, smaller.dead);
    }
    taken[order[i]] = next;
    if (next != kNoNode && rest == SharedSets::Set::kEmpty) continue;
    taken[order[i]] = edits.clean_ups.size();
    edits.clean_ups.push_back({.next = next, .exit = exit.block, .place = exit.place});
    for (uint32_t value : sets.Elements(rest)) edits.clean_ups.back().values.emplace_back(value);
  }
  return taken;
}

}  // namespace reclaim

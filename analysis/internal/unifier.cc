#include "reclaim/analysis/internal/unifier.h"

namespace reclaim {

uint32_t Unifier::AddNode() {
  parts_.emplace_back();
  return sets_.Add();
}

void Unifier::Unify(uint32_t a, uint32_t b) {
  pending_.push_back({a, b});
  Settle();
}

void Unifier::SetPart(uint32_t object, uint32_t label, uint32_t content) {
  entries_.push_back({label, content});
  Enter(Find(object), entries_.size() - 1);
  Settle();
}

uint32_t Unifier::PartOf(uint32_t object, uint32_t label) {
  const auto found = contents_.find({Find(object), label});
  return found == contents_.end() ? kNoNode : found->second;
}

void Unifier::Enter(uint32_t root, uint32_t entry) {
  const auto [found, added] =
      contents_.try_emplace({root, entries_[entry].label}, entries_[entry].content);
  if (!added) return pending_.push_back({found->second, entries_[entry].content});
  entries_[entry].next = std::exchange(parts_[root].first, entry);
  ++parts_[root].size;
}

// The class with fewer parts gives them up, so each moves at most log N times.
void Unifier::Settle() {
  while (!pending_.empty()) {
    uint32_t absorbed = Find(pending_.back().from), survivor = Find(pending_.back().to);
    pending_.pop_back();
    if (absorbed == survivor) continue;
    if (parts_[absorbed].size > parts_[survivor].size) std::swap(absorbed, survivor);
    if (on_merge_) on_merge_(absorbed, survivor);
    sets_.MergeInto(absorbed, survivor);
    for (uint32_t entry = std::exchange(parts_[absorbed], {}).first; entry != kNoNode;) {
      contents_.erase({absorbed, entries_[entry].label});
      Enter(survivor, std::exchange(entry, entries_[entry].next));
    }
  }
}

}  // namespace reclaim

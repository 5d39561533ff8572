#include "reclaim/analysis/internal/type_graph.h"

#include "absl/container/inlined_vector.h"

namespace reclaim {

TypeGraph::TypeGraph(size_t size)
    : unifier_(size,
               [this](uint32_t absorbed, uint32_t survivor) {
                 if (facts_[survivor].is_shared) Spread(absorbed, facts_[survivor].is_exposed);
                 Learn(survivor, facts_[absorbed]);
               }),
      facts_(size),
      position_(size, kNoNode) {}

uint32_t TypeGraph::AddNode() {
  facts_.emplace_back();
  position_.push_back(kNoNode);
  return unifier_.AddNode();
}

void TypeGraph::Learn(uint32_t node, const TypeFacts& facts) {
  const uint32_t root = unifier_.Find(node);
  TypeFacts& known = facts_[root];
  const auto disagree = [](TypeId& old, TypeId other) {
    if (!old.valid()) old = other;
    return other.valid() && old != other;
  };
  known.is_object |= disagree(known.scalar, facts.scalar) || facts.is_object || facts.data.valid();
  known.is_pinned |= disagree(known.data, facts.data) || facts.is_pinned ||
                     (known.data.valid() && known.scalar.valid());
  known.is_stored |= facts.is_stored;
  if (facts.is_shared || facts.is_exposed) Spread(root, facts.is_exposed);
}

void TypeGraph::Spread(uint32_t root, bool exposes) {
  for (absl::InlinedVector<uint32_t, 8> work = {root}; !work.empty();) {
    const uint32_t next = unifier_.Find(work.back());
    work.pop_back();
    TypeFacts& facts = facts_[next];
    if (exposes ? facts.is_exposed : facts.is_shared) continue;
    facts.is_shared = true;
    facts.is_exposed = exposes;
    unifier_.ForEachPart(next, [&](uint32_t, uint32_t content) { work.push_back(content); });
  }
}

uint32_t TypeGraph::PartOf(uint32_t object, uint32_t label) {
  if (const uint32_t known = unifier_.PartOf(object, label); known != kNoNode) return known;
  const uint32_t part = AddNode();
  Learn(part, {.is_shared = FactsOf(object).is_shared, .is_exposed = FactsOf(object).is_exposed});
  unifier_.SetPart(object, label, part);
  return part;
}

bool TypeGraph::Generalize(absl::Span<const uint32_t> interface, size_t most, Generics& generics) {
  const auto visit = [&](uint32_t node) {
    const uint32_t root = unifier_.Find(node);
    if (facts_[root].is_shared || position_[root] != kNoNode) return;
    position_[root] = generics.size();
    generics.push_back(root);
  };
  for (uint32_t node : interface) visit(node);
  for (size_t i = 0; i < generics.size(); ++i)
    unifier_.ForEachPart(generics[i], [&](uint32_t, uint32_t content) { visit(content); });
  if (generics.size() <= most) return true;
  for (uint32_t root : std::exchange(generics, {})) {
    position_[root] = kNoNode;
    facts_[root].is_shared = true;
  }
  return false;
}

uint32_t TypeGraph::Instantiate(const Generics& generics) {
  const uint32_t first = facts_.size();
  for (uint32_t root : generics) {
    const uint32_t copy = AddNode();
    facts_[copy] = facts_[root];
  }
  for (uint32_t i = 0; i < generics.size(); ++i) {
    unifier_.ForEachPart(generics[i], [&](uint32_t label, uint32_t content) {
      unifier_.SetPart(first + i, label, InCopy(first, content));
    });
  }
  return first;
}

}  // namespace reclaim

#ifndef RECLAIM_ANALYSIS_INTERNAL_TYPE_GRAPH_H_
#define RECLAIM_ANALYSIS_INTERNAL_TYPE_GRAPH_H_

#include <vector>

#include "absl/types/span.h"
#include "reclaim/analysis/internal/unifier.h"
#include "reclaim/ir/ids.h"

namespace reclaim {

// What is known of the values of one class.
struct TypeFacts {
  // The scalar that some member is the box of, and the data type that some member is a cell of.
  TypeId scalar, data;
  // Some member is no box of `scalar`, or must stay an object.
  bool is_object = false;
  // Its cells must keep the layout that was declared.
  bool is_pinned = false;
  // Some member is in a field or an element.
  bool is_stored = false;
  // These two hold for all its parts too. There is one such class for all uses of a function; and
  // code that is not known may see it.
  bool is_shared = false, is_exposed = false;
};

// Types by unification, with the polymorphism of Damas and Milner (1982). Unlike theirs, a type may
// hold itself, and two that disagree give an object and no error.
class TypeGraph {
 public:
  // The classes that each use of some code has a copy of.
  using Generics = std::vector<uint32_t>;

  explicit TypeGraph(size_t size);
  TypeGraph(const TypeGraph&) = delete;
  TypeGraph& operator=(const TypeGraph&) = delete;

  uint32_t AddNode();
  void Unify(uint32_t a, uint32_t b) { unifier_.Unify(a, b); }
  void Learn(uint32_t node, const TypeFacts& facts);
  const TypeFacts& FactsOf(uint32_t node) { return facts_[unifier_.Find(node)]; }
  // Makes it, if there is none yet.
  uint32_t PartOf(uint32_t object, uint32_t label);
  template <typename Visit>
  void ForEachPart(uint32_t object, Visit visit) {
    unifier_.ForEachPart(unifier_.Find(object), visit);
  }

  // All that can be reached from `interface` and is not shared. No more may be said of those
  // afterwards. If they are over `most`, they all become shared instead, and this gives false.
  bool Generalize(absl::Span<const uint32_t> interface, size_t most, Generics& generics);
  // Copies them to new nodes in a row, and gives the first.
  uint32_t Instantiate(const Generics& generics);
  // Its place among the generics that it is one of, or kNoNode.
  uint32_t PositionOf(uint32_t node) { return position_[unifier_.Find(node)]; }
  // What `node` is in the copy that starts at `first`.
  uint32_t InCopy(uint32_t first, uint32_t node) {
    return PositionOf(node) == kNoNode ? node : first + PositionOf(node);
  }

 private:
  void Spread(uint32_t root, bool exposes);

  Unifier unifier_;
  std::vector<TypeFacts> facts_;
  std::vector<uint32_t> position_;
};

}  // namespace reclaim

#endif  // RECLAIM_ANALYSIS_INTERNAL_TYPE_GRAPH_H_

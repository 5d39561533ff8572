#ifndef RECLAIM_ANALYSIS_INTERNAL_INFERRED_TYPES_H_
#define RECLAIM_ANALYSIS_INTERNAL_INFERRED_TYPES_H_

#include <compare>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "reclaim/analysis/components.h"
#include "reclaim/analysis/internal/type_graph.h"
#include "reclaim/analysis/value_flow.h"
#include "reclaim/ir/remark.h"

namespace reclaim {

// Finds the values of type `any` that are always boxes of one scalar type, and the fields and
// foreign arrays that hold nothing else. Values that can meet, by value flow and by the schemes of
// foreign functions, get one answer. A function is inferred once, and each use of it has a copy of
// its interface, so one that serves a list of floats and a list of strings spoils neither.
//
//   %l = construct Cons (box %x: f64), %rest       Cons.0 of %l, and of %r, holds an f64
//   %r = call @reverse %l                          in this use of @reverse
//
// Needs: the closed stage. Whatever has two uses joins their types, a constant too.
// Costs: near linear, since an interface has a bounded size.
class InferredTypes {
 public:
  // What a use chooses for one class of the interface of a function.
  struct Choice {
    TypeId type;
    bool keeps_layout = false;
    auto operator<=>(const Choice&) const = default;
  };
  using Choices = std::vector<Choice>;

  // One use of a function.
  struct Use {
    FuncId function;
    Choices choices;
    auto operator<=>(const Use&) const = default;
  };

  // If not `is_polymorphic`, all uses of a function are the same.
  InferredTypes(const Module& module, bool is_polymorphic, Remarks* remarks);

  // The uses that no instruction makes, each before any other of its function.
  std::vector<Use> Roots();
  // The function that `inst` calls, makes a closure of, or gets a global from; if it has a body.
  std::optional<Use> UseAt(const Use& user, InstId inst);

  uint32_t Node(FuncId function, ValueId value) const { return flow_.Node(function, value); }
  uint32_t ResultNode(FuncId function, size_t position) const {
    return flow_.ResultNode(function, position);
  }
  // The scalar that a node is the box of, if that is stored somewhere; otherwise `any`.
  TypeId TypeOf(const Use& use, uint32_t node);
  // The same for each field of type `any` of each constructor of `data`, in the cells of `node`.
  // Empty if all are `any`.
  TypeList FieldsOf(const Use& use, uint32_t node, TypeId data);
  // What the dense variable of a foreign function stands for in this call; `any` if it has none.
  TypeId DenseTypeAt(const Use& use, InstId call);

 private:
  class Inference;

  Choice ChoiceFor(const Use& use, uint32_t node);

  const Module& module_;
  const ValueFlow flow_;
  // From each function to those that it uses.
  const Digraph uses_;
  const Components groups_;
  TypeGraph types_;
  // By group.
  std::vector<TypeGraph::Generics> generics_;
  // Where the copy of an interface starts, or the dense variable.
  absl::flat_hash_map<std::pair<FuncId, InstId>, uint32_t> node_at_;
};

// Whether `inst` gives what can stand in for any boxed scalar on this target.
bool IsPlaceholder(const Module& module, const Function& function, const Inst& inst);

// The data type of which `inst` builds, reads or tests a cell, if any.
TypeId DataOperatedOn(const Module& module, const Inst& inst);

}  // namespace reclaim

#endif  // RECLAIM_ANALYSIS_INTERNAL_INFERRED_TYPES_H_

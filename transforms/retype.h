#ifndef RECLAIM_TRANSFORMS_RETYPE_H_
#define RECLAIM_TRANSFORMS_RETYPE_H_

#include <map>
#include <utility>

#include "reclaim/analysis/internal/inferred_types.h"
#include "reclaim/ir/builder.h"

namespace reclaim {

// Part of recover-types: rewrites a version of a function for the types of its use. Each value of
// type `any` stays one, and is boxed or unboxed next to what now holds a scalar.
class Retyper {
 public:
  using Use = InferredTypes::Use;

  Retyper(Module& module, InferredTypes& types) : module_(module), types_(types) {}

  // First this for all functions, since the other reads signatures.
  void RetypeValues(const Use& use, Function& fn, bool keeps_signature);
  void RetypeCode(const Use& use, Function& fn);

  int64_t layouts_made() const { return std::ssize(layouts_); }
  int64_t dense_calls() const { return dense_calls_; }

 private:
  TypeId LayoutOf(const Use& use, uint32_t node, TypeId data);
  FuncId DenseVersion(FuncId general, TypeId scalar);
  // Makes `inst` name the new constructors or callee.
  void Redirect(const Use& use, Function& fn, InstId id);
  void UnboxOperands(Builder& build, Inst& inst) const;

  Module& module_;
  InferredTypes& types_;
  std::map<std::pair<TypeId, TypeList>, TypeId> layouts_;
  std::map<std::pair<FuncId, TypeId>, FuncId> dense_versions_;
  int64_t dense_calls_ = 0;
};

}  // namespace reclaim

#endif  // RECLAIM_TRANSFORMS_RETYPE_H_

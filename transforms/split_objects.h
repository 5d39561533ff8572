#ifndef RECLAIM_TRANSFORMS_SPLIT_OBJECTS_H_
#define RECLAIM_TRANSFORMS_SPLIT_OBJECTS_H_

#include <vector>

#include "absl/functional/function_ref.h"
#include "reclaim/analysis/object_flows.h"
#include "reclaim/ir/module.h"

namespace reclaim {

// A value that is *split* into some forms travels as parts: a tag, unless its type has only one
// form; the object itself, if it may have a cell of another form; and the fields of each of those
// forms, which share parts by type. Parts that do not apply are undefined. A value
// with no forms is its own only part.
TypeList PartTypes(const Module& module, TypeId type, Forms split);

// How a function's parameters and results are split. An empty list splits none.
struct SplitSignature {
  std::vector<Forms> params, results;
};

struct SplitPlan {
  // For block parameters, the entry's included, and for the results of calls.
  IdMap<ValueId, Forms> values;
  std::vector<Forms> results;
};

// Rewrites `function`, with its signature, so that the planned values travel as parts. Calls have
// their final callees already, whose parts `signature_of` describes. No use may need the cell of a
// form that is split, so no object is ever rebuilt.
void SplitObjects(Module& module, Function& function, const SplitPlan& plan,
                  absl::FunctionRef<const SplitSignature&(FuncId)> signature_of,
                  absl::FunctionRef<bool(ValueId)> may_be_undefined);

}  // namespace reclaim

#endif  // RECLAIM_TRANSFORMS_SPLIT_OBJECTS_H_

#ifndef RECLAIM_DOCS_ML_INFERENCE_H_
#define RECLAIM_DOCS_ML_INFERENCE_H_

#include <vector>

#include "reclaim/docs/ml/syntax.h"

namespace reclaim {

// Infers types as Damas and Milner do, generalising only values. Throws an `MlError` unless the
// program has a type; then no `as` in its translation can be wrong.
void CheckMlTypes(const std::vector<MlNode>& program);

}  // namespace reclaim

#endif  // RECLAIM_DOCS_ML_INFERENCE_H_

#ifndef RECLAIM_DOCS_ML_TRANSLATION_H_
#define RECLAIM_DOCS_ML_TRANSLATION_H_

#include <string>
#include <string_view>
#include <vector>

#include "reclaim/docs/ml/syntax.h"

namespace reclaim {

// The .rir of a program that has a type. Every value is an `any`, and positions name `file`.
std::string TranslateMl(const std::vector<MlNode>& program, std::string_view file);

}  // namespace reclaim

#endif  // RECLAIM_DOCS_ML_TRANSLATION_H_

#ifndef RECLAIM_TRANSFORMS_PASS_FIELDS_H_
#define RECLAIM_TRANSFORMS_PASS_FIELDS_H_

#include "reclaim/ir/module.h"

namespace reclaim {

// The first half of `loosen-calls`. `written` has `Updates::In` of each function. Returns how many
// calls it changed.
int64_t PassFields(Module& module, const IdMap<FuncId, IdMap<InstId, ValueList>>& written);

}  // namespace reclaim

#endif  // RECLAIM_TRANSFORMS_PASS_FIELDS_H_

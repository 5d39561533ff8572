#ifndef RECLAIM_TRANSFORMS_HAND_BACK_H_
#define RECLAIM_TRANSFORMS_HAND_BACK_H_

#include "reclaim/ir/module.h"

namespace reclaim {

// The second half of `loosen-calls`. `written` has `Updates::In` of each function. Returns how many
// calls it changed.
int64_t HandBack(Module& module, const IdMap<FuncId, IdMap<InstId, ValueList>>& written);

}  // namespace reclaim

#endif  // RECLAIM_TRANSFORMS_HAND_BACK_H_

#ifndef RECLAIM_FRONTENDS_LEAN_TRANSLATE_BODY_H_
#define RECLAIM_FRONTENDS_LEAN_TRANSLATE_BODY_H_

#include "absl/status/status.h"
#include "reclaim/frontends/lean/symbols.h"
namespace reclaim::lean {

// Gives the function of `entry` its blocks.
absl::Status TranslateBody(Symbols& symbols, const Symbols::Entry& entry);

}  // namespace reclaim::lean

#endif  // RECLAIM_FRONTENDS_LEAN_TRANSLATE_BODY_H_

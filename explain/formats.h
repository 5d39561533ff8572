#ifndef RECLAIM_EXPLAIN_FORMATS_H_
#define RECLAIM_EXPLAIN_FORMATS_H_

#include <string>

#include "reclaim/explain/explanation.h"

namespace reclaim {

// With a profile, the text has only the sites that cost something.
std::string ExplanationText(const Explanation& explanation, const Sources& sources);
std::string ExplanationJson(const Explanation& explanation, const Sources& sources);

}  // namespace reclaim

#endif  // RECLAIM_EXPLAIN_FORMATS_H_

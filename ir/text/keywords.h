#ifndef RECLAIM_IR_TEXT_KEYWORDS_H_
#define RECLAIM_IR_TEXT_KEYWORDS_H_

#include <string_view>
#include <utility>

#include "reclaim/ir/module.h"

namespace reclaim {

// Words that the printer and the parser share, with the fact that each stands for.

inline constexpr std::pair<std::string_view, bool Target::*> kTargetWords[] = {
    {"checked", &Target::checked},           {"fixed_layouts", &Target::fixed_layouts},
    {"threads", &Target::threads},           {"heap_only", &Target::heap_only},
    {"placeholders", &Target::placeholders},
};

inline constexpr std::pair<std::string_view, bool FunctionHeader::*> kFunctionWords[] = {
    {"no_alloc", &FunctionHeader::no_alloc}, {"no_copy", &FunctionHeader::no_copy},
    {"pure", &FunctionHeader::pure},         {"calls_back", &FunctionHeader::calls_back},
    {"copies", &FunctionHeader::copies},
};

}  // namespace reclaim

#endif  // RECLAIM_IR_TEXT_KEYWORDS_H_

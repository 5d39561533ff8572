#ifndef RECLAIM_IR_TEXT_MISSING_CASE_H_
#define RECLAIM_IR_TEXT_MISSING_CASE_H_

#include <optional>
#include <string>

#include "absl/types/span.h"
#include "reclaim/ir/text/reader.h"
#include "reclaim/ir/text/syntax.h"

namespace reclaim {

// A pattern for values that none of `patterns` matches (Maranget, 2007). An `any` is taken to be of
// the type whose constructors are asked for.
//
//   Nil, Cons(_, Nil)     =>     Cons(_, Cons(_, _))
//
// Needs: well-typed patterns.
// Costs: linear. The problem is NP-hard, so it may give up, and find none.
std::optional<std::string> FindMissingCase(const Reader& reader, const SyntaxTree& tree,
                                           absl::Span<const NodeId> patterns);

}  // namespace reclaim

#endif  // RECLAIM_IR_TEXT_MISSING_CASE_H_

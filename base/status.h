#ifndef RECLAIM_BASE_STATUS_H_
#define RECLAIM_BASE_STATUS_H_

#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

#define RECLAIM_RETURN_IF_ERROR(expression)                                                      \
  do {                                                                                           \
    if (absl::Status reclaim_status = (expression); !reclaim_status.ok()) return reclaim_status; \
  } while (false)

#define RECLAIM_JOIN_(a, b) a##b
#define RECLAIM_JOIN(a, b) RECLAIM_JOIN_(a, b)

// `target` may be a declaration, so it cannot stand in parentheses.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define RECLAIM_ASSIGN_OR_RETURN(target, expression)   \
  auto RECLAIM_JOIN(result_, __LINE__) = (expression); \
  if (!RECLAIM_JOIN(result_, __LINE__).ok()) {         \
    return RECLAIM_JOIN(result_, __LINE__).status();   \
  }                                                    \
  target = *std::move(RECLAIM_JOIN(result_, __LINE__))
// NOLINTEND(bugprone-macro-parentheses)

#endif  // RECLAIM_BASE_STATUS_H_

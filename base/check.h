#ifndef RECLAIM_BASE_CHECK_H_
#define RECLAIM_BASE_CHECK_H_

#include <cstdio>
#include <cstdlib>

namespace reclaim {

// For a precondition, or a fault of our own: ends the process and says what did not hold. Bad input
// gets a status instead. Abseil's CHECK would be one more label that a user's abseil must have.
#define RECLAIM_CHECK(condition, expectation) \
  ((condition) ? void() : ::reclaim::FailCheck(__FILE__, __LINE__, expectation))

[[noreturn]] inline void FailCheck(const char* file, int line, const char* expectation) {
  std::fprintf(stderr, "%s:%d: check failed: %s\n", file, line, expectation);
  std::abort();
}

}  // namespace reclaim

#endif  // RECLAIM_BASE_CHECK_H_

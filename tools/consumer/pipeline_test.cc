#include "gtest/gtest.h"
#include "reclaim/backends/interpreter/interpreter.h"
#include "reclaim/ir/text/parser.h"
#include "reclaim/pipeline/compile.h"

namespace {

TEST(Pipeline, ALibraryUserGetsTheOptionalPassesToo) {
  absl::StatusOr<reclaim::Module> module = reclaim::Parse(R"(rir 1
    data Pair { Pair(a: i64, b: i64) }
    noinline fn split(n: i64) -> Pair = Pair(n / 10, n % 10)
    fn main() { var sum = 0; for i in 0..100 { sum = sum + split(i).b }; println(sum) })");
  ASSERT_EQ(reclaim::Compile(module.value()).message(), "");
  const reclaim::Outcome outcome = reclaim::Interpret(*module).value();
  EXPECT_EQ(outcome.output, "450\n");
  EXPECT_EQ(outcome.counters.allocations, 0);
}

}  // namespace

#include "reclaim/analysis/internal/certain_copies.h"

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "reclaim/tools/testing/lowering.h"
#include "reclaim/tools/testing/trial.h"
#include "reclaim/transforms/bufferize.h"
#include "reclaim/transforms/count_references.h"

namespace reclaim {
namespace {

using testing::HasSubstr;

std::string Warnings(std::string_view body) {
  const Module module =
      Load(absl::StrCat(R"(data Kept { Kept(a: array<i64>) }
    fn set(a: array<i64>, i: i64) -> array<i64> { var b = a; b[i] = 7; b }
    fn maybe(a: array<i64>, i: i64) -> array<i64> { if i > 1 { return a }; set(a, i) }
    fn look(k: Kept) { print(k.a[0]) }
    fn main(n: i64) { var a = iota(n); )",
                        body, "\nprintln(a[0]) }"),
           Closed() + PromoteSlots() + Straighten() + BufferizePass() + CountReferencesPass());
  std::string text;
  for (const Diagnostic& warning : FindCertainCopies(module))
    text += module.sources.Render(warning);
  return text;
}

TEST(CertainCopies, NamesTheOtherReferenceAndACure) {
  EXPECT_THAT(Warnings("for i in 0..n { let old = a; a[i] = 1; print(old[0]) }"),
              testing::AllOf(HasSubstr("in each round of a loop"), HasSubstr("is read again"),
                             HasSubstr("to update it in place")));
  EXPECT_THAT(Warnings("for i in 0..n { let old = a; a = set(a, i); print(old[0]) }"),
              HasSubstr("it is updated here"));
  EXPECT_THAT(Warnings("for i in 0..n { let k = Kept(a); a[i] = 1; look(k) }"),
              HasSubstr("this `Kept` keeps the old value"));
  EXPECT_THAT(
      Warnings("let rows: array<array<i64>> = [iota(n)]; for i in 0..n { a = set(rows[0], i) }"),
      HasSubstr("keeps its own reference"));
}

TEST(CertainCopies, IsSilentOfACopyThatHappensOnceOrPerhaps) {
  for (const char* body : {"let old = a; a[0] = 1; print(old[0])",
                           "let old = a; for i in 0..n { a[i] = 1 }; print(old[0])",
                           "for i in 0..n { let old = a; a = maybe(a, i); print(old[0]) }",
                           "for i in 0..n { look(Kept(a)); a[i] = 1 }",
                           "for i in 0..n { let old = copy(a); a[i] = 1; print(old[0]) }"})
    EXPECT_EQ(Warnings(body), "") << body;
}

}  // namespace
}  // namespace reclaim

#include "reclaim/analysis/placement.h"

#include "absl/strings/str_cat.h"
#include "gtest/gtest.h"
#include "reclaim/tools/testing/trial.h"
#include "reclaim/transforms/count_references.h"
#include "reclaim/transforms/free_statically.h"

namespace reclaim {
namespace {

using Kind = OwnershipEdits::Edit::Kind;

OwnershipEdits Place(const Module& module) {
  const Function& fn = module[module.FindFunction("f")];
  FunctionAnalyses analyses(fn);
  return PlaceOwnership(module, fn, analyses, [](ValueId) { return true; });
}

TEST(Placement, RetainsAFieldOnlyWhereItOutlivesItsObject) {
  const Module module = Load(R"(stage buffered
    fn f(xs: List, c: bool) -> List {
    ^entry:
      %tail: List = field Cons.1 %xs
      branch %c, ^whole, ^part
    ^whole:
      return %xs
    ^part:
      return %tail
    })");
  const OwnershipEdits placed = Place(module);
  const auto& edits = placed.edits[Function::kEntry];
  ASSERT_EQ(edits.size(), 2U);
  EXPECT_EQ(edits[0].kind, Kind::kPromote);
  EXPECT_EQ(edits[1].kind, Kind::kRelease);
  EXPECT_EQ(edits[1].place, 3U) << "on the second edge";
}

TEST(Placement, SharesCleanUpAmongManyExits) {
  constexpr size_t kCount = 200;
  std::string text = "fn f(n: i64) -> i64 {\n", sum = "0";
  for (size_t i = 0; i < kCount; ++i) {
    absl::StrAppend(&text, "let p", i, " = alloc<i64>(n); *p", i, " = n\nif n == ", i,
                    " { if n > 7 { println(n) }; return ", i, " }\n");
    absl::StrAppend(&sum, " + *p", i);
  }
  text += sum + "}\nfn main() { println(f(1), f(150), f(900)) }";
  const OwnershipEdits placed = Place(Load(text, Buffered()));
  size_t shared = 0;
  for (const auto& clean_up : placed.clean_ups) shared += clean_up.values.size();
  EXPECT_EQ(shared, kCount);
  for (const Pass& pass : {FreeStaticallyPass(), CountReferencesPass()})
    EXPECT_LT(Try(Buffered(), {pass}, text).Count("(?:free|release) %"), 3 * kCount);
}

}  // namespace

}  // namespace reclaim

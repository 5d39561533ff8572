#include "reclaim/ir/views.h"

#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace reclaim {
namespace {

TEST(Views, NameTheFieldsOfATakeWithAndWithoutItsToken) {
  Inst take{.op = Opcode::kTake, .operands = {ValueId(0)}};
  AddTakenField(take, 1, ValueId(5));
  AddTakenField(take, 63, ValueId(6));
  EXPECT_FALSE(AsTake(take).token.valid());
  take.results.insert(take.results.begin(), ValueId(4));
  EXPECT_EQ(AsTake(take).token, ValueId(4));
  std::vector<std::pair<uint32_t, uint32_t>> fields;
  AsTake(take).ForEachField(
      [&](uint32_t position, ValueId value) { fields.emplace_back(position, value.index); });
  EXPECT_THAT(fields, testing::ElementsAre(std::pair(1, 5), std::pair(63, 6)));
  EXPECT_TRUE(AsTake(take).Takes(63));
  EXPECT_FALSE(AsTake(take).Takes(0) || AsTake(take).Takes(65));
}

TEST(Views, AnElementPicksEveryAxis) {
  EXPECT_TRUE(AsSelection({.op = Opcode::kIndex}).Picks(7));
  const SelectionInst row = AsSelection(MakeSelection(Opcode::kSlice, {1}, {}));
  EXPECT_TRUE(row.Picks(0));
  EXPECT_FALSE(row.Picks(1));
}

TEST(Views, TheWrongOneSaysSo) {
  const Inst dim = MakeAxisInst(Opcode::kDim, {ValueId(0), 1});
  EXPECT_EQ(AsAxis(dim).axis, 1);
  EXPECT_DEATH(AsConst(dim), "check failed: the instruction is a `const`");
  EXPECT_DEATH(AsSelection(dim), "selects from an array");
}

}  // namespace
}  // namespace reclaim

#include "reclaim/transforms/construct_ssa.h"

#include "gtest/gtest.h"
#include "reclaim/tools/testing/trial.h"

namespace reclaim {
namespace {

TEST(ConstructSsa, AddsOnlyParametersThatAreReadAndMergeDifferentValues) {
  const Trial trial = Try({}, {ConstructSsaPass()}, R"(fn main() {
    var sum = 0; var dead = 0; var same = 5; var i = 0
    while i < 4 { dead = i; if i == 2 { same = same }; sum = sum + same; i = i + 1 }
    println(sum) })");
  EXPECT_EQ(trial["params_added"], 2);
  EXPECT_EQ(trial.Count("slot|load|store"), 0);
  EXPECT_EQ(trial.Count(R"(\^loop\(%sum\S* i64, %i\S* i64\))"), 1);
}

TEST(ConstructSsa, HandlesIrreducibleAndUnreachableCode) {
  const Trial trial = Try({}, {ConstructSsaPass()}, R"(fn main() {
    ^entry:
      %one: i64 = const 1
      %n: ptr<i64> = slot
      %fixed: ptr<i64> = slot
      store %n, %one
      store %fixed, %one
      switch %one, 0: ^a, else: ^b
    ^a:
      %x: i64 = load %n
      %step: i64 = load %fixed
      store %fixed, %step
      %y: i64 = add %x, %step
      store %n, %y
      jump ^b
    ^b:
      %z: i64 = load %n
      print %z
      switch %z, 3: ^done, else: ^a
    ^nowhere:
      store %fixed, %z
      jump ^a
    ^done:
      return
    })");
  EXPECT_EQ(trial["params_added"], 2);
  EXPECT_EQ(trial.outcome.output, "123");
}

TEST(ConstructSsa, KeepsASlotWhoseAddressEscapesOrThatANestedFunctionWrites) {
  const Trial trial = Try({}, {ConstructSsaPass()}, R"(fn set(p: ptr<i64>) { *p = 2 }
    fn main() { var lent = 1; var written = 1; var plain = 1
      fn bump() { written = written + 1 }
      set(&lent); bump(); println(lent, written, plain) })");
  EXPECT_EQ(trial.Count("= slot"), 2);
  EXPECT_EQ(trial.outcome.output, "221\n");
}

TEST(ConstructSsa, PassesASlotToNestedReadersUnlessAClosureCouldSeeALaterStore) {
  const Trial trial =
      Try({}, {ConstructSsaPass()}, R"(fn main() { var direct = 1; var early = 1; var late = 1
    fn read() -> i64 = direct
    early = 2
    let f = fn() -> i64 { early * 10 + late }
    print(read()); direct = 2; late = 3; println(read(), f()) })");
  EXPECT_EQ(trial["slots_passed_in"], 2);
  EXPECT_EQ(trial.Count("%late: ptr<i64> = slot"), 1);
  EXPECT_EQ(trial.outcome.output, "1223\n");
}

TEST(ConstructSsa, PassesASlotToAReaderThatADeadFunctionCalls) {
  const Trial trial = Try({}, {ConstructSsaPass()}, R"(fn main() { var x = 1
    fn read() -> i64 = x
    fn unused() -> i64 = read()
    x = 2; println(read()) })");
  EXPECT_EQ(trial["slots_passed_in"], 1);
  EXPECT_EQ(trial.outcome.output, "2\n");
}

}  // namespace

}  // namespace reclaim

#include "reclaim/transforms/flatten_arrays.h"

#include "absl/strings/str_cat.h"
#include "gtest/gtest.h"
#include "reclaim/tools/testing/trial.h"

namespace reclaim {
namespace {

Trial Flattened(std::string_view text) { return Try(Closed(), {FlattenArraysPass()}, text); }

TEST(FlattenArrays, RecordsOfOneScalarTypeLieAlongAnotherAxis) {
  const Trial trial = Flattened(R"(data Z { Z(re: f64, im: f64) }
    fn f(a: array<Z>) -> array<Z> { var b = push(a[1..] ++ a, Z(5.0, 6.0)); b[0].im = 9.0; b }
    fn main() { let b = f([Z(1.0, 2.0), Z(3.0, 4.0)]); println(len(b), " ", map(fn(z: Z) -> f64 { z.re * z.im }, b)) })");
  EXPECT_EQ(trial.Count("array<Z>"), 0);
  EXPECT_GT(trial.Count("array<f64, 2>", "f"), 0);
  EXPECT_EQ(trial.outcome.output, "4 [27, 2, 12, 30]\n");
}

TEST(FlattenArrays, NestedRecordsOfMixedScalarsKeepEveryBit) {
  const Trial trial =
      Flattened(R"(data In { In(x: f32, c: char) } data Out { Out(n: i8, inner: In, on: bool) }
    data Keeper { Keeper(all: array<Out, 2>) }
    fn main() { let k = Keeper(transpose(fill(2, 3, Out(-128, In(-0.0, 'é'), true)))); let o = k.all[2][1]
      println(o.n, " ", bitcast<u32>(o.inner.x), o.inner.c, o.on, dim(k.all, 1)) })");
  EXPECT_GT(trial.Count("array<u32, 3>"), 0);
  EXPECT_EQ(trial.outcome.output, "-128 2147483648étrue2\n");
}

TEST(FlattenArrays, AnIndexIsStillChecked) {
  EXPECT_EQ(Flattened("data P { P(i64, i64) } fn main() { var a = [P(1, 2)]; a[1] = P(3, 4) }")
                .outcome.message,
            "index out of bounds");
}

TEST(FlattenArrays, LeavesOtherElementsInCells) {
  for (const char* type :
       {"data P { P(mutable a: i64, b: i64) } fn p() -> P = P(1, 2)",
        "data P { P(i64, i64), Q } fn p() -> P = Q",
        "data P { P(i64, str) } fn p() -> P = P(1, \"\")", "data P { P(i64, P) } fn p() -> P = p()",
        "data T { T(u8, u8, u8) } data P { P(T, T, T) } fn p() -> P = p()",
        "data P { P(i64, i64) } no_alloc fn p() -> P = p()"})
    EXPECT_EQ(Flattened(absl::StrCat(type, "\nfn f() -> array<P> = [p()]"))["types_flattened"], 0)
        << type;
}

}  // namespace
}  // namespace reclaim

#include "reclaim/analysis/internal/frequencies.h"

#include "absl/strings/str_cat.h"
#include "gtest/gtest.h"
#include "reclaim/tools/testing/trial.h"

namespace reclaim {
namespace {

TEST(Frequencies, MultiplyThroughLoopsAndAddUpOverCalls) {
  const Module module = Load(R"(
    fn start() -> i64 = 1
    global g: i64 = start()
    fn twice() {}
    fn looped() {}
    fn down(n: i64) { if n > 0 { down(n - 1) } }
    fn ping(n: i64) { if n > 0 { pong(n) } }
    fn pong(n: i64) { ping(n - 1) }
    fn tree(n: i64) -> i64 = if n < 2 { n } else { tree(n - 1) + tree(n - 2) }
    fn passed() {}
    export fn shown() {}
    fn main() { twice(); twice(); for i in 0..g { looped(); down(i) }; ping(1); print(tree(3)); let f = passed; f() })",
                             Closed());
  const Frequencies frequencies(module, CallGraph(module));
  const auto of = [&](std::string_view name) { return frequencies.Of(module.FindFunction(name)); };
  EXPECT_EQ(of("start"), 1);
  EXPECT_EQ(of("twice"), 2);
  EXPECT_EQ(of("looped"), 100);
  for (const char* name : {"down", "ping", "pong", "tree", "passed", "shown"})
    EXPECT_EQ(of(name), 10'000) << name;
  for (const auto& [name, depth] :
       {std::pair("twice", 0), {"looped", 1}, {"down", 2}, {"pong", 1}, {"shown", 0}})
    EXPECT_EQ(frequencies.Depth(module.FindFunction(name), Function::kEntry), depth) << name;
}

TEST(Frequencies, CallsThatDoubleAtEachLevelRepeatWithoutALoop) {
  std::string text = "fn f0() {}\nfn main() { f7() }\n";
  for (int i = 0; i < 7; ++i)
    absl::StrAppend(&text, "fn f", i + 1, "() { f", i, "(); f", i, "() }\n");
  const Module module = Load(text, Closed());
  const Frequencies frequencies(module, CallGraph(module));
  EXPECT_TRUE(frequencies.Repeats(module.FindFunction("f0")));
  EXPECT_FALSE(frequencies.Repeats(module.FindFunction("f1")));
}

}  // namespace
}  // namespace reclaim

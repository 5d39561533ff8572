#include "reclaim/analysis/value_flow.h"

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "reclaim/tools/testing/trial.h"

namespace reclaim {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

// A module whose function `f` has the parameters `a` and `b`, and a value `x`.
class Flows {
 public:
  explicit Flows(std::string_view text)
      : module_(Load(absl::StrCat(text, "\ndata Pair { Pair(first: List, second: List) }"))),
        flow_(module_),
        classes_(flow_.graph()),
        reach_(flow_.graph(), classes_) {}

  // Which of the parameters `x` may be.
  std::string Origins() const {
    const FlowReach::Search search = reach_.Into({Node("x")});
    return absl::StrCat(search.Has(Node("a")) ? "a" : "", search.Has(Node("b")) ? "b" : "");
  }
  std::vector<std::string> WayOut(const char* name) const {
    const FlowReach::Search search = reach_.Into({reach_.outside()});
    std::vector<std::string> steps;
    if (!search.Has(Node(name))) return steps;
    for (uint32_t move : search.Path(Node(name)))
      steps.push_back(flow_.Describe(flow_.graph().moves()[move]).message);
    return steps;
  }
  std::vector<std::string_view> Targets(const char* name) const {
    std::vector<std::string_view> names;
    for (uint32_t function : classes_.Targets(Node(name)))
      names.push_back(module_[module_[FuncId(function)].name]);
    return names;
  }

 private:
  uint32_t Node(const char* name) const {
    return flow_.Node(module_.FindFunction("f"), ValueNamed(module_, "f", name));
  }

  const Module module_;
  const ValueFlow flow_;
  const FlowClasses classes_;
  const FlowReach reach_;
};

std::string Origins(std::string_view body, std::string_view others = "") {
  return Flows(absl::StrCat(others, "\nfn f(a: List, b: List, c: bool) {\n", body, "\n}"))
      .Origins();
}

TEST(ValueFlow, FollowsJumpsAndTellsCallsApart) {
  EXPECT_EQ(Origins("let x = if c { a } else { b }"), "ab");
  EXPECT_EQ(Origins("let _ = same(b); let x = same(a)", "fn same(v: List) -> List = v"), "a");
  EXPECT_EQ(
      Origins("let x = swap(a, b, c)",
              "fn swap(p: List, q: List, c: bool) -> List = if c { p } else { swap(q, p, true) }"),
      "ab");
}

TEST(ValueFlow, TellsFieldsAndObjectsApart) {
  EXPECT_EQ(Origins("let x = Pair(a, b).second"), "b");
  EXPECT_EQ(Origins("let _ = Pair(b, b); let x = first(Pair(a, b))",
                    "fn first(p: Pair) -> List = p.first"),
            "a");
}

TEST(ValueFlow, FollowsElementsAndMemory) {
  EXPECT_EQ(Origins("let _ = fill(2, b); let x = fill(2, a)[0]"), "a");
  EXPECT_EQ(Origins("let x = (fill(2, a) ++ fill(1, b))[0]"), "ab");
  EXPECT_EQ(
      Origins("let p = alloc<List>(2); let q = alloc<List>(1); *q = a; put(p + 1, b); let x = *p",
              "fn put(p: ptr<List>, v: List) { *p = v }"),
      "b");
}

TEST(ValueFlow, FollowsBoxesCapturesAndApply) {
  EXPECT_EQ(Origins("let _ = b as any; let x = (a as any) as List"), "a");
  EXPECT_EQ(Origins("let x = run(fn(v: List) -> List { a }, b)",
                    "fn run(g: fn(List) -> List, v: List) -> List = g(v)"),
            "a");
  EXPECT_EQ(Origins("let x = run(fn(v: List) -> List { v }, b)",
                    "fn run(g: fn(List) -> List, v: List) -> List = g(v)"),
            "b");
}

TEST(ValueFlow, FollowsAPartialApplicationOneArgumentAtATime) {
  constexpr char kMiddle[] = "fn middle(p: any, q: any, r: any) -> any = q";
  EXPECT_EQ(Origins("let x = partial(middle)(a as any)(b as any, a as any)", kMiddle), "b");
  EXPECT_EQ(Origins("let x = partial(middle, b as any, a as any)(b as any)", kMiddle), "a");
}

TEST(ValueFlow, FollowsWhatFillsAHoleIntoItsField) {
  EXPECT_EQ(Flows(R"(stage closed
    fn f(a: List, b: List, n: i64) {
    ^entry:
      %h: hole<List> = hole
      %u: List = undef
      %c: List = construct Cons %n, %u
      %k: hole<List> = extend Cons.1 %h, %c
      %r: List = fill %k, %b
      %x: List = field Cons.1 %c
      return
    })")
                .Origins(),
            "b");
}

TEST(ValueFlow, FindsWhatAClosureFromAGlobalOrAFieldMayCall) {
  const Flows flows(R"(data Ops { Ops(one: fn(i64) -> i64, other: fn(i64) -> i64) }
    fn up(n: i64) -> i64 = n + 1
    fn down(n: i64) -> i64 = n - 1
    global ops: Ops = Ops(up, down)
    fn f(c: bool) { let g = ops.one; let h = ops.other })");
  EXPECT_THAT(flows.Targets("g"), ElementsAre("up"));
  EXPECT_THAT(flows.Targets("h"), ElementsAre("down"));
}

TEST(ValueFlow, ForeignFunctionsAddWhatTheyDeclare) {
  const Flows flows(R"(extern fn eat(xs: owned List)
    extern fn look(xs: borrowed List)
    fn pass(v: List) { eat(v) }
    fn f(a: List, b: List, inner: List) { pass(a); look(b); look(Cons(1, inner)) })");
  EXPECT_THAT(flows.WayOut("a"), ElementsAre("it is passed to `pass` as `v`",
                                             "it is given to the foreign function `eat`"));
  EXPECT_THAT(flows.WayOut("b"), ElementsAre());
  EXPECT_THAT(flows.WayOut("inner"), ElementsAre(HasSubstr("put into an object")));
}

TEST(ValueFlow, EachOperandThatIsFollowedHasOneMove) {
  const Module module = Load(R"(extern fn eat(xs: owned List)
    fn both(p: any, q: any) -> any = p
    fn f(a: array<List>, m: ptr<List>, s: str) -> any {
      var b = a; b[0] = Cons(len(s ++ s), *m); b[0..1] = a[1..2]; *m = b[0]; eat(a[0])
      let g = fn(n: i64) -> List { a[n] }
      partial(both, g(1) as any)(1 as any, s as any) })");
  for (const bool all : {false, true}) {
    const auto followed = [&](TypeId type) { return all || module.IsReference(type); };
    const ValueFlow flow(module, followed);
    for (FuncId id : module.functions()) {
      std::multiset<std::pair<const Inst*, ValueId>> uses, moves;
      module[id].ForEachInst([&](const Inst& inst) {
        ForEachUse(inst, [&](ValueId use) {
          if (followed(module[id].TypeOf(use))) uses.emplace(&inst, use);
        });
      });
      for (const FlowMove& move : flow.MovesIn(id)) {
        if (flow.OperandOf(move).valid()) moves.emplace(flow.InstOf(move), flow.OperandOf(move));
        EXPECT_FALSE(flow.Describe(move).message.empty());
      }
      EXPECT_EQ(moves, uses);
    }
  }
}

}  // namespace
}  // namespace reclaim

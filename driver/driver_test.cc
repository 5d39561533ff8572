#include <cstdlib>
#include <filesystem>
#include <sstream>

#include "absl/strings/str_cat.h"
#include "absl/strings/substitute.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "nlohmann/json.hpp"
#include "reclaim/driver/command_table.h"
#include "reclaim/explain/analysis_reports.h"
#include "reclaim/pipeline/passes.h"
#include "reclaim/system/files.h"
#include "reclaim/system/process.h"

namespace reclaim {
namespace {

using testing::HasSubstr;

namespace fs = std::filesystem;

class Driver : public testing::Test {
 protected:
  int Run(const std::vector<std::string>& words, const std::string& input = "") {
    std::istringstream in(input);
    std::ostringstream out, err;
    const int status = RunDriver(words, {in, out, err});
    out_ = out.str();
    err_ = err.str();
    return status;
  }
  std::string File(const std::string& name, std::string_view contents) {
    EXPECT_TRUE(WriteFile(folder_.path() / name, contents).ok());
    return folder_.path() / name;
  }
  ptrdiff_t NumFiles() const { return std::distance(fs::directory_iterator(folder_.path()), {}); }

  const TemporaryFolder folder_ = TemporaryFolder::Create().value();
  std::string out_, err_;
};

constexpr char kLeaks[] =
    "@main {\n  n: int = const 900;\n  p: ptr<int> = alloc n;\n  store p n;\n  print n;\n}\n";

TEST_F(Driver, HelpsAndRefusesBadUsage) {
  for (const char* command : {"run", "build", "opt", "analyze", "check"}) {
    EXPECT_EQ(Run({command, "--help"}), 0);
    EXPECT_THAT(out_, HasSubstr(absl::StrCat("Usage: reclaim ", command)));
  }
  EXPECT_EQ(Run({"--version"}), 0);
  const std::pair<std::vector<std::string>, const char*> cases[] = {
      {{}, "Usage"},
      {{"frob"}, "unknown command"},
      {{"run", "--fast"}, "unknown flag"},
      {{"run", "missing.rir"}, "cannot read \"missing.rir\""},
      {{"opt", "-", "--passes=nope"}, "there are: allocate-on-stack"},
      {{"run", "-", "--disable-pass=bufferize"}, "cannot be disabled"},
      {{"run", "-", "5"}, "arguments go after `--`"},
      {{"build", "-"}, "-o"},
      {{"run", "--interpret", "-", "--", "extra"}, "takes 0 arguments"}};
  for (const auto& [words, error] : cases) {
    EXPECT_EQ(Run(words, kLeaks), 1);
    EXPECT_THAT(err_, HasSubstr(error));
  }
}

TEST_F(Driver, RunsWithStatsAndPassesOnTheExitStatus) {
  EXPECT_EQ(Run({"run", "--interpret", "--stats", "-"}, kLeaks), 0);
  EXPECT_EQ(out_, "900\n");
  EXPECT_EQ(nlohmann::json::parse(err_)["frees"], 1);
  EXPECT_EQ(Run({"run", "-", "--", "7"}, "rir 1 fn main(n: i32) -> i32 = n"), 7);
  EXPECT_EQ(Run({"run", "--interpret", "-"}, "rir 1 fn main() { trap(\"no\") }"), 2);
  EXPECT_EQ(err_, "<stdin>:1:19: trap: no\n");
}

TEST_F(Driver, ChecksAProgramsOwnFrees) {
  EXPECT_EQ(Run({"check", "-"}, kLeaks), 1);
  EXPECT_THAT(err_, HasSubstr("`p` leaks"));
  EXPECT_EQ(Run({"check", "-"},
                "rir 1 fn set(p: ptr<i64>) { *p = 1 }; fn main() { var v = 0; set(&v); let p = "
                "alloc<i64>(1); set(p); free(p) }"),
            0)
      << err_;
  EXPECT_EQ(Run({"check", "-"}, "rir 1 fn main() { let p = alloc<i64>(1); free(p); free(p) }"), 1);
}

TEST_F(Driver, ChecksTheFreesOfBlocksThatHoldDestructors) {
  EXPECT_EQ(Run({"check", "-"}, R"(rir 1 opaque H destructor "close"
    extern fn open() -> H
    fn set(p: ptr<H>) { *p = open() }
    fn main(n: i64) { let p = alloc<H>(1); set(p); if n > 0 { set(p) }; free(p) })"),
            0)
      << err_;
}

TEST_F(Driver, BuildsUnderAnyName) {
  const std::string input = File("-a $(b) \"é\".bril", kLeaks),
                    output = folder_.path() / "my program; ls";
  ASSERT_EQ(Run({"build", input, "-o", output}), 0) << err_;
  EXPECT_EQ(RunProcess({.words = {output}, .output = folder_.path() / "out"}).value().status, 0);
  EXPECT_EQ(ReadFile(folder_.path() / "out").value(), "900\n");
}

TEST_F(Driver, AFailureLeavesTheOldOutputAndNothingElse) {
  const std::string output = File("out", "old"), good = File("good.bril", kLeaks);
  EXPECT_EQ(Run({"build", File("bad.rir", "rir 1\nfn main( {"), "-o", output}), 1);
  EXPECT_THAT(err_, HasSubstr("bad.rir:2:10: error"));
  EXPECT_EQ(Run({"build", good, File("broken.c", "int int;"), "-o", output}), 1);
  EXPECT_THAT(err_, HasSubstr("the C compiler"));
  EXPECT_EQ(Run({"build", good, "--emit=c", "-o", good}), 1);
  EXPECT_EQ(Run({"opt", good, "-o", "/dev/full"}), 1);
  EXPECT_EQ(ReadFile(output).value(), "old");
  EXPECT_EQ(ReadFile(good).value(), kLeaks);
  EXPECT_EQ(NumFiles(), 4);
}

TEST_F(Driver, AnyNumberOfJobsGivesTheSameC) {
  constexpr int kGroups = 20;
  std::string text = "rir 1 data List { Nil, Cons(i64, List) }\n";
  for (int i = 0; i < kGroups; ++i) {
    absl::SubstituteAndAppend(&text, R"(
      fn bump$0(xs: List) -> List = match xs { Nil => Nil, Cons(x, rest) => Cons(x + $0, bump$0(rest)) }
      fn sum$0(xs: List, total: i64) -> i64 = match xs { Nil => total, Cons(x, rest) => sum$0(rest, total + x) }
      export fn run$0(n: i64) -> i64 {
        var xs = Nil
        let a = iota(n) ++ iota($0)
        for k in 0..len(a) { if k > 1 && a[k] > 2 { xs = Cons(a[k], xs) } }
        if n == 3 { return run$1(n - 1) }
        sum$0(bump$0(xs), 0)
      })",
                              i, (i + 1) % kGroups);
  }
  ASSERT_EQ(Run({"build", "-", "--emit=c", "--pass-stats", "--jobs=1"}, text), 0) << err_;
  const std::string alone = out_ + err_;
  ASSERT_EQ(Run({"build", "-", "--emit=c", "--pass-stats", "--jobs=8"}, text), 0) << err_;
  EXPECT_TRUE(out_ + err_ == alone);
}

TEST_F(Driver, EveryAnalysisWritesJson) {
  constexpr char kText[] =
      "rir 1 fn main(n: i64) { let p = alloc<i64>(1); fn `a\"b`() { *p = n }; while *p > 0 { "
      "`a\"b`() } }";
  for (const AnalysisEntry& entry : AllAnalyses()) {
    ASSERT_EQ(
        Run({"analyze", "-", absl::StrCat("--analysis=", entry.name), "--format=json"}, kText), 0)
        << err_;
    EXPECT_FALSE(nlohmann::json::parse(out_).empty()) << entry.name;
  }
  EXPECT_EQ(Run({"analyze", "-", "--analysis=nesting", "--format=dot"}, kText), 0);
  EXPECT_THAT(out_, HasSubstr("digraph"));
}

TEST_F(Driver, FreesACycleWithoutAWord) {
  EXPECT_EQ(
      Run({"run", "--interpret", "--stats", "-"},
          "rir 1 data R { End, Link(ptr<R>) }\nfn main() { let p = alloc<R>(1); *p = Link(p) }"),
      0);
  EXPECT_THAT(err_, testing::AllOf(testing::Not(HasSubstr("warning")), HasSubstr(R"("leaked":0)")));
}

TEST_F(Driver, APassAtTheWrongStageNamesItself) {
  for (const Pass& pass : AllPasses()) {
    int refusals = 0;
    for (const std::string_view stage : kStageNames) {
      if (Run({"opt", "-", absl::StrCat("--passes=", pass.name)},
              absl::StrCat("rir 1 stage ", stage)) == 0)
        continue;
      ++refusals;
      EXPECT_THAT(err_,
                  testing::ContainsRegex(absl::StrCat("(^| )", pass.name, " (cannot|comes)")));
    }
    EXPECT_GT(refusals, 0) << pass.name;
  }
}

class BothBackEnds : public Driver {
 protected:
  // The interpreter and the native program must end alike. Gives the exit status.
  int RunBoth(std::vector<std::string> flags, const std::string& text) {
    const std::string input = File("input.rir", text), program = folder_.path() / "program";
    flags.insert(flags.begin(), {"build", input, "-o", program});
    EXPECT_EQ(Run(flags), 0) << err_;
    const Captured native = Capture({{program}}).value();
    flags.erase(flags.begin() + 2);
    flags[0] = "run";
    flags[2] = "--interpret";
    EXPECT_EQ(Run(flags), native.status);
    EXPECT_EQ(out_, native.output);
    EXPECT_EQ(err_, native.errors);
    return native.status;
  }
};

TEST_F(BothBackEnds, TrapOnAWrongWayOutOfAny) {
  for (const char* body :
       {"println(len(id(5) as str))", "println(id(\"a\") as f64)", "let _ = id(to_string(1))(2)",
        "let _ = id(partial(id))(1.5, 2)", "println(id(partial(id)) as str)"}) {
    EXPECT_EQ(
        RunBoth({"--checked"},
                absl::StrCat("rir 1 noinline fn id(x: any) -> any = x\nfn main() { print(1); ",
                             body, " }")),
        2);
    EXPECT_THAT(err_, HasSubstr("trap: the `any` is no")) << body;
  }
}

TEST_F(BothBackEnds, CountCopiesOfStrings) {
  EXPECT_EQ(RunBoth({"--stats"},
                    "rir 1 fn main() { println(substring(\"ab\" ++ to_string(123), 1, 3)) }"),
            0);
  EXPECT_EQ(nlohmann::json::parse(err_)["copied_bytes"], 5 + 2);
}

TEST_F(BothBackEnds, GiveTheFirstOperandOfMinAndMaxUnlessTheSecondBeatsIt) {
  for (const char* inlining : {"inline", "noinline"}) {
    RunBoth({},
            absl::StrCat("rir 1 ", inlining,
                         R"( fn show(a: f64, b: f64) { print(min(a, b), " ", max(a, b), " ") }
      )",
                         inlining,
                         R"( fn bits(a: f32) { print(bitcast<u32>(min(a, 1.0)) == bitcast<u32>(a)) }
      fn main() { let nan = 0.0 / 0.0; show(nan, 1.0); show(1.0, nan); show(0.0, -0.0); show(-0.0, 0.0)
        bits(bitcast<f32>(0x7F800001 as u32)) })"));
    EXPECT_EQ(out_, "NaN NaN 1 1 0 0 -0 -0 true");
  }
}

TEST_F(Driver, ChecksDoNotBreakAGuarantee) {
  EXPECT_EQ(Run({"run", "--interpret", "--checked", "-"},
                "rir 1 no_alloc fn f(x: i32) -> any = x\nfn main() { print(f(1) as i32) }"),
            0)
      << err_;
  EXPECT_EQ(Run({"run", "--interpret", "--checked", "-"},
                "rir 1 no_alloc fn f(x: i32) -> str = to_string(x)\nfn main() { print(f(1)) }"),
            1);
}

TEST_F(Driver, TypesNestAsDeepAsTheManualSays) {
  const auto nested = [](int depth, const char* open, const char* base, const char* close) {
    std::string type = base;
    for (int i = 0; i < depth; ++i) type = absl::StrCat(open, type, close);
    return type;
  };
  for (const int depth : {100, 101}) {
    std::string addresses = "rir 1 fn main() { var v0 = 0\n";
    for (int i = 0; i < depth; ++i) absl::StrAppend(&addresses, "var v", i + 1, " = &v", i, "\n");
    for (const std::string& text :
         {absl::StrCat("rir 1 fn f(x: ", nested(depth, "array<", "i64", ">"),
                       ") { var y = x; fn g() { y = x }; g() }"),
          absl::StrCat("rir 1 fn f(x: ", nested(depth, "fn() -> ", "i64", ""), ") {}"),
          addresses + "}", absl::StrCat("@f(x: ", nested(depth, "ptr<", "int", ">"), ") {}"),
          absl::StrCat(R"({"functions": [{"name": "f", "args": [{"name": "x", "type": )",
                       nested(depth, R"({"ptr": )", R"("int")", "}"), "}]}]}")}) {
      ASSERT_EQ(Run({"opt", "-", "--passes=convert-closures"}, text), depth - 100) << err_;
      if (depth == 100) {
        EXPECT_EQ(Run({"build", "-", "--emit=c"}, std::string(out_)), 0) << err_;
      }
    }
  }
}

TEST_F(Driver, GivesTrapsWarningsAndDebuggersTheAuthorsPositions) {
  File("stack.ml", "let top items depth =\n  items.(depth)\n");
  const std::string program = File("stack.rir", R"(rir 1
    #line 1:5 "stack.ml"
    noinline fn top(items: array<i64>, depth: i64) -> i64 =
    #line 2:3
      match depth { 7 => items[depth] }
    #line default
    fn main(n: i64) { println(top(iota(3), n)) })");
  EXPECT_EQ(Run({"run", "--interpret", program, "--", "7"}), 2);
  EXPECT_THAT(
      err_,
      HasSubstr("stack.ml:2:3: warning: this `match` may have no arm for `_`\n  items.(depth)\n"));
  EXPECT_THAT(err_, HasSubstr("stack.ml:2:3: trap: "));
  EXPECT_EQ(Run({"build", "-g", "--no-warnings", "--emit=c", program}), 0);
  EXPECT_EQ(err_, "");
  EXPECT_THAT(out_, HasSubstr("\n#line 2 \"stack.ml\"\n"));
  EXPECT_THAT(out_, HasSubstr("RC_SYMBOL(\"top\")"));
}

TEST_F(Driver, ThePreludeServesTheInterpreterAndANativeProgramAlike) {
  const std::string program = File("prelude.rir", R"(rir 1
    fn main(path: str, rest: array<str>) {
      let (_, existed) = read_file(path)
      let wrote = write_file(path, read_line()) && append_file(path, from_bytes([104 as u8, 105 as u8]))
      let (text, _) = read_file(path)
      let (n, is_int) = parse_int(rest[0])
      let (x, _) = parse_float(rest[1])
      let (_, fits) = parse_int("9223372036854775808")
      println(existed, wrote, " ", text, " ", n + 1, is_int, fits, " ", format_fixed(x, 2), len(read_line()))
      eprintln("left ", len(rest))
      if len(rest) > 2 { trap("too many: " ++ rest[2]) }
      exit(7)
    })");
  const std::string input = File("input", "one\n"), data = folder_.path() / "data";
  constexpr char kOutput[] = "falsetrue one\nhi -41truefalse 2.500\n";
  EXPECT_EQ(Run({"run", "--interpret", program, "--", data, "-42", "25e-1"}, "one\n"), 7);
  EXPECT_EQ(out_, kOutput);
  EXPECT_EQ(err_, "left 2\n");
  EXPECT_EQ(Run({"run", "--interpret", program, "--", data, "1", "1", "x"}), 2);
  EXPECT_THAT(err_, HasSubstr("too many: x"));

  fs::remove(data);
  ASSERT_EQ(Run({"build", program, "-o", folder_.path() / "prelude"}), 0) << err_;
  const Process process{.words = {"sh", "-c", R"(exec "$@" <"$0")", input,
                                  folder_.path() / "prelude", data, "-42", "25e-1"},
                        .output = folder_.path() / "out",
                        .errors = folder_.path() / "err"};
  EXPECT_EQ(RunProcess(process).value().status, 7);
  EXPECT_EQ(ReadFile(process.output).value(), kOutput);
  EXPECT_EQ(ReadFile(process.errors).value(), "left 2\n");
}

TEST_F(Driver, WithoutOptimisationTailCallsAndGuaranteesStillHold) {
  constexpr char kProgram[] = R"(rir 1
    data P { P(i64, i64) }
    no_alloc fn first(n: i64) -> i64 = match P(n, 1) { P(a, _) => a }
    fn even(n: i64) -> bool = if n == 0 { true } else { odd(n - 1) }
    fn odd(n: i64) -> bool = if n == 0 { false } else { even(n - 1) }
    fn main() { println(even(first(100000001))) })";
  const std::string program = folder_.path() / "program";
  ASSERT_EQ(Run({"build", "-", "-O0", "--stats", "--timing", "-o", program}, kProgram), 0) << err_;
  for (const char* step : {"ms  bufferize", "ms  Compiling the C", "ms  Linking"})
    EXPECT_THAT(err_, HasSubstr(step));
  EXPECT_THAT(err_, testing::Not(HasSubstr("simplify")));
  const Captured said = Capture({{program}, {"RECLAIM_STACK_KB=256"}}).value();
  EXPECT_EQ(said.output, "false\n");
  EXPECT_THAT(said.errors, testing::StartsWith(R"({"allocations":1,"frees":1,)"));
  EXPECT_EQ(Run({"run", "-", "-O0", "-O2"}, kProgram), 1);
}

TEST_F(Driver, AFolderOfCLosesOnlyTheFilesOfTheBuildBefore) {
  File("mine.c", "");
  const auto emit = [&](const char* program) {
    return Run({"build", "-", "--emit=c-files", "-o", folder_.path()}, program);
  };
  EXPECT_EQ(emit(kLeaks), 0);
  EXPECT_EQ(emit("rir 1\nfn main() {}"), 0);
  EXPECT_EQ(emit("rir 1\nwrong"), 1);
  EXPECT_EQ(NumFiles(), 2);
  EXPECT_TRUE(fs::exists(folder_.path() / "mine.c"));
}

}  // namespace

}  // namespace reclaim

#include <cstdlib>
#include <filesystem>
#include <sstream>

#include "absl/strings/str_cat.h"
#include "absl/strings/substitute.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "nlohmann/json.hpp"
#include "reclaim/driver/command_table.h"
#include "reclaim/driver/files.h"
#include "reclaim/driver/process.h"
#include "reclaim/driver/reports.h"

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

TEST_F(Driver, WarnsOfACycleThatThenLeaks) {
  EXPECT_EQ(
      Run({"run", "--interpret", "--stats", "-"},
          "rir 1 data R { End, Link(ptr<R>) }\nfn main() { let p = alloc<R>(1); *p = Link(p) }"),
      0);
  EXPECT_THAT(err_, testing::AllOf(HasSubstr("warning: this store may close a cycle"),
                                   HasSubstr(R"("leaked":2)")));
}

}  // namespace

}  // namespace reclaim

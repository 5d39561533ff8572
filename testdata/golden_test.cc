#include "reclaim/testdata/golden.h"

#include <algorithm>
#include <filesystem>
#include <set>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "gtest/gtest.h"
#include "reclaim/system/files.h"

namespace reclaim {
namespace {

constexpr std::string_view kAdvice =
    "\nIf the change is meant, run\n  tools/bazel run //testdata:update_golden\nand read the diff.";

// Empty if there is none.
std::string FirstDifference(std::string_view recorded, std::string_view made) {
  const std::vector<std::string_view> before = absl::StrSplit(recorded, '\n');
  const std::vector<std::string_view> after = absl::StrSplit(made, '\n');
  const auto [old_line, new_line] = std::ranges::mismatch(before, after);
  if (old_line == before.end() && new_line == after.end()) return "";
  return absl::StrCat(old_line - before.begin() + 1, ":\n- ",
                      old_line == before.end() ? "(the end)" : *old_line,  //
                      "\n+ ", new_line == after.end() ? "(the end)" : *new_line);
}

TEST(Golden, NamesTheFirstLineThatDiffers) {
  EXPECT_EQ(FirstDifference("a\nb\n", "a\nb\n"), "");
  EXPECT_EQ(FirstDifference("a\nb\n", "a\nc\n"), "2:\n- b\n+ c");
  EXPECT_EQ(FirstDifference("a", "a\n"), "2:\n- (the end)\n+ ");
}

TEST(Golden, OutputIsAsRecorded) {
  ASSERT_FALSE(GoldenPrograms().empty());
  for (const std::string& program : GoldenPrograms()) {
    const absl::StatusOr<std::vector<GoldenFile>> files = MakeGoldenFiles(program);
    ASSERT_TRUE(files.ok()) << program << ": " << files.status().message();
    for (const GoldenFile& file : *files) {
      const std::string difference = FirstDifference(ReadFile(file.path).value_or(""), file.text);
      if (!difference.empty()) ADD_FAILURE() << file.path << ":" << difference << kAdvice;
    }
  }
}

TEST(Golden, EveryRecordHasAProgram) {
  std::set<std::string> wanted;
  for (const std::string& program : GoldenPrograms()) {
    for (const std::string& path : GoldenPaths(program)) wanted.insert(path);
  }
  for (const auto& entry : std::filesystem::recursive_directory_iterator(kGoldenFolder)) {
    EXPECT_TRUE(entry.is_directory() || wanted.contains(entry.path())) << entry.path() << kAdvice;
  }
}

}  // namespace
}  // namespace reclaim

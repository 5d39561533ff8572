#include "reclaim/toolchains/c/objects.h"

#include <algorithm>
#include <sstream>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "reclaim/system/files.h"
#include "reclaim/toolchains/c/c_compiler.h"

namespace reclaim {
namespace {

using testing::HasSubstr;

class Objects : public testing::Test {
 protected:
  void SetUp() override {
    Write("cc",
          "#!/bin/sh\ncase \"$*\" in *' -c '*) printf . >>\"$0.log\" ;; esac\nexec cc \"$@\"\n");
    Write("number.h", "#define NUMBER 1\n");
  }
  void Write(const std::string& name, std::string_view text) {
    std::filesystem::create_directories((home_.path() / name).parent_path());
    ASSERT_TRUE(WriteFile(home_.path() / name, text, /*executable=*/true).ok());
  }

  // Builds two parts in a new folder, and gives how many of them were compiled.
  size_t Compiled(std::string_view second = "int second = 2;", const std::string& flag = "-O0") {
    const TemporaryFolder work = TemporaryFolder::Create().value();
    const Process compiler{
        {home_.path() / "cc", "-I", home_.path() / "first", "-I", home_.path(), flag}};
    const std::filesystem::path header = work.path() / "shared.h";
    EXPECT_TRUE(WriteFile(header, "#include <number.h>\n").ok());
    std::vector<Compilation> parts;
    for (const std::string_view text : {std::string_view("int first = NUMBER;"), second}) {
      const std::string stem = work.path() / std::to_string(parts.size());
      EXPECT_TRUE(WriteFile(stem + ".c", "#include \"shared.h\"\n" + std::string(text)).ok());
      parts.push_back({compiler, stem + ".c", stem + ".o", header});
    }
    Write("cc.log", "");
    Cache cache({home_.path() / "cache", 1 << 20});
    report_ = MakeObjects(parts, {work.path(), 2, &cache, &console_});
    for (const Compilation& part : parts) {
      if (report_.ok()) {
        EXPECT_THAT(ReadFile(part.object).value(), testing::StartsWith("\177ELF"));
      }
    }
    return ReadFile(home_.path() / "cc.log").value().size();
  }

  const TemporaryFolder home_ = TemporaryFolder::Create().value();
  std::stringstream said_;
  const Console console_{said_, said_, said_, /*is_terminal=*/true};
  absl::StatusOr<CompilerReport> report_;
};

TEST_F(Objects, OnlyWhatHasChangedIsCompiledAgain) {
  EXPECT_EQ(Compiled(), 2);
  EXPECT_THAT(said_.str(), HasSubstr("Compiling the C: 1 of 2 files"));
  EXPECT_EQ(Compiled(), 0);
  EXPECT_THAT(report_->inputs,
              testing::IsSupersetOf({home_.path() / "number.h", home_.path() / "cc"}));
  EXPECT_EQ(Compiled("int second = 3;"), 1);
  EXPECT_EQ(Compiled("int second = 3;", "-O1"), 2);
}

TEST_F(Objects, AChangedOrShadowedHeaderAndAnotherCompilerAreNoticed) {
  Compiled();
  Write("number.h", "#define NUMBER 2\n");
  EXPECT_EQ(Compiled(), 2);
  Write("first/number.h", "#define NUMBER 3\n");
  EXPECT_EQ(Compiled(), 2);
  Write("cc", ReadFile(home_.path() / "cc").value() + "# newer\n");
  EXPECT_EQ(Compiled(), 2);
}

TEST_F(Objects, AProgramIsKeyedByItsTextAndByWhatItsDirectivesInclude) {
  const auto compiled = [&](std::string_view result) {
    const CProgram program{.source = absl::StrCat(R"(#define WANTED 1 /* A comment
      of two lines. */
int first;
#if defined(WANTED) && \
    WANTED
#include <number.h>
#endif
int main(void) { return )",
                                                  result, "; }\n")};
    const TemporaryFolder work = TemporaryFolder::Create().value();
    Cache cache({home_.path() / "cache", 1 << 20});
    Write("cc.log", "");
    EXPECT_EQ(CompileC({{home_.path() / "cc"}, {"-I", home_.path()}},
                       {.program = program, .cache = &cache}, work.path())
                  .status()
                  .message(),
              "");
    return ReadFile(home_.path() / "cc.log").value().size();
  };
  EXPECT_EQ(compiled("NUMBER"), 1);
  EXPECT_EQ(compiled("NUMBER"), 0);
  EXPECT_EQ(compiled("-NUMBER"), 1);
  Write("number.h", "#define NUMBER 2\n");
  EXPECT_EQ(compiled("NUMBER"), 1);
}

TEST_F(Objects, ADamagedEntryIsMadeAgain) {
  Compiled();
  std::filesystem::resize_file(std::filesystem::directory_iterator(home_.path() / "cache")->path(),
                               100);
  EXPECT_EQ(Compiled(), 1);
  EXPECT_EQ(Compiled(), 0);
}

TEST_F(Objects, WarningsComeAgainAndFailuresAndSideEffectsAreNotKept) {
  Compiled("#warning careful\n");
  EXPECT_EQ(Compiled("#warning careful\n"), 0);
  EXPECT_THAT(report_->warnings, HasSubstr("careful"));
  Compiled("wrong");
  EXPECT_EQ(Compiled("wrong"), 1);
  EXPECT_THAT(report_.status().message(), HasSubstr("failed with status 1"));
  Compiled("", "--coverage");
  EXPECT_EQ(Compiled("", "--coverage"), 2);
}

}  // namespace
}  // namespace reclaim

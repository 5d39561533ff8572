#include "reclaim/tools/lean_fuzz/generator.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <map>
#include <set>

#include "reclaim/tools/lean_fuzz/forms.h"
#include "reclaim/tools/lean_fuzz/layout.h"
#include "reclaim/tools/lean_fuzz/types.h"

namespace reclaim::lean_fuzz {
namespace {

using ::testing::ElementsAre;
using ::testing::Pair;

TEST(Types, PatternsMatchWholeTypesOfTheRightKind) {
  Random random(1);
  const TypePool types(random);
  Bindings bindings;
  ASSERT_TRUE(types.Match("(Prod $A $K)", "(Prod (List (Nat → Int)) Float)", bindings));
  EXPECT_THAT(bindings, ElementsAre(Pair('A', "(List (Nat → Int))"), Pair('K', "Float")));
  for (const auto& [pattern, type] : {std::pair("(Prod $A $A)", "(Prod Nat Int)"),
                                      {"(List $P)", "(List (Nat → Int))"},
                                      {"$A", "(IO Nat)"},
                                      {"$I", "Int"},
                                      {"Float", "Float32"}}) {
    bindings.clear();
    EXPECT_FALSE(types.Match(pattern, type, bindings)) << pattern;
  }
}

TEST(Generator, EachSeedHasAProgramOfItsOwn) {
  std::set<std::string> texts;
  for (uint64_t seed = 1; seed <= 50; ++seed) {
    const Program program = GenerateProgram(seed);
    EXPECT_EQ(LayOutFile(program), LayOutFile(GenerateProgram(seed)));
    const std::string text = program.base + program.left + program.right + program.top;
    EXPECT_EQ(text.find_first_of("$`"), std::string::npos) << text;
    texts.insert(text);
  }
  EXPECT_EQ(texts.size(), 50);
}

TEST(Generator, EveryOtherThousandSeedsHaveNoTasks) {
  for (uint64_t seed = 1000; seed < 1200; ++seed) {
    const Program program = GenerateProgram(seed);
    EXPECT_THAT(program.base + program.left + program.right + program.top,
                ::testing::Not(::testing::HasSubstr("Task")));
  }
}

TEST(Generator, EveryFeatureAppears) {
  std::set<std::string> wanted = {"structures",
                                  "inductives",
                                  "field of an enumeration",
                                  "proof fields",
                                  "dependent fields",
                                  "type-valued fields",
                                  "types computed by a match",
                                  "record update",
                                  "reuse across constructors",
                                  "match",
                                  "closures in data",
                                  "polymorphic types",
                                  "polymorphic functions",
                                  "type classes",
                                  "partial application",
                                  "over 16 parameters",
                                  "StateT",
                                  "StateRefT",
                                  "ExceptT",
                                  "ReaderT",
                                  "Option as a monad",
                                  "tail recursion",
                                  "mutual recursion",
                                  "recursion under a constructor",
                                  "constants",
                                  "exit status"};
  for (const std::string& type : ScalarTypes()) wanted.insert("field of " + type);
  for (const Form& form : BuiltInForms()) wanted.emplace(form.feature);
  for (const Words& words : AllWords()) wanted.emplace(words.feature);
  wanted.erase("");
  std::map<std::string, int> counts;
  for (uint64_t seed = 1; seed <= 400; ++seed) {
    for (const std::string& feature : GenerateProgram(seed).features) ++counts[feature];
  }
  for (const std::string& feature : wanted) EXPECT_GE(counts[feature], 4) << feature;
}

}  // namespace
}  // namespace reclaim::lean_fuzz

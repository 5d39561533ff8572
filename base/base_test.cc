#include <random>
#include <set>
#include <string>
#include <vector>

#include "gtest/gtest.h"
#include "reclaim/base/id.h"
#include "reclaim/base/recursion.h"
#include "reclaim/base/shared_sets.h"
#include "reclaim/base/stable_vector.h"
#include "reclaim/base/text.h"

namespace reclaim {
namespace {

// NOLINTNEXTLINE(misc-no-recursion): its frames are on the heap.
Recursive<int> Depth(int n) {
  if (n == 0) co_return 0;
  const int below = co_await Depth(n - 1);
  co_return below + 1;
}

TEST(Recursive, GoesDeeperThanTheStack) { EXPECT_EQ(Depth(500000).Run(), 500000); }

TEST(StableVector, ElementsOfACopyStayInPlaceToo) {
  using Key = Id<struct KeyTag>;
  StableVector<Key, int> original;
  original.Add(0);
  StableVector<Key, int> copy = original;
  const int* first = &copy[Key(0)];
  for (int i = 1; i < 1000; ++i) copy.Add(i);
  EXPECT_EQ(first, &copy[Key(0)]);
  for (int i = 0; i < 1000; ++i) EXPECT_EQ(copy[Key(i)], i);
}

TEST(StableVector, GrowsPastAFirstChunkOfAnyLength) {
  using Key = Id<struct KeyTag>;
  const auto text = [](size_t i) { return std::string(40, '-') + std::to_string(i); };
  for (const size_t capacity : {0, 1, 7, 8, 9, 100}) {
    StableVector<Key, std::string> texts(capacity);
    const std::string* first = &texts[texts.Add(text(0))];
    for (size_t i = 1; i < 300; ++i) texts.Add(text(i));
    StableVector<Key, std::string> moved;
    moved.Add("replaced");
    moved = std::move(texts);
    EXPECT_EQ(first, &moved[Key(0)]);
    for (size_t i = 0; i < 300; ++i) EXPECT_EQ(moved[Key(i)], text(i));
  }
}

TEST(SharedSets, EqualSetsHaveEqualHandlesHoweverTheyWereMade) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): a failure must repeat.
  SharedSets sets(1000);
  std::vector<std::pair<SharedSets::Set, std::set<uint32_t>>> made = {
      {SharedSets::Set::kEmpty, {}}};
  for (int step = 0; step < 1500; ++step) {
    auto [set, model] = made[random() % made.size()];
    const auto [other, others] = made[random() % made.size()];
    std::vector<uint32_t> elements(1, random() % 25 * 40);
    if (step % 3 == 0) {
      set = sets.With(set, absl::MakeSpan(elements));
      model.insert(elements[0]);
    } else if (step % 3 == 1) {
      set = sets.Union(set, other);
      model.insert(others.begin(), others.end());
    } else {
      set = sets.Difference(set, other);
      for (uint32_t element : others) model.erase(element);
    }
    elements.assign(model.begin(), model.end());
    ASSERT_EQ(sets.Elements(set), elements);
    ASSERT_EQ(sets.With(SharedSets::Set::kEmpty, absl::MakeSpan(elements)), set);
    made.emplace_back(set, model);
  }
}

TEST(Utf8, RoundTripsEachLength) {
  for (char32_t code : {U'a', U'é', U'€', U'🐱'}) {
    std::string text;
    AppendUtf8(code, text);
    std::string_view rest = text;
    EXPECT_EQ(ConsumeUtf8(rest), code);
    EXPECT_TRUE(rest.empty());
  }
}

TEST(Utf8, RefusesMalformedBytes) {
  for (std::string_view text : {"\x80", "\xC0\x80", "\xED\xA0\x80", "\xE2\x82", "\xC3x"}) {
    EXPECT_FALSE(ConsumeUtf8(text));
  }
}

TEST(Quote, EscapesOnlyWhatItMust) {
  EXPECT_EQ(Quote("é\"\n\x01\xFF"), R"("é\"\n\x01\xff")");
  EXPECT_EQ(QuoteJson("a\"\n\xFF"), "\"a\\\"\\u000a\xEF\xBF\xBD\"");
}

}  // namespace

}  // namespace reclaim

#include "reclaim/system/cache.h"

#include <chrono>
#include <thread>

#include "gtest/gtest.h"
#include "reclaim/system/files.h"

namespace reclaim {
namespace {

namespace fs = std::filesystem;

class CacheTest : public testing::Test {
 protected:
  Cache::Place Place(uintmax_t limit = 1 << 20) const { return {folder_.path() / "cache", limit}; }
  fs::path FileOf(std::string_view key) const { return Place().folder / Fingerprint(key); }

  const TemporaryFolder folder_ = TemporaryFolder::Create().value();
};

TEST_F(CacheTest, GivesBackAnyBytesToALaterUser) {
  const std::string value("a\n\0b", 4);
  Cache(Place()).Put("key", value);
  EXPECT_EQ(Cache(Place()).Get("key"), value);
  EXPECT_EQ(Cache(Place()).Get("other"), std::nullopt);
}

TEST_F(CacheTest, MissesWhatIsDamagedOrInTheWrongPlace) {
  Cache cache(Place());
  cache.Put("key", "value");
  const std::string whole = ReadFile(FileOf("key")).value();
  for (const std::string& damaged : {std::string(), whole.substr(0, whole.size() - 1), whole + "x",
                                     whole.substr(0, whole.size() - 1) + "x"}) {
    ASSERT_TRUE(WriteFile(FileOf("key"), damaged).ok());
    EXPECT_EQ(cache.Get("key"), std::nullopt);
  }
  ASSERT_TRUE(WriteFile(FileOf("other"), whole).ok());
  EXPECT_EQ(cache.Get("other"), std::nullopt);
}

TEST_F(CacheTest, DropsWhatWasUsedLongestAgo) {
  const std::string large(400'000, 'x');
  {
    Cache cache(Place());
    int age = 3;
    for (const char* key : {"used", "old", "new"}) {
      cache.Put(key, large);
      fs::last_write_time(FileOf(key),
                          fs::file_time_type::clock::now() - std::chrono::hours(age--));
    }
    EXPECT_TRUE(cache.Get("used"));
  }
  EXPECT_TRUE(fs::exists(FileOf("used")));
  EXPECT_FALSE(fs::exists(FileOf("old")));
  EXPECT_TRUE(fs::exists(FileOf("new")));
}

TEST_F(CacheTest, KeepsNothingIfItIsOffOrCannotWrite) {
  Cache(Place(0)).Put("key", "value");
  EXPECT_FALSE(fs::exists(Place().folder));
  Cache nowhere({"/dev/null/cache", 1 << 20});
  nowhere.Put("key", "value");
  EXPECT_EQ(nowhere.Get("key"), std::nullopt);
}

TEST_F(CacheTest, AReaderSeesOneWriterOrAnotherWhole) {
  Cache(Place()).Put("key", std::string(100'000, 'a'));
  std::vector<std::jthread> users;
  for (const char letter : {'a', 'b', 'c'}) {
    users.emplace_back([this, letter] {
      for (int i = 0; i < 50; ++i) {
        Cache cache(Place());
        cache.Put("key", std::string(100'000, letter));
        const std::string value = cache.Get("key").value_or("?");
        EXPECT_TRUE(value == std::string(100'000, value[0]));
      }
    });
  }
}

}  // namespace
}  // namespace reclaim

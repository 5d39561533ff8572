#ifndef RECLAIM_SYSTEM_CACHE_H_
#define RECLAIM_SYSTEM_CACHE_H_

#include <atomic>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace reclaim {

// A short text that is different for different texts.
std::string Fingerprint(std::string_view text);

// A short text that changes when the file is written, replaced, made or removed.
std::string Stamp(const std::filesystem::path& path);

// RECLAIM_CACHE, or `reclaim` among the user's caches.
std::filesystem::path CacheFolder();

// Results that can be made again, each in a file. Any number of threads and processes may share
// one: an entry appears in one step, and one that is damaged or cannot be written is just missing.
class Cache {
 public:
  // With a limit of 0 it keeps nothing.
  struct Place {
    std::filesystem::path folder;
    uintmax_t limit_in_bytes = 0;
  };
  // As RECLAIM_CACHE and RECLAIM_CACHE_MB say.
  static absl::StatusOr<Place> UsersPlace();

  explicit Cache(Place place) : place_(std::move(place)) {}
  // If it has grown, the entries that were used longest ago go, down to the limit.
  ~Cache();

  bool is_on() const { return place_.limit_in_bytes > 0; }
  std::optional<std::string> Get(std::string_view key) const;
  void Put(std::string_view key, std::string_view value);

 private:
  const Place place_;
  std::atomic<bool> has_grown_ = false;
};

}  // namespace reclaim

#endif  // RECLAIM_SYSTEM_CACHE_H_

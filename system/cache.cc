#include "reclaim/system/cache.h"

#include <sys/stat.h>

#include <algorithm>
#include <functional>
#include <tuple>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "reclaim/system/files.h"

namespace reclaim {
namespace {

namespace fs = std::filesystem;

// What the smallest entry counts for. It bounds their number, and so the time that trimming takes.
constexpr uintmax_t kLeastBytes = 64 << 10;

std::string Seal(std::string_view key, std::string_view value) {
  return absl::StrCat(Fingerprint(absl::StrCat("of ", key)), " ", Fingerprint(value), "\n");
}

}  // namespace

std::string Fingerprint(std::string_view text) {
  return absl::StrCat(absl::Hex(std::hash<std::string_view>()(text)), "-", text.size());
}

std::string Stamp(const fs::path& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) return "absent";
  return absl::StrCat(status.st_ino, " ", status.st_size, " ", status.st_mtim.tv_sec, ".",
                      status.st_mtim.tv_nsec);
}

fs::path CacheFolder() {
  const std::string base =
      EnvironmentVariable("XDG_CACHE_HOME", EnvironmentVariable("HOME") + "/.cache");
  std::error_code ignored;
  return fs::absolute(EnvironmentVariable("RECLAIM_CACHE", base + "/reclaim"), ignored);
}

absl::StatusOr<Cache::Place> Cache::UsersPlace() {
  uint32_t megabytes = 0;
  if (!absl::SimpleAtoi(EnvironmentVariable("RECLAIM_CACHE_MB", "2048"), &megabytes))
    return absl::InvalidArgumentError(
        "error: RECLAIM_CACHE_MB needs a whole number; 0 turns the cache off");
  return Place{CacheFolder() / "objects", uintmax_t{megabytes} << 20};
}

std::optional<std::string> Cache::Get(std::string_view key) const {
  if (!is_on()) return std::nullopt;
  const fs::path path = place_.folder / Fingerprint(key);
  std::string entry = ReadFile(path, SIZE_MAX).value_or("");
  const size_t start = entry.find('\n') + 1;
  if (start == 0 || entry.substr(0, start) != Seal(key, std::string_view(entry).substr(start)))
    return std::nullopt;
  std::error_code ignored;
  fs::last_write_time(path, fs::file_time_type::clock::now(), ignored);
  entry.erase(0, start);
  return entry;
}

void Cache::Put(std::string_view key, std::string_view value) {
  if (!is_on() || value.size() > place_.limit_in_bytes) return;
  std::error_code ignored;
  fs::create_directories(place_.folder, ignored);
  WriteFile(place_.folder / Fingerprint(key), absl::StrCat(Seal(key, value), value)).IgnoreError();
  has_grown_ = true;
}

// What a killed process has half written goes in its turn.
Cache::~Cache() {
  if (!has_grown_) return;
  std::vector<std::tuple<fs::file_time_type, uintmax_t, fs::path>> entries;
  std::error_code error, ignored;
  for (fs::directory_iterator entry(place_.folder, error);
       !error && entry != fs::directory_iterator(); entry.increment(error)) {
    std::error_code gone;
    const uintmax_t size = std::max(entry->file_size(gone), kLeastBytes);
    if (!gone) entries.emplace_back(entry->last_write_time(ignored), size, entry->path());
  }
  std::ranges::sort(entries, std::greater());
  uintmax_t total = 0;
  for (const auto& [time, size, path] : entries) {
    total += size;
    if (total > place_.limit_in_bytes) fs::remove(path, ignored);
  }
}

}  // namespace reclaim

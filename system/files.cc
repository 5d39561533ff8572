#include "reclaim/system/files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <utility>

#include "absl/strings/str_cat.h"
#include "reclaim/base/text.h"
#include "reclaim/system/litter.h"

namespace reclaim {

namespace {

namespace fs = std::filesystem;

// Closes the file, and returns 0 or an error number.
int WriteAndClose(int file, std::string_view contents) {
  int error = 0;
  while (!contents.empty() && error == 0) {
    const ssize_t written = write(file, contents.data(), contents.size());
    if (written >= 0) contents.remove_prefix(written);
    if (written < 0 && errno != EINTR) error = errno;
  }
  return close(file) != 0 && error == 0 ? errno : error;
}

}  // namespace

absl::Status FileError(std::string_view verb, const fs::path& path, int error) {
  return absl::FailedPreconditionError(absl::StrCat("error: cannot ", verb, " ",
                                                    Quote(path.string()), ": ",
                                                    std::generic_category().message(error)));
}

absl::StatusOr<std::string> ReadFile(const fs::path& path, size_t max_bytes) {
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) return FileError("read", path, errno);
  std::string contents, chunk(1 << 16, '\0');
  if (struct stat status{}; fstat(file, &status) == 0)
    contents.reserve(std::min<size_t>(status.st_size, max_bytes));
  ssize_t count = 0;
  while (contents.size() <= max_bytes && (count = read(file, chunk.data(), chunk.size())) > 0)
    contents.append(chunk, 0, count);
  const int error = count < 0 ? errno : 0;
  close(file);
  if (count > 0) {
    return absl::FailedPreconditionError(absl::StrCat(
        "error: ", Quote(path.string()), " is larger than the limit of ", max_bytes >> 20, " MiB"));
  }
  if (error != 0) return FileError("read", path, error);
  return contents;
}

absl::Status WriteFile(const fs::path& path, std::string_view contents, bool executable) {
  std::error_code ignored;
  if (fs::exists(path, ignored) && !fs::is_regular_file(path, ignored)) {
    const int file = open(path.c_str(), O_WRONLY | O_CLOEXEC);
    const int error = file < 0 ? errno : WriteAndClose(file, contents);
    return error == 0 ? absl::OkStatus() : FileError("write", path, error);
  }
  // A link keeps pointing at the file.
  const fs::path target = fs::exists(path, ignored) ? fs::canonical(path, ignored) : path;
  const fs::path partial =
      target.parent_path() / absl::StrCat(".reclaim-", getpid(), "-", gettid());
  std::unique_lock lock(TheLitter().mutex);
  const int file =
      open(partial.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, executable ? 0777 : 0666);
  if (file < 0) return FileError("write", path, errno);
  TheLitter().paths.insert(partial);
  lock.unlock();
  int error = WriteAndClose(file, contents);
  if (error == 0 && rename(partial.c_str(), target.c_str()) != 0) error = errno;
  Discard(partial);
  return error == 0 ? absl::OkStatus() : FileError("write", path, error);
}

TemporaryFolder::TemporaryFolder(fs::path path) : path_(std::move(path)) {}
TemporaryFolder::TemporaryFolder(TemporaryFolder&& other) noexcept
    : path_(std::exchange(other.path_, {})) {}

TemporaryFolder::~TemporaryFolder() {
  if (!path_.empty()) Discard(path_);
}

fs::path FolderForTemporaries() {
  std::error_code ignored;
  return fs::absolute(EnvironmentVariable("TMPDIR", EnvironmentVariable("TEST_TMPDIR", "/tmp")),
                      ignored);
}

absl::StatusOr<TemporaryFolder> TemporaryFolder::Create() {
  const fs::path parent = FolderForTemporaries();
  std::string path = parent / "reclaim-XXXXXX";
  const std::lock_guard lock(TheLitter().mutex);
  if (mkdtemp(path.data()) == nullptr)
    return FileError("make a temporary folder in", parent, errno);
  TheLitter().paths.insert(path);
  return TemporaryFolder(path);
}

std::string EnvironmentVariable(const char* name, std::string_view otherwise) {
  const char* value = std::getenv(name);
  return value != nullptr && *value != '\0' ? value : std::string(otherwise);
}

}  // namespace reclaim

#include "reclaim/driver/system.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <set>
#include <thread>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "reclaim/base/status.h"
#include "reclaim/base/text.h"

namespace reclaim {
namespace {

namespace fs = std::filesystem;

// What an interrupt must not leave behind.
struct Litter {
  std::mutex mutex;
  std::set<fs::path> paths;
  std::set<pid_t> children;
};

Litter& TheLitter() {
  static Litter& litter = *new Litter;
  return litter;
}

void Discard(const fs::path& path) {
  const std::lock_guard lock(TheLitter().mutex);
  std::error_code ignored;
  fs::remove_all(path, ignored);
  TheLitter().paths.erase(path);
}

// With the mutex held. The user's own program gets `signal`, and tools are killed.
void Sweep(int signal) {
  for (const pid_t child : TheLitter().children) kill(child, child < 0 ? SIGKILL : signal);
  for (const pid_t child : TheLitter().children) {
    if (child < 0) waitpid(-child, nullptr, 0);
  }
  std::error_code ignored;
  for (const fs::path& path : TheLitter().paths) fs::remove_all(path, ignored);
}

absl::Status Failure(std::string_view verb, const fs::path& path, int error) {
  return absl::FailedPreconditionError(absl::StrCat("error: cannot ", verb, " ",
                                                    Quote(path.string()), ": ",
                                                    std::generic_category().message(error)));
}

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

std::vector<char*> Pointers(std::vector<std::string>& words) {
  std::vector<char*> pointers;
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  return pointers;
}

}  // namespace

absl::StatusOr<std::string> ReadFile(const fs::path& path, size_t max_bytes) {
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) return Failure("read", path, errno);
  std::string contents, chunk(1 << 16, '\0');
  ssize_t count = 0;
  while (contents.size() <= max_bytes && (count = read(file, chunk.data(), chunk.size())) > 0)
    contents.append(chunk, 0, count);
  const int error = count < 0 ? errno : 0;
  close(file);
  if (count > 0) {
    return absl::FailedPreconditionError(absl::StrCat(
        "error: ", Quote(path.string()), " is larger than the limit of ", max_bytes >> 20, " MiB"));
  }
  if (error != 0) return Failure("read", path, error);
  return contents;
}

absl::Status WriteFile(const fs::path& path, std::string_view contents, bool executable) {
  std::error_code ignored;
  if (fs::exists(path, ignored) && !fs::is_regular_file(path, ignored)) {
    const int file = open(path.c_str(), O_WRONLY | O_CLOEXEC);
    const int error = file < 0 ? errno : WriteAndClose(file, contents);
    return error == 0 ? absl::OkStatus() : Failure("write", path, error);
  }
  // A link keeps pointing at the file.
  const fs::path target = fs::exists(path, ignored) ? fs::canonical(path, ignored) : path;
  const fs::path partial =
      target.parent_path() / absl::StrCat(".reclaim-", getpid(), "-", gettid());
  std::unique_lock lock(TheLitter().mutex);
  const int file =
      open(partial.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, executable ? 0777 : 0666);
  if (file < 0) return Failure("write", path, errno);
  TheLitter().paths.insert(partial);
  lock.unlock();
  int error = WriteAndClose(file, contents);
  if (error == 0 && rename(partial.c_str(), target.c_str()) != 0) error = errno;
  Discard(partial);
  return error == 0 ? absl::OkStatus() : Failure("write", path, error);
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
  if (mkdtemp(path.data()) == nullptr) return Failure("make a temporary folder in", parent, errno);
  TheLitter().paths.insert(path);
  return TemporaryFolder(path);
}

absl::StatusOr<ProcessResult> RunProcess(const Process& process) {
  std::vector<std::string> words = process.words, environment = process.environment;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view name(*entry, strcspn(*entry, "=") + 1);
    if (std::ranges::none_of(process.environment,
                             [&](const std::string& set) { return set.starts_with(name); }))
      environment.emplace_back(*entry);
  }
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  constexpr int kCreate = O_WRONLY | O_CREAT | O_TRUNC | O_APPEND;
  if (!process.output.empty())
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, process.output.c_str(), kCreate,
                                     0666);
  if (!process.errors.empty())
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, process.errors.c_str(), kCreate,
                                     0666);
  if (process.output_to_errors)
    posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
  if (!process.folder.empty())
    posix_spawn_file_actions_addchdir_np(&actions, process.folder.c_str());
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t none;
  sigemptyset(&none);
  posix_spawnattr_setsigmask(&attributes, &none);
  // A tool that writes only to files gets a group of its own, so that its children can be ended
  // too.
  const bool is_tool = !process.output.empty();
  if (is_tool) posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawnattr_setflags(&attributes,
                           POSIX_SPAWN_SETSIGMASK | (is_tool ? POSIX_SPAWN_SETPGROUP : 0));

  pid_t child = 0;
  std::unique_lock lock(TheLitter().mutex);
  const int error = posix_spawnp(&child, words[0].c_str(), &actions, &attributes,
                                 Pointers(words).data(), Pointers(environment).data());
  posix_spawn_file_actions_destroy(&actions);
  posix_spawnattr_destroy(&attributes);
  if (error != 0) return Failure("run", words[0], error);
  TheLitter().children.insert(is_tool ? -child : child);
  lock.unlock();

  int status = 0;
  rusage usage{};
  while (wait4(child, &status, 0, &usage) < 0 && errno == EINTR) {
  }
  lock.lock();
  TheLitter().children.erase(is_tool ? -child : child);
  const auto seconds = [](timeval time) {
    return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_usec) / 1e6;
  };
  return ProcessResult{WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status),
                       seconds(usage.ru_utime) + seconds(usage.ru_stime), usage.ru_maxrss};
}

absl::StatusOr<Captured> Capture(Process process) {
  RECLAIM_ASSIGN_OR_RETURN(const TemporaryFolder folder, TemporaryFolder::Create());
  process.output = folder.path() / "output";
  process.errors = folder.path() / "errors";
  RECLAIM_ASSIGN_OR_RETURN(const ProcessResult result, RunProcess(process));
  RECLAIM_ASSIGN_OR_RETURN(std::string output, ReadFile(process.output));
  RECLAIM_ASSIGN_OR_RETURN(std::string errors, ReadFile(process.errors));
  return Captured{result.status, std::move(output), std::move(errors)};
}

std::vector<std::string> SplitWords(std::string_view text) {
  std::vector<std::string> words;
  bool in_word = false;
  char quote = 0;
  for (const char c : text) {
    if (quote == 0 && absl::ascii_isspace(c)) {
      in_word = false;
      continue;
    }
    if (!std::exchange(in_word, true)) words.emplace_back();
    if (c == quote || (quote == 0 && (c == '"' || c == '\''))) {
      quote = c == quote ? '\0' : c;
    } else {
      words.back() += c;
    }
  }
  return words;
}

std::string EnvironmentVariable(const char* name, std::string_view otherwise) {
  const char* value = std::getenv(name);
  return value != nullptr && *value != '\0' ? value : std::string(otherwise);
}

void CleanUpOnInterrupt() {
  // A file that grows too large is then an error of `write`.
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGXFSZ);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  sigemptyset(&signals);
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction inherited{};
    if (sigaction(number, nullptr, &inherited) == 0 && inherited.sa_handler != SIG_IGN)
      sigaddset(&signals, number);
  }
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  std::thread([signals] {
    int number = 0;
    sigwait(&signals, &number);
    // Held to the end, so that nothing new is made.
    TheLitter().mutex.lock();
    Sweep(number);
    pthread_sigmask(SIG_UNBLOCK, &signals, nullptr);
    _exit(raise(number) + 128 + number);
  }).detach();
}

void CleanUpAfterCrash() {
  if (TheLitter().mutex.try_lock()) Sweep(SIGTERM);
}

}  // namespace reclaim

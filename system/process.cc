#include "reclaim/system/process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "reclaim/base/status.h"
#include "reclaim/system/files.h"
#include "reclaim/system/litter.h"

namespace reclaim {

namespace {

std::vector<char*> Pointers(std::vector<std::string>& words) {
  std::vector<char*> pointers;
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  return pointers;
}

}  // namespace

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
  if (error != 0) return FileError("run", words[0], error);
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

std::filesystem::path FindProgram(const std::string& word) {
  if (absl::StrContains(word, '/')) return word;
  const std::string folders = EnvironmentVariable("PATH");
  for (const std::string_view folder : absl::StrSplit(folders, ':')) {
    std::filesystem::path path = std::filesystem::path(folder) / word;
    if (access(path.c_str(), X_OK) == 0) return path;
  }
  return word;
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

}  // namespace reclaim

#include "reclaim/system/litter.h"

#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <thread>

namespace reclaim {

namespace {

namespace fs = std::filesystem;

// With the mutex held. The user's own program gets `signal`, and tools are killed.
void Sweep(int signal) {
  for (const pid_t child : TheLitter().children) kill(child, child < 0 ? SIGKILL : signal);
  for (const pid_t child : TheLitter().children) {
    if (child < 0) waitpid(-child, nullptr, 0);
  }
  std::error_code ignored;
  for (const fs::path& path : TheLitter().paths) fs::remove_all(path, ignored);
}

}  // namespace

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

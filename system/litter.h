#ifndef RECLAIM_SYSTEM_LITTER_H_
#define RECLAIM_SYSTEM_LITTER_H_

#include <sys/types.h>

#include <filesystem>
#include <mutex>
#include <set>

namespace reclaim {

// What an interrupt must not leave behind.
struct Litter {
  std::mutex mutex;
  std::set<std::filesystem::path> paths;
  // A negative number stands for a group of processes.
  std::set<pid_t> children;
};

Litter& TheLitter();

// Removes a file or a folder, and takes it off the list.
void Discard(const std::filesystem::path& path);

// From now on, an interrupt ends the running children and removes temporary files first. Call it
// before any thread starts.
void CleanUpOnInterrupt();
// Does the same for a process that is about to die, as far as it still can.
void CleanUpAfterCrash();

}  // namespace reclaim

#endif  // RECLAIM_SYSTEM_LITTER_H_

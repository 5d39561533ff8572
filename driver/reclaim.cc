#include <malloc.h>
#include <unistd.h>

#include <filesystem>
#include <iostream>
#include <string>
#include <vector>

#include "reclaim/driver/command_table.h"
#include "reclaim/pipeline/faults.h"
#include "reclaim/system/files.h"
#include "reclaim/system/litter.h"

int main(int argc, char** argv) {
#ifdef M_MXFAST
  // glibc merges these small blocks late and all at once, when they have left the cache.
  mallopt(M_MXFAST, 0);
#endif
  reclaim::CleanUpOnInterrupt();
  reclaim::ReportCrashes();
  // `bazel run` starts us in its own folder, and says where the user stands.
  if (const std::string folder = reclaim::EnvironmentVariable("BUILD_WORKING_DIRECTORY");
      !folder.empty()) {
    std::error_code ignored;
    std::filesystem::current_path(folder, ignored);
  }
  std::ios::sync_with_stdio(false);
  return reclaim::RunDriver(std::vector<std::string>(argv + 1, argv + argc),
                            {std::cin, std::cout, std::cerr, isatty(STDERR_FILENO) != 0});
}

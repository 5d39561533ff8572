// Rewrites testdata/golden in the source tree. It writes nothing unless every program compiles and
// passes the ownership check.

#include <filesystem>
#include <iostream>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "reclaim/base/status.h"
#include "reclaim/system/files.h"
#include "reclaim/testdata/golden.h"

namespace reclaim {
namespace {

absl::Status Update() {
  const std::string root = EnvironmentVariable("BUILD_WORKSPACE_DIRECTORY");
  if (root.empty()) return absl::FailedPreconditionError("start this with `bazel run`");
  std::filesystem::current_path(root);
  std::vector<GoldenFile> files;
  for (const std::string& program : GoldenPrograms()) {
    RECLAIM_ASSIGN_OR_RETURN(const std::vector<GoldenFile> made, MakeGoldenFiles(program));
    files.insert(files.end(), made.begin(), made.end());
  }
  for (const GoldenFile& file : files) {
    if (ReadFile(file.path).value_or("") != file.text) std::cout << file.path << "\n";
  }
  std::filesystem::remove_all(kGoldenFolder);
  for (const GoldenFile& file : files) {
    std::filesystem::create_directories(std::filesystem::path(file.path).parent_path());
    RECLAIM_RETURN_IF_ERROR(WriteFile(file.path, file.text));
  }
  return absl::OkStatus();
}

}  // namespace
}  // namespace reclaim

int main() {
  const absl::Status status = reclaim::Update();
  if (!status.ok()) std::cerr << status.message() << "\n";
  return status.ok() ? 0 : 1;
}

// The entry point for libFuzzer. The environment variable PARSER says which parser gets the input.
#include <cstdint>
#include <cstdlib>
#include <iostream>
#include <string>
#include <string_view>

#include "reclaim/tools/fuzz/any_input.h"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer fixes the name.
extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  static const char* const parser = std::getenv("PARSER");
  const absl::Status status =
      reclaim::TryAnyInput(parser == nullptr ? "rir" : parser, std::string_view(data, size));
  if (status.ok()) return 0;
  std::cerr << status.message() << "\n";
  std::abort();
}

#include "reclaim/system/console.h"

#include "absl/strings/str_format.h"

namespace reclaim {
namespace {

constexpr std::string_view kClearLine = "\r\033[K";

}  // namespace

void Console::SayTime(double seconds, std::string_view step) const {
  if (shows_times) err << absl::StrFormat("%10.3f ms  %s\n", seconds * 1e3, step);
}

Progress::Progress(const Console& console, std::string_view step) : console_(console), step_(step) {
  if (console_.is_terminal) console_.err << step << "..." << std::flush;
}

Progress::~Progress() {
  if (console_.is_terminal) console_.err << kClearLine << std::flush;
  console_.SayTime(std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count(),
                   step_);
}

void Progress::Show(std::string_view detail) const {
  if (console_.is_terminal) console_.err << kClearLine << step_ << ": " << detail << std::flush;
}

}  // namespace reclaim

#ifndef RECLAIM_SYSTEM_CONSOLE_H_
#define RECLAIM_SYSTEM_CONSOLE_H_

#include <istream>
#include <ostream>
#include <string_view>

namespace reclaim {

// Where a command reads and writes, so that tests can run it in their own process.
struct Console {
  std::istream& in;
  std::ostream& out;
  std::ostream& err;
  // Someone watches `err`.
  bool is_terminal = false;
};

// Names a long step on a terminal, for as long as it lasts.
class Progress {
 public:
  Progress(const Console& console, std::string_view step) : console_(console) {
    if (console_.is_terminal) console_.err << step << "..." << std::flush;
  }
  Progress(const Progress&) = delete;
  ~Progress() {
    if (console_.is_terminal) console_.err << "\r\033[K" << std::flush;
  }

 private:
  const Console& console_;
};

}  // namespace reclaim

#endif  // RECLAIM_SYSTEM_CONSOLE_H_

#ifndef RECLAIM_SYSTEM_CONSOLE_H_
#define RECLAIM_SYSTEM_CONSOLE_H_

#include <chrono>
#include <istream>
#include <ostream>
#include <string>
#include <string_view>

namespace reclaim {

// Where a command reads and writes, so that tests can run it in their own process.
struct Console {
  std::istream& in;
  std::ostream& out;
  std::ostream& err;
  // Someone watches `err`.
  bool is_terminal = false;
  bool shows_times = false;

  void SayTime(double seconds, std::string_view step) const;
};

// Names a long step on a terminal for as long as it lasts, and then says its time if that is
// wanted.
class Progress {
 public:
  Progress(const Console& console, std::string_view step);
  Progress(const Progress&) = delete;
  ~Progress();

  // How far it has come.
  void Show(std::string_view detail) const;

 private:
  const Console& console_;
  const std::string step_;
  const std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace reclaim

#endif  // RECLAIM_SYSTEM_CONSOLE_H_

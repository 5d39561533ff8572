#ifndef RECLAIM_SYSTEM_COMMAND_LINE_H_
#define RECLAIM_SYSTEM_COMMAND_LINE_H_

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"

namespace reclaim {

struct Flag {
  // With its dashes.
  std::string_view name;
  // What its value is called in the help. Empty for a switch.
  std::string_view value;
  std::string_view help;
};

// The command line of one command. A value follows its flag after `=` or as the next word.
class CommandLine {
 public:
  static absl::StatusOr<CommandLine> Parse(absl::Span<const std::string> words,
                                           absl::Span<const Flag> flags);
  static std::string Help(absl::Span<const Flag> flags);

  bool Has(std::string_view flag) const { return values_.contains(flag); }
  // The last value given.
  std::string Value(std::string_view flag, std::string_view otherwise = "") const;
  std::vector<std::string> Values(std::string_view flag) const;
  // All values, split at commas.
  std::vector<std::string> List(std::string_view flag) const;

  std::vector<std::string> files;
  // What follows `--`.
  std::vector<std::string> arguments;

 private:
  std::map<std::string, std::vector<std::string>, std::less<>> values_;
};

// An InvalidArgument status that reads "error: `message`".
absl::Status UsageError(std::string_view message);

// What --jobs says, or the number of cores.
absl::StatusOr<int> Jobs(const CommandLine& line);

}  // namespace reclaim

#endif  // RECLAIM_SYSTEM_COMMAND_LINE_H_

#include "reclaim/system/command_line.h"

#include <algorithm>
#include <thread>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "reclaim/base/text.h"

namespace reclaim {
absl::StatusOr<int> Jobs(const CommandLine& line) {
  int jobs = std::max<int>(std::thread::hardware_concurrency(), 1);
  if (!line.Has("--jobs") ||
      (absl::SimpleAtoi(line.Value("--jobs"), &jobs) && jobs >= 1 && jobs <= 1024))
    return jobs;
  return UsageError("`--jobs` needs a number from 1 to 1024");
}

absl::Status UsageError(std::string_view message) {
  return absl::InvalidArgumentError(absl::StrCat("error: ", message));
}

absl::StatusOr<CommandLine> CommandLine::Parse(absl::Span<const std::string> words,
                                               absl::Span<const Flag> flags) {
  CommandLine line;
  for (size_t i = 0; i < words.size(); ++i) {
    const std::string& word = words[i];
    if (word == "--") {
      line.arguments.assign(words.begin() + i + 1, words.end());
      break;
    }
    if (word.size() < 2 || word[0] != '-') {
      line.files.push_back(word);
      continue;
    }
    const size_t equals = word.find('=');
    const std::string name = word.substr(0, equals);
    const auto* flag = std::ranges::find(flags, name, &Flag::name);
    if (flag == flags.end())
      return UsageError(absl::StrCat("unknown flag ", Quote(name, '`'), "; see --help"));
    std::string& value = line.values_[name].emplace_back();
    if (flag->value.empty()) {
      if (equals != std::string::npos)
        return UsageError(absl::StrCat("`", name, "` takes no value"));
    } else if (equals != std::string::npos) {
      value = word.substr(equals + 1);
    } else if (++i < words.size()) {
      value = words[i];
    } else {
      return UsageError(absl::StrCat("`", name, "` needs a value"));
    }
  }
  return line;
}

std::string CommandLine::Help(absl::Span<const Flag> flags) {
  std::string help;
  for (const Flag& flag : flags) {
    const char* joint = flag.value.empty() ? "" : flag.name.size() == 2 ? " " : "=";
    absl::StrAppendFormat(&help, "  %-24s %s\n", absl::StrCat(flag.name, joint, flag.value),
                          flag.help);
  }
  return help;
}

std::vector<std::string> CommandLine::Values(std::string_view flag) const {
  return Has(flag) ? values_.find(flag)->second : std::vector<std::string>();
}

std::string CommandLine::Value(std::string_view flag, std::string_view otherwise) const {
  return Has(flag) ? Values(flag).back() : std::string(otherwise);
}

std::vector<std::string> CommandLine::List(std::string_view flag) const {
  return absl::StrSplit(absl::StrJoin(Values(flag), ","), ',', absl::SkipEmpty());
}

}  // namespace reclaim

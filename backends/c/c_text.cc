#include "reclaim/backends/c/c_text.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"

namespace reclaim::c {

std::string Literal(std::string_view text) {
  std::string literal = "\"";
  for (const char c : text) {
    // A question mark could start a trigraph.
    if (absl::ascii_isprint(c) && c != '"' && c != '\\' && c != '?') {
      literal += c;
    } else {
      absl::StrAppendFormat(&literal, "\\%03o", static_cast<unsigned char>(c));
    }
  }
  return literal + '"';
}

void ForEachIdentifier(std::string_view code, absl::FunctionRef<void(std::string_view)> visit) {
  const auto is_in_word = [&](size_t at) {
    return at < code.size() && (absl::ascii_isalnum(code[at]) || code[at] == '_');
  };
  for (size_t at = 0; at < code.size();) {
    const size_t start = at++;
    if (code[start] == '"') at = std::min(code.find('"', at), code.size()) + 1;
    if (!is_in_word(start)) continue;
    while (is_in_word(at)) ++at;
    if (!absl::ascii_isdigit(code[start])) visit(code.substr(start, at - start));
  }
}

std::string Renamed(std::string_view code,
                    absl::FunctionRef<std::string(std::string_view)> replacement) {
  std::string renamed;
  size_t copied = 0;
  ForEachIdentifier(code, [&](std::string_view name) {
    const std::string other = replacement(name);
    if (other.empty()) return;
    const size_t start = name.begin() - code.begin();
    renamed.append(code, copied, start - copied).append(other);
    copied = start + name.size();
  });
  return renamed.append(code, copied);
}

// FNV-1a.
uint32_t StableHash(std::string_view text) {
  uint64_t hash = 0xcbf29ce484222325;
  for (const char c : text) hash = (hash ^ static_cast<unsigned char>(c)) * 0x100000001b3;
  return static_cast<uint32_t>(hash ^ hash >> 32);
}

}  // namespace reclaim::c

#ifndef RECLAIM_BASE_TEXT_H_
#define RECLAIM_BASE_TEXT_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace reclaim {

inline bool IsUnicodeScalar(uint64_t code) {
  return code <= 0x10FFFF && (code < 0xD800 || code > 0xDFFF);
}

void AppendUtf8(char32_t code, std::string& out);

// Removes one well-formed character from the front of `text`.
std::optional<char32_t> ConsumeUtf8(std::string_view& text);

std::string_view WithoutByteOrderMark(std::string_view text);

// `text` between two `quote`s, with escapes for them, for control characters, and for bytes that
// are not UTF-8.
std::string Quote(std::string_view text, char quote = '"');

// `text` as a JSON string. Bytes that are not UTF-8 become U+FFFD.
std::string QuoteJson(std::string_view text);

// Whether `name` is letters, digits and underscores, and starts with no digit.
bool IsIdentifier(std::string_view name);

// "1 value", "2 values".
std::string Plural(size_t count, std::string_view noun);

}  // namespace reclaim

#endif  // RECLAIM_BASE_TEXT_H_

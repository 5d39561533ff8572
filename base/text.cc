#include "reclaim/base/text.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"

namespace reclaim {

void AppendUtf8(char32_t code, std::string& out) {
  if (code < 0x80) {
    out += static_cast<char>(code);
    return;
  }
  const int trailing = code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  out += static_cast<char>((0xFF80 >> trailing) | (code >> (6 * trailing)));
  for (int i = trailing - 1; i >= 0; --i) out += static_cast<char>(0x80 | ((code >> (6 * i)) & 63));
}

std::optional<char32_t> ConsumeUtf8(std::string_view& text) {
  if (text.empty()) return std::nullopt;
  const auto lead = static_cast<unsigned char>(text[0]);
  const size_t length = lead < 0x80 ? 1 : lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
  if (length > text.size()) return std::nullopt;
  char32_t code = length == 1 ? lead : lead & (0x7F >> length);
  for (size_t i = 1; i < length; ++i) code = code << 6 | (text[i] & 63);
  // Encoding again exposes overlong forms and stray bytes at once.
  std::string encoded;
  AppendUtf8(code, encoded);
  if (!IsUnicodeScalar(code) || encoded != text.substr(0, length)) return std::nullopt;
  text.remove_prefix(length);
  return code;
}

std::string_view WithoutByteOrderMark(std::string_view text) {
  return absl::StripPrefix(text, "\xEF\xBB\xBF");
}

std::string Quote(std::string_view text, char quote) {
  std::string out(1, quote);
  while (!text.empty()) {
    const auto byte = static_cast<unsigned char>(text[0]);
    if (text[0] == quote || byte == '\\') {
      out += {'\\', text[0]};
    } else if (byte == '\n' || byte == '\t') {
      out += byte == '\n' ? "\\n" : "\\t";
    } else if (auto code = absl::ascii_iscntrl(byte) ? std::nullopt : ConsumeUtf8(text)) {
      AppendUtf8(*code, out);
      continue;
    } else {
      absl::StrAppend(&out, "\\x", absl::Hex(byte, absl::kZeroPad2));
    }
    text.remove_prefix(1);
  }
  return out + quote;
}

std::string QuoteJson(std::string_view text) {
  std::string out = "\"";
  while (!text.empty()) {
    const std::optional<char32_t> code = ConsumeUtf8(text);
    if (!code) text.remove_prefix(1);
    if (code == U'"' || code == U'\\') out += '\\';
    if (code && *code < 0x20) {
      absl::StrAppend(&out, "\\u", absl::Hex(static_cast<uint32_t>(*code), absl::kZeroPad4));
    } else {
      AppendUtf8(code.value_or(0xFFFD), out);
    }
  }
  return out + '"';
}

bool IsIdentifier(std::string_view name) {
  return !name.empty() && !absl::ascii_isdigit(name[0]) &&
         std::all_of(name.begin(), name.end(),
                     [](char c) { return absl::ascii_isalnum(c) || c == '_'; });
}

std::string Plural(size_t count, std::string_view noun) {
  return absl::StrCat(count, " ", noun, count == 1 ? "" : "s");
}

}  // namespace reclaim

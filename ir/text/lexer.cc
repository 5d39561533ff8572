#include "reclaim/ir/text/lexer.h"

#include <charconv>
#include <optional>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "re2/re2.h"
#include "reclaim/base/text.h"

namespace reclaim {
namespace {

bool IsWordByte(char c) { return absl::ascii_isalnum(c) || c == '_' || (c & 0x80) != 0; }

std::optional<uint32_t> ParseHex(std::string_view digits) {
  uint32_t value = 0;
  const auto [end, error] =
      std::from_chars(digits.data(), digits.data() + digits.size(), value, 16);
  return error == std::errc() && end == digits.data() + digits.size() ? std::optional(value)
                                                                      : std::nullopt;
}

// Decodes the escape whose backslash has just been removed from `rest`.
bool ConsumeEscape(std::string_view& rest, std::string& out) {
  constexpr std::string_view kWritten = "nrt0\\\"'`";
  constexpr std::string_view kMeant("\n\r\t\0\\\"'`", kWritten.size());
  if (rest.empty()) return false;
  size_t length = 1;
  if (const size_t i = kWritten.find(rest[0]); i != std::string_view::npos) {
    out += kMeant[i];
  } else if (rest[0] == 'x' && rest.size() >= 3 && ParseHex(rest.substr(1, 2))) {
    out += static_cast<char>(*ParseHex(rest.substr(1, 2)));
    length = 3;
  } else if (const size_t close = rest.substr(0, 9).find('}');
             absl::StartsWith(rest, "u{") && close != std::string_view::npos) {
    const std::optional<uint32_t> code = ParseHex(rest.substr(2, close - 2));
    if (!code || !IsUnicodeScalar(*code)) return false;
    AppendUtf8(*code, out);
    length = close + 1;
  } else {
    return false;
  }
  rest.remove_prefix(length);
  return true;
}

// Decodes the quoted text at the front of `rest`. Returns what is wrong with it, if anything.
std::string_view ConsumeQuoted(std::string_view& rest, std::string& out) {
  const char quote = rest[0];
  rest.remove_prefix(1);
  while (!rest.empty() && rest[0] != '\n') {
    if (absl::ConsumePrefix(&rest, {&quote, 1})) return "";
    if (absl::ConsumePrefix(&rest, "\\")) {
      if (!ConsumeEscape(rest, out)) return "this text has an unknown escape";
    } else if (const std::optional<char32_t> code = ConsumeUtf8(rest)) {
      AppendUtf8(*code, out);
    } else {
      return "this text is not UTF-8; save the file as UTF-8";
    }
  }
  return "this text has no closing quote on its line";
}

class Lexer {
 public:
  Lexer(const Sources& sources, uint32_t file,
        absl::FunctionRef<uint32_t(const std::string&)> file_named)
      : sources_(sources), file_named_(file_named), rest_(sources.text(file)), at_{file, 1, 1} {}

  absl::StatusOr<Tokens> Run() {
    if (absl::StartsWith(rest_, "\xFF\xFE") || absl::StartsWith(rest_, "\xFE\xFF")) {
      return sources_.Error(at_, "the file is UTF-16; save it as UTF-8");
    }
    constexpr int kMaxBrackets = 1'000'000;
    Tokens tokens;
    int open_brackets = 0;
    for (uint32_t last_line = 0;; last_line = at_.line) {
      for (SkipBlanks(); At(0) == '#' && at_.line != last_line; SkipBlanks()) {
        if (!ReadDirective())
          return sources_.Error(at_,
                                "expected `#line LINE[:COLUMN] [\"FILE\"]` or `#line default`");
      }
      Token& token =
          tokens[tokens.Add({TokenKind::kEnd, at_.line != last_line, at_, Origin(), ""})];
      if (rest_.empty()) return tokens;
      const size_t length = Measure(token.kind);
      if (!error_.empty()) return sources_.Error(at_, error_);
      token.spelling = rest_.substr(0, length);
      if (token.Is(")") || token.Is("]") || token.Is("}")) --open_brackets;
      if ((token.Is("(") || token.Is("[") || token.Is("{")) && ++open_brackets > kMaxBrackets)
        return sources_.Error(at_, "brackets nest more than a million deep");
      Advance(length);
    }
  }

 private:
  char At(size_t i) const { return i < rest_.size() ? rest_[i] : '\0'; }

  void Advance(size_t length) {
    for (char byte : rest_.substr(0, length)) at_.column += (byte & 0xC0) != 0x80 ? 1 : 0;
    rest_.remove_prefix(length);
  }

  void SkipBlanks() {
    while (true) {
      if (absl::ConsumePrefix(&rest_, "\n")) {
        ++at_.line;
        at_.column = 1;
      } else if (At(0) == ' ' || At(0) == '\t' || At(0) == '\f') {
        Advance(1);
      } else if (absl::StartsWith(rest_, kNoBreakSpace)) {
        Advance(kNoBreakSpace.size());
      } else if (absl::StartsWith(rest_, "//")) {
        Advance(std::min(rest_.find('\n'), rest_.size()));
      } else {
        return;
      }
    }
  }

  bool ReadDirective() {
    static constexpr LazyRE2 kDirective = {
        R"re(#line[ \t]+(?:default|([1-9]\d{0,8})(?::([1-9]\d{0,8}))?(?:[ \t]+("(?:[^"\\]|\\.)+"))?)[ \t]*(?://.*)?)re"};
    const std::string_view line = rest_.substr(0, rest_.find('\n'));
    std::optional<uint32_t> number, column;
    std::string_view quoted;
    if (!RE2::FullMatch(line, *kDirective, &number, &column, &quoted)) return false;
    uint32_t file = stated_.known() ? stated_.file : at_.file;
    if (std::string path; !quoted.empty()) {
      if (!ConsumeQuoted(quoted, path).empty()) return false;
      file = file_named_(path);
    }
    stated_ = {file, number.value_or(0), column.value_or(0)};
    stated_for_line_ = at_.line + 1;
    Advance(line.size());
    return true;
  }

  // With a column, a directive holds for all that follows. Without one the lines count on, as in C.
  Location Origin() const {
    if (!stated_.known()) return at_;
    if (stated_.column != 0) return stated_;
    return {stated_.file, stated_.line + (at_.line - stated_for_line_), at_.column};
  }

  size_t MeasureNumber(TokenKind& kind) const {
    kind = TokenKind::kInteger;
    const bool is_hex = At(1) == 'x';
    size_t length = 0;
    for (;; ++length) {
      const char c = At(length);
      const bool exponent = !is_hex && absl::ascii_tolower(c) == 'e';
      if (exponent || (c == '.' && absl::ascii_isdigit(At(length + 1)))) {
        kind = TokenKind::kFloat;
        if (exponent && (At(length + 1) == '-' || At(length + 1) == '+')) ++length;
      } else if (!absl::ascii_isalnum(c) && c != '_') {
        return length;
      }
    }
  }

  size_t Measure(TokenKind& kind) {
    const char first = rest_[0];
    std::string_view after = rest_;
    if (absl::ascii_isdigit(first)) return MeasureNumber(kind);
    if (IsWordByte(first)) {
      kind = TokenKind::kWord;
      while (!after.empty() && IsWordByte(after[0]) && !absl::StartsWith(after, kNoBreakSpace)) {
        if (ConsumeUtf8(after)) continue;
        error_ = "this name is not UTF-8; save the file as UTF-8";
        break;
      }
      return rest_.size() - after.size();
    }
    if (first == '"' || first == '\'' || first == '`') {
      kind = first == '"'   ? TokenKind::kString
             : first == '`' ? TokenKind::kQuotedName
                            : TokenKind::kChar;
      std::string text;
      error_ = ConsumeQuoted(after, text);
      return rest_.size() - after.size();
    }
    kind = TokenKind::kSymbol;
    for (std::string_view pair : {"->", "=>", "==", "!=", "<=", "<<", "&&", "||", "..", "++"}) {
      if (absl::StartsWith(rest_, pair)) return 2;
    }
    if (!absl::StrContains("(){}[]<>,:;.=+-*/%^&|!@", first)) {
      error_ = absl::StrCat("unexpected character ", Quote({&first, 1}, '\''));
    }
    return 1;
  }

  static constexpr std::string_view kNoBreakSpace = "\xC2\xA0";

  const Sources& sources_;
  absl::FunctionRef<uint32_t(const std::string&)> file_named_;
  std::string_view rest_;
  Location at_;
  // By the last `#line`.
  Location stated_;
  uint32_t stated_for_line_ = 0;
  std::string error_;
};

}  // namespace

std::string Token::Text() const {
  if (kind != TokenKind::kString && kind != TokenKind::kChar && kind != TokenKind::kQuotedName) {
    return std::string(spelling);
  }
  std::string text;
  std::string_view rest = spelling;
  ConsumeQuoted(rest, text);
  return text;
}

absl::StatusOr<Tokens> Tokenize(const Sources& sources, uint32_t file,
                                absl::FunctionRef<uint32_t(const std::string&)> file_named) {
  return Lexer(sources, file, file_named).Run();
}

}  // namespace reclaim

#ifndef RECLAIM_IR_TEXT_LEXER_H_
#define RECLAIM_IR_TEXT_LEXER_H_

#include <cstdint>
#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "reclaim/base/id.h"
#include "reclaim/base/stable_vector.h"
#include "reclaim/ir/diagnostic.h"

namespace reclaim {

enum class TokenKind : uint8_t {
  kEnd,
  kWord,        // A bare identifier, which may be a keyword.
  kQuotedName,  // Between backticks, so never a keyword.
  kInteger,
  kFloat,
  kString,
  kChar,
  kSymbol,
};

struct Token {
  TokenKind kind;
  bool starts_line;
  Location location;
  // What `#line` says that it stands for; otherwise `location`.
  Location origin;
  // As written, quotes and escapes included.
  std::string_view spelling;

  bool is_name() const { return kind == TokenKind::kWord || kind == TokenKind::kQuotedName; }
  // Whether this is the keyword or symbol `text`.
  bool Is(std::string_view text) const { return spelling == text; }
  // The spelling without quotes or escapes.
  std::string Text() const;
};

using TokenId = Id<struct TokenTag>;
using Tokens = StableVector<TokenId, Token>;

// The tokens of one of `sources`, ending with kEnd. Each `>` is a token of its own. `file_named`
// gives the number of a file that a `#line` names.
absl::StatusOr<Tokens> Tokenize(const Sources& sources, uint32_t file,
                                absl::FunctionRef<uint32_t(const std::string&)> file_named);

}  // namespace reclaim

#endif  // RECLAIM_IR_TEXT_LEXER_H_

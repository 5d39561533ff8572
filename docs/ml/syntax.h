#ifndef RECLAIM_DOCS_ML_SYNTAX_H_
#define RECLAIM_DOCS_ML_SYNTAX_H_

#include <string>
#include <string_view>
#include <vector>

namespace reclaim {

// Patterns and types are written with the same nodes as expressions.
struct MlNode {
  enum Kind {
    kLiteral,    // `text` is as .rir spells it.
    kName,       // Also `_`, and a type variable.
    kConstruct,  // Of `text`. Tuples are "*", lists "[]" and "::", and function types "->".
    kApply,      // The function, and its arguments.
    kFunction,   // The parameters, and the body.
    kLet,        // Patterns and values in turn, and the body. `text` is "rec" or empty.
    kSequence,
    kMatch,  // The value, then patterns and results in turn.
    kTry,    // The same.
    kType,   // The new type, then its constructors. An exception adds one to `exn`.
  };
  Kind kind = kLiteral;
  int line = 0, column = 0;
  std::string text;
  std::vector<MlNode> items;
  int height = 0;
};

struct MlError {
  int line, column;
  std::string message;
};

// Bounds each recursion of the front end.
inline constexpr int kMaxMlDepth = 200;

// The declarations of a program; a `let` among them has no body. Throws an `MlError`.
std::vector<MlNode> ParseMl(std::string_view text);
MlNode ParseMlType(std::string_view text);

// The fields of a constructor that has `arity` of them, where several are written as a tuple.
std::vector<const MlNode*> FieldsOf(const MlNode& construct, size_t arity);

}  // namespace reclaim

#endif  // RECLAIM_DOCS_ML_SYNTAX_H_

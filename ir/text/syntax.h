#ifndef RECLAIM_IR_TEXT_SYNTAX_H_
#define RECLAIM_IR_TEXT_SYNTAX_H_

#include <cstdint>
#include <memory>
#include <vector>

#include "reclaim/base/stable_vector.h"
#include "reclaim/ir/text/reader.h"

namespace reclaim {

using NodeId = Id<struct NodeTag>;
using NodeList = absl::InlinedVector<NodeId, 4>;

// The children of each kind of node are listed; `?` marks one that may be missing (an invalid id).
enum class NodeKind : uint8_t {
  kLiteral,  // A number, character, string or truth value, which may be `negative`.
  kName,
  kUnary,     // operand
  kBinary,    // left, right
  kCast,      // operand; `type`
  kCall,      // callee, arguments...; `type` for `alloc<T>` and `bitcast<T>`
  kIndex,     // base, indices...
  kMember,    // base; the token is the field
  kTuple,     // values...
  kList,      // elements...
  kRange,     // from?, to?; both are there in a `for`
  kLambda,    // body; `signature`
  kBlock,     // statements...
  kIf,        // condition, then, else?
  kMatch,     // scrutinee, arms...
  kArm,       // pattern, guard?, body
  kTry,       // body, name, handler
  kLet,       // a name or a tuple of names, value; `type`?
  kVar,       // value?; `type`?
  kAssign,    // place, value
  kFunction,  // body; `signature`
  kWhile,     // condition?, body
  kFor,       // range, body; the token is the counter
  kBreak,
  kContinue,
  kReturn,  // value?
};

// Patterns are written like expressions, and are held as such.
struct Node {
  NodeKind kind;
  bool negative = false;
  Inlining inlining = Inlining::kAuto;
  TypeId type;
  const Token* token = nullptr;
  // The operator of kUnary and kBinary.
  std::string_view op;
  NodeList children;
  std::unique_ptr<SignatureSyntax> signature;
};

using SyntaxTree = StableVector<NodeId, Node>;

// The parser of structured bodies. It needs no native stack, however deep they nest.
NodeId ReadExpression(Reader& reader, SyntaxTree& tree);
NodeId ReadBlock(Reader& reader, SyntaxTree& tree);

inline bool IsOrPattern(const Node& node) {
  return node.kind == NodeKind::kBinary && node.op == "|";
}
// The patterns between the bars, in order; or the pattern itself.
std::vector<NodeId> Alternatives(const SyntaxTree& tree, NodeId pattern);

}  // namespace reclaim

#endif  // RECLAIM_IR_TEXT_SYNTAX_H_

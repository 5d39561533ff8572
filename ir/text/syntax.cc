#include "reclaim/ir/text/syntax.h"

#include <utility>

#include "reclaim/base/recursion.h"

namespace reclaim {
namespace {

struct Operator {
  std::string_view text;
  int precedence;
};

constexpr int kRangePrecedence = 1;
constexpr int kCastPrecedence = 11;
constexpr Operator kOperators[] = {{"..", kRangePrecedence},
                                   {"||", 2},
                                   {"&&", 3},
                                   {"==", 4},
                                   {"!=", 4},
                                   {"<", 4},
                                   {"<=", 4},
                                   {">", 4},
                                   {">=", 4},
                                   {"|", 5},
                                   {"^", 6},
                                   {"&", 7},
                                   {"<<", 8},
                                   {">>", 8},
                                   {"+", 9},
                                   {"-", 9},
                                   {"++", 9},
                                   {"*", 10},
                                   {"/", 10},
                                   {"%", 10},
                                   {"as", kCastPrecedence}};

// NOLINTBEGIN(misc-no-recursion): a `Recursive` keeps its frames on the heap.
class SyntaxParser {
 public:
  SyntaxParser(Reader& reader, SyntaxTree& tree) : in_(reader), tree_(tree) {}

  Recursive<NodeId> Expression(int least_precedence = 0) {
    NodeId left;
    if (!in_.Peek().Is("..") || least_precedence > 0) left = co_await Operand();
    for (Operator op = PeekOperator(); op.precedence > least_precedence; op = PeekOperator()) {
      const Token& token = in_.Next();
      if (!token.Is(op.text)) in_.Next();
      if (op.precedence == kCastPrecedence) {
        left = Add(NodeKind::kCast, token, left);
        tree_[left].type = in_.ReadType();
        continue;
      }
      NodeId right;
      const bool is_open = op.precedence == kRangePrecedence &&
                           (in_.Peek().Is("]") || in_.Peek().Is(",") || in_.Peek().Is(".."));
      if (!is_open) right = co_await Expression(op.precedence);
      left = Add(op.precedence == kRangePrecedence ? NodeKind::kRange : NodeKind::kBinary, token,
                 left, right);
      tree_[left].op = op.text;
    }
    // The reader may have failed at a `..`.
    co_return left.valid() ? left : Add(NodeKind::kTuple, in_.Peek());
  }

  Recursive<NodeId> Block() {
    const NodeId block = Add(NodeKind::kBlock, in_.Peek());
    in_.Expect("{");
    const bool was_bracketed = std::exchange(bracketed_, false);
    while (!in_.Accept("}") && !in_.failed()) {
      if (in_.Accept(";")) continue;
      const NodeId statement = co_await Statement();
      tree_[block].children.push_back(statement);
      if (!AtEndOfStatement()) in_.FailExpected("the end of the statement");
    }
    bracketed_ = was_bracketed;
    co_return block;
  }

 private:
  template <typename... Children>
  NodeId Add(NodeKind kind, const Token& token, Children... children) {
    return tree_.Add({.kind = kind, .token = &token, .children = {children...}});
  }

  // Outside brackets, a line that could start a statement does.
  bool Continues(std::string_view text) const {
    return in_.Peek().Is(text) && (bracketed_ || !in_.Peek().starts_line);
  }
  bool AtEndOfStatement() const {
    return in_.Peek().starts_line || in_.Peek().Is(";") || in_.Peek().Is("}");
  }

  Operator PeekOperator() const {
    std::string_view text = in_.Peek().spelling;
    if ((text == "-" || text == "*" || text == "&") && !Continues(text)) return {"", 0};
    if (const Token& next = in_.Peek(1); text == ">" && next.spelling.data() == text.data() + 1) {
      text = next.Is(">") ? ">>" : next.Is("=") ? ">=" : text;
    }
    for (const Operator& op : kOperators) {
      if (op.text == text) return op;
    }
    return {"", 0};
  }

  // Appends expressions to the children of `parent`, through `close`.
  Recursive<NodeId> Items(NodeId parent, std::string_view close) {
    const bool was_bracketed = std::exchange(bracketed_, true);
    for (bool first = true; in_.NextItem(close, first); first = false) {
      const NodeId item = co_await Expression();
      tree_[parent].children.push_back(item);
    }
    bracketed_ = was_bracketed;
    co_return parent;
  }

  Recursive<NodeId> Operand() {
    const Token& first = in_.Peek();
    if (first.Is("-") || first.Is("!") || first.Is("*") || first.Is("&")) {
      in_.Next();
      const TokenKind next = in_.Peek().kind;
      const NodeId operand = co_await Operand();
      if (first.Is("-") && (next == TokenKind::kInteger || next == TokenKind::kFloat)) {
        tree_[operand].negative = true;
        co_return operand;
      }
      const NodeId unary = Add(NodeKind::kUnary, first, operand);
      tree_[unary].op = first.spelling;
      co_return unary;
    }
    NodeId node = co_await Primary();
    TypeId type_argument;
    if ((first.Is("alloc") || first.Is("bitcast")) && in_.Accept("<")) {
      type_argument = in_.ReadType();
      in_.Expect(">");
    }
    while (true) {
      if (Continues("(") || Continues("[")) {
        const bool is_call = in_.Next().Is("(");
        node = Add(is_call ? NodeKind::kCall : NodeKind::kIndex, first, node);
        tree_[node].type = std::exchange(type_argument, {});
        const std::string_view close = is_call ? ")" : "]";
        co_await Items(node, close);
      } else if (in_.Accept(".")) {
        node = Add(NodeKind::kMember, in_.ExpectName("a field"), node);
      } else {
        co_return node;
      }
    }
  }

  Recursive<NodeId> Primary() {
    const Token& token = in_.Peek();
    if (token.Is("{")) return Block();
    if (token.Is("if")) return If();
    if (token.Is("match")) return Match();
    if (StartsTry()) return Try();
    if (token.Is("fn")) return FunctionBody(Add(NodeKind::kLambda, in_.Next()));
    return Atom();
  }

  Recursive<NodeId> Atom() {
    const Token& token = in_.Peek();
    if (in_.Accept("(")) {
      const NodeId tuple = Add(NodeKind::kTuple, token);
      co_await Items(tuple, ")");
      co_return tree_[tuple].children.size() == 1 ? tree_[tuple].children[0] : tuple;
    }
    if (in_.Accept("[")) {
      const NodeId list = Add(NodeKind::kList, token);
      co_await Items(list, "]");
      co_return list;
    }
    if (in_.Accept("break")) co_return Add(NodeKind::kBreak, token);
    if (in_.Accept("continue")) co_return Add(NodeKind::kContinue, token);
    if (in_.Accept("return")) {
      NodeId value;
      if (!AtEndOfStatement() && !in_.Peek().Is(",")) value = co_await Expression();
      co_return Add(NodeKind::kReturn, token, value);
    }
    if (token.kind == TokenKind::kSymbol || token.kind == TokenKind::kEnd)
      in_.FailExpected("an expression");
    in_.Next();
    const bool is_name = token.is_name() && !token.Is("true") && !token.Is("false");
    co_return Add(is_name ? NodeKind::kName : NodeKind::kLiteral, token);
  }

  Recursive<NodeId> FunctionBody(NodeId function) {
    tree_[function].signature = std::make_unique<SignatureSyntax>(in_.ReadSignature());
    Recursive<NodeId> rest = in_.Accept("=") ? Expression() : Block();
    const NodeId body = co_await rest;
    tree_[function].children.push_back(body);
    co_return function;
  }

  Recursive<NodeId> If() {
    const Token& token = in_.Next();
    const NodeId condition = co_await Expression();
    const NodeId then = co_await Block();
    NodeId otherwise;
    if (in_.Accept("else")) {
      Recursive<NodeId> rest = in_.Peek().Is("if") ? If() : Block();
      otherwise = co_await rest;
    }
    co_return Add(NodeKind::kIf, token, condition, then, otherwise);
  }

  // `try` is a name otherwise, as in `if try { ... }`.
  bool StartsTry() {
    if (!in_.Peek().Is("try") || !in_.Peek(1).Is("{")) return false;
    const size_t close = in_.MatchingBrace(1);
    return in_.Peek(close + 1).Is("catch") &&
           (in_.Peek(close + 2).is_name() || in_.Peek(close + 2).Is("{"));
  }

  Recursive<NodeId> Try() {
    const Token& token = in_.Next();
    const NodeId body = co_await Block();
    in_.Expect("catch");
    const NodeId name = Add(NodeKind::kName, in_.ExpectName("a name for the exception"));
    const NodeId handler = co_await Block();
    co_return Add(NodeKind::kTry, token, body, name, handler);
  }

  Recursive<NodeId> Match() {
    const Token& token = in_.Next();
    const NodeId scrutinee = co_await Expression();
    const NodeId match = Add(NodeKind::kMatch, token, scrutinee);
    in_.Expect("{");
    const bool was_bracketed = std::exchange(bracketed_, false);
    while (!in_.Accept("}") && !in_.failed()) {
      const Token& start = in_.Peek();
      const NodeId pattern = co_await Expression();
      NodeId guard;
      if (in_.Accept("if")) guard = co_await Expression();
      in_.Expect("=>");
      const NodeId body = co_await ExpressionOrAssignment();
      tree_[match].children.push_back(Add(NodeKind::kArm, start, pattern, guard, body));
      if (!in_.Accept(",") && !AtEndOfStatement()) in_.FailExpected("`,` or `}`");
    }
    bracketed_ = was_bracketed;
    co_return match;
  }

  Recursive<NodeId> ExpressionOrAssignment() {
    const Token& start = in_.Peek();
    const NodeId place = co_await Expression();
    if (!in_.Accept("=")) co_return place;
    const NodeId value = co_await Expression();
    co_return Add(NodeKind::kAssign, start, place, value);
  }

  Recursive<NodeId> Binding() {
    const bool is_let = in_.Next().Is("let");
    const NodeId binding = Add(is_let ? NodeKind::kLet : NodeKind::kVar, in_.Peek());
    const auto read_name = [&] { return Add(NodeKind::kName, in_.ExpectName("a name")); };
    if (is_let && in_.Accept("(")) {
      const NodeId names = Add(NodeKind::kTuple, in_.Peek());
      in_.ReadList(")", [&] { tree_[names].children.push_back(read_name()); });
      tree_[binding].children.push_back(names);
    } else {
      const NodeId name = read_name();
      if (is_let) tree_[binding].children.push_back(name);
      if (in_.Accept(":")) tree_[binding].type = in_.ReadType();
    }
    NodeId value;
    if (is_let || !tree_[binding].type.valid() || in_.Peek().Is("=")) {
      in_.Expect("=");
      value = co_await Expression();
    }
    tree_[binding].children.push_back(value);
    co_return binding;
  }

  Recursive<NodeId> Loop() {
    const Token* token = &in_.Next();
    const bool is_for = token->Is("for"), is_endless = token->Is("loop");
    if (is_for) {
      token = &in_.ExpectName("a name");
      in_.Expect("in");
    }
    NodeId head;
    if (!is_endless) head = co_await Expression();
    if (is_for && (tree_[head].kind != NodeKind::kRange || !tree_[head].children[0].valid() ||
                   !tree_[head].children[1].valid())) {
      in_.FailExpected("a range with both ends");
    }
    const NodeId body = co_await Block();
    co_return Add(is_for ? NodeKind::kFor : NodeKind::kWhile, *token, head, body);
  }

  Recursive<NodeId> Statement() {
    const Token& token = in_.Peek();
    if (token.Is("let") || token.Is("var")) return Binding();
    if (token.Is("while") || token.Is("for") || token.Is("loop")) return Loop();
    const size_t hints = token.Is("inline") || token.Is("noinline") ? 1 : 0;
    if (!in_.Peek(hints).Is("fn") || !in_.Peek(hints + 1).is_name())
      return ExpressionOrAssignment();
    in_.Seek(in_.position() + hints + 1);
    const NodeId function = Add(NodeKind::kFunction, in_.Next());
    if (hints != 0)
      tree_[function].inlining = token.Is("inline") ? Inlining::kAlways : Inlining::kNever;
    return FunctionBody(function);
  }

  Reader& in_;
  SyntaxTree& tree_;
  bool bracketed_ = false;
};
// NOLINTEND(misc-no-recursion)

}  // namespace

NodeId ReadExpression(Reader& reader, SyntaxTree& tree) {
  return SyntaxParser(reader, tree).Expression().Run();
}

std::vector<NodeId> Alternatives(const SyntaxTree& tree, NodeId pattern) {
  std::vector<NodeId> found, work = {pattern};
  while (!work.empty()) {
    const NodeId id = work.back();
    work.pop_back();
    if (IsOrPattern(tree[id])) {
      work.insert(work.end(), {tree[id].children[1], tree[id].children[0]});
    } else {
      found.push_back(id);
    }
  }
  return found;
}

NodeId ReadBlock(Reader& reader, SyntaxTree& tree) {
  return SyntaxParser(reader, tree).Block().Run();
}

}  // namespace reclaim

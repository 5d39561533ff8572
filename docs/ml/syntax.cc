#include "reclaim/docs/ml/syntax.h"

#include <algorithm>
#include <map>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "re2/re2.h"

namespace reclaim {
namespace {

struct Token {
  std::string text;
  int line, column;
};

// Ends with an empty token.
std::vector<Token> Tokenize(std::string_view text) {
  static const RE2 pattern(
      R"((\s+|\(\*(?s:.*?)\*\)|[\w'][\w']*|"(?:[^"\\\n]|\\[nt"\\])*"|->|::|:=|<[>=]|>=|&&|\|\||[-+*/^=<>!|,;()\[\]]))",
      RE2::Latin1);
  absl::ConsumePrefix(&text, "\xEF\xBB\xBF");
  std::vector<Token> tokens;
  int line = 1, column = 1;
  for (std::string token; RE2::Consume(&text, pattern, &token);) {
    if (!absl::ascii_isspace(token[0]) && !token.starts_with("(*"))
      tokens.push_back({token, line, column});
    for (char c : token) {
      line += c == '\n' ? 1 : 0;
      column = c == '\n' ? 1 : column + 1;
    }
  }
  if (!text.empty()) throw MlError{line, column, "this starts no token"};
  tokens.push_back({"", line, column});
  return tokens;
}

// An odd level groups to the right.
constexpr int kTupleLevel = 2;
const std::map<std::string_view, int> kLevels = {
    {":=", 1}, {",", kTupleLevel}, {"||", 3}, {"&&", 5}, {"=", 6},   {"<>", 6},
    {"<", 6},  {"<=", 6},          {">", 6},  {">=", 6}, {"^", 7},   {"::", 9},
    {"+", 10}, {"-", 10},          {"*", 12}, {"/", 12}, {"mod", 12}};

// NOLINTBEGIN(misc-no-recursion)
class Parser {
 public:
  explicit Parser(std::string_view text) : tokens_(Tokenize(text)) {}

  std::vector<MlNode> Program() {
    std::vector<MlNode> declarations;
    while (!Next().text.empty()) {
      const Token& at = Next();
      if (Accept("let")) {
        declarations.push_back(Bindings(at));
      } else if (Accept("exception")) {
        declarations.push_back(
            Make(MlNode::kType, at, "", {Make(MlNode::kConstruct, at, "exn"), Variant()}));
      } else {
        Expect("type");
        MlNode type = Make(MlNode::kType, at, "", {AppliedType()});
        Expect("=");
        Accept("|");
        do type.items.push_back(Variant());
        while (Accept("|"));
        declarations.push_back(std::move(type));
      }
    }
    return declarations;
  }

  MlNode Type() {
    const Nested nested(*this);
    const Token& at = Next();
    std::vector<MlNode> factors = Factors();
    MlNode type = factors.size() == 1 ? std::move(factors[0])
                                      : Make(MlNode::kConstruct, at, "*", std::move(factors));
    return Accept("->") ? Make(MlNode::kConstruct, at, "->", {std::move(type), Type()}) : type;
  }

 private:
  struct Nested {
    explicit Nested(Parser& parser) : depth(parser.depth_) {
      if (++depth > kMaxMlDepth) Fail(parser.Next(), "this nests too deeply");
    }
    ~Nested() { --depth; }
    int& depth;
  };

  [[noreturn]] static void Fail(const Token& at, std::string message) {
    throw MlError{at.line, at.column, std::move(message)};
  }
  static MlNode Make(MlNode::Kind kind, const Token& at, std::string text,
                     std::vector<MlNode> items = {}) {
    int height = 0;
    for (const MlNode& item : items) height = std::max(height, item.height + 1);
    if (height > kMaxMlDepth) Fail(at, "this nests too deeply");
    return {kind, at.line, at.column, std::move(text), std::move(items), height};
  }
  static MlNode If(const Token& at, MlNode test, MlNode yes, MlNode no) {
    return Make(MlNode::kMatch, at, "",
                {std::move(test), Make(MlNode::kConstruct, at, "true"), std::move(yes),
                 Make(MlNode::kName, at, "_"), std::move(no)});
  }

  const Token& Next() const { return tokens_[next_]; }
  const Token& Take() { return tokens_[next_++]; }
  bool Sees(const RE2& pattern) const { return RE2::FullMatch(Next().text, pattern); }
  bool Accept(std::string_view text) {
    if (Next().text != text) return false;
    Take();
    return true;
  }
  void Expect(std::string_view text) {
    if (!Accept(text)) Fail(Next(), absl::StrCat("expected `", text, "`"));
  }
  bool SeesName() const { return Sees(name_) && !Sees(keyword_); }
  bool SeesAtom() const {
    return SeesName() || Sees(literal_) || Sees(truth_) || Sees(constructor_) || Sees(opening_);
  }

  MlNode Variant() {
    if (!Sees(constructor_)) Fail(Next(), "expected a constructor");
    const Token& at = Take();
    return Make(MlNode::kConstruct, at, at.text, Accept("of") ? Factors() : std::vector<MlNode>());
  }
  std::vector<MlNode> Factors() {
    std::vector<MlNode> factors;
    do factors.push_back(AppliedType());
    while (Accept("*"));
    return factors;
  }
  // Such as `int`, `'a list list` and `('a, 'b) map`.
  MlNode AppliedType() {
    std::vector<MlNode> types;
    if (Accept("(")) {
      do types.push_back(Type());
      while (Accept(","));
      Expect(")");
    } else if (Next().text.starts_with("'")) {
      const Token& at = Take();
      types.push_back(Make(MlNode::kName, at, at.text));
    }
    while (SeesName()) {
      const Token& at = Take();
      types = {Make(MlNode::kConstruct, at, at.text, std::move(types))};
    }
    if (types.size() != 1) Fail(Next(), "expected the name of a type");
    return std::move(types[0]);
  }

  MlNode Bindings(const Token& at) {
    const bool is_recursive = Accept("rec");
    std::vector<MlNode> items;
    do {
      const Token& start = Next();
      items.push_back(Atom());
      items.push_back(Accept("=") ? Sequence() : Function(start, "="));
    } while (is_recursive && Accept("and"));
    return Make(MlNode::kLet, at, is_recursive ? "rec" : "", std::move(items));
  }
  MlNode Function(const Token& at, std::string_view separator) {
    std::vector<MlNode> items;
    do items.push_back(Atom());
    while (SeesAtom());
    Expect(separator);
    items.push_back(Sequence());
    return Make(MlNode::kFunction, at, "", std::move(items));
  }
  MlNode Cases(MlNode::Kind kind, const Token& at) {
    std::vector<MlNode> items = {Sequence()};
    Expect("with");
    Accept("|");
    do {
      items.push_back(Expression());
      Expect("->");
      items.push_back(Sequence());
    } while (Accept("|"));
    return Make(kind, at, "", std::move(items));
  }

  MlNode Sequence() {
    const Token& at = Next();
    std::vector<MlNode> items;
    do items.push_back(Expression());
    while (Accept(";"));
    return items.size() == 1 ? std::move(items[0])
                             : Make(MlNode::kSequence, at, "", std::move(items));
  }

  // With no operator below `level`.
  MlNode Expression(int level = 0) {
    const Nested nested(*this);
    MlNode left = Operand();
    while (kLevels.contains(Next().text) && kLevels.at(Next().text) >= level) {
      const Token& at = Take();
      const int own = kLevels.at(at.text);
      std::vector<MlNode> items;
      items.push_back(std::move(left));
      do items.push_back(Expression(own | 1));
      while (own == kTupleLevel && Accept(","));
      left = Combine(at, std::move(items));
    }
    return left;
  }
  static MlNode Combine(const Token& at, std::vector<MlNode> items) {
    if (at.text == "&&") return If(at, items[0], items[1], Make(MlNode::kConstruct, at, "false"));
    if (at.text == "||") return If(at, items[0], Make(MlNode::kConstruct, at, "true"), items[1]);
    if (at.text == "," || at.text == "::")
      return Make(MlNode::kConstruct, at, at.text == "," ? "*" : "::", std::move(items));
    items.insert(items.begin(), Make(MlNode::kName, at, at.text));
    return Make(MlNode::kApply, at, "", std::move(items));
  }

  MlNode Operand() {
    const Token& at = Next();
    if (Accept("fun")) return Function(at, "->");
    if (Accept("match")) return Cases(MlNode::kMatch, at);
    if (Accept("try")) return Cases(MlNode::kTry, at);
    if (Accept("let")) {
      MlNode let = Bindings(at);
      Expect("in");
      let.items.push_back(Sequence());
      return Make(MlNode::kLet, at, let.text, std::move(let.items));
    }
    if (Accept("if")) {
      MlNode test = Sequence();
      Expect("then");
      MlNode yes = Expression();
      return If(at, std::move(test), std::move(yes),
                Accept("else") ? Expression() : Make(MlNode::kConstruct, at, "()"));
    }
    if (Sees(constructor_)) {
      Take();
      return Make(MlNode::kConstruct, at, at.text,
                  SeesAtom() ? std::vector{Atom()} : std::vector<MlNode>());
    }
    std::vector<MlNode> items;
    do items.push_back(Atom());
    while (SeesAtom());
    return items.size() == 1 ? std::move(items[0]) : Make(MlNode::kApply, at, "", std::move(items));
  }

  MlNode Atom() {
    const Nested nested(*this);
    const Token& at = Next();
    if (Sees(literal_)) return Make(MlNode::kLiteral, at, Take().text);
    if (Sees(constructor_) || Sees(truth_)) return Make(MlNode::kConstruct, at, Take().text);
    if (SeesName()) return Make(MlNode::kName, at, Take().text);
    if (Accept("!")) return Make(MlNode::kApply, at, "", {Make(MlNode::kName, at, "!"), Atom()});
    if (Accept("[")) {
      std::vector<MlNode> elements;
      if (!Accept("]")) {
        do elements.push_back(Expression());
        while (Accept(";"));
        Expect("]");
      }
      MlNode list = Make(MlNode::kConstruct, at, "[]");
      for (; !elements.empty(); elements.pop_back())
        list = Make(MlNode::kConstruct, at, "::", {std::move(elements.back()), std::move(list)});
      return list;
    }
    if (!Accept("(")) Fail(at, "expected an expression");
    if (Accept(")")) return Make(MlNode::kConstruct, at, "()");
    MlNode inner = Sequence();
    Expect(")");
    return inner;
  }

  const RE2 name_{R"([a-z_][\w']*)"}, constructor_{R"([A-Z][\w']*)"}, truth_{"true|false"},
      opening_{R"([(\[!])"}, literal_{R"(\d{1,18}|".*)", RE2::Latin1},
      keyword_{"and|else|exception|false|fun|if|in|let|match|mod|of|rec|then|true|try|type|with"};
  const std::vector<Token> tokens_;
  size_t next_ = 0;
  int depth_ = 0;
};
// NOLINTEND(misc-no-recursion)

}  // namespace

std::vector<MlNode> ParseMl(std::string_view text) { return Parser(text).Program(); }

MlNode ParseMlType(std::string_view text) { return Parser(text).Type(); }

std::vector<const MlNode*> FieldsOf(const MlNode& construct, size_t arity) {
  const bool has_one = construct.items.size() == 1;
  if (has_one && arity > 1 && construct.items[0].text == "_")
    return {arity, construct.items.data()};
  const bool is_tuple = has_one && arity > 1 && construct.items[0].text == "*";
  std::vector<const MlNode*> fields;
  for (const MlNode& field : is_tuple ? construct.items[0].items : construct.items)
    fields.push_back(&field);
  if (fields.size() != arity)
    throw MlError{construct.line, construct.column,
                  absl::StrCat("`", construct.text, "` has ", arity, " fields")};
  return fields;
}

}  // namespace reclaim

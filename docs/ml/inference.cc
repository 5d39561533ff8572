#include "reclaim/docs/ml/inference.h"

#include <algorithm>
#include <deque>
#include <limits>
#include <map>
#include <string>

#include "absl/strings/str_cat.h"
#include "reclaim/docs/ml/primitives.h"
#include "reclaim/docs/ml/scope.h"

namespace reclaim {
namespace {

// A variable has no name, and the level of the `let` that may generalise it.
struct Type {
  std::string name;
  std::vector<Type*> arguments;
  int level = 0;
  Type* link = nullptr;
};
constexpr int kGeneric = std::numeric_limits<int>::max();
// Types can double at each `let`.
constexpr int kMaxTypeSteps = 100000;

// NOLINTBEGIN(misc-no-recursion)
bool IsValue(const MlNode& node) {
  return node.kind == MlNode::kLiteral || node.kind == MlNode::kName ||
         node.kind == MlNode::kFunction ||
         (node.kind == MlNode::kConstruct && std::ranges::all_of(node.items, IsValue));
}

class Inference {
 public:
  Inference() {
    for (const MlPrimitive& primitive : kMlPrimitives) {
      Variables variables;
      values_.Bind(std::string(primitive.name),
                   Written(ParseMlType(primitive.type), variables, true));
    }
    Type* element = Variable(kGeneric);
    Type* list = Make("list", {element});
    constructors_ = {{"()", Make("()", {Make("unit")})},
                     {"[]", Make("[]", {list})},
                     {"::", Make("::", {list, element, list})},
                     {"false", Make("false", {Make("bool")})},
                     {"true", Make("true", {Make("bool")})}};
  }

  void Declare(const MlNode& declaration) {
    if (declaration.kind == MlNode::kLet) return Let(declaration);
    const MlNode& head = declaration.items[0];
    At(head);
    if (head.kind != MlNode::kConstruct ||
        (head.text != "exn" && !arities_.emplace(head.text, head.items.size()).second))
      Fail("expected the name of a new type");
    for (const MlNode& parameter : head.items) {
      if (parameter.kind != MlNode::kName) Fail("a parameter of a type is a variable, such as 'a");
    }
    Variables variables;
    Type* result = Written(head, variables, true);
    for (size_t i = 1; i < declaration.items.size(); ++i) {
      const MlNode& variant = declaration.items[i];
      Type* signature = Make(variant.text, {result});
      for (const MlNode& field : variant.items)
        signature->arguments.push_back(Written(field, variables, false));
      At(variant);
      if (!constructors_.emplace(variant.text, signature).second)
        Fail("this constructor exists already");
    }
  }

 private:
  using Variables = std::map<std::string, Type*>;

  void At(const MlNode& node) {
    at_ = {node.line, node.column, ""};
    steps_ = 0;
  }
  [[noreturn]] void Fail(std::string message) const {
    throw MlError{at_.line, at_.column, std::move(message)};
  }

  Type* Make(std::string name, std::vector<Type*> arguments = {}) {
    return &types_.emplace_back(Type{std::move(name), std::move(arguments)});
  }
  Type* Variable(int level) { return &types_.emplace_back(Type{.level = level}); }
  // Each walk over a type goes through here.
  Type* Resolve(Type* type, int depth) {
    if (depth > kMaxMlDepth || ++steps_ > kMaxTypeSteps) Fail("the type of this is too large");
    while (type->link != nullptr) type = type->link;
    return type;
  }

  Type* Written(const MlNode& node, Variables& variables, bool may_add) {
    At(node);
    if (node.kind == MlNode::kName) {
      if (may_add) variables.emplace(node.text, Variable(kGeneric));
      if (!variables.contains(node.text)) Fail("this is no parameter of the type");
      return variables[node.text];
    }
    const auto found = arities_.find(node.text);
    if (node.text != "*" && (found == arities_.end() || found->second != node.items.size()))
      Fail(absl::StrCat("there is no type `", node.text, "` with ", node.items.size(),
                        " parameters"));
    Type* type = Make(node.text);
    for (const MlNode& item : node.items)
      type->arguments.push_back(Written(item, variables, may_add));
    return type;
  }

  // Calls `visit` with each variable.
  template <typename Visit>
  void ForVariables(Type* type, const Visit& visit, int depth = 0) {
    type = Resolve(type, depth);
    if (type->name.empty()) visit(type);
    for (Type* argument : type->arguments) ForVariables(argument, visit, depth + 1);
  }
  Type* Instantiate(Type* type, std::map<Type*, Type*>& fresh, int depth = 0) {
    type = Resolve(type, depth);
    if (type->name.empty())
      return type->level == kGeneric ? fresh.emplace(type, Variable(level_)).first->second : type;
    Type* copy = Make(type->name);
    for (Type* argument : type->arguments)
      copy->arguments.push_back(Instantiate(argument, fresh, depth + 1));
    return copy;
  }
  Type* Instantiate(Type* type) {
    std::map<Type*, Type*> fresh;
    return Instantiate(type, fresh);
  }
  void Unify(Type* found, Type* wanted, int depth = 0) {
    found = Resolve(found, depth);
    wanted = Resolve(wanted, depth);
    if (found == wanted) return;
    if (wanted->name.empty()) std::swap(found, wanted);
    if (found->name.empty()) {
      ForVariables(wanted, [&](Type* variable) {
        if (variable == found) Fail("the type of this would contain itself");
        variable->level = std::min(variable->level, found->level);
      });
      found->link = wanted;
      return;
    }
    if (found->name != wanted->name || found->arguments.size() != wanted->arguments.size())
      Fail(absl::StrCat("found ", Describe(*found), " where ", Describe(*wanted), " is wanted"));
    for (size_t i = 0; i < found->arguments.size(); ++i)
      Unify(found->arguments[i], wanted->arguments[i], depth + 1);
  }
  static std::string Describe(const Type& type) {
    if (type.name == "*") return absl::StrCat("a tuple of ", type.arguments.size());
    return type.name == "->" ? "a function" : absl::StrCat("`", type.name, "`");
  }

  void Let(const MlNode& let) {
    ++level_;
    std::vector<Type*> types;
    for (size_t i = 0; i + 1 < let.items.size(); i += 2) {
      types.push_back(Variable(level_));
      if (let.text.empty()) continue;
      At(let.items[i]);
      if (let.items[i].kind != MlNode::kName || let.items[i + 1].kind != MlNode::kFunction)
        Fail("`let rec` defines functions");
      Check(let.items[i], types.back(), true);
    }
    for (size_t i = 0; i < types.size(); ++i) Check(let.items[2 * i + 1], types[i]);
    if (let.text.empty()) Check(let.items[0], types[0], true);
    --level_;
    for (size_t i = 0; i < types.size(); ++i) {
      const int level = IsValue(let.items[2 * i + 1]) ? kGeneric : level_;
      ForVariables(types[i], [&](Type* variable) {
        if (variable->level > level_) variable->level = level;
      });
    }
  }

  // A pattern binds its names, for the caller to forget.
  void Check(const MlNode& node, Type* wanted, bool is_pattern = false) {
    At(node);
    const std::vector<MlNode>& items = node.items;
    const size_t outer = values_.size();
    if (is_pattern && node.kind > MlNode::kConstruct) Fail("expected a pattern");
    switch (node.kind) {
      case MlNode::kLiteral:
        return Unify(Make(node.text[0] == '"' ? "string" : "int"), wanted);
      case MlNode::kName:
        if (is_pattern) return values_.Bind(node.text, wanted);
        if (node.text == "_" || values_.Find(node.text) == nullptr)
          Fail(absl::StrCat("`", node.text, "` is not defined"));
        return Unify(Instantiate(*values_.Find(node.text)), wanted);
      case MlNode::kConstruct:
        return Construct(node, wanted, is_pattern);
      case MlNode::kApply:
      case MlNode::kFunction: {
        const bool applies = node.kind == MlNode::kApply;
        std::vector<Type*> parameters(items.size() - 1);
        Type* const result = applies ? wanted : Variable(level_);
        Type* function = result;
        for (size_t i = parameters.size(); i-- > 0;)
          function = Make("->", {parameters[i] = Variable(level_), function});
        applies ? Check(items[0], function) : Unify(function, wanted);
        for (size_t i = 0; i < parameters.size(); ++i)
          Check(items[applies ? i + 1 : i], parameters[i], !applies);
        if (!applies) Check(items.back(), result);
        break;
      }
      case MlNode::kLet:
        Let(node);
        Check(items.back(), wanted);
        break;
      case MlNode::kSequence:
        for (const MlNode& item : items)
          Check(item, &item == &items.back() ? wanted : Make("unit"));
        break;
      default: {
        Type* const matched = node.kind == MlNode::kTry ? Make("exn") : Variable(level_);
        Check(items[0], node.kind == MlNode::kTry ? wanted : matched);
        for (size_t i = 1; i < items.size(); i += 2) {
          Check(items[i], matched, true);
          Check(items[i + 1], wanted);
          values_.ShrinkTo(outer);
        }
      }
    }
    values_.ShrinkTo(outer);
  }

  void Construct(const MlNode& node, Type* wanted, bool is_pattern) {
    std::vector<Type*> types;
    if (node.text == "*") {
      for (size_t i = 0; i < node.items.size(); ++i) types.push_back(Variable(level_));
      Unify(Make("*", types), wanted);
    } else {
      if (!constructors_.contains(node.text))
        Fail(absl::StrCat("`", node.text, "` is not defined"));
      types = Instantiate(constructors_[node.text])->arguments;
      Unify(types[0], wanted);
      types.erase(types.begin());
    }
    const std::vector<const MlNode*> fields = FieldsOf(node, types.size());
    for (size_t i = 0; i < types.size(); ++i) Check(*fields[i], types[i], is_pattern);
  }

  std::deque<Type> types_;
  MlScope<Type*> values_;
  // The arguments of each are its result and then its fields.
  std::map<std::string, Type*> constructors_;
  std::map<std::string, size_t> arities_ = {{"int", 0}, {"bool", 0}, {"string", 0}, {"unit", 0},
                                            {"exn", 0}, {"list", 1}, {"ref", 1},    {"->", 2}};
  int level_ = 0, steps_ = 0;
  MlError at_;
};
// NOLINTEND(misc-no-recursion)

}  // namespace

void CheckMlTypes(const std::vector<MlNode>& program) {
  Inference inference;
  for (const MlNode& declaration : program) inference.Declare(declaration);
}

}  // namespace reclaim

#include "reclaim/docs/ml/translation.h"

#include <map>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "reclaim/docs/ml/primitives.h"
#include "reclaim/docs/ml/scope.h"

namespace reclaim {
namespace {

using absl::StrAppend;
using absl::StrCat;

constexpr std::string_view kPreamble = R"(rir 1
data Ref { Ref(mutable contents: any) }
fn truth(b: bool) -> any = if b { `true` as any } else { `false` as any }
)";

// A function whose definition is known has an arity, and `code` calls it on `a0`, `a1` and so on.
struct Meaning {
  std::string code;
  size_t arity = 0;
};

std::string Listed(size_t count, std::string_view pattern) {
  std::vector<std::string> items;
  for (size_t i = 0; i < count; ++i)
    items.push_back(absl::StrReplaceAll(pattern, {{"#", StrCat(i)}}));
  return absl::StrJoin(items, ", ");
}

// NOLINTBEGIN(misc-no-recursion)
class Translator {
 public:
  explicit Translator(std::string_view file)
      : file_(absl::StrReplaceAll(file, {{"\\", "\\\\"}, {"\"", "\\\""}, {"\n", "\\n"}})) {
    for (const MlPrimitive& primitive : kMlPrimitives)
      scope_.Bind(std::string(primitive.name), {std::string(primitive.code), primitive.arity});
    AddConstructor("unit", "()", 0);
    AddConstructor("bool", "false", 0);
    AddConstructor("bool", "true", 0);
    AddConstructor("list", "[]", 0);
    AddConstructor("list", "::", 2);
  }

  // All of it runs in `main`, where a function uses the values around it freely.
  std::string Program(const std::vector<MlNode>& program) {
    std::string main;
    for (const MlNode& declaration : program) {
      if (declaration.kind == MlNode::kLet) {
        main += Let(declaration);
        continue;
      }
      for (size_t i = 1; i < declaration.items.size(); ++i)
        AddConstructor(declaration.items[0].text, declaration.items[i].text,
                       declaration.items[i].items.size());
    }
    std::string text(kPreamble);
    for (const auto& [name, constructors] : types_)
      StrAppend(&text, "data `type ", name, "` { ", absl::StrJoin(constructors, ", "), " }\n");
    return StrCat(text, "fn main() {", main, "\n}\n");
  }

 private:
  void AddConstructor(const std::string& type, const std::string& name, size_t arity) {
    if (!arities_.emplace(name, arity).second) return;
    types_[type].push_back(Applied(name, Listed(arity, "any")));
  }
  static std::string Applied(const std::string& constructor, const std::string& fields) {
    return StrCat("`", constructor == "Ref" ? "Ref." : constructor,
                  fields.empty() ? "`" : StrCat("`(", fields, ")"));
  }
  std::string At(const MlNode& node) const {
    return StrCat("\n#line ", node.line, ":", node.column, " \"", file_, "\"\n");
  }
  // The author's name, for the debugger. The dot keeps it apart from ours, and from its namesakes.
  std::string Fresh(const std::string& name) {
    const int count = uses_[name]++;
    return StrCat("`", name, ".", count == 0 ? "" : StrCat(count), "`");
  }

  std::string Construct(const MlNode& node, bool is_pattern) {
    const std::string name = node.text == "*" ? StrCat("tuple of ", node.items.size()) : node.text;
    if (node.text == "*") AddConstructor(name, name, node.items.size());
    std::vector<std::string> fields;
    for (const MlNode* field : FieldsOf(node, arities_[name]))
      fields.push_back(is_pattern ? Pattern(*field) : Expression(*field));
    return Applied(name, absl::StrJoin(fields, ", "));
  }
  std::string Pattern(const MlNode& node) {
    if (node.kind == MlNode::kConstruct) return Construct(node, true);
    if (node.text == "_") return "_";
    if (node.kind == MlNode::kLiteral) {
      const std::string name = Fresh("");
      guards_.push_back(
          StrCat("(", name, node.text[0] == '"' ? " as str) == " : " as i64) == ", node.text));
      return name;
    }
    scope_.Bind(node.text, {Fresh(node.text)});
    return scope_.Find(node.text)->code;
  }
  // A literal is no pattern for an `any`, so it is compared in a guard.
  std::string Arm(const MlNode& pattern) {
    guards_.clear();
    const std::string text = Pattern(pattern);
    return StrCat(text, guards_.empty() ? "" : " if ", absl::StrJoin(guards_, " && "), " => ");
  }
  // The statement that binds the names of `pattern`.
  std::string Bind(const MlNode& pattern, const std::string& value) {
    if (pattern.kind == MlNode::kName)
      return StrCat("let ", Pattern(pattern), ": any = ", value, ";");
    std::vector<std::string> names;
    const std::string arm = Arm(pattern);
    for (std::vector<const MlNode*> work = {&pattern}; !work.empty();) {
      const MlNode& node = *work.back();
      work.pop_back();
      if (node.kind == MlNode::kName && node.text != "_")
        names.push_back(scope_.Find(node.text)->code);
      for (const MlNode& item : node.items) work.push_back(&item);
    }
    const std::string all = absl::StrJoin(names, ", ");
    const std::string bound = names.size() == 1 ? all : StrCat("(", all, ")");
    return StrCat("let whole: any = ", value, ";", At(pattern),
                  names.empty() ? "" : StrCat("let ", bound, " = "), "match whole { ", arm,
                  names.empty() ? "{}" : bound, " };");
  }

  std::string Function(const std::string& name, const MlNode& node) {
    const size_t outer = scope_.size(), arity = node.items.size() - 1;
    std::string text = StrCat(At(node), "fn ", name, "(", Listed(arity, "a#: any"), ") -> any { ");
    for (size_t i = 0; i < arity; ++i) text += Bind(node.items[i], StrCat("a", i));
    StrAppend(&text, Expression(node.items.back()), " }\n");
    scope_.ShrinkTo(outer);
    return text;
  }
  std::string Let(const MlNode& let) {
    const std::vector<MlNode>& items = let.items;
    if (items[0].kind != MlNode::kName || items[1].kind != MlNode::kFunction)
      return Bind(items[0], Expression(items[1]));
    std::vector<std::string> names;
    for (size_t i = 0; i + 1 < items.size(); i += 2) names.push_back(Fresh(items[i].text));
    const auto bind_all = [&] {
      for (size_t i = 0; i < names.size(); ++i) {
        const size_t arity = items[2 * i + 1].items.size() - 1;
        scope_.Bind(items[2 * i].text, {StrCat(names[i], "(", Listed(arity, "a#"), ")"), arity});
      }
    };
    if (!let.text.empty()) bind_all();
    std::string text;
    for (size_t i = 0; i < names.size(); ++i) text += Function(names[i], items[2 * i + 1]);
    if (let.text.empty()) bind_all();
    return text;
  }

  std::string Apply(const MlNode& node) {
    const MlNode& callee = node.items[0];
    const size_t count = node.items.size() - 1;
    const Meaning known = callee.kind == MlNode::kName ? *scope_.Find(callee.text) : Meaning();
    const size_t direct = known.arity <= count ? known.arity : 0;
    std::string text = direct > 0 ? "" : StrCat("let callee: any = ", Expression(callee), "; ");
    std::vector<std::string> rest;
    for (size_t i = 0; i < count; ++i) {
      StrAppend(&text, "let a", i, ": any = ", Expression(node.items[i + 1]), "; ");
      if (i >= direct) rest.push_back(StrCat("a", i));
    }
    text += At(node);
    if (rest.empty()) return text + known.code;
    if (direct > 0) StrAppend(&text, "let callee: any = { ", known.code, " }; ");
    return StrCat(text, "callee(", absl::StrJoin(rest, ", "), ")");
  }
  std::string Arms(const MlNode& node) {
    const size_t outer = scope_.size();
    std::string text = At(node) + "match matched { ";
    for (size_t i = 1; i < node.items.size(); i += 2) {
      text += Arm(node.items[i]);
      StrAppend(&text, Expression(node.items[i + 1]), ", ");
      scope_.ShrinkTo(outer);
    }
    return text;
  }

  // The inside of a block.
  std::string Statements(const MlNode& node) {
    std::string text;
    switch (node.kind) {
      case MlNode::kLiteral:
        return StrCat(node.text, " as any");
      case MlNode::kName: {
        const Meaning& meaning = *scope_.Find(node.text);
        if (meaning.arity == 0) return meaning.code;
        return StrCat(At(node), "fn curried(", Listed(meaning.arity, "a#: any"), ") -> any { ",
                      meaning.code, " }; partial(curried)");
      }
      case MlNode::kConstruct:
        return StrCat(At(node), Construct(node, false), " as any");
      case MlNode::kApply:
        return Apply(node);
      case MlNode::kFunction:
        return Function("lambda", node) + "partial(lambda)";
      case MlNode::kLet:
        text = Let(node);
        return text + Expression(node.items.back());
      case MlNode::kSequence:
        for (size_t i = 0; i + 1 < node.items.size(); ++i)
          StrAppend(&text, "let _: any = ", Expression(node.items[i]), "; ");
        return text + Expression(node.items.back());
      case MlNode::kMatch:
        text = StrCat("let matched: any = ", Expression(node.items[0]), ";");
        return StrCat(text, Arms(node), "}");
      default:
        text = StrCat("try { ", Expression(node.items[0]), " } catch matched {");
        return StrCat(text, Arms(node), "_ => raise(matched) } }");
    }
  }
  std::string Expression(const MlNode& node) {
    const size_t outer = scope_.size();
    std::string text = StrCat("({ ", Statements(node), " })");
    scope_.ShrinkTo(outer);
    return text;
  }

  const std::string file_;
  MlScope<Meaning> scope_;
  std::map<std::string, int> uses_;
  std::vector<std::string> guards_;
  // Of constructors.
  std::map<std::string, size_t> arities_;
  std::map<std::string, std::vector<std::string>> types_;
};
// NOLINTEND(misc-no-recursion)

}  // namespace

std::string TranslateMl(const std::vector<MlNode>& program, std::string_view file) {
  return Translator(file).Program(program);
}

}  // namespace reclaim

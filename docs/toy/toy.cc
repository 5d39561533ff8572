// The front end of the tutorial. It reads a small Lisp, and prints .rir.
//
//   (define (NAME PARAM...) BODY)   (lambda (PARAM...) BODY)   (let NAME VALUE BODY)
//   (if TEST THEN ELSE)   (do FORM...)   (print N)   (+ - * / % < = A B)
//   nil   (cons A B)   (head L)   (tail L)   (nil? L)   (FUNCTION ARGUMENT...)
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <iterator>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/substitute.h"
#include "absl/types/span.h"
#include "re2/re2.h"

namespace {

using absl::StrCat;
using absl::Substitute;

struct Form {
  int line = 0;
  // Empty for a list.
  std::string atom;
  std::vector<Form> items;
};

struct Error {
  int line;
  std::string message;
};

// Bounds the recursion below.
constexpr size_t kMaxDepth = 200;

// The whole text, as one list.
Form Read(std::string_view text) {
  static const RE2 token_pattern(R"(([()]|;.*|\s|[^\s();]+))", RE2::Latin1);
  std::vector<Form> open(1);
  int line = 1;
  for (std::string token; RE2::Consume(&text, token_pattern, &token);) {
    if (token == "(") {
      if (open.size() > kMaxDepth) throw Error{line, "this nests too deeply"};
      open.push_back({line});
    } else if (token == ")") {
      if (open.size() == 1) throw Error{line, "this `)` closes nothing"};
      open[open.size() - 2].items.push_back(std::move(open.back()));
      open.pop_back();
    } else if (token == "\n") {
      ++line;
    } else if (token[0] > ' ' && token[0] != ';') {
      open.back().items.push_back({line, token});
    }
  }
  if (open.size() > 1) throw Error{open.back().line, "this `(` is never closed"};
  return std::move(open[0]);
}

struct Primitive {
  size_t arity;
  std::string_view text;
};

// Every value is an `any`. Nothing here says who owns it.
const std::map<std::string_view, Primitive> kPrimitives = {
    {"+", {2, "(($0 as i64 + $1 as i64) as any)"}},
    {"-", {2, "(($0 as i64 - $1 as i64) as any)"}},
    {"*", {2, "(($0 as i64 * $1 as i64) as any)"}},
    {"/", {2, "(($0 as i64 / $1 as i64) as any)"}},
    {"%", {2, "(($0 as i64 % $1 as i64) as any)"}},
    {"<", {2, "((($0 as i64) < ($1 as i64)) as any)"}},
    {"=", {2, "(($0 as i64 == $1 as i64) as any)"}},
    {"if", {3, "(if $0 as bool { $1 } else { $2 })"}},
    {"cons", {2, "(Cons($0, $1) as any)"}},
    {"head", {1, "(match $0 { Cons(x, _) => x, _ => trap(\"head of nil\") })"}},
    {"tail", {1, "(match $0 { Cons(_, x) => x, _ => trap(\"tail of nil\") })"}},
    {"nil?", {1, "((match $0 { Nil => true, _ => false }) as any)"}},
    {"print", {1, "({ print_number($0 as i64); Nil as any })"}}};

// NOLINTBEGIN(misc-no-recursion)
class Translator {
 public:
  std::string Program(const Form& program) {
    for (const Form& form : program.items) {
      if (!Starts(form, "define")) continue;
      if (form.items.size() != 3 || form.items[1].items.empty())
        throw Error{form.line, "expected (define (NAME PARAM...) BODY)"};
      arities_[Name(form.items[1].items[0])] = form.items[1].items.size() - 1;
    }
    std::string functions, main;
    for (const Form& form : program.items) {
      if (Starts(form, "define")) {
        const std::vector<Form>& header = form.items[1].items;
        functions +=
            Function(Name(header[0]), absl::MakeSpan(header).subspan(1), form.items[2], {}) + "\n";
      } else {
        main += StrCat("  let _ = ", Expression(form, {}), "\n");
      }
    }
    return StrCat("data List { Nil, Cons(any, any) }\n", functions, "fn main() {\n", main, "}\n");
  }

 private:
  using Locals = std::set<std::string>;

  static bool Starts(const Form& form, std::string_view word) {
    return !form.items.empty() && form.items[0].atom == word;
  }

  // Backticks take any name, and the quote keeps it apart from ours.
  static std::string Name(const Form& form) {
    if (!RE2::FullMatch(form.atom, R"([^\d`\\][^`\\]*)")) throw Error{form.line, "expected a name"};
    return StrCat("`'", form.atom, "`");
  }

  std::string Function(std::string_view name, absl::Span<const Form> params, const Form& body,
                       Locals locals) {
    std::vector<std::string> declared;
    for (const Form& param : params) {
      locals.insert(Name(param));
      declared.push_back(Name(param) + ": any");
    }
    return Substitute("fn $0($1) -> any = $2", name, absl::StrJoin(declared, ", "),
                      Expression(body, locals));
  }

  std::string Atom(const Form& form, const Locals& locals) {
    if (RE2::FullMatch(form.atom, R"(-?\d+)")) return StrCat("(", form.atom, " as any)");
    if (form.atom == "nil") return "(Nil as any)";
    if (locals.contains(Name(form))) return Name(form);
    if (arities_.contains(Name(form))) return StrCat("partial(", Name(form), ")");
    throw Error{form.line, StrCat("`", form.atom, "` is not defined")};
  }

  std::string Expression(const Form& form, const Locals& locals) {
    if (form.items.empty()) return Atom(form, locals);
    const std::vector<Form>& items = form.items;
    const auto needs = [&](size_t count) {
      if (items.size() != count + 1)
        throw Error{form.line, Substitute("`$0` takes $1 operands", items[0].atom, count)};
    };
    if (Starts(form, "lambda")) {
      needs(2);
      // A nested function uses the variables around it freely.
      return StrCat("({ ", Function("lambda", items[1].items, items[2], locals),
                    "; partial(lambda) })");
    }
    if (Starts(form, "let")) {
      needs(3);
      Locals inner = locals;
      inner.insert(Name(items[1]));
      return Substitute("({ let $0 = $1; $2 })", Name(items[1]), Expression(items[2], locals),
                        Expression(items[3], inner));
    }
    std::vector<std::string> operands;
    for (size_t i = 1; i < items.size(); ++i) operands.push_back(Expression(items[i], locals));
    if (Starts(form, "do"))
      return StrCat("({ let last = ", absl::StrJoin(operands, "; let last = "), "; last })");
    if (const auto found = kPrimitives.find(items[0].atom); found != kPrimitives.end()) {
      needs(found->second.arity);
      operands.resize(3);
      return Substitute(found->second.text, operands[0], operands[1], operands[2]);
    }
    const bool is_direct = !items[0].atom.empty() && !locals.contains(Name(items[0])) &&
                           arities_.contains(Name(items[0]));
    if (is_direct) needs(arities_[Name(items[0])]);
    return StrCat(is_direct ? Name(items[0]) : Expression(items[0], locals), "(",
                  absl::StrJoin(operands, ", "), ")");
  }

  // Of the functions that the program defines.
  std::map<std::string, size_t> arities_;
};
// NOLINTEND(misc-no-recursion)

constexpr std::string_view kForReclaimsRuntime = R"(rir 1
fn print_number(n: i64) { println(n) }
)";
constexpr std::string_view kForOwnRuntime = R"(rir 1
target fixed_layouts heap_only
extern fn print_number(n: i64) = "toy_print"
)";

}  // namespace

int main(int argc, char** argv) {
  const bool own_runtime = argc == 3 && std::string_view(argv[1]) == "--own-runtime";
  std::ifstream file(argv[argc - 1]);
  if (argc != (own_runtime ? 3 : 2) || !file) {
    std::cerr << "Usage: toy [--own-runtime] FILE\n";
    return 1;
  }
  try {
    const std::string text(std::istreambuf_iterator<char>(file), {});
    const std::string program = Translator().Program(Read(text));
    std::cout << (own_runtime ? kForOwnRuntime : kForReclaimsRuntime) << program;
    return 0;
  } catch (const Error& error) {
    std::cerr << argv[argc - 1] << ":" << error.line << ": error: " << error.message << "\n";
    return 1;
  }
}

#include "reclaim/tools/fuzz/generator.h"

#include <algorithm>
#include <random>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/substitute.h"
#include "reclaim/tools/fuzz/vocabulary.h"

namespace reclaim {
namespace {

using absl::StrAppend;
using absl::StrCat;
using fuzz::InfoOf;
using fuzz::Kind;
using enum fuzz::Kind;

// Calls go only to functions that are complete, or count something down, so every program ends.
//
// C++ leaves the order of arguments open, so no expression here draws random numbers twice.
// NOLINTBEGIN(misc-no-recursion): `depth` bounds it.
class Generator {
 public:
  explicit Generator(uint64_t seed) : random_(seed) {
    const bool calls_c = Chance(40), has_cycles = !calls_c && Chance(40);
    raises_ = Chance(40);
    (calls_c ? used_ : unused_).push_back(fuzz::ForeignCalls());
    (has_cycles ? used_ : unused_).push_back(fuzz::Cycles());
    (raises_ ? used_ : unused_).push_back(fuzz::Exceptions());
    // Each program leans towards some kinds, so that they meet more often.
    for (const fuzz::KindInfo& info : fuzz::Kinds()) {
      if (!Uses(unused_, info.show) &&
          (Chance(Uses(used_, info.show) ? 75 : 45) || info.kind == kInt))
        kinds_.insert(kinds_.end(), info.weight, info.kind);
    }
  }

  std::string Program() && {
    std::string text(fuzz::Prelude());
    for (const fuzz::Feature& feature : used_) text += feature.prelude;
    for (size_t count = 1 + Below(4); count > 0; --count)
      text += Chance(20) ? Irreducible() : Functions(3);
    if (Chance(20)) {
      const Kind kind = AnyKind();
      const std::string name = Fresh("g"), value = Expression(kind, 2);
      StrAppend(&text, Chance(50) ? "lazy " : "", "global ", name, ": ", InfoOf(kind).type, " = ",
                value, "\n");
      scope_.push_back({name, kind});
    }
    text += "fn main() {\n";
    for (const Callee& callee : std::vector(callees_)) {
      // Few exceptions should end the program.
      text += raises_ && Chance(95) ? StrCat("try ", Body(3), " catch e { print(e_code(e)) }\n")
                                    : Statement(3);
      text += Bind("let", callee.result, raises_ ? Guarded(callee) : Call(callee, 2));
      text += Show(scope_.back());
    }
    for (const Variable& variable : scope_) text += Chance(40) ? Show(variable) : "";
    return text + "}\n";
  }

 private:
  struct Variable {
    std::string name;
    Kind kind;
    bool is_mutable = false;
    bool hidden = false;
  };
  struct Callee {
    std::string name;
    std::vector<Kind> params;
    Kind result;
    // The first argument, for one that counts down.
    std::string fuel;
  };

  // Forgets what was declared in its lifetime.
  class Scope {
   public:
    explicit Scope(Generator& generator, bool is_function = false)
        : generator_(generator), scope_(generator.scope_), callees_(generator.callees_) {
      // A closure in a variable that it captures might never return.
      for (Variable& variable : generator.scope_)
        variable.hidden |= is_function && variable.is_mutable && absl::ascii_isupper(variable.kind);
    }
    ~Scope() {
      generator_.scope_ = scope_;
      generator_.callees_ = callees_;
    }

   private:
    Generator& generator_;
    std::vector<Variable> scope_;
    std::vector<Callee> callees_;
  };

  static bool Uses(const std::vector<fuzz::Feature>& features, std::string_view form) {
    return std::ranges::any_of(
        features, [&](const fuzz::Feature& feature) { return feature.IsUsedBy(form); });
  }

  size_t Below(size_t limit) { return random_() % limit; }
  bool Chance(size_t percent) { return Below(100) < percent; }
  Kind AnyKind() { return kinds_[Below(kinds_.size())]; }
  std::string Fresh(std::string_view prefix) { return StrCat(prefix, names_++); }
  static std::string Show(const Variable& variable) {
    return StrCat("println(", absl::Substitute(InfoOf(variable.kind).show, variable.name), ")\n");
  }

  template <typename T, typename Fits>
  const T* Pick(const std::vector<T>& all, Fits fits) {
    const T* picked = nullptr;
    for (const T& candidate : all) {
      if (fits(candidate) && (picked == nullptr || Chance(55))) picked = &candidate;
    }
    return picked;
  }

  std::string Declare(Kind kind, bool is_mutable = false) {
    return scope_.emplace_back(Variable{Fresh("v"), kind, is_mutable}).name;
  }
  std::string Bind(std::string_view keyword, Kind kind, const std::string& value) {
    return StrCat(keyword, " ", Declare(kind, keyword == "var"), ": ", InfoOf(kind).type, " = ",
                  value, "\n");
  }

  std::string Expand(std::string_view form, int depth) {
    std::string text;
    for (size_t i = 0; i < form.size(); ++i) {
      const char c = form[i], next = i + 1 < form.size() ? form[i + 1] : ' ';
      if (c == '#') {
        size_t limit = 0;
        while (i + 1 < form.size() && absl::ascii_isdigit(form[i + 1]))
          limit = limit * 10 + (form[++i] - '0');
        StrAppend(&text, Below(limit));
      } else if ((c == '$' || c == '@' || c == '!') && absl::ascii_isalpha(next)) {
        const Scope scope(*this, c != '$');
        if (c == '@') scope_.push_back({"it", kInt});
        const std::string operand = Expression(static_cast<Kind>(form[++i]), depth - 1);
        // A literal would take its type from its neighbour, and a block would end the statement.
        text += absl::ascii_isalpha(operand[0]) && operand.find(' ') == std::string::npos
                    ? operand
                    : StrCat("(", operand, ")");
      } else {
        text += c;
      }
    }
    return text;
  }
  std::string OneOf(std::string_view forms, int depth) {
    std::vector<std::string_view> all = absl::StrSplit(forms, '|');
    std::erase_if(all, [&](std::string_view form) { return Uses(unused_, form); });
    return Expand(all[depth <= 0 ? 0 : Below(all.size())], depth);
  }

  std::string Call(const Callee& callee, int depth) {
    std::vector<std::string> args;
    if (!callee.fuel.empty()) args.push_back(Expand(callee.fuel, 0));
    for (Kind kind : callee.params) args.push_back(Expression(kind, depth - 1));
    return StrCat(callee.name, "(", absl::StrJoin(args, ", "), ")");
  }

  std::string Expression(Kind kind, int depth) {
    const Variable* variable =
        Pick(scope_, [&](const Variable& v) { return v.kind == kind && !v.hidden; });
    if (variable != nullptr && Chance(depth <= 0 ? 90 : 35)) return variable->name;
    const size_t choice = depth <= 0 ? 100 : Below(100);
    const Callee* callee = Pick(callees_, [&](const Callee& c) { return c.result == kind; });
    if (choice < 25 && callee != nullptr) return Call(Callee(*callee), depth);
    if (choice >= 25 && choice < 45) return Choice(depth, [&] { return Block(kind, depth - 1); });
    if (choice >= 45 && choice < 53 && raises_) return Try([&] { return Block(kind, depth - 1); });
    return OneOf(InfoOf(kind).forms, depth);
  }

  template <typename Arm>
  std::string Try(Arm arm) {
    const std::string body = arm(),
                      first = OneOf("|print(e_code(e))\n|if e_code(e) > 5 { raise(e) }\n", 1);
    return StrCat("try ", body, " catch e {\n", first, arm(), " }");
  }
  std::string Guarded(const Callee& callee) {
    const std::string call = Call(callee, 2);
    return StrCat("try { ", call, " } catch e { ", Expression(callee.result, 0), " }");
  }

  template <typename Arm>
  std::string Choice(int depth, Arm arm) {
    const std::string_view shapes[] = {"l Nil|Cons(i, l)",
                                       "l Cons(i, Cons(i, l))|_",
                                       "t Node(t, i, t)|Tip(s)|Wide(l, t, c)|Leaf",
                                       "t Node(Node(t, i, t), i, t)|Wide(Cons(i, l), t, Red)|_",
                                       "o None|Some(i)",
                                       "r Pair(i, l, s)",
                                       "c Red|Green|_",
                                       "i 0|1|7|_"};
    const size_t shape = Below(std::size(shapes) + 4);
    std::string text = shape < std::size(shapes) ? "match (" : "if (";
    text += Expression(shape < std::size(shapes) ? static_cast<Kind>(shapes[shape][0]) : kBool,
                       depth - 1) +
            ") ";
    if (shape >= std::size(shapes)) {
      text += arm() + " else ";
      return text + arm();
    }
    text += "{\n";
    for (const std::string_view pattern : absl::StrSplit(shapes[shape].substr(2), '|')) {
      const Scope scope(*this);
      for (size_t i = 0; i < pattern.size(); ++i) {
        const bool binds = absl::ascii_islower(pattern[i]) && !absl::ascii_isalpha(pattern[i - 1]);
        text += binds ? Declare(static_cast<Kind>(pattern[i])) : std::string(1, pattern[i]);
      }
      text += " => " + arm() + ",\n";
    }
    return text + "}";
  }

  std::string Statements(int depth) {
    std::string text;
    for (size_t count = depth <= 0 ? 0 : Below(3); count > 0; --count) text += Statement(depth);
    return text;
  }
  std::string Block(Kind kind, int depth) {
    const Scope scope(*this);
    const std::string statements = Statements(depth);
    return StrCat("{\n", statements, Expression(kind, depth), " }");
  }
  std::string Body(int depth, std::string_view ending = "") {
    const Scope scope(*this);
    const std::string first = Statement(depth);
    return StrCat("{\n", first, Statements(depth), ending, "}");
  }

  std::string Statement(int depth) {
    const size_t choice = Below(depth <= 0 ? 65 : 100);
    const Variable* assigned =
        Pick(scope_, [](const Variable& v) { return v.is_mutable && !v.hidden; });
    const Variable* shown = Pick(scope_, [](const Variable& v) { return !v.hidden; });
    if (choice < 25 && assigned != nullptr) {
      const Variable target = *assigned;
      return StrCat(target.name, " = ", Expression(target.kind, depth), "\n");
    }
    if (choice >= 25 && choice < 35 && shown != nullptr) return Show(*shown);
    if (choice < 60) {
      const Kind kind = AnyKind();
      const std::string value = Expression(kind, depth);
      return Bind(Chance(45) ? "var" : "let", kind, value);
    }
    if (choice < 65) return OneOf(fuzz::StatementForms(), depth) + "\n";
    if (choice < 69 && raises_) return Try([&] { return Body(depth - 1); }) + "\n";
    if (choice < 75) return Choice(depth, [&] { return Body(depth - 1); }) + "\n";
    if (choice < 90) {
      const Scope scope(*this);
      const std::string counter = Declare(kInt),
                        head = Expand(StrCat("for ", counter, " in 0..#5 "), 0);
      return StrCat(head,
                    Body(depth - 1, Chance(25) ? StrCat("if ", counter, " == 1 { break }\n") : ""),
                    "\n");
    }
    if (choice < 98 || Chance(30)) return Functions(depth - 1) + "let _ = 0\n";
    return OneOf(
        "if $i % 5 == 1 { trap(\"planned\") }\n|let _ = 9 / ($i & 3)\n|let _ = byte_at($s, "
        "#5)\n|let _ = $v[#4]\n|{ var m = $g\n m[#6] = iota($i & 5) }\n|let _ = iota(#3 - 1) ++ "
        "$v\n|{ let front = iota(2)\n let n = $i % 3\n println(front[1])\n println(total(front ++ "
        "iota(n - 1))) }\n",
        1);
  }

  Callee Signature(Kind result) {
    Callee callee{Fresh("f"), {}, result};
    for (size_t count = Below(4); count > 0; --count)
      callee.params.push_back(Chance(35) ? result : AnyKind());
    return callee;
  }

  // One function, or a group that call each other while their fuel lasts.
  std::string Functions(int depth) {
    const Kind result = AnyKind();
    const size_t shape = Below(100);
    std::vector<Callee> group(shape < 75 ? 1 : shape < 97 ? 2 : 9);
    for (Callee& callee : group) {
      callee = Signature(result);
      if (shape >= 40) callee.fuel = "fuel - 1";
    }
    std::string text;
    for (size_t i = 0; i < group.size(); ++i)
      text += Function(group[i], group[(i + 1) % group.size()], group.size() > 2 ? 1 : depth);
    group[0].fuel = group[0].fuel.empty() ? "" : "#5";
    callees_.push_back(group[0]);
    return text;
  }

  std::string Function(const Callee& self, const Callee& next, int depth) {
    const Scope scope(*this, /*is_function=*/true);
    std::vector<std::string> params;
    if (!self.fuel.empty()) params.emplace_back("fuel: i64");
    for (Kind kind : self.params) params.push_back(StrCat(Declare(kind), ": ", InfoOf(kind).type));
    std::string text =
        StrCat(Chance(40) ? "noinline " : "", "fn ", self.name, "(", absl::StrJoin(params, ", "),
               ") -> ", InfoOf(self.result).type, " {\n");
    text += Statements(depth);
    if (Below(500) == 0) text += ManyExits(self.result);
    if (self.fuel.empty()) return StrCat(text, Expression(self.result, depth), " }\n");
    StrAppend(&text, "if fuel <= 0 { return ", Expression(self.result, depth - 1), " }\n");
    text += Choice(depth - 1, [&] {
      const Scope arm(*this);
      const std::string statements = Statements(depth - 1), call = Call(next, 2);
      const size_t shape = Below(10);
      if (shape == 0 && self.result == kList)
        return StrCat("{\n", statements, "let made = ", call,
                      "\nprintln(fuel)\nCons(fuel, made) }");
      if (shape < 4 && self.result == kList)
        return StrCat("{\n", statements, "Cons(", Expression(kInt, 1), ", ", call, ") }");
      if (shape < 4 && self.result == kTree)
        return StrCat("{\n", statements, Expand("Node($t, $i, Node(", 1), call,
                      Expand(", #9, $t)) }", 1));
      if (shape == 4)
        return StrCat("{\n", statements, "let again = fn() -> ", InfoOf(self.result).type, " { ",
                      WithoutMutableCode(next), " }\nagain() }");
      if (shape < 8) return StrCat("{\n", statements, call, " }");
      const std::string bound = Bind("let", self.result, call);
      return StrCat("{\n", statements, bound, Expression(self.result, depth - 1), " }");
    });
    return text + " }\n";
  }
  // So many fields live across so many exits that their clean-up code has to be shared.
  std::string ManyExits(Kind result) {
    constexpr int kExits = 90;
    std::string fields = Bind("let", result, Expression(result, 0)), exits, lengths = "0";
    const std::string name = scope_.back().name;
    absl::SubstituteAndAppend(&fields, "let $0_way = scratch($1)\n", name,
                              Below(size_t{2} * kExits));
    for (int i = 0; i < kExits; ++i) {
      absl::SubstituteAndAppend(&fields, "let $0_$1 = note($1).text\n", name, i);
      absl::SubstituteAndAppend(&exits, "if $0_way == $1 { return $0 }\n", name, i);
      absl::SubstituteAndAppend(&lengths, " + len($0_$1)", name, i);
    }
    return StrCat(fields, exits, "println(", lengths, ")\n");
  }
  std::string WithoutMutableCode(const Callee& callee) {
    const Scope scope(*this, /*is_function=*/true);
    return Call(callee, 1);
  }

  // In the plain form: blocks that shuffle slots, and jump anywhere while the fuel lasts.
  std::string Irreducible() {
    Callee self = Signature(AnyKind());
    self.params.insert(self.params.end(), 2, self.result);
    self.fuel = "#12";
    const size_t num_blocks = 2 + Below(4), num_slots = self.params.size();
    std::string helpers,
        text = StrCat("fn ", self.name, "(fuel: i64"),
        entry = "^entry:\n%left: ptr<i64> = slot\nstore %left, %fuel\n%one: i64 = const 1\n";
    for (size_t i = 0; i < num_slots; ++i) {
      StrAppend(&text, ", p", i, ": ", InfoOf(self.params[i]).type);
      StrAppend(&entry, absl::Substitute("%s$0: ptr<$1> = slot\nstore %s$0, %p$0\n", i,
                                         InfoOf(self.params[i]).type));
    }
    StrAppend(&text, ") -> ", InfoOf(self.result).type, " {\n", entry,
              "%odd: i64 = and %fuel, %one\nswitch %odd, 0: ^b0, else: ^b1\n");
    for (size_t block = 0; block < num_blocks; ++block) {
      const size_t from = Below(num_slots), to = Below(num_slots), first = Below(num_blocks),
                   second = Below(num_blocks);
      const Callee helper{Fresh("f"), {self.params[from]}, self.params[to]};
      helpers += Function(helper, helper, 1);
      const bool swaps = self.params[from] == self.params[to] && Chance(50);
      StrAppend(
          &text,
          absl::Substitute("^b$0:\n%x$0: $1 = load %s$2\n", block, InfoOf(self.params[from]).type,
                           from),
          absl::Substitute(swaps ? "%y$0: $1 = load %s$2\nstore %s$2, %x$0\nstore %s$3, %y$0\n"
                                 : "%y$0: $1 = call @$4 %x$0\nstore %s$2, %y$0\n",
                           block, InfoOf(self.params[to]).type, to, from, helper.name),
          absl::Substitute("%n$0: i64 = load %left\n%m$0: i64 = sub %n$0, %one\nstore %left, %m$0\n"
                           "switch %n$0, 0: ^done, 2: ^b$1, 3: ^b$1, 7: ^b$1, else: ^b$2\n",
                           block, first, second));
    }
    callees_.push_back(self);
    return StrCat(helpers, text, "^done:\n%result: ", InfoOf(self.result).type, " = load %s",
                  num_slots - 1, "\nreturn %result\n}\n");
  }

  std::mt19937_64 random_;
  bool raises_;
  std::vector<fuzz::Feature> used_, unused_;
  std::vector<Kind> kinds_;
  std::vector<Variable> scope_;
  std::vector<Callee> callees_;
  int names_ = 0;
};
// NOLINTEND(misc-no-recursion)

}  // namespace

std::string GenerateProgram(uint64_t seed) { return Generator(seed).Program(); }

}  // namespace reclaim

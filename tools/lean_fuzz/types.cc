#include "reclaim/tools/lean_fuzz/types.h"

#include <algorithm>
#include <array>

#include "absl/strings/match.h"

namespace reclaim::lean_fuzz {
namespace {

constexpr std::string_view kPlainObjects[] = {"Nat",       "Nat",        "Int",     "Int",
                                              "String",    "String",     "Unit",    "Positive",
                                              "ByteArray", "FloatArray", "(Fin 7)", "Ranged"};
constexpr std::string_view kContainers[] = {
    "(Array $A)",   "(Array $A)",       "(Array $K)",  "(Array (Array $K))",
    "(List $A)",    "(List $A)",        "(Option $A)", "(Prod $A $B)",
    "(Prod $K $A)", "(Except $A $B)",   "($P → $A)",   "($P → $A)",
    "(Thunk $A)",   "($P → ($Q → $A))", "(Filled $A)", "(Tagged $A $B)"};
// Longer types are slow to elaborate.
constexpr size_t kLongestType = 48;

// The name or the parenthesis with which `text` starts.
std::string_view FirstType(std::string_view text) {
  if (!text.starts_with('(')) return text.substr(0, text.find_first_of(" )"));
  size_t end = 1;
  for (int depth = 1; depth > 0; ++end) depth += (text[end] == '(') - (text[end] == ')');
  return text.substr(0, end);
}

}  // namespace

std::string Substitute(std::string_view text, const Bindings& bindings) {
  std::string result;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '$' && bindings.contains(text[i + 1])) {
      result += bindings.at(text[++i]);
    } else {
      result += text[i];
    }
  }
  return result;
}

bool IsValue(std::string_view type) {
  return std::ranges::none_of(std::array{"(IO", "(ST", "(Monad"},
                              [&](const char* start) { return type.starts_with(start); });
}

const std::vector<std::string>& ScalarTypes() {
  static const auto& types = *new std::vector<std::string>{
      "UInt8", "UInt16", "UInt32", "UInt64", "USize",   "Int8", "Int16",
      "Int32", "Int64",  "ISize",  "Float",  "Float32", "Bool", "Char"};
  return types;
}

TypePool::TypePool(Random& random)
    : random_(random), containers_(std::begin(kContainers), std::end(kContainers)) {
  for (int i = 0; i < 2; ++i) {
    favoured_.push_back(random_.Among(ScalarTypes()));
    favoured_.emplace_back(random_.Among(kPlainObjects));
  }
}

void TypePool::Favour(std::string_view pattern) {
  Bindings bindings;
  for (const char variable : std::string_view("ABKPQ")) bindings[variable] = Draw(variable);
  if (std::string type = Substitute(pattern, bindings); type.size() <= kLongestType)
    favoured_.push_back(std::move(type));
}

void TypePool::FavourContainer() { Favour(random_.Among(containers_)); }

bool TypePool::HoldsClosure(std::string_view type) const {
  return std::ranges::any_of(
      closure_marks_, [&](const std::string& mark) { return absl::StrContains(type, mark); });
}

bool TypePool::Admits(char variable, std::string_view type) const {
  const bool is_scalar = std::ranges::count(ScalarTypes(), type) > 0;
  switch (variable) {
    case 'T':
    case 'Z':
      return true;
    case 'P':
    case 'Q':
      return IsValue(type) && !HoldsClosure(type);
    case 'K':
      return is_scalar;
    case 'W':
    case 'X':
      return is_scalar && (type[0] == 'U' || type[0] == 'I');
    case 'U':
    case 'I':
    case 'F':
      return is_scalar && type[0] == variable;
    default:
      return IsValue(type);
  }
}

std::string TypePool::Draw(char variable) {
  for (int tries = 0;; ++tries) {
    // The later of two, since later types are built from earlier ones.
    const int one = random_.Below(favoured_.size()), other = random_.Below(favoured_.size());
    const std::string& type =
        tries < 6 ? favoured_[std::max(one, other)] : random_.Among(ScalarTypes());
    if (Admits(variable, type)) return type;
  }
}

bool TypePool::Match(std::string_view pattern, std::string_view type, Bindings& bindings) const {
  for (size_t i = 0; i < pattern.size(); ++i) {
    if (type.empty()) return false;
    if (pattern[i] != '$') {
      if (pattern[i] != type[0]) return false;
      type.remove_prefix(1);
      continue;
    }
    const char variable = pattern[++i];
    const std::string_view part = FirstType(type);
    if (!Admits(variable, part) || bindings.emplace(variable, part).first->second != part)
      return false;
    type.remove_prefix(part.size());
  }
  return type.empty();
}

}  // namespace reclaim::lean_fuzz

#include "reclaim/ir/scheme.h"

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"

namespace reclaim {
namespace {

using Kind = Scheme::Kind;

// In the order of the kinds.
constexpr std::string_view kOpeners = "_#$ [<(", kClosers = "    ]>)";
constexpr char kArrow = '~';

// A list of terms that is being read.
struct List {
  uint32_t parent = kNoNode, size = 0;
};

// How many terms stand before the arrow; or nothing, if the text is no scheme.
std::optional<size_t> Read(std::string_view text, Scheme& scheme) {
  std::vector<List> open = {{}};
  std::optional<size_t> params;
  bool wants_term = true;
  for (const char next : text) {
    List& list = open.back();
    const Kind inside = open.size() == 1 ? Kind::kUnknown : scheme.terms[list.parent].kind;
    if (next == kArrow && open.size() == 1) {
      if (params || (wants_term && list.size > 0)) return std::nullopt;
      params = list.size;
      wants_term = true;
    } else if (wants_term) {
      const bool is_letter = absl::ascii_islower(next) || next == Scheme::kDense;
      const size_t kind = kOpeners.find(is_letter ? ' ' : next);
      if (kind == std::string_view::npos) return std::nullopt;
      scheme.terms.push_back({static_cast<Kind>(kind), next, list.parent, list.size++});
      wants_term = kClosers[kind] != ' ';
      if (wants_term) open.push_back({static_cast<uint32_t>(scheme.terms.size() - 1)});
    } else if (inside == Kind::kFunction ? next == kArrow && list.size == 1
                                         : next == ',' && inside != Kind::kArray) {
      wants_term = true;
    } else if (next == kClosers[static_cast<size_t>(inside)] &&
               (inside != Kind::kFunction || list.size == 2)) {
      open.pop_back();
    } else {
      return std::nullopt;
    }
  }
  return open.size() == 1 && !text.ends_with(',') ? params : std::nullopt;
}

}  // namespace

std::optional<Scheme> SchemeOf(const Module& module, const Function& function) {
  const std::string_view text = module[function.scheme];
  if (!function.is_foreign() || text.find(kArrow) != std::string_view::npos) return std::nullopt;
  Scheme scheme;
  if (Read(absl::StrReplaceAll(text, {{" ", ""}, {"->", {&kArrow, 1}}}), scheme) !=
      function.params().size())
    return std::nullopt;
  const size_t outermost = std::ranges::count(scheme.terms, kNoNode, &Scheme::Term::parent);
  if (outermost != function.params().size() + function.results.size()) return std::nullopt;
  return scheme;
}

std::string DenseName(const Module& module, const Function& function, TypeId scalar) {
  return absl::StrCat(module[function.c_name], "_", BuiltinTypeName(scalar));
}

}  // namespace reclaim

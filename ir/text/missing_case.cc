#include "reclaim/ir/text/missing_case.h"

#include <algorithm>
#include <map>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"

namespace reclaim {
namespace {

// A constructor, a truth value, a tuple (which has no name), or `_`.
struct Head {
  std::string name;
  size_t arity = 0;
};

// The patterns that are left of one arm, the next one last. An invalid one matches anything.
using Row = std::vector<NodeId>;

// To find values for `width` places that no row matches, given the heads of those before.
struct Problem {
  std::vector<Row> rows;
  size_t width = 1;
  std::vector<Head> chosen;
};

// The heads are in preorder, and `_` stands for any that are lacking.
std::string Spell(const std::vector<Head>& heads) {
  std::string text;
  std::vector<size_t> open;
  for (size_t i = 0;; ++i) {
    const Head head = i < heads.size() ? heads[i] : Head{"_"};
    text += head.name;
    if (head.arity > 0) {
      text += '(';
      open.push_back(head.arity);
      continue;
    }
    for (; !open.empty() && --open.back() == 0; open.pop_back()) text += ')';
    if (open.empty()) return text;
    text += ", ";
  }
}

class Search {
 public:
  Search(const Reader& reader, const SyntaxTree& tree) : in_(reader), tree_(tree) {}

  std::optional<std::string> Run(absl::Span<const NodeId> patterns) && {
    Problem& whole = work_.emplace_back();
    for (NodeId pattern : patterns) whole.rows.push_back({pattern});
    allowance_ = 10'000 + 200 * std::ssize(patterns);
    while (!work_.empty() && allowance_ > 0) {
      Problem problem = std::move(work_.back());
      work_.pop_back();
      if (problem.rows.empty()) return Spell(problem.chosen);
      if (problem.width > 0) Split(problem);
    }
    return std::nullopt;
  }

 private:
  CtorId CtorOf(const Node& pattern) const {
    const bool has_name = pattern.kind == NodeKind::kName || pattern.kind == NodeKind::kCall;
    return has_name ? Lookup(in_.symbols.ctors, pattern.token->Text()) : CtorId();
  }

  bool MatchesAnything(NodeId id) const {
    return !id.valid() || (tree_[id].kind == NodeKind::kName && !CtorOf(tree_[id]).valid());
  }

  std::string NameOf(const Node& pattern) const {
    if (CtorOf(pattern).valid()) return SpellName(pattern.token->Text());
    return std::string(pattern.kind == NodeKind::kTuple ? "" : pattern.token->spelling);
  }

  // Those that the type of `pattern` has, if they can be listed; of its constructors the first
  // `most`.
  std::vector<Head> HeadsLike(const Node& pattern, size_t most) const {
    if (pattern.kind == NodeKind::kTuple) return {{"", pattern.children.size()}};
    if (pattern.token->Is("true") || pattern.token->Is("false")) return {{"false"}, {"true"}};
    std::vector<Head> heads;
    const Module& module = in_.module;
    if (const CtorId ctor = CtorOf(pattern); ctor.valid()) {
      for (CtorId id : absl::MakeConstSpan(module.DataOf(module[ctor].type).ctors).subspan(0, most))
        heads.push_back({SpellName(module[module[id].name]), module[id].fields.size()});
    }
    return heads;
  }

  void Split(Problem& problem) {
    std::map<std::string, std::vector<Row>> rows_with;
    std::vector<Row> rows_without;
    const Node* example = nullptr;
    for (Row& row : problem.rows) {
      const NodeId next = row.back();
      row.pop_back();
      for (NodeId id : next.valid() ? Alternatives(tree_, next) : Row{next}) {
        if ((allowance_ -= 1 + std::ssize(row)) <= 0) return;
        if (MatchesAnything(id)) {
          rows_without.push_back(row);
          continue;
        }
        const Node& pattern = tree_[id];
        if (example == nullptr) example = &pattern;
        Row& opened = rows_with[NameOf(pattern)].emplace_back(row);
        opened.insert(opened.end(), pattern.children.rbegin(),
                      pattern.children.rend() - (pattern.kind == NodeKind::kCall ? 1 : 0));
      }
    }
    // One more than occur is enough to find one that does not, however large the type.
    const std::vector<Head> heads =
        example == nullptr ? std::vector<Head>() : HeadsLike(*example, rows_with.size() + 1);
    const auto add = [&](std::vector<Row> rows, const Head& head) {
      Problem& part = work_.emplace_back(
          Problem{std::move(rows), problem.width - 1 + head.arity, problem.chosen});
      part.chosen.push_back(head);
      for (Row row : rows_without) {
        row.resize(part.width);
        part.rows.push_back(std::move(row));
      }
      allowance_ -=
          static_cast<int64_t>(part.chosen.size() + rows_without.size() * (1 + part.width));
    };
    const auto lacking = std::ranges::find_if(
        heads, [&](const Head& head) { return !rows_with.contains(head.name); });
    if (heads.empty() || lacking != heads.end())
      return add({}, heads.empty() ? Head{"_"} : *lacking);
    for (size_t i = heads.size(); i-- > 0 && allowance_ > 0;)
      add(std::move(rows_with[heads[i].name]), heads[i]);
  }

  const Reader& in_;
  const SyntaxTree& tree_;
  std::vector<Problem> work_;
  int64_t allowance_ = 0;
};

}  // namespace

std::optional<std::string> FindMissingCase(const Reader& reader, const SyntaxTree& tree,
                                           absl::Span<const NodeId> patterns) {
  return Search(reader, tree).Run(patterns);
}

}  // namespace reclaim

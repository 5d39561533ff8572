#include "reclaim/analysis/nesting.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "absl/strings/str_cat.h"
#include "reclaim/base/text.h"

namespace reclaim {
Nesting::Nesting(const ControlFlow& references, const FreeVariables& free_variables,
                 absl::FunctionRef<uint32_t(uint32_t)> function_of)
    : nodes_(references.reverse_postorder()), loop_depth_(references.size()) {
  std::vector<uint32_t> parents(references.size(), kNoNode), position(references.size());
  for (uint32_t i = 1; i < nodes_.size(); ++i) {
    const uint32_t node = nodes_[i];
    position[node] = i;
    parents[node] = root();
    // Both candidates dominate the node, so the later one is the inner one.
    for (uint32_t candidate : {free_variables.InnermostBinder(node), function_of(node)}) {
      if (candidate != kNoNode && position[candidate] > position[parents[node]])
        parents[node] = candidate;
    }
  }
  tree_ = Ancestors(std::move(parents), nodes_);
  FindDependencies(references);

  std::vector<Arc> children;
  for (uint32_t component = components_->size(); component-- > 0;) {
    for (uint32_t node : components_->Members(component)) {
      if (Parent(node) != kNoNode) children.push_back({Parent(node), node});
    }
  }
  children_ = Digraph(references.size(), children);
  for (uint32_t node : nodes_) {
    if (node != root()) loop_depth_[node] = loop_depth_[Parent(node)] + (IsRecursive(node) ? 1 : 0);
  }
}

void Nesting::FindDependencies(const ControlFlow& references) {
  std::vector<Arc> between_siblings, from_parents;
  for (uint32_t node : nodes_) {
    for (uint32_t target : references.successors()[node]) {
      if (Parent(target) == node) {
        from_parents.push_back({node, target});
      } else {
        between_siblings.push_back({tree_.AtDepth(node, Level(target)), target});
      }
    }
  }
  const auto key = [](const Arc& arc) { return std::pair(arc.from, arc.to); };
  std::ranges::sort(between_siblings, {}, key);
  const auto same = [&](const Arc& a, const Arc& b) { return key(a) == key(b); };
  // NOLINTNEXTLINE(modernize-use-ranges): Clang 14 cannot compile libstdc++'s subrange.
  between_siblings.erase(std::unique(between_siblings.begin(), between_siblings.end(), same),
                         between_siblings.end());
  dependencies_ = Digraph(references.size(), between_siblings);
  dependents_ = dependencies_.Reversed();
  components_.emplace(dependencies_);
  from_parents.insert(from_parents.end(), between_siblings.begin(), between_siblings.end());
  sibling_dominators_ = DominatorTree::Of(Digraph(references.size(), from_parents), root());
}

std::string Nesting::ToDot(absl::FunctionRef<std::string(uint32_t)> label) const {
  std::string dot = "digraph nesting {\n";
  for (uint32_t node : nodes_) {
    absl::StrAppend(&dot, "  n", node, " [label=", Quote(label(node)), "];\n");
    for (uint32_t child : Children(node)) absl::StrAppend(&dot, "  n", node, " -> n", child, ";\n");
    for (uint32_t sibling : Dependencies(node)) {
      absl::StrAppend(&dot, "  n", node, " -> n", sibling, " [style=dashed, constraint=false];\n");
    }
  }
  return dot + "}\n";
}

}  // namespace reclaim

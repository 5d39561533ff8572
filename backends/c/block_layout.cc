#include "reclaim/backends/c/block_layout.h"

#include "absl/strings/str_cat.h"

namespace reclaim::c {
namespace {
// Clang refuses more than 256.
constexpr size_t kMostBraces = 32;
}  // namespace

BlockLayout::BlockLayout(const Function& fn, FuncId id, bool is_entered_at_top)
    : ways_in_(fn.num_blocks()), falls_through_(is_entered_at_top) {
  ways_in_[Function::kEntry] = 1;
  fn.ForEachInst([&](const Inst& inst) {
    if (inst.op == Opcode::kTailCall && inst.function() == id) ++ways_in_[Function::kEntry];
    for (const Edge& edge : inst.edges) ++ways_in_[edge.target];
  });
}

void BlockLayout::Start(absl::Span<const Stretch> stretches) {
  stretches_ = stretches;
  next_ = 0;
  numbers_.clear();
  for (size_t i = 0; i < stretches.size(); ++i) {
    if (stretches[i].from == 0) numbers_[stretches[i].block] = i;
  }
}

std::string BlockLayout::Next(const std::string& label) {
  const size_t number = next_++;
  if (!open_.empty() && open_.back() == number) {
    open_.pop_back();
    return "  }\n";
  }
  return std::exchange(falls_through_, false) && ways_in_[stretches_[number].block] == 1
             ? ""
             : label + ":\n";
}

std::optional<size_t> BlockLayout::Target(const Edge& edge) const {
  const auto found = numbers_.find(edge.target);
  return found == numbers_.end() || !edge.args.empty() ? std::nullopt
                                                       : std::optional(found->second);
}

std::string BlockLayout::Choice(const std::string& condition, const Edge& yes, const Edge& no,
                                absl::FunctionRef<std::string(const Edge&)> go) {
  const bool is_yes_next = Target(yes) == next_;
  if (!is_yes_next && Target(no) != next_)
    return absl::StrCat("if (", condition, ") ", go(yes), " else ", go(no));
  falls_through_ = true;
  const auto test = [&](bool holds) {
    return holds ? absl::StrCat("if (", condition, ") ") : absl::StrCat("if (!(", condition, ")) ");
  };
  const Edge& far = is_yes_next ? no : yes;
  const std::optional<size_t> end = Target(far);
  if (end <= next_ || ways_in_[far.target] != 1 || open_.size() == kMostBraces ||
      (!open_.empty() && open_.back() < end))
    return test(!is_yes_next) + go(far);
  open_.push_back(*end);
  return test(is_yes_next) + "{";
}

}  // namespace reclaim::c

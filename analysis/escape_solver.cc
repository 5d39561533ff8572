#include "reclaim/analysis/escape_solver.h"

#include "reclaim/base/check.h"
#include "reclaim/base/worklist.h"

namespace reclaim {
EscapeSolver::EscapeSolver(size_t num_values, size_t num_functions, const EscapeFacts& facts)
    : returned_(num_values),
      toward_(num_values, kNoNode),
      reason_(num_values),
      stale_(num_functions) {
  std::vector<Arc> calls;
  for (uint32_t i = 0; i < facts.calls_.size(); ++i) calls.push_back({facts.calls_[i].callee, i});
  const Digraph calls_of(num_functions, calls);
  const std::vector<Arc> flows = FindReturned(facts, calls_of);
  FindEscapes(facts, calls_of, flows);
  FindStale(facts, calls_of, flows);
}

// Returns the flows, with those from arguments to results that the summaries add.
std::vector<Arc> EscapeSolver::FindReturned(const EscapeFacts& facts, const Digraph& calls_of) {
  std::vector<Arc> flows;
  std::vector<uint32_t> first(returned_.size(), kNoNode), next, param_at(returned_.size(), kNoNode);
  std::vector<std::pair<uint32_t, uint64_t>> work;
  const auto link = [&](Arc flow) {
    next.push_back(std::exchange(first[flow.from], flows.size()));
    flows.push_back(flow);
    if (returned_[flow.from] != 0) work.emplace_back(flow.to, returned_[flow.from]);
  };
  for (const Arc& flow : facts.flows_) link(flow);
  for (uint32_t i = 0; i < facts.params_.size(); ++i) param_at[facts.params_[i].value] = i;
  for (const auto& port : facts.returns_) work.emplace_back(port.value, Bit(port.position));
  while (!work.empty()) {
    const uint32_t value = work.back().first;
    const uint64_t gained = work.back().second & ~returned_[value];
    work.pop_back();
    if (gained == 0) continue;
    returned_[value] |= gained;
    for (uint32_t i = first[value]; i != kNoNode; i = next[i])
      work.emplace_back(flows[i].to, gained);
    if (param_at[value] == kNoNode) continue;
    const auto& param = facts.params_[param_at[value]];
    for (uint32_t index : calls_of[param.function]) {
      const auto& call = facts.calls_[index];
      for (size_t i = 0; i < call.results.size(); ++i) {
        const Arc flow{call.results[i], call.arguments[param.position]};
        if ((gained & Bit(i)) != 0 && flow.from != kNoNode && flow.to != kNoNode) link(flow);
      }
    }
  }
  return flows;
}

void EscapeSolver::FindEscapes(const EscapeFacts& facts, const Digraph& calls_of,
                               std::vector<Arc> flows) {
  for (const auto& param : facts.params_) {
    for (uint32_t index : calls_of[param.function]) {
      const uint32_t argument = facts.calls_[index].arguments[param.position];
      if (argument != kNoNode) flows.push_back({param.value, argument});
    }
  }
  const Digraph sources(toward_.size(), flows);
  Worklist escaping(toward_.size());
  for (const auto [value, reason] : facts.escapes_) {
    if (!escaping.Add(value)) continue;
    toward_[value] = value;
    reason_[value] = reason;
  }
  while (!escaping.done()) {
    const uint32_t value = escaping.Take();
    for (uint32_t source : sources[value]) {
      if (escaping.Add(source)) toward_[source] = value;
    }
  }
}

void EscapeSolver::FindStale(const EscapeFacts& facts, const Digraph& calls_of,
                             const std::vector<Arc>& flows) {
  // First by what the callee itself got hold of: a parameter that is returned is the caller's
  // matter.
  const Digraph targets = Digraph(toward_.size(), flows).Reversed();
  std::vector<Arc> returns;
  for (uint32_t i = 0; i < facts.returns_.size(); ++i)
    returns.push_back({facts.returns_[i].value, i});
  const Digraph returns_of(toward_.size(), returns);
  Worklist stale(toward_.size());
  for (uint32_t value : facts.unknown_) stale.Add(value);
  for (uint32_t value = 0; value < toward_.size(); ++value) {
    if (Escapes(value)) stale.Add(value);
  }
  while (!stale.done()) {
    const uint32_t value = stale.Take();
    for (uint32_t target : targets[value]) stale.Add(target);
    for (uint32_t index : returns_of[value]) {
      const auto& port = facts.returns_[index];
      if (!IsFresh(port.function, port.position)) continue;
      stale_[port.function] |= Bit(port.position);
      for (uint32_t call : calls_of[port.function]) {
        const std::vector<uint32_t>& results = facts.calls_[call].results;
        for (size_t i = 0; i < results.size(); ++i) {
          if (Bit(i) == Bit(port.position) && results[i] != kNoNode) stale.Add(results[i]);
        }
      }
    }
  }
  for (const auto& param : facts.params_) stale_[param.function] |= returned_[param.value];
}

EscapeSolver::Path EscapeSolver::Why(uint32_t value) const {
  RECLAIM_CHECK(Escapes(value), "the value escapes");
  std::vector<uint32_t> values = {value};
  while (toward_[values.back()] != values.back()) values.push_back(toward_[values.back()]);
  const uint32_t reason = reason_[values.back()];
  return {std::move(values), reason};
}

}  // namespace reclaim

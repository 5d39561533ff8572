#include "reclaim/analysis/internal/closure_sets.h"

#include <optional>
#include <utility>

#include "reclaim/analysis/internal/inferred_types.h"
#include "reclaim/analysis/internal/scheme_nodes.h"

namespace reclaim {
namespace {

using Kind = FlowMove::Kind;

void AddMovesOfScheme(const ValueFlow& flow, FuncId caller, const Inst& call, const Scheme& scheme,
                      MoveGraph& graph, std::vector<uint32_t>& exposed) {
  const std::vector<uint32_t> nodes =
      NodesOfTerms(flow, caller, call, scheme, [&](uint32_t node, uint32_t label) {
        const uint32_t part = graph.AddNode();
        graph.Add({Kind::kGet, node, part, label});
        return part;
      });
  std::map<char, uint32_t> variables;
  for (size_t i = 0; i < nodes.size(); ++i) {
    const Scheme::Term& term = scheme.terms[i];
    if (term.kind == Scheme::Kind::kFunction || IsOpenTo(flow.module()[call.function()], term))
      exposed.push_back(nodes[i]);
    if (term.kind == Scheme::Kind::kVariable)
      graph.Add(
          {Kind::kShare, variables.try_emplace(term.letter, nodes[i]).first->second, nodes[i]});
  }
}

FlowClasses ClassesThroughSchemes(const ValueFlow& flow) {
  const Module& module = flow.module();
  IdMap<FuncId, std::optional<Scheme>> schemes(module.num_functions());
  for (FuncId id : module.functions()) {
    if (module[id].scheme.valid()) schemes[id] = SchemeOf(module, module[id]);
  }
  MoveGraph graph = flow.graph();
  std::vector<uint32_t> exposed;
  for (FuncId id : module.functions()) {
    module[id].ForEachInst([&](const Inst& inst) {
      if (inst.op == Opcode::kKind) exposed.push_back(flow.Node(id, inst.operands[0]));
      if (IsCall(inst.op) && schemes[inst.function()])
        AddMovesOfScheme(flow, id, inst, *schemes[inst.function()], graph, exposed);
    });
  }
  const auto policy = [&](const FlowMove& move) {
    const Inst* inst = flow.InstOf(move);
    return inst != nullptr && IsCall(inst->op) && schemes[inst->function()]
               ? FlowTreatment::kIgnore
               : FlowTreatment::kFollow;
  };
  return {graph, policy, exposed};
}

}  // namespace

ClosureSets::ClosureSets(const Module& module)
    : flow_(module), classes_(ClassesThroughSchemes(flow_)) {
  std::vector<Arc> results;
  uint32_t size = flow_.graph().size();
  for (const FlowMove& move : flow_.graph().moves()) {
    if (move.label != FlowMove::Result(0) || move.from == kNoNode || move.to == kNoNode) continue;
    const uint32_t from = classes_.ClassOf(move.from), to = classes_.ClassOf(move.to);
    if (move.kind == Kind::kGet) results.push_back({from, to});
    if (move.kind == Kind::kPut) results.push_back({to, from});
  }
  // A class may be named by a node of a scheme.
  for (uint32_t node = 0; node < flow_.graph().size(); ++node)
    size = std::max(size, classes_.ClassOf(node) + 1);
  after_one_.assign(size, kNoNode);
  for (const auto [closure, result] : results) after_one_[closure] = result;

  std::vector<uint32_t> placeholders;
  for (FuncId id : module.functions()) {
    module[id].ForEachInst([&](const Inst& inst) {
      if (IsPlaceholder(module, module[id], inst)) placeholders.push_back(SetOf(id, inst.result()));
    });
  }
  has_placeholder_ = ReachableFrom(Digraph(size, results), std::move(placeholders));
  FindMembers(module);
}

uint32_t ClosureSets::After(uint32_t set, size_t arguments) const {
  for (; arguments > 0 && set != kNoNode; --arguments) set = after_one_[set];
  return set;
}

// Each member meets each number of arguments that its set gets.
void ClosureSets::FindMembers(const Module& module) {
  struct Meeting {
    uint32_t set;
    Member member;
    uint32_t arguments;
  };
  std::vector<Meeting> meetings;
  std::map<uint32_t, std::set<uint32_t>> counts;
  const auto add_member = [&](uint32_t set, const Member& member) {
    if (!members_[set].insert(member).second || member.type != kAnyType) return;
    for (uint32_t count : counts[set]) meetings.push_back({set, member, count});
  };
  const auto add_count = [&](uint32_t set, uint32_t count) {
    if (!counts[set].insert(count).second || !members_.contains(set)) return;
    for (const Member& member : members_[set]) {
      if (member.type == kAnyType) meetings.push_back({set, member, count});
    }
  };
  for (FuncId id : module.functions()) {
    const Function& fn = module[id];
    fn.ForEachInst([&](const Inst& inst) {
      const uint32_t operands = inst.operands.size();
      if (inst.op == Opcode::kClosure)
        add_member(SetOf(id, inst.result()), {fn.TypeOf(inst.result()), inst.function(), operands});
      if (IsApply(inst.op) && fn.TypeOf(inst.operands[0]) == kAnyType)
        add_count(SetOf(id, inst.operands[0]), operands - 1);
    });
  }
  while (!meetings.empty()) {
    const auto [set, member, given] = meetings.back();
    meetings.pop_back();
    const uint32_t wanted = module[member.code].params().size() - member.captured;
    if (given < wanted)
      add_member(After(set, given), {kAnyType, member.code, member.captured + given});
    if (given > wanted) add_count(After(set, wanted), given - wanted);
  }
}

}  // namespace reclaim

#include "reclaim/analysis/internal/borrows.h"

#include <map>
#include <utility>
#include <vector>

#include "reclaim/analysis/internal/local_flow.h"
#include "reclaim/analysis/value_roots.h"
#include "reclaim/ir/ownership.h"

namespace reclaim {
Borrows::Borrows(const Module& module, const Function& function, const ControlFlow& flow,
                 absl::FunctionRef<bool(ValueId)> tracked)
    : start_(function.num_values()),
      kind_(function.num_values()),
      owner_(function.num_values()),
      has_inside_(function.num_values()) {
  // Everything with an inflow starts as lent, and stays so unless something owned reaches it.
  std::vector<Arc> flows;
  const auto track = [&](ValueId value) {
    if (!module.IsReference(function.TypeOf(value)) || !tracked(value)) return false;
    kind_[value] = Kind::kLent;
    empty_ = false;
    return true;
  };
  for (uint32_t node : flow.reverse_postorder()) {
    for (ValueId param : function[BlockId(node)].params) {
      if (track(param) && node == flow.entry() && !function[param].convention.borrowed)
        kind_[param] = Kind::kOwned;
    }
    for (InstId id : function[BlockId(node)].insts) {
      const Inst& inst = function[id];
      for (size_t i = 0; i < inst.results.size(); ++i) {
        const ValueId result = inst.results[i];
        if (!track(result)) continue;
        const Provenance from = ProvenanceOf(module, inst, i);
        if (from.gives == Gives::kOwned) kind_[result] = Kind::kOwned;
        if (from.gives == Gives::kImmortal) kind_[result] = Kind::kImmortal;
        if (from.gives != Gives::kPartOfFirst) continue;
        owner_[result] = from.owner;
        flows.push_back({from.owner.index, result.index});
      }
    }
  }
  if (empty_) return;
  for (const Arc& jump : JumpArcs(function)) {
    if (kind_[ValueId(jump.from)] != Kind::kUntracked) flows.push_back(jump);
  }
  if (!flows.empty()) Classify(module, function, flow, std::move(flows));
}

void Borrows::Classify(const Module& module, const Function& function, const ControlFlow& flow,
                       std::vector<Arc> flows) {
  std::vector<uint32_t> sources;
  for (ValueId value : function.values()) {
    if (kind_[value] == Kind::kOwned) sources.push_back(value.index);
  }
  const std::vector<bool> from_owned =
      ReachableFrom(Digraph(function.num_values(), flows), std::move(sources));
  const auto is_pointer = [&](uint32_t value) {
    const TypeKind kind = module[function.TypeOf(ValueId(value))].kind;
    return kind == TypeKind::kPointer || kind == TypeKind::kArray;
  };
  FindStarts(function, flows);
  // A pointer or an array read out of an object is the root of those derived from it.
  std::erase_if(flows, [&](const Arc& arc) {
    return from_owned[arc.to] && is_pointer(arc.to) && !is_pointer(arc.from);
  });
  const std::vector<uint32_t> roots = FindValueRoots(function.num_values(), std::move(flows));
  bool has_static_joins = false;
  for (ValueId value : function.values()) {
    if (kind_[value] != Kind::kLent) continue;
    const ValueId root(roots[value.index]);
    if (!from_owned[value.index]) {
      owner_[value] = function[root].block == Function::kEntry && root != value ? root : ValueId();
    } else if (root == value) {
      kind_[value] = function[value].inst.valid() ? Kind::kPart : Kind::kOwned;
      has_static_joins |= module[function.TypeOf(value)].is_static;
    } else {
      kind_[value] = is_pointer(value.index) ? Kind::kInside : Kind::kPart;
      has_inside_[root] |= is_pointer(value.index);
      if (is_pointer(value.index) || !function[value].inst.valid()) owner_[value] = root;
    }
  }
  if (has_static_joins) FindSiblingOwners(module, function, flow);
}

void Borrows::FindStarts(const Function& function, const std::vector<Arc>& flows) {
  const IdMap<ValueId, const Inst*> first_read = FirstReads(function);
  IdMap<ValueId, bool> has_several(function.num_values());
  for (const Arc& flow : flows) {
    const ValueId param(flow.to), argument(flow.from);
    if (function[param].inst.valid()) continue;
    const ValueId above =
        first_read[argument] != nullptr ? first_read[argument]->operands[0] : argument;
    if (above == param) continue;
    has_several[param] |= start_[param].valid() && start_[param] != argument;
    start_[param] = has_several[param] ? ValueId() : argument;
  }
}

// A cursor that travels with its block, as two parameters, borrows from the other one.
void Borrows::FindSiblingOwners(const Module& module, const Function& function,
                                const ControlFlow& flow) {
  IdMap<BlockId, std::vector<const Edge*>> edges_into(function.num_blocks());
  for (uint32_t node : flow.reverse_postorder()) {
    for (const Edge& edge : function.Edges(BlockId(node))) edges_into[edge.target].push_back(&edge);
  }
  const auto root_of = [&](ValueId value) {
    while (kind_[value] == Kind::kInside) value = owner_[value];
    return value;
  };
  for (uint32_t node : flow.reverse_postorder()) {
    const ValueList& params = function[BlockId(node)].params;
    if (node == flow.entry() || params.size() < 2) continue;
    std::map<std::vector<ValueId>, ValueId> owners;
    for (const bool exact_only : {true, false}) {
      for (size_t i = 0; i < params.size(); ++i) {
        if (kind_[params[i]] != Kind::kOwned || !module[function.TypeOf(params[i])].is_static)
          continue;
        std::vector<ValueId> roots;
        bool exact = true;
        for (const Edge* edge : edges_into[BlockId(node)]) {
          const ValueId root = root_of(edge->args[i]);
          roots.push_back(root == params[i] || kind_[root] == Kind::kImmortal ? ValueId() : root);
          exact &= root == edge->args[i];
        }
        if (exact_only && exact) owners.emplace(roots, params[i]);
        const auto owner = exact_only ? owners.end() : owners.find(roots);
        if (owner == owners.end() || owner->second == params[i]) continue;
        bool follows = true;
        for (size_t k = 0; k < roots.size(); ++k) {
          // Keeping the old cursor is safe only while the old block is kept too.
          const ValueList& args = edges_into[BlockId(node)][k]->args;
          follows &= root_of(args[i]) != params[i] || std::ranges::count(args, owner->second) > 0;
        }
        if (!follows) continue;
        kind_[params[i]] = Kind::kInside;
        owner_[params[i]] = owner->second;
      }
    }
  }
  for (ValueId value : function.values()) {
    if (kind_[value] == Kind::kInside) owner_[value] = root_of(value);
  }
}

}  // namespace reclaim

#include "reclaim/transforms/construct_ssa.h"

#include <optional>
#include <utility>
#include <vector>

#include "reclaim/analysis/function_analyses.h"
#include "reclaim/analysis/internal/slot_uses.h"
#include "reclaim/analysis/value_roots.h"
#include "reclaim/base/scoped_table.h"
#include "reclaim/base/status.h"
#include "reclaim/base/worklist.h"
#include "reclaim/ir/builder.h"
#include "reclaim/ir/edit.h"
#include "reclaim/ir/parallel.h"
#include "reclaim/ir/views.h"
#include "reclaim/transforms/pass_slots_in.h"

namespace reclaim {
namespace {

// Phis are placed at iterated dominance frontiers, but only in side tables; those that turn out to
// be live and to merge different values become parameters.
//
// A *definition* is a number: a value's index, then one undefined value per slot, then the phis.
class Promoter {
 public:
  Promoter(Module& module, FuncId id, const SlotUses& uses)
      : module_(module),
        id_(id),
        fn_(module[id]),
        uses_(uses),
        analyses_(fn_),
        num_values_(fn_.num_values()),
        slot_of_(num_values_, kNoNode) {
    for (ValueId value : fn_.values()) {
      if (uses.Of(id, value) != SlotUses::Kind::kLocal) continue;
      slot_of_[value] = slots_.size();
      slots_.push_back({value});
    }
  }

  // Returns what stands for each load.
  Substitution Run(ConstructSsaStats& stats) && {
    if (slots_.empty()) return {};
    PlacePhis();
    Rename();
    Tally(stats.slots_promoted, std::ssize(slots_));
    Tally(stats.params_added, MakeParams());
    return Rewrite();
  }

 private:
  struct Slot {
    ValueId value;
    // Outside what this block dominates, the slot holds nothing that is read.
    uint32_t scope = kNoNode;
    uint32_t last_set_in = kNoNode;
    bool crosses_blocks = false;
    bool is_first_access = true;
  };

  uint32_t first_phi() const { return num_values_ + slots_.size(); }
  uint32_t Accessed(const Inst& inst) const {
    if (inst.op == Opcode::kSlot) return slot_of_[inst.result()];
    return inst.op == Opcode::kLoad || inst.op == Opcode::kStore ? slot_of_[inst.operands[0]]
                                                                 : kNoNode;
  }

  void PlacePhis() {
    const Dominance& dominance = analyses_.dominance();
    std::vector<Arc> stores, phis;
    for (uint32_t node : dominance.preorder()) {
      for (InstId id : fn_[BlockId(node)].insts) {
        const Inst& inst = fn_[id];
        const uint32_t index = Accessed(inst);
        if (index == kNoNode) continue;
        Slot& slot = slots_[index];
        if (inst.op == Opcode::kSlot) {
          slot.scope = slot.last_set_in = node;
          continue;
        }
        if (std::exchange(slot.is_first_access, false) && inst.op == Opcode::kStore)
          slot.scope = node;
        if (!dominance.Dominates(slot.scope, node)) slot.scope = fn_.BlockOf(slot.value).index;
        if (slot.last_set_in == node) continue;
        if (inst.op == Opcode::kLoad) {
          slot.crosses_blocks = true;
        } else {
          stores.push_back({index, slot.last_set_in = node});
        }
      }
    }
    const Digraph stored_in(slots_.size(), stores);
    std::optional<DominanceFrontiers> frontiers;
    for (uint32_t index = 0; index < slots_.size(); ++index) {
      const absl::Span<const uint32_t> blocks = stored_in[index];
      if (!slots_[index].crosses_blocks || blocks.empty() ||
          (blocks.size() == 1 && blocks[0] == slots_[index].scope))
        continue;
      if (!frontiers) frontiers.emplace(analyses_.flow(), dominance);
      for (uint32_t join : frontiers->Iterated(blocks, slots_[index].scope)) {
        phis.push_back({join, static_cast<uint32_t>(slot_of_phi_.size())});
        slot_of_phi_.push_back(index);
      }
    }
    phis_in_ = Digraph(fn_.num_blocks(), phis);
  }

  uint32_t DefinitionOf(ValueId value) const {
    return loaded_[value] != kNoNode ? loaded_[value] : value.index;
  }

  void Rename() {
    loaded_ = IdMap<ValueId, uint32_t>(num_values_, kNoNode);
    live_.emplace(first_phi() + slot_of_phi_.size());
    ScopedTable<uint32_t> current(analyses_.dominance(), slots_.size());
    for (uint32_t node : analyses_.dominance().preorder()) {
      current.Enter(node);
      for (uint32_t phi : phis_in_[node]) current.Set(slot_of_phi_[phi], first_phi() + phi);
      for (InstId id : fn_[BlockId(node)].insts) {
        const Inst& inst = fn_[id];
        const uint32_t slot = Accessed(inst);
        if (slot == kNoNode) {
          ForEachUse(inst, [&](ValueId use) {
            if (loaded_[use] != kNoNode) live_->Add(loaded_[use]);
          });
        } else if (inst.op == Opcode::kLoad) {
          loaded_[inst.result()] = current[slot];
          if (uses_.IsCaptured(id_, inst.result())) live_->Add(current[slot]);
        } else if (inst.op == Opcode::kSlot) {
          current.Set(slot, num_values_ + slot);
        } else {
          current.Set(slot, DefinitionOf(inst.operands[1]));
          NameAfterSlot(inst.operands[1], slot);
        }
      }
      for (uint32_t target : analyses_.flow().successors()[node]) {
        for (uint32_t phi : phis_in_[target])
          inflows_.push_back({first_phi() + phi, current[slot_of_phi_[phi]]});
      }
    }
  }

  void NameAfterSlot(ValueId value, uint32_t slot) {
    if (!fn_[value].name.valid()) fn_[value].name = fn_[slots_[slot].value].name;
  }

  int64_t MakeParams() {
    const uint32_t size = first_phi() + slot_of_phi_.size();
    const Digraph inflows(size, inflows_);
    std::vector<Arc> flows;
    while (!live_->done()) {
      const uint32_t definition = live_->Take();
      for (uint32_t source : inflows[definition]) {
        live_->Add(source);
        flows.push_back({source, definition});
      }
    }
    roots_ = FindValueRoots(size, std::move(flows));
    made_.resize(size - num_values_);
    int64_t added = 0;
    for (uint32_t node : analyses_.dominance().preorder()) {
      for (uint32_t phi : phis_in_[node]) {
        if (!IsParam(first_phi() + phi)) continue;
        const Value& slot = fn_[slots_[slot_of_phi_[phi]].value];
        made_[slots_.size() + phi] =
            fn_.AddParam(BlockId(node), module_[slot.type].element, slot.name);
        ++added;
      }
    }
    return added;
  }

  bool IsParam(uint32_t phi) const { return live_->Has(phi) && roots_[phi] == phi; }

  ValueId ValueOf(uint32_t definition) {
    const uint32_t root = roots_[definition];
    if (root < num_values_) return ValueId(root);
    ValueId& made = made_[root - num_values_];
    if (!made.valid()) {
      const Value& slot = fn_[slots_[root - num_values_].value];
      made = fn_.AddValue({.type = module_[slot.type].element, .name = slot.name});
      undefined_.push_back(
          {.op = Opcode::kUndef, .location = fn_[slot.inst].location, .results = {made}});
    }
    return made;
  }

  Substitution Rewrite() {
    Substitution loads;
    for (ValueId value : IdRange<ValueId>(num_values_)) {
      if (loaded_[value] != kNoNode && live_->Has(loaded_[value]))
        loads.Set(value, ValueOf(loaded_[value]));
    }
    auto inflow = inflows_.begin();
    for (uint32_t node : analyses_.dominance().preorder()) {
      std::vector<InstId>& insts = fn_[BlockId(node)].insts;
      std::erase_if(insts, [&](InstId id) { return Accessed(fn_[id]) != kNoNode; });
      for (InstId id : insts) loads.Apply(fn_[id]);
      for (Edge& edge : fn_[insts.back()].edges) {
        for (size_t i = phis_in_[edge.target.index].size(); i > 0; --i, ++inflow) {
          if (IsParam(inflow->from)) edge.args.push_back(ValueOf(inflow->to));
        }
      }
    }
    if (undefined_.empty()) return loads;
    Builder build(module_, fn_);
    const std::vector<InstId> entry = build.Reopen(Function::kEntry);
    for (Inst& inst : undefined_) fn_.Append(Function::kEntry, std::move(inst));
    for (InstId id : entry) build.Keep(id);
    return loads;
  }

  Module& module_;
  const FuncId id_;
  Function& fn_;
  const SlotUses& uses_;
  FunctionAnalyses analyses_;
  const uint32_t num_values_;
  IdMap<ValueId, uint32_t> slot_of_;
  std::vector<Slot> slots_;
  std::vector<uint32_t> slot_of_phi_;
  Digraph phis_in_;
  IdMap<ValueId, uint32_t> loaded_;
  // From a phi to what it receives, edge by edge in the order of the walk.
  std::vector<Arc> inflows_;
  std::optional<Worklist> live_;
  std::vector<uint32_t> roots_;
  std::vector<ValueId> made_;
  std::vector<Inst> undefined_;
};

}  // namespace

absl::StatusOr<ConstructSsaStats> ConstructSsa(Module& module) {
  RECLAIM_RETURN_IF_ERROR(RequireStage(module, ConstructSsaPass()));
  RemoveUnreachableCode(module);
  ConstructSsaStats stats;
  if (FunctionsWith(module, Opcode::kSlot).empty()) return stats;
  SlotUses uses(module);
  if (uses.any_read_inside()) {
    stats.slots_passed_in = PassSlotsIn(module);
    uses = SlotUses(module);
  }
  IdMap<FuncId, Substitution> loads(module.num_functions());
  ForEachFunction(module, FunctionsWith(module, Opcode::kSlot),
                  [&](FuncId id) { loads[id] = Promoter(module, id, uses).Run(stats); });
  for (FuncId id : module.functions()) {
    if (!module[id].parent.valid()) continue;
    module[id].ForEachInst([&](Inst& inst) {
      if (inst.op != Opcode::kOuter) return;
      const auto [owner, value] = AsOuter(inst);
      SetOuter(inst, {owner, loads[owner](value)});
    });
  }
  return stats;
}

Pass ConstructSsaPass() {
  return DescribePass<ConstructSsaStats>(
      {.name = "construct-ssa",
       .summary = "turns slots into values and block parameters",
       .first_stage = Stage::kOpen,
       .last_stage = Stage::kClosed},
      ConstructSsa,
      {{"slots_promoted", &ConstructSsaStats::slots_promoted},
       {"params_added", &ConstructSsaStats::params_added},
       {"slots_passed_in", &ConstructSsaStats::slots_passed_in}});
}

}  // namespace reclaim

#include "reclaim/transforms/vacate_places.h"

#include "absl/container/flat_hash_set.h"
#include "reclaim/analysis/effects.h"
#include "reclaim/analysis/function_analyses.h"
#include "reclaim/analysis/internal/holdings.h"
#include "reclaim/analysis/internal/updates.h"
#include "reclaim/base/status.h"
#include "reclaim/ir/builder.h"
#include "reclaim/ir/edit.h"
#include "reclaim/ir/parallel.h"
#include "reclaim/ir/sites.h"

namespace reclaim {
namespace {

// Each update would otherwise search the rest of its function.
constexpr int kMaxSteps = 1024;

struct Facts {
  const Effects effects;
  const DestructorHolders holders;
  // Memory is seen only by the instructions that read it, and stays valid.
  const bool memory_is_private;
};

// A pointer, or an array and its indices, with the type of what is there.
struct Place {
  Opcode write;
  ValueList path;
  TypeId type;

  bool IsWrittenBy(const Inst& inst) const {
    return inst.op == write && absl::MakeConstSpan(inst.operands).first(inst.operands.size() - 1) ==
                                   absl::MakeConstSpan(path);
  }
};

class Vacater {
 public:
  Vacater(Module& module, Function& function, const Facts& facts, Remarks* remarks)
      : module_(module),
        fn_(function),
        facts_(facts),
        remarks_(remarks),
        analyses_(function),
        position_(function.num_insts()),
        last_stored_(function.num_values()),
        is_served_(function.num_insts()),
        vacated_before_(function.num_insts()) {
    for (BlockId block : fn_.blocks()) {
      uint32_t position = 0;
      for (InstId id : fn_[block].insts) position_[id] = position++;
    }
  }

  VacatePlacesStats Run(const IdMap<InstId, ValueList>& written) && {
    for (uint32_t node : analyses_.dominance().preorder()) {
      for (InstId id : fn_[BlockId(node)].insts) {
        for (ValueId value : written[id]) VacateHolders(value, id);
        if (fn_[id].op == Opcode::kStore || fn_[id].op == Opcode::kUpdate)
          last_stored_[fn_[id].operands.back()] = id;
      }
    }
    if (stats_.cells_vacated + stats_.elements_vacated > 0) Rewrite();
    return stats_;
  }

 private:
  struct Vacancy {
    Place place;
    // The first write to the place on each path.
    std::vector<InstId> refills;
  };

  bool Dominates(InstId above, InstId below) {
    const BlockId from = fn_[above].block, to = fn_[below].block;
    return from == to ? position_[above] <= position_[below]
                      : analyses_.dominance().Dominates(from.index, to.index);
  }

  // Where an instruction reads from, or has written to.
  Place PlaceOf(const Inst& inst) const {
    using enum Opcode;
    if (inst.op == kLoad || inst.op == kIndex)
      return {inst.op == kLoad ? kStore : kUpdate, inst.operands, fn_.TypeOf(inst.result())};
    Place place = {inst.op, inst.operands, fn_.TypeOf(inst.operands.back())};
    place.path.pop_back();
    if (inst.op == kUpdate) place.path[0] = inst.result();
    return place;
  }

  // Goes outwards from `value`, which `at` updates. To vacate an element updates its array in turn.
  void VacateHolders(ValueId value, InstId at) {
    for (steps_ = 0; ++steps_ < kMaxSteps;) {
      if (const InstId store = last_stored_[value];
          store.valid() && store != at && Dominates(store, at))
        Vacate(store, at);
      const InstId read = fn_[value].inst;
      if (!read.valid()) return;
      const Opcode op = fn_[read].op;
      if (op == Opcode::kLoad || op == Opcode::kIndex) at = Vacate(read, at);
      if (!at.valid() || (op != Opcode::kIndex && op != Opcode::kField)) return;
      value = fn_[read].operands[0];
    }
  }

  // Empties the place of `access`, and gives the instruction before which it does. Just before the
  // update is past other reads; failing that, right after the access serves all branches.
  InstId Vacate(InstId access, InstId update) {
    const Place place = PlaceOf(fn_[access]);
    const bool is_cell = place.write == Opcode::kStore;
    if (is_cell ? !facts_.memory_is_private : facts_.holders.Has(place.type)) return {};
    for (InstId at : {update, fn_[fn_[access].block].insts[position_[access] + 1]}) {
      std::vector<InstId> refills = Refills(place, at);
      if (refills.empty()) continue;
      for (InstId refill : refills) is_served_[refill] = true;
      vacated_before_[at].push_back({place, std::move(refills)});
      ++(is_cell ? stats_.cells_vacated : stats_.elements_vacated);
      return at;
    }
    if (steps_ >= kMaxSteps) {
      SayLimit(remarks_, fn_[access].location, "this is not overwritten within ", kMaxSteps,
               " instructions, so its value does not move out");
    }
    return {};
  }

  bool MayLookAt(const Place& place, const Inst& inst) const {
    if (inst.op == Opcode::kReturn || IsTail(inst.op)) return true;
    if (place.write == Opcode::kStore) {
      return inst.op == Opcode::kLoad ? fn_.TypeOf(inst.result()) == place.type
                                      : (facts_.effects.Of(fn_, inst) & kReadsMemory) != 0;
    }
    bool is_used = false;
    ForEachUse(inst, [&](ValueId use) { is_used |= use == place.path[0]; });
    return is_used;
  }

  // The writes that end the paths from `start`; or none, if something on the way may look.
  std::vector<InstId> Refills(const Place& place, InstId start) {
    std::vector<InstId> refills, work = {start};
    absl::flat_hash_set<uint32_t> seen;
    while (!work.empty()) {
      const InstId id = work.back();
      work.pop_back();
      const Inst& inst = fn_[id];
      if (place.IsWrittenBy(inst)) {
        if (is_served_[id] || !Dominates(start, id)) return {};
        refills.push_back(id);
        continue;
      }
      if (++steps_ >= kMaxSteps || MayLookAt(place, inst)) return {};
      if (!IsTerminator(inst.op)) work.push_back(fn_[inst.block].insts[position_[id] + 1]);
      for (const Edge& edge : inst.edges) {
        // In another round the same names may mean another place.
        if (analyses_.dominance().Dominates(edge.target.index, fn_[start].block.index)) return {};
        if (seen.insert(edge.target.index).second) work.push_back(fn_[edge.target].insts[0]);
      }
    }
    return refills;
  }

  void Rewrite() {
    Builder build(module_, fn_);
    for (BlockId block : fn_.blocks()) {
      for (InstId id : build.Reopen(block)) {
        build.location = fn_[id].location;
        // Outer places were found last, and must be empty first.
        for (std::vector<Vacancy>& all = vacated_before_[id]; !all.empty(); all.pop_back())
          Emit(build, all.back());
        build.Keep(id);
      }
    }
  }

  void Emit(Builder& build, const Vacancy& vacancy) {
    ValueList operands = vacancy.place.path;
    operands.push_back(build.Undef(vacancy.place.type));
    if (vacancy.place.write == Opcode::kStore) return build.Emit(Opcode::kStore, operands);
    const ValueId rest = build
                             .Add({.op = Opcode::kUpdate, .flags = kInBounds, .operands = operands},
                                  {fn_.TypeOf(operands[0])})
                             .result();
    for (InstId refill : vacancy.refills) {
      fn_[refill].operands[0] = rest;
      fn_[refill].flags |= kInBounds;
    }
  }

  Module& module_;
  Function& fn_;
  const Facts& facts_;
  Remarks* remarks_;
  FunctionAnalyses analyses_;
  IdMap<InstId, uint32_t> position_;
  IdMap<ValueId, InstId> last_stored_;
  IdMap<InstId, bool> is_served_;
  IdMap<InstId, std::vector<Vacancy>> vacated_before_;
  int steps_ = 0;
  VacatePlacesStats stats_;
};

}  // namespace

absl::StatusOr<VacatePlacesStats> VacatePlaces(Module& module, Remarks* remarks) {
  RECLAIM_RETURN_IF_ERROR(RequireStage(module, VacatePlacesPass()));
  VacatePlacesStats stats;
  if (FunctionsWith(module, {Opcode::kStore, Opcode::kUpdate}).empty() || !UpdatesAnything(module))
    return stats;
  RemoveUnreachableCode(module);
  const bool frees = !FunctionsWith(module, Opcode::kFree).empty();
  const Facts facts = {Effects(module), DestructorHolders(module),
                       !module.target.threads && !HasDestructors(module) && !frees};
  const Updates updates(module);
  ForEachFunction(module, remarks, [&](FuncId id, Remarks* own) {
    const IdMap<InstId, ValueList> written = updates.In(id);
    if (written.size() == 0) return;
    const VacatePlacesStats made = Vacater(module, module[id], facts, own).Run(written);
    Tally(stats.cells_vacated, made.cells_vacated);
    Tally(stats.elements_vacated, made.elements_vacated);
  });
  return stats;
}

Pass VacatePlacesPass() {
  return DescribePass<VacatePlacesStats>(
      {.name = "vacate-places",
       .summary = "moves a value out of a cell or an element that is about to be overwritten",
       .first_stage = Stage::kClosed,
       .last_stage = Stage::kClosed},
      VacatePlaces,
      {{"cells_vacated", &VacatePlacesStats::cells_vacated},
       {"elements_vacated", &VacatePlacesStats::elements_vacated}});
}

}  // namespace reclaim

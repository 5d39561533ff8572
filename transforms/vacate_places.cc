#include "reclaim/transforms/vacate_places.h"

#include <map>

#include "absl/container/flat_hash_set.h"
#include "reclaim/analysis/effects.h"
#include "reclaim/analysis/function_analyses.h"
#include "reclaim/analysis/internal/holdings.h"
#include "reclaim/analysis/internal/places.h"
#include "reclaim/analysis/internal/updates.h"
#include "reclaim/analysis/internal/uses.h"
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
  const std::map<NameId, FuncId> vacaters;
};

// A pointer, an object, or an array and its indices, with the type of what is there.
struct Place {
  ValueList path;
  TypeId type;
  bool is_cell;
  NameId vacated_by;
  std::pair<CtorId, uint64_t> field;
};

// Declares the functions that empty foreign places.
std::map<NameId, FuncId> DeclareVacaters(Module& module) {
  std::map<NameId, FuncId> vacaters;
  for (FuncId id : module.functions()) {
    const NameId name = module[id].vacated_by;
    if (!name.valid() || !module[id].writes_place() || vacaters.contains(name)) continue;
    Function vacater = module[id];
    vacater.c_name = std::exchange(vacater.vacated_by, {});
    vacater.scheme = {};
    vacater[Function::kEntry].params.pop_back();
    if (!vacater.pure) vacater.results.clear();
    vacaters[name] = module.AddFunction(std::move(vacater));
  }
  return vacaters;
}

class Vacater {
 public:
  Vacater(Module& module, Function& function, const Facts& facts, Remarks* remarks)
      : module_(module),
        fn_(function),
        facts_(facts),
        remarks_(remarks),
        analyses_(function),
        position_(PositionsInBlocks(function)),
        last_stored_(function.num_values()),
        is_served_(function.num_insts()),
        vacated_before_(function.num_insts()) {}

  VacatePlacesStats Run(const IdMap<InstId, ValueList>& written) && {
    for (uint32_t node : analyses_.dominance().preorder()) {
      for (InstId id : fn_[BlockId(node)].insts) {
        for (ValueId value : written[id]) VacateHolders(value, id);
        if (const std::optional<PlaceAccess> access = AccessOf(module_, fn_[id]);
            access && access->writes && !IsTail(fn_[id].op))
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
    const PlaceAccess access = *AccessOf(module_, inst);
    Place place = {{access.path.begin(), access.path.end()},
                   fn_.TypeOf(access.writes ? inst.operands.back() : inst.result()),
                   access.is_cell,
                   access.vacated_by,
                   access.field};
    if (access.writes && !access.is_cell) place.path[0] = inst.result();
    return place;
  }

  // `simplify` merges constants, but not their boxes.
  bool IsSame(ValueId a, ValueId b) const {
    const Inst *left = fn_.DefinedBy(a, Opcode::kBox), *right = fn_.DefinedBy(b, Opcode::kBox);
    return a == b || (left != nullptr && right != nullptr && left->operands == right->operands);
  }

  bool Writes(const Inst& inst, const Place& place) const {
    const std::optional<PlaceAccess> access = AccessOf(module_, inst);
    return access && access->writes && access->vacated_by == place.vacated_by &&
           access->field == place.field && access->path[0] == place.path[0] &&
           inst.operands.back() != place.path[0] &&
           std::ranges::equal(access->path, place.path,
                              [&](ValueId a, ValueId b) { return IsSame(a, b); });
  }

  // Goes outwards from `value`, which `at` updates. To vacate an element updates its array in turn.
  void VacateHolders(ValueId value, InstId at) {
    for (steps_ = 0; ++steps_ < kMaxSteps;) {
      if (const InstId store = last_stored_[value];
          store.valid() && store != at && Dominates(store, at))
        Vacate(store, at);
      const InstId read = fn_[value].inst;
      if (!read.valid()) return;
      if (const std::optional<PlaceAccess> access = AccessOf(module_, fn_[read]);
          access && !access->writes)
        at = Vacate(read, at);
      value = WholeRead(module_, fn_[read]);
      if (!at.valid() || !value.valid()) return;
    }
  }

  // Empties the place of `access`, and gives the instruction before which it does. Just before the
  // update is past other reads; failing that, right after the access serves all branches.
  InstId Vacate(InstId access, InstId update) {
    const Place place = PlaceOf(fn_[access]);
    const bool is_cell = place.is_cell;
    if (place.vacated_by.valid() ? !facts_.vacaters.contains(place.vacated_by)
        : is_cell                ? !facts_.memory_is_private
                                 : facts_.holders.Has(place.type))
      return {};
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
    if (place.is_cell) {
      if (const std::optional<PlaceAccess> access = AccessOf(module_, inst))
        return access->is_cell && !access->writes && fn_.TypeOf(inst.result()) == place.type;
      // A constant that claims to be pure may have been made with an unsafe read.
      return ((inst.op == Opcode::kGlobal ? facts_.effects.Of(module_[inst.global()].initializer)
                                          : facts_.effects.Of(fn_, inst)) &
              kReadsMemory) != 0;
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
      if (Writes(inst, place)) {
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
    const Place& place = vacancy.place;
    const bool is_foreign = place.vacated_by.valid();
    ValueList operands = place.path, rest;
    if (!is_foreign) operands.push_back(build.Undef(place.type));
    if (is_foreign) {
      rest = build.Call(facts_.vacaters.at(place.vacated_by), operands);
    } else if (place.field.first.valid()) {
      build.SetField(operands[0], place.field.first, place.field.second, operands[1]);
    } else if (place.is_cell) {
      build.Emit(Opcode::kStore, operands);
    } else {
      rest = build
                 .Add({.op = Opcode::kUpdate, .flags = kInBounds, .operands = operands},
                      {fn_.TypeOf(operands[0])})
                 .results;
    }
    if (place.is_cell) return;
    for (InstId refill : vacancy.refills) {
      fn_[refill].operands[0] = rest[0];
      if (!is_foreign) fn_[refill].flags |= kInBounds;
    }
  }

  Module& module_;
  Function& fn_;
  const Facts& facts_;
  Remarks* remarks_;
  FunctionAnalyses analyses_;
  const IdMap<InstId, uint32_t> position_;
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
  if (!UpdatesAnything(module, Updates::Cells::kCounted)) return stats;
  std::map<NameId, FuncId> vacaters = DeclareVacaters(module);
  if (vacaters.empty() &&
      FunctionsWith(module, {Opcode::kStore, Opcode::kSet, Opcode::kUpdate}).empty())
    return stats;
  RemoveUnreachableCode(module);
  const bool frees = !FunctionsWith(module, Opcode::kFree).empty();
  const Facts facts = {Effects(module), DestructorHolders(module),
                       !module.target.threads && !HasDestructors(module) && !frees,
                       std::move(vacaters)};
  const Updates updates(module, Updates::Cells::kCounted);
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

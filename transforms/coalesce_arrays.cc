#include "reclaim/transforms/coalesce_arrays.h"

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "reclaim/analysis/call_graph.h"
#include "reclaim/analysis/code_order.h"
#include "reclaim/analysis/overlap.h"
#include "reclaim/base/status.h"
#include "reclaim/ir/builder.h"
#include "reclaim/ir/clone.h"
#include "reclaim/ir/edit.h"
#include "reclaim/ir/views.h"

namespace reclaim {
namespace {

// Whether nothing takes the array over, other than the edges or returns that `may_leave` allows.
template <typename MayLeave>
bool StaysInSight(const Module& module, const Function& fn, const LastUse& uses, ValueId root,
                  MayLeave may_leave) {
  for (uint32_t index : uses.Users(root)) {
    const Inst& user = fn[InstId(index)];
    for (size_t i = 0; i < user.operands.size(); ++i) {
      if (uses.RootOf(user.operands[i]) != root || IsTransientUse(module, user, i)) continue;
      if (user.op != Opcode::kReturn || user.operands[i] != root || !may_leave(ValueId()))
        return false;
    }
    for (const Edge& edge : user.edges) {
      for (size_t i = 0; i < edge.args.size(); ++i) {
        const ValueId param = fn[edge.target].params[i];
        if (uses.RootOf(edge.args[i]) == root && uses.RootOf(param) != root && !may_leave(param))
          return false;
      }
    }
  }
  return true;
}

// Versions of functions that build their result in a last parameter.
class DestinationVersions {
 public:
  explicit DestinationVersions(Module& module) : module_(module) {}

  bool CanHave(FuncId id) { return ResultBlank(id).valid(); }

  FuncId Of(FuncId id) {
    FuncId& version = versions_[id];
    if (version.valid()) return version;
    Function fn = CloneFunction(module_, id, "_into");
    fn.results[0].borrowed_from = static_cast<int>(fn.params().size());
    const ValueId destination =
        fn.AddParam(Function::kEntry, fn.results[0].type, module_.Intern("destination"));
    fn[destination].convention = {.borrowed = true, .scoped = true, .unique = true};
    Inst& blank = fn[ResultBlank(id)];
    blank.op = Opcode::kFit;
    blank.operands.insert(blank.operands.begin(), destination);
    return version = module_.AddFunction(std::move(fn));
  }

 private:
  // The one allocation that every return gives back.
  InstId ResultBlank(FuncId id) {
    const auto [entry, added] = blanks_.try_emplace(id);
    const Function& fn = module_[id];
    if (!added || fn.is_foreign() || fn.results.size() != 1) return entry->second;
    std::set<ValueId> returned;
    fn.ForEachInst([&](const Inst& inst) {
      if (inst.op == Opcode::kReturn || IsTail(inst.op))
        returned.insert(IsTail(inst.op) ? ValueId() : inst.operands[0]);
    });
    if (returned.size() != 1 || !returned.begin()->valid()) return {};
    const ValueId result = *returned.begin();
    const Inst* blank = fn.DefinedBy(result, Opcode::kBlank);
    FunctionAnalyses analyses(fn);
    if (blank == nullptr || blank->flags != 0 || analyses.loops().Depth(blank->block.index) != 0)
      return {};
    if (!StaysInSight(module_, fn, LastUse(module_, fn, analyses), result,
                      [](ValueId param) { return !param.valid(); }))
      return {};
    return entry->second = fn[result].inst;
  }

  Module& module_;
  std::map<FuncId, InstId> blanks_;
  std::map<FuncId, FuncId> versions_;
};

// Decides on the copies from last to first, so that a destination's own place is known, and only
// then changes the function.
class Coalescer {
 public:
  Coalescer(Module& module, FuncId id, const CallGraph& calls, DestinationVersions& versions,
            Remarks* remarks)
      : module_(module),
        id_(id),
        fn_(module[id]),
        calls_(calls),
        versions_(versions),
        remarks_(remarks),
        analyses_(fn_),
        order_(fn_, analyses_),
        bounds_(module, fn_, analyses_),
        uses_(module, fn_, analyses_),
        overlap_(module, fn_, bounds_, uses_),
        plan_of_(fn_.num_insts(), -1),
        edges_into_(fn_.num_blocks()) {}

  void Run(CoalesceArraysStats& stats) && {
    for (BlockId block : fn_.blocks()) {
      for (const Edge& edge : fn_.Edges(block)) edges_into_[edge.target].push_back(&edge);
    }
    for (uint32_t node : analyses_.flow().search().postorder) {
      const std::vector<InstId>& insts = fn_[BlockId(node)].insts;
      for (size_t i = insts.size(); i-- > 0;) {
        if (fn_[insts[i]].op != Opcode::kBlit) continue;
        Plan plan{insts[i]};
        const std::optional<Note> objection = Consider(plan);
        if (!objection) Adopt(std::move(plan));
        if (objection && remarks_ != nullptr)
          Say(remarks_, Remark::Topic::kCopies, fn_[insts[i]].location, {*objection});
      }
    }
    order_.RemarkOnLimits(remarks_);
    for (const Location view : overlap_.too_deep())
      SayLimit(remarks_, view, "this is a view of more than ", Overlap::kMaxViews,
               " views, and may overlap any part of its array");
    stats.copies_removed += std::ssize(plans_);
    Apply(stats);
  }

 private:
  struct Plan {
    InstId copy;
    const Inst* target = nullptr;
    // From the copied view back to the array that is made.
    std::vector<const Inst*> transposes;
    // The source, and the arrays that flow into it.
    std::set<ValueId> family;
    std::vector<InstId> makers;
    Box box;
  };

  std::optional<Note> Consider(Plan& plan) {
    const Inst& copy = fn_[plan.copy];
    plan.target = fn_.DefinedBy(copy.operands[0], Opcode::kSlice);
    if (plan.target == nullptr ||
        module_.IsReference(module_[fn_.TypeOf(copy.operands[0])].element))
      return Note{copy.location, "its elements are references"};
    plan.box = overlap_.OfView(copy.operands[0]);
    ValueId source = copy.operands[1];
    for (const Inst* turn = nullptr; (turn = fn_.DefinedBy(source, Opcode::kTranspose)) != nullptr;
         source = turn->operands[0]) {
      plan.box = overlap_.Within(std::move(plan.box), *plan.transposes.emplace_back(turn));
    }
    if (std::optional<Note> objection = FindMakers(plan, source)) return objection;
    if (uses_.IsLiveAfter(source, plan.copy))
      return Note{fn_[InstId(uses_.Users(source).back())].location, "the source is used again"};
    for (ValueId member : plan.family) {
      if (!order_.Spend(uses_.Users(member).size()) ||
          !StaysInSight(module_, fn_, uses_, member,
                        [&](ValueId param) { return plan.family.contains(param); })) {
        return Note{fn_.LocationOf(member), "the source is needed on its own"};
      }
    }
    for (InstId maker : plan.makers) {
      for (ValueId needed : plan.target->operands) {
        if (!order_.IsDefinedBefore(needed, maker))
          return Note{fn_.LocationOf(needed),
                      "the destination or its index is known only after the source is made"};
      }
      const std::optional<std::vector<InstId>> region = order_.Between(maker, plan.copy);
      if (!region)
        return Note{fn_[maker].location,
                    "the source is not copied exactly once each time that it is made"};
      if (std::optional<Note> objection = FindConflict(plan, maker, *region)) return objection;
    }
    return std::nullopt;
  }

  std::optional<Note> FindMakers(Plan& plan, ValueId source) {
    for (std::vector<ValueId> work = {source}; !work.empty();) {
      const ValueId value = work.back();
      work.pop_back();
      if (!plan.family.insert(value).second) continue;
      const Inst* maker = fn_[value].inst.valid() ? &fn_[fn_[value].inst] : nullptr;
      const bool is_new = maker == nullptr ? fn_[value].block != Function::kEntry
                          : maker->op == Opcode::kCall
                              ? !calls_.InSameComponent(id_, maker->function()) &&
                                    versions_.CanHave(maker->function())
                              : maker->op == Opcode::kBlank && maker->flags == 0;
      if (!is_new || uses_.RootOf(value) != value || overlap_.RootOf(value) != value ||
          value == plan.box.root || !order_.Spend(1)) {
        return Note{fn_.LocationOf(value), "the source is not a whole, new array"};
      }
      if (maker != nullptr) {
        plan.makers.push_back(fn_[value].inst);
        continue;
      }
      const ValueList& params = fn_[fn_[value].block].params;
      const size_t position = std::ranges::find(params, value) - params.begin();
      for (const Edge* edge : edges_into_[fn_[value].block]) work.push_back(edge->args[position]);
    }
    return std::nullopt;
  }

  std::optional<Note> FindConflict(const Plan& plan, InstId maker,
                                   const std::vector<InstId>& region) {
    std::vector<InstId> writes;
    for (InstId id : region) {
      const Inst& inst = fn_[id];
      if (id != maker && std::ranges::count(plan.makers, id) > 0)
        return Note{inst.location, "two sources would be in the destination at once"};
      const bool fills = inst.op == Opcode::kWrite || inst.op == Opcode::kBlit;
      if (fills ? plan.family.contains(uses_.RootOf(inst.operands[0]))
                : id == maker && inst.op == Opcode::kCall)
        writes.push_back(id);
    }
    for (InstId id : region) {
      const Inst& inst = fn_[id];
      bool conflicts = false;
      for (const Edge& edge : inst.edges) {
        for (ValueId arg : edge.args) conflicts |= overlap_.RootOf(arg) == plan.box.root;
      }
      for (size_t i = 0; i < inst.operands.size(); ++i) {
        if (overlap_.RootOf(inst.operands[i]) != plan.box.root || IsView(inst.op) ||
            inst.op == Opcode::kDim || inst.op == Opcode::kSameShape)
          continue;
        const Box accessed = overlap_.OfAccess(inst, i);
        conflicts |= !IsTransientUse(module_, inst, i) || !order_.Spend(16 + writes.size()) ||
                     (overlap_.MayOverlap(accessed, plan.box, bounds_.Before(id)) &&
                      std::ranges::any_of(writes, [&](InstId write) {
                        return MayHaveOverwritten(plan, write, id, accessed);
                      }));
      }
      if (conflicts)
        return Note{inst.location, "the destination is used here, while the source is being made"};
    }
    return std::nullopt;
  }

  bool MayHaveOverwritten(const Plan& plan, InstId write, InstId access, const Box& accessed) {
    if (!order_.Precedes(access, write)) return true;
    // It comes first, so only an earlier round of a loop around both can have written.
    const Inst& inst = fn_[write];
    const Loops& loops = analyses_.loops();
    const uint32_t outside = loops.LoopOf(fn_[plan.copy].block.index);
    if (loops.LoopOf(fn_[access].block.index) == outside) return false;
    if (inst.op != Opcode::kWrite || !plan.family.contains(inst.operands[0])) return true;
    // If both name one element, which every round changes, no round meets that of an earlier one.
    const Box written = overlap_.Within(plan.box, inst);
    for (size_t axis = 0; axis < written.extents.size(); ++axis) {
      const Extent &a = written.extents[axis], &b = accessed.extents[axis];
      if (!a.from || a.from != b.from || a.to != b.to) return true;
    }
    for (uint32_t loop = loops.LoopOf(fn_[access].block.index); loop != outside;
         loop = loops.Enclosing(loop)) {
      const auto counter = loop == kNoNode ? std::nullopt : bounds_.CounterOf(BlockId(loop));
      const auto follows_counter = [&](const Extent& extent) {
        const auto is_inner = [&](const Linear::Term& term) {
          return term.atom >= counter->first_inner_atom;
        };
        return std::abs(extent.from->FactorOf(counter->atom)) == 1 &&
               std::ranges::count_if(extent.from->terms, is_inner) == 1;
      };
      if (!counter || std::ranges::none_of(written.extents, follows_counter)) return true;
    }
    return false;
  }

  void Adopt(Plan plan) {
    for (ValueId member : plan.family) overlap_.Place(member, plan.box);
    for (InstId maker : plan.makers) {
      plan_of_[maker] = static_cast<int>(plans_.size());
      if (remarks_ != nullptr)
        Say(remarks_, Remark::Topic::kBuiltInPlace, fn_[maker].location,
            {{fn_[plan.copy].location, "it would have been copied here"}});
    }
    plan_of_[plan.copy] = static_cast<int>(plans_.size());
    plans_.push_back(std::move(plan));
  }

  void Apply(CoalesceArraysStats& stats) {
    for (const Plan& plan : plans_) {
      for (ValueId member : plan.family) fn_[member].convention = {};
    }
    Builder build(module_, fn_);
    Substitution same;
    for (BlockId block : fn_.blocks()) {
      for (InstId id : build.Reopen(block)) {
        Inst& inst = fn_[id];
        if (plan_of_[id] < 0) build.Keep(id);
        if (plan_of_[id] < 0 || inst.op == Opcode::kBlit) continue;
        const Plan& plan = plans_[plan_of_[id]];
        build.location = inst.location;
        const bool in_bounds = bounds_.IsInBounds(*plan.target, bounds_.Before(id));
        const Inst view =
            MakeSelection(in_bounds ? Opcode::kSlice : Opcode::kWindow, AsSelection(*plan.target),
                          plan.target->operands, in_bounds ? kInBounds : 0);
        ValueId place = build.Add(view, {fn_.TypeOf(inst.result())}).result();
        for (const Inst* turn : plan.transposes) {
          place = build
                      .Add(MakeAxisInst(Opcode::kTranspose, {place, AsAxis(*turn).axis}),
                           {fn_.TypeOf(place)})
                      .result();
        }
        if (inst.op == Opcode::kCall) {
          inst.set_function(versions_.Of(inst.function()));
          inst.operands.push_back(place);
          ++stats.calls_given_destination;
        } else if (in_bounds && Fits(plan, id)) {
          same.Set(inst.result(), place);
          continue;
        } else {
          inst.op = Opcode::kFit;
          inst.operands.insert(inst.operands.begin(), place);
        }
        build.Keep(id);
      }
    }
    same.Apply(fn_);
  }

  bool Fits(const Plan& plan, InstId blank) const {
    bool fits = true;
    for (size_t axis = 0; axis < plan.box.axes.size(); ++axis) {
      const Extent& extent = plan.box.extents[plan.box.axes[axis]];
      fits &= bounds_.AreEqual(extent.to - extent.from, bounds_.Of(fn_[blank].operands[axis]),
                               bounds_.Before(blank));
    }
    return fits;
  }

  Module& module_;
  const FuncId id_;
  Function& fn_;
  const CallGraph& calls_;
  DestinationVersions& versions_;
  Remarks* remarks_;
  FunctionAnalyses analyses_;
  CodeOrder order_;
  const Bounds bounds_;
  const LastUse uses_;
  Overlap overlap_;
  std::vector<Plan> plans_;
  IdMap<InstId, int> plan_of_;
  IdMap<BlockId, std::vector<const Edge*>> edges_into_;
};

}  // namespace

absl::StatusOr<CoalesceArraysStats> CoalesceArrays(Module& module, Remarks* remarks) {
  RECLAIM_RETURN_IF_ERROR(RequireStage(module, CoalesceArraysPass()));
  CoalesceArraysStats stats;
  std::vector<FuncId> functions = FunctionsWith(module, Opcode::kBlit);
  if (functions.empty()) return stats;
  RemoveUnreachableCode(module);
  const CallGraph calls(module);
  // Callees first, so that their versions are made from their final bodies.
  std::ranges::stable_sort(functions, {},
                           [&](FuncId id) { return calls.components().Of(id.index); });
  DestinationVersions versions(module);
  for (FuncId id : functions) Coalescer(module, id, calls, versions, remarks).Run(stats);
  return stats;
}

Pass CoalesceArraysPass() {
  return DescribePass<CoalesceArraysStats>(
      {.name = "coalesce-arrays",
       .summary = "builds arrays where they would be copied to",
       .first_stage = Stage::kBuffered,
       .last_stage = Stage::kBuffered},
      CoalesceArrays,
      {{"copies_removed", &CoalesceArraysStats::copies_removed},
       {"calls_given_destination", &CoalesceArraysStats::calls_given_destination}});
}

}  // namespace reclaim

#include "reclaim/transforms/unbox_values.h"

#include <algorithm>
#include <bit>
#include <deque>
#include <map>

#include "absl/strings/str_cat.h"
#include "reclaim/analysis/internal/tail_groups.h"
#include "reclaim/base/status.h"
#include "reclaim/ir/clone.h"
#include "reclaim/ir/edit.h"
#include "reclaim/ir/parallel.h"
#include "reclaim/ir/sites.h"
#include "reclaim/transforms/fresh_objects.h"
#include "reclaim/transforms/split_objects.h"

namespace reclaim {
namespace {

using Kind = ObjectUse::Kind;
using Through = FreshObjects::Through;
// The parts of one value, and those of one signature: far more than there are registers.
constexpr size_t kMaxParts = 16, kMaxSignature = 32;
// Callers can want exponentially many combinations of parts.
constexpr size_t kMaxVersions = 4;

// Which forms each value of some functions is needed in as an object. Values are numbered as
// `FreshObjects` does, less `first`.
class Needs {
 public:
  Needs(const Module& module, const FreshObjects& fresh, uint32_t first, size_t count,
        Remarks* remarks)
      : module_(module),
        fresh_(fresh),
        remarks_(remarks),
        first_(first),
        needed_(count),
        types_(count) {}

  // `results` says how this version returns its own. `follows` says which callees' parameters may
  // be split.
  void Describe(FuncId id, const std::vector<Forms>& results,
                absl::FunctionRef<bool(FuncId)> follows) {
    functions_.push_back(id);
    for (ValueId value : module_[id].values()) {
      const FreshObjects::Supply& supply = fresh_.Of(id, value);
      types_[Node(id, value)] = supply.fresh.type;
      // To take apart a cell that exists would cost one more jump that is hard to predict.
      const bool is_mixed = supply.is_free && std::popcount(supply.fresh.mask) > 2;
      const bool is_refused = supply.refused || supply.fresh.mask == 0 || is_mixed ||
                              (module_[id][value].block == Function::kEntry && !follows(id));
      const bool is_too_wide =
          !is_refused && PartTypes(module_, kAnyType, supply.fresh).size() > kMaxParts;
      if (is_too_wide)
        SayLimit(remarks_, module_[id].LocationOf(value), "this would travel as more than ",
                 kMaxParts, " parts, and so stays an object");
      if (is_refused || is_too_wide) Need(Node(id, value), Forms::kAll);
    }
    for (const ObjectUse& use : fresh_.uses(id)) {
      const uint32_t node = Node(id, use.value);
      const Forms::Mask possible = use.known.Within(types_[node]);
      if (use.kind == Kind::kApart) {
        if (use.known.type != types_[node]) Need(node, Forms::kAll);
      } else if (use.kind == Kind::kJump || (use.kind == Kind::kArgument && follows(use.callee))) {
        arcs_.push_back({use.to - first_, static_cast<uint32_t>(flows_.size())});
        flows_.emplace_back(node, possible);
      } else {
        const bool returns_parts = use.kind == Kind::kReturn && !results.empty() &&
                                   results[use.target].type == types_[node];
        Need(node, possible & ~(returns_parts ? results[use.target].mask : 0));
      }
    }
  }

  void Solve() {
    // Each cell that stays may make another worth keeping, and each round reads all the functions.
    constexpr int kMaxRounds = 3;
    const Digraph into(needed_.size(), arcs_);
    for (int round = 0; !work_.empty(); ++round) {
      while (!work_.empty()) {
        const uint32_t node = work_.back();
        work_.pop_back();
        for (uint32_t flow : into[node])
          Need(flows_[flow].first, needed_[node] & flows_[flow].second);
      }
      if (round == kMaxRounds)
        SayLimit(remarks_, module_[functions_[0]].location, "after ", kMaxRounds,
                 " rounds of finding cells to reuse, the rest are taken apart");
      for (size_t i = 0; round < kMaxRounds && i < functions_.size(); ++i)
        KeepReusable(functions_[i]);
    }
    KeepWhatSavesNothing();
  }

  Forms SplitOf(FuncId id, ValueId value) const {
    const Forms supplied = fresh_.Of(id, value).fresh;
    const Forms::Mask mask = supplied.mask & ~needed_[Node(id, value)];
    return mask == 0 ? Forms() : Forms{supplied.type, mask};
  }

 private:
  uint32_t Node(FuncId id, ValueId value) const { return fresh_.values()(id, value) - first_; }

  void Need(uint32_t node, Forms::Mask mask) {
    if ((mask & ~std::exchange(needed_[node], needed_[node] | mask)) != 0) work_.push_back(node);
  }

  // To split a parameter saves no allocation unless an object that arrives there is split where it
  // is
  // made. The object beside the tag would otherwise be split again by every later run.
  void KeepWhatSavesNothing() {
    std::vector<Forms::Mask> saved(needed_.size());
    std::vector<uint32_t> work;
    for (FuncId id : functions_) {
      for (ValueId value : module_[id].values()) {
        if (module_[id][value].inst.valid() &&
            (saved[Node(id, value)] = SplitOf(id, value).mask) != 0)
          work.push_back(Node(id, value));
      }
    }
    std::vector<Arc> onward;
    for (const auto [to, flow] : arcs_) onward.push_back({flows_[flow].first, flow});
    const Digraph out_of(needed_.size(), onward);
    while (!work.empty()) {
      const uint32_t node = work.back();
      work.pop_back();
      for (uint32_t flow : out_of[node]) {
        const uint32_t to = arcs_[flow].from;
        const Forms::Mask gained = saved[node] & flows_[flow].second & ~saved[to];
        saved[to] |= gained;
        if (gained != 0) work.push_back(to);
      }
    }
    for (uint32_t node = 0; node < needed_.size(); ++node) needed_[node] |= ~saved[node];
  }

  // A cell that came for nothing, and in which the function could build one that it needs, stays.
  void KeepReusable(FuncId id) {
    const Function& fn = module_[id];

    const auto is_at_stake = [&](const ObjectUse& use) {
      return use.kind == Kind::kApart && fresh_.Of(id, use.value).is_free &&
             SplitOf(id, use.value).mask != 0;
    };
    if (std::ranges::none_of(fresh_.uses(id), is_at_stake)) return;
    IdMap<ValueId, bool> is_inner(fn.num_values());
    fn.ForEachInst([&](const Inst& inst) {
      if (inst.op != Opcode::kConstruct || SplitOf(id, inst.result()).mask == 0) return;
      for (ValueId field : inst.operands) is_inner[field] = true;
    });
    const std::vector<uint32_t> order = DepthFirstSearch(SuccessorGraph(fn), 0).postorder;
    IdMap<BlockId, uint32_t> rank(fn.num_blocks());
    // The last block that builds each type, in an order in which what comes later ranks lower.
    std::map<TypeId, uint32_t> last_built;
    for (uint32_t i = 0; i < order.size(); ++i) {
      rank[BlockId(order[i])] = i;
      const std::vector<InstId>& insts = fn[BlockId(order[i])].insts;
      for (size_t k = insts.size(); k-- > 0;) {
        const Inst& inst = fn[insts[k]];
        if (inst.op != Opcode::kConstruct || inst.operands.empty()) continue;
        // What stands inside a cell that is split may itself be split next time.
        if (is_inner[inst.result()])
          std::ranges::for_each(inst.operands, [&](ValueId field) { is_inner[field] = true; });
        if (!is_inner[inst.result()] && SplitOf(id, inst.result()).mask == 0)
          last_built.emplace(module_[inst.ctor()].type, i);
      }
    }
    for (const ObjectUse& use : fresh_.uses(id)) {
      const auto last = is_at_stake(use) ? last_built.find(use.known.type) : last_built.end();
      if (last != last_built.end() && last->second <= rank[fn.BlockOf(use.value)])
        Need(Node(id, use.value), Forms::kAll);
    }
  }

  const Module& module_;
  const FreshObjects& fresh_;
  Remarks* remarks_;
  const uint32_t first_;
  std::vector<FuncId> functions_;
  std::vector<Forms::Mask> needed_;
  std::vector<TypeId> types_;
  // For each flow, its source and what that may be; and the flows into each value.
  std::vector<std::pair<uint32_t, Forms::Mask>> flows_;
  std::vector<Arc> arcs_;
  std::vector<uint32_t> work_;
};

// Plans the block parameters, and returns how many are split.
int64_t PlanParams(const Module& module, FuncId id, const Needs& needs, SplitPlan& plan,
                   Remarks* remarks) {
  const Function& fn = module[id];
  plan.values = IdMap<ValueId, Forms>(fn.num_values());
  int64_t split = 0;
  for (BlockId block : fn.blocks()) {
    for (ValueId param : fn[block].params)
      split += (plan.values[param] = needs.SplitOf(id, param)).mask != 0 ? 1 : 0;
  }
  if (remarks == nullptr) return split;
  fn.ForEachInst([&](const Inst& inst) {
    if ((inst.op == Opcode::kConstruct || inst.op == Opcode::kBox) &&
        needs.SplitOf(id, inst.result()).mask != 0) {
      Say(remarks, Remark::Topic::kUnboxed, inst.location, {}, SiteName(module, inst));
    }
  });
  return split;
}

class ResultUnboxer {
 public:
  ResultUnboxer(Module& module, Remarks* remarks)
      : module_(module),
        remarks_(remarks),
        calls_(module),
        tails_(module),
        fresh_(module, calls_, Through::kResults),
        signatures_(module.num_functions()),
        is_planned_(module.num_functions()),
        allowance_(5000 + 2 * CountInstructions(module)) {}

  UnboxValuesStats Run() && {
    // An original that loses all its callers needs no plan, and so asks for no versions.
    for (FuncId id : module_.functions()) {
      if (!calls_.IsPrivate(id) || calls_.CallSites(id).empty()) Version(id, {}, /*must=*/true);
    }
    for (size_t i = 0; i < jobs_.size(); ++i) Plan(jobs_[i]);
    ParallelFor(jobs_.size(), module_.jobs, [&](size_t i) {
      const Job& job = jobs_[i];
      if (!job.changes) return;
      Function& fn = module_[job.target];
      for (const auto& [call, callee] : job.callees) fn[call].set_function(callee);
      SplitObjects(
          module_, fn, job.plan,
          [&](FuncId callee) -> const SplitSignature& { return signatures_[callee]; },
          [&](ValueId value) { return fresh_.MayBeUndefined(job.source, value); });
    });
    return stats_;
  }

 private:
  struct Job {
    FuncId source, target;
    SplitPlan plan;
    std::vector<std::pair<InstId, FuncId>> callees;
    bool changes = false;
  };

  // The function that returns those parts, or the original if there are too many already.
  FuncId Version(FuncId id, const std::vector<Forms>& results, bool must) {
    if (std::ranges::any_of(results, &Forms::mask)) {
      if (const auto found = versions_.find({id, results}); found != versions_.end())
        return found->second;
      if (must || (num_versions_[tails_.GroupOf(id)]++ < kMaxVersions &&
                   module_[id].num_insts() <= allowance_))
        return AddVersion(id, results);
      SayLimit(remarks_, module_[id].location, module_.Describe(id),
               " returns an object to some callers: it gets at most ", kMaxVersions,
               " versions, and the program may grow only so far");
    }
    if (!module_[id].is_foreign() && !std::exchange(is_planned_[id], true))
      jobs_.push_back({id, id});
    return id;
  }

  FuncId AddVersion(FuncId id, const std::vector<Forms>& results) {
    Function fn = CloneFunction(module_, id,
                                module_[module_[id].name].ends_with("_unboxed") ? "" : "_unboxed");
    allowance_ -= std::min(allowance_, fn.num_insts());
    const FuncId version = versions_[{id, results}] = module_.AddFunction(std::move(fn));
    signatures_.Grow(version).results = results;
    jobs_.push_back({id, version, {.results = results}, {}, true});
    ++stats_.versions_made;
    return version;
  }

  void Plan(Job& job) {
    const Function& fn = module_[job.source];
    Needs needs(module_, fresh_, fresh_.values()(job.source, ValueId(0)), fn.num_values(),
                remarks_);
    needs.Describe(job.source, job.plan.results, [](FuncId) { return false; });
    needs.Solve();
    int64_t split = PlanParams(module_, job.source, needs, job.plan, remarks_);
    for (BlockId block : fn.blocks()) {
      for (InstId id : fn[block].insts) {
        const Inst& call = fn[id];
        if (!IsCall(call.op)) continue;
        std::vector<Forms> wanted = IsTail(call.op) ? job.plan.results : std::vector<Forms>();
        size_t parts = call.results.size();
        for (ValueId result : call.results) {
          parts +=
              PartTypes(module_, kAnyType, wanted.emplace_back(needs.SplitOf(job.source, result)))
                  .size() -
              1;
          if (parts > kMaxSignature && std::exchange(wanted.back(), {}).mask != 0)
            SayLimit(remarks_, call.location, "this call would give more than ", kMaxSignature,
                     " values, so some stay objects");
        }
        const FuncId callee = Version(call.function(), wanted, /*must=*/IsTail(call.op));
        if (callee == call.function()) continue;
        job.callees.emplace_back(id, callee);
        for (size_t i = 0; i < call.results.size(); ++i)
          split += (job.plan.values[call.results[i]] = wanted[i]).mask != 0 ? 1 : 0;
      }
    }
    job.changes |= split > 0;
    stats_.values_split += split;
  }

  Module& module_;
  Remarks* remarks_;
  const CallGraph calls_;
  const TailGroups tails_;
  const FreshObjects fresh_;
  IdMap<FuncId, SplitSignature> signatures_;
  IdMap<FuncId, bool> is_planned_;
  std::deque<Job> jobs_;
  std::map<std::pair<FuncId, std::vector<Forms>>, FuncId> versions_;
  std::map<uint32_t, size_t> num_versions_;
  size_t allowance_;
  UnboxValuesStats stats_;
};

// Such cells are not followed at all, so this speaks of each that travels and is not stored at
// once.
void RemarkOnWhatIsTooWide(const Module& module, const CallGraph& calls, const FreshObjects& fresh,
                           Remarks* remarks) {
  const ValueFlow flow(module);
  for (const FlowMove& move : flow.graph().moves()) {
    const ValueId value = flow.OperandOf(move);
    if (!value.valid() || (move.kind != FlowMove::Kind::kJump && !move.crosses_call())) continue;
    const Inst* made = module[ValueFlow::FunctionOf(move)].DefinedBy(value, Opcode::kConstruct);
    if (made == nullptr || made->operands.empty() || fresh.IsRecursive(module[made->ctor()].type))
      continue;
    const TypeId type = module[made->ctor()].type;
    const FuncId callee =
        move.kind == FlowMove::Kind::kArgument ? flow.InstOf(move)->function() : FuncId();
    if (module.DataOf(type).ctors.size() > Forms::kMaxConstructors) {
      SayLimit(remarks, made->location, module.TypeName(type), " has more than ",
               Forms::kMaxConstructors, " constructors, so its cells never travel as their fields");
    } else if (made->operands.size() > Forms::kMaxFields) {
      SayLimit(remarks, made->location, "`", SiteName(module, *made), "` has more than ",
               Forms::kMaxFields, " fields, so it never travels as those");
    } else if (callee.valid() && calls.IsPrivate(callee) &&
               module[callee].params().size() > kMaxSignature) {
      SayLimit(remarks, made->location, module.Describe(callee), " has more than ", kMaxSignature,
               " parameters, so it takes this as an object");
    }
  }
}

bool BuildsObjects(const Module& module) {
  return !FunctionsWith(module, {Opcode::kConstruct, Opcode::kBox}).empty();
}

}  // namespace

absl::StatusOr<UnboxValuesStats> UnboxResults(Module& module, Remarks* remarks) {
  RECLAIM_RETURN_IF_ERROR(RequireStage(module, UnboxResultsPass()));
  if (!BuildsObjects(module)) return UnboxValuesStats();
  RemoveUnreachableCode(module);
  // A call that need not be a tail call may return other parts than its caller.
  const TailGroups tails(module);
  for (FuncId id : module.functions()) {
    Function& fn = module[id];
    if (std::ranges::none_of(fn.results, [&](const Result& result) {
          return result.type == kAnyType || module.Is(result.type, TypeKind::kData);
        }))
      continue;
    for (BlockId block : fn.blocks()) {
      if (!fn[block].insts.empty() && IsTail(fn.Terminator(block).op) &&
          !tails.IsOnCycle(id, fn.Terminator(block)))
        DemoteTailCall(fn, block);
    }
  }
  return ResultUnboxer(module, remarks).Run();
}

absl::StatusOr<UnboxValuesStats> UnboxParams(Module& module, Remarks* remarks) {
  RECLAIM_RETURN_IF_ERROR(RequireStage(module, UnboxParamsPass()));
  UnboxValuesStats stats;
  if (!BuildsObjects(module)) return stats;
  RemoveUnreachableCode(module);
  const CallGraph calls(module);
  const FreshObjects fresh(module, calls, Through::kParams);
  Needs needs(module, fresh, 0, fresh.values().size(), remarks);
  for (FuncId id : module.functions()) {
    needs.Describe(id, {}, [&](FuncId callee) {
      return calls.IsPrivate(callee) && module[callee].params().size() <= kMaxSignature;
    });
  }
  needs.Solve();
  if (remarks != nullptr) RemarkOnWhatIsTooWide(module, calls, fresh, remarks);
  IdMap<FuncId, SplitPlan> plans(module.num_functions());
  IdMap<FuncId, SplitSignature> signatures(module.num_functions());
  IdMap<FuncId, bool> changes(module.num_functions());
  for (FuncId id : module.functions()) {
    const int64_t split = PlanParams(module, id, needs, plans[id], remarks);
    stats.values_split += split;
    changes[id] |= split > 0;
    for (ValueId param : module[id].params())
      signatures[id].params.push_back(plans[id].values[param]);
    if (std::ranges::none_of(signatures[id].params, &Forms::mask)) continue;
    for (const CallGraph::Site& site : calls.CallSites(id)) changes[site.caller] = true;
  }
  ForEachFunction(module, [&](FuncId id) {
    if (!changes[id]) return;
    SplitObjects(
        module, module[id], plans[id],
        [&](FuncId callee) -> const SplitSignature& { return signatures[callee]; },
        [&](ValueId value) { return fresh.MayBeUndefined(id, value); });
  });
  return stats;
}

Pass UnboxResultsPass() {
  return DescribePass<UnboxValuesStats>(
      {.name = "unbox-results",
       .summary = "returns fields and tags instead of new objects",
       .first_stage = Stage::kClosed,
       .last_stage = Stage::kClosed},
      UnboxResults,
      {{"values_split", &UnboxValuesStats::values_split},
       {"versions_made", &UnboxValuesStats::versions_made}});
}

Pass UnboxParamsPass() {
  return DescribePass<UnboxValuesStats>({.name = "unbox-params",
                                         .summary = "passes fields and tags instead of new objects",
                                         .first_stage = Stage::kClosed,
                                         .last_stage = Stage::kClosed},
                                        UnboxParams,
                                        {{"values_split", &UnboxValuesStats::values_split}});
}

}  // namespace reclaim

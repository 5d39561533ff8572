#include "reclaim/transforms/loop_under_constructors.h"

#include <algorithm>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "reclaim/analysis/call_graph.h"
#include "reclaim/analysis/components.h"
#include "reclaim/analysis/effects.h"
#include "reclaim/analysis/internal/tail_groups.h"
#include "reclaim/analysis/internal/uses.h"
#include "reclaim/analysis/redundant_params.h"
#include "reclaim/base/status.h"
#include "reclaim/ir/builder.h"
#include "reclaim/ir/edit.h"
#include "reclaim/ir/views.h"

namespace reclaim {
namespace {

struct Site {
  InstId call;
  // From the returned cell inwards, each with the field that holds the next.
  std::vector<std::pair<InstId, size_t>> cells;
};

using IsMember = absl::FunctionRef<bool(FuncId)>;

// Whether `call` descends into a cell like the one that is built round it, which is then reused.
bool Rebuilds(const Function& fn, const Inst& call, CtorId ctor) {
  return std::ranges::any_of(call.operands, [&](ValueId argument) {
    const Inst* read = fn.DefinedBy(argument, Opcode::kField);
    return read != nullptr && read->ctor() == ctor;
  });
}

// If the block ends by passing an exception on, the block where it goes on otherwise. That may run
// all the same, if it only builds cells around the result: whoever catches frees those.
BlockId PastTestForRaise(const Function& fn, BlockId block, const Digraph& sources) {
  const std::vector<InstId>& insts = fn[block].insts;
  if (insts.size() < 2 || fn[insts.back()].op != Opcode::kBranch) return {};
  const Inst &branch = fn[insts.back()], &test = fn[insts[insts.size() - 2]];
  const BlockId raised = branch.edges[0].target, returned = branch.edges[1].target;
  const bool only_leaves = std::ranges::all_of(fn[raised].insts, [&](InstId id) {
    return fn[id].op == Opcode::kUndef ||
           (fn[id].op == Opcode::kReturn &&
            fn.DefinedBy(fn[id].operands[0], Opcode::kUndef) != nullptr);
  });
  return test.op == Opcode::kRaising && branch.operands[0] == test.result() && only_leaves &&
                 sources[returned.index].size() == 1 && fn[returned].params.empty()
             ? returned
             : BlockId();
}

// The instructions of `block`, without its test for an exception, and then those of `past`.
std::vector<InstId> Joined(const Function& fn, BlockId block, BlockId past) {
  std::vector<InstId> insts = fn[block].insts;
  if (!past.valid()) return insts;
  insts.resize(insts.size() - 2);
  insts.insert(insts.end(), fn[past].insts.begin(), fn[past].insts.end());
  return insts;
}

std::optional<Site> FindSite(const Function& fn, const std::vector<InstId>& insts,
                             IsMember is_member, const Effects& effects,
                             const IdMap<ValueId, uint32_t>& uses) {
  if (insts.empty() || fn[insts.back()].op != Opcode::kReturn) return std::nullopt;
  size_t call = insts.size() - 1;
  while (fn[insts[call]].op != Opcode::kCall || !is_member(fn[insts[call]].function())) {
    if (call == 0 || effects.Of(fn, fn[insts[call]]) != kNoEffect) return std::nullopt;
    --call;
  }
  Site site{insts[call]};
  ValueId inner = fn[site.call].result();
  for (size_t i = call + 1; i < insts.size(); ++i) {
    const Inst& inst = fn[insts[i]];
    const size_t position = std::ranges::find(inst.operands, inner) - inst.operands.begin();
    if (position == inst.operands.size()) continue;
    if (uses[inner] != 1) break;
    if (inst.op == Opcode::kReturn)
      return site.cells.empty() ? std::nullopt : std::optional(std::move(site));
    if (inst.op != Opcode::kConstruct || fn.TypeOf(inst.result()) != fn.results[0].type) break;
    for (ValueId field : inst.operands) {
      const Inst* sibling = fn.DefinedBy(field, Opcode::kCall);
      if (field != inner && sibling != nullptr && sibling->function() == fn[site.call].function() &&
          !Rebuilds(fn, fn[site.call], inst.ctor()))
        return std::nullopt;
    }
    site.cells.emplace_back(insts[i], position);
    inner = inst.result();
  }
  return std::nullopt;
}

// Where the copy of a member starts, and the hole that it is to fill.
struct Header {
  BlockId block;
  ValueId hole;
};

// Ends `block` with a jump to the callee's header, or else fills the hole and returns.
void RewriteExit(Builder& build, ValueId hole, const std::optional<Site>& site,
                 const std::map<FuncId, Header>& headers) {
  Function& fn = build.function();
  const TypeId type = fn.results[0].type;
  const bool stays = fn.Terminator(build.block).op == Opcode::kTailCall &&
                     headers.contains(fn.Terminator(build.block).function());
  if (IsTail(fn.Terminator(build.block).op) && !stays) DemoteTailCall(fn, build.block);
  const Inst& last = fn.Terminator(build.block);
  build.location = last.location;
  std::vector<InstId>& insts = fn[build.block].insts;
  insts.pop_back();
  if (!stays && !site)
    return build.Return({build.Emit(Opcode::kFill, {hole, last.operands[0]}, type)});
  const Inst& call = stays ? last : fn[site->call];
  if (!stays) {
    std::erase(insts, site->call);
    const ValueId nothing = build.Undef(type);
    std::rotate(std::ranges::find(insts, site->cells[0].first), insts.end() - 1, insts.end());
    for (size_t i = site->cells.size(); i-- > 0;) {
      const auto [maker, position] = site->cells[i];
      Inst& cell = fn[maker];
      cell.operands[position] = nothing;
      hole = build.Add(MakeExtend(hole, {cell.result(), cell.ctor(), position}), {fn.TypeOf(hole)})
                 .result();
    }
  }
  ValueList args = call.operands;
  args.push_back(hole);
  build.Jump(headers.at(call.function()).block, std::move(args));
}

// Makes one loop of the function and of copies of the `others` in its group.
int64_t Rewrite(Module& module, FuncId id, const std::map<FuncId, Function>& others,
                const Effects& effects) {
  Function& fn = module[id];
  const TypeId hole_type = module.HoleType(fn.results[0].type);
  std::map<FuncId, Header> headers;
  std::vector<ValueId> hole_in;
  const auto enter = [&](FuncId member, BlockId block) {
    for (ValueId param : fn[block].params) fn[param].convention = {};
    headers[member] = {block, fn.AddParam(block, hole_type, module.Intern("hole"))};
    hole_in.resize(fn.num_blocks(), headers[member].hole);
  };
  enter(id, SplitEntry(fn, module.Intern("again")));
  for (const auto& [member, body] : others) {
    if (member != id) enter(member, CloneBlocks(body, fn));
  }
  Builder build(module, fn);
  build.Reopen(Function::kEntry);
  ValueList args = fn.params();
  args.push_back(build.Emit(Opcode::kHole, {}, hole_type));
  build.Jump(headers[id].block, std::move(args));
  const IdMap<ValueId, uint32_t> uses = CountUses(fn);
  const auto is_member = [&](FuncId callee) { return headers.contains(callee); };
  const Digraph sources = SuccessorGraph(fn).Reversed();
  for (BlockId block : fn.blocks()) {
    const BlockId past = PastTestForRaise(fn, block, sources);
    if (!past.valid() || uses[fn.Terminator(block).operands[0]] > 1) continue;
    // A test before the call is about something else.
    const std::optional<Site> site =
        FindSite(fn, Joined(fn, block, past), is_member, effects, uses);
    if (!site || fn[site->call].block != block) continue;
    fn[block].insts = Joined(fn, block, past);
    for (InstId inst : std::exchange(fn[past].insts, {})) fn[inst].block = block;
  }
  int64_t looped = 0;
  for (BlockId block : fn.blocks()) {
    if (fn[block].insts.empty() || !fn.Edges(block).empty() || IsDeadEnd(fn.Terminator(block).op))
      continue;
    const std::optional<Site> site = FindSite(fn, fn[block].insts, is_member, effects, uses);
    looped += site ? 1 : 0;
    build.block = block;
    RewriteExit(build, hole_in[block.index], site, headers);
  }
  RemoveUnreachableBlocks(fn);
  ReplaceBlockParams(fn, FindRedundantParams(fn));
  return looped;
}

class Looper {
 public:
  Looper(Module& module, Remarks* remarks)
      : module_(module), remarks_(remarks), effects_(module), tails_(module) {}

  int64_t Run() && {
    const CallGraph calls(module_);
    std::vector<Arc> arcs;
    for (FuncId id : module_.functions()) {
      if (!calls.IsRecursive(id) || !ReturnsObject(module_[id])) continue;
      const auto is_alike = [&](FuncId callee) {
        return calls.InSameComponent(id, callee) &&
               module_[callee].ResultTypes() == module_[id].ResultTypes();
      };
      ForEachSite(id, is_alike, [&](FuncId callee) { arcs.push_back({id.index, callee.index}); });
      module_[id].ForEachInst([&](const Inst& inst) {
        if (inst.op == Opcode::kTailCall && is_alike(inst.function()))
          arcs.push_back({id.index, inst.function().index});
      });
    }
    const Components groups(Digraph(module_.num_functions(), arcs));
    for (uint32_t group = 0; group < groups.size(); ++group) {
      const absl::Span<const uint32_t> members = groups.Members(group);
      if (!groups.IsCyclic(members[0]) || Loop(members) || members.size() == 1) continue;
      for (const uint32_t& member : members) Loop({&member, 1});
    }
    return looped_;
  }

 private:
  bool ReturnsObject(const Function& fn) const {
    return fn.results.size() == 1 && module_.IsReference(fn.results[0].type);
  }

  void ForEachSite(FuncId id, IsMember is_member,
                   absl::FunctionRef<void(FuncId callee)> visit) const {
    const Function& fn = module_[id];
    const IdMap<ValueId, uint32_t> uses = CountUses(fn);
    const Digraph sources = SuccessorGraph(fn).Reversed();
    for (BlockId block : fn.blocks()) {
      const std::vector<InstId> insts = Joined(fn, block, PastTestForRaise(fn, block, sources));
      if (const std::optional<Site> site = FindSite(fn, insts, is_member, effects_, uses))
        visit(fn[site->call].function());
    }
  }

  bool Loop(absl::Span<const uint32_t> members) {
    // Each member gets a copy of all, so this bounds the instructions that a group adds.
    constexpr size_t kMaxGrowth = 4000;
    const auto is_member = [&](FuncId callee) {
      return std::ranges::binary_search(members, callee.index);
    };
    bool has_site = false, is_eligible = true;
    size_t growth = 0;
    for (uint32_t member : members) {
      const FuncId id(member);
      ForEachSite(id, is_member, [&](FuncId) { has_site = true; });
      growth += (members.size() - 1) * CountInstructions(module_[id]);
      // A copy would not be held to a promise.
      is_eligible &= members.size() == 1 || !(module_[id].no_alloc || module_[id].no_copy);
      module_[id].ForEachInst([&](const Inst& inst) {
        const bool leaves =
            IsTail(inst.op) && (inst.op == Opcode::kTailApply || !is_member(inst.function()));
        is_eligible &= inst.op != Opcode::kHole && !(leaves && tails_.IsOnCycle(id, inst));
      });
    }
    if (!has_site || !is_eligible) return false;
    if (growth > kMaxGrowth) {
      SayLimit(remarks_, module_[FuncId(members[0])].location, "one loop of these ", members.size(),
               " functions would add more than ", kMaxGrowth,
               " instructions, so their calls of each other use the stack");
      return false;
    }
    std::map<FuncId, Function> bodies;
    for (size_t i = 0; members.size() > 1 && i < members.size(); ++i)
      bodies.emplace(FuncId(members[i]), module_[FuncId(members[i])]);
    for (uint32_t member : members) looped_ += Rewrite(module_, FuncId(member), bodies, effects_);
    return true;
  }

  Module& module_;
  Remarks* remarks_;
  const Effects effects_;
  const TailGroups tails_;
  int64_t looped_ = 0;
};

absl::StatusOr<LoopUnderConstructorsStats> RunWithRemarks(Module& module, Remarks* remarks) {
  RECLAIM_RETURN_IF_ERROR(RequireStage(module, LoopUnderConstructorsPass()));
  if (FunctionsWith(module, Opcode::kConstruct).empty()) return LoopUnderConstructorsStats();
  RemoveUnreachableCode(module);
  return LoopUnderConstructorsStats{Looper(module, remarks).Run()};
}

}  // namespace

absl::StatusOr<LoopUnderConstructorsStats> LoopUnderConstructors(Module& module) {
  return RunWithRemarks(module, nullptr);
}

Pass LoopUnderConstructorsPass() {
  return DescribePass<LoopUnderConstructorsStats>(
      {.name = "loop-under-constructors",
       .summary = "turns recursion under a constructor into a loop",
       .first_stage = Stage::kClosed,
       .last_stage = Stage::kClosed},
      RunWithRemarks, {{"calls_looped", &LoopUnderConstructorsStats::calls_looped}});
}

}  // namespace reclaim

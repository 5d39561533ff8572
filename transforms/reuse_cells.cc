#include "reclaim/transforms/reuse_cells.h"

#include <algorithm>
#include <bit>
#include <set>
#include <utility>
#include <vector>

#include "reclaim/analysis/internal/reusable_cells.h"
#include "reclaim/analysis/placement.h"
#include "reclaim/base/status.h"
#include "reclaim/ir/edit.h"
#include "reclaim/ir/ownership.h"
#include "reclaim/ir/sites.h"
#include "reclaim/ir/views.h"

namespace reclaim {
namespace {

class Reuser {
 public:
  Reuser(Module& module, Function& function, const Layouts& layouts, Remarks* remarks)
      : module_(module),
        fn_(function),
        layouts_(layouts),
        remarks_(remarks),
        analyses_(function),
        dead_(function.num_blocks()) {}

  int64_t Run() && {
    for (BlockId block : fn_.blocks()) {
      if (!analyses_.loops().IsIrreducible(block.index)) continue;
      SayLimit(remarks_, fn_.location,
               "this function has a loop with two ways in, so it reuses no cell");
      return 0;
    }
    const IdMap<InstId, CtorId> released = FindReleasedConstructors(module_, fn_, analyses_);
    for (uint32_t node : analyses_.flow().reverse_postorder()) {
      std::vector<uint32_t>& here = dead_[node] = DeadOnEntry(node);
      for (InstId id : fn_[BlockId(node)].insts) {
        Inst& inst = fn_[id];
        const bool is_plain_take =
            inst.op == Opcode::kTake && inst.flags == 0 && !AsTake(inst).token.valid();
        const CtorId ctor = is_plain_take ? inst.ctor() : released[id];
        if (ctor.valid() && !module_[ctor].fields.empty() &&
            !module_.IsUniqueData(module_[ctor].type)) {
          here.push_back(deaths_.size());
          deaths_.push_back({ctor, inst.block, inst.location, id});
        }
        if (here.size() > kMaxDead) {
          forgotten_sizes_.insert(layouts_.Of(deaths_[here[0]].ctor).size);
          here.erase(here.begin());
        }
        if (inst.op == Opcode::kConstruct && inst.flags == 0 && !inst.operands.empty() &&
            !module_.IsUniqueData(fn_.TypeOf(inst.result())))
          Claim(inst, here);
      }
    }
    if (reused_ > 0) FreeUnusedTokens();
    return reused_;
  }

 private:
  // Every block has a list of dead cells, and a join compares those of all its ways in.
  static constexpr size_t kMaxDead = 8, kMaxMerged = 16;

  // A cell that dies at one instruction, or one such cell on each way into a block.
  struct Death {
    CtorId ctor;
    BlockId block;
    Location location;
    InstId inst;
    // In the order of the block's predecessors.
    std::vector<uint32_t> merged;
    ValueId token;
    bool keeps_fields = false;
    bool changes_ctor = false;
  };

  // A cell that died outside a loop can be reused only once, and so not inside.
  bool IsUsableIn(uint32_t death, uint32_t node) {
    const uint32_t loop = analyses_.loops().LoopOf(node);
    return loop == kNoNode || analyses_.dominance().Dominates(loop, deaths_[death].block.index);
  }

  // The cells that are dead and unclaimed on every path to the block.
  std::vector<uint32_t> DeadOnEntry(uint32_t node) {
    std::vector<uint32_t> from;
    for (uint32_t source : analyses_.flow().predecessors()[node]) {
      if (!analyses_.flow().IsBackEdge(source, node)) from.push_back(source);
    }
    std::vector<uint32_t> common = from.empty() ? from : dead_[from[0]];
    for (uint32_t source : from)
      std::erase_if(common,
                    [&](uint32_t death) { return std::ranges::count(dead_[source], death) == 0; });
    if (from.size() < 2 || analyses_.loops().IsHeader(node)) return common;
    if (from.size() > kMaxMerged) {
      for (uint32_t death : dead_[from[0]])
        forgotten_sizes_.insert(layouts_.Of(deaths_[death].ctor).size);
      return common;
    }
    std::vector<uint32_t> taken = common;
    for (uint32_t first : dead_[from[0]]) {
      Death death{deaths_[first].ctor, BlockId(node), deaths_[first].location};
      for (uint32_t source : from) {
        const auto alike = std::ranges::find_if(dead_[source], [&](uint32_t other) {
          return deaths_[other].ctor == death.ctor && std::ranges::count(taken, other) == 0 &&
                 IsUsableIn(other, node);
        });
        if (alike != dead_[source].end()) death.merged.push_back(*alike);
      }
      if (death.merged.size() < from.size()) continue;
      taken.insert(taken.end(), death.merged.begin(), death.merged.end());
      common.push_back(deaths_.size());
      deaths_.push_back(std::move(death));
    }
    return common;
  }

  ValueId TokenOf(uint32_t wanted) {
    std::vector<uint32_t> joins;
    for (std::vector<uint32_t> work = {wanted}; !work.empty();) {
      const uint32_t index = work.back();
      work.pop_back();
      Death& death = deaths_[index];
      if (death.token.valid()) continue;
      const TypeId type = module_.TokenType(death.ctor);
      const NameId name = module_.Intern("cell");
      if (death.inst.valid()) {
        Inst& take = fn_[death.inst];
        take.op = Opcode::kTake;
        take.set_ctor(death.ctor);
        take.results.insert(
            take.results.begin(),
            death.token = fn_.AddValue({.type = type, .name = name, .inst = death.inst}));
      } else {
        death.token = fn_.AddParam(death.block, type, name);
        joins.push_back(index);
        work.insert(work.end(), death.merged.begin(), death.merged.end());
      }
      is_token_.Grow(death.token) = true;
    }
    for (uint32_t index : joins) PassTokens(deaths_[index]);
    return deaths_[wanted].token;
  }

  void PassTokens(const Death& join) {
    const absl::Span<const uint32_t> from = analyses_.flow().predecessors()[join.block.index];
    for (size_t i = 0; i < from.size(); ++i) {
      deaths_[join.merged[i]].changes_ctor = true;
      if (std::ranges::count(from.first(i), from[i]) > 0) continue;
      for (Edge& edge : fn_.Terminator(BlockId(from[i])).edges) {
        if (edge.target == join.block) edge.args.push_back(deaths_[join.merged[i]].token);
      }
    }
  }

  void Claim(Inst& construct, std::vector<uint32_t>& dead) {
    auto best = dead.end();
    int best_score = 0;
    for (auto candidate = dead.begin(); candidate != dead.end(); ++candidate) {
      const Death& death = deaths_[*candidate];
      if (layouts_.Of(death.ctor).size != layouts_.Of(construct.ctor()).size ||
          !IsUsableIn(*candidate, construct.block.index))
        continue;
      int score = death.ctor == construct.ctor() ? 2 : 1;
      for (size_t i = 0; score > 1 && death.inst.valid() && i < construct.operands.size(); ++i)
        score += IsUnchangedField(fn_, construct, fn_[death.inst], i) ? 1 : 0;
      if (score < best_score) continue;
      best = candidate;
      best_score = score;
    }
    if (best == dead.end()) {
      if (forgotten_sizes_.contains(layouts_.Of(construct.ctor()).size))
        SayLimit(remarks_, construct.location, "this may have missed a dead cell: only ", kMaxDead,
                 " are remembered, and not past a join of more than ", kMaxMerged, " ways");
      return;
    }
    construct.flags = kReusing;
    construct.operands.push_back(TokenOf(*best));
    Death& death = deaths_[*best];
    death.keeps_fields |= best_score > 2;
    death.changes_ctor |= best_score == 1;
    if (remarks_ != nullptr) {
      Say(remarks_, Remark::Topic::kReusesCell, construct.location,
          {{death.location, "that cell dies here, unless it is shared"}},
          SiteName(module_, construct));
    }
    dead.erase(best);
    ++reused_;
  }

  void FreeUnusedTokens() {
    const auto is_token = [&](ValueId value) {
      return is_token_.covers(value) && is_token_[value];
    };
    ApplyOwnershipEdits(module_, fn_, analyses_.dominance(),
                        PlaceOwnership(module_, fn_, analyses_, is_token));
    // Where a cell is needed whatever happens, a shared one is best copied at once.
    IdMap<ValueId, bool> is_freed(fn_.num_values());
    fn_.ForEachInst([&](const Inst& inst) {
      if (inst.op == Opcode::kFree) is_freed[inst.operands[0]] = true;
    });
    for (const Death& death : deaths_) {
      if (death.keeps_fields && !death.changes_ctor && !is_freed[death.token])
        fn_[death.inst].flags = kCopying;
    }
  }

  Module& module_;
  Function& fn_;
  const Layouts& layouts_;
  Remarks* remarks_;
  FunctionAnalyses analyses_;
  std::vector<Death> deaths_;
  // At the end of each block.
  std::vector<std::vector<uint32_t>> dead_;
  IdMap<ValueId, bool> is_token_;
  std::set<uint64_t> forgotten_sizes_;
  int64_t reused_ = 0;
};

}  // namespace

absl::StatusOr<ReuseCellsStats> ReuseCells(Module& module, Remarks* remarks) {
  RECLAIM_RETURN_IF_ERROR(RequireStage(module, ReuseCellsPass()));
  const std::vector<FuncId> functions = FunctionsWith(module, Opcode::kConstruct);
  ReuseCellsStats stats;
  if (functions.empty()) return stats;
  const Layouts layouts(module);
  for (FuncId id : functions) {
    RemoveUnreachableBlocks(module[id]);
    stats.cells_reused += Reuser(module, module[id], layouts, remarks).Run();
  }
  return stats;
}

Pass ReuseCellsPass() {
  return DescribePass<ReuseCellsStats>({.name = "reuse-cells",
                                        .summary = "builds new cells in dead ones",
                                        .first_stage = Stage::kExplicit,
                                        .last_stage = Stage::kExplicit},
                                       ReuseCells,
                                       {{"cells_reused", &ReuseCellsStats::cells_reused}});
}

}  // namespace reclaim

#include "reclaim/transforms/reuse_cells.h"

#include <algorithm>
#include <bit>
#include <utility>
#include <vector>

#include "reclaim/analysis/placement.h"
#include "reclaim/analysis/reusable_cells.h"
#include "reclaim/base/status.h"
#include "reclaim/ir/edit.h"
#include "reclaim/ir/ownership.h"
#include "reclaim/ir/sites.h"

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
        tokens_(function.num_insts()) {}

  int64_t Run() && {
    constexpr size_t kMaxDead = 8;
    for (BlockId block : fn_.blocks()) {
      if (analyses_.loops().IsIrreducible(block.index)) return 0;
    }
    ctors_ = FindReleasedConstructors(module_, fn_, analyses_);
    const ControlFlow& flow = analyses_.flow();
    // The cells that are dead and unclaimed on every path to the end of each block.
    std::vector<std::vector<InstId>> dead(fn_.num_blocks());
    for (uint32_t node : flow.reverse_postorder()) {
      std::vector<InstId>& here = dead[node];
      bool first = true;
      for (uint32_t from : flow.predecessors()[node]) {
        if (flow.IsBackEdge(from, node)) continue;
        if (std::exchange(first, false)) here = dead[from];
        std::erase_if(here, [&](InstId id) { return std::ranges::count(dead[from], id) == 0; });
      }
      for (InstId id : fn_[BlockId(node)].insts) {
        Inst& inst = fn_[id];
        if (inst.op == Opcode::kTake && inst.flags == 0 &&
            std::cmp_equal(inst.results.size(), std::popcount(inst.bits)))
          ctors_[id] = inst.ctor();
        if (ctors_[id].valid() && !module_[ctors_[id]].fields.empty() &&
            !module_.IsUniqueData(module_[ctors_[id]].type))
          here.push_back(id);
        if (here.size() > kMaxDead) here.erase(here.begin());
        if (inst.op == Opcode::kConstruct && inst.flags == 0 && !inst.operands.empty() &&
            !module_.IsUniqueData(fn_.TypeOf(inst.result())))
          Claim(inst, here);
      }
    }
    if (reused_ > 0) FreeUnusedTokens();
    return reused_;
  }

 private:
  struct Token {
    ValueId value;
    bool keeps_fields = false;
    bool changes_ctor = false;
  };

  void Claim(Inst& construct, std::vector<InstId>& dead) {
    // A cell that died outside a loop can be reused only once, and so not inside.
    const uint32_t loop = analyses_.loops().LoopOf(construct.block.index);
    auto best = dead.end();
    int best_score = 0;
    for (auto candidate = dead.begin(); candidate != dead.end(); ++candidate) {
      const Inst& death = fn_[*candidate];
      if (layouts_.Of(ctors_[*candidate]).size != layouts_.Of(construct.ctor()).size) continue;
      if (loop != kNoNode && !analyses_.dominance().Dominates(loop, death.block.index)) continue;
      int score = ctors_[*candidate] == construct.ctor() ? 2 : 1;
      for (size_t i = 0; score > 1 && i < construct.operands.size(); ++i)
        score += IsUnchangedField(fn_, construct, death, i) ? 1 : 0;
      if (score < best_score) continue;
      best = candidate;
      best_score = score;
    }
    if (best == dead.end()) return;
    Inst& death = fn_[*best];
    Token& token = tokens_[*best];
    if (!token.value.valid()) {
      token.value = fn_.AddValue({.type = module_.TokenType(ctors_[*best]),
                                  .name = module_.Intern("cell"),
                                  .inst = *best});
      death.op = Opcode::kTake;
      death.symbol = ctors_[*best].index;
      death.results.insert(death.results.begin(), token.value);
    }
    token.keeps_fields |= best_score > 2;
    token.changes_ctor |= best_score == 1;
    construct.flags = kReusing;
    construct.operands.push_back(token.value);
    if (remarks_ != nullptr)
      remarks_->push_back({Remark::Kind::kApplied,
                           construct.location,
                           "reuses a cell",
                           {{death.location, "that cell dies here, unless it is shared"}}, SiteName(module_, construct)});
    dead.erase(best);
    ++reused_;
  }

  void FreeUnusedTokens() {
    const auto is_token = [&](ValueId value) {
      return fn_[value].inst.valid() && tokens_[fn_[value].inst].value == value;
    };
    ApplyOwnershipEdits(module_, fn_, analyses_.dominance(),
                        PlaceOwnership(module_, fn_, analyses_, is_token));
    // Where a cell is needed whatever happens, a shared one is best copied at once.
    IdMap<ValueId, bool> is_freed(fn_.num_values());
    fn_.ForEachInst([&](const Inst& inst) {
      if (inst.op == Opcode::kFree) is_freed[inst.operands[0]] = true;
    });
    for (InstId id : IdRange<InstId>(tokens_.size())) {
      const Token& token = tokens_[id];
      if (token.keeps_fields && !token.changes_ctor && !is_freed[token.value])
        fn_[id].flags = kCopying;
    }
  }

  Module& module_;
  Function& fn_;
  const Layouts& layouts_;
  Remarks* remarks_;
  FunctionAnalyses analyses_;
  IdMap<InstId, CtorId> ctors_;
  IdMap<InstId, Token> tokens_;
  int64_t reused_ = 0;
};

}  // namespace

absl::StatusOr<ReuseCellsStats> ReuseCells(Module& module, Remarks* remarks) {
  RECLAIM_RETURN_IF_ERROR(RequireStage(module, "reuse-cells", Stage::kExplicit, Stage::kExplicit));
  RemoveUnreachableCode(module);
  const Layouts layouts(module);
  ReuseCellsStats stats;
  for (FuncId id : FunctionsWith(module, Opcode::kConstruct))
    stats.cells_reused += Reuser(module, module[id], layouts, remarks).Run();
  return stats;
}

}  // namespace reclaim

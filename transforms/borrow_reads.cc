#include "reclaim/transforms/borrow_reads.h"

#include <algorithm>

#include "reclaim/analysis/internal/holdings.h"
#include "reclaim/base/status.h"
#include "reclaim/ir/builder.h"
#include "reclaim/ir/edit.h"
#include "reclaim/ir/ownership.h"

namespace reclaim {
namespace {

// Which code may overwrite a reference in memory.
class Writers {
 public:
  explicit Writers(const Module& module) : module_(module), writes_(module.num_functions()) {
    std::vector<Arc> arcs;
    std::vector<uint32_t> direct;
    for (FuncId id : module.functions()) {
      bool writes = module[id].calls_back;
      module[id].ForEachInst([&](const Inst& inst) {
        writes |= Has(module[id], inst);
        if (Callee(inst).valid()) arcs.push_back({Callee(inst).index, id.index});
      });
      if (writes) direct.push_back(id.index);
    }
    writes_ = ReachableFrom(Digraph(module.num_functions(), arcs), std::move(direct));
  }

  bool Has(FuncId id) const { return writes_[id.index]; }
  bool Has(const Function& fn, const Inst& inst) const {
    if (WritesCell(inst.op)) return module_.IsReference(fn.TypeOf(inst.operands[1]));
    return Callee(inst).valid() ? Has(Callee(inst)) : IsApply(inst.op);
  }

 private:
  FuncId Callee(const Inst& inst) const {
    if (inst.op == Opcode::kGlobal) return module_[inst.global()].initializer;
    return IsCall(inst.op) ? inst.function() : FuncId();
  }

  const Module& module_;
  std::vector<bool> writes_;
};

class Borrower {
 public:
  Borrower(Module& module, FuncId id, const Writers& writers, const std::vector<bool>& is_barred)
      : module_(module),
        fn_(module[id]),
        writers_(writers),
        is_barred_(is_barred),
        writes_(writers.Has(id)),
        order_(DepthFirstSearch(SuccessorGraph(fn_), 0).preorder),
        made_in_(fn_.num_values()),
        outlasts_(fn_.num_values()),
        is_lent_(fn_.num_values()) {}

  int64_t Run() && {
    if (writes_) FindLateUses();
    Builder build(module_, fn_);
    int64_t borrowed = 0;
    for (uint32_t node : order_) {
      for (InstId id : build.Reopen(BlockId(node))) {
        Inst& inst = fn_[id];
        build.Keep(id);
        if (CanBorrow(inst)) {
          inst.flags = kBorrowing;
          is_lent_[inst.result()] = true;
          ++borrowed;
          continue;
        }
        for (size_t i = 0; i < inst.results.size(); ++i) {
          const ValueId part = inst.results[i], lender = ProvenanceOf(module_, inst, i).owner;
          if (!lender.valid() || !is_lent_[lender] || !module_.IsReference(fn_.TypeOf(part)))
            continue;
          is_lent_[part] = !outlasts_[part];
          if (!outlasts_[part]) continue;
          inst.results[i] = fn_.AddValue(fn_[part]);
          fn_.Append(build.block, {.op = Opcode::kRetain,
                                   .operands = {inst.results[i]},
                                   .location = inst.location,
                                   .results = {part}});
        }
      }
    }
    return borrowed;
  }

 private:
  bool CanBorrow(const Inst& inst) const {
    if (!ReadsCell(inst.op) || inst.flags != 0) return false;
    const TypeId type = fn_.TypeOf(inst.result());
    // Who borrows a pointer or an array is taken to point into the same block.
    return module_.IsReference(type) && !module_.Is(type, TypeKind::kPointer) &&
           !module_.Is(type, TypeKind::kArray) &&
           !module_[fn_.TypeOf(inst.operands[0])].is_static && !is_barred_[type.index] &&
           !outlasts_[inst.result()];
  }

  // A stretch of code ends at each write and at each join.
  void FindLateUses() {
    const Digraph sources = SuccessorGraph(fn_).Reversed();
    IdMap<BlockId, uint32_t> at_end(fn_.num_blocks());
    uint32_t stretches = 0;
    for (uint32_t node : order_) {
      uint32_t stretch =
          sources[node].size() == 1 ? at_end[BlockId(sources[node][0])] : ++stretches;
      for (InstId id : fn_[BlockId(node)].insts) {
        const Inst& inst = fn_[id];
        if (writers_.Has(fn_, inst)) stretch = ++stretches;
        for (ValueId use : inst.operands) outlasts_[use] |= made_in_[use] != stretch;
        for (const Edge& edge : inst.edges) {
          for (ValueId arg : edge.args) outlasts_[arg] = true;
        }
        for (ValueId result : inst.results) made_in_[result] = stretch;
      }
      at_end[BlockId(node)] = stretch;
    }
  }

  Module& module_;
  Function& fn_;
  const Writers& writers_;
  const std::vector<bool>& is_barred_;
  const bool writes_;
  const std::vector<uint32_t> order_;
  IdMap<ValueId, uint32_t> made_in_;
  IdMap<ValueId, bool> outlasts_, is_lent_;
};

}  // namespace

absl::StatusOr<BorrowReadsStats> BorrowReads(Module& module) {
  RECLAIM_RETURN_IF_ERROR(RequireStage(module, BorrowReadsPass()));
  BorrowReadsStats stats;
  const std::vector<FuncId> functions = FunctionsWith(module, {Opcode::kLoad, Opcode::kGet});
  if (functions.empty() || module.target.threads || !DestructorHolders(module).empty())
    return stats;
  RemoveUnreachableCode(module);
  const Writers writers(module);
  // Where a place is emptied before an update, the read must take the reference over.
  const std::vector<bool> updated = MindsLateRelease(module), none(module.num_types());
  for (FuncId id : functions) {
    if (std::ranges::all_of(module[id].results,
                            [](const Result& result) { return result.borrowed_from < 0; }))
      stats.reads_borrowed += Borrower(module, id, writers, writers.Has(id) ? updated : none).Run();
  }
  return stats;
}

Pass BorrowReadsPass() {
  return DescribePass<BorrowReadsStats>(
      {.name = "borrow-reads",
       .summary = "reads mutable memory without counting, where nothing can overwrite it",
       .first_stage = Stage::kBuffered,
       .last_stage = Stage::kBuffered},
      BorrowReads, {{"reads_borrowed", &BorrowReadsStats::reads_borrowed}});
}

}  // namespace reclaim

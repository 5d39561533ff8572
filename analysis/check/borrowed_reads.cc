#include "reclaim/analysis/check/borrowed_reads.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "reclaim/base/digraph.h"
#include "reclaim/ir/edit.h"
#include "reclaim/ir/ownership.h"

namespace reclaim {
namespace {

bool IsBorrowedRead(const Inst& inst) { return ReadsCell(inst.op) && inst.has(kBorrowing); }

FuncId CodeRunBy(const Module& module, const Inst& inst) {
  return IsCall(inst.op)              ? inst.function()
         : inst.op == Opcode::kGlobal ? module[inst.global()].initializer
                                      : FuncId();
}

}  // namespace

BorrowedReads::BorrowedReads(const Module& module)
    : module_(module), has_reads_(module.num_functions()), overwrites_(module.num_functions()) {
  for (FuncId id : module.functions())
    module[id].ForEachInst([&](const Inst& inst) {
      if (IsBorrowedRead(inst)) has_reads_[id.index] = true;
    });
  if (std::ranges::count(has_reads_, true) == 0) return;
  std::vector<Arc> callers;
  std::vector<uint32_t> writers;
  bool has_destructor = false;
  for (OpaqueId id : module.opaques()) has_destructor |= module[id].destructor.valid();
  for (FuncId id : module.functions()) {
    is_unsafe_ |= has_destructor && module[id].linkage == Linkage::kExported;
    if (module[id].calls_back) writers.push_back(id.index);
    module[id].ForEachInst([&](const Inst& inst) {
      if (const FuncId code = CodeRunBy(module, inst); code.valid())
        callers.push_back({code.index, id.index});
      if (Overwrites(module[id], inst)) writers.push_back(id.index);
    });
  }
  overwrites_ = ReachableFrom(Digraph(module.num_functions(), callers), std::move(writers));
}

bool BorrowedReads::Overwrites(const Function& function, const Inst& inst) const {
  if (const FuncId code = CodeRunBy(module_, inst); code.valid()) return overwrites_[code.index];
  return IsApply(inst.op) ||
         (WritesCell(inst.op) && module_.IsReference(function.TypeOf(inst.operands[1])));
}

// A block that is entered in two epochs starts one of its own, and keeps it.
IdMap<InstId, uint32_t> BorrowedReads::NumberEpochs(const Function& function,
                                                    const std::vector<uint32_t>& order) const {
  IdMap<InstId, uint32_t> before(function.num_insts());
  IdMap<BlockId, uint32_t> on_entry(function.num_blocks(), kNoNode);
  const auto own_epoch = [&](BlockId block) {
    return static_cast<uint32_t>(function.num_insts() + block.index);
  };
  const Digraph sources = SuccessorGraph(function).Reversed();
  IdMap<BlockId, uint32_t> on_exit(function.num_blocks(), kNoNode);
  for (bool changed = true; std::exchange(changed, false);) {
    for (uint32_t node : order) {
      const BlockId block(node);
      uint32_t epoch =
          node == 0 || on_entry[block] == own_epoch(block) ? own_epoch(block) : kNoNode;
      for (uint32_t source : sources[node]) {
        const uint32_t arriving = on_exit[BlockId(source)];
        if (arriving != kNoNode)
          epoch = epoch == kNoNode || epoch == arriving ? arriving : own_epoch(block);
      }
      changed |= std::exchange(on_entry[block], epoch) != epoch;
      for (InstId id : function[block].insts) {
        before[id] = epoch;
        if (Overwrites(function, function[id])) epoch = id.index;
      }
      on_exit[block] = epoch;
    }
  }
  return before;
}

std::optional<Diagnostic> BorrowedReads::Check(FuncId id) const {
  if (!has_reads_[id.index]) return std::nullopt;
  const Function& fn = module_[id];
  if (is_unsafe_ || std::ranges::any_of(
                        fn.results, [](const Result& result) { return result.borrowed_from >= 0; }))
    return Diagnostic{fn.location,
                      "no read can borrow in a function with a borrowed result, or in a module "
                      "with destructors and exports"};
  if (!overwrites_[id.index]) return std::nullopt;
  std::vector<uint32_t> order = DepthFirstSearch(SuccessorGraph(fn), 0).postorder;
  std::ranges::reverse(order);
  const IdMap<InstId, uint32_t> epochs = NumberEpochs(fn, order);
  IdMap<ValueId, InstId> read_of(fn.num_values());
  std::optional<Diagnostic> fault;
  const auto require = [&](bool holds, ValueId value, const Inst& user) {
    if (holds || fault || !read_of[value].valid()) return;
    fault = {user.location,
             absl::StrCat(module_.Describe(fn, value),
                          " is borrowed from memory that may have been overwritten"),
             {{fn[read_of[value]].location, "read here"}}};
  };
  for (uint32_t node : order) {
    for (InstId inst_id : fn[BlockId(node)].insts) {
      const Inst& inst = fn[inst_id];
      for (ValueId use : inst.operands)
        require(read_of[use].valid() && epochs[read_of[use]] == epochs[inst_id] &&
                    !Overwrites(fn, inst),
                use, inst);
      for (const Edge& edge : inst.edges) {
        for (ValueId arg : edge.args) require(false, arg, inst);
      }
      for (size_t i = 0; i < inst.results.size(); ++i) {
        const ValueId lender = ProvenanceOf(module_, inst, i).owner;
        if (lender.valid() && module_.IsReference(fn.TypeOf(inst.results[i])))
          read_of[inst.results[i]] = IsBorrowedRead(inst) ? inst_id : read_of[lender];
      }
    }
  }
  return fault;
}

}  // namespace reclaim

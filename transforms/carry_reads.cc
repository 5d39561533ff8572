#include "reclaim/transforms/carry_reads.h"

#include <algorithm>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "reclaim/analysis/internal/counted_loops.h"
#include "reclaim/base/status.h"
#include "reclaim/ir/edit.h"
#include "reclaim/transforms/internal/loop_edits.h"

namespace reclaim {
namespace {

using enum Opcode;

// Each carried element takes a register, and each block one more parameter.
constexpr size_t kMaxCarried = 4, kMaxParams = 8, kMaxEdges = 32;

// An edge that gives a parameter its index.
struct Arrival {
  InstId terminator;
  size_t slot;
  ValueId index;
  // The element there, if the round has read it.
  ValueId element;
};

struct Carry {
  const CountedLoop* loop;
  // Of the reads, and which of them is the header's parameter.
  ValueList operands;
  size_t moving;
  std::vector<InstId> reads;
  // That parameter, and those through which its next value comes.
  std::map<ValueId, std::vector<Arrival>> params;
};

class Planner {
 public:
  Planner(const Function& fn, FunctionAnalyses& analyses, const CountedLoops& loops)
      : fn_(fn), analyses_(analyses), loops_(loops), tried_(fn.num_blocks()) {
    for (BlockId block : loops.order()) {
      for (InstId id : fn[block].insts) {
        if (fn[id].op == kIndex && IsScalar(fn.TypeOf(fn[id].result())))
          reads_[fn[id].operands].push_back(in_order_.emplace_back(id));
      }
    }
  }

  std::vector<Carry> Plan() && {
    std::vector<Carry> carries;
    for (InstId id : in_order_) {
      const Inst& read = fn_[id];
      const CountedLoop* loop = loops_.At(loops_.Around(read.block));
      if (loop == nullptr || reads_[read.operands][0] != id || !loops_.IsOnSpine(*loop, read.block))
        continue;
      const auto varies = [&](ValueId value) { return loops_.Varies(*loop, value); };
      const auto moving = std::ranges::find_if(read.operands, varies);
      if (std::ranges::count_if(read.operands, varies) != 1 || moving == read.operands.begin() ||
          *moving == loop->counter || fn_[*moving].block != loop->header ||
          ++tried_[loop->header] > kMaxCarried)
        continue;
      Carry carry{loop, read.operands, static_cast<size_t>(moving - read.operands.begin()),
                  reads_[read.operands]};
      if (FindArrivals(carry)) carries.push_back(std::move(carry));
    }
    return carries;
  }

 private:
  bool FindArrivals(Carry& carry) {
    std::vector<ValueId> wanted = {carry.operands[carry.moving]};
    for (size_t next = 0; next < wanted.size(); ++next) {
      std::vector<Arrival>& arrivals = carry.params[wanted[next]] = EdgesInto(wanted[next]);
      for (Arrival& arrival : arrivals) {
        if (arrival.terminator == carry.loop->entry ||
            std::ranges::count(wanted, arrival.index) > 0)
          continue;
        arrival.element = ReadAt(carry, arrival);
        if (arrival.element.valid()) continue;
        const BlockId home = fn_[arrival.index].block;
        if (!home.valid() || home == carry.loop->header ||
            loops_.Around(home) != carry.loop->header)
          return false;
        wanted.push_back(arrival.index);
      }
      if (arrivals.empty() || wanted.size() > kMaxParams) return false;
    }
    return true;
  }

  // None if there are too many.
  std::vector<Arrival> EdgesInto(ValueId param) {
    const BlockId block = fn_[param].block;
    const absl::Span<const uint32_t> before = analyses_.flow().predecessors()[block.index];
    const size_t position = std::ranges::find(fn_[block].params, param) - fn_[block].params.begin();
    std::vector<uint32_t> sources(before.begin(), before.end());
    std::ranges::sort(sources);
    sources.erase(std::unique(sources.begin(), sources.end()), sources.end());
    std::vector<Arrival> arrivals;
    for (uint32_t source : sources) {
      const InstId id = fn_[BlockId(source)].insts.back();
      if (fn_[id].edges.size() + arrivals.size() > kMaxEdges) return {};
      for (size_t slot = 0; slot < fn_[id].edges.size(); ++slot) {
        if (fn_[id].edges[slot].target == block)
          arrivals.push_back({id, slot, fn_[id].edges[slot].args[position]});
      }
    }
    return arrivals;
  }

  ValueId ReadAt(const Carry& carry, const Arrival& arrival) {
    ValueList operands = carry.operands;
    operands[carry.moving] = arrival.index;
    const auto found = reads_.find(operands);
    if (found == reads_.end()) return {};
    const Inst& read = fn_[found->second[0]];
    return analyses_.dominance().Dominates(read.block.index, fn_[arrival.terminator].block.index)
               ? read.result()
               : ValueId();
  }

  const Function& fn_;
  FunctionAnalyses& analyses_;
  const CountedLoops& loops_;
  std::vector<InstId> in_order_;
  absl::flat_hash_map<ValueList, std::vector<InstId>> reads_;
  IdMap<BlockId, size_t> tried_;
};

// Gives zero if the element is not there. The loop will then trap before it looks.
ValueId ReadAhead(Builder& build, const Carry& carry, ValueId index, TypeId type) {
  Function& fn = build.function();
  ValueList operands = carry.operands;
  operands[carry.moving] = index;
  fn[build.block = fn[carry.loop->entry].block].insts.pop_back();
  const BlockId join = fn.AddBlock();
  const ValueId element = fn.AddParam(join, type), zero = build.Const(type, 0);
  for (uint32_t axis = 0; axis + 1 < operands.size(); ++axis) {
    const ValueId fits =
        build.Binary(kLt, build.Emit(kConvert, {operands[axis + 1]}, kU64Type),
                     build.Emit(kConvert, {build.Dim(operands[0], axis)}, kU64Type));
    const BlockId next = fn.AddBlock();
    build.Add({.op = kBranch, .operands = {fits}, .edges = {{next}, {join, {zero}}}});
    build.block = next;
  }
  build.Jump(join,
             build.Add({.op = kIndex, .flags = kInBounds, .operands = operands}, {type}).results);
  build.block = join;
  build.Keep(carry.loop->entry);
  return element;
}

void AddParams(Builder& build, const Carry& carry, Substitution& same) {
  Function& fn = build.function();
  const Inst& first = fn[carry.reads[0]];
  const TypeId type = fn.TypeOf(first.result());
  build.location = first.location;
  std::map<ValueId, ValueId> elements;
  for (const auto& [param, arrivals] : carry.params)
    elements[param] = fn.AddParam(fn[param].block, type);
  for (const auto& [param, arrivals] : carry.params) {
    for (const Arrival& arrival : arrivals) {
      const ValueId element = arrival.terminator == carry.loop->entry
                                  ? ReadAhead(build, carry, arrival.index, type)
                              : arrival.element.valid() ? arrival.element
                                                        : elements[arrival.index];
      fn[arrival.terminator].edges[arrival.slot].args.push_back(element);
    }
  }
  for (InstId read : carry.reads)
    same.Set(fn[read].result(), elements[carry.operands[carry.moving]]);
}

bool CarryIn(Module& module, Function& fn, CarryReadsStats& stats) {
  FunctionAnalyses analyses(fn);
  const CountedLoops loops(fn, analyses);
  const std::vector<Carry> carries = Planner(fn, analyses, loops).Plan();
  if (carries.empty()) return false;
  Builder build(module, fn);
  Substitution same;
  for (const Carry& carry : carries) AddParams(build, carry, same);
  for (BlockId block : fn.blocks()) {
    for (InstId id : build.Reopen(block)) {
      const Inst& inst = fn[id];
      if (inst.op != kIndex || same(inst.result()) == inst.result()) {
        build.Keep(id);
        continue;
      }
      build.location = inst.location;
      for (uint32_t axis = 0; axis + 1 < inst.operands.size() && !inst.has(kInBounds); ++axis)
        RequireInRange(build, inst.operands[axis + 1], build.Dim(inst.operands[0], axis));
    }
  }
  same.Apply(fn);
  stats.reads_carried += std::ssize(carries);
  return true;
}

}  // namespace

absl::StatusOr<CarryReadsStats> CarryReads(Module& module) {
  RECLAIM_RETURN_IF_ERROR(RequireStage(module, CarryReadsPass()));
  CarryReadsStats stats;
  EditArrayLoops(module, [&](Function& fn, const Effects&) { return CarryIn(module, fn, stats); });
  return stats;
}

Pass CarryReadsPass() {
  return DescribePass<CarryReadsStats>(
      {.name = "carry-reads",
       .summary = "keeps the element at an index that a loop remembers",
       .first_stage = Stage::kClosed,
       .last_stage = Stage::kClosed},
      CarryReads, {{"reads_carried", &CarryReadsStats::reads_carried}});
}

}  // namespace reclaim

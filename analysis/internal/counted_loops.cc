#include "reclaim/analysis/internal/counted_loops.h"

#include <algorithm>

#include "absl/container/flat_hash_set.h"
#include "reclaim/ir/views.h"

namespace reclaim {
namespace {

// Each block hangs under the header of the loop around it, or under one more node.
Digraph LoopTree(FunctionAnalyses& analyses) {
  const uint32_t root = analyses.flow().size();
  std::vector<Arc> arcs;
  for (uint32_t node : analyses.flow().reverse_postorder())
    arcs.push_back({std::min(analyses.loops().Enclosing(node), root), node});
  // A search tries the last arc first.
  std::ranges::reverse(arcs);
  return {root + 1, arcs};
}

}  // namespace

bool IsInteger(const Function& function, ValueId value, int64_t constant) {
  const Inst* inst = function.DefinedBy(value, Opcode::kConst);
  return inst != nullptr && AsConst(*inst).as_signed() == constant;
}

CountedLoops::CountedLoops(const Function& function, FunctionAnalyses& analyses)
    : fn_(function),
      flow_(analyses.flow()),
      loops_(analyses.loops()),
      dominance_(analyses.dominance()),
      tree_(LoopTree(analyses), analyses.flow().size()),
      index_(function.num_blocks()) {
  for (uint32_t node : absl::MakeConstSpan(tree_.preorder).subspan(1)) order_.emplace_back(node);
  if (std::ranges::any_of(order_, [&](BlockId block) {
        return loops_.IsHeader(block.index) && loops_.IsIrreducible(block.index);
      }))
    return;
  for (BlockId block : order_) {
    const std::optional<CountedLoop> loop =
        loops_.IsHeader(block.index) ? Recognize(block) : std::nullopt;
    if (!loop) continue;
    all_.push_back(*loop);
    index_[block] = all_.size();
  }
}

std::optional<CountedLoop> CountedLoops::Recognize(BlockId header) const {
  const Inst &test = fn_[fn_[header].insts[0]], &branch = fn_.Terminator(header);
  const auto from = flow_.predecessors()[header.index];
  if (fn_[header].insts.size() != 2 || test.op != Opcode::kLt || branch.op != Opcode::kBranch ||
      branch.operands[0] != test.result() || from.size() != 2)
    return std::nullopt;
  const bool comes_back_first = Contains(header, BlockId(from[0]));
  CountedLoop loop{.header = header,
                   .body = branch.edges[0].target,
                   .exit = branch.edges[1].target,
                   .entry = fn_[BlockId(from[comes_back_first ? 1 : 0])].insts.back(),
                   .back = fn_[BlockId(from[comes_back_first ? 0 : 1])].insts.back(),
                   .counter = test.operands[0],
                   .limit = test.operands[1]};
  for (BlockId next : {loop.body, loop.exit}) {
    if (flow_.predecessors()[next.index].size() != 1 || !fn_[next].params.empty())
      return std::nullopt;
  }
  if (fn_[loop.counter].block != header || fn_.TypeOf(loop.counter) != kI64Type ||
      Varies(loop, loop.limit) || !Contains(header, loop.body) || Contains(header, loop.exit) ||
      Contains(header, fn_[loop.entry].block) || fn_[loop.entry].op != Opcode::kJump ||
      fn_[loop.back].op != Opcode::kJump || Around(fn_[loop.back].block) != header)
    return std::nullopt;
  loop.position = std::ranges::find(fn_[header].params, loop.counter) - fn_[header].params.begin();
  loop.start = fn_[loop.entry].edges[0].args[loop.position];
  const Inst* next = fn_.DefinedBy(fn_[loop.back].edges[0].args[loop.position], Opcode::kAdd);
  for (size_t i = 0; next != nullptr && i < 2; ++i) {
    if (next->operands[i] == loop.counter && IsInteger(fn_, next->operands[1 - i], 1)) return loop;
  }
  return std::nullopt;
}

absl::Span<const BlockId> CountedLoops::Blocks(BlockId header) const {
  const uint32_t first = tree_.number[header.index];
  return absl::MakeConstSpan(order_).subspan(first - 1, tree_.end[header.index] - first);
}

bool CountedLoops::IsOnSpine(const CountedLoop& loop, BlockId block) const {
  return block != loop.header && Around(block) == loop.header &&
         dominance_.Dominates(block.index, fn_[loop.back].block.index);
}

// NOLINTNEXTLINE(misc-no-recursion)
std::optional<CountedLoops::Stride> CountedLoops::StrideOf(const CountedLoop& loop, ValueId value,
                                                           int depth) const {
  using enum Opcode;
  // Longer expressions are rare as indices.
  constexpr int kMaxDepth = 5;
  constexpr int64_t kMaxConstantStride = 1 << 20;
  if (value == loop.counter) return Stride{1};
  if (!Varies(loop, value)) return Stride{0};
  if (depth > kMaxDepth || !fn_[value].inst.valid()) return std::nullopt;
  const Inst& inst = fn_[fn_[value].inst];
  if (inst.op == kDim && !Varies(loop, inst.operands[0])) return Stride{0};
  if (!HasTrait(inst.op, kIsArithmetic) && inst.op != kConvert) return std::nullopt;
  if (!IsInteger(fn_.TypeOf(inst.operands[0])) || Info(inst.op).effects != kNoEffect) {
    if (inst.op != kConvert || fn_.TypeOf(value) == kCharType) return std::nullopt;
  }
  const std::optional<Stride> left = StrideOf(loop, inst.operands[0], depth + 1),
                              right = inst.operands.size() == 1
                                          ? Stride{0}
                                          : StrideOf(loop, inst.operands[1], depth + 1);
  if (!left || !right) return std::nullopt;
  const std::optional<int64_t> a = left->constant, b = right->constant;
  if (a == 0 && b == 0) return Stride{0};
  if (fn_.TypeOf(value) != kI64Type && fn_.TypeOf(value) != kU64Type) return std::nullopt;
  if (inst.op == kConvert) return left;
  if (inst.op == kAdd || inst.op == kSub)
    return a && b ? Stride{inst.op == kAdd ? *a + *b : *a - *b} : Stride{};
  if (inst.op != kMul || (a != 0 && b != 0)) return std::nullopt;
  const Inst* factor = fn_.DefinedBy(inst.operands[a == 0 ? 0 : 1], kConst);
  const std::optional<int64_t> moving = a == 0 ? b : a;
  if (factor == nullptr || !moving || AsConst(*factor).bits > kMaxConstantStride ||
      std::abs(*moving) > kMaxConstantStride)
    return Stride{};
  return Stride{*moving * AsConst(*factor).as_signed()};
}

bool CountedLoops::Follow(ValueId carried,
                          absl::FunctionRef<Step(const Inst&, size_t)> judge) const {
  const BlockId header = fn_[carried].block;
  absl::flat_hash_set<ValueId> versions = {carried};
  const auto is_version = [&](ValueId value) { return versions.contains(value); };
  for (BlockId block : Blocks(header)) {
    for (InstId id : fn_[block].insts) {
      const Inst& inst = fn_[id];
      for (const Edge& edge : inst.edges) {
        for (size_t i = 0;
             !flow_.IsBackEdge(block.index, edge.target.index) && i < edge.args.size(); ++i) {
          if (is_version(edge.args[i])) versions.insert(fn_[edge.target].params[i]);
        }
      }
      const auto count = std::ranges::count_if(inst.operands, is_version);
      if (count == 0) continue;
      const Step step =
          judge(inst, std::ranges::find_if(inst.operands, is_version) - inst.operands.begin());
      if (count > 1 || step == Step::kRefused) return false;
      if (step == Step::kGivesNext) versions.insert(inst.result());
    }
  }
  for (BlockId block : Blocks(header)) {
    for (const Edge& edge : fn_.Edges(block)) {
      for (size_t i = 0; Contains(header, edge.target) && i < edge.args.size(); ++i) {
        if (is_version(edge.args[i]) != is_version(fn_[edge.target].params[i])) return false;
      }
    }
  }
  return true;
}

std::optional<Opcode> CountedLoops::FoldInto(ValueId total) const {
  using enum Opcode;
  if (!IsInteger(fn_.TypeOf(total)) && fn_.TypeOf(total) != kBoolType) return std::nullopt;
  std::optional<Opcode> fold;
  const bool folds = Follow(total, [&](const Inst& inst, size_t position) {
    const Opcode op = inst.op == kSub && position == 0 ? kAdd : inst.op;
    constexpr Opcode kInAnyOrder[] = {kAdd, kMul, kMin, kMax, kAnd, kOr, kXor};
    if (std::ranges::count(kInAnyOrder, op) == 0 || fold.value_or(op) != op) return Step::kRefused;
    fold = op;
    return Step::kGivesNext;
  });
  return folds ? fold : std::nullopt;
}

bool LeadsToTrap(const Function& function, const Edge& edge) {
  return edge.args.empty() && IsDeadEnd(function[function[edge.target].insts[0]].op);
}

}  // namespace reclaim

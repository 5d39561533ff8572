#include "reclaim/backends/c/small_numbers.h"

#include <set>

#include "reclaim/analysis/function_analyses.h"
#include "reclaim/analysis/internal/local_flow.h"
#include "reclaim/base/disjoint_sets.h"

namespace reclaim::c {
namespace {

// A copy costs the C compiler time, which grows faster than its size. It pays only if one in so
// many instructions would test a number.
constexpr size_t kMaxRegion = 1500, kMaxSparseness = 5;

struct Weight {
  size_t instructions = 0, tests = 0;

  void operator+=(const Weight& other) {
    instructions += other.instructions;
    tests += other.tests;
  }
  bool Pays() const {
    return tests > 2 && instructions <= std::min(kMaxRegion, tests * kMaxSparseness);
  }
};

}  // namespace

SmallNumbers::SmallNumbers(const Module& module, const Function& function, bool repeats) {
  FindNumbers(module, function);
  if (is_number_.size() == 0) return;
  FindRegions(function, repeats);
  std::set<std::pair<BlockId, ValueId>> given;
  function.ForEachInst([&](const Inst& inst) {
    const BlockId region = region_[inst.block];
    if (!region.valid()) return;
    given_.try_emplace(region);
    ForEachUse(inst, [&](ValueId use) {
      if (is_number_[use] &&
          (function[use].block == region || region_[function.BlockOf(use)] != region))
        given.emplace(region, use);
    });
  });
  for (const auto& [region, number] : given) given_[region].push_back(number);
}

void SmallNumbers::FindNumbers(const Module& module, const Function& function) {
  std::map<FuncId, std::optional<Scheme>> schemes;
  ValueList numbers;
  std::vector<Arc> same = JumpArcs(function);
  function.ForEachInst([&](const Inst& inst) {
    if (inst.op == Opcode::kRetain) same.push_back({inst.operands[0].index, inst.result().index});
    if (!IsCall(inst.op) || !module[inst.function()].scheme.valid()) return;
    std::optional<Scheme>& scheme = schemes[inst.function()];
    if (!scheme) scheme = SchemeOf(module, module[inst.function()]);
    ValueList values = inst.operands;
    values.insert(values.end(), inst.results.begin(), inst.results.end());
    for (const Scheme::Term& term : scheme->terms) {
      if (term.kind == Scheme::Kind::kNumber && term.parent == kNoNode &&
          term.position < values.size() && function.TypeOf(values[term.position]) == kAnyType)
        numbers.push_back(values[term.position]);
    }
  });
  if (numbers.empty()) return;
  DisjointSets sets(function.num_values());
  for (const auto [from, to] : same) sets.MergeInto(from, to);
  is_number_ = IdMap<ValueId, bool>(function.num_values());
  for (ValueId number : numbers) is_number_[ValueId(sets.Find(number.index))] = true;
  for (ValueId value : function.values())
    is_number_[value] = is_number_[ValueId(sets.Find(value.index))];
}

// The outermost that pay. The entry block heads no loop, and so can stand for the whole function.
void SmallNumbers::FindRegions(const Function& function, bool repeats) {
  FunctionAnalyses analyses(function);
  const Loops& loops = analyses.loops();
  const auto around = [&](uint32_t node) {
    return BlockId(loops.Enclosing(node) == kNoNode ? 0 : loops.Enclosing(node));
  };
  IdMap<BlockId, Weight> weights(function.num_blocks());
  function.ForEachInst([&](const Inst& inst) {
    const bool tests = IsCall(inst.op) || HasTrait(inst.op, kIsCounting);
    const bool is_free =
        inst.op == Opcode::kConst || inst.op == Opcode::kBox || inst.op == Opcode::kJump;
    weights[inst.block] +=
        {is_free ? 0U : 1U,
         tests && std::ranges::any_of(inst.operands, [&](ValueId use) { return is_number_[use]; })
             ? 1U
             : 0U};
  });
  const std::vector<uint32_t> order = DepthFirstSearch(analyses.flow().successors(), 0).preorder;
  for (size_t i = order.size(); i-- > 1;) weights[around(order[i])] += weights[BlockId(order[i])];
  region_ = IdMap<BlockId, BlockId>(function.num_blocks());
  if (repeats && weights[Function::kEntry].Pays()) region_[Function::kEntry] = Function::kEntry;
  for (size_t i = 1; i < order.size(); ++i) {
    const BlockId block(order[i]);
    region_[block] = region_[around(order[i])];
    if (!region_[block].valid() && loops.IsHeader(order[i]) && !loops.IsIrreducible(order[i]) &&
        weights[block].Pays())
      region_[block] = block;
  }
}

}  // namespace reclaim::c

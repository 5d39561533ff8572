#include "reclaim/transforms/internal/loop_edits.h"

#include <tuple>
#include <utility>

#include "reclaim/analysis/bounds.h"
#include "reclaim/analysis/function_analyses.h"
#include "reclaim/analysis/internal/counted_loops.h"
#include "reclaim/analysis/internal/flat_records.h"
#include "reclaim/analysis/internal/holdings.h"
#include "reclaim/analysis/internal/local_flow.h"
#include "reclaim/analysis/shapes.h"
#include "reclaim/ir/edit.h"

namespace reclaim {
namespace {

bool IsPlain(const Inst& inst) {
  return HasTrait(inst.op, kIsArithmetic) || inst.op == Opcode::kConst ||
         inst.op == Opcode::kConvert || inst.op == Opcode::kDim;
}

void SeparateEdges(Function& fn) {
  FunctionAnalyses analyses(fn);
  const Loops& loops = analyses.loops();
  const Digraph& predecessors = analyses.flow().predecessors();
  for (uint32_t node : analyses.flow().reverse_postorder()) {
    const BlockId block(node);
    for (size_t slot = 0; fn.Terminator(block).op != Opcode::kJump && slot < fn.Edges(block).size();
         ++slot) {
      const Edge& edge = fn.Edges(block)[slot];
      if (loops.IsHeader(edge.target.index) ||
          (loops.IsHeader(node) &&
           (!edge.args.empty() || predecessors[edge.target.index].size() > 1)))
        SplitEdge(fn, block, slot);
    }
  }
}

// Sends the jumps back to a header through one block. Only what they pass differently becomes its
// parameter, so a counter stays in sight.
void JoinBackEdges(Module& module, Function& fn) {
  FunctionAnalyses analyses(fn);
  const ControlFlow& flow = analyses.flow();
  Builder build(module, fn);
  for (uint32_t node : flow.reverse_postorder()) {
    if (!analyses.loops().IsHeader(node) || analyses.loops().IsIrreducible(node)) continue;
    std::vector<InstId> jumps;
    for (uint32_t from : flow.predecessors()[node]) {
      if (flow.IsBackEdge(from, node)) jumps.push_back(fn[BlockId(from)].insts.back());
    }
    if (jumps.size() < 2) continue;
    const BlockId header(node), latch = build.block = fn.AddBlock();
    build.location = fn[jumps[0]].location;
    ValueList passed = fn[jumps[0]].edges[0].args;
    std::vector<size_t> differing;
    for (size_t i = 0; i < passed.size(); ++i) {
      const ValueId param = fn[header].params[i];
      const auto all_pass = [&](auto holds) {
        return std::ranges::all_of(jumps,
                                   [&](InstId jump) { return holds(fn[jump].edges[0].args[i]); });
      };
      if (all_pass([&](ValueId value) { return value == passed[i]; })) continue;
      const bool counts = fn.TypeOf(param) == kI64Type && all_pass([&](ValueId value) {
                            const Inst* next = fn.DefinedBy(value, Opcode::kAdd);
                            return next != nullptr && next->operands[0] == param &&
                                   IsInteger(fn, next->operands[1], 1);
                          });
      passed[i] = counts ? build.Binary(Opcode::kAdd, param, build.Int(1))
                         : fn.AddParam(latch, fn.TypeOf(param), fn[param].name);
      if (!counts) differing.push_back(i);
    }
    build.Jump(header, passed);
    for (InstId jump : jumps) {
      Edge edge{latch};
      for (size_t i : differing) edge.args.push_back(fn[jump].edges[0].args[i]);
      fn[jump].edges[0] = std::move(edge);
    }
  }
}

// Constants go to the entry, and the limit that a header computes goes in front of its loop.
void HoistInvariants(Module& module, Function& fn) {
  FunctionAnalyses analyses(fn);
  Builder build(module, fn);
  std::vector<InstId> constants;
  for (uint32_t node : analyses.flow().reverse_postorder()) {
    const BlockId block(node);
    const bool is_header = analyses.loops().IsHeader(node);
    for (InstId id : build.Reopen(block)) {
      Inst& inst = fn[id];
      if (inst.op == Opcode::kConst) {
        inst.block = Function::kEntry;
        constants.push_back(id);
      } else if (is_header && IsPlain(inst) && LocalEffects(fn, inst) == kNoEffect &&
                 fn[block].insts.empty() &&
                 std::ranges::none_of(inst.operands, [&](ValueId operand) {
                   return fn.BlockOf(operand) == block;
                 })) {
        inst.block = BlockId(analyses.dominance().ImmediateDominator(node));
        fn[inst.block].insts.insert(fn[inst.block].insts.end() - 1, id);
      } else {
        build.Keep(id);
      }
    }
  }
  fn[Function::kEntry].insts.insert(fn[Function::kEntry].insts.begin(), constants.begin(),
                                    constants.end());
}

void MergeRepeats(const Module& module, Function& fn) {
  FunctionAnalyses analyses(fn);
  absl::flat_hash_map<std::tuple<Opcode, uint64_t, TypeId, ValueList>, const Inst*> latest;
  Substitution same;
  for (uint32_t node : analyses.dominance().preorder()) {
    std::erase_if(fn[BlockId(node)].insts, [&](InstId id) {
      Inst& inst = fn[id];
      same.Apply(inst);
      // A header keeps its own test, and no reference lives longer.
      if (!(IsPlain(inst) || inst.op == Opcode::kIndex) || analyses.loops().IsHeader(node) ||
          std::ranges::any_of(inst.operands,
                              [&](ValueId value) { return fn.TypeOf(value) == kStrType; }) ||
          (module.IsReference(fn.TypeOf(inst.result())) &&
           !IsFlatRecord(module, fn.TypeOf(inst.result()))))
        return false;
      const Inst*& earlier = latest[{inst.op, inst.bits, fn.TypeOf(inst.result()), inst.operands}];
      const bool repeats =
          earlier != nullptr && analyses.dominance().Dominates(earlier->block.index, node);
      repeats ? same.Set(inst.result(), earlier->result()) : void(earlier = &inst);
      return repeats;
    });
  }
  same.Apply(fn);
}

void RemoveDeadCode(Function& fn, const Effects& effects) {
  const Digraph sources = Digraph(fn.num_values(), JumpArcs(fn)).Reversed();
  IdMap<ValueId, bool> is_live(fn.num_values());
  std::vector<ValueId> work(fn.params().begin(), fn.params().end());
  const auto stays = [&](const Inst& inst) {
    return IsTerminator(inst.op) || !effects.IsRemovable(fn, inst);
  };
  fn.ForEachInst([&](const Inst& inst) {
    if (stays(inst)) work.insert(work.end(), inst.operands.begin(), inst.operands.end());
  });
  while (!work.empty()) {
    const ValueId value = work.back();
    work.pop_back();
    if (is_live[value]) continue;
    is_live[value] = true;
    for (uint32_t source : sources[value.index]) work.emplace_back(source);
    if (fn[value].inst.valid())
      work.insert(work.end(), fn[fn[value].inst].operands.begin(),
                  fn[fn[value].inst].operands.end());
  }
  RemoveInstructions(fn, [&](const Inst& inst) {
    return !stays(inst) && std::ranges::none_of(inst.results, [&](ValueId result) -> bool {
      return is_live[result];
    });
  });
  RemoveBlockParams(fn, [&](ValueId param) { return !is_live[param]; });
}

// Joins each block to the only one that jumps to it, and replaces the parameters of the others that
// have one edge.
void JoinBlocks(Module& module, Function& fn) {
  FunctionAnalyses analyses(fn);
  Builder build(module, fn);
  Substitution same;
  for (uint32_t node : analyses.flow().reverse_postorder()) {
    build.block = BlockId(node);
    while (!fn[build.block].insts.empty() && fn.Terminator(build.block).op == Opcode::kJump) {
      const Edge& edge = fn.Edges(build.block)[0];
      if (analyses.flow().predecessors()[edge.target.index].size() != 1) break;
      for (size_t i = 0; i < edge.args.size(); ++i)
        same.Set(fn[edge.target].params[i], edge.args[i]);
      fn[build.block].insts.pop_back();
      fn[edge.target].params.clear();
      for (InstId id : std::exchange(fn[edge.target].insts, {})) build.Keep(id);
    }
  }
  same.Apply(fn);
}

}  // namespace

void StraightenLoops(Module& module, Function& function, const Effects& effects) {
  RemoveUnreachableBlocks(function);
  JoinBlocks(module, function);
  SeparateEdges(function);
  JoinBackEdges(module, function);
  HoistInvariants(module, function);
  MergeRepeats(module, function);
  RemoveDeadCode(function, effects);
}

void EditArrayLoops(Module& module, absl::FunctionRef<bool(Function&, const Effects&)> edit) {
  if (!HasType(module, TypeKind::kArray)) return;
  const Effects effects(module);
  const DestructorHolders holders(module);
  for (FuncId id : module.functions()) {
    if (module[id].is_foreign() || !HasArrays(module, module[id]) ||
        (effects.Of(id) & kDiverges) == 0 || holders.OccurIn(module[id]))
      continue;
    Function copy = module[id];
    StraightenLoops(module, copy, effects);
    if (!edit(copy, effects)) continue;
    StraightenLoops(module, copy, effects);
    Compact(copy);
    module[id] = std::move(copy);
  }
}

void RegionCopy::Map(absl::Span<const ValueId> from, absl::Span<const ValueId> to) {
  for (size_t i = 0; i < from.size(); ++i) Map(from[i], to[i]);
}

ValueId RegionCopy::operator()(ValueId value) const {
  const auto found = values_.find(value);
  return found == values_.end() ? value : found->second;
}

BlockId RegionCopy::operator()(BlockId block) const {
  const auto found = blocks_.find(block);
  return found == blocks_.end() ? block : found->second;
}

void RegionCopy::AddBlocks(absl::Span<const BlockId> blocks) {
  for (BlockId block : blocks) {
    const BlockId copy = blocks_[block] = fn_.AddBlock(fn_[block].name);
    for (ValueId param : fn_[block].params)
      Map(param, fn_.AddParam(copy, fn_.TypeOf(param), fn_[param].name));
  }
}

Inst& RegionCopy::Copy(Inst inst, BlockId to) {
  ForEachUse(inst, [&](ValueId& use) { use = (*this)(use); });
  for (Edge& edge : inst.edges) edge.target = (*this)(edge.target);
  for (ValueId& result : inst.results) {
    const ValueId original = result;
    Map(original, result = fn_.AddValue(fn_[original]));
  }
  return fn_[fn_.Append(to, std::move(inst))];
}

void RegionCopy::CopyBody(BlockId from, BlockId to) {
  for (size_t i = 0; i + 1 < fn_[from].insts.size(); ++i) Copy(fn_[fn_[from].insts[i]], to);
}

ValueList AddLoop(Builder& build, ValueId start, ValueId limit, ValueList initial,
                  absl::FunctionRef<ValueList(ValueId counter, const ValueList& carried)> step) {
  Function& fn = build.function();
  const BlockId header = fn.AddBlock(), body = fn.AddBlock(), exit = fn.AddBlock();
  ValueList carried;
  for (ValueId value : initial) carried.push_back(fn.AddParam(header, fn.TypeOf(value)));
  const ValueId counter = fn.AddParam(header, kI64Type);
  initial.push_back(start);
  build.Jump(header, std::move(initial));
  build.block = header;
  build.Branch(build.Binary(Opcode::kLt, counter, limit), body, exit);
  build.block = body;
  ValueList next = step(counter, carried);
  next.push_back(build.Binary(Opcode::kAdd, counter, build.Int(1)));
  build.Jump(header, std::move(next));
  build.block = exit;
  return carried;
}

void RequireInRange(Builder& build, ValueId index, ValueId size, Opcode comparison) {
  const ValueId left = build.Emit(Opcode::kConvert, {index}, kU64Type),
                right = build.Emit(Opcode::kConvert, {size}, kU64Type);
  build.Require(build.Binary(comparison, left, right), kOutOfBounds);
}

}  // namespace reclaim

#include "reclaim/ir/edit.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "reclaim/base/check.h"
#include "reclaim/ir/clone.h"

namespace reclaim {
namespace {

// Copies the reachable blocks of `source`. Its entry block becomes `entry`.
void CopyBlocks(const Function& source, Function& destination, BlockId entry) {
  std::vector<uint32_t> order = DepthFirstSearch(SuccessorGraph(source), 0).postorder;
  std::reverse(order.begin(), order.end());
  IdMap<BlockId, BlockId> blocks(source.num_blocks());
  for (uint32_t node : order) {
    blocks[BlockId(node)] = node == 0 ? entry : destination.AddBlock(source[BlockId(node)].name);
  }
  // In this order every definition is copied before its uses.
  Cloner cloner(source, destination);
  for (uint32_t node : order) {
    const BlockId from(node), to = blocks[from];
    cloner.CopyParams(from, to);
    destination[to].insts.reserve(source[from].insts.size());
    for (InstId id : source[from].insts) {
      for (Edge& edge : destination[cloner.Copy(source[id], to)].edges)
        edge.target = blocks[edge.target];
    }
  }
}

}  // namespace

Digraph SuccessorGraph(const Function& function) {
  std::vector<Arc> arcs;
  arcs.reserve(function.num_blocks() * 2);
  for (BlockId block : function.blocks()) {
    for (const Edge& edge : function.Edges(block)) arcs.push_back({block.index, edge.target.index});
  }
  return {function.num_blocks(), arcs};
}

size_t CountInstructions(const Function& function) {
  size_t count = 0;
  for (BlockId block : function.blocks()) count += function[block].insts.size();
  return count;
}

size_t CountInstructions(const Module& module) {
  size_t count = 0;
  for (FuncId id : module.functions()) count += CountInstructions(module[id]);
  return count;
}

bool HasAny(const Function& function, absl::Span<const Opcode> ops) {
  for (BlockId block : function.blocks()) {
    for (InstId id : function[block].insts) {
      if (std::ranges::count(ops, function[id].op) > 0) return true;
    }
  }
  return false;
}

bool HasType(const Module& module, TypeKind kind) {
  for (TypeId type : module.types()) {
    if (module.Is(type, kind)) return true;
  }
  return false;
}

std::vector<FuncId> FunctionsWith(const Module& module, absl::Span<const Opcode> ops) {
  // Types are few, and often show that the code need not be read.
  const auto is_possible = [&](Opcode op) {
    if (op == Opcode::kSlot || op == Opcode::kAlloc) return HasType(module, TypeKind::kPointer);
    if (op == Opcode::kConstruct || op == Opcode::kTake) return module.num_ctors() > 0;
    return !IsArrayOp(op) || op == Opcode::kSize || HasType(module, TypeKind::kArray);
  };
  std::vector<FuncId> found;
  if (std::ranges::none_of(ops, is_possible)) return found;
  for (FuncId id : module.functions()) {
    if (HasAny(module[id], ops)) found.push_back(id);
  }
  return found;
}

std::vector<FuncId> FunctionsWith(const Module& module, Opcode op) {
  return FunctionsWith(module, absl::MakeConstSpan(&op, 1));
}

ValueId Substitution::operator()(ValueId value) {
  ValueId end = value;
  while (replacement_.covers(end) && replacement_[end].valid()) end = replacement_[end];
  while (value != end) value = std::exchange(replacement_[value], end);
  return end;
}

void Substitution::Apply(Inst& inst) {
  ForEachUse(inst, [&](ValueId& use) { use = (*this)(use); });
}

void Substitution::Apply(Function& function) {
  if (replacement_.size() == 0) return;
  function.ForEachInst([&](Inst& inst) { Apply(inst); });
  for (BlockId block : function.blocks()) {
    for (ValueId param : function[block].params)
      function[param].owner = (*this)(function[param].owner);
  }
}

BlockId SplitEdge(Function& function, BlockId from, size_t slot) {
  Inst& terminator = function.Terminator(from);
  RECLAIM_CHECK(slot < terminator.edges.size(), "the block has that edge");
  Edge& edge = terminator.edges[slot];
  const BlockId middle = function.AddBlock();
  function.Append(middle, {.op = Opcode::kJump,
                           .edges = {{edge.target, std::exchange(edge.args, {})}},
                           .location = terminator.location});
  edge.target = middle;
  return middle;
}

bool RemoveUnreachableBlocks(Function& function) {
  const std::vector<bool> reachable = ReachableFrom(SuccessorGraph(function), {0});
  bool removed = false;
  for (BlockId block : function.blocks()) {
    if (reachable[block.index]) continue;
    removed |= !function[block].insts.empty();
    function[block] = {};
  }
  return removed;
}

BlockId SplitEntry(Function& function, NameId name) {
  const BlockId header = function.AddBlock();
  function[header] = std::exchange(function[Function::kEntry], {});
  function[Function::kEntry].name = std::exchange(function[header].name, name);
  for (InstId id : function[header].insts) function[id].block = header;
  for (ValueId param : function[header].params) {
    function[Function::kEntry].params.push_back(function.AddValue(function[param]));
    function[param].block = header;
    function[param].convention = {};
  }
  function.Append(
      Function::kEntry,
      {.op = Opcode::kJump, .edges = {{header, function.params()}}, .location = function.location});
  return header;
}

void ReplaceBlockParams(Function& function,
                        absl::Span<const std::pair<ValueId, ValueId>> replacements) {
  if (replacements.empty()) return;
  Substitution substitution;
  for (const auto& [param, value] : replacements) substitution.Set(param, value);
  RemoveBlockParams(function, [&](ValueId param) { return substitution(param) != param; });
  substitution.Apply(function);
}

void RemoveUnreachableCode(Module& module) {
  bool removed = false;
  for (FuncId id : module.functions())
    removed |= module[id].num_blocks() > 1 && RemoveUnreachableBlocks(module[id]);
  if (!removed || module.stage != Stage::kOpen) return;
  std::vector<bool> kept(module.num_functions());
  for (FuncId id : module.functions()) {
    if (!module[id].parent.valid()) kept[id.index] = true;
    if (!kept[id.index]) continue;
    module[id].ForEachInst([&](const Inst& inst) {
      if (inst.op == Opcode::kDefine) kept[inst.function().index] = true;
    });
  }
  module.KeepFunctions(kept);
}

size_t RemoveInstructions(Function& function, absl::FunctionRef<bool(const Inst&)> chosen) {
  size_t removed = 0;
  for (BlockId block : function.blocks()) {
    removed +=
        std::erase_if(function[block].insts, [&](InstId id) { return chosen(function[id]); });
  }
  return removed;
}

void RemoveBlockParams(Function& function, absl::FunctionRef<bool(ValueId)> chosen) {
  const auto filter = [&](ValueList& list, const ValueList& params) {
    size_t kept = 0;
    for (size_t i = 0; i < list.size(); ++i) {
      if (!chosen(params[i])) list[kept++] = list[i];
    }
    list.resize(kept);
  };
  for (BlockId block : function.blocks()) {
    if (function[block].insts.empty()) continue;
    for (Edge& edge : function.Terminator(block).edges)
      filter(edge.args, function[edge.target].params);
  }
  for (BlockId block : function.blocks()) {
    if (block != Function::kEntry) filter(function[block].params, function[block].params);
  }
}

void DemoteTailCall(Function& function, BlockId block) {
  DemoteTailCall(function, block, function.ResultTypes());
}

void DemoteTailCall(Function& function, BlockId block, absl::Span<const TypeId> results) {
  const InstId id = function[block].insts.back();
  Inst& call = function[id];
  RECLAIM_CHECK(IsTail(call.op), "the block ends in a tail call");
  call.op = call.op == Opcode::kTailCall ? Opcode::kCall : Opcode::kApply;
  for (TypeId type : results) {
    call.results.push_back(function.AddValue({.type = type, .inst = id}));
  }
  function.Append(block,
                  {.op = Opcode::kReturn, .operands = call.results, .location = call.location});
}

BlockId AddBlockForResults(Function& function, const Inst& inst) {
  const BlockId block = function.AddBlock();
  function[block].params = inst.results;
  for (ValueId result : inst.results)
    function[result] = {
        .type = function.TypeOf(result), .name = function[result].name, .block = block};
  return block;
}

BlockId CloneBlocks(const Function& source, Function& destination) {
  const BlockId entry = destination.AddBlock();
  CopyBlocks(source, destination, entry);
  return entry;
}

void Compact(Function& function) {
  size_t blocks = 0, values = 0;
  for (BlockId block : function.blocks()) {
    blocks += function[block].insts.empty() ? 0 : 1;
    values += function[block].params.size();
    for (InstId id : function[block].insts) values += function[id].results.size();
  }
  // A little spare room keeps the retains and releases that come later in the same piece.
  const auto roomy = [](size_t count) { return count + count / 8 + 2; };
  Function compacted(function, roomy(blocks), roomy(CountInstructions(function)), roomy(values));
  CopyBlocks(function, compacted, Function::kEntry);
  function = std::move(compacted);
}

FuncId AddOwningWrapper(Module& module, FuncId callee) {
  const Function& code = module[callee];
  Function wrapper({.name = module.Intern(absl::StrCat(module[code.name], "_owning")),
                    .location = code.location,
                    .inlining = Inlining::kNever});
  for (const Result& result : code.results) wrapper.results.push_back({result.type});
  for (ValueId param : code.params()) {
    wrapper.AddParam(Function::kEntry, code.TypeOf(param), code[param].name);
  }
  Builder(module, wrapper).TailCall(callee, wrapper.params());
  return module.AddFunction(std::move(wrapper));
}

}  // namespace reclaim

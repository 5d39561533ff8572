#include "reclaim/transforms/hand_back.h"

#include <map>
#include <set>

#include "reclaim/analysis/call_graph.h"
#include "reclaim/analysis/function_analyses.h"
#include "reclaim/analysis/internal/holdings.h"
#include "reclaim/analysis/internal/places.h"
#include "reclaim/base/scoped_table.h"
#include "reclaim/ir/cases.h"
#include "reclaim/ir/clone.h"
#include "reclaim/ir/edit.h"

namespace reclaim {
namespace {

// How a function ends, with regard to one of its parameters.
struct Endings {
  size_t position;
  // By block: whether it may come after an update of the parameter or of a part of it.
  std::vector<bool> is_spent;
  // For each result, its keys at the returns that may; or nothing if they are not all known.
  std::vector<std::optional<std::set<uint64_t>>> spent_keys;
  FuncId version;
};

class HandBacker {
 public:
  HandBacker(Module& module, const IdMap<FuncId, IdMap<InstId, ValueList>>& written)
      : module_(module), written_(written), holders_(module) {}

  int64_t Run(FuncId id) {
    Function& fn = module_[id];
    std::map<BlockId, Offer> offers;
    for (BlockId block : fn.blocks()) {
      if (const std::optional<Offer> offer = OfferIn(id, block)) offers.emplace(block, *offer);
    }
    if (offers.empty()) return 0;
    FunctionAnalyses analyses(fn);
    ScopedTable<Offer*> instead(analyses.dominance(), fn.num_values());
    IdMap<BlockId, Offer*> on_entry(fn.num_blocks());
    changed_ = 0;
    for (uint32_t node : analyses.dominance().preorder()) {
      const BlockId block(node);
      instead.Enter(node);
      if (on_entry[block] != nullptr) instead.Set(on_entry[block]->argument.index, on_entry[block]);
      const auto own = offers.find(block);
      for (size_t slot = 0; own != offers.end() && slot < fn.Edges(block).size(); ++slot) {
        if (!own->second.has_argument[slot]) continue;
        Edge& edge = fn.Terminator(block).edges[slot];
        for (ValueId& arg : edge.args)
          arg = arg == own->second.argument ? Accept(fn, own->second) : arg;
        if (analyses.flow().predecessors()[edge.target.index].size() == 1)
          on_entry[edge.target] = &own->second;
      }
      for (InstId inst : fn[block].insts) {
        ForEachUse(fn[inst], [&](ValueId& use) {
          if (use.index < instead.size() && instead[use.index] != nullptr)
            use = Accept(fn, *instead[use.index]);
        });
      }
    }
    return changed_;
  }

 private:
  // A call whose result its block goes on to test.
  struct Offer {
    InstId call;
    FuncId callee;
    ValueId argument;
    // For each edge of the test.
    std::vector<bool> has_argument;
    ValueId handed_back;
  };

  std::optional<Offer> OfferIn(FuncId id, BlockId block) {
    const Function& fn = module_[id];
    if (fn.Edges(block).size() < 2) return std::nullopt;
    const Inst& test = fn.Terminator(block);
    const Inst* call = fn.DefinedBy(test.operands[0], Opcode::kCall);
    if (call == nullptr || call->block != block) return std::nullopt;
    const InstId call_id = fn[test.operands[0]].inst;
    const Endings* endings = written_[id][call_id].empty() ? nullptr : EndingsOf(call->function());
    if (endings == nullptr) return std::nullopt;
    const auto& keys = endings->spent_keys[std::ranges::find(call->results, test.operands[0]) -
                                           call->results.begin()];
    if (!keys) return std::nullopt;
    Offer offer{call_id, call->function(), call->operands[endings->position],
                std::vector<bool>(test.edges.size(), true)};
    for (uint64_t key : *keys) offer.has_argument[EdgeForKey(test, key)] = false;
    return offer;
  }

  Endings* EndingsOf(FuncId id) {
    const auto [entry, is_new] = endings_.try_emplace(id);
    if (is_new) entry->second = FindEndings(id);
    return entry->second ? &*entry->second : nullptr;
  }

  // For the first parameter that is updated.
  std::optional<Endings> FindEndings(FuncId id) const {
    const Function& fn = module_[id];
    if (written_[id].size() == 0 || fn.no_alloc || fn.no_copy || holders_.OccurIn(fn) ||
        HasAny(fn, {Opcode::kTailCall, Opcode::kTailApply}))
      return std::nullopt;
    const Digraph successors = SuccessorGraph(fn);
    IdMap<ValueId, ValueId> outermost(fn.num_values());
    std::map<ValueId, std::vector<uint32_t>> spent_in;
    const std::vector<uint32_t> order = DepthFirstSearch(successors, 0).preorder;
    const auto root = [&](ValueId value) {
      return outermost[value].valid() ? outermost[value] : value;
    };
    for (uint32_t node : order) {
      for (InstId inst : fn[BlockId(node)].insts) {
        if (const ValueId whole = WholeRead(module_, fn[inst]);
            whole.valid() && !IsTail(fn[inst].op))
          outermost[fn[inst].result()] = root(whole);
        for (ValueId value : written_[id][inst]) spent_in[root(value)].push_back(node);
      }
    }
    const auto* param =
        std::ranges::find_if(fn.params(), [&](ValueId value) { return spent_in.contains(value); });
    if (param == fn.params().end()) return std::nullopt;
    Endings endings{static_cast<size_t>(param - fn.params().begin()),
                    ReachableFrom(successors, spent_in[*param]),
                    {fn.results.size(), std::set<uint64_t>()}};
    fn.ForEachInst([&](const Inst& inst) {
      if (inst.op != Opcode::kReturn || !endings.is_spent[inst.block.index]) return;
      for (size_t i = 0; i < inst.operands.size(); ++i) {
        const std::optional<uint64_t> key = KeyOfValue(fn, inst.operands[i]);
        if (!key) endings.spent_keys[i].reset();
        if (key && endings.spent_keys[i]) endings.spent_keys[i]->insert(*key);
      }
    });
    return endings;
  }

  FuncId AddVersion(FuncId callee, const Endings& endings) {
    Function fn = CloneFunction(module_, callee, "_back");
    const ValueId param = fn.params()[endings.position];
    fn.results.push_back({fn.TypeOf(param)});
    Builder build(module_, fn);
    for (BlockId block : fn.blocks()) {
      if (fn[block].insts.empty() || fn.Terminator(block).op != Opcode::kReturn) continue;
      const InstId last = fn[build.block = block].insts.back();
      fn[block].insts.pop_back();
      fn[last].operands.push_back(endings.is_spent[block.index] ? build.Undef(fn.TypeOf(param))
                                                                : param);
      build.Keep(last);
    }
    return module_.AddFunction(std::move(fn));
  }

  // The call changes only when what it would hand back is wanted.
  ValueId Accept(Function& fn, Offer& offer) {
    if (offer.handed_back.valid()) return offer.handed_back;
    Endings& endings = *EndingsOf(offer.callee);
    if (!endings.version.valid()) endings.version = AddVersion(offer.callee, endings);
    fn[offer.call].set_function(endings.version);
    offer.handed_back = fn.AddValue(
        {.type = fn.TypeOf(offer.argument), .name = fn[offer.argument].name, .inst = offer.call});
    fn[offer.call].results.push_back(offer.handed_back);
    ++changed_;
    return offer.handed_back;
  }

  Module& module_;
  const IdMap<FuncId, IdMap<InstId, ValueList>>& written_;
  const DestructorHolders holders_;
  std::map<FuncId, std::optional<Endings>> endings_;
  int64_t changed_ = 0;
};

}  // namespace

int64_t HandBack(Module& module, const IdMap<FuncId, IdMap<InstId, ValueList>>& written) {
  const CallGraph calls(module);
  HandBacker backer(module, written);
  int64_t changed = 0;
  // A version is copied from a callee that has been improved already.
  for (FuncId id : calls.BottomUp()) {
    if (written[id].size() > 0) changed += backer.Run(id);
  }
  return changed;
}

}  // namespace reclaim

#include "reclaim/analysis/other_references.h"

#include <algorithm>
#include <map>

#include "absl/strings/str_cat.h"
#include "reclaim/analysis/retain_sites.h"
#include "reclaim/base/worklist.h"
#include "reclaim/ir/ownership.h"
#include "reclaim/ir/sites.h"

namespace reclaim {

using absl::StrCat;

// A node is a value, a result of a function, a field of a constructor, the elements of all arrays,
// or one consuming use.
class OtherReferences::Describer {
 public:
  Describer(OtherReferences& result, const Module& module, FuncId from)
      : size(result.values_.size()),
        result_(result),
        module_(module),
        calls_(module),
        keeps_(FindKeptParams(module, result.values_)),
        elements_(size++) {
    const std::vector<bool> reached = from.valid()
                                          ? ReachableFrom(calls_.callees(), {from.index})
                                          : std::vector<bool>(module.num_functions(), true);
    for (FuncId id : module.functions()) {
      if (!reached[id.index] || module[id].is_foreign()) continue;
      id_ = id;
      fn_ = &module[id];
      retains_.emplace(module, *fn_, [&](FuncId callee, ValueId param) {
        return keeps_[result_.values_(callee, param)];
      });
      for (ValueId param : fn_->params()) {
        if (from.valid() || calls_.IsPrivate(id) || id == module.main) continue;
        Start(Node(param),
              {{fn_->location, StrCat(Name(param), " comes from a caller of ", module.Describe(id),
                                      " that is not known, and may keep it")}});
      }
      for (BlockId block : fn_->blocks()) {
        for (InstId inst : (*fn_)[block].insts) Visit(inst, (*fn_)[inst]);
      }
    }
  }

  uint32_t size;

 private:
  uint32_t Node(ValueId value) const { return result_.values_(id_, value); }
  uint32_t NodeFor(char kind, uint32_t symbol, size_t position) {
    const auto [entry, added] = others_.try_emplace({kind, symbol, position}, size);
    size += added ? 1 : 0;
    return entry->second;
  }
  std::string Name(ValueId value) const {
    return (*fn_)[value].name.valid() ? module_.Describe(*fn_, value) : "it";
  }
  bool IsReference(ValueId value) const { return module_.IsReference(fn_->TypeOf(value)); }

  void Start(uint32_t node, std::vector<Note> notes) {
    result_.steps_.push_back({kNoNode, node, std::move(notes)});
  }
  void Flow(uint32_t from, uint32_t to, std::vector<Note> notes = {}) {
    result_.steps_.push_back({from, to, std::move(notes)});
  }

  // `inst` consumes `value`, which may have been given another reference on the way there.
  void Hand(ValueId value, InstId inst, uint32_t to, std::vector<Note> notes = {}) {
    if (!IsReference(value)) return;
    Flow(Node(value), to, notes);
    if (const std::optional<Note> earlier = retains_->Before(value, inst)) {
      notes.push_back(*earlier);
      Start(to, std::move(notes));
    }
  }

  uint32_t Consumer(InstId id, ValueId value) {
    result_.consumers_[id_.index].Grow(id) = size;
    Hand(value, id, size);
    return size++;
  }

  void Visit(InstId id, const Inst& inst) {
    using enum Opcode;
    for (const Edge& edge : inst.edges) {
      for (size_t i = 0; i < edge.args.size(); ++i)
        Hand(edge.args[i], id, Node((*fn_)[edge.target].params[i]));
    }
    if (const ValueId updated = UpdatedOperand(module_, inst); updated.valid())
      Consumer(id, updated);
    switch (inst.op) {
      case kRetain:
        return VisitRetain(id, inst);
      case kCall:
      case kTailCall:
        return VisitCall(id, inst);
      case kTake:
        return VisitTake(id, inst);
      case kReturn:
        for (size_t i = 0; i < inst.operands.size(); ++i)
          Hand(inst.operands[i], id, NodeFor('r', id_.index, i));
        return;
      case kConstruct:
        if (inst.has(kConstant)) Start(Node(inst.result()), {{inst.location, "it is a constant"}});
        for (size_t i = 0; i < module_[inst.ctor()].fields.size(); ++i) {
          Hand(inst.operands[i], id, NodeFor('f', inst.symbol, i),
               {{inst.location,
                 StrCat("it may be what is put into `", SiteName(module_, inst), "` here")}});
        }
        return;
      case kExtend:
      case kFill:
        return Hand(inst.operands[1], id, Node(inst.result())),
               Flow(Node(inst.operands[0]), Node(inst.result()));
      case kBox:
      case kFreeze:
        return Hand(inst.operands[0], id, Node(inst.result()));
      case kString:
        if (!module_[inst.text()].empty())
          Start(Node(inst.result()), {{inst.location, "it is a constant"}});
        return;
      case kLoad:
      case kIndex:
        return Start(
            Node(inst.result()),
            {{inst.location, StrCat("it is read from ", inst.op == kLoad ? "memory" : "an array",
                                    ", which keeps its own reference")}});
      case kApply:
      case kTailApply:
        for (uint32_t node : Results(inst))
          Start(node, {{inst.location, "it comes from a closure, which may keep it"}});
        return;
      default:
        return;
    }
  }

  std::vector<uint32_t> Results(const Inst& inst) {
    std::vector<uint32_t> nodes;
    for (ValueId result : inst.results) nodes.push_back(Node(result));
    for (size_t i = 0; IsTail(inst.op) && i < fn_->results.size(); ++i)
      nodes.push_back(NodeFor('r', id_.index, i));
    return nodes;
  }

  void VisitTake(InstId id, const Inst& take) {
    const uint32_t whole = Consumer(id, take.operands[0]);
    uint64_t mask = take.bits;
    for (size_t i = take.results.size() - std::popcount(mask); mask != 0; mask &= mask - 1, ++i) {
      Flow(whole, Node(take.results[i]),
           {{take.location,
             StrCat("it is a field of a `", SiteName(module_, take), "` that may be shared")}});
      Flow(NodeFor('f', take.symbol, std::countr_zero(mask)), Node(take.results[i]));
    }
  }

  void VisitCall(InstId id, const Inst& call) {
    const Function& callee = module_[call.function()];
    const std::string name = module_.Describe(call.function());
    const bool updates = UpdatedOperand(module_, call).valid();
    ValueId lender;
    for (size_t i = 0; i < call.operands.size(); ++i) {
      const ValueId value = call.operands[i], param = callee.params()[i];
      const Inst* box = fn_->DefinedBy(value, Opcode::kBox);
      if (!IsReference(box != nullptr ? box->operands[0] : value) ||
          callee[param].convention.updated)
        continue;
      if (callee[param].convention.borrowed) {
        if ((*fn_)[value].name.valid() && (!lender.valid() || !callee[param].convention.retained))
          lender = value;
      } else if (!callee.is_foreign()) {
        Hand(value, id, result_.values_(call.function(), param),
             {{call.location, StrCat("it is passed to ", name, " here")}});
      } else if (updates) {
        Hand(value, id, elements_,
             {{call.location, StrCat("it may be what ", name, " stores here")}});
      } else if (i > 0 && callee.results.size() == 1 && callee.results[0].unique) {
        Start(elements_, {{call.location,
                           StrCat("it may be what ", name, " stores here, perhaps many times")}});
      }
    }
    const std::vector<uint32_t> results = Results(call);
    for (size_t i = 0; i < results.size(); ++i) {
      if (!callee.is_foreign()) {
        Flow(NodeFor('r', call.symbol, i), results[i],
             {{call.location, StrCat("it is returned by ", name)}});
      } else if (!updates && !callee.results[i].unique) {
        Start(results[i],
              {{call.location, StrCat("it comes from ", name, ", and ",
                                      lender.valid() ? Name(lender) : "what it was read from",
                                      " keeps its own reference")}});
      }
    }
  }

  bool IsEmptyConstant(ValueId value) const {
    const Function* fn = fn_;
    for (int depth = 0; depth < 4; ++depth) {
      if (const Inst* retain = fn->DefinedBy(value, Opcode::kRetain)) value = retain->operands[0];
      if (const Inst* call = fn->DefinedBy(value, Opcode::kCall))
        return module_[call->function()].is_foreign() && module_[call->function()].no_copy;
      const Inst* read = fn->DefinedBy(value, Opcode::kGlobal);
      if (read == nullptr) break;
      fn = &module_[module_[read->global()].initializer];
      if (fn->is_foreign() || fn->Terminator(Function::kEntry).op != Opcode::kReturn) break;
      value = fn->Terminator(Function::kEntry).operands[0];
    }
    return false;
  }

  void VisitRetain(InstId id, const Inst& retain) {
    if (IsEmptyConstant(retain.operands[0])) return;
    const RetainSites::Move move = retains_->MoveOf(id);
    if (!move.consumer.valid()) return Start(Node(retain.result()), retains_->Why(id));
    const Inst& read = (*fn_)[(*fn_)[retain.operands[0]].inst];
    Hand(move.whole, move.consumer, Node(retain.result()),
         {{read.location, "it is part of something that may be shared"}});
    if (read.op != Opcode::kUnbox)
      Flow(read.op == Opcode::kField ? NodeFor('f', read.symbol, read.bits) : elements_,
           Node(retain.result()));
  }

  OtherReferences& result_;
  const Module& module_;
  const CallGraph calls_;
  const std::vector<bool> keeps_;
  const uint32_t elements_;
  std::map<std::tuple<char, uint32_t, size_t>, uint32_t> others_;
  FuncId id_;
  const Function* fn_ = nullptr;
  std::optional<RetainSites> retains_;
};

OtherReferences::OtherReferences(const Module& module, FuncId from)
    : values_(module), consumers_(module.num_functions()) {
  const uint32_t size = Describer(*this, module, from).size;
  reached_by_.resize(size, kNoNode);
  Worklist work(size);
  std::vector<Arc> arcs;
  for (uint32_t i = 0; i < steps_.size(); ++i) {
    if (steps_[i].from != kNoNode) arcs.push_back({steps_[i].from, i});
    if (steps_[i].from == kNoNode && work.Add(steps_[i].to)) reached_by_[steps_[i].to] = i;
  }
  const Digraph steps_from(size, arcs);
  while (!work.done()) {
    for (uint32_t step : steps_from[work.Take()]) {
      if (work.Add(steps_[step].to)) reached_by_[steps_[step].to] = step;
    }
  }
}

std::optional<std::vector<Note>> OtherReferences::Of(FuncId function, InstId consumer) const {
  constexpr size_t kMaxSteps = 200;
  const IdMap<InstId, std::optional<uint32_t>>& nodes = consumers_[function.index];
  if (!nodes.covers(consumer) || !nodes[consumer] || reached_by_[*nodes[consumer]] == kNoNode)
    return std::nullopt;
  std::vector<Note> notes;
  uint32_t node = *nodes[consumer];
  for (size_t count = 0; node != kNoNode && count < kMaxSteps; ++count) {
    const Step& step = steps_[reached_by_[node]];
    notes.insert(notes.end(), step.notes.begin(), step.notes.end());
    node = step.from;
  }
  return notes;
}

}  // namespace reclaim

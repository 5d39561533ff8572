#include "reclaim/analysis/other_references.h"

#include <map>

#include "absl/strings/str_cat.h"
#include "reclaim/analysis/function_analyses.h"
#include "reclaim/analysis/retain_sites.h"
#include "reclaim/ir/sites.h"
#include "reclaim/ir/views.h"

namespace reclaim {

using absl::StrCat;
using Kind = FlowMove::Kind;

// Sharing follows the moves that hand a reference over. Besides the nodes of value flow, there is
// one for each field of a constructor, one for the elements of all arrays, and one for each
// consumer.
class OtherReferences::Describer {
 public:
  Describer(OtherReferences& result, const Module& module)
      : result_(result),
        module_(module),
        flow_(module),
        keeps_(FindKeptParams(flow_)),
        size_(flow_.graph().size()),
        elements_(size_++) {}

  void Run(FuncId from) && {
    sees_all_ = !from.valid();
    const CallGraph calls(module_);
    const std::vector<bool> reached = from.valid()
                                          ? ReachableFrom(calls.callees(), {from.index})
                                          : std::vector<bool>(module_.num_functions(), true);
    for (FuncId id : module_.functions()) {
      if (!reached[id.index] || module_[id].is_foreign()) continue;
      id_ = id;
      fn_ = &module_[id];
      analyses_.emplace(*fn_);
      retains_.emplace(module_, *fn_, [&](FuncId callee, ValueId param) {
        return keeps_[flow_.Node(callee, param)];
      });
      for (ValueId param : fn_->params()) {
        if (from.valid() || calls.IsPrivate(id) || id == module_.main) continue;
        Start(
            Node(param),
            {{{fn_->location, StrCat(Name(param), " comes from a caller of ", module_.Describe(id),
                                     " that is not known, and may keep it")}}});
      }
      for (const FlowMove& move : flow_.MovesIn(id)) {
        if (const Inst* inst = flow_.InstOf(move)) Follow(move, *inst);
      }
      fn_->ForEachInst([&](const Inst& inst) {
        if (inst.op == Opcode::kConstruct && inst.has(kConstant))
          Start(Node(inst.result()), {{{inst.location, "it is a constant"}}});
      });
    }
    result_.shared_ = {size_, steps_};
    std::erase_if(steps_, [&](const FlowMarks::Step& step) {
      return result_.reasons_[step.move].enters_loop;
    });
    result_.shared_anew_ = {size_, std::move(steps_)};
  }

 private:
  uint32_t Node(ValueId value) const { return flow_.Node(id_, value); }
  // Unlike a label of value flow, this tells constructors apart under fixed layouts too.
  uint32_t FieldNode(CtorId ctor, size_t position) {
    const auto [entry, added] = fields_.try_emplace({ctor, position}, size_);
    size_ += added ? 1 : 0;
    return entry->second;
  }
  std::string Name(ValueId value) const { return retains_->NameOf(value, "it"); }

  void Start(uint32_t node, Reason reason) { Flow(kNoNode, node, std::move(reason)); }
  void Flow(uint32_t from, uint32_t to, Reason reason = {}) {
    steps_.push_back({from, to, static_cast<uint32_t>(result_.reasons_.size())});
    result_.reasons_.push_back(std::move(reason));
  }
  // `inst` consumes `value`, which may have been given another reference on the way there.
  void Hand(ValueId value, InstId inst, uint32_t to, Reason reason = {}) {
    Flow(Node(value), to, reason);
    if (const std::optional<Note> earlier = retains_->Before(value, inst)) {
      reason.notes.push_back(*earlier);
      Start(to, {.notes = std::move(reason.notes), .enters_loop = reason.enters_loop});
    }
  }
  void Hand(const FlowMove& move, uint32_t to, Reason reason = {}) {
    Hand(flow_.OperandOf(move), InstId(move.site.instruction), to, std::move(reason));
  }
  uint32_t Consumer(const FlowMove& move) {
    result_.consumers_[id_.index].Grow(InstId(move.site.instruction)) = size_;
    Hand(move, size_);
    return size_++;
  }

  void Follow(const FlowMove& move, const Inst& inst) {
    using enum Opcode;
    const ValueId operand = flow_.OperandOf(move);
    if (move.kind == Kind::kReturn) return Hand(move, move.to);
    if (move.kind == Kind::kJump) {
      const uint32_t target = (*fn_)[flow_.Local(move, move.to)].block.index;
      return Hand(move, move.to,
                  {.enters_loop = analyses_->loops().IsHeader(target) &&
                                  !analyses_->flow().IsBackEdge(inst.block.index, target)});
    }
    if (IsCall(inst.op)) return FollowCall(move, inst);
    if (operand.valid() && move.site.operand == 0 && operand == UpdatedOperand(module_, inst))
      Consumer(move);
    switch (inst.op) {
      case kRetain:
        return FollowRetain(InstId(move.site.instruction), inst);
      case kTake:
        if (operand.valid()) FollowTake(move, inst);
        return;
      case kConstruct:
        if (move.kind == Kind::kPut)
          Hand(move, FieldNode(inst.ctor(), move.site.operand),
               {{{inst.location,
                  StrCat("it may be what is put into `", SiteName(module_, inst), "` here")}},
                true});
        return;
      case kUnbox:
        if (move.kind == Kind::kCopy && inst.has(kMoving)) Hand(move, move.to);
        return;
      case kExtend:
      case kFill:
      case kBox:
      case kFreeze:
        if (move.kind == Kind::kCopy) Hand(move, move.to);
        return;
      case kString:
        if (!module_[inst.text()].empty())
          Start(move.to, {.notes = {{inst.location, "it is a constant"}}, .is_literal = true});
        return;
      case kCatch:
        return Start(move.to,
                     {{{inst.location, "it is caught, and whoever raised it may keep it"}}});
      case kWrite:
      case kSet:
      case kStore:
        if (move.kind == Kind::kPut && move.from != kNoNode && operand.valid())
          Hand(move, elements_, {{{inst.location, "it may be what is stored here"}}, true});
        return;
      case kBlit:
        if (move.kind == Kind::kPut && move.from != kNoNode)
          Start(elements_,
                {{{inst.location, "it may be one of the elements that are copied here"}}, true});
        return;
      default:
        break;
    }
    if (move.kind != Kind::kGet || move.to == kNoNode) return;
    if (IsApply(inst.op))
      Start(move.to, {{{inst.location, "it comes from a closure, which may keep it"}}});
    if (!ReadsCell(inst.op) && inst.op != kIndex) return;
    // A part of the program does not show all that is stored in memory.
    if ((sees_all_ || inst.op == kIndex) && retains_->IsMovedOut(InstId(move.site.instruction))) {
      if (inst.op == kGet) Flow(FieldNode(inst.ctor(), AsField(inst).position), move.to);
      return Flow(elements_, move.to);
    }
    Reason reason{{{inst.location,
                    StrCat("it is read from ",
                           inst.op == kLoad || (inst.op == kGet &&
                                                module_[module_[inst.ctor()].written_as] == "block")
                               ? "memory"
                           : inst.op == kGet ? "a mutable field"
                                             : retains_->NameOf(inst.operands[0], "an array"),
                           ", which keeps its own reference")}}};
    if (const FlowMove* capture = ReadsCell(inst.op) ? CaptureOf(move.from) : nullptr) {
      const Function& maker = module_[ValueFlow::FunctionOf(*capture)];
      const ValueId variable = flow_.OperandOf(*capture);
      reason.notes.push_back(
          {flow_.InstOf(*capture)->location,
           StrCat(maker[variable].name.valid() ? module_.Describe(maker, variable) : "it",
                  " stays in memory because this closure captures it")});
    }
    Start(move.to, std::move(reason));
  }

  const FlowMove* CaptureOf(uint32_t pointer) {
    if (!classes_) {
      classes_.emplace(flow_.graph());
      for (const FlowMove& move : flow_.graph().moves()) {
        if (flow_.OperandOf(move).valid() && MakesClosure(module_, *flow_.InstOf(move)))
          captures_.emplace(classes_->ClassOf(move.from), &move);
      }
    }
    const auto found = captures_.find(classes_->ClassOf(pointer));
    return found == captures_.end() ? nullptr : found->second;
  }

  void FollowTake(const FlowMove& move, const Inst& take) {
    const uint32_t whole = Consumer(move);
    AsTake(take).ForEachField([&](uint32_t position, ValueId field) {
      Flow(whole, Node(field),
           {{{take.location,
              StrCat("it is a field of a `", SiteName(module_, take), "` that may be shared")}}});
      Flow(FieldNode(take.ctor(), position), Node(field));
    });
  }

  bool IsBoxedScalar(ValueId value) const {
    const Inst* box = fn_->DefinedBy(value, Opcode::kBox);
    return box != nullptr && !module_.IsReference(fn_->TypeOf(box->operands[0]));
  }

  // The operand that a foreign result was most likely read from.
  std::string LenderOf(const Inst& call) const {
    const Function& callee = module_[call.function()];
    ValueId lender;
    for (size_t i = 0; i < call.operands.size(); ++i) {
      const ValueId value = call.operands[i];
      const Convention& how = callee[callee.params()[i]].convention;
      if (how.borrowed && module_.IsReference(fn_->TypeOf(value)) && !IsBoxedScalar(value) &&
          !retains_->NameOf(value, "").empty() && (!lender.valid() || !how.retained))
        lender = value;
    }
    return lender.valid() ? Name(lender) : "what it was read from";
  }

  void FollowCall(const FlowMove& move, const Inst& call) {
    const Function& callee = module_[call.function()];
    const std::string name = module_.Describe(call.function());
    const ValueId updated = UpdatedOperand(module_, call);
    const bool gives_new = callee.results.size() == 1 && callee.results[0].unique;
    if (move.kind == Kind::kResult)
      return Flow(move.from, move.to, {{{call.location, StrCat("it is returned by ", name)}}});
    if (move.kind == Kind::kArrive && !IsTail(call.op) && callee.vacated_by.valid() &&
        !callee.writes_place() && callee.results[0].borrowed_from < 0 &&
        retains_->IsMovedOut(InstId(move.site.instruction))) {
      // With an index out of range, it is one of the arguments before the array.
      for (size_t i = 0; i + 2 < call.operands.size(); ++i) {
        if (!sees_all_ && !IsEmptyConstant(call.operands[i]))
          Start(move.to,
                {{{call.location, StrCat("it may be the default that ", name, " gives")}}, true});
      }
      return Flow(elements_, move.to);
    }
    if (move.kind == Kind::kArrive && !updated.valid() && !gives_new)
      return Start(move.to,
                   {{{call.location, StrCat("it comes from ", name, ", and ", LenderOf(call),
                                            " keeps its own reference")}}});
    const Value* param = flow_.ParameterOf(move);
    if (param == nullptr || param->convention.borrowed) return;
    if (param->convention.updated) {
      if (flow_.OperandOf(move) == updated) Consumer(move);
    } else if (IsBoxedScalar(flow_.OperandOf(move))) {
      return;
    } else if (move.kind == Kind::kArgument) {
      Hand(move, move.to, {{{call.location, StrCat("it is passed to ", name, " here")}}});
    } else if (updated.valid()) {
      Hand(move, elements_,
           {{{call.location, StrCat("it may be what ", name, " stores here")}}, true});
    } else if (move.site.operand > 0 && gives_new) {
      Start(elements_,
            {{{call.location, StrCat("it may be what ", name, " stores here, perhaps many times")}},
             true});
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

  void FollowRetain(InstId id, const Inst& retain) {
    if (IsEmptyConstant(retain.operands[0])) return;
    const RetainSites::Move move = retains_->MoveOf(id);
    if (!move.consumer.valid()) return Start(Node(retain.result()), {retains_->Why(id)});
    const Inst& read = (*fn_)[(*fn_)[retain.operands[0]].inst];
    Hand(move.whole, move.consumer, Node(retain.result()),
         {{{read.location, "it is part of something that may be shared"}}});
    if (read.op == Opcode::kGet)
      Flow(FieldNode(read.ctor(), AsField(read).position), Node(retain.result()));
    if (read.op != Opcode::kUnbox)
      Flow(read.op == Opcode::kField ? FieldNode(read.ctor(), AsField(read).position) : elements_,
           Node(retain.result()));
  }

  OtherReferences& result_;
  const Module& module_;
  const ValueFlow flow_;
  const std::vector<bool> keeps_;
  uint32_t size_;
  const uint32_t elements_;
  std::map<std::pair<CtorId, size_t>, uint32_t> fields_;
  std::vector<FlowMarks::Step> steps_;
  FuncId id_;
  const Function* fn_ = nullptr;
  std::optional<RetainSites> retains_;
  std::optional<FunctionAnalyses> analyses_;
  bool sees_all_ = false;
  std::optional<FlowClasses> classes_;
  // By class of pointers: a closure that captures one.
  std::map<uint32_t, const FlowMove*> captures_;
};

OtherReferences::OtherReferences(const Module& module, FuncId from)
    : consumers_(module.num_functions()) {
  Describer(*this, module).Run(from);
}

std::vector<FlowMarks::Step> OtherReferences::Chain(FuncId function, InstId consumer) const {
  // Nobody reads a longer reason, and N of them would take N² steps.
  constexpr size_t kMaxSteps = 200;
  const IdMap<InstId, std::optional<uint32_t>>& nodes = consumers_[function.index];
  if (!nodes.covers(consumer) || !nodes[consumer] || !shared_.Has(*nodes[consumer])) return {};
  return shared_.Why(*nodes[consumer], kMaxSteps);
}

std::optional<std::vector<Note>> OtherReferences::Of(FuncId function, InstId consumer) const {
  const std::vector<FlowMarks::Step> chain = Chain(function, consumer);
  if (chain.empty()) return std::nullopt;
  std::vector<Note> notes;
  for (const FlowMarks::Step& step : chain)
    notes.insert(notes.end(), reasons_[step.move].notes.begin(), reasons_[step.move].notes.end());
  return notes;
}

bool OtherReferences::IsGuess(FuncId function, InstId consumer) const {
  const std::vector<FlowMarks::Step> chain = Chain(function, consumer);
  return !chain.empty() && reasons_[chain.back().move].is_guess;
}

uint32_t OtherReferences::LoopsSpared(FuncId function, InstId consumer) const {
  const std::vector<FlowMarks::Step> chain = Chain(function, consumer);
  if (chain.empty()) return 0;
  if (reasons_[chain.back().move].is_literal) return UINT32_MAX;
  return shared_anew_.Has(*consumers_[function.index][consumer]) ? 0 : 1;
}

}  // namespace reclaim

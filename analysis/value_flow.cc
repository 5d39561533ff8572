#include "reclaim/analysis/value_flow.h"

#include "reclaim/ir/views.h"

namespace reclaim {
namespace {

using Kind = FlowMove::Kind;

// What will be stored in the field that an unfinished value has open.
constexpr uint32_t kOpenField = FlowMove::Element(1);

// A runtime that fixes the layouts lets a cell be read as another of the same tag and shape.
IdMap<CtorId, uint32_t> NumberFields(const Module& module) {
  size_t most = 0;
  for (CtorId ctor : module.ctors()) most = std::max(most, module[ctor].fields.size());
  IdMap<CtorId, uint32_t> first_field(module.num_ctors());
  uint32_t count = 0;
  for (CtorId ctor : module.ctors()) {
    first_field[ctor] = module.target.fixed_layouts ? module[ctor].tag * most : count;
    count += module[ctor].fields.size();
  }
  return first_field;
}

// Which types are followed, and the label of each field.
struct Vocabulary {
  Vocabulary(const Module& module, absl::FunctionRef<bool(TypeId)> follows, const ValueFlow& labels,
             uint32_t& exception_node)
      : followed(module.num_types()), flow(labels), exception(exception_node) {
    for (TypeId type : module.types()) followed[type] = follows(type);
  }
  uint32_t Field(CtorId ctor, size_t position) const { return flow.FieldLabel(ctor, position); }

  IdMap<TypeId, bool> followed;
  const ValueFlow& flow;
  uint32_t& exception;
};

class FunctionDescriber {
 public:
  FunctionDescriber(const Module& module, const ValueNumbering& values, const Vocabulary& words,
                    FuncId id, MoveGraph& graph)
      : module_(module), values_(values), words_(words), id_(id), fn_(module[id]), graph_(graph) {}

  void Run(bool is_initializer) && {
    DescribeSignature(is_initializer);
    for (BlockId block : fn_.blocks()) {
      for (InstId id : fn_[block].insts) {
        instruction_ = id.index;
        Describe(fn_[id]);
      }
    }
  }

 private:
  uint32_t Node(FuncId id, ValueId value) const {
    return words_.followed[module_[id].TypeOf(value)] ? values_(id, value) : kNoNode;
  }
  uint32_t Node(ValueId value) const { return Node(id_, value); }
  uint32_t ResultNode(FuncId id, size_t position) const {
    return words_.followed[module_[id].results[position].type]
               ? graph_.ResultNode(id.index, position)
               : kNoNode;
  }
  uint32_t NewNode(TypeId type) { return words_.followed[type] ? graph_.AddNode() : kNoNode; }
  uint32_t ExceptionNode() {
    if (words_.exception == kNoNode) words_.exception = NewNode(kAnyType);
    return words_.exception;
  }
  // A tail call gives the results of its own function.
  size_t NumGiven(const Inst& inst) const {
    return IsTail(inst.op) ? fn_.results.size() : inst.results.size();
  }
  uint32_t Given(const Inst& inst, size_t position) const {
    return IsTail(inst.op) ? ResultNode(id_, position) : Node(inst.results[position]);
  }
  uint32_t Computed(const Inst& inst) const {
    return inst.results.size() == 1 ? Node(inst.result()) : kNoNode;
  }

  void Add(Kind kind, uint32_t from, uint32_t to, uint32_t label = 0) {
    graph_.Add({kind, from, to, label, {id_.index, instruction_}});
  }
  // The one move of an operand.
  void Send(const Inst& inst, size_t position, Kind kind, uint32_t to, uint32_t label = 0) {
    const uint32_t from = Node(inst.operands[position]);
    graph_.Add(
        {kind,
         from,
         to,
         label,
         {id_.index, instruction_, from == kNoNode ? kNoNode : static_cast<uint32_t>(position)}});
  }
  void Use(const Inst& inst, size_t first, size_t spared_at_end = 0) {
    for (size_t i = first; i + spared_at_end < inst.operands.size(); ++i)
      Send(inst, i, Kind::kUse, Computed(inst));
  }

  static Kind ForeignKind(const Convention& how) {
    return how.borrowed && !how.retained && !how.observed ? Kind::kLend : Kind::kLeak;
  }

  void DescribeSignature(bool is_initializer) {
    const bool is_open = fn_.linkage == Linkage::kExported || id_ == module_.main;
    for (ValueId param : fn_.params()) {
      if (fn_.is_foreign()) Add(ForeignKind(fn_[param].convention), Node(param), kNoNode);
      if (is_open) Add(Kind::kArrive, kNoNode, Node(param));
    }
    for (size_t i = 0; i < fn_.results.size(); ++i) {
      if (fn_.is_foreign()) Add(Kind::kArrive, kNoNode, ResultNode(id_, i));
      if (is_open) Add(Kind::kLeak, ResultNode(id_, i), kNoNode);
      if (is_initializer) Add(Kind::kHold, ResultNode(id_, i), NewNode(fn_.results[i].type));
    }
  }

  void Describe(const Inst& inst) {
    using enum Opcode;
    for (uint32_t slot = 0; slot < inst.edges.size(); ++slot) {
      const Edge& edge = inst.edges[slot];
      for (size_t i = 0; i < edge.args.size(); ++i)
        graph_.Add({Kind::kJump,
                    Node(edge.args[i]),
                    Node(fn_[edge.target].params[i]),
                    0,
                    {id_.index, instruction_, slot}});
    }
    if (IsCall(inst.op)) return DescribeCall(inst);
    if (IsApply(inst.op)) return DescribeApply(inst);
    if (IsView(inst.op)) return DescribeCopy(inst);
    switch (inst.op) {
      case kReturn:
        for (size_t i = 0; i < inst.operands.size(); ++i)
          Send(inst, i, Kind::kReturn, ResultNode(id_, i));
        return;
      case kClosure:
        return DescribeClosure(inst);
      case kString:
        return Add(Kind::kShare, NewNode(kStrType), Computed(inst));
      case kGlobal:
        return Add(Kind::kShare, ResultNode(module_[inst.global()].initializer, 0), Computed(inst));
      case kOuter:
        return Add(Kind::kShare, Node(AsOuter(inst).function, AsOuter(inst).value), Computed(inst));
      case kRaise:
        return Send(inst, 0, Kind::kShare, ExceptionNode());
      case kCatch:
        return Add(Kind::kShare, ExceptionNode(), Computed(inst));
      case kPtrAdd:
      case kRetain:
      case kMakeUnique:
      case kResize:
      case kFreeze:
        return DescribeCopy(inst);
      case kBox:
      case kUnbox:
        return DescribeBox(inst);
      case kExtend:
      case kFill:
        return DescribeHole(inst);
      default:
        return DescribeAccess(inst);
    }
  }

  void DescribeCopy(const Inst& inst, size_t spared_at_end = 0) {
    Send(inst, 0, Kind::kCopy, Computed(inst));
    Use(inst, 1, spared_at_end);
  }

  // A reference is its own box.
  void DescribeBox(const Inst& inst) {
    const bool boxes = inst.op == Opcode::kBox;
    if (module_.IsReference(fn_.TypeOf(boxes ? inst.operands[0] : inst.result())))
      return DescribeCopy(inst);
    Send(inst, 0, boxes ? Kind::kPut : Kind::kGet, Computed(inst), FlowMove::Element());
  }

  void DescribeAccess(const Inst& inst) {
    using enum Opcode;
    const size_t last = inst.operands.size() - 1;
    switch (inst.op) {
      case kConstruct: {
        const size_t fields = module_[inst.ctor()].fields.size();
        for (size_t i = 0; i < fields; ++i)
          Send(inst, i, Kind::kPut, Computed(inst), words_.Field(inst.ctor(), i));
        return Use(inst, fields);
      }
      case kField:
      case kGet:
        return Send(inst, 0, Kind::kGet, Computed(inst),
                    words_.Field(inst.ctor(), AsField(inst).position));
      case kSet:
        Use(inst, 0, 1);
        return Send(inst, 1, Kind::kPut, Node(inst.operands[0]),
                    words_.Field(inst.ctor(), AsField(inst).position));
      case kTake:
        Use(inst, 0);
        return AsTake(inst).ForEachField([&](uint32_t position, ValueId field) {
          Add(Kind::kGet, Node(inst.operands[0]), Node(field), words_.Field(inst.ctor(), position));
        });
      case kLoad:
      case kIndex:
        Send(inst, 0, Kind::kGet, Computed(inst), FlowMove::Element());
        return Use(inst, 1);
      case kStore:
      case kWrite:
        Use(inst, 0, 1);
        return Send(inst, last, Kind::kPut, Node(inst.operands[0]), FlowMove::Element());
      case kUpdate:
        DescribeCopy(inst, 1);
        return Send(inst, last, Kind::kPut, Computed(inst), FlowMove::Element());
      case kPaste:
      case kBlit: {
        inst.op == kPaste ? DescribeCopy(inst) : Use(inst, 0);
        const uint32_t element = NewNode(module_[fn_.TypeOf(inst.operands[0])].element);
        Add(Kind::kGet, Node(inst.operands[last]), element, FlowMove::Element());
        return Add(Kind::kPut, element, Node(inst.operands[0]), FlowMove::Element());
      }
      default:
        return Use(inst, 0);
    }
  }

  // An unfinished value stands for any of its cells, and what fills it may be all of it.
  void DescribeHole(const Inst& inst) {
    const uint32_t hole = Node(inst.operands[0]), cell = Node(inst.operands[1]);
    Send(inst, 0, Kind::kCopy, Computed(inst));
    Send(inst, 1, Kind::kCopy, Computed(inst));
    Add(Kind::kPut, cell, hole, kOpenField);
    if (inst.op != Opcode::kExtend) return;
    const uint32_t later = NewNode(fn_.TypeOf(inst.operands[1]));
    Add(Kind::kGet, Computed(inst), later, kOpenField);
    Add(Kind::kPut, later, cell, words_.Field(inst.ctor(), AsField(inst).position));
  }

  void DescribeCall(const Inst& inst) {
    const Function& callee = module_[inst.function()];
    if (!callee.is_foreign()) {
      const uint32_t call = graph_.AddCall();
      for (size_t i = 0; i < inst.operands.size(); ++i)
        Send(inst, i, Kind::kArgument, Node(inst.function(), callee.params()[i]), call);
      for (size_t i = 0; i < NumGiven(inst); ++i)
        Add(Kind::kResult, ResultNode(inst.function(), i), Given(inst, i), call);
      return;
    }
    // Apart for each call, or all that is ever passed to one primitive would be one class.
    for (size_t i = 0; i < inst.operands.size(); ++i)
      Send(inst, i, ForeignKind(callee[callee.params()[i]].convention), Computed(inst));
    for (size_t i = 0; i < NumGiven(inst); ++i) {
      if (const int lender = callee.results[i].borrowed_from; lender >= 0)
        Add(Kind::kCopy, Node(inst.operands[lender]), Given(inst, i));
      Add(Kind::kArrive, kNoNode, Given(inst, i));
    }
  }

  // A closure of type `any` takes its arguments one at a time, and gives a closure until the last.
  void DescribeClosure(const Inst& inst) {
    const FuncId code = inst.function();
    const ValueList& params = module_[code].params();
    const bool is_curried = fn_.TypeOf(inst.result()) == kAnyType;
    uint32_t closure = Computed(inst);
    Add(Kind::kCode, kNoNode, closure, code.index);
    for (size_t i = 0; i < inst.operands.size(); ++i) {
      Send(inst, i, Kind::kHold, closure);
      Add(Kind::kShare, Node(inst.operands[i]), Node(code, params[i]));
    }
    for (size_t i = inst.operands.size(); i < params.size(); ++i) {
      Add(Kind::kGet, closure, Node(code, params[i]),
          FlowMove::Argument(is_curried ? 0 : i - inst.operands.size()));
      if (!is_curried || i + 1 == params.size()) continue;
      const uint32_t rest = NewNode(kAnyType);
      Add(Kind::kCode, kNoNode, rest, code.index);
      Add(Kind::kPut, rest, std::exchange(closure, rest), FlowMove::Result(0));
    }
    for (uint32_t i = 0; i < module_[code].results.size(); ++i)
      Add(Kind::kPut, ResultNode(code, i), closure, FlowMove::Result(i));
  }

  void DescribeApply(const Inst& inst) {
    const bool is_curried = fn_.TypeOf(inst.operands[0]) == kAnyType;
    uint32_t closure = Node(inst.operands[0]);
    Send(inst, 0, Kind::kUse, kNoNode);
    for (uint32_t i = 1; i < inst.operands.size(); ++i) {
      Send(inst, i, Kind::kPut, closure, FlowMove::Argument(is_curried ? 0 : i - 1));
      if (!is_curried || i + 1 == inst.operands.size()) continue;
      const uint32_t rest = NewNode(kAnyType);
      Add(Kind::kGet, std::exchange(closure, rest), rest, FlowMove::Result(0));
    }
    for (uint32_t i = 0; i < NumGiven(inst); ++i)
      Add(Kind::kGet, closure, Given(inst, i), FlowMove::Result(i));
  }

  const Module& module_;
  const ValueNumbering& values_;
  const Vocabulary& words_;
  const FuncId id_;
  const Function& fn_;
  MoveGraph& graph_;
  uint32_t instruction_ = kNoNode;
};

struct ModuleProgram {
  size_t NumValues() const { return values.size(); }
  size_t NumFunctions() const { return module.num_functions(); }
  size_t NumResults(uint32_t function) const { return module[FuncId(function)].results.size(); }
  absl::InlinedVector<uint32_t, 8> Parameters(uint32_t function) const {
    absl::InlinedVector<uint32_t, 8> nodes;
    for (ValueId param : module[FuncId(function)].params())
      nodes.push_back(values(FuncId(function), param));
    return nodes;
  }
  void Describe(MoveGraph& graph) const {
    IdMap<FuncId, bool> is_initializer(module.num_functions());
    for (GlobalId id : module.globals()) is_initializer[module[id].initializer] = true;
    graph.Reserve(size_t{2} * values.size());
    for (FuncId id : module.functions()) {
      first_move.push_back(graph.moves().size());
      FunctionDescriber(module, values, words, id, graph).Run(is_initializer[id]);
    }
    first_move.push_back(graph.moves().size());
  }

  const Module& module;
  const ValueNumbering& values;
  Vocabulary words;
  std::vector<uint32_t>& first_move;
};

}  // namespace

ValueFlow::ValueFlow(const Module& module)
    : ValueFlow(module, [&](TypeId type) { return module.IsReference(type); }) {}

ValueFlow::ValueFlow(const Module& module, absl::FunctionRef<bool(TypeId)> followed)
    : module_(module),
      values_(module),
      first_field_(NumberFields(module)),
      graph_(ModuleProgram{
          module, values_, {module, followed, *this, exception_node_}, first_move_}) {}

const Value* ValueFlow::ParameterOf(const FlowMove& move) const {
  const Inst* call = InstOf(move);
  if (call == nullptr || !IsCall(call->op) || move.site.operand == kNoNode) return nullptr;
  const Function& callee = module_[call->function()];
  return &callee[callee.params()[move.site.operand]];
}

}  // namespace reclaim

#include "reclaim/analysis/internal/inferred_types.h"

#include <map>

#include "reclaim/analysis/call_graph.h"
#include "reclaim/analysis/effects.h"
#include "reclaim/analysis/internal/holdings.h"
#include "reclaim/analysis/internal/scheme_nodes.h"
#include "reclaim/ir/scheme.h"
#include "reclaim/ir/views.h"

namespace reclaim {
namespace {

using Kind = FlowMove::Kind;

// Each use of a function costs as much as this.
constexpr size_t kMaxGenerics = 300;

FuncId Used(const Module& module, const Inst& inst) {
  if (inst.op == Opcode::kGlobal) return module[inst.global()].initializer;
  return Info(inst.op).immediate == Immediate::kFunction ? inst.function() : FuncId();
}

Digraph UseGraph(const Module& module) {
  std::vector<Arc> arcs;
  for (FuncId id : module.functions()) {
    module[id].ForEachInst([&](const Inst& inst) {
      if (const FuncId used = Used(module, inst); used.valid())
        arcs.push_back({id.index, used.index});
    });
  }
  return {module.num_functions(), arcs};
}

}  // namespace

bool IsPlaceholder(const Module& module, const Function& function, const Inst& inst) {
  if (!module.target.placeholders) return false;
  if (inst.op == Opcode::kConstruct) return module.IsEnum(module[inst.ctor()].type);
  const Inst* boxed =
      inst.op == Opcode::kBox ? function.DefinedBy(inst.operands[0], Opcode::kConst) : nullptr;
  return inst.op == Opcode::kUndef || (boxed != nullptr && AsConst(*boxed).bits == 0 &&
                                       function.TypeOf(boxed->result()) == kU32Type);
}

TypeId DataOperatedOn(const Module& module, const Inst& inst) {
  if (inst.op == Opcode::kConstruct || inst.op == Opcode::kField || inst.op == Opcode::kGet ||
      inst.op == Opcode::kSet)
    return module[inst.ctor()].type;
  if (inst.op != Opcode::kMatch || inst.edges[0].key == Edge::kElse) return {};
  return module[CtorId(inst.edges[0].key)].type;
}

// Works through the groups of functions that use each other, those that are used first.
class InferredTypes::Inference {
 public:
  Inference(InferredTypes& result, bool is_polymorphic, Remarks* remarks)
      : result_(result),
        module_(result.module_),
        flow_(result.flow_),
        types_(result.types_),
        calls_(module_),
        is_polymorphic_(is_polymorphic),
        remarks_(remarks),
        is_single_(module_.num_functions()),
        schemes_(module_.num_functions()) {}

  void Run() && {
    // A second evaluation of these could be seen.
    const Effects effects(module_);
    const std::vector<bool> is_mutable = MayHold(module_, [&](TypeId type) {
      return module_.Is(type, TypeKind::kPointer) || module_.HasIdentity(type);
    });
    for (GlobalId id : module_.globals()) {
      const Global& global = module_[id];
      is_single_[global.initializer] |= !global.lazy || is_mutable[global.type.index] ||
                                        (effects.Of(global.initializer) & ~kDiverges) != 0;
    }
    for (FuncId id : module_.functions()) {
      if (module_[id].scheme.valid()) schemes_[id] = SchemeOf(module_, module_[id]);
    }
    if (flow_.exception_node() != kNoNode)
      types_.Learn(flow_.exception_node(), {.is_shared = true});
    for (uint32_t group = 0; group < result_.groups_.size(); ++group) Infer(group);
  }

 private:
  void Infer(uint32_t group) {
    const absl::Span<const uint32_t> members = result_.groups_.Members(group);
    if (module_[FuncId(members[0])].is_foreign()) {
      // A global or a closure meets C through these nodes, and a call does not.
      for (const FlowMove& move : flow_.MovesIn(FuncId(members[0])))
        Follow(move, move.from, move.to);
      return;
    }
    std::vector<uint32_t> interface;
    bool is_single = !is_polymorphic_;
    for (uint32_t member : members) {
      id_ = FuncId(member);
      const Function& fn = module_[id_];
      FollowMoves();
      for (BlockId block : fn.blocks()) {
        for (ValueId param : fn[block].params) Declare(Node(param), fn.TypeOf(param));
        for (InstId inst : fn[block].insts) Describe(inst);
      }
      const auto publish = [&](uint32_t node, TypeId type) {
        if (!module_.IsReference(type)) return;
        Declare(interface.emplace_back(node), type);
        // The type of a closure or of a global names the types that it was declared with.
        if (type != kAnyType && !calls_.IsPrivate(id_)) types_.Learn(node, {.is_pinned = true});
      };
      for (ValueId param : fn.params()) publish(Node(param), fn.TypeOf(param));
      for (size_t i = 0; i < fn.results.size(); ++i)
        publish(flow_.ResultNode(id_, i), fn.results[i].type);
      is_single |= is_single_[id_];
    }
    if (!types_.Generalize(interface, is_single ? 0 : kMaxGenerics, result_.generics_[group]) &&
        !is_single)
      SayLimit(remarks_, module_[id_].location, module_.Describe(id_), " reaches more than ",
               kMaxGenerics, " kinds of value, so all its callers must agree on what is unboxed");
  }

  uint32_t Node(ValueId value) const { return flow_.Node(id_, value); }

  // A node of the function that `inst` uses stands for its copy.
  uint32_t NodeAt(InstId inst, uint32_t node) {
    if (node == kNoNode || types_.PositionOf(node) == kNoNode) return node;
    return types_.InCopy(result_.node_at_.at({id_, inst}), node);
  }

  void FollowMoves() {
    const Function& fn = module_[id_];
    const Components& groups = result_.groups_;
    for (BlockId block : fn.blocks()) {
      for (InstId inst : fn[block].insts) {
        const FuncId used = Used(module_, fn[inst]);
        if (used.valid() && !module_[used].is_foreign() &&
            groups.Of(used.index) != groups.Of(id_.index))
          result_.node_at_[{id_, inst}] =
              types_.Instantiate(result_.generics_[groups.Of(used.index)]);
      }
    }
    for (const FlowMove& move : flow_.MovesIn(id_)) {
      const Inst* inst = flow_.InstOf(move);
      if (inst != nullptr && IsCall(inst->op) && schemes_[inst->function()]) continue;
      const InstId at(move.site.instruction);
      Follow(move, NodeAt(at, move.from), NodeAt(at, move.to));
    }
  }

  void Follow(const FlowMove& move, uint32_t from, uint32_t to) {
    if (move.kind == Kind::kArrive) return types_.Learn(to, {.is_exposed = true});
    if (move.kind == Kind::kLend || move.kind == Kind::kLeak)
      return types_.Learn(from, {.is_exposed = true});
    if (move.kind == Kind::kCode) return types_.Learn(to, {.is_object = true});
    if (from == kNoNode || to == kNoNode) return;
    if (move.is_identity()) return types_.Unify(from, to);
    if (move.kind != Kind::kPut && move.kind != Kind::kGet) return;
    if (move.kind == Kind::kPut) std::swap(from, to);
    types_.Learn(from, {.is_object = true});
    types_.Unify(to, types_.PartOf(from, move.label));
  }

  // The place of each field depends on all the others, so a class has all or none as parts.
  void IsCellOf(uint32_t node, TypeId data) {
    const bool is_first = !types_.FactsOf(node).data.valid();
    types_.Learn(node, {.data = data});
    if (!is_first) return;
    for (CtorId ctor : module_.DataOf(data).ctors) {
      for (size_t i = 0; i < module_[ctor].fields.size(); ++i) {
        const TypeId type = module_[ctor].fields[i].type;
        if (type == kAnyType)
          types_.Learn(types_.PartOf(node, flow_.FieldLabel(ctor, i)), {.is_stored = true});
        if (type == data) types_.Unify(node, types_.PartOf(node, flow_.FieldLabel(ctor, i)));
      }
    }
  }

  void Declare(uint32_t node, TypeId type) {
    if (type == kAnyType || !module_.IsReference(type)) return;
    if (module_.Is(type, TypeKind::kData)) return IsCellOf(node, type);
    types_.Learn(node, {.is_object = true, .is_pinned = true});
  }

  void Describe(InstId id) {
    using enum Opcode;
    const Function& fn = module_[id_];
    const Inst& inst = fn[id];
    for (ValueId result : inst.results) Declare(Node(result), fn.TypeOf(result));
    if (IsPlaceholder(module_, fn, inst) || inst.op == kReturn || inst.op == kKeep) return;
    if (IsCall(inst.op)) return schemes_[inst.function()] ? ApplyScheme(id) : void();
    if (inst.op == kBox || inst.op == kUnbox) {
      const auto [content, box] = inst.op == kBox ? std::pair(inst.operands[0], inst.result())
                                                  : std::pair(inst.result(), inst.operands[0]);
      const TypeId type = fn.TypeOf(content);
      return types_.Learn(
          Node(box), IsScalar(type) ? TypeFacts{.scalar = type} : TypeFacts{.is_object = true});
    }
    const TypeId data = DataOperatedOn(module_, inst);
    if (data.valid())
      IsCellOf(Node(inst.op == kConstruct ? inst.result() : inst.operands[0]), data);
    for (const Edge& edge : inst.edges) {
      if (inst.op == kMatch && edge.key != Edge::kElse)
        IsCellOf(Node(inst.operands[0]), module_[CtorId(edge.key)].type);
    }
    // Other types, and other instructions, know a cell only as it was declared.
    for (const ValueList* values : {&inst.operands, &inst.results}) {
      for (ValueId value : *values) {
        const TypeId type = fn.TypeOf(value);
        const bool is_made_up = inst.op == kUndef,
                   is_inspected = inst.op == kKind || inst.op == kMatch || inst.op == kExtend;
        if (type == kAnyType && is_inspected) types_.Learn(Node(value), {.is_object = true});
        if (inst.op == kExtend || (type != kAnyType && type != data && !is_made_up))
          types_.Learn(Node(value), {.is_pinned = true});
      }
    }
  }

  void ApplyScheme(InstId id) {
    const Inst& call = module_[id_][id];
    const Scheme& scheme = *schemes_[call.function()];
    const std::vector<Scheme::Term>& terms = scheme.terms;
    const std::vector<uint32_t> nodes =
        NodesOfTerms(flow_, id_, call, scheme,
                     [&](uint32_t node, uint32_t label) { return types_.PartOf(node, label); });
    std::map<char, uint32_t> variables;
    for (size_t i = 0; i < terms.size(); ++i) {
      const Scheme::Term& term = terms[i];
      const uint32_t node = nodes[i];
      const bool is_variable = term.kind == Scheme::Kind::kVariable;
      types_.Learn(node, {.is_object = !is_variable,
                          .is_stored = term.parent != kNoNode &&
                                       terms[term.parent].kind == Scheme::Kind::kArray,
                          .is_exposed = IsOpenTo(module_[call.function()], term)});
      if (is_variable) types_.Unify(node, variables.try_emplace(term.letter, node).first->second);
    }
    if (variables.contains(Scheme::kDense))
      types_.Learn(result_.node_at_[{id_, id}] = variables[Scheme::kDense], {.is_stored = true});
  }

  InferredTypes& result_;
  const Module& module_;
  const ValueFlow& flow_;
  TypeGraph& types_;
  const CallGraph calls_;
  const bool is_polymorphic_;
  Remarks* remarks_;
  // It may have only one version.
  IdMap<FuncId, bool> is_single_;
  IdMap<FuncId, std::optional<Scheme>> schemes_;
  FuncId id_;
};

InferredTypes::InferredTypes(const Module& module, bool is_polymorphic, Remarks* remarks)
    : module_(module),
      flow_(module),
      uses_(UseGraph(module)),
      groups_(uses_),
      types_(flow_.graph().size()),
      generics_(groups_.size()) {
  Inference(*this, is_polymorphic, remarks).Run();
}

std::vector<InferredTypes::Use> InferredTypes::Roots() {
  std::vector<bool> is_used(groups_.size());
  for (uint32_t user = 0; user < uses_.size(); ++user) {
    for (uint32_t used : uses_[user])
      is_used[groups_.Of(used)] = is_used[groups_.Of(used)] || groups_.Of(used) != groups_.Of(user);
  }
  std::vector<Use> roots;
  for (FuncId id : module_.functions()) {
    const Function& fn = module_[id];
    if (fn.is_foreign() ||
        (is_used[groups_.Of(id.index)] && fn.linkage == Linkage::kInternal && id != module_.main))
      continue;
    Use root{id};
    for (uint32_t node : generics_[groups_.Of(id.index)])
      root.choices.push_back(ChoiceFor({}, node));
    roots.push_back(std::move(root));
  }
  return roots;
}

std::optional<InferredTypes::Use> InferredTypes::UseAt(const Use& user, InstId inst) {
  Use use{Used(module_, module_[user.function][inst])};
  if (!use.function.valid() || module_[use.function].is_foreign()) return std::nullopt;
  const uint32_t group = groups_.Of(use.function.index);
  if (group == groups_.Of(user.function.index)) return Use{use.function, user.choices};
  const uint32_t first = node_at_.at({user.function, inst});
  for (uint32_t i = 0; i < generics_[group].size(); ++i) {
    Choice& choice = use.choices.emplace_back(ChoiceFor(user, first + i));
    choice.keeps_layout &= types_.FactsOf(generics_[group][i]).data.valid();
  }
  return use;
}

// What has no unboxed field keeps its layout anyway, and must cost no further version.
InferredTypes::Choice InferredTypes::ChoiceFor(const Use& use, uint32_t node) {
  if (const uint32_t position = types_.PositionOf(node); position < use.choices.size())
    return use.choices[position];
  const TypeFacts facts = types_.FactsOf(node);
  bool holds_scalar = false;
  if (facts.is_pinned && !facts.is_exposed)
    types_.ForEachPart(
        node, [&](uint32_t, uint32_t part) { holds_scalar |= TypeOf(use, part) != kAnyType; });
  return {TypeOf(use, node), holds_scalar};
}

TypeId InferredTypes::TypeOf(const Use& use, uint32_t node) {
  if (const uint32_t position = types_.PositionOf(node); position < use.choices.size())
    return use.choices[position].type;
  const TypeFacts& facts = types_.FactsOf(node);
  return facts.scalar.valid() && facts.is_stored && !facts.is_object && !facts.is_exposed
             ? facts.scalar
             : kAnyType;
}

TypeList InferredTypes::FieldsOf(const Use& use, uint32_t node, TypeId data) {
  const uint32_t position = types_.PositionOf(node);
  if (types_.FactsOf(node).is_pinned || types_.FactsOf(node).data != data ||
      (position < use.choices.size() && use.choices[position].keeps_layout))
    return {};
  TypeList fields;
  for (CtorId ctor : module_.DataOf(data).ctors) {
    for (size_t i = 0; i < module_[ctor].fields.size(); ++i) {
      if (module_[ctor].fields[i].type == kAnyType)
        fields.push_back(TypeOf(use, types_.PartOf(node, flow_.FieldLabel(ctor, i))));
    }
  }
  if (std::ranges::count(fields, kAnyType) == std::ssize(fields)) fields.clear();
  return fields;
}

TypeId InferredTypes::DenseTypeAt(const Use& use, InstId call) {
  const auto found = node_at_.find({use.function, call});
  return found == node_at_.end() ? kAnyType : TypeOf(use, found->second);
}

}  // namespace reclaim

#include "reclaim/transforms/split_objects.h"

#include <algorithm>
#include <bit>
#include <map>

#include "reclaim/ir/builder.h"
#include "reclaim/ir/edit.h"
#include "reclaim/ir/views.h"

namespace reclaim {
namespace {

// Where each part of a split value stands.
struct Parts {
  // Fields of type `any` are never overlaid, since they hold different things, and each may be
  // split further.
  Parts(const Module& module, TypeId type, Forms split) {
    if (split.mask == 0 || IsScalar(split.type)) {
      types = {split.mask == 0 ? type : split.type};
      return;
    }
    ctors = module.DataOf(split.type).ctors;
    if (ctors.size() > 1) types.push_back(kU8Type);
    for (CtorId ctor : ctors) {
      (module[ctor].fields.empty() ? fieldless : cells) |= 1U << module[ctor].tag;
    }
    if ((cells & ~split.mask) != 0) {
      object = types.size();
      types.push_back(type);
    }
    // By type, the parts that all constructors share.
    std::map<TypeId, std::vector<size_t>> overlaid;
    for (CtorId ctor : ctors) {
      first_field.push_back(field_parts.size());
      if ((split.mask >> module[ctor].tag & 1) == 0) continue;
      std::map<TypeId, size_t> used;
      for (const Field& field : module[ctor].fields) {
        if (field.type == kAnyType) {
          field_parts.push_back(types.size());
          types.push_back(field.type);
          continue;
        }
        std::vector<size_t>& shared = overlaid[field.type];
        if (used[field.type] == shared.size()) {
          shared.push_back(types.size());
          types.push_back(field.type);
        }
        field_parts.push_back(shared[used[field.type]++]);
      }
    }
  }

  size_t PartOf(uint64_t tag, size_t position) const {
    return field_parts[first_field[tag] + position];
  }
  bool has_tag() const { return ctors.size() > 1; }

  TypeList types;
  absl::Span<const CtorId> ctors;
  Forms::Mask cells = 0, fieldless = 0;
  std::optional<size_t> object;
  absl::InlinedVector<size_t, 8> first_field, field_parts;
};

class Splitter {
 public:
  Splitter(Module& module, Function& function, const SplitPlan& plan,
           absl::FunctionRef<const SplitSignature&(FuncId)> signature_of,
           absl::FunctionRef<bool(ValueId)> may_be_undefined)
      : module_(module),
        fn_(function),
        plan_(plan),
        signature_of_(signature_of),
        may_be_undefined_(may_be_undefined),
        build_(module, function),
        analyses_(function),
        known_(module, function, analyses_),
        parts_(function.num_values()),
        old_params_(function.num_blocks()) {}

  void Run() && {
    for (BlockId block : fn_.blocks()) {
      old_params_[block] = fn_[block].params;
      fn_[block].params = Expand(old_params_[block]);
    }
    for (uint32_t node : analyses_.dominance().preorder()) {
      known_.Enter(BlockId(node));
      for (InstId id : build_.Reopen(BlockId(node))) {
        const Inst original = fn_[id].op == Opcode::kField ? fn_[id] : Inst{Opcode::kUndef};
        build_.location = fn_[id].location;
        if (Rewrite(fn_[id])) build_.Keep(id);
        known_.Pass(original);
      }
    }
    same_.Apply(fn_);
    const std::vector<Result> results = fn_.results;
    if (!plan_.results.empty()) fn_.results.clear();
    for (size_t i = 0; i < plan_.results.size(); ++i) {
      for (TypeId type : PartTypes(module_, results[i].type, plan_.results[i]))
        fn_.results.push_back({type, -1, results[i].unique});
    }
  }

 private:
  Forms SplitOf(ValueId value) const {
    return plan_.values.covers(value) ? plan_.values[value] : Forms();
  }
  Parts Layout(ValueId value, Forms split) const { return {module_, fn_.TypeOf(value), split}; }

  // Gives each split value of a list of definitions its parts.
  ValueList Expand(const ValueList& values) {
    ValueList expanded;
    for (ValueId value : values) {
      if (SplitOf(value).mask == 0) {
        expanded.push_back(value);
        continue;
      }
      for (TypeId type : Layout(value, SplitOf(value)).types) {
        Value part = fn_[value];
        part.type = type;
        if (!module_.IsReference(type) || module_.Is(type, TypeKind::kPointer) ||
            module_.Is(type, TypeKind::kArray))
          part.convention = {};
        expanded.push_back(parts_[value].emplace_back(fn_.AddValue(part)));
      }
    }
    return expanded;
  }

  // False if the instruction is gone.
  bool Rewrite(Inst& inst) {
    const bool is_split = !inst.operands.empty() && SplitOf(inst.operands[0]).mask != 0;
    if (is_split && (inst.op == Opcode::kField || inst.op == Opcode::kUnbox))
      return RewriteRead(inst);
    for (size_t slot = 0; slot < inst.edges.size(); ++slot) RewriteEdge(inst, slot);
    if (is_split && inst.op == Opcode::kMatch) {
      RewriteMatch(inst);
      return true;
    }
    const std::vector<Forms> none;
    const std::vector<Forms>& wanted = IsCall(inst.op) ? signature_of_(inst.function()).params
                                       : inst.op == Opcode::kReturn ? plan_.results
                                                                    : none;
    ValueList operands;
    for (size_t i = 0; i < inst.operands.size(); ++i)
      Append(operands, inst.operands[i], known_.Of(inst.operands[i]),
             wanted.empty() ? Forms() : wanted[i]);
    inst.operands = std::move(operands);
    inst.results = Expand(inst.results);
    return true;
  }

  bool RewriteRead(Inst& read) {
    const ValueId value = read.operands[0];
    const Parts layout = Layout(value, SplitOf(value));
    if ((FormOf(module_, fn_, read).mask & SplitOf(value).mask) == 0) {
      read.operands[0] = parts_[value][*layout.object];
      return true;
    }
    same_.Set(read.result(),
              parts_[value][read.op == Opcode::kUnbox
                                ? 0
                                : layout.PartOf(module_[read.ctor()].tag, AsField(read).position)]);
    return false;
  }

  void RewriteMatch(Inst& match) {
    const ValueId value = match.operands[0];
    match.flags = 0;
    if (!Layout(value, SplitOf(value)).has_tag() || match.edges.size() == 1) {
      match.op = Opcode::kJump;
      match.operands.clear();
      match.edges.resize(1);
    } else {
      match.op = Opcode::kSwitch;
      match.operands = {parts_[value][0]};
    }
    for (Edge& edge : match.edges)
      edge.key = &edge == &match.edges.back() ? 0 : module_[CtorId(edge.key)].tag;
  }

  void RewriteEdge(Inst& terminator, size_t slot) {
    Edge& edge = terminator.edges[slot];
    const ValueList& params = old_params_[edge.target];
    const auto is_split = [&](ValueId value) { return SplitOf(value).mask != 0; };
    if (std::ranges::none_of(params, is_split) && std::ranges::none_of(edge.args, is_split)) return;
    const BlockId from = build_.block,
                  middle = terminator.op == Opcode::kJump ? from : fn_.AddBlock();
    build_.block = middle;
    ValueList args;
    for (size_t i = 0; i < params.size(); ++i)
      Append(args, edge.args[i], known_.OnEdge(terminator, slot, edge.args[i]), SplitOf(params[i]));
    if (terminator.op == Opcode::kJump) {
      edge.args = std::move(args);
      return;
    }
    build_.Jump(std::exchange(edge.target, middle), std::move(args));
    edge.args.clear();
    build_.block = from;
  }

  // Appends the parts of `value` as they are when it is split into `wanted`.
  void Append(ValueList& list, ValueId value, Forms known, Forms wanted) {
    if (wanted.mask == 0) return list.push_back(Whole(value, known));
    const ValueList parts = SplitOf(value).mask != 0 && SplitOf(value).type == wanted.type
                                ? Convert(value, known.Within(wanted.type), wanted)
                                : TakeApart(Whole(value, known), known, wanted);
    list.insert(list.end(), parts.begin(), parts.end());
  }

  ValueList FillIn(ValueList parts, const Parts& layout) {
    for (size_t i = 0; i < parts.size(); ++i) {
      if (!parts[i].valid()) parts[i] = build_.Undef(layout.types[i]);
    }
    return parts;
  }

  // Branches on `test`, which gets one edge for each key, and joins what `arm` gives there.
  ValueList Choose(Inst test, const std::vector<uint64_t>& keys, const TypeList& types,
                   absl::FunctionRef<ValueList(uint64_t)> arm) {
    const BlockId from = build_.block, join = fn_.AddBlock();
    for (TypeId type : types) fn_.AddParam(join, type);
    for (uint64_t key : keys) {
      test.edges.push_back({build_.block = fn_.AddBlock(), {}, key});
      build_.Jump(join, arm(key));
    }
    if (test.op == Opcode::kSwitch) test.edges.back().key = 0;
    build_.block = from;
    build_.Add(std::move(test));
    build_.block = join;
    return fn_[join].params;
  }

  static std::vector<uint64_t> Tags(uint32_t mask) {
    std::vector<uint64_t> tags;
    for (; mask != 0; mask &= mask - 1) tags.push_back(std::countr_zero(mask));
    return tags;
  }

  // Where the object itself is needed, it is one that travelled whole, or it has no fields.
  ValueId Whole(ValueId value, Forms known) {
    const Forms split = SplitOf(value);
    if (split.mask == 0) return value;
    const Parts layout = Layout(value, split);
    const auto in_form = [&](uint64_t tag) {
      return ValueList{tag < layout.ctors.size()
                           ? build_.Construct(layout.ctors[tag], {}, fn_.TypeOf(value))
                       : layout.object ? parts_[value][*layout.object]
                                       : build_.Undef(fn_.TypeOf(value))};
    };
    std::vector<uint64_t> tags = Tags(layout.fieldless & known.Within(split.type));
    if (tags.empty() || (layout.cells & ~split.mask & known.Within(split.type)) != 0)
      tags.push_back(layout.ctors.size());
    if (tags.size() == 1) return in_form(tags[0])[0];
    return Choose({.op = Opcode::kSwitch, .operands = {parts_[value][0]}}, tags,
                  {fn_.TypeOf(value)}, in_form)[0];
  }

  // The parts of an object that has this constructor. `fields` are read from it, unless given.
  ValueList InForm(ValueId object, CtorId ctor, Forms wanted, const ValueList& fields = {}) {
    const Parts layout = Layout(object, wanted);
    const uint32_t tag = module_[ctor].tag;
    ValueList parts(layout.types.size());
    if (layout.has_tag()) parts[0] = build_.Const(kU8Type, tag);
    if (((layout.cells & ~wanted.mask) >> tag & 1) != 0) parts[*layout.object] = object;
    for (size_t i = 0; (wanted.mask >> tag & 1) != 0 && i < module_[ctor].fields.size(); ++i) {
      parts[layout.PartOf(tag, i)] = fields.empty() ? build_.ReadField(object, ctor, i) : fields[i];
    }
    return FillIn(std::move(parts), layout);
  }

  ValueList TakeApart(ValueId object, Forms known, Forms wanted) {
    const Parts layout = Layout(object, wanted);
    // Whoever gets a value of another type cannot look at it, but may pass it on.
    const auto of_other_type = [&] {
      ValueList parts(layout.types.size());
      if (layout.has_tag()) parts[0] = build_.Const(kU8Type, layout.ctors.size());
      if (layout.object) parts[*layout.object] = object;
      return FillIn(std::move(parts), layout);
    };
    if (fn_.DefinedBy(object, Opcode::kUndef) != nullptr) return of_other_type();
    if (IsScalar(wanted.type)) return {build_.Emit(Opcode::kUnbox, {object}, wanted.type)};
    if (const Inst* made = fn_.DefinedBy(object, Opcode::kConstruct)) {
      return module_[made->ctor()].type == wanted.type
                 ? InForm(object, made->ctor(), wanted, made->operands)
                 : of_other_type();
    }
    const std::vector<uint64_t> tags =
        Tags((layout.cells | layout.fieldless) & known.Within(wanted.type));
    const bool is_sure =
        known.type == wanted.type ||
        (fn_.TypeOf(object) != kAnyType && (!parts_.covers(object) || !may_be_undefined_(object)));
    if (tags.empty()) return of_other_type();
    if (is_sure && tags.size() == 1) return InForm(object, layout.ctors[tags[0]], wanted);
    std::vector<uint64_t> keys;
    for (uint64_t tag : is_sure ? Tags(layout.cells | layout.fieldless) : tags)
      keys.push_back(layout.ctors[tag].index);
    Inst test{.op = Opcode::kMatch, .operands = {object}};
    if (!is_sure) {
      keys.push_back(Edge::kElse);
      test.flags = kImplicit;
      if (fn_.TypeOf(object) != kAnyType)
        test.operands = {build_.Emit(Opcode::kBox, {object}, kAnyType)};
    }
    return Choose(std::move(test), keys, layout.types, [&](uint64_t key) {
      return key == Edge::kElse ? of_other_type() : InForm(object, CtorId(key), wanted);
    });
  }

  // From one way of splitting a type to another.
  ValueList Convert(ValueId value, Forms::Mask possible, Forms wanted) {
    const Forms split = SplitOf(value);
    const ValueList& have = parts_[value];
    if (split == wanted && (possible == Forms::kAll || IsScalar(split.type))) return have;
    const Parts from = Layout(value, split), to = Layout(value, wanted);
    const std::vector<uint64_t> tags = Tags(possible & (from.cells | from.fieldless));
    const auto moved = [&] {
      ValueList parts(to.types.size());
      if (to.has_tag()) parts[0] = tags.size() == 1 ? build_.Const(kU8Type, tags[0]) : have[0];
      if (to.object && from.object && (possible & to.cells & ~wanted.mask) != 0)
        parts[*to.object] = have[*from.object];
      for (uint64_t tag : Tags(possible & split.mask & wanted.mask)) {
        for (size_t i = 0; i < module_[to.ctors[tag]].fields.size(); ++i)
          parts[to.PartOf(tag, i)] = have[from.PartOf(tag, i)];
      }
      return FillIn(std::move(parts), to);
    };
    std::vector<uint64_t> opened = Tags(possible & wanted.mask & ~split.mask);
    if (opened.empty()) return moved();
    opened.push_back(to.ctors.size());
    return Choose(
        {.op = Opcode::kSwitch, .operands = {have[0]}}, opened, to.types, [&](uint64_t tag) {
          return tag == to.ctors.size() ? moved()
                                        : InForm(have[*from.object], to.ctors[tag], wanted);
        });
  }

  Module& module_;
  Function& fn_;
  const SplitPlan& plan_;
  absl::FunctionRef<const SplitSignature&(FuncId)> signature_of_;
  absl::FunctionRef<bool(ValueId)> may_be_undefined_;
  Builder build_;
  FunctionAnalyses analyses_;
  KnownForms known_;
  IdMap<ValueId, ValueList> parts_;
  IdMap<BlockId, ValueList> old_params_;
  Substitution same_;
};

}  // namespace

TypeList PartTypes(const Module& module, TypeId type, Forms split) {
  return Parts(module, type, split).types;
}

void SplitObjects(Module& module, Function& function, const SplitPlan& plan,
                  absl::FunctionRef<const SplitSignature&(FuncId)> signature_of,
                  absl::FunctionRef<bool(ValueId)> may_be_undefined) {
  Splitter(module, function, plan, signature_of, may_be_undefined).Run();
}

}  // namespace reclaim

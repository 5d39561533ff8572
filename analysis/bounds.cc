#include "reclaim/analysis/bounds.h"

#include <algorithm>
#include <utility>

#include "reclaim/ir/views.h"

namespace reclaim {
namespace {

// Far above any index, and far from wrapping.
constexpr int64_t kSafe = int64_t{1} << 61;

// `less` is below `more` by at least `gap`.
struct Order {
  ValueId less, more;
  int64_t gap;
};

std::optional<Order> OrderIf(const Function& fn, ValueId condition, bool holds) {
  if (!fn[condition].inst.valid()) return std::nullopt;
  const Inst& test = fn[fn[condition].inst];
  if (!HasTrait(test.op, kIsOrdering) || fn.TypeOf(test.operands[0]) != kI64Type)
    return std::nullopt;
  const bool ascends = (test.op == Opcode::kLt || test.op == Opcode::kLe) == holds;
  const bool strict = (test.op == Opcode::kLt || test.op == Opcode::kGt) == holds;
  return Order{test.operands[ascends ? 0 : 1], test.operands[ascends ? 1 : 0], strict ? 1 : 0};
}

}  // namespace

class Bounds::Finder {
 public:
  Finder(Bounds& result, FunctionAnalyses& analyses)
      : result_(result), fn_(result.fn_), facts_(result.facts_), analyses_(analyses) {}

  void Visit(BlockId block) {
    here_ = {block};
    const uint32_t first_atom = facts_.num_atoms();
    for (ValueId param : fn_[block].params) Define(param, nullptr);
    if (const BlockId from = OnlyWayInto(block.index); from.valid()) {
      const Inst& branch = fn_.Terminator(from);
      if (branch.op == Opcode::kBranch)
        AssumeThat(branch.operands[0], branch.edges[0].target == block);
    }
    for (InstId id : fn_[block].insts) {
      const Inst& inst = fn_[id];
      result_.points_[id] = here_;
      ++here_.position;
      if (inst.op == Opcode::kRequire) AssumeThat(inst.operands[0], true);
      if (inst.op == Opcode::kIndex || inst.op == Opcode::kUpdate || inst.op == Opcode::kWrite ||
          inst.op == Opcode::kSlice)
        AssumePassed(inst);
      for (ValueId result : inst.results) Define(result, &inst);
    }
    if (analyses_.loops().IsHeader(block.index) && !analyses_.loops().IsIrreducible(block.index))
      FindCounter(block, first_atom);
  }

 private:
  // The source of the one edge that enters the block from outside what it dominates, or none.
  BlockId OnlyWayInto(uint32_t node) const {
    BlockId only;
    for (uint32_t from : analyses_.flow().predecessors()[node]) {
      if (analyses_.dominance().Dominates(node, from)) continue;
      if (only.valid()) return {};
      only = BlockId(from);
    }
    return only;
  }

  MaybeLinear Of(ValueId value) const { return result_.Of(value); }
  void Assume(const MaybeLinear& not_negative) { facts_.Assume(not_negative, here_); }
  bool Proves(const MaybeLinear& not_negative) const { return facts_.Proves(not_negative, here_); }

  // The form, if it cannot have wrapped.
  MaybeLinear Exact(const MaybeLinear& form) const {
    if (!form || form->terms.empty() || *form == Linear::Atom(form->terms[0].atom)) return form;
    return Proves(form + kSafe) && Proves(Linear{kSafe} - form) ? form : std::nullopt;
  }

  void AssumeThat(ValueId condition, bool holds) {
    if (const std::optional<Order> order = OrderIf(fn_, condition, holds))
      return Assume(Exact(Of(order->more)) - Exact(Of(order->less)) + -order->gap);
    const Inst* test = fn_[condition].inst.valid() ? &fn_[fn_[condition].inst] : nullptr;
    if (test == nullptr || (test->op != Opcode::kEq && test->op != Opcode::kNe)) return;
    const MaybeLinear difference = Exact(Of(test->operands[0])) - Exact(Of(test->operands[1]));
    for (const MaybeLinear& side : {difference, Linear() - difference}) {
      if ((test->op == Opcode::kEq) == holds) {
        Assume(side);
      } else if (Proves(side)) {
        Assume(side + -1);
      }
    }
  }

  void AssumePassed(const Inst& inst) {
    const Extents extents = result_.Selected(inst);
    for (uint32_t axis = 0; axis < extents.size(); ++axis) {
      const MaybeLinear from = Exact(extents[axis].from),
                        to = extents[axis].is_picked ? from + 1 : Exact(extents[axis].to);
      for (const MaybeLinear& fact :
           {from, to - from, result_.SizeOf(inst.operands[0], axis) - to}) {
        if (!Proves(fact)) Assume(fact);
      }
    }
  }

  void Define(ValueId value, const Inst* inst) {
    const Type& type = result_.module_[fn_.TypeOf(value)];
    auto& forms = result_.forms_[value];
    if (type.kind == TypeKind::kI64) {
      const MaybeLinear form = inst != nullptr ? Compute(*inst) : std::nullopt;
      forms.push_back(form ? *form : facts_.NewAtom());
    }
    if (type.kind != TypeKind::kArray) return;
    Extents ranges =
        inst != nullptr && inst->op == Opcode::kSlice ? result_.Selected(*inst) : Extents();
    ranges.erase(std::remove_if(ranges.begin(), ranges.end(),
                                [](const Extent& extent) { return extent.is_picked; }),
                 ranges.end());
    for (uint32_t axis = 0; axis < type.rank(); ++axis) {
      const Shapes::Source source = result_.shapes_.Of(value, axis);
      MaybeLinear form = source.value != value
                             ? result_.forms_[source.value][std::max(source.axis, 0)]
                             : MaybeLinear();
      if (!form && !ranges.empty()) form = ranges[axis].to - ranges[axis].from;
      forms.push_back(AsSize(form));
    }
  }

  // Of a value that is known by now to be a size.
  Linear AsSize(MaybeLinear form) {
    if (!(form = Exact(form))) return facts_.NewAtom(0, kMaxExtent);
    for (const MaybeLinear& fact : {form, Linear{kMaxExtent} - form}) {
      if (!Proves(fact)) Assume(fact);
    }
    return *form;
  }

  MaybeLinear Compute(const Inst& inst) {
    using enum Opcode;
    if (inst.op == kConst)
      return AsConst(inst).as_signed() == INT64_MIN ? MaybeLinear()
                                                    : Linear{AsConst(inst).as_signed()};
    if (inst.operands.empty()) return std::nullopt;
    const MaybeLinear a = Of(inst.operands[0]), b = Of(inst.operands.back());
    const int64_t constant = b && b->terms.empty() ? b->constant : 0;
    switch (inst.op) {
      case kDim:
        return result_.SizeOf(AsAxis(inst).array, AsAxis(inst).axis);
      case kSize:
        return AsSize(a);
      case kLength:
        return facts_.NewAtom(0, kSafe);
      case kAdd:
      case kSub: {
        MaybeLinear sum = inst.op == kAdd ? a + b : a - b;
        if (!sum && result_.too_long_ == nullptr &&
            a->terms.size() + b->terms.size() > Linear::kMaxTerms)
          result_.too_long_ = &inst;
        return sum;
      }
      case kNeg:
        return Linear() - a;
      case kMul:
        return b->terms.empty()   ? Combine(constant, a, 0, Linear())
               : a->terms.empty() ? Combine(a->constant, b, 0, Linear())
                                  : std::nullopt;
      case kAnd:
        return constant > 0 ? MaybeLinear(facts_.NewAtom(0, constant)) : std::nullopt;
      case kConvert: {
        const TypeId from = fn_.TypeOf(inst.operands[0]);
        if (IsFloat(from) || BitWidth(from) == 64) return std::nullopt;
        return facts_.NewAtom(IsSigned(from) ? INT32_MIN : 0, (int64_t{1} << BitWidth(from)) - 1);
      }
      case kMin:
      case kMax:
        return Extreme(Exact(a), Exact(b), inst.op == kMin ? -1 : 1);
      case kDiv:
        return Quotient(Exact(a), constant);
      case kShr:
        return Quotient(Exact(a), constant > 0 && constant < 31 ? int64_t{1} << constant : 0);
      case kRem:
        return Remainder(Exact(a), Exact(b));
      default:
        return std::nullopt;
    }
  }

  MaybeLinear Extreme(const MaybeLinear& a, const MaybeLinear& b, int64_t sign) {
    const Linear result = facts_.NewAtom(Proves(a) && Proves(b) ? 0 : INT64_MIN);
    for (const MaybeLinear& side : {a, b}) Assume(Combine(sign, result, -sign, side));
    return result;
  }

  MaybeLinear Quotient(const MaybeLinear& dividend, int64_t divisor) {
    if (divisor <= 0 || !Proves(dividend)) return std::nullopt;
    const Linear quotient =
        facts_.NewAtom(0, Proves(Linear{kMaxExtent} - dividend) ? kMaxExtent : INT64_MAX);
    Assume(Combine(1, dividend, -divisor, quotient));
    Assume(Combine(divisor, quotient, -1, dividend) + (divisor - 1));
    return quotient;
  }

  // Had the divisor been 0, this would have trapped.
  MaybeLinear Remainder(const MaybeLinear& dividend, const MaybeLinear& divisor) {
    if (!Proves(divisor)) return std::nullopt;
    const int64_t most =
        divisor->terms.empty() ? std::max<int64_t>(divisor->constant - 1, 0) : INT64_MAX;
    const Linear remainder = facts_.NewAtom(Proves(dividend) ? 0 : -most, most);
    Assume(divisor - remainder + -1);
    return remainder;
  }

  // By how much `next` is above `counter`, if it is written as that plus a small constant.
  std::optional<int64_t> Step(ValueId counter, ValueId next) const {
    const Inst* sum = fn_[next].inst.valid() ? &fn_[fn_[next].inst] : nullptr;
    if (sum == nullptr || (sum->op != Opcode::kAdd && sum->op != Opcode::kSub) ||
        sum->operands[0] != counter)
      return std::nullopt;
    const Inst* step = fn_.DefinedBy(sum->operands[1], Opcode::kConst);
    if (step == nullptr || AsConst(*step).bits + 1024 > 2048) return std::nullopt;
    return AsConst(*step).as_signed() * (sum->op == Opcode::kAdd ? 1 : -1);
  }

  // A counter that the header tests before each step cannot wrap, and so never passes its start.
  void FindCounter(BlockId header, uint32_t first_atom) {
    const Inst& branch = fn_.Terminator(header);
    const auto from = analyses_.flow().predecessors()[header.index];
    if (branch.op != Opcode::kBranch || from.size() > 16) return;
    for (size_t side = 0; side < 2; ++side) {
      const std::optional<Order> order = OrderIf(fn_, branch.operands[0], side == 0);
      const uint32_t body = branch.edges[side].target.index;
      if (!order || OnlyWayInto(body) != header) continue;
      TryCounter(header, body, order->less, order->more, 1, order->gap, first_atom);
      TryCounter(header, body, order->more, order->less, -1, order->gap, first_atom);
    }
  }

  void TryCounter(BlockId header, uint32_t body, ValueId counter, ValueId limit, int64_t sign,
                  int64_t gap, uint32_t first_atom) {
    if (fn_[counter].block != header) return;
    const size_t position =
        std::ranges::find(fn_[header].params, counter) - fn_[header].params.begin();
    const bool limit_is_safe = Proves(Combine(-sign, Exact(Of(limit)), 1, Linear{kSafe}));
    ValueId start;
    for (uint32_t from : analyses_.flow().predecessors()[header.index]) {
      for (const Edge& edge : fn_.Edges(BlockId(from))) {
        if (edge.target != header) continue;
        if (!analyses_.flow().IsBackEdge(from, header.index)) {
          if (start.valid() && start != edge.args[position]) return;
          start = edge.args[position];
          continue;
        }
        const int64_t step = Step(counter, edge.args[position]).value_or(0) * sign;
        if (step <= 0 || (step > gap && !limit_is_safe) ||
            !analyses_.dominance().Dominates(body, from))
          return;
      }
    }
    Assume(Combine(sign, Of(counter), -sign, Exact(Of(start))));
    const MaybeLinear end = Of(limit);
    result_.counters_[header] = {Of(counter)->terms[0].atom, first_atom,
                                 end->terms.empty() || end->terms.back().atom < first_atom};
  }

  Bounds& result_;
  const Function& fn_;
  Inequalities& facts_;
  FunctionAnalyses& analyses_;
  Point here_;
};

Bounds::Bounds(const Module& module, const Function& function, FunctionAnalyses& analyses)
    : module_(module),
      fn_(function),
      shapes_(module, function),
      facts_(analyses.dominance()),
      points_(function.num_insts()),
      forms_(function.num_values()),
      counters_(function.num_blocks()) {
  Finder finder(*this, analyses);
  for (uint32_t node : analyses.dominance().preorder()) finder.Visit(BlockId(node));
}

Extents Bounds::Selected(const Inst& inst) const {
  Extents extents;
  for (size_t axis = 0, next = 1; axis < module_[fn_.TypeOf(inst.operands[0])].rank(); ++axis) {
    const bool is_picked = AsSelection(inst).Picks(axis);
    const MaybeLinear from = Of(inst.operands[next++]);
    extents.push_back({from, is_picked ? from + 1 : Of(inst.operands[next++]), is_picked});
  }
  return extents;
}

bool Bounds::AreEqual(const MaybeLinear& a, const MaybeLinear& b, Point at) const {
  return a && (a == b || (facts_.Proves(a - b, at) && facts_.Proves(b - a, at)));
}

bool Bounds::IsAtMost(const MaybeLinear& a, const MaybeLinear& b, Point at) const {
  return facts_.Proves(b - a, at) && facts_.Proves(a - b + kSafe, at);
}

std::optional<Bounds::RangeTest> Bounds::AsRangeTest(ValueId condition, Point at) const {
  const Inst* below = fn_.DefinedBy(condition, Opcode::kLt);
  const Inst* test = below != nullptr ? below : fn_.DefinedBy(condition, Opcode::kLe);
  if (test == nullptr || fn_.TypeOf(test->operands[0]) != kU64Type) return std::nullopt;
  const auto form_of = [&](ValueId value) -> MaybeLinear {
    if (const Inst* convert = fn_.DefinedBy(value, Opcode::kConvert))
      return fn_.TypeOf(convert->operands[0]) == kI64Type ? Of(convert->operands[0]) : std::nullopt;
    const Inst* constant = fn_.DefinedBy(value, Opcode::kConst);
    return constant != nullptr && AsConst(*constant).bits <= kMaxExtent
               ? MaybeLinear(Linear{AsConst(*constant).as_signed()})
               : std::nullopt;
  };
  const MaybeLinear index = form_of(test->operands[0]), size = form_of(test->operands[1]);
  if (!facts_.Proves(size, at) || !facts_.Proves(Linear{kSafe} - size, at)) return std::nullopt;
  const int64_t gap = below != nullptr ? 1 : 0;
  return RangeTest{test->operands[0], test->operands[1], gap,
                   facts_.Proves(index, at) && facts_.Proves(size - index + -gap, at)};
}

bool Bounds::IsInBounds(const Inst& inst, Point at) const {
  const ValueId array = inst.operands[0];
  if (inst.op == Opcode::kSameShape) {
    bool same = true;
    for (uint32_t axis = 0; axis < forms_[array].size(); ++axis)
      same &= AreEqual(SizeOf(array, axis), SizeOf(inst.operands[1], axis), at);
    return same;
  }
  const Extents extents = Selected(inst);
  for (uint32_t axis = 0, kept = 0; axis < extents.size(); ++axis) {
    const auto& [from, to, is_picked] = extents[axis];
    if (!facts_.Proves(from, at) || !facts_.Proves(to - from, at) ||
        !facts_.Proves(SizeOf(array, axis) - to, at))
      return false;
    if (inst.op == Opcode::kPaste && !is_picked &&
        !AreEqual(to - from, SizeOf(inst.operands.back(), kept++), at))
      return false;
  }
  return true;
}

}  // namespace reclaim

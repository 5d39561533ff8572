#include "reclaim/transforms/fold.h"

#include <algorithm>
#include <optional>
#include <tuple>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "absl/hash/hash.h"
#include "reclaim/analysis/function_analyses.h"
#include "reclaim/base/scoped_table.h"
#include "reclaim/ir/builder.h"
#include "reclaim/ir/cases.h"
#include "reclaim/ir/edit.h"
#include "reclaim/ir/scalar.h"
#include "reclaim/ir/views.h"

namespace reclaim {
namespace {

// Folding copies the parts of an object to each use, and so could take N² instructions.
constexpr size_t kMaxCopiedParts = 16;

// Hashes and compares instructions by what they compute.
struct Computation {
  auto Of(const Inst* inst) const {
    const auto operand = [&](size_t i) {
      return i < inst->operands.size() ? inst->operands[i] : ValueId();
    };
    return std::tuple(inst->op, function->TypeOf(inst->result()), inst->bits, inst->symbol,
                      operand(0), operand(1), operand(2));
  }
  size_t operator()(const Inst* inst) const { return absl::HashOf(Of(inst)); }
  bool operator()(const Inst* a, const Inst* b) const { return Of(a) == Of(b); }

  const Function* function;
};

class Folder {
 public:
  Folder(Module& module, Function& function, const DestructorHolders& holders, Remarks* remarks)
      : module_(module),
        fn_(function),
        holders_(holders),
        remarks_(remarks),
        build_(module, function),
        analyses_(function),
        known_(analyses_.dominance(), function.num_values()),
        first_user_(function.num_values()),
        computed_(0, Computation{&function}, Computation{&function}) {
    computed_.reserve(function.num_values());
  }

  FoldCounts Run() && {
    IdMap<BlockId, std::pair<ValueId, uint64_t>> learned(fn_.num_blocks());
    for (uint32_t node : analyses_.dominance().preorder()) {
      const BlockId block(node);
      known_.Enter(node);
      if (learned[block].first.index < known_.size())
        known_.Set(learned[block].first.index, learned[block].second);
      for (InstId id : build_.Reopen(block)) {
        Inst& inst = fn_[id];
        same_.Apply(inst);
        build_.location = inst.location;
        if (!Visit(inst)) build_.Keep(id);
      }
      const Inst& terminator = fn_.Terminator(block);
      for (size_t i = 0; terminator.op != Opcode::kJump && i < terminator.edges.size(); ++i) {
        const BlockId target = terminator.edges[i].target;
        const std::optional<uint64_t> key = KeyOnEdge(module_, fn_, terminator, i);
        if (key && analyses_.flow().predecessors()[target.index].size() == 1)
          learned[target] = {terminator.operands[0], *key};
      }
    }
    return counts_;
  }

 private:
  std::optional<uint64_t> Known(ValueId value) const {
    if (const std::optional<uint64_t> key = KeyOfValue(fn_, value)) return key;
    return value.index < known_.size() ? known_[value.index] : std::nullopt;
  }

  // These return true: the instruction is gone.
  bool Replace(const Inst& inst, ValueId value) {
    same_.Set(inst.result(), value);
    ++counts_.values;
    return true;
  }
  bool Become(Inst& inst, uint64_t bits) {
    inst.op = Opcode::kConst;
    inst.bits = bits;
    inst.symbol = 0;
    inst.operands.clear();
    ++counts_.values;
    return Merge(inst);
  }

  // Gives the same computation if one dominates `inst`, and otherwise notes `inst` in its place.
  const Inst* FindEarlier(const Inst& inst) {
    const auto dominates = [&](const Inst* other) {
      return analyses_.dominance().Dominates(other->block.index, build_.block.index);
    };
    if (!inst.operands.empty()) {
      const Inst*& first = first_user_.Grow(std::ranges::max(inst.operands));
      if (first == nullptr || computed_.key_eq()(first, &inst)) {
        if (first != nullptr && dominates(first)) return first;
        first = &inst;
        return nullptr;
      }
    }
    const auto [earlier, is_first] = computed_.insert(&inst);
    if (is_first) return nullptr;
    if (dominates(*earlier)) return *earlier;
    computed_.erase(earlier);
    computed_.insert(&inst);
    return nullptr;
  }

  bool Merge(const Inst& inst) {
    const Inst* earlier = FindEarlier(inst);
    return earlier != nullptr && Replace(inst, earlier->result());
  }

  bool Visit(Inst& inst) {
    using enum Opcode;
    switch (inst.op) {
      case kBranch:
      case kSwitch:
      case kMatch:
        FoldBranch(inst);
        return false;
      case kApply:
      case kTailApply:
        return FoldApply(inst);
      case kKeep:
        return FoldKeep(inst);
      case kRequire:
        if (Known(inst.operands[0]) != 1) return false;
        ++counts_.values;
        return true;
      case kField: {
        const Inst* construct = fn_.DefinedBy(inst.operands[0], kConstruct);
        if (construct == nullptr || construct->ctor() != inst.ctor()) return Merge(inst);
        return Replace(inst, construct->operands[AsField(inst).position]);
      }
      case kBox:
      case kUnbox: {
        const Inst* inverse = fn_.DefinedBy(inst.operands[0], inst.op == kBox ? kUnbox : kBox);
        if (inverse != nullptr && fn_.TypeOf(inverse->operands[0]) == fn_.TypeOf(inst.result()))
          return Replace(inst, inverse->operands[0]);
        const TypeId type = fn_.TypeOf(inst.result());
        return (!module_.IsReference(type) ||
                (inst.op == kUnbox && module_.Is(type, TypeKind::kData))) &&
               Merge(inst);
      }
      case kConst:
        return Merge(inst);
      case kConstruct:
        return inst.operands.empty() && Merge(inst);
      case kLength:
      case kByteAt:
      case kSize:
      case kDim:
        return Merge(inst);
      default:
        return HasTrait(inst.op, kIsArithmetic) && FoldScalar(inst);
    }
  }

  bool IsTooWide(const Inst& object, size_t allowed_besides) {
    if (object.operands.size() <= kMaxCopiedParts + allowed_besides) return false;
    SayLimit(remarks_, object.location, "this holds more than ", kMaxCopiedParts,
             " values, so its uses do not see through it");
    return true;
  }

  // To keep a new object is to keep its parts, and then the object may not be needed.
  bool FoldKeep(const Inst& inst) {
    using enum Opcode;
    const InstId maker = fn_[inst.operands[0]].inst;
    if (!maker.valid()) return false;
    if (const Opcode op = fn_[maker].op; op != kConstruct && op != kClosure && op != kBox)
      return false;
    if (IsTooWide(fn_[maker], 0) || module_.HasIdentity(fn_.TypeOf(inst.operands[0]))) return false;
    for (ValueId part : fn_[maker].operands) {
      if (holders_.Has(fn_.TypeOf(part))) build_.Emit(kKeep, {part});
    }
    ++counts_.values;
    return true;
  }

  bool FoldScalar(Inst& inst) {
    using enum Opcode;
    const ValueId a = inst.operands[0], b = inst.operands.back();
    const TypeId type = fn_.TypeOf(a), to = fn_.TypeOf(inst.result());
    const std::optional<uint64_t> left = Known(a), right = Known(b);
    if (inst.op == kSelect)
      return left || inst.operands[1] == b ? Replace(inst, left == 1 ? inst.operands[1] : b)
                                           : Merge(inst);
    if (left && right) {
      const std::optional<uint64_t> bits =
          inst.op == kConvert ? ConvertScalar(type, to, *left)
          : inst.op == kBitcast
              ? Normalize(to, *left)
              : EvaluateScalar(inst.op, IsScalar(type) ? type : kU64Type, *left, *right);
      if (bits) return Become(inst, *bits);
    }
    if (inst.op == kConvert && type == to) return Replace(inst, a);
    if (IsFloat(type) || inst.operands.size() != 2) return Merge(inst);
    if (a == b && IsComparison(inst.op))
      return Become(inst, inst.op == kEq || inst.op == kLe || inst.op == kGe ? 1 : 0);
    const bool is_bool = type == kBoolType;
    std::optional<uint64_t> neutral;
    if (inst.op == kAdd || inst.op == kSub || inst.op == kOr || inst.op == kXor ||
        inst.op == kShl || inst.op == kShr || (is_bool && inst.op == kNe))
      neutral = 0;
    if (inst.op == kMul || inst.op == kDiv || (is_bool && (inst.op == kAnd || inst.op == kEq)))
      neutral = 1;
    const bool commutes = inst.op != kSub && inst.op != kDiv && inst.op != kShl && inst.op != kShr;
    if (neutral && right == neutral) return Replace(inst, a);
    if (neutral && left == neutral && commutes) return Replace(inst, b);
    if ((inst.op == kMul || inst.op == kAnd) && (left == 0 || right == 0)) return Become(inst, 0);
    return Merge(inst);
  }

  void FoldBranch(Inst& inst) {
    while (inst.op == Opcode::kBranch) {
      const Inst* negation = fn_.DefinedBy(inst.operands[0], Opcode::kNot);
      if (negation == nullptr) break;
      inst.operands[0] = negation->operands[0];
      std::swap(inst.edges[0], inst.edges[1]);
    }
    const Edge* taken = inst.edges.data();
    if (const std::optional<uint64_t> key = Known(inst.operands[0])) {
      taken = &inst.edges[EdgeForKey(inst, *key)];
    } else if (!std::ranges::all_of(inst.edges, [&](const Edge& edge) {
                 return edge.target == taken->target && edge.args == taken->args;
               })) {
      return;
    } else if (fn_.TypeOf(inst.operands[0]) == kAnyType && inst.edges.size() == 1) {
      // It says which constructor the value has, and nothing else may.
      return;
    }
    inst.edges = {Edge{taken->target, taken->args}};
    inst.op = Opcode::kJump;
    inst.flags = 0;
    inst.operands.clear();
    ++counts_.branches;
  }

  bool FoldApply(Inst& inst) {
    const Inst* closure = fn_.DefinedBy(inst.operands[0], Opcode::kClosure);
    if (closure == nullptr || IsTooWide(*closure, inst.operands.size())) return false;
    const bool is_tail = inst.op == Opcode::kTailApply;
    const FuncId code = closure->function();
    ValueList args = closure->operands;
    args.insert(args.end(), inst.operands.begin() + 1, inst.operands.end());
    const size_t arity = module_[code].params().size();
    ++counts_.values;
    if (args.size() == arity) {
      inst.op = is_tail ? Opcode::kTailCall : Opcode::kCall;
      inst.set_function(code);
      inst.operands = std::move(args);
    } else if (args.size() > arity) {
      inst.operands = build_.Call(code, {args.begin(), args.begin() + arity});
      inst.operands.insert(inst.operands.end(), args.begin() + arity, args.end());
    } else {
      const ValueId partial =
          build_
              .Add({.op = Opcode::kClosure, .symbol = code.index, .operands = std::move(args)},
                   {kAnyType})
              .result();
      if (is_tail) build_.Return({partial});
      if (!is_tail) same_.Set(inst.result(), partial);
      return true;
    }
    return false;
  }

  Module& module_;
  Function& fn_;
  const DestructorHolders& holders_;
  Remarks* remarks_;
  Builder build_;
  FunctionAnalyses analyses_;
  ScopedTable<std::optional<uint64_t>> known_;
  Substitution same_;
  // The first computation that has each value as its newest operand. Most are such, and so are
  // found without a visit to the table, which would miss the cache.
  IdMap<ValueId, const Inst*> first_user_;
  absl::flat_hash_set<const Inst*, Computation, Computation> computed_;
  FoldCounts counts_;
};

}  // namespace

FoldCounts Fold(Module& module, Function& function, const DestructorHolders& holders,
                Remarks* remarks) {
  return Folder(module, function, holders, remarks).Run();
}

}  // namespace reclaim

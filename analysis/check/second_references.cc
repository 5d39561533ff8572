#include "reclaim/analysis/check/second_references.h"

#include "absl/strings/str_cat.h"
#include "reclaim/ir/ownership.h"

namespace reclaim {
namespace {

using enum Opcode;

// Whether the number of references to the operand is surely no higher afterwards.
bool AddsNoReference(const Module& module, const Function& fn, const Inst& inst, size_t position) {
  if (module[fn.TypeOf(inst.operands[position])].is_static ||
      ConsumesOperand(module, fn, inst, position))
    return true;
  if (!IsCall(inst.op)) return inst.op != kRetain;
  const Function& callee = module[inst.function()];
  return callee[callee.params()[position]].convention.scoped;
}

// A cell without a count may be read, moved into another cell, passed on, and ended.
bool SuitsUncountedOperand(Opcode op) {
  constexpr Opcode kHarmless[] = {kField, kMatch,  kKeep, kConstruct, kExtend,
                                  kFill,  kReturn, kTake, kRelease,   kFree};
  return IsCall(op) || IsApply(op) || std::ranges::count(kHarmless, op) > 0;
}

bool SuitsUncountedResult(const Inst& inst) {
  constexpr Opcode kHarmless[] = {kField, kTake, kFill, kCall, kApply, kUnbox, kUndef};
  return inst.op == kConstruct ? !inst.has(kConstant | kOnStack)
                               : std::ranges::count(kHarmless, inst.op) > 0 && !inst.has(kMoving);
}

const char* Complaint(Opcode op) {
  switch (op) {
    case kRetain:
      return "it is retained";
    case kStore:
    case kSet:
    case kWrite:
      return "it is stored in memory";
    case kLoad:
    case kGet:
    case kIndex:
      return "it is read from memory";
    case kConstruct:
      return "this cell is not an ordinary one";
    default:
      return "something that may be shared holds it";
  }
}

class CountedTypes {
 public:
  explicit CountedTypes(const Module& module) : module_(module), why_(module.num_types()) {
    for (GlobalId id : module.globals())
      Add(module[id].type, module[id].location, "a global holds it");
    for (FuncId id : module.functions()) Read(module[id]);
    for (size_t next = 0; next < found_.size(); ++next) {
      const DataType& holder = module.DataOf(found_[next]);
      for (CtorId ctor : holder.ctors) {
        for (const Field& field : module[ctor].fields)
          Add(field.type, holder.location, "something that may be shared holds it");
      }
    }
  }

  const std::optional<Note>& Why(TypeId type) const { return why_[type]; }

 private:
  void Add(TypeId type, Location location, const char* why) {
    if (module_.Is(type, TypeKind::kData) && !module_.IsEnum(type) && !why_[type])
      why_[found_.emplace_back(type)] = {location, why};
  }

  void Read(const Function& fn) {
    if (fn.linkage != Linkage::kInternal) {
      for (const TypeList& types : {fn.TypesOf(fn.params()), fn.ResultTypes()}) {
        for (TypeId type : types) Add(type, fn.location, "C can see it");
      }
    }
    fn.ForEachInst([&](const Inst& inst) {
      for (ValueId operand : inst.operands) {
        if (!SuitsUncountedOperand(inst.op))
          Add(fn.TypeOf(operand), inst.location, Complaint(inst.op));
      }
      for (ValueId result : inst.results) {
        if (!SuitsUncountedResult(inst)) Add(fn.TypeOf(result), inst.location, Complaint(inst.op));
      }
      if (inst.op == kConstruct && fn.TypeOf(inst.result()) != module_[inst.ctor()].type)
        Add(module_[inst.ctor()].type, inst.location, Complaint(inst.op));
    });
  }

  const Module& module_;
  IdMap<TypeId, std::optional<Note>> why_;
  std::vector<TypeId> found_;
};

}  // namespace

SecondReferences::SecondReferences(const Module& module, const Function& function)
    : blamed_(function.num_values()) {
  IdMap<BlockId, std::vector<const Edge*>> edges_into(function.num_blocks());
  IdMap<ValueId, uint32_t> position(function.num_values());
  std::vector<std::pair<ValueId, const Inst*>> work;
  function.ForEachInst([&](const Inst& inst) {
    for (size_t i = 0; i < inst.operands.size(); ++i) {
      if (module.IsReference(function.TypeOf(inst.operands[i])) &&
          !AddsNoReference(module, function, inst, i))
        work.emplace_back(inst.operands[i], &inst);
    }
    for (uint32_t i = 0; i < inst.results.size(); ++i) position[inst.results[i]] = i;
    for (const Edge& edge : inst.edges) {
      if (!edge.args.empty()) edges_into[edge.target].push_back(&edge);
    }
  });
  for (BlockId block : function.blocks()) {
    for (uint32_t i = 0; i < function[block].params.size(); ++i)
      position[function[block].params[i]] = i;
  }
  // Up from each such use to the definitions that it borrows its object from.
  for (size_t next = 0; next < work.size(); ++next) {
    const auto [id, blamed] = work[next];
    const Value& value = function[id];
    if (blamed_[id] != nullptr || module[value.type].is_static) continue;
    blamed_[id] = blamed;
    if (value.inst.valid()) {
      // What is read out of an object is an object of its own.
      const ValueId lender = ProvenanceOf(module, function[value.inst], position[id]).owner;
      if (lender.valid() && function[value.inst].op != kField &&
          !ReadsCell(function[value.inst].op))
        work.emplace_back(lender, blamed);
    } else if (value.convention.borrowed) {
      for (const Edge* edge : edges_into[value.block])
        work.emplace_back(edge->args[position[id]], blamed);
    }
  }
}

std::vector<Diagnostic> FindSharedUniqueTypes(const Module& module) {
  std::vector<TypeId> declared;
  for (TypeId type : module.types()) {
    if (module.IsUniqueData(type)) declared.push_back(type);
  }
  std::vector<Diagnostic> faults;
  if (declared.empty()) return faults;
  const CountedTypes counted(module);
  for (TypeId type : declared) {
    if (const std::optional<Note>& why = counted.Why(type))
      faults.push_back({why->location, absl::StrCat(module.TypeName(type),
                                                    " is declared unique, but ", why->message)});
  }
  return faults;
}

}  // namespace reclaim

#include "reclaim/frontends/lean/translate_body.h"

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "reclaim/base/status.h"
#include "reclaim/ir/scalar.h"
#include "reclaim/ir/views.h"
namespace reclaim::lean {
namespace {

// The number that a constant is, if it is nothing more and needs no object.
const Instruction* LiteralOf(const Declaration& constant) {
  if (constant.blocks.size() != 1) return nullptr;
  const std::vector<Instruction>& code = constant.blocks[0].code;
  if (code.size() < 2 || code.back().op != Op::kReturn ||
      std::ranges::count(code, Op::kNumber, &Instruction::op) + 1 != std::ssize(code))
    return nullptr;
  const Instruction& last = code[code.size() - 2];
  const bool is_small = IsUnboxed(last.sort) || ParseScalar(kU32Type, last.text).has_value();
  return is_small && last.result == code.back().args[0] ? &last : nullptr;
}

class BodyTranslator {
 public:
  BodyTranslator(Symbols& symbols, const Symbols::Entry& entry)
      : symbols_(symbols),
        module_(symbols.module),
        source_(*entry.declaration),
        fn_(module_[entry.function]),
        build_(module_, fn_) {}

  absl::Status Run() && {
    size_t next = 0;
    for (const Param& param : source_.params) {
      if (Symbols::IsPassed(source_, param)) values_[param.var] = fn_.params()[next++];
    }
    for (size_t i = 1; i < source_.blocks.size(); ++i) {
      const BlockId block = fn_.AddBlock();
      for (const Param& param : source_.blocks[i].params) {
        if (param.sort != Sort::kVoid)
          values_[param.var] = fn_.AddParam(block, TypeOfSort(param.sort));
      }
    }
    for (size_t i = 0; i < source_.blocks.size(); ++i) {
      build_.block = BlockId(i);
      for (const Instruction& inst : source_.blocks[i].code)
        RECLAIM_RETURN_IF_ERROR(Translate(inst));
      MakeTailCall();
    }
    for (const auto& [var, name] : source_.names) {
      if (!symbols_.IsWorthShowing(source_, name)) continue;
      if (values_.contains(var)) fn_[values_[var]].name = module_.Intern(name);
    }
    return absl::OkStatus();
  }

 private:
  // A constructor whose scalar fields are still to be set.
  struct Unfinished {
    CtorId ctor;
    ValueList fields;
  };

  absl::Status Unsupported(std::string_view what) const {
    return module_.sources.Error(
        fn_.location, absl::StrCat("`", source_.name, "` ", what, ", which is not supported"));
  }
  ValueId Value(Var var, TypeId type) {
    const auto found = values_.find(var);
    return Coerce(build_, found == values_.end() ? symbols_.Erased(build_) : found->second, type);
  }
  ValueList Objects(const std::vector<Var>& vars) {
    ValueList objects;
    for (Var var : vars) objects.push_back(Value(var, kAnyType));
    return objects;
  }
  void Define(const Instruction& inst, ValueId value) {
    // Lean's boxing step trusts what an operation gives over what the variable was declared as.
    if (inst.sort != Sort::kVoid)
      values_[inst.result] =
          IsUnboxed(inst.sort) ? Coerce(build_, value, TypeOfSort(inst.sort)) : value;
  }

  size_t FieldAt(CtorId ctor, uint32_t offset) const {
    const std::vector<Field>& fields = module_[ctor].fields;
    size_t position = 0;
    for (uint32_t at = 0; at < offset && position < fields.size(); ++position)
      at += IsScalar(fields[position].type) ? BitWidth(fields[position].type) / 8 : 8;
    return position;
  }

  void Finish(Var var) {
    const Unfinished& cell = unfinished_[var];
    if (std::ranges::all_of(cell.fields, &ValueId::valid))
      values_[var] = build_.Construct(cell.ctor, cell.fields, kAnyType);
  }

  absl::Status Translate(const Instruction& inst) {
    const CtorId ctor = inst.op <= Op::kScalar && symbols_.ctors.contains(inst.text)
                            ? symbols_.ctors[inst.text]
                            : CtorId();
    if (inst.op <= Op::kScalar && !ctor.valid())
      return Unsupported("uses an object whose layout is unknown");
    switch (inst.op) {
      case Op::kCtor:
        if (IsUnboxed(inst.sort)) {
          Define(inst, build_.Const(TypeOfSort(inst.sort), module_[ctor].tag));
          break;
        }
        (unfinished_[inst.result] = {ctor, Objects(inst.args)})
            .fields.resize(module_[ctor].fields.size());
        Finish(inst.result);
        break;
      case Op::kSetScalar: {
        if (!unfinished_.contains(inst.args[0])) return Unsupported("changes an object in place");
        Unfinished& cell = unfinished_[inst.args[0]];
        const size_t position = FieldAt(cell.ctor, inst.number);
        cell.fields[position] = Value(inst.args[1], module_[cell.ctor].fields[position].type);
        Finish(inst.args[0]);
        break;
      }
      case Op::kField:
      case Op::kScalar:
        Define(inst,
               build_.ReadField(Value(inst.args[0], kAnyType), ctor, FieldAt(ctor, inst.number)));
        break;
      case Op::kCall:
      case Op::kPartial:
        return TranslateCall(inst);
      case Op::kApply:
        Define(inst, build_.Apply(Objects(inst.args))[0]);
        break;
      case Op::kNumber:
        Define(inst, Number(inst));
        break;
      case Op::kString:
        Define(inst, build_.Emit(Opcode::kBox, {build_.String(inst.text)}, kAnyType));
        break;
      case Op::kCase:
        return TranslateCase(inst);
      case Op::kJump: {
        ValueList args;
        for (size_t i = 0; i < inst.args.size(); ++i) {
          const Sort sort = source_.blocks[inst.number].params[i].sort;
          if (sort != Sort::kVoid) args.push_back(Value(inst.args[i], TypeOfSort(sort)));
        }
        build_.Jump(BlockId(inst.number), std::move(args));
        break;
      }
      case Op::kReturn:
        build_.Return({Value(inst.args[0], fn_.results[0].type)});
        break;
      case Op::kUnreachable:
        build_.Call(symbols_.Runtime("rc_lean_unreachable", {}, {}, false), {});
        build_.Emit(Opcode::kUnreachable, {});
        break;
      default:
        return Unsupported("counts references itself");
    }
    return absl::OkStatus();
  }

  ValueId Number(const Instruction& inst) {
    const std::optional<uint64_t> bits = ParseScalar(kU64Type, inst.text);
    if (IsUnboxed(inst.sort))
      return build_.Const(TypeOfSort(inst.sort),
                          Normalize(TypeOfSort(inst.sort), bits.value_or(0)));
    if (bits && *bits <= UINT32_MAX)
      return build_.Emit(Opcode::kBox, {build_.Const(kU32Type, *bits)}, kAnyType);
    if (bits)
      return build_.Call(symbols_.Runtime("lean_uint64_to_nat", {kU64Type}, {kAnyType}, true),
                         {build_.Const(kU64Type, *bits)})[0];
    return build_.Call(symbols_.Runtime("rc_lean_big_number", {kStrType}, {kAnyType}, true),
                       {build_.String(inst.text)})[0];
  }

  // Unless it is told to keep the size exact, it grows its destination geometrically. A source that
  // is the destination too would make that shared, and so is not passed.
  FuncId SliceCopier(FuncId general, ValueList& args) {
    const Inst* exact = fn_.DefinedBy(args.back(), Opcode::kConst);
    const bool grows = exact != nullptr && AsConst(*exact).bits == 0,
               is_within = args[0] == args[2];
    if (!grows && !is_within) return general;
    if (is_within) args.erase(args.begin());
    return symbols_.Variant(absl::StrCat("copy_slice", grows, is_within), general,
                            [&](Function& fn) {
                              fn.copies = !grows;
                              if (!is_within) return;
                              fn.c_name = module_.Intern("rc_lean_copy_within");
                              fn[Function::kEntry].params.erase(fn.params().begin());
                            });
  }

  // Whether it depends on no variable, and so will become a constant.
  bool IsClosed(ValueId value) {
    for (; num_classified_ < fn_.num_insts(); ++num_classified_) {
      const Inst& inst = fn_[InstId(num_classified_)];
      if (inst.results.size() != 1) continue;
      is_closed_.Grow(inst.result()) =
          (inst.op == Opcode::kCall ? module_[inst.function()].pure : inst.op != Opcode::kApply) &&
          std::ranges::all_of(inst.operands, [&](ValueId use) { return is_closed_.Grow(use); });
    }
    return is_closed_.Grow(value);
  }

  // Some of the library's C functions have a form that serves a given call better.
  FuncId Callee(const Symbols::Entry& callee, ValueList& args) {
    const std::string& c_name = callee.declaration->extern_name;
    // The default that a bad index gives can be lent only if it never dies.
    const bool has_default = c_name == "lean_array_get";
    if (c_name == "lean_array_fget" || c_name == "lean_array_uget" ||
        (has_default && IsClosed(args[0]))) {
      return symbols_.Variant(c_name + "_borrowed", callee.function, [&](Function& fn) {
        fn.c_name = module_.Intern(c_name + "_borrowed");
        fn.results[0].borrowed_from = has_default ? 1 : 0;
      });
    }
    if (!module_[callee.function].is_foreign()) return callee.function;
    if (c_name == "lean_byte_array_copy_slice" && args.size() == 6)
      return SliceCopier(callee.function, args);
    const std::string name = symbols_.glue.NameFor(*callee.declaration, source_.module);
    if (name == module_[module_[callee.function].c_name]) return callee.function;
    return symbols_.Variant(name, callee.function,
                            [&](Function& fn) { fn.c_name = module_.Intern(name); });
  }

  absl::Status TranslateCall(const Instruction& inst) {
    const auto found = symbols_.entries.find(inst.text);
    if (found == symbols_.entries.end() || !found->second.function.valid()) {
      return Unsupported(
          absl::StrCat("calls `", inst.text, "`, an `extern` without a plain C name"));
    }
    Symbols::Entry& callee = found->second;
    if (inst.op == Op::kPartial) {
      Define(inst, build_
                       .Add({.op = Opcode::kClosure,
                             .symbol = symbols_.Boxed(callee).index,
                             .operands = Objects(inst.args)},
                            {kAnyType})
                       .result());
    } else if (callee.declaration->params.empty()) {
      const Instruction* literal = LiteralOf(*callee.declaration);
      Define(inst, literal != nullptr ? Number(*literal) : build_.ReadGlobal(callee.global));
    } else {
      ValueList args;
      for (Var var : inst.args) args.push_back(values_.contains(var) ? values_[var] : ValueId());
      args = symbols_.Arguments(build_, callee, args);
      const FuncId code = Callee(callee, args);
      build_.location = symbols_.PlaceOfCall(fn_.location, inst.text);
      Define(inst, build_.Call(code, args)[0]);
      build_.location = fn_.location;
    }
    return absl::OkStatus();
  }

  absl::Status TranslateCase(const Instruction& inst) {
    const Alternative& first = inst.alternatives[0];
    if (first.ctor.empty()) {
      build_.Jump(BlockId(first.block));
      return absl::OkStatus();
    }
    if (!symbols_.ctors.contains(first.ctor))
      return Unsupported("uses an object whose layout is unknown");
    const DataType& type = module_.DataOf(module_[symbols_.ctors[first.ctor]].type);
    // Lean keeps a value of an enumeration in the smallest integer that serves.
    const bool is_number = type.is_enum && type.ctors.size() > 1;
    const TypeId tested = !is_number                   ? kAnyType
                          : type.ctors.size() <= 256   ? kU8Type
                          : type.ctors.size() <= 65536 ? kU16Type
                                                       : kU32Type;
    Inst test{.op = is_number ? Opcode::kSwitch : Opcode::kMatch,
              .operands = {Value(inst.args[0], tested)}};
    std::vector<bool> covered(type.ctors.size());
    for (const Alternative& alternative : inst.alternatives) {
      // An `else` would also have to tell this type from all others.
      for (size_t tag = alternative.tag;
           tag < (alternative.ctor.empty() ? covered.size() : alternative.tag + 1); ++tag) {
        if (!covered[tag])
          test.edges.push_back(
              {BlockId(alternative.block), {}, is_number ? tag : type.ctors[tag].index});
        covered[tag] = true;
      }
    }
    build_.Add(std::move(test));
    return absl::OkStatus();
  }

  void MakeTailCall() {
    std::vector<InstId>& insts = fn_[build_.block].insts;
    if (insts.size() < 2 || fn_[insts.back()].op != Opcode::kReturn) return;
    Inst& call = fn_[insts[insts.size() - 2]];
    if (call.op != Opcode::kCall || call.results != fn_[insts.back()].operands ||
        module_[call.function()].is_foreign())
      return;
    call.op = Opcode::kTailCall;
    call.results.clear();
    insts.pop_back();
  }

  Symbols& symbols_;
  Module& module_;
  const Declaration& source_;
  Function& fn_;
  Builder build_;
  absl::flat_hash_map<Var, ValueId> values_;
  absl::flat_hash_map<Var, Unfinished> unfinished_;
  IdMap<ValueId, bool> is_closed_;
  size_t num_classified_ = 0;
};

}  // namespace

absl::Status TranslateBody(Symbols& symbols, const Symbols::Entry& entry) {
  return BodyTranslator(symbols, entry).Run();
}

}  // namespace reclaim::lean

#include "reclaim/frontends/bril/lower.h"

#include <algorithm>
#include <limits>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "reclaim/base/digraph.h"
#include "reclaim/base/status.h"
#include "reclaim/base/text.h"
#include "reclaim/ir/builder.h"
#include "reclaim/ir/scalar.h"
namespace reclaim::bril {
namespace {

using absl::StrCat;

// The operations that are one instruction on scalars.
struct Simple {
  std::string_view name;
  Opcode op;
  TypeId operand, result;
};

constexpr Simple kSimple[] = {{"add", Opcode::kAdd, kI64Type, kI64Type},
                              {"sub", Opcode::kSub, kI64Type, kI64Type},
                              {"mul", Opcode::kMul, kI64Type, kI64Type},
                              {"div", Opcode::kDiv, kI64Type, kI64Type},
                              {"eq", Opcode::kEq, kI64Type, kBoolType},
                              {"lt", Opcode::kLt, kI64Type, kBoolType},
                              {"gt", Opcode::kGt, kI64Type, kBoolType},
                              {"le", Opcode::kLe, kI64Type, kBoolType},
                              {"ge", Opcode::kGe, kI64Type, kBoolType},
                              {"not", Opcode::kNot, kBoolType, kBoolType},
                              {"and", Opcode::kAnd, kBoolType, kBoolType},
                              {"or", Opcode::kOr, kBoolType, kBoolType},
                              {"fadd", Opcode::kAdd, kF64Type, kF64Type},
                              {"fsub", Opcode::kSub, kF64Type, kF64Type},
                              {"fmul", Opcode::kMul, kF64Type, kF64Type},
                              {"fdiv", Opcode::kDiv, kF64Type, kF64Type},
                              {"feq", Opcode::kEq, kF64Type, kBoolType},
                              {"flt", Opcode::kLt, kF64Type, kBoolType},
                              {"fgt", Opcode::kGt, kF64Type, kBoolType},
                              {"fle", Opcode::kLe, kF64Type, kBoolType},
                              {"fge", Opcode::kGe, kF64Type, kBoolType},
                              {"ceq", Opcode::kEq, kCharType, kBoolType},
                              {"clt", Opcode::kLt, kCharType, kBoolType},
                              {"cgt", Opcode::kGt, kCharType, kBoolType},
                              {"cle", Opcode::kLe, kCharType, kBoolType},
                              {"cge", Opcode::kGe, kCharType, kBoolType},
                              {"char2int", Opcode::kConvert, kCharType, kI64Type},
                              {"int2char", Opcode::kConvert, kI64Type, kCharType},
                              {"float2bits", Opcode::kBitcast, kF64Type, kI64Type},
                              {"bits2float", Opcode::kBitcast, kI64Type, kF64Type}};

constexpr std::pair<std::string_view, TypeId> kBaseTypes[] = {
    {"int", kI64Type}, {"bool", kBoolType}, {"float", kF64Type}, {"char", kCharType}};

// JSON has one kind of number, so 1.0 and 1e3 are integers too. The digits are moved as text,
// since a double would lose some.
std::optional<uint64_t> ParseWholeNumber(std::string_view text) {
  if (!ParseScalar(kF64Type, text)) return std::nullopt;
  const size_t mark = std::min(text.find_first_of("eE"), text.size());
  std::string digits(text.substr(0, mark));
  if (digits.find_first_of("123456789") == std::string::npos) return 0;
  int32_t exponent = 0;
  if (mark < text.size() && !absl::SimpleAtoi(text.substr(mark + 1), &exponent))
    return std::nullopt;
  int64_t shift = exponent;
  if (const size_t point = digits.find('.'); point != std::string::npos)
    shift -= std::ssize(digits.erase(point, 1)) - static_cast<int64_t>(point);
  for (; shift < 0 && digits.ends_with('0'); ++shift) digits.pop_back();
  if (shift < 0 || shift > std::numeric_limits<int64_t>::digits10) return std::nullopt;
  return ParseScalar(kI64Type, digits.append(shift, '0'));
}

const Simple* FindSimple(std::string_view name) {
  const auto* found = std::ranges::find(kSimple, name, &Simple::name);
  return found == std::end(kSimple) ? nullptr : found;
}

absl::StatusOr<TypeId> Convert(Module& module, const Type& type, Location location) {
  if (type.base == "any")
    return module.sources.Error(location, "the dynamic extension of Bril (`any`) is not supported");
  const auto* base =
      std::ranges::find(kBaseTypes, type.base, [](const auto& entry) { return entry.first; });
  if (base == std::end(kBaseTypes))
    return module.sources.Error(location, StrCat("unknown type ", Quote(type.base, '`')));
  if (type.pointers > kMaxTypeDepth)
    return module.sources.Error(location, "the type nests too deeply");
  TypeId result = base->second;
  for (int i = 0; i < type.pointers; ++i) result = module.PointerTo(result);
  return result;
}

class Lowerer {
 public:
  using Resolver = absl::FunctionRef<absl::StatusOr<FuncId>(const std::string&, Location)>;

  Lowerer(Module& module, const Function& source, FuncId id, Resolver resolve)
      : module_(module), source_(source), fn_(module[id]), build_(module, fn_), resolve_(resolve) {}

  absl::Status Run() && {
    RECLAIM_RETURN_IF_ERROR(DeclareNames());
    DeclareFlags();
    for (size_t i = 0; i < source_.params.size(); ++i)
      Write(variables_[source_.params[i].first], fn_.params()[i]);
    for (const Instruction& inst : source_.body) {
      inst_ = &inst;
      build_.location = inst.location;
      if (!inst.label.empty()) {
        if (build_.block.valid()) build_.Jump(labels_[inst.label]);
        build_.block = labels_[inst.label];
        continue;
      }
      if (!build_.block.valid()) build_.block = fn_.AddBlock();
      RECLAIM_RETURN_IF_ERROR(LowerInstruction());
    }
    if (build_.block.valid()) ReturnNothing();
    return absl::OkStatus();
  }

 private:
  struct Variable {
    ValueId slot;
    // Only where `undef` can reach: whether the variable holds a real value.
    ValueId is_defined;
  };

  absl::Status Error(std::string_view message) const {
    return module_.sources.Error(build_.location, message);
  }
  std::string Spell(TypeId type) const {
    int pointers = 0;
    for (; module_.Is(type, TypeKind::kPointer); ++pointers) type = module_[type].element;
    std::string text(
        std::ranges::find(kBaseTypes, type, [](const auto& entry) { return entry.second; })->first);
    for (int i = 0; i < pointers; ++i) text = StrCat("ptr<", text, ">");
    return text;
  }
  TypeId TypeOf(const Variable& variable) const {
    return module_[fn_.TypeOf(variable.slot)].element;
  }
  // `set` writes, and `get` reads, a second variable of the same name.
  static std::string Shadow(const std::string& name) { return name + " (shadow)"; }

  absl::Status Declare(const std::string& name, TypeId type) {
    Variable& variable = variables_[name];
    if (!variable.slot.valid()) variable.slot = build_.Slot(type, module_.Intern(name));
    if (TypeOf(variable) == type) return absl::OkStatus();
    return Error(StrCat(Quote(name, '`'), " has two types: ", Spell(TypeOf(variable)), " and ",
                        Spell(type)));
  }

  // For a destination whose type is left out.
  absl::StatusOr<TypeId> Infer(const Instruction& inst) {
    if (const auto known = variables_.find(inst.dest); known != variables_.end())
      return TypeOf(known->second);
    if (const Simple* simple = FindSimple(inst.op)) return simple->result;
    if (inst.value) {
      if (inst.value->kind != Literal::Kind::kNumber)
        return inst.value->kind == Literal::Kind::kBool ? kBoolType : kCharType;
      return inst.value->text.find_first_of(".eE") == std::string::npos ? kI64Type : kF64Type;
    }
    if (inst.op == "call" && inst.funcs.size() == 1) {
      RECLAIM_ASSIGN_OR_RETURN(const FuncId callee, resolve_(inst.funcs[0], inst.location));
      if (!module_[callee].results.empty()) return module_[callee].results[0].type;
    }
    if (const auto first = inst.args.empty() ? variables_.end() : variables_.find(inst.args[0]);
        first != variables_.end()) {
      const TypeId type = TypeOf(first->second);
      if (inst.op == "id" || inst.op == "ptradd") return type;
      if (inst.op == "load" && module_.Is(type, TypeKind::kPointer)) return module_[type].element;
    }
    return Error(StrCat(Quote(inst.dest, '`'), " needs a type"));
  }

  absl::Status DeclareNames() {
    for (size_t i = 0; i < source_.params.size(); ++i) {
      if (variables_.contains(source_.params[i].first))
        return Error("two parameters have the same name");
      RECLAIM_RETURN_IF_ERROR(Declare(source_.params[i].first, fn_.TypeOf(fn_.params()[i])));
    }
    for (const Instruction& inst : source_.body) {
      build_.location = inst.location;
      if (inst.op == "speculate" || inst.op == "commit" || inst.op == "guard") {
        return Error(
            StrCat("the speculation extension of Bril (`", inst.op, "`) is not supported"));
      }
      if (!inst.label.empty() &&
          !labels_.emplace(inst.label, fn_.AddBlock(module_.Intern(inst.label))).second) {
        return Error(StrCat("the label ", Quote("." + inst.label, '`'), " stands twice"));
      }
      if (inst.dest.empty()) continue;
      RECLAIM_ASSIGN_OR_RETURN(
          const TypeId type, inst.type ? Convert(module_, *inst.type, inst.location) : Infer(inst));
      RECLAIM_RETURN_IF_ERROR(Declare(inst.dest, type));
      if (inst.op == "get") RECLAIM_RETURN_IF_ERROR(Declare(Shadow(inst.dest), type));
    }
    build_.location = source_.location;
    return absl::OkStatus();
  }

  // An undefined value may be copied, but not used.
  void DeclareFlags() {
    std::vector<Arc> copies;
    std::vector<uint32_t> undefined;
    std::vector<Variable*> by_slot(fn_.num_values());
    for (auto& [name, variable] : variables_) by_slot[variable.slot.index] = &variable;
    const auto copy = [&](const std::string& from, const std::string& to) {
      if (variables_.contains(from) && variables_.contains(to))
        copies.push_back({variables_[from].slot.index, variables_[to].slot.index});
    };
    for (const Instruction& inst : source_.body) {
      if (inst.op == "undef" && !inst.dest.empty())
        undefined.push_back(variables_[inst.dest].slot.index);
      if (inst.op == "id" && inst.args.size() == 1) copy(inst.args[0], inst.dest);
      if (inst.op == "get") copy(Shadow(inst.dest), inst.dest);
      if (inst.op == "set" && inst.args.size() == 2) copy(inst.args[1], Shadow(inst.args[0]));
    }
    const std::vector<bool> reached =
        ReachableFrom(Digraph(by_slot.size(), copies), std::move(undefined));
    for (size_t i = 0; i < by_slot.size(); ++i) {
      if (reached[i]) by_slot[i]->is_defined = build_.Slot(kBoolType, fn_[by_slot[i]->slot].name);
    }
  }

  void Write(const Variable& variable, ValueId value) {
    build_.Store(variable.slot, value);
    if (variable.is_defined.valid()) build_.Store(variable.is_defined, build_.Bool(true));
  }

  absl::StatusOr<Variable> Find(const std::string& name, TypeId wanted = {}) {
    const auto found = variables_.find(name);
    if (found == variables_.end()) return Error(StrCat("unknown variable ", Quote(name, '`')));
    if (wanted.valid() && TypeOf(found->second) != wanted) {
      return Error(StrCat("`", inst_->op, "` needs ", Spell(wanted), " here, but ",
                          Quote(name, '`'), " is ", Spell(TypeOf(found->second))));
    }
    return found->second;
  }

  absl::StatusOr<ValueId> Read(size_t position, TypeId wanted = {}) {
    RECLAIM_ASSIGN_OR_RETURN(const Variable variable, Find(inst_->args[position], wanted));
    if (variable.is_defined.valid())
      build_.Require(build_.Load(variable.is_defined),
                     StrCat(Quote(inst_->args[position], '`'), " is undefined"));
    return build_.Load(variable.slot);
  }

  absl::Status Copy(const std::string& from, const std::string& to) {
    RECLAIM_ASSIGN_OR_RETURN(
        const Variable source,
        Find(from, variables_.contains(to) ? TypeOf(variables_[to]) : TypeId()));
    // A `set` that no `get` reads does nothing.
    if (!variables_.contains(to)) return absl::OkStatus();
    Write(variables_[to], build_.Load(source.slot));
    if (source.is_defined.valid())
      build_.Store(variables_[to].is_defined, build_.Load(source.is_defined));
    return absl::OkStatus();
  }

  absl::Status Give(ValueId value) {
    const Variable& variable = variables_[inst_->dest];
    if (fn_.TypeOf(value) != TypeOf(variable)) {
      return Error(StrCat("`", inst_->op, "` gives ", Spell(fn_.TypeOf(value)), ", but ",
                          Quote(inst_->dest, '`'), " is ", Spell(TypeOf(variable))));
    }
    Write(variable, value);
    return absl::OkStatus();
  }

  absl::Status Shape(size_t args, bool has_dest, size_t labels = 0, size_t funcs = 0) const {
    const std::string op = Quote(inst_->op, '`');
    if (inst_->args.size() != args)
      return Error(StrCat(op, " takes ", Plural(args, "argument"), ", not ", inst_->args.size()));
    if (inst_->labels.size() != labels)
      return Error(StrCat(op, " takes ", Plural(labels, "label")));
    if (inst_->funcs.size() != funcs)
      return Error(StrCat(op, " takes ", Plural(funcs, "function")));
    if (inst_->dest.empty() == has_dest)
      return Error(StrCat(op, has_dest ? " needs a destination" : " gives no value"));
    for (const std::string& label : inst_->labels) {
      if (!labels_.contains(label)) return Error(StrCat("unknown label ", Quote("." + label, '`')));
    }
    return absl::OkStatus();
  }

  void ReturnNothing() {
    if (fn_.results.empty()) return build_.Return({});
    build_.Trap(StrCat(Quote("@" + source_.name, '`'), " ends without returning a value"));
  }

  absl::Status LowerConst() {
    RECLAIM_RETURN_IF_ERROR(Shape(0, true));
    const TypeId type = TypeOf(variables_[inst_->dest]);
    const Literal::Kind kind = type == kBoolType   ? Literal::Kind::kBool
                               : type == kCharType ? Literal::Kind::kChar
                                                   : Literal::Kind::kNumber;
    const bool fits = inst_->value && inst_->value->kind == kind && IsScalar(type);
    const std::optional<uint64_t> bits = !fits              ? std::nullopt
                                         : type == kI64Type ? ParseWholeNumber(inst_->value->text)
                                                            : ParseScalar(type, inst_->value->text);
    if (!bits) return Error(StrCat("this is no constant of type ", Spell(type)));
    return Give(build_.Const(type, *bits));
  }

  absl::Status LowerCall() {
    if (inst_->funcs.size() != 1) return Shape(inst_->args.size(), false, 0, 1);
    RECLAIM_ASSIGN_OR_RETURN(const FuncId id, resolve_(inst_->funcs[0], inst_->location));
    const reclaim::Function& callee = module_[id];
    RECLAIM_RETURN_IF_ERROR(
        Shape(callee.params().size(), !callee.results.empty() && !inst_->dest.empty(), 0, 1));
    ValueList args;
    for (ValueId param : callee.params()) {
      RECLAIM_ASSIGN_OR_RETURN(const ValueId arg, Read(args.size(), callee.TypeOf(param)));
      args.push_back(arg);
    }
    const ValueList results = build_.Call(id, std::move(args));
    return inst_->dest.empty() ? absl::OkStatus() : Give(results[0]);
  }

  absl::Status LowerPrint() {
    RECLAIM_RETURN_IF_ERROR(Shape(inst_->args.size(), false));
    ValueList values;
    while (values.size() < inst_->args.size()) {
      RECLAIM_ASSIGN_OR_RETURN(const ValueId value, Read(values.size()));
      values.push_back(IsScalar(fn_.TypeOf(value)) ? value : build_.String("<pointer>"));
    }
    for (size_t i = 0; i < values.size(); ++i) {
      if (i > 0) build_.Emit(Opcode::kPrint, {build_.String(" ")});
      build_.Emit(fn_.TypeOf(values[i]) == kF64Type ? Opcode::kPrintDecimals : Opcode::kPrint,
                  {values[i]});
    }
    build_.Emit(Opcode::kPrint, {build_.String("\n")});
    return absl::OkStatus();
  }

  absl::Status LowerMemory() {
    const std::string& op = inst_->op;
    RECLAIM_RETURN_IF_ERROR(
        Shape(op == "store" || op == "ptradd" ? 2 : 1, op != "store" && op != "free"));
    RECLAIM_ASSIGN_OR_RETURN(const ValueId first, Read(0, op == "alloc" ? kI64Type : TypeId()));
    const TypeId pointer = op == "alloc" ? TypeOf(variables_[inst_->dest]) : fn_.TypeOf(first);
    if (!module_.Is(pointer, TypeKind::kPointer))
      return Error(StrCat("`", op, "` needs a pointer, not ", Spell(pointer)));
    if (op == "alloc") return Give(build_.Emit(Opcode::kAlloc, {first}, pointer));
    if (op == "load") return Give(build_.Load(first));
    if (op == "free") {
      build_.Emit(Opcode::kFree, {first});
      return absl::OkStatus();
    }
    RECLAIM_ASSIGN_OR_RETURN(const ValueId second,
                             Read(1, op == "store" ? module_[pointer].element : kI64Type));
    if (op == "ptradd") return Give(build_.Binary(Opcode::kPtrAdd, first, second));
    build_.Store(first, second);
    return absl::OkStatus();
  }

  absl::Status LowerTerminator() {
    const std::string& op = inst_->op;
    const size_t args = op == "br"                           ? 1
                        : op == "jmp" || inst_->args.empty() ? 0
                                                             : fn_.results.size();
    RECLAIM_RETURN_IF_ERROR(Shape(args, false, op == "br" ? 2 : op == "jmp" ? 1 : 0));
    if (op == "jmp") {
      build_.Jump(labels_[inst_->labels[0]]);
    } else if (args == 0) {
      ReturnNothing();
    } else {
      RECLAIM_ASSIGN_OR_RETURN(const ValueId value,
                               Read(0, op == "br" ? kBoolType : fn_.results[0].type));
      if (op == "br") build_.Branch(value, labels_[inst_->labels[0]], labels_[inst_->labels[1]]);
      if (op == "ret") build_.Return({value});
    }
    build_.block = {};
    return absl::OkStatus();
  }

  absl::Status LowerInstruction() {
    const std::string& op = inst_->op;
    if (const Simple* simple = FindSimple(op)) {
      RECLAIM_RETURN_IF_ERROR(Shape(Info(simple->op).operands, true));
      ValueList operands;
      while (operands.size() < inst_->args.size()) {
        RECLAIM_ASSIGN_OR_RETURN(const ValueId operand, Read(operands.size(), simple->operand));
        operands.push_back(operand);
      }
      return Give(build_.Emit(simple->op, std::move(operands), simple->result));
    }
    if (op == "const") return LowerConst();
    if (op == "call") return LowerCall();
    if (op == "print") return LowerPrint();
    if (op == "jmp" || op == "br" || op == "ret") return LowerTerminator();
    if (op == "alloc" || op == "free" || op == "load" || op == "store" || op == "ptradd")
      return LowerMemory();
    if (op == "nop") return Shape(0, false);
    if (op != "id" && op != "get" && op != "set" && op != "undef")
      return Error(StrCat("unknown operation ", Quote(op, '`')));
    RECLAIM_RETURN_IF_ERROR(Shape(op == "set" ? 2 : op == "id" ? 1 : 0, op != "set"));
    if (op == "set") return Copy(inst_->args[1], Shadow(inst_->args[0]));
    if (op != "undef") return Copy(op == "id" ? inst_->args[0] : Shadow(inst_->dest), inst_->dest);
    const Variable& variable = variables_[inst_->dest];
    build_.Store(variable.slot, build_.Undef(TypeOf(variable)));
    build_.Store(variable.is_defined, build_.Bool(false));
    return absl::OkStatus();
  }

  Module& module_;
  const Function& source_;
  reclaim::Function& fn_;
  Builder build_;
  Resolver resolve_;
  const Instruction* inst_ = nullptr;
  absl::flat_hash_map<std::string, Variable> variables_;
  absl::flat_hash_map<std::string, BlockId> labels_;
};

}  // namespace

absl::StatusOr<FuncId> Declare(Module& module, const Function& source) {
  reclaim::Function fn({.name = module.Intern(source.name), .location = source.location});
  for (const auto& [name, type] : source.params) {
    RECLAIM_ASSIGN_OR_RETURN(const TypeId converted, Convert(module, type, source.location));
    fn.AddParam(reclaim::Function::kEntry, converted, module.Intern(name));
  }
  if (source.result) {
    RECLAIM_ASSIGN_OR_RETURN(const TypeId converted,
                             Convert(module, *source.result, source.location));
    fn.results.push_back({converted});
  }
  return module.AddFunction(std::move(fn));
}

absl::Status Lower(
    Module& module, const Function& source, FuncId id,
    absl::FunctionRef<absl::StatusOr<FuncId>(const std::string& name, Location use)> resolve) {
  return Lowerer(module, source, id, resolve).Run();
}

}  // namespace reclaim::bril

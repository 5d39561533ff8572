#include <algorithm>

#include "absl/strings/str_cat.h"
#include "reclaim/base/text.h"
#include "reclaim/ir/text/lowerer.h"
#include "reclaim/ir/typing.h"

namespace reclaim {
namespace {

constexpr std::pair<std::string_view, Opcode> kBinaryOpcodes[] = {
    {"+", Opcode::kAdd},    {"-", Opcode::kSub},  {"*", Opcode::kMul}, {"/", Opcode::kDiv},
    {"%", Opcode::kRem},    {"&", Opcode::kAnd},  {"|", Opcode::kOr},  {"^", Opcode::kXor},
    {"<<", Opcode::kShl},   {">>", Opcode::kShr}, {"==", Opcode::kEq}, {"!=", Opcode::kNe},
    {"<", Opcode::kLt},     {"<=", Opcode::kLe},  {">", Opcode::kGt},  {">=", Opcode::kGe},
    {"++", Opcode::kConcat}};

// A built-in function that is one instruction. Without a `result`, it has its first operand's.
struct Builtin {
  std::string_view name;
  Opcode op;
  TypeId result;
};

constexpr Builtin kBuiltins[] = {{"len", Opcode::kLength, kI64Type},
                                 {"byte_at", Opcode::kByteAt, kU8Type},
                                 {"substring", Opcode::kSubstring, kStrType},
                                 {"to_string", Opcode::kToString, kStrType},
                                 {"sqrt", Opcode::kSqrt},
                                 {"exp", Opcode::kExp},
                                 {"log", Opcode::kLog},
                                 {"sin", Opcode::kSin},
                                 {"cos", Opcode::kCos},
                                 {"pow", Opcode::kPow},
                                 {"abs", Opcode::kAbs},
                                 {"floor", Opcode::kFloor},
                                 {"min", Opcode::kMin},
                                 {"max", Opcode::kMax},
                                 {"free", Opcode::kFree},
                                 {"print_decimals", Opcode::kPrintDecimals},
                                 {"alloc", Opcode::kAlloc},
                                 {"bitcast", Opcode::kBitcast}};

bool IsNumberLiteral(const Node& node) {
  return node.kind == NodeKind::kLiteral &&
         (node.token->kind == TokenKind::kInteger || node.token->kind == TokenKind::kFloat);
}

std::string Spelled(const Node& node) { return Quote(node.token->Text(), '`'); }

}  // namespace

ValueId Lowerer::LowerLiteral(const Node& node, TypeId hint) {
  TypeId type = kBoolType;
  switch (node.token->kind) {
    case TokenKind::kString:
      return build().String(node.token->Text());
    case TokenKind::kInteger:
      type = IsNumber(hint) ? hint : kI64Type;
      break;
    case TokenKind::kFloat:
      type = IsFloat(hint) ? hint : kF64Type;
      break;
    case TokenKind::kChar:
      type = kCharType;
      break;
    default:
      break;
  }
  return build().Const(type, in_.LiteralBits(*node.token, node.negative, type));
}

FuncId Lowerer::FunctionNamed(const Node& node) const {
  if (node.kind != NodeKind::kName) return {};
  if (const Binding* local = FindBinding(*node.token)) {
    return local->kind == Binding::Kind::kFunction ? local->function : FuncId();
  }
  return Lookup(in_.symbols.functions, node.token->Text());
}

ValueId Lowerer::LowerName(const Node& node) {
  if (const FuncId function = FunctionNamed(node); function.valid())
    return build().Closure(function);
  if (const Binding* local = FindBinding(*node.token)) {
    const ValueId value = Resolve(*local);
    return local->kind == Binding::Kind::kSlot ? build().Load(value) : value;
  }
  const std::string name = node.token->Text();
  if (const GlobalId global = Lookup(in_.symbols.globals, name); global.valid())
    return build().ReadGlobal(global);
  const CtorId ctor = Lookup(in_.symbols.ctors, name);
  if (!ctor.valid()) return Fail(node, absl::StrCat("unknown name ", Spelled(node)));
  if (const size_t fields = module_[ctor].fields.size(); fields != 0) {
    return Fail(node, absl::StrCat(Spelled(node), " takes ", Plural(fields, "argument")));
  }
  return build().Construct(ctor, {});
}

ValueId Lowerer::LowerCast(const Node& node, ValueId value) {
  if (TypeOf(value) == node.type || node.type == kAnyType) return Coerce(node, value, node.type);
  return Checked(node, TypeOf(value) == kAnyType ? Opcode::kUnbox : Opcode::kConvert, {value},
                 node.type)[0];
}

Recursive<ValueList> Lowerer::LowerExpression(const Node& node, Want want) {
  // A value that nothing takes is usually the rest of the line above.
  const bool is_unit = node.kind == NodeKind::kTuple && node.children.empty();
  if (!is_unit && (want.mode == Want::Mode::kNothing ||
                   (want.mode == Want::Mode::kReturn && want.types.empty()))) {
    Fail(node, "this value is not used; bind it with `let _ =` if that is meant");
  }
  At(node);
  ValueList values;
  ValueId value;
  if (node.kind == NodeKind::kLiteral) {
    value = LowerLiteral(node, want.hint());
  } else if (node.kind == NodeKind::kName) {
    value = LowerName(node);
  } else if (node.kind == NodeKind::kUnary) {
    value = co_await LowerUnary(node, want.hint());
  } else if (node.kind == NodeKind::kBinary) {
    value = co_await LowerBinary(node, want.hint());
  } else if (node.kind == NodeKind::kCast || node.kind == NodeKind::kMember) {
    // A literal is converted like any other number, unless that would lose range or round twice.
    const Node& inner = tree_[node.children[0]];
    const bool is_direct = IsNumberLiteral(inner) &&
                           (IsFloat(node.type) || (node.type == kU64Type && !inner.negative));
    const Want operand = Hint(is_direct ? node.type : TypeId());
    value = co_await LowerOne(node.children[0], operand);
    At(node);
    if (node.kind == NodeKind::kCast) {
      value = LowerCast(node, value);
    } else {
      const std::optional<Member> member = MemberNamed(node, TypeOf(value));
      value = member ? ReadMember(value, *member) : build().Undef(kAnyType);
    }
  } else if (node.kind == NodeKind::kIndex) {
    value = co_await LowerIndex(node);
  } else if (node.kind == NodeKind::kList) {
    value = co_await LowerList(node, want.hint());
  } else if (node.kind == NodeKind::kLambda) {
    const FuncId lambda = DeclareNested(node, "lambda");
    co_await LowerFunction(lambda, node.children[0]);
    value = build().Closure(lambda);
  } else if (node.kind == NodeKind::kTuple) {
    for (size_t i = 0; i < node.children.size(); ++i) {
      const Want element = Hint(i < want.types.size() ? want.types[i] : TypeId());
      const ValueId part = co_await LowerOne(node.children[i], element);
      values.push_back(part);
    }
  } else {
    value = Fail(node, "a range cannot stand here");
  }
  if (value.valid()) values.push_back(value);
  co_return Deliver(node, std::move(values), want);
}

Recursive<ValueId> Lowerer::LowerAddress(const Node& node) {
  const Binding* local = node.kind == NodeKind::kName ? FindBinding(*node.token) : nullptr;
  if (local != nullptr && local->kind == Binding::Kind::kSlot) co_return Resolve(*local);
  const bool is_index = node.kind == NodeKind::kIndex && node.children.size() == 2;
  if (is_index || (node.kind == NodeKind::kUnary && node.op == "*")) {
    const ValueId pointer = co_await LowerOne(node.children[0], Want());
    if (module_.Is(TypeOf(pointer), TypeKind::kPointer)) {
      ValueId offset;
      if (is_index) offset = co_await LowerOne(node.children[1], Exactly(kI64Type));
      At(node);
      co_return is_index ? build().Binary(Opcode::kPtrAdd, pointer, offset) : pointer;
    }
    Fail(node, absl::StrCat("expected a pointer, found ", module_.TypeName(TypeOf(pointer))));
  }
  Fail(node, "expected a `var`, `*pointer` or `pointer[index]`");
  co_return build().Slot(kAnyType);
}

Recursive<ValueId> Lowerer::LowerUnary(const Node& node, TypeId hint) {
  if (node.op == "&" || node.op == "*") {
    const Node& place = node.op == "&" ? tree_[node.children[0]] : node;
    const ValueId address = co_await LowerAddress(place);
    co_return node.op == "&" ? address : build().Load(address);
  }
  const ValueId operand = co_await LowerOne(node.children[0], Hint(hint));
  co_return Checked(node, node.op == "-" ? Opcode::kNeg : Opcode::kNot, List(operand),
                    TypeOf(operand))[0];
}

// A literal takes the type of the other side.
Recursive<ValueList> Lowerer::LowerPair(NodeId left, NodeId right, TypeId hint, bool compares) {
  const bool right_first = IsNumberLiteral(tree_[left]) && !IsNumberLiteral(tree_[right]);
  if (right_first) std::swap(left, right);
  const ValueId first = co_await LowerOne(left, Hint(hint));
  const TypeId type =
      module_.Is(TypeOf(first), TypeKind::kPointer) && !compares ? kI64Type : TypeOf(first);
  const ValueId second = co_await LowerOne(right, Exactly(type));
  ValueList pair = List(first);
  pair.insert(right_first ? pair.begin() : pair.end(), second);
  co_return pair;
}

Recursive<ValueId> Lowerer::LowerShortCircuit(const Node& node) {
  const ValueId left = co_await LowerOne(node.children[0], Exactly(kBoolType));
  const BlockId rest = NewBlock("rest"), decided = NewBlock("decided"), join = NewBlock("join");
  const bool is_and = node.op == "&&";
  At(node);
  Branch(left, is_and ? rest : decided, is_and ? decided : rest);
  build().block = decided;
  Jump(join, List(build().Bool(!is_and)));
  build().block = rest;
  const ValueId right = co_await LowerOne(node.children[1], Exactly(kBoolType));
  Jump(join, List(right));
  build().block = join;
  co_return fn().AddParam(join, kBoolType);
}

Recursive<ValueId> Lowerer::LowerBinary(const Node& node, TypeId hint) {
  if (node.op == "&&" || node.op == "||") {
    const ValueId value = co_await LowerShortCircuit(node);
    co_return value;
  }
  Opcode op = Opcode::kAdd;
  for (const auto& entry : kBinaryOpcodes) {
    if (entry.first == node.op) op = entry.second;
  }
  if (IsComparison(op)) hint = {};
  ValueList operands =
      co_await LowerPair(node.children[0], node.children[1], hint, IsComparison(op));
  const TypeId type = TypeOf(operands[0]);
  if ((op == Opcode::kEq || op == Opcode::kNe) &&
      (module_.Is(type, TypeKind::kPointer) || module_.HasIdentity(type))) {
    const ValueId same = Checked(node, Opcode::kSame, std::move(operands), kBoolType)[0];
    co_return op == Opcode::kEq ? same : build().Emit(Opcode::kNot, List(same), kBoolType);
  }
  if (op == Opcode::kConcat && IsArray(operands[0]))
    co_return Concatenate(node, operands[0], operands[1]);
  if (module_.Is(type, TypeKind::kPointer) && (op == Opcode::kAdd || op == Opcode::kSub)) {
    if (op == Opcode::kSub) operands[1] = build().Emit(Opcode::kNeg, List(operands[1]), kI64Type);
    op = Opcode::kPtrAdd;
  }
  co_return Checked(node, op, std::move(operands), IsComparison(op) ? kBoolType : type)[0];
}

Recursive<ValueList> Lowerer::LowerArguments(const Node& call, TypeList types, size_t first) {
  const size_t given = call.children.size() - first;
  if (given != types.size()) {
    Fail(call, absl::StrCat("expected ", Plural(types.size(), "argument"), ", found ", given));
  }
  ValueList args;
  for (size_t i = 0; i < types.size(); ++i) {
    ValueId arg;
    if (i < given) arg = co_await LowerOne(call.children[first + i], Exactly(types[i]));
    args.push_back(arg.valid() ? arg : build().Undef(types[i]));
  }
  At(call);
  co_return args;
}

Recursive<ValueList> Lowerer::LowerCall(const Node& node, Want want) {
  const Node& head = tree_[node.children[0]];
  const FuncId callee = FunctionNamed(head);
  if (!callee.valid() && head.kind == NodeKind::kName && FindBinding(*head.token) == nullptr &&
      !Lookup(in_.symbols.globals, head.token->Text()).valid()) {
    const CtorId ctor = Lookup(in_.symbols.ctors, head.token->Text());
    ValueList values;
    if (ctor.valid()) {
      TypeList types;
      for (const Field& field : module_[ctor].fields) types.push_back(field.type);
      values = co_await LowerArguments(node, types);
      values = List(build().Construct(ctor, values));
    } else if (head.token->Is("raise")) {
      values = co_await LowerRaise(node);
    } else if (IsOfPrelude(*head.token)) {
      values = co_await LowerPrelude(node);
    } else {
      values = co_await LowerBuiltin(node, want.hint());
    }
    co_return Deliver(node, std::move(values), want);
  }

  Inst call{.op = Opcode::kCall};
  TypeList params, results;
  if (callee.valid()) {
    call.symbol = callee.index;
    params = module_[callee].TypesOf(module_[callee].params());
    results = module_[callee].ResultTypes();
  } else {
    const ValueId closure = co_await LowerOne(node.children[0], Want());
    const Type& type = module_[TypeOf(closure)];
    call.op = Opcode::kApply;
    call.operands.push_back(closure);
    params = type.params;
    results = type.results;
    if (type.kind == TypeKind::kAny) {
      params.assign(std::max<size_t>(node.children.size() - 1, 1), kAnyType);
      results.push_back(kAnyType);
    } else if (type.kind != TypeKind::kFunction) {
      Fail(node, absl::StrCat("expected a function, found ", module_.TypeName(TypeOf(closure))));
    }
  }
  const ValueList args = co_await LowerArguments(node, params);
  call.operands.insert(call.operands.end(), args.begin(), args.end());
  if (!callee.valid()) ApplyLeadingArguments(call);
  if (want.mode == Want::Mode::kReturn && results == want.types &&
      (frames_.back().handlers.empty() || !in_.may_raise)) {
    call.op = callee.valid() ? Opcode::kTailCall : Opcode::kTailApply;
    co_return Diverge(std::move(call));
  }
  co_return Deliver(node, EmitCall(std::move(call), results), want);
}

Recursive<ValueList> Lowerer::LowerBuiltin(const Node& node, TypeId hint) {
  const Node& head = tree_[node.children[0]];
  const size_t given = node.children.size() - 1;
  ValueList args;
  if (IsArrayBuiltin(*head.token)) {
    const ValueId value = co_await LowerArrayBuiltin(node, hint);
    co_return List(value);
  }
  if (head.token->Is("partial")) {
    const FuncId code = given == 0 ? FuncId() : FunctionNamed(tree_[node.children[1]]);
    if (!code.valid()) co_return List(Fail(node, "`partial` takes the name of a function first"));
    const TypeList types(given - 1, kAnyType);
    args = co_await LowerArguments(node, types, 2);
    Inst closure{.op = Opcode::kClosure, .symbol = code.index, .operands = std::move(args)};
    const Inst& added = build().Add(std::move(closure), TypeList(1, kAnyType));
    if (const std::string error = TypeError(module_, fn(), added); !error.empty())
      Fail(node, error);
    co_return added.results;
  }
  const bool prints = head.token->Is("print") || head.token->Is("println");
  const Builtin* builtin = nullptr;
  for (const Builtin& candidate : kBuiltins) {
    if (head.token->Is(candidate.name)) builtin = &candidate;
  }
  if (!prints && builtin == nullptr)
    co_return List(Fail(head, absl::StrCat("unknown function ", Spelled(head))));
  if (!prints && std::cmp_not_equal(given, Info(builtin->op).operands)) {
    co_return List(Fail(node, absl::StrCat(Spelled(head), " takes ",
                                           Plural(Info(builtin->op).operands, "argument"))));
  }
  if (!prints && HasTrait(builtin->op, kIsArithmetic) && given == 2) {
    args = co_await LowerPair(node.children[1], node.children[2], hint);
  }
  const Want each = Hint(!prints && HasTrait(builtin->op, kIsArithmetic) ? hint : TypeId());
  while (args.size() < given) {
    const ValueId arg = co_await LowerOne(node.children[args.size() + 1], each);
    args.push_back(arg);
  }
  if (prints) {
    if (head.token->Is("println")) args.push_back(build().String("\n"));
    for (ValueId arg : args) Print(node, arg);
    co_return ValueList();
  }
  if (builtin->op == Opcode::kLength && IsArray(args[0]))
    co_return Checked(node, Opcode::kDim, std::move(args), kI64Type);
  TypeId result = builtin->result.valid() ? builtin->result : TypeOf(args[0]);
  if (builtin->op == Opcode::kAlloc || builtin->op == Opcode::kBitcast) {
    if (!node.type.valid())
      co_return List(Fail(node, absl::StrCat(Spelled(head), " needs a type in angle brackets")));
    result = builtin->op == Opcode::kAlloc ? module_.PointerTo(node.type) : node.type;
  }
  co_return Checked(node, builtin->op, std::move(args),
                    Info(builtin->op).results == 0 ? TypeId() : result);
}

}  // namespace reclaim

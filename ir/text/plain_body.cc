#include "reclaim/ir/text/plain_body.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "reclaim/base/text.h"
#include "reclaim/ir/builder.h"

namespace reclaim {
namespace {

class PlainBodyReader {
 public:
  PlainBodyReader(Reader& reader, FuncId id, ValueTables& tables)
      : in_(reader), fn_(reader.module[id]), tables_(tables), values_(tables[id]) {}

  void Read(const SignatureSyntax& signature) {
    for (size_t i = 0; i < signature.params.size(); ++i)
      values_[signature.params[i].name->Text()] = fn_.params()[i];
    DeclareBlocks();
    while (!in_.Accept("}") && !in_.failed()) ReadBlock();
    for (const auto& [value, mention] : mentions_) {
      if (!fn_.TypeOf(value).valid())
        in_.Fail(mention->location, absl::StrCat("unknown value %", mention->spelling));
    }
  }

 private:
  bool OnSameLine(std::string_view text) const {
    return in_.Peek().Is(text) && !in_.Peek().starts_line;
  }

  // Blocks get their ids in the order they are written, whatever jumps to them first.
  void DeclareBlocks() {
    for (size_t i = 0; !in_.Peek(i).Is("}") && in_.Peek(i).kind != TokenKind::kEnd; ++i) {
      if (!in_.Peek(i).Is("^") || (i > 0 && !in_.Peek(i).starts_line)) continue;
      const Token& name = in_.Peek(i + 1);
      const BlockId block = i == 0 ? Function::kEntry : fn_.AddBlock();
      fn_[block].name = in_.NameOf(name);
      if (!blocks_.emplace(name.Text(), block).second)
        in_.Fail(name.location, "two blocks have this name");
    }
  }

  BlockId ReadBlockName() {
    in_.Expect("^");
    const Token& name = in_.ExpectLocalName();
    const BlockId block = Lookup(blocks_, name.Text());
    if (block.valid()) return block;
    in_.Fail(name.location, absl::StrCat("this function has no block ^", name.spelling));
    return Function::kEntry;
  }

  // A value may be used above its definition, so it has no type until then.
  ValueId Mention(const Token& name) {
    const auto [entry, added] = values_.try_emplace(name.Text());
    if (added) {
      entry->second = fn_.AddValue({.name = in_.NameOf(name)});
      mentions_.emplace_back(entry->second, &name);
    }
    return entry->second;
  }

  ValueId Define(const Token& name, TypeId type) {
    const ValueId value = Mention(name);
    if (fn_.TypeOf(value).valid())
      in_.Fail(name.location, absl::StrCat("%", name.spelling, " is defined twice"));
    fn_[value].type = type;
    return value;
  }

  ValueId ReadValue() {
    in_.Expect("%");
    return Mention(in_.ExpectLocalName());
  }

  void ReadBlock() {
    const Location start = in_.Peek().location;
    const BlockId block = ReadBlockName();
    if (block != Function::kEntry && in_.Peek().Is("(")) {
      for (const ParamSyntax& param : in_.ReadParams()) {
        const ValueId value = Define(*param.name, param.type);
        fn_[value].block = block;
        fn_[value].convention = param.convention;
        if (param.owner != nullptr) fn_[value].owner = Mention(*param.owner);
        fn_[block].params.push_back(value);
      }
    }
    in_.Expect(":");
    while (!in_.Peek().Is("^") && !in_.Peek().Is("}") && !in_.failed())
      fn_.Append(block, ReadInst());
    if (fn_[block].insts.empty()) in_.Fail(start, "a block must end with its only terminator");
  }

  Inst ReadInst() {
    Inst inst{.op = Opcode::kUnreachable, .location = in_.Peek().origin};
    if (in_.Peek().Is("%")) {
      in_.ReadList("=", [&] {
        in_.Expect("%");
        const Token& name = in_.ExpectLocalName();
        in_.Expect(":");
        inst.results.push_back(Define(name, in_.ReadPlainType()));
      });
    }
    const std::optional<Opcode> op = OpcodeNamed(in_.Peek().spelling);
    if (!op) {
      in_.FailExpected("an instruction");
      return inst;
    }
    in_.Next();
    inst.op = *op;
    while (in_.Accept("[")) {
      const auto* flag = std::find(kFlagNames.begin(), kFlagNames.end(), in_.Peek().spelling);
      if (flag == kFlagNames.end()) in_.FailExpected("a flag");
      inst.flags |= 1 << (flag - kFlagNames.begin());
      in_.Next();
      in_.Expect("]");
    }
    ReadImmediate(inst);
    if (OnSameLine("%") || OnSameLine("^")) {
      do {
        if (inst.edges.empty() && in_.Peek().Is("%")) {
          inst.operands.push_back(ReadValue());
        } else {
          ReadEdge(inst);
        }
      } while (in_.Accept(","));
    }
    if (!in_.Peek().starts_line && !in_.Peek().Is("}")) in_.FailExpected("the end of the line");
    return inst;
  }

  template <typename IdT>
  IdT ReadSymbol(const Symbols::Table<IdT>& table, std::string_view what) {
    in_.Expect("@");
    const Token& name = in_.ExpectName("a name");
    const IdT id = Lookup(table, name.Text());
    if (!id.valid())
      in_.Fail(name.location, absl::StrCat("unknown ", what, " ", Quote(name.Text(), '`')));
    return id;
  }

  uint64_t ReadLiteral(TypeId type) {
    const bool negative = in_.Accept("-");
    return in_.LiteralBits(in_.Next(), negative, type);
  }

  void ReadImmediate(Inst& inst) {
    switch (Info(inst.op).immediate) {
      case Immediate::kNone:
        return;
      case Immediate::kBits:
        inst.bits = ReadLiteral(inst.results.empty() ? kI64Type : fn_.TypeOf(inst.result()));
        return;
      case Immediate::kNumber:
        inst.bits = ReadLiteral(kU32Type);
        return;
      case Immediate::kText:
        inst.symbol =
            in_.module.Intern(in_.ExpectKind(TokenKind::kString, "a string").Text()).index;
        return;
      case Immediate::kFunction:
        inst.symbol = ReadSymbol(in_.symbols.functions, "function").index;
        return;
      case Immediate::kGlobal:
        inst.symbol = ReadSymbol(in_.symbols.globals, "global").index;
        return;
      case Immediate::kConstructor:
        inst.symbol = in_.ReadConstructor().index;
        return;
      case Immediate::kField:
        inst.symbol = in_.ReadConstructor().index;
        in_.Expect(".");
        inst.bits = ReadLiteral(kU32Type);
        return;
      case Immediate::kFieldSet:
        inst.symbol = in_.ReadConstructor().index;
        in_.Expect("(");
        return in_.ReadList(")", [&] {
          const uint64_t field = ReadLiteral(kU32Type);
          if (field >= 64 || inst.bits >> field != 0)
            return in_.Fail(inst.location, "list fields below 64, in order");
          inst.bits |= uint64_t{1} << field;
        });
      case Immediate::kOuter: {
        const FuncId outer = ReadSymbol(in_.symbols.functions, "function");
        in_.Expect("%");
        const Token& name = in_.ExpectLocalName();
        const ValueId value =
            tables_.covers(outer) ? Lookup(tables_[outer], name.Text()) : ValueId();
        if (!value.valid())
          in_.Fail(name.location, absl::StrCat("no enclosing function has %", name.spelling));
        inst.symbol = outer.index;
        inst.bits = value.index;
      }
    }
  }

  void ReadEdge(Inst& inst) {
    Edge& edge = inst.edges.emplace_back();
    bool is_else = false;
    if (inst.op == Opcode::kSwitch || inst.op == Opcode::kMatch) {
      is_else = in_.Accept("else");
      edge.key = is_else ? Edge::kElse
                 : inst.op == Opcode::kMatch
                     ? in_.ReadConstructor().index
                     : ReadLiteral(in_.Peek().Is("-") ? kI64Type : kU64Type);
      in_.Expect(":");
    }
    edge.target = ReadBlockName();
    if (in_.Accept("(")) in_.ReadList(")", [&] { edge.args.push_back(ReadValue()); });
    if (inst.op == Opcode::kSwitch && is_else == in_.Peek().Is(","))
      in_.Fail(inst.location, "`switch` ends with its `else`");
  }

  Reader& in_;
  Function& fn_;
  const ValueTables& tables_;
  Symbols::Table<ValueId>& values_;
  Symbols::Table<BlockId> blocks_;
  std::vector<std::pair<ValueId, const Token*>> mentions_;
};

// Adds a test after each call that has none.
void PassExceptionsOn(Module& module, Function& fn) {
  Builder build(module, fn);
  BlockId unwind;
  for (BlockId block : fn.blocks()) {
    const std::vector<InstId> insts = build.Reopen(block);
    for (size_t i = 0; i < insts.size(); ++i) {
      const Inst& inst = fn[insts[i]];
      build.Keep(insts[i]);
      const bool may_raise = inst.op == Opcode::kApply ||
                             (inst.op == Opcode::kCall && !module[inst.function()].is_foreign());
      if (!may_raise || i + 1 == insts.size() || fn[insts[i + 1]].op == Opcode::kRaising) continue;
      if (!unwind.valid()) unwind = AddUnwindBlock(module, fn);
      const BlockId returned = fn.AddBlock();
      build.location = inst.location;
      build.Branch(build.Emit(Opcode::kRaising, {}, kBoolType), unwind, returned);
      build.block = returned;
    }
  }
}

}  // namespace

BlockId AddUnwindBlock(Module& module, Function& function) {
  Builder build(module, function);
  build.block = function.AddBlock(module.Intern("unwind"));
  ValueList nothing;
  for (TypeId type : function.ResultTypes()) nothing.push_back(build.Undef(type));
  build.Return(std::move(nothing));
  return build.block;
}

void ReadPlainBody(Reader& reader, FuncId id, const SignatureSyntax& signature,
                   ValueTables& tables) {
  PlainBodyReader(reader, id, tables).Read(signature);
  if (reader.may_raise && reader.module.stage == Stage::kOpen && !reader.failed())
    PassExceptionsOn(reader.module, reader.module[id]);
}

}  // namespace reclaim

#include <algorithm>
#include <utility>

#include "reclaim/ir/text/lowerer.h"
#include "reclaim/ir/typing.h"

namespace reclaim {

bool Lowerer::IsOfPrelude(const Token& name) {
  constexpr std::string_view kNames[] = {"append_file",  "eprint",     "eprintln",    "exit",
                                         "format_fixed", "from_bytes", "parse_float", "parse_int",
                                         "read_file",    "read_line",  "trap",        "write_file"};
  return std::ranges::count(kNames, name.spelling) > 0;
}

Recursive<ValueList> Lowerer::LowerPrelude(const Node& node) {
  const Token& name = *tree_[node.children[0]].token;
  if (name.Is("eprint") || name.Is("eprintln")) {
    ValueList parts;
    for (size_t i = 1; i < node.children.size(); ++i) {
      const ValueId part = co_await LowerOne(node.children[i], Want());
      parts.push_back(TypeOf(part) == kStrType
                          ? part
                          : Checked(node, Opcode::kToString, List(part), kStrType)[0]);
    }
    if (name.Is("eprintln")) parts.push_back(build().String("\n"));
    for (ValueId part : parts) Checked(node, Opcode::kWriteError, List(part));
    co_return ValueList();
  }
  if (name.Is("trap") && node.children.size() == 2 &&
      tree_[node.children[1]].kind == NodeKind::kLiteral) {
    At(node);
    Inst trap{.op = Opcode::kTrap,
              .symbol = module_.Intern(tree_[node.children[1]].token->Text()).index};
    co_return Diverge(std::move(trap));
  }
  const Opcode op = name.Is("trap") ? Opcode::kFail : *OpcodeNamed(name.spelling);
  PreludeSignature signature = SignatureOfPrelude(op);
  if (op == Opcode::kFromBytes) signature.params.push_back(module_.ArrayOf(kU8Type));
  Inst inst{.op = op};
  inst.operands = co_await LowerArguments(node, signature.params);
  const ValueList results = build().Add(std::move(inst), signature.results).results;
  if (op != Opcode::kExit && op != Opcode::kFail) co_return results;
  Inst end{.op = Opcode::kUnreachable};
  co_return Diverge(std::move(end));
}

}  // namespace reclaim

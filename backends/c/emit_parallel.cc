#include <set>

#include "absl/strings/str_cat.h"
#include "absl/strings/substitute.h"
#include "reclaim/backends/c/function_emitter.h"

namespace reclaim::c {

using absl::StrAppend;
using absl::StrCat;
using absl::Substitute;

namespace {

std::string Folded(Opcode op, const std::string& left, const std::string& right) {
  using enum Opcode;
  if (op == kMin || op == kMax)
    return Substitute("$0 $2 $1 ? $0 : $1", left, right, op == kMin ? "<" : ">");
  return StrCat("(uint64_t)", left,
                op == kAdd   ? " + "
                : op == kMul ? " * "
                : op == kAnd ? " & "
                : op == kOr  ? " | "
                             : " ^ ",
                right);
}

// Where folding a value in twice does no harm, the total so far serves as well as a neutral one.
std::string Neutral(Opcode op, const std::string& shared) {
  if (op == Opcode::kMul) return "1";
  return op == Opcode::kAdd || op == Opcode::kXor
             ? "0"
             : StrCat("__atomic_load_n(", shared, ", __ATOMIC_RELAXED)");
}

}  // namespace

// The loop itself stays, for when it is short. If the threads have run it, it finds nothing left.
std::string FunctionEmitter::Fork(const ParallelLoop& loop) {
  const BlockId header = loop.blocks[0];
  const std::string name = StrCat("rounds", header.index, "_", unit_.Name(id_)),
                    counter = Name(loop.counter);
  std::string values, before, after;
  for (ValueId value : loop.captured) {
    if (HasVariable(value)) StrAppend(&values, ", ", Name(value));
  }
  for (const auto& [total, op] : loop.totals) {
    StrAppend(&before, CType(total), " all_", Name(total), " = ", Name(total), "; ");
    StrAppend(&values, ", &all_", Name(total));
    StrAppend(&after, Name(total), " = all_", Name(total), "; ");
  }
  FunctionEmitter(unit_, model_, id_).DefineRounds(loop, name);
  return Substitute(
      "if (rc_is_worth_sharing($0, $1, $2)) { $5const struct $3 given = {0$4}; rc_share($3, "
      "&given, "
      "$0, $1, $2); $0 = $1; $6} ",
      counter, Name(loop.limit), loop.cost, name, values, before, after);
}

void FunctionEmitter::DefineRounds(const ParallelLoop& loop, const std::string& name) {
  const BlockId header = loop.blocks[0];
  // A struct may not be empty.
  std::string members = "char first; ", variables, statements;
  for (ValueId value : loop.captured) {
    if (!HasVariable(value)) continue;
    StrAppend(&members, CType(value), " ", Name(value), "; ");
    StrAppend(&variables, "  ", CType(value), " ", Name(value), " = given->", Name(value), ";\n");
  }
  StrAppend(&variables, "  int64_t ", Name(loop.counter), " = from;\n");
  std::string finish;
  for (const auto& [total, op] : loop.totals) {
    const std::string own = Name(total), shared = "given->all_" + own;
    StrAppend(&members, CType(total), "* all_", own, "; ");
    StrAppend(&variables, "  ", CType(total), " ", own, " = ", Neutral(op, shared), ";\n");
    StrAppend(&finish, Substitute("for ($0 old = 0; !__atomic_compare_exchange_n($1, &old, "
                                  "($0)($2), 0, __ATOMIC_RELAXED, __ATOMIC_RELAXED);) {} ",
                                  CType(total), shared, Folded(op, "old", own)));
  }
  const std::set<BlockId> inside(loop.blocks.begin(), loop.blocks.end());
  std::set<BlockId> traps;
  for (BlockId block : loop.blocks) {
    StrAppend(&statements, Label(unit_, id_, block), ":\n");
    if (block != header) variables += Declarations(fn_[block].params);
    for (InstId id : fn_[block].insts) {
      const Inst& inst = fn_[id];
      if (inst.results.size() == 1 && !HasVariable(inst.result())) continue;
      variables += Declarations(inst.results);
      const bool tests = block == header && IsTerminator(inst.op);
      StrAppend(&statements, "  ",
                unit_.Placed(inst.location,
                             tests ? StrCat("if (", Name(loop.counter), " >= to) { ", finish,
                                            "return; }\n  ",
                                            Goto(id_, inst.edges[0].target, inst.edges[0].args))
                                   : Statement(inst)),
                "\n");
      for (const Edge& edge : inst.edges) {
        if (!tests && !inside.contains(edge.target)) traps.insert(edge.target);
      }
    }
  }
  for (BlockId block : traps)
    StrAppend(&statements, Label(unit_, id_, block), ":\n  ", Statement(fn_.Terminator(block)),
              "\n");
  unit_.listing.Declare(name, StrCat("struct ", name, " { ", members, "};\n"));
  unit_.Define({"void", name, "const void* captured, int64_t from, int64_t to"},
               StrCat("  const struct ", name, "* given = (const struct ", name, "*)captured;\n",
                      variables, statements));
}

}  // namespace reclaim::c

#include <set>

#include "absl/strings/str_cat.h"
#include "absl/strings/substitute.h"
#include "reclaim/backends/c/function_emitter.h"

namespace reclaim::c {

using absl::StrAppend;
using absl::StrCat;
using absl::Substitute;

// The loop itself stays, for when it is short. If the threads have run it, it finds nothing left.
std::string FunctionEmitter::Fork(const ParallelLoop& loop) {
  const BlockId header = loop.blocks[0];
  const std::string name = StrCat("rounds", header.index, "_", unit_.Name(id_)),
                    counter = Name(fn_[header].params[0]);
  std::string values;
  for (ValueId value : loop.captured) {
    if (HasVariable(value)) StrAppend(&values, ", ", Name(value));
  }
  FunctionEmitter(unit_, model_, id_).DefineRounds(loop, name);
  return Substitute(
      "if (rc_is_worth_sharing($0, $1, $2)) { const struct $3 given = {0$4}; rc_share($3, &given, "
      "$0, $1, $2); $0 = $1; } ",
      counter, Name(loop.limit), loop.cost, name, values);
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
  const std::set<BlockId> inside(loop.blocks.begin(), loop.blocks.end());
  std::set<BlockId> traps;
  for (BlockId block : loop.blocks) {
    StrAppend(&statements, Label(unit_, id_, block), ":\n");
    for (ValueId param : fn_[block].params)
      StrAppend(&variables, "  ", CType(param), " ", Name(param),
                block == header ? " = from;\n" : ";\n");
    for (InstId id : fn_[block].insts) {
      const Inst& inst = fn_[id];
      if (inst.results.size() == 1 && !HasVariable(inst.result())) continue;
      variables += Declarations(inst.results);
      const bool tests = block == header && IsTerminator(inst.op);
      StrAppend(
          &statements, "  ",
          unit_.Placed(inst.location,
                       tests ? StrCat("if (", Name(fn_[header].params[0]), " >= to) return;\n  ",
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

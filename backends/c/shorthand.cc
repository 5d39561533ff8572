#include "reclaim/backends/c/shorthand.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "reclaim/analysis/function_analyses.h"
#include "reclaim/ir/typing.h"

namespace reclaim::c {
namespace {
// Some instructions repeat an operand, so a chain of them would double at each link.
constexpr size_t kLongestExpression = 200;
}  // namespace

Shorthand::Shorthand(const Module& module, const Function& fn)
    : fn_(fn), originals_(fn_.num_values()), uses_(fn_.num_values()), bare_(fn_.num_blocks()) {
  IdMap<BlockId, bool> is_reached(fn.num_blocks());
  is_reached[Function::kEntry] = true;
  FunctionAnalyses analyses(fn_);
  for (uint32_t node : analyses.flow().reverse_postorder()) {
    for (InstId id : fn_[BlockId(node)].insts) {
      const Inst& inst = fn_[id];
      if (inst.op == Opcode::kRetain) originals_[inst.result()] = Original(inst.operands[0]);
      ForEachUse(inst, [&](ValueId use) {
        Uses& uses = uses_[Original(use)];
        uses = {uses.count + 1, inst.block};
      });
      for (const Edge& edge : inst.edges) {
        const bool is_bare = inst.op == Opcode::kMatch && edge.key != Edge::kElse &&
                             module[CtorId(edge.key)].fields.empty();
        const bool agrees =
            !is_reached[edge.target] || (is_bare && bare_[edge.target] == inst.operands[0]);
        bare_[edge.target] = is_bare && agrees ? inst.operands[0] : ValueId();
        is_reached[edge.target] = true;
      }
    }
  }
}

bool Shorthand::IsIdle(const Inst& inst) const {
  return inst.op == Opcode::kRelease && bare_[inst.block] == inst.operands[0];
}

const std::string* Shorthand::ExpressionOf(ValueId value) const {
  const auto found = expressions_.find(value);
  return found == expressions_.end() ? nullptr : &found->second;
}

bool Shorthand::Absorb(const Inst& inst, InstId next, std::string_view variable,
                       std::string_view c_type, std::string_view statement) {
  const Uses& uses = uses_[inst.result()];
  if (uses.count != 1 || uses.block != inst.block || statement.size() > kLongestExpression ||
      !absl::ConsumePrefix(&statement, absl::StrCat(variable, " = ")) ||
      !absl::ConsumeSuffix(&statement, ";") || absl::StrContains(statement, ';'))
    return false;
  const bool is_arithmetic = Info(inst.op).family == Family::kScalar &&
                             std::ranges::all_of(inst.operands, [&](ValueId operand) {
                               return IsScalar(fn_.TypeOf(operand));
                             });
  if (!is_arithmetic && fn_[next].op != Opcode::kReturn) return false;
  expressions_[inst.result()] = inst.op == Opcode::kCall
                                    ? std::string(statement)
                                    : absl::StrCat("((", c_type, ")(", statement, "))");
  return true;
}

}  // namespace reclaim::c

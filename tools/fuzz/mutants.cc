#include "reclaim/tools/fuzz/mutants.h"

#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "reclaim/analysis/ownership_check.h"
#include "reclaim/backends/interpreter/interpreter.h"
#include "reclaim/base/status.h"
#include "reclaim/ir/edit.h"
#include "reclaim/ir/text/printer.h"
#include "reclaim/ir/verifier.h"
#include "reclaim/tools/fuzz/foreign.h"

namespace reclaim {
namespace {

void Mutate(Function& fn, InstId id, std::mt19937_64& random) {
  Inst inst = fn[id];
  const uint64_t kind = random() % 3;
  if (kind != 1) std::erase(fn[inst.block].insts, id);
  if (kind == 0) {
    Substitution original;
    if (inst.op == Opcode::kRetain) original.Set(inst.result(), inst.operands[0]);
    return original.Apply(fn);
  }
  if (kind == 1 && inst.op == Opcode::kRetain) inst.results = {fn.AddValue(fn[inst.result()])};
  const BlockId elsewhere(random() % fn.num_blocks());
  const BlockId block =
      kind == 2 && random() % 2 == 0 && !fn[elsewhere].insts.empty() ? elsewhere : inst.block;
  std::vector<InstId>& insts = fn[block].insts;
  const size_t place =
      kind == 1 ? std::ranges::find(insts, id) - insts.begin() : random() % insts.size();
  fn.Append(block, std::move(inst));
  std::rotate(insts.begin() + static_cast<ptrdiff_t>(place), insts.end() - 1, insts.end());
}

}  // namespace

std::string MutantCounts::ToString() const {
  return absl::StrCat(tried, " mutants; ", harmful, " harmful, all rejected; ", rejected,
                      " rejected in all\n");
}

absl::Status TryMutants(const Module& module, int count, std::mt19937_64& random,
                        MutantCounts& counts, const std::vector<std::string>& arguments) {
  std::vector<std::pair<FuncId, InstId>> sites;
  for (FuncId id : module.functions()) {
    for (BlockId block : module[id].blocks()) {
      for (InstId inst : module[id][block].insts) {
        const Opcode op = module[id][inst].op;
        if (op == Opcode::kRetain || op == Opcode::kRelease || op == Opcode::kFree)
          sites.emplace_back(id, inst);
      }
    }
  }
  const InterpreterOptions options = fuzz::WithForeignCalls(
      {.arguments = arguments, .max_steps = 20'000'000}, fuzz::Destructors::kQuiet);
  RECLAIM_ASSIGN_OR_RETURN(const Outcome expected, Interpret(module, options));
  for (int i = 0; i < count && !sites.empty() && expected.kind != Outcome::Kind::kOutOfSteps; ++i) {
    const auto [id, inst] = sites[random() % sites.size()];
    Module mutant = module;
    Mutate(mutant[id], inst, random);
    if (!Verify(mutant).ok()) continue;
    RECLAIM_ASSIGN_OR_RETURN(const Outcome actual, Interpret(mutant, options));
    const bool harmful = actual.kind != expected.kind || actual.counters.leaked != 0 ||
                         actual.output != expected.output;
    const bool rejected = !FindOwnershipFaults(mutant).empty();
    ++counts.tried;
    counts.harmful += harmful ? 1 : 0;
    counts.rejected += rejected ? 1 : 0;
    if (harmful && !rejected)
      return absl::InternalError(absl::StrCat("the checker accepts a harmful mutant of ",
                                              mutant.Describe(id), ":\n", Print(mutant)));
  }
  return absl::OkStatus();
}

}  // namespace reclaim

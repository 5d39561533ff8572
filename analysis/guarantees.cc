#include "reclaim/analysis/guarantees.h"

#include <algorithm>
#include <set>

#include "absl/strings/str_cat.h"
#include "reclaim/analysis/other_references.h"
#include "reclaim/base/worklist.h"
#include "reclaim/ir/sites.h"

namespace reclaim {
namespace {

using absl::StrCat;
using Reasons = std::optional<std::vector<Note>>;

Reasons Because(const Inst& inst, std::string message, Reasons further = std::vector<Note>()) {
  if (further) further->insert(further->begin(), {inst.location, std::move(message)});
  return further;
}

Reasons WhyCopies(const Module& module, FuncId id, InstId inst_id, const OtherReferences& others) {
  const Inst& inst = module[id][inst_id];
  if (IsApply(inst.op)) return Because(inst, "this calls a closure whose code is not known");
  if (IsCopy(inst.op))
    return Because(inst, IsArrayOp(inst.op) ? "this copies an array" : "this copies a string");
  if (IsCall(inst.op) && module[inst.function()].copies)
    return Because(inst, StrCat("this `", SiteName(module, inst),
                                "` may make a copy, even of what is unique"));
  if (IsCall(inst.op) && module[inst.function()].calls_back)
    return Because(inst, StrCat("this `", SiteName(module, inst), "` runs code that is not known"));
  if (!UpdatedOperand(module, inst).valid()) return std::nullopt;
  return Because(inst,
                 StrCat("this `", SiteName(module, inst), "` copies its array if that is shared"),
                 others.Of(id, inst_id));
}

Reasons WhyAllocates(const Module& module, FuncId id, InstId inst_id,
                     const OtherReferences& others) {
  const Function& fn = module[id];
  const Inst& inst = fn[inst_id];
  if (inst.op == Opcode::kConstruct && inst.has(kReusing)) {
    const Inst* take = fn.DefinedBy(inst.operands.back(), Opcode::kTake);
    if (take == nullptr) return Because(inst, "this allocates if there is no cell to reuse");
    if (take->has(kKnownUnique)) return std::nullopt;
    return Because(inst,
                   StrCat("this `", SiteName(module, inst),
                          "` allocates if the cell that it would reuse is shared"),
                   others.Of(id, fn[inst.operands.back()].inst));
  }
  if (MakesObject(module, fn, inst) && !inst.has(kOnStack | kConstant))
    return Because(inst, StrCat("this `", SiteName(module, inst), "` is on the heap"));
  if (IsCall(inst.op) && module[inst.function()].is_foreign()) {
    const Function& callee = module[inst.function()];
    const bool gives_new = std::ranges::any_of(callee.results, [&](const Result& result) {
      return module.IsReference(result.type) && result.borrowed_from < 0;
    });
    if ((gives_new || callee.calls_back) && !callee.no_alloc)
      return Because(
          inst, StrCat("the foreign function ", module.Describe(inst.function()), " may allocate"));
    if (callee.calls_back) return std::nullopt;
  }
  return inst.op == Opcode::kBlit ? std::nullopt : WhyCopies(module, id, inst_id, others);
}

// The first offence that `root` can reach, after the calls that lead there.
template <typename Why>
Reasons FindOffence(const Module& module, FuncId root, const OtherReferences& others, Why why) {
  Worklist work(module.num_functions());
  IdMap<FuncId, std::pair<FuncId, Location>> called_from(module.num_functions());
  for (work.Add(root.index); !work.done();) {
    const FuncId id(work.Take());
    for (BlockId block : module[id].blocks()) {
      for (InstId inst_id : module[id][block].insts) {
        const Inst& inst = module[id][inst_id];
        if (IsCall(inst.op) && work.Add(inst.function().index))
          called_from[inst.function()] = {id, inst.location};
        const Reasons reasons = why(module, id, inst_id, others);
        if (!reasons) continue;
        std::vector<Note> notes;
        for (FuncId callee = id; callee != root; callee = called_from[callee].first)
          notes.push_back({called_from[callee].second, "it calls " + module.Describe(callee)});
        std::ranges::reverse(notes);
        notes.insert(notes.end(), reasons->begin(), reasons->end());
        return notes;
      }
    }
  }
  return std::nullopt;
}

}  // namespace

absl::Status ProveGuarantees(const Module& module) {
  std::vector<Diagnostic> faults;
  std::optional<OtherReferences> everywhere;
  // A function may have several versions.
  std::set<std::pair<Location, std::string_view>> reported;
  for (FuncId id : module.functions()) {
    const Function& fn = module[id];
    const auto report = [&](std::string_view promise, Reasons reasons) {
      if (!reasons || !reported.emplace(fn.location, promise).second) return;
      faults.push_back({fn.location,
                        StrCat("cannot prove that ", module.Describe(id), " ", promise),
                        *std::move(reasons)});
    };
    if (fn.is_foreign()) continue;
    if (fn.no_alloc && !everywhere) everywhere.emplace(module);
    if (fn.no_alloc)
      report("allocates nothing", FindOffence(module, id, *everywhere, WhyAllocates));
    if (fn.no_copy)
      report("copies no array when its arguments are unique",
             FindOffence(module, id, OtherReferences(module, id), WhyCopies));
  }
  return module.sources.ToStatus(faults);
}

}  // namespace reclaim

#include "reclaim/transforms/specialize_drops.h"

#include <algorithm>
#include <map>
#include <utility>
#include <vector>

#include "reclaim/analysis/internal/local_flow.h"
#include "reclaim/analysis/internal/reusable_cells.h"
#include "reclaim/base/status.h"
#include "reclaim/ir/builder.h"
#include "reclaim/ir/edit.h"
#include "reclaim/ir/parallel.h"
#include "reclaim/ir/typing.h"
#include "reclaim/ir/views.h"

namespace reclaim {
namespace {

class Specializer {
 public:
  Specializer(Module& module, Function& function, SpecializeDropsStats& stats, Remarks* remarks)
      : module_(module),
        fn_(function),
        stats_(stats),
        remarks_(remarks),
        build_(module, function) {}

  void Run() && {
    if (remarks_ != nullptr) first_read_ = FirstReads(fn_);
    FunctionAnalyses analyses(fn_);
    const IdMap<InstId, CtorId> ctors = FindReleasedConstructors(module_, fn_, analyses);
    for (uint32_t node : analyses.dominance().preorder()) {
      for (InstId id : build_.Reopen(BlockId(node))) {
        if (fn_[id].op != Opcode::kRelease || !Fuse(fn_[id], ctors[id])) build_.Keep(id);
      }
    }
    same_.Apply(fn_);
  }

 private:
  // Each release looks back over so many retains, and from each up so many fields.
  static constexpr size_t kMaxRun = 96, kMaxDepth = 4;

  // A field that is wanted: either by a retain, or to take fields out of in turn.
  struct Part {
    InstId retain;
    ValueId read;
  };
  struct Whole {
    CtorId ctor;
    std::map<uint64_t, Part> parts;
  };

  // The same object under its earlier name.
  ValueId Origin(ValueId value) const {
    const Inst* retain = fn_.DefinedBy(value, Opcode::kRetain);
    return retain != nullptr ? retain->operands[0] : value;
  }

  // The retains that the block ends with so far, the latest first.
  std::vector<InstId> RecentRetains() const {
    const std::vector<InstId>& insts = fn_[build_.block].insts;
    std::vector<InstId> retains;
    for (size_t i = insts.size();
         i-- > 0 && retains.size() < kMaxRun && fn_[insts[i]].op == Opcode::kRetain;)
      retains.push_back(insts[i]);
    return retains;
  }

  void Unlink(InstId id) {
    std::vector<InstId>& insts = fn_[build_.block].insts;
    insts.erase(std::find(insts.rbegin(), insts.rend(), id).base() - 1);
    Tally(stats_.retains_cancelled, 1);
  }

  bool Fuse(const Inst& release, CtorId ctor) {
    const ValueId object = release.operands[0];
    std::vector<InstId> retains = RecentRetains();
    std::erase_if(retains, [&, all = retains](InstId id) {
      return std::ranges::any_of(
          all, [&](InstId other) { return fn_[other].operands[0] == fn_[id].result(); });
    });
    for (InstId id : retains) {
      if (fn_[id].result() != object && fn_[id].operands[0] != object) continue;
      if (fn_[id].result() != object) same_.Set(fn_[id].result(), object);
      Unlink(id);
      return true;
    }
    for (InstId id : retains) {
      const Inst* unbox = fn_.DefinedBy(fn_[id].operands[0], Opcode::kUnbox);
      if (unbox == nullptr || unbox->has(kMoving) || unbox->operands[0] != object ||
          !IsOwnBox(module_, fn_.TypeOf(unbox->result())))
        continue;
      Unlink(id);
      fn_.Append(build_.block, {.op = Opcode::kUnbox,
                                .flags = kMoving,
                                .operands = {object},
                                .location = fn_[id].location,
                                .results = fn_[id].results});
      return true;
    }
    if (!ctor.valid()) return false;
    std::map<ValueId, Whole> wholes = {{object, {ctor}}};
    // Direct fields first: a field that is kept whole cannot be taken apart as well.
    for (size_t depth = 1; depth <= kMaxDepth; ++depth) {
      for (InstId id : retains) {
        std::vector<const Inst*> path;
        for (const Inst* read = fn_.DefinedBy(fn_[id].operands[0], Opcode::kField);
             read != nullptr && AsField(*read).position < TakeInst::kMaxFields &&
             path.size() < depth;) {
          read = fn_.DefinedBy(path.emplace_back(read)->operands[0], Opcode::kField);
        }
        if (path.size() == depth &&
            (path.back()->operands[0] == object || path.back()->operands[0] == Origin(object)))
          Want(wholes, object, path, id);
      }
    }
    if (remarks_ != nullptr) RemarkOnLimits(release, retains);
    const bool holds_references = std::ranges::any_of(
        module_[ctor].fields, [&](const Field& field) { return module_.IsReference(field.type); });
    if (wholes[object].parts.empty() && holds_references) return false;
    build_.location = release.location;
    Emit(wholes, object);
    return true;
  }

  void RemarkOnLimits(const Inst& release, const std::vector<InstId>& retains) const {
    bool is_beyond = retains.size() == kMaxRun;
    for (InstId id : retains) {
      ValueId part = fn_[id].operands[0];
      if (!first_read_.covers(part) || first_read_[part] == nullptr ||
          first_read_[part]->operands[0] != Origin(release.operands[0]))
        continue;
      size_t depth = 0;
      for (const Inst* read = nullptr;
           depth <= kMaxDepth && (read = fn_.DefinedBy(part, Opcode::kField)) != nullptr;
           ++depth, part = read->operands[0])
        is_beyond |= depth == kMaxDepth || AsField(*read).position >= TakeInst::kMaxFields;
    }
    if (is_beyond)
      SayLimit(remarks_, release.location,
               "some fields are retained where they could be moved out: at most ", kMaxRun,
               " are, ", kMaxDepth, " cells deep, from the first ", TakeInst::kMaxFields,
               " of each");
  }

  void Want(std::map<ValueId, Whole>& wholes, ValueId object, const std::vector<const Inst*>& path,
            InstId retain) {
    ValueId whole = object;
    for (size_t i = path.size(); i-- > 0;) {
      Whole& entry = wholes[whole];
      if (entry.ctor.valid() && entry.ctor != path[i]->ctor()) return;
      entry.ctor = path[i]->ctor();
      const auto [part, added] = entry.parts.try_emplace(
          AsField(*path[i]).position, Part{i == 0 ? retain : InstId(), path[i]->result()});
      if (!added && (i == 0 || part->second.retain.valid())) return;
      whole = part->second.read;
    }
    Unlink(retain);
  }

  void Emit(std::map<ValueId, Whole>& wholes, ValueId object) {
    for (std::vector<std::pair<ValueId, ValueId>> work = {{object, object}}; !work.empty();) {
      const auto [key, owned] = work.back();
      work.pop_back();
      Inst take{.op = Opcode::kTake,
                .symbol = wholes[key].ctor.index,
                .operands = {owned},
                .location = build_.location};
      for (const auto& [position, part] : wholes[key].parts) {
        AddTakenField(take, position,
                      part.retain.valid() ? fn_[part.retain].result()
                                          : fn_.AddValue({.type = fn_.TypeOf(part.read),
                                                          .name = fn_[part.read].name}));
        if (!part.retain.valid()) work.emplace_back(part.read, take.results.back());
      }
      fn_.Append(build_.block, std::move(take));
      Tally(stats_.drops_specialized, 1);
    }
  }

  Module& module_;
  Function& fn_;
  SpecializeDropsStats& stats_;
  Remarks* remarks_;
  IdMap<ValueId, const Inst*> first_read_;
  Builder build_;
  Substitution same_;
};

absl::StatusOr<SpecializeDropsStats> RunWithRemarks(Module& module, Remarks* remarks) {
  RECLAIM_RETURN_IF_ERROR(RequireStage(module, SpecializeDropsPass()));
  SpecializeDropsStats stats;
  ForEachFunction(module, remarks, [&](FuncId id, Remarks* own) {
    if (HasAny(module[id], {Opcode::kRelease})) Specializer(module, module[id], stats, own).Run();
  });
  return stats;
}

}  // namespace

absl::StatusOr<SpecializeDropsStats> SpecializeDrops(Module& module) {
  return RunWithRemarks(module, nullptr);
}

Pass SpecializeDropsPass() {
  return DescribePass<SpecializeDropsStats>(
      {.name = "specialize-drops",
       .summary = "fuses a release with the retains of its fields",
       .first_stage = Stage::kExplicit,
       .last_stage = Stage::kExplicit},
      RunWithRemarks,
      {{"drops_specialized", &SpecializeDropsStats::drops_specialized},
       {"retains_cancelled", &SpecializeDropsStats::retains_cancelled}});
}

}  // namespace reclaim

#include "reclaim/transforms/free_statically.h"

#include <optional>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "reclaim/analysis/alias.h"
#include "reclaim/analysis/call_graph.h"
#include "reclaim/analysis/internal/borrows.h"
#include "reclaim/analysis/internal/holdings.h"
#include "reclaim/analysis/placement.h"
#include "reclaim/base/status.h"
#include "reclaim/ir/edit.h"
#include "reclaim/transforms/pointer_signatures.h"

namespace reclaim {
namespace {

using Edit = OwnershipEdits::Edit;

// Tries every class that stays in sight. Where placement would need a retain, the class is given
// up; classes never meet, so the others are not affected.
class StaticFrees {
 public:
  StaticFrees(Module& module, const FreeStaticallyOptions& options, Remarks* remarks)
      : module_(module),
        options_(options),
        remarks_(remarks),
        calls_(module),
        classes_(module, calls_) {}

  absl::StatusOr<FreeStaticallyStats> Run() && {
    for (FuncId id : module_.functions()) {
      Function& fn = module_[id];
      if (fn.is_foreign()) continue;
      bool any = false;
      for (ValueId value : fn.values()) any |= IsDynamicPointer(fn.TypeOf(value));
      for (const Result& result : fn.results) any |= IsDynamicPointer(result.type);
      if (any) functions_.push_back(id);
    }
    if (functions_.empty()) return stats_;
    if (options_.annotate_only) RECLAIM_RETURN_IF_ERROR(RefuseExposed());
    if (!options_.annotate_only) FindLentDestructors();
    InferPointerSignatures(
        module_, calls_, [&](FuncId id, ValueId value) { return IsCandidate(id, value); },
        [&](FuncId id, size_t position) { return IsCandidateResult(id, position); });
    // Placement treats static pointers specially, so they are marked first, and unmarked if they
    // fail.
    for (FuncId id : functions_) Mark(id);
    IdMap<FuncId, OwnershipEdits> edits(module_.num_functions());
    for (FuncId id : functions_) {
      FunctionAnalyses analyses(module_[id]);
      edits[id] = Place(id, analyses);
      if (!options_.annotate_only) FindConflicts(id, edits[id], analyses);
    }
    for (FuncId id : functions_) Finish(id, std::move(edits[id]));
    return stats_;
  }

 private:
  bool IsDynamicPointer(TypeId type) const {
    return module_.Is(type, TypeKind::kPointer) && !module_[type].is_static;
  }
  bool IsCandidate(FuncId id, ValueId value) const {
    return IsDynamicPointer(module_[id].TypeOf(value)) && !WhyCounted(classes_.ClassOf(id, value));
  }
  bool IsCandidateResult(FuncId id, size_t position) const {
    return IsDynamicPointer(module_[id].results[position].type) &&
           !WhyCounted(classes_.ClassOfResult(id, position));
  }
  std::optional<Note> WhyCounted(uint32_t pointer_class) const {
    const auto found = lent_destructors_.find(pointer_class);
    return found != lent_destructors_.end() ? found->second : classes_.Exposure(pointer_class);
  }

  // A static block is lent for a whole call, which is too long for a destructor.
  void FindLentDestructors() {
    const DestructorHolders holders(module_);
    for (FuncId id : functions_) {
      const Function& fn = module_[id];
      for (ValueId param : fn.params()) {
        if (!IsDynamicPointer(fn.TypeOf(param)) || !holders.Has(fn.TypeOf(param))) continue;
        lent_destructors_.try_emplace(
            classes_.ClassOf(id, param),
            Note{fn.location, absl::StrCat("it goes to ", module_.Describe(id),
                                           ", and may hold something with a destructor")});
      }
    }
  }

  absl::Status RefuseExposed() const {
    std::vector<Diagnostic> errors;
    for (FuncId id : functions_) {
      module_[id].ForEachInst([&](const Inst& inst) {
        if (inst.op != Opcode::kAlloc || inst.has(kImplicit)) return;
        if (const std::optional<Note> why =
                classes_.Exposure(classes_.ClassOf(id, inst.result()))) {
          errors.push_back({inst.location,
                            absl::StrCat("cannot check the frees of ",
                                         module_.Describe(module_[id], inst.result()),
                                         ", which has no single owner"),
                            {*why}});
        }
      });
    }
    return module_.sources.ToStatus(errors);
  }

  void Mark(FuncId id) {
    Function& fn = module_[id];
    IdMap<ValueId, bool>& marked = marked_.Grow(id) = IdMap<ValueId, bool>(fn.num_values());
    for (ValueId value : fn.values()) {
      marked[value] = IsCandidate(id, value);
      if (marked[value])
        fn[value].type = module_.PointerTo(module_[fn.TypeOf(value)].element, /*is_static=*/true);
    }
    for (size_t i = 0; i < fn.results.size(); ++i) {
      if (IsCandidateResult(id, i))
        fn.results[i].type =
            module_.PointerTo(module_[fn.results[i].type].element, /*is_static=*/true);
    }
  }

  OwnershipEdits Place(FuncId id, FunctionAnalyses& analyses) const {
    return PlaceOwnership(module_, module_[id], analyses,
                          [&](ValueId value) { return marked_[id][value]; });
  }

  static const Inst& InstAt(const Function& fn, BlockId block, uint32_t place) {
    return fn[fn[block].insts[std::min<size_t>(place, fn[block].insts.size() - 1)]];
  }

  void FindConflicts(FuncId id, const OwnershipEdits& edits, FunctionAnalyses& analyses) {
    const Function& fn = module_[id];
    for (BlockId block : fn.blocks()) {
      for (const Edit& edit : edits.edits[block]) {
        if (edit.kind != Edit::Kind::kRetainOperand) continue;
        const Inst& inst = InstAt(fn, block, edit.place);
        const std::string_view use = inst.op == Opcode::kFree     ? "is freed here"
                                     : inst.op == Opcode::kReturn ? "is returned here"
                                     : IsCall(inst.op)            ? "is handed over here"
                                                                  : "meets another block here";
        failures_.try_emplace(
            classes_.ClassOf(id, edit.value),
            Note{inst.location,
                 absl::StrCat(
                     module_.Describe(fn, edit.value), " ", use,
                     ", but it is still needed, or points into a block that is owned elsewhere")});
      }
    }
    // Signatures must hold as placement sees the function, or the class is better counted.
    const Borrows borrows(module_, fn, analyses.flow(),
                          [&](ValueId value) { return marked_[id][value]; });
    fn.ForEachInst([&](const Inst& inst) {
      for (size_t i = 0; inst.op == Opcode::kReturn && i < inst.operands.size(); ++i) {
        const ValueId value = inst.operands[i];
        const int from = fn.results[i].borrowed_from;
        if (!marked_[id][value] || from < 0 || borrows.KindOf(value) == Borrows::Kind::kImmortal)
          continue;
        if (value == fn.params()[from] || borrows.OwnerOf(value) == fn.params()[from]) continue;
        failures_.try_emplace(classes_.ClassOf(id, value),
                              Note{inst.location, "the result may point into several blocks"});
      }
    });
  }

  // Returns whether anything was.
  bool UnmarkFailed(FuncId id) {
    Function& fn = module_[id];
    bool any = false;
    for (ValueId value : fn.values()) {
      if (!marked_[id][value] || !failures_.contains(classes_.ClassOf(id, value))) continue;
      marked_[id][value] = false;
      fn[value].type = module_.PointerTo(module_[fn.TypeOf(value)].element);
      any = true;
    }
    for (size_t i = 0; i < fn.results.size(); ++i) {
      Result& result = fn.results[i];
      if (module_[result.type].is_static && failures_.contains(classes_.ClassOfResult(id, i))) {
        result = {module_.PointerTo(module_[result.type].element)};
      }
    }
    return any;
  }

  void Finish(FuncId id, OwnershipEdits edits) {
    Function& fn = module_[id];
    FunctionAnalyses analyses(fn);
    if (UnmarkFailed(id)) edits = Place(id, analyses);
    if (options_.annotate_only) {
      for (BlockId block : fn.blocks()) {
        std::erase_if(edits.edits[block], [&](const Edit& edit) {
          const Inst* alloc = edit.kind == Edit::Kind::kRelease
                                  ? fn.DefinedBy(edit.value, Opcode::kAlloc)
                                  : nullptr;
          return alloc == nullptr || !alloc->has(kImplicit);
        });
      }
      edits.clean_ups.clear();
    }
    const EditCounts counts = ApplyOwnershipEdits(module_, fn, analyses.dominance(), edits);
    stats_.frees_added += counts.releases;
    stats_.edges_split += counts.edges_split;
    absl::flat_hash_map<ValueId, std::vector<Note>> frees;
    fn.ForEachInst([&](const Inst& inst) {
      if (inst.op == Opcode::kFree && remarks_ != nullptr)
        frees[inst.operands[0]].push_back({inst.location, "freed here"});
    });
    fn.ForEachInst([&](const Inst& inst) {
      if (inst.op != Opcode::kAlloc) return;
      stats_.allocations += marked_[id][inst.result()] ? 1 : 0;
      if (remarks_ != nullptr) Explain(id, inst, frees[inst.result()]);
    });
  }

  void Explain(FuncId id, const Inst& alloc, const std::vector<Note>& frees) {
    const uint32_t pointer_class = classes_.ClassOf(id, alloc.result());
    if (marked_[id][alloc.result()]) {
      Say(remarks_, Remark::Topic::kFreedStatically, alloc.location, frees);
    } else if (const std::optional<Note> why = WhyCounted(pointer_class)) {
      Say(remarks_, Remark::Topic::kCounted, alloc.location, {*why});
    } else if (failures_.contains(pointer_class)) {
      Say(remarks_, Remark::Topic::kCounted, alloc.location, {failures_.at(pointer_class)});
    }
  }

  Module& module_;
  const FreeStaticallyOptions& options_;
  Remarks* remarks_;
  const CallGraph calls_;
  const AliasClasses classes_;
  std::vector<FuncId> functions_;
  IdMap<FuncId, IdMap<ValueId, bool>> marked_;
  absl::flat_hash_map<uint32_t, Note> lent_destructors_, failures_;
  FreeStaticallyStats stats_;
};

}  // namespace

absl::StatusOr<FreeStaticallyStats> FreeStatically(Module& module,
                                                   const FreeStaticallyOptions& options,
                                                   Remarks* remarks) {
  RECLAIM_RETURN_IF_ERROR(RequireStage(module, FreeStaticallyPass()));
  if (!HasType(module, TypeKind::kPointer)) return FreeStaticallyStats();
  RemoveUnreachableCode(module);
  return StaticFrees(module, options, remarks).Run();
}

Pass FreeStaticallyPass() {
  return DescribePass<FreeStaticallyStats>(
      {.name = "free-statically",
       .summary = "frees blocks that have one owner, without a count",
       .first_stage = Stage::kBuffered,
       .last_stage = Stage::kBuffered},
      [](Module& module, Remarks* remarks) { return FreeStatically(module, {}, remarks); },
      {{"allocations", &FreeStaticallyStats::allocations},
       {"frees_added", &FreeStaticallyStats::frees_added},
       {"edges_split", &FreeStaticallyStats::edges_split}});
}

}  // namespace reclaim

#include "reclaim/transforms/hoist_closed_terms.h"

#include <algorithm>
#include <optional>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "reclaim/analysis/effects.h"
#include "reclaim/analysis/function_analyses.h"
#include "reclaim/analysis/internal/holdings.h"
#include "reclaim/analysis/internal/layout.h"
#include "reclaim/base/status.h"
#include "reclaim/ir/builder.h"
#include "reclaim/ir/edit.h"
#include "reclaim/ir/sites.h"
#include "reclaim/ir/typing.h"

namespace reclaim {
namespace {

class Hoister {
 public:
  Hoister(Module& module, const HoistClosedTermsOptions& options, Remarks* remarks)
      : module_(module),
        options_(options),
        remarks_(remarks),
        layouts_(module),
        holders_(module),
        is_initializer_(module.num_functions()) {
    for (GlobalId id : module.globals()) is_initializer_[module[id].initializer] = true;
    if (!FunctionsWith(module, Opcode::kRaise).empty()) raises_.emplace(module);
  }

  int64_t Run(FuncId id) {
    Function& fn = module_[id];
    if (is_initializer_[id]) return 0;
    RemoveUnreachableBlocks(fn);
    terms_ = IdMap<ValueId, Term>(fn.num_values());
    FindRepeatedBlocks(id);
    std::vector<InstId> order;
    for (uint32_t node : DepthFirstSearch(SuccessorGraph(fn), 0).preorder) {
      for (InstId inst : fn[BlockId(node)].insts) {
        ForEachUse(fn[inst], [&](ValueId use) { ++terms_[use].uses; });
        if (const ValueId target = UpdatedOperand(module_, fn[inst]); target.valid())
          ++terms_[target].updates;
        if (fn[inst].op == Opcode::kIndex || fn[inst].op == Opcode::kDim)
          ++terms_[fn[inst].operands[0]].reads;
        if (Number(fn, fn[inst])) order.push_back(inst);
      }
    }
    for (size_t i = order.size(); i-- > 0;) Decide(fn, fn[order[i]]);
    int64_t hoisted = 0;
    for (InstId inst : order) {
      if (terms_[fn[inst].result()].fate != Fate::kGlobal) continue;
      Hoist(fn, fn[inst]);
      ++hoisted;
    }
    if (hoisted == 0) return 0;
    RemoveInstructions(fn, [&](const Inst& inst) {
      return inst.results.size() == 1 && terms_[inst.result()].fate == Fate::kMoved;
    });
    return hoisted;
  }

 private:
  enum class Fate : uint8_t { kStays, kMoved, kGlobal };

  struct Term {
    // Equal terms have equal numbers. What is not closed has none.
    uint32_t number = kNoNode;
    uint32_t uses = 0, hoisted_uses = 0, updates = 0, reads = 0;
    // Costs nothing to copy into an initializer.
    bool is_leaf = false;
    // Could be static data.
    bool is_literal = false;
    Fate fate = Fate::kStays;
  };

  // A table that is built once anyway is better freed after its last use.
  void FindRepeatedBlocks(FuncId id) {
    const Function& fn = module_[id];
    repeats_ = IdMap<BlockId, bool>(fn.num_blocks(), id != module_.main);
    if (id != module_.main || !HasAny(fn, {Opcode::kUpdate})) return;
    FunctionAnalyses analyses(fn);
    for (BlockId block : fn.blocks()) repeats_[block] = analyses.loops().Depth(block.index) > 0;
  }

  bool CanBeClosed(const Function& fn, const Inst& inst) const {
    using enum Opcode;
    if (inst.results.size() != 1) return false;
    if (inst.op == kCall) {
      const Function& callee = module_[inst.function()];
      return callee.pure && callee.results[0].borrowed_from < 0 &&
             !(raises_ && (raises_->Of(inst.function()) & kUnwinds) != 0) &&
             !module_.Is(fn.TypeOf(inst.result()), TypeKind::kOpaque) &&
             !holders_.Has(fn.TypeOf(inst.result())) &&
             std::ranges::none_of(
                 callee.params(), [&](ValueId param) { return callee[param].convention.observed; });
    }
    if (inst.op == kBlank || (inst.op == kUpdate && inst.has(kInBounds)))
      return options_.objects && !holders_.Has(fn.TypeOf(inst.result()));
    if (inst.op == kGlobal) return module_[module_[inst.global()].initializer].pure;
    if (inst.op == kConstruct)
      return inst.operands.empty() || !module_.HasIdentity(module_[inst.ctor()].type);
    return inst.op == kConst || inst.op == kString || inst.op == kClosure || inst.op == kBox;
  }

  bool Number(const Function& fn, const Inst& inst) {
    if (!CanBeClosed(fn, inst) || std::ranges::any_of(inst.operands, [&](ValueId use) {
          return terms_[use].number == kNoNode;
        }))
      return false;
    std::vector<uint64_t> key = {static_cast<uint64_t>(inst.op), inst.symbol, inst.bits,
                                 fn.TypeOf(inst.result()).index};
    Term& term = terms_[inst.result()];
    term.is_literal = inst.op == Opcode::kConst || inst.op == Opcode::kString ||
                      inst.op == Opcode::kConstruct || IsFreeBox(module_, fn, inst);
    for (ValueId use : inst.operands) {
      key.push_back(terms_[use].number);
      term.is_literal &= terms_[use].is_literal;
    }
    term.is_leaf = inst.op == Opcode::kBox ? terms_[inst.operands[0]].is_leaf
                                           : inst.op != Opcode::kCall && inst.operands.empty();
    term.number = numbers_.emplace(std::move(key), numbers_.size()).first->second;
    return true;
  }

  // A primitive that makes or updates an object costs no more than a copy of its result.
  bool IsCheaperThanACopy(const Inst& inst) const {
    if (inst.op != Opcode::kCall) return false;
    const Function& callee = module_[inst.function()];
    return callee.is_foreign() &&
           (callee.results[0].unique || UpdatedOperand(module_, inst).valid());
  }

  // After all its users.
  void Decide(const Function& fn, const Inst& inst) {
    Term& term = terms_[inst.result()];
    if (term.hoisted_uses == 0 && term.updates == term.uses && IsCheaperThanACopy(inst)) return;
    // An array that may be updated would be copied from its global each time.
    const bool is_table =
        inst.op == Opcode::kUpdate && term.reads == term.uses && repeats_[inst.block];
    if (IsArrayOp(inst.op) && term.hoisted_uses == 0 && !is_table) return;
    const bool allocates = inst.op == Opcode::kBox
                               ? layouts_.BoxesOnHeap(fn.TypeOf(inst.operands[0]))
                               : !inst.operands.empty();
    if (term.uses == 1 && term.hoisted_uses == 1 && !term.is_leaf) {
      term.fate = Fate::kMoved;
    } else if (term.uses > 0 &&
               (inst.op == Opcode::kCall || (term.hoisted_uses > 0 && !term.is_leaf) ||
                (options_.objects && allocates && !term.is_literal))) {
      term.fate = Fate::kGlobal;
    } else {
      return;
    }
    for (ValueId use : inst.operands) ++terms_[use].hoisted_uses;
  }

  void Hoist(const Function& fn, Inst& root) {
    GlobalId& global = globals_[terms_[root.result()].number];
    if (!global.valid()) {
      const NameId name =
          module_.Intern(absl::StrCat(module_[fn.name], "_closed", module_.num_globals()));
      const TypeId type = fn.TypeOf(root.result());
      Function initializer(
          {.name = name, .location = root.location, .results = {{type}}, .pure = true});
      CopyTerm(fn, root, initializer);
      global = module_.AddGlobal(
          {name, root.location, type, module_.AddFunction(std::move(initializer)), /*lazy=*/true});
    }
    if (remarks_ != nullptr)
      Say(remarks_, Remark::Topic::kConstant, root.location,
          {{root.location, "it depends on no variable, and is made only once"}},
          SiteName(module_, root));
    root.op = Opcode::kGlobal;
    root.set_global(global);
    root.flags = 0;
    root.operands.clear();
  }

  // The terms inside that have globals of their own have become reads of them by now.
  void CopyTerm(const Function& fn, const Inst& root, Function& initializer) {
    Builder build(module_, initializer);
    ValueList copies;
    for (std::vector<std::pair<const Inst*, size_t>> path = {{&root, 0}}; !path.empty();) {
      const Inst& inst = *path.back().first;
      if (const size_t next = path.back().second++; next < inst.operands.size()) {
        path.emplace_back(&fn[fn[inst.operands[next]].inst], 0);
        continue;
      }
      const ValueList operands(copies.end() - inst.operands.size(), copies.end());
      copies.resize(copies.size() - operands.size());
      build.location = inst.location;
      copies.push_back(build
                           .Add({.op = inst.op,
                                 .flags = static_cast<InstFlags>(inst.flags & kInBounds),
                                 .symbol = inst.symbol,
                                 .bits = inst.bits,
                                 .operands = operands},
                                {fn.TypeOf(inst.result())})
                           .result());
      path.pop_back();
    }
    build.Return(copies);
  }

  Module& module_;
  const HoistClosedTermsOptions options_;
  Remarks* remarks_;
  const Layouts layouts_;
  const DestructorHolders holders_;
  // Only if anything raises, which a global cannot.
  std::optional<Effects> raises_;
  IdMap<FuncId, bool> is_initializer_;
  IdMap<ValueId, Term> terms_;
  IdMap<BlockId, bool> repeats_;
  absl::flat_hash_map<std::vector<uint64_t>, uint32_t> numbers_;
  absl::flat_hash_map<uint32_t, GlobalId> globals_;
};

}  // namespace

absl::StatusOr<HoistClosedTermsStats> HoistClosedTerms(Module& module,
                                                       const HoistClosedTermsOptions& options,
                                                       Remarks* remarks) {
  RECLAIM_RETURN_IF_ERROR(
      RequireStage(module, options.objects ? HoistClosedTermsPass() : HoistClosedCallsPass()));
  std::vector<Opcode> roots;
  if (options.objects)
    roots = {Opcode::kConstruct, Opcode::kClosure, Opcode::kBox, Opcode::kUpdate};
  bool has_pure = false;
  for (FuncId id : module.functions()) has_pure |= module[id].pure;
  if (has_pure) roots.push_back(Opcode::kCall);
  const std::vector<FuncId> functions = FunctionsWith(module, roots);
  HoistClosedTermsStats stats;
  if (functions.empty()) return stats;
  Hoister hoister(module, options, remarks);
  for (FuncId id : functions) stats.terms_hoisted += hoister.Run(id);
  return stats;
}

Pass HoistClosedCallsPass() {
  return DescribePass<HoistClosedTermsStats>(
      {.name = "hoist-closed-calls",
       .summary = "evaluates pure calls of constants only once",
       .first_stage = Stage::kClosed,
       .last_stage = Stage::kClosed},
      [](Module& module, Remarks* remarks) { return HoistClosedTerms(module, {}, remarks); },
      {{"terms_hoisted", &HoistClosedTermsStats::terms_hoisted}});
}

Pass HoistClosedTermsPass() {
  return DescribePass<HoistClosedTermsStats>(
      {.name = "hoist-closed-terms",
       .summary = "the same for objects that depend on no variable",
       .first_stage = Stage::kClosed,
       .last_stage = Stage::kClosed},
      [](Module& module, Remarks* remarks) {
        return HoistClosedTerms(module, {.objects = true}, remarks);
      },
      {{"terms_hoisted", &HoistClosedTermsStats::terms_hoisted}});
}

}  // namespace reclaim

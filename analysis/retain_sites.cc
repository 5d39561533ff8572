#include "reclaim/analysis/retain_sites.h"

#include <algorithm>
#include <set>

#include "absl/strings/str_cat.h"
#include "reclaim/analysis/internal/local_flow.h"
#include "reclaim/analysis/internal/places.h"
#include "reclaim/analysis/internal/uses.h"
#include "reclaim/ir/edit.h"
#include "reclaim/ir/ownership.h"
#include "reclaim/ir/sites.h"

namespace reclaim {
namespace {

// Each retain starts a search. These limits change reasons and proofs, and never the code.
constexpr size_t kMaxSearch = 256;

bool Uses(const Inst& inst, ValueId value) {
  bool uses = false;
  ForEachUse(inst, [&](ValueId use) { uses |= use == value; });
  return uses;
}

// Whether the borrowed value is the same object as its lender, and not something inside it.
bool IsAlias(const Function& fn, ValueId borrower) {
  return !fn[borrower].inst.valid() || IsView(fn[fn[borrower].inst].op) ||
         fn[fn[borrower].inst].op == Opcode::kUnbox;
}

// For each value, a named one that it is a later state of, or else an earlier one. Loops and
// updates lose the names.
IdMap<ValueId, ValueId> FindNamesakes(const Module& module, const Function& fn) {
  std::vector<Arc> arcs = JumpArcs(fn);
  fn.ForEachInst([&](const Inst& inst) {
    const ValueId old = inst.op == Opcode::kRetain || inst.op == Opcode::kFreeze
                            ? inst.operands[0]
                            : UpdatedOperand(module, inst);
    if (old.valid() && inst.results.size() == 1) arcs.push_back({old.index, inst.result().index});
  });
  const Digraph later(fn.num_values(), arcs);
  IdMap<ValueId, ValueId> namesakes(fn.num_values());
  std::vector<ValueId> work;
  for (ValueId value : fn.values()) {
    if (fn[value].name.valid()) work.push_back(namesakes[value] = value);
  }
  for (const Digraph& states : {later, later.Reversed()}) {
    for (size_t i = 0; i < work.size(); ++i) {
      for (uint32_t next : states[work[i].index]) {
        if (namesakes[ValueId(next)].valid()) continue;
        namesakes[ValueId(next)] = namesakes[work[i]];
        work.emplace_back(next);
      }
    }
  }
  return namesakes;
}

}  // namespace

std::vector<bool> FindKeptParams(const ValueFlow& flow) {
  const Module& module = flow.module();
  const FlowMarks kept(flow.graph(), [&](const FlowMove& move) {
    const Function& fn = module[ValueFlow::FunctionOf(move)];
    const Inst* inst = flow.InstOf(move);
    if (inst == nullptr)
      return move.kind == FlowMove::Kind::kLeak && fn.is_foreign() &&
                     move.from < flow.values().size() &&
                     fn[flow.Local(move, move.from)].convention.retained
                 ? FlowMarks::kMarkFrom
                 : FlowMarks::kIgnore;
    if (!flow.OperandOf(move).valid()) return FlowMarks::kIgnore;
    if (const Value* param = flow.ParameterOf(move)) {
      if (param->convention.retained) return FlowMarks::kMarkFrom;
      return param->convention.borrowed && move.kind == FlowMove::Kind::kArgument
                 ? FlowMarks::kBackward
                 : FlowMarks::kIgnore;
    }
    if (inst->op == Opcode::kRetain) return FlowMarks::kMarkFrom;
    const bool lends =
        move.kind == FlowMove::Kind::kJump
            ? fn[flow.Local(move, move.to)].convention.borrowed
            : IsView(inst->op) || inst->op == Opcode::kUnbox || inst->op == Opcode::kField;
    return lends ? FlowMarks::kBackward : FlowMarks::kIgnore;
  });
  std::vector<bool> result(flow.values().size());
  for (uint32_t node = 0; node < result.size(); ++node) result[node] = kept.Has(node);
  return result;
}

RetainSites::RetainSites(const Module& module, const Function& function,
                         absl::FunctionRef<bool(FuncId, ValueId)> keeps)
    : module_(module),
      fn_(function),
      successors_(SuccessorGraph(function)),
      position_(PositionsInBlocks(function)),
      sharers_(function.num_values()),
      lenders_(function.num_values()),
      named_as_(FindNamesakes(module, function)) {
  for (const auto [lender, borrower] : LoanArcs(module, fn_))
    lenders_[ValueId(borrower)].emplace_back(lender);
  for (const auto [argument, param] : JumpArcs(fn_)) {
    if (fn_[ValueId(param)].convention.borrowed) lenders_[ValueId(param)].emplace_back(argument);
  }
  const auto share = [&](ValueId value, InstId by) {
    std::set<ValueId> seen = {value};
    for (std::vector<ValueId> work = {value}; !work.empty() && seen.size() < kMaxSearch;) {
      const ValueId next = work.back();
      work.pop_back();
      sharers_[next].push_back(by);
      if (!IsAlias(fn_, next) && fn_.DefinedBy(next, Opcode::kField) == nullptr) continue;
      std::ranges::copy_if(lenders_[next], std::back_inserter(work),
                           [&](ValueId lender) { return seen.insert(lender).second; });
    }
  };
  for (BlockId block : fn_.blocks()) {
    for (InstId id : fn_[block].insts) {
      const Inst& inst = fn_[id];
      if (inst.op == Opcode::kRetain && !MoveOf(id).consumer.valid()) share(inst.operands[0], id);
      // What a foreign function of this kind keeps is nothing that an update would copy.
      if (!IsCall(inst.op) ||
          (module[inst.function()].is_foreign() && module[inst.function()].no_copy))
        continue;
      for (size_t i = 0; i < inst.operands.size(); ++i) {
        if (!ConsumesOperand(module, fn_, inst, i) &&
            keeps(inst.function(), module[inst.function()].params()[i]))
          share(inst.operands[i], id);
      }
    }
  }
}

ValueId RetainSites::Lender(ValueId value) const {
  return fn_[value].inst.valid() && !lenders_[value].empty() ? lenders_[value][0]
                                                             : fn_[value].owner;
}

std::string RetainSites::NameOf(ValueId value, std::string_view otherwise) const {
  return named_as_[value].valid() ? module_.Describe(fn_, named_as_[value])
                                  : std::string(otherwise);
}

bool RetainSites::Vacates(const Inst& inst, const Inst& read) const {
  const std::optional<PlaceAccess> place = AccessOf(module_, read);
  if (!place || place->writes) return false;
  ValueList path = inst.operands;
  if (place->vacated_by.valid()) {
    // Whether a foreign cell is really emptied may be decided at run time.
    if (place->is_cell || !IsCall(inst.op) || module_[inst.function()].c_name != place->vacated_by)
      return false;
  } else {
    if (inst.op != Opcode::kWrite && !WritesCell(inst.op)) return false;
    if (inst.op == Opcode::kSet && AccessOf(module_, inst)->field != place->field) return false;
    path.pop_back();
    if (const Inst* unique = fn_.DefinedBy(path[0], Opcode::kMakeUnique))
      path[0] = unique->operands[0];
  }
  return std::ranges::equal(path, place->path);
}

bool RetainSites::IsMovedOut(InstId read) const {
  const ValueId value = fn_[read].result();
  std::set<BlockId> seen;
  std::vector<std::pair<BlockId, size_t>> work = {{fn_[read].block, position_[read] + 1}};
  for (size_t steps = 0; !work.empty(); ++steps) {
    const auto [block, position] = work.back();
    work.pop_back();
    const Inst& inst = fn_[fn_[block].insts[position]];
    const bool is_used = Uses(inst, value);
    if (is_used ? inst.op == Opcode::kRelease : Vacates(inst, fn_[read])) continue;
    const bool only_looks = inst.op == Opcode::kField || inst.op == Opcode::kDim ||
                            inst.op == Opcode::kIndex || inst.op == Opcode::kMatch;
    if (steps == kMaxSearch || (is_used && !only_looks)) return false;
    if (!IsTerminator(inst.op)) work.emplace_back(block, position + 1);
    for (const Edge& edge : inst.edges) {
      if (std::ranges::count(edge.args, value) > 0) return false;
      if (seen.insert(edge.target).second) work.emplace_back(edge.target, 0);
    }
  }
  return true;
}

RetainSites::Move RetainSites::MoveOf(InstId retain) const {
  const ValueId part = fn_[retain].operands[0],
                whole = fn_[part].inst.valid() ? Lender(part) : ValueId();
  if (!whole.valid()) return {};
  const Inst& read = fn_[fn_[part].inst];
  const std::vector<InstId>& insts = fn_[fn_[retain].block].insts;
  for (size_t i = position_[retain] + 1; i < std::min(insts.size(), position_[retain] + kMaxSearch);
       ++i) {
    const Inst& inst = fn_[insts[i]];
    if (Uses(inst, fn_[retain].result()) ||
        (inst.op == Opcode::kRetain && inst.operands[0] == part))
      break;
    // The second form stores something else at the index that was read.
    const bool overwrites =
        IsCall(read.op) && IsCall(inst.op) && UpdatedOperand(module_, inst) == whole &&
        inst.operands.size() == read.operands.size() + 1 &&
        std::equal(read.operands.begin(), read.operands.end(), inst.operands.begin()) &&
        ConsumesOperand(module_, fn_, inst, read.operands.size());
    if (overwrites || (IsCall(read.op) && Vacates(inst, read)) ||
        (inst.op == Opcode::kRelease && inst.operands[0] == whole))
      return {whole, insts[i]};
  }
  return {};
}

const Inst* RetainSites::NextUse(ValueId value, InstId inst) const {
  std::set<uint32_t> seen;
  std::vector<std::pair<BlockId, size_t>> work = {{fn_[inst].block, position_[inst] + 1}};
  for (size_t next = 0, steps = 0; next < work.size() && steps < 16 * kMaxSearch; ++next) {
    const auto [block, first] = work[next];
    for (size_t i = first; i < fn_[block].insts.size() && ++steps < 16 * kMaxSearch; ++i) {
      const Inst& candidate = fn_[fn_[block].insts[i]];
      if (Uses(candidate, value) && candidate.op != Opcode::kRelease) return &candidate;
    }
    for (uint32_t target : successors_[block.index]) {
      if (seen.insert(target).second) work.emplace_back(BlockId(target), 0);
    }
  }
  return nullptr;
}

std::vector<Note> RetainSites::Why(InstId retain) const {
  std::vector<Note> notes;
  ValueId holder = fn_[retain].operands[0];
  for (; Lender(holder).valid() && notes.size() < 4; holder = Lender(holder)) {
    if (!IsAlias(fn_, holder))
      notes.push_back({fn_.LocationOf(holder),
                       absl::StrCat("it is read out of ", NameOf(Lender(holder), "another object"),
                                    ", which keeps its own reference")});
  }
  const std::string subject = NameOf(holder, notes.empty() ? "it" : "that");
  if (fn_.DefinedBy(holder, Opcode::kGlobal) != nullptr) {
    notes.push_back(
        {fn_.LocationOf(holder), absl::StrCat(subject, " is a constant, which is kept for good")});
  } else if (fn_[holder].convention.borrowed) {
    notes.push_back({fn_.location,
                     absl::StrCat(subject, " is borrowed, so the caller keeps its own reference")});
  } else {
    const Inst* use = NextUse(holder, retain);
    const Location where = use != nullptr ? use->location : fn_[retain].location;
    std::string reason = absl::StrCat("shared, because ", subject, " is read again");
    // Much of the code of a Lean declaration has one position.
    if (where != fn_[retain].location) absl::StrAppend(&reason, " at line ", where.line);
    if (use != nullptr && IsCall(use->op))
      absl::StrAppend(&reason, ", by `", SiteName(module_, *use), "`");
    notes.push_back({where, reason});
  }
  return notes;
}

// A path through the definition of `value` leads to another object.
bool RetainSites::MayReach(InstId from, InstId to, ValueId value) const {
  if (fn_[from].block == fn_[to].block && position_[from] <= position_[to]) return true;
  std::set<uint32_t> seen = {fn_.BlockOf(value).index};
  for (std::vector<uint32_t> work = {fn_[from].block.index}; !work.empty();) {
    const uint32_t block = work.back();
    work.pop_back();
    for (uint32_t next : successors_[block]) {
      if (!seen.insert(next).second) continue;
      if (next == fn_[to].block.index || seen.size() > kMaxSearch) return true;
      work.push_back(next);
    }
  }
  return false;
}

std::optional<Note> RetainSites::Before(ValueId value, InstId inst) const {
  // Past so many searches for one value, the next sharer is taken to reach the place.
  constexpr size_t kMaxSharers = 16;
  for (size_t i = 0; i < sharers_[value].size(); ++i) {
    const InstId id = sharers_[value][i];
    if (i < kMaxSharers && !MayReach(id, inst, value)) continue;
    if (fn_[id].op != Opcode::kRetain)
      return Note{fn_[id].location,
                  absl::StrCat("it is lent to ", module_.Describe(fn_[id].function()),
                               ", which may keep it or a part of it")};
    const Inst* taker = NextUse(fn_[id].result(), id);
    if (taker == nullptr || !taker->edges.empty())
      return Note{fn_[id].location, "another reference to it, or to a part of it, is made here"};
    return Note{taker->location,
                absl::StrCat("another reference to it, or to a part of it, goes to `",
                             SiteName(module_, *taker), "` here")};
  }
  return std::nullopt;
}

}  // namespace reclaim

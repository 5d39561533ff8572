#include "reclaim/frontends/lean/check_counts.h"

#include <algorithm>
#include <map>
#include <set>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "reclaim/base/digraph.h"
#include "reclaim/base/shared_sets.h"
#include "reclaim/frontends/lean/count_state.h"
#include "reclaim/ir/parallel.h"

namespace reclaim::lean {
namespace {

using Signatures = absl::flat_hash_map<std::string_view, const Declaration*>;

bool IsObject(Sort sort) { return sort == Sort::kObject; }

class Checker {
 public:
  Checker(const Declaration& declaration, const Signatures& signatures, size_t max_states)
      : source_(declaration),
        signatures_(signatures),
        max_states_(max_states),
        seen_(declaration.blocks.size()) {}

  std::string Run() && {
    FindUsedLater();
    CountState start;
    for (const Param& param : source_.params) {
      if (IsObject(param.sort))
        param.borrowed ? start.DefineEternal(param.var) : start.DefineOwned(param.var);
    }
    work_.push_back({0, 0, std::move(start)});
    while (!work_.empty() && fault_.empty()) {
      Path path = std::move(work_.back());
      work_.pop_back();
      const std::vector<Instruction>& code = source_.blocks[path.block].code;
      while (path.next < code.size() && path.state.fault().empty()) Step(code[path.next++], path);
      if (fault_.empty()) fault_ = path.state.fault();
    }
    return fault_;
  }

 private:
  struct Path {
    uint32_t block;
    size_t next;
    CountState state;
  };

  void FindUsedLater() {
    std::vector<Arc> arcs;
    std::vector<std::vector<uint32_t>> uses(source_.blocks.size());
    Var greatest = 0;
    for (uint32_t i = 0; i < source_.blocks.size(); ++i) {
      for (const Instruction& inst : source_.blocks[i].code) {
        for (Var var : inst.args) greatest = std::max(greatest, uses[i].emplace_back(var));
        if (inst.op == Op::kJump) arcs.push_back({i, inst.number});
        for (const Alternative& alternative : inst.alternatives)
          arcs.push_back({i, alternative.block});
      }
    }
    sets_.emplace(greatest + 1);
    num_vars_ = greatest + 1;
    used_later_.resize(uses.size(), SharedSets::Set::kEmpty);
    const Digraph graph(uses.size(), arcs);
    for (uint32_t block : DepthFirstSearch(graph, 0).postorder) {
      SharedSets::Set used = SharedSets::Set::kEmpty;
      for (uint32_t next : graph[block]) used = sets_->Union(used, used_later_[next]);
      used_later_[block] = sets_->With(used, absl::MakeSpan(uses[block]));
    }
  }

  void Step(const Instruction& inst, Path& path) {
    CountState& state = path.state;
    switch (inst.op) {
      case Op::kCtor:
      case Op::kPartial:
      case Op::kApply:
        for (Var var : inst.args) state.Consume(var);
        [[fallthrough]];
      case Op::kBox:
      case Op::kString:
      case Op::kNumber:
        if (IsObject(inst.sort)) state.DefineOwned(inst.result);
        return;
      case Op::kField:
        return state.Project(inst.args[0], inst.number, IsObject(inst.sort) ? inst.result : 0);
      case Op::kScalar:
      case Op::kUnbox:
      case Op::kSetScalar:
      case Op::kSetTag:
        return state.Look(inst.args[0]);
      case Op::kCall:
        return Call(inst, state);
      case Op::kInc:
        return state.Retain(inst.args[0], inst.number);
      case Op::kDec:
        return state.Consume(inst.args[0]);
      case Op::kDel:
        return state.FreeShell(inst.args[0]);
      case Op::kSet:
        return state.Fill(inst.args[0], inst.number, inst.args[1]);
      case Op::kIsShared:
        if (CountState unique = state; unique.AssumeUnique(inst.args[0], inst.result))
          work_.push_back({path.block, path.next, std::move(unique)});
        return state.AssumeShared(inst.args[0], inst.result);
      case Op::kCase:
        return Branch(inst, state);
      case Op::kJump:
        return Jump(inst, state);
      case Op::kReturn:
        state.Consume(inst.args[0]);
        return state.RequireNothingOwned();
      case Op::kUnreachable:
        return;
    }
  }

  void Call(const Instruction& inst, CountState& state) {
    const auto callee = signatures_.find(inst.text);
    if (callee == signatures_.end() || callee->second->params.size() != inst.args.size()) {
      fault_ = absl::StrCat("it calls `", inst.text, "`, which has no such signature");
      return;
    }
    for (size_t i = 0; i < inst.args.size(); ++i) {
      if (!callee->second->params[i].borrowed) state.Consume(inst.args[i]);
    }
    for (size_t i = 0; i < inst.args.size(); ++i) {
      if (callee->second->params[i].borrowed) state.Use(inst.args[i]);
    }
    if (!IsObject(inst.sort)) return;
    if (inst.args.empty()) return state.DefineEternal(inst.result);
    if (inst.text == "Array.getInternalBorrowed" || inst.text == "Array.ugetBorrowed")
      return state.DefineElement(inst.result, inst.args[1], 0);
    if (inst.text == "Array.get!InternalBorrowed")
      return state.DefineElement(inst.result, inst.args[2], inst.args[1]);
    state.DefineOwned(inst.result);
  }

  void Branch(const Instruction& inst, CountState& state) {
    state.Use(inst.args[0]);
    const std::optional<bool> flag = state.Flag(inst.args[0]);
    for (const Alternative& alternative : inst.alternatives) {
      const bool is_default = alternative.ctor.empty();
      if (flag && !is_default && (alternative.tag != 0) != *flag) continue;
      work_.push_back({alternative.block, 0, state});
      if (!is_default && !alternative.has_cell) work_.back().state.AssumeScalar(inst.args[0]);
      if (flag) break;
    }
  }

  void Jump(const Instruction& inst, CountState& state) {
    const std::vector<Param>& params = source_.blocks[inst.number].params;
    // A cell that may be reused travels with the flag that says so.
    const bool carries_cell =
        std::ranges::any_of(inst.args, [&](Var var) { return state.Flag(var).has_value(); });
    for (size_t i = 0; i < params.size(); ++i) {
      if (carries_cell || params[i].borrowed) {
        state.Alias(params[i].var, inst.args[i]);
        continue;
      }
      state.Consume(inst.args[i]);
      if (IsObject(params[i].sort)) state.DefineOwned(params[i].var);
    }
    state.KeepOnly(
        [&](Var var) { return var < num_vars_ && sets_->Contains(used_later_[inst.number], var); });
    if (!state.fault().empty() || !seen_[inst.number].insert(state).second) return;
    if (seen_[inst.number].size() > max_states_)
      fault_ = absl::StrCat("it could not be checked: a join point has more than ", max_states_,
                            " states");
    work_.push_back({inst.number, 0, state});
  }

  const Declaration& source_;
  const Signatures& signatures_;
  const size_t max_states_;
  size_t num_vars_ = 0;
  std::optional<SharedSets> sets_;
  std::vector<SharedSets::Set> used_later_;
  std::vector<std::set<CountState>> seen_;
  std::vector<Path> work_;
  std::string fault_;
};

}  // namespace

std::vector<CountFault> CheckCounts(const Export& counted, int jobs, size_t max_states) {
  Signatures signatures;
  for (const Declaration& declaration : counted.declarations)
    signatures[declaration.name] = &declaration;
  std::vector<CountFault> faults(counted.declarations.size());
  ParallelFor(faults.size(), jobs, [&](size_t i) {
    const Declaration& declaration = counted.declarations[i];
    if (!declaration.blocks.empty())
      faults[i] = {declaration.name, Checker(declaration, signatures, max_states).Run()};
  });
  std::erase_if(faults, [](const CountFault& fault) { return fault.message.empty(); });
  return faults;
}

}  // namespace reclaim::lean

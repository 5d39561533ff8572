#include "reclaim/explain/explanation.h"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "reclaim/analysis/call_graph.h"
#include "reclaim/analysis/internal/frequencies.h"
#include "reclaim/ir/sites.h"

namespace reclaim {
namespace {

using Key = std::pair<Location, std::string>;

std::optional<Fate> FateOf(const Module& module, const Function& fn, const Inst& inst) {
  if (inst.has(kClosingCycle)) return Fate::kMayCloseCycle;
  if (IsCopy(inst.op) && !HasTrait(inst.op, kIsUpdate)) return Fate::kCopies;
  if (IsCall(inst.op) && module[inst.function()].copies) return Fate::kCopies;
  if (UpdatedOperand(module, inst).valid()) return Fate::kInPlace;
  if (!MakesObject(module, fn, inst)) return std::nullopt;
  if (inst.has(kOnStack | kConstant | kReusing))
    return inst.has(kOnStack)    ? Fate::kOnStack
           : inst.has(kConstant) ? Fate::kConstant
                                 : Fate::kReused;
  const TypeId type = fn.TypeOf(inst.result());
  return module[type].is_static || module.IsUniqueData(type) ? Fate::kFreedStatically
                                                             : Fate::kCounted;
}

// The fate that a remark speaks of.
std::optional<Fate> Topic(const Remark& remark) {
  using Is = Remark::Topic;
  switch (remark.topic) {
    case Is::kMayCopy:
      return Fate::kMayCopy;
    case Is::kCopies:
      return Fate::kCopies;
    case Is::kCounted:
      return Fate::kCounted;
    case Is::kReusesCell:
    case Is::kReusesBlock:
      return Fate::kReused;
    case Is::kFreedStatically:
      return Fate::kFreedStatically;
    case Is::kOnStack:
      return Fate::kOnStack;
    case Is::kBuiltInPlace:
      return Fate::kBuiltInPlace;
    case Is::kUpdatedInPlace:
      return Fate::kInPlace;
    case Is::kConstant:
      return Fate::kConstant;
    case Is::kUnboxed:
    case Is::kFused:
      return Fate::kRemoved;
    case Is::kLimit:
    case Is::kNotFused:
    case Is::kMayCloseCycle:
    case Is::kOther:
      break;
  }
  return std::nullopt;
}

class Explainer {
 public:
  void ReadInput(const Module& input) {
    declarations_ = DeclarationsByPlace(input);
    for (FuncId id : input.functions()) {
      const Function& fn = input[id];
      fn.ForEachInst([&](const Inst& inst) {
        if (MakesObject(input, fn, inst)) At(input, inst);
        if (UpdatedOperand(input, inst).valid()) At(input, inst).fate = Fate::kInPlace;
      });
    }
  }

  void ReadResult(const Module& result) {
    const Frequencies frequencies(result, CallGraph(result));
    IdMap<FuncId, bool> runs_once(result.num_functions());
    for (GlobalId id : result.globals()) runs_once[result[id].initializer] = true;
    for (FuncId id : result.functions()) {
      const Function& fn = result[id];

      fn.ForEachInst([&](const Inst& inst) {
        const std::optional<Fate> fate = FateOf(result, fn, inst);
        if (!fate) return;
        Site& site = At(result, inst);
        site.fate =
            std::min(site.fate,
                     runs_once[id] && fn.pure && *fate == Fate::kCounted ? Fate::kConstant : *fate);
        site.depth = std::max(site.depth, frequencies.Depth(id, inst.block));
      });
    }
  }

  void ReadRemarks(const Remarks& remarks) {
    std::map<Site*, uint32_t> spared;
    for (const Remark& remark : remarks) {
      const std::optional<Fate> topic = Topic(remark);
      const bool decides =
          topic == Fate::kMayCopy || topic == Fate::kBuiltInPlace || topic == Fate::kReused;
      ForEachSite(remark, [&](Site& site) {
        if (decides && (site.what == "array" || !remark.subject.empty()))
          site.fate = std::min(site.fate, *topic);
        if (topic != Fate::kMayCopy) return;
        uint32_t& least = spared.emplace(&site, remark.loops_spared).first->second;
        least = std::min(least, remark.loops_spared);
      });
    }
    for (const auto& [site, loops] : spared) {
      site->copies_once = loops == 1 && site->depth > 0;
      site->depth -= std::min(site->depth, loops);
    }
    // What only may happen comes after what does.
    for (const bool guesses : {false, true}) {
      for (const Remark& remark : remarks) {
        if (remark.is_guess != guesses) continue;
        ForEachSite(remark, [&](Site& site) {
          if (Topic(remark) != site.fate || (remark.notes.empty() && site.fate != Fate::kRemoved))
            return;
          AddReason(site, remark.notes.empty()
                              ? std::vector<Note>{{remark.location, remark.message}}
                              : remark.notes);
        });
      }
    }
    for (const Remark& remark : remarks) {
      ForEachSite(remark, [&](Site& site) {
        if (remark.topic == Remark::Topic::kNotFused && site.fate < Fate::kBuiltInPlace)
          AddReason(site, remark.notes);
      });
    }
  }

  std::vector<Site> Finish(const Sources& sources) && {
    std::vector<Site> sites;
    for (auto& [key, site] : sites_) sites.push_back(std::move(site));
    std::ranges::stable_sort(sites, {}, [&](const Site& site) {
      const bool repeats_cost =
          (site.fate <= Fate::kCounted || site.fate == Fate::kFreedStatically) && site.depth > 0;
      return std::tuple(!sources.IsUsers(site.location), !repeats_cost, site.fate, ~site.depth);
    });
    return sites;
  }

 private:
  Site& At(const Module& module, const Inst& inst) {
    const std::string what = SiteName(module, inst);
    return sites_
        .try_emplace({inst.location, what}, Site{inst.location, what, declarations_[inst.location]})
        .first->second;
  }

  template <typename Visit>
  void ForEachSite(const Remark& remark, Visit visit) {
    for (auto next = sites_.lower_bound({remark.location, remark.subject});
         next != sites_.end() && next->first.first == remark.location &&
         (remark.subject.empty() || next->first.second == remark.subject);
         ++next) {
      visit(next->second);
    }
  }

  static void AddReason(Site& site, const std::vector<Note>& chain) {
    // Inlining can give one site hundreds.
    constexpr size_t kMaxReasons = 3;
    const auto ends_alike = [&](const std::vector<Note>& other) {
      return other.back().location == chain.back().location &&
             other.back().message == chain.back().message;
    };
    if (site.reasons.size() < kMaxReasons && std::ranges::none_of(site.reasons, ends_alike))
      site.reasons.push_back(chain);
  }

  std::map<Key, Site> sites_;
  std::map<Location, std::string> declarations_;
};

}  // namespace

std::map<Location, std::string> DeclarationsByPlace(const Module& input) {
  std::map<Location, std::string> names;
  // What a front end derives from a declaration stands in its place, under a longer name.
  const auto offer = [](std::string& name, std::string_view own) {
    if (name.empty() || own.size() < name.size()) name = own;
  };
  std::map<Location, std::string> declared;
  for (FuncId id : input.functions()) offer(declared[input[id].location], input[input[id].name]);
  for (FuncId id : input.functions()) {
    const std::string_view own = input[id].location.known()
                                     ? std::string_view(declared[input[id].location])
                                     : input[input[id].name];
    input[id].ForEachInst([&](const Inst& inst) { offer(names[inst.location], own); });
  }
  return names;
}

Explanation Explain(const Module& input, const Remarks& remarks, const Module& result) {
  Explainer explainer;
  explainer.ReadInput(input);
  explainer.ReadResult(result);
  explainer.ReadRemarks(remarks);
  Explanation explanation{std::move(explainer).Finish(result.sources)};
  for (const Remark& remark : remarks) {
    if (remark.topic == Remark::Topic::kLimit &&
        (!remark.location.known() || result.sources.IsUsers(remark.location)))
      explanation.limits.push_back({remark.location, remark.message});
  }
  std::ranges::stable_sort(explanation.limits, {}, &Note::location);
  return explanation;
}

void Select(Explanation& explanation, size_t top, absl::FunctionRef<bool(const Site&)> wanted) {
  std::vector<Site>& sites = explanation.sites;
  const auto count = [&] {
    return static_cast<size_t>(std::ranges::count_if(sites, [&](const Site& site) {
      return !explanation.profile || site.costs.allocations > 0 || site.costs.copies > 0;
    }));
  };
  const size_t before = count();
  std::erase_if(sites, [&](const Site& site) { return !wanted(site); });
  sites.resize(std::min(sites.size(), top));
  if (explanation.limits.size() > top) explanation.limits.resize(top);
  explanation.omitted += before - count();
}

}  // namespace reclaim

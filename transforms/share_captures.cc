#include "reclaim/transforms/share_captures.h"

#include <algorithm>
#include <map>
#include <set>

#include "absl/strings/str_cat.h"
#include "reclaim/analysis/components.h"
#include "reclaim/base/status.h"
#include "reclaim/ir/builder.h"
#include "reclaim/ir/edit.h"
#include "reclaim/ir/views.h"

namespace reclaim {
namespace {

struct Site {
  FuncId function;
  InstId inst;
};

// What a nested function, with those inside it, takes from its parent.
struct Needs {
  std::vector<Site> values, siblings;
};

IdMap<FuncId, Needs> FindNeeds(const Module& module) {
  const uint32_t root = module.num_functions();
  std::vector<Arc> nesting;
  for (FuncId id : module.functions())
    nesting.push_back({module[id].parent.valid() ? module[id].parent.index : root, id.index});
  IdMap<FuncId, Needs> needs(root);
  IdMap<FuncId, size_t> depth(root);
  std::vector<FuncId> path;
  for (uint32_t node : DepthFirstSearch(Digraph(root + 1, nesting), root).preorder) {
    if (node == root) continue;
    const FuncId id(node);
    const Function& fn = module[id];
    depth[id] = fn.parent.valid() ? depth[fn.parent] + 1 : 0;
    path.resize(depth[id]);
    path.push_back(id);
    for (BlockId block : fn.blocks()) {
      for (InstId inst : fn[block].insts) {
        if (fn[inst].op == Opcode::kOuter)
          needs[path[depth[AsOuter(fn[inst]).function] + 1]].values.push_back({id, inst});
        if (Info(fn[inst].op).immediate != Immediate::kFunction) continue;
        if (const FuncId owner = module[fn[inst].function()].parent; owner.valid() && owner != id)
          needs[path[depth[owner] + 1]].siblings.push_back({id, inst});
      }
    }
  }
  return needs;
}

Digraph References(const Module& module, const IdMap<FuncId, Needs>& needs) {
  std::vector<Arc> arcs;
  for (FuncId id : module.functions()) {
    for (const Site& site : needs[id].siblings)
      arcs.push_back({id.index, module[site.function][site.inst].function().index});
  }
  return {module.num_functions(), arcs};
}

class Sharer {
 public:
  Sharer(Module& module, size_t most)
      : module_(module),
        most_(most),
        needs_(FindNeeds(module)),
        references_(References(module, needs_)),
        components_(references_),
        captured_(components_.size()),
        closure_of_(module.num_functions()),
        is_called_from_outside_(module.num_functions()) {
    for (FuncId id : module.functions()) {
      for (uint32_t other : references_[id.index])
        is_called_from_outside_[FuncId(other)] |= components_.Of(other) != components_.Of(id.index);
    }
  }

  // Each run of `define`s is sorted, callees first, so that values can stand between them.
  void ShareIn(FuncId id) {
    Function& fn = module_[id];
    Builder build(module_, fn);
    for (uint32_t node : DepthFirstSearch(SuccessorGraph(fn), 0).preorder) {
      std::map<uint32_t, std::vector<InstId>> run;
      for (InstId inst : build.Reopen(BlockId(node))) {
        if (fn[inst].op == Opcode::kDefine) {
          run[components_.Of(fn[inst].function().index)].push_back(inst);
          continue;
        }
        for (const auto& [component, defines] : std::exchange(run, {}))
          Define(build, id, component, defines);
        build.Keep(inst);
      }
    }
  }

  ShareCapturesStats Finish() && {
    for (const auto& [id, edits] : edits_) {
      Builder build(module_, module_[id]);
      for (BlockId block : module_[id].blocks()) {
        for (InstId inst : build.Reopen(block)) {
          if (const auto edit = edits.find(inst); edit != edits.end())
            Apply(build, edit->second, module_[id][inst]);
          build.Keep(inst);
        }
      }
    }
    return stats_;
  }

 private:
  // The instruction is to read this field of `source`, or without a constructor to call it.
  struct Edit {
    OuterInst source;
    CtorId ctor;
    size_t position = 0;
  };

  void Define(Builder& build, FuncId parent, uint32_t component,
              const std::vector<InstId>& defines) {
    const absl::Span<const uint32_t> members = components_.Members(component);
    build.location = module_[FuncId(members[0])].location;
    std::set<ValueId>& captured = captured_[component];
    for (uint32_t member : members) {
      for (const Site& site : needs_[FuncId(member)].values)
        captured.insert(AsOuter(At(site)).value);
    }
    if (captured.size() > most_) captured = {MakeRecord(build, parent, members, captured)};
    for (uint32_t member : members) {
      for (const Site& site : needs_[FuncId(member)].siblings) Gather(parent, site, component);
    }
    for (InstId define : defines) build.Keep(define);
    if (captured.size() <= most_) return;
    captured.clear();
    for (uint32_t member : members) {
      if (!is_called_from_outside_[FuncId(member)]) continue;
      closure_of_[FuncId(member)] = build.Closure(FuncId(member));
      ++stats_.closures_made;
    }
  }

  void Gather(FuncId parent, const Site& site, uint32_t component) {
    const Inst& inst = At(site);
    const uint32_t other = components_.Of(inst.function().index);
    if (other == component) return;
    captured_[component].insert(captured_[other].begin(), captured_[other].end());
    if (const ValueId closure = closure_of_[inst.function()]; closure.valid() && IsCall(inst.op)) {
      captured_[component].insert(closure);
      edits_[site.function][site.inst] = {{parent, closure}};
    }
  }

  ValueId MakeRecord(Builder& build, FuncId parent, absl::Span<const uint32_t> members,
                     const std::set<ValueId>& captured) {
    const ValueList fields(captured.begin(), captured.end());
    Constructor record{module_.Intern(absl::StrCat("Captured.", members[0]))};
    for (ValueId value : fields) record.fields.push_back({{}, build.function().TypeOf(value)});
    const TypeId type = module_.AddData(record.name, build.location);
    const CtorId ctor = module_.AddConstructor(type, std::move(record));
    const ValueId made = build.Construct(ctor, fields);
    for (uint32_t member : members) {
      for (const Site& site : needs_[FuncId(member)].values) {
        const size_t position =
            std::ranges::lower_bound(fields, AsOuter(At(site)).value) - fields.begin();
        edits_[site.function][site.inst] = {{parent, made}, ctor, position};
      }
    }
    ++stats_.records_made;
    return made;
  }

  void Apply(Builder& build, const Edit& edit, Inst& inst) {
    build.location = inst.location;
    Inst outer{.op = Opcode::kOuter};
    SetOuter(outer, edit.source);
    const ValueId source =
        build.Add(std::move(outer), {module_[edit.source.function].TypeOf(edit.source.value)})
            .result();
    inst.operands.insert(inst.operands.begin(), source);
    inst.op = edit.ctor.valid() ? Opcode::kField
              : IsTail(inst.op) ? Opcode::kTailApply
                                : Opcode::kApply;
    inst.symbol = edit.ctor.valid() ? edit.ctor.index : 0;
    inst.bits = edit.position;
  }

  const Inst& At(const Site& site) const { return module_[site.function][site.inst]; }

  Module& module_;
  const size_t most_;
  const IdMap<FuncId, Needs> needs_;
  const Digraph references_;
  const Components components_;
  // For each component: the values of the parent that its callers must pass.
  std::vector<std::set<ValueId>> captured_;
  IdMap<FuncId, ValueId> closure_of_;
  IdMap<FuncId, bool> is_called_from_outside_;
  std::map<FuncId, std::map<InstId, Edit>> edits_;
  ShareCapturesStats stats_;
};

std::vector<FuncId> CrowdedParents(const Module& module, size_t most) {
  IdMap<FuncId, size_t> nested(module.num_functions());
  std::vector<FuncId> parents;
  for (FuncId id : module.functions()) {
    if (module[id].parent.valid() && nested[module[id].parent]++ == most)
      parents.push_back(module[id].parent);
  }
  return parents;
}

}  // namespace

absl::StatusOr<ShareCapturesStats> ShareCaptures(Module& module,
                                                 const ShareCapturesOptions& options) {
  RECLAIM_RETURN_IF_ERROR(RequireStage(module, ShareCapturesPass()));
  bool must_stay = CrowdedParents(module, options.few_nested).empty();
  for (OpaqueId id : module.opaques()) must_stay |= module[id].destructor.valid();
  for (FuncId id : module.functions())
    must_stay |= !module[id].is_foreign() && (module[id].no_alloc || module[id].no_copy);
  if (must_stay) return ShareCapturesStats();
  RemoveUnreachableCode(module);
  Sharer sharer(module, options.most_captured);
  for (FuncId parent : CrowdedParents(module, options.few_nested)) sharer.ShareIn(parent);
  return std::move(sharer).Finish();
}

Pass ShareCapturesPass(ShareCapturesOptions options) {
  return DescribePass<ShareCapturesStats>(
      {.name = "share-captures",
       .summary = "packs what very many nested functions capture",
       .first_stage = Stage::kOpen,
       .last_stage = Stage::kOpen},
      [options](Module& module) { return ShareCaptures(module, options); },
      {{"records_made", &ShareCapturesStats::records_made},
       {"closures_made", &ShareCapturesStats::closures_made}});
}

}  // namespace reclaim

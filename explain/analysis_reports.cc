#include "reclaim/explain/analysis_reports.h"

#include <map>
#include <utility>

#include "absl/strings/str_cat.h"
#include "reclaim/analysis/alias.h"
#include "reclaim/analysis/call_graph.h"
#include "reclaim/analysis/effects.h"
#include "reclaim/analysis/escape.h"
#include "reclaim/analysis/function_analyses.h"
#include "reclaim/analysis/placement.h"
#include "reclaim/analysis/scopes.h"
#include "reclaim/analysis/value_flow.h"
#include "reclaim/base/text.h"
#include "reclaim/ir/edit.h"
#include "reclaim/ir/sites.h"
#include "reclaim/ir/text/printer.h"

namespace reclaim {

using absl::StrCat;

namespace {

using Fact = Report::Fact;

Fact One(std::string_view key, std::string value) {
  return {key, value.empty() ? std::vector<std::string>() : std::vector{std::move(value)}, false};
}
Fact YesOrNo(std::string_view key, bool holds) { return One(key, holds ? "yes" : "no"); }

template <typename Name>
Fact Many(std::string_view key, absl::Span<const uint32_t> indices, Name name) {
  Fact fact{key};
  for (uint32_t index : indices) fact.values.push_back(name(index));
  return fact;
}

// Names as the printer gives them, and the report so far.
class Writer {
 public:
  explicit Writer(const Module& module) : module_(module), functions_(FunctionNames(module)) {
    for (FuncId id : module.functions()) locals_.emplace_back(module, module[id]);
  }

  Report report;

  std::string Of(FuncId id) const { return "@" + functions_[id]; }
  const LocalNames& In(FuncId id) const { return locals_[id.index]; }
  auto Blocks(FuncId id) const {
    return [this, id](uint32_t node) { return node == kNoNode ? "" : In(id)[BlockId(node)]; };
  }
  auto Values(FuncId id) const {
    return [this, id](uint32_t value) { return In(id)[ValueId(value)]; };
  }
  void Add(FuncId id, std::string subject, std::vector<Fact> facts) {
    report.rows.push_back({Of(id), std::move(subject), std::move(facts)});
  }

  // `describe(id, analyses)` returns a function from a reachable block to its facts.
  template <typename Describe>
  Report ByBlock(std::string_view arcs, Describe describe) {
    report.arcs = arcs;
    for (FuncId id : module_.functions()) {
      if (module_[id].is_foreign()) continue;
      FunctionAnalyses analyses(module_[id]);
      const auto facts_of = describe(id, analyses);
      for (BlockId block : In(id).order()) {
        if (analyses.flow().IsReachable(block.index)) Add(id, In(id)[block], facts_of(block.index));
      }
    }
    return std::move(report);
  }

  template <typename Visit>
  void ForEachReference(Visit visit) const {
    for (FuncId id : module_.functions()) {
      const Function& fn = module_[id];
      for (BlockId block : In(id).order()) {
        ValueList values = fn[block].params;
        for (InstId inst : fn[block].insts)
          values.insert(values.end(), fn[inst].results.begin(), fn[inst].results.end());
        for (ValueId value : values) {
          if (module_.IsReference(fn.TypeOf(value)) && !fn.is_foreign()) visit(id, value);
        }
      }
    }
  }

 private:
  const Module& module_;
  IdMap<FuncId, std::string> functions_;
  std::vector<LocalNames> locals_;
};

Report ReportControlFlow(const Module& module) {
  Writer out(module);
  return out.ByBlock("successors", [&](FuncId id, FunctionAnalyses& analyses) {
    return [&, id](uint32_t node) {
      return std::vector{
          Many("successors", analyses.flow().successors()[node], out.Blocks(id)),
          Many("predecessors", analyses.flow().predecessors()[node], out.Blocks(id))};
    };
  });
}

Report ReportDominance(const Module& module) {
  Writer out(module);
  return out.ByBlock("dominator", [&](FuncId id, FunctionAnalyses& analyses) {
    return [&, id](uint32_t node) {
      return std::vector{
          One("dominator", out.Blocks(id)(analyses.dominance().ImmediateDominator(node)))};
    };
  });
}

Report ReportLoops(const Module& module) {
  Writer out(module);
  return out.ByBlock("inside", [&](FuncId id, FunctionAnalyses& analyses) {
    return [&, id](uint32_t node) {
      const Loops& loops = analyses.loops();
      return std::vector{One("depth", StrCat(loops.Depth(node))),
                         One("inside", out.Blocks(id)(loops.Enclosing(node))),
                         One("heads", !loops.IsHeader(node)       ? ""
                                      : loops.IsIrreducible(node) ? "an irreducible loop"
                                                                  : "a loop")};
    };
  });
}

Report ReportLiveness(const Module& module) {
  Writer out(module);
  return out.ByBlock("", [&](FuncId id, FunctionAnalyses& analyses) {
    return [&, id, live = analyses.ComputeLiveness()](uint32_t node) {
      return std::vector{Many("in", live.LiveIn(node), out.Values(id)),
                         Many("out", live.LiveOut(node), out.Values(id))};
    };
  });
}

Report ReportPlacement(const Module& module) {
  Writer out(module);
  return out.ByBlock("", [&](FuncId id, FunctionAnalyses& analyses) {
    return [&, id, placed = PlaceOwnership(module, module[id], analyses, [](ValueId) {
                     return true;
                   })](uint32_t node) {
      const Function& fn = module[id];
      const std::vector<InstId>& insts = fn[BlockId(node)].insts;
      Fact fact{"edits"};
      for (const OwnershipEdits::Edit& edit : placed.edits[BlockId(node)]) {
        using Kind = OwnershipEdits::Edit::Kind;
        const std::string what = edit.kind == Kind::kCleanUp
                                     ? "shared clean-up"
                                     : StrCat(edit.kind == Kind::kRelease ? "release " : "retain ",
                                              out.In(id)[edit.value]);
        fact.values.push_back(
            edit.place < insts.size()
                ? StrCat(what, " before instruction ", edit.place + 1)
                : StrCat(what, " on the edge to ",
                         out.In(id)[fn[insts.back()].edges[edit.place - insts.size()].target]));
      }
      return std::vector{fact};
    };
  });
}

Report ReportCallGraph(const Module& module) {
  Writer out(module);
  const CallGraph calls(module);
  out.report.arcs = "calls";
  for (FuncId id : calls.BottomUp()) {
    out.Add(id, "",
            {Many("calls", calls.callees()[id.index],
                  [&](uint32_t callee) { return out.Of(FuncId(callee)); }),
             YesOrNo("recursive", calls.IsRecursive(id)),
             YesOrNo("closure", calls.IsClosureTarget(id))});
  }
  return out.report;
}

Report ReportEffects(const Module& module) {
  constexpr std::pair<EffectSet, const char*> kNames[] = {
      {kTraps, "traps"},       {kDiverges, "diverges"},   {kDoesIo, "does-io"},
      {kReadsMemory, "reads"}, {kWritesMemory, "writes"}, {kUnwinds, "unwinds"}};
  Writer out(module);
  const Effects effects(module);
  const EffectSet possible =
      FunctionsWith(module, Opcode::kRaise).empty() ? kAllEffects & ~kUnwinds : kAllEffects;
  for (FuncId id : module.functions()) {
    Fact fact{"effects"};
    for (const auto& [effect, name] : kNames) {
      if ((effects.Of(id) & possible & effect) != 0) fact.values.emplace_back(name);
    }
    out.Add(id, "", {fact});
  }
  return out.report;
}

std::string Located(const Module& module, const Note& note) {
  return StrCat(note.message, " at ", module.sources.Describe(note.location));
}

Report ReportAlias(const Module& module) {
  Writer out(module);
  const AliasClasses classes(module, CallGraph(module));
  std::map<uint32_t, size_t> numbers;
  out.ForEachReference([&](FuncId id, ValueId value) {
    if (!module.Is(module[id].TypeOf(value), TypeKind::kPointer)) return;
    const uint32_t found = classes.ClassOf(id, value);
    const std::optional<Note> exposure = classes.Exposure(found);
    out.Add(id, out.In(id)[value],
            {One("class", StrCat(numbers.emplace(found, numbers.size()).first->second)),
             One("exposed", exposure ? Located(module, *exposure) : "")});
  });
  return out.report;
}

Report ReportEscape(const Module& module) {
  constexpr const char* kReaches[] = {"confined", "shared", "returned", "escapes"};
  Writer out(module);
  const Escape escape(module);
  out.ForEachReference([&](FuncId id, ValueId value) {
    const Function& fn = module[id];
    const Opcode op = fn[value].inst.valid() ? fn[fn[value].inst].op : Opcode::kUndef;
    const bool allocates = op == Opcode::kAlloc || op == Opcode::kSlot ||
                           op == Opcode::kConstruct || op == Opcode::kClosure;
    if (!allocates && op != Opcode::kCall && fn[value].block != Function::kEntry) return;
    Fact why{"why"};
    for (const Note& note : escape.Escapes(id, value) ? escape.Why(id, value) : std::vector<Note>())
      why.values.push_back(Located(module, note));
    out.Add(id, out.In(id)[value],
            {One("reach", kReaches[static_cast<int>(escape.Of(id, value))]),
             YesOrNo("freed-by-hand", escape.IsFreedByHand(id, value)), why});
    if (op != Opcode::kCall) return;
    const Inst& call = fn[fn[value].inst];
    out.report.rows.back().facts.push_back(YesOrNo(
        "fresh", escape.IsFresh(call.function(),
                                std::ranges::find(call.results, value) - call.results.begin())));
  });
  return out.report;
}

// A value, a result of a function, or a step on the way through a closure or a copy.
std::string NodeName(const ValueFlow& flow, const Writer& out, const FlowMove& move,
                     uint32_t node) {
  if (node >= flow.values().size())
    return flow.graph().IsResultNode(node) ? "the result" : "a temporary";
  const auto [owner, value] = flow.values().Locate(node);
  const bool is_local = move.kind != FlowMove::Kind::kShare && owner == ValueFlow::FunctionOf(move);
  return StrCat(is_local ? "" : out.Of(owner) + " ", out.In(owner)[value]);
}

std::string PartName(const ValueFlow& flow, const FlowMove& move) {
  const Inst& inst = *flow.InstOf(move);
  if (IsApply(inst.op) || inst.op == Opcode::kClosure) return "a call";
  return Info(inst.op).family == Family::kObject ? "a field" : "an element";
}

Report ReportValueFlow(const Module& module) {
  using Kind = FlowMove::Kind;
  Writer out(module);
  const ValueFlow flow(module);
  const FlowClasses classes(flow.graph());
  const FlowReach reach(flow.graph(), classes);
  const FlowReach::Search leaving = reach.Into({reach.outside()});
  std::vector<std::vector<std::string>> to(flow.graph().size()), from(flow.graph().size());
  std::vector<bool> is_applied(flow.graph().size());
  std::string dot = "digraph value_flow {\n";
  for (const FlowMove& move : flow.graph().moves()) {
    if (move.kind == Kind::kUse && IsApply(flow.InstOf(move)->op)) is_applied[move.from] = true;
    if (move.kind == Kind::kLeak) to[move.from].emplace_back("outside");
    if (move.kind == Kind::kArrive) from[move.to].emplace_back("outside");
    if (move.from == kNoNode || move.to == kNoNode) continue;
    const auto name = [&](uint32_t node) { return NodeName(flow, out, move, node); };
    if (move.kind == Kind::kResult) from[move.to].push_back(out.Of(flow.InstOf(move)->function()));
    if (move.is_identity()) to[move.from].push_back(name(move.to));
    if (move.kind == Kind::kPut)
      to[move.from].push_back(StrCat(PartName(flow, move), " of ", name(move.to)));
    if (move.kind == Kind::kGet)
      from[move.to].push_back(StrCat(PartName(flow, move), " of ", name(move.from)));
    if (!move.is_identity() && move.kind != Kind::kPut && move.kind != Kind::kGet) continue;
    absl::StrAppend(
        &dot, "  n", move.from, " -> n", move.to,
        move.is_identity()
            ? ""
            : StrCat(" [style=dashed, label=", move.kind == Kind::kPut ? "put" : "get", "]"),
        ";\n");
  }
  for (FuncId id : module.functions()) {
    for (size_t i = 0; i < module[id].results.size(); ++i) {
      if (module.IsReference(module[id].results[i].type))
        absl::StrAppend(&dot, "  n", flow.ResultNode(id, i),
                        " [label=", Quote(StrCat(out.Of(id), " result ", i)), "];\n");
    }
  }
  std::map<uint32_t, size_t> numbers;
  out.ForEachReference([&](FuncId id, ValueId value) {
    const Function& fn = module[id];
    const uint32_t node = flow.Node(id, value);
    absl::StrAppend(&dot, "  n", node,
                    " [label=", Quote(StrCat(out.Of(id), " ", out.In(id)[value])), "];\n");
    std::vector<Fact> facts = {
        One("class", StrCat(numbers.emplace(classes.ClassOf(node), numbers.size()).first->second))};
    if (!from[node].empty()) facts.push_back({"from", from[node]});
    if (!to[node].empty()) facts.push_back({"to", to[node]});
    if (is_applied[node]) {
      facts.push_back(Many("calls", classes.Targets(node),
                           [&](uint32_t code) { return out.Of(FuncId(code)); }));
      if (classes.IsExposed(node)) facts.back().values.emplace_back("unknown code");
    }
    if (fn[value].inst.valid() && MakesObject(module, fn, fn[fn[value].inst]) && leaving.Has(node))
      facts.push_back(Many("gets-out", leaving.Path(node), [&](uint32_t move) {
        return Located(module, flow.Describe(flow.graph().moves()[move]));
      }));
    out.Add(id, out.In(id)[value], std::move(facts));
  });
  out.report.dot = dot + "}\n";
  return out.report;
}

Report ReportFreeVariables(const Module& module) {
  Writer out(module);
  const Scopes scopes(module);
  return out.ByBlock("", [&](FuncId id, FunctionAnalyses&) {
    return [&, id](uint32_t node) {
      return std::vector{Many("free", scopes.free_variables().Of(scopes.nodes()(id, BlockId(node))),
                              [&](uint32_t number) {
                                const auto [owner, value] = scopes.values().Locate(number);
                                return StrCat(owner == id ? "" : out.Of(owner) + " ",
                                              out.In(owner)[value]);
                              })};
    };
  });
}

Report ReportNesting(const Module& module) {
  Writer out(module);
  const Scopes scopes(module);
  const Nesting nesting = scopes.ComputeNesting();
  const auto label = [&](uint32_t node) -> std::string {
    if (node == nesting.root()) return "module";
    const auto [id, block] = scopes.nodes().Locate(node);
    return block == Function::kEntry ? out.Of(id) : StrCat(out.Of(id), " ", out.In(id)[block]);
  };
  for (FuncId id : module.functions()) {
    for (BlockId block : out.In(id).order()) {
      const uint32_t node = scopes.nodes()(id, block);
      if (!scopes.references().IsReachable(node)) continue;
      out.Add(
          id, out.In(id)[block],
          {One("parent", label(nesting.Parent(node))), One("level", StrCat(nesting.Level(node))),
           One("loop-depth", StrCat(nesting.LoopDepth(node))),
           One("recursive", nesting.IsMutuallyRecursive(node) ? "mutually"
                            : nesting.IsRecursive(node)       ? "directly"
                                                              : "no"),
           Many("uses", nesting.Dependencies(node), label)});
    }
  }
  out.report.dot = nesting.ToDot(label);
  return out.report;
}

constexpr AnalysisEntry kAnalyses[] = {
    {"control-flow", "", ReportControlFlow},
    {"dominance", "", ReportDominance},
    {"loops", "", ReportLoops},
    {"liveness", "construct-ssa", ReportLiveness},
    {"free-variables", "construct-ssa", ReportFreeVariables},
    {"nesting", "construct-ssa", ReportNesting},
    {"call-graph", "", ReportCallGraph},
    {"effects", "construct-ssa", ReportEffects},
    {"value-flow", "construct-ssa", ReportValueFlow},
    {"alias", "construct-ssa", ReportAlias},
    {"escape", "construct-ssa", ReportEscape},
    {"placement", "construct-ssa convert-closures bufferize", ReportPlacement},
};

}  // namespace

absl::Span<const AnalysisEntry> AllAnalyses() { return kAnalyses; }

}  // namespace reclaim

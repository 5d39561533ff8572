#include "reclaim/transforms/internal/fusion_plan.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "reclaim/analysis/internal/index_terms.h"
#include "reclaim/analysis/internal/update_hazards.h"
#include "reclaim/base/digraph.h"
#include "reclaim/ir/views.h"

namespace reclaim {
namespace {

// In the units of `CostOf`. Computing an element this cheap takes about as long as storing and
// loading it.
constexpr int kMaxCheapCost = 5, kMaxFreeCost = 2, kMaxRepeatedCost = 48, kMaxCostOfChecks = 12;
// A cheaper element gains less from threads than its array costs.
constexpr int kMinSharedCost = 24;
// These keep the work for each array bounded.
constexpr size_t kMaxUses = 256, kMaxLoopsAround = 16;

class Planner {
 public:
  Planner(const Module& module, const Function& fn, const CountedLoops& loops,
          const Effects& effects, const IdMap<FuncId, bool>& updaters)
      : module_(module),
        fn_(fn),
        loops_(loops),
        effects_(effects),
        shapes_(module, fn),
        hazards_(module, fn, loops, updaters),
        is_copied_(fn.num_blocks()),
        is_edited_(fn.num_blocks()) {
    std::vector<Arc> arcs;
    for (BlockId block : loops.order()) {
      for (InstId id : fn[block].insts)
        ForEachUse(fn[id], [&](ValueId value) { arcs.push_back({value.index, id.index}); });
    }
    users_ = Digraph(fn.num_values(), arcs);
  }

  FusionPlan Plan(bool for_threads) && {
    // The cost of these is known only when all that they read is fused.
    std::vector<Fusion> waiting;
    for (size_t i = loops_.all().size(); i-- > 0;) {
      const CountedLoop& loop = loops_.all()[i];
      std::optional<Producer> producer =
          FindProducer(module_, fn_, loop, loops_, shapes_, effects_);
      if (!producer) continue;
      const Inst* blank = fn_.DefinedBy(producer->initial, Opcode::kBlank);
      if (blank == nullptr && !is_copied_[loop.header]) plan_.overwriters.push_back(*producer);
      if (blank == nullptr) continue;
      Fusion fusion{*std::move(producer)};
      if (const std::optional<Note> refusal = Refusal(fusion, *blank)) {
        if (IsBetterTurned(fusion.producer)) plan_.turned.push_back(fusion.producer);
        Say(&plan_.refusals, Remark::Topic::kNotFused, blank->location,
            {{refusal->location, "not fused: " + refusal->message}}, "array");
      } else if (for_threads && FeedsSequence(fusion)) {
        waiting.push_back(std::move(fusion));
      } else {
        Claim(std::move(fusion));
      }
    }
    if (!plan_.fusions.empty()) return std::move(plan_);
    for (Fusion& fusion : waiting) {
      const Location made = fn_.LocationOf(fusion.producer.initial);
      fusion.producer.cost < kMinSharedCost
          ? Claim(std::move(fusion))
          : Say(&plan_.refusals, Remark::Topic::kNotFused, made,
                {{made, "not fused: threads can share its loop, but not the one that reads it"}},
                "array");
    }
    return std::move(plan_);
  }

 private:
  // For each axis of the array, what adds up to its index.
  using Terms = std::vector<ValueList>;
  struct View {
    ValueId value;
    Terms terms;
    std::vector<uint32_t> axes;
  };
  struct Read {
    const Inst* inst;
    Terms terms;
  };

  void Claim(Fusion fusion) {
    const absl::Span<const BlockId> blocks = loops_.Blocks(fusion.producer.loops[0]->header);
    if (std::ranges::any_of(
            blocks,
            [&](BlockId block) -> bool { return is_edited_[block] || is_copied_[block]; }) ||
        std::ranges::any_of(fusion.uses,
                            [&](InstId use) -> bool { return is_copied_[fn_[use].block]; }))
      return;
    for (BlockId block : blocks) is_copied_[block] = true;
    for (InstId use : fusion.uses) is_edited_[fn_[use].block] = true;
    plan_.fusions.push_back(std::move(fusion));
  }

  std::optional<Note> Refusal(Fusion& fusion, const Inst& blank) {
    const Producer& producer = fusion.producer;
    std::vector<Read> reads;
    if (std::optional<Note> whole = FindUses(fusion, reads)) return whole;
    if (!producer.obstacle.empty()) return Note{blank.location, std::string(producer.obstacle)};
    if (producer.cost_of_checks > kMaxCostOfChecks)
      return Note{blank.location,
                  "whether an element traps depends on costly work, which would be done twice"};
    const CountedLoop& outer = *producer.loops[0];
    for (ValueId param : fn_[outer.header].params) {
      for (uint32_t user :
           param == producer.array ? absl::Span<const uint32_t>() : users_[param.index]) {
        if (!loops_.Contains(outer.header, fn_[InstId(user)].block))
          return Note{fn_[InstId(user)].location, "its loop also computes what is used here"};
      }
    }
    const bool is_free = producer.cost <= kMaxFreeCost && !producer.reads_arrays;
    const bool is_cheap =
        producer.cost <= kMaxCheapCost && producer.cost * std::ssize(reads) <= kMaxRepeatedCost;
    uint32_t last = 0;
    for (const Read& read : reads) {
      const std::vector<BlockId> around = LoopsAround(*read.inst, outer);
      const auto refuse = [&](const char* why) { return Note{read.inst->location, why}; };
      if (around.size() > kMaxLoopsAround) return refuse("it is read here in too many loops");
      last = std::max(
          last, hazards_.Position(
                    fn_[around.empty() ? read.inst->block : loops_.Blocks(around.back()).back()]
                        .insts.back()));
      if (!producer.state.empty()) {
        fusion.carrier = around.size() == 1 ? loops_.At(around[0]) : nullptr;
        if (reads.size() > 1 || !ReadsInOrder(fusion, *read.inst))
          return refuse(
              "each element depends on the one before, and it is not read just once, in order");
      } else if (!is_free && !(is_cheap && around.size() <= producer.loops.size())) {
        if (!ReadsEachOnce(read, around))
          return refuse("an element may be read here many times, and would be computed again");
        if (reads.size() > 1 && !is_cheap)
          return refuse("it is read here and elsewhere, and would be computed again");
      }
    }
    for (ValueId source : reads.empty() ? std::vector<ValueId>() : producer.sources) {
      if (const Inst* hazard = hazards_.Between(source, hazards_.Position(outer.entry), last);
          hazard != nullptr)
        return Note{hazard->location,
                    "what it is computed from may be updated here, which would then copy"};
    }
    return std::nullopt;
  }

  bool FeedsSequence(const Fusion& fusion) const {
    const auto carries = [&](BlockId header) {
      return std::ranges::count_if(fn_[header].params,
                                   [&](ValueId param) { return IsScalar(fn_.TypeOf(param)); }) > 1;
    };
    const CountedLoop& own = *fusion.producer.loops[0];
    // Threads will share a loop around both instead, if that only builds an array.
    for (const CountedLoop* outer = loops_.At(loops_.Enclosing(own.header));
         outer != nullptr && loops_.Blocks(outer->header).size() < kMaxUses;
         outer = loops_.At(loops_.Enclosing(outer->header))) {
      if (FindProducer(module_, fn_, *outer, loops_, shapes_, effects_)) return false;
    }
    return fusion.producer.state.empty() && std::ranges::any_of(fusion.uses, [&](InstId use) {
             const std::vector<BlockId> around = LoopsAround(fn_[use], own);
             return !around.empty() && carries(around.back());
           });
  }

  bool IsBetterTurned(const Producer& producer) const {
    if (producer.loops.size() != 2 || !producer.obstacle.empty() ||
        producer.cost_of_checks > kMaxCostOfChecks)
      return false;
    for (uint32_t user : users_[producer.array.index]) {
      const Inst& inst = fn_[InstId(user)];
      if (inst.op != Opcode::kTranspose && inst.op != Opcode::kDim &&
          !loops_.Contains(producer.loops[0]->header, inst.block))
        return false;
    }
    const auto moves = [&](const ValueList& terms) {
      return std::ranges::any_of(terms, [&](ValueId term) {
        const std::optional<CountedLoops::Stride> stride =
            loops_.StrideOf(*producer.loops[1], term);
        return !stride || stride->constant != 0;
      });
    };
    int gain = 0;
    for (BlockId block : loops_.Blocks(producer.loops[1]->header)) {
      for (InstId id : fn_[block].insts) {
        const IndexTerms terms =
            fn_[id].op == Opcode::kIndex ? TermsOf(module_, fn_, fn_[id]) : IndexTerms();
        gain += (moves(terms.others) ? 1 : 0) - (moves(terms.along_rows) ? 1 : 0);
      }
    }
    return gain > 0;
  }

  std::optional<Note> FindUses(Fusion& fusion, std::vector<Read>& reads) const {
    const Producer& producer = fusion.producer;
    std::vector<View> views = {{producer.array, Terms(producer.loops.size())}};
    for (uint32_t axis = 0; axis < producer.loops.size(); ++axis) views[0].axes.push_back(axis);
    for (size_t next = 0; next < views.size(); ++next) {
      const View view = views[next];
      for (uint32_t user : users_[view.value.index]) {
        using enum Opcode;
        const Inst& inst = fn_[InstId(user)];
        if (loops_.Contains(producer.loops[0]->header, inst.block)) continue;
        if (inst.op != kDim && inst.op != kIndex && inst.op != kSlice && inst.op != kTranspose)
          return Note{inst.location, "it is needed whole here"};
        if (fusion.uses.size() == kMaxUses)
          return Note{inst.location, "it is read in too many places"};
        fusion.uses.emplace_back(user);
        if (inst.op == kDim || users_[inst.result().index].empty()) continue;
        View part = Select(view, inst);
        inst.op == kIndex ? reads.push_back({&inst, std::move(part.terms)})
                          : views.push_back(std::move(part));
      }
    }
    return std::nullopt;
  }

  static View Select(const View& view, const Inst& inst) {
    View part{inst.result(), view.terms};
    if (inst.op == Opcode::kTranspose) {
      part.axes = view.axes;
      std::swap(part.axes[AsAxis(inst).axis], part.axes[AsAxis(inst).axis + 1]);
      return part;
    }
    for (size_t axis = 0, next = 1; axis < view.axes.size(); ++axis, ++next) {
      part.terms[view.axes[axis]].push_back(inst.operands[next]);
      if (AsSelection(inst).Picks(axis)) continue;
      part.axes.push_back(view.axes[axis]);
      ++next;
    }
    return part;
  }

  // Those that repeat the read but not the producer, the innermost first.
  std::vector<BlockId> LoopsAround(const Inst& read, const CountedLoop& producer) const {
    std::vector<BlockId> around;
    for (BlockId header = loops_.Around(read.block);
         header.valid() && !loops_.Contains(header, producer.header) &&
         around.size() <= kMaxLoopsAround;
         header = loops_.Enclosing(header))
      around.push_back(header);
    return around;
  }

  // Each loop moves along an axis of its own.
  bool ReadsEachOnce(const Read& read, const std::vector<BlockId>& around) const {
    std::vector<bool> is_taken(read.terms.size());
    return std::ranges::all_of(around, [&](BlockId header) {
      const CountedLoop* loop = loops_.At(header);
      for (size_t axis = 0; loop != nullptr && axis < read.terms.size(); ++axis) {
        int moving = 0;
        for (ValueId term : read.terms[axis]) {
          const std::optional<CountedLoops::Stride> stride = loops_.StrideOf(*loop, term);
          moving += !stride ? 2 : stride->constant != 0 ? 1 : 0;
        }
        if (moving == 1 && !is_taken[axis]) return bool{is_taken[axis] = true};
      }
      return false;
    });
  }

  bool ReadsInOrder(const Fusion& fusion, const Inst& read) const {
    const CountedLoop* loop = fusion.carrier;
    return loop != nullptr && read.operands[0] == fusion.producer.array &&
           read.operands[1] == loop->counter && IsInteger(fn_, loop->start, 0) &&
           loops_.IsOnSpine(*loop, read.block);
  }

  const Module& module_;
  const Function& fn_;
  const CountedLoops& loops_;
  const Effects& effects_;
  const Shapes shapes_;
  UpdateHazards hazards_;
  Digraph users_;
  // By the fusions so far.
  IdMap<BlockId, bool> is_copied_, is_edited_;
  FusionPlan plan_;
};

}  // namespace

FusionPlan PlanFusions(const Module& module, const Function& function, const CountedLoops& loops,
                       const Effects& effects, const IdMap<FuncId, bool>& updaters,
                       bool for_threads) {
  return Planner(module, function, loops, effects, updaters).Plan(for_threads);
}

}  // namespace reclaim

#include "reclaim/backends/c/pieces.h"

#include <algorithm>
#include <array>
#include <optional>

#include "reclaim/analysis/function_analyses.h"
#include "reclaim/ir/typing.h"

namespace reclaim::c {
namespace {

// A C compiler takes time of a high power of the depth of a nest of loops.
constexpr uint32_t kMaxNest = 24;

size_t SizeOf(const Function& fn, const Inst& inst) {
  // A write of a constant is likely to be a row of a table.
  const ValueId made = inst.op == Opcode::kWrite  ? inst.operands.back()
                       : inst.results.size() == 1 ? inst.result()
                                                  : ValueId();
  if (made.valid() && IsConstant(fn, made) &&
      (inst.op != Opcode::kWrite || IsConstant(fn, inst.operands[1])))
    return 0;
  size_t width = inst.results.size() + inst.edges.size();
  ForEachUse(inst, [&](ValueId) { ++width; });
  return (inst.op == Opcode::kJump ? 0 : 1) + width / 4;
}

class FunctionCutter {
 public:
  FunctionCutter(const Function& fn, FuncId id, const Frequencies& frequencies,
                 const Limits& limits)
      : fn_(fn),
        id_(id),
        frequencies_(frequencies),
        limits_(limits),
        analyses_(fn),
        sizes_(fn.num_blocks()) {}

  std::vector<Piece> Run(bool stays_whole) && {
    const std::vector<uint32_t>& order = analyses_.flow().reverse_postorder();
    size_t total = 0;
    fn_.ForEachInst([&](const Inst& inst) { sizes_[inst.block] += SizeOf(fn_, inst); });
    uint32_t depth = 0;
    for (uint32_t node : order) {
      total += sizes_[BlockId(node)];
      depth = std::max(depth, analyses_.loops().Depth(node));
    }
    if (stays_whole ||
        (depth <= kMaxNest &&
         total <= (frequencies_.Repeats(id_) ? limits_.repeated : limits_.function))) {
      pieces_.emplace_back();
      for (uint32_t node : order) AddWhole(BlockId(node), 0);
      return std::move(pieces_);
    }
    FindWholeLoops();
    IdMap<BlockId, size_t> piece_of_loop(fn_.num_blocks());
    for (uint32_t node : order) {
      const BlockId block(node), loop = whole_loop_[block];
      if (loop == block) piece_of_loop[loop] = Room(block, sizes_[loop]);
      loop.valid() ? AddWhole(block, piece_of_loop[loop]) : AddInParts(block);
    }
    for (Piece& piece : pieces_) {
      if (depth > kMaxNest) piece.effort = Effort::kLight;
    }
    return std::move(pieces_);
  }

 private:
  // The outermost that are small enough. From then on the size of a header is that of its loop.
  void FindWholeLoops() {
    const Loops& loops = analyses_.loops();
    const std::vector<uint32_t>& order = analyses_.flow().search().preorder;
    std::vector<uint32_t> height(fn_.num_blocks());
    for (size_t i = order.size(); i-- > 0;) {
      const uint32_t around = loops.Enclosing(order[i]);
      if (around == kNoNode) continue;
      sizes_[BlockId(around)] += sizes_[BlockId(order[i])];
      height[around] = std::max(height[around], height[order[i]] + 1);
    }
    whole_loop_ = IdMap<BlockId, BlockId>(fn_.num_blocks());
    for (uint32_t node : order) {
      const BlockId block(node);
      if (const uint32_t around = loops.Enclosing(node); around != kNoNode)
        whole_loop_[block] = whole_loop_[BlockId(around)];
      if (!whole_loop_[block].valid() && loops.IsHeader(node) && height[node] <= kMaxNest &&
          sizes_[block] <= limits_.repeated)
        whole_loop_[block] = block;
    }
  }

  // The piece that takes so much more of `block`. What repeats does not mix with what does not.
  size_t Room(BlockId block, size_t size) {
    Open& open = open_[frequencies_.Repeats(id_, block) ? 1 : 0];
    if (!open.piece || (open.size > 0 && size > 0 && open.size + size > limits_.piece)) {
      open = {pieces_.size(), 0};
      pieces_.emplace_back();
    }
    open.size += size;
    return *open.piece;
  }

  void AddWhole(BlockId block, size_t piece) {
    pieces_[piece].stretches.push_back({block, 0, fn_[block].insts.size()});
  }

  void AddInParts(BlockId block) {
    const std::vector<InstId>& insts = fn_[block].insts;
    for (size_t i = 0; i < insts.size(); ++i) {
      std::vector<Stretch>& stretches = pieces_[Room(block, SizeOf(fn_, fn_[insts[i]]))].stretches;
      if (i == 0 || stretches.empty()) stretches.push_back({block, i});
      stretches.back().to = i + 1;
    }
  }

  struct Open {
    std::optional<size_t> piece;
    size_t size = 0;
  };

  const Function& fn_;
  const FuncId id_;
  const Frequencies& frequencies_;
  const Limits& limits_;
  FunctionAnalyses analyses_;
  IdMap<BlockId, size_t> sizes_;
  IdMap<BlockId, BlockId> whole_loop_;
  std::array<Open, 2> open_;
  std::vector<Piece> pieces_;
};

struct Load {
  Piece* piece;
  FuncId function;
  size_t size = 0, unrepeated = 0;
  double frequency = 0, work = 0;
};

Load LoadOf(const Module& module, const Frequencies& frequencies, FuncId id, Piece& piece) {
  const Function& fn = module[id];
  Load load{&piece, id};
  for (const Stretch& stretch : piece.stretches) {
    size_t size = 0;
    for (size_t i = stretch.from; i < stretch.to; ++i)
      size += SizeOf(fn, fn[fn[stretch.block].insts[i]]);
    const double frequency = frequencies.Of(id, stretch.block);
    load.size += size;
    load.unrepeated += frequencies.Repeats(id, stretch.block) ? 0 : size;
    load.frequency = std::max(load.frequency, frequency);
    load.work += frequency * static_cast<double>(size);
  }
  return load;
}

// The very busiest may be the heart of the program, and is optimised whatever its size.
void LightenShallowCode(std::vector<Load> loads, const Limits& limits) {
  std::erase_if(loads, [](const Load& load) {
    return load.frequency < Frequencies::kRounds ||
           load.frequency >= Frequencies::kRounds * Frequencies::kRounds;
  });
  size_t total = 0, spent = 0;
  for (const Load& load : loads) total += load.size;
  if (total <= limits.shallow) return;
  std::ranges::stable_sort(loads, std::greater(), &Load::work);
  for (const Load& load : loads) {
    if (spent > limits.busiest) load.piece->effort = Effort::kLight;
    spent += load.size;
  }
}

}  // namespace

Pieces PlanPieces(const Module& module, const Frequencies& frequencies, const Limits& limits,
                  Optimize optimize, absl::FunctionRef<bool(FuncId)> stays_whole) {
  Pieces pieces(module.num_functions());
  std::vector<Load> loads;
  size_t unrepeated = 0;
  for (FuncId id : module.functions()) {
    if (module[id].is_foreign()) continue;
    pieces[id] = FunctionCutter(module[id], id, frequencies, limits).Run(stays_whole(id));
    for (Piece& piece : pieces[id])
      unrepeated += loads.emplace_back(LoadOf(module, frequencies, id, piece)).unrepeated;
  }
  if (optimize == Optimize::kMostLoops) LightenShallowCode(loads, limits);
  const bool spares = unrepeated > limits.unrepeated;
  for (const Load& load : loads) {
    // Only one very wide instruction makes a piece of a function so large.
    const bool is_wide =
        pieces[load.function].size() > 1 && load.size > limits.repeated + limits.piece;
    if (optimize == Optimize::kNothing || is_wide ||
        (spares && load.frequency < Frequencies::kRounds))
      load.piece->effort = Effort::kPlain;
    for (Stretch& stretch : load.piece->stretches)
      stretch.is_compact = load.piece->effort != Effort::kFull ||
                           (spares && !frequencies.Repeats(load.function, stretch.block));
  }
  return pieces;
}

}  // namespace reclaim::c

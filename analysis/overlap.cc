#include "reclaim/analysis/overlap.h"

#include <utility>
#include <vector>

#include "reclaim/ir/views.h"

namespace reclaim {
ValueId Overlap::RootOf(ValueId array) const {
  const auto placed = placed_.find(last_use_.RootOf(array));
  return placed == placed_.end() ? last_use_.RootOf(array) : placed->second.root;
}

Box Overlap::Within(Box box, const Inst& inst) const {
  if (inst.op == Opcode::kTranspose)
    std::swap(box.axes[AsAxis(inst).axis], box.axes[AsAxis(inst).axis + 1]);
  if (inst.op == Opcode::kTranspose || inst.op == Opcode::kFit) return box;
  const Extents selected = bounds_.Selected(inst);
  const auto axes = std::exchange(box.axes, {});
  for (size_t i = 0; i < selected.size(); ++i) {
    Extent& extent = box.extents[axes[i]];
    extent = {extent.from + selected[i].from, extent.from + selected[i].to, selected[i].is_picked};
    if (!extent.is_picked) box.axes.push_back(axes[i]);
  }
  return box;
}

Box Overlap::OfView(ValueId array) const {
  const ValueId root = last_use_.RootOf(array);
  std::vector<const Inst*> steps;
  ValueId view = array;
  for (; view != root && steps.size() < kMaxViews && fn_[view].inst.valid() &&
         IsView(fn_[fn_[view].inst].op);
       view = steps.back()->operands[0]) {
    steps.push_back(&fn_[fn_[view].inst]);
  }
  if (view != root && steps.size() == kMaxViews) too_deep_.insert(fn_.LocationOf(array));
  Box box{root};
  if (const auto placed = placed_.find(root); placed != placed_.end()) {
    box = placed->second;
  } else {
    for (uint32_t axis = 0; axis < module_[fn_.TypeOf(root)].rank(); ++axis) {
      box.extents.push_back({Linear(), bounds_.SizeOf(root, axis)});
      box.axes.push_back(axis);
    }
  }
  if (view != root) {
    // It lies somewhere in there.
    box.axes.resize(module_[fn_.TypeOf(array)].rank());
    box.extents.assign(box.extents.size(), Extent());
    return box;
  }
  for (size_t i = steps.size(); i-- > 0;) box = Within(std::move(box), *steps[i]);
  return box;
}

Box Overlap::OfAccess(const Inst& inst, size_t position) const {
  Box box = OfView(inst.operands[position]);
  return position == 0 && (inst.op == Opcode::kIndex || inst.op == Opcode::kWrite)
             ? Within(std::move(box), inst)
             : box;
}

bool Overlap::MayOverlap(const Box& a, const Box& b, Point at) const {
  if (a.root != b.root) return false;
  for (size_t axis = 0; axis < a.extents.size(); ++axis) {
    const Extent &x = a.extents[axis], &y = b.extents[axis];
    if (bounds_.IsAtMost(x.to, y.from, at) || bounds_.IsAtMost(y.to, x.from, at)) return false;
  }
  return true;
}

}  // namespace reclaim

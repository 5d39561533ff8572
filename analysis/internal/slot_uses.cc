#include "reclaim/analysis/internal/slot_uses.h"

#include <algorithm>

#include "reclaim/ir/views.h"

namespace reclaim {
SlotUses::SlotUses(const Module& module)
    : values_(module), kinds_(values_.size()), captured_(values_.size()) {
  std::vector<bool> leaks(values_.size()), stored_to(values_.size());
  std::vector<Arc> copies;
  for (FuncId id : module.functions()) {
    module[id].ForEachInst([&](const Inst& inst) {
      if (inst.op == Opcode::kSlot) kinds_[values_(id, inst.result())] = Kind::kLocal;
      if (inst.op == Opcode::kOuter) {
        copies.push_back(
            {values_(AsOuter(inst).function, AsOuter(inst).value), values_(id, inst.result())});
        captured_[copies.back().from] = true;
      }
      if (inst.op == Opcode::kStore) {
        stored_to[values_(id, inst.operands[0])] = true;
        leaks[values_(id, inst.operands[1])] = true;
      } else if (inst.op != Opcode::kLoad) {
        ForEachUse(inst, [&](ValueId use) { leaks[values_(id, use)] = true; });
      }
    });
  }
  for (const auto [slot, copy] : copies) {
    if (kinds_[slot] != Kind::kNoSlot) kinds_[slot] = Kind::kReadInside;
    if (leaks[copy] || stored_to[copy] || captured_[copy]) leaks[slot] = true;
  }
  for (size_t i = 0; i < kinds_.size(); ++i) {
    if (leaks[i] && kinds_[i] != Kind::kNoSlot) kinds_[i] = Kind::kInMemory;
  }
}

bool SlotUses::any_read_inside() const {
  return std::ranges::find(kinds_, Kind::kReadInside) != kinds_.end();
}

}  // namespace reclaim

#include "reclaim/ir/cases.h"

#include <algorithm>

#include "reclaim/ir/views.h"

namespace reclaim {

std::optional<uint64_t> KeyOfValue(const Function& function, ValueId value) {
  if (const Inst* constant = function.DefinedBy(value, Opcode::kConst))
    return AsConst(*constant).bits;
  if (const Inst* cell = function.DefinedBy(value, Opcode::kConstruct)) return cell->ctor().index;
  return std::nullopt;
}

std::optional<uint64_t> KeyOnEdge(const Module& module, const Function& function, const Inst& test,
                                  size_t slot) {
  if (test.op == Opcode::kBranch) return slot == 0 ? 1 : 0;
  if (test.op == Opcode::kSwitch && slot + 1 == test.edges.size()) return std::nullopt;
  const uint64_t key = test.edges[slot].key;
  if (test.op == Opcode::kSwitch || key != Edge::kElse) return key;
  const TypeId type = function.TypeOf(test.operands[0]);
  if (type == kAnyType || module.DataOf(type).ctors.size() != test.edges.size())
    return std::nullopt;
  uint64_t missing = 0;
  for (CtorId ctor : module.DataOf(type).ctors) missing ^= ctor.index;
  for (size_t i = 0; i < slot; ++i) missing ^= test.edges[i].key;
  return missing;
}

size_t EdgeForKey(const Inst& test, uint64_t key) {
  if (test.op == Opcode::kBranch) return key != 0 ? 0 : 1;
  return std::find_if(test.edges.begin(), test.edges.end() - 1,
                      [&](const Edge& edge) { return edge.key == key; }) -
         test.edges.begin();
}

}  // namespace reclaim

#ifndef RECLAIM_IR_OWNERSHIP_H_
#define RECLAIM_IR_OWNERSHIP_H_

#include <cstddef>

#include "reclaim/ir/function.h"
#include "reclaim/ir/module.h"

namespace reclaim {

// What instructions do with references, as the opcode table and the signatures have it.

// Whether `inst` takes over the reference in operand `position`, rather than borrowing it.
bool ConsumesOperand(const Module& module, const Function& function, const Inst& inst,
                     size_t position);

// How an instruction's result is held.
struct Provenance {
  // Never kBySignature. kPartOfFirst means borrowed from `owner`.
  Gives gives;
  ValueId owner;
};
Provenance ProvenanceOf(const Module& module, const Inst& inst, size_t result_position);

// Whether `value` is an object in its function's frame.
bool IsStackObject(const Function& function, ValueId value);

// Whether field `position` of `construct` is what the cell that `death` takes or releases has
// there. Both must be of one constructor.
bool IsUnchangedField(const Function& function, const Inst& construct, const Inst& death,
                      size_t position);

// Whether a reference has a count, and so ends with `release` rather than `free`.
bool IsCounted(const Module& module, const Function& function, ValueId value);

}  // namespace reclaim

#endif  // RECLAIM_IR_OWNERSHIP_H_

#ifndef RECLAIM_IR_TYPING_H_
#define RECLAIM_IR_TYPING_H_

#include <string>

#include "reclaim/ir/module.h"

namespace reclaim {

// What is wrong with the types of `inst`, or its use in the module's stage; empty if nothing. Its
// operands, results, immediate and edge targets must exist.
std::string TypeError(const Module& module, const Function& function, const Inst& inst);

// Whether `value` can be a field of static data.
bool IsConstant(const Function& function, ValueId value);
// Whether a value of the type is the same object as its `any`.
bool IsOwnBox(const Module& module, TypeId type);
// Whether `inst` is a `box` that is known to need no cell of its own.
bool IsFreeBox(const Module& module, const Function& function, const Inst& inst);

// Whether values of `type` can be kept in a field, in memory, in a global or in a closure.
bool IsStorable(const Module& module, TypeId type);

// Of an instruction of the prelude. `from_bytes` also takes an array, whose type only a module has.
struct PreludeSignature {
  TypeList params, results;
};
PreludeSignature SignatureOfPrelude(Opcode op);

}  // namespace reclaim

#endif  // RECLAIM_IR_TYPING_H_

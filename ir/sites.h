#ifndef RECLAIM_IR_SITES_H_
#define RECLAIM_IR_SITES_H_

#include <string>

#include "reclaim/ir/module.h"

namespace reclaim {

// What `inst` makes or changes, in a word or a name: a constructor, "closure", "array", "update", a
// callee. With its location, that tells the sites of a program apart in remarks and profiles.
std::string SiteName(const Module& module, const Inst& inst);

// Whether `inst` makes what the program knows as a closure, though a pass may have made that data.
bool MakesClosure(const Module& module, const Inst& inst);

// Whether `inst` asks for memory, wherever that then comes from.
bool MakesObject(const Module& module, const Function& function, const Inst& inst);

// The operand that `inst` changes in place if it is unique, and copies otherwise; or none.
ValueId UpdatedOperand(const Module& module, const Inst& inst);

}  // namespace reclaim

#endif  // RECLAIM_IR_SITES_H_

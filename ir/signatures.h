#ifndef RECLAIM_IR_SIGNATURES_H_
#define RECLAIM_IR_SIGNATURES_H_

#include <string>

#include "reclaim/ir/module.h"

namespace reclaim {

// What is wrong with the parameters and results of a function; empty if nothing.
std::string SignatureError(const Module& module, FuncId id);

// Whether the last parameter of `main` is an array, which gets the rest of the command line.
bool TakesAllArguments(const Module& module);

}  // namespace reclaim

#endif  // RECLAIM_IR_SIGNATURES_H_

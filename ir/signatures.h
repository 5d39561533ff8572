#ifndef RECLAIM_IR_SIGNATURES_H_
#define RECLAIM_IR_SIGNATURES_H_

#include <string>

#include "reclaim/ir/module.h"

namespace reclaim {

// What is wrong with the parameters and results of a function; empty if nothing.
std::string SignatureError(const Module& module, FuncId id);

}  // namespace reclaim

#endif  // RECLAIM_IR_SIGNATURES_H_

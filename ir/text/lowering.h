#ifndef RECLAIM_IR_TEXT_LOWERING_H_
#define RECLAIM_IR_TEXT_LOWERING_H_

#include "reclaim/ir/text/reader.h"
#include "reclaim/ir/text/syntax.h"

namespace reclaim {

// Checks the types of a structured body, and lowers it to blocks and slots. The functions that are
// nested in it join the module. Calls in tail position become tail calls.
void LowerBody(Reader& reader, const SyntaxTree& tree, FuncId function, NodeId body);

}  // namespace reclaim

#endif  // RECLAIM_IR_TEXT_LOWERING_H_

#ifndef RECLAIM_IR_TEXT_PLAIN_BODY_H_
#define RECLAIM_IR_TEXT_PLAIN_BODY_H_

#include "reclaim/ir/text/reader.h"

namespace reclaim {

// The values of each function under the names they were written with. `outer` looks there.
using ValueTables = IdMap<FuncId, Symbols::Table<ValueId>>;

// Reads blocks and instructions, from just after a body's `{` through its `}`.
void ReadPlainBody(Reader& reader, FuncId id, const SignatureSyntax& signature,
                   ValueTables& tables);

// A block that returns nothing of use, for an exception in flight.
BlockId AddUnwindBlock(Module& module, Function& function);

}  // namespace reclaim

#endif  // RECLAIM_IR_TEXT_PLAIN_BODY_H_

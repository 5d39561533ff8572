#ifndef RECLAIM_IR_IDS_H_
#define RECLAIM_IR_IDS_H_

#include "absl/container/inlined_vector.h"
#include "reclaim/base/id.h"

namespace reclaim {

// Within a module.
using NameId = Id<struct NameTag>;
using TypeId = Id<struct TypeTag>;
using DataId = Id<struct DataTag>;
using CtorId = Id<struct CtorTag>;
using OpaqueId = Id<struct OpaqueTag>;
using GlobalId = Id<struct GlobalTag>;
using FuncId = Id<struct FuncTag>;

// Within a function.
using BlockId = Id<struct BlockTag>;
using InstId = Id<struct InstTag>;
using ValueId = Id<struct ValueTag>;

using ValueList = absl::InlinedVector<ValueId, 4>;
using TypeList = absl::InlinedVector<TypeId, 4>;

}  // namespace reclaim

#endif  // RECLAIM_IR_IDS_H_

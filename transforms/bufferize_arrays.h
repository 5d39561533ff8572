#ifndef RECLAIM_TRANSFORMS_BUFFERIZE_ARRAYS_H_
#define RECLAIM_TRANSFORMS_BUFFERIZE_ARRAYS_H_

#include "reclaim/ir/module.h"
#include "reclaim/ir/remark.h"
#include "reclaim/transforms/bufferize.h"

namespace reclaim {

// Part of bufferization: rewrites updates of array values as writes to memory.
void BufferizeArrays(Module& module, BufferizeStats& stats, Remarks* remarks);

}  // namespace reclaim

#endif  // RECLAIM_TRANSFORMS_BUFFERIZE_ARRAYS_H_

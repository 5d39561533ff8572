#include "reclaim/analysis/interference.h"

#include <algorithm>

namespace reclaim {
bool Interference::IsLiveWhereDefined(ValueId earlier, ValueId later) const {
  const InstId inst = fn_[later].inst;
  if (!inst.valid())
    return fn_[earlier].block == fn_[later].block ||
           last_use_.IsLiveInto(earlier, fn_[later].block);
  if (!order_.IsDefinedBefore(earlier, inst)) return fn_[earlier].inst == inst;
  return last_use_.IsLiveAfter(earlier, inst) ||
         std::ranges::any_of(fn_[inst].operands,
                             [&](ValueId operand) { return last_use_.RootOf(operand) == earlier; });
}

bool Interference::Interfere(ValueId a, ValueId b) const {
  a = last_use_.RootOf(a);
  b = last_use_.RootOf(b);
  return a == b || IsLiveWhereDefined(a, b) || IsLiveWhereDefined(b, a);
}

}  // namespace reclaim

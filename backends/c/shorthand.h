#ifndef RECLAIM_BACKENDS_C_SHORTHAND_H_
#define RECLAIM_BACKENDS_C_SHORTHAND_H_

#include <string>
#include <string_view>

#include "absl/container/flat_hash_map.h"
#include "reclaim/ir/module.h"

namespace reclaim::c {

// A C compiler that does not optimise takes time for each variable. This finds
// those that a function can do without.
//
//   v2 = v0 + 1; v3 = v1; retain(v3);         retain(v1);
//   v4 = f(v2, v3); return v4;          =>    return f(v0 + 1, v1);
class Shorthand {
 public:
  Shorthand(const Module& module, const Function& fn);

  // The value whose variable `value` can share: itself, or what it is a retained copy of.
  ValueId Original(ValueId value) const {
    return originals_[value].valid() ? originals_[value] : value;
  }
  // What stands for a value that has no variable. Null for others.
  const std::string* ExpressionOf(ValueId value) const;
  // Keeps `statement` as an expression, if it only sets `variable` and can wait for the use of
  // that. `next` follows `inst`.
  bool Absorb(const Inst& inst, InstId next, std::string_view variable, std::string_view c_type,
              std::string_view statement);
  // Whether `inst` releases what the `match` before it has found to be no cell.
  bool IsIdle(const Inst& inst) const;

 private:
  struct Uses {
    uint32_t count = 0;
    BlockId block;
  };

  const Function& fn_;
  IdMap<ValueId, ValueId> originals_;
  IdMap<ValueId, Uses> uses_;
  // What every way into the block knows to be a constructor without fields.
  IdMap<BlockId, ValueId> bare_;
  absl::flat_hash_map<ValueId, std::string> expressions_;
};

}  // namespace reclaim::c

#endif  // RECLAIM_BACKENDS_C_SHORTHAND_H_

#ifndef RECLAIM_ANALYSIS_SHARING_H_
#define RECLAIM_ANALYSIS_SHARING_H_

#include <map>
#include <optional>
#include <vector>

#include "reclaim/ir/diagnostic.h"
#include "reclaim/ir/module.h"

namespace reclaim {

// Which values of a function may come to have a second reference through something that it does:
// retaining them or a view of them, or lending either to a parameter that is not scoped. It reads
// only what the instructions and signatures say, for the ownership check.
//
// Costs: linear.
class Sharing {
 public:
  Sharing(const Module& module, const Function& function);

  bool MayBeShared(ValueId value) const {
    return where_.covers(value) && where_[value].has_value();
  }
  Location Where(ValueId value) const { return where_[value].value_or(Location()); }

 private:
  IdMap<ValueId, std::optional<Location>> where_;
};

// The data types of an explicit-stage module of which a cell may be shared or may lack an owner,
// each with a reason.
std::map<TypeId, Note> SharedTypes(const Module& module);

}  // namespace reclaim

#endif  // RECLAIM_ANALYSIS_SHARING_H_

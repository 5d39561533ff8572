#ifndef RECLAIM_ANALYSIS_INTERNAL_BORROWS_H_
#define RECLAIM_ANALYSIS_INTERNAL_BORROWS_H_

#include <cstdint>

#include "absl/functional/function_ref.h"
#include "reclaim/analysis/control_flow.h"
#include "reclaim/ir/module.h"

namespace reclaim {

// Who keeps each reference of a function alive.
//
// Needs: no unreachable blocks. Signatures say what is borrowed; block parameters are decided here.
// Costs: near linear.
class Borrows {
 public:
  enum class Kind : uint8_t {
    kUntracked,
    kImmortal,  // Needs no owner.
    kLent,      // The caller keeps it alive, or a global does.
    kOwned,
    // A pointer into the block of `owner`, or a view of it. Using it is using that.
    kInside,
    // Read out of `owner`, and safe while that lives; it may be retained to outlive it. For a block
    // parameter, every argument was read out of `owner`.
    kPart,
  };

  // Only the references for which `tracked` holds are looked at. It must treat alike the values
  // that flow into each other.
  Borrows(const Module& module, const Function& function, const ControlFlow& flow,
          absl::FunctionRef<bool(ValueId)> tracked);

  bool empty() const { return empty_; }
  Kind KindOf(ValueId value) const { return kind_[value]; }
  // For kLent, the parameter that it comes from, if there is just one.
  ValueId OwnerOf(ValueId value) const { return owner_[value]; }

  // For a block parameter that only walks down from one value, field by field: that value.
  ValueId StartOf(ValueId param) const { return start_[param]; }
  // Whether something is inside the value.
  bool HasInside(ValueId value) const { return has_inside_[value]; }

 private:
  void Classify(const Module& module, const Function& function, const ControlFlow& flow,
                std::vector<Arc> flows);
  void FindSiblingOwners(const Module& module, const Function& function, const ControlFlow& flow);

  void FindStarts(const Function& function, const std::vector<Arc>& flows);

  bool empty_ = true;
  IdMap<ValueId, ValueId> start_;
  IdMap<ValueId, Kind> kind_;
  IdMap<ValueId, ValueId> owner_;
  IdMap<ValueId, bool> has_inside_;
};

}  // namespace reclaim

#endif  // RECLAIM_ANALYSIS_INTERNAL_BORROWS_H_

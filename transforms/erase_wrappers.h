#ifndef RECLAIM_TRANSFORMS_ERASE_WRAPPERS_H_
#define RECLAIM_TRANSFORMS_ERASE_WRAPPERS_H_

#include <cstdint>

#include "absl/status/statusor.h"
#include "reclaim/ir/pass.h"

namespace reclaim {

struct EraseWrappersStats {
  int64_t types_erased = 0;
};

// Replaces a type that has one constructor, with one immutable field, by the type of that field.
//
//   data Name { Name(str) }
//   fn f(%n: Name): return field Name.0 %n      =>     fn f(%n: str): return %n
//
// A type stays if it holds itself, if it becomes an `any`, if a signature shows it to C, or if it
// is a closure over a `var`.
//
// Needs: the closed stage, best after `resolve-closures`, which makes such types.
// Costs: linear.
absl::StatusOr<EraseWrappersStats> EraseWrappers(Module& module);

Pass EraseWrappersPass();

}  // namespace reclaim

#endif  // RECLAIM_TRANSFORMS_ERASE_WRAPPERS_H_

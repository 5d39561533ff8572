#ifndef RECLAIM_BACKENDS_C_STABLE_NAMES_H_
#define RECLAIM_BACKENDS_C_STABLE_NAMES_H_

#include <string>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "reclaim/ir/module.h"

namespace reclaim::c {

// Names for C that come from the names in the module, and not from its numbering. So they outlast
// an edit elsewhere. Each has a digit, as `LooksGenerated` expects.
class StableNames {
 public:
  explicit StableNames(const Module& module);

  // It may end in anything, so other names are made from it by a prefix.
  const std::string& Of(FuncId function) const { return functions_[function]; }
  uint32_t Of(TypeId type) const { return types_[type]; }
  uint32_t Of(GlobalId global) const { return globals_[global]; }
  // The same for the same `key`.
  std::string For(std::string_view prefix, std::string_view key);

 private:
  // One that nothing has yet.
  uint32_t NewNumber(std::string_view key);

  IdMap<FuncId, std::string> functions_;
  IdMap<TypeId, uint32_t> types_;
  IdMap<GlobalId, uint32_t> globals_;
  absl::flat_hash_map<std::string, uint32_t> by_key_;
  absl::flat_hash_map<uint32_t, uint32_t> tries_;
  absl::flat_hash_set<uint32_t> taken_;
};

}  // namespace reclaim::c

#endif  // RECLAIM_BACKENDS_C_STABLE_NAMES_H_

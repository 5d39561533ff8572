#ifndef RECLAIM_FRONTENDS_LEAN_SYMBOLS_H_
#define RECLAIM_FRONTENDS_LEAN_SYMBOLS_H_

#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "reclaim/frontends/lean/export_format.h"
#include "reclaim/frontends/lean/glue.h"
#include "reclaim/ir/builder.h"
#include "reclaim/ir/module.h"
namespace reclaim::lean {

TypeId TypeOfSort(Sort sort);
// Boxes or unboxes, if the types differ.
ValueId Coerce(Builder& build, ValueId value, TypeId type);

// What the names of an export stand for in the module.
class Symbols {
 public:
  struct Entry {
    const Declaration* declaration;
    // Of a constant: the function that computes it.
    FuncId function;
    GlobalId global;
    // Takes and gives only `any`, so that it can be a closure.
    FuncId boxed;
  };

  Symbols(Module& ir, GlueWriter& writer);

  Module& module;
  GlueWriter& glue;
  absl::flat_hash_map<std::string, Entry> entries;
  absl::flat_hash_map<std::string, CtorId> ctors;

  // Lean inlines its library, whose names for variables would mean nothing in the user's code.
  bool IsWorthShowing(const Declaration& declaration, std::string_view variable);

  // Lean's `box(0)`.
  ValueId Erased(Builder& build) const { return build.Construct(erased_, {}, kAnyType); }
  // Whether the function has a parameter for this one of Lean's.
  static bool IsPassed(const Declaration& declaration, const Param& param);
  // `args` has a value, or none, for each of Lean's parameters.
  ValueList Arguments(Builder& build, const Entry& callee, const ValueList& args) const;
  FuncId Boxed(Entry& entry);
  // A function of Lean's runtime, or of ours on top of it. It consumes its arguments.
  FuncId Runtime(std::string_view name, const TypeList& params, const TypeList& results, bool pure);
  // Lean records only where a declaration starts. A call of `callee` is placed at the word that
  // names it, if the text of the declaration has just one.
  Location PlaceOfCall(Location declaration, std::string_view callee);

  // A copy of a foreign function, adjusted by `change`, and known as `key` from then on.
  template <typename Change>
  FuncId Variant(const std::string& key, FuncId original, Change change) {
    FuncId& id = runtime_[key];
    if (!id.valid()) change(module[id = module.AddFunction(module[original])]);
    return id;
  }

 private:
  CtorId erased_;
  // For each declaration, the offset of each word; or none if it has the word twice.
  std::map<Location, absl::flat_hash_map<std::string_view, std::optional<size_t>>> offsets_;
  // The words in the text of each module.
  absl::flat_hash_map<uint32_t, std::set<std::string_view>> words_;
  absl::flat_hash_map<std::string, FuncId> runtime_;
};

}  // namespace reclaim::lean

#endif  // RECLAIM_FRONTENDS_LEAN_SYMBOLS_H_

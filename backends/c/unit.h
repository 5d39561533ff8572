#ifndef RECLAIM_BACKENDS_C_UNIT_H_
#define RECLAIM_BACKENDS_C_UNIT_H_

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "absl/types/span.h"
#include "reclaim/analysis/internal/layout.h"
#include "reclaim/analysis/internal/parallel_loops.h"
#include "reclaim/analysis/internal/tail_groups.h"
#include "reclaim/backends/c/emit_c.h"
#include "reclaim/ir/module.h"
namespace reclaim::c {

// `text` as a C string literal, whatever bytes it holds.
std::string Literal(std::string_view text);

// The C program that is being written: its sections, and the names and types that all parts agree
// on.
class Unit {
 public:
  explicit Unit(const Module& ir);

  const Module& module;
  const Layouts layouts;
  const TailGroups tails;
  // A program carries only the parts of the runtime that it uses.
  const bool raises;
  bool uses_prelude = false;
  // None, unless they are asked for.
  IdMap<FuncId, std::vector<ParallelLoop>> parallel_loops{module.num_functions()};
  bool is_parallel = false;

  // Seen by every file of the program.
  std::string types;
  std::string declarations;
  // Compiled once.
  std::string support;
  // Statements that run before anything else.
  std::string start_up;

  // Whether the code is marked with the positions that it comes from.
  bool is_for_debugger = false;
  // The symbol of each function's body. Those that are empty get their C name when they are
  // emitted.
  IdMap<FuncId, std::string> symbols;
  // `code` as one line, at that position if it is for a debugger.
  std::string Placed(Location location, std::string code) const;

  // Empty unless there is a profile.
  std::vector<ProfileSite> sites;
  // The number of the site that `inst` stands at.
  size_t SiteOf(const Inst& inst);

  std::string Type(TypeId type);
  // The C type and the name of each member of an array's struct.
  std::vector<std::pair<std::string, std::string>> Members(TypeId array) const;
  // `void`, the one type, or a struct with members m0, m1 and so on.
  std::string Results(absl::Span<const TypeId> results);
  // "T0 a0, T1 a1", after `first` if that is given.
  std::string Params(absl::Span<const TypeId> params, std::string_view first = "");
  static std::string Args(size_t count, std::string_view prefix = "a");
  std::string Name(FuncId function) const;
  std::string Scalar(TypeId type, uint64_t bits);
  std::string Field(std::string_view object, TypeId type, uint32_t offset) {
    return absl::StrCat("RC_AT(", Type(type), ", ", object, ", ", offset, ")");
  }
  // "file:line:col: trap: "
  std::string Where(Location location) const;
  std::string Trap(Location location, std::string_view message) const;

  // Declares a function in every file, and defines it once.
  void Define(std::string_view signature, std::string_view body, std::string_view attributes = "");
  void DefineVariable(std::string_view declaration);
  // True the first time for each key.
  bool IsNew(const std::string& key) { return seen_.emplace(key, "").second; }

  // How the members of a group of tail callers keep the stack from growing.
  enum class Tails : uint8_t { kLoop, kMerged, kBounces };
  Tails TailsOf(FuncId function) const { return tails_of_[function]; }
  bool ApplyBounces(TypeId closure) const;
  // Whether it may be called from a loop or a recursion. Only known with fixed layouts.
  bool Repeats(FuncId function) const { return repeats_[function.index]; }
  // Statements that make `call`, see any bounces through, and leave the results in `target`.
  std::string Settled(std::string_view call, absl::Span<const TypeId> results, bool bounces,
                      std::string_view target);
  // Statements that return to the trampoline, which then makes `call` with a0, a1... set to `args`.
  std::string Bounce(const std::string& key, absl::Span<const TypeId> params,
                     absl::Span<const TypeId> results, std::string_view call,
                     absl::Span<const std::string> args);
  // Statements that return what `call` gives.
  std::string Forward(std::string_view call, absl::Span<const TypeId> results, bool settles);

 private:
  absl::flat_hash_map<std::string, std::string> seen_;
  std::map<std::pair<Location, std::string>, size_t> site_numbers_;
  IdMap<FuncId, Tails> tails_of_;
  std::vector<bool> repeats_;
};

}  // namespace reclaim::c

#endif  // RECLAIM_BACKENDS_C_UNIT_H_

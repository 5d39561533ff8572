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
#include "reclaim/analysis/call_graph.h"
#include "reclaim/analysis/internal/frequencies.h"
#include "reclaim/analysis/internal/layout.h"
#include "reclaim/analysis/internal/parallel_loops.h"
#include "reclaim/analysis/internal/tail_groups.h"
#include "reclaim/backends/c/c_text.h"
#include "reclaim/backends/c/emit_c.h"
#include "reclaim/backends/c/listing.h"
#include "reclaim/backends/c/pieces.h"
#include "reclaim/backends/c/stable_names.h"
#include "reclaim/ir/module.h"
namespace reclaim::c {

// The C program that is being written: its sections, and the names and types that all parts agree
// on.
class Unit {
 public:
  struct Signature {
    std::string result, name, params;
    std::string ToString() const { return absl::StrCat(result, " ", name, "(", params, ")"); }
  };
  struct Manner {
    Effort effort = Effort::kFull;
    std::string_view attributes;
    // The function that it should share a file with.
    std::string beside;
  };

  Unit(const Module& ir, const EmitCOptions& chosen, const Limits& sizes);

  const Module& module;
  const EmitCOptions options;
  const Limits limits;
  const CallGraph calls;
  const Frequencies frequencies;
  bool optimizes() const { return options.optimize != Optimize::kNothing; }
  const Layouts layouts;
  const TailGroups tails;
  // A program carries only the parts of the runtime that it uses.
  const bool raises;
  bool uses_prelude = false;
  const bool is_parallel;
  // None, unless they are asked for.
  const IdMap<FuncId, std::vector<ParallelLoop>> parallel_loops;
  Pieces pieces;
  // Whether neither an optimiser nor a debugger will look at the function.
  bool WantsShort(FuncId function) const;

  StableNames names;
  Listing listing;
  Listing::Setting setting;
  // Statements that run before anything else.
  std::vector<std::string> start_up;
  // Statements that make all of `steps`, of which there may be very many.
  std::string Sequence(absl::Span<const std::string> steps);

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
  const std::string& Name(FuncId function) const { return names.Of(function); }
  // Tells apart the functions that are merged into one.
  uint32_t MemberNumber(FuncId function) const { return member_numbers_[function]; }
  // A constant expression.
  std::string Scalar(TypeId type, uint64_t bits);
  std::string Field(std::string_view object, TypeId type, uint32_t offset) {
    return absl::StrCat("RC_AT(", Type(type), ", ", object, ", ", offset, ")");
  }
  // "file:line:col: trap: "
  std::string Where(Location location) const;
  // An expression for `text`, which has a place in it. `owner` names the code that needs it.
  std::string Message(std::string_view owner, std::string_view text);
  std::string Trap(std::string_view owner, Location location, std::string_view message);

  // These declare it too.
  void Define(const Signature& signature, std::string_view body, Manner manner);
  void Define(const Signature& signature, std::string_view body) { Define(signature, body, {}); }
  void DefineVariable(std::string_view type, const std::string& name, std::string_view extent = "",
                      std::string_view value = "");
  // What precedes the definition of a function.
  std::string_view Introduction(Effort effort) const;
  // The name of a function of `code` that is never inlined. Equal code shares it.
  std::string Apart(std::string_view result, std::string_view params, std::string_view code);
  // True the first time for each key.
  bool IsNew(const std::string& key) { return seen_.emplace(key, "").second; }

  // How the members of a group of tail callers keep the stack from growing.
  enum class Tails : uint8_t { kLoop, kMerged, kBounces };
  Tails TailsOf(FuncId function) const { return tails_of_[function]; }
  // A C compiler would take long to inline such functions into each other, to no gain.
  bool IsInLargeRing(FuncId function) const {
    return group_sizes_[tails.GroupOf(function)] > 4 * TailGroups::kMaxMerged;
  }
  bool ApplyBounces(TypeId closure) const;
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
  IdMap<FuncId, uint32_t> member_numbers_;
  std::vector<size_t> group_sizes_;
  absl::flat_hash_map<std::string, size_t> num_messages_;
};

}  // namespace reclaim::c

#endif  // RECLAIM_BACKENDS_C_UNIT_H_

#include "reclaim/frontends/lean/externs.h"

#include <algorithm>

#include "re2/re2.h"
#include "reclaim/ir/type.h"

namespace reclaim::lean {
namespace {

enum Trait : uint16_t {
  // It keeps no reference to a borrowed argument, or none but to the first.
  kKeepsNone = 1 << 0,
  kKeepsFirst = 1 << 1,
  // Unless it copies what it updates, or its result is a number beyond a word.
  kNoAlloc = 1 << 2,
  kFresh = 1 << 3,
  // Its result is empty, or a number: nothing that an update would copy.
  kFreeToShare = 1 << 4,
  kCopies = 1 << 5,
  kObserves = 1 << 6,
  kRunsCode = 1 << 7,
  // Lean calls it pure, but it prints, waits or ends the program.
  kHasEffect = 1 << 8,
  // Lean code, or objects, may get to another thread.
  kUsesThreads = 1 << 9,
  // It reads a cell as so many bytes, and asks the allocator how many.
  kReadsBytes = 1 << 10,
};

struct Primitive {
  // C names, after `lean_`.
  LazyRE2 names;
  uint16_t traits = 0;
  // The position of the argument that it changes in place if that is unique, among those that C
  // gets.
  int updated = -1;
  // For an accessor, what empties its place.
  const char* vacated_by = nullptr;
};

// Each row follows the function's source in Lean's runtime or library. primitives_test runs the
// pure ones on unique and on shared arguments, and fails if one of Init or Std is missing.
constexpr Primitive kPrimitives[] = {
    // Arrays.
    {{"array_f?set"}, kKeepsNone | kNoAlloc, 0, "rc_lean_array_vacate"},
    {{"array_uset"}, kKeepsNone | kNoAlloc, 0, "rc_lean_array_uvacate"},
    {{"array_(pop|f?swap)|(byte|float)_array_[fu]?set"}, kKeepsNone | kNoAlloc, 0},
    {{"(byte_|float_)?array_push|string_(push|append|pushn)"}, kKeepsNone, 0},
    // It makes a new array if the old one is full and it may not grow that geometrically.
    {{"byte_array_copy_slice"}, kKeepsNone | kCopies, 2},
    {{"array_get(_borrowed)?"}, kKeepsFirst | kNoAlloc, -1, "rc_lean_array_vacate"},
    {{"array_fget(_borrowed)?"}, kKeepsNone | kNoAlloc, -1, "rc_lean_array_vacate"},
    {{"array_uget(_borrowed)?"}, kKeepsNone | kNoAlloc, -1, "rc_lean_array_uvacate"},
    {{"array_(get_)?size|sarray_(size|dec_eq)|byteslice_beq"
      "|(byte|float)_array_([fu]?get|size|hash)"},
     kKeepsNone | kNoAlloc},
    {{"mk_array"}, kFresh},
    {{"mk_empty_(array_with_capacity|byte_array|float_array)"}, kKeepsNone | kFresh | kFreeToShare},
    {{"(byte|float)_array_(mk|data)|string_(mk|to_utf8|from_utf8_unchecked|utf8_extract(_fast)?)"},
     kKeepsNone | kFresh | kCopies},
    {{"array_(mk|to_list)|string_data"}, kCopies},

    // Strings. Setting a character makes a new one unless both the old and the new are ASCII.
    {{"string_(utf8_set|capitalize)"}, kKeepsNone | kCopies, 0},
    {{"string_(utf8_(get(_bang|_fast)?|next(_fast)?|prev|at_end|byte_size)|u?get_byte_fast|length"
      "|hash|dec_(eq|lt)|compare|memcmp|is_valid_pos|validate_utf8)|slice_(hash|dec_lt)|name_eq"},
     kKeepsNone | kNoAlloc},
    {{"string_utf8_get_opt|float(32)?_frexp"}, kKeepsNone},
    {{"string_of_usize|float(32)?_to_string"}, kFresh},
    // Lean's library has these in Lean.
    {{"string_(trim|drop|dropright|intercalate)|substring_tostring"}, kCopies},
    {{"string_(foldl|any|nextwhile)|substring_(takewhile|all)"}, kRunsCode},
    {{"string_(posof|offsetofpos|isprefixof|contains|front|isempty|pos_min|pos_sub)"
      "|substring_(extract|front|beq|isempty|drop|prev|get)"}},

    // Numbers. A big one may be its own result.
    {{"(nat|int)_(add|sub|mul|e?div|div_exact|e?mod|neg|neg_succ_of_nat|abs|pred|land|lor|lxor"
      "|shift[lr]|pow|gcd|log2|to_int)|(u?int\\d+|[ui]size)_to_(nat|int|int_sint)"},
     kNoAlloc | kFreeToShare},
    {{"(nat|int)_dec_\\w+|(u?int\\d+|[ui]size)_of_(nat|nat_mk|int)|float(32)?_scaleb"},
     kKeepsNone | kNoAlloc},

    // Identity.
    {{"ptr_addr|is_exclusive_obj|is_scalar"}, kKeepsNone | kNoAlloc | kObserves},
    {{"sharecommon_(eq|hash)"}, kKeepsNone | kNoAlloc | kObserves | kReadsBytes},
    {{"sharecommon_quick|state_sharecommon"}, kCopies | kObserves | kReadsBytes},
    {{"dbg_trace_if_shared"}, kObserves | kHasEffect},

    // Closures, tasks and the world.
    {{"void_mk|mk_thunk|thunk_pure|task_pure"}},
    {{"thunk_get_own|task_get_own|dbg_(trace|sleep|stack_trace)|io_(timeit|allocprof)"}, kRunsCode},
    {{"task_(spawn|map|bind)|io_(as_task|map_task|bind_task|promise_resolve)"},
     kRunsCode | kUsesThreads},
    {{"io_promise_(new|result_opt)|uv_(timer|signal|tcp|udp|dns|event_loop)_\\w+"}, kUsesThreads},
    {{"st_ref_[gs]et"}, 0, -1, "rc_lean_ref_vacate"},
    {{"panic_fn(_borrowed)?|sorry|option_get_or_block"}, kHasEffect},
    {{"st_(mk_ref|ref_\\w+)|runtime_(mark_\\w+|hold|forget)|get_set_std(in|out|err)|chmod"
      "|io_(prim_handle_\\w+|process_\\w+|cancel|wait|wait_any|get_task_state"
      "|set_heartbeats|getenv|realpath|rename|hard_link|(symlink_)?metadata|remove_file"
      "|(read|create|remove)_dir|condvar_\\w+|base(rec|shared)?mutex_\\w+)"
      "|uv_(os|pton|ntop)_\\w+|uv_(chdir|set_process_title)"
      "|windows_get_next_transition"}},
};

const Primitive* Find(std::string_view c_name) {
  if (!c_name.starts_with("lean_")) return nullptr;
  const auto* found = std::ranges::find_if(kPrimitives, [&](const Primitive& primitive) {
    return RE2::FullMatch(c_name.substr(5), *primitive.names);
  });
  return found == std::end(kPrimitives) ? nullptr : found;
}

bool MayHave(Trait trait, const Declaration& source, bool in_library) {
  const Primitive* known = Find(source.extern_name);
  if (known != nullptr) return (known->traits & trait) != 0;
  return !in_library || std::ranges::count(source.params, Sort::kObject, &Param::sort) > 0;
}

}  // namespace

bool IsKnownPrimitive(std::string_view c_name) { return Find(c_name) != nullptr; }

bool MayUseThreads(const Declaration& source, bool in_library) {
  return MayHave(kUsesThreads, source, in_library);
}

bool MayReadBytes(const Declaration& source, bool in_library) {
  return MayHave(kReadsBytes, source, in_library);
}

std::string_view VacaterFor(const Declaration& source) {
  const Primitive* known = Find(source.extern_name);
  return known == nullptr || known->vacated_by == nullptr ? "" : known->vacated_by;
}

void DescribeExtern(const Declaration& source, bool in_library, Function& function) {
  const Primitive* known = Find(source.extern_name);
  const auto has = [&](Trait trait) { return known != nullptr && (known->traits & trait) != 0; };
  const bool takes_object = std::ranges::count(source.params, Sort::kObject, &Param::sort) > 0;
  const bool gives_object = source.result == Sort::kObject;
  const bool is_users = known == nullptr && !in_library;
  function.pure &= !has(kHasEffect);
  function.calls_back = has(kRunsCode) || (known == nullptr && in_library && takes_object);
  // A pure function that gives no object has nowhere to keep one.
  const bool is_plain = known == nullptr && function.pure && !function.calls_back && !gives_object;
  function.no_alloc = has(kNoAlloc) || is_plain;
  function.no_copy = has(kFreeToShare);
  function.copies = has(kCopies) && gives_object;
  function.results[0].unique = has(kFresh) && gives_object;
  for (int i = 0; i < std::ssize(function.params()); ++i) {
    if (function.TypeOf(function.params()[i]) != kAnyType) continue;
    Convention& how = function[function.params()[i]].convention;
    how.retained = how.borrowed && !is_plain && !has(kKeepsNone) && !(has(kKeepsFirst) && i > 0);
    how.updated = !how.borrowed && (is_users || (known != nullptr && known->updated == i));
    how.observed = has(kObserves);
  }
}

}  // namespace reclaim::lean

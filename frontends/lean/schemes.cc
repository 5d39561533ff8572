#include "reclaim/frontends/lean/schemes.h"

#include <algorithm>

#include "re2/re2.h"

namespace reclaim::lean {
namespace {

struct Row {
  // C names, after `lean_`.
  LazyRE2 names;
  std::string_view scheme;
};

// For each with an `A`, backends/runtime/lean_arrays.h has the dense versions. A result is a `#`
// only if it is nearly always small.
constexpr Row kRows[] = {
    {{"array_fget(_borrowed)?"}, "[A], # -> A"},
    {{"array_uget(_borrowed)?"}, "[A], _ -> A"},
    {{"array_get(_borrowed)?"}, "A, [A], # -> A"},
    {{"array_f?set"}, "[A], #, A -> [A]"},
    {{"array_uset"}, "[A], _, A -> [A]"},
    {{"array_f?swap"}, "[A], #, # -> [A]"},
    {{"array_push"}, "[A], A -> [A]"},
    {{"array_pop"}, "[A] -> [A]"},
    {{"mk_array"}, "#, A -> [A]"},
    {{"mk_empty_array_with_capacity"}, "# -> [A]"},
    {{"array_get_size"}, "[a] -> #"},
    {{"array_size"}, "[a] -> _"},

    {{"(byte|float)_array_f?get"}, "$, # -> _"},
    {{"(byte|float)_array_f?set"}, "$, #, _ -> $"},
    {{"(byte|float)_array_size|string_(length|utf8_byte_size)"}, "$ -> #"},
    {{"string_(utf8_(get(_bang|_fast)?|at_end)|get_byte_fast|is_valid_pos)"}, "$, # -> _"},
    {{"string_utf8_(next(_fast)?|prev)"}, "$, # -> #"},
    {{"string_append"}, "$, $ -> $"},
    {{"string_push|(byte|float)_array_push"}, "$, _ -> $"},
    {{"string_(dec_(eq|lt)|compare)"}, "$, $ -> _"},
    {{"string_hash|ptr_addr|is_exclusive_obj"}, "$ -> _"},
    {{"string_of_usize|float(32)?_to_string"}, "_ -> $"},

    {{"(nat|int)_(add|sub|mul|e?div|div_exact|e?mod|land|lor|lxor|shiftr)"}, "#, # -> #"},
    {{"nat_(shiftl|pow|gcd)"}, "$, $ -> $"},
    {{"(nat|int)_(neg|neg_succ_of_nat|abs|pred|log2|to_int)"}, "# -> #"},
    {{"(nat|int)_dec_(eq|l[te])"}, "#, # -> _"},
    {{"int_dec_nonneg|(u?int\\d+|[ui]size)_of_(nat|nat_mk|int)"}, "# -> _"},
    {{"(u?int\\d+|[ui]size)_to_(nat|int|int_sint)"}, "_ -> #"},

    {{"panic_fn(_borrowed)?"}, "a, $ -> a"},
    {{"st_mk_ref|thunk_pure|task_pure"}, "a -> <a>"},
    {{"st_ref_(get|take)|thunk_get_own|task_get_own|io_wait"}, "<a> -> a"},
    {{"st_ref_set"}, "<a>, a -> $"},
    {{"st_ref_swap"}, "<a>, a -> a"},
    {{"mk_thunk"}, "($ -> a) -> <a>"},
    {{"task_spawn"}, "($ -> a), $ -> <a>"},
    {{"task_map"}, "(a -> b), <a>, $, _ -> <b>"},
    {{"task_bind"}, "<a>, (a -> <b>), $, _ -> <b>"},
};

}  // namespace

std::string_view SchemeOfPrimitive(std::string_view c_name) {
  if (!c_name.starts_with("lean_")) return "";
  const auto* found = std::ranges::find_if(
      kRows, [&](const Row& row) { return RE2::FullMatch(c_name.substr(5), *row.names); });
  return found == std::end(kRows) ? "" : found->scheme;
}

}  // namespace reclaim::lean

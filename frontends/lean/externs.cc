#include "reclaim/frontends/lean/externs.h"

#include <utility>

#include "re2/re2.h"
#include "reclaim/ir/type.h"

namespace reclaim::lean {
namespace {

constexpr LazyRE2 kObservers = {
    "lean_(ptr_addr|is_exclusive_obj|dbg_trace_if_shared|sharecommon_(eq|hash))"};
// Lean calls these pure, but they run closures, wait, or print.
constexpr LazyRE2 kRunners = {"lean_(thunk_|task_|dbg_|panic|profileit|sorry).*"};
// These change the first object that they own.
constexpr LazyRE2 kUpdaters = {
    "lean_((byte_|float_)?array|string)_(push|[fu]?set|pop|f?swap|append|utf8_set|copy_slice)"};
constexpr LazyRE2 kGrowers = {".*_(push|append|utf8_set|copy_slice)"};
constexpr LazyRE2 kGetters = {"lean_array_[fu]?get"};
constexpr LazyRE2 kMakers = {
    "lean_(mk_array|mk_empty_.*|(byte|float)_array_(mk|data)|string_(mk|to_utf8|from_utf8_"
    "unchecked)|copy_.*)"};
// These allocate only for a number that does not fit a word.
constexpr LazyRE2 kArithmetic = {
    "lean_(nat|int)_(add|sub|mul|e?div|e?mod|neg|neg_succ_of_nat|abs|pred|succ|land|lor|lxor|shift["
    "lr]|pow|gcd|log2|to_int)|.*_to_(nat|int)"
    "|lean_string_utf8_(next|prev)(_fast)?"};

}  // namespace

void DescribeExtern(const Declaration& source, Function& function) {
  const auto is = [&](const LazyRE2& kind) { return RE2::FullMatch(source.extern_name, *kind); };
  const bool is_runtimes = source.extern_name.starts_with("lean_"),
             gives_object = source.result == Sort::kObject;
  function.calls_back = is(kRunners);
  function.no_alloc = !function.calls_back && ((!gives_object && function.pure) || is(kGetters) ||
                                               is(kArithmetic) || (is(kUpdaters) && !is(kGrowers)));
  function.results[0].unique = gives_object && is(kMakers);
  function.no_copy = source.extern_name.starts_with("lean_mk_empty_");
  bool has_owned = false;
  for (ValueId param : function.params()) {
    if (function.TypeOf(param) != kAnyType) continue;
    Convention& how = function[param].convention;
    how.retained =
        how.borrowed && (!function.pure || (gives_object && !is(kGetters) && !is(kUpdaters)));
    how.updated =
        !how.borrowed && (!is_runtimes || (!std::exchange(has_owned, true) && is(kUpdaters)));
    how.observed = is(kObservers);
  }
}

}  // namespace reclaim::lean

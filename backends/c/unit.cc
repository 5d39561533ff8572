#include "reclaim/backends/c/unit.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "reclaim/ir/edit.h"
#include "reclaim/ir/sites.h"
namespace reclaim::c {

namespace {

// In hexadecimal, which is exact.
std::string FloatLiteral(bool is_single, uint64_t bits) {
  const double value =
      is_single ? std::bit_cast<float>(static_cast<uint32_t>(bits)) : std::bit_cast<double>(bits);
  const char* suffix = is_single ? "f" : "";
  if (std::isfinite(value)) return absl::StrFormat("%a%s", value, suffix);
  const char* sign = (bits >> (is_single ? 31 : 63) & 1) != 0 ? "-" : "";
  if (std::isinf(value)) return absl::StrCat(sign, "__builtin_inf", suffix, "()");
  const uint64_t quiet = uint64_t{1} << (is_single ? 22 : 51);
  return absl::StrFormat(R"(%s__builtin_nan%s%s("%#x"))", sign, (bits & quiet) != 0 ? "" : "s",
                         suffix, bits & (quiet - 1));
}

}  // namespace

Unit::Unit(const Module& ir, const EmitCOptions& chosen, const Limits& sizes)
    : module(ir),
      options(chosen),
      limits(sizes),
      calls(ir),
      frequencies(ir, calls),
      layouts(ir),
      tails(ir),
      raises(!FunctionsWith(ir, Opcode::kRaise).empty()),
      is_parallel(options.parallel && !options.profile && options.runtime == nullptr),
      parallel_loops(is_parallel ? FindParallelLoops(ir)
                                 : IdMap<FuncId, std::vector<ParallelLoop>>(ir.num_functions())),
      names(ir),
      symbols(ir.num_functions()),
      member_numbers_(ir.num_functions()),
      group_sizes_(ir.num_functions() + ir.num_types()) {
  const std::vector<bool> is_large = tails.FindLargeGroups();
  for (FuncId id : module.functions()) member_numbers_[id] = group_sizes_[tails.GroupOf(id)]++;
  for (FuncId id : module.functions()) {
    const uint32_t group = tails.GroupOf(id);
    tails_of_.Grow(id) = tails.IsIndirect(group) || is_large[id.index] ? Tails::kBounces
                         : group_sizes_[group] > 1                     ? Tails::kMerged
                                                                       : Tails::kLoop;
    if (tails_of_[id] != Tails::kMerged) member_numbers_[id] = 0;
  }
  pieces = PlanPieces(ir, frequencies, limits, options.optimize, [&](FuncId id) {
    return options.debug || tails_of_[id] == Tails::kMerged || !parallel_loops[id].empty();
  });
}

bool Unit::WantsShort(FuncId function) const {
  return !options.debug && parallel_loops[function].empty() &&
         std::ranges::all_of(pieces[function],
                             [](const Piece& piece) { return piece.effort == Effort::kPlain; });
}

std::vector<std::pair<std::string, std::string>> Unit::Members(TypeId array) const {
  std::vector<std::pair<std::string, std::string>> members = {{"rc_obj", "block"},
                                                              {"char*", "data"}};
  const uint32_t rank = module[array].rank();
  for (uint32_t axis = 0; axis < rank; ++axis)
    members.emplace_back("int64_t", absl::StrCat("d", axis));
  for (uint32_t axis = 0; axis < rank - (layouts.HasUnitStride(array) ? 1 : 0); ++axis)
    members.emplace_back("int64_t", absl::StrCat("s", axis));
  return members;
}

size_t Unit::SiteOf(const Inst& inst) {
  const std::string what = SiteName(module, inst);
  const auto [entry, added] = site_numbers_.try_emplace({inst.location, what}, sites.size());
  if (added) sites.push_back({inst.location, what});
  return entry->second;
}

std::string Unit::Type(TypeId type) {
  if (type == kCharType) return "rc_u32";
  if (IsScalar(type)) return absl::StrCat("rc_", BuiltinTypeName(type));
  if (module.IsEnum(type)) return layouts.SizeOf(type) == 1 ? "rc_u8" : "rc_u32";
  if (module.Is(type, TypeKind::kArray)) {
    std::string name =
        absl::StrCat("array", module[type].rank(), layouts.HasUnitStride(type) ? "" : "_strided");
    if (!IsNew(name)) return name;
    std::string members;
    for (const auto& [c_type, member] : Members(type))
      absl::StrAppend(&members, c_type, " ", member, "; ");
    listing.Declare(name, absl::StrCat("typedef struct __attribute__((may_alias)) { ", members,
                                       "} ", name, ";\n"));
    return name;
  }
  if (module.Is(type, TypeKind::kPointer))
    return module[type].is_static && !module.target.checked ? "uintptr_t" : "rc_ptr";
  return module.Is(type, TypeKind::kHole) ? "rc_obj*" : "rc_obj";
}

std::string Unit::Results(absl::Span<const TypeId> results) {
  if (results.size() < 2) return results.empty() ? "void" : Type(results[0]);
  std::string members;
  for (size_t i = 0; i < results.size(); ++i)
    absl::StrAppend(&members, Type(results[i]), " m", i, "; ");
  std::string name = names.For("results", members);
  if (IsNew(name))
    listing.Declare(name, absl::StrCat("typedef struct { ", members, "} ", name, ";\n"));
  return name;
}

std::string Unit::Params(absl::Span<const TypeId> params, std::string_view first) {
  std::string list(first);
  for (size_t i = 0; i < params.size(); ++i)
    absl::StrAppend(&list, list.empty() ? "" : ", ", Type(params[i]), " a", i);
  return list.empty() ? "void" : list;
}

std::string Unit::Args(size_t count, std::string_view prefix) {
  std::string list;
  for (size_t i = 0; i < count; ++i) absl::StrAppend(&list, i == 0 ? "" : ", ", prefix, i);
  return list;
}

std::string Unit::Scalar(TypeId type, uint64_t bits) {
  if (IsFloat(type)) return FloatLiteral(type == kF32Type, bits);
  const auto number = static_cast<int64_t>(bits);
  if (number >= (IsSigned(type) ? -INT32_MAX : 0) && number <= INT32_MAX)
    return absl::StrCat(number);
  return absl::StrCat("(", Type(type), ")", bits, "u");
}

std::string Unit::Where(Location location) const {
  return absl::StrCat(location.known() ? module.sources.Describe(location) + ": " : "", "trap: ");
}

std::string Unit::Placed(Location location, std::string code) const {
  if (!options.debug || !location.known()) return code;
  std::ranges::replace(code, '\n', ' ');
  return absl::StrCat("\n#line ", location.line, " ", Literal(module.sources.path(location.file)),
                      "\n", code);
}

// If the program may be split, the text stands apart, so that code is the same when lines move.
std::string Unit::Message(std::string_view owner, std::string_view text) {
  if (!options.split) return Literal(text);
  const auto [entry, is_new] = seen_.try_emplace(absl::StrCat(owner, " says ", text));
  if (!is_new) return entry->second;
  entry->second = absl::StrCat("message", num_messages_[owner]++, "_", owner);
  // Its size is not declared, since that changes with the place too.
  DefineVariable("const char* const", entry->second, "", Literal(text));
  return entry->second;
}

std::string Unit::Trap(std::string_view owner, Location location, std::string_view message) {
  return absl::StrCat("rc_trap(", Message(owner, absl::StrCat(Where(location), message)), ");");
}

std::string_view Unit::Introduction(Effort effort) const {
  return effort == Effort::kPlain || !optimizes() ? "RC_DEFINE RC_PLAIN "
         : effort == Effort::kLight               ? "RC_DEFINE RC_LIGHT "
                                                  : "RC_DEFINE ";
}

void Unit::Define(const Signature& signature, std::string_view body, Manner manner) {
  const std::string text = signature.ToString();
  listing.Declare(signature.name, absl::StrCat("RC_DECLARE ", manner.attributes, text, ";\n"));
  listing.Define(signature.name,
                 absl::StrCat(Introduction(manner.effort), text, " {\n", body, "}\n"),
                 optimizes() ? manner.effort : Effort::kPlain, std::move(manner.beside));
}

void Unit::DefineVariable(std::string_view type, const std::string& name, std::string_view extent,
                          std::string_view value) {
  const std::string text = absl::StrCat(type, " ", name, extent);
  listing.Declare(name, absl::StrCat("RC_DECLARE ", text, ";\n"));
  listing.Define(name, absl::StrCat("RC_DATA ", text, value.empty() ? "" : " = ", value, ";\n"),
                 Effort::kData);
}

std::string Unit::Apart(std::string_view result, std::string_view params, std::string_view code) {
  std::string name = names.For("apart", absl::StrCat(result, params, code));
  if (IsNew(name))
    Define({std::string(result), name, std::string(params)}, absl::StrCat("  ", code, "\n"),
           {.attributes = "RC_NOINLINE "});
  return name;
}

std::string Unit::Sequence(absl::Span<const std::string> steps) {
  constexpr size_t kFew = 16;
  std::string code, part;
  Cutter cutter(limits.piece);
  for (size_t i = 0; i < steps.size(); ++i) {
    absl::StrAppend(steps.size() <= kFew ? &code : &part, "  ", steps[i], "\n");
    if (part.empty() || (!cutter.CutsAfter(steps[i], 1) && i + 1 < steps.size())) continue;
    const std::string name = names.For("steps", steps[i]);
    Define({"void", name, "void"}, std::exchange(part, {}), {.effort = Effort::kPlain});
    absl::StrAppend(&code, "  ", name, "();\n");
  }
  return code;
}

bool Unit::ApplyBounces(TypeId closure) const { return tails.IsOnCycle(closure); }

std::string Unit::Settled(std::string_view call, absl::Span<const TypeId> results, bool bounces,
                          std::string_view target) {
  const std::string assign = results.empty() ? "" : absl::StrCat(target, " = ");
  if (!bounces) return absl::StrCat(assign, call, ";");
  return absl::StrCat(assign, call, "; while (rc_next) ", assign, "((", Results(results),
                      " (*)(void))rc_take_next())();");
}

std::string Unit::Forward(std::string_view call, absl::Span<const TypeId> results, bool settles) {
  if (results.empty()) return absl::StrCat(Settled(call, results, settles, ""), " return;");
  if (!settles) return absl::StrCat("return ", call, ";");
  return absl::StrCat("{ ", Results(results), " ", "r; ", Settled(call, results, true, "r"),
                      " return r; }");
}

std::string Unit::Bounce(const std::string& key, absl::Span<const TypeId> params,
                         absl::Span<const TypeId> results, std::string_view call,
                         absl::Span<const std::string> args) {
  if (IsNew("bounce " + key)) {
    std::string body;
    for (size_t i = 0; i < params.size(); ++i) {
      DefineVariable("RC_PER_THREAD " + Type(params[i]), absl::StrCat("next", i, "_", key));
      absl::StrAppend(&body, "  ", Type(params[i]), " a", i, " = next", i, "_", key, ";\n");
    }
    Define({Results(results), "resume_" + key, "void"},
           absl::StrCat(body, "  ", Forward(call, results, false), "\n"));
  }
  std::string code;
  for (size_t i = 0; i < args.size(); ++i)
    absl::StrAppend(&code, "next", i, "_", key, " = ", args[i], "; ");
  absl::StrAppend(&code, "rc_next = (rc_code)resume_", key, "; return",
                  results.empty() ? "" : absl::StrCat(" (", Results(results), "){0}"), ";");
  return code;
}

}  // namespace reclaim::c

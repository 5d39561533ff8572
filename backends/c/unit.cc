#include "reclaim/backends/c/unit.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "reclaim/analysis/call_graph.h"
#include "reclaim/analysis/internal/loop_depths.h"
#include "reclaim/ir/edit.h"
#include "reclaim/ir/sites.h"
namespace reclaim::c {

namespace {

// Nothing says how often a closure is called, so each counts.
std::vector<bool> FindRepeated(const Module& module) {
  const CallGraph calls(module);
  const auto depths = LoopDepths(module, calls);
  std::vector<uint32_t> roots;
  for (FuncId id : module.functions()) {
    if (!module[id].is_foreign() && (calls.IsClosureTarget(id) || depths[id][Function::kEntry] > 0))
      roots.push_back(id.index);
  }
  return ReachableFrom(calls.callees(), std::move(roots));
}

}  // namespace

std::string Literal(std::string_view text) {
  std::string literal = "\"";
  for (const char c : text) {
    // A question mark could start a trigraph.
    if (absl::ascii_isprint(c) && c != '"' && c != '\\' && c != '?') {
      literal += c;
    } else {
      absl::StrAppendFormat(&literal, "\\%03o", static_cast<unsigned char>(c));
    }
  }
  return literal + '"';
}

Unit::Unit(const Module& ir)
    : module(ir),
      layouts(ir),
      tails(ir),
      raises(!FunctionsWith(ir, Opcode::kRaise).empty()),
      symbols(ir.num_functions()) {
  if (module.target.fixed_layouts) repeats_ = FindRepeated(module);
  const std::vector<bool> is_large = tails.FindLargeGroups();
  std::vector<size_t> members(module.num_functions() + module.num_types());
  for (FuncId id : module.functions()) ++members[tails.GroupOf(id)];
  for (FuncId id : module.functions()) {
    const uint32_t group = tails.GroupOf(id);
    tails_of_.Grow(id) = tails.IsIndirect(group) || is_large[id.index] ? Tails::kBounces
                         : members[group] > 1                          ? Tails::kMerged
                                                                       : Tails::kLoop;
  }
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
    types += "typedef struct __attribute__((may_alias)) { ";
    for (const auto& [c_type, member] : Members(type))
      absl::StrAppend(&types, c_type, " ", member, "; ");
    absl::StrAppend(&types, "} ", name, ";\n");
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
  const auto [entry, added] = seen_.emplace(members, absl::StrCat("results", seen_.size()));
  if (added) absl::StrAppend(&types, "typedef struct { ", members, "} ", entry->second, ";\n");
  return entry->second;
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

std::string Unit::Name(FuncId function) const {
  std::string name = absl::StrCat("f", function.index, "_");
  for (const char c : module[module[function].name].substr(0, 60))
    name += absl::ascii_isalnum(c) ? c : '_';
  return name;
}

std::string Unit::Scalar(TypeId type, uint64_t bits) {
  if (IsFloat(type))
    return absl::StrFormat("RC_BITCAST(%s, uint%d_t, %#xu)", type == kF32Type ? "float" : "double",
                           BitWidth(type), bits);
  const auto number = static_cast<int64_t>(bits);
  if (number >= (IsSigned(type) ? -INT32_MAX : 0) && number <= INT32_MAX)
    return absl::StrCat(number);
  return absl::StrCat("(", Type(type), ")", bits, "u");
}

std::string Unit::Where(Location location) const {
  return absl::StrCat(location.known() ? module.sources.Describe(location) + ": " : "", "trap: ");
}

std::string Unit::Placed(Location location, std::string code) const {
  if (!is_for_debugger || !location.known()) return code;
  std::ranges::replace(code, '\n', ' ');
  return absl::StrCat("\n#line ", location.line, " ", Literal(module.sources.path(location.file)),
                      "\n", code);
}

std::string Unit::Trap(Location location, std::string_view message) const {
  return absl::StrCat("rc_trap(", Literal(absl::StrCat(Where(location), message)), ");");
}

void Unit::Define(std::string_view signature, std::string_view body, std::string_view attributes) {
  absl::StrAppend(&declarations, "RC_DECLARE ", attributes, signature, ";\n");
  absl::StrAppend(&support, "RC_DEFINE ", signature, " {\n", body, "}\n");
}

void Unit::DefineVariable(std::string_view declaration) {
  absl::StrAppend(&declarations, "RC_DECLARE ", declaration, ";\n");
  absl::StrAppend(&support, "RC_DEFINE ", declaration, ";\n");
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
      DefineVariable(absl::StrCat("RC_PER_THREAD ", Type(params[i]), " next_", key, "_", i));
      absl::StrAppend(&body, "  ", Type(params[i]), " a", i, " = next_", key, "_", i, ";\n");
    }
    Define(absl::StrCat(Results(results), " resume_", key, "(void)"),
           absl::StrCat(body, "  ", Forward(call, results, false), "\n"));
  }
  std::string code;
  for (size_t i = 0; i < args.size(); ++i)
    absl::StrAppend(&code, "next_", key, "_", i, " = ", args[i], "; ");
  absl::StrAppend(&code, "rc_next = (rc_code)resume_", key, "; return",
                  results.empty() ? "" : absl::StrCat(" (", Results(results), "){0}"), ";");
  return code;
}

}  // namespace reclaim::c

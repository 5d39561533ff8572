#include "reclaim/frontends/lean/glue.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/substitute.h"
#include "re2/re2.h"
#include "reclaim/base/text.h"
#include "reclaim/frontends/lean/externs.h"
#include "reclaim/frontends/lean/symbols.h"

namespace reclaim::lean {
namespace {

using absl::StrAppend;
using absl::StrCat;
using absl::Substitute;

std::string_view CType(Sort sort) {
  constexpr std::string_view kScalars[] = {"uint8_t",  "uint16_t", "uint32_t",
                                           "uint64_t", "float",    "double"};
  return IsUnboxed(sort) ? kScalars[static_cast<int>(sort) - static_cast<int>(Sort::kU8)]
                         : "lean_object*";
}

std::string Signature(const Declaration& source, std::string_view name) {
  std::vector<std::string> params;
  for (size_t i = 0; i < source.params.size(); ++i) {
    if (Symbols::IsPassed(source, source.params[i]))
      params.push_back(StrCat(CType(source.params[i].sort), " rc_a", i));
  }
  return StrCat(CType(source.result), " ", name, "(",
                params.empty() ? "void" : absl::StrJoin(params, ", "), ")");
}

// What Lean's back end would write for a call.
std::string Expansion(const Declaration& source) {
  std::vector<std::string> passed;
  std::vector<std::pair<std::string, std::string>> holes;
  for (size_t i = 0; i < source.params.size(); ++i) {
    const bool is_passed = Symbols::IsPassed(source, source.params[i]);
    holes.emplace_back(StrCat("#", i + 1),
                       is_passed ? passed.emplace_back(StrCat("rc_a", i)) : "lean_box(0)");
  }
  return source.pattern.empty() ? StrCat(source.extern_name, "(", absl::StrJoin(passed, ", "), ")")
                                : absl::StrReplaceAll(source.pattern, holes);
}

// Lean's compiler, and what is built on it.
bool NeedsKernel(const ModuleInfo& info) {
  return info.in_library && !RE2::FullMatch(info.name, R"((Init|Std)(\..*)?)");
}

}  // namespace

GlueWriter::GlueWriter(const Export& exported, const std::map<std::string, int>& units)
    : exported_(exported) {
  for (const ModuleInfo& info : exported.modules)
    unit_of_.push_back(units.contains(info.name) ? units.at(info.name) : 0);
  for (const Declaration& source : exported.declarations) {
    if (!exported.modules[source.module].in_library && IsIdentifier(source.extern_name) &&
        !IsKnownPrimitive(source.extern_name))
      users_externs_.emplace(source.extern_name, &source);
  }
}

std::string GlueWriter::Prototypes(const Declaration& source) const {
  static constexpr LazyRE2 kWord = {R"((\w+))"};
  std::string prototypes;
  std::string_view rest = source.pattern.empty() ? source.extern_name : source.pattern;
  for (std::string_view word; RE2::FindAndConsume(&rest, *kWord, &word);) {
    if (const auto found = users_externs_.find(word); found != users_externs_.end())
      StrAppend(&prototypes, Signature(*found->second, word), ";\n");
  }
  return prototypes;
}

std::string GlueWriter::NameFor(const Declaration& source, uint32_t caller) {
  // A flag can make a macro or an inline function of any name.
  const bool is_expanded = !source.pattern.empty() ||
                           (unit_of_[caller] != 0 && users_externs_.contains(source.extern_name));
  if (!is_expanded && source.variable.empty()) return source.extern_name;
  const int unit = is_expanded ? unit_of_[caller] : 0;
  const auto [entry, is_new] =
      names_.try_emplace({source.name, unit}, StrCat("rc_glue", names_.size()));
  const std::string& name = entry->second;
  if (!is_new) return name;
  if (!is_expanded) {
    StrAppend(&glue_.source, Substitute("extern $0 $1_variable RC_SYMBOL(\"$2\");\n"
                                        "$0 $1(void) { return $1_variable; }\n",
                                        CType(source.result), name, source.variable));
    return name;
  }
  if (unit == 0) glue_.declared.insert(name);
  StrAppend(unit == 0 ? &glue_.header
                      : &glue_.units.try_emplace(unit, "#include <lean/lean.h>\n").first->second,
            Prototypes(source), unit == 0 ? "RC_INLINE " : "", Signature(source, name), " {\n  ",
            CType(source.result), " rc_result;\n  rc_result = ", Expansion(source),
            ";\n  return rc_result;\n}\n");
  return name;
}

std::string GlueWriter::ExportVariable(const Declaration& source) {
  std::string name = StrCat("rc_export_", source.export_name);
  StrAppend(
      &glue_.source,
      Substitute("__attribute__((visibility(\"default\"))) $0 $1_variable RC_SYMBOL(\"$2\");\n"
                 "void $1($0 value) { $1_variable = value; }\n",
                 CType(source.result), name, source.export_name));
  return name;
}

// All code that the program reaches is compiled again, so the library's own copy matters only for
// its C functions and its variables. Starting Lean's compiler takes long, and is left out if those
// are not among them.
void GlueWriter::StartLibrary() {
  std::set<uint32_t> started(exported_.libraries.begin(), exported_.libraries.end());
  bool starts_kernel = !exported_.host.empty();
  for (const Declaration& source : exported_.declarations) {
    if (source.extern_name.empty() && source.variable.empty()) continue;
    const ModuleInfo& owner = exported_.modules[source.module];
    starts_kernel |= !owner.in_library || NeedsKernel(owner);
    if (owner.in_library) started.insert(source.module);
  }
  starts_kernel &= std::ranges::any_of(exported_.modules, NeedsKernel);
  std::vector<std::string> initializers;
  for (uint32_t index = 0; index < exported_.modules.size(); ++index) {
    const ModuleInfo& info = exported_.modules[index];
    if (info.name == "Init" || (started.contains(index) && (starts_kernel || !NeedsKernel(info))))
      initializers.push_back(info.initializer);
  }
  if (!exported_.host.empty()) initializers = {exported_.host};
  const char* runtime = starts_kernel ? "lean_initialize" : "lean_initialize_runtime_module";
  std::string body = StrCat("  ", runtime, "();\n");
  StrAppend(&glue_.source, "void ", runtime, "(void);\n");
  for (const std::string& symbol : initializers) {
    StrAppend(&glue_.source, "lean_object* ", symbol, "(uint8_t builtin);\n");
    StrAppend(&body, "  lean_dec(rc_lean_initialized(", symbol, "(1)));\n");
  }
  StrAppend(&glue_.source, "static void rc_lean_start_library(void) {\n", body, "}\n");
}

Glue GlueWriter::Finish() && {
  StartLibrary();
  return std::move(glue_);
}

}  // namespace reclaim::lean

#include "reclaim/toolchains/lean/lean_program.h"

#include <initializer_list>
#include <map>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "re2/re2.h"
#include "reclaim/backends/runtime/sources.h"
#include "reclaim/base/status.h"
#include "reclaim/frontends/lean/translate.h"
#include "reclaim/ir/scheme.h"
#include "reclaim/system/files.h"
#include "reclaim/toolchains/lean/lake.h"
#include "reclaim/toolchains/lean/lean_export.h"
#include "reclaim/toolchains/lean/lean_layouts.h"

namespace reclaim {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

Words Joined(std::initializer_list<Words> lists) {
  Words words;
  for (const Words& list : lists) words.insert(words.end(), list.begin(), list.end());
  return words;
}

absl::StatusOr<CRuntime> LeanRuntime(const LeanToolchain& lean, const lean::Glue& glue,
                                     const Module& module) {
  CRuntime runtime = LeanRuntimeText();
  runtime.header += glue.header;
  runtime.source += glue.source;
  runtime.declared = glue.declared;
  for (FuncId id : module.functions()) {
    if (!module[id].scheme.valid()) continue;
    for (TypeId scalar : {kU8Type, kU16Type, kU32Type, kU64Type, kF32Type, kF64Type})
      runtime.declared.insert(DenseName(module, module[id], scalar));
  }
  RECLAIM_ASSIGN_OR_RETURN(const std::string header,
                           ReadFile(lean.prefix() / "include/lean/lean.h"));
  const RE2 declaration(R"((?m)^(?:static|LEAN_EXPORT)[^(\n]*\b(lean_\w+) ?\()");
  std::string_view rest = header;
  for (std::string name; RE2::FindAndConsume(&rest, declaration, &name);)
    runtime.declared.insert(name);
  const RE2 own(R"((?m)^RC_INLINE \w+ (rc_lean_\w+)\()");
  rest = runtime.header;
  for (std::string name; RE2::FindAndConsume(&rest, own, &name);) runtime.declared.insert(name);
  // The C compiler has instructions for these.
  for (const std::string name : {"sqrt", "fabs", "floor", "ceil"})
    runtime.declared.insert({name, name + "f"});
  return runtime;
}

// The linker's flag for the functions of Lean's allocator that a part of our runtime wraps.
std::string Wrapping(std::string_view source, LeanAllocator allocator) {
  const RE2 wrapper(R"((?m)^RC_(?:WRAP_\w+|INTERCEPT)\((\w+),)");
  std::string flag = "-Wl";
  for (std::string name; RE2::FindAndConsume(&source, wrapper, &name);) {
    if (name.starts_with("mi_") == (allocator == LeanAllocator::kMimalloc))
      absl::StrAppend(&flag, ",--wrap=", name);
  }
  return flag;
}

// Each module is looked for in `known`, and then on LEAN_SRC_PATH.
lean::SourceFinder SourcesIn(std::map<std::string, fs::path> known) {
  return [known = std::move(known), source_path = EnvironmentVariable("LEAN_SRC_PATH")](
             const lean::ModuleInfo& module) -> std::optional<std::pair<std::string, std::string>> {
    std::vector<fs::path> candidates;
    if (known.contains(module.name)) candidates.push_back(known.at(module.name));
    for (const std::string_view folder : absl::StrSplit(source_path, ':', absl::SkipEmpty()))
      candidates.push_back(fs::proximate(fs::path(folder) / (module.path + ".lean")));
    for (const fs::path& path : candidates) {
      if (absl::StatusOr<std::string> text = ReadFile(path); text.ok())
        return std::pair(path.string(), *std::move(text));
    }
    return std::nullopt;
  };
}

// What is to be exported, and how the result is compiled and linked.
struct Plan {
  ExportRequest request;
  std::map<std::string, fs::path> sources;
  // The number of the unit of each module that has flags of its own, and how to compile each unit.
  std::map<std::string, int> units;
  std::map<int, Process> unit_compilers;
  Program program;
};

// As Lean's own C is compiled. The linker then drops what nothing calls, with its calls of C.
Words CommonFlags(const LeanToolchain& lean) {
  return {"-fPIE", "-fstack-clash-protection", "-ffunction-sections", "-fdata-sections",
          "-I",    lean.prefix() / "include"};
}

Plan PlanWithoutLake(const LeanToolchain& lean, const LeanRequest& request) {
  return {.request = {request.file.empty() ? "library" : "program", request.module, request.file,
                      EnvironmentVariable("LEAN_PATH")},
          .sources = {{std::string(kFileModule), request.file}},
          .program = {.recipe = {.c_flags = Joined({{"-O3", "-DNDEBUG"}, CommonFlags(lean)}),
                                 .linker = lean.Tool("leanc", {})}}};
}

// Lake makes its own executable again if anything changes that goes into it.
Program::Origin OriginOf(const LeanToolchain& lean, const fs::path& project,
                         const LakeExecutable& lake) {
  const fs::path elan = EnvironmentVariable("ELAN_HOME", EnvironmentVariable("HOME") + "/.elan");
  Program::Origin origin{lean.Tool("lake", {"build", "--quiet", lake.target}),
                         {project / lake.file, FindProgram("lean"), lean.prefix() / "bin/lean",
                          elan / "settings.toml"},
                         fs::file_time_type::clock::now()};
  origin.refresh.folder = project;
  for (const char* name :
       {"lakefile.lean", "lakefile.toml", "lake-manifest.json", "lean-toolchain"})
    origin.files.push_back(project / name);
  for (const LakeExecutable::Module& module : lake.modules) {
    origin.files.push_back(project / module.source);
    for (const Words& group : module.files) {
      for (const std::string& file : group) origin.files.push_back(project / file);
    }
  }
  return origin;
}

Plan PlanWithLake(const LeanToolchain& lean, const LeanRequest& request,
                  const LakeExecutable& lake) {
  const LakeExecutable::Module& root = lake.modules.at(0);
  Plan plan{.request = {.mode = lake.supports_interpreter ? "hosted" : "program",
                        .module = root.name,
                        .module_path = EnvironmentVariable("LEAN_PATH"),
                        .project = request.project}};
  const auto with_lakes_compiler = [&](const Words& flags) {
    return Process{Joined({{lake.compiler}, flags}), lean.Tool("lake", {}).environment};
  };
  std::map<Words, int> numbers;
  for (const LakeExecutable::Module& module : lake.modules) {
    plan.request.module_files[module.name] = module.files;
    plan.sources[module.name] = fs::proximate(module.source);
    if (module.flags.empty() || request.one_file) continue;
    const Words flags = Joined({lake.compiler_flags, module.build_flags, module.flags});
    const int unit = numbers.try_emplace(flags, numbers.size() + 1).first->second;
    plan.units[module.name] = unit;
    plan.unit_compilers[unit] = with_lakes_compiler(flags);
  }
  // A compiler that comes with Lean cannot compile our runtime, nor another one take its flags.
  plan.program.recipe = {.compiler = lake.compiler_is_bundled ? "cc" : lake.compiler,
                         .folder = fs::absolute(request.project),
                         .c_flags = Joined({root.build_flags, CommonFlags(lean),
                                            lake.compiler_is_bundled ? Words() : root.flags}),
                         .linker = with_lakes_compiler({}),
                         .link_flags = lake.link_words,
                         .last_link_flags = lake.lean_link_words};
  plan.program.environment = lake.environment;
  plan.program.origin = OriginOf(lean, request.project, lake);
  return plan;
}

}  // namespace

CRuntime LeanRuntimeText() {
  return {
      absl::StrCat(RuntimeLeanCellsHeader(), RuntimeLeanHeader(), RuntimeLeanNumbersHeader(),
                   RuntimeLeanIntegersHeader(), RuntimeLeanArraysHeader(),
                   RuntimeLeanStringsHeader()),
      absl::StrCat(RuntimeLeanAllocatorSource(), RuntimeLeanCountersSource(),
                   RuntimeLeanHeapSource(), RuntimeLeanContainersSource(), RuntimeLeanSource())};
}

absl::StatusOr<Program> LoadLeanProgram(const LeanToolchain& lean, const LeanRequest& request,
                                        const Console& console) {
  RECLAIM_ASSIGN_OR_RETURN(const LeanAllocator allocator, CheckLayouts(lean, console));
  Plan plan;
  if (request.project.empty()) {
    plan = PlanWithoutLake(lean, request);
  } else {
    RECLAIM_ASSIGN_OR_RETURN(const LakeExecutable lake,
                             BuildWithLake(lean, request.project, request.executable, console));
    plan = PlanWithLake(lean, request, lake);
  }
  RECLAIM_ASSIGN_OR_RETURN(const lean::Export exported,
                           ExportLean(lean, plan.request, console, request.jobs));
  const Progress progress(console, "Translating from Lean");
  RECLAIM_ASSIGN_OR_RETURN(lean::Translation translation,
                           lean::Translate(exported, {SourcesIn(plan.sources), plan.units}));
  Program& program = plan.program;
  program.module = std::move(translation.module);
  RECLAIM_ASSIGN_OR_RETURN(program.runtime, LeanRuntime(lean, translation.glue, program.module));
  for (const auto& [unit, source] : translation.glue.units)
    program.recipe.units.push_back({source, plan.unit_compilers.at(unit)});
  if (translation.is_self_contained)
    program.runtime->header.insert(0, "#define RC_WIDE_INTEGERS 1\n");
  // Lean's own object for the root has a `main` too.
  if (!exported.host.empty()) {
    program.runtime->header += "#define main __wrap_main\n";
    program.recipe.link_flags.emplace_back("-Wl,--wrap=main");
  }
  if (request.counts) {
    program.recipe.link_flags.push_back(Wrapping(RuntimeLeanAllocatorSource(), allocator));
  } else if (translation.is_self_contained && !translation.uses_threads && !request.one_file) {
    program.recipe.c_flags.emplace_back("-DRC_OWN_HEAP");
    program.recipe.link_flags.push_back(Wrapping(RuntimeLeanHeapSource(), allocator));
  }
  return std::move(program);
}

}  // namespace reclaim

#include "reclaim/frontends/lean/translate.h"

#include <algorithm>
#include <set>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "reclaim/base/status.h"
#include "reclaim/base/text.h"
#include "reclaim/frontends/lean/externs.h"
#include "reclaim/frontends/lean/symbols.h"
#include "reclaim/frontends/lean/translate_body.h"
#include "reclaim/ir/edit.h"
#include "reclaim/ir/verifier.h"
namespace reclaim::lean {
namespace {

using absl::StrAppend;
using absl::StrCat;

class Translator {
 public:
  explicit Translator(const Export& exported)
      : exported_(exported), module_(result_.module), symbols_(module_) {}

  absl::StatusOr<Translation> Run(const SourceFinder& find_source) && {
    module_.stage = Stage::kClosed;
    module_.target = {.fixed_layouts = true, .threads = true, .heap_only = true};
    for (const ModuleInfo& info : exported_.modules) {
      const std::string path = absl::StrReplaceAll(info.name, {{".", "/"}}) + ".lean";
      const auto source = !info.in_library && find_source ? find_source(info.name) : std::nullopt;
      info.in_library
          ? module_.sources.AddLibrary(path)
          : module_.sources.Add(source ? source->first : path, source ? source->second : "");
    }
    for (const Inductive& type : exported_.types) DeclareType(type);
    for (const Declaration& declaration : exported_.declarations) Declare(declaration);
    // Globals start in the order they are added.
    for (const std::string& name : exported_.start)
      AddGlobal(symbols_.entries.at(name), /*lazy=*/false);
    for (const Declaration& declaration : exported_.declarations) {
      Symbols::Entry& entry = symbols_.entries[declaration.name];
      if (declaration.params.empty() && !entry.global.valid() && entry.function.valid())
        AddGlobal(entry, /*lazy=*/true);
    }
    for (const Declaration& declaration : exported_.declarations)
      RECLAIM_RETURN_IF_ERROR(Define(declaration));
    if (exported_.is_program && symbols_.entries.contains("main"))
      AddMain(symbols_.entries["main"]);
    AddLibraryStart();
    RECLAIM_RETURN_IF_ERROR(Verify(module_));
    return std::move(result_);
  }

 private:
  void DeclareType(const Inductive& type) {
    const TypeId data = module_.AddData(module_.Intern(type.name));
    for (const Inductive::Constructor& source : type.ctors) {
      Constructor ctor{module_.Intern(source.name)};
      for (Sort sort : source.fields) ctor.fields.push_back({{}, TypeOfSort(sort)});
      symbols_.ctors[source.name] = module_.AddConstructor(data, std::move(ctor));
    }
  }

  static std::string CType(Sort sort) {
    return IsUnboxed(sort) ? StrCat("rc_", BuiltinTypeName(TypeOfSort(sort))) : "rc_obj";
  }

  // Makes a C function of an `extern c inline`, and gives its name.
  std::string DefinePattern(const Declaration& source) {
    std::vector<std::string> params;
    std::vector<std::pair<std::string, std::string>> arguments;
    for (const Param& param : source.params) {
      const size_t number = arguments.size() + 1;
      const bool is_passed = Symbols::IsPassed(source, param);
      arguments.emplace_back(StrCat("#", number), is_passed ? StrCat("a", number) : "lean_box(0)");
      if (is_passed) params.push_back(StrCat(CType(param.sort), " a", number));
    }
    std::string name = StrCat("rc_pattern", module_.num_functions());
    StrAppend(&result_.glue, CType(source.result), " ", name, "(",
              params.empty() ? "void" : absl::StrJoin(params, ", "), ") { return ",
              absl::StrReplaceAll(source.pattern, arguments), "; }\n");
    return name;
  }

  void Declare(const Declaration& source) {
    Symbols::Entry& entry = symbols_.entries[source.name] = {&source};
    const bool is_foreign = source.blocks.empty() && source.initializer.empty();
    const std::string c_name = !source.pattern.empty()   ? DefinePattern(source)
                               : source.variable.empty() ? source.extern_name
                                                         : "rc_read_" + source.variable;
    if (is_foreign && !IsIdentifier(c_name)) return;
    Function fn({.name = module_.Intern(source.name),
                 .location = {source.module, std::max(source.line, 1U), source.column},
                 .results = {{TypeOfSort(source.result)}},
                 .linkage = is_foreign ? Linkage::kForeign : Linkage::kInternal,
                 .c_name = module_.Intern(c_name)});
    fn.pure = !source.never_extract && source.initializer.empty() &&
              std::ranges::count(source.params, Sort::kVoid, &Param::sort) == 0;
    for (const Param& param : source.params) {
      if (!Symbols::IsPassed(source, param)) continue;
      Convention& how = fn[fn.AddParam(Function::kEntry, TypeOfSort(param.sort))].convention;
      // What is tagged is no object, and is best left uncounted.
      how.borrowed =
          !IsUnboxed(param.sort) && (param.borrowed || (is_foreign && param.sort == Sort::kTagged));
    }
    if (is_foreign) DescribeExtern(source, fn);
    entry.function = module_.AddFunction(std::move(fn));
  }

  // Runs the IO action `action`, ends the program if it fails, and otherwise returns its value.
  void ReturnValueOf(FuncId action, Function& fn) {
    Builder build(module_, fn);
    const FuncId unwrap = symbols_.Runtime("rc_lean_initialized", {kAnyType}, {kAnyType}, false);
    build.Return(
        {Coerce(build, build.Call(unwrap, build.Call(action, {}))[0], fn.results[0].type)});
  }

  void AddGlobal(Symbols::Entry& entry, bool lazy) {
    FuncId initializer = entry.function;
    if (!entry.declaration->params.empty()) {
      Function run({.name = module_.Intern(entry.declaration->name + "._run"),
                    .location = module_[initializer].location,
                    .results = {{kAnyType}}});
      ReturnValueOf(entry.function, run);
      initializer = module_.AddFunction(std::move(run));
    }
    const Function& fn = module_[initializer];
    entry.global = module_.AddGlobal({fn.name, fn.location, fn.results[0].type, initializer, lazy});
  }

  absl::Status Define(const Declaration& source) {
    const Symbols::Entry entry = symbols_.entries[source.name];
    if (!source.initializer.empty())
      ReturnValueOf(symbols_.entries.at(source.initializer).function, module_[entry.function]);
    if (!source.variable.empty() && entry.function.valid()) {
      const std::string type = CType(source.result);
      StrAppend(&result_.glue, "extern ", type, " ", source.variable, ";\n", type, " rc_read_",
                source.variable, "(void) { return ", source.variable, "; }\n");
    }
    if (source.blocks.empty()) return absl::OkStatus();
    if (!source.export_name.empty() && !source.params.empty()) {
      Function& wrapper = module_[AddOwningWrapper(module_, entry.function)];
      wrapper.name = module_.Intern(source.export_name);
      wrapper.linkage = Linkage::kExported;
    }
    return TranslateBody(symbols_, entry);
  }

  void AddMain(const Symbols::Entry& entry) {
    Function& users = module_[entry.function];
    Function main({.name = std::exchange(users.name, module_.Intern("main.body")),
                   .location = users.location});
    Builder build(module_, main);
    const ValueList args =
        users.params().empty()
            ? ValueList()
            : build.Call(symbols_.Runtime("rc_lean_arguments", {}, {kAnyType}, false), {});
    const ValueId outcome = build.Call(entry.function, args)[0];
    build.Call(symbols_.Runtime("rc_lean_finished", {kAnyType, kU8Type}, {}, false),
               {outcome, build.Const(kU8Type, exported_.gives_status ? 1 : 0)});
    build.Return({});
    module_.main = module_.AddFunction(std::move(main));
  }

  // All code that the program reaches is compiled again, so the library's own copy matters only for
  // its C functions and its variables. Starting Lean's compiler takes long, and is left out if
  // those are not among them.
  void AddLibraryStart() {
    const auto is_compilers = [](const ModuleInfo& info) {
      return info.in_library && (info.name == "Lean" || info.name.starts_with("Lean."));
    };
    std::set<uint32_t> started(exported_.libraries.begin(), exported_.libraries.end());
    bool starts_compiler = false;
    for (const Declaration& source : exported_.declarations) {
      if (source.extern_name.empty() && source.variable.empty()) continue;
      const ModuleInfo& owner = exported_.modules[source.module];
      starts_compiler |= !owner.in_library || is_compilers(owner);
      if (owner.in_library) started.insert(source.module);
    }
    starts_compiler &= std::ranges::any_of(exported_.modules, is_compilers);
    const char* runtime = starts_compiler ? "lean_initialize" : "lean_initialize_runtime_module";
    std::string body = StrCat("  ", runtime, "();\n");
    StrAppend(&result_.glue, "void ", runtime, "(void);\n");
    for (uint32_t index = 0; index < exported_.modules.size(); ++index) {
      const ModuleInfo& info = exported_.modules[index];
      if (info.name != "Init" &&
          (!started.contains(index) || (is_compilers(info) && !starts_compiler)))
        continue;
      const std::string& symbol = info.initializer;
      if (!IsIdentifier(symbol)) continue;
      StrAppend(&result_.glue, "lean_object* ", symbol, "(uint8_t builtin);\n");
      StrAppend(&body, "  lean_dec(rc_lean_initialized(", symbol, "(1)));\n");
    }
    StrAppend(&result_.glue, "static void rc_lean_start_library(void) {\n", body, "}\n");
  }

  const Export& exported_;
  Translation result_;
  Module& module_;
  Symbols symbols_;
};

}  // namespace

absl::StatusOr<Translation> Translate(const Export& exported, const SourceFinder& find_source) {
  return Translator(exported).Run(find_source);
}

}  // namespace reclaim::lean

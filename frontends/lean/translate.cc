#include "reclaim/frontends/lean/translate.h"

#include <algorithm>
#include <utility>

#include "reclaim/base/status.h"
#include "reclaim/base/text.h"
#include "reclaim/frontends/lean/array_maps.h"
#include "reclaim/frontends/lean/externs.h"
#include "reclaim/frontends/lean/private_references.h"
#include "reclaim/frontends/lean/schemes.h"
#include "reclaim/frontends/lean/symbols.h"
#include "reclaim/frontends/lean/translate_body.h"
#include "reclaim/ir/edit.h"
#include "reclaim/ir/scheme.h"
#include "reclaim/ir/verifier.h"
namespace reclaim::lean {
namespace {

class Translator {
 public:
  Translator(const Export& exported, const TranslateOptions& options)
      : exported_(exported),
        options_(options),
        module_(result_.module),
        glue_(exported, options.units),
        symbols_(module_, glue_) {}

  absl::StatusOr<Translation> Run() && {
    module_.stage = Stage::kClosed;
    module_.target = {
        .fixed_layouts = true, .threads = true, .heap_only = true, .placeholders = true};
    for (const ModuleInfo& info : exported_.modules) {
      const std::string path = info.path + ".lean";
      const auto source =
          !info.in_library && options_.find_source ? options_.find_source(info) : std::nullopt;
      info.in_library
          ? module_.sources.AddLibrary(path)
          : module_.sources.Add(source ? source->first : path, source ? source->second : "");
    }
    for (const Inductive& type : exported_.types) DeclareType(type);
    for (const Declaration& declaration : exported_.declarations) Declare(declaration);
    // Globals start in the order they are added.
    for (const std::string& name : exported_.start) {
      AddGlobal(symbols_.entries.at(name), /*lazy=*/false);
      PublishConstant(symbols_.entries.at(name));
    }
    for (const Declaration& declaration : exported_.declarations) {
      Symbols::Entry& entry = symbols_.entries[declaration.name];
      if (declaration.params.empty() && !entry.global.valid() && entry.function.valid())
        AddGlobal(entry, /*lazy=*/true);
    }
    for (const Declaration& declaration : exported_.declarations)
      RECLAIM_RETURN_IF_ERROR(Define(declaration));
    if (exported_.is_program && symbols_.entries.contains("main"))
      AddMain(symbols_.entries["main"]);
    // Whoever loads a library may call it on any thread.
    if (exported_.is_program && exported_.host.empty()) {
      UsePrivateReferences(symbols_, uses_threads_);
      result_.is_self_contained = !shows_objects_;
      module_.target.threads = result_.uses_threads = uses_threads_;
    }
    SeparateSidesOfMaps(symbols_);
    result_.glue = std::move(glue_).Finish();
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

  void Declare(const Declaration& source) {
    Symbols::Entry& entry = symbols_.entries[source.name] = {&source};
    shows_objects_ |= !source.export_name.empty();
    const bool is_foreign = source.blocks.empty() && source.initializer.empty();
    const std::string c_name = is_foreign ? glue_.NameFor(source, source.module) : "";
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
    if (is_foreign) {
      const bool in_library = exported_.modules[source.module].in_library;
      DescribeExtern(source, in_library, fn);
      uses_threads_ |= MayUseThreads(source, in_library);
      if (!VacaterFor(source).empty() && in_library)
        fn.vacated_by = module_.Intern(VacaterFor(source));
      if (in_library) GiveScheme(fn);
      shows_objects_ |= MayReadBytes(source, in_library);
    }
    entry.function = module_.AddFunction(std::move(fn));
  }

  // One C function may serve declarations with other parameters than its scheme speaks of.
  void GiveScheme(Function& fn) {
    fn.scheme = module_.Intern(SchemeOfPrimitive(module_[fn.c_name]));
    if (!SchemeOf(module_, fn)) fn.scheme = {};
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

  // C reads an exported constant as a variable, which is set as soon as the constant is there.
  void PublishConstant(const Symbols::Entry& entry) {
    const Declaration& source = *entry.declaration;
    if (source.export_name.empty() || !source.params.empty()) return;
    const FuncId setter =
        symbols_.Runtime(glue_.ExportVariable(source), {TypeOfSort(source.result)}, {}, false);
    Function publish({.name = module_.Intern(source.name + "._export"),
                      .location = module_[entry.function].location,
                      .results = {{kAnyType}}});
    Builder build(module_, publish);
    build.Call(setter, {build.ReadGlobal(entry.global)});
    build.Return({symbols_.Erased(build)});
    const FuncId id = module_.AddFunction(std::move(publish));
    module_.AddGlobal({module_[id].name, module_[id].location, kAnyType, id, /*lazy=*/false});
  }

  absl::Status Define(const Declaration& source) {
    const Symbols::Entry entry = symbols_.entries[source.name];
    if (!source.initializer.empty() && !source.params.empty()) {
      return module_.sources.Error(
          module_[entry.function].location,
          "`" + source.name +
              "` is a function that an initializer gives, which Lean's own back end cannot link "
              "either; put it in a structure or an `IO.Ref`");
    }
    if (!source.initializer.empty())
      ReturnValueOf(symbols_.entries.at(source.initializer).function, module_[entry.function]);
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

  const Export& exported_;
  const TranslateOptions& options_;
  Translation result_;
  Module& module_;
  GlueWriter glue_;
  Symbols symbols_;
  bool uses_threads_ = false, shows_objects_ = false;
};

}  // namespace

absl::StatusOr<Translation> Translate(const Export& exported, const TranslateOptions& options) {
  return Translator(exported, options).Run();
}

}  // namespace reclaim::lean

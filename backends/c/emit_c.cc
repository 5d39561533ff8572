#include "reclaim/backends/c/emit_c.h"

#include <vector>

#include "absl/strings/str_join.h"
#include "reclaim/backends/c/debug_names.h"
#include "reclaim/backends/c/function_emitter.h"
#include "reclaim/backends/c/packed_objects.h"
#include "reclaim/backends/c/uniform_objects.h"
#include "reclaim/backends/c/unit.h"
#include "reclaim/base/status.h"
#include "reclaim/ir/edit.h"

namespace reclaim {
namespace {

using absl::StrAppend;
using absl::StrCat;
using c::FunctionEmitter;
using c::Unit;

std::string Signature(Unit& unit, FuncId id, const std::string& params) {
  return StrCat(unit.Results(unit.module[id].ResultTypes()), " ", unit.Name(id), "(",
                params.empty() ? "void" : params, ")");
}

// What follows the declaration of the C function `name`, which has the code of `id`.
std::string SymbolFor(Unit& unit, FuncId id, const std::string& name) {
  if (unit.is_for_debugger) return StrCat(" RC_SYMBOL(", c::Literal(unit.symbols[id]), ")");
  unit.symbols[id] = name;
  return "";
}

// The members become one C function, which jumps to one of them. They share its parameters, by
// type.
std::string EmitMergedGroup(Unit& unit, c::ObjectModel& model, const std::vector<FuncId>& members) {
  const Module& module = unit.module;
  const TypeList results = module[members[0]].ResultTypes();
  const std::string name = "group_" + unit.Name(members[0]);
  std::string params = "int member", variables, statements = "  switch (member) {\n", entries;
  std::vector<std::string> types;
  // For each member, what it passes in each place.
  std::vector<std::vector<std::string>> passed;
  for (FuncId id : members) {
    std::vector<std::string>& args = passed.emplace_back(types.size());
    StrAppend(&statements, "    case ", id.index, ": ");
    for (ValueId param : module[id].params()) {
      const std::string type = unit.Type(module[id].TypeOf(param));
      size_t place = 0;
      while (place < types.size() && (types[place] != type || !args[place].empty())) ++place;
      if (place == types.size()) {
        StrAppend(&params, ", ", types.emplace_back(type), " a", place);
        args.emplace_back();
      }
      args[place] = FunctionEmitter::Variable(unit, id, param);
      StrAppend(&variables, "  ", type, " ", args[place], ";\n");
      StrAppend(&statements, args[place], " = a", place, "; ");
    }
    StrAppend(&statements, "goto ", FunctionEmitter::Label(id, Function::kEntry), ";\n");
  }
  statements += "    default: __builtin_unreachable();\n  }\n";
  for (size_t i = 0; i < members.size(); ++i) {
    const FuncId id = members[i];
    std::string call = StrCat(name, "(", id.index);
    passed[i].resize(types.size());
    for (size_t place = 0; place < types.size(); ++place)
      StrAppend(&call, ", ",
                passed[i][place].empty() ? StrCat("(", types[place], "){0}") : passed[i][place]);
    const std::string signature = Signature(unit, id, FunctionEmitter::Params(unit, id));
    StrAppend(&unit.declarations, "RC_DECLARE ", signature, SymbolFor(unit, id, unit.Name(id)),
              ";\n");
    StrAppend(&entries, "RC_DEFINE ", signature, " { ",
              unit.Forward(call + ")", results, /*settles=*/false), " }\n");
    FunctionEmitter(unit, model, id).Emit(variables, statements);
  }
  return StrCat("static ", unit.Results(results), " ", name, "(", params, ") {\n", variables,
                statements, "}\n", entries);
}

// C would pass an array's struct through memory, so the body takes its members one by one. If it
// may bounce, it also takes the number of hops that are left. Inline functions of the usual
// signature, and of that with the hops, call it. Returns the signature of the body.
std::string DeclareBody(Unit& unit, FuncId id, std::string& variables) {
  const Function& fn = unit.module[id];
  std::vector<std::string> params, args;
  for (ValueId param : fn.params()) {
    const std::string name = FunctionEmitter::Variable(unit, id, param),
                      type = unit.Type(fn.TypeOf(param));
    if (!unit.module.Is(fn.TypeOf(param), TypeKind::kArray)) {
      params.push_back(StrCat(type, " ", args.emplace_back(name)));
      continue;
    }
    StrAppend(&variables, "  ", type, " ", name, " = {");
    for (const auto& [c_type, member] : unit.Members(fn.TypeOf(param))) {
      params.push_back(StrCat(c_type, " ", name, "_", member));
      args.push_back(StrCat(name, ".", member));
      StrAppend(&variables, name, "_", member, ", ");
    }
    variables += "};\n";
  }
  const bool bounces = unit.TailsOf(id) == Unit::Tails::kBounces,
             is_usual = variables.empty() && !bounces;
  if (bounces) params.emplace_back("int hops");
  const std::string usual_params = FunctionEmitter::Params(unit, id),
                    usual = Signature(unit, id, usual_params), body = unit.Name(id) + "_body",
                    results = unit.Results(fn.ResultTypes());
  std::string signature =
      is_usual ? usual : StrCat(results, " ", body, "(", absl::StrJoin(params, ", "), ")");
  StrAppend(&unit.declarations, "RC_DECLARE ",
            fn.inlining == Inlining::kNever ? "RC_NOINLINE " : "", signature,
            SymbolFor(unit, id, is_usual ? unit.Name(id) : body), ";\n");
  const auto define = [&](const std::string& entry, const char* hops) {
    std::vector<std::string> all = args;
    if (bounces) all.emplace_back(hops);
    StrAppend(&unit.declarations, "RC_INLINE ", entry, " { ",
              unit.Forward(StrCat(body, "(", absl::StrJoin(all, ", "), ")"), fn.ResultTypes(),
                           /*settles=*/false),
              " }\n");
  };
  if (!is_usual) define(usual, "RC_HOPS");
  if (bounces)
    define(StrCat(results, " ", unit.Name(id), "_hop(", usual_params,
                  usual_params.empty() ? "" : ", ", "int hops)"),
           "hops");
  return signature;
}

std::string EmitFunction(Unit& unit, c::ObjectModel& model, FuncId id) {
  const Function& fn = unit.module[id];
  if (fn.is_foreign()) {
    const std::string body = model.ForeignBody(id);
    StrAppend(&unit.declarations, "RC_INLINE ",
              Signature(unit, id, unit.Params(fn.TypesOf(fn.params()))), " {\n", body, "}\n");
    return "";
  }
  if (unit.TailsOf(id) == Unit::Tails::kMerged) {
    const std::vector<FuncId> members = unit.tails.Members(unit.tails.GroupOf(id));
    return id == members[0] ? EmitMergedGroup(unit, model, members) : "";
  }
  std::string variables, statements;
  const std::string signature = DeclareBody(unit, id, variables);
  FunctionEmitter(unit, model, id).Emit(variables, statements);
  return StrCat(unit.Placed(fn.location, StrCat("RC_DEFINE ", signature, " {\n", variables)),
                statements, "}\n");
}

// The functions of each file. Files are few and large, since each reads all the declarations.
std::vector<std::vector<std::string_view>> Distribute(const std::vector<std::string>& functions,
                                                      bool split) {
  constexpr size_t kMinBytes = 400'000, kMaxFiles = 32;
  size_t total = 0, done = 0;
  for (const std::string& function : functions) total += function.size();
  std::vector<std::vector<std::string_view>> files(
      split ? std::clamp<size_t>(total / kMinBytes, 1, kMaxFiles) : 1);
  for (const std::string& function : functions) {
    files[done * files.size() / (total + 1)].push_back(function);
    done += function.size();
  }
  return files;
}

absl::StatusOr<CProgram> Assemble(Unit& unit, c::ObjectModel& model, const EmitCOptions& options) {
  if (options.profile) unit.sites.push_back({{}, "the runtime"});
  std::vector<std::string> functions;
  for (FuncId id : unit.module.functions()) functions.push_back(EmitFunction(unit, model, id));
  RECLAIM_RETURN_IF_ERROR(model.Finish());
  std::vector<std::vector<std::string_view>> files = Distribute(functions, options.split);
  const bool is_split = files.size() > 1;
  CProgram program{.sites = unit.sites};
  std::string head = "/* Generated by Reclaim. */\n";
  for (const auto& [name, is_on] : {std::pair("STATS", options.stats || options.profile),
                                    {"PROFILE", options.profile},
                                    // GCC tells a debugger the symbol only of what is not static.
                                    {"SPLIT", is_split || options.debug},
                                    {"CHECKED", unit.module.target.checked},
                                    {"PARALLEL", unit.is_parallel},
                                    {"ARRAYS", HasType(unit.module, TypeKind::kArray)},
                                    {"THREADS", unit.module.target.threads}}) {
    if (is_on) StrAppend(&head, "#define RC_", name, " 1\n");
  }
  if (options.profile) StrAppend(&head, "#define RC_NUM_SITES ", unit.sites.size(), "\n");
  StrAppend(&head, model.Prelude(), unit.types, unit.declarations);
  if (is_split)
    program.shared = std::exchange(head, StrCat("#include \"", CProgram::kSharedName, "\"\n"));
  files[0].insert(files[0].begin(), unit.support);
  for (size_t i = 0; i < files.size(); ++i) {
    files[i].insert(files[i].begin(), head);
    (i == 0 ? program.source : program.parts.emplace_back()) = absl::StrJoin(files[i], "");
  }
  return program;
}

}  // namespace

absl::StatusOr<CProgram> EmitC(const Module& module, const EmitCOptions& options) {
  RECLAIM_RETURN_IF_ERROR(
      RequireStage(module, "the C back end", Stage::kExplicit, Stage::kExplicit));
  if (module.target.fixed_layouts != (options.runtime != nullptr) ||
      (module.target.threads && options.runtime == nullptr)) {
    return absl::InvalidArgumentError(
        "error: `target fixed_layouts` and `threads` go with a runtime of the language's own, and "
        "only they do");
  }
  Unit unit(module);
  unit.is_for_debugger = options.debug;
  if (options.debug) unit.symbols = c::AuthorsSymbols(module);
  if (options.runtime != nullptr) {
    RECLAIM_RETURN_IF_ERROR(c::UniformObjects::CheckSupported(module));
    c::UniformObjects model(unit, *options.runtime);
    return Assemble(unit, model, options);
  }
  if (options.parallel && !options.profile) {
    unit.is_parallel = true;
    unit.parallel_loops = FindParallelLoops(module);
  }
  c::PackedObjects model(unit);
  RECLAIM_ASSIGN_OR_RETURN(CProgram program, Assemble(unit, model, options));
  program.header = model.ExportsHeader();
  return program;
}

}  // namespace reclaim

#include "reclaim/backends/c/emit_c.h"

#include <algorithm>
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
using c::Effort;
using c::FunctionEmitter;
using c::Unit;

std::string Signature(Unit& unit, FuncId id, const std::string& params) {
  return StrCat(unit.Results(unit.module[id].ResultTypes()), " ", unit.Name(id), "(",
                params.empty() ? "void" : params, ")");
}

// What follows the declaration of the C function `name`, which has the code of `id`.
std::string SymbolFor(Unit& unit, FuncId id, const std::string& name) {
  if (unit.options.debug) return StrCat(" RC_SYMBOL(", c::Literal(unit.symbols[id]), ")");
  unit.symbols[id] = name;
  return "";
}

// The members become one C function, which jumps to one of them. They share its parameters, by
// type.
void EmitMergedGroup(Unit& unit, c::ObjectModel& model, const std::vector<FuncId>& members) {
  const Module& module = unit.module;
  const TypeList results = module[members[0]].ResultTypes();
  const std::string name = "group_" + unit.Name(members[0]);
  std::string params = "int member", variables, statements = "  switch (member) {\n";
  std::vector<std::string> types;
  // For each member, what it passes in each place.
  std::vector<std::vector<std::string>> passed;
  for (FuncId id : members) {
    std::vector<std::string>& args = passed.emplace_back(types.size());
    StrAppend(&statements, "    case ", unit.MemberNumber(id), ": ");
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
    StrAppend(&statements, "goto ", FunctionEmitter::Label(unit, id, Function::kEntry), ";\n");
  }
  statements += "    default: __builtin_unreachable();\n  }\n";
  Effort effort = Effort::kPlain;
  for (size_t i = 0; i < members.size(); ++i) {
    const FuncId id = members[i];
    effort = std::min(effort, unit.pieces[id][0].effort);
    std::string call = StrCat(name, "(", unit.MemberNumber(id));
    passed[i].resize(types.size());
    for (size_t place = 0; place < types.size(); ++place)
      StrAppend(&call, ", ",
                passed[i][place].empty() ? StrCat("(", types[place], "){0}") : passed[i][place]);
    const std::string signature = Signature(unit, id, FunctionEmitter::Params(unit, id));
    unit.listing.Declare(
        unit.Name(id), StrCat("RC_DECLARE ", signature, SymbolFor(unit, id, unit.Name(id)), ";\n"));
    unit.listing.Define(unit.Name(id),
                        StrCat("RC_DEFINE ", signature, " { ",
                               unit.Forward(call + ")", results, /*settles=*/false), " }\n"),
                        Effort::kFull, name);
    FunctionEmitter(unit, model, id).Emit(variables, statements);
  }
  unit.Define({unit.Results(results), name, params}, variables + statements, {effort});
}

// A C compiler takes quadratic time over parameters, so very many travel in a struct. Macros stand
// for the usual signatures. Returns that of the body.
std::string DeclareWideBody(Unit& unit, FuncId id, std::string& variables) {
  const Function& fn = unit.module[id];
  const std::string &name = unit.Name(id), given = "given_" + name, body = "body_" + name;
  std::string members;
  for (ValueId param : fn.params()) {
    const std::string variable = FunctionEmitter::Variable(unit, id, param),
                      declared = StrCat(unit.Type(fn.TypeOf(param)), " ", variable);
    StrAppend(&members, declared, "; ");
    StrAppend(&variables, "  ", declared, " = given->", variable, ";\n");
  }
  variables += "  int hops = given->hops;\n";
  const std::string signature =
      StrCat(unit.Results(fn.ResultTypes()), " ", body, "(const struct ", given, "* given)");
  unit.listing.Declare(given, StrCat("struct ", given, " { ", members, "int hops; };\n"));
  unit.listing.Declare(
      body, StrCat("RC_DECLARE RC_NOINLINE ", signature, SymbolFor(unit, id, body), ";\n"));
  unit.listing.Declare("hop_" + name, StrCat("#define hop_", name, "(...) ", body,
                                             "(&(const struct ", given, "){__VA_ARGS__})\n"));
  unit.listing.Declare(name,
                       StrCat("#define ", name, "(...) hop_", name, "(__VA_ARGS__, RC_HOPS)\n"));
  return signature;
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
                    usual = Signature(unit, id, usual_params), body = "body_" + unit.Name(id),
                    results = unit.Results(fn.ResultTypes());
  std::string signature =
      is_usual ? usual : StrCat(results, " ", body, "(", absl::StrJoin(params, ", "), ")");
  const std::string name = is_usual ? unit.Name(id) : body;
  unit.listing.Declare(
      name, StrCat("RC_DECLARE ",
                   fn.inlining == Inlining::kNever || unit.IsInLargeRing(id) ? "RC_NOINLINE " : "",
                   signature, SymbolFor(unit, id, name), ";\n"));
  const auto define = [&](const Unit::Signature& entry, const char* hops) {
    std::vector<std::string> all = args;
    if (bounces) all.emplace_back(hops);
    unit.listing.Declare(entry.name,
                         StrCat("RC_INLINE ", entry.ToString(), " { ",
                                unit.Forward(StrCat(body, "(", absl::StrJoin(all, ", "), ")"),
                                             fn.ResultTypes(), /*settles=*/false),
                                " }\n"));
  };
  if (!is_usual)
    define({results, unit.Name(id), usual_params.empty() ? "void" : usual_params}, "RC_HOPS");
  if (bounces)
    define({results, "hop_" + unit.Name(id),
            StrCat(usual_params, usual_params.empty() ? "" : ", ", "int hops")},
           "hops");
  return signature;
}

void EmitFunction(Unit& unit, c::ObjectModel& model, FuncId id) {
  const Function& fn = unit.module[id];
  if (fn.is_foreign()) {
    const std::string body = model.ForeignBody(id);
    unit.listing.Declare(
        unit.Name(id),
        StrCat("RC_INLINE ", Signature(unit, id, unit.Params(fn.TypesOf(fn.params()))), " {\n",
               body, "}\n"));
    return;
  }
  if (unit.TailsOf(id) == Unit::Tails::kMerged) {
    if (unit.MemberNumber(id) == 0)
      EmitMergedGroup(unit, model, unit.tails.Members(unit.tails.GroupOf(id)));
    return;
  }
  std::string variables, statements;
  const std::string signature = fn.params().size() > unit.limits.params
                                    ? DeclareWideBody(unit, id, variables)
                                    : DeclareBody(unit, id, variables);
  FunctionEmitter(unit, model, id).Emit(variables, statements);
  const Effort effort = unit.pieces[id][0].effort;
  unit.listing.Define(unit.Name(id),
                      StrCat(unit.Placed(fn.location, StrCat(unit.Introduction(effort), signature,
                                                             " {\n", variables)),
                             statements, "}\n"),
                      effort);
}

absl::StatusOr<CProgram> Assemble(Unit& unit, c::ObjectModel& model) {
  const EmitCOptions& options = unit.options;
  if (options.profile) unit.sites.push_back({{}, "the runtime"});
  // Neighbours share a file, and so can be inlined into each other.
  for (FuncId id : unit.calls.BottomUp()) EmitFunction(unit, model, id);
  RECLAIM_RETURN_IF_ERROR(model.Finish());
  const bool is_split = options.split && unit.listing.bytes_of_code() > unit.limits.one_file;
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
  unit.setting.head.insert(0, head + model.Prelude());
  // Another runtime brings headers of its own, which each file must read.
  CProgram program =
      is_split ? unit.listing.InFiles(unit.setting, unit.limits.file_microseconds *
                                                        (options.runtime != nullptr ? 4 : 1))
               : unit.listing.InOneFile(unit.setting);
  program.sites = std::move(unit.sites);
  return program;
}

}  // namespace

absl::StatusOr<CProgram> EmitC(const Module& module, const EmitCOptions& options) {
  return c::EmitWithin({}, module, options);
}

absl::StatusOr<CProgram> c::EmitWithin(const Limits& limits, const Module& module,
                                       const EmitCOptions& options) {
  RECLAIM_RETURN_IF_ERROR(
      RequireStage(module, "the C back end", Stage::kExplicit, Stage::kExplicit));
  if (module.target.fixed_layouts != (options.runtime != nullptr) ||
      (module.target.threads && options.runtime == nullptr)) {
    return absl::InvalidArgumentError(
        "error: `target fixed_layouts` and `threads` go with a runtime of the language's own, and "
        "only they do");
  }
  Unit unit(module, options, limits);
  if (options.debug) unit.symbols = c::AuthorsSymbols(module);
  if (options.runtime != nullptr) {
    RECLAIM_RETURN_IF_ERROR(c::UniformObjects::CheckSupported(module));
    c::UniformObjects model(unit, *options.runtime);
    return Assemble(unit, model);
  }
  c::PackedObjects model(unit);
  RECLAIM_ASSIGN_OR_RETURN(CProgram program, Assemble(unit, model));
  program.header = model.ExportsHeader();
  return program;
}

}  // namespace reclaim

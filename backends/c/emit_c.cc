#include "reclaim/backends/c/emit_c.h"

#include <vector>

#include "absl/strings/str_join.h"
#include "reclaim/backends/c/function_emitter.h"
#include "reclaim/backends/c/packed_objects.h"
#include "reclaim/backends/c/unit.h"
#include "reclaim/base/status.h"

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

// The members become one C function, which takes the parameters of all and jumps to one of them.
std::string EmitMergedGroup(Unit& unit, c::ObjectModel& model, const std::vector<FuncId>& members) {
  const Module& module = unit.module;
  const TypeList results = module[members[0]].ResultTypes();
  const std::string name = "group_" + unit.Name(members[0]);
  std::string params = "int member", variables, statements = "  switch (member) {\n", entries;
  for (FuncId id : members) {
    if (!module[id].params().empty()) StrAppend(&params, ", ", FunctionEmitter::Params(unit, id));
    StrAppend(&statements, "    case ", id.index, ": goto ",
              FunctionEmitter::Label(id, Function::kEntry), ";\n");
    std::string call = StrCat(name, "(", id.index);
    for (FuncId other : members) {
      for (ValueId param : module[other].params()) {
        StrAppend(&call, ", ",
                  other == id ? FunctionEmitter::Variable(unit, id, param)
                              : StrCat("(", unit.Type(module[other].TypeOf(param)), "){0}"));
      }
    }
    const std::string signature = Signature(unit, id, FunctionEmitter::Params(unit, id));
    StrAppend(&unit.declarations, "RC_DECLARE ", signature, ";\n");
    StrAppend(&entries, "RC_DEFINE ", signature, " { ",
              unit.Forward(call + ")", results, /*settles=*/false), " }\n");
  }
  statements += "  }\n";
  for (FuncId id : members) FunctionEmitter(unit, model, id).Emit(variables, statements);
  return StrCat("static ", unit.Results(results), " ", name, "(", params, ") {\n", variables,
                statements, "}\n", entries);
}

// C would pass an array's struct through memory. So the body takes its members one by one, and an
// inline function of the usual signature takes it apart. Returns the signature of the body.
std::string SpreadArrays(Unit& unit, FuncId id, std::string& variables) {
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
  const std::string usual = Signature(unit, id, FunctionEmitter::Params(unit, id)),
                    body = unit.Name(id) + "_spread";
  std::string signature = variables.empty() ? usual
                                            : StrCat(unit.Results(fn.ResultTypes()), " ", body, "(",
                                                     absl::StrJoin(params, ", "), ")");
  StrAppend(&unit.declarations, "RC_DECLARE ",
            fn.inlining == Inlining::kNever ? "RC_NOINLINE " : "", signature, ";\n");
  if (variables.empty()) return signature;
  StrAppend(&unit.declarations, "RC_INLINE ", usual, " { ",
            unit.Forward(StrCat(body, "(", absl::StrJoin(args, ", "), ")"), fn.ResultTypes(),
                         /*settles=*/false),
            " }\n");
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
  const std::string signature = SpreadArrays(unit, id, variables);
  FunctionEmitter(unit, model, id).Emit(variables, statements);
  return StrCat("RC_DEFINE ", signature, " {\n", variables, statements, "}\n");
}

}  // namespace

absl::StatusOr<CProgram> EmitC(const Module& module, const EmitCOptions& options) {
  RECLAIM_RETURN_IF_ERROR(
      RequireStage(module, "the C back end", Stage::kExplicit, Stage::kExplicit));
  Unit unit(module);
  c::PackedObjects model(unit);
  std::string functions;
  for (FuncId id : module.functions()) functions += EmitFunction(unit, model, id);
  RECLAIM_RETURN_IF_ERROR(model.Finish());
  const std::string switches = StrCat(options.stats ? "#define RC_STATS 1\n" : "",
                                      module.target.checked ? "#define RC_CHECKED 1\n" : "");
  return CProgram{StrCat("/* Generated by Reclaim. */\n", switches, model.Prelude(), unit.types,
                         unit.declarations, unit.support, functions),
                  model.ExportsHeader()};
}

}  // namespace reclaim

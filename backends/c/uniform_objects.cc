#include "reclaim/backends/c/uniform_objects.h"

#include <algorithm>

#include "absl/strings/str_join.h"
#include "absl/strings/substitute.h"
#include "reclaim/backends/runtime/sources.h"
namespace reclaim::c {

using absl::StrAppend;
using absl::StrCat;
using absl::Substitute;

absl::Status UniformObjects::CheckSupported(const Module& module) {
  absl::Status status;
  for (FuncId id : module.functions()) {
    const Function& fn = module[id];
    fn.ForEachInst([&](const Inst& inst) {
      const bool is_typed_closure =
          inst.op == Opcode::kClosure && fn.TypeOf(inst.result()) != kAnyType;
      const Family family = Info(inst.op).family;
      const bool needs_our_runtime = family == Family::kText || family == Family::kMemory ||
                                     family == Family::kArray || family == Family::kPrelude ||
                                     inst.op == Opcode::kRaise;
      if (!is_typed_closure &&
          (!needs_our_runtime || inst.op == Opcode::kString || inst.op == Opcode::kFree))
        return;
      status.Update(module.sources.Error(
          inst.location, StrCat("a runtime with fixed layouts has no `", Info(inst.op).name,
                                "` of this kind; call one of its functions")));
    });
  }
  return status;
}

std::string UniformObjects::Retain(TypeId /*type*/, const std::string& value) {
  return StrCat("rc_retain(", value, ");");
}
std::string UniformObjects::Release(TypeId /*type*/, const std::string& value) {
  return StrCat("rc_release(", value, ");");
}

std::string UniformObjects::UndefinedValue(TypeId type) {
  return module_.IsReference(type) && !module_.Is(type, TypeKind::kToken) ? "RC_IMMEDIATE(0)" : "0";
}

std::string UniformObjects::StringValue(NameId text) {
  std::string name = unit_.names.For("text", module_[text]);
  if (!unit_.IsNew(name)) return name;
  unit_.DefineVariable("rc_obj", name);
  unit_.start_up.push_back(Substitute("$0 = rc_immortal(rc_new_string($1, $2));", name,
                                      Literal(module_[text]), module_[text].size()));
  return name;
}

std::string UniformObjects::Layout(CtorId id) const {
  const Constructor& ctor = module_[id];
  const CellLayout& layout = unit_.layouts.Of(id);
  uint32_t references = 0, exact = 0;
  for (size_t i = 0; i < ctor.fields.size(); ++i) {
    references += module_.IsReference(ctor.fields[i].type) ? 1 : 0;
    exact = std::max(exact, layout.offsets[i] + unit_.layouts.SizeOf(ctor.fields[i].type));
  }
  return Substitute(exact == layout.size ? "$0, $1, $2" : "$0, $1, RC_CELL_SIZE($2, $3)", ctor.tag,
                    references, layout.size, exact);
}

std::string UniformObjects::TagValue(TypeId type, CtorId ctor, const std::string& value) {
  if (module_.IsEnum(type)) return value;
  const std::vector<CtorId>& ctors = module_.DataOf(module_[ctor].type).ctors;
  const auto has_cell = [&](CtorId id) { return !module_[id].fields.empty(); };
  if (ctors.size() == 2 && has_cell(ctors[0]) != has_cell(ctors[1]))
    return Substitute("RC_IS_CELL($0) == $1", value, has_cell(ctors[1]) ? 1 : 0) + " ? 1 : 0";
  return Substitute(std::ranges::all_of(ctors, has_cell)
                        ? "rc_tag($0)"
                        : "RC_IS_CELL($0) ? rc_tag($0) : RC_NUMBER($0)",
                    value);
}

std::string UniformObjects::HasConstructorValue(CtorId ctor, const std::string& value) {
  if (module_[ctor].fields.empty())
    return Substitute("$0 == RC_IMMEDIATE($1)", value, module_[ctor].tag);
  return Substitute("rc_has_layout($0, $1)", value, Layout(ctor));
}

std::string UniformObjects::NewCell(CtorId ctor, const std::string& cell) {
  return Substitute("$0 = rc_new_cell($1); ", cell, Layout(ctor));
}
// Only the runtime knows what its header holds.
void UniformObjects::DefineCell(const std::string& name, CtorId ctor, Operands fields) {
  const CellLayout& layout = unit_.layouts.Of(ctor);
  unit_.DefineVariable("uint64_t", name, StrCat("[", layout.size / 8, "]"));
  std::string code = PinCell(ctor, StrCat("((rc_obj)", name, ")"));
  for (size_t i = 0; i < fields.size(); ++i)
    StrAppend(&code, unit_.Field(name, module_[ctor].fields[i].type, layout.offsets[i]), " = ",
              fields[i], "; ");
  unit_.start_up.push_back(std::move(code));
}
std::string UniformObjects::PinCell(CtorId ctor, const std::string& cell) {
  return Substitute("rc_pin_cell($0, $1); ", cell, Layout(ctor));
}
std::string UniformObjects::Retag(CtorId ctor, const std::string& cell) {
  return Substitute("rc_retag($0, $1); ", cell, Layout(ctor));
}
std::string UniformObjects::FreeCell(CtorId ctor, const std::string& cell) {
  return Substitute("rc_free_cell($0, $1);", cell, unit_.layouts.Of(ctor).size);
}

std::string UniformObjects::Box(TypeId type, const std::string& target, const std::string& value) {
  if (module_.IsReference(type)) return StrCat(target, " = ", value, ";");
  if (!IsFloat(type) && unit_.layouts.SizeOf(type) < 8)
    return StrCat(target, " = RC_IMMEDIATE((uint32_t)", value, ");");
  return Substitute("$0 = rc_box_$1($2);", target, IsFloat(type) ? BuiltinTypeName(type) : "u64",
                    value);
}

std::string UniformObjects::UnboxedValue(TypeId type, const std::string& box) {
  if (module_.IsReference(type)) return box;
  if (!IsFloat(type) && unit_.layouts.SizeOf(type) < 8)
    return StrCat("(", unit_.Type(type), ")RC_NUMBER(", box, ")");
  return Substitute("rc_unbox_$0($1)", IsFloat(type) ? BuiltinTypeName(type) : "u64", box);
}

std::string UniformObjects::CallFromOutside(FuncId function, const std::string& args) {
  return StrCat(
      "  ",
      unit_.Forward(StrCat(unit_.Name(function), "(", args, ")"), module_[function].ResultTypes(),
                    unit_.TailsOf(function) == Unit::Tails::kBounces),
      "\n");
}

std::string UniformObjects::NewClosure(TypeId /*type*/, FuncId code, const std::string& target,
                                       Operands captured, const std::string& /*storage*/) {
  // The runtime's own rule: with more, it passes an array.
  constexpr size_t kMaxSeparateArguments = 16;
  const size_t arity = module_[code].params().size();
  const std::string entry = "enter_" + unit_.Name(code), shared = "closure_" + unit_.Name(code);
  if (unit_.IsNew(entry)) {
    const bool in_array = arity > kMaxSeparateArguments;
    std::vector<std::string> args;
    while (args.size() < arity) args.push_back(Substitute(in_array ? "a[$0]" : "a$0", args.size()));
    unit_.Define(
        {"rc_obj", entry, in_array ? "rc_obj* a" : unit_.Params(TypeList(arity, kAnyType))},
        CallFromOutside(code, absl::StrJoin(args, ", ")), {.beside = unit_.Name(code)});
  }
  const std::string made =
      Substitute("rc_new_closure((void*)$0, $1, $2)", entry, arity, captured.size());
  if (captured.empty() && unit_.IsNew(shared)) {
    unit_.DefineVariable("rc_obj", shared);
    unit_.start_up.push_back(StrCat(shared, " = rc_immortal(", made, ");"));
  }
  std::string text = StrCat(target, " = ", captured.empty() ? shared : made, ";");
  for (size_t i = 0; i < captured.size(); ++i)
    StrAppend(&text, " RC_BOUND(", target, ", ", i, ") = ", captured[i], ";");
  return text;
}

std::string UniformObjects::AppliedValue(TypeId /*type*/, Operands operands) {
  return Substitute("rc_apply($0, $1, (rc_obj[]){$2})", operands[0], operands.size() - 1,
                    absl::StrJoin(operands.subspan(1), ", "));
}

// By its own name, since it may be an inline function of the runtime's header.
std::string UniformObjects::ForeignBody(FuncId id) {
  const Function& fn = module_[id];
  std::string name(module_[fn.c_name]), body = "  ";
  if (!runtime_.declared.contains(name)) {
    const std::string symbol = Literal(std::exchange(name, "foreign_" + unit_.Name(id)));
    unit_.listing.Declare(
        name, StrCat(unit_.Results(fn.ResultTypes()), " ", name, "(",
                     unit_.Params(fn.TypesOf(fn.params())), ") RC_SYMBOL(", symbol, ");\n"));
  }
  const std::string call = StrCat(name, "(", Unit::Args(fn.params().size()), ")");
  const bool gives_copy =
      fn.copies && fn.results.size() == 1 && module_.IsReference(fn.results[0].type);
  std::string updated = "0";
  for (size_t i = 0; i < fn.params().size(); ++i) {
    if (!fn[fn.params()[i]].convention.updated) continue;
    updated = StrCat("a", i);
    if (!gives_copy) StrAppend(&body, "rc_will_update(", updated, "); ");
  }
  if (gives_copy)
    return Substitute("  rc_obj r = $0; rc_did_copy(r, $1); return r;\n", call, updated);
  return StrCat(body, unit_.Forward(call, fn.ResultTypes(), /*settles=*/false), "\n");
}

std::string UniformObjects::GlobalValue(GlobalId id) {
  const std::string name = StrCat("global", unit_.names.Of(id));
  if (unit_.IsNew(name)) {
    const Global& global = module_[id];
    unit_.DefineVariable(unit_.Type(global.type), name);
    unit_.DefineVariable("rc_once", name + "_state");
    const std::string compute =
        unit_.Settled(unit_.Name(global.initializer) + "()", {global.type},
                      unit_.TailsOf(global.initializer) == Unit::Tails::kBounces, name);
    unit_.Define(
        {"void", "force_" + name, "void"},
        Substitute("  if (!rc_begin_once(&$0_state)) return;\n  $1\n  $2rc_end_once(&$0_state);\n",
                   name, compute,
                   module_.IsReference(global.type) ? Substitute("rc_immortal($0); ", name) : ""),
        {Effort::kPlain, "RC_COLD "});
  }
  return Substitute("(RC_LIKELY(rc_is_done(&$0_state)) ? (void)0 : force_$0(), $0)", name);
}

absl::Span<const ObjectModel::Inline> UniformObjects::Inlines() const {
  static constexpr Inline kInlines[] = {
      {"rc_obj", "rc_new_cell", "unsigned a0, unsigned a1, unsigned a2"},
      {"void", "rc_free_cell", "rc_obj a0, unsigned a1"},
      {"void", "rc_unshare", "rc_obj a0"},
      {"rc_obj", "rc_new_closure", "void* a0, unsigned a1, unsigned a2"}};
  return kInlines;
}

std::string UniformObjects::Prelude() { return StrCat(RuntimeCommonHeader(), runtime_.header); }

absl::Status UniformObjects::Finish() {
  std::string& entry_points = unit_.setting.entry_points;
  for (GlobalId id : module_.globals()) {
    if (!module_[id].lazy) unit_.start_up.push_back(StrCat("(void)", GlobalValue(id), ";"));
  }
  for (FuncId id : module_.functions()) {
    const Function& fn = module_[id];
    if (fn.linkage != Linkage::kExported) continue;
    const std::string signature = StrCat(unit_.Results(fn.ResultTypes()), " export", id.index, "(",
                                         unit_.Params(fn.TypesOf(fn.params())), ")");
    StrAppend(&entry_points, "__attribute__((visibility(\"default\"))) ", signature, " RC_SYMBOL(",
              Literal(module_[fn.name]), ");\n", signature, " {\n",
              CallFromOutside(id, Unit::Args(fn.params().size())), "}\n");
  }
  StrAppend(&entry_points, "static void rc_start(void) {\n", unit_.Sequence(unit_.start_up),
            "}\nstatic void rc_main(void) {\n");
  if (module_.main.valid()) {
    if (!module_[module_.main].params().empty() || !module_[module_.main].results.empty()) {
      return module_.sources.Error(
          module_[module_.main].location,
          "with fixed layouts, `main` gets its arguments and gives its status through the runtime");
    }
    entry_points += CallFromOutside(module_.main, "");
  }
  entry_points += "}\n";
  unit_.setting.before = StrCat(RuntimeProfileSource(), RuntimeCommonSource());
  unit_.setting.after = runtime_.source;
  return absl::OkStatus();
}

}  // namespace reclaim::c

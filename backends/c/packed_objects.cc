#include "reclaim/backends/c/packed_objects.h"

#include <algorithm>

#include "absl/strings/str_join.h"
#include "absl/strings/substitute.h"
#include "reclaim/backends/runtime/sources.h"
#include "reclaim/base/status.h"
namespace reclaim::c {

using absl::StrAppend;
using absl::StrCat;
using absl::Substitute;

namespace {
// One of them is the runtime's.
constexpr uint32_t kMaxShapes = 1 << 16;
constexpr std::string_view kTooManyShapes = "the program has more than 65,535 kinds of object";
}  // namespace

PackedObjects::PackedObjects(Unit& unit)
    : unit_(unit),
      module_(unit.module),
      holders_(module_),
      varieties_(module_.num_types()),
      cell_number_(module_.num_ctors()),
      has_destroyer_(module_.num_types()) {
  FindTracedTypes();
  for (CtorId id : module_.ctors()) {
    const Constructor& ctor = module_[id];
    Variety& variety = varieties_[ctor.type];
    cell_number_[id] = variety.cells;
    if (ctor.fields.empty()) variety.first_cell_tag = ctor.tag + 1;
    ++(ctor.fields.empty() ? variety.immediates : variety.cells);
    (ctor.fields.empty() ? variety.immediate_tag : variety.cell_tag) = ctor.tag;
  }
  for (TypeId type : module_.types()) {
    if (varieties_[type].cells == 0 || !unit.layouts.HasShape(type)) continue;
    varieties_[type].first_shape = num_shapes_;
    num_shapes_ += varieties_[type].cells;
    const std::string cases =
        StrCat("    case ", varieties_[type].first_shape, " ... ", num_shapes_ - 1, ":\n");
    if (!Tracer(type).empty())
      StrAppend(&trace_cases_, cases, "      ", Tracer(type), "(o); return;\n");
    if (num_shapes_ > kMaxShapes)
      refusal_.Update(module_.sources.Error(module_.DataOf(type).location, kTooManyShapes));
    StrAppend(&shape_cases_, cases, "      ", Destroyer(type), "(o, depth); return;\n");
  }
}

std::string PackedObjects::Counted(TypeId type, const std::string& value) const {
  return module_.Is(type, TypeKind::kPointer) || module_.Is(type, TypeKind::kArray)
             ? value + ".block"
             : value;
}

std::string PackedObjects::IfCell(TypeId type, const std::string& value) const {
  return type == kAnyType || varieties_[type].immediates > 0 ? StrCat("RC_IS_CELL(", value, ") && ")
                                                             : "";
}

std::string PackedObjects::Drops(TypeId type, const std::string& value) const {
  if (module_.IsUniqueData(type)) return StrCat("RC_IS_CELL(", value, ")");
  return StrCat(IfCell(type, value), "rc_drop(", Counted(type, value), ")");
}

std::string PackedObjects::Retain(TypeId type, const std::string& value) {
  return StrCat(IfCell(type, value).empty() ? "" : StrCat("if (RC_IS_CELL(", value, ")) "),
                "rc_retain(", Counted(type, value), ");");
}

std::string PackedObjects::Destroyer(TypeId type) {
  if (type == kStrType) return "rc_destroy_string";
  if (type == kAnyType || module_.Is(type, TypeKind::kFunction)) return "rc_destroy";
  if (!std::exchange(has_destroyer_[type], true)) wanted_destroyers_.push_back(type);
  return StrCat("destroy", unit_.names.Of(type));
}

std::string PackedObjects::Release(TypeId type, const std::string& value) {
  // A small array of scalars is freed in fewer steps than a call takes.
  if (module_.Is(type, TypeKind::kArray) && !module_.IsReference(module_[type].element))
    return Substitute("if ($0) rc_free_block($1, $2);", Drops(type, value), Counted(type, value),
                      unit_.layouts.SizeOf(module_[type].element));
  const std::string destroyer = Destroyer(type), finisher = "last_" + destroyer;
  if (unit_.IsNew(finisher))
    unit_.Define(
        {"void", finisher, "rc_obj o"}, StrCat("  ", destroyer, "(o, 0);\n  rc_drain();\n"),
        {.attributes = "RC_NOINLINE ", .beside = destroyer.starts_with("rc_") ? "" : destroyer});
  return Substitute("if ($0) $2($1);", Drops(type, value), Counted(type, value), finisher);
}

std::string PackedObjects::ReleaseWithin(TypeId type, const std::string& value) {
  if (!module_.IsReference(type)) return "";
  return Substitute("if ($0) $2($1, depth + 1); ", Drops(type, value), Counted(type, value),
                    Destroyer(type));
}

std::string PackedObjects::FreeBlock(TypeId pointer, const std::string& block) {
  // An undefined pointer has no block.
  const bool holds_references = module_.IsReference(module_[pointer].element);
  return Substitute("if ($0 != RC_NOTHING) { $1($0, 0);$2 }", block, Destroyer(pointer),
                    holds_references ? " rc_drain();" : "");
}

// The last field of the cell's own type is followed by a loop, so that lists need no depth.
std::string PackedObjects::DestroyCell(CtorId id) {
  const Constructor& ctor = module_[id];
  size_t looped = ctor.fields.size();
  std::string reads, releases;
  for (size_t i = 0; i < ctor.fields.size(); ++i) {
    // Destructors run in the order of the fields.
    if (holders_.Has(ctor.fields[i].type)) looped = ctor.fields.size();
    if (ctor.fields[i].type == ctor.type) looped = i;
  }
  for (size_t i = 0; i < ctor.fields.size(); ++i) {
    const TypeId type = ctor.fields[i].type;
    if (!module_.IsReference(type)) continue;
    StrAppend(&reads, unit_.Type(type), " a", i, " = ",
              unit_.Field("o", type, unit_.layouts.Of(id).offsets[i]), "; ");
    if (i != looped) releases += ReleaseWithin(type, StrCat("a", i));
  }
  if (looped < ctor.fields.size())
    StrAppend(&releases, Substitute("if ($0) { o = a$1; continue; } ",
                                    Drops(ctor.type, StrCat("a", looped)), looped));
  return StrCat("{ ", reads, Unwatch(id, "o"), FreeCell(id, "o"), " ", releases, "return; }\n");
}

std::string PackedObjects::DestroyerBody(TypeId id) {
  const Type& type = module_[id];
  if (type.kind == TypeKind::kOpaque) {
    const NameId destructor = module_[type.opaque()].destructor;
    constexpr std::string_view kOursOnly = "  if (rc_send_home(o)) return;\n";
    if (!destructor.valid()) return StrCat(kOursOnly, "  rc_free(o, 16);\n");
    const std::string name = StrCat("destructor", unit_.names.Of(id));
    unit_.listing.Declare(
        name, StrCat("void ", name, "(void*) RC_SYMBOL(", Literal(module_[destructor]), ");\n"));
    return StrCat(kOursOnly, "  if (!rc_exiting) ", name,
                  "(RC_AT(rc_obj, o, 8));\n  rc_free(o, 16);\n");
  }
  std::string body = StrCat("  if (RC_UNLIKELY(depth > RC_MAX_DEPTH)) { rc_defer(", Destroyer(id),
                            ", o); return; }\n");
  if (type.kind != TypeKind::kData) {
    const std::string free =
        StrCat("  rc_free_block(o, ", unit_.layouts.SizeOf(type.element), ");\n");
    if (!module_.IsReference(type.element)) return free;
    if (unit_.layouts.IsWatched(id))
      StrAppend(&body, "  rc_unwatch(&", PlaceOfWatched({}, "o"), ");\n");
    return Substitute(
        "$0  for (int64_t i = 0; i < RC_LENGTH(o); ++i) { $1 a = (($1*)RC_CONTENTS(o))[i]; $2}\n$3",
        body, unit_.Type(type.element), ReleaseWithin(type.element, "a"), free);
  }
  const Variety& variety = varieties_[id];
  if (variety.cells == 1)
    return StrCat(body, "  for (;;) ", DestroyCell(module_.DataOf(id).ctors[variety.cell_tag]));
  // Constructors that die alike share their code, or a C compiler would choke on a large type.
  std::map<std::string, std::string> labels;
  for (CtorId ctor : module_.DataOf(id).ctors) {
    if (!module_[ctor].fields.empty())
      StrAppend(&labels[DestroyCell(ctor)], "    case ", ShapeOf(ctor), ":\n");
  }
  const auto commonest =
      std::ranges::max_element(labels, {}, [](const auto& arm) { return arm.second.size(); });
  if (commonest == labels.end()) return body;
  commonest->second = "    default:\n";
  body += "  for (;;) switch (o->shape) {\n";
  for (const auto& [code, cases] : labels) StrAppend(&body, cases, "      ", code);
  return body + "  }\n";
}

uint32_t PackedObjects::ShapeOf(CtorId ctor) const {
  return varieties_[module_[ctor].type].first_shape + cell_number_[ctor];
}

uint32_t PackedObjects::Shape(const std::string& destroy, const std::string& trace) {
  const auto [entry, added] = shapes_.emplace(std::pair(destroy, trace), num_shapes_);
  if (!added) return entry->second;
  StrAppend(&shape_cases_, "    case ", num_shapes_, ": { ", destroy, " return; }\n");
  if (!trace.empty())
    StrAppend(&trace_cases_, "    case ", num_shapes_, ": { ", trace, " return; }\n");
  return num_shapes_++;
}

uint32_t PackedObjects::RecordShape(absl::Span<const TypeId> fields, const CellLayout& layout) {
  std::string destroy, trace;
  for (size_t i = 0; i < fields.size(); ++i) {
    const std::string field = unit_.Field("o", fields[i], layout.offsets[i]);
    destroy += ReleaseWithin(fields[i], field);
    trace += Reach(fields[i], field);
  }
  return Shape(StrCat(destroy, "rc_free(o, ", layout.size, ");"), trace);
}

std::string PackedObjects::UndefinedValue(TypeId type) {
  if (!module_.IsReference(type) || module_.Is(type, TypeKind::kToken)) return "0";
  if (module_.Is(type, TypeKind::kArray))
    return StrCat("(", unit_.Type(type), "){.block = RC_NOTHING, .data = RC_CONTENTS(RC_NOTHING)}");
  if (!module_.Is(type, TypeKind::kPointer))
    return module_.IsUniqueData(type) ? "RC_IMMEDIATE(0)" : "RC_NOTHING";
  return unit_.Type(type) == "rc_ptr" ? "(rc_ptr){RC_NOTHING, (uintptr_t)RC_CONTENTS(RC_NOTHING)}"
                                      : "(uintptr_t)RC_CONTENTS(RC_NOTHING)";
}

std::string PackedObjects::StaticType(const std::string& members) {
  std::string name = unit_.names.For("object", members);
  if (unit_.IsNew(name))
    unit_.listing.Declare(
        name, StrCat("typedef struct __attribute__((aligned(8))) { ", members, "} ", name, ";\n"));
  return name;
}

std::string PackedObjects::StringValue(NameId text) {
  const std::string name = unit_.names.For("text", module_[text]);
  if (unit_.IsNew(name)) {
    const size_t length = module_[text].size();
    unit_.DefineVariable(StaticType(StrCat("uint64_t header; int64_t length; char bytes[",
                                           length / 8 * 8 + 8, "]; ")),
                         name, "", StrCat("{0, ", length, ", ", Literal(module_[text]), "}"));
  }
  return "(rc_obj)&" + name;
}

// Members are named by their offsets. The count is zero, as all gaps are.
void PackedObjects::DefineCell(const std::string& name, CtorId ctor, Operands fields) {
  const CellLayout& layout = unit_.layouts.Of(ctor);
  std::map<uint32_t, std::pair<TypeId, std::string>> parts;
  if (unit_.layouts.HasShape(module_[ctor].type)) parts[4] = {kU16Type, StrCat(ShapeOf(ctor))};
  for (size_t i = 0; i < fields.size(); ++i)
    parts[layout.offsets[i]] = {module_[ctor].fields[i].type, fields[i]};
  std::string members, values;
  uint32_t end = 0;
  const auto fill = [&](uint32_t offset) {
    if (offset > end) StrAppend(&members, "char m", end, "[", offset - end, "]; ");
  };
  for (const auto& [offset, part] : parts) {
    fill(offset);
    StrAppend(&members, unit_.Type(part.first), " m", offset, "; ");
    StrAppend(&values, values.empty() ? ".m" : ", .m", offset, " = ", part.second);
    end = offset + unit_.layouts.SizeOf(part.first);
  }
  fill(layout.size);
  unit_.DefineVariable(StaticType(members), name, "", StrCat("{", values, "}"));
}

absl::Span<const ObjectModel::Inline> PackedObjects::Inlines() const {
  static constexpr Inline kInlines[] = {{"rc_obj", "rc_allocate", "size_t a0"},
                                        {"void", "rc_free", "rc_obj a0, size_t a1"},
                                        {"void", "rc_unshare", "rc_obj a0"},
                                        {"rc_obj", "rc_new_block", "int64_t a0, size_t a1"},
                                        {"_Bool", "rc_same_text", "rc_obj a0, rc_obj a1"}};
  return kInlines;
}

std::string PackedObjects::TagValue(TypeId type, CtorId ctor, const std::string& value) {
  if (module_.IsEnum(type)) return value;
  const Variety& variety = varieties_[module_[ctor].type];
  const std::string of_cell =
      variety.cells == 1
          ? StrCat(variety.first_cell_tag)
          : StrCat(value, "->shape + ", int64_t{variety.first_cell_tag} - variety.first_shape);
  const std::string of_immediate = variety.immediates == 1 ? StrCat(variety.immediate_tag)
                                                           : StrCat("(int)RC_NUMBER(", value, ")");
  if (variety.cells == 0 || variety.immediates == 0)
    return variety.cells == 0 ? of_immediate : of_cell;
  return Substitute("RC_IS_CELL($0) ? $1 : $2", value, of_cell, of_immediate);
}

uint32_t PackedObjects::TagOf(const Module& module, CtorId ctor) {
  return module[ctor].fields.empty()
             ? module[ctor].tag
             : varieties_[module[ctor].type].first_cell_tag + cell_number_[ctor];
}

std::string PackedObjects::HasConstructorValue(CtorId id, const std::string& value) {
  const Constructor& ctor = module_[id];
  if (ctor.fields.empty()) return Substitute("$0 == RC_IMMEDIATE($1)", value, ctor.tag);
  if (!unit_.layouts.HasShape(ctor.type)) return "0";
  return Substitute("RC_IS_CELL($0) && $0->shape == $1", value, ShapeOf(id));
}

std::string PackedObjects::Retag(CtorId ctor, const std::string& cell) {
  const TypeId type = module_[ctor].type;
  return StrCat(unit_.layouts.HasShape(type) ? StrCat(cell, "->shape = ", ShapeOf(ctor), "; ") : "",
                unit_.layouts.IsWatched(ctor) ? PlaceOfWatched(ctor, cell) + " = 0; " : "");
}

std::string PackedObjects::NewCell(CtorId ctor, const std::string& cell) {
  return Substitute(module_.IsUniqueData(module_[ctor].type)
                        ? "$0 = rc_allocate($1); $2"
                        : "$0 = rc_allocate($1); $0->count = 1; $2",
                    cell, unit_.layouts.Of(ctor).size, Retag(ctor, cell));
}

std::string PackedObjects::PinCell(CtorId ctor, const std::string& cell) {
  return StrCat(cell, "->count = 0; ", Retag(ctor, cell));
}

std::string PackedObjects::FreeCell(CtorId ctor, const std::string& cell) {
  return StrCat("rc_free(", cell, ", ", unit_.layouts.Of(ctor).size, ");");
}

std::string PackedObjects::Box(TypeId type, const std::string& target, const std::string& value) {
  if (module_.IsReference(type) && unit_.layouts.BoxesOnHeap(type)) {
    const CellLayout layout{8 + unit_.layouts.SizeOf(type), {8}};
    return Substitute("$0 = rc_allocate($1); $0->count = 1; $0->shape = $2; $3 = $4;", target,
                      layout.size, RecordShape({type}, layout), unit_.Field(target, type, 8),
                      value);
  }
  const char* form = "RC_IMMEDIATE((uint32_t)$0)";
  if (module_.IsReference(type)) form = "$0";
  if (type == kI64Type || type == kU64Type) form = "rc_box_integer($0)";
  if (type == kF64Type) form = "rc_box_bits(RC_BITCAST(uint64_t, double, $0))";
  if (type == kF32Type) form = "RC_IMMEDIATE(RC_BITCAST(uint32_t, float, $0))";
  return StrCat(target, " = ", Substitute(form, value), ";");
}

std::string PackedObjects::UnboxedValue(TypeId type, const std::string& box) {
  if (type == kI64Type || type == kU64Type) return StrCat("rc_unbox_integer(", box, ")");
  if (type == kF64Type) return StrCat("RC_BITCAST(double, uint64_t, rc_unbox_integer(", box, "))");
  if (unit_.layouts.BoxesOnHeap(type)) return unit_.Field(box, type, 8);
  if (type == kF32Type)
    return StrCat("RC_BITCAST(float, uint32_t, (uint32_t)RC_NUMBER(", box, "))");
  return module_.IsReference(type) ? box : StrCat("(", unit_.Type(type), ")RC_NUMBER(", box, ")");
}

std::string PackedObjects::ClosureEntry(TypeId type, FuncId code, size_t num_captured) {
  const std::string name = StrCat("enter", num_captured, "_", unit_.Name(code));
  if (!unit_.IsNew(name)) return name;
  const Function& fn = module_[code];
  const TypeList captured = fn.TypesOf(absl::MakeConstSpan(fn.params()).first(num_captured));
  const CellLayout layout = unit_.layouts.OfClosure(captured);
  std::string body, retains;
  for (size_t i = 0; i < captured.size(); ++i) {
    StrAppend(&body, "  ", unit_.Type(captured[i]), " c", i, " = ",
              unit_.Field("self", captured[i], layout.offsets[i]), ";\n");
    if (module_.IsReference(captured[i]))
      StrAppend(&retains, Retain(captured[i], StrCat("c", i)), " ");
  }
  if (!captured.empty())
    StrAppend(&body, "  if (self->count == 1) rc_free(self, ", layout.size, "); else { ", retains,
              "rc_unshare(self); }\n");
  const TypeList& rest = module_[type].params;
  const std::string call =
      StrCat(unit_.Name(code), "(", Unit::Args(num_captured, "c"),
             captured.empty() || rest.empty() ? "" : ", ", Unit::Args(rest.size()), ")");
  const bool settles = unit_.TailsOf(code) == Unit::Tails::kBounces && !unit_.ApplyBounces(type);
  unit_.Define({unit_.Results(module_[type].results), name, unit_.Params(rest, "rc_obj self")},
               StrCat(body, "  ", unit_.Forward(call, module_[type].results, settles), "\n"),
               {.beside = unit_.Name(code)});
  return name;
}

std::string PackedObjects::PartialFunction(FuncId code) {
  const std::string name = "partial_" + unit_.Name(code);
  if (!unit_.IsNew(name)) return name;
  // A partial application counts its arguments in 16 bits.
  if (module_[code].params().size() > UINT16_MAX) {
    refusal_.Update(module_.sources.Error(
        module_[code].location,
        StrCat(module_.Describe(code),
               " has more than 65,535 parameters, too many for a closure of type `any`")));
  }
  std::vector<std::string> args;
  while (args.size() < module_[code].params().size())
    args.push_back(StrCat("a[", args.size(), "]"));
  const bool settles =
      unit_.TailsOf(code) == Unit::Tails::kBounces && !unit_.ApplyBounces(kAnyType);
  unit_.Define({"rc_obj", "enter_" + name, "rc_obj* a"},
               StrCat("  ",
                      unit_.Forward(StrCat(unit_.Name(code), "(", absl::StrJoin(args, ", "), ")"),
                                    {kAnyType}, settles),
                      "\n"),
               {.beside = unit_.Name(code)});
  unit_.DefineVariable("const struct rc_function", name, "",
                       Substitute("{enter_$0, $1}", name, args.size()));
  return name;
}

std::string PackedObjects::NewClosure(TypeId type, FuncId code, const std::string& target,
                                      Operands captured, const std::string& storage) {
  const bool is_partial = type == kAnyType;
  const std::string entry =
      is_partial ? PartialFunction(code) : ClosureEntry(type, code, captured.size());
  if (captured.empty()) {
    const std::string name = "closure_" + entry;
    if (unit_.IsNew(name)) {
      unit_.DefineVariable(
          StaticType(is_partial
                         ? "uint16_t header[3], variety; const struct rc_function* function; "
                         : "uint64_t header; rc_code code; "),
          name, "", Substitute(is_partial ? "{{0}, RC_PARTIAL, &$0}" : "{0, (rc_code)$0}", entry));
    }
    return StrCat(target, " = (rc_obj)&", name, ";");
  }
  if (is_partial)
    return Substitute("$0 = rc_new_partial(&$1, $2, (rc_obj[]){$3});", target, entry,
                      captured.size(), absl::StrJoin(captured, ", "));
  const TypeList types =
      module_[code].TypesOf(absl::MakeConstSpan(module_[code].params()).first(captured.size()));
  const CellLayout layout = unit_.layouts.OfClosure(types);
  std::string text = storage.empty()
                         ? Substitute("$0 = rc_allocate($1); $0->count = 1; $0->shape = $2; ",
                                      target, layout.size, RecordShape(types, layout))
                         : Substitute("$0 = (rc_obj)$1; $0->count = 0; ", target, storage);
  StrAppend(&text, "RC_CODE(", target, ") = (rc_code)", entry, ";");
  for (size_t i = 0; i < captured.size(); ++i)
    StrAppend(&text, " ", unit_.Field(target, types[i], layout.offsets[i]), " = ", captured[i],
              ";");
  return text;
}

std::string PackedObjects::AppliedValue(TypeId type, Operands operands) {
  if (type == kAnyType)
    return Substitute("rc_apply($0, $1, (rc_obj[]){$2})", operands[0], operands.size() - 1,
                      absl::StrJoin(operands.subspan(1), ", "));
  return Substitute("(($0 (*)($1))RC_CODE($2))($3)", unit_.Results(module_[type].results),
                    unit_.Params(module_[type].params, "rc_obj"), operands[0],
                    absl::StrJoin(operands, ", "));
}

std::string PackedObjects::GlobalValue(GlobalId id) {
  const std::string name = StrCat("global", unit_.names.Of(id));
  if (unit_.IsNew(name)) {
    const Global& global = module_[id];
    unit_.DefineVariable(unit_.Type(global.type), name);
    unit_.DefineVariable("int", name + "_state");
    const bool bounces = unit_.TailsOf(global.initializer) == Unit::Tails::kBounces;
    unit_.Define(
        {"void", "force_" + name, "void"},
        // A constant may be needed while an exception is in flight.
        Substitute(
            unit_.raises ? "  if ($0_state++) $1\n  const rc_obj raised = rc_raised;\n  $2\n  if "
                           "(rc_raised != raised) rc_uncaught();\n  $0_state = 2;\n"
                         : "  if ($0_state++) $1\n  $2\n  $0_state = 2;\n",
            name, unit_.Trap(name, global.location, "a global depends on itself"),
            unit_.Settled(unit_.Name(global.initializer) + "()", {global.type}, bounces, name)),
        {Effort::kPlain, "RC_COLD "});
  }
  return Substitute("(RC_LIKELY($0_state == 2) ? (void)0 : force_$0(), $0)", name);
}

void PackedObjects::EmitKind() {
  StrAppend(&unit_.setting.entry_points,
            Substitute(R"(RC_DEFINE int64_t rc_kind(rc_obj o) {
  if (!RC_IS_CELL(o) || o == RC_NOTHING) return $0;
  switch (o->shape) {
    case RC_BUILT_IN: return RC_VARIETY(o) == RC_STRING ? $1 : RC_VARIETY(o) == RC_BOX && o->count > 0 ? $0 : $2;
)",
                       int{kOtherKind}, int{kStringKind}, int{kFunctionKind}));
  for (TypeId type : module_.types()) {
    if (!module_.Is(type, TypeKind::kOpaque)) continue;
    StrAppend(&unit_.setting.entry_points, "    case ", OpaqueShape(type), ": return ",
              kFirstOpaqueKind + module_[type].opaque().index, ";\n");
  }
  StrAppend(&unit_.setting.entry_points, "    default: return ", int{kOtherKind}, ";\n  }\n}\n");
}

std::string PackedObjects::Prelude() {
  const bool collects = !is_traced_.empty();
  return StrCat(
      "#define RC_PACKED 1\n", uses_handles_ ? "#define RC_HANDLES 1\n" : "",
      unit_.raises ? "#define RC_RAISES 1\n" : "", collects ? "#define RC_CYCLES 1\n" : "",
      RuntimeCommonHeader(), RuntimeObjectsHeader(), uses_handles_ ? RuntimeHandlesHeader() : "",
      collects ? RuntimeCyclesHeader() : "", unit_.uses_prelude ? RuntimePreludeHeader() : "",
      unit_.is_parallel ? RuntimeParallelHeader() : "",
      passes_arrays_ ? RuntimeArraysHeader() : "");
}

absl::Status PackedObjects::Finish() {
  if (!refusal_.ok()) return refusal_;
  RECLAIM_RETURN_IF_ERROR(ReserveSymbols());
  EmitExports();
  EmitMain();
  if (module_.target.checked) EmitKind();
  if (!is_traced_.empty()) EmitTracers();
  // Destroyers ask for those of their fields.
  for (size_t i = 0; i < wanted_destroyers_.size(); ++i) {
    const TypeId type = wanted_destroyers_[i];
    const std::string body = DestroyerBody(type);
    unit_.Define({"void", Destroyer(type), "rc_obj o, int depth"}, body);
  }
  if (num_shapes_ > kMaxShapes) return module_.sources.Error({}, kTooManyShapes);
  unit_.setting.before = StrCat(RuntimeProfileSource(), RuntimeCommonSource(),
                                RuntimeReservationSource(), RuntimeObjectsSource(),
                                RuntimeTextSource(), uses_handles_ ? RuntimeHandlesSource() : "",
                                is_traced_.empty() ? "" : RuntimeCyclesSource(),
                                unit_.uses_prelude ? RuntimePreludeSource() : "",
                                unit_.is_parallel ? RuntimeParallelSource() : "",
                                passes_arrays_ ? RuntimeArraysSource() : "", unit_.setting.before);
  StrAppend(&unit_.setting.entry_points, R"(
RC_DEFINE void rc_destroy(rc_obj o, int depth) {
  if (rc_send_home(o)) return;
  if (RC_UNLIKELY(depth > RC_MAX_DEPTH)) { rc_defer(rc_destroy, o); return; }
  __extension__({ switch (o->shape) {
    case RC_BUILT_IN: rc_destroy_built_in(o, depth); return;
)",
            shape_cases_, "  } });\n}\n");
  return absl::OkStatus();
}

}  // namespace reclaim::c

#include "absl/strings/substitute.h"
#include "reclaim/backends/c/packed_objects.h"

namespace reclaim::c {

using absl::StrAppend;
using absl::StrCat;
using absl::Substitute;

void PackedObjects::FindTracedTypes() {
  const auto is_watched = [&](TypeId type) {
    if (!module_.HasIdentity(type)) return unit_.layouts.IsWatched(type);
    return std::ranges::any_of(module_.DataOf(type).ctors,
                               [&](CtorId ctor) { return unit_.layouts.IsWatched(ctor); });
  };
  bool has_watched = false;
  for (TypeId type : module_.types()) has_watched |= is_watched(type);
  if (has_watched) is_traced_ = MayHold(module_, is_watched);
}

// A block needs no shape, so its header has room.
std::string PackedObjects::PlaceOfWatched(CtorId ctor, const std::string& object) const {
  return Substitute("RC_AT(rc_u32, $0, $1)", object,
                    ctor.valid() ? unit_.layouts.Of(ctor).offsets.back() : 4);
}

std::string PackedObjects::Watch(TypeId type, CtorId ctor, const std::string& object) {
  const std::string counted = Counted(type, object);
  return Substitute(" rc_watch($0, &$1, $2);", counted, PlaceOfWatched(ctor, counted),
                    Tracer(type));
}

std::string PackedObjects::Unwatch(CtorId ctor, const std::string& cell) {
  return unit_.layouts.IsWatched(ctor) ? StrCat("rc_unwatch(&", PlaceOfWatched(ctor, cell), "); ")
                                       : "";
}

std::string PackedObjects::Tracer(TypeId type) {
  if (is_traced_.empty() || !is_traced_[type.index] || module_[type].is_static ||
      module_.IsUniqueData(type) || module_.Is(type, TypeKind::kHole))
    return "";
  return type == kAnyType || module_.Is(type, TypeKind::kFunction)
             ? "rc_trace"
             : StrCat("trace", unit_.names.Of(type));
}

std::string PackedObjects::Reach(TypeId type, const std::string& value) {
  if (Tracer(type).empty()) return "";
  return Substitute("$0rc_reach($1, $2); ",
                    IfCell(type, value).empty() ? "" : StrCat("if (RC_IS_CELL(", value, ")) "),
                    Counted(type, value), Tracer(type));
}

std::string PackedObjects::Cut(TypeId type, const std::string& place) {
  if (!module_.IsReference(type)) return "";
  return Substitute("{ $0 old = $1; $1 = $2; $3 } ", unit_.Type(type), place, UndefinedValue(type),
                    Release(type, "old"));
}

std::string PackedObjects::TraceCell(CtorId id) {
  const Constructor& ctor = module_[id];
  std::string reach, cut;
  for (size_t i = 0; i < ctor.fields.size(); ++i) {
    const std::string field =
        unit_.Field("o", ctor.fields[i].type, unit_.layouts.Of(id).offsets[i]);
    reach += Reach(ctor.fields[i].type, field);
    if (unit_.layouts.IsWatched(id)) cut += Cut(ctor.fields[i].type, field);
  }
  return cut.empty() ? reach
                     : Substitute("if (rc_cutting) { $0$1 } else { $2} ", cut,
                                  Release(ctor.type, "o"), reach);
}

std::string PackedObjects::TracerBody(TypeId id) {
  const Type& type = module_[id];
  if (type.kind != TypeKind::kData) {
    const std::string each = "for (int64_t i = 0; i < RC_LENGTH(o); ++i)",
                      element = StrCat("((", unit_.Type(type.element), "*)RC_CONTENTS(o))[i]");
    const std::string cut =
        unit_.layouts.IsWatched(id)
            ? Substitute("  if (rc_cutting) { $0 $1$2 return; }\n", each,
                         Cut(type.element, element), Release(id, "((rc_ptr){o, 0})"))
            : "";
    return Substitute("$0  rc_scanned += RC_LENGTH(o);\n  $1 { $2}\n", cut, each,
                      Reach(type.element, element));
  }
  if (varieties_[id].cells == 1)
    return StrCat("  ", TraceCell(module_.DataOf(id).ctors[varieties_[id].cell_tag]), "\n");
  std::string body = "  switch (o->shape) {\n";
  for (CtorId ctor : module_.DataOf(id).ctors) {
    if (const std::string code = TraceCell(ctor); !code.empty())
      StrAppend(&body, "    case ", ShapeOf(ctor), ": ", code, "return;\n");
  }
  return body + "  }\n";
}

void PackedObjects::EmitTracers() {
  for (TypeId type : module_.types()) {
    if (const std::string name = Tracer(type); name.starts_with("trace"))
      unit_.Define({"void", name, "rc_obj o"}, TracerBody(type));
  }
  StrAppend(&unit_.setting.entry_points, R"(RC_DEFINE void rc_trace(rc_obj o) {
  if (!rc_is_ours(o)) return;
  __extension__({ switch (o->shape) {
    case RC_BUILT_IN: rc_trace_built_in(o); return;
)",
            trace_cases_, "  } });\n}\n");
}

}  // namespace reclaim::c

#ifndef RECLAIM_BACKENDS_C_PACKED_OBJECTS_H_
#define RECLAIM_BACKENDS_C_PACKED_OBJECTS_H_

#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "reclaim/analysis/internal/holdings.h"
#include "reclaim/backends/c/object_model.h"
namespace reclaim::c {

// The object model of Reclaim's own runtime (backends/runtime/objects.h): packed cells, typed
// closures, and one destroyer per type. Its entry points and calls into C are in c_interface.cc,
// and what the collector of cycles needs in tracers.cc.
class PackedObjects : public ObjectModel {
 public:
  explicit PackedObjects(Unit& unit);

  std::string Retain(TypeId type, const std::string& value) override;
  std::string Release(TypeId type, const std::string& value) override;
  std::string UndefinedValue(TypeId type) override;
  std::string StringValue(NameId text) override;
  std::string TagValue(TypeId type, CtorId ctor, const std::string& value) override;
  uint32_t TagOf(const Module& module, CtorId ctor) override;
  std::string HasConstructorValue(CtorId ctor, const std::string& value) override;
  std::string NewCell(CtorId ctor, const std::string& cell) override;
  void DefineCell(const std::string& name, CtorId ctor, Operands fields) override;
  std::string PinCell(CtorId ctor, const std::string& cell) override;
  std::string Retag(CtorId ctor, const std::string& cell) override;
  std::string FreeCell(CtorId ctor, const std::string& cell) override;
  std::string Watch(TypeId type, CtorId ctor, const std::string& object) override;
  std::string Unwatch(CtorId ctor, const std::string& cell) override;
  std::string Box(TypeId type, const std::string& target, const std::string& value) override;
  std::string UnboxedValue(TypeId type, const std::string& box) override;
  std::string NewClosure(TypeId type, FuncId code, const std::string& target, Operands captured,
                         const std::string& storage) override;
  std::string AppliedValue(TypeId type, Operands operands) override;
  std::string FreeBlock(TypeId pointer, const std::string& block) override;
  std::string ForeignBody(FuncId function) override;
  std::string GlobalValue(GlobalId global) override;
  absl::Span<const Inline> Inlines() const override;
  std::string Prelude() override;
  absl::Status Finish() override;

  // The declarations that C code needs to call the exports.
  std::string ExportsHeader();

 private:
  // How many constructors of a data type have cells, and one of each kind.
  struct Variety {
    uint32_t cells = 0, immediates = 0;
    uint32_t cell_tag = 0, immediate_tag = 0;
    // Only constructors with cells have shapes. To a `match`, they come after all the others.
    uint32_t first_shape = 0, first_cell_tag = 0;
  };

  // The object that has the count, and the test that must precede touching it.
  std::string Counted(TypeId type, const std::string& value) const;
  std::string IfCell(TypeId type, const std::string& value) const;
  // Gives up a reference, and is true if it was the last.
  std::string Drops(TypeId type, const std::string& value) const;
  std::string Destroyer(TypeId type);
  std::string ReleaseWithin(TypeId type, const std::string& value);
  std::string DestroyerBody(TypeId type);
  std::string DestroyCell(CtorId ctor);
  uint32_t ShapeOf(CtorId ctor) const;
  // A shape whose objects `destroy` ends, and `trace` traces; both see them as `o`.
  uint32_t Shape(const std::string& destroy, const std::string& trace = "");
  uint32_t OpaqueShape(TypeId type) { return Shape(Destroyer(type) + "(o, depth);"); }
  uint32_t RecordShape(absl::Span<const TypeId> fields, const CellLayout& layout);
  std::string ClosureEntry(TypeId type, FuncId code, size_t num_captured);
  std::string PartialFunction(FuncId code);
  // The name of a struct with these members, aligned as an object is.
  std::string StaticType(const std::string& members);
  void EmitKind();

  // In tracers.cc.
  void FindTracedTypes();
  // Where an object notes its place among those that are watched; of a block if `ctor` is none.
  std::string PlaceOfWatched(CtorId ctor, const std::string& object) const;
  std::string Tracer(TypeId type);
  std::string Reach(TypeId type, const std::string& value);
  std::string Cut(TypeId type, const std::string& place);
  std::string TraceCell(CtorId ctor);
  std::string TracerBody(TypeId type);
  void EmitTracers();

  // In c_interface.cc.
  std::string InterfaceType(TypeId type, bool as_view);
  std::string ExportSignature(FuncId function, std::string_view name);
  absl::Status ReserveSymbols();
  void EmitExports();
  void EmitMain();
  std::string ExportBody(FuncId id);

  // In c_arrays.cc.
  std::string ArrayToC(TypeId type, const std::string& array);
  std::string ArrayFromC(TypeId type, const std::string& array, bool copies);
  bool MayKeepArrays(FuncId exported);
  bool SignatureHoldsArrays(FuncId id) const;
  // By type, once it is asked for: whether a value may have an array inside it.
  std::vector<bool> holds_arrays_;
  bool others_may_keep_arrays_ = false, passes_arrays_ = false;

  Unit& unit_;
  const Module& module_;
  const DestructorHolders holders_;
  IdMap<TypeId, Variety> varieties_;
  // Among the constructors of its type that have cells.
  IdMap<CtorId, uint32_t> cell_number_;
  IdMap<TypeId, bool> has_destroyer_;
  std::vector<TypeId> wanted_destroyers_;
  // By type index, whether a value may lead to a watched object. Empty if none is watched.
  std::vector<bool> is_traced_;
  std::map<std::pair<std::string, std::string>, uint32_t> shapes_;
  std::string shape_cases_, trace_cases_;
  uint32_t num_shapes_ = 1;
  bool uses_handles_ = false;
  absl::Status refusal_;
};

}  // namespace reclaim::c

#endif  // RECLAIM_BACKENDS_C_PACKED_OBJECTS_H_

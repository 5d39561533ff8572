#ifndef RECLAIM_BACKENDS_C_UNIFORM_OBJECTS_H_
#define RECLAIM_BACKENDS_C_UNIFORM_OBJECTS_H_

#include <string>
#include <string_view>

#include "reclaim/backends/c/emit_c.h"
#include "reclaim/backends/c/object_model.h"
namespace reclaim::c {

// The object model for a target with fixed layouts. Every object is one word that the runtime knows
// how to release, and all goes through the functions that docs/runtime.md lists.
class UniformObjects : public ObjectModel {
 public:
  UniformObjects(Unit& unit, const CRuntime& runtime)
      : unit_(unit), module_(unit.module), runtime_(runtime) {}

  // What such a runtime has no notion of, if the module uses any.
  static absl::Status CheckSupported(const Module& module);

  std::string Retain(TypeId type, const std::string& value) override;
  std::string Release(TypeId type, const std::string& value) override;
  std::string UndefinedValue(TypeId type) override;
  std::string StringValue(NameId text) override;
  std::string TagValue(TypeId type, CtorId ctor, const std::string& value) override;
  std::string HasConstructorValue(CtorId ctor, const std::string& value) override;
  std::string NewCell(CtorId ctor, const std::string& cell) override;
  void DefineCell(const std::string& name, CtorId ctor, Operands fields) override;
  std::string PinCell(CtorId ctor, const std::string& cell) override;
  std::string Retag(CtorId ctor, const std::string& cell) override;
  std::string FreeCell(CtorId ctor, const std::string& cell) override;
  std::string Box(TypeId type, const std::string& target, const std::string& value) override;
  std::string UnboxedValue(TypeId type, const std::string& box) override;
  std::string NewClosure(TypeId type, FuncId code, const std::string& target, Operands captured,
                         const std::string& storage) override;
  std::string AppliedValue(TypeId type, Operands operands) override;
  std::string FreeBlock(TypeId /*pointer*/, const std::string& /*block*/) override { return ""; }
  std::string ForeignBody(FuncId function) override;
  std::string GlobalValue(GlobalId global) override;
  absl::Span<const Inline> Inlines() const override;
  std::string Prelude() override;
  absl::Status Finish() override;

 private:
  // "tag, number of references, size"
  std::string Layout(CtorId ctor) const;
  // Statements that return what `function` gives for `args`, once any bounces are over.
  std::string CallFromOutside(FuncId function, const std::string& args);

  Unit& unit_;
  const Module& module_;
  const CRuntime& runtime_;
};

}  // namespace reclaim::c

#endif  // RECLAIM_BACKENDS_C_UNIFORM_OBJECTS_H_

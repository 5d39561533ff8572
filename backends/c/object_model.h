#ifndef RECLAIM_BACKENDS_C_OBJECT_MODEL_H_
#define RECLAIM_BACKENDS_C_OBJECT_MODEL_H_

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/types/span.h"
#include "reclaim/backends/c/unit.h"
namespace reclaim::c {

// All that the emitter knows of a runtime. Arguments are C expressions without effects. Methods
// return statements, except those named after what they give.
class ObjectModel {
 public:
  using Operands = absl::Span<const std::string>;

  virtual ~ObjectModel() = default;

  virtual std::string Retain(TypeId type, const std::string& value) = 0;
  virtual std::string Release(TypeId type, const std::string& value) = 0;
  virtual std::string UndefinedValue(TypeId type) = 0;
  virtual std::string StringValue(NameId text) = 0;

  // The tag of a value of `type`, which is that of `ctor` or `any`.
  virtual std::string TagValue(TypeId type, CtorId ctor, const std::string& value) = 0;
  // What that gives for one constructor.
  virtual uint32_t TagOf(const Module& module, CtorId ctor) { return module[ctor].tag; }
  // Whether an `any` can be read as `ctor`, whatever it is.
  virtual std::string HasConstructorValue(CtorId ctor, const std::string& value) = 0;
  // Sets `cell` to a new cell, with its header filled in.
  virtual std::string NewCell(CtorId ctor, const std::string& cell) = 0;
  // Makes `name` a cell that never dies, with constants for fields.
  virtual void DefineCell(const std::string& name, CtorId ctor, Operands fields) = 0;
  // Fills in the header of a cell that is not on the heap.
  virtual std::string PinCell(CtorId ctor, const std::string& cell) = 0;
  // Turns a unique cell into one of another constructor of the same size.
  virtual std::string Retag(CtorId ctor, const std::string& cell) = 0;
  virtual std::string FreeCell(CtorId ctor, const std::string& cell) = 0;

  // After a write that may close a cycle at a block of `type`, or at a cell of `ctor`.
  virtual std::string Watch(TypeId /*type*/, CtorId /*ctor*/, const std::string& /*object*/) {
    return "";
  }
  // Before a cell is given up, or kept for reuse.
  virtual std::string Unwatch(CtorId /*ctor*/, const std::string& /*cell*/) { return ""; }

  virtual std::string Box(TypeId type, const std::string& target, const std::string& value) = 0;
  virtual std::string UnboxedValue(TypeId type, const std::string& box) = 0;

  // `storage`, if given, is the frame memory to build it in.
  virtual std::string NewClosure(TypeId type, FuncId code, const std::string& target,
                                 Operands captured, const std::string& storage) = 0;
  // The closure is the first operand. The call consumes all, and may bounce.
  virtual std::string AppliedValue(TypeId type, Operands operands) = 0;
  // Ends a block that has no count.
  virtual std::string FreeBlock(TypeId pointer, const std::string& block) = 0;

  // The body of the function that stands for a foreign one, with parameters a0, a1...
  virtual std::string ForeignBody(FuncId function) = 0;
  // Evaluates the global first, if nothing has yet.
  virtual std::string GlobalValue(GlobalId global) = 0;

  // A function of the runtime that compact code calls rather than inlines. Its parameters are a0,
  // a1...
  struct Inline {
    std::string_view result, name, params;
  };
  virtual absl::Span<const Inline> Inlines() const = 0;

  // The runtime's declarations, and the rest of it, with the program's entry points.
  virtual std::string Prelude() = 0;
  virtual absl::Status Finish() = 0;
};

}  // namespace reclaim::c

#endif  // RECLAIM_BACKENDS_C_OBJECT_MODEL_H_

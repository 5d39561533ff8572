#ifndef RECLAIM_ANALYSIS_OBJECT_FLOWS_H_
#define RECLAIM_ANALYSIS_OBJECT_FLOWS_H_

#include <cstdint>
#include <vector>

#include "reclaim/analysis/function_analyses.h"
#include "reclaim/analysis/value_flow.h"
#include "reclaim/base/scoped_table.h"
#include "reclaim/ir/module.h"

namespace reclaim {

// Some of the ways to build a value: constructors of a data type, as a mask of their tags, or the
// box of a scalar type, as the mask 1.
struct Forms {
  using Mask = uint32_t;

  // The mask has so many bits.
  static constexpr size_t kMaxConstructors = 32;
  // More would travel through the stack, which is no cheaper than a cell.
  static constexpr size_t kMaxFields = 8;
  static constexpr Mask kAll = ~Mask{0};

  TypeId type;
  Mask mask = 0;

  // Taken as what a value may be. About another type it says nothing.
  Mask Within(TypeId other) const { return type == other ? mask : kAll; }
  friend auto operator<=>(const Forms&, const Forms&) = default;
};

// The form that `inst` builds or reads, if it is a box or a constructor of a small type.
Forms FormOf(const Module& module, const Function& function, const Inst& inst);

// What tests and reads have shown about each value, along a walk of the dominator tree.
class KnownForms {
 public:
  KnownForms(const Module& module, const Function& function, FunctionAnalyses& analyses);

  // In preorder, and then with each instruction of the block in turn.
  void Enter(BlockId block);
  void Pass(const Inst& inst);

  Forms Of(ValueId value) const {
    return value.index < known_.size() ? known_[value.index] : Forms();
  }
  Forms OnEdge(const Inst& terminator, size_t slot, ValueId value) const;

 private:
  Forms OfEdge(const Inst& match, size_t slot) const;

  const Module& module_;
  const Function& function_;
  ScopedTable<Forms> known_;
  IdMap<BlockId, std::pair<ValueId, Forms>> learned_;
};

// One use of a value that may be an object of a small type.
struct ObjectUse {
  enum class Kind : uint8_t {
    kWhole,     // It needs the object itself.
    kApart,     // It only looks inside, expecting `known.type`.
    kJump,      // To block parameter `target`.
    kReturn,    // As result `target`.
    kArgument,  // To parameter `target` of `callee`.
  };
  Kind kind;
  ValueId value;
  // What the value may be at this use.
  Forms known;
  uint32_t target = 0;
  FuncId callee;
  // The node of `target`.
  uint32_t to = kNoNode;
};

// The flow of all values that may be objects of a small type.
ValueFlow FollowSmallObjects(const Module& module);

// The moves of a function's operands in that flow, each with what is known at that point.
//
// Needs: no unreachable blocks.
// Costs: near linear.
std::vector<ObjectUse> FindObjectUses(const ValueFlow& flow, FuncId id);

}  // namespace reclaim

#endif  // RECLAIM_ANALYSIS_OBJECT_FLOWS_H_

#ifndef RECLAIM_IR_CLONE_H_
#define RECLAIM_IR_CLONE_H_

#include <string_view>

#include "reclaim/ir/module.h"

namespace reclaim {

// Copies code into a function, from another or from itself, and gives each definition a new value.
// A value that was not copied stands for itself.
class Cloner {
 public:
  Cloner(const Function& source, Function& destination)
      : source_(source), destination_(destination) {}

  // The latest copy.
  ValueId operator()(ValueId value) const {
    return copies_.covers(value) && copies_[value].valid() ? copies_[value] : value;
  }
  void CopyParams(BlockId from, BlockId to);
  // Appends `inst` to `to`. Its edges keep their targets.
  InstId Copy(Inst inst, BlockId to);

 private:
  const Function& source_;
  Function& destination_;
  IdMap<ValueId, ValueId> copies_;
};

// An internal copy of a function, with the same ids inside, and `suffix` after its name. It is not
// yet in the module.
Function CloneFunction(Module& module, FuncId original, std::string_view suffix);

}  // namespace reclaim

#endif  // RECLAIM_IR_CLONE_H_

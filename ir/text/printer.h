#ifndef RECLAIM_IR_TEXT_PRINTER_H_
#define RECLAIM_IR_TEXT_PRINTER_H_

#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "reclaim/ir/module.h"

namespace reclaim {

// The version that the text form begins with.
inline constexpr int kFormatVersion = 1;

// The plain text form of a module. Parsing and printing it again gives the same text. The module
// need not pass the verifier, but its ids must exist.
std::string Print(const Module& module);

// Calls `visit` with the name and the text that `Print` gives each function that is `wanted`.
void PrintFunctions(
    const Module& module, absl::FunctionRef<bool(FuncId)> wanted,
    absl::FunctionRef<void(FuncId, const std::string& name, const std::string& text)> visit);

// The distinct names, sigils included, that `Print` gives the blocks and values of a function.
class LocalNames {
 public:
  LocalNames(const Module& module, const Function& function);

  const std::string& operator[](BlockId block) const { return blocks_[block]; }
  const std::string& operator[](ValueId value) const { return values_[value]; }
  // The blocks in the order they are printed: reverse postorder, then the unreachable ones.
  const std::vector<BlockId>& order() const { return order_; }

 private:
  std::vector<BlockId> order_;
  IdMap<BlockId, std::string> blocks_;
  IdMap<ValueId, std::string> values_;
};

// The distinct names, without a sigil, that `Print` gives the functions.
IdMap<FuncId, std::string> FunctionNames(const Module& module);

}  // namespace reclaim

#endif  // RECLAIM_IR_TEXT_PRINTER_H_

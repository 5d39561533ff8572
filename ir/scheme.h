#ifndef RECLAIM_IR_SCHEME_H_
#define RECLAIM_IR_SCHEME_H_

#include <optional>
#include <string>
#include <vector>

#include "reclaim/base/digraph.h"
#include "reclaim/ir/module.h"

namespace reclaim {

// What a foreign function does with values of type `any`, written like a polymorphic type
// (docs/language.md has the meaning):
//
//   [A], #, A -> [A]          sets an element
//   (_ -> a) -> <a>           makes a thunk
struct Scheme {
  enum class Kind : uint8_t {
    kUnknown,    // _
    kNumber,     // #
    kLeaf,       // $
    kVariable,   // a letter
    kArray,      // [t]
    kContainer,  // <t, ...>
    kFunction,   // (t -> t)
  };
  // The variable for whose scalar types the function has versions.
  static constexpr char kDense = 'A';

  struct Term {
    Kind kind;
    char letter = 0;
    // The term that it stands in, or kNoNode; and which of that one's it is. At the top, the
    // results are counted after the parameters.
    uint32_t parent = kNoNode, position = 0;
  };

  // Each before those inside it.
  std::vector<Term> terms;
};

// Nothing, unless `function` is foreign and has a scheme that fits its signature.
std::optional<Scheme> SchemeOf(const Module& module, const Function& function);

// The C name of the version of `function` in which the dense variable is `scalar`.
std::string DenseName(const Module& module, const Function& function, TypeId scalar);

}  // namespace reclaim

#endif  // RECLAIM_IR_SCHEME_H_

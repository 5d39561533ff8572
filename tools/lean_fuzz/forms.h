#ifndef RECLAIM_TOOLS_LEAN_FUZZ_FORMS_H_
#define RECLAIM_TOOLS_LEAN_FUZZ_FORMS_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/types/span.h"

namespace reclaim::lean_fuzz {

// One way to write a term. Its text is Lean, whose type needs no context to be inferred, with:
//
//   $A             a type, as in types.h; drawn at random if neither pattern binds it
//   $v             the subject
//   $x             a fresh name, for any other small letter
//   `Nat`          a hole for a term of that type
//   `Nat;$x:Int`   the same, with $x in scope
//   `*Nat`         a hole that a loop runs, some kTurns times
//   `~Nat`         the body of a closure that may be stored. It sees no other closure, since
//                  closures that each call the last twice would take exponential time
//   `#small`       one of the words of that name
struct Form {
  // What the summary counts it as.
  std::string_view feature;
  // The pattern of its type.
  std::string result;
  std::string text;
  // If not empty, it needs a variable in scope that matches this pattern.
  std::string subject;
  // About how many steps it takes, its holes aside.
  int64_t cost = 1;
  // Whether it may end a term, though it has holes. Each type that is no value needs such a form.
  bool wraps = false;

  bool IsLeaf() const;
};

inline constexpr int kTurns = 12;

// The forms that need no declaration other than those of Support.lean.
std::vector<Form> BuiltInForms();

// The forms that every monad has. `monad` may be a pattern.
std::vector<Form> MonadForms(std::string_view monad);

struct Words {
  std::string_view name, feature;
  // Separated by `|`.
  std::string_view choices;
};

absl::Span<const Words> AllWords();

}  // namespace reclaim::lean_fuzz

#endif  // RECLAIM_TOOLS_LEAN_FUZZ_FORMS_H_

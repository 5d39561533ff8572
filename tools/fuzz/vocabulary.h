#ifndef RECLAIM_TOOLS_FUZZ_VOCABULARY_H_
#define RECLAIM_TOOLS_FUZZ_VOCABULARY_H_

#include <cstdint>
#include <string_view>

#include "absl/types/span.h"
namespace reclaim::fuzz {

// The kinds of value that generated programs use. Several share a type, and differ in what is
// promised of them.
enum Kind : char {
  kInt = 'i',
  kSmall = 'w',
  kByte = 'u',
  kBool = 'b',
  kFloat = 'd',
  kText = 's',
  kColor = 'c',
  kList = 'l',
  kTree = 't',
  kOption = 'o',
  kPair = 'r',
  kBuffer = 'p',  // Points at four or more numbers.
  kCell = 'q',    // Points at one or more.
  kLists = 'm',   // Points at two lists.
  kHolder = 'h',
  kRow = 'a',     // Four numbers.
  kVector = 'v',  // Any number of them.
  kGrid = 'g',    // Four rows of four.
  kTexts = 'n',   // Two strings.
  kSheet = 'e',
  kAnyInt = 'x',
  kAnyList = 'y',
  kOutcome = 'j',  // Small types inside each other.
  kAnyCell = 'z',  // A `Wrap` that was built as `any`.
  kHandle = 'k',   // Of C's, with a destructor.
  kHandles = 'f',  // A list of them.
  kDots = 'D',     // Four records of scalars.
                   // From here on they may hold code.
  kIntFn = 'F',
  kAccount = 'M',  // With mutable fields.
  kKnot = 'N',     // It may be on a cycle.
  kGeneric = 'Q',  // A mutable `any`, which holds a number.
  kWrapped = 'W',
  kListFn = 'G',
  kLazy = 'Z',
  kGuard = 'K',      // A number between two handles.
  kHandleRow = 'R',  // Two or more.
  kHandleCell = 'P',
  kAnyHandle = 'X',
  kAnyFn1 = 'A',
  kAnyFn2 = 'B',  // They take one or two kAnyInt, and give one.
};

struct KindInfo {
  Kind kind;
  std::string_view type;
  // How often it is chosen.
  int weight;
  // An expression that prints something of `$0`.
  std::string_view show;
  // Ways to make one, separated by `|`; the first needs no other value. `$k` is an expression of
  // kind k, `#n` a number below n, `!k` an expression inside a lambda, and `@k` one that can also
  // see an i64 `it`.
  std::string_view forms;
};

absl::Span<const KindInfo> Kinds();
const KindInfo& InfoOf(Kind kind);
// Statements, in the same notation.
std::string_view StatementForms();
// The declarations that the forms use.
std::string_view Prelude();
// What only some programs use. A kind or a form is theirs if it has a word with the prefix.
struct Feature {
  std::string_view prefix, prelude;
  bool IsUsedBy(std::string_view form) const;
};
Feature ForeignCalls();
Feature Exceptions();
// Never with foreign calls, since the destructors of a cycle run at no promised moment.
Feature Cycles();

}  // namespace reclaim::fuzz

#endif  // RECLAIM_TOOLS_FUZZ_VOCABULARY_H_

#ifndef RECLAIM_TOOLS_LEAN_FUZZ_TYPES_H_
#define RECLAIM_TOOLS_LEAN_FUZZ_TYPES_H_

#include <map>
#include <random>
#include <string>
#include <string_view>
#include <vector>

namespace reclaim::lean_fuzz {

// A type is its Lean text, in one spelling: a name, or else in parentheses, as `(Array (Nat →
// S1))`. A pattern is such a text with variables, whose letter says what they stand for:
//
//   $T $Z     anything                 $W $X  a machine integer
//   $A $B $C  a value                  $U     an unsigned one
//   $P $Q     a value without closures $I     a signed one
//   $K        a scalar                 $F     a float
//
// A value has instances of `Digest` and `Sample`. Actions and references have none.

using Bindings = std::map<char, std::string>;

// Replaces each `$x` that is bound.
std::string Substitute(std::string_view text, const Bindings& bindings);

// The standard's distributions differ between libraries, and a seed must not.
class Random {
 public:
  explicit Random(uint64_t seed) : engine_(seed) {}

  int Below(size_t limit) { return static_cast<int>(engine_() % limit); }
  int Between(int least, int most) { return least + Below(most - least + 1); }
  bool Percent(int chance) { return Below(100) < chance; }
  template <typename Items>
  const auto& Among(const Items& items) {
    return items[Below(std::size(items))];
  }

 private:
  std::mt19937_64 engine_;
};

// The few types that one program favours, so that what one term makes another can use.
class TypePool {
 public:
  explicit TypePool(Random& random);

  // Adds the pattern, with types drawn for its variables.
  void Favour(std::string_view pattern);
  // Adds one of Lean's own containers, of types that are here already.
  void FavourContainer();
  void AddContainer(std::string_view pattern) { containers_.push_back(pattern); }
  // Tells of a declared type that has a closure inside.
  void MarkHoldsClosure(std::string name) { closure_marks_.push_back(std::move(name)); }
  bool HoldsClosure(std::string_view type) const;

  bool Admits(char variable, std::string_view type) const;
  std::string Draw(char variable);
  // On success, `bindings` has the pattern's variables too.
  bool Match(std::string_view pattern, std::string_view type, Bindings& bindings) const;

 private:
  Random& random_;
  std::vector<std::string_view> containers_;
  std::vector<std::string> favoured_;
  std::vector<std::string> closure_marks_ = {"→"};
};

bool IsValue(std::string_view type);
// The types that a constructor stores unboxed, other than enumerations.
const std::vector<std::string>& ScalarTypes();

}  // namespace reclaim::lean_fuzz

#endif  // RECLAIM_TOOLS_LEAN_FUZZ_TYPES_H_

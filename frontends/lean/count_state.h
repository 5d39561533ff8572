#ifndef RECLAIM_FRONTENDS_LEAN_COUNT_STATE_H_
#define RECLAIM_FRONTENDS_LEAN_COUNT_STATE_H_

#include <map>
#include <optional>
#include <string>

#include "absl/functional/function_ref.h"
#include "reclaim/frontends/lean/export_format.h"

namespace reclaim::lean {

// The references that one path through a declaration holds. Counts belong to objects, for which
// several variables may stand. A variable that stands for none is a scalar, and anything may be
// done to it. The first wrong step is kept as the fault.
class CountState {
 public:
  const std::string& fault() const { return fault_; }
  std::optional<bool> Flag(Var var) const;

  void DefineOwned(Var var) { objects_[names_[var] = var] = {.count = 1}; }
  // A constant or a borrowed parameter.
  void DefineEternal(Var var) { objects_[names_[var] = var] = {.eternal = true}; }
  // It lives as long as both `array` and `other` do.
  void DefineElement(Var var, Var array, Var other);
  // `var` may be 0, if the field is no object.
  void Project(Var parent, uint32_t offset, Var var);
  void Alias(Var var, Var same);

  // Needs the object alive. `Look` accepts a shell too; any other use completes one.
  void Look(Var var);
  void Use(Var var);
  void Retain(Var var, uint32_t times);
  void Consume(Var var);
  void RequireNothingOwned();

  void AssumeScalar(Var var);
  void AssumeShared(Var var, Var flag);
  // Makes the object a *shell*, whose fields are owned by the path. False if it cannot be unique.
  bool AssumeUnique(Var var, Var flag);
  void Fill(Var shell, uint32_t offset, Var value);
  void FreeShell(Var var);

  // Forgets what cannot matter any more, so that equal states compare equal.
  void KeepOnly(absl::FunctionRef<bool(Var)> is_used_later);

  friend auto operator<=>(const CountState&, const CountState&) = default;

 private:
  static constexpr uint32_t kNoField = ~uint32_t{0};

  // Named after the first variable that stood for it.
  struct Object {
    uint32_t count = 0;
    bool eternal = false;
    bool is_scalar = false;
    bool is_shell = false;
    // What keeps it alive without a count, and which field of the first it is.
    Var parent = 0, other_parent = 0;
    uint32_t offset = kNoField;
    friend auto operator<=>(const Object&, const Object&) = default;
  };

  // 0 for a scalar.
  Var Named(Var var) const;
  Var FieldOf(Var parent, uint32_t offset) const;
  bool IsAlive(Var object) const;
  void Complete(Var shell);
  void Fail(Var var, std::string_view complaint);

  std::map<Var, Var> names_;
  std::map<Var, Object> objects_;
  std::map<Var, bool> flags_;
  std::string fault_;
};

}  // namespace reclaim::lean

#endif  // RECLAIM_FRONTENDS_LEAN_COUNT_STATE_H_

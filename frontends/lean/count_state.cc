#include "reclaim/frontends/lean/count_state.h"

#include <set>
#include <vector>

#include "absl/strings/str_cat.h"

namespace reclaim::lean {

void CountState::Fail(Var var, std::string_view complaint) {
  if (fault_.empty()) fault_ = absl::StrCat("x_", var - 1, " ", complaint);
}

std::optional<bool> CountState::Flag(Var var) const {
  const auto found = flags_.find(var);
  return found == flags_.end() ? std::nullopt : std::optional(found->second);
}

Var CountState::Named(Var var) const {
  const auto found = names_.find(var);
  return found == names_.end() || objects_.at(found->second).is_scalar ? 0 : found->second;
}

Var CountState::FieldOf(Var parent, uint32_t offset) const {
  for (const auto& [name, object] : objects_) {
    if (object.parent == parent && object.offset == offset) return name;
  }
  return 0;
}

bool CountState::IsAlive(Var object) const {
  for (std::vector<Var> needed = {object}; !needed.empty();) {
    const Object& next = objects_.at(needed.back());
    needed.pop_back();
    if (next.count > 0 || next.eternal || next.is_scalar) continue;
    if (next.parent == 0 || objects_.at(next.parent).is_shell) return false;
    needed.push_back(next.parent);
    if (next.other_parent != 0) needed.push_back(next.other_parent);
  }
  return true;
}

void CountState::DefineElement(Var var, Var array, Var other) {
  const Object element{
      .eternal = Named(array) == 0, .parent = Named(array), .other_parent = Named(other)};
  objects_[names_[var] = var] = element;
}

void CountState::Project(Var parent, uint32_t offset, Var var) {
  Look(parent);
  const Var whole = Named(parent);
  if (var == 0 && (whole == 0 || !objects_[whole].is_shell)) return;
  // Only a path that cannot be taken reads a field of a scalar.
  if (whole == 0) return;
  if (const Var same = FieldOf(whole, offset); same != 0) {
    if (var != 0) names_[var] = same;
  } else if (var != 0) {
    objects_[names_[var] = var] = {
        .count = objects_[whole].is_shell ? 1U : 0U, .parent = whole, .offset = offset};
  }
}

void CountState::Alias(Var var, Var same) {
  if (Named(same) != 0) names_[var] = Named(same);
  if (const std::optional<bool> flag = Flag(same)) flags_[var] = *flag;
}

void CountState::Look(Var var) {
  if (Named(var) != 0 && !IsAlive(Named(var)))
    Fail(var, "is used after its last reference was given up");
}

// A field that was not set takes back its old value.
void CountState::Complete(Var shell) {
  if (!std::exchange(objects_[shell].is_shell, false)) return;
  for (auto& [name, field] : objects_) {
    if (field.parent != shell || field.offset == kNoField || field.is_scalar) continue;
    if (field.count == 0) return Fail(name, "stays in a reused cell, but was given up");
    --field.count;
  }
}

void CountState::Use(Var var) {
  Look(var);
  if (Named(var) != 0) Complete(Named(var));
}

void CountState::Retain(Var var, uint32_t times) {
  Use(var);
  if (Named(var) != 0) objects_[Named(var)].count += times;
}

void CountState::Consume(Var var) {
  if (Named(var) == 0) return;
  Complete(Named(var));
  uint32_t& count = objects_[Named(var)].count;
  if (count == 0) return Fail(var, "is given up without being owned");
  --count;
}

void CountState::RequireNothingOwned() {
  for (const auto& [name, object] : objects_) {
    if (object.count > 0) return Fail(name, "leaks");
  }
}

void CountState::AssumeScalar(Var var) {
  if (Named(var) == 0) return;
  Object& object = objects_[Named(var)];
  object.is_scalar = true;
  object.count = 0;
}

void CountState::AssumeShared(Var var, Var flag) {
  Use(var);
  if (Named(var) != 0 && objects_[Named(var)].count == 0)
    Fail(var, "is tested for reuse without being owned");
  flags_[flag] = true;
}

bool CountState::AssumeUnique(Var var, Var flag) {
  Use(var);
  const Var shell = Named(var);
  if (shell == 0 || objects_[shell].count != 1 || objects_[shell].eternal) return false;
  // Its parent holds a reference too.
  if (const Var parent = objects_[shell].parent; parent != 0 &&
                                                 objects_[shell].offset != kNoField &&
                                                 !objects_[parent].is_shell && IsAlive(parent))
    return false;
  objects_[shell].is_shell = true;
  for (auto& [name, field] : objects_)
    field.count += field.parent == shell && field.offset != kNoField && !field.is_scalar ? 1 : 0;
  flags_[flag] = false;
  return true;
}

void CountState::Fill(Var shell, uint32_t offset, Var value) {
  if (Named(shell) == 0 || !objects_[Named(shell)].is_shell)
    return Fail(shell, "is written to, but may be shared");
  Consume(value);
  if (const Var old = FieldOf(Named(shell), offset); old != 0) {
    objects_[old].parent = 0;
    objects_[old].offset = kNoField;
  }
}

void CountState::FreeShell(Var var) {
  const Var shell = Named(var);
  if (shell == 0) return;
  if (!objects_[shell].is_shell || objects_[shell].count != 1)
    return Fail(var, "is freed, but is no empty cell");
  objects_[shell] = {};
}

void CountState::KeepOnly(absl::FunctionRef<bool(Var)> is_used_later) {
  std::erase_if(flags_, [&](const auto& flag) { return !is_used_later(flag.first); });
  std::erase_if(names_, [&](const auto& name) {
    return !is_used_later(name.first) || objects_[name.second].is_scalar;
  });
  std::vector<Var> work;
  for (auto& [name, object] : objects_) {
    if (object.parent != 0 &&
        (!IsAlive(object.parent) || (object.other_parent != 0 && !IsAlive(object.other_parent)))) {
      object.parent = object.other_parent = 0;
      object.offset = kNoField;
    }
    if (object.count > 0 || (object.parent != 0 && objects_[object.parent].is_shell))
      work.push_back(name);
  }
  for (const auto& [var, name] : names_) work.push_back(name);
  std::set<Var> kept;
  while (!work.empty()) {
    const Var name = work.back();
    work.pop_back();
    if (name != 0 && kept.insert(name).second)
      work.insert(work.end(), {objects_[name].parent, objects_[name].other_parent});
  }
  // A field that is known to be a scalar may be read again, and needs no count to stay in its cell.
  std::erase_if(objects_, [&](const auto& entry) {
    const auto& [name, object] = entry;
    return !kept.contains(name) &&
           !(object.is_scalar && object.offset != kNoField && kept.contains(object.parent));
  });
}

}  // namespace reclaim::lean

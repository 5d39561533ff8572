#include "reclaim/backends/c/stable_names.h"

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "reclaim/backends/c/c_text.h"

namespace reclaim::c {

StableNames::StableNames(const Module& module)
    : functions_(module.num_functions()),
      types_(module.num_types()),
      globals_(module.num_globals()) {
  absl::flat_hash_map<std::string, size_t> namesakes;
  for (FuncId id : module.functions()) {
    const std::string_view whole = module[module[id].name];
    std::string name;
    for (const char c : whole.substr(0, 60)) name += absl::ascii_isalnum(c) ? c : '_';
    if (whole.size() > 60) absl::StrAppend(&name, "_", StableHash(whole));
    functions_[id] = absl::StrCat("f", namesakes[name]++, "_", name);
  }
  for (TypeId id : module.types()) {
    const Type& type = module[id];
    std::string key = absl::StrCat(static_cast<int>(type.kind), type.is_static ? "s" : " ");
    if (type.kind == TypeKind::kData) key += module[module[type.data()].name];
    if (type.kind == TypeKind::kOpaque) key += module[module[type.opaque()].name];
    if (type.kind == TypeKind::kArray) absl::StrAppend(&key, type.rank(), " ");
    if (type.element.valid()) absl::StrAppend(&key, types_[type.element]);
    for (TypeId param : type.params) absl::StrAppend(&key, ",", types_[param]);
    for (TypeId result : type.results) absl::StrAppend(&key, ">", types_[result]);
    types_[id] = NewNumber(key);
  }
  for (GlobalId id : module.globals()) globals_[id] = NewNumber(module[module[id].name]);
}

uint32_t StableNames::NewNumber(std::string_view key) {
  const uint32_t hash = StableHash(key);
  for (;;) {
    const uint32_t number = StableHash(absl::StrCat(hash, " ", tries_[hash]++)) % 100'000'000;
    if (taken_.insert(number).second) return number;
  }
}

std::string StableNames::For(std::string_view prefix, std::string_view key) {
  const auto [entry, is_new] = by_key_.try_emplace(absl::StrCat(prefix, " ", key));
  if (is_new) entry->second = NewNumber(entry->first);
  return absl::StrCat(prefix, entry->second);
}

}  // namespace reclaim::c

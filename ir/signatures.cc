#include "reclaim/ir/signatures.h"

#include <string_view>

#include "absl/strings/str_cat.h"
#include "reclaim/base/text.h"
#include "reclaim/ir/typing.h"

namespace reclaim {

namespace {

// C sees a pointer as the bare address of scalars, which it can use but not keep.
bool CanCrossToC(const Module& module, TypeId type, bool lent_to_c) {
  if (module.Is(type, TypeKind::kPointer)) return lent_to_c && IsScalar(module[type].element);
  return module.Is(type, TypeKind::kArray) ? IsScalar(module[type].element)
                                           : IsStorable(module, type);
}

// C neither counts nor frees an array, so it can only be lent one, or update one for its caller.
std::string ArrayError(const Module& module, const Function& fn) {
  int updated = 0;
  for (ValueId param : fn.params()) {
    const Convention& how = fn[param].convention;
    if (!module.Is(fn.TypeOf(param), TypeKind::kArray) || (how.borrowed && !how.retained)) continue;
    if (!how.updated)
      return fn.is_foreign() ? "C takes an array as `borrowed` or `updated`"
                             : "an export takes an array as `borrowed`";
    if (++updated > 1 || fn.ResultTypes() != TypeList{fn.TypeOf(param)})
      return "an `updated` array is the result of its function";
  }
  const bool lends = !fn.results.empty() && module.Is(fn.results[0].type, TypeKind::kArray) &&
                     fn.results[0].borrowed_from >= 0;
  return lends ? "an array from C is copied, and not borrowed" : "";
}

}  // namespace

bool TakesAllArguments(const Module& module) {
  const Function& main = module[module.main];
  if (main.params().empty()) return false;
  const Type& last = module[main.TypeOf(main.params().back())];
  return last.kind == TypeKind::kArray && last.rank() == 1 && last.element == kStrType;
}

std::string SignatureError(const Module& module, FuncId id) {
  const Function& fn = module[id];
  const bool seen_by_c = fn.linkage != Linkage::kInternal;
  const auto refuse = [&](std::string_view verb, TypeId type) {
    return absl::StrCat(module.Describe(id), " cannot ", verb, " ", module.TypeName(type));
  };
  for (ValueId param : fn.params()) {
    const TypeId type = fn.TypeOf(param);
    const Convention& how = fn[param].convention;
    if (module.Is(type, TypeKind::kToken) || module.Is(type, TypeKind::kHole) ||
        (seen_by_c &&
         !CanCrossToC(module, type, fn.is_foreign() && how.borrowed && !how.retained)) ||
        (id == module.main && !IsScalar(type) && type != kStrType &&
         (param != fn.params().back() || !TakesAllArguments(module)))) {
      return refuse("take", type);
    }
    if (id == module.main && (how.borrowed || how.unique)) return "`main` owns its arguments";
  }
  for (const Result& result : fn.results) {
    if (module.Is(result.type, TypeKind::kToken) || module.Is(result.type, TypeKind::kHole) ||
        (seen_by_c && !CanCrossToC(module, result.type, false)) ||
        (id == module.main && !IsInteger(result.type))) {
      return refuse("return", result.type);
    }
    if (result.borrowed_from < 0) continue;
    if (result.borrowed_from >= std::ssize(fn.params()) || !module.IsReference(result.type) ||
        !fn[fn.params()[result.borrowed_from]].convention.borrowed) {
      return "a result can be borrowed only from a borrowed parameter";
    }
    if (fn.linkage == Linkage::kExported || (!fn.is_foreign() && module.stage < Stage::kBuffered)) {
      return "only foreign functions, and internal ones from the buffered stage on, have borrowed "
             "results";
    }
  }
  if ((seen_by_c || id == module.main) && fn.results.size() > 1) {
    return absl::StrCat(module.Describe(id), " can have only one result");
  }
  if (seen_by_c && !IsIdentifier(module[fn.is_foreign() ? fn.c_name : fn.name])) {
    return absl::StrCat("the C name of ", module.Describe(id), " is not an identifier");
  }
  if (id == module.main && seen_by_c) return "`main` can be neither exported nor foreign";
  return seen_by_c ? ArrayError(module, fn) : "";
}

}  // namespace reclaim

#include "reclaim/ir/clone.h"

#include "absl/strings/str_cat.h"

namespace reclaim {

void Cloner::CopyParams(BlockId from, BlockId to) {
  const ValueList& params = source_[from].params;
  for (ValueId param : params) {
    const ValueId copy = copies_.Grow(param) =
        destination_.AddParam(to, source_.TypeOf(param), source_[param].name);
    destination_[copy].convention = source_[param].convention;
  }
  // An owner may be a later parameter.
  for (ValueId param : params) destination_[copies_[param]].owner = (*this)(source_[param].owner);
}

InstId Cloner::Copy(Inst inst, BlockId to) {
  ForEachUse(inst, [&](ValueId& use) { use = (*this)(use); });
  for (ValueId& result : inst.results) {
    const ValueId original = result;
    result = copies_.Grow(original) = destination_.AddValue(source_[original]);
  }
  return destination_.Append(to, std::move(inst));
}

Function CloneFunction(Module& module, FuncId original, std::string_view suffix) {
  Function copy = module[original];
  copy.linkage = Linkage::kInternal;
  copy.written_as = copy.authors_name();
  copy.name = module.Intern(absl::StrCat(module[copy.name], suffix));
  return copy;
}

}  // namespace reclaim

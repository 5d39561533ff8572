#include "reclaim/analysis/internal/index_terms.h"

#include <utility>
#include <vector>

#include "reclaim/ir/views.h"

namespace reclaim {

IndexTerms TermsOf(const Module& module, const Function& fn, const Inst& read) {
  constexpr size_t kMaxViews = 8;
  std::vector<const Inst*> views = {&read};
  while (views.size() < kMaxViews && fn[views.back()->operands[0]].inst.valid() &&
         IsView(fn[fn[views.back()->operands[0]].inst].op))
    views.push_back(&fn[fn[views.back()->operands[0]].inst]);
  IndexTerms terms;
  int64_t contiguous = module[fn.TypeOf(views.back()->operands[0])].rank() - 1;
  for (; !views.empty(); views.pop_back()) {
    const Inst& view = *views.back();
    if (view.op == Opcode::kTranspose) {
      const auto first = static_cast<int64_t>(AsAxis(view).axis);
      if (contiguous == first || contiguous == first + 1) contiguous = 2 * first + 1 - contiguous;
      continue;
    }
    int64_t kept = 0, now = -1;
    for (size_t axis = 0, next = 1; next < view.operands.size(); ++axis, ++next) {
      const bool is_it = std::cmp_equal(axis, contiguous);
      (is_it ? terms.along_rows : terms.others).push_back(view.operands[next]);
      if (AsSelection(view).Picks(axis)) continue;
      if (is_it) now = kept;
      ++kept;
      ++next;
    }
    contiguous = now;
  }
  return terms;
}

}  // namespace reclaim

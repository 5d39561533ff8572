#include "reclaim/backends/c/debug_names.h"

#include <set>

#include "absl/strings/ascii.h"
#include "reclaim/analysis/call_graph.h"
#include "reclaim/backends/c/c_names.h"
#include "reclaim/base/text.h"

namespace reclaim::c {

IdMap<FuncId, std::string> AuthorsSymbols(const Module& module) {
  std::set<std::string, std::less<>> taken;
  // Other people's C may use any C name.
  bool meets_c = module.target.fixed_layouts;
  for (FuncId id : module.functions()) meets_c |= module[id].linkage != Linkage::kInternal;
  IdMap<FuncId, std::string> symbols(module.num_functions());
  for (FuncId id : module.functions()) {
    if (module[id].is_foreign()) continue;
    std::string& symbol = symbols[id];
    for (const char c : module[module[id].authors_name()])
      symbol += absl::ascii_isalnum(c) || (c == '.' && !symbol.empty()) ? c : '_';
    if (symbol.empty() || absl::ascii_isdigit(symbol[0])) symbol.insert(0, "_");

    const bool may_clash = IsTakenSymbol(symbol) || LooksGenerated(symbol) ||
                           symbol.starts_with("rc_") || symbol.starts_with("reclaim_") ||
                           (meets_c && IsIdentifier(symbol));
    if (may_clash || !taken.insert(symbol).second) {
      do absl::StrAppend(&symbol, ".", id.index);
      while (!taken.insert(symbol).second);
    }
  }
  return symbols;
}

std::string OverflowSuspects(const Unit& unit) {
  const Module& module = unit.module;
  const CallGraph& calls = unit.calls;
  std::string rows;
  for (FuncId id : module.functions()) {
    const Function& fn = module[id];
    if (fn.is_foreign() || (!calls.IsRecursive(id) && !calls.IsClosureTarget(id))) continue;
    absl::StrAppend(&rows, "    {", Literal(unit.symbols[id]), ", ",
                    Literal(absl::StrCat(unit.Where(fn.location), "stack overflow in ",
                                         Quote(module[fn.authors_name()], '`'))),
                    "},\n");
  }
  return absl::StrCat(
      "static const struct rc_suspect* rc_suspects(void) {\n  static const struct rc_suspect all[] "
      "= {\n",
      rows, "    {0, 0}};\n  return all;\n}\n");
}

}  // namespace reclaim::c

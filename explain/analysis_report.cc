#include "reclaim/explain/analysis_report.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "reclaim/base/text.h"

namespace reclaim {

using absl::StrAppend;
using absl::StrCat;

std::string Report::ToText() const {
  std::string text;
  const std::string* function = nullptr;
  for (const Row& row : rows) {
    if (function == nullptr || *function != row.function) StrAppend(&text, row.function, "\n");
    function = &row.function;
    StrAppend(&text, "  ", row.subject, row.subject.empty() ? "" : ": ",
              absl::StrJoin(row.facts, "; ",
                            [](std::string* out, const Fact& fact) {
                              StrAppend(
                                  out, fact.key, " ",
                                  fact.values.empty() ? "-" : absl::StrJoin(fact.values, ", "));
                            }),
              "\n");
  }
  return text;
}

std::string Report::ToJson() const {
  return StrCat(
      "[",
      absl::StrJoin(rows, ",",
                    [](std::string* out, const Row& row) {
                      StrAppend(
                          out, "\n  {\"function\": ", QuoteJson(row.function),
                          row.subject.empty() ? "" : ", \"subject\": " + QuoteJson(row.subject));
                      for (const Fact& fact : row.facts) {
                        const std::string values = absl::StrJoin(
                            fact.values, ", ", [](std::string* list, const std::string& value) {
                              *list += QuoteJson(value);
                            });
                        StrAppend(out, ", ", QuoteJson(fact.key), ": ",
                                  fact.is_list     ? StrCat("[", values, "]")
                                  : values.empty() ? "null"
                                                   : values);
                      }
                      *out += "}";
                    }),
      "\n]\n");
}

absl::StatusOr<std::string> Report::ToDot() const {
  if (!dot.empty()) return dot;
  if (arcs.empty())
    return absl::InvalidArgumentError("error: this analysis has no graph; use text or json");
  std::string text = "digraph analysis {\n";
  for (const Row& row : rows) {
    const std::string prefix = row.subject.empty() ? "" : row.function + " ";
    const std::string node = Quote(row.subject.empty() ? row.function : prefix + row.subject);
    StrAppend(&text, "  ", node, ";\n");
    for (const Fact& fact : row.facts) {
      if (fact.key != arcs) continue;
      for (const std::string& target : fact.values)
        StrAppend(&text, "  ", node, " -> ", Quote(prefix + target), ";\n");
    }
  }
  return text + "}\n";
}

}  // namespace reclaim

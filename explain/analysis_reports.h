#ifndef RECLAIM_EXPLAIN_ANALYSIS_REPORTS_H_
#define RECLAIM_EXPLAIN_ANALYSIS_REPORTS_H_

#include <string_view>

#include "absl/types/span.h"
#include "reclaim/explain/analysis_report.h"
#include "reclaim/ir/module.h"

namespace reclaim {

struct AnalysisEntry {
  std::string_view name;
  // The passes that run first, unless the user names others.
  std::string_view passes;
  Report (*run)(const Module& module);
};

absl::Span<const AnalysisEntry> AllAnalyses();

}  // namespace reclaim

#endif  // RECLAIM_EXPLAIN_ANALYSIS_REPORTS_H_

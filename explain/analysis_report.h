#ifndef RECLAIM_EXPLAIN_ANALYSIS_REPORT_H_
#define RECLAIM_EXPLAIN_ANALYSIS_REPORT_H_

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace reclaim {

// The results of an analysis as rows that can be written as text, JSON or a graph.
struct Report {
  struct Fact {
    std::string_view key;
    std::vector<std::string> values;
    bool is_list = true;
  };
  struct Row {
    std::string function;
    // A block or a value. Empty for the function itself.
    std::string subject;
    std::vector<Fact> facts;
  };

  std::vector<Row> rows;
  // The fact whose values are the arcs of the graph. Empty if there is no graph.
  std::string_view arcs;
  // A graph that the analysis drew itself.
  std::string dot;

  std::string ToText() const;
  std::string ToJson() const;
  absl::StatusOr<std::string> ToDot() const;
};

}  // namespace reclaim

#endif  // RECLAIM_EXPLAIN_ANALYSIS_REPORT_H_

#ifndef RECLAIM_EXPLAIN_PAGE_H_
#define RECLAIM_EXPLAIN_PAGE_H_

#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "reclaim/explain/explanation.h"

namespace reclaim {

// One self-contained HTML page. All that comes from the input reaches it as JSON, which its script
// shows as text.
class Page {
 public:
  // Keeps the text of each of the user's functions that the pass changed.
  void Record(std::string_view pass, const Module& module);

  // `result` is the module that was recorded last.
  std::string Render(const Explanation& explanation, const Module& result,
                     std::string_view title) const;

 private:
  struct Version {
    std::string_view pass;
    // Most lines stay the same, so each is kept once.
    std::vector<uint32_t> lines;
  };
  struct History {
    std::string name;
    Location location;
    std::vector<Version> versions;
    bool is_gone = false;
  };

  std::vector<History> histories_;
  absl::flat_hash_map<std::string, uint32_t> history_numbers_, line_numbers_;
  std::vector<std::string> lines_;
};

// The text of page.html.
std::string_view PageTemplate();

}  // namespace reclaim

#endif  // RECLAIM_EXPLAIN_PAGE_H_

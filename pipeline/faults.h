#ifndef RECLAIM_PIPELINE_FAULTS_H_
#define RECLAIM_PIPELINE_FAULTS_H_

#include <string>
#include <string_view>
#include <vector>

#include "absl/types/span.h"
#include "reclaim/ir/pass.h"
#include "reclaim/transforms/pass_manager.h"

namespace reclaim {

// What happens on a fault of ours: the pass is named, and a .rir file that shows the fault is left
// among the temporary files. The state is the process's, since a signal handler reads it.

// From now on a crash is reported in that way, with exit status 70. Running out of memory is an
// error with status 1.
void ReportCrashes();

// Lasts as long as one command.
class FaultScope {
 public:
  explicit FaultScope(absl::Span<const std::string> command_line);
  FaultScope(const FaultScope&) = delete;
  ~FaultScope();

  // After an Internal error. Runs the watched passes again, judging the result of each, and saves
  // the input of the first that fails. Gives what to tell the user.
  std::string LeaveReproducer() const;

 private:
  std::string header_;
};

// For `PassOptions::before_each`. Inside a FaultScope, it remembers the first module and every
// pass.
void WatchPass(const Module& module, const Pass& pass);

// Names what a crash is blamed on from now. The text must outlive the scope.
void EnterStep(std::string_view step);

}  // namespace reclaim

#endif  // RECLAIM_PIPELINE_FAULTS_H_

#include "reclaim/pipeline/faults.h"

#include <fcntl.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <initializer_list>
#include <new>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "reclaim/analysis/ownership_check.h"
#include "reclaim/base/text.h"
#include "reclaim/ir/text/parser.h"
#include "reclaim/ir/text/printer.h"
#include "reclaim/system/files.h"
#include "reclaim/system/litter.h"

namespace reclaim {
namespace {

// A signal handler may not allocate, so all that it writes is made beforehand.
struct Evidence {
  std::string path, header, module;
  std::vector<Pass> passes;
  std::string_view step = "a front end";
  bool step_is_pass = false;
};

Evidence* evidence = nullptr;

bool Write(int file, std::initializer_list<std::string_view> texts) {
  for (std::string_view text : texts) {
    while (!text.empty()) {
      const ssize_t written = write(file, text.data(), text.size());
      if (written <= 0) return false;
      text.remove_prefix(written);
    }
  }
  return true;
}

bool Save(std::string_view header, std::string_view module) {
  const int file = mkstemps(evidence->path.data(), std::string_view(".rir").size());
  if (file < 0) return false;
  const bool is_whole = Write(file, {header, module});
  if (close(file) == 0 && is_whole) return true;
  unlink(evidence->path.c_str());
  return false;
}

// Lets only one thread go on, and not for long: the heap may be broken, or locked.
void BeginToDie() {
  static std::atomic<bool> dying = false;
  alarm(10);
  while (dying.exchange(true)) pause();
}

void OnCrash(int /*signal*/) {
  BeginToDie();
  Write(STDERR_FILENO, {"internal error in Reclaim: a crash"});
  if (evidence != nullptr) {
    const bool is_pass = evidence->step_is_pass;
    Write(STDERR_FILENO, {" in ", is_pass ? "the pass `" : "", evidence->step, is_pass ? "`" : ""});
    if (!evidence->module.empty() && Save(evidence->header, evidence->module))
      Write(STDERR_FILENO, {"\nTo reproduce it: ", evidence->path});
  }
  Write(STDERR_FILENO, {"\n"});
  CleanUpAfterCrash();
  _exit(70);
}

void OnNoMemory() {
  std::set_new_handler([] { _exit(1); });
  BeginToDie();
  Write(STDERR_FILENO, {"error: out of memory\n"});
  CleanUpAfterCrash();
  _exit(1);
}

}  // namespace

void ReportCrashes() {
  // The crash may be that the stack is full.
  static char spare_stack[1 << 17];
  const stack_t stack{.ss_sp = spare_stack, .ss_size = sizeof spare_stack};
  sigaltstack(&stack, nullptr);
  struct sigaction action{};
  action.sa_handler = OnCrash;
  action.sa_flags = SA_ONSTACK;
  for (const int number : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT})
    sigaction(number, &action, nullptr);
  std::set_new_handler(OnNoMemory);
}

FaultScope::FaultScope(absl::Span<const std::string> command_line)
    : header_("// This was the input of the passes in: reclaim") {
  for (const std::string& word : command_line) absl::StrAppend(&header_, " ", Quote(word));
  header_ += "\n";
  evidence = new Evidence{FolderForTemporaries() / "reclaim-fault-XXXXXX.rir", header_};
}

FaultScope::~FaultScope() { delete std::exchange(evidence, nullptr); }

std::string FaultScope::LeaveReproducer() const {
  if (evidence->module.empty()) return "";
  std::string header = header_, before = evidence->module, blame;
  std::string_view running;
  if (absl::StatusOr<Module> module = Parse(before); module.ok()) {
    const auto note = [&](const Module& current, const Pass& pass) {
      running = pass.name;
      before = Print(current);
    };
    const auto judge = [](const Module& current, const PassRecord&) {
      return current.stage < Stage::kBuffered ? absl::OkStatus() : CheckOwnership(current);
    };
    if (RunPasses(*module, evidence->passes, {.after_each = judge, .before_each = note}).ok()) {
      before = evidence->module;
    } else {
      blame = absl::StrCat("The pass `", running, "` is at fault. ");
      header = absl::StrCat("// This comes out wrong from: reclaim opt --passes=", running, "\n");
    }
  }
  return absl::StrCat(blame,
                      Save(header, before) ? "To reproduce it: " + evidence->path
                                           : "No reproducer could be written.",
                      "\n");
}

void WatchPass(const Module& module, const Pass& pass) {
  if (evidence == nullptr) return;
  if (evidence->passes.empty()) evidence->module = Print(module);
  evidence->passes.push_back({.name = pass.name, .run = pass.run});
  evidence->step = pass.name;
  evidence->step_is_pass = true;
}

void EnterStep(std::string_view step) {
  if (evidence == nullptr) return;
  evidence->step = step;
  evidence->step_is_pass = false;
}

}  // namespace reclaim

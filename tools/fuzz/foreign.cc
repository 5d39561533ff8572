#include "reclaim/tools/fuzz/foreign.h"

#include <string>

#include "absl/strings/str_cat.h"

namespace reclaim::fuzz {

std::string_view ForeignSource() {
  return R"(#include <stdio.h>
#include <string.h>

#include "program.h"
/* A program that shares no handles with C lacks these. */
#pragma weak reclaim_opaque_data
#pragma weak reclaim_release
#pragma weak reclaim_string_new
static int64_t say(const char* what, void* handle) {
  printf("<%s %lld>", what, (long long)(intptr_t)handle);
  return (intptr_t)handle;
}
void* h_open(int64_t number) { return (void*)(intptr_t)say("h_open", (void*)(intptr_t)number); }
void* h_make(int64_t number) { return (void*)(intptr_t)number; }
int64_t h_peek(void* handle) { return (intptr_t)handle; }
int64_t h_use(void* handle) { return say("h_use", handle); }
void h_close(void* handle) { say("h_close", handle); }
void h_give(reclaim_object* handle) {
  say("h_give", reclaim_opaque_data(handle));
  reclaim_release(handle);
}
reclaim_object* h_echo(const char* text) { return reclaim_string_new(text, strlen(text)); }
)";
}

InterpreterOptions WithForeignCalls(InterpreterOptions options, Destructors destructors) {
  options.foreign = [destructors](std::string_view name, absl::Span<const ForeignValue> arguments,
                                  std::string& output) -> absl::StatusOr<ForeignValue> {
    if (!name.starts_with("h_") || arguments.size() != 1)
      return absl::InvalidArgumentError(absl::StrCat("nothing stands in for `", name, "`"));
    if (name == "h_open" || name == "h_use" || name == "h_give" ||
        (name == "h_close" && destructors == Destructors::kPrint))
      absl::StrAppend(&output, "<", name, " ", static_cast<int64_t>(arguments[0].bits), ">");
    return arguments[0];
  };
  return options;
}

}  // namespace reclaim::fuzz

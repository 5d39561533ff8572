#include <lean/lean.h>

extern uint32_t tool_limit;
extern lean_object* tool_title;

uint32_t limit_and_title(uint32_t extra) {
  return tool_limit + lean_string_len(tool_title) + extra;
}

#include "absl/strings/substitute.h"
#include "reclaim/backends/c/function_emitter.h"
#include "reclaim/ir/scalar.h"

namespace reclaim::c {

using absl::StrCat;
using absl::Substitute;

std::string FunctionEmitter::Prelude(const Inst& inst) {
  using enum Opcode;
  unit_.uses_prelude = true;
  const std::vector<std::string> in = Names(inst.operands), out = Names(inst.results);
  switch (inst.op) {
    case kParseInt:
    case kParseFloat:
    case kReadFile:
      return Substitute("$0 = rc_$1($2, &$3);", out[1], Info(inst.op).name, in[0], out[0]);
    case kFormatFixed:
      return TrapIf(inst, StrCat("(uint64_t)", in[1], " > ", kMaxDecimals), kTooManyDecimals) +
             Set(inst, Substitute("rc_format_fixed($0, $1)", in[0], in[1]));
    case kFromBytes:
      return Set(inst, Substitute("rc_from_bytes($0.data, $0.d0, $1)", in[0],
                                  unit_.layouts.HasUnitStride(fn_.TypeOf(inst.operands[0]))
                                      ? "1"
                                      : in[0] + ".s0"));
    case kReadLine:
      return Set(inst, "rc_read_line()");
    case kWriteFile:
    case kAppendFile:
      return Set(inst, Substitute("rc_write_file($0, $1, \"$2\")", in[0], in[1],
                                  inst.op == kWriteFile ? "wb" : "ab"));
    case kFail:
      return Substitute("rc_fail($0, $1);", Where(inst), in[0]);
    default:
      return Substitute("rc_$0($1);", Info(inst.op).name, in[0]);
  }
}

}  // namespace reclaim::c

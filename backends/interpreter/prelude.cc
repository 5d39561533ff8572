#include "reclaim/backends/interpreter/machine.h"
#include "reclaim/ir/scalar.h"

namespace reclaim::interpreter {

void Machine::RunPrelude(const Inst& inst) {
  using enum Opcode;
  const Words in = Gather(inst.operands);
  if (std::ranges::any_of(in, &Word::is_unset)) return heap_.Fail("use of an undefined value");
  const auto give = [&](Word value, std::optional<bool> success = {}) {
    At(inst.results[0]) = value;
    if (success) At(inst.results[1]) = {*success ? 1U : 0U};
  };
  // No path has a zero byte.
  const auto is_path = [&] { return Text(in[0]).find('\0') == std::string::npos; };
  switch (inst.op) {
    case kParseInt:
    case kParseFloat: {
      const std::optional<uint64_t> bits = ParseScalar(fn().TypeOf(inst.result()), Text(in[0]));
      return give({bits.value_or(0)}, bits.has_value());
    }
    case kFormatFixed:
      if (in[1].bits > kMaxDecimals) return Trap(kTooManyDecimals);
      return give(
          NewString(FormatFixed(FloatValue(kF64Type, in[0].bits), static_cast<int>(in[1].bits))));
    case kFromBytes: {
      const View view = ViewOf(inst.operands[0]);
      std::string bytes;
      for (int64_t i = 0; running() && i < view.sizes[0]; ++i)
        bytes +=
            static_cast<char>(heap_.Get(view.block).fields[view.offset + i * view.strides[0]].bits);
      return give(NewString(std::move(bytes)));
    }
    case kReadLine:
      return give(NewString(options_.read_line ? options_.read_line() : ""));
    case kReadFile: {
      const std::optional<std::string> contents =
          options_.read_file && is_path() ? options_.read_file(Text(in[0])) : std::nullopt;
      return give(NewString(contents.value_or("")), contents.has_value());
    }
    case kWriteFile:
    case kAppendFile:
      return give({options_.write_file && is_path() &&
                           options_.write_file(Text(in[0]), Text(in[1]), inst.op == kAppendFile)
                       ? 1U
                       : 0U});
    case kWriteError:
      if (options_.write_error) return options_.write_error(Text(in[0]));
      outcome_.errors += Text(in[0]);
      return;
    case kFail:
      return Trap(Text(in[0]));
    default:
      outcome_.exit_status = static_cast<int>(in[0].bits & 0xFF);
      has_exited_ = true;
  }
}

}  // namespace reclaim::interpreter

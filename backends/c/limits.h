#ifndef RECLAIM_BACKENDS_C_LIMITS_H_
#define RECLAIM_BACKENDS_C_LIMITS_H_

#include <cstddef>

#include "reclaim/backends/c/emit_c.h"

namespace reclaim::c {

// Where the emitter starts to spare the C compiler. Tests lower these to meet all of that in small
// programs. Sizes of code count instructions, without constants.
struct Limits {
  // So much code that does not repeat is treated like any other.
  size_t unrepeated = 300;
  // So much code that is only one loop deep is optimised. Of more, only the busiest part is.
  size_t shallow = 8000, busiest = 250;
  // A larger function is cut into pieces. That would slow down what repeats, which may be longer.
  size_t function = 2000, repeated = 8000, piece = 500;
  // So many arguments are passed one by one.
  size_t params = 127;
  // So many constant elements in a row become a table.
  size_t table = 8;
  // So many bytes of C stay in one file. Of more, each file takes about so long to compile.
  size_t one_file = 400'000, file_microseconds = 500'000;
};

absl::StatusOr<CProgram> EmitWithin(const Limits& limits, const Module& module,
                                    const EmitCOptions& options);

}  // namespace reclaim::c

#endif  // RECLAIM_BACKENDS_C_LIMITS_H_

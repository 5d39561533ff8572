#include <stdint.h>

static inline uint32_t tripled(uint32_t n) { return 3 * n; }

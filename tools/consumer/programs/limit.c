#include <stdint.h>

int64_t limit(void) { return 3; }

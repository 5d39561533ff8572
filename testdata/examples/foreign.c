/* The C side of foreign.rir. */
#include <stdio.h>
#include <stdlib.h>

struct log {
  char name[32];
  int lines;
};

void* log_open(const char* name) {
  struct log* log = calloc(1, sizeof *log);
  if (!log) abort();
  snprintf(log->name, sizeof log->name, "%s", name);
  return log;
}

void log_write(struct log* log, const char* line) {
  printf("[%s %d] %s\n", log->name, ++log->lines, line);
}

void log_close(struct log* log) {
  printf("[%s] closed\n", log->name);
  free(log);
}

/* Gives the objects of each of two libraries to the other's functions. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "one.h"
#include "two.h"

static int tokens;
void* host_make(int64_t n) {
  ++tokens;
  return malloc(n);
}
void host_drop(void* token) {
  --tokens;
  free(token);
}

int main(void) {
  int64_t sum = 0;
  size_t length = 0;
  for (int round = 0; round < 2000; ++round) {
    reclaim_object *a = one_make(10), *b = two_make(20);
    sum += one_sum(a) + two_sum(reclaim_retain(b));
    reclaim_release(a);
    reclaim_release(b);
    reclaim_release(b);
    /* It grows from a small object into one from `malloc`. */
    reclaim_object* text = reclaim_string_new("ab", 2);
    for (int i = 0; i < round % 6; ++i) text = two_twice(one_twice(text));
    length += strlen(reclaim_string_data(text));
    reclaim_release(one_wide(3, reclaim_retain(text)));
    reclaim_release(two_wide(3, text));
    one_drop(two_token(8));
    two_drop(one_token(8));
    reclaim_release(one_token(8));
    reclaim_release(two_token(8));
  }
  printf("%lld %zu %d\n", (long long)sum, length, tokens);
}

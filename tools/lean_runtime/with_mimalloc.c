/* Follows our runtime target in a build that defines LEAN_MIMALLOC, as Lean's official ones do.
   What STAND_IN selects is compiled apart, and allocates in each way that Lean's runtime does. */
#ifdef STAND_IN
#include <mimalloc.h>

void allocate_as_the_runtime_does(void** blocks) {
  blocks[0] = mi_malloc(1000);
  blocks[1] = mi_new(100);
  blocks[2] = mi_new_n(10, 10);
}

void free_as_the_runtime_does(void** blocks) {
  mi_free_size(blocks[0], 1000);
  mi_free(blocks[1]);
  mi_free(blocks[2]);
}
#else
void allocate_as_the_runtime_does(void** blocks);
void free_as_the_runtime_does(void** blocks);

void lean_inc_heartbeat(void) {}
void lean_internal_panic_out_of_memory(void) { abort(); }
RC_DEFINE void rc_give_back(lean_object* o) { lean_free_small_object(o); }

int main(void) {
  void* blocks[3];
  rc_await_event_thread();
  rc_counting = 1;
  allocate_as_the_runtime_does(blocks);
  rc_obj cell = rc_new_cell(1, 2, RC_CELL_SIZE(32, 28));
  printf("%d allocations, ", (int)rc_stats.allocations);
  printf("%s, ", rc_stats.live_bytes >= 1232 ? "all their bytes" : "too few bytes");
  printf("a cell of %u\n", lean_small_object_size(cell));
  free_as_the_runtime_does(blocks);
  rc_free_cell(cell, 28);
  printf("%d frees, %d bytes left\n", (int)rc_stats.frees, (int)rc_stats.live_bytes);
}
#endif

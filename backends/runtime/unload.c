/* Gives a library's memory back when it is unloaded. */

/* Emitted with the program. */
static void rc_release_globals(void);

/* When the process exits, other threads and later handlers may still use the library, so it must
   stay whole. `exit` calls its handlers before the destructor below, and `dlclose` after it. */
static _Bool rc_frees_on_unload;
static void rc_stay_whole(void) { rc_frees_on_unload = 0; }
static void rc_await_unload(void) { rc_frees_on_unload = atexit(rc_stay_whole) == 0; }

static __attribute__((destructor)) void rc_unload(void) {
  if (!rc_frees_on_unload) return;
  rc_exiting = 1;
  rc_release_globals();
  rc_collect();
#ifdef RC_CYCLES
  free(rc_watched.items);
#endif
  free(rc_deferred);
#ifndef RC_MALLOC
  rc_free_kept();
  munmap(rc_reserved, rc_reserved_size);
#endif
}

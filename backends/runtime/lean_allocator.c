/* Counts what Lean's allocator hands out. The driver has the linker send us every call of the
   functions that are wrapped here, from Lean's runtime too. */
#ifdef RC_STATS
#include <malloc.h>
#include <unistd.h>

static _Bool rc_counting;
/* What constants hold is no leak. */
static _Thread_local int rc_making_constants;
static int64_t rc_constant_objects;

static void rc_note_allocation(size_t bytes) {
  rc_count_allocation(bytes);
  if (rc_making_constants) __atomic_add_fetch(&rc_constant_objects, 1, __ATOMIC_RELAXED);
}

static void rc_note_free(size_t bytes) {
  rc_count_free(bytes);
  if (rc_making_constants) __atomic_sub_fetch(&rc_constant_objects, 1, __ATOMIC_RELAXED);
}

#define RC_WRAP_ALLOCATE(name, size_of, params, args)               \
  void* __real_##name params;                                       \
  void* __wrap_##name params {                                      \
    void* memory = __real_##name args;                              \
    if (rc_counting && memory) rc_note_allocation(size_of(memory)); \
    if (!rc_counting) rc_note_early_allocation();                   \
    return memory;                                                  \
  }
#define RC_WRAP_FREE(name, size_of, params, args)             \
  void __real_##name params;                                  \
  void __wrap_##name params {                                 \
    if (rc_counting && memory) rc_note_free(size_of(memory)); \
    __real_##name args;                                       \
  }

#ifdef LEAN_MIMALLOC
#define rc_note_early_allocation() ((void)0)
#define rc_await_event_thread() ((void)0)
RC_WRAP_ALLOCATE(mi_malloc, mi_usable_size, (size_t size), (size))
RC_WRAP_ALLOCATE(mi_malloc_small, mi_usable_size, (size_t size), (size))
/* The runtime's hash tables come from these, and go back through `mi_free`. */
RC_WRAP_ALLOCATE(mi_new, mi_usable_size, (size_t size), (size))
RC_WRAP_ALLOCATE(mi_new_n, mi_usable_size, (size_t count, size_t size), (count, size))
RC_WRAP_FREE(mi_free, mi_usable_size, (void* memory), (memory))
RC_WRAP_FREE(mi_free_size, mi_usable_size, (void* memory, size_t size), (memory, size))
#else
/* Lean's thread for events allocates once as it starts, which is none of the program's doing. */
static _Bool rc_has_event_thread;
static _Thread_local _Bool rc_is_first_thread;
__attribute__((constructor(101))) static void rc_mark_first_thread(void) { rc_is_first_thread = 1; }

static void rc_note_early_allocation(void) {
  if (!rc_is_first_thread) __atomic_store_n(&rc_has_event_thread, 1, __ATOMIC_RELEASE);
}

static void rc_await_event_thread(void) {
  for (int i = 0; i < 1000 && !__atomic_load_n(&rc_has_event_thread, __ATOMIC_ACQUIRE); ++i)
    usleep(1000);
}

RC_WRAP_ALLOCATE(malloc, malloc_usable_size, (size_t size), (size))
RC_WRAP_FREE(free, malloc_usable_size, (void* memory), (memory))
#endif
#endif

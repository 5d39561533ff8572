#include <sys/mman.h>

RC_DEFINE uint64_t rc_nothing[2];
RC_DEFINE _Bool rc_exiting;

RC_DEFINE void* rc_allocate_large(size_t size) {
  void* memory = malloc(size);
  if (!memory) rc_trap("trap: out of memory");
  return memory;
}

#ifndef RC_MALLOC
RC_DEFINE void* rc_free_lists[RC_MAX_SMALL / 8 + 1];

/* Threads a fresh page into a list of cells. */
RC_DEFINE void* rc_refill(size_t size) {
  /* The unused start of each page keeps its cells from filling it exactly, which would make cells
     of different pages compete for the same cache sets. */
  enum { PAGE = 32 << 10, SKIP = 64, HUGE_PAGE = 2 << 20, SEGMENT = 32 << 20 };
  static char *next_page, *segment_end;
  if (next_page == segment_end) {
    /* The first segment is small, so that small programs stay small. */
    const size_t bytes = segment_end ? SEGMENT : HUGE_PAGE / 2;
    char* mapped = (char*)mmap(0, bytes + HUGE_PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapped == MAP_FAILED) rc_trap("trap: out of memory");
    next_page = mapped + (-(uintptr_t)mapped & (HUGE_PAGE - 1));
    segment_end = next_page + bytes;
#ifdef MADV_HUGEPAGE
    madvise(next_page, bytes, MADV_HUGEPAGE);
#endif
  }
  char* first = next_page + SKIP;
  char* last = first + ((PAGE - SKIP) / size - 1) * size;
  next_page += PAGE;
  for (char* cell = first; cell != last; cell += size) *(rc_link*)cell = cell + size;
  *(rc_link*)last = 0;
  return first;
}
#endif

RC_DEFINE size_t rc_num_deferred;
static struct rc_deferred {
  rc_destroyer destroy;
  rc_obj object;
}* rc_deferred;

RC_DEFINE void rc_defer(rc_destroyer destroy, rc_obj o) {
  static size_t capacity;
  if (rc_num_deferred == capacity) {
    capacity = 2 * capacity + 64;
    rc_deferred = (struct rc_deferred*)realloc(rc_deferred, capacity * sizeof *rc_deferred);
    if (!rc_deferred) rc_trap("trap: out of memory");
  }
  rc_deferred[rc_num_deferred++] = (struct rc_deferred){destroy, o};
}

RC_DEFINE void rc_drain_all(void) {
  while (rc_num_deferred > 0) {
    const struct rc_deferred next = rc_deferred[--rc_num_deferred];
    next.destroy(next.object, 0);
  }
}

RC_DEFINE void rc_release_any(rc_obj o) {
  if (!RC_IS_CELL(o) || !rc_drop(o)) return;
  rc_destroy(o, 0);
  rc_drain();
}

#ifdef RC_CHECKED
RC_DEFINE void rc_check(rc_ptr pointer, size_t size, enum rc_access access, const char* where) {
  rc_obj block = pointer.block;
  const uint64_t length = RC_LENGTH(block), index = (pointer.address - (uintptr_t)RC_CONTENTS(block)) / size;
  char* written = RC_CONTENTS(block) + length * size;
  const char* problem = 0;
  if (block == RC_NOTHING) {
    problem = "use of an undefined value";
  } else if (RC_IS_DEAD(block)) {
    problem = access == RC_FREE ? "double free" : "use after free";
  } else if (access == RC_FOREIGN) {
    memset(written, 1, length);
  } else if (access == RC_FREE) {
    if (index != 0) problem = "free of a pointer into the middle of a block";
    RC_IS_DEAD(block) = 1;
  } else if (index >= length) {
    problem = "access out of bounds";
  } else if (access == RC_STORE) {
    written[index] = 1;
  } else if (!written[index]) {
    problem = "read of memory that was never written";
  }
  if (!problem) return;
  fflush(stdout);
  fputs(where, stderr);
  rc_trap(problem);
}
#endif

RC_DEFINE rc_obj rc_box_bits(uint64_t bits) {
  rc_obj o = rc_allocate(16);
  o->count = 1;
  o->shape = RC_BOX;
  RC_AT(rc_u64, o, 8) = bits;
  return o;
}

RC_DEFINE rc_obj rc_new_partial(const struct rc_function* function, size_t count, const rc_obj* arguments) {
  rc_obj o = rc_allocate(16 + 8 * count);
  o->count = 1;
  o->shape = RC_PARTIAL;
  RC_NUM_BOUND(o) = (uint16_t)count;
  RC_FUNCTION(o) = function;
  memcpy(RC_CONTENTS(o), arguments, 8 * count);
  return o;
}

RC_DEFINE void rc_destroy_partial(rc_obj o, int depth) {
  for (size_t i = 0; i < RC_NUM_BOUND(o); ++i) {
    rc_obj bound = RC_AT(rc_obj, o, 16 + 8 * i);
    if (RC_IS_CELL(bound) && rc_drop(bound)) rc_destroy(bound, depth + 1);
  }
  rc_free(o, 16 + 8 * RC_NUM_BOUND(o));
}

RC_DEFINE rc_obj rc_apply(rc_obj closure, size_t count, const rc_obj* arguments) {
  for (;;) {
    const struct rc_function* function = RC_FUNCTION(closure);
    const size_t bound = RC_NUM_BOUND(closure);
    const size_t taken = count < function->arity - bound ? count : function->arity - bound;
    rc_obj all[function->arity];
    for (size_t i = 0; i < bound; ++i) all[i] = RC_AT(rc_obj, closure, 16 + 8 * i);
    for (size_t i = 0; i < taken; ++i) all[bound + i] = arguments[i];
    if (rc_is_unique(closure)) {
      rc_free(closure, 16 + 8 * bound);
    } else {
      for (size_t i = 0; i < bound; ++i) {
        if (RC_IS_CELL(all[i])) rc_retain(all[i]);
      }
      rc_unshare(closure);
    }
    if (bound + taken < function->arity) return rc_new_partial(function, bound + taken, all);
    closure = function->code(all);
    if (taken == count) return closure;
    while (rc_next) closure = ((rc_obj(*)(void))rc_take_next())();
    arguments += taken;
    count -= taken;
  }
}

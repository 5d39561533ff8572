#include <sys/mman.h>

RC_DEFINE uint64_t rc_nothing[3];
RC_DEFINE _Bool rc_exiting;

/* Says whether there were any. */
static _Bool rc_free_kept(void);

RC_DEFINE void* rc_allocate_large(size_t size) {
  char* memory = (char*)malloc(RC_PREFIX + size);
  if (!memory && rc_free_kept()) memory = (char*)malloc(RC_PREFIX + size);
  if (!memory) rc_trap("trap: out of memory");
  memory += RC_PREFIX;
  rc_adopt(memory);
#ifdef MADV_HUGEPAGE
  /* Faulting in small pages one by one would cost as much as filling them. */
  const uintptr_t huge_page = 2 << 20, skip = -(uintptr_t)memory & (huge_page - 1);
  if (size >= 2 * huge_page) madvise(memory + skip, (size - skip) & -huge_page, MADV_HUGEPAGE);
#endif
  return memory;
}

#ifndef RC_MALLOC
/* `malloc` takes about as long as filling a block of medium size, so each such size has a short
   free list. All of them together hold about a megabyte at most. */
enum { RC_MAX_MEDIUM = 2112, RC_MAX_LISTED = 4 };
static struct __attribute__((may_alias)) rc_listed {
  struct rc_listed* next;
  size_t count;
}* rc_medium[RC_MAX_MEDIUM / 8 + 1];

/* It would map a huge block afresh each time. The oldest comes first here. A new block of another
   size displaces as many bytes of them. */
enum { RC_MIN_HUGE = 128 << 10, RC_MAX_KEPT = 8, RC_MAX_KEPT_BYTES = 128 << 20 };
static struct {
  void* memory;
  size_t size;
} rc_kept[RC_MAX_KEPT];
static size_t rc_num_kept, rc_kept_bytes;

static void* rc_unkeep(size_t i) {
  void* memory = rc_kept[i].memory;
  rc_kept_bytes -= rc_kept[i].size;
  memmove(rc_kept + i, rc_kept + i + 1, (--rc_num_kept - i) * sizeof *rc_kept);
  return memory;
}

static RC_NOINLINE void* rc_take_huge(size_t size) {
  for (size_t i = rc_num_kept; i-- > 0;) {
    if (rc_kept[i].size == size) return rc_unkeep(i);
  }
  for (size_t freed = 0; rc_num_kept > 0 && freed < size; rc_free_large(rc_unkeep(0)))
    freed += rc_kept[0].size;
  return rc_allocate_large(size);
}

static RC_NOINLINE void rc_keep_huge(void* memory, size_t size) {
  if (rc_num_kept == RC_MAX_KEPT) rc_free_large(rc_unkeep(0));
  rc_kept[rc_num_kept].memory = memory;
  rc_kept_bytes += rc_kept[rc_num_kept++].size = size;
  while (rc_kept_bytes > RC_MAX_KEPT_BYTES) rc_free_large(rc_unkeep(0));
}

RC_DEFINE void* rc_take_kept(size_t size) {
  if (size > RC_MAX_MEDIUM)
    return size < RC_MIN_HUGE ? rc_allocate_large(size) : rc_take_huge(size);
  struct rc_listed* block = rc_medium[RC_WORDS(size)];
  if (!block) return rc_allocate_large(RC_WORDS(size) * 8);
  rc_medium[RC_WORDS(size)] = block->next;
  return block;
}

RC_DEFINE void rc_keep(void* memory, size_t size) {
  if (size > RC_MAX_MEDIUM) {
    size < RC_MIN_HUGE ? rc_free_large(memory) : rc_keep_huge(memory, size);
    return;
  }
  struct rc_listed *next = rc_medium[RC_WORDS(size)], *block = (struct rc_listed*)memory;
  *block = (struct rc_listed){next, next ? next->count + 1 : 1};
  block->count > RC_MAX_LISTED ? rc_free_large(block) : (void)(rc_medium[RC_WORDS(size)] = block);
}

static _Bool rc_free_kept(void) {
  if (rc_is_sharing) return 0;
  _Bool had_any = rc_num_kept > 0;
  while (rc_num_kept > 0) rc_free_large(rc_unkeep(0));
  for (size_t words = 0; words <= RC_MAX_MEDIUM / 8; ++words) {
    for (; rc_medium[words]; had_any = 1) rc_free_large(rc_take_kept(words * 8));
  }
  return had_any;
}
#else
static _Bool rc_free_kept(void) { return 0; }
#endif

RC_DEFINE char* rc_scratch(int64_t length, size_t size) {
  return RC_CONTENTS(rc_new_block(length, size));
}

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

#ifdef RC_CHECKED
RC_DEFINE void rc_check(rc_ptr pointer, size_t size, enum rc_access access, const char* where) {
  rc_obj block = pointer.block;
  const uint64_t length = RC_LENGTH(block),
                 index = (pointer.address - (uintptr_t)RC_CONTENTS(block)) / size;
  char* written = RC_CONTENTS(block) + length * size;
  const char* problem = 0;
  if (block == RC_NOTHING) {
    problem = "use of an undefined value";
  } else if (written[length]) {
    problem = access == RC_FREE ? "double free" : "use after free";
  } else if (access == RC_FOREIGN) {
    memset(written, 1, length);
  } else if (access == RC_FREE) {
    if (index != 0) problem = "free of a pointer into the middle of a block";
    written[length] = 1;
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
  o->shape = RC_BUILT_IN;
  RC_VARIETY(o) = RC_BOX;
  RC_AT(rc_u64, o, 8) = bits;
  return o;
}

RC_DEFINE rc_obj rc_new_partial(const struct rc_function* function, size_t count,
                                const rc_obj* arguments) {
  rc_obj o = rc_allocate(16 + 8 * count);
  o->count = 1;
  o->shape = RC_BUILT_IN;
  RC_VARIETY(o) = (uint16_t)(RC_PARTIAL + count);
  RC_FUNCTION(o) = function;
  memcpy(RC_CONTENTS(o), arguments, 8 * count);
  return o;
}

RC_DEFINE void rc_destroy_built_in(rc_obj o, int depth) {
  if (RC_VARIETY(o) == RC_STRING) {
    rc_destroy_string(o, depth);
    return;
  }
  /* A box is as large as a partial application without arguments. */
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
    while (rc_next) closure = ((rc_obj (*)(void))rc_take_next())();
    arguments += taken;
    count -= taken;
  }
}

#ifdef RC_RAISES
RC_DEFINE rc_obj rc_raised;
RC_DEFINE const char* rc_raised_at;

RC_DEFINE void rc_uncaught(void) {
  const rc_obj o = rc_raised;
  if (!RC_IS_CELL(o) || o->shape != RC_BUILT_IN || RC_VARIETY(o) != RC_STRING || RC_LENGTH(o) == 0)
    rc_trap(rc_raised_at);
  fflush(stdout);
  fprintf(stderr, "%s: ", rc_raised_at);
  fwrite(RC_CONTENTS(o), 1, RC_LENGTH(o), stderr);
  rc_trap("");
}
#endif

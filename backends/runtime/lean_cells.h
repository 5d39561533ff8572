/* Where the cells of a Lean program come from. */
#include <sched.h>
#include <stdatomic.h>

/* In a large function the C compiler would stop inlining these, and pay a call for each addition.
 */
#define inline inline __attribute__((always_inline))
#include <lean/lean.h>
#undef inline

typedef lean_object* __attribute__((may_alias)) rc_obj;

#undef RC_CELL_SIZE
#define RC_CELL_SIZE(rounded, exact) (exact)
#define RC_WORDS(size) (((size) + 7) / 8)
#ifdef LEAN_MIMALLOC
#define RC_RECORDED(size) (8 * RC_WORDS(size))
#else
#define RC_RECORDED(size) (size)
#endif

#if defined(RC_STATS) || defined(RC_MALLOC)
#define RC_NO_FREE_LISTS 1
#endif

/* Puts an object aside for another of its size, or frees it. */
RC_DECLARE RC_NOINLINE void rc_give_back(lean_object* o);
RC_DECLARE RC_NOINLINE void rc_destroy(lean_object* o);

RC_INLINE rc_obj rc_new_large(unsigned tag, unsigned other, size_t size) {
  rc_obj o = lean_alloc_object(size);
  lean_set_st_header(o, tag, other);
  return o;
}

#ifdef RC_OWN_HEAP
/* A self-contained program has its small objects in a heap of its own (lean_heap.c). Their m_cs_sz
   is their size plus 1, which no object of Lean's has. */
#define RC_MAX_KEPT_SIZE 256
#define rc_is_ours(o) RC_LIKELY((o)->m_cs_sz & 1)
RC_DECLARE lean_object* rc_free_lists[RC_MAX_KEPT_SIZE / 8 + 1];
RC_DECLARE RC_NOINLINE rc_obj rc_new_slowly(unsigned tag, unsigned references, unsigned words);

RC_INLINE void rc_retag(rc_obj o, unsigned tag, unsigned references, unsigned size) {
  o->m_tag = tag;
  o->m_other = references;
}

RC_INLINE rc_obj rc_new_cell(unsigned tag, unsigned references, unsigned size) {
  const unsigned words = RC_WORDS(size);
  rc_obj o = size <= RC_MAX_KEPT_SIZE ? rc_free_lists[words] : 0;
  if (RC_UNLIKELY(!o)) return rc_new_slowly(tag, references, words);
  rc_free_lists[words] = RC_AT(rc_obj, o, 8);
  *o = (lean_object){.m_rc = 1, .m_cs_sz = 8 * words + 1, .m_other = references, .m_tag = tag};
  return o;
}

RC_INLINE void rc_free_cell(rc_obj o, unsigned size) {
  if (size <= RC_MAX_KEPT_SIZE && rc_is_ours(o)) {
    RC_AT(rc_obj, o, 8) = rc_free_lists[RC_WORDS(size)];
    rc_free_lists[RC_WORDS(size)] = o;
  } else {
    rc_give_back(o);
  }
}

#define rc_free_any_cell(o) rc_free_cell(o, (o)->m_cs_sz & ~1)

/* An object that is no cell. The header of one of Lean's says nothing of where it is from. */
RC_INLINE rc_obj rc_new_object(unsigned tag, unsigned other, size_t size) {
  return RC_LIKELY(size <= RC_MAX_KEPT_SIZE) ? rc_new_cell(tag, other, size)
                                             : rc_new_large(tag, other, size);
}
RC_DECLARE char* rc_heap;
RC_DECLARE size_t rc_heap_size;
#define rc_free_object(o)                                                         \
  (RC_LIKELY((size_t)((char*)(o) - rc_heap) < rc_heap_size) ? rc_free_any_cell(o) \
                                                            : lean_free_object(o))
#else
/* Any other keeps the cells that a thread freed, by size, for it to use again. They came from
   Lean's allocator, so any code on any thread may still free what is built in them. */
#ifdef RC_NO_FREE_LISTS
#define RC_MAX_KEPT_SIZE 0
#else
#define RC_MAX_KEPT_SIZE 96
#endif
#ifndef RC_MAX_KEPT_CELLS
#define RC_MAX_KEPT_CELLS 8192
#endif
struct rc_free_list {
  lean_object* first;
  /* How many more it may take. It is 0 until the thread has arranged to empty the list at its end.
   */
  size_t room;
};
RC_DECLARE _Thread_local struct rc_free_list rc_free_lists[RC_MAX_KEPT_SIZE / 8 + 1];

/* Lean records the size of a cell, and goes by that when it compares, copies or frees one. So cells
   of ours record what Lean's would. Every allocator hands out whole words. */
#ifdef LEAN_MIMALLOC
#define RC_RECORD_SIZE(o, size) ((o)->m_cs_sz = RC_RECORDED(size))
#else
#define RC_RECORD_SIZE(o, size) (RC_AT(rc_u64, o, -8) = (size))
#endif

RC_INLINE void rc_retag(rc_obj o, unsigned tag, unsigned references, unsigned size) {
  o->m_tag = tag;
  o->m_other = references;
  RC_RECORD_SIZE(o, size);
  /* Lean compares cells bytewise when it shares them, padding included. */
  if (size % 8 != 0) RC_AT(rc_u64, o, size / 8 * 8) = 0;
}

RC_INLINE struct rc_free_list* rc_free_list_for(unsigned size) {
  return &rc_free_lists[size <= RC_MAX_KEPT_SIZE ? RC_WORDS(size) : 0];
}

RC_INLINE rc_obj rc_new_cell(unsigned tag, unsigned references, unsigned size) {
  struct rc_free_list* list = rc_free_list_for(size);
  rc_obj o = list->first;
  if (RC_LIKELY(size <= RC_MAX_KEPT_SIZE && o)) {
    list->first = RC_AT(rc_obj, o, 8);
    ++list->room;
  } else {
    o = lean_alloc_small_object(8 * RC_WORDS(size));
  }
  lean_set_st_header(o, tag, references);
  rc_retag(o, tag, references, size);
  return o;
}

RC_INLINE void rc_free_cell(rc_obj o, unsigned size) {
  struct rc_free_list* list = rc_free_list_for(size);
  if (RC_UNLIKELY(size > RC_MAX_KEPT_SIZE || list->room == 0)) {
    rc_give_back(o);
    return;
  }
  RC_AT(rc_obj, o, 8) = list->first;
  list->first = o;
  --list->room;
}

#define rc_free_any_cell(o) rc_free_cell(o, lean_small_object_size(o))
#define rc_new_object(tag, other, size) rc_new_large(tag, other, size)
#define rc_free_object(o) lean_free_object(o)
#endif

RC_INLINE rc_obj rc_new_closure(void* code, unsigned arity, unsigned bound) {
  rc_obj o = rc_new_object(LeanClosure, 0, sizeof(lean_closure_object) + 8 * bound);
  lean_to_closure(o)->m_fun = code;
  lean_to_closure(o)->m_arity = arity;
  lean_to_closure(o)->m_num_fixed = bound;
  return o;
}

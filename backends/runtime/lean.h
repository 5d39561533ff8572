/* Lean's runtime, as a target with fixed layouts. */
#include <lean/lean.h>
#include <sched.h>

typedef lean_object* __attribute__((may_alias)) rc_obj;

/* Cells that this thread freed, by size, for it to use again. They came from Lean's allocator, so
   any code on any thread may still free what is built in them. */
#if defined(RC_STATS) || defined(RC_MALLOC) || defined(RC_NO_FREE_LISTS)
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
RC_DECLARE RC_NOINLINE void rc_give_back(lean_object* o);
RC_DECLARE RC_NOINLINE void rc_destroy(lean_object* o);

/* Lean records the size of a cell, and goes by that when it compares, copies or frees one. So cells
   of ours record what Lean's would. Every allocator hands out whole words. */
#undef RC_CELL_SIZE
#define RC_CELL_SIZE(rounded, exact) (exact)
#define RC_WORDS(size) (((size) + 7) / 8)
#ifdef LEAN_MIMALLOC
#define RC_RECORDED(size) (8 * RC_WORDS(size))
#define RC_RECORD_SIZE(o, size) ((o)->m_cs_sz = RC_RECORDED(size))
#else
#define RC_RECORDED(size) (size)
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

RC_INLINE void rc_pin_cell(rc_obj o, unsigned tag, unsigned references, unsigned size) {
  lean_set_non_heap_header(o, RC_RECORDED(size), tag, references);
}

#define rc_tag(o) lean_ptr_tag(o)
#define rc_has_layout(o, tag, references, size) \
  (RC_IS_CELL(o) && (o)->m_tag == (tag) && (o)->m_other == (references))

RC_INLINE void rc_retain(rc_obj o) {
  if (!RC_IS_CELL(o)) return;
  RC_COUNT(retains, o->m_rc != 0);
  lean_inc_ref(o);
}

/* Another thread may have given up its reference since the count was tested. */
RC_INLINE void rc_unshare(rc_obj o) {
  RC_COUNT(releases, o->m_rc != 0);
  if (RC_LIKELY(o->m_rc > 1)) {
    --o->m_rc;
  } else if (o->m_rc != 0) {
    rc_destroy(o);
  }
}

RC_INLINE void rc_release(rc_obj o) {
  if (RC_IS_CELL(o)) rc_unshare(o);
}

#define rc_is_unique(o) RC_LIKELY((o)->m_rc == 1)

#define RC_BOXED(name, type)                                 \
  RC_INLINE rc_obj rc_box_##name(type value) {               \
    rc_obj o = rc_new_cell(0, 0, 8 + sizeof(type));          \
    RC_AT(type, o, 8) = value;                               \
    return o;                                                \
  }                                                          \
  RC_INLINE type rc_unbox_##name(rc_obj o) {                 \
    return RC_LIKELY(RC_IS_CELL(o)) ? RC_AT(type, o, 8) : 0; \
  }
RC_BOXED(u64, rc_u64)
RC_BOXED(f32, rc_f32)
RC_BOXED(f64, rc_f64)

#define rc_new_string(text, length) lean_mk_string_from_bytes(text, length)
#define rc_new_closure(code, arity, bound) lean_alloc_closure(code, arity, bound)
#define RC_BOUND(closure, i) (lean_closure_arg_cptr(closure)[i])
RC_DECLARE rc_obj rc_apply_many(rc_obj closure, size_t count, rc_obj* arguments);

RC_INLINE rc_obj rc_apply(rc_obj f, size_t count, rc_obj* a) {
  switch (count) {
    case 1:
      return lean_apply_1(f, a[0]);
    case 2:
      return lean_apply_2(f, a[0], a[1]);
    case 3:
      return lean_apply_3(f, a[0], a[1], a[2]);
    case 4:
      return lean_apply_4(f, a[0], a[1], a[2], a[3]);
    default:
      return rc_apply_many(f, count, a);
  }
}

/* The common cases of primitives that Lean keeps out of line. The macros below send calls here. */
RC_INLINE rc_obj rc_array_push(rc_obj o, rc_obj element) {
  lean_array_object* array = lean_to_array(o);
  if (RC_UNLIKELY(o->m_rc != 1 || array->m_size == array->m_capacity))
    return lean_array_push(o, element);
  array->m_data[array->m_size++] = element;
  return o;
}

RC_INLINE rc_obj rc_string_push(rc_obj o, rc_u32 character) {
  lean_string_object* string = lean_to_string(o);
  if (RC_UNLIKELY(o->m_rc != 1 || character >= 0x80 || string->m_size == string->m_capacity))
    return lean_string_push(o, character);
  char* end = string->m_data + string->m_size++;
  ++string->m_length;
  end[-1] = (char)character;
  end[0] = 0;
  return o;
}

RC_INLINE _Bool rc_is_ascii_at(rc_obj string, rc_obj position) {
  return RC_LIKELY(!RC_IS_CELL(position) && lean_unbox(position) < lean_string_size(string) - 1 &&
                   (rc_u8)lean_string_cstr(string)[lean_unbox(position)] < 0x80);
}

RC_INLINE rc_u32 rc_string_get(rc_obj string, rc_obj position) {
  return rc_is_ascii_at(string, position) ? (rc_u8)lean_string_cstr(string)[lean_unbox(position)]
                                          : lean_string_utf8_get(string, position);
}

RC_INLINE rc_obj rc_string_next(rc_obj string, rc_obj position) {
  return rc_is_ascii_at(string, position) ? lean_box(lean_unbox(position) + 1)
                                          : lean_string_utf8_next(string, position);
}

#define lean_array_push(array, element) rc_array_push(array, element)
#define lean_string_push(string, character) rc_string_push(string, character)
#define lean_string_utf8_get(string, position) rc_string_get(string, position)
#define lean_string_utf8_next(string, position) rc_string_next(string, position)

/* The front end calls these. Emptying a place never complains, since the write that follows will.
 */
RC_INLINE rc_obj rc_lean_array_uvacate(rc_obj array, rc_u64 index) {
  return index < lean_array_size(array) ? lean_array_uset(array, index, lean_box(0)) : array;
}

RC_INLINE rc_obj rc_lean_array_vacate(rc_obj array, rc_obj index) {
  return RC_IS_CELL(index) ? array : rc_lean_array_uvacate(array, lean_unbox(index));
}

/* For references that no other thread can reach. */
RC_INLINE rc_obj rc_lean_private_swap(rc_obj ref, rc_obj value) {
  const rc_obj old = lean_to_ref(ref)->m_value;
  lean_to_ref(ref)->m_value = value;
  return old;
}

RC_INLINE rc_obj rc_lean_private_take(rc_obj ref) { return rc_lean_private_swap(ref, 0); }

RC_INLINE rc_obj rc_lean_private_get(rc_obj ref) {
  lean_inc(lean_to_ref(ref)->m_value);
  return lean_to_ref(ref)->m_value;
}

RC_INLINE rc_obj rc_lean_private_set(rc_obj ref, rc_obj value) {
  const rc_obj old = rc_lean_private_swap(ref, value);
  if (old) lean_dec(old);
  return lean_box(0);
}

RC_INLINE void rc_lean_private_vacate(rc_obj ref) { rc_lean_private_set(ref, lean_box(0)); }

/* Another thread may read a global or shared reference at any time, so that keeps its value. */
RC_INLINE void rc_lean_ref_vacate(rc_obj ref) {
  if (lean_is_st(ref)) rc_lean_private_vacate(ref);
}

#ifdef RC_STATS
RC_DECLARE void rc_will_update(rc_obj o);
RC_DECLARE void rc_did_copy(rc_obj result, rc_obj updated);
RC_DECLARE void rc_note_constant(rc_obj o);
#else
#define rc_note_constant(o) ((void)0)
#define rc_will_update(o) ((void)0)
#define rc_did_copy(result, updated) ((void)0)
#endif

RC_INLINE rc_obj rc_immortal(rc_obj o) {
  lean_mark_persistent(o);
  rc_note_constant(o);
  return o;
}

typedef int rc_once;
enum { RC_NOT_BEGUN, RC_BEGUN, RC_DONE };
#define rc_is_done(state) (__atomic_load_n(state, __ATOMIC_ACQUIRE) == RC_DONE)
RC_DECLARE _Bool rc_begin_once(rc_once* state);
RC_DECLARE void rc_end_once(rc_once* state);

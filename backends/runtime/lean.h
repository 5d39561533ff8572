/* Lean's runtime, as a target with fixed layouts. It follows lean_cells.h. */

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

#define RC_BOUND(closure, i) (lean_closure_arg_cptr(closure)[i])
RC_DECLARE rc_obj rc_apply_many(rc_obj closure, size_t count, rc_obj* arguments);

RC_DECLARE rc_obj rc_apply_1(rc_obj closure, rc_obj a);
RC_DECLARE rc_obj rc_apply_2(rc_obj closure, rc_obj a, rc_obj b);
RC_DECLARE rc_obj rc_apply_3(rc_obj closure, rc_obj a, rc_obj b, rc_obj c);
RC_DECLARE rc_obj rc_apply_4(rc_obj closure, rc_obj a, rc_obj b, rc_obj c, rc_obj d);

RC_INLINE rc_obj rc_apply(rc_obj f, size_t count, rc_obj* a) {
  switch (count) {
    case 1:
      return rc_apply_1(f, a[0]);
    case 2:
      return rc_apply_2(f, a[0], a[1]);
    case 3:
      return rc_apply_3(f, a[0], a[1], a[2]);
    case 4:
      return rc_apply_4(f, a[0], a[1], a[2], a[3]);
    default:
      return rc_apply_many(f, count, a);
  }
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

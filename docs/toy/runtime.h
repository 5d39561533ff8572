#ifndef RECLAIM_DOCS_TOY_RUNTIME_H_
#define RECLAIM_DOCS_TOY_RUNTIME_H_
/* The runtime of the tutorial: every object is a cell from malloc. It has no floats or strings. */

typedef struct toy_cell {
  uint32_t count; /* 0 for one that never dies */
  uint16_t tag, references;
} __attribute__((may_alias)) toy_cell;
typedef toy_cell* __attribute__((may_alias)) rc_obj;

RC_DECLARE rc_obj rc_new_cell(unsigned tag, unsigned references, unsigned size);
RC_DECLARE void rc_free_cell(rc_obj o, unsigned size);
RC_DECLARE void rc_unshare(rc_obj o);
#define rc_retag(o, new_tag, count, size) ((o)->tag = (new_tag), (o)->references = (count))
#define rc_pin_cell(o, tag, references, size) (*(o) = (toy_cell){0, tag, references})
#define rc_tag(o) ((o)->tag)
#define rc_has_layout(o, its_tag, count, size) \
  (RC_IS_CELL(o) && (o)->tag == (its_tag) && (o)->references == (count))
#define rc_is_unique(o) ((o)->count == 1)

RC_INLINE void rc_retain(rc_obj o) {
  if (RC_IS_CELL(o) && o->count != 0) ++o->count;
}
RC_INLINE void rc_release(rc_obj o) {
  if (RC_IS_CELL(o)) rc_unshare(o);
}

/* This is why the language wants a runtime of its own: its integers have 63 bits, and no box. */
#define rc_box_u64(n) RC_IMMEDIATE(n)
#define rc_unbox_u64(o) ((intptr_t)(o) >> 1)

/* A closure is a cell of the values that it binds, followed by its code and arity. */
#define RC_BOUND(closure, i) RC_AT(rc_obj, closure, 8 + 8 * (i))
RC_DECLARE rc_obj rc_new_closure(void* code, unsigned arity, unsigned bound);
RC_DECLARE rc_obj rc_apply(rc_obj closure, size_t count, rc_obj* arguments);

RC_DECLARE rc_obj rc_immortal(rc_obj o);
typedef _Bool rc_once;
#define rc_is_done(state) (*(state))
#define rc_begin_once(state) (!*(state))
#define rc_end_once(state) (*(state) = 1)

#endif

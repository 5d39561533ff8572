/* Frees cycles by trial deletion (Lins, 1992; Bacon and Rajan, 2001). The candidates are not the
   objects whose count has fallen, but those that a write may have closed a cycle at. Every cycle
   has one, and so no release need do anything more. */

/* Calls `rc_reach` for each reference of an object that may lead to a watched one. */
typedef void (*rc_tracer)(rc_obj o);
RC_DECLARE void rc_reach(rc_obj o, rc_tracer trace);
/* While this is set, the tracer of a watched object empties it instead, and releases it. */
RC_DECLARE _Bool rc_cutting;
/* How many elements of blocks have been looked at. */
RC_DECLARE int64_t rc_scanned;
/* Emitted with the program: traces any object that has a shape. */
RC_DECLARE void rc_trace(rc_obj o);
RC_DECLARE void rc_trace_built_in(rc_obj o);

/* An object's `place` is 0 until it is watched. A free item has no tracer, and holds the next. */
struct rc_list {
  struct rc_item {
    uintptr_t object;
    rc_tracer trace;
  }* items;
  size_t size, capacity;
};
RC_DECLARE struct rc_list rc_watched;
RC_DECLARE uint32_t rc_free_place;
RC_DECLARE RC_COLD void rc_add_place(void);
RC_DECLARE RC_NOINLINE void rc_collect(void);

/* For testing the collector. */
#ifdef RC_COLLECT_AT_ONCE
#define RC_COLLECTION_IS_DUE 1
#else
#define RC_COLLECTION_IS_DUE RC_UNLIKELY(rc_room < 0)
#endif

/* Follows each write that may close a cycle. */
RC_INLINE void rc_watch(rc_obj o, rc_u32* place, rc_tracer trace) {
  if (*place == 0 && o->count > 0) {
    if (RC_UNLIKELY(rc_free_place == 0)) rc_add_place();
    struct rc_item* item = &rc_watched.items[(*place = rc_free_place) - 1];
    rc_free_place = (uint32_t)item->object;
    *item = (struct rc_item){(uintptr_t)o, trace};
  }
  if (RC_COLLECTION_IS_DUE) rc_collect();
}

RC_INLINE void rc_unwatch(rc_u32* place) {
  if (*place == 0) return;
  rc_watched.items[*place - 1] = (struct rc_item){rc_free_place, 0};
  rc_free_place = *place;
  *place = 0;
}

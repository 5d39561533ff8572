enum { RC_LEAST_ROOM = 256 << 10 };
RC_DEFINE int64_t rc_room = RC_LEAST_ROOM;
RC_DEFINE _Bool rc_cutting;
RC_DEFINE int64_t rc_scanned;
RC_DEFINE struct rc_list rc_watched;
RC_DEFINE uint32_t rc_free_place;

static RC_COLD void rc_grow_list(struct rc_list* list) {
  list->capacity = 2 * list->capacity + 256;
  list->items = (struct rc_item*)realloc(list->items, list->capacity * sizeof *list->items);
  if (!list->items) rc_trap("trap: out of memory");
}

RC_INLINE void rc_push(struct rc_list* list, rc_obj o, rc_tracer trace) {
  if (RC_UNLIKELY(list->size == list->capacity)) rc_grow_list(list);
  list->items[list->size++] = (struct rc_item){(uintptr_t)o, trace};
}

RC_DEFINE void rc_add_place(void) {
  if (rc_watched.size == UINT32_MAX) rc_trap("trap: out of memory");
  rc_push(&rc_watched, 0, 0);
  rc_free_place = (uint32_t)rc_watched.size;
}

/* An object on trial has the complement of its count, less the references from others on trial. */
#define RC_IS_ON_TRIAL(o) ((o)->count < 0 && (o)->count != INT32_MIN)
static enum { RC_IDLE, RC_SUBTRACT, RC_ACQUIT, RC_RESTORE } rc_phase;
static struct rc_list rc_on_trial, rc_acquitted;

RC_DEFINE void rc_reach(rc_obj o, rc_tracer trace) {
  if (o->count > 0) {
    if (rc_phase != RC_SUBTRACT) {
      ++o->count;
    } else {
      o->count = ~(o->count - 1);
      rc_push(&rc_on_trial, o, trace);
    }
  } else if (RC_IS_ON_TRIAL(o)) {
    if (rc_phase != RC_ACQUIT) {
      o->count += rc_phase == RC_SUBTRACT ? 1 : -1;
    } else {
      o->count = ~o->count + 1;
      rc_push(&rc_acquitted, o, trace);
    }
  }
}

RC_DEFINE void rc_trace_built_in(rc_obj o) {
  for (size_t i = 0; RC_VARIETY(o) != RC_STRING && i < RC_NUM_BOUND(o); ++i) {
    const rc_obj bound = RC_AT(rc_obj, o, 16 + 8 * i);
    if (RC_IS_CELL(bound)) rc_reach(bound, rc_trace);
  }
}

RC_INLINE void rc_trace_item(struct rc_item item) { item.trace((rc_obj)item.object); }

static void rc_subtract_inner_references(void) {
  rc_phase = RC_SUBTRACT;
  /* One root at a time, since objects that were made together lie together. */
  for (size_t i = 0, traced = 0; i < rc_watched.size; ++i) {
    const rc_obj o = (rc_obj)rc_watched.items[i].object;
    if (!rc_watched.items[i].trace || o->count <= 0) continue;
    o->count = ~o->count;
    rc_push(&rc_on_trial, o, rc_watched.items[i].trace);
    while (traced < rc_on_trial.size) rc_trace_item(rc_on_trial.items[traced++]);
  }
}

/* All that is referred to from elsewhere, and all that this reaches. Gives how many those are. */
static int64_t rc_acquit(void) {
  rc_phase = RC_ACQUIT;
  int64_t live = 0;
  for (size_t i = 0; i < rc_on_trial.size; ++i) {
    const rc_obj o = (rc_obj)rc_on_trial.items[i].object;
    if (!RC_IS_ON_TRIAL(o) || ~o->count == 0) continue;
    o->count = ~o->count;
    rc_push(&rc_acquitted, o, rc_on_trial.items[i].trace);
    for (; rc_acquitted.size > 0; ++live) rc_trace_item(rc_acquitted.items[--rc_acquitted.size]);
  }
  return live;
}

/* The garbage gets its counts back, and its watched objects are emptied. That leaves no cycle, so
   the usual destroyers do the rest. */
static void rc_free_garbage(void) {
  rc_phase = RC_RESTORE;
  size_t dead = 0;
  for (size_t i = 0; i < rc_on_trial.size; ++i) {
    if (RC_IS_ON_TRIAL((rc_obj)rc_on_trial.items[i].object))
      rc_trace_item(rc_on_trial.items[dead++] = rc_on_trial.items[i]);
  }
  for (size_t i = 0; dead > 0 && i < rc_watched.size; ++i) {
    const rc_obj o = (rc_obj)rc_watched.items[i].object;
    if (!rc_watched.items[i].trace || !RC_IS_ON_TRIAL(o)) continue;
    --o->count;
    rc_push(&rc_acquitted, o, rc_watched.items[i].trace);
  }
  while (dead > 0) {
    const rc_obj o = (rc_obj)rc_on_trial.items[--dead].object;
    o->count = ~o->count;
  }
  rc_cutting = 1;
  while (rc_acquitted.size > 0) rc_trace_item(rc_acquitted.items[--rc_acquitted.size]);
  rc_cutting = 0;
}

RC_DEFINE void rc_collect(void) {
  /* A destructor may call an export. */
  if (rc_phase != RC_IDLE) return;
  rc_subtract_inner_references();
  rc_scanned = 0;
  const int64_t live = rc_acquit(), scanned = rc_scanned;
  rc_free_garbage();
  free(rc_on_trial.items);
  free(rc_acquitted.items);
  rc_on_trial = rc_acquitted = (struct rc_list){0};
  rc_phase = RC_IDLE;
  /* What was looked at in vain is paid for by the allocations that must come before the next time.
   */
  rc_room = RC_LEAST_ROOM + 64 * live + 16 * scanned + 4 * (int64_t)rc_watched.size;
}

/* The rest of `--stats` for Lean's runtime: copies, and what is left at the end. */
#ifdef RC_STATS
/* A list counts as the array of its elements. */
static size_t rc_bytes_of_contents(rc_obj o) {
  if (!RC_IS_CELL(o)) return 0;
  if (lean_is_array(o)) return 8 * lean_array_size(o);
  if (lean_is_sarray(o)) return lean_sarray_elem_size(o) * lean_sarray_size(o);
  if (lean_is_string(o)) return lean_string_size(o) - 1;
  size_t bytes = 0;
  for (; rc_has_layout(o, 1, 2, 24); o = lean_ctor_get(o, 1)) bytes += 8;
  return bytes;
}

/* Lean would have made most constants before counting began. */
static void rc_count_contents(rc_obj o) {
  const size_t bytes = rc_counting && !rc_making_constants ? rc_bytes_of_contents(o) : 0;
  if (bytes > 0) rc_count_copy(bytes);
}

RC_DEFINE void rc_will_update(rc_obj o) {
  if (RC_IS_CELL(o) && !lean_is_exclusive(o) && !lean_is_ctor(o)) rc_count_contents(o);
}

RC_DEFINE void rc_did_copy(rc_obj result, rc_obj updated) {
  if (result != updated) rc_count_contents(result);
}

/* The IO.Refs that are constants, or fields of one. What they hold at the end is no leak. */
static struct rc_constant_ref {
  lean_object* ref;
  struct rc_constant_ref* next;
}* rc_constant_refs;

RC_DEFINE void rc_note_constant(rc_obj o) {
  const size_t fields = RC_IS_CELL(o) && lean_is_ctor(o) ? o->m_other : 0;
  for (size_t i = 0; i <= fields; ++i) {
    lean_object* ref = i == 0 ? o : lean_ctor_get(o, i - 1);
    /* `calloc` is not counted. */
    struct rc_constant_ref* entry =
        RC_IS_CELL(ref) && lean_is_ref(ref) ? calloc(1, sizeof *entry) : 0;
    if (!entry) continue;
    entry->ref = ref;
    entry->next = __atomic_exchange_n(&rc_constant_refs, entry, __ATOMIC_ACQ_REL);
  }
}

/* A program that calls `exit` frees nothing more, and so leaks nothing. */
static _Bool rc_has_returned;

static int64_t rc_objects_left(void) {
  return __atomic_load_n(&rc_stats.allocations, __ATOMIC_RELAXED) -
         __atomic_load_n(&rc_stats.frees, __ATOMIC_RELAXED) - rc_constant_objects;
}

static void rc_report_at_exit(void) {
  const struct rc_counters at_exit = rc_stats;
  for (struct rc_constant_ref* entry = rc_constant_refs; rc_has_returned && entry;
       entry = entry->next) {
    lean_object** value = &lean_to_ref(entry->ref)->m_value;
    if (*value) lean_dec(*value);
    *value = lean_box(0);
  }
  /* Nobody waits for the thread of a dedicated task, which frees its own memory as it ends. */
  for (int i = 0; i < 1000 && rc_has_returned && rc_objects_left() > 0; ++i) usleep(1000);
  const int64_t left = rc_objects_left();
  rc_counting = 0;
  fflush(stdout);
  rc_report(at_exit, rc_has_returned && left > 0 ? left : 0);
}

static void rc_begin_counting(void) {
  rc_await_event_thread();
  rc_counting = 1;
  atexit(rc_report_at_exit);
}
#endif

/* Every library defines these, and the linker picks one of each. So they work on the objects of
   any library, and use no memory of this one. */
#define RC_WEAK __attribute__((weak))

RC_WEAK reclaim_object* reclaim_retain(reclaim_object* object) {
  if (RC_IS_CELL(object)) rc_retain((rc_obj)object);
  return object;
}

RC_WEAK void reclaim_release(reclaim_object* object) {
  rc_obj o = (rc_obj)object;
  if (RC_IS_CELL(o) && rc_drop(o) && !rc_send_home(o)) rc_destroy_own(o);
}

RC_DEFINE void rc_destroy_own(rc_obj o) {
  rc_destroy(o, 0);
  rc_drain();
}

#ifdef RC_STATS
static void rc_destroy_counted_string(rc_obj o) {
  rc_count_free(RC_LENGTH(o));
  rc_free_large(o);
}
#else
#define rc_destroy_counted_string 0
#endif

RC_WEAK reclaim_object* reclaim_string_new(const char* bytes, size_t length) {
  rc_obj o = rc_begin_string(rc_allocate_large(24 + length), length);
  *rc_home_of(o) = rc_destroy_counted_string;
  if (length > 0) memcpy(RC_CONTENTS(o), bytes, length);
  return (reclaim_object*)o;
}

RC_WEAK const char* reclaim_string_data(const reclaim_object* string) {
  return RC_CONTENTS(string);
}

RC_WEAK size_t reclaim_string_length(const reclaim_object* string) { return RC_LENGTH(string); }

RC_WEAK void* reclaim_opaque_data(const reclaim_object* opaque) {
  return (void*)RC_AT(rc_obj, opaque, 8);
}

reclaim_object* reclaim_retain(reclaim_object* object) {
  if (RC_IS_CELL(object)) rc_retain((rc_obj)object);
  return object;
}

void reclaim_release(reclaim_object* object) { rc_release_any((rc_obj)object); }

reclaim_object* reclaim_string_new(const char* bytes, size_t length) {
  rc_reserve_memory();
  return (reclaim_object*)rc_new_string(bytes, length);
}
const char* reclaim_string_data(const reclaim_object* string) { return RC_CONTENTS(string); }
size_t reclaim_string_length(const reclaim_object* string) { return RC_LENGTH(string); }
void* reclaim_opaque_data(const reclaim_object* opaque) { return (void*)RC_AT(rc_obj, opaque, 8); }

/* A reference to a string, a data value, a closure or an opaque value. Whoever owns one must
   release it, or hand it to a function that consumes it. */
typedef struct reclaim_object reclaim_object;

reclaim_object* reclaim_retain(reclaim_object* object);
void reclaim_release(reclaim_object* object);

/* Copies the bytes. */
reclaim_object* reclaim_string_new(const char* bytes, size_t length);
/* Ends with a zero byte, and is valid while the string is. */
const char* reclaim_string_data(const reclaim_object* string);
size_t reclaim_string_length(const reclaim_object* string);

void* reclaim_opaque_data(const reclaim_object* opaque);

/* An array of scalars. Element (i, j) is at `i * strides[0] + j * strides[1]` elements from `data`.
   Only the result of an export has an owner: release it when you have finished reading. */
typedef struct {
  void* data;
  int64_t sizes[8], strides[8];
  reclaim_object* owner;
} reclaim_array;

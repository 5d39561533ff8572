/* C would take a zero byte for the end. */
static _Bool rc_is_c_string(rc_obj text) {
  return strlen(RC_CONTENTS(text)) == (size_t)RC_LENGTH(text);
}

RC_DEFINE _Bool rc_parse_int(rc_obj text, rc_i64* value) {
  uint64_t bits;
  const _Bool good = rc_is_c_string(text) &&
                     rc_read_integer(RC_CONTENTS(text), (uint64_t)INT64_MAX + 1, INT64_MAX, &bits);
  *value = good ? (int64_t)bits : 0;
  return good;
}

RC_DEFINE _Bool rc_parse_float(rc_obj text, rc_f64* value) {
  double read;
  const _Bool good = rc_is_c_string(text) && rc_read_float(RC_CONTENTS(text), 0, &read);
  *value = good ? read : 0;
  return good;
}

RC_DEFINE rc_obj rc_format_fixed(double value, int64_t decimals) {
  if (!isfinite(value)) return rc_text_to_string(rc_not_finite(value));
  const int length = snprintf(0, 0, "%.*f", (int)decimals, value);
  const rc_obj text = rc_blank_string(length);
  snprintf(RC_CONTENTS(text), length + 1, "%.*f", (int)decimals, value);
  return text;
}

RC_DEFINE rc_obj rc_from_bytes(const char* first, int64_t length, int64_t stride) {
  const rc_obj text = rc_blank_string(length);
  for (int64_t i = 0; i < length; ++i) RC_CONTENTS(text)[i] = first[i * stride];
  return text;
}

RC_DEFINE rc_obj rc_read_line(void) {
  static char* line;
  static size_t capacity;
  const ssize_t length = getdelim(&line, &capacity, '\n', stdin);
  return length < 0 ? rc_blank_string(0) : rc_new_string(line, length);
}

/* It may be a pipe, whose size is not known. */
RC_DEFINE _Bool rc_read_file(rc_obj path, rc_obj* contents) {
  FILE* file = rc_is_c_string(path) ? fopen(RC_CONTENTS(path), "rb") : 0;
  char* bytes = 0;
  size_t length = 0;
  for (size_t capacity = 0; file && length == capacity;) {
    capacity = 2 * capacity + 4096;
    bytes = (char*)realloc(bytes, capacity);
    if (!bytes) rc_trap("trap: out of memory");
    length += fread(bytes + length, 1, capacity - length, file);
  }
  const _Bool good = file && !ferror(file);
  *contents = good ? rc_new_string(bytes, length) : rc_blank_string(0);
  free(bytes);
  if (file) fclose(file);
  return good;
}

RC_DEFINE _Bool rc_write_file(rc_obj path, rc_obj contents, const char* mode) {
  FILE* file = rc_is_c_string(path) ? fopen(RC_CONTENTS(path), mode) : 0;
  if (!file) return 0;
  const size_t length = RC_LENGTH(contents),
               written = fwrite(RC_CONTENTS(contents), 1, length, file);
  return fclose(file) == 0 && written == length;
}

RC_DEFINE void rc_write_error(rc_obj text) {
  fflush(stdout);
  fwrite(RC_CONTENTS(text), 1, RC_LENGTH(text), stderr);
}

RC_DEFINE void rc_exit(int64_t status) {
  if (fflush(0) != 0 || ferror(stdout)) rc_trap("trap: the output could not be written");
#ifdef RC_STATS
  rc_report(rc_stats, 0);
#endif
  _Exit(status & 0xFF);
}

RC_DEFINE void rc_fail(const char* where, rc_obj message) {
  fflush(stdout);
  fputs(where, stderr);
  rc_write_error(message);
  rc_trap("");
}

#include <errno.h>

static rc_obj rc_begin_string(void* memory, size_t length) {
  rc_count_allocation(length);
  rc_obj o = (rc_obj)memory;
  o->count = 1;
  o->shape = RC_BUILT_IN;
  RC_VARIETY(o) = RC_STRING;
  RC_LENGTH(o) = length;
  RC_CONTENTS(o)[length] = 0;
  return o;
}

/* The size of a string's memory follows from its length, so the room to grow needs no field. A
   large one is rounded up to three significant bits. */
static size_t rc_string_size(size_t length) {
  const size_t size = 17 + length;
  if (size <= RC_MAX_SMALL) return RC_WORDS(size) * 8;
  const size_t step = (size_t)1 << (61 - __builtin_clzll(size));
  return (size + step - 1) & -step;
}

static rc_obj rc_blank_string(size_t length) {
  return rc_begin_string(rc_take_memory(rc_string_size(length)), length);
}

RC_DEFINE rc_obj rc_new_string(const char* text, size_t length) {
  rc_obj o = rc_blank_string(length);
  memcpy(RC_CONTENTS(o), text, length);
  return o;
}

RC_DEFINE void rc_destroy_string(rc_obj o, int depth) {
  if (rc_send_home(o)) return;
  rc_count_free(RC_LENGTH(o));
  rc_give_memory(o, rc_string_size(RC_LENGTH(o)));
}

RC_DEFINE rc_obj rc_concat(rc_obj a, rc_obj b) {
  rc_obj o = rc_blank_string(RC_LENGTH(a) + RC_LENGTH(b));
  memcpy(RC_CONTENTS(o), RC_CONTENTS(a), RC_LENGTH(a));
  memcpy(RC_CONTENTS(o) + RC_LENGTH(a), RC_CONTENTS(b), RC_LENGTH(b));
  rc_count_copy(RC_LENGTH(o));
  return o;
}

RC_DEFINE rc_obj rc_append(rc_obj a, rc_obj b) {
  if (!rc_is_unique(a) || !rc_is_ours(a)) {
    const rc_obj joined = rc_concat(a, b);
    if (rc_drop(a)) rc_destroy_string(a, 0);
    return joined;
  }
  const size_t had = RC_LENGTH(a), added = RC_LENGTH(b);
  if (17 + had + added > rc_string_size(had)) {
    void* larger = memcpy(rc_take_memory(rc_string_size(had + added)), a, 16 + had);
    rc_give_memory(a, rc_string_size(had));
    a = (rc_obj)larger;
  }
  memcpy(RC_CONTENTS(a) + had, RC_CONTENTS(b), added + 1);
  RC_LENGTH(a) = had + added;
  rc_count_growth(added);
  rc_count_copy(added);
  return a;
}

RC_DEFINE rc_obj rc_substring(rc_obj string, int64_t from, int64_t to) {
  rc_count_copy(to - from);
  return rc_new_string(RC_CONTENTS(string) + from, to - from);
}

RC_DEFINE int rc_compare(rc_obj a, rc_obj b) {
  if (a == b) return 0;
  const int64_t left = RC_LENGTH(a), right = RC_LENGTH(b);
  const int order = memcmp(RC_CONTENTS(a), RC_CONTENTS(b), left < right ? left : right);
  return order != 0 ? order : (left > right) - (left < right);
}

static rc_text rc_word(const char* word) {
  rc_text text = {strlen(word), ""};
  memcpy(text.bytes, word, text.length);
  return text;
}

RC_DEFINE rc_text rc_format_bool(_Bool value) { return rc_word(value ? "true" : "false"); }

RC_DEFINE rc_text rc_format_char(uint32_t code) {
  rc_text text = {1 + (code >= 0x80) + (code >= 0x800) + (code >= 0x10000), ""};
  for (size_t i = text.length - 1; i > 0; --i, code >>= 6)
    text.bytes[i] = (char)(0x80 | (code & 0x3F));
  text.bytes[0] = (char)(text.length == 1 ? code : (0xFF00u >> text.length) | code);
  return text;
}

static rc_text rc_digits(uint64_t magnitude, _Bool negative) {
  rc_text text = {1 + negative, "-"};
  for (uint64_t rest = magnitude; rest >= 10; rest /= 10) ++text.length;
  for (size_t i = text.length; i > negative; magnitude /= 10)
    text.bytes[--i] = (char)('0' + magnitude % 10);
  return text;
}

RC_DEFINE rc_text rc_format_signed(int64_t value) {
  return rc_digits(value < 0 ? -(uint64_t)value : (uint64_t)value, value < 0);
}
RC_DEFINE rc_text rc_format_unsigned(uint64_t value) { return rc_digits(value, 0); }

static rc_text rc_not_finite(double value) {
  return rc_word(value != value ? "NaN" : value < 0 ? "-Infinity" : "Infinity");
}

/* With as many digits as it takes to read the same number back. */
static rc_text rc_shortest(double value, _Bool single) {
  if (!isfinite(value)) return rc_not_finite(value);
  rc_text text;
  for (int digits = single ? 6 : 15;; ++digits) {
    text.length = snprintf(text.bytes, sizeof text.bytes, "%.*g", digits, value);
    if (digits == 17 || (single ? strtof(text.bytes, 0) : strtod(text.bytes, 0)) == value)
      return text;
  }
}

RC_DEFINE rc_text rc_format_f32(float value) { return rc_shortest(value, 1); }
RC_DEFINE rc_text rc_format_f64(double value) { return rc_shortest(value, 0); }

RC_DEFINE rc_text rc_format_decimals(double value) {
  if (!isfinite(value)) return rc_not_finite(value);
  rc_text text;
  const _Bool extreme = value != 0 && __builtin_fabs(log10(__builtin_fabs(value))) >= 10;
  text.length = snprintf(text.bytes, sizeof text.bytes, extreme ? "%.17e" : "%.17f", value);
  return text;
}

RC_DEFINE void rc_print_text(rc_text text) { fwrite(text.bytes, 1, text.length, stdout); }
RC_DEFINE void rc_print(rc_obj string) {
  fwrite(RC_CONTENTS(string), 1, RC_LENGTH(string), stdout);
}
RC_DEFINE rc_obj rc_text_to_string(rc_text text) { return rc_new_string(text.bytes, text.length); }

/* These two say whether all of `text` is such a number. */
static __attribute__((unused)) _Bool rc_read_integer(const char* text, uint64_t most_negative,
                                                     uint64_t greatest, uint64_t* value) {
  const _Bool negative = *text == '-';
  if (negative || *text == '+') ++text;
  char* end;
  errno = 0;
  const uint64_t magnitude = strtoull(text, &end, 10);
  *value = negative ? -magnitude : magnitude;
  return *text >= '0' && *text <= '9' && !*end && !errno &&
         magnitude <= (negative ? most_negative : greatest);
}

static __attribute__((unused)) _Bool rc_read_float(const char* text, _Bool single, double* value) {
  char* end;
  *value = single ? strtof(text, &end) : strtod(text, &end);
  return *text && !*end && !strpbrk(text, "xX( \t\n\v\f\r");
}

/* Lean's `String`: the common cases of primitives that Lean keeps out of line, and those that make
   small objects. The macros at the end send calls here. */

/* One that nothing else refers to, with room for so many more bytes. */
RC_DECLARE RC_NOINLINE rc_obj rc_copy_string(rc_obj string, size_t more);
RC_DECLARE rc_obj rc_decimal(size_t number);
RC_DECLARE rc_obj rc_characters(rc_obj string);

RC_INLINE lean_string_object* rc_with_room(rc_obj o, size_t more) {
  const _Bool fits = o->m_rc == 1 && lean_string_size(o) + more <= lean_string_capacity(o);
  return lean_to_string(RC_LIKELY(fits) ? o : rc_copy_string(o, more));
}

RC_INLINE rc_obj rc_string_append(rc_obj left, rc_obj right) {
  const size_t more = lean_string_size(right) - 1, length = lean_string_len(right);
  lean_string_object* string = rc_with_room(left, more);
  memcpy(string->m_data + string->m_size - 1, lean_string_cstr(right), more + 1);
  string->m_size += more;
  string->m_length += length;
  return (rc_obj)string;
}

RC_INLINE rc_obj rc_string_push(rc_obj o, rc_u32 character) {
  if (RC_UNLIKELY(character >= 0x80)) return lean_string_push(o, character);
  lean_string_object* string = rc_with_room(o, 1);
  char* end = string->m_data + string->m_size++;
  ++string->m_length;
  end[-1] = (char)character;
  end[0] = 0;
  return (rc_obj)string;
}

RC_INLINE _Bool rc_is_ascii_at(rc_obj string, rc_obj position) {
  return RC_LIKELY(!RC_IS_CELL(position) && lean_unbox(position) < lean_string_size(string) - 1 &&
                   (rc_u8)lean_string_cstr(string)[lean_unbox(position)] < 0x80);
}

RC_INLINE rc_u32 rc_string_get(rc_obj string, rc_obj position) {
  return rc_is_ascii_at(string, position) ? (rc_u8)lean_string_cstr(string)[lean_unbox(position)]
                                          : lean_string_utf8_get(string, position);
}

RC_INLINE rc_obj rc_string_next(rc_obj string, rc_obj position) {
  return rc_is_ascii_at(string, position) ? lean_box(lean_unbox(position) + 1)
                                          : lean_string_utf8_next(string, position);
}

#define lean_string_push(string, character) rc_string_push(string, character)
#define lean_string_utf8_get(string, position) rc_string_get(string, position)
#define lean_string_utf8_next(string, position) rc_string_next(string, position)
#define lean_string_append(left, right) rc_string_append(left, right)
#define lean_string_of_usize(number) rc_decimal(number)
#define lean_string_data(string) rc_characters(string)

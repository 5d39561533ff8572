/* What lean_arrays.h and lean_strings.h keep out of line. Capacities grow as Lean's own do. */
static rc_obj rc_new_array(unsigned tag, unsigned width, size_t size, size_t capacity) {
  const size_t bytes = lean_usize_mul_checked(tag == LeanArray ? 8 : width, capacity);
  lean_array_object* array =
      (lean_array_object*)rc_new_object(tag, width, lean_usize_add_checked(sizeof *array, bytes));
  array->m_size = size;
  array->m_capacity = capacity;
  return (rc_obj)array;
}

RC_DEFINE rc_obj rc_empty_array(unsigned width, rc_obj capacity) {
  if (RC_IS_CELL(capacity)) lean_internal_panic_out_of_memory();
  return rc_new_array(width == 0 ? LeanArray : LeanScalarArray, width, 0, RC_NUMBER(capacity));
}

RC_DEFINE rc_obj rc_copy_array(rc_obj array, size_t more) {
  const lean_array_object* old = (lean_array_object*)array;
  const size_t size = old->m_size, width = lean_is_array(array) ? 8 : array->m_other;
  const rc_obj copy =
      rc_new_array(array->m_tag, array->m_other, size,
                   size + more > old->m_capacity ? 2 * (size + 1) : old->m_capacity);
  memcpy(&RC_AT(char, copy, sizeof *old), old + 1, size * width);
  if (array->m_rc == 1) {
    rc_free_object(array);
    return copy;
  }
  for (size_t i = 0; lean_is_array(array) && i < size; ++i) lean_inc(old->m_data[i]);
  lean_dec_ref(array);
  return copy;
}

RC_DEFINE rc_obj rc_replicate(rc_obj size, rc_obj element) {
  const rc_obj array = rc_empty_array(0, size);
  const size_t count = lean_array_size(array) = RC_NUMBER(size);
  for (size_t i = 0; i < count; ++i) lean_array_cptr(array)[i] = element;
  count == 0 ? lean_dec(element) : lean_inc_n(element, count - 1);
  return array;
}

static rc_obj rc_new_map(rc_obj source, rc_obj result) {
  const rc_obj map = rc_new_cell(0, 2, 24);
  RC_AT(rc_obj, map, 8) = source;
  RC_AT(rc_obj, map, 16) = result;
  return map;
}

RC_DEFINE rc_obj rc_begin_map(rc_obj source, unsigned width) {
  const size_t size = lean_array_size(source);
  return rc_new_map(source, width == 0 ? lean_mk_array(lean_box(size), lean_box(0))
                                       : rc_new_array(LeanScalarArray, width, size, size));
}

RC_DEFINE rc_obj rc_copy_map(rc_obj map) {
  const rc_obj copy = rc_new_map(RC_AT(rc_obj, map, 8), RC_AT(rc_obj, map, 16));
  lean_inc(RC_AT(rc_obj, map, 8));
  lean_inc(RC_AT(rc_obj, map, 16));
  lean_dec(map);
  return copy;
}

/* Whatever the last word of the object has room for is capacity too. */
static lean_string_object* rc_new_text(size_t size, size_t length, size_t capacity) {
  capacity = 8 * RC_WORDS(capacity);
  lean_string_object* string = (lean_string_object*)rc_new_object(
      LeanString, 0, lean_usize_add_checked(sizeof *string, capacity));
  string->m_size = size;
  string->m_capacity = capacity;
  string->m_length = length;

  return string;
}

RC_DEFINE rc_obj rc_copy_string(rc_obj o, size_t more) {
  const lean_string_object* old = lean_to_string(o);
  lean_string_object* copy = rc_new_text(old->m_size, old->m_length, 2 * (old->m_size + more));
  memcpy(copy->m_data, old->m_data, old->m_size);
  o->m_rc == 1 ? rc_free_object(o) : lean_dec_ref(o);
  return (rc_obj)copy;
}

RC_DEFINE rc_obj rc_decimal(size_t number) {
  size_t length = 1;
  for (size_t rest = number; rest >= 10; rest /= 10) ++length;
  lean_string_object* string = rc_new_text(length + 1, length, length + 1);
  string->m_data[length] = 0;
  for (; length > 0; number /= 10) string->m_data[--length] = (char)('0' + number % 10);
  return (rc_obj)string;
}

RC_DEFINE rc_obj rc_characters(rc_obj string) {
  rc_obj list, *end = &list;
  for (rc_obj at = lean_box(0); RC_NUMBER(at) < lean_string_size(string) - 1;
       at = rc_string_next(string, at)) {
    const rc_obj cell = *end = rc_new_cell(1, 2, 24);
    RC_AT(rc_obj, cell, 8) = lean_box_uint32(rc_string_get(string, at));
    end = &RC_AT(rc_obj, cell, 16);
  }
  *end = lean_box(0);
  lean_dec_ref(string);
  return list;
}

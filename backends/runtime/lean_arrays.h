/* Lean's `Array`. One that holds only scalars of one type is *dense*: a scalar array of Lean's,
   with a version of each primitive for that type (frontends/lean/schemes.cc). */
#define lean_array_size(array) (((lean_array_object*)(array))->m_size)
#define lean_array_get_size(array) lean_box(lean_array_size(array))
#define RC_IS_INSIDE(array, index) \
  RC_LIKELY(!RC_IS_CELL(index) && RC_NUMBER(index) < lean_array_size(array))

/* A `width` of 0 asks for an array of objects. */
RC_DECLARE rc_obj rc_empty_array(unsigned width, rc_obj capacity);
RC_DECLARE rc_obj rc_replicate(rc_obj size, rc_obj element);
/* One that nothing else refers to, with room for so many more elements. */
RC_DECLARE RC_NOINLINE rc_obj rc_copy_array(rc_obj array, size_t more);
#define RC_UNIQUE(array) (rc_is_unique(array) ? (array) : rc_copy_array(array, 0))

RC_INLINE rc_obj rc_with_one_more(rc_obj array) {
  if (RC_UNLIKELY(array->m_rc != 1 ||
                  lean_array_size(array) == ((lean_array_object*)array)->m_capacity))
    array = rc_copy_array(array, 1);
  ++lean_array_size(array);
  return array;
}

RC_INLINE rc_obj rc_array_push(rc_obj array, rc_obj element) {
  array = rc_with_one_more(array);
  lean_array_cptr(array)[lean_array_size(array) - 1] = element;
  return array;
}

RC_INLINE rc_obj rc_array_uset(rc_obj array, size_t index, rc_obj element) {
  array = RC_UNIQUE(array);
  const rc_obj old = lean_array_cptr(array)[index];
  lean_array_cptr(array)[index] = element;
  if (RC_IS_CELL(old))
    RC_LIKELY(old->m_rc > 1) ? (void)--old->m_rc : old->m_rc != 0 ? rc_destroy(old) : (void)0;
  return array;
}

RC_INLINE rc_obj rc_array_set(rc_obj array, rc_obj index, rc_obj element) {
  return RC_IS_INSIDE(array, index) ? rc_array_uset(array, RC_NUMBER(index), element)
                                    : lean_array_set_panic(array, element);
}

#define lean_mk_empty_array_with_capacity(capacity) rc_empty_array(0, capacity)
#define lean_mk_array(size, element) rc_replicate(size, element)
#define lean_array_push(array, element) rc_array_push(array, element)
#define lean_array_uset(array, index, element) rc_array_uset(array, index, element)
#define lean_array_fset(array, index, element) rc_array_uset(array, RC_NUMBER(index), element)
#define lean_array_set(array, index, element) rc_array_set(array, index, element)

/* Emptying a place never complains, since the write that follows will. */
RC_INLINE rc_obj rc_lean_array_uvacate(rc_obj array, rc_u64 index) {
  return index < lean_array_size(array) ? lean_array_uset(array, index, lean_box(0)) : array;
}

RC_INLINE rc_obj rc_lean_array_vacate(rc_obj array, rc_obj index) {
  return RC_IS_CELL(index) ? array : rc_lean_array_uvacate(array, lean_unbox(index));
}

/* A map in progress (frontends/lean/array_maps.h) is one array, or else a pair of the source and
   the result. */
RC_DECLARE rc_obj rc_begin_map(rc_obj source, unsigned width);
RC_DECLARE RC_NOINLINE rc_obj rc_copy_map(rc_obj map);
#define RC_IS_PAIR(map) ((map)->m_tag == 0)
#define RC_SOURCE_OF(map) (RC_IS_PAIR(map) ? RC_AT(rc_obj, map, 8) : (map))
#define RC_UPDATE_SIDE(map, offset, set, index, element)                        \
  if (!RC_IS_PAIR(map)) return set(map, index, element);                        \
  if (!rc_is_unique(map)) map = rc_copy_map(map);                               \
  RC_AT(rc_obj, map, offset) = set(RC_AT(rc_obj, map, offset), index, element); \
  return map

RC_INLINE rc_obj rc_lean_map_begin(rc_obj source) {
  return lean_is_array(source) ? source : rc_begin_map(source, 0);
}

RC_INLINE rc_obj rc_lean_map_get(rc_obj map, rc_u64 index) {
  return lean_array_get_core(RC_SOURCE_OF(map), index);
}

RC_INLINE rc_obj rc_lean_map_vacate(rc_obj map, rc_u64 index) {
  RC_UPDATE_SIDE(map, 8, rc_array_uset, index, lean_box(0));
}

RC_INLINE rc_obj rc_lean_map_put(rc_obj map, rc_u64 index, rc_obj element) {
  RC_UPDATE_SIDE(map, 16, rc_array_uset, index, element);
}

RC_INLINE rc_obj rc_lean_map_end(rc_obj map) {
  if (!RC_IS_PAIR(map)) return map;
  const rc_obj result = RC_AT(rc_obj, map, 16);
  lean_inc(result);
  lean_dec(map);
  return result;
}

#define RC_ELEMENTS(type, array) ((type*)((lean_sarray_object*)(array))->m_data)

#define RC_DENSE(T, type)                                                                       \
  RC_INLINE type lean_array_uget_borrowed_##T(rc_obj array, size_t index) {                     \
    return RC_ELEMENTS(type, array)[index];                                                     \
  }                                                                                             \
  RC_INLINE type lean_array_fget_borrowed_##T(rc_obj array, rc_obj index) {                     \
    return RC_ELEMENTS(type, array)[RC_NUMBER(index)];                                          \
  }                                                                                             \
  RC_INLINE type lean_array_get_##T(type otherwise, rc_obj array, rc_obj index) {               \
    if (RC_IS_INSIDE(array, index)) return RC_ELEMENTS(type, array)[RC_NUMBER(index)];          \
    lean_array_get_panic(lean_box(0));                                                          \
    return otherwise;                                                                           \
  }                                                                                             \
  RC_INLINE type lean_array_get_borrowed_##T(type otherwise, rc_obj array, rc_obj index) {      \
    return lean_array_get_##T(otherwise, array, index);                                         \
  }                                                                                             \
  RC_INLINE type lean_array_uget_##T(rc_obj array, size_t index) {                              \
    return RC_ELEMENTS(type, array)[index];                                                     \
  }                                                                                             \
  RC_INLINE type lean_array_fget_##T(rc_obj array, rc_obj index) {                              \
    return RC_ELEMENTS(type, array)[RC_NUMBER(index)];                                          \
  }                                                                                             \
  RC_INLINE rc_obj lean_array_uset_##T(rc_obj array, size_t index, type element) {              \
    array = RC_UNIQUE(array);                                                                   \
    RC_ELEMENTS(type, array)[index] = element;                                                  \
    return array;                                                                               \
  }                                                                                             \
  RC_INLINE rc_obj lean_array_fset_##T(rc_obj array, rc_obj index, type element) {              \
    return lean_array_uset_##T(array, RC_NUMBER(index), element);                               \
  }                                                                                             \
  RC_INLINE rc_obj lean_array_set_##T(rc_obj array, rc_obj index, type element) {               \
    return RC_IS_INSIDE(array, index) ? lean_array_fset_##T(array, index, element)              \
                                      : lean_array_set_panic(array, lean_box(0));               \
  }                                                                                             \
  RC_INLINE rc_obj lean_array_fswap_##T(rc_obj array, rc_obj i, rc_obj j) {                     \
    array = RC_UNIQUE(array);                                                                   \
    type* elements = RC_ELEMENTS(type, array);                                                  \
    const type first = elements[RC_NUMBER(i)];                                                  \
    elements[RC_NUMBER(i)] = elements[RC_NUMBER(j)];                                            \
    elements[RC_NUMBER(j)] = first;                                                             \
    return array;                                                                               \
  }                                                                                             \
  RC_INLINE rc_obj lean_array_swap_##T(rc_obj array, rc_obj i, rc_obj j) {                      \
    return RC_IS_INSIDE(array, i) && RC_IS_INSIDE(array, j) ? lean_array_fswap_##T(array, i, j) \
                                                            : array;                            \
  }                                                                                             \
  RC_INLINE rc_obj lean_array_push_##T(rc_obj array, type element) {                            \
    array = rc_with_one_more(array);                                                            \
    RC_ELEMENTS(type, array)[lean_array_size(array) - 1] = element;                             \
    return array;                                                                               \
  }                                                                                             \
  RC_INLINE rc_obj lean_array_pop_##T(rc_obj array) {                                           \
    array = RC_UNIQUE(array);                                                                   \
    if (lean_array_size(array) > 0) --lean_array_size(array);                                   \
    return array;                                                                               \
  }                                                                                             \
  RC_INLINE rc_obj lean_mk_empty_array_with_capacity_##T(rc_obj capacity) {                     \
    return rc_empty_array(sizeof(type), capacity);                                              \
  }                                                                                             \
  RC_INLINE rc_obj lean_mk_array_##T(rc_obj size, type element) {                               \
    const rc_obj array = rc_empty_array(sizeof(type), size);                                    \
    for (size_t i = 0; i < RC_NUMBER(size); ++i) RC_ELEMENTS(type, array)[i] = element;         \
    lean_array_size(array) = RC_NUMBER(size);                                                   \
    return array;                                                                               \
  }                                                                                             \
  RC_INLINE rc_obj rc_lean_map_begin_##T(rc_obj source) {                                       \
    return lean_is_sarray(source) && source->m_other == sizeof(type)                            \
               ? source                                                                         \
               : rc_begin_map(source, sizeof(type));                                            \
  }                                                                                             \
  RC_INLINE type rc_lean_map_get_##T(rc_obj map, rc_u64 index) {                                \
    type element;                                                                               \
    memcpy(&element, RC_ELEMENTS(type, RC_SOURCE_OF(map)) + index, sizeof element);             \
    return element;                                                                             \
  }                                                                                             \
  RC_INLINE rc_obj rc_lean_map_vacate_##T(rc_obj map, rc_u64 index) { return map; }             \
  RC_INLINE rc_obj rc_lean_map_put_##T(rc_obj map, rc_u64 index, type element) {                \
    RC_UPDATE_SIDE(map, 16, lean_array_uset_##T, index, element);                               \
  }
RC_DENSE(u8, uint8_t)
RC_DENSE(u16, uint16_t)
RC_DENSE(u32, uint32_t)
RC_DENSE(u64, uint64_t)
RC_DENSE(f32, float)
RC_DENSE(f64, double)

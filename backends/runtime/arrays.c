/* Arrays that come from C. */

RC_DEFINE rc_obj rc_adopt_array(reclaim_array* array, int rank, size_t size, _Bool copies) {
  const reclaim_array from = *array;
  int64_t length = 1;
  for (int axis = rank; axis-- > 0;) {
    if (from.sizes[axis] < 0) rc_trap("trap: the size of an array from C is negative");
    if (copies) array->strides[axis] = length;
    length = rc_times_extent(length, from.sizes[axis]);
  }
  if (!copies) return RC_NOTHING;
  const rc_obj block = rc_new_block(length, size);
  array->data = RC_CONTENTS(block);
  rc_count_copy(length * size);
  int64_t index[8] = {0}, offset = 0;
  for (int64_t i = 0; i < length; ++i) {
    memcpy((char*)array->data + i * size, (char*)from.data + offset * (int64_t)size, size);
    int axis = rank - 1;
    for (; axis > 0 && index[axis] + 1 == from.sizes[axis]; index[axis--] = 0)
      offset -= index[axis] * from.strides[axis];
    ++index[axis];
    offset += from.strides[axis];
  }
  return block;
}

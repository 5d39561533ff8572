/* Arithmetic on `Nat` that works on the tagged words, and tells the C compiler which
   path gives an immediate. The macros at the end send calls here. */
#define RC_WORD(o) ((uintptr_t)(o))
#define RC_ARE_SMALL(a, b) RC_LIKELY(!RC_IS_CELL(a) && !RC_IS_CELL(b))

RC_INLINE rc_obj rc_small(uintptr_t word) {
  if (RC_IS_CELL(word)) __builtin_unreachable();
  return (rc_obj)word;
}

RC_INLINE rc_obj rc_big(rc_obj o) {
  if (!RC_IS_CELL(o)) __builtin_unreachable();
  return o;
}

RC_INLINE rc_obj rc_nat_add(rc_obj a, rc_obj b) {
  uintptr_t sum;
  if (!RC_ARE_SMALL(a, b)) return lean_nat_big_add(a, b);
  if (RC_LIKELY(!__builtin_add_overflow(RC_WORD(a), RC_WORD(b) - 1, &sum))) return rc_small(sum);
  return rc_big(lean_big_usize_to_nat((sum >> 1) + ((uintptr_t)1 << 63)));
}

RC_INLINE rc_obj rc_nat_sub(rc_obj a, rc_obj b) {
  if (!RC_ARE_SMALL(a, b)) return lean_nat_big_sub(a, b);
  return rc_small(RC_WORD(a) < RC_WORD(b) ? 1 : RC_WORD(a) - RC_WORD(b) + 1);
}

RC_INLINE rc_obj rc_nat_mul(rc_obj a, rc_obj b) {
  uintptr_t product;
  if (!RC_ARE_SMALL(a, b)) return lean_nat_big_mul(a, b);
  if (RC_LIKELY(!__builtin_mul_overflow(RC_WORD(a) - 1, RC_NUMBER(b), &product)))
    return (rc_obj)(product | 1);
  return rc_big(lean_nat_overflow_mul(RC_NUMBER(a), RC_NUMBER(b)));
}

RC_INLINE rc_obj rc_nat_shiftl(rc_obj a, rc_obj b) {
  if (RC_ARE_SMALL(a, b) && RC_NUMBER(b) < 63 && RC_NUMBER(a) >> (63 - RC_NUMBER(b)) == 0)
    return RC_IMMEDIATE(RC_NUMBER(a) << RC_NUMBER(b));
  return lean_nat_shiftl(a, b);
}

RC_INLINE rc_obj rc_uint64_to_nat(uint64_t n) {
  return RC_LIKELY(n <= LEAN_MAX_SMALL_NAT) ? RC_IMMEDIATE(n) : rc_big(lean_big_uint64_to_nat(n));
}

#define lean_nat_add(a, b) rc_nat_add(a, b)
#define lean_nat_sub(a, b) rc_nat_sub(a, b)
#define lean_nat_mul(a, b) rc_nat_mul(a, b)
#define lean_nat_shiftl(a, b) rc_nat_shiftl(a, b)
#define lean_uint64_to_nat(n) rc_uint64_to_nat(n)

/* Lean's `Int` is an immediate only up to 32 bits. Where no other code reads one, ours has 62. The
   words of the first 32 are Lean's, so whatever its runtime gives is valid as it is. */
#ifdef RC_WIDE_INTEGERS
#define RC_INT_BIAS ((int64_t)1 << 31)
#define RC_INT_LIMIT ((uint64_t)1 << 61)
#define RC_SIGNED(o) ((((int64_t)(o) >> 1) ^ RC_INT_BIAS) - RC_INT_BIAS)
#define RC_SMALL_INT(n) RC_IMMEDIATE(((n) + RC_INT_BIAS) ^ RC_INT_BIAS)

RC_INLINE rc_obj rc_int(int64_t n) {
  return RC_LIKELY((uint64_t)n + RC_INT_LIMIT < 2 * RC_INT_LIMIT)
             ? RC_SMALL_INT(n)
             : rc_big(lean_big_int64_to_int(n));
}

/* The same number as Lean has it. `rc_end_loan` undoes this. */
RC_INLINE rc_obj rc_lend_int(rc_obj o) {
  return RC_IS_CELL(o) ? o : lean_int64_to_int(RC_SIGNED(o));
}
RC_INLINE void rc_end_loan(rc_obj o, rc_obj lent) {
  if (lent != o) lean_dec(lent);
}

#define RC_THROUGH_LEAN(type, name)                                                    \
  static RC_NOINLINE __attribute__((unused)) type rc_slow_##name(rc_obj a, rc_obj b) { \
    const rc_obj x = rc_lend_int(a), y = rc_lend_int(b);                               \
    const type result = lean_int_##name(x, y);                                         \
    rc_end_loan(a, x);                                                                 \
    rc_end_loan(b, y);                                                                 \
    return result;                                                                     \
  }
#define RC_INT_OPERATION(type, name, value)               \
  RC_THROUGH_LEAN(type, name)                             \
  RC_INLINE type rc_int_##name(rc_obj a, rc_obj b) {      \
    if (!RC_ARE_SMALL(a, b)) return rc_slow_##name(a, b); \
    int64_t x = RC_SIGNED(a), y = RC_SIGNED(b);           \
    return value;                                         \
  }
RC_INT_OPERATION(rc_obj, add, rc_int(x + y))
RC_INT_OPERATION(rc_obj, sub, rc_int(x - y))
RC_INT_OPERATION(rc_obj, mul,
                 RC_LIKELY(!__builtin_mul_overflow(x, y, &x)) ? rc_int(x)
                                                              : rc_big(rc_slow_mul(a, b)))
RC_INT_OPERATION(rc_obj, div, rc_int(y == 0 ? 0 : x / y))
RC_INT_OPERATION(rc_obj, ediv, rc_int(y == 0 ? 0 : x / y - (x % y >= 0 ? 0 : y > 0 ? 1 : -1)))
RC_INT_OPERATION(rc_obj, mod, RC_SMALL_INT(y == 0 ? x : x % y))
RC_INT_OPERATION(rc_obj, emod, RC_SMALL_INT(y == 0 ? x : x % y + (x % y >= 0 ? 0 : y > 0 ? y : -y)))
RC_INT_OPERATION(_Bool, eq, x == y)
RC_INT_OPERATION(_Bool, le, x <= y)
RC_INT_OPERATION(_Bool, lt, x < y)

/* A remainder is no larger than its divisor, and so is made an immediate again. */
RC_INLINE rc_obj rc_narrowed(rc_obj remainder, rc_obj divisor) {
  if (RC_LIKELY(!RC_IS_CELL(remainder)) || RC_IS_CELL(divisor) || divisor == lean_box(0))
    return remainder;
  const int64_t value = lean_int64_of_big_int(remainder);
  lean_dec_ref(remainder);
  return RC_SMALL_INT(value);
}

RC_INLINE rc_obj rc_nat_to_int(rc_obj n) {
  return RC_LIKELY(!RC_IS_CELL(n) && RC_NUMBER(n) < RC_INT_LIMIT)
             ? RC_SMALL_INT((int64_t)RC_NUMBER(n))
             : rc_big(lean_nat_to_int(n));
}

RC_INLINE rc_obj rc_int_abs(rc_obj a) {
  return RC_LIKELY(!RC_IS_CELL(a)) ? RC_IMMEDIATE(llabs(RC_SIGNED(a))) : lean_nat_abs(a);
}

RC_INLINE uint64_t rc_int64_of_int(rc_obj a) {
  return RC_LIKELY(!RC_IS_CELL(a)) ? (uint64_t)RC_SIGNED(a) : lean_int64_of_int(a);
}

#define RC_SCALE(type, name)                          \
  RC_INLINE type rc_##name(type x, rc_obj exponent) { \
    const rc_obj lent = rc_lend_int(exponent);        \
    const type result = lean_##name(x, lent);         \
    rc_end_loan(exponent, lent);                      \
    return result;                                    \
  }
RC_SCALE(double, float_scaleb)
RC_SCALE(float, float32_scaleb)

/* The narrower `of_int` read only the low 32 bits, which are the same. */
#define lean_int_add(a, b) rc_int_add(a, b)
#define lean_int_sub(a, b) rc_int_sub(a, b)
#define lean_int_mul(a, b) rc_int_mul(a, b)
#define lean_int_div(a, b) rc_int_div(a, b)
#define lean_int_div_exact(a, b) rc_int_div(a, b)
#define lean_int_ediv(a, b) rc_int_ediv(a, b)
#define lean_int_mod(a, b) rc_narrowed(rc_int_mod(a, b), b)
#define lean_int_emod(a, b) rc_narrowed(rc_int_emod(a, b), b)
#define lean_int_neg(a) rc_int_sub(lean_box(0), a)
#define lean_int_dec_eq(a, b) rc_int_eq(a, b)
#define lean_int_dec_le(a, b) rc_int_le(a, b)
#define lean_int_dec_lt(a, b) rc_int_lt(a, b)
#define lean_int_dec_nonneg(a) rc_int_le(lean_box(0), a)
#define lean_nat_abs(a) rc_int_abs(a)
#define lean_nat_to_int(n) rc_nat_to_int(n)
#define lean_int64_of_int(a) rc_int64_of_int(a)
#define lean_isize_of_int(a) rc_int64_of_int(a)
#define lean_int64_to_int_sint(n) rc_int((int64_t)(n))
#define lean_float_scaleb(x, a) rc_float_scaleb(x, a)
#define lean_float32_scaleb(x, a) rc_float32_scaleb(x, a)
#endif

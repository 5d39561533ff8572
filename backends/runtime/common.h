/* What emitted code needs whatever its objects look like: arithmetic, traps and counters.
   docs/runtime.md describes the interface between emitted code and a runtime. */
#define _GNU_SOURCE 1
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>
/* Code for our own objects needs none of these, and each of its files would have to read them. */
#ifndef RC_PACKED
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#endif

/* A program in one file keeps everything static. One in several defines RC_SPLIT. */
#ifdef RC_SPLIT
#define RC_DECLARE extern __attribute__((visibility("hidden")))
#define RC_DEFINE
#define RC_DATA __attribute__((visibility("hidden")))
#else
#define RC_DECLARE static __attribute__((unused))
#define RC_DEFINE static
#define RC_DATA RC_DECLARE
#endif
#define RC_NOINLINE __attribute__((noinline))
#define RC_COLD __attribute__((noinline, cold))
/* RC_LIGHT and RC_PLAIN mark code that is worth little of the C compiler's time, or none. */
#ifdef __OPTIMIZE__
#define RC_INLINE static inline __attribute__((always_inline, unused))
#define RC_LIKELY(x) __builtin_expect(!!(x), 1)
#define RC_UNLIKELY(x) __builtin_expect(!!(x), 0)
#ifdef __clang__
#define RC_LIGHT __attribute__((noinline))
#define RC_PLAIN __attribute__((noinline, optnone))
#else
#define RC_LIGHT __attribute__((noinline, optimize("Og")))
#define RC_PLAIN __attribute__((noinline, optimize("O0")))
#endif
#else
#define RC_INLINE static inline __attribute__((unused))
#define RC_LIKELY(x) (!!(x))
#define RC_UNLIKELY(x) (!!(x))
#define RC_LIGHT
#define RC_PLAIN
#endif

#define RC_TEXT_(x) #x
#define RC_TEXT(x) RC_TEXT_(x)
/* Binds a declaration to a symbol, so that no name of the program can clash with a header's. */
#define RC_SYMBOL(name) __asm__(RC_TEXT(__USER_LABEL_PREFIX__) name)

/* A sanitizer must see every object, and reports a stack overflow itself. */
#ifdef __SANITIZE_ADDRESS__
#define RC_SANITIZED 1
#elif defined(__has_feature)
#if __has_feature(address_sanitizer)
#define RC_SANITIZED 1
#endif
#endif
#if defined(RC_SANITIZED) || defined(RC_CHECKED)
#define RC_MALLOC 1
#endif

#pragma GCC diagnostic ignored "-Wpragmas"
#pragma GCC diagnostic ignored "-Wunknown-warning-option"
#pragma GCC diagnostic ignored "-Wunused-variable"
#pragma GCC diagnostic ignored "-Wunused-but-set-variable"
#pragma GCC diagnostic ignored "-Wunused-but-set-parameter"
#pragma GCC diagnostic ignored "-Wunused-parameter"
#pragma GCC diagnostic ignored "-Wunused-label"
#pragma GCC diagnostic ignored "-Wmisleading-indentation"
#pragma GCC diagnostic ignored "-Wtype-limits"
#pragma GCC diagnostic ignored "-Wbool-compare"
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"
#pragma GCC diagnostic ignored "-Wcast-function-type"
#pragma GCC diagnostic ignored "-Winfinite-recursion"
/* Constants stand in the code as they are, also where only a trap would meet them. */
#pragma GCC diagnostic ignored "-Wdiv-by-zero"
#pragma GCC diagnostic ignored "-Woverflow"
#pragma GCC diagnostic ignored "-Waddress"
#pragma GCC diagnostic ignored "-Wconstant-conversion"
#pragma GCC diagnostic ignored "-Winteger-overflow"
/* The compiler cannot see that a tagged word or a constant never takes the path of a heap cell. */
#pragma GCC diagnostic ignored "-Warray-bounds"
#pragma GCC diagnostic ignored "-Wstringop-overflow"
#pragma GCC diagnostic ignored "-Wstringop-overread"
#pragma GCC diagnostic ignored "-Wfree-nonheap-object"
#pragma GCC diagnostic ignored "-Wuse-after-free"
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#pragma GCC diagnostic ignored "-Wtautological-compare"
#pragma GCC diagnostic ignored "-Wdangling-pointer"
#pragma GCC diagnostic ignored "-Wreturn-local-addr"

/* Results must not depend on whether the machine can fuse a multiplication and an addition. */
#ifdef __clang__
#pragma STDC FP_CONTRACT OFF
#elif defined(__FP_FAST_FMA)
#pragma GCC optimize("fp-contract=off")
#endif

/* At -O2, GCC vectorises only loops whose length it knows. */
#if defined(RC_ARRAYS) && defined(__OPTIMIZE__) && !defined(__clang__)
/* It then reads each declaration more slowly, so the runtime's longest headers come first. */
#if defined(RC_PACKED) && !defined(RC_SPLIT)
#include <math.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#endif
#pragma GCC optimize("tree-vectorize", "vect-cost-model=dynamic", "version-loops-for-strides", \
                     "no-math-errno", "no-trapping-math")
#endif

/* Under their own names, the compiler would work some results out more exactly than the library. */
#define RC_MATH(name, ...) double rc_##name(__VA_ARGS__) RC_SYMBOL(#name) __attribute__((const))
RC_MATH(exp, double);
RC_MATH(log, double);
RC_MATH(sin, double);
RC_MATH(cos, double);
RC_MATH(pow, double, double);

/* A cell is reused for values of other types, so every access may alias. */
#define RC_ALIASING(name, type) typedef type __attribute__((may_alias)) name
RC_ALIASING(rc_bool, _Bool);
RC_ALIASING(rc_i8, int8_t);
RC_ALIASING(rc_i16, int16_t);
RC_ALIASING(rc_i32, int32_t);
RC_ALIASING(rc_i64, int64_t);
RC_ALIASING(rc_u8, uint8_t);
RC_ALIASING(rc_u16, uint16_t);
RC_ALIASING(rc_u32, uint32_t);
RC_ALIASING(rc_u64, uint64_t);
RC_ALIASING(rc_f32, float);
RC_ALIASING(rc_f64, double);
#define RC_AT(type, base, offset) (*(type*)((char*)(base) + (offset)))

/* The size of a cell whose fields do not fill its last word. A runtime may ask for the other. */
#define RC_CELL_SIZE(rounded, exact) (rounded)

/* A value without fields is its tag, shifted and made odd. */
#define RC_IS_CELL(o) (((uintptr_t)(o) & 1) == 0)
#define RC_IMMEDIATE(n) ((rc_obj)((uintptr_t)(n) << 1 | 1))
#define RC_NUMBER(o) ((uintptr_t)(o) >> 1)

#define RC_BITCAST(to, from, x) \
  (((union {                    \
     from in;                   \
     to out;                    \
   }){.in = (x)})               \
       .out)
#define RC_SATURATE(type, least, greatest, limit, x) \
  ((x) != (x)               ? (type)0                \
   : (x) >= (limit)         ? (type)(greatest)       \
   : (x) <= (double)(least) ? (type)(least)          \
                            : (type)(x))

/* Flushes the output, prints the message and exits with status 2. */
RC_DECLARE RC_COLD __attribute__((noreturn)) void rc_trap(const char* message);

#ifdef RC_PARALLEL
/* Whether several threads are running a loop. */
RC_DECLARE _Bool rc_is_sharing;
RC_DECLARE void rc_await_earlier_rounds(void);
#else
#define rc_is_sharing 0
#define rc_await_earlier_rounds() ((void)0)
#endif

#ifdef RC_THREADS
#define RC_PER_THREAD _Thread_local
#else
#define RC_PER_THREAD
#endif
/* In C23, the static declaration of a variable of each thread is its one definition. */
#ifdef RC_SPLIT
#define RC_DEFINE_PER_THREAD(variable) RC_PER_THREAD variable
#else
#define RC_DEFINE_PER_THREAD(variable) struct rc_defined_already
#endif

/* In a large or indirect cycle of tail calls, so many direct ones in a row are plain calls, which
 * the C compiler may or may not make jumps. Then the function returns with the next call stored
 * here. */
#define RC_HOPS 16
typedef void (*rc_code)(void);
RC_DECLARE RC_PER_THREAD rc_code rc_next;
RC_INLINE rc_code rc_take_next(void) {
  rc_code next = rc_next;
  rc_next = 0;
  return next;
}

#ifdef RC_STATS
struct rc_counters {
  int64_t allocations, frees, live_bytes, peak_bytes, retains, releases, reuses, copied_bytes;
};
RC_DECLARE struct rc_counters rc_stats;
#if defined(RC_THREADS) || defined(RC_PARALLEL)
#define RC_COUNT(counter, n) ((void)__atomic_add_fetch(&rc_stats.counter, (n), __ATOMIC_RELAXED))
#else
#define RC_COUNT(counter, n) ((void)(rc_stats.counter += (n)))
#endif
#ifdef RC_PROFILE
/* The place that is charged for what happens now. */
RC_DECLARE RC_PER_THREAD uint32_t rc_site;
RC_DECLARE void rc_profile_allocation(int64_t bytes);
RC_DECLARE void rc_profile_copy(int64_t bytes);
#else
#define rc_profile_allocation(bytes) ((void)0)
#define rc_profile_copy(bytes) ((void)0)
#endif
#define rc_count_copy(bytes) (RC_COUNT(copied_bytes, bytes), rc_profile_copy(bytes))
RC_INLINE void rc_count_growth(int64_t bytes) {
  RC_COUNT(live_bytes, bytes);
  const int64_t live = __atomic_load_n(&rc_stats.live_bytes, __ATOMIC_RELAXED);
  if (live > __atomic_load_n(&rc_stats.peak_bytes, __ATOMIC_RELAXED))
    __atomic_store_n(&rc_stats.peak_bytes, live, __ATOMIC_RELAXED);
}
RC_INLINE void rc_count_allocation(int64_t bytes) {
  RC_COUNT(allocations, 1);
  rc_count_growth(bytes);
  rc_profile_allocation(bytes);
}
#else
#define RC_COUNT(counter, n) ((void)0)
#define rc_count_growth(bytes) ((void)0)
#define rc_count_allocation(bytes) ((void)0)
#define rc_count_copy(bytes) ((void)0)
#endif
#define rc_count_free(bytes) (RC_COUNT(frees, 1), RC_COUNT(live_bytes, -(int64_t)(bytes)))

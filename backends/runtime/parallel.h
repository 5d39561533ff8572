/* Runs the rounds of a loop on all cores, with OpenMP. */

typedef void (*rc_rounds)(const void* captured, int64_t from, int64_t to);
/* Returns when all have run. If some trap, the earliest does, as it would have on one thread. */
RC_DECLARE void rc_share(rc_rounds rounds, const void* captured, int64_t from, int64_t to,
                         int64_t cost);

/* In cycles, roughly. Waking the threads takes about a tenth of it. */
#ifndef RC_MIN_SHARED_WORK
#define RC_MIN_SHARED_WORK 200000
#endif
RC_INLINE _Bool rc_is_worth_sharing(int64_t from, int64_t to, int64_t cost) {
  return from < to && (uint64_t)to - (uint64_t)from > 1 + RC_MIN_SHARED_WORK / (uint64_t)cost &&
         !rc_is_sharing;
}

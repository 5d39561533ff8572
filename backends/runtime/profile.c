#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* The counters of `reclaim explain --profile`. The emitter defines RC_NUM_SITES. */
#ifdef RC_PROFILE
RC_DEFINE_PER_THREAD(uint32_t rc_site);
static struct {
  int64_t allocations, bytes, copies, copied_bytes;
} rc_sites[RC_NUM_SITES];

/* The most that was live in each span of allocations. When they run out, spans merge in pairs. */
enum { RC_SPANS = 512 };
static int64_t rc_spans[RC_SPANS], rc_span_length = 1, rc_clock;
static char rc_profile_lock;

RC_DEFINE void rc_profile_allocation(int64_t bytes) {
  while (__atomic_test_and_set(&rc_profile_lock, __ATOMIC_ACQUIRE)) continue;
  ++rc_sites[rc_site].allocations;
  rc_sites[rc_site].bytes += bytes;
  if (rc_clock == RC_SPANS * rc_span_length) {
    for (int i = 0; i < RC_SPANS; ++i) {
      rc_spans[i] =
          i >= RC_SPANS / 2 ? 0 : rc_spans[2 * i + (rc_spans[2 * i + 1] > rc_spans[2 * i])];
    }
    rc_span_length *= 2;
  }
  int64_t* span = &rc_spans[rc_clock++ / rc_span_length];
  if (rc_stats.live_bytes > *span) *span = rc_stats.live_bytes;
  __atomic_clear(&rc_profile_lock, __ATOMIC_RELEASE);
}

RC_DEFINE void rc_profile_copy(int64_t bytes) {
  __atomic_add_fetch(&rc_sites[rc_site].copies, 1, __ATOMIC_RELAXED);
  __atomic_add_fetch(&rc_sites[rc_site].copied_bytes, bytes, __ATOMIC_RELAXED);
}

static void rc_write_profile(struct rc_counters counted) {
  const char* path = getenv("RECLAIM_PROFILE");
  FILE* file = path ? fopen(path, "w") : 0;
  if (!file) return;
  for (int i = 0; i < RC_NUM_SITES; ++i) {
    fprintf(file, "site %lld %lld %lld %lld\n", (long long)rc_sites[i].allocations,
            (long long)rc_sites[i].bytes, (long long)rc_sites[i].copies,
            (long long)rc_sites[i].copied_bytes);
  }
  for (int i = 0; i * rc_span_length < rc_clock; ++i) {
    fprintf(file, "live %lld %lld\n", (long long)(i * rc_span_length), (long long)rc_spans[i]);
  }
  fprintf(file, "end %lld %lld\n", (long long)counted.peak_bytes, (long long)counted.reuses);
  fclose(file);
}
#else
#define rc_write_profile(counted) ((void)0)
#endif

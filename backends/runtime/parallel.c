#include <sched.h>

/* Threads take the chunks in order. All that they share passes through these atomics, so that a
   sanitizer that does not know OpenMP sees the order too. */
enum { RC_MAX_CHUNKS = 256 };
static struct {
  rc_rounds rounds;
  const void* captured;
  int64_t from;
  uint64_t length, chunks, next;
  _Bool is_done[RC_MAX_CHUNKS];
} rc_job;
static _Thread_local uint64_t rc_chunk;
RC_DEFINE _Bool rc_is_sharing;

static int64_t rc_start_of(uint64_t chunk) {
  const uint64_t longer = rc_job.length % rc_job.chunks;
  return (int64_t)((uint64_t)rc_job.from + chunk * (rc_job.length / rc_job.chunks) +
                   (chunk < longer ? chunk : longer));
}

RC_DEFINE void rc_await_earlier_rounds(void) {
  for (uint64_t i = 0; i < rc_chunk; ++i) {
    while (!__atomic_load_n(&rc_job.is_done[i], __ATOMIC_ACQUIRE)) sched_yield();
  }
}

static void rc_work(void) {
  while ((rc_chunk = __atomic_fetch_add(&rc_job.next, 1, __ATOMIC_ACQ_REL)) < rc_job.chunks) {
    rc_job.rounds(rc_job.captured, rc_start_of(rc_chunk), rc_start_of(rc_chunk + 1));
    __atomic_store_n(&rc_job.is_done[rc_chunk], 1, __ATOMIC_RELEASE);
  }
  rc_chunk = 0;
  __atomic_fetch_add(&rc_job.next, 0, __ATOMIC_RELEASE);
}

RC_DEFINE void rc_share(rc_rounds rounds, const void* captured, int64_t from, int64_t to,
                        int64_t cost) {
  rc_job.rounds = rounds;
  rc_job.captured = captured;
  rc_job.from = from;
  rc_job.length = (uint64_t)to - (uint64_t)from;
  /* Each chunk is worth an atomic operation or two. */
  const uint64_t most = 1 + (rc_job.length - 1) / (1 + RC_MIN_SHARED_WORK / 16 / (uint64_t)cost);
  rc_job.chunks = most < RC_MAX_CHUNKS ? most : RC_MAX_CHUNKS;
  memset(rc_job.is_done, 0, sizeof rc_job.is_done);
  rc_is_sharing = 1;
  __atomic_store_n(&rc_job.next, 0, __ATOMIC_RELEASE);
#ifdef _OPENMP
#pragma omp parallel
#endif
  rc_work();
  (void)__atomic_load_n(&rc_job.next, __ATOMIC_ACQUIRE);
  rc_is_sharing = 0;
}

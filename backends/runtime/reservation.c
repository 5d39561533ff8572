/* The address space that small objects come from. */
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

/* What the limits of the process leave of its address space, or SIZE_MAX. To take a fixed share of
   this, and not whatever can be had, leaves more for everyone under a larger limit. */
static __attribute__((unused)) size_t rc_free_address_space(void) {
  size_t most = SIZE_MAX;
  struct rlimit limit;
  if (getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur < most) most = limit.rlim_cur;
  if (getrlimit(RLIMIT_DATA, &limit) == 0 && limit.rlim_cur < most) most = limit.rlim_cur;
  FILE* file = most == SIZE_MAX ? 0 : fopen("/proc/self/statm", "r");
  if (!file) return most;
  /* In pages: all that is mapped, and the part of it that counts as data. */
  size_t all = 0, data = 0;
  if (fscanf(file, "%zu %*u %*u %*u %*u %zu", &all, &data) != 2) all = data = 0;
  fclose(file);
  const size_t used = (limit.rlim_cur == most ? data : all) * (size_t)sysconf(_SC_PAGESIZE);
  return used < most ? most - used : 0;
}

/* Only address space: the system supplies pages as they are touched. It may give less than is
   asked for, where it has limits of its own. */
static __attribute__((unused)) char* rc_map(size_t* size, size_t least) {
  const int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
  for (; (*size = *size >> 16 << 16) >= least; *size /= 2) {
    char* start = (char*)mmap(0, *size, PROT_READ | PROT_WRITE, flags, -1, 0);
    if (start != MAP_FAILED) return start;
  }
  rc_trap("trap: out of memory");
}

#ifndef RC_MALLOC
RC_DEFINE void* rc_free_lists[RC_MAX_SMALL / 8 + 1];

RC_DEFINE char* rc_fresh;
RC_DEFINE char* rc_page_end;
RC_DEFINE char* rc_fresh_end;
static char* rc_reserved;
static size_t rc_reserved_size;

RC_DEFINE void rc_reserve_memory(size_t shares) {
  enum { HUGE_PAGE = 2 << 20 };
  if (rc_reserved) return;
  size_t size = rc_free_address_space() / shares;
  if (size > (size_t)1 << 40) size = (size_t)1 << 40;
  rc_reserved = rc_map(&size, 4 * RC_PAGE);
  rc_reserved_size = size;
  rc_fresh = rc_page_end = rc_reserved + (-(uintptr_t)rc_reserved & (RC_PAGE - 1));
  rc_fresh_end = rc_fresh + size - RC_PAGE;
#ifdef MADV_HUGEPAGE
  /* The first pages are small, so that small programs stay small. */
  if (size > HUGE_PAGE) madvise(rc_reserved + HUGE_PAGE / 2, size - HUGE_PAGE / 2, MADV_HUGEPAGE);
#endif
}
#endif

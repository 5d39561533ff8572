/* The slow paths of lean_cells.h. */
#ifdef RC_OWN_HEAP
#include <sys/mman.h>
#include <sys/resource.h>

/* Each chunk holds cells of one size. Only the program's own thread uses them. */
enum { RC_CHUNK = 1 << 14, RC_SMALL_HEAP = 16 << 20, RC_SIZES = RC_MAX_KEPT_SIZE / 8 + 1 };
struct rc_chunk {
  /* The cells that came back to it. While there are any, it is on a list. */
  lean_object* first_free;
  struct rc_chunk* next;
  uint16_t words, free_cells;
};
RC_DEFINE lean_object* rc_free_lists[RC_SIZES];
RC_DEFINE char* rc_heap;
RC_DEFINE size_t rc_heap_size;
/* Those with free cells, by size; and under 0, those that can serve any size. */
static struct rc_chunk *rc_chunks, *rc_open_chunks[RC_SIZES];
static size_t rc_used_chunks, rc_next_sweep = 64;

static void rc_open(struct rc_chunk* chunk, size_t words) {
  chunk->next = rc_open_chunks[words];
  rc_open_chunks[words] = chunk;
}

static _Bool rc_is_empty(const struct rc_chunk* chunk) {
  return chunk->free_cells == RC_CHUNK / 8 / chunk->words;
}

RC_INLINE void rc_return_to_chunk(rc_obj o) {
  struct rc_chunk* chunk = &rc_chunks[(size_t)((char*)o - rc_heap) / RC_CHUNK];
  if (chunk->free_cells++ == 0) rc_open(chunk, chunk->words);
  RC_AT(rc_obj, o, 8) = chunk->first_free;
  chunk->first_free = o;
}

/* On one list, the cells of a large structure would be handed out again all over the heap. */
#define rc_free_in_bulk(o) (rc_is_ours(o) ? rc_return_to_chunk(o) : rc_give_back(o))

/* Lets the chunks in which all cells are free serve another size. It runs each time that the heap
   has grown by an eighth, which pays for it. */
static void rc_sweep(void) {
  for (size_t words = 2; words < RC_SIZES; ++words) {
    for (rc_obj o; (o = rc_free_lists[words]);) {
      rc_free_lists[words] = RC_AT(rc_obj, o, 8);
      rc_return_to_chunk(o);
    }
    struct rc_chunk* chunk = rc_open_chunks[words];
    rc_open_chunks[words] = 0;
    for (struct rc_chunk* next; chunk; chunk = next) {
      next = chunk->next;
      rc_open(chunk, rc_is_empty(chunk) ? 0 : words);
    }
  }
  rc_next_sweep = rc_used_chunks + rc_used_chunks / 8;
}

static rc_obj rc_cut_into_cells(const struct rc_chunk* chunk, size_t size) {
  char* first = rc_heap + (chunk - rc_chunks) * RC_CHUNK;
  char* last = first + (RC_CHUNK / size - 1) * size;
  for (char* cell = first; cell < last; cell += size)
    RC_AT(rc_obj, cell, 8) = (rc_obj)(cell + size);
  RC_AT(rc_obj, last, 8) = 0;
  return (rc_obj)first;
}

static _Bool rc_refill(unsigned words) {
  if (!rc_open_chunks[words] && !rc_open_chunks[0] && rc_used_chunks >= rc_next_sweep) rc_sweep();
  struct rc_chunk** open = &rc_open_chunks[rc_open_chunks[words] ? words : 0];
  if (!*open && rc_used_chunks == rc_heap_size / RC_CHUNK) return 0;
  struct rc_chunk* chunk = *open ? *open : &rc_chunks[rc_used_chunks++];
  *open = chunk->next;
  rc_free_lists[words] = chunk->words == 0 || rc_is_empty(chunk)
                             ? rc_cut_into_cells(chunk, 8 * words)
                             : chunk->first_free;
  *chunk = (struct rc_chunk){.words = words};
  return 1;
}

RC_DEFINE rc_obj rc_new_slowly(unsigned tag, unsigned references, unsigned words) {
  if (8 * words <= RC_MAX_KEPT_SIZE && rc_refill(words))
    return rc_new_cell(tag, references, 8 * words);
  if (tag > LeanMaxCtorTag) return rc_new_large(tag, references, 8 * words);
  rc_obj o = lean_alloc_small_object(8 * words);
  lean_set_st_header(o, tag, references);
  return o;
}

RC_DEFINE void rc_give_back(lean_object* o) { lean_free_object(o); }

/* Lean's runtime frees cells of ours too, and the driver has the linker send us those calls. Where
   it keeps a size in front of a cell, it gives the address of that. */
static char* rc_probe;
static int rc_probes_seen;
static _Bool rc_takes_back(char* memory) {
  const size_t offset = (uintptr_t)memory + 8 - (uintptr_t)rc_heap;
  if (offset >= rc_heap_size) {
    if (rc_probe && (uintptr_t)rc_probe - (uintptr_t)memory <= 8) ++rc_probes_seen;
    return 0;
  }
  const unsigned size = 8 * rc_chunks[offset / RC_CHUNK].words;
  rc_obj o = (rc_obj)(rc_heap + offset - (unsigned)(offset % RC_CHUNK) % size);
  RC_AT(rc_obj, o, 8) = rc_free_lists[size / 8];
  rc_free_lists[size / 8] = o;
  return 1;
}

#define RC_INTERCEPT(name, params, args)                   \
  void __real_##name params;                               \
  void __wrap_##name params {                              \
    if (!rc_takes_back((char*)memory)) __real_##name args; \
  }
#ifdef LEAN_MIMALLOC
RC_INTERCEPT(mi_free, (void* memory), (memory))
RC_INTERCEPT(mi_free_size, (void* memory, size_t size), (memory, size))
#else
RC_INTERCEPT(free, (void* memory), (memory))
#endif

/* It does not if the runtime is a shared library, for example. */
static _Bool rc_sees_each_free(void) {
  lean_object* probes[] = {lean_alloc_ctor(0, 0, 8), lean_alloc_closure(0, 1, 0)};
  for (size_t i = 0; i < 2; ++i) {
    __atomic_store_n(&rc_probe, (char*)probes[i], __ATOMIC_RELAXED);
    lean_dec_ref_cold(probes[i]);
  }
  __atomic_store_n(&rc_probe, 0, __ATOMIC_RELAXED);
  return rc_probes_seen == 2;
}

/* If there is no heap, or once it is full, cells come from Lean's allocator. Under a limit on
   address space, to reserve some could starve that. */
static void rc_start_heap(void) {
#ifndef RC_NO_FREE_LISTS
  const size_t size = (size_t)1 << 38, table = size / RC_CHUNK * sizeof *rc_chunks;
  struct rlimit all, data;
  if (getrlimit(RLIMIT_AS, &all) != 0 || getrlimit(RLIMIT_DATA, &data) != 0 ||
      all.rlim_cur != RLIM_INFINITY || data.rlim_cur != RLIM_INFINITY || !rc_sees_each_free())
    return;
  char* start = (char*)mmap(0, table + size, PROT_READ | PROT_WRITE,
                            MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (start == MAP_FAILED) return;
  rc_chunks = (struct rc_chunk*)start;
  rc_heap = start + table;
  rc_heap_size = size;
#ifdef MADV_HUGEPAGE
  /* The first pages are small, so that small programs stay small. */
  madvise(rc_heap + RC_SMALL_HEAP, size - RC_SMALL_HEAP, MADV_HUGEPAGE);
#endif
#endif
}
#else
#include <pthread.h>

#define rc_free_in_bulk(o) rc_free_any_cell(o)

RC_DEFINE_PER_THREAD(struct rc_free_list rc_free_lists[RC_MAX_KEPT_SIZE / 8 + 1]);
static pthread_key_t rc_thread_end;

static void rc_empty_free_lists(void* unused) {
  for (size_t i = 0; i <= RC_MAX_KEPT_SIZE / 8; ++i) {
    for (lean_object *o = rc_free_lists[i].first, *next; o; o = next) {
      next = RC_AT(rc_obj, o, 8);
      lean_free_small_object(o);
    }
    rc_free_lists[i] = (struct rc_free_list){0, 0};
  }
}

RC_DEFINE void rc_give_back(lean_object* o) {
  static _Thread_local _Bool arranged;
  if (RC_UNLIKELY(!arranged)) {
    arranged = 1;
    if (pthread_setspecific(rc_thread_end, &arranged) == 0) {
      for (size_t i = 2; i <= RC_MAX_KEPT_SIZE / 8; ++i) rc_free_lists[i].room = RC_MAX_KEPT_CELLS;
    }
  }
  lean_free_small_object(o);
}

static void rc_start_heap(void) {
  if (pthread_key_create(&rc_thread_end, rc_empty_free_lists) != 0) rc_trap("trap: out of memory");
}
#endif

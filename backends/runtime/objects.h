/* Reclaim's own objects: the header, the allocator, counts, blocks, strings and closures. It serves
   one thread. */

typedef struct __attribute__((may_alias)) rc_header {
  /* Zero or less for an object that never dies. A count that overflows ends up there too. */
  int32_t count;
  uint16_t shape;
}* __attribute__((may_alias)) rc_obj;

/* What the runtime makes itself shares one shape, so that all others are the program's. The rest of
   the header tells those apart: a partial application counts its arguments on from RC_PARTIAL. One
   without any is static data, which a box never is. */
enum { RC_BUILT_IN };
enum { RC_STRING = 0, RC_BOX = 1, RC_PARTIAL = 1 };
#define RC_VARIETY(o) RC_AT(rc_u16, o, 6)

/* What `undef` refers to, so that no code need test for null. */
RC_DECLARE uint64_t rc_nothing[3];
#define RC_NOTHING ((rc_obj)rc_nothing)

/* Each page of small objects starts with a gap. Cells whose numbers differ by a power of two, as
   along a path of a tree, would otherwise compete for the same sets of the cache. */
enum { RC_PAGE = 32 << 10, RC_GAP = 64 };

/* Where C has handles, it may give an object to another library than the one that made it. So each
   object has a home: the function that destroys it, or null if `free` does. That stands in the gap
   of a small object's page, and just before one from `malloc`. Bit 3 of the address says which. */
#ifdef RC_HANDLES
enum { RC_GRAIN = 16, RC_PREFIX = 8 };
typedef void (*__attribute__((may_alias)) rc_home)(rc_obj o);
RC_DECLARE void rc_destroy_own(rc_obj o);
RC_INLINE rc_home* rc_home_of(void* o) {
  return (rc_home*)((uintptr_t)o & RC_PREFIX ? (uintptr_t)o - RC_PREFIX : (uintptr_t)o & -RC_PAGE);
}
#define rc_adopt(memory) ((void)(*rc_home_of(memory) = rc_destroy_own))
#define rc_is_ours(o) (*rc_home_of(o) == rc_destroy_own)
/* Destroys the object if it is not ours, and says whether it was not. */
RC_INLINE _Bool rc_send_home(rc_obj o) {
  const rc_home home = *rc_home_of(o);
  if (RC_LIKELY(home == rc_destroy_own)) return 0;
  home ? home(o) : __builtin_free(rc_home_of(o));
  return 1;
}
#else
enum { RC_GRAIN = 8, RC_PREFIX = 0 };
#define rc_adopt(memory) ((void)0)
#define rc_is_ours(o) 1
#define rc_send_home(o) 0
#endif

#define RC_MAX_SMALL 256
#define RC_WORDS(size) (((size) + RC_GRAIN - 1) / RC_GRAIN * (RC_GRAIN / 8))
RC_DECLARE void* rc_allocate_large(size_t size);
#define rc_free_large(memory) __builtin_free((char*)(memory) - RC_PREFIX)

/* In a program that can make cycles: by how many bytes the heap may grow before they are sought. */
#ifdef RC_CYCLES
RC_DECLARE int64_t rc_room;
#define rc_count_room(bytes) ((void)(rc_room += (bytes)))
#else
#define rc_count_room(bytes) ((void)0)
#define rc_collect() ((void)0)
#endif

#ifdef RC_MALLOC
#define rc_reserve_memory(shares) ((void)0)
#define rc_take_memory(size) (rc_count_room(-(int64_t)(size)), rc_allocate_large(size))
#define rc_give_memory(memory, size) (rc_count_room(size), rc_free_large(memory))
#else
RC_ALIASING(rc_link, void*);
RC_DECLARE void* rc_free_lists[RC_MAX_SMALL / 8 + 1];
/* Fresh cells come from one large reservation. Allocating thus calls nothing that returns, and a
   function need not keep its values in saved registers, which keeps deep recursion small. */
RC_DECLARE char* rc_fresh;
RC_DECLARE char* rc_page_end;
RC_DECLARE char* rc_fresh_end;
/* Where address space is limited, takes one of so many shares of what is left. */
RC_DECLARE void rc_reserve_memory(size_t shares);

/* These keep a few freed blocks for the next of their size, in front of `malloc`. */
RC_DECLARE RC_NOINLINE void* rc_take_kept(size_t size);
RC_DECLARE RC_NOINLINE void rc_keep(void* memory, size_t size);

RC_INLINE void* rc_take_memory(size_t size) {
  rc_count_room(-(int64_t)size);
  if (size > RC_MAX_SMALL) return rc_take_kept(size);
  const size_t words = RC_WORDS(size);
  void* memory = rc_free_lists[words];
  if (RC_LIKELY(memory)) {
    rc_free_lists[words] = *(rc_link*)memory;
    return memory;
  }
  if (RC_UNLIKELY(rc_fresh + words * 8 > rc_page_end)) {
    rc_fresh = rc_page_end + RC_GAP;
    rc_page_end += RC_PAGE;
    if (RC_UNLIKELY(rc_page_end > rc_fresh_end)) rc_trap("trap: out of memory");
    rc_adopt(rc_fresh);
  }
  memory = rc_fresh;
  rc_fresh += words * 8;
  return memory;
}

RC_INLINE void rc_give_memory(void* memory, size_t size) {
  rc_count_room(size);
  if (size > RC_MAX_SMALL) {
    rc_keep(memory, size);
    return;
  }
  *(rc_link*)memory = rc_free_lists[RC_WORDS(size)];
  rc_free_lists[RC_WORDS(size)] = memory;
}
#endif

RC_INLINE rc_obj rc_allocate(size_t size) {
  rc_count_allocation(size);
  return (rc_obj)rc_take_memory(size);
}

RC_INLINE void rc_free(rc_obj o, size_t size) {
  rc_count_free(size);
  rc_give_memory(o, size);
}

RC_INLINE void rc_retain(rc_obj o) {
  if (RC_LIKELY(o->count > 0)) {
    RC_COUNT(retains, 1);
    o->count = (int32_t)((uint32_t)o->count + 1);
  }
}

#define rc_is_unique(o) RC_LIKELY((o)->count == 1)

/* Gives up a reference that is not the only one. */
RC_INLINE void rc_unshare(rc_obj o) {
  if (RC_LIKELY(o->count > 0)) {
    RC_COUNT(releases, 1);
    --o->count;
  }
}

/* Gives up a reference. If it was the last, the caller must destroy the object. */
RC_INLINE _Bool rc_drop(rc_obj o) {
  if (o->count == 1) {
    RC_COUNT(releases, 1);
    return 1;
  }
  rc_unshare(o);
  return 0;
}

/* A destroyer releases what an object holds, and frees it. Past RC_MAX_DEPTH nested calls it puts
   the object on a list instead, which the outermost call drains. */
#define RC_MAX_DEPTH 128
typedef void (*rc_destroyer)(rc_obj o, int depth);
RC_DECLARE size_t rc_num_deferred;
RC_DECLARE RC_COLD void rc_defer(rc_destroyer destroy, rc_obj o);
RC_DECLARE RC_COLD void rc_drain_all(void);
#define rc_drain() (RC_UNLIKELY(rc_num_deferred) ? rc_drain_all() : (void)0)
/* Emitted with the program: destroys any object that has a shape. */
RC_DECLARE void rc_destroy(rc_obj o, int depth);
/* Emitted with a checked program: the instruction `kind`. */
#ifdef RC_CHECKED
RC_DECLARE int64_t rc_kind(rc_obj o);
#endif
/* Emitted with the program: readies the runtime and the globals, the first time. */
RC_DECLARE void rc_start(void);
/* Set while constants are released, to count leaks or to unload, which no destructor may notice. */
RC_DECLARE _Bool rc_exiting;

/* Blocks and strings have their length after the header, and then their contents. */
#define RC_LENGTH(o) RC_AT(rc_i64, o, 8)
#define RC_CONTENTS(o) ((char*)(o) + 16)
#define RC_BLOCK_OF(address) ((rc_obj)((address) - 16))

/* The address is a number, because it may stray outside the block while it is not used. */
typedef struct __attribute__((may_alias)) {
  rc_obj block;
  uintptr_t address;
} rc_ptr;

/* A checked block has one more byte per element, which says whether it was written, and a last one
   that says whether it was freed. */
#ifdef RC_CHECKED
#define RC_CHECK_BYTES 1

enum rc_access { RC_LOAD, RC_STORE, RC_FREE, RC_FOREIGN };
RC_DECLARE void rc_check(rc_ptr pointer, size_t size, enum rc_access access, const char* where);
#else
#define RC_CHECK_BYTES 0
#endif

RC_INLINE rc_obj rc_new_block(int64_t length, size_t size) {
  if (RC_UNLIKELY((uint64_t)length > ((uint64_t)1 << 56) / size)) rc_trap("trap: out of memory");
  rc_count_allocation(length * size);
  const size_t bytes = 16 + length * size + (length + 1) * RC_CHECK_BYTES;
  /* What a shared loop allocates, it frees too. */
  rc_obj o = (rc_obj)(rc_is_sharing ? rc_allocate_large(bytes) : rc_take_memory(bytes));
  o->count = 1;
  RC_LENGTH(o) = length;
#ifdef RC_CHECKED
  memset(RC_CONTENTS(o), 0, length * (size + 1) + 1);
#endif
  return o;
}

RC_INLINE void rc_free_block(rc_obj o, size_t size) {
  rc_count_free(RC_LENGTH(o) * size);
  rc_is_sharing ? rc_free_large(o)
                : rc_give_memory(o, 16 + RC_LENGTH(o) * size + (RC_LENGTH(o) + 1) * RC_CHECK_BYTES);
}

/* An array is a block, the address of its first element, and a size and a stride for each axis. */
#define RC_MAX_EXTENT ((uint64_t)1 << 48)
RC_INLINE int64_t rc_times_extent(int64_t length, int64_t extent) {
  if (RC_UNLIKELY((uint64_t)extent > RC_MAX_EXTENT ||
                  __builtin_mul_overflow(length, extent, &length)))
    rc_trap("trap: out of memory");
  return length;
}

RC_INLINE _Bool rc_has_room(rc_obj block, const char* first, int64_t length, size_t size) {
  return ((uintptr_t)first - (uintptr_t)RC_CONTENTS(block)) / size + length <=
         (uint64_t)RC_LENGTH(block);
}
/* Doubling makes growth take constant time for each row. */
RC_INLINE int64_t rc_grown(int64_t rows, int64_t wanted) {
  return wanted > 2 * rows ? wanted : 2 * rows;
}

/* For an array that has no room where it is meant to end up. The program is then certain to trap.
 */
RC_DECLARE RC_COLD char* rc_scratch(int64_t length, size_t size);

/* Strings end with a zero byte that their length does not count, and have at least a word. */
RC_DECLARE rc_obj rc_new_string(const char* text, size_t length);
RC_DECLARE void rc_destroy_string(rc_obj o, int depth);
RC_DECLARE rc_obj rc_concat(rc_obj a, rc_obj b);
/* Consumes `a`. */
RC_DECLARE rc_obj rc_append(rc_obj a, rc_obj b);
RC_DECLARE rc_obj rc_substring(rc_obj string, int64_t from, int64_t to);
RC_DECLARE int rc_compare(rc_obj a, rc_obj b);
/* Most strings that differ do so in their length or their first word, and one test sees both. */
RC_INLINE _Bool rc_same_text(rc_obj a, rc_obj b) {
  static const unsigned char ones_then_zeros[16] = {255, 255, 255, 255, 255, 255, 255, 255};
  const int64_t length = RC_LENGTH(a);
  uint64_t mask;
  memcpy(&mask, ones_then_zeros + (length < 8 ? 8 - length : 0), 8);
  if ((length ^ RC_LENGTH(b)) | ((RC_AT(rc_u64, a, 16) ^ RC_AT(rc_u64, b, 16)) & mask)) return 0;
  return length <= 8 || rc_compare(a, b) == 0;
}

typedef struct {
  size_t length;
  char bytes[48];
} rc_text;
RC_DECLARE rc_text rc_format_bool(_Bool value);
RC_DECLARE rc_text rc_format_char(uint32_t code);
RC_DECLARE rc_text rc_format_signed(int64_t value);
RC_DECLARE rc_text rc_format_unsigned(uint64_t value);
RC_DECLARE rc_text rc_format_f32(float value);
RC_DECLARE rc_text rc_format_f64(double value);
RC_DECLARE rc_text rc_format_decimals(double value);
RC_DECLARE void rc_print_text(rc_text text);
RC_DECLARE void rc_print(rc_obj string);
RC_DECLARE rc_obj rc_text_to_string(rc_text text);

/* Integers that fit in 63 bits need no cell. */
RC_DECLARE rc_obj rc_box_bits(uint64_t bits);
RC_INLINE rc_obj rc_box_integer(uint64_t bits) {
  return RC_LIKELY(bits + ((uint64_t)1 << 62) < (uint64_t)1 << 63) ? RC_IMMEDIATE(bits)
                                                                   : rc_box_bits(bits);
}
RC_INLINE uint64_t rc_unbox_integer(rc_obj o) {
  return RC_IS_CELL(o) && o->shape == RC_BUILT_IN ? RC_AT(rc_u64, o, 8)
                                                  : (uint64_t)((intptr_t)o >> 1);
}

/* A closure has its code after the header, and then its captures. The code consumes the closure. */
RC_ALIASING(rc_entry, rc_code);
#define RC_CODE(o) RC_AT(rc_entry, o, 8)

/* A closure of type `any` holds some of the arguments of a function. */
struct rc_function {
  rc_obj (*code)(rc_obj* arguments);
  size_t arity;
};
RC_ALIASING(rc_function_link, const struct rc_function*);
#define RC_FUNCTION(o) RC_AT(rc_function_link, o, 8)
#define RC_NUM_BOUND(o) ((size_t)RC_VARIETY(o) - RC_PARTIAL)
RC_DECLARE rc_obj rc_new_partial(const struct rc_function* function, size_t count,
                                 const rc_obj* arguments);
RC_DECLARE void rc_destroy_built_in(rc_obj o, int depth);
/* Consumes everything. The last call that it makes may bounce. */
RC_DECLARE rc_obj rc_apply(rc_obj closure, size_t count, const rc_obj* arguments);

#ifdef RC_RAISES
/* The exception in flight, if any, and what to say if nobody catches it. */
RC_DECLARE rc_obj rc_raised;
RC_DECLARE const char* rc_raised_at;
RC_DECLARE RC_COLD __attribute__((noreturn)) void rc_uncaught(void);
#endif

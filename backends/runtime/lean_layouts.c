/* A program of its own, which the driver builds once for each installation of Lean. It prints the
   allocator, and then each fact about `lean.h` that lean.h here relies on and that does not hold.
   Like Lean's own C, it needs no header of the C library. */
#include <lean/lean.h>

int puts(const char* line);

static bool has_failed;

static void expect(bool holds, const char* fact) {
  if (!holds) puts(fact);
  has_failed |= !holds;
}

#define EXPECT_AT(type, member, offset) \
  expect(offsetof(type, member) == (offset), #type " has " #member " at byte " #offset)

static void check_structs(void) {
  expect(sizeof(void*) == 8, "a pointer has 8 bytes");
  expect(sizeof(lean_object) == 8, "the header of an object has 8 bytes");
  EXPECT_AT(lean_object, m_rc, 0);
  EXPECT_AT(lean_ctor_object, m_objs, 8);
  EXPECT_AT(lean_array_object, m_size, 8);
  EXPECT_AT(lean_array_object, m_capacity, 16);
  EXPECT_AT(lean_array_object, m_data, 24);
  EXPECT_AT(lean_sarray_object, m_size, 8);
  EXPECT_AT(lean_sarray_object, m_capacity, 16);
  EXPECT_AT(lean_sarray_object, m_data, 24);
  EXPECT_AT(lean_string_object, m_size, 8);
  EXPECT_AT(lean_string_object, m_capacity, 16);
  EXPECT_AT(lean_string_object, m_length, 24);
  EXPECT_AT(lean_string_object, m_data, 32);
  EXPECT_AT(lean_closure_object, m_objs, 24);
  EXPECT_AT(lean_ref_object, m_value, 8);
  expect(LEAN_CLOSURE_MAX_ARGS == 16, "a closure takes an array above 16 arguments");
  expect(LEAN_OBJECT_SIZE_DELTA == 8, "cells grow in steps of 8 bytes");
}

static void check_headers(void) {
  lean_sarray_object bytes = {{.m_rc = 1, .m_other = 0xFF, .m_tag = LeanScalarArray}, 0, 0};
  lean_object* o = &bytes.m_header;
  expect(lean_sarray_elem_size(o) == 0xFF,
         "m_other of an array or a string holds no mark: for scalars, it is their size");
  expect(lean_is_exclusive(o), "a count of 1 is unique");
  lean_inc_ref(o);
  expect(o->m_rc == 2, "a count above 0 counts upwards");
  o->m_rc = 0;
  lean_inc_ref(o);
  expect(o->m_rc == 0, "a count of 0 stays");
  o->m_rc = -1;
  lean_inc_ref(o);
  expect(o->m_rc == -2, "a count below 0 counts downwards");
  expect(lean_box(5) == (lean_object*)11 && lean_box_uint32(UINT32_MAX) == lean_box(UINT32_MAX),
         "a number of up to 32 bits is boxed as an odd word");
}

static void check_cells(void) {
  lean_object* cell = lean_alloc_ctor(3, 2, 4);
  expect(cell->m_rc == 1 && cell->m_tag == 3 && cell->m_other == 2,
         "a new cell has a count of 1, its tag in m_tag, and its number of objects in m_other");
  expect(lean_ctor_scalar_cptr(cell) == (uint8_t*)cell + 24, "scalars follow a cell's objects");
#ifdef LEAN_MIMALLOC
  expect(cell->m_cs_sz == 32 && lean_small_object_size(cell) == 32,
         "a cell has its size, in whole words, in m_cs_sz");
#else
  expect(lean_small_object_size(cell) == 28 && ((size_t*)cell)[-1] == 28,
         "a cell has its size in the word before it");
#endif
  lean_object *word = lean_box_uint64(7), *real = lean_box_float(0.5), *half = lean_box_float32(2);
  expect(!lean_is_scalar(word) && *(uint64_t*)lean_ctor_obj_cptr(word) == 7 &&
             !lean_is_scalar(real) && *(double*)lean_ctor_obj_cptr(real) == 0.5 &&
             !lean_is_scalar(half) && *(float*)lean_ctor_obj_cptr(half) == 2,
         "UInt64, Float and Float32 are boxed in cells");
}

void lean_initialize_runtime_module(void);

int main(void) {
#ifdef LEAN_MIMALLOC
  puts("mimalloc");
#else
  puts("malloc");
#endif
  check_structs();
  check_headers();
  /* Lean's own code might not survive what has been found so far. */
  if (has_failed) return 1;
  lean_initialize_runtime_module();
  check_cells();
}

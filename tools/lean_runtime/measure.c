/* Calls primitives of Lean's runtime on large arguments, and prints what each call did.
   primitives_test appends the table of them. A line is: the primitive, the trial, the position of
   the one shared argument or -1, the allocations, their bytes, those of a second call on the
   result, the position of the argument that is the result or -1, whether the result is unique,
   whether it is a big number, and as a mask the borrowed arguments that gained a reference. */
#include <lean/lean.h>
#include <stdio.h>
#include <string.h>

enum { kLength = 4096, kMaxArguments = 8 };
enum trial { kInside, kWhole, kBeyondAscii, kBigNumbers, kTrials };

struct primitive {
  const char* name;
  /* A letter for each argument. It is a capital if the function owns it. */
  const char* kinds;
  /* Scalars travel boxed, and a result that is no object is boxed 0. */
  lean_object* (*call)(lean_object** a);
  bool takes_big_numbers;
};

static size_t allocations, bytes;
void* __real_malloc(size_t size);
void* __wrap_malloc(size_t size) {
  ++allocations;
  bytes += size;
  return __real_malloc(size);
}

static lean_object* text(enum trial trial) {
  char letters[kLength + 1] = {0};
  memset(letters, 'a', kLength);
  if (trial == kBeyondAscii) memcpy(letters, "\xC3\xA9", 2);
  return lean_mk_string(letters);
}

static lean_object* scalars(unsigned width) {
  lean_object* array = lean_alloc_sarray(width, kLength, kLength);
  memset(lean_sarray_cptr(array), 'a', width * kLength);
  return array;
}

static lean_object* slice_of(lean_object* whole) {
  lean_object* slice = lean_alloc_ctor(0, 3, 0);
  lean_ctor_set(slice, 0, whole);
  lean_ctor_set(slice, 1, lean_box(0));
  lean_ctor_set(slice, 2, lean_box(kLength));
  return slice;
}

static lean_object* sample(char kind, enum trial trial, int* numbers) {
  lean_object* o = lean_box(0);
  switch (kind | 0x20) {
    case 'a':
      o = lean_alloc_array(kLength, kLength);
      for (size_t i = 0; i < kLength; ++i) lean_array_set_core(o, i, lean_box_float(1));
      return o;
    case 'l':
      for (size_t i = 0; i < kLength; ++i) {
        lean_object* cell = lean_alloc_ctor(1, 2, 0);
        lean_ctor_set(cell, 0, lean_box('a'));
        lean_ctor_set(cell, 1, o);
        o = cell;
      }
      return o;
    case 'b':
      return scalars(1);
    case 'f':
      return scalars(8);
    case 's':
      return text(trial);
    case 't':
      return slice_of(text(trial));
    case 'y':
      return slice_of(scalars(1));
    case 'e':
      return lean_box_float(2);
    case 'n':
      if (trial == kBigNumbers) return lean_cstr_to_nat("1180591620717411303424");
      return lean_box((*numbers)++ == 0 ? trial == kWhole : trial == kInside ? 2 : kLength / 2);
    default:
      return lean_box(trial == kBeyondAscii ? 0xE9 : trial == kWhole);
  }
}

static void measure(const struct primitive* primitive, enum trial trial, int shared) {
  const int count = strlen(primitive->kinds);
  lean_object *a[kMaxArguments], *again[kMaxArguments];
  int numbers = 0, numbers_again = 0, returned = -1, kept = 0;
  for (int i = 0; i < count; ++i) {
    a[i] = sample(primitive->kinds[i], trial, &numbers);
    again[i] = sample(primitive->kinds[i], trial, &numbers_again);
  }
  if (shared >= 0) lean_inc(a[shared]);
  allocations = bytes = 0;
  lean_object* result = primitive->call(a);
  const size_t first_allocations = allocations, first_bytes = bytes;
  const bool is_object = !lean_is_scalar(result);
  for (int i = 0; i < count; ++i) {
    if (is_object && result == a[i]) returned = i;
    if (primitive->kinds[i] >= 'a' && !lean_is_scalar(a[i]) && a[i]->m_rc > 1) kept |= 1 << i;
  }
  printf("%s %d %d %zu %zu ", primitive->name, trial, shared, first_allocations, first_bytes);
  const bool is_unique = is_object && lean_is_exclusive(result);
  const bool is_big = is_object && lean_is_mpz(result);
  /* Growing geometrically is no copy, and shows in that the next call has room. */
  for (int i = 0; is_unique && i < count; ++i) {
    if (primitive->kinds[i] >= 'a' || lean_is_scalar(again[i]) || again[i]->m_tag != result->m_tag)
      continue;
    again[i] = result;
    bytes = 0;
    primitive->call(again);
    break;
  }
  printf("%zu %d %d %d %d\n", bytes, returned, is_unique, is_big, kept);
}

void lean_initialize_runtime_module(void);
lean_object* initialize_Init(uint8_t builtin);

static int measure_all(const struct primitive* primitive) {
  lean_initialize_runtime_module();
  initialize_Init(1);
  lean_set_panic_messages(false);
  for (; primitive->name; ++primitive) {
    for (enum trial trial = 0; trial < (primitive->takes_big_numbers ? kTrials : kBigNumbers);
         ++trial) {
      measure(primitive, trial, -1);
      for (int i = 0; primitive->kinds[i]; ++i) {
        if (strchr("ABFS", primitive->kinds[i])) measure(primitive, trial, i);
      }
    }
  }
  return 0;
}

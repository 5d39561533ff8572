/* Takes constructors, closures and arrays apart itself, so that cells reach the free lists. All
   else, and what is nested too deep for these bounds, it leaves to Lean, which needs no stack. */
enum { RC_MAX_ARRAY_DEPTH = 8, RC_MAX_PENDING = 64, RC_FEW = 64 };
/* `freed` says about how many objects have gone with it. */
static void rc_destroy_within(lean_object* o, int depth, size_t freed) {
  lean_object* pending[RC_MAX_PENDING];
  for (size_t count = 0;; o = pending[--count]) {
    if (RC_LIKELY(o->m_rc == 1 && (lean_is_ctor(o) || lean_is_closure(o)))) {
      const _Bool is_cell = RC_LIKELY(lean_is_ctor(o));
      rc_obj* fields = &RC_AT(rc_obj, o, is_cell ? 8 : 24);
      /* All fields at once, so that their cache misses overlap. */
      for (size_t i = is_cell ? o->m_other : lean_closure_num_fixed(o); i > 0; --i) {
        lean_object* field = fields[i - 1];
        if (!RC_IS_CELL(field) || field->m_rc == 0) continue;
        if (field->m_rc > 1) {
          --field->m_rc;
        } else if (RC_LIKELY(count < RC_MAX_PENDING)) {
          pending[count++] = field;
        } else {
          lean_dec_ref_cold(field);
        }
      }
      !is_cell ? rc_free_object(o) : ++freed < RC_FEW ? rc_free_any_cell(o) : rc_free_in_bulk(o);
    } else if (o->m_rc == 1 && lean_is_array(o) && depth < RC_MAX_ARRAY_DEPTH) {
      for (lean_object **next = lean_array_cptr(o), **end = next + lean_array_size(o); next < end;
           ++next) {
        if (!RC_IS_CELL(*next) || (*next)->m_rc == 0) continue;
        (*next)->m_rc > 1 ? (void)--(*next)->m_rc : rc_destroy_within(*next, depth + 1, ++freed);
      }
      rc_free_object(o);
    } else if (o->m_rc == 1 && (lean_is_string(o) || lean_is_sarray(o))) {
      rc_free_object(o);
    } else {
      lean_dec_ref_cold(o);
    }
    if (count == 0) return;
  }
}

RC_DEFINE void rc_destroy(lean_object* o) { rc_destroy_within(o, 0, 0); }

/* Gives up a closure, and in exchange owns what is bound in it. */
RC_INLINE void rc_open_closure(rc_obj f, unsigned bound, lean_object** values) {
  for (unsigned i = 0; i < bound; ++i) values[i] = RC_BOUND(f, i);
  if (f->m_rc == 1) {
    rc_free_object(f);
    return;
  }
  for (unsigned i = 0; i < bound; ++i) lean_inc(values[i]);
  lean_dec_ref(f);
}

/* The usual case of `lean_apply`: the arguments complete a small closure. */
#define RC_TYPES_1 lean_object*
#define RC_TYPES_2 RC_TYPES_1, RC_TYPES_1
#define RC_TYPES_3 RC_TYPES_2, RC_TYPES_1
#define RC_TYPES_4 RC_TYPES_3, RC_TYPES_1
#define RC_CASE(bound, count, ...) \
  case bound:                      \
    rc_open_closure(f, bound, x);  \
    return ((lean_object * (*)(RC_TYPES_##bound, RC_TYPES_##count)) code)(__VA_ARGS__)
#define RC_APPLY(count, params, ...)                                                   \
  RC_DEFINE rc_obj rc_apply_##count params {                                           \
    if (RC_IS_CELL(f) && lean_closure_arity(f) == lean_closure_num_fixed(f) + count) { \
      void* code = lean_closure_fun(f);                                                \
      lean_object* x[4];                                                               \
      switch (lean_closure_num_fixed(f)) {                                             \
        case 0:                                                                        \
          rc_open_closure(f, 0, x);                                                    \
          return ((lean_object * (*)(RC_TYPES_##count)) code)(__VA_ARGS__);            \
          RC_CASE(1, count, x[0], __VA_ARGS__);                                        \
          RC_CASE(2, count, x[0], x[1], __VA_ARGS__);                                  \
          RC_CASE(3, count, x[0], x[1], x[2], __VA_ARGS__);                            \
          RC_CASE(4, count, x[0], x[1], x[2], x[3], __VA_ARGS__);                      \
      }                                                                                \
    }                                                                                  \
    return lean_apply_##count(f, __VA_ARGS__);                                         \
  }
RC_APPLY(1, (rc_obj f, rc_obj a), a)
RC_APPLY(2, (rc_obj f, rc_obj a, rc_obj b), a, b)
RC_APPLY(3, (rc_obj f, rc_obj a, rc_obj b, rc_obj c), a, b, c)
RC_APPLY(4, (rc_obj f, rc_obj a, rc_obj b, rc_obj c, rc_obj d), a, b, c, d)

/* In steps, because Lean's own function for more than 16 arguments cannot over-apply. */
RC_DEFINE rc_obj rc_apply_many(rc_obj closure, size_t count, rc_obj* arguments) {
  for (; count > 16; count -= 16, arguments += 16)
    closure = lean_apply_n(closure, 16, (lean_object**)arguments);
  return lean_apply_n(closure, count, (lean_object**)arguments);
}

RC_DEFINE _Bool rc_begin_once(rc_once* state) {
  int expected = RC_NOT_BEGUN;
  if (!__atomic_compare_exchange_n(state, &expected, RC_BEGUN, 0, __ATOMIC_ACQUIRE,
                                   __ATOMIC_ACQUIRE)) {
    while (!rc_is_done(state)) sched_yield();
    return 0;
  }
#ifdef RC_STATS
  ++rc_making_constants;
#endif
  return 1;
}

RC_DEFINE void rc_end_once(rc_once* state) {
#ifdef RC_STATS
  --rc_making_constants;
#endif
  __atomic_store_n(state, RC_DONE, __ATOMIC_RELEASE);
}

/* The front end calls these. */
static int rc_argc;
static char** rc_argv;
static lean_object* rc_outcome;
static _Bool rc_gives_status;

void rc_lean_unreachable(void) { lean_internal_panic_unreachable(); }

rc_obj rc_lean_big_number(rc_obj digits) { return lean_cstr_to_nat(lean_string_cstr(digits)); }

lean_object* lean_byte_array_copy_slice(lean_object* source, lean_object* from, lean_object* target,
                                        lean_object* to, lean_object* length, _Bool exact);

/* `ByteArray.copySlice` from an array to itself. */
rc_obj rc_lean_copy_within(rc_obj from, rc_obj array, rc_obj to, rc_obj length, rc_u8 exact) {
  const size_t size = lean_sarray_size(array);
  if (rc_is_unique(array) && !RC_IS_CELL(from) && !RC_IS_CELL(to) && !RC_IS_CELL(length)) {
    const size_t source = lean_unbox(from), target = lean_unbox(to), count = lean_unbox(length);
    if (source + count <= size && target <= size && target + count <= lean_sarray_capacity(array)) {
      memmove(lean_sarray_cptr(array) + target, lean_sarray_cptr(array) + source, count);
      if (target + count > size) lean_sarray_set_size(array, target + count);
      return array;
    }
  }
  const rc_obj piece =
      lean_byte_array_copy_slice(array, from, lean_alloc_sarray(1, 0, 0), lean_box(0), length, 1);
  array = lean_byte_array_copy_slice(piece, lean_box(0), array, to,
                                     lean_box(lean_sarray_size(piece)), exact);
  lean_dec(piece);
  return array;
}

rc_obj rc_lean_arguments(void) {
  rc_obj list = lean_box(0);
  for (int i = rc_argc; --i > 0;) {
    rc_obj cell = rc_new_cell(1, 2, 24);
    RC_AT(rc_obj, cell, 8) = lean_mk_string(rc_argv[i]);
    RC_AT(rc_obj, cell, 16) = list;
    list = cell;
  }
  return list;
}

rc_obj rc_lean_initialized(rc_obj outcome) {
  if (!lean_io_result_is_ok(outcome)) {
    lean_io_result_show_error(outcome);
    exit(1);
  }
  rc_obj value = lean_io_result_get_value(outcome);
  lean_inc(value);
  lean_dec(outcome);
  return value;
}

void rc_lean_finished(rc_obj outcome, rc_u8 gives_status) {
#ifdef RC_STATS
  rc_has_returned = 1;
#endif
  rc_outcome = outcome;
  rc_gives_status = gives_status;
}

static void rc_lean_start_library(void);
char** lean_setup_args(int argc, char** argv);

static lean_object* rc_run(int argc, char** argv) {
  rc_main();
  return rc_outcome;
}

int main(int argc, char** argv) {
  rc_argc = argc;
  rc_argv = lean_setup_args(argc, argv);
  rc_lean_start_library();
  rc_start_heap();
  rc_start();
  lean_io_mark_end_initialization();
  lean_init_task_manager();
#ifdef RC_STATS
  rc_begin_counting();
#endif
  lean_object* outcome = lean_run_main(rc_run, rc_argc, rc_argv);
  lean_finalize_task_manager();
  int status = 1;
  if (lean_io_result_is_ok(outcome)) {
    status = rc_gives_status ? (int)lean_unbox_uint32(lean_io_result_get_value(outcome)) : 0;
  } else {
    lean_io_result_show_error(outcome);
  }
  lean_dec(outcome);
  return status;
}

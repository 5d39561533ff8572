static long long toy_made, toy_freed;

RC_DEFINE rc_obj rc_new_cell(unsigned tag, unsigned references, unsigned size) {
  rc_obj o = malloc(size);
  if (!o) rc_trap("out of memory");
  ++toy_made;
  *o = (toy_cell){1, tag, references};
  return o;
}

RC_DEFINE void rc_free_cell(rc_obj o, unsigned size) {
  ++toy_freed;
  free(o);
}

/* It loops along the last field, which is enough for lists. */
RC_DEFINE void rc_unshare(rc_obj o) {
  while (RC_IS_CELL(o) && o->count != 0 && --o->count == 0) {
    rc_obj last = RC_IMMEDIATE(0);
    for (unsigned i = 0; i < o->references; ++i) {
      rc_release(last);
      last = RC_BOUND(o, i);
    }
    rc_free_cell(o, 0);
    o = last;
  }
}

RC_DEFINE rc_obj rc_immortal(rc_obj o) {
  if (RC_IS_CELL(o)) o->count = 0;
  return o;
}

RC_DEFINE rc_obj rc_new_closure(void* code, unsigned arity, unsigned bound) {
  rc_obj closure = rc_new_cell(0xffff, bound, 8 + 8 * bound + 16);
  RC_BOUND(closure, bound) = code;
  RC_BOUND(closure, bound + 1) = RC_IMMEDIATE(arity);
  return closure;
}

/* It consumes the closure and the arguments, and the code consumes all that it is given. */
RC_DEFINE rc_obj rc_apply(rc_obj closure, size_t count, rc_obj* arguments) {
  if (!RC_IS_CELL(closure) || closure->tag != 0xffff) rc_trap("not a function");
  const size_t bound = closure->references, arity = RC_NUMBER(RC_BOUND(closure, bound + 1));
  if (bound + count != arity) rc_trap("wrong number of arguments");
  if (arity < 1 || arity > 4) rc_trap("a closure must have 1 to 4 parameters and captures");
  void* code = RC_BOUND(closure, bound);
  rc_obj a[4];
  for (size_t i = 0; i < arity; ++i) a[i] = i < bound ? RC_BOUND(closure, i) : arguments[i - bound];
  for (size_t i = 0; i < bound; ++i) rc_retain(a[i]);
  rc_unshare(closure);
  if (arity == 1) return ((rc_obj (*)(rc_obj))code)(a[0]);
  if (arity == 2) return ((rc_obj (*)(rc_obj, rc_obj))code)(a[0], a[1]);
  if (arity == 3) return ((rc_obj (*)(rc_obj, rc_obj, rc_obj))code)(a[0], a[1], a[2]);
  return ((rc_obj (*)(rc_obj, rc_obj, rc_obj, rc_obj))code)(a[0], a[1], a[2], a[3]);
}

void toy_print(int64_t n) { printf("%lld\n", (long long)n); }

int main(void) {
  rc_start();
  toy_made = toy_freed = 0;
  rc_main();
  printf("%lld cells made, %lld freed\n", toy_made, toy_freed);
  return 0;
}

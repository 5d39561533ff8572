/* Starts a program: reads its arguments, and runs it on a large, guarded stack. */

#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

/* Emitted with the program. */
static int rc_main(void);
static void rc_release_globals(void);
static const struct rc_suspect* rc_suspects(void);

static int rc_argc;
static char** rc_argv;

/* GCC would compile these even if unused, were they RC_PLAIN. Were they RC_COLD, so would be all of
   `main`, which follows their calls. */
static RC_NOINLINE __attribute__((unused)) void rc_expect_arguments(int count, _Bool or_more) {
  if (or_more ? rc_argc - 1 >= count : rc_argc - 1 == count) return;
  fprintf(stderr, "error: the program takes %s%d argument%s, not %d\n", or_more ? "at least " : "",
          count, count == 1 ? "" : "s", rc_argc - 1);
  _Exit(1);
}

static RC_PLAIN void rc_check_argument(_Bool good, int position, const char* type) {
  if (good) return;
  fprintf(stderr, "error: argument %d must be of type %s: %s\n", position, type, rc_argv[position]);
  _Exit(1);
}

static RC_NOINLINE __attribute__((unused)) _Bool rc_bool_argument(int position) {
  const _Bool value = strcmp(rc_argv[position], "true") == 0;
  rc_check_argument(value || strcmp(rc_argv[position], "false") == 0, position, "bool");
  return value;
}

static RC_NOINLINE __attribute__((unused)) uint32_t rc_char_argument(int position) {
  const char* text = rc_argv[position];
  const size_t length = strlen(text);
  rc_check_argument(length >= 1 && length <= 4, position, "char");
  uint32_t code = (unsigned char)text[0] & (length == 1 ? 0x7F : 0x7F >> length);
  for (size_t i = 1; i < length; ++i) code = code << 6 | (text[i] & 0x3F);
  const rc_text again = rc_format_char(code);
  const _Bool is_scalar = code <= 0x10FFFF && (code < 0xD800 || code > 0xDFFF);
  rc_check_argument(is_scalar && again.length == length && memcmp(again.bytes, text, length) == 0,
                    position, "char");
  return code;
}

static RC_NOINLINE __attribute__((unused)) uint64_t rc_integer_argument(int position,
                                                                        const char* type,
                                                                        uint64_t most_negative,
                                                                        uint64_t greatest) {
  uint64_t value;
  rc_check_argument(rc_read_integer(rc_argv[position], most_negative, greatest, &value), position,
                    type);
  return value;
}

static RC_NOINLINE __attribute__((unused)) double rc_float_argument(int position, _Bool single) {
  double value;
  rc_check_argument(rc_read_float(rc_argv[position], single, &value), position,
                    single ? "f32" : "f64");
  return value;
}

enum { RC_GUARD = 16 << 20 };
static char* rc_guard;

static RC_PLAIN void rc_on_fault(int number, siginfo_t* info, void* context) {
  if ((uintptr_t)info->si_addr - (uintptr_t)rc_guard < RC_GUARD) {
    const char* message = rc_blame(rc_suspects(), (const uintptr_t*)(rc_guard + RC_GUARD), 4096);
    rc_trap(message ? message : "trap: stack overflow");
  }
  /* Some other fault: returning repeats it, with the default action. */
  fflush(stdout);
}

static RC_PLAIN void* rc_run(void* status) {
#ifndef RC_SANITIZED
  static char handler_stack[1 << 16];
  const stack_t stack = {.ss_sp = handler_stack, .ss_size = sizeof handler_stack};
  const struct sigaction action = {.sa_sigaction = rc_on_fault,
                                   .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESETHAND};
  sigaltstack(&stack, 0);
  sigaction(SIGSEGV, &action, 0);
#endif
  *(int*)status = rc_main();
  rc_collect();
  if (fflush(stdout) != 0 || ferror(stdout)) rc_trap("trap: the output could not be written");
#ifdef RC_STATS
  /* Constants are never freed, and so are no leak. */
  const struct rc_counters counted = rc_stats;
  rc_exiting = 1;
  rc_release_globals();
  rc_collect();
  rc_report(counted, rc_stats.allocations - rc_stats.frees);
#endif
  return 0;
}

RC_PLAIN int main(int argc, char** argv) {
  rc_argc = argc;
  rc_argv = argv;
  const char* wanted = getenv("RECLAIM_STACK_KB");
  size_t size = wanted && atol(wanted) >= 64 ? (size_t)atol(wanted) / 64 << 16 : (size_t)1 << 30;
  /* Where address space is limited, the heap needs most of it, unless the user says otherwise. */
  const size_t space = rc_free_address_space(),
               quarter = (space > RC_GUARD ? space - RC_GUARD : 0) / 4;
  if (size > (wanted ? 3 : 1) * quarter) size = (wanted ? 3 : 1) * quarter;
#ifdef M_ARENA_MAX
  /* glibc would reserve 64 MiB for the new thread if it could, and larger blocks would lack them.
   */
  if (space != SIZE_MAX) mallopt(M_ARENA_MAX, 1);
#endif
  size += RC_GUARD;
  rc_guard = rc_map(&size, RC_GUARD + (64 << 10));
  size -= RC_GUARD;
  int status = 0;
  pthread_attr_t attributes;
  pthread_t thread;
  if (mprotect(rc_guard, RC_GUARD, PROT_NONE) || pthread_attr_init(&attributes) ||
      pthread_attr_setstack(&attributes, rc_guard + RC_GUARD, size) ||
      pthread_create(&thread, &attributes, rc_run, &status)) {
    rc_trap("trap: out of memory");
  }
  pthread_join(thread, 0);
  (void)rc_on_fault;
  (void)rc_release_globals;
  return status;
}

/* Loads and unloads one library many times, while another stays and uses what that one made. */
#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

void* host_make(int64_t n) { return malloc(n); }
void host_drop(void* token) { free(token); }

#define CALL(library, name, result, ...) ((result (*)(__VA_ARGS__))dlsym(library, #name))

static void *staying, *list;

/* Runs after the handlers of the libraries. */
static void use_at_exit(void) {
  printf("%lld\n", (long long)CALL(staying, two_sum, int64_t, void*)(list));
}

int main(void) {
  atexit(use_at_exit);
  staying = dlopen("./libtwo.so", RTLD_NOW);
  if (!staying) return puts(dlerror()), 1;
  list = CALL(staying, two_make, void*, int64_t)(4);
  for (int round = 0; round < 1000; ++round) {
    void* library = dlopen("./libone.so", RTLD_NOW);
    if (!library) return puts(dlerror()), 1;
    void* mine = CALL(library, one_make, void*, int64_t)(3);
    if (CALL(library, one_sum, int64_t, void*)(mine) != 6) return 1;
    CALL(staying, reclaim_release, void, void*)(mine);
    void* text = CALL(library, reclaim_string_new, void*, const char*, size_t)("ab", 2);
    dlclose(library);
    CALL(staying, reclaim_release, void, void*)(CALL(staying, two_twice, void*, void*)(text));
  }
  printf("1000 loads, ");
}

/* Finds the function that has filled the stack, at no cost until it has. */
struct rc_suspect {
  const char *symbol, *message;
};

#if defined(__GLIBC__) && defined(__LP64__)
#include <elf.h>
#include <sys/mman.h>

/* The fault may have come while `malloc` held its lock, so `fopen` will not do. An export may have
   the usual names of these. */
int rc_open(const char*, int, ...) RC_SYMBOL("__open");
long rc_seek(int, long, int) RC_SYMBOL("__lseek");

static RC_PLAIN const char* rc_message_for(const struct rc_suspect* suspect, const char* symbol) {
  /* A function may be in pieces, or merged into its group or its closure's entry. */
  if (strncmp(symbol, "group_", 6) == 0 || strncmp(symbol, "piece", 5) == 0 ||
      strncmp(symbol, "enter", 5) == 0) {
    const char* rest = strchr(symbol, '_');
    if (rest) symbol = rest + 1;
  }
  for (; suspect->symbol; ++suspect) {
    const size_t length = strlen(suspect->symbol);
    if (strncmp(symbol, suspect->symbol, length) == 0 && (!symbol[length] || symbol[length] == '.'))
      return suspect->message;
  }
  return 0;
}

/* The message of the suspect that most of these words return to, by the program's own table of
   symbols; or null. */
static RC_PLAIN const char* rc_blame(const struct rc_suspect* suspects, const uintptr_t* words,
                                     size_t count) {
  const int file = rc_open("/proc/self/exe", 0);
  const char* image =
      (const char*)mmap(0, rc_seek(file, 0, SEEK_END), PROT_READ, MAP_PRIVATE, file, 0);
  if (image == MAP_FAILED) return 0;
  const Elf64_Ehdr* header = (const Elf64_Ehdr*)image;
  const Elf64_Shdr *sections = (const Elf64_Shdr*)(image + header->e_shoff), *table = sections;
  while (table < sections + header->e_shnum && table->sh_type != SHT_SYMTAB) ++table;
  if (table == sections + header->e_shnum) return 0;
  const Elf64_Sym *first = (const Elf64_Sym*)(image + table->sh_offset),
                  *end = first + table->sh_size / sizeof *first;
  const char *names = image + sections[table->sh_link].sh_offset, *message = 0;
  uintptr_t base = 0;
  for (const Elf64_Sym* symbol = first; symbol < end; ++symbol) {
    if (strcmp(names + symbol->st_name, "rc_trap") == 0)
      base = (uintptr_t)rc_trap - symbol->st_value;
  }
  size_t most = 0;
  for (const Elf64_Sym* symbol = first; symbol < end; ++symbol) {
    if (ELF64_ST_TYPE(symbol->st_info) != STT_FUNC) continue;
    size_t found = 0;
    for (size_t i = 0; i < count; ++i)
      found += words[i] - base - symbol->st_value < symbol->st_size;
    const char* own = found > most ? rc_message_for(suspects, names + symbol->st_name) : 0;
    if (own) message = own, most = found;
  }
  return message;
}
#else
#define rc_blame(suspects, words, count) ((void)(suspects), (const char*)0)
#endif

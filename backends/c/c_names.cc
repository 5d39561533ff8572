#include "reclaim/backends/c/c_names.h"

#include <algorithm>
#include <array>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "reclaim/backends/runtime/sources.h"

namespace reclaim::c {
namespace {

// Words stand between spaces, and `*` is any text. tools/test_c_compilers holds these lists to what
// compiled programs and the C library really refer to.
constexpr std::string_view kCalledByEmittedCode =
    "_Exit atexit atol fclose ferror fflush fmod fmodf fopen fprintf fputs fscanf fwrite getenv "
    "getrlimit log10 madvise mallopt mmap mprotect munmap pthread_attr_init pthread_attr_setstack "
    "pthread_create pthread_join sigaction sigaltstack snprintf sqrt sqrtf stderr stdout strcmp "
    "strlen strpbrk strtod strtof strtol strtoull sysconf fopen64 getrlimit64 mmap64 __open "
    "__lseek";
constexpr std::string_view kCalledByCompilers =
    "bcmp bzero fputc memchr memcmp memcpy memmove mempcpy memset putc putchar puts stpcpy strchr "
    "strcpy strncmp _Unwind_* __*_chk __asan_* __msan_* __tsan_* __ubsan_* __aarch64_* __atomic_* "
    "__cxa_* __errno_location "
    "__gcov_* __isoc* __sanitizer_* __stack_chk_* __tls_*";
constexpr std::string_view kOfStartUpCode =
    "main data_start _DYNAMIC _GLOBAL_OFFSET_TABLE_ _ITM_* _edata _end _fini _init _start "
    "__TMC_END__ __bss_start __data_start __dso_handle __gmon_start__";
// What is allocated with one of these may be freed with another, inside the library too.
constexpr std::string_view kAllocator =
    "aligned_alloc calloc free malloc malloc_usable_size memalign posix_memalign pvalloc realloc "
    "reallocarray valloc";
// The library reaches these through the dynamic linker, and so would get the program's.
constexpr std::string_view kOfTheLibrary =
    "argp_err_exit_status argp_program_* environ errno error_message_count error_one_per_line "
    "error_print_progname getdate_err h_errlist loc1 loc2 matherr obstack_alloc_failed_handler "
    "obstack_exit_failure optarg opterr optind optopt program_invocation_* qsort re_syntax_options "
    "rpc_createerr signgam stdin svc_fdset svc_max_pollfd svc_pollfd svcauthdes_stats _IO_* "
    "_LIB_VERSION _dl_* _nl_* _res _res_hconf _rtld_* __assert_fail __check_rhosts_file __ctype* "
    "__curbrk __daylight __environ __fpu_control __key_* __libc_* __nptl_* __progname* "
    "__rcmd_errstr __rseq_* __signgam __strto* __timezone __tunable_* __tzname";

constexpr std::string_view kNeverIdentifiers =
    "auto break case char const continue default do double else enum extern float for goto if "
    "inline int long register return short signed sizeof static struct switch typedef union "
    "unsigned void volatile while bool false true NULL max_align_t nullptr_t offsetof ptrdiff_t "
    "size_t wchar_t reclaim_object int8_t int16_t int32_t int64_t uint8_t uint16_t uint32_t "
    "uint64_t int_fast*_t int_least*_t uint_fast*_t uint_least*_t intmax_t uintmax_t intptr_t "
    "uintptr_t INT*_C INT*_MAX INT*_MIN INT*_WIDTH UINT*_C UINT*_MAX UINT*_WIDTH PTRDIFF_* "
    "SIG_ATOMIC_* SIZE_MAX SIZE_WIDTH WCHAR_* WINT_* _Alignas _Alignof _Atomic _BitInt _Bool "
    "_Complex _Decimal* _Float* _Generic _Imaginary _Noreturn _Pragma _Static_assert _Thread_local "
    "__*__ __asm __attribute __builtin_* __const __inline __int128 __restrict __thread __typeof";
constexpr std::string_view kOfC23 =
    "alignas alignof constexpr nullptr static_assert thread_local typeof_unqual unreachable";
constexpr std::string_view kOfGnu = "asm linux typeof unix";
constexpr std::string_view kOfCpp =
    "and and_eq bitand bitor catch char16_t char32_t char8_t class co_await co_return co_yield "
    "compl concept const_cast consteval constinit contract_assert decltype delete dynamic_cast "
    "explicit export friend mutable namespace new noexcept not not_eq operator or or_eq private "
    "protected public reinterpret_cast requires static_cast std template this throw try typeid "
    "typename using virtual xor xor_eq";

bool IsIn(std::string_view words, std::string_view name) {
  for (const std::string_view word : absl::StrSplit(words, ' ')) {
    const size_t star = word.find('*');
    if (star == std::string_view::npos ? word == name
                                       : name.starts_with(word.substr(0, star)) &&
                                             name.substr(star).ends_with(word.substr(star + 1)))
      return true;
  }
  return false;
}

bool IsOfTheRuntime(std::string_view name) {
  if (!name.starts_with("rc_") && !name.starts_with("reclaim_")) return false;
  const auto is_separator = [](char c) { return !absl::ascii_isalnum(c) && c != '_'; };
  for (const std::string_view text :
       {RuntimeCommonHeader(), RuntimeCommonSource(), RuntimeObjectsHeader(),
        RuntimeObjectsSource(), RuntimeReservationSource(), RuntimeTextSource(),
        RuntimeStartSource(), RuntimeUnloadSource(), RuntimeHandlesSource(), RuntimeProfileSource(),
        RuntimeCyclesHeader(), RuntimeCyclesSource(), RuntimePreludeSource()}) {
    for (size_t at = text.find(name); at != std::string_view::npos; at = text.find(name, at + 1)) {
      if (is_separator(text[at - 1]) && is_separator(text[at + name.size()])) return true;
    }
  }
  return false;
}

}  // namespace

bool IsTakenSymbol(std::string_view name) {
  return IsOfTheRuntime(name) ||
         std::ranges::any_of(std::array{kCalledByEmittedCode, kCalledByCompilers, kOfStartUpCode,
                                        kAllocator, kOfTheLibrary},
                             [&](std::string_view words) { return IsIn(words, name); });
}

bool LooksGenerated(std::string_view name) {
  // Each such name has a number in it, or a name of the runtime.
  return absl::ascii_islower(name[0]) && !name.ends_with("_t") && !IsTakenSymbol(name) &&
         (std::ranges::any_of(name, absl::ascii_isdigit) || absl::StrContains(name, "_rc_"));
}

std::optional<std::string_view> WhenIdentifier(std::string_view name) {
  if (IsIn(kNeverIdentifiers, name)) return "0";
  if (name == "restrict") return "defined __cplusplus";
  if (IsIn(kOfC23, name)) return "!defined __cplusplus && __STDC_VERSION__ <= 201710L";
  if (IsIn(kOfGnu, name))
    return "!defined __cplusplus && __STDC_VERSION__ <= 201710L && defined __STRICT_ANSI__";
  if (IsIn(kOfCpp, name)) return "!defined __cplusplus";
  return std::nullopt;
}

}  // namespace reclaim::c

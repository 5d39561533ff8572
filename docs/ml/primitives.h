#ifndef RECLAIM_DOCS_ML_PRIMITIVES_H_
#define RECLAIM_DOCS_ML_PRIMITIVES_H_

#include <cstddef>
#include <string_view>

namespace reclaim {

struct MlPrimitive {
  std::string_view name, type;
  size_t arity;
  // An `any`, from the operands `a0` and `a1`.
  std::string_view code;
};

inline constexpr MlPrimitive kMlPrimitives[] = {
    {"+", "int -> int -> int", 2, "(a0 as i64 + a1 as i64) as any"},
    {"-", "int -> int -> int", 2, "(a0 as i64 - a1 as i64) as any"},
    {"*", "int -> int -> int", 2, "(a0 as i64 * a1 as i64) as any"},
    {"/", "int -> int -> int", 2, "(a0 as i64 / a1 as i64) as any"},
    {"mod", "int -> int -> int", 2, "(a0 as i64 % a1 as i64) as any"},
    {"=", "int -> int -> bool", 2, "truth((a0 as i64) == (a1 as i64))"},
    {"<>", "int -> int -> bool", 2, "truth((a0 as i64) != (a1 as i64))"},
    {"<", "int -> int -> bool", 2, "truth((a0 as i64) < (a1 as i64))"},
    {"<=", "int -> int -> bool", 2, "truth((a0 as i64) <= (a1 as i64))"},
    {">", "int -> int -> bool", 2, "truth((a0 as i64) > (a1 as i64))"},
    {">=", "int -> int -> bool", 2, "truth((a0 as i64) >= (a1 as i64))"},
    {"not", "bool -> bool", 1, "truth(match a0 { `true` => false, _ => true })"},
    {"^", "string -> string -> string", 2, "(a0 as str ++ a1 as str) as any"},
    {"string_of_int", "int -> string", 1, "to_string(a0 as i64) as any"},
    {"print_endline", "string -> unit", 1, "println(a0 as str); `()` as any"},
    {"ref", "'a -> 'a ref", 1, "Ref(a0) as any"},
    {"!", "'a ref -> 'a", 1, "(a0 as Ref).contents"},
    {":=", "'a ref -> 'a -> unit", 2, "let cell = a0 as Ref; cell.contents = a1; `()` as any"},
    {"raise", "exn -> 'a", 1, "raise(a0)"},
};

}  // namespace reclaim

#endif  // RECLAIM_DOCS_ML_PRIMITIVES_H_

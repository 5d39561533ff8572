#include "absl/strings/str_cat.h"
#include "gtest/gtest.h"
#include "reclaim/docs/ml/inference.h"
#include "reclaim/docs/ml/translation.h"
#include "reclaim/tools/testing/trial.h"

namespace reclaim {
namespace {

// The output, or the error. `Try` fails on a leak.
std::string Ran(std::string_view text) {
  try {
    const std::vector<MlNode> program = ParseMl(text);
    CheckMlTypes(program);
    const std::string rir = TranslateMl(program, "a \"b\".ml");
    return Try({}, Closed(), rir.substr(rir.find('\n'))).outcome.output;
  } catch (const MlError& error) {
    return absl::StrCat(error.line, ":", error.column, ": ", error.message);
  }
}

TEST(Ml, AFunctionServesSeveralTypes) {
  EXPECT_EQ(Ran(R"(type 'a tree = Leaf | Node of 'a tree * 'a * 'a tree
    let rec fold f z t = match t with Leaf -> z | Node (l, x, r) -> fold f (f (fold f z l) x) r
    let three a b c = Node (Node (Leaf, a, Leaf), b, Node (Leaf, c, Leaf))
    let (sum, glue) = (fold (fun a b -> a + b) 0, fold (fun a b -> a ^ b) "")
    let () = print_endline (glue (three "a" "b" (string_of_int (sum (three 1 2 (10 - 3 - 2)))))))"),
            "ab8\n");
}

TEST(Ml, NamesShadowAndRecurseTogether) {
  EXPECT_EQ(Ran(R"(let f x = x + 1 let f x = f (f x) let main = 3 let a0 = f main
    let rec even n = n = 0 || odd (n - 1) and odd n = n <> 0 && even (n - 1)
    let () = match (odd a0, [a0; 0], "s") with (true, [5; _], "s") -> print_endline "yes" | _ -> ())"),
            "yes\n");
}

TEST(Ml, AnExceptionPassesTheHandlersThatDoNotNameIt) {
  EXPECT_EQ(Ran(R"(exception A exception B of string * int
    let rec map f xs = match xs with [] -> [] | x :: rest -> let y = f x in y :: map f rest
    let () = try (try let _ = map raise [B ("b", 1)] in () with A -> ()) with B (s, _) -> print_endline s)"),
            "b\n");
}

TEST(Ml, AKnotThroughAReferenceIsFreed) {
  EXPECT_EQ(Ran(R"(let self = ref (fun n -> n)
    let () = self := (fun n -> if n < 2 then 1 else n * !self (n - 1)); print_endline (string_of_int (!self 5)))"),
            "120\n");
}

TEST(Ml, ErrorsHaveAPlace) {
  const std::pair<std::string, const char*> cases[] = {
      {"let x = 1 +\n  \"a\"", "2:3: found `string` where `int` is wanted"},
      {"let r = ref []\nlet () = r := [1]; r := [true]",
       "2:26: found `bool` where `int` is wanted"},
      {"let f x = x x", "1:13: the type of this would contain itself"},
      {"let f g = (g 1, g true)", "1:19: found `bool` where `int` is wanted"},
      {"let x = y", "1:9: `y` is not defined"},
      {"let rec x = 1", "1:9: `let rec` defines functions"},
      {"type t = A of int * int let x = A 1", "1:33: `A` has 2 fields"},
      {"exception E of 'a", "1:16: this is no parameter of the type"},
      {"let x = (1", "1:11: expected `)`"},
      {"let x = #", "1:9: this starts no token"},
      {"let x = " + std::string(100000, '('), "1:109: this nests too deeply"}};
  for (const auto& [text, error] : cases) EXPECT_EQ(Ran(text), error);
}

}  // namespace
}  // namespace reclaim

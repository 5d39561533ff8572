#include "reclaim/backends/c/emit_c.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "reclaim/backends/c/limits.h"
#include "reclaim/pipeline/passes.h"
#include "reclaim/pipeline/pipeline.h"
#include "reclaim/system/files.h"
#include "reclaim/system/process.h"
#include "reclaim/toolchains/c/c_compiler.h"
#include "reclaim/tools/testing/trial.h"

namespace reclaim {
namespace {

using testing::HasSubstr;

struct Native {
  int status;
  std::string output, errors;
  size_t num_files = 0;
};

struct Setup {
  std::string compiler = "cc";
  std::vector<std::string> flags = {"-O0"};
  std::string c_file;
  std::vector<std::string> arguments;
  // Otherwise the optimiser would turn most of these programs into loops.
  bool optimizes = false;
  bool is_for_debugger = false;
  // If above 0, loops are shared among so many.
  int threads = 0;
  c::Limits limits;
  Optimize effort = Optimize::kMostLoops;
};

Native RunNatively(std::string_view text, const Setup& setup = {}) {
  Module module = Load(text);
  Pipeline pipeline = DefaultPipeline(module.stage).value();
  for (PassGroup& group : pipeline) {
    std::erase_if(group.passes, [&](const Pass& pass) {
      return !pass.required && !setup.optimizes && pass.name != "construct-ssa";
    });
  }
  RunPipeline(module, pipeline).value();
  const TemporaryFolder folder = TemporaryFolder::Create().value();
  const CProgram program = c::EmitWithin(setup.limits, module,
                                         {.stats = true,
                                          .split = true,
                                          .debug = setup.is_for_debugger,
                                          .parallel = setup.threads > 0,
                                          .optimize = setup.effort})
                               .value();
  NativeJob job{.program = program, .jobs = 2};
  job.header_name = "program.h";
  if (!setup.c_file.empty()) {
    EXPECT_TRUE(
        WriteFile(job.other_files.emplace_back(folder.path() / "user.c"), setup.c_file).ok());
  }
  CCompiler compiler{{setup.compiler}, setup.flags};
  compiler.flags.insert(compiler.flags.end(), {"-std=c11", "-Wall", "-Wextra", "-Werror"});
  const absl::StatusOr<NativeProgram> built = CompileC(compiler, job, folder.path());
  if (!built.ok()) return {-1, "", std::string(built.status().message())};
  Process process{
      {built->executable},
      {"RECLAIM_STACK_KB=256", absl::StrCat("OMP_NUM_THREADS=", std::max(setup.threads, 1))},
      {},
      folder.path() / "out",
      folder.path() / "err"};
  process.words.insert(process.words.end(), setup.arguments.begin(), setup.arguments.end());
  const int status = RunProcess(process).value().status;
  return {status, ReadFile(process.output).value(), ReadFile(process.errors).value(),
          program.parts.size() + 1};
}

void ExpectClean(const Native& run, std::string_view output) {
  EXPECT_EQ(run.status, 0) << run.errors;
  EXPECT_EQ(run.output, output);
  EXPECT_THAT(run.errors, HasSubstr(R"("leaked":0,)"));
}

class EachCompiler : public testing::TestWithParam<const char*> {
  void SetUp() override {
    if (!RunProcess({.words = {GetParam(), "--version"}, .output = "/dev/null"}).ok())
      GTEST_SKIP() << GetParam() << " is not installed";
  }
};

TEST_P(EachCompiler, TailCallsTakeConstantStackWithoutOptimisation) {
  std::string ring;
  for (int i = 0; i < 20; ++i)
    absl::StrAppend(&ring, "fn r", i, "(n: i64) -> (i64, str) = if n == 0 { (", i,
                    ", \"!\") } else { r", (i + 1) % 20, "(n - 1) }\n");
  ExpectClean(RunNatively(ring + R"(
    fn down(n: i64) -> i64 = if n == 0 { 1 } else { down(n - 1) }
    fn even(n: i64, s: str) -> bool = if n == 0 { true } else { odd(s, n - 1) }
    fn odd(s: str, n: i64) -> bool = if n == 0 { false } else { even(n - 1, s) }
    fn via(f: fn(i64) -> i64, n: i64) -> i64 = f(n)
    fn count(n: i64) -> i64 = if n == 0 { 3 } else { via(fn(k: i64) -> i64 { count(n - k) }, 1) }
    fn untyped(n: any) -> any = if (n as i64) == 0 { 4 as any } else { partial(untyped)((n as i64) - 1) }
    fn main() { let n = 1000001; let (i, s) = r0(n); println(down(n), even(n, to_string(n)), i, s, count(n), untyped(n) as i64) })",
                          {GetParam()}),
              "1false1!34\n");
}

TEST_P(EachCompiler, FreeingLongChainsTakesConstantStack) {
  ExpectClean(RunNatively(R"(data Left { End, Left(below: Left, other: Left) }
    data Ring { Last, Link(next: ptr<Ring>) }
    fn main() {
      var xs = Nil; for i in 0..10000000 { xs = Cons(i, xs) }
      var tree = End; var f = fn() -> i64 { 0 }; var boxed = 0 as any
      for _ in 0..300000 { tree = Left(tree, End); let g = f; f = fn() -> i64 { g() + 1 }; boxed = [boxed] as any }
      println("built") })",
                          {GetParam()}),
              "built\n");
}

TEST_P(EachCompiler, AStackOverflowNamesTheFunctionThatRecurses) {
  for (const bool is_for_debugger : {false, true}) {
    const Native deep =
        RunNatively(R"(
      noinline fn leaf(n: i64) -> i64 = if n % 4 == 0 { n } else { leaf(n + 1) ^ len(to_string(n)) }
      #line 12:5 "walk.ml"
      fn `List.walk`(n: i64) -> i64 = leaf(n) - `List.walk`(n + 1) / 3
      #line default
      fn malloc(n: i64) -> i64 = `List.walk`(n)
      fn main() { println(malloc(0)) })",
                    {.compiler = GetParam(), .flags = {"-O2"}, .is_for_debugger = is_for_debugger});
    EXPECT_THAT(deep.errors, HasSubstr("walk.ml:12:5: trap: stack overflow in `List.walk`"));
  }
}

INSTANTIATE_TEST_SUITE_P(All, EachCompiler, testing::Values("gcc", "clang"));

TEST(EmitC, RunningOutOfStackOrMemoryIsAMessage) {
  const Native deep = RunNatively(
      "fn f(n: i64) -> i64 = 1 + f(n + 1); fn main() { print(\"before\"); println(f(0)) }");
  EXPECT_EQ(deep.status, 2);
  EXPECT_EQ(deep.output, "before");
  EXPECT_THAT(deep.errors, HasSubstr("trap: stack overflow"));
  const Native large = RunNatively("fn main() { *alloc<i64>(1 << 50) = 1 }");
  EXPECT_EQ(large.status, 2);
  EXPECT_THAT(large.errors, HasSubstr("trap: out of memory"));
}

TEST(EmitC, NamesAndStringsStayData) {
  ExpectClean(RunNatively(R"(data `*/ #error` { `int`(`}`: str) }
    fn `exit(3); /* é`(`main`: str) -> `*/ #error` = `int`(`main`)
    fn printf(s: str) { print(s) }
    fn main() { printf(`exit(3); /* é`("%s\"??/\\\n").`}`) })"),
              "%s\"?\?/\\\n");
}

TEST(EmitC, ReadsArgumentsAsTheInterpreterDoes) {
  constexpr std::string_view kText =
      "fn main(a: i8, b: u64, c: bool, d: char, e: f64, f: str) { println(a, b, c, d, e, f) }";
  ExpectClean(RunNatively(kText, {.arguments = {"-128", "018446744073709551615", "true", "é", "1e3",
                                                "a b"}}),
              "-12818446744073709551615trueé1000a b\n");
  const Native bad = RunNatively(kText, {.arguments = {"128", "0", "true", "e", "0", ""}});
  EXPECT_EQ(bad.status, 1);
  EXPECT_EQ(bad.errors, "error: argument 1 must be of type i8: 128\n");
}

TEST(EmitC, CallsCWithEachKindOfOwnershipAndIsCalledBack) {
  ExpectClean(RunNatively(R"(opaque Box destructor "box_free"
    extern fn box_new(n: i32) -> Box
    extern fn box_keep(box: retained Box)
    extern fn box_finish(box: owned Box) -> str
    extern fn fill_in(p: borrowed ptr<i32>, s: borrowed str)
    extern calls_back fn twice(f: retained fn(i32) -> i32) -> i32
    export fn call(f: borrowed fn(i32) -> i32, x: i32) -> i32 = f(x)
    fn main() { box_keep(box_new(1)); print("kept "); let p = alloc<i32>(1); fill_in(p, "abc"); let k = *p
      println(box_finish(box_new(2)), twice(fn(x: i32) -> i32 { x + k })) })",
                          {.c_file = R"(
    #include <stdio.h>
    #include <string.h>

    #include "program.h"
    static reclaim_object* kept;
    void* box_new(int32_t n) { return (void*)(intptr_t)n; }
    void box_free(void* box) { printf("free%d ", (int)(intptr_t)box); }
    void box_keep(reclaim_object* box) { kept = reclaim_retain(box); }
    reclaim_object* box_finish(reclaim_object* box) { reclaim_release(box); reclaim_release(kept); return reclaim_string_new("done", 4); }
    void fill_in(int32_t* p, const char* s) { *p = (int32_t)strlen(s); }
    int32_t twice(reclaim_object* f) { return call(f, call(f, 1)); })",
                           .optimizes = true}),
              "kept free2 free1 done7\n");
}

TEST(EmitC, BlocksThatAreKeptForReuseFitTheirNextOwner) {
  // Strings and arrays of neighbouring sizes, on both sides of each of the runtime's limits.
  ExpectClean(RunNatively(R"(
    fn holds(n: i64, depth: i64) -> bool {
      let bytes = tabulate(n, fn(i: i64) -> u8 { (65 + (i + depth) % 26) as u8 })
      let text = from_bytes(bytes) ++ "!"
      var ok = depth == 0 || holds(n + 1, depth - 1) && holds(n - 1, depth - 1)
      for i in 0..n { ok = ok && bytes[i] as i64 == 65 + (i + depth) % 26 }
      ok && text == from_bytes(bytes) ++ "!" }
    fn main() { for k in 0..24 { if holds(228 + k, 6) && holds(2084 + k, 6) && holds(131040 + k, 1) { print(".") } } })"),
              std::string(24, '.'));
}

TEST(EmitC, ALargeProgramIsSpreadOverFilesThatShareItsState) {
  std::string text = R"(
    lazy global mark: str = to_string(7)
    fn f300(xs: List, s: str) { println(s, match xs { Nil => 0, Cons(x, _) => x }) }
    fn main() { f0(Nil, "") })";
  for (int i = 0; i < 300; ++i)
    absl::StrAppend(&text, "\nfn f", i, "(xs: List, s: str) { if len(s) > 9 { trap(\"long\") }; f",
                    i + 1, "(Cons(", i, ", xs), mark ++ \":\") }");
  const Native run = RunNatively(text, {.limits = {.one_file = 50000, .file_microseconds = 50000}});
  EXPECT_GT(run.num_files, 4);
  ExpectClean(run, "7:299\n");
}

TEST(EmitC, RefusesAPartialApplicationThatCannotCountItsArguments) {
  const auto emit = [](size_t arity) {
    Module module =
        Load("fn code(x: any) -> any = x\nfn make() -> any = partial(code)", Explicit());
    Function& code = module[module.FindFunction("code")];
    while (code.params().size() < arity) code.AddParam(Function::kEntry, kAnyType);
    return EmitC(module).status();
  };
  EXPECT_TRUE(emit(65'535).ok());
  EXPECT_THAT(emit(65'536).message(), HasSubstr("`code` has more than 65,535 parameters"));
}

TEST(EmitC, CountsSaturate) {
  const Native run = RunNatively(
      R"(extern fn age(s: retained str)
    noinline fn eat(s: str) -> str = s ++ "!"
    fn main() { let s = to_string(42); age(s); let a = [s, s, s, s]; println(eat(a[0]), eat(s), s) })",
      {.flags = {"-fsanitize=undefined"},
       .c_file = "#include <stdint.h>\nvoid age(int32_t* count) { *count = INT32_MAX - 1; }"});
  EXPECT_EQ(run.output, "42!42!42\n");
  EXPECT_THAT(run.errors, testing::StartsWith(R"({"allocations":4,"frees":3,"leaked":1,)"));
}

TEST(EmitC, RefusesAnExportThatWouldReplaceWhatOthersDependOn) {
  const auto emit = [](std::string_view name) {
    return std::string(
        EmitC(Load(absl::StrCat("export fn ", name, "() {}"), Explicit())).status().message());
  };
  for (const char* name : {"fmod", "strlen", "malloc", "memcpy", "puts", "stdout", "optind",
                           "_start", "__stack_chk_fail", "rc_trap", "reclaim_release"})
    EXPECT_THAT(emit(name),
                HasSubstr(absl::StrCat("test:1:17: error: cannot export `", name, "`")));
  for (const char* name : {"time", "index", "pow", "size", "rc_car", "reclaim_all", "__mine"})
    EXPECT_EQ(emit(name), "");
}

TEST(EmitC, HasAsManyShapesAsTheManualSays) {
  const auto emit = [](int with_fields, int without) {
    Module module = Load("data List { Nil }\ndata Many { First }", Explicit());
    const TypeId many = module[CtorId(1)].type;
    for (int i = 0; i < without; ++i) module.AddConstructor(many, {});
    for (int i = 0; i < with_fields; ++i) module.AddConstructor(many, {{}, {{{}, kI64Type}}});
    return EmitC(module).status();
  };
  EXPECT_EQ(emit(65'535, 9).message(), "");
  EXPECT_THAT(emit(65'536, 0).message(),
              HasSubstr("test:2:6: error: the program has more than 65,535"));
}

TEST(EmitC, CopiesALoopOfArithmeticForSmallNumbersButNotOneThatHasLittle) {
  const auto emitted = [](std::string_view more) {
    Module module = Load(absl::StrCat(R"(target fixed_layouts heap_only
      extern pure fn next(n: borrowed any) -> any scheme "# -> #"
      extern pure fn below(a: borrowed any, b: borrowed any) -> bool scheme "#, # -> _"
      extern fn other()
      export fn count(from: any, to: any) -> any { var n = from; while below(n, to) { n = next(n); )",
                                      more, " }; n }"),
                         Explicit());
    const CRuntime runtime;
    return EmitC(module, {.runtime = &runtime}).value().source;
  };
  const std::string code = emitted("");
  const size_t fast = code.find("\nfb");
  ASSERT_NE(fast, std::string::npos) << code;
  EXPECT_THAT(code.substr(0, fast), HasSubstr("rc_release("));
  EXPECT_THAT(code.substr(fast), HasSubstr("))) goto s"));
  EXPECT_THAT(code.substr(fast), testing::Not(HasSubstr("rc_release(")));
  EXPECT_THAT(emitted(Repeated(30, "other();")), testing::Not(HasSubstr("\nfb")));
}

TEST_P(EachCompiler, ARaisingMapIsALoopThatReusesAndFreesItsHalf) {
  const Native run = RunNatively(R"(
    noinline fn range(n: i64) -> List = if n == 0 { Nil } else { Cons(n, range(n - 1)) }
    noinline fn halve(x: i64) -> i64 = if x == 1 { raise("odd one") } else { x / 2 }
    fn each(xs: List) -> List = match xs { Nil => Nil, Cons(x, r) => Cons(halve(x), each(r)) }
    fn main() { println(try { match each(range(100000)) { Nil => "", _ => "?" } } catch e { e as str }) })",
                                 {.compiler = GetParam(), .optimizes = true});
  ExpectClean(run, "odd one\n");
  EXPECT_THAT(run.errors, HasSubstr(R"("allocations":100000,)"));
}

TEST(EmitC, AnUncaughtExceptionNamesWhereItWasRaised) {
  const Native run = RunNatively(R"(data E { Oops(i64) }
#line 41:7 "stack.ml"
    fn pop() -> i64 = raise(Oops(1))
#line default
    fn main() { print("a"); println(pop()) })");
  EXPECT_EQ(run.status, 2);
  EXPECT_EQ(run.output, "a");
  EXPECT_THAT(run.errors, testing::ContainsRegex("stack.ml:41:7.*uncaught exception: Oops"));
}

constexpr std::string_view kRings = R"(
  opaque Token destructor "drop_token"
  extern fn token() -> Token
  extern fn live_tokens() -> i64
  data Node { End, Node(token: Token, mutable next: Node) }
  fn ring(n: i64) -> Node {
    let first = Node(token(), End)
    var last = first
    for i in 1..n { last = Node(token(), last) }
    first.next = last
    first
  }
)";
constexpr char kTokens[] = R"(#include <stdint.h>
  #include <stdio.h>
  static int64_t live;
  void* token(void) { ++live; return &live; }
  void drop_token(void* token) { --*(int64_t*)token; }
  int64_t live_tokens(void) { return live; }
  __attribute__((destructor)) static void report(void) { printf("%d left\n", (int)live); })";

TEST_P(EachCompiler, ALongCycleIsFreedInConstantStackWithItsDestructors) {
  ExpectClean(RunNatively(absl::StrCat(kRings, "fn main() { let _ = ring(300000) }"),
                          {.compiler = GetParam(), .c_file = kTokens}),
              "0 left\n");
}

TEST(EmitC, DeadCyclesGoWhileTheProgramRunsAndALiveOneStays) {
  ExpectClean(RunNatively(absl::StrCat(kRings, R"(fn main() {
      let kept = ring(3)
      for i in 0..300000 { let _ = ring(3) }
      println(live_tokens() < 50000, kept.next.next.next == kept) })"),
                          {.c_file = kTokens}),
              "truetrue\n0 left\n");
}

TEST(EmitC, OnlyAProgramThatCanCloseACycleHasACollector) {
  const auto has_collector = [](std::string_view value) {
    const Module module =
        Load(absl::StrCat("data R { End, Link(mutable next: R), Pair(i64, i64) }\n"
                          "fn main() { let r = Link(End); r.next = ",
                          value, " }"),
             Explicit());
    return absl::StrContains(EmitC(module, {}).value().source, "rc_watched");
  };
  EXPECT_TRUE(has_collector("r"));
  EXPECT_FALSE(has_collector("Pair(1, 2)"));
}

TEST(EmitC, OutputAndTheFirstTrapAreTheSameOnAnyNumberOfThreads) {
  for (const int threads : {1, 2, 7}) {
    const Native run = RunNatively(R"(
      noinline fn row(i: i64) -> array<i64> = iota(i % 5 + 1)
      noinline fn last(a: array<i64>) -> i64 = a[len(a) - 1]
      noinline fn slow(n: i64) -> i64 { var x = 1; for i in 0..n { x = x * 3 % 1001 }; x }
      fn main() {
        let a = tabulate(1000, fn(i: i64) -> i64 { last(row(i)) + i })
        println(last(a), " ", last(a[..500]))
        println(last(tabulate(1000, fn(i: i64) -> i64 { if i == 10 { a[slow(3000000) + 5000] } else { 7 / (20 - i) } })))
      })",
                                   {.flags = {"-O1", "-fopenmp", "-DRC_MIN_SHARED_WORK=0"},
                                    .optimizes = true,
                                    .threads = threads});
    EXPECT_EQ(run.output, "1003 503\n");
    EXPECT_THAT(run.errors, HasSubstr("trap: index out of bounds"));
  }
}

TEST_P(EachCompiler, ArraysCrossToAndFromC) {
  const Native run = RunNatively(R"(
    extern fn scale(by: f64, a: updated array<f64, 2>) -> array<f64, 2>
    extern fn table() -> array<u8>
    extern calls_back fn host(m: borrowed array<f64, 2>)
    export fn corner(m: borrowed array<f64, 2>) -> array<f64> = m[1, 1..]
    export fn zeroed(a: borrowed array<i32>) -> array<i32> { var b = a; b[0] = 0; b }
    fn main() {
      let m = [[1.0, 2.0], [3.0, 4.0]]
      println(scale(3.0, scale(2.0, transpose(m))), m, table())
      host(transpose(m))
    })",
                                 {.compiler = GetParam(), .c_file = R"(#include <stdio.h>
    #include "program.h"
    void scale(double by, reclaim_array a) {
      for (int i = 0; i < a.sizes[0]; ++i)
        for (int j = 0; j < a.sizes[1]; ++j) ((double*)a.data)[i * a.strides[0] + j * a.strides[1]] *= by;
    }
    reclaim_array table(void) { static uint8_t bytes[] = {1, 2, 3}; return (reclaim_array){bytes + 2, {3}, {-1}, 0}; }
    void host(reclaim_array m) {
      int32_t own[] = {5, 6, 7, 8};
      const reclaim_array part = corner(m), changed = zeroed((reclaim_array){own + 1, {2}, {2}, 0});
      printf("%g %d %d %d\n", *(double*)part.data, ((int32_t*)changed.data)[0], ((int32_t*)changed.data)[1], own[1]);
      reclaim_release(part.owner);
      reclaim_release(changed.owner);
    })"});
  ExpectClean(run, "[[6, 18], [12, 24]][[1, 2], [3, 4]][3, 2, 1]\n4 0 8 6\n");
}

TEST(EmitC, AnArrayFromCIsCopiedOnlyIfItCouldBeKept) {
  const auto errors = [](std::string_view other) {
    return RunNatively(absl::StrCat(other, R"(
      extern calls_back fn host()
      export fn first(a: borrowed array<i64>) -> i64 = a[0]
      fn main() { host() })"),
                       {.c_file = R"(#include "program.h"
      void host(void) { int64_t own[] = {1, 2, 3}; first((reclaim_array){own, {3}, {1}, 0}); })"})
        .errors;
  };
  EXPECT_THAT(errors(""), HasSubstr(R"("copied_bytes":0})"));
  EXPECT_THAT(errors("global kept: ptr<array<i64>> = alloc<array<i64>>(2)"),
              HasSubstr(R"("copied_bytes":24})"));
}

TEST_P(EachCompiler, FunctionsInPiecesDoWhatWholeOnesDo) {
  constexpr char kProgram[] = R"(data P { P(a: i64, b: str) }
    noinline fn size(p: P) -> i64 = p.a + len(p.b)
    noinline fn doubled(xs: List, k: i64) -> List = match xs { Nil => Nil, Cons(x, r) => if x % 3 == k { doubled(r, k) } else { Cons(2 * x, doubled(r, k)) } }
    noinline fn sum(xs: List, s: str) -> (i64, str) = match xs { Nil => (0, s), Cons(x, r) => { let (t, u) = sum(r, s); (t + x, u) } }
    noinline fn via(f: fn(i64) -> i64, n: i64) -> i64 = f(n)
    noinline fn count(n: i64) -> i64 = if n == 0 { 3 } else { via(fn(k: i64) -> i64 { count(n - k) }, 1) }
    fn main(n: i64) {
      var xs = Nil; var a = fill(n, 0); let s = to_string(n)
      for i in 0..n { for j in 0..i % 4 { a[i] = a[i] + size(P(j, s)) }; xs = Cons(a[i], xs) }
      let (t, u) = sum(doubled(xs, 0), s)
      println(t, u, count(100000), a[n - 1]) })";
  for (const size_t repeated : {0, 30}) {
    ExpectClean(RunNatively(kProgram, {.compiler = GetParam(),
                                       .flags = {"-O1"},
                                       .arguments = {"8"},
                                       .optimizes = true,
                                       .limits = {.unrepeated = 0,
                                                  .shallow = 0,
                                                  .busiest = 0,
                                                  .function = 0,
                                                  .repeated = repeated,
                                                  .piece = 3,
                                                  .params = 1}}),
                "4836\n");
  }
}

TEST_P(EachCompiler, ConstantsAreStaticDataToTheBit) {
  const std::string text =
      absl::StrCat(R"(data Mixed { None, Other(i64), Mixed(a: u8, b: f32, c: f64, d: str, e: List) }
    noinline fn show(m: Mixed) { match m { Mixed(a, b, c, d, Cons(e, _)) => print(a, " ", b, " ", c, d, e, " "), _ => {} } }
    global floats: array<f64> = [-0.0, 0.1, 1e-320, 1.0 / 0.0, -1.0 / 0.0, 0.0 / 0.0, 7.0, 8.0]
    global cells: array<Mixed> = [)",
                   Repeated(9, R"(Mixed(25, 0.1, -2.5, "#", Cons(#, Nil)))", ","), R"(]
    fn main(i: i64) { show(cells[i]); println(floats) })");
  const Native run =
      RunNatively(text, {.compiler = GetParam(), .arguments = {"8"}, .optimizes = true});
  ExpectClean(run,
              "25 0.1 -2.588 [-0, 0.1, 9.99988867182683e-321, Infinity, -Infinity, NaN, 7, 8]\n");
  EXPECT_THAT(run.errors, testing::StartsWith(R"({"allocations":2,)"));
}

TEST(EmitC, ATableIsOneLoopWithItsChecks) {
  const auto text = [](int length) {
    return absl::StrCat("fn main() { let a = [", Repeated(length, "1#", ","), "]; println(a[3]) }");
  };
  const auto writes = [&](int length) {
    return absl::StrContains(EmitC(Load(text(length), Explicit())).value().source, "[row]");
  };
  EXPECT_TRUE(writes(8));
  EXPECT_FALSE(writes(7));
  ExpectClean(RunNatively(text(8), {.effort = Optimize::kNothing}), "13\n");
}

TEST(EmitC, OnlyWhatRepeatsIsOptimisedAndOfVeryMuchOnlyTheBusiest) {
  const Module module = Load(R"(
    fn once(n: i64) { println(n) }
    fn idle(n: i64) { for i in 0..n { print(i) } }
    fn busy(n: i64) { for i in 0..n { print(i, i * i, i - n) } }
    fn deep(n: i64) { for i in 0..n { for j in 0..n { } } }
    fn main(n: i64) { once(n); idle(n); busy(n); deep(n) })",
                             Explicit());
  const auto efforts = [&](const c::Limits& limits, Optimize optimize = Optimize::kMostLoops) {
    const std::string source = c::EmitWithin(limits, module, {.optimize = optimize}).value().source;
    std::string found;
    for (const char* name : {"once", "idle", "busy", "deep"})
      found += absl::StrContains(source, absl::StrCat("RC_PLAIN void f0_", name))   ? 'p'
               : absl::StrContains(source, absl::StrCat("RC_LIGHT void f0_", name)) ? 'l'
                                                                                    : 'f';
    return found;
  };
  const c::Limits tight{.unrepeated = 0, .shallow = 0, .busiest = 0};
  EXPECT_EQ(efforts({}), "ffff");
  EXPECT_EQ(efforts(tight), "plff");
  EXPECT_EQ(efforts(tight, Optimize::kAllLoops), "pfff");
  EXPECT_EQ(efforts({}, Optimize::kNothing), "pppp");
}

TEST(EmitC, UnoptimisedCodeHasFewVariablesAndMeansTheSame) {
  constexpr char kProgram[] = R"(
    fn swaps(a: i64, b: i64, n: i64) -> i64 = if n == 0 { a * 100 + b } else { swaps(b + 1, a + 1, n - 1) }
    fn turns(a: List, b: List, n: i64) -> List = if n == 0 { Cons(n, a) } else { turns(b, Cons(n, a), n - 1) }
    fn sum(xs: List) -> i64 = match xs { Nil => 0, Cons(x, more) => x + 10 * sum(more) }
    fn before(s: str) -> bool { let is_less = s ++ "b" < "ac"; print(s ++ "z"); is_less }
    fn wraps(x: u8) -> i64 = (x + 200) as i64
    fn main() { println(swaps(1, 5, 3), " ", sum(turns(Nil, Nil, 4)), " ", before("a"), " ", wraps(100)) })";
  const auto source = [&](bool debug) {
    return EmitC(Load(kProgram, Explicit()), {.debug = debug, .optimize = Optimize::kNothing})
        .value()
        .source;
  };
  constexpr char kInOneExpression[] = R"(f0_wraps\(register rc_u8 v0\) \{\s*return)";
  EXPECT_THAT(source(false), testing::ContainsRegex(kInOneExpression));
  EXPECT_THAT(source(true), testing::Not(HasSubstr("register rc_")));
  for (const bool debug : {false, true})
    ExpectClean(RunNatively(kProgram, {.is_for_debugger = debug, .effort = Optimize::kNothing}),
                "az804 420 true 44\n");
}

TEST(EmitC, AnEditChangesFewFilesThoughItMovesLinesAndNumbers) {
  const auto files = [](std::string_view first, std::string_view call) {
    const std::string text = absl::StrCat(
        first,
        Repeated(200,
                 R"(export fn g#(a: borrowed array<i64>, n: i64) -> i64 = len("text#") + a[#] / n)",
                 "\n"),
        "\nfn main() { ", call, " }");
    std::vector<std::string> parts = c::EmitWithin({.one_file = 0, .file_microseconds = 50000},
                                                   Load(text, Explicit()), {.split = true})
                                         .value()
                                         .parts;
    std::erase_if(parts,
                  [](const std::string& part) { return !absl::StrContains(part, "RC_DEFINE"); });
    return parts;
  };
  const std::vector<std::string> before = files("", ""),
                                 after = files(
                                     "data New { New(str) }\nfn added() -> New = New(\"new\")\n",
                                     "let x = added()");
  ASSERT_GT(before.size(), 10);
  const auto changed = std::ranges::count_if(
      after, [&](const std::string& part) { return std::ranges::count(before, part) == 0; });
  EXPECT_THAT(changed, testing::AllOf(testing::Ge(1), testing::Le(3)));
}

TEST(EmitC, AWideSwitchOfAFunctionInPiecesIsATable) {
  constexpr char kProgram[] = R"(data T { A, B(i64), C, D(i64), E }
    noinline fn name(n: i32) -> str = match n { -7 => "a", 0 => "b", 1 => "c", 90 => "d", 91 => "e", _ => "." }
    noinline fn show(t: T) { match t { A => print("A"), B(x) => print(x), C => print("C"), D(x) => print(-x), E => print("E") } }
    fn main() { let ns = [-8, -7, 0, 1, 2, 90, 91, 92]; let ts = [A, B(1), C, D(2), E]
      for i in 0..8 { print(name(ns[i] as i32)) }; for i in 0..5 { show(ts[i]) } })";
  const c::Limits limits{.function = 0, .repeated = 0, .piece = 2};
  EXPECT_THAT(c::EmitWithin(limits, Load(kProgram, Explicit()), {}).value().source,
              HasSubstr("[row] == key"));
  ExpectClean(RunNatively(kProgram, {.optimizes = true, .limits = limits}), ".abc.de.A1C-2E");
}

}  // namespace

}  // namespace reclaim

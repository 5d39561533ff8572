// Holds what frontends/lean/externs.cc says of Lean's primitives against what they do.
#include <map>
#include <set>
#include <sstream>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/substitute.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "re2/re2.h"
#include "reclaim/backends/runtime/sources.h"
#include "reclaim/frontends/lean/externs.h"
#include "reclaim/frontends/lean/symbols.h"
#include "reclaim/frontends/lean/translate.h"
#include "reclaim/toolchains/lean/lean_toolchain.h"

namespace reclaim {
namespace {

using absl::StrCat;
using lean::Sort;
using testing::IsEmpty;

// As in measure.c, where no container has fewer elements.
constexpr size_t kLength = 4096;
constexpr int kBigNumbers = 3;

struct Call {
  int trial, shared;
  size_t allocations, bytes, bytes_again;
  int returned;
  bool is_unique, is_big;
  int kept;
};

struct Primitive {
  lean::Declaration source;
  Function declared;
  // The letters of measure.c, or nothing if it cannot be run there.
  std::optional<std::string> kinds;
  bool takes_int;
  std::vector<Call> calls;

  const Convention& How(int position) const {
    return declared[declared.params()[position]].convention;
  }
  bool TakesContainer() const {
    return kinds->find_first_of("abflstyABFLSTY") != std::string::npos;
  }
};

std::string Run(const Process& process) {
  const Captured said = Capture(process).value();
  EXPECT_EQ(said.status, 0) << said.errors
                            << said.output.substr(said.output.size() -
                                                  std::min<size_t>(200, said.output.size()));
  return said.output;
}

std::optional<std::string> KindsOf(const lean::Declaration& source, const Function& declared,
                                   const std::vector<std::string>& types) {
  static const std::map<std::string, char> kKinds = {
      {"Array", 'a'},        {"ByteArray", 'b'},
      {"FloatArray", 'f'},   {"List", 'l'},
      {"String", 's'},       {"Substring.Raw", 't'},
      {"String.Slice", 't'}, {"Std.Slice.Internal.ByteSliceData", 'y'},
      {"Nat", 'n'},          {"Int", 'n'},
      {"lcAny", 'e'},        {"Lean.Name", 'x'}};
  // These take a list of strings, and a table of their own.
  if (!declared.pure || declared.calls_back || source.extern_name == "lean_string_intercalate" ||
      source.extern_name == "lean_state_sharecommon" || source.extern_name.starts_with("lean_io_"))
    return std::nullopt;
  std::string kinds;
  for (size_t i = 0; i < types.size(); ++i) {
    const lean::Param& param = source.params[i];
    if (!lean::Symbols::IsPassed(source, param)) continue;
    if (param.sort == Sort::kObject && !kKinds.contains(types[i])) return std::nullopt;
    const char kind = param.sort == Sort::kObject ? kKinds.at(types[i]) : 'x';
    kinds += param.sort == Sort::kObject && !param.borrowed ? absl::ascii_toupper(kind) : kind;
  }
  return kinds;
}

// A row of the table in measure.c, after the function that it names.
void AddCaller(const Primitive& primitive, std::string& functions, std::string& table) {
  const lean::Declaration& source = primitive.source;
  const auto c_type = [](Sort sort) -> std::string {
    return sort == Sort::kF32      ? "float"
           : sort == Sort::kF64    ? "double"
           : lean::IsUnboxed(sort) ? "uint64_t"
                                   : "lean_object*";
  };
  std::vector<std::string> types, args;
  bool has_proof = false;
  for (const lean::Param& param : source.params) {
    has_proof |= param.sort == Sort::kErased && !args.empty();
    if (!lean::Symbols::IsPassed(source, param)) continue;
    types.push_back(c_type(param.sort));
    args.push_back(
        absl::Substitute(lean::IsUnboxed(param.sort) ? "lean_unbox(a[$0])" : "a[$0]", args.size()));
  }
  const bool gives_object = !lean::IsUnboxed(source.result);
  const bool takes_big_numbers = !has_proof && !absl::StrContains(*primitive.kinds, 'N') &&
                                 (primitive.TakesContainer() || !gives_object);
  const std::string caller = StrCat("call", functions.size());
  if (!absl::StrContains(functions, StrCat(" ", source.extern_name, "("))) {
    absl::SubstituteAndAppend(&functions, "$0 $1($2);\n", c_type(source.result), source.extern_name,
                              types.empty() ? "void" : absl::StrJoin(types, ", "));
  }
  absl::SubstituteAndAppend(
      &functions, "static lean_object* $0(lean_object** a) { return $1($2)$3; }\n", caller,
      source.extern_name, absl::StrJoin(args, ", "), gives_object ? "" : ", lean_box(0)");
  absl::SubstituteAndAppend(&table, "{\"$0\", \"$1\", $2, $3},\n", source.name, *primitive.kinds,
                            caller, takes_big_numbers);
}

std::map<std::string, Primitive> ListAndMeasure() {
  const LeanToolchain lean = LeanToolchain::Find("lean").value();
  std::map<std::string, Primitive> primitives;
  std::string functions, table;
  const std::string listed =
      Run(lean.Tool("lean", {"--run", "tools/lean_runtime/Primitives.lean"}));
  functions = ReadFile(lean.prefix() / "include/lean/lean.h").value();
  const size_t header_size = functions.size();
  for (const std::string_view line : absl::StrSplit(listed, '\n', absl::SkipEmpty())) {
    const std::pair<std::string, std::string> parts = absl::StrSplit(line, '\t');
    lean::Export exported = lean::ReadExport(parts.first).value();
    exported.modules = {{.name = "Init", .path = "Init", .in_library = true}};
    const lean::Declaration& source = exported.declarations.at(0);
    const Function declared = lean::Translate(exported).value().module[FuncId(0)];
    const std::vector<std::string> types = absl::StrSplit(parts.second, ' ', absl::SkipEmpty());
    const Primitive primitive{source, declared, KindsOf(source, declared, types),
                              std::ranges::count(types, "Int") > 0};
    if (primitive.kinds) AddCaller(primitive, functions, table);
    primitives.emplace(source.name, primitive);
  }
  const TemporaryFolder folder = TemporaryFolder::Create().value();
  const std::filesystem::path file = folder.path() / "measure.c",
                              program = folder.path() / "measure";
  EXPECT_TRUE(WriteFile(file, StrCat(ReadFile("tools/lean_runtime/measure.c").value(),
                                     functions.substr(header_size),
                                     "static const struct primitive table[] = {\n", table,
                                     "{0}};\nint main(void) { return measure_all(table); }\n"))
                  .ok());
  Run(lean.Tool("leanc", {"-w", "-fno-builtin", file, "-Wl,--wrap=malloc", "-o", program}));
  std::istringstream measured(Run({{program}}));
  std::string name;
  for (Call call{}; measured >> name >> call.trial >> call.shared >> call.allocations >>
                    call.bytes >> call.bytes_again >> call.returned >> call.is_unique >>
                    call.is_big >> call.kept;)
    primitives.at(name).calls.push_back(call);
  return primitives;
}

const std::map<std::string, Primitive>& Primitives() {
  static const auto primitives = ListAndMeasure();
  return primitives;
}

// The names of the primitives of which `holds` is true for some call.
template <typename Holds>
std::set<std::string> Where(Holds holds) {
  std::set<std::string> names;
  for (const auto& [name, primitive] : Primitives()) {
    for (const Call& call : primitive.calls) {
      if (holds(primitive, call)) names.insert(name);
    }
  }
  return names;
}

bool Copied(const Primitive& primitive, size_t bytes) {
  return primitive.TakesContainer() && bytes >= kLength / 2;
}

TEST(Primitives, AllAreKnownAndEachPromiseIsTried) {
  int tried = 0;
  for (const auto& [name, primitive] : Primitives()) {
    const Function& fn = primitive.declared;
    if (std::ranges::count(primitive.source.params, Sort::kObject, &lean::Param::sort) == 0)
      continue;
    EXPECT_TRUE(lean::IsKnownPrimitive(primitive.source.extern_name))
        << name << " " << primitive.source.extern_name;
    const bool promises = fn.no_alloc || fn.no_copy || fn.results[0].unique ||
                          std::ranges::any_of(fn.params(), [&](ValueId param) {
                            const Convention& how = fn[param].convention;
                            return how.updated || (how.borrowed && !how.retained);
                          });
    EXPECT_TRUE(!promises || !primitive.calls.empty()) << name;
    tried += primitive.calls.empty() ? 0 : 1;
  }
  EXPECT_GT(tried, 150);
}

TEST(Primitives, OnlyThoseThatSaySoCopyUniqueArguments) {
  const auto copies = [](const Primitive& p, const Call& call) {
    return call.shared < 0 && Copied(p, call.bytes) && Copied(p, call.bytes_again);
  };
  EXPECT_THAT(Where([&](const Primitive& p, const Call& call) {
                return copies(p, call) && !p.declared.copies;
              }),
              IsEmpty());
  EXPECT_THAT(Where(copies), testing::IsSupersetOf({"ByteArray.data", "String.toUTF8",
                                                    "Array.toList", "String.set"}));
}

TEST(Primitives, SharingCostsACopyExactlyOfTheUpdatedArgument) {
  for (const auto& [name, primitive] : Primitives()) {
    for (int i = 0; primitive.kinds && i < std::ssize(*primitive.kinds); ++i) {
      bool in_place = false, copied = false;
      for (const Call& call : primitive.calls) {
        in_place |= call.shared < 0 &&
                    (call.returned == i ||
                     (Copied(primitive, call.bytes) && !Copied(primitive, call.bytes_again)));
        copied |= call.shared == i && Copied(primitive, call.bytes);
      }
      EXPECT_EQ(primitive.How(i).updated, in_place && copied) << name << ", argument " << i;
    }
  }
}

TEST(Primitives, AllocateAndKeepNoMoreThanTheySay) {
  EXPECT_THAT(Where([](const Primitive& p, const Call& call) {
                return p.declared.no_alloc && call.allocations > 0 && call.shared < 0 &&
                       call.trial != kBigNumbers && !call.is_big;
              }),
              IsEmpty());
  EXPECT_THAT(Where([](const Primitive& p, const Call& call) {
                return p.declared.results[0].unique && !call.is_unique;
              }),
              IsEmpty());
  EXPECT_THAT(Where([](const Primitive& p, const Call& call) {
                for (int i = 0; call.kept >> i != 0; ++i) {
                  if ((call.kept >> i & 1) != 0 && !p.How(i).retained) return true;
                }
                return false;
              }),
              IsEmpty());
  EXPECT_THAT(Where([](const Primitive&, const Call& call) { return call.kept != 0; }),
              testing::Contains("Array.get!Internal"));
}

// A wide `Int` that reached Lean's own function would be read as another number.
TEST(Primitives, EachThatTakesAnIntHasAWideVersion) {
  int taking = 0;
  for (const auto& [name, primitive] : Primitives()) {
    const std::string& c_name = primitive.source.extern_name;
    if (!primitive.takes_int || RE2::FullMatch(c_name, "lean_int(8|16|32)_of_int")) continue;
    EXPECT_TRUE(absl::StrContains(RuntimeLeanIntegersHeader(), StrCat("#define ", c_name, "(")))
        << name;
    ++taking;
  }
  EXPECT_GT(taking, 15);
}

}  // namespace
}  // namespace reclaim

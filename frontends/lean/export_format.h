#ifndef RECLAIM_FRONTENDS_LEAN_EXPORT_FORMAT_H_
#define RECLAIM_FRONTENDS_LEAN_EXPORT_FORMAT_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
namespace reclaim::lean {

// What Export.lean writes: one JSON object per line, each a module, a type, a declaration, or the
// start of the program.

enum class Sort : uint8_t { kObject, kTagged, kErased, kVoid, kU8, kU16, kU32, kU64, kF32, kF64 };
inline bool IsUnboxed(Sort sort) { return sort >= Sort::kU8; }

// Numbered from 1 in each declaration. 0 is an erased argument.
using Var = uint32_t;

struct Param {
  Var var;
  Sort sort;
  bool borrowed;
};

enum class Op : uint8_t {
  kCtor,    // `text` is the constructor; the arguments are its objects.
  kField,   // An object at byte `number` of the fields of constructor `text`, if that is known.
  kScalar,  // The same for a scalar.
  kCall,
  kPartial,  // Of declaration `text`.
  kApply,
  kBox,
  kUnbox,
  kNumber,
  kString,     // `text` is the literal.
  kSetScalar,  // Fills in byte `number` of a constructor that was just made.
  kCase,
  kJump,
  kReturn,
  kUnreachable,
  // Only in Lean's own counted code.
  kIsShared,
  kSet,
  kSetTag,
  kInc,
  kDec,
  kDel,
};

struct Alternative {
  uint32_t block;
  // Empty for the default.
  std::string ctor;
  uint32_t tag = 0;
  bool has_cell = true;
};

struct Instruction {
  Op op;
  Var result;
  Sort sort;
  std::vector<Var> args;
  std::string text;
  // An offset, a count, or the block that is jumped to.
  uint32_t number = 0;
  std::vector<Alternative> alternatives;
};

// Each is numbered after the block that defines the variables it uses.
struct Block {
  std::vector<Param> params;
  std::vector<Instruction> code;
};

struct Declaration {
  std::string name;
  uint32_t module = 0, line = 0, column = 0;
  // With the borrows that Lean inferred.
  std::vector<Param> params;
  Sort result = Sort::kObject;
  bool never_extract = false;
  std::string export_name;
  // At most one of these says what it is: code, a C function, a C expression in `#1` and so on, a
  // constant that an action of the user's gives, or a C variable that Lean's own code initializes.
  std::vector<Block> blocks;
  std::string extern_name, pattern, initializer, variable;
  // The variables that have a name in the source.
  std::vector<std::pair<Var, std::string>> names;
};

struct Inductive {
  struct Constructor {
    std::string name;
    // In the order of memory.
    std::vector<Sort> fields;
  };
  std::string name;
  std::vector<Constructor> ctors;
};

struct ModuleInfo {
  // The path is that of its files, below a folder of a search path and without an extension.
  std::string name, path;
  bool in_library = false;
  // The C function that starts it and its imports.
  std::string initializer;
};

struct Export {
  std::vector<ModuleInfo> modules;
  std::vector<Inductive> types;
  std::vector<Declaration> declarations;
  // The modules of the library that the user's import.
  std::vector<uint32_t> libraries;
  // The constants and actions to run first, in order.
  std::vector<std::string> start;
  // If Lean's own objects for the user's modules are linked: the C function that starts them all.
  std::string host;
  bool is_program = false;
  bool gives_status = false;
};

absl::StatusOr<Export> ReadExport(std::string_view text, int jobs = 1);

}  // namespace reclaim::lean

namespace reclaim {

// The text of Export.lean.
std::string_view LeanExporterSource();

}  // namespace reclaim

#endif  // RECLAIM_FRONTENDS_LEAN_EXPORT_FORMAT_H_

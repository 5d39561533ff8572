#ifndef RECLAIM_FRONTENDS_BRIL_PROGRAM_H_
#define RECLAIM_FRONTENDS_BRIL_PROGRAM_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "reclaim/ir/diagnostic.h"
namespace reclaim::bril {

// One Bril file as it was written, in either of its forms. Nothing is checked but the syntax.

struct Type {
  std::string base;
  // How many `ptr<>` stand around it.
  int pointers = 0;
};

struct Literal {
  enum class Kind : uint8_t { kNumber, kBool, kChar };
  Kind kind;
  // The digits, `true` or `false`, or the character in UTF-8.
  std::string text;
};

// A label has only `label`.
struct Instruction {
  Location location;
  std::string label;
  std::string op;
  std::string dest;
  std::optional<Type> type;
  std::vector<std::string> args, funcs, labels;
  std::optional<Literal> value;
};

struct Function {
  Location location;
  std::string name;
  std::vector<std::pair<std::string, Type>> params;
  std::optional<Type> result;
  std::vector<Instruction> body;
};

struct Import {
  Location location;
  std::string path;
  // Each name there, and what it is called here.
  std::vector<std::pair<std::string, std::string>> names;
};

struct Program {
  std::vector<Import> imports;
  std::vector<Function> functions;
};

absl::StatusOr<Program> ReadText(const Sources& sources, uint32_t file);
absl::StatusOr<Program> ReadJson(const Sources& sources, uint32_t file);

}  // namespace reclaim::bril

#endif  // RECLAIM_FRONTENDS_BRIL_PROGRAM_H_

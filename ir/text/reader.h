#ifndef RECLAIM_IR_TEXT_READER_H_
#define RECLAIM_IR_TEXT_READER_H_

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "reclaim/ir/module.h"
#include "reclaim/ir/text/lexer.h"

namespace reclaim {

// The module-level names of a file.
struct Symbols {
  template <typename IdT>
  using Table = absl::flat_hash_map<std::string, IdT>;

  Table<TypeId> types;
  Table<CtorId> ctors;
  Table<GlobalId> globals;
  Table<FuncId> functions;
};

// The id under `name`, or none.
template <typename IdT>
IdT Lookup(const Symbols::Table<IdT>& table, std::string_view name) {
  const auto found = table.find(name);
  return found == table.end() ? IdT() : found->second;
}

// A parameter or result as written.
struct ParamSyntax {
  const Token* name = nullptr;
  TypeId type;
  Convention convention;
  bool states_ownership = false;
  const Token* owner = nullptr;
};

struct SignatureSyntax {
  std::vector<ParamSyntax> params;
  std::vector<ParamSyntax> results;
};

// A cursor over tokens, with the grammar that declarations and both kinds of body share. After
// an error it stands at the end of the input, so that every loop ends, until it is told to resume.
class Reader {
 public:
  Reader(Module& module, Tokens tokens) : module(module), tokens_(std::move(tokens)) {}

  Module& module;
  Symbols symbols;
  // Otherwise no call needs a test for an exception.
  bool may_raise = false;

  size_t position() const { return position_; }
  void Seek(size_t position) { position_ = position; }
  const Token& Peek(size_t ahead = 0) const;
  const Token& Next();
  // How far ahead the `}` stands that matches the `{` so far ahead; or the end.
  size_t MatchingBrace(size_t ahead);
  bool AtEnd() const { return Peek().kind == TokenKind::kEnd; }
  bool Accept(std::string_view text);
  void Expect(std::string_view text);
  const Token& ExpectName(std::string_view what);
  const Token& ExpectKind(TokenKind kind, std::string_view what);
  // A name, or the number of something nameless.
  const Token& ExpectLocalName();
  // Whether another item of a list follows. Consumes the comma before it, or else `close`.
  bool NextItem(std::string_view close, bool is_first);
  void ReadList(std::string_view close, absl::FunctionRef<void()> read_item);

  void Fail(Location location, std::string_view message);
  void FailExpected(std::string_view what);
  bool failed() const { return failed_; }
  // Goes on after an error, unless there have been enough.
  bool Resume();

  std::vector<Diagnostic> errors, warnings;

  TypeId ReadType(int depth = 0);
  // The plain form also has the slots of variables, which are one level deeper than their types.
  TypeId ReadPlainType() { return ReadType(-1); }
  CtorId ReadConstructor();
  std::vector<ParamSyntax> ReadParams();
  SignatureSyntax ReadSignature();
  // The bits of a number, character or truth value as a `type`.
  uint64_t LiteralBits(const Token& token, bool negative, TypeId type);
  NameId NameOf(const Token& local_name);
  Function MakeFunction(FunctionHeader header, const SignatureSyntax& signature);

 private:
  TypeId ReadFunctionType(int depth);
  void ReadQualifiedType(ParamSyntax& param, bool is_plain = false);

  Tokens tokens_;
  std::vector<uint32_t> closers_;
  size_t position_ = 0;
  bool failed_ = false;
};

}  // namespace reclaim

#endif  // RECLAIM_IR_TEXT_READER_H_

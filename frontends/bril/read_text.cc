#include <string_view>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "reclaim/base/text.h"
#include "reclaim/frontends/bril/program.h"
namespace reclaim::bril {
namespace {

bool StartsName(char c) { return absl::ascii_isalpha(c) || c == '_' || c == '%'; }

// After the first error it sees only the end of the file, so loops need no checks of their own.
class TextReader {
 public:
  TextReader(const Sources& sources, uint32_t file)
      : sources_(sources), rest_(sources.text(file)), here_{file, 1, 1} {
    SkipSpace();
  }

  absl::StatusOr<Program> Read() && {
    Program program;
    while (!rest_.empty()) {
      if (Peek() == '@') {
        program.functions.push_back(ReadFunction());
      } else {
        program.imports.push_back(ReadImport());
      }
    }
    if (!status_.ok()) return status_;
    return program;
  }

 private:
  char Peek() const { return rest_.empty() ? '\0' : rest_[0]; }

  std::string_view Advance(size_t count) {
    const std::string_view taken = rest_.substr(0, count);
    for (const char c : taken) {
      if (c == '\n') {
        here_ = {here_.file, here_.line + 1, 1};
      } else if ((c & 0xC0) != 0x80) {
        ++here_.column;
      }
    }
    rest_.remove_prefix(taken.size());
    return taken;
  }
  void SkipSpace() {
    while (absl::ascii_isspace(Peek()) || Peek() == '#')
      Advance(Peek() == '#' ? rest_.find('\n') : 1);
  }
  std::string Take(size_t count) {
    std::string taken(Advance(count));
    SkipSpace();
    return taken;
  }

  void Expected(std::string_view what) {
    std::string_view after = rest_;
    const size_t length = ConsumeUtf8(after) ? rest_.size() - after.size() : 1;
    status_.Update(sources_.Error(
        here_,
        absl::StrCat("expected ", what, ", found ",
                     rest_.empty() ? "the end of the file" : Quote(rest_.substr(0, length), '`'))));
    rest_ = {};
  }
  bool Accept(char c) { return Peek() == c && !Take(1).empty(); }
  void Expect(char c) {
    if (!Accept(c)) Expected(absl::StrCat("`", std::string(1, c), "`"));
  }

  size_t NameLength() const {
    size_t length = 0;
    while (length < rest_.size() && (StartsName(rest_[length]) ||
                                     absl::ascii_isdigit(rest_[length]) || rest_[length] == '.'))
      ++length;
    return length;
  }
  bool AcceptWord(std::string_view word) {
    return rest_.substr(0, NameLength()) == word && !Take(word.size()).empty();
  }
  std::string ReadName(std::string_view what) {
    if (!StartsName(Peek())) Expected(what);
    return Take(NameLength());
  }
  std::string ReadSigilName(char sigil) {
    if (Peek() != sigil) Expected("a function name");
    Advance(1);
    return ReadName("a name");
  }

  Type ReadType() {
    Type type{ReadName("a type")};
    for (; type.base == "ptr" && Accept('<'); ++type.pointers) type.base = ReadName("a type");
    for (int i = 0; i < type.pointers; ++i) Expect('>');
    return type;
  }

  Literal ReadCharacter() {
    constexpr std::string_view kEscapes = "0abtnvfr", kMeanings("\0\a\b\t\n\v\f\r", 8);
    Advance(1);
    std::string text;
    if (std::string_view after = rest_;
        rest_.size() > 2 && rest_[0] == '\\' && absl::StrContains(kEscapes, rest_[1])) {
      text = kMeanings[kEscapes.find(Advance(2)[1])];
    } else if (ConsumeUtf8(after)) {
      text = Advance(rest_.size() - after.size());
    }
    if (text.empty()) Expected("a character");
    Expect('\'');
    return {Literal::Kind::kChar, text};
  }

  Literal ReadLiteral() {
    if (Peek() == '\'') return ReadCharacter();
    for (const char* word : {"true", "false"}) {
      if (AcceptWord(word)) return {Literal::Kind::kBool, word};
    }
    const size_t length = rest_.find_first_not_of("0123456789+-.eE");
    if (length == 0) Expected("a literal");
    return {Literal::Kind::kNumber, Take(length)};
  }

  Instruction ReadInstruction() {
    Instruction inst{here_};
    if (Peek() == '.') {
      inst.label = ReadSigilName('.');
      Expect(':');
      return inst;
    }
    inst.op = ReadName("an instruction");
    if (Peek() == ':' || Peek() == '=') {
      if (Accept(':')) inst.type = ReadType();
      Expect('=');
      inst.dest = std::exchange(inst.op, ReadName("an operation"));
    }
    if (inst.op == "const") inst.value = ReadLiteral();
    while (!rest_.empty() && Peek() != ';') {
      if (Peek() == '@' || Peek() == '.') {
        std::vector<std::string>& names = Peek() == '@' ? inst.funcs : inst.labels;
        names.push_back(ReadSigilName(Peek()));
      } else {
        inst.args.push_back(ReadName("`;`"));
      }
    }
    Expect(';');
    return inst;
  }

  Function ReadFunction() {
    Function function{here_};
    function.name = ReadSigilName('@');
    if (Accept('(') && !Accept(')')) {
      do {
        std::string name = ReadName("a parameter");
        Expect(':');
        function.params.emplace_back(std::move(name), ReadType());
      } while (Accept(','));
      Expect(')');
    }
    if (Accept(':')) function.result = ReadType();
    Expect('{');
    while (!rest_.empty() && Peek() != '}') function.body.push_back(ReadInstruction());
    Expect('}');
    return function;
  }

  Import ReadImport() {
    Import import{here_};
    if (!AcceptWord("from")) Expected("a function or an import");
    if (Peek() != '"') Expected("a path in quotes");
    Advance(1);
    import.path = Advance(rest_.find_first_of("\"\n"));
    Expect('"');
    if (!AcceptWord("import")) Expected("`import`");
    do {
      const std::string name = ReadSigilName('@');
      import.names.emplace_back(name, AcceptWord("as") ? ReadSigilName('@') : name);
    } while (Accept(','));
    Expect(';');
    return import;
  }

  const Sources& sources_;
  std::string_view rest_;
  Location here_;
  absl::Status status_;
};

}  // namespace

absl::StatusOr<Program> ReadText(const Sources& sources, uint32_t file) {
  return TextReader(sources, file).Read();
}

}  // namespace reclaim::bril

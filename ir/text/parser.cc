#include "reclaim/ir/text/parser.h"

#include <algorithm>
#include <iterator>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "reclaim/base/status.h"
#include "reclaim/base/text.h"
#include "reclaim/ir/edit.h"
#include "reclaim/ir/text/keywords.h"
#include "reclaim/ir/text/lowering.h"
#include "reclaim/ir/text/plain_body.h"
#include "reclaim/ir/text/printer.h"
#include "reclaim/ir/text/reader.h"
#include "reclaim/ir/text/syntax.h"
#include "reclaim/ir/verifier.h"

namespace reclaim {
namespace {

// Reads a file in several sweeps, so that its declarations may stand in any order: the names of
// types, then data and opaque types, then signatures, and last the bodies.
class FileParser {
 public:
  explicit FileParser(Reader& reader) : in_(reader), module_(reader.module) {}

  void Run() {
    ReadHeader();
    const size_t start = in_.position();
    for (const size_t name : DeclareTypes()) {
      if (in_.failed()) return;
      in_.Seek(name);
      ReadConstructors();
      in_.Resume();
    }
    // Each sweep would stumble over what the one before could not read.
    if (!in_.errors.empty()) return;
    in_.Seek(start);
    while (!in_.AtEnd()) {
      const size_t declaration = in_.position();
      ReadDeclaration();
      if (in_.failed() && in_.Resume()) SkipDeclaration(declaration);
    }
    if (!in_.errors.empty()) return;
    for (const auto& [global, name] : named_initializers_)
      module_[global].initializer = FunctionNamed(*name);
    module_.main = Lookup(in_.symbols.functions, "main");
    in_.may_raise = MentionsRaise();

    ValueTables tables(module_.num_functions());
    for (const Body& body : bodies_) {
      if (in_.failed()) return;
      if (body.tree.valid()) {
        LowerBody(in_, tree_, body.function, body.tree);
        in_.Resume();
        continue;
      }
      if (!in_.errors.empty() && module_[body.function].parent.valid()) continue;
      in_.Seek(body.position);
      ReadPlainBody(in_, body.function, body.signature, tables);
      if (module_.stage != Stage::kOpen) tables[body.function] = {};
      in_.Resume();
    }
  }

 private:
  struct Body {
    FuncId function;
    NodeId tree;  // Of a structured body.
    size_t position = 0;
    SignatureSyntax signature;
  };

  // Brackets may not match, so the next declaration is known by standing at the margin.
  void SkipDeclaration(size_t start) {
    constexpr std::string_view kOpeners[] = {"fn",     "data",   "opaque", "global",   "lazy",
                                             "extern", "export", "inline", "noinline", "pure"};
    for (in_.Seek(start + 1); !in_.AtEnd(); in_.Next()) {
      if (in_.Peek().location.column == 1 && std::ranges::count(kOpeners, in_.Peek().spelling) > 0)
        return;
    }
  }

  // As the built-in function, or as the instruction.
  bool MentionsRaise() {
    const bool is_hidden = in_.symbols.functions.contains("raise");
    for (in_.Seek(0); !in_.AtEnd();) {
      if (in_.Next().Is("raise") &&
          (in_.Peek().Is("(") ? !is_hidden : in_.Peek().kind == TokenKind::kString))
        return true;
    }
    return false;
  }

  void RefuseTypeParameters(size_t ahead) {
    if (in_.Peek(ahead).Is("<"))
      in_.Fail(in_.Peek(ahead).location,
               "there are no type parameters: write `any` for each, and Reclaim recovers the types "
               "that it can");
  }

  void ReadHeader() {
    if (!in_.Accept("rir"))
      in_.FailExpected(absl::StrCat("the version line `rir ", kFormatVersion, "`"));
    const Token& version = in_.ExpectKind(TokenKind::kInteger, "a version");
    if (!version.Is(absl::StrCat(kFormatVersion))) {
      in_.Fail(version.location,
               absl::StrCat("this Reclaim reads format version ", kFormatVersion, " only"));
    }
    if (in_.Accept("stage")) {
      const auto* stage = std::find(kStageNames.begin(), kStageNames.end(), in_.Peek().spelling);
      if (stage == kStageNames.end())
        return in_.FailExpected("`open`, `closed`, `buffered` or `explicit`");
      in_.Next();
      module_.stage = static_cast<Stage>(stage - kStageNames.begin());
    }
    while (in_.Accept("target")) {
      const size_t before = in_.position();
      for (const auto& [word, member] : kTargetWords) module_.target.*member |= in_.Accept(word);
      if (in_.position() == before) in_.FailExpected("a property of the target");
    }
  }

  // Declares each `data` and `opaque` outside braces. Gives the positions of the data's names.
  std::vector<size_t> DeclareTypes() {
    std::vector<size_t> data_names;
    bool may_start = true;
    for (int depth = 0; !in_.AtEnd();) {
      if (depth == 0 && in_.Peek().Is("data") && in_.Peek(1).is_name() &&
          (may_start || in_.Peek().starts_line))
        RefuseTypeParameters(2);
      if (depth == 0 && (in_.Peek().Is("data") || in_.Peek().Is("opaque")) &&
          in_.Peek(1).is_name() &&
          (in_.Peek().Is("data") ? in_.Peek(2).Is("{") : may_start || in_.Peek().starts_line)) {
        if (in_.Peek().Is("data")) data_names.push_back(in_.position() + 1);
        DeclareType();
      } else {
        const Token& token = in_.Next();
        may_start = token.Is(";") || token.Is("}");
        depth += token.Is("{") ? 1 : token.Is("}") ? -1 : 0;
      }
    }
    return data_names;
  }

  template <typename IdT>
  void Declare(Symbols::Table<IdT>& table, const Token& name, IdT id) {
    if (!table.emplace(name.Text(), id).second) {
      in_.Fail(name.location, absl::StrCat(Quote(name.Text(), '`'), " is declared twice"));
    }
  }

  NameId ReadCName() {
    const Token& name = in_.ExpectKind(TokenKind::kString, "a C name in quotes");
    if (!IsIdentifier(name.Text())) in_.Fail(name.location, "this is not a C identifier");
    return module_.Intern(name.Text());
  }

  void DeclareType() {
    const size_t start = in_.position();
    const bool is_data = in_.Next().Is("data");
    const Token& name = in_.Next();
    if (BuiltinTypeNamed(name.spelling))
      in_.Fail(name.location, "this is the name of a built-in type");
    const NameId id = in_.NameOf(name);
    Declare(in_.symbols.types, name,
            is_data ? module_.AddData(id, name.origin)
                    : module_.AddOpaque({id, in_.Accept("destructor") ? ReadCName() : NameId()}));
    declaration_ends_[start] = in_.position();
  }

  void ReadConstructors() {
    const size_t start = in_.position() - 1;
    const TypeId type = Lookup(in_.symbols.types, in_.Next().Text());
    in_.Expect("{");
    in_.ReadList("}", [&] {
      const Token& name = in_.ExpectName("a constructor");
      Constructor ctor{in_.NameOf(name)};
      if (in_.Accept("(")) {
        in_.ReadList(")", [&] {
          Field& field = ctor.fields.emplace_back();
          field.is_mutable = in_.Peek(1).is_name() && in_.Accept("mutable");
          if (in_.Peek(1).Is(":")) {
            field.name = in_.NameOf(in_.ExpectName("a field"));
            in_.Next();
          }
          field.type = in_.ReadType();
        });
      }
      Declare(in_.symbols.ctors, name, module_.AddConstructor(type, std::move(ctor)));
    });
    declaration_ends_[start] = in_.position();
  }

  FuncId FunctionNamed(const Token& name) {
    const FuncId id = Lookup(in_.symbols.functions, name.Text());
    if (!id.valid())
      in_.Fail(name.location, absl::StrCat("unknown function ", Quote(name.Text(), '`')));
    return id;
  }

  void ReadDeclaration() {
    if (const auto end = declaration_ends_.find(in_.position()); end != declaration_ends_.end()) {
      in_.Seek(end->second);
    } else if (in_.Peek().Is("unique") && in_.Peek(1).Is("data") &&
               declaration_ends_.contains(in_.position() + 1)) {
      module_[module_[Lookup(in_.symbols.types, in_.Peek(2).Text())].data()].is_unique = true;
      in_.Next();
    } else if (in_.Peek().Is("global") || in_.Peek().Is("lazy")) {
      ReadGlobal();
    } else if (!in_.Accept(";")) {
      ReadFunction();
    }
  }

  void ReadGlobal() {
    const bool lazy = in_.Accept("lazy");
    in_.Expect("global");
    const Token& name = in_.ExpectName("a name");
    in_.Expect(":");
    const GlobalId id =
        module_.AddGlobal({in_.NameOf(name), name.origin, in_.ReadType(), {}, lazy});
    Declare(in_.symbols.globals, name, id);
    if (in_.Accept("from")) {
      in_.Expect("@");
      named_initializers_.emplace_back(id, &in_.ExpectName("a function"));
      return;
    }
    in_.Expect("=");
    module_[id].initializer =
        module_.AddFunction(Function({.name = module_.Intern("init_" + name.Text()),
                                      .location = name.origin,
                                      .results = {{module_[id].type}}}));
    bodies_.push_back({module_[id].initializer, ReadExpression(in_, tree_)});
  }

  void ReadFunction() {
    FunctionHeader header;
    header.linkage = in_.Accept("extern")   ? Linkage::kForeign
                     : in_.Accept("export") ? Linkage::kExported
                                            : Linkage::kInternal;
    for (size_t before = 0; std::exchange(before, in_.position()) != in_.position();) {
      if (in_.Accept("inline")) header.inlining = Inlining::kAlways;
      if (in_.Accept("noinline")) header.inlining = Inlining::kNever;
      for (const auto& [word, member] : kFunctionWords) header.*member |= in_.Accept(word);
    }
    if (!in_.Accept("fn")) return in_.FailExpected("a declaration");
    const Token& name = in_.ExpectName("a name");
    header.name = header.c_name = in_.NameOf(name);
    header.location = name.origin;
    RefuseTypeParameters(0);
    const bool is_foreign = header.linkage == Linkage::kForeign;
    if (!is_foreign && header.calls_back)
      in_.Fail(name.location, "only a foreign function calls back");
    if (!is_foreign && header.copies)
      in_.Fail(name.location, "only a foreign function says that it copies");
    SignatureSyntax signature = in_.ReadSignature();
    if (is_foreign && in_.Accept("=")) header.c_name = ReadCName();
    if (is_foreign && in_.Accept("vacated_by")) header.vacated_by = ReadCName();
    if (is_foreign && in_.Peek().Is("scheme")) {
      in_.Next();
      header.scheme =
          module_.Intern(in_.ExpectKind(TokenKind::kString, "a scheme in quotes").Text());
    }
    if (in_.Accept("in")) {
      in_.Expect("@");
      header.parent = FunctionNamed(in_.ExpectName("a function"));
    }
    const FuncId id = module_.AddFunction(in_.MakeFunction(std::move(header), signature));
    Declare(in_.symbols.functions, name, id);
    if (is_foreign) return;
    if (in_.Accept("=")) return bodies_.push_back({id, ReadExpression(in_, tree_)});
    if (!in_.Peek().Is("{")) return in_.FailExpected("`{` or `=`");
    if (!in_.Peek(1).Is("^")) return bodies_.push_back({id, ReadBlock(in_, tree_)});
    bodies_.push_back({id, {}, in_.position() + 1, std::move(signature)});
    while (!in_.AtEnd() && !in_.Peek().Is("}")) in_.Next();
    in_.Expect("}");
  }

  Reader& in_;
  Module& module_;
  SyntaxTree tree_;
  std::vector<Body> bodies_;
  absl::flat_hash_map<size_t, size_t> declaration_ends_;
  std::vector<std::pair<GlobalId, const Token*>> named_initializers_;
};

}  // namespace

absl::StatusOr<Module> Parse(std::string_view text, std::string_view path) {
  return ParseWith({}, text, path);
}

absl::StatusOr<Module> ParseWith(const TextOptions& options, std::string_view text,
                                 std::string_view path) {
  Module module;
  absl::flat_hash_map<std::string, uint32_t> files;
  const auto file_named = [&](const std::string& name) {
    const auto [entry, is_new] = files.try_emplace(name);
    if (is_new)
      entry->second =
          module.sources.Add(name, options.read_source ? options.read_source(name) : "");
    return entry->second;
  };
  RECLAIM_ASSIGN_OR_RETURN(Tokens tokens,
                           Tokenize(module.sources, module.sources.Add(path, text), file_named));
  Reader reader(module, std::move(tokens));
  FileParser(reader).Run();
  RECLAIM_RETURN_IF_ERROR(module.sources.ToStatus(reader.errors));
  if (options.warnings != nullptr)
    std::ranges::move(reader.warnings, std::back_inserter(*options.warnings));
  RECLAIM_RETURN_IF_ERROR(Verify(module));
  return module;
}

}  // namespace reclaim

#include "reclaim/ir/text/reader.h"

#include <algorithm>
#include <charconv>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "reclaim/base/text.h"
#include "reclaim/ir/scalar.h"

namespace reclaim {

const Token& Reader::Peek(size_t ahead) const {
  const size_t end = tokens_.size() - 1;
  return tokens_[TokenId(failed() ? end : std::min(position_ + ahead, end))];
}

size_t Reader::MatchingBrace(size_t ahead) {
  if (closers_.empty()) {
    closers_.assign(tokens_.size(), tokens_.size());
    std::vector<uint32_t> open;
    for (uint32_t i = 0; i < tokens_.size(); ++i) {
      if (tokens_[TokenId(i)].Is("{")) open.push_back(i);
      if (!tokens_[TokenId(i)].Is("}") || open.empty()) continue;
      closers_[open.back()] = i;
      open.pop_back();
    }
  }
  return closers_[position_ + ahead] - position_;
}

const Token& Reader::Next() {
  const Token& token = Peek();
  ++position_;
  return token;
}

bool Reader::Accept(std::string_view text) {
  if (!Peek().Is(text)) return false;
  ++position_;
  return true;
}

void Reader::Expect(std::string_view text) {
  if (!Accept(text)) FailExpected(absl::StrCat("`", text, "`"));
}

const Token& Reader::ExpectName(std::string_view what) {
  if (!Peek().is_name()) FailExpected(what);
  return Next();
}

const Token& Reader::ExpectKind(TokenKind kind, std::string_view what) {
  if (Peek().kind != kind) FailExpected(what);
  return Next();
}

const Token& Reader::ExpectLocalName() {
  return Peek().kind == TokenKind::kInteger ? Next() : ExpectName("a name");
}

bool Reader::NextItem(std::string_view close, bool is_first) {
  if (!is_first && !Peek().Is(close) && !Accept(","))
    FailExpected(absl::StrCat("`,` or `", close, "`"));
  return !Accept(close) && !failed();
}

void Reader::ReadList(std::string_view close, absl::FunctionRef<void()> read_item) {
  for (bool first = true; NextItem(close, first); first = false) read_item();
}

void Reader::Fail(Location location, std::string_view message) {
  if (!std::exchange(failed_, true)) errors.push_back({location, std::string(message)});
}

bool Reader::Resume() {
  // Whoever has more will not read them.
  constexpr size_t kMaxErrors = 20;
  failed_ &= errors.size() >= kMaxErrors;
  return !failed_;
}

void Reader::FailExpected(std::string_view what) {
  Fail(Peek().location,
       absl::StrCat("expected ", what, ", found ",
                    AtEnd() ? "the end of the file" : Quote(Peek().spelling.substr(0, 40), '`')));
}

// NOLINTBEGIN(misc-no-recursion): `depth` ends at kMaxTypeDepth.
TypeId Reader::ReadFunctionType(int depth) {
  TypeList params, results;
  Expect("(");
  ReadList(")", [&] { params.push_back(ReadType(depth + 1)); });
  if (Accept("->")) {
    if (Accept("(")) {
      ReadList(")", [&] { results.push_back(ReadType(depth + 1)); });
    } else {
      results.push_back(ReadType(depth + 1));
    }
  }
  return module.FunctionType(std::move(params), std::move(results));
}

TypeId Reader::ReadType(int depth) {
  if (depth > kMaxTypeDepth)
    Fail(Peek().location, absl::StrCat("types nest at most ", kMaxTypeDepth, " deep"));
  if (Accept("fn")) return ReadFunctionType(depth);
  const bool is_static = Accept("static");
  if (is_static && !Peek().Is("ptr")) FailExpected("`ptr`");
  const Token& name = ExpectName("a type");
  if (name.Is("array")) {
    Expect("<");
    const TypeId element = ReadType(depth + 1);
    const uint64_t rank = Accept(",") ? LiteralBits(Next(), false, kU32Type) : 1;
    if (rank - 1 >= kMaxRank)
      Fail(name.location, absl::StrCat("an array has a rank from 1 to ", kMaxRank));
    Expect(">");
    return module.ArrayOf(element, failed() ? 1 : rank);
  }
  if (name.Is("ptr") || name.Is("hole") || name.Is("token")) {
    Expect("<");
    TypeId type = kAnyType;
    if (!name.Is("token")) {
      const TypeId element = ReadType(depth + 1);
      type = name.Is("ptr") ? module.PointerTo(element, is_static) : module.HoleType(element);
    } else if (const CtorId ctor = ReadConstructor(); ctor.valid()) {
      type = module.TokenType(ctor);
    }
    Expect(">");
    return type;
  }
  if (const std::optional<TypeId> builtin = BuiltinTypeNamed(name.spelling)) return *builtin;
  const TypeId declared = Lookup(symbols.types, name.Text());
  if (declared.valid()) return declared;
  Fail(name.location, absl::StrCat("unknown type ", Quote(name.Text(), '`')));
  return kAnyType;
}
// NOLINTEND(misc-no-recursion)

CtorId Reader::ReadConstructor() {
  const Token& name = ExpectName("a constructor");
  const CtorId ctor = Lookup(symbols.ctors, name.Text());
  if (!ctor.valid())
    Fail(name.location, absl::StrCat("unknown constructor ", Quote(name.Text(), '`')));
  return ctor;
}

void Reader::ReadQualifiedType(ParamSyntax& param, bool is_plain) {
  Convention& how = param.convention;
  how.observed = Accept("observed");
  const bool is_destination = Accept("destination");
  how.scoped = is_destination || Accept("scoped");
  how.retained = !how.scoped && Accept("retained");
  how.borrowed = how.scoped || how.retained || Accept("borrowed");
  how.unique = is_destination || (!how.borrowed && Accept("unique"));
  how.updated = !how.borrowed && !how.unique && Accept("updated");
  param.states_ownership = how.borrowed || how.unique || how.updated || Accept("owned");
  if (how.borrowed && Accept("(")) {
    Accept("%");
    param.owner = &ExpectLocalName();
    Expect(")");
  }
  param.type = is_plain ? ReadPlainType() : ReadType();
}

std::vector<ParamSyntax> Reader::ReadParams() {
  std::vector<ParamSyntax> params;
  Expect("(");
  ReadList(")", [&] {
    ParamSyntax& param = params.emplace_back();
    const bool is_plain = Accept("%");
    param.name = is_plain ? &ExpectLocalName() : &ExpectName("a parameter");
    Expect(":");
    ReadQualifiedType(param, is_plain);
  });
  return params;
}

SignatureSyntax Reader::ReadSignature() {
  SignatureSyntax signature{ReadParams()};
  if (!Accept("->")) return signature;
  const auto read_result = [&] {
    ParamSyntax& result = signature.results.emplace_back(ParamSyntax{.name = &Peek()});
    ReadQualifiedType(result);
  };
  if (Accept("(")) {
    ReadList(")", read_result);
  } else {
    read_result();
  }
  return signature;
}

uint64_t Reader::LiteralBits(const Token& token, bool negative, TypeId type) {
  std::optional<uint64_t> bits;
  const std::string digits = absl::StrReplaceAll(token.spelling, {{"_", ""}});
  if (std::string_view hex = digits; IsNumber(type) && absl::ConsumePrefix(&hex, "0x")) {
    uint64_t raw = 0;
    const auto [end, error] = std::from_chars(hex.data(), hex.data() + hex.size(), raw, 16);
    if (error == std::errc() && end == hex.data() + hex.size() &&
        raw >> (BitWidth(type) - 1) <= 1) {
      bits = Normalize(type, negative ? -raw : raw);
    }
  } else if (token.kind == TokenKind::kChar) {
    if (type == kCharType && !negative) bits = ParseScalar(type, token.Text());
  } else if (token.kind == TokenKind::kWord ? type == kBoolType : IsNumber(type)) {
    bits = ParseScalar(type, absl::StrCat(negative ? "-" : "", digits));
  }
  if (!bits) {
    Fail(token.location, absl::StrCat(negative ? "-" : "", token.spelling.substr(0, 40),
                                      " is not a valid ", module.TypeName(type)));
  }
  return bits.value_or(0);
}

NameId Reader::NameOf(const Token& local_name) {
  return local_name.is_name() ? module.Intern(local_name.Text()) : NameId();
}

Function Reader::MakeFunction(FunctionHeader header, const SignatureSyntax& signature) {
  Function function(std::move(header));
  Symbols::Table<ValueId> positions;
  for (const ParamSyntax& param : signature.params) {
    const ValueId value = function.AddParam(Function::kEntry, param.type, NameOf(*param.name));
    if (module.IsReference(param.type)) function[value].convention = param.convention;
    if (!positions.emplace(param.name->Text(), value).second && !param.name->Is("_")) {
      Fail(param.name->location, "two parameters have this name");
    }
    if (param.owner != nullptr)
      Fail(param.owner->location, "the caller owns what a function borrows");
    if (function.is_foreign() && module.IsReference(param.type) && !param.states_ownership) {
      Fail(param.name->location,
           "say what the foreign function does with this parameter: `borrowed`, `retained`, "
           "`owned` or `updated`");
    }
  }
  for (const ParamSyntax& written : signature.results) {
    Result& result = function.results.emplace_back(
        Result{.type = written.type, .unique = written.convention.unique});
    if (!written.convention.borrowed) continue;
    const ValueId owner =
        written.owner == nullptr ? ValueId() : Lookup(positions, written.owner->Text());
    if (!owner.valid())
      Fail(written.name->location, "a borrowed result names its parameter: `borrowed(p)`");
    result.borrowed_from = static_cast<int>(owner.index);
  }
  return function;
}

}  // namespace reclaim

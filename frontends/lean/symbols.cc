#include "reclaim/frontends/lean/symbols.h"

#include <utility>

#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "re2/re2.h"
namespace reclaim::lean {

TypeId TypeOfSort(Sort sort) {
  constexpr TypeId kScalars[] = {kU8Type, kU16Type, kU32Type, kU64Type, kF32Type, kF64Type};
  return IsUnboxed(sort) ? kScalars[static_cast<int>(sort) - static_cast<int>(Sort::kU8)]
                         : kAnyType;
}

ValueId Coerce(Builder& build, ValueId value, TypeId type) {
  if (build.function().TypeOf(value) == type) return value;
  if (build.function().TypeOf(value) != kAnyType)
    value = build.Emit(Opcode::kBox, {value}, kAnyType);
  return type == kAnyType ? value : build.Emit(Opcode::kUnbox, {value}, type);
}

Symbols::Symbols(Module& ir, GlueWriter& writer)
    : module(ir),
      glue(writer),
      erased_(ir.AddConstructor(ir.AddData(ir.Intern("◾")), {ir.Intern("◾")})) {}

bool Symbols::IsPassed(const Declaration& declaration, const Param& param) {
  return param.sort != Sort::kVoid &&
         (param.sort != Sort::kErased || declaration.extern_name.empty());
}

ValueList Symbols::Arguments(Builder& build, const Entry& callee, const ValueList& args) const {
  ValueList passed;
  for (size_t i = 0; i < args.size(); ++i) {
    const Param& param = callee.declaration->params[i];
    if (IsPassed(*callee.declaration, param))
      passed.push_back(
          Coerce(build, args[i].valid() ? args[i] : Erased(build), TypeOfSort(param.sort)));
  }
  return passed;
}

FuncId Symbols::Boxed(Entry& entry) {
  if (entry.boxed.valid()) return entry.boxed;
  const Function& code = module[entry.function];
  Function boxed({.name = module.Intern(entry.declaration->name + "._boxed"),
                  .location = code.location,
                  .results = {{kAnyType}}});
  ValueList args;
  while (args.size() < entry.declaration->params.size())
    args.push_back(boxed.AddParam(Function::kEntry, kAnyType));

  Builder build(module, boxed);
  build.Return(
      {Coerce(build, build.Call(entry.function, Arguments(build, entry, args))[0], kAnyType)});
  return entry.boxed = module.AddFunction(std::move(boxed));
}

FuncId Symbols::Runtime(std::string_view name, const TypeList& params, const TypeList& results,
                        bool pure) {
  FuncId& id = runtime_[name];
  if (id.valid()) return id;
  Function fn({.name = module.Intern(name),
               .linkage = Linkage::kForeign,
               .c_name = module.Intern(name),
               .pure = pure});
  for (TypeId type : params) fn.AddParam(Function::kEntry, type);
  for (TypeId type : results) fn.results.push_back({type});
  return id = module.AddFunction(std::move(fn));
}

Location Symbols::PlaceOfCall(Location declaration, std::string_view callee) {
  const std::string_view text = module.sources.text(declaration.file),
                         line = module.sources.Line(declaration);
  if (line.empty()) return declaration;
  const auto [offsets, is_new] = offsets_.try_emplace(declaration);
  if (is_new) {
    // It ends at the next line that is not indented.
    static constexpr LazyRE2 kWord = {
        R"re((?s)(--[^\n]*|/-.*?-/|"(?:[^"\\]|\\.)*"|\n[a-z@/#]|\]!|[\pL_][\pL\pN_'!?]*))re"};
    std::string_view rest = text.substr(line.data() - text.data());
    for (std::string_view word; RE2::FindAndConsume(&rest, *kWord, &word) && word[0] != '\n';) {
      const auto [entry, is_first] = offsets->second.emplace(word, word.data() - text.data());
      if (!is_first) entry->second.reset();
    }
  }
  absl::ConsumeSuffix(&callee, "._redArg");
  const auto found = offsets->second.find(
      callee == "Array.get!Internal" ? "]!" : callee.substr(callee.rfind('.') + 1));
  return found == offsets->second.end() || !found->second
             ? declaration
             : module.sources.LocationOf(declaration.file, *found->second);
}

bool Symbols::IsWorthShowing(const Declaration& declaration, std::string_view variable) {
  const std::string_view text = module.sources.text(declaration.module);
  if (text.empty()) return true;
  const auto [words, is_new] = words_.try_emplace(declaration.module);
  if (is_new) {
    for (const std::string_view word :
         absl::StrSplit(text, absl::ByAnyChar(" \t\r\n()[]{},.:;+-*/%=<>|&"))) {
      // These brackets take several bytes.
      for (const std::string_view part : absl::StrSplit(word, "⟨"))
        words->second.insert(part.substr(0, part.find("⟩")));
    }
  }
  return words->second.contains(variable);
}

}  // namespace reclaim::lean

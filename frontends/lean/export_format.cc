#include "reclaim/frontends/lean/export_format.h"

#include <algorithm>
#include <stdexcept>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "nlohmann/json.hpp"
#include "reclaim/ir/parallel.h"
namespace reclaim::lean {
namespace {

using Json = nlohmann::json;

constexpr std::string_view kSorts[] = {"object", "tagged", "erased", "void", "u8",
                                       "u16",    "u32",    "u64",    "f32",  "f64"};
constexpr std::string_view kOps[] = {
    "ctor",        "field",     "scalar", "call",       "partial", "apply", "box",
    "unbox",       "number",    "string", "set_scalar", "case",    "jump",  "return",
    "unreachable", "is_shared", "set",    "set_tag",    "inc",     "dec",   "del"};

// The JSON library reports a wrong shape by throwing, and so does this.
template <typename Enum>
Enum Named(absl::Span<const std::string_view> names, const Json& name) {
  const auto* found = std::ranges::find(names, name.get_ref<const std::string&>());
  if (found == names.end()) throw std::out_of_range("unknown word " + name.dump());
  return static_cast<Enum>(found - names.begin());
}

std::vector<Param> ReadParams(const Json& list) {
  std::vector<Param> params;
  for (const Json& param : list)
    params.push_back({param.at(0), Named<Sort>(kSorts, param.at(1)), param.at(2)});
  return params;
}

Instruction ReadInstruction(const Json& row) {
  Instruction inst{Named<Op>(kOps, row.at(0)), row.at(1), Named<Sort>(kSorts, row.at(2)),
                   row.at(3)};
  if (row.size() > 4) inst.text = row[4];
  if (row.size() > 5) inst.number = row[5];
  for (size_t i = 0; row.size() > 6 && i < row[6].size(); ++i) {
    const Json& arm = row[6][i];
    inst.alternatives.push_back(arm.size() == 1
                                    ? Alternative{arm.at(0)}
                                    : Alternative{arm.at(0), arm.at(1), arm.at(2), arm.at(3)});
  }
  return inst;
}

Declaration ReadDeclaration(const Json& object) {
  Declaration declaration{.name = object.at("name"),
                          .module = object.at("module"),
                          .line = object.at("line"),
                          .column = object.at("column"),
                          .result = Named<Sort>(kSorts, object.at("result")),
                          .never_extract = object.at("never_extract"),
                          .export_name = object.value("export", ""),
                          .extern_name = object.value("extern", ""),
                          .pattern = object.value("pattern", ""),
                          .initializer = object.value("initializer", ""),
                          .variable = object.value("variable", "")};
  if (object.contains("blocks")) {
    declaration.names = object.at("names");
    for (const Json& row : object["blocks"]) {
      Block& block = declaration.blocks.emplace_back(Block{ReadParams(row.at(0))});
      for (const Json& inst : row.at(1)) block.code.push_back(ReadInstruction(inst));
    }
  }
  declaration.params =
      declaration.blocks.empty() ? ReadParams(object.at("params")) : declaration.blocks[0].params;
  for (size_t i = 0; i < declaration.params.size(); ++i)
    declaration.params[i].borrowed = object.at("borrows").at(i);
  return declaration;
}

void ReadLine(const Json& object, Export& result) {
  if (object.contains("module_name")) {
    result.modules.push_back(
        {object["module_name"], object.at("path"), object.at("library"), object.at("initializer")});
  } else if (object.contains("type")) {
    Inductive& type = result.types.emplace_back(Inductive{object["type"]});
    for (const Json& ctor : object.at("ctors")) {
      type.ctors.push_back({ctor.at(0)});
      for (const Json& field : ctor.at(1))
        type.ctors.back().fields.push_back(Named<Sort>(kSorts, field));
    }
  } else {
    result.start = object.at("start");
    object.at("libraries").get_to(result.libraries);
    result.host = object.at("host");
    result.gives_status = object.at("gives_status");
    result.is_program = true;
  }
}

}  // namespace

absl::StatusOr<Export> ReadExport(std::string_view text, int jobs) {
  Export result;
  std::vector<std::string_view> declarations, others;
  for (const std::string_view line : absl::StrSplit(text, '\n', absl::SkipEmpty()))
    (line.starts_with("{\"name\":") ? declarations : others).push_back(line);
  result.declarations.resize(declarations.size());
  std::vector<std::string> errors(declarations.size() + 1);
  ParallelFor(errors.size(), jobs, [&](size_t i) {
    try {
      if (i < declarations.size())
        result.declarations[i] = ReadDeclaration(Json::parse(declarations[i]));
      for (size_t k = 0; i == declarations.size() && k < others.size(); ++k)
        ReadLine(Json::parse(others[k]), result);
    } catch (const std::exception& error) {
      errors[i] = error.what();
    }
  });
  for (const std::string& error : errors) {
    if (!error.empty())
      return absl::InternalError("what Lean exported is not as expected: " + error);
  }
  return result;
}

}  // namespace reclaim::lean

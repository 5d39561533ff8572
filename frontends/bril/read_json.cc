#include <cstddef>
#include <iterator>
#include <string_view>
#include <utility>

#include "absl/strings/str_cat.h"
#include "nlohmann/json.hpp"
#include "reclaim/frontends/bril/program.h"
#include "reclaim/ir/type.h"
namespace reclaim::bril {
namespace {

using Json = nlohmann::json;

// Lets the parser's callback see how far the text has been read.
struct Cursor {
  // NOLINTBEGIN(readability-identifier-naming)
  using iterator_category = std::input_iterator_tag;
  using value_type = char;
  using difference_type = ptrdiff_t;
  using pointer = const char*;
  using reference = const char&;
  // NOLINTEND(readability-identifier-naming)

  reference operator*() const { return *(*reached = at); }
  Cursor& operator++() {
    ++at;
    return *this;
  }
  bool operator==(const Cursor& other) const { return at == other.at; }

  const char* at;
  const char** reached;
};

// The key under which each object is given its own place in the file.
constexpr const char* kOffsetKey = "\x01offset";

class JsonReader {
 public:
  JsonReader(const Sources& sources, uint32_t file)
      : sources_(sources), file_(file), here_{file, 1, 1} {}

  absl::StatusOr<Program> Read() && {
    const Json root = Parse();
    Program program;
    if (Enter(root, "a program")) {
      for (const Json& import : List(root, "imports"))
        program.imports.push_back(ReadImport(import));
      if (!root.contains("functions")) Fail("a Bril program needs `functions`");
      for (const Json& function : List(root, "functions"))
        program.functions.push_back(ReadFunction(function));
    }
    if (!status_.ok()) return status_;
    return program;
  }

 private:
  // Builds the tree, with the offset of each object and the spelling of each number kept.
  struct TreeBuilder : nlohmann::json_sax<Json> {
    bool Add(Json value) {
      Json& added = open.empty()              ? root
                    : open.back()->is_array() ? open.back()->emplace_back()
                                              : (*open.back())[name];
      added = std::move(value);
      if (added.is_structured()) open.push_back(&added);
      if (open.size() > 2 * kMaxTypeDepth) error = "the JSON nests too deeply";
      return error.empty();
    }
    bool Close() {
      open.pop_back();
      return true;
    }
    bool Number(const std::string& text) { return Add(Json::binary({text.begin(), text.end()})); }

    bool null() override { return Add(nullptr); }
    bool boolean(bool value) override { return Add(value); }
    // Only a number with a minus sign comes here, and a float needs the sign of zero.
    bool number_integer(int64_t value) override {
      return Number(value == 0 ? "-0" : absl::StrCat(value));
    }
    bool number_unsigned(uint64_t value) override { return Number(absl::StrCat(value)); }
    bool number_float(double /*value*/, const std::string& text) override { return Number(text); }
    bool string(std::string& value) override { return Add(std::move(value)); }
    bool binary(binary_t& /*value*/) override { return false; }
    bool start_object(size_t /*size*/) override {
      return Add(Json::object({{kOffsetKey, reached - start}}));
    }
    bool start_array(size_t /*size*/) override { return Add(Json::array()); }
    bool end_object() override { return Close(); }
    bool end_array() override { return Close(); }
    bool key(std::string& value) override {
      name = value == kOffsetKey ? "" : value;
      return true;
    }
    bool parse_error(size_t /*position*/, const std::string& /*token*/,
                     const Json::exception& cause) override {
      const std::string_view what = cause.what();
      const size_t reason = what.find(" - ");
      error = absl::StrCat(
          "bad JSON",
          reason == std::string_view::npos
              ? ""
              : absl::StrCat(":", what.substr(reason + 2, what.find(';') - reason - 2)));
      return false;
    }

    const char* start = nullptr;
    const char* reached = nullptr;
    Json root;
    std::vector<Json*> open;
    std::string name, error;
  };

  Json Parse() {
    const std::string_view text = sources_.text(file_);
    TreeBuilder builder;
    builder.start = builder.reached = text.data();
    if (!Json::sax_parse(Cursor{builder.start, &builder.reached},
                         Cursor{builder.start + text.size(), &builder.reached}, &builder)) {
      here_ = sources_.LocationOf(file_, builder.reached - builder.start);
      Fail(builder.error);
    }
    return std::move(builder.root);
  }

  void Fail(std::string_view message) {
    if (status_.ok()) status_ = sources_.Error(here_, message);
  }

  bool Enter(const Json& object, std::string_view what) {
    if (!object.is_object()) Fail(absl::StrCat(what, " must be a JSON object"));
    if (!status_.ok()) return false;
    // Objects come in order, so columns are counted on from the last one: a file may be one line.
    const size_t offset = object[kOffsetKey].get<size_t>();
    if (offset < offset_) {
      here_ = sources_.LocationOf(file_, offset);
    } else {
      for (const char c : sources_.text(file_).substr(offset_, offset - offset_)) {
        here_ = c == '\n'
                    ? Location{file_, here_.line + 1, 1}
                    : Location{file_, here_.line, here_.column + ((c & 0xC0) != 0x80 ? 1 : 0)};
      }
    }
    offset_ = offset;
    return true;
  }

  const Json& List(const Json& object, const char* key) {
    const auto found = object.find(key);
    if (found == object.end() || found->is_null()) return empty_;
    if (!found->is_array()) Fail(absl::StrCat("`", key, "` must be a list"));
    return found->is_array() ? *found : empty_;
  }

  std::string Name(const Json& value, const char* key) {
    if (value.is_string() && !value.get_ref<const std::string&>().empty())
      return value.get<std::string>();
    Fail(absl::StrCat("`", key, "` must be a name"));
    return "";
  }
  std::string Member(const Json& object, const char* key) {
    return Name(object.contains(key) ? object[key] : empty_, key);
  }
  std::vector<std::string> Names(const Json& object, const char* key) {
    std::vector<std::string> names;
    for (const Json& name : List(object, key)) names.push_back(Name(name, key));
    return names;
  }

  std::optional<Type> ReadType(const Json& object) {
    if (!object.contains("type") || object["type"].is_null()) return std::nullopt;
    Type type;
    const Json* inner = &object["type"];
    for (; inner->is_object() && inner->contains("ptr"); ++type.pointers) inner = &(*inner)["ptr"];
    type.base = Name(*inner, "type");
    return type;
  }

  Instruction ReadInstruction(const Json& object) {
    if (!Enter(object, "an instruction")) return {};
    Instruction inst{here_};
    if (object.contains("label")) {
      inst.label = Member(object, "label");
      return inst;
    }
    inst = {here_,
            "",
            Member(object, "op"),
            object.contains("dest") ? Member(object, "dest") : "",
            ReadType(object),
            Names(object, "args"),
            Names(object, "funcs"),
            Names(object, "labels")};
    const Json& value = object.contains("value") ? object["value"] : empty_;
    if (value.is_binary())
      inst.value = {Literal::Kind::kNumber, {value.get_binary().begin(), value.get_binary().end()}};
    if (value.is_boolean())
      inst.value = {Literal::Kind::kBool, value.get<bool>() ? "true" : "false"};
    if (value.is_string()) inst.value = {Literal::Kind::kChar, value.get<std::string>()};
    return inst;
  }

  Function ReadFunction(const Json& object) {
    if (!Enter(object, "a function")) return {};
    Function function{here_, Member(object, "name"), {}, ReadType(object)};
    for (const Json& param : List(object, "args")) {
      if (!Enter(param, "a parameter")) break;
      const std::optional<Type> type = ReadType(param);
      if (!type) Fail("a parameter needs a `type`");
      function.params.emplace_back(Member(param, "name"), type.value_or(Type()));
    }
    for (const Json& inst : List(object, "instrs")) function.body.push_back(ReadInstruction(inst));
    return function;
  }

  Import ReadImport(const Json& object) {
    if (!Enter(object, "an import")) return {};
    Import import{here_, Member(object, "path")};
    for (const Json& function : List(object, "functions")) {
      if (!Enter(function, "an imported function")) break;
      const std::string name = Member(function, "name");
      import.names.emplace_back(name, function.contains("alias") && !function["alias"].is_null()
                                          ? Member(function, "alias")
                                          : name);
    }
    return import;
  }

  const Sources& sources_;
  const uint32_t file_;
  Location here_;
  size_t offset_ = 0;
  const Json empty_ = Json::array();
  absl::Status status_;
};

}  // namespace

absl::StatusOr<Program> ReadJson(const Sources& sources, uint32_t file) {
  return JsonReader(sources, file).Read();
}

}  // namespace reclaim::bril

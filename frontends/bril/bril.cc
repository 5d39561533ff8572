#include "reclaim/frontends/bril/bril.h"

#include <deque>
#include <filesystem>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "reclaim/base/status.h"
#include "reclaim/base/text.h"
#include "reclaim/frontends/bril/lower.h"
#include "reclaim/frontends/bril/program.h"
#include "reclaim/ir/builder.h"
#include "reclaim/ir/verifier.h"

namespace reclaim {
namespace {

using absl::StrCat;

// All functions of the first file are translated; of the others, those that are called.
class Linker {
 public:
  explicit Linker(const BrilOptions& options) : options_(options) {}

  absl::StatusOr<Module> Run(std::string_view text, std::string_view path) && {
    RECLAIM_RETURN_IF_ERROR(Load(text, std::string(path)).status());
    for (const bril::Function& function : files_[0].program.functions)
      RECLAIM_RETURN_IF_ERROR(Resolve(0, function.name, function.location).status());
    for (const bril::Import& import : files_[0].program.imports) {
      for (const auto& name : import.names)
        RECLAIM_RETURN_IF_ERROR(Resolve(0, name.second, import.location).status());
    }
    // Lowering one function declares its callees.
    for (size_t i = 0; i < declared_.size(); ++i) {
      const auto [file, source] = declared_[i];
      const size_t home = file;
      RECLAIM_RETURN_IF_ERROR(bril::Lower(
          module_, *source, FuncId(i),
          [&](const std::string& name, Location use) { return Resolve(home, name, use); }));
    }
    if (files_[0].names.contains("main")) {
      RECLAIM_ASSIGN_OR_RETURN(module_.main, Resolve(0, "main", {}));
      if (!module_[module_.main].results.empty()) DropResultOfMain();
    }
    RECLAIM_RETURN_IF_ERROR(Verify(module_));
    return std::move(module_);
  }

 private:
  struct Name {
    const bril::Function* function = nullptr;
    const bril::Import* import = nullptr;
    std::string original;
    FuncId id;
  };
  struct File {
    std::filesystem::path folder;
    bril::Program program;
    absl::flat_hash_map<std::string, Name> names;
  };

  // In Bril it is no exit status.
  void DropResultOfMain() {
    Function& main = module_[module_.main];
    Function entry(
        {.name = std::exchange(main.name, module_.Intern("main.body")), .location = main.location});
    for (ValueId param : main.params())
      entry.AddParam(Function::kEntry, main.TypeOf(param), main[param].name);
    Builder build(module_, entry);
    build.Call(module_.main, entry.params());
    build.Return({});
    module_.main = module_.AddFunction(std::move(entry));
  }

  absl::StatusOr<size_t> Load(std::string_view text, const std::string& path) {
    const uint32_t number = module_.sources.Add(path, text);
    const bool is_json =
        absl::EndsWith(path, ".json") ||
        absl::StartsWith(absl::StripLeadingAsciiWhitespace(module_.sources.text(number)), "{");
    RECLAIM_ASSIGN_OR_RETURN(bril::Program program,
                             (is_json ? bril::ReadJson : bril::ReadText)(module_.sources, number));
    File& file =
        files_.emplace_back(File{std::filesystem::path(path).parent_path(), std::move(program)});
    const auto add = [&](const std::string& name, Name meaning, Location location) {
      if (file.names.emplace(name, std::move(meaning)).second) return absl::OkStatus();
      return module_.sources.Error(
          location, StrCat("there are two functions named ", Quote("@" + name, '`')));
    };
    for (const bril::Import& import : file.program.imports) {
      for (const auto& [original, alias] : import.names)
        RECLAIM_RETURN_IF_ERROR(add(alias, {nullptr, &import, original}, import.location));
    }
    for (const bril::Function& function : file.program.functions)
      RECLAIM_RETURN_IF_ERROR(add(function.name, {&function}, function.location));
    return by_path_[std::filesystem::path(path).lexically_normal().string()] = files_.size() - 1;
  }

  absl::StatusOr<size_t> Open(size_t importer, const bril::Import& import) {
    std::vector<std::filesystem::path> folders = {files_[importer].folder};
    folders.insert(folders.end(), options_.search_folders.begin(), options_.search_folders.end());
    for (const std::filesystem::path& folder : folders) {
      const std::filesystem::path path = folder / import.path;
      if (const auto known = by_path_.find(path.lexically_normal().string());
          known != by_path_.end())
        return known->second;
      const std::optional<std::string> text =
          options_.read_file ? options_.read_file(path.string()) : std::nullopt;
      if (text) return Load(*text, path.string());
    }
    return module_.sources.Error(
        import.location,
        StrCat("cannot find ", Quote(import.path), " beside this file or in a search folder"));
  }

  absl::StatusOr<FuncId> Resolve(size_t file, std::string name, Location use) {
    // A file may pass on what it imports, so this may go round in a circle.
    constexpr int kMaxHops = 1000;
    for (int hops = 0; hops <= kMaxHops; ++hops) {
      const auto found = files_[file].names.find(name);
      if (found == files_[file].names.end())
        return module_.sources.Error(use, StrCat("unknown function ", Quote("@" + name, '`')));
      Name& meaning = found->second;
      if (meaning.function == nullptr) {
        name = meaning.original;
        use = meaning.import->location;
        RECLAIM_ASSIGN_OR_RETURN(file, Open(file, *meaning.import));
        continue;
      }
      if (!meaning.id.valid()) {
        RECLAIM_ASSIGN_OR_RETURN(meaning.id, bril::Declare(module_, *meaning.function));
        declared_.emplace_back(file, meaning.function);
      }
      return meaning.id;
    }
    return module_.sources.Error(
        use, StrCat("unknown function ", Quote("@" + name, '`'),
                    ": its imports go round in a circle, or take more than 1,000 steps"));
  }

  const BrilOptions& options_;
  Module module_;
  std::deque<File> files_;
  absl::flat_hash_map<std::string, size_t> by_path_;
  // By function id.
  std::vector<std::pair<size_t, const bril::Function*>> declared_;
};

}  // namespace

absl::StatusOr<Module> ParseBril(std::string_view text, std::string_view path,
                                 const BrilOptions& options) {
  return Linker(options).Run(text, path);
}

}  // namespace reclaim

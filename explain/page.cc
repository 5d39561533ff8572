#include "reclaim/explain/page.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "reclaim/base/text.h"
#include "reclaim/explain/formats.h"
#include "reclaim/ir/ownership.h"
#include "reclaim/ir/sites.h"
#include "reclaim/ir/text/printer.h"

namespace reclaim {
namespace {

using absl::StrAppend;
using absl::StrCat;

std::string_view HowItEnds(const Inst& consumer) {
  if (consumer.op == Opcode::kRelease || consumer.op == Opcode::kTake) return "released";
  if (consumer.op == Opcode::kFree) return "freed";
  return consumer.op == Opcode::kReturn ? "returned" : "handed on";
}

// For each printed line, the source line that it came from; and for each allocation, the lines of
// its birth and of its ends.
std::string ListingJson(const Module& module, const Function& fn) {
  const LocalNames names(module, fn);
  std::vector<uint32_t> sources = {fn.location.line};
  std::vector<std::pair<const Inst*, size_t>> births;
  IdMap<ValueId, std::vector<std::string>> ends(fn.num_values());
  for (BlockId block : names.order()) {
    sources.push_back(0);
    for (InstId id : fn[block].insts) {
      const Inst& inst = fn[id];
      const auto end = [&](ValueId value) {
        ends[value].push_back(StrCat("[", sources.size(), ",\"", HowItEnds(inst), "\"]"));
      };
      if (MakesObject(module, fn, inst) || inst.op == Opcode::kMakeUnique ||
          (inst.op == Opcode::kCall && inst.results.size() == 1 &&
           module.IsReference(fn.TypeOf(inst.result())) &&
           ProvenanceOf(module, inst, 0).gives == Gives::kOwned)) {
        births.emplace_back(&inst, sources.size());
      }
      for (size_t i = 0; i < inst.operands.size(); ++i) {
        if (ConsumesOperand(module, fn, inst, i)) end(inst.operands[i]);
      }
      for (const Edge& edge : inst.edges) {
        for (size_t i = 0; i < edge.args.size(); ++i) {
          if (!fn[fn[edge.target].params[i]].convention.borrowed) end(edge.args[i]);
        }
      }
      sources.push_back(inst.location.file == fn.location.file ? inst.location.line : 0);
    }
  }
  const auto life_json = [&](std::string* out, const auto& birth) {
    const Inst& inst = *birth.first;
    StrAppend(
        out, "{\"name\":", QuoteJson(StrCat(names[inst.result()], ": ", SiteName(module, inst))),
        ",\"birth\":", birth.second, ",\"ends\":[", absl::StrJoin(ends[inst.result()], ","), "]}");
  };
  return StrCat(",\"sources\":[", absl::StrJoin(sources, ","), "],\"lives\":[",
                absl::StrJoin(births, ",", life_json), "]");
}

}  // namespace

void Page::Record(std::string_view pass, const Module& module) {
  for (History& history : histories_) history.is_gone = true;
  const auto is_users = [&](FuncId id) {
    return !module[id].is_foreign() && module.sources.IsUsers(module[id].location);
  };
  PrintFunctions(
      module, is_users, [&](FuncId id, const std::string& name, const std::string& text) {
        const auto [entry, added] = history_numbers_.try_emplace(name, histories_.size());
        if (added) histories_.push_back({name, module[id].location});
        Version version{pass};
        for (const std::string_view line : absl::StrSplit(text, '\n', absl::SkipEmpty())) {
          const auto [number, is_new] = line_numbers_.try_emplace(line, lines_.size());
          if (is_new) lines_.emplace_back(line);
          version.lines.push_back(number->second);
        }
        History& history = histories_[entry->second];
        history.is_gone = false;
        if (added || history.versions.back().lines != version.lines)
          history.versions.push_back(std::move(version));
      });
}

std::string Page::Render(const Explanation& explanation, const Module& result,
                         std::string_view title) const {
  const IdMap<FuncId, std::string> names = FunctionNames(result);
  absl::flat_hash_map<std::string_view, FuncId> finals;
  for (FuncId id : result.functions()) finals[names[id]] = id;
  std::vector<std::string> files, functions;
  for (uint32_t file = 0; file < result.sources.size(); ++file) {
    if (result.sources.IsUsers({file, 1}))
      files.push_back(StrCat("[", QuoteJson(result.sources.path(file)), ",",
                             QuoteJson(result.sources.text(file)), "]"));
  }
  const auto version_json = [](std::string* out, const Version& version) {
    StrAppend(out, "[", QuoteJson(version.pass), ",[", absl::StrJoin(version.lines, ","), "]]");
  };
  for (const History& history : histories_) {
    functions.push_back(StrCat(
        "{\"name\":", QuoteJson(history.name), ",\"file\":",
        QuoteJson(result.sources.path(history.location.file)), ",\"line\":", history.location.line,
        ",\"versions\":[", absl::StrJoin(history.versions, ",", version_json), "]",
        history.is_gone ? "" : ListingJson(result, result[finals.at(history.name)]), "}"));
  }
  const std::string data = StrCat(
      "{\"title\":", QuoteJson(title),
      ",\"explanation\":", ExplanationJson(explanation, result.sources), ",\"files\":[",
      absl::StrJoin(files, ","), "],\"functions\":[", absl::StrJoin(functions, ",\n"),
      "],\"lines\":[",
      absl::StrJoin(lines_, ",",
                    [](std::string* out, const std::string& line) { *out += QuoteJson(line); }),
      "]}");
  // Without a `<`, nothing in the data can end its element.
  return absl::StrReplaceAll(PageTemplate(),
                             {{"@DATA@", absl::StrReplaceAll(data, {{"<", "\\u003c"}})}});
}

}  // namespace reclaim

#include "reclaim/explain/formats.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "reclaim/base/text.h"

namespace reclaim {
namespace {

using absl::StrAppend;
using absl::StrCat;

std::string_view FateName(const Site& site) { return kFateNames[static_cast<size_t>(site.fate)]; }

std::string CostsText(const Costs& costs) {
  return StrCat(costs.copied_bytes, " bytes copied in ", costs.copies,
                costs.copies == 1 ? " copy, " : " copies, ", costs.bytes, " bytes in ",
                Plural(costs.allocations, "allocation"));
}

std::string CostsJson(const Costs& costs) {
  return StrCat("\"allocations\":", costs.allocations, ",\"allocated_bytes\":", costs.bytes,
                ",\"copies\":", costs.copies, ",\"copied_bytes\":", costs.copied_bytes);
}

std::string PlaceJson(const Sources& sources, Location location) {
  return StrCat("\"file\":", QuoteJson(location.known() ? sources.path(location.file) : ""),
                ",\"line\":", location.line, ",\"column\":", location.column);
}

std::string NotesJson(const std::vector<Note>& notes, const Sources& sources) {
  const auto note_json = [&](std::string* out, const Note& note) {
    StrAppend(out, "{", PlaceJson(sources, note.location), ",\"message\":", QuoteJson(note.message),
              "}");
  };
  return StrCat("[", absl::StrJoin(notes, ",", note_json), "]");
}

std::string SiteJson(const Site& site, const Sources& sources, bool has_costs) {
  const auto chain_json = [&](std::string* out, const std::vector<Note>& chain) {
    *out += NotesJson(chain, sources);
  };
  return StrCat("{", PlaceJson(sources, site.location),
                ",\"declaration\":", QuoteJson(site.declaration),
                ",\"what\":", QuoteJson(site.what), ",\"fate\":", QuoteJson(FateName(site)),
                ",\"library\":", sources.IsUsers(site.location) ? "false" : "true",
                ",\"loop_depth\":", site.depth, has_costs ? "," + CostsJson(site.costs) : "",
                ",\"reasons\":[", absl::StrJoin(site.reasons, ",", chain_json), "]}");
}

}  // namespace

std::string ExplanationText(const Explanation& explanation, const Sources& sources) {
  std::string text;
  for (const Site& site : explanation.sites) {
    if (explanation.profile && site.costs.allocations == 0 && site.costs.copies == 0) continue;
    StrAppend(&text,
              site.location.known()
                  ? StrCat(sources.Describe(site.location), ": ", site.what, " in ",
                           Quote(site.declaration, '`'), ": ", FateName(site))
                  : site.what,
              site.copies_once ? ", once as its loop starts" : "",
              site.depth == 0 || site.fate > Fate::kCounted ? "\n"
              : site.copies_once                            ? ", which another loop repeats\n"
                                                            : ", in a loop\n");
    if (explanation.profile) StrAppend(&text, "  ", CostsText(site.costs), "\n");
    for (const std::vector<Note>& chain : site.reasons) {
      for (const Note& note : chain)
        StrAppend(&text, &note == chain.data() ? "  - " : "    ", sources.Describe(note.location),
                  ": ", note.message, "\n");
    }
  }
  if (explanation.omitted > 0)
    StrAppend(&text, "Not shown: ", Plural(explanation.omitted, "site"),
              "; see --all, --top and --function.\n");
  for (const Note& limit : explanation.limits)
    StrAppend(&text, limit.location.known() ? sources.Describe(limit.location) + ": " : "",
              limit.message, "\n");
  if (explanation.profile)
    StrAppend(&text, "In all: ", CostsText(explanation.profile->totals), ", ",
              explanation.profile->peak_bytes, " bytes live at most.\n");
  return text.empty() ? "The program neither allocates nor updates anything.\n" : text;
}

std::string ExplanationJson(const Explanation& explanation, const Sources& sources) {
  const std::optional<Profile>& profile = explanation.profile;
  std::string json = StrCat("{\"sites\":[\n",
                            absl::StrJoin(explanation.sites, ",\n",
                                          [&](std::string* out, const Site& site) {
                                            *out += SiteJson(site, sources, profile.has_value());
                                          }),
                            "\n],\n\"limits\":", NotesJson(explanation.limits, sources));
  if (profile) {
    StrAppend(&json, ",\n\"profile\":{", CostsJson(profile->totals),
              ",\"peak_bytes\":", profile->peak_bytes, ",\"reuses\":", profile->reuses,
              ",\"exit_status\":", profile->exit_status, ",\"live_bytes\":[",
              absl::StrJoin(profile->live, ",",
                            [](std::string* out, const auto& point) {
                              StrAppend(out, "[", point.first, ",", point.second, "]");
                            }),
              "]}");
  }
  return json + "}\n";
}

}  // namespace reclaim

#include "reclaim/explain/profile.h"

#include <algorithm>
#include <map>
#include <sstream>

namespace reclaim {
namespace {

void Add(Costs& sum, const Costs& more) {
  sum.allocations += more.allocations;
  sum.bytes += more.bytes;
  sum.copies += more.copies;
  sum.copied_bytes += more.copied_bytes;
}

// A call is charged with what the library does for it, and so takes the reasons that lead through
// it.
void LendReasons(std::vector<Site>& sites) {
  std::map<Location, const std::vector<Note>*> through;
  for (const Site& site : sites) {
    for (size_t i = 0; site.fate == Fate::kMayCopy && i < site.reasons.size(); ++i) {
      for (const Note& note : site.reasons[i]) through.emplace(note.location, &site.reasons[i]);
    }
  }
  for (Site& site : sites) {
    if (site.costs.copies > 0 && site.reasons.empty() && through.contains(site.location))
      site.reasons = {*through[site.location]};
  }
}

}  // namespace

absl::Status AddProfile(std::string_view text, const std::vector<ProfileSite>& counted,
                        const Module& input, Explanation& explanation) {
  std::vector<Site>& sites = explanation.sites;
  std::map<std::pair<Location, std::string>, size_t> numbers;
  for (size_t i = 0; i < sites.size(); ++i) numbers[{sites[i].location, sites[i].what}] = i;
  std::map<Location, std::string> declarations = DeclarationsByPlace(input);
  std::istringstream in{std::string(text)};
  Profile profile;
  std::string word;
  for (const ProfileSite& site : counted) {
    Costs costs;
    in >> word >> costs.allocations >> costs.bytes >> costs.copies >> costs.copied_bytes;
    if (costs.allocations == 0 && costs.copies == 0) continue;
    const auto [entry, added] = numbers.try_emplace({site.location, site.what}, sites.size());
    if (added)
      sites.push_back({site.location, site.what, declarations[site.location], Fate::kNotStatic});
    Add(sites[entry->second].costs, costs);
    Add(profile.totals, costs);
  }
  for (int64_t clock = 0, bytes = 0; in >> word && word == "live" && in >> clock >> bytes;)
    profile.live.emplace_back(clock, bytes);
  if (word != "end" || !(in >> profile.peak_bytes >> profile.reuses))
    return absl::FailedPreconditionError("error: the program ended without writing its profile");
  LendReasons(sites);
  std::ranges::stable_sort(sites, std::greater(), [](const Site& site) {
    return site.costs.copied_bytes + site.costs.bytes;
  });
  explanation.profile = std::move(profile);
  return absl::OkStatus();
}

}  // namespace reclaim

#ifndef RECLAIM_EXPLAIN_PROFILE_H_
#define RECLAIM_EXPLAIN_PROFILE_H_

#include "absl/status/status.h"
#include "reclaim/backends/c/emit_c.h"
#include "reclaim/explain/explanation.h"

namespace reclaim {

// Adds what a program built with `profile` wrote, and ranks the sites by the bytes that they copied
// and then by those that they allocated. `input` gives the names of declarations.
absl::Status AddProfile(std::string_view text, const std::vector<ProfileSite>& counted,
                        const Module& input, Explanation& explanation);

}  // namespace reclaim

#endif  // RECLAIM_EXPLAIN_PROFILE_H_

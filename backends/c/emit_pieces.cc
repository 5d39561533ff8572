#include <map>

#include "absl/strings/numbers.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/substitute.h"
#include "reclaim/analysis/function_analyses.h"
#include "reclaim/backends/c/function_emitter.h"

namespace reclaim::c {

using absl::StrAppend;
using absl::StrCat;
using absl::Substitute;

namespace {

ValueId VariableNamed(std::string_view name) {
  uint32_t index = 0;
  return name[0] == 'v' && absl::SimpleAtoi(name.substr(1), &index) ? ValueId(index) : ValueId();
}

// The array in the frame for variables of a C type.
std::string MemberFor(std::string_view type) {
  return absl::StrReplaceAll(StrCat("of_", type), {{"*", "_hole"}});
}

constexpr size_t kNowhere = SIZE_MAX, kFrame = SIZE_MAX - 1;

}  // namespace

std::string FunctionEmitter::Leave(size_t piece, const Place& place) {
  const size_t entry = entries_[piece].try_emplace(place, entries_[piece].size()).first->second;
  return StrCat("{ frame->next = ", uint64_t{entry} << 32 | (piece + 1), "; goto leave; }");
}

// For each value: the piece whose own variable it can be, or the frame. It must also outlast a
// visit to other pieces, which only one that dominates an entry can meet.
IdMap<ValueId, size_t> FunctionEmitter::FindHomes(absl::Span<const std::string> bodies) const {
  IdMap<ValueId, size_t> homes(fn_.num_values(), kNowhere);
  for (ValueId param : fn_.params()) homes[param] = kFrame;
  FunctionAnalyses analyses(fn_);
  const Dominance& dominance = analyses.dominance();
  for (size_t piece = 0; piece < bodies.size(); ++piece) {
    std::vector<uint32_t> entered;
    for (const auto& [place, number] : entries_[piece])
      entered.push_back(dominance.PreorderNumber(place.first.index));
    std::ranges::sort(entered);
    ForEachIdentifier(bodies[piece], [&](std::string_view name) {
      const ValueId value = VariableNamed(name);
      if (!value.valid() || homes[value] == piece) return;
      const uint32_t block = fn_.BlockOf(value).index, first = dominance.PreorderNumber(block);
      const auto below = std::ranges::upper_bound(entered, first);
      const bool outlasts = below != entered.end() && *below < first + dominance.SubtreeSize(block);
      homes[value] = homes[value] == kNowhere && !outlasts ? piece : kFrame;
    });
  }
  return homes;
}

// Each piece is a C function that returns either the result, or with where to go on in `frame`.
// What has an address stands apart in `memory`, so that nothing else can point into the frame.
void FunctionEmitter::EmitInPieces(std::string& variables, std::string& statements) {
  entries_.resize(pieces_.size());
  entries_[0][{Function::kEntry, 0}] = 0;
  std::vector<std::string> bodies;
  for (piece_ = 0; piece_ < pieces_.size(); ++piece_) bodies.push_back(PieceBody());

  const IdMap<ValueId, size_t> homes = FindHomes(bodies);
  absl::flat_hash_map<std::string, std::string> places = {
      {HoleRoot(), "(*(rc_obj*)memory)"}, {CallerSite(), "frame->site"}, {"hops", "frame->hops"}};
  size_t words = 1;
  for (const auto& [name, size] : storage_)
    places[name] = StrCat("(memory + ", std::exchange(words, words + size), ")");
  std::map<std::string, size_t> shared;
  std::vector<std::string> locals(pieces_.size());
  for (ValueId value : fn_.values()) {
    if (homes[value] == kNowhere) continue;
    const std::string type = CType(value), name = Variable(unit_, id_, value);
    if (homes[value] != kFrame) {
      StrAppend(&locals[homes[value]], "  ", type, " ", name, ";\n");
      continue;
    }
    places[name] = StrCat("frame->", MemberFor(type), "[", shared[type]++, "]");
  }
  const std::string frame = "frame_" + unit_.Name(id_), results = unit_.Results(fn_.ResultTypes());
  std::string members = "uint64_t next; uint32_t site; int hops; ";
  for (const auto& [type, count] : shared)
    StrAppend(&members, type, " ", MemberFor(type), "[", count, "]; ");
  unit_.listing.Declare(frame, StrCat("struct ", frame, " { ", members, "};\n"));

  const std::string params =
      StrCat("struct ", frame, "* restrict frame, uint64_t* memory, uint32_t entry");
  const bool gives = !fn_.results.empty();
  std::vector<std::string> names;
  for (size_t piece = 0; piece < pieces_.size(); ++piece) {
    std::string cases;
    for (const auto& [place, number] : entries_[piece])
      StrAppend(&cases, "    case ", number, ": goto ", LabelOf(place), ";\n");
    const std::string body = Renamed(bodies[piece], [&](std::string_view name) {
      const auto found = places.find(name);
      return found == places.end() ? "" : found->second;
    });
    unit_.Define(
        {results, names.emplace_back(StrCat("piece", piece, "_", unit_.Name(id_))), params},
        StrCat(locals[piece], "  switch (entry) {\n", cases,
               "    default: __builtin_unreachable();\n  }\n", body, "leave:\n  return",
               gives ? StrCat(" (", results, "){0}") : "", ";\n"),
        {.effort = pieces_[piece].effort});
  }

  StrAppend(
      &variables,
      Substitute("  static $0 (*const pieces[])($1) = {$2};\n  struct $3 own, *frame = &own;\n"
                 "  uint64_t memory[$4];\n",
                 results, params, absl::StrJoin(names, ", "), frame, words));
  for (ValueId param : fn_.params())
    StrAppend(&statements, "  ", places.at(Name(param)), " = ", Name(param), ";\n");
  if (!unit_.sites.empty()) statements += "  frame->site = rc_site;\n";
  if (unit_.TailsOf(id_) == Unit::Tails::kBounces) statements += "  frame->hops = hops;\n";
  StrAppend(&statements,
            "  for (uint64_t next = 1;; next = frame->next) {\n    frame->next = 0;\n    ",
            gives ? results + " r = " : "",
            "pieces[(uint32_t)next - 1](frame, memory, next >> 32);\n    if (!frame->next) return",
            gives ? " r" : "", ";\n  }\n");
}

}  // namespace reclaim::c

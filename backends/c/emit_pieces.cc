#include <algorithm>
#include <map>

#include "absl/strings/numbers.h"
#include "absl/strings/str_join.h"
#include "absl/strings/substitute.h"
#include "reclaim/analysis/function_analyses.h"
#include "reclaim/backends/c/function_emitter.h"
#include "reclaim/ir/typing.h"

namespace reclaim::c {

using absl::StrAppend;
using absl::StrCat;
using absl::Substitute;

namespace {

ValueId VariableNamed(std::string_view name) {
  uint32_t index = 0;
  return name[0] == 'v' && absl::SimpleAtoi(name.substr(1), &index) ? ValueId(index) : ValueId();
}

constexpr size_t kNowhere = SIZE_MAX, kFrame = SIZE_MAX - 1;

}  // namespace

uint64_t FunctionEmitter::EntryNumber(const Place& place) {
  const size_t piece = piece_at_.at(place);
  const size_t entry = entries_[piece].try_emplace(place, entries_[piece].size()).first->second;
  return uint64_t{entry} << 32 | (piece + 1);
}

std::string FunctionEmitter::Leave(const Place& place) {
  return StrCat("{ f->next = ", EntryNumber(place), "; goto leave; }");
}

// A C compiler takes quadratic time over a switch. So a wide one is a search in a sorted table, if
// its cases pass nothing, or all pass constants to one block. Empty otherwise.
std::string FunctionEmitter::SearchCases(const Inst& inst, const std::string& tested) {
  const auto cases = absl::MakeConstSpan(inst.edges).first(inst.edges.size() - 1);
  if (pieces_.size() == 1 || cases.size() < unit_.limits.piece) return "";
  std::map<uint64_t, const Edge*> sorted;
  for (const Edge& edge : cases) {
    if (edge.target != cases[0].target && !(edge.args.empty() && cases[0].args.empty())) return "";
    if (!std::ranges::all_of(edge.args, [&](ValueId arg) { return IsConstant(fn_, arg); }))
      return "";
    sorted.emplace(inst.op == Opcode::kMatch ? model_.TagOf(module_, CtorId(edge.key)) : edge.key,
                   &edge);
  }
  size_t columns = 0;
  const auto column = [&](const std::string& type,
                          absl::FunctionRef<std::string(uint64_t, const Edge&)> value) {
    std::vector<std::string> values;
    for (const auto& [key, edge] : sorted) values.push_back(value(key, *edge));
    return DefineColumn(columns++, type, values);
  };
  const std::string keys =
      column("uint64_t", [](uint64_t key, const Edge&) { return StrCat(key, "u"); });
  std::string found;
  for (size_t i = 0; i < cases[0].args.size(); ++i) {
    const ValueId param = fn_[cases[0].target].params[i];
    StrAppend(&found, Name(param), " = ",
              column(CType(param), [&](uint64_t, const Edge& edge) { return Name(edge.args[i]); }),
              "[row]; ");
  }
  StrAppend(
      &found, "f->next = ",
      column("uint64_t",
             [&](uint64_t, const Edge& edge) { return StrCat(EntryNumber({edge.target, 0})); }),
      "[row]; goto leave;");
  ++num_tables_;
  const bool is_dense = sorted.rbegin()->first - sorted.begin()->first + 1 == sorted.size();
  const std::string search = is_dense ? StrCat("row = key - ", sorted.begin()->first, "u;")
                                      : Substitute(
                                            "for (uint64_t left = $1; left > 1; left -= left / 2) "
                                            "{ if ($0[row + left / 2] <= key) row += left / 2; }",
                                            keys, sorted.size());
  return Substitute(
      "{ uint64_t key = (uint64_t)($0), row = 0; $1 if (row < $2 && $3[row] == key) { $4 } } ",
      tested, search, sorted.size(), keys, found);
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

// Each piece is a C function that returns either the result, or with where to go on in its frame.
// What has an address stands apart in `memory`, so that nothing else can point into the frame.
void FunctionEmitter::EmitInPieces(std::string& variables, std::string& statements) {
  entries_.resize(pieces_.size());
  entries_[0][{Function::kEntry, 0}] = 0;
  std::vector<std::string> bodies;
  for (piece_ = 0; piece_ < pieces_.size(); ++piece_) bodies.push_back(PieceBody());

  const IdMap<ValueId, size_t> homes = FindHomes(bodies);
  absl::flat_hash_map<std::string, std::string> places = {
      {HoleRoot(), "(*(rc_obj*)memory)"}, {CallerSite(), "f->site"}, {"hops", "f->hops"}};
  size_t words = 1;
  for (const auto& [name, size] : storage_)
    places[name] = StrCat("(memory + ", std::exchange(words, words + size), ")");
  // For each C type: the number of its array in the frame, and its length.
  std::map<std::string, std::pair<size_t, size_t>> shared;
  std::vector<std::string> locals(pieces_.size());
  for (ValueId value : fn_.values()) {
    if (homes[value] == kNowhere) continue;
    const std::string type = CType(value), name = Variable(unit_, id_, value);
    if (homes[value] != kFrame) {
      StrAppend(&locals[homes[value]], "  ", type, " ", name, ";\n");
      continue;
    }
    auto& [member, length] = shared.try_emplace(type, shared.size(), 0).first->second;
    places[name] = StrCat("f->m", member, "[", length++, "]");
  }
  const std::string frame = "frame_" + unit_.Name(id_), results = unit_.Results(fn_.ResultTypes());
  std::string members = "uint64_t next; uint32_t site; int hops; ";
  for (const auto& [type, array] : shared)
    StrAppend(&members, type, " m", array.first, "[", array.second, "]; ");
  unit_.listing.Declare(frame, StrCat("struct ", frame, " { ", members, "};\n"));

  const std::string params =
      StrCat("struct ", frame, "* restrict f, uint64_t* memory, uint32_t entry");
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

  StrAppend(&variables,
            Substitute("  static $0 (*const pieces[])($1) = {$2};\n  struct $3 own, *f = &own;\n"
                       "  uint64_t memory[$4];\n",
                       results, params, absl::StrJoin(names, ", "), frame, words));
  for (ValueId param : fn_.params())
    StrAppend(&statements, "  ", places.at(Name(param)), " = ", Name(param), ";\n");
  if (!unit_.sites.empty()) statements += "  f->site = rc_site;\n";
  if (unit_.TailsOf(id_) == Unit::Tails::kBounces) statements += "  f->hops = hops;\n";
  StrAppend(&statements, "  for (uint64_t next = 1;; next = f->next) {\n    f->next = 0;\n    ",
            gives ? results + " r = " : "",
            "pieces[(uint32_t)next - 1](f, memory, next >> 32);\n    if (!f->next) return",
            gives ? " r" : "", ";\n  }\n");
}

}  // namespace reclaim::c

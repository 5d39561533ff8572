#include "reclaim/tools/lean_fuzz/writer.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"

namespace reclaim::lean_fuzz {
namespace {

// No form is written where it would take more steps than this in all.
constexpr int64_t kMostSteps = 4000;

// Whether the form fits most types, so that it says little about this one.
bool IsGeneric(const Form& form) { return form.result == "$T" || form.result == "$A"; }

}  // namespace

Writer::Writer(uint64_t seed, bool with_tasks)
    : random_(seed), types_(random_), forms_(BuiltInForms()) {
  if (with_tasks) {
    types_.AddContainer("(Task $A)");
  } else {
    std::erase_if(forms_, [](const Form& form) { return absl::StrContains(form.text, "Task"); });
  }
}

void Writer::AddGlobal(std::string name, std::string type) {
  globals_.push_back(static_cast<int>(variables_.size()));
  variables_.push_back({std::move(name), std::move(type)});
}

void Writer::Note(std::string_view feature) {
  if (!feature.empty()) features_.emplace(feature);
}

std::string Writer::FreshName(std::string_view stem) { return absl::StrCat(stem, ++names_); }

void Writer::BindRest(std::string_view text, const Scope& scope, Bindings& bindings) {
  for (size_t at = text.find('$'); at != std::string_view::npos; at = text.find('$', at + 1)) {
    const char variable = text[at + 1];
    if (bindings.contains(variable)) continue;
    if (absl::ascii_islower(variable)) {
      bindings[variable] = FreshName(text.substr(at + 1, 1));
      continue;
    }
    const std::string near = scope.empty() ? "" : variables_[random_.Among(scope)].type;
    const bool is_apt = !near.empty() && types_.Admits(variable, near) && random_.Percent(50);
    bindings[variable] = is_apt ? near : types_.Draw(variable);
  }
}

std::string Writer::Word(std::string_view name) {
  std::vector<const Words*> rows;
  for (const Words& words : AllWords()) {
    if (words.name == name) rows.push_back(&words);
  }
  const Words& row = *random_.Among(rows);
  Note(row.feature);
  return random_.Among(std::vector<std::string>(absl::StrSplit(row.choices, '|')));
}

// Holes that name the same variable share its count of uses.
int Writer::Declare(std::string_view name, std::string_view type) {
  const auto found = std::ranges::find_if(variables_, [&](const Variable& variable) {
    return variable.name == name && variable.type == type;
  });
  const int index = static_cast<int>(found - variables_.begin());
  if (found == variables_.end()) variables_.push_back({std::string(name), std::string(type)});
  return index;
}

// Favours what is unused, which would otherwise be dead code, and then what is near.
int Writer::PickVariable(const Scope& scope) {
  const auto rank = [&](int index) { return std::pair(variables_[index].uses == 0, index); };
  int best = random_.Among(scope);
  for (int i = 0; i < 2; ++i) best = std::ranges::max(best, random_.Among(scope), {}, rank);
  return best;
}

// A leaf digests its subject, which is much code for a container. Once is enough for that.
int Writer::PickSubject(const Piece& hole) {
  Scope cheap = hole.scope;
  std::erase_if(cheap, [&](int index) {
    return variables_[index].uses > 0 && !types_.Admits('K', variables_[index].type);
  });
  return PickVariable(hole.fuel > 0 || cheap.empty() ? hole.scope : cheap);
}

Writer::Piece Writer::ParseHole(std::string_view text, const Piece& parent) {
  Piece hole{.scope = parent.scope, .repeats = parent.repeats};
  if (text[0] == '~') {
    std::erase_if(hole.scope,
                  [&](int index) { return types_.HoldsClosure(variables_[index].type); });
  }
  if (text[0] == '~' || text[0] == '*') {
    hole.repeats *= kTurns;
    text.remove_prefix(1);
  }
  const std::vector<std::string_view> parts = absl::StrSplit(text, ';');
  hole.type = parts[0];
  for (size_t i = 1; i < parts.size(); ++i) {
    const size_t colon = parts[i].find(':');
    hole.scope.push_back(Declare(parts[i].substr(0, colon), parts[i].substr(colon + 1)));
  }
  return hole;
}

std::vector<Writer::Piece> Writer::Split(std::string_view text, Bindings bindings,
                                         const Piece& parent) {
  BindRest(text, parent.scope, bindings);
  std::vector<Piece> pieces;
  // A hole that has new variables, or effects, gets more of the fuel.
  std::vector<size_t> shares;
  const std::string bound = Substitute(text, bindings);
  for (const std::string_view part : absl::StrSplit(bound, '`')) {
    if (pieces.size() % 2 == 0) {
      pieces.push_back({.text = std::string(part)});
    } else if (part[0] == '#') {
      pieces.push_back({.text = Word(part.substr(1))});
    } else {
      pieces.push_back(ParseHole(part, parent));
      const bool is_body = absl::StrContains(part, ';') || !IsValue(pieces.back().type);
      shares.insert(shares.end(), is_body ? 3 : 1, pieces.size() - 1);
    }
  }
  for (int unit = 1; unit < parent.fuel && !shares.empty(); ++unit)
    ++pieces[random_.Among(shares)].fuel;
  return pieces;
}

std::vector<Writer::Choice> Writer::Candidates(const Piece& hole, const Variable* subject) const {
  std::vector<Choice> choices;
  for (const Form& form : forms_) {
    Bindings bindings;
    if (form.subject.empty() != (subject == nullptr) ||
        !types_.Match(form.result, hole.type, bindings) || form.IsLeaf() != (hole.fuel == 0) ||
        (form.cost > 1 && form.cost * hole.repeats > kMostSteps) ||
        (absl::StrContains(form.text, "`*") && hole.repeats * kTurns > kMostSteps))
      continue;
    if (subject != nullptr) {
      if (!types_.Match(form.subject, subject->type, bindings)) continue;
      bindings['v'] = subject->name;
    }
    // What suits only this subject counts for more than what suits any.
    const bool is_special = subject != nullptr && form.subject != "$A" && form.subject != "$B";
    choices.insert(choices.end(), is_special ? 4 : 1, {&form, bindings});
  }
  return choices;
}

Writer::Choice Writer::Choose(const Piece& hole) {
  if (!hole.scope.empty() && random_.Percent(hole.fuel == 0 ? 80 : 40)) {
    Variable& subject = variables_[PickSubject(hole)];
    if (const std::vector<Choice> choices = Candidates(hole, &subject); !choices.empty()) {
      ++subject.uses;
      return random_.Among(choices);
    }
  }
  const std::vector<Choice> choices = Candidates(hole, nullptr);
  std::vector<Choice> specific = choices;
  std::erase_if(specific, [](const Choice& choice) { return IsGeneric(*choice.form); });
  const bool is_specific = !specific.empty() && random_.Percent(IsValue(hole.type) ? 65 : 90);
  return random_.Among(is_specific ? specific : choices);
}

std::optional<std::string> Writer::TryVariable(const Piece& hole) {
  Scope fitting = hole.scope;
  std::erase_if(fitting, [&](int index) { return variables_[index].type != hole.type; });
  if (hole.fuel > 0 || fitting.empty() || random_.Percent(10)) return std::nullopt;
  Variable& variable = variables_[PickVariable(fitting)];
  ++variable.uses;
  return variable.name;
}

Writer::Written Writer::Write(std::string_view text, int fuel) {
  Written written;
  std::vector<Piece> stack;
  const auto push = [&](const std::vector<Piece>& pieces) {
    stack.insert(stack.end(), pieces.rbegin(), pieces.rend());
  };
  push(Split(text, {}, {.scope = globals_, .fuel = fuel + 1}));
  while (!stack.empty()) {
    const Piece piece = std::move(stack.back());
    stack.pop_back();
    if (piece.type.empty()) {
      written.text += piece.text;
    } else if (const std::optional<std::string> name = TryVariable(piece)) {
      written.text += *name;
    } else {
      const Choice choice = Choose(piece);
      Note(choice.form->feature);
      written.cost += choice.form->cost * piece.repeats;
      push(Split(choice.form->text, choice.bindings, piece));
    }
  }
  return written;
}

}  // namespace reclaim::lean_fuzz

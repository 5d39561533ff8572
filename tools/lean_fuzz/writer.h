#ifndef RECLAIM_TOOLS_LEAN_FUZZ_WRITER_H_
#define RECLAIM_TOOLS_LEAN_FUZZ_WRITER_H_

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "reclaim/tools/lean_fuzz/forms.h"
#include "reclaim/tools/lean_fuzz/types.h"

namespace reclaim::lean_fuzz {

// Fills holes with random terms of their types. Declarations add their own forms as they are made,
// so a term calls only what comes before it.
class Writer {
 public:
  Writer(uint64_t seed, bool with_tasks);

  Random& random() { return random_; }
  TypePool& types() { return types_; }
  const std::set<std::string>& features() const { return features_; }

  void Add(Form form) { forms_.push_back(std::move(form)); }
  // Puts a declared name in scope from now on.
  void AddGlobal(std::string name, std::string type);
  void Note(std::string_view feature);
  std::string FreshName(std::string_view stem);

  struct Written {
    std::string text;
    // About how many steps it takes.
    int64_t cost = 0;
  };
  // Expands `text`, as that of a form, with about `fuel` forms that are no leaves.
  Written Write(std::string_view text, int fuel);
  // Binds the variables of `text` that are not bound yet.
  void BindRest(std::string_view text, Bindings& bindings) { BindRest(text, {}, bindings); }

 private:
  struct Variable {
    std::string name, type;
    int uses = 0;
  };
  // Indices of variables, the innermost last.
  using Scope = std::vector<int>;
  // Finished text, or else a hole.
  struct Piece {
    std::string text, type;
    Scope scope;
    int fuel = 0;
    int64_t repeats = 1;
  };
  struct Choice {
    const Form* form;
    Bindings bindings;
  };

  void BindRest(std::string_view text, const Scope& scope, Bindings& bindings);
  std::string Word(std::string_view name);
  int Declare(std::string_view name, std::string_view type);
  int PickVariable(const Scope& scope);
  int PickSubject(const Piece& hole);
  Piece ParseHole(std::string_view text, const Piece& parent);
  std::vector<Piece> Split(std::string_view text, Bindings bindings, const Piece& parent);
  std::vector<Choice> Candidates(const Piece& hole, const Variable* subject) const;
  Choice Choose(const Piece& hole);
  std::optional<std::string> TryVariable(const Piece& hole);

  Random random_;
  TypePool types_;
  std::vector<Form> forms_;
  std::vector<Variable> variables_;
  Scope globals_;
  std::set<std::string> features_;
  int names_ = 0;
};

// A use of a declaration, which the program's entry makes so that it runs at least once.
struct Probe {
  std::string type;
  // As that of a form.
  std::string text;
  // Whether the text is an action in IO that gives the type.
  bool is_action = false;
};

struct Declared {
  std::string text;
  std::vector<Probe> probes;
};

}  // namespace reclaim::lean_fuzz

#endif  // RECLAIM_TOOLS_LEAN_FUZZ_WRITER_H_

#include "reclaim/tools/lean_fuzz/data_types.h"

#include <algorithm>

#include "absl/functional/function_ref.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"

namespace reclaim::lean_fuzz {
namespace {

using absl::StrAppend;
using absl::StrCat;

// The type of a field that is erased, and the one term for it.
constexpr std::string_view kProposition = "True", kProof = "True.intro";

// The types of its fields. A type's parameter is `$A`.
using Constructor = std::vector<std::string>;

class DataType {
 public:
  DataType(Writer& writer, std::string_view stem, bool has_parameter)
      : writer_(writer),
        random_(writer.random()),
        name_(writer.FreshName(stem)),
        argument_(has_parameter ? " $A" : ""),
        self_(has_parameter ? StrCat("(", name_, " $A)") : name_),
        is_structure_(stem == "Record") {
    if (has_parameter) writer.Note("polymorphic types");
  }

  void AddConstructor(int fields, int children = 0) {
    Constructor made;
    for (int i = 0; i < fields; ++i) {
      // Like the one before, so that a cell of one can be reused for the other.
      const bool is_copied = !constructors_.empty() && i < std::ssize(constructors_.back()) &&
                             constructors_.back()[i] != self_ && random_.Percent(60);
      made.push_back(is_copied ? constructors_.back()[i] : FieldType());
    }
    for (int i = 0; i < children; ++i)
      made.insert(made.begin() + random_.Below(made.size() + 1), self_);
    is_recursive_ |= children > 0;
    constructors_.push_back(std::move(made));
  }

  Declared Finish() {
    Declared declared{Substitute(Definition() + Instances(), {{'A', "α"}})};
    AddForms();
    writer_.types().Favour(self_);
    if (!argument_.empty()) writer_.types().Favour(StrCat("(", name_, " $K)"));
    if (!constructors_.back().empty()) DeclareRewrite(declared);
    return declared;
  }

 private:
  using FieldText = absl::FunctionRef<std::string(size_t index, const std::string& type)>;

  std::string FieldType() {
    const int kind = random_.Below(100);
    if (kind < 8) {
      writer_.Note("proof fields");
      return std::string(kProposition);
    }
    if (kind < 30 && !argument_.empty()) return kind < 24 ? "$A" : "(Array $A)";
    const std::string type = kind < 62 ? random_.Among(ScalarTypes()) : writer_.types().Draw('A');
    if (writer_.types().Admits('K', type)) writer_.Note("field of " + type);
    if (type.starts_with("Enum")) writer_.Note("field of an enumeration");
    if (writer_.types().HoldsClosure(type)) {
      writer_.Note("closures in data");
      writer_.types().MarkHoldsClosure(name_);
    }
    return type;
  }

  static std::string Local(size_t field) { return {'$', static_cast<char>('a' + field)}; }

  std::string Build(size_t constructor, FieldText field) const {
    std::string text = StrCat("(@", name_, ".", ConstructorName(constructor), argument_);
    for (size_t i = 0; const std::string& type : constructors_[constructor]) {
      StrAppend(&text, " ", type == kProposition ? std::string(kProof) : field(i, type));
      ++i;
    }
    return text + ")";
  }

  std::string ConstructorName(size_t index) const {
    return is_structure_ ? "mk" : StrCat("c", index);
  }

  // What puts the fields in the scope of a hole.
  std::string Bound(size_t constructor) const {
    std::string text;
    for (size_t i = 0; const std::string& type : constructors_[constructor]) {
      if (type != kProposition) StrAppend(&text, ";", Local(i), ":", type);
      ++i;
    }
    return text;
  }

  // A case analysis of `$v`. It elaborates several times as fast as a `match`.
  std::string Cases(std::string_view result, absl::FunctionRef<std::string(size_t)> arm) const {
    std::string text = StrCat("(@", name_, ".casesOn", argument_, " (fun _ => ", result, ") $v");
    for (size_t c = 0; c < constructors_.size(); ++c) {
      std::string binders;
      for (size_t i = 0; i < constructors_[c].size(); ++i)
        StrAppend(&binders, " (", Local(i), " : ", constructors_[c][i], ")");
      StrAppend(&text, binders.empty() ? " (" : StrCat(" (fun", binders, " => "), arm(c), ")");
    }
    return text + ")";
  }

  std::string Definition() const {
    std::string text = StrCat(is_structure_ ? "structure " : "inductive ", name_,
                              argument_.empty() ? "" : " (α : Type)", " : Type where");
    for (size_t c = 0; c < constructors_.size(); ++c) {
      StrAppend(&text, is_structure_ ? " mk ::" : StrCat(" | ", ConstructorName(c)));
      for (size_t i = 0; i < constructors_[c].size(); ++i)
        StrAppend(&text, " (f", i, " : ", constructors_[c][i], ")");
    }
    return text + "\n";
  }

  // Both stop at a fixed depth, since a tree that shares its halves is exponentially large.
  std::string Instances() const {
    const std::string digest = Cases("UInt64", [&](size_t c) {
      std::string sum = StrCat("(", c, " : UInt64)");
      for (size_t i = 0; const std::string& type : constructors_[c]) {
        if (type != kProposition) {
          sum = StrCat("(mix ", sum, type == self_ ? " ($n depth " : " (digest ", Local(i), "))");
        }
        ++i;
      }
      return sum;
    });
    std::string sample;
    for (size_t c = constructors_.size(); c-- > 0;) {
      if (c > 0) {
        StrAppend(&sample, "if below seed ", constructors_.size(), " = ", c, " then ");
      }
      StrAppend(&sample, SampleOf(c), c > 0 ? " else " : "");
    }
    return Instance("Digest", StrCat("($v : ", self_, ") : UInt64"), "0", digest) +
           Instance("Sample", StrCat("(seed : UInt64) : ", self_), SampleOf(0), sample);
  }

  std::string SampleOf(size_t constructor) const {
    return Build(constructor, [&](size_t i, const std::string& type) {
      return StrCat(type == self_ ? "($n depth" : "(sample", " (mix seed ", i, "))");
    });
  }

  std::string Instance(std::string_view type_class, std::string_view signature,
                       std::string_view at_bottom, std::string_view body) const {
    const std::string context = argument_.empty() ? "" : StrCat(" {α : Type} [", type_class, " α]");
    const std::string function = StrCat(name_, ".for", type_class);
    const std::string text =
        is_recursive_
            ? StrCat("@[nospecialize] def $n", context, " (fuel : Nat) ", signature,
                     " := match fuel with | 0 => ", at_bottom, " | depth + 1 => ", body,
                     "\ntermination_by structural fuel")
            : StrCat("@[noinline, nospecialize] def $n", context, " ", signature, " := ", body);
    const char* depth = !is_recursive_ ? "" : type_class == "Digest" ? " 6" : " 3";
    // Local names need not be fresh here.
    return absl::StrReplaceAll(
        StrCat(text, "\ninstance", context, " : ", type_class, " ", self_, " := ⟨$n", depth, "⟩\n"),
        {{"$n", function}, {"$A", "$A"}, {"$", ""}});
  }

  void AddForms() {
    const auto hole = [](size_t, const std::string& type) { return StrCat("`", type, "`"); };
    for (size_t c = 0; c < constructors_.size(); ++c) writer_.Add({"", self_, Build(c, hole)});
    writer_.Add(
        {"", "$T", Cases("$T", [&](size_t c) { return StrCat("`$T", Bound(c), "`"); }), self_});
    if (!is_structure_) {
      const size_t c = random_.Below(constructors_.size());
      std::string pattern = "." + ConstructorName(c);
      for (size_t i = 0; i < constructors_[c].size(); ++i) StrAppend(&pattern, " ", Local(i));
      writer_.Add({"match", "$T",
                   StrCat("(match $v with | ", pattern, " => `$T", Bound(c), "` | _ => `$T` : $T)"),
                   self_});
      return;
    }
    for (size_t i = 0; i < constructors_[0].size(); ++i) {
      const std::string& type = constructors_[0][i];
      if (type == kProposition) continue;
      const std::string field = StrCat("(", name_, ".f", i, " $v)");
      writer_.Add({"", type, field, self_});
      writer_.Add({"record update", self_,
                   StrCat("(let $x : ", type, " := ", field, "; { $v with f", i, " := `", type,
                          ";$x:", type, "` } : ", self_, ")"),
                   self_});
    }
  }

  // An arm that makes some constructor from the fields of `from`, most of them unchanged.
  std::string Rebuild(size_t from) {
    const size_t to = random_.Percent(40) ? from : random_.Below(constructors_.size());
    if (to != from && !constructors_[to].empty() && !constructors_[from].empty())
      writer_.Note("reuse across constructors");
    const Constructor& old = constructors_[from];
    size_t child = 0;
    return Build(to, [&](size_t i, const std::string& type) {
      if (type == self_) {
        child = std::find(old.begin() + child, old.end(), self_) - old.begin();
        if (child < old.size()) {
          writer_.Note("recursion under a constructor");
          return StrCat("($r (Nat.pred $n) ", Local(child++), " $p)");
        }
      }
      const bool is_kept = i < old.size() && old[i] == type && random_.Percent(60);
      return is_kept ? Local(i)
                     : StrCat(is_recursive_ ? "`*" : "`", type, ";$p:$B", Bound(from), "`");
    });
  }

  void DeclareRewrite(Declared& declared) {
    const std::string body = Cases(self_, [&](size_t c) { return Rebuild(c); });
    const std::string signature = StrCat("($v : `#borrow`", self_, ") ($p : $B) : ", self_, " := ");
    std::string text = is_recursive_ ? StrCat("partial def $r ($n : Nat) ", signature,
                                              "bif Nat.beq $n 0 then $v else ", body, "\n")
                                     : StrCat("`#attribute`def $r ", signature, body, "\n");
    Bindings bindings;
    writer_.BindRest(text, bindings);
    const Writer::Written written = writer_.Write(Substitute(text, bindings), 2);
    const std::string type = Substitute(self_, bindings);
    const std::string call = Substitute(
        StrCat("($r ", is_recursive_ ? "(Nat.mod `Nat` 5) `" : "`", self_, "` `$B`)"), bindings);
    writer_.Add({.result = type, .text = call, .cost = written.cost + 1});
    declared.text += written.text;
    declared.probes.push_back({type, call});
  }

  Writer& writer_;
  Random& random_;
  const std::string name_, argument_, self_;
  const bool is_structure_;
  bool is_recursive_ = false;
  std::vector<Constructor> constructors_;
};

}  // namespace

Declared DeclareEnumeration(Writer& writer) {
  DataType type(writer, "Enum", false);
  for (int left = writer.random().Between(2, 4); left > 0; --left) type.AddConstructor(0);
  return type.Finish();
}

Declared DeclareStructure(Writer& writer) {
  writer.Note("structures");
  DataType type(writer, "Record", writer.random().Percent(25));
  type.AddConstructor(writer.random().Between(1, 7));
  return type.Finish();
}

Declared DeclareInductive(Writer& writer) {
  writer.Note("inductives");
  Random& random = writer.random();
  DataType type(writer, "Choice", random.Percent(25));
  const bool is_recursive = random.Percent(55);
  type.AddConstructor(random.Between(0, 3));
  for (int left = random.Between(1, 2); left > 0; --left) {
    const int fields = random.Between(1, 3);
    type.AddConstructor(fields, is_recursive ? random.Between(1, 2) : 0);
  }
  return type.Finish();
}

}  // namespace reclaim::lean_fuzz

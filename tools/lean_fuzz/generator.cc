#include "reclaim/tools/lean_fuzz/generator.h"

#include <array>

#include "absl/strings/str_cat.h"
#include "reclaim/tools/lean_fuzz/data_types.h"
#include "reclaim/tools/lean_fuzz/functions.h"
#include "reclaim/tools/lean_fuzz/writer.h"

namespace reclaim::lean_fuzz {
namespace {

using absl::StrAppend;
using absl::StrCat;

// One task changes how a whole batch is compiled, so long runs of seeds go without.
bool MayHaveTasks(uint64_t seed) { return seed / 1000 % 2 == 0; }

class Generator {
 public:
  explicit Generator(uint64_t seed)
      : writer_(seed, MayHaveTasks(seed)), random_(writer_.random()), program_{seed} {}

  Program Run() && {
    // Initialisers write to a log, and do not print: every program of a batch would see that.
    has_log_ = random_.Percent(40);
    if (has_log_) program_.base = "initialize log : IO.Ref (List UInt64) ← IO.mkRef []\n";
    DeclareTypes();
    const std::array parts = {&program_.base, &program_.left, &program_.top};
    const std::string* without_function = random_.Among(parts);
    for (std::string* part : parts) {
      DeclareGlobal(*part);
      if (part == without_function) continue;
      const int kind = random_.Below(100);
      Declare(kind < 30   ? DeclarePlainFunction
              : kind < 80 ? DeclareSpecialFunction
                          : DeclareMonadicFunction,
              *part);
    }
    // Several in one module, so that the two kinds of initialiser alternate.
    for (int i = 0; has_log_ && i < 3; ++i) program_.right += writer_.Write(Announcement(), 0).text;
    WriteEntry();
    program_.features = writer_.features();
    return std::move(program_);
  }

 private:
  void Declare(Declared (*declare)(Writer&), std::string& part) {
    const Declared declared = declare(writer_);
    part += declared.text;
    probes_.insert(probes_.end(), declared.probes.begin(), declared.probes.end());
  }

  void DeclareTypes() {
    TypePool& types = writer_.types();
    if (random_.Percent(25)) Declare(DeclareEnumeration, program_.base);
    types.FavourContainer();
    for (int left = random_.Percent(20) ? 2 : 1; left > 0; --left) {
      Declare(random_.Percent(50) ? DeclareStructure : DeclareInductive, program_.base);
      types.FavourContainer();
    }
  }

  std::string Announcement() {
    return StrCat("`#initialize` discard (note log ", ++initializers_, ")\n");
  }

  void DeclareGlobal(std::string& part) {
    const int kind = random_.Below(has_log_ ? 5 : 8);
    if (kind > (has_log_ ? 3 : 0)) return;
    const std::string name = writer_.FreshName("global");
    // Lean's own build does not link if an initialiser gives a function.
    const std::string value = writer_.types().Draw(kind == 1 ? 'P' : 'A');
    const std::string type = kind == 2 ? StrCat("(IO.Ref ", value, ")") : value;
    std::string text;
    if (kind == 0) {
      writer_.Note("constants");
      text = StrCat("def ", name, " : ", type, " := `", type, "`\n");
    } else if (kind == 3) {
      text = Announcement();
    } else {
      // Importing a module runs its `initialize`, which must not meet a value that only a built
      // executable sets. So that comes last.
      text = StrCat(&part == &program_.top ? "`#initialize` " : "initialize ", name, " : ", type,
                    " ← do { let $w ← note log ", ++initializers_,
                    kind == 2 ? "; IO.mkRef `" : "; pure `", value, ";$w:UInt64` }\n");
    }
    part += writer_.Write(text, 2).text;
    if (kind != 3) writer_.AddGlobal(name, type);
    if (kind == 2) probes_.push_back({value, name + ".get", true});
  }

  void Statement(std::string_view text, int fuel = 0) {
    StrAppend(&program_.top, "  ", writer_.Write(text, fuel).text, "\n");
  }

  // Gives the name of the variable.
  std::string Bind(const Probe& probe, int fuel) {
    std::string name = writer_.FreshName("v");
    const std::string type =
        probe.is_action ? StrCat("(Except String ", probe.type, ")") : probe.type;
    Statement(
        StrCat("let ", name, " : ", type, probe.is_action ? " ← attempt " : " := ", probe.text),
        fuel);
    writer_.AddGlobal(name, type);
    return name;
  }

  // Each result is shown when it is made. Some are shown again at the end, and so are shared where
  // they are updated; the others may be unique there.
  void WriteEntry() {
    program_.top += "def entry (seed : UInt64) : IO UInt32 := do\n";
    writer_.AddGlobal("seed", "UInt64");
    if (has_log_) Statement("emit (← note log 0)");
    std::string again = "seed";
    const auto maybe_again = [&](const std::string& name) {
      if (random_.Percent(35)) again = StrCat("(mix ", again, " (digest ", name, "))");
    };
    for (int i = 0; i < 2; ++i)
      maybe_again(Bind({writer_.types().Draw('A'), StrCat("sample (mix seed ", i, ")")}, 0));
    for (const Probe& probe : probes_) {
      const std::string name = Bind(probe, 1);
      Statement(StrCat("emit (digest ", name, ")"));
      maybe_again(name);
    }
    if (random_.Percent(50)) Statement("emit (digest (← `(IO $A)`))", 4);
    Statement("emit " + again);
    const int ending = random_.Below(10);
    if (ending < 2) writer_.Note("exit status");
    Statement(ending == 0   ? "IO.Process.exit (UInt8.mod `UInt8` 100)"
              : ending == 1 ? "pure (UInt32.mod `UInt32` 100)"
                            : "pure 0");
  }

  Writer writer_;
  Random& random_;
  Program program_;
  std::vector<Probe> probes_;
  bool has_log_ = false;
  int initializers_ = 0;
};

}  // namespace

Program GenerateProgram(uint64_t seed) { return Generator(seed).Run(); }

}  // namespace reclaim::lean_fuzz

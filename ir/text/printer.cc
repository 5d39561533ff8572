#include "reclaim/ir/text/printer.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <optional>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "reclaim/base/text.h"
#include "reclaim/ir/edit.h"
#include "reclaim/ir/scalar.h"
#include "reclaim/ir/text/keywords.h"

namespace reclaim {
namespace {

class Uniquifier {
 public:
  std::string operator()(std::string_view wanted) {
    std::string name(wanted);
    while (!last_suffix_.try_emplace(name, 0).second) {
      name = absl::StrCat(wanted, "_", ++last_suffix_[wanted]);
    }
    return name;
  }

 private:
  absl::flat_hash_map<std::string, int> last_suffix_;
};

// Numbers the nameless, and keeps the others apart.
class LocalNamer {
 public:
  LocalNamer(const Module& module, char sigil) : module_(module), sigil_(1, sigil) {}
  std::string operator()(NameId name) {
    if (!name.valid()) return absl::StrCat(sigil_, next_number_++);
    // The parser takes %`7` for %7, which is a nameless value's.
    const std::string_view text = module_[name];
    const bool is_number = std::ranges::all_of(text, absl::ascii_isdigit);
    const std::string unique = is_number ? uniquifier_(absl::StrCat("_", text)) : uniquifier_(text);
    return sigil_ + (IsIdentifier(unique) ? unique : Quote(unique, '`'));
  }

 private:
  const Module& module_;
  std::string sigil_;
  Uniquifier uniquifier_;
  int next_number_ = 0;
};

std::string Literal(TypeId type, uint64_t bits) {
  if (!IsScalar(type) || (type == kCharType && !IsUnicodeScalar(bits))) return absl::StrCat(bits);
  if (type == kCharType) return Quote(FormatScalar(type, bits), '\'');
  if (IsFloat(type) && !std::isfinite(FloatValue(type, bits)))
    return absl::StrCat("0x", absl::Hex(bits));
  return FormatScalar(type, bits);
}

class Printer {
 public:
  explicit Printer(const Module& module)
      : module_(module),
        function_names_(FunctionNames(module)),
        local_names_(module.num_functions()),
        global_names_(module.num_globals()) {}

  std::string Run() && {
    Put("rir ", kFormatVersion, "\n");
    if (module_.stage != Stage::kOpen)
      Put("stage ", kStageNames[static_cast<size_t>(module_.stage)], "\n");
    for (const auto& [word, member] : kTargetWords) {
      if (module_.target.*member) Put("target ", word, "\n");
    }
    PrintDeclarations();
    for (FuncId id : module_.functions()) {
      PrintFunction(id);
      // Only nested functions look back at the names of another.
      if (module_.stage != Stage::kOpen) local_names_[id].reset();
    }
    return std::move(out_);
  }

  void RunOnFunctions(
      absl::FunctionRef<bool(FuncId)> wanted,
      absl::FunctionRef<void(FuncId, const std::string&, const std::string&)> visit) && {
    PrintDeclarations();
    for (FuncId id : module_.functions()) {
      out_.clear();
      if (!wanted(id)) continue;
      PrintFunction(id);
      visit(id, function_names_[id], out_);
    }
  }

 private:
  template <typename... Pieces>
  void Put(const Pieces&... pieces) {
    absl::StrAppend(&out_, pieces...);
  }
  std::string Name(NameId name) const { return SpellName(module_[name]); }
  const LocalNames& NamesOf(FuncId id) {
    if (!local_names_[id]) local_names_[id].emplace(module_, module_[id]);
    return *local_names_[id];
  }

  void PrintDeclarations() {
    const size_t start = out_.size();
    for (DataId id : module_.data_types()) {
      Put(module_[id].is_unique ? "unique data " : "data ", Name(module_[id].name), " {");
      for (CtorId ctor : module_[id].ctors) {
        Put(module_[ctor].tag == 0 ? " " : ", ", Name(module_[ctor].name));
        if (module_[ctor].fields.empty()) continue;
        Put("(",
            absl::StrJoin(module_[ctor].fields, ", ",
                          [&](std::string* out, const Field& field) {
                            absl::StrAppend(out, field.is_mutable ? "mutable " : "",
                                            field.name.valid() ? Name(field.name) + ": " : "",
                                            module_.TypeName(field.type));
                          }),
            ")");
      }
      Put(" }\n");
    }
    for (OpaqueId id : module_.opaques()) {
      const NameId destructor = module_[id].destructor;
      Put("opaque ", Name(module_[id].name),
          destructor.valid() ? " destructor " + Quote(module_[destructor]) : "", "\n");
    }
    Uniquifier uniquifier;
    for (GlobalId id : module_.globals()) {
      const Global& global = module_[id];
      global_names_[id] = SpellName(uniquifier(module_[global.name]));
      Put(global.lazy ? "lazy " : "", "global ", global_names_[id], ": ",
          module_.TypeName(global.type), " from @", function_names_[global.initializer], "\n");
    }
    if (out_.size() != start) out_.insert(start, "\n");
  }

  void PrintParams(BlockId block) {
    const char* separator = "";
    for (ValueId param : (*fn_)[block].params) {
      const Value& value = (*fn_)[param];
      const Convention& how = value.convention;
      Put(std::exchange(separator, ", "), (*names_)[param], ": ");
      if (how.observed) Put("observed ");
      if (how.borrowed) {
        Put(how.unique     ? "destination"
            : how.scoped   ? "scoped"
            : how.retained ? "retained"
                           : "borrowed",
            value.owner.valid() ? absl::StrCat("(", (*names_)[value.owner], ") ") : " ");
      } else if (how.unique || how.updated) {
        Put(how.unique ? "unique " : "updated ");
      } else if (fn_->is_foreign() && module_.IsReference(value.type)) {
        Put("owned ");
      }
      Put(module_.TypeName(value.type));
    }
  }

  void PrintResults() {
    if (fn_->results.empty()) return;
    const std::string list =
        absl::StrJoin(fn_->results, ", ", [&](std::string* out, const Result& result) {
          if (result.unique) *out += "unique ";
          if (result.borrowed_from >= 0)
            absl::StrAppend(out, "borrowed(", (*names_)[fn_->params()[result.borrowed_from]], ") ");
          *out += module_.TypeName(result.type);
        });
    Put(" -> ", fn_->results.size() == 1 ? list : absl::StrCat("(", list, ")"));
  }

  void PrintFunction(FuncId id) {
    fn_ = &module_[id];
    names_ = &NamesOf(id);
    Put("\n", fn_->is_foreign() ? "extern " : fn_->linkage == Linkage::kExported ? "export " : "");
    if (fn_->inlining != Inlining::kAuto)
      Put(fn_->inlining == Inlining::kAlways ? "inline " : "noinline ");
    for (const auto& [word, member] : kFunctionWords) {
      if (fn_->*member) Put(word, " ");
    }
    Put("fn ", function_names_[id], "(");
    PrintParams(Function::kEntry);
    Put(")");
    PrintResults();
    if (fn_->is_foreign()) {
      Put(" = ", Quote(module_[fn_->c_name]));
      if (fn_->vacated_by.valid()) Put(" vacated_by ", Quote(module_[fn_->vacated_by]));
      if (fn_->scheme.valid()) Put(" scheme ", Quote(module_[fn_->scheme]));
      return Put("\n");
    }
    if (fn_->parent.valid()) Put(" in @", function_names_[fn_->parent]);
    Put(" {\n");
    for (BlockId block : names_->order()) {
      Put((*names_)[block]);
      if (block != Function::kEntry && !(*fn_)[block].params.empty()) {
        Put("(");
        PrintParams(block);
        Put(")");
      }
      Put(":\n");
      for (InstId inst : (*fn_)[block].insts) PrintInst((*fn_)[inst]);
    }
    Put("}\n");
  }

  std::string ImmediateText(const Inst& inst) {
    switch (Info(inst.op).immediate) {
      case Immediate::kNone:
        return "";
      case Immediate::kBits:
        return Literal(fn_->TypeOf(inst.result()), inst.bits);
      case Immediate::kNumber:
        return absl::StrCat(inst.bits);
      case Immediate::kText:
        return Quote(module_[inst.text()]);
      case Immediate::kFunction:
        return "@" + function_names_[inst.function()];
      case Immediate::kGlobal:
        return "@" + global_names_[inst.global()];
      case Immediate::kConstructor:
        return Name(module_[inst.ctor()].name);
      case Immediate::kField:
        return absl::StrCat(Name(module_[inst.ctor()].name), ".", inst.bits);
      case Immediate::kOuter:
        return absl::StrCat("@", function_names_[inst.function()], " ",
                            NamesOf(inst.function())[ValueId(inst.bits)]);
      case Immediate::kFieldSet:
        break;
    }
    std::vector<int> fields;
    for (uint64_t mask = inst.bits; mask != 0; mask &= mask - 1)
      fields.push_back(std::countr_zero(mask));
    return absl::StrCat(Name(module_[inst.ctor()].name), "(", absl::StrJoin(fields, ", "), ")");
  }

  std::string Values(const ValueList& values) const {
    return absl::StrJoin(values, ", ",
                         [&](std::string* out, ValueId value) { *out += (*names_)[value]; });
  }

  void PrintInst(const Inst& inst) {
    Put("  ");
    for (ValueId result : inst.results) {
      Put((*names_)[result], ": ", module_.TypeName(fn_->TypeOf(result)),
          result == inst.results.back() ? " = " : ", ");
    }
    Put(Info(inst.op).name);
    for (size_t bit = 0; bit < kFlagNames.size(); ++bit) {
      if (inst.has(1 << bit)) Put("[", kFlagNames[bit], "]");
    }
    if (Info(inst.op).immediate != Immediate::kNone) Put(" ", ImmediateText(inst));
    if (!inst.operands.empty()) Put(" ", Values(inst.operands));
    for (const Edge& edge : inst.edges) {
      Put(inst.op == Opcode::kJump ? " " : ", ");
      if (inst.op == Opcode::kMatch) {
        Put(edge.key == Edge::kElse ? "else" : Name(module_[CtorId(edge.key)].name), ": ");
      } else if (inst.op == Opcode::kSwitch) {
        const bool is_signed = IsSigned(fn_->TypeOf(inst.operands[0]));
        Put(&edge == &inst.edges.back() ? "else"
                                        : Literal(is_signed ? kI64Type : kU64Type, edge.key),
            ": ");
      }
      Put((*names_)[edge.target]);
      if (!edge.args.empty()) Put("(", Values(edge.args), ")");
    }
    Put("\n");
  }

  const Module& module_;
  const IdMap<FuncId, std::string> function_names_;
  IdMap<FuncId, std::optional<LocalNames>> local_names_;
  IdMap<GlobalId, std::string> global_names_;
  const Function* fn_ = nullptr;
  const LocalNames* names_ = nullptr;
  std::string out_;
};

}  // namespace

LocalNames::LocalNames(const Module& module, const Function& function)
    : blocks_(function.num_blocks(), "^?"), values_(function.num_values(), "%?") {
  const DepthFirstSearch search(SuccessorGraph(function), 0);
  for (size_t i = search.postorder.size(); i-- > 0;) order_.emplace_back(search.postorder[i]);
  for (BlockId block : function.blocks()) {
    if (search.number[block.index] == kNoNode && !function[block].insts.empty())
      order_.push_back(block);
  }
  LocalNamer name_block(module, '^'), name_value(module, '%');
  for (BlockId block : order_) {
    blocks_[block] = name_block(function[block].name);
    for (ValueId param : function[block].params) values_[param] = name_value(function[param].name);
    for (InstId inst : function[block].insts) {
      for (ValueId result : function[inst].results)
        values_[result] = name_value(function[result].name);
    }
  }
}

IdMap<FuncId, std::string> FunctionNames(const Module& module) {
  IdMap<FuncId, std::string> names(module.num_functions());
  Uniquifier uniquifier;
  // These names mean something outside the module, so they choose first.
  const std::string main = uniquifier("main");
  if (module.main.valid()) names[module.main] = main;
  for (const bool exported : {true, false}) {
    for (FuncId id : module.functions()) {
      if (id == module.main || (module[id].linkage == Linkage::kExported) != exported) continue;
      names[id] = SpellName(uniquifier(module[module[id].name]));
    }
  }
  return names;
}

void PrintFunctions(const Module& module, absl::FunctionRef<bool(FuncId)> wanted,
                    absl::FunctionRef<void(FuncId, const std::string&, const std::string&)> visit) {
  Printer(module).RunOnFunctions(wanted, visit);
}

std::string Print(const Module& module) { return Printer(module).Run(); }

}  // namespace reclaim

#include <algorithm>

#include "absl/strings/str_join.h"
#include "reclaim/backends/c/function_emitter.h"
#include "reclaim/ir/typing.h"
#include "reclaim/ir/views.h"

namespace reclaim::c {

using absl::StrCat;

// As many as travel in registers.
constexpr size_t kMostFields = 6;

std::string FunctionEmitter::Retain(TypeId type, const std::string& value) {
  if (!is_compact_) return model_.Retain(type, value);
  return StrCat(unit_.Apart("void", unit_.Params({type}), model_.Retain(type, "a0")), "(", value,
                ");");
}

std::string FunctionEmitter::Release(TypeId type, const std::string& value) {
  if (!is_compact_) return model_.Release(type, value);
  return StrCat(unit_.Apart("void", unit_.Params({type}), model_.Release(type, "a0")), "(", value,
                ");");
}

// Without `specialize-drops`, most arms of a `match` begin so. One call compiles sooner than two.
std::string FunctionEmitter::RetainThenRelease(ValueId kept, ValueId dropped) {
  const TypeId first = fn_.TypeOf(kept), second = fn_.TypeOf(dropped);
  return StrCat(unit_.Apart("void", unit_.Params({first, second}),
                            StrCat(model_.Retain(first, "a0"), " ", model_.Release(second, "a1"))),
                "(", Name(kept), ", ", Name(dropped), ");");
}

// Unoptimised, a member of a struct is read by one instruction, and `FieldOf` by two.
std::string FunctionEmitter::MemberOf(const std::string& cell, CtorId ctor, size_t position) {
  const uint32_t offset = unit_.layouts.Of(ctor).offsets[position];
  const std::string type = unit_.Type(module_[ctor].fields[position].type),
                    name = StrCat("at", offset, "_", type);
  if (unit_.IsNew(name))
    unit_.listing.Declare(name, StrCat("struct __attribute__((may_alias)) ", name, " { char gap[",
                                       offset, "]; ", type, " it; };\n"));
  return StrCat("((struct ", name, "*)", cell, ")->it");
}

// Whether its code is long, and the same wherever it stands.
bool FunctionEmitter::IsWorthCalling(const Inst& inst) const {
  using enum Opcode;
  if (inst.op == kCall) return module_[inst.function()].is_foreign() && inst.results.size() < 2;
  // Where code is optimised at all, it gains from seeing the fields.
  if (inst.op == kConstruct)
    return shorthand_ && !inst.has(kOnStack | kReusing) && inst.operands.size() <= kMostFields &&
           !(hole_in_.covers(inst.result()) && hole_in_[inst.result()] != 0);
  if (inst.op == kFree) return module_.Is(fn_.TypeOf(inst.operands[0]), TypeKind::kToken);
  return inst.op == kPrint || inst.op == kToString || inst.op == kBlank || inst.op == kMakeUnique;
}

std::string FunctionEmitter::CompactStatement(const Inst& inst) {
  if (!IsWorthCalling(inst)) {
    return Renamed(Statement(inst), [&](std::string_view name) -> std::string {
      const absl::Span<const ObjectModel::Inline> all = model_.Inlines();
      const auto found = std::ranges::find(all, name, &ObjectModel::Inline::name);
      if (found == all.end()) return "";
      return unit_.Apart(found->result, found->params,
                         StrCat(found->result == "void" ? "" : "return ", name, "(",
                                Unit::Args(std::ranges::count(found->params, ',') + 1), ");"));
    });
  }
  const std::string args = absl::StrJoin(Names(inst.operands), ", "),
                    result = unit_.Results(fn_.TypesOf(inst.results));
  for (size_t i = 0; i < inst.operands.size(); ++i) aliases_[inst.operands[i]] = StrCat("a", i);
  if (!inst.results.empty()) aliases_[inst.result()] = "r";
  is_compact_ = false;
  const std::string code = Statement(inst);
  is_compact_ = true;
  aliases_.clear();
  const std::string call =
      StrCat(unit_.Apart(result, unit_.Params(fn_.TypesOf(inst.operands)),
                         inst.results.empty() ? code : StrCat(result, " r; ", code, " return r;")),
             "(", args, ")");
  return inst.results.empty() ? call + ";" : Set(inst, call);
}

// The writes from the start of `insts` on that put constants at constant places of one array, if
// they are enough for a table. Only constants stand between them.
std::vector<const Inst*> FunctionEmitter::FindRows(absl::Span<const InstId> insts) const {
  const Inst& first = fn_[insts[0]];
  std::vector<const Inst*> rows;
  for (InstId id : insts) {
    const Inst& inst = fn_[id];
    if (!rows.empty() && inst.results.size() == 1 && IsConstant(fn_, inst.result())) continue;
    if (inst.op != Opcode::kWrite || inst.operands[0] != first.operands[0] ||
        inst.flags != first.flags || (!inst.has(kInBounds) && inst.location != first.location) ||
        !std::all_of(inst.operands.begin() + 1, inst.operands.end(),
                     [&](ValueId operand) { return IsConstant(fn_, operand); }))
      break;
    rows.push_back(&inst);
  }
  if (rows.size() < unit_.limits.table) rows.clear();
  return rows;
}

std::string FunctionEmitter::DefineColumn(size_t column, const std::string& type,
                                          absl::Span<const std::string> values) {
  std::string name = StrCat("table", num_tables_, "_", column, "_", unit_.Name(id_));
  unit_.DefineVariable("const " + type, name, StrCat("[", values.size(), "]"),
                       StrCat("{\n  ", absl::StrJoin(values, ",\n  "), "}"));
  return name;
}

// One loop makes all the writes. An index that counts up needs no column.
std::string FunctionEmitter::Table(absl::Span<const Inst* const> rows) {
  const Inst& first = *rows[0];
  const auto index = [&](size_t row, size_t column) {
    return AsConst(*fn_.DefinedBy(rows[row]->operands[column], Opcode::kConst)).bits;
  };
  std::vector<std::string> operands = {Operand(first, 0)};
  for (size_t column = 1; column < first.operands.size(); ++column) {
    bool counts = column + 1 < first.operands.size();
    for (size_t row = 1; counts && row < rows.size(); ++row)
      counts = index(row, column) == index(0, column) + row;
    if (counts) {
      operands.push_back(StrCat("(int64_t)(row + ", Operand(first, column), ")"));
      continue;
    }
    std::vector<std::string> values;
    for (const Inst* row : rows) values.push_back(Initializer(row->operands[column]));
    operands.push_back(DefineColumn(column, CType(first.operands[column]), values) + "[row]");
  }
  ++num_tables_;
  return StrCat("for (uint64_t row = 0; row < ", rows.size(), "; ++row) { ",
                Element(first, operands), " }");
}

}  // namespace reclaim::c

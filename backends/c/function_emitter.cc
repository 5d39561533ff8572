#include "reclaim/backends/c/function_emitter.h"

#include "absl/strings/str_join.h"
#include "reclaim/ir/edit.h"
#include "reclaim/ir/typing.h"
#include "reclaim/ir/views.h"
namespace reclaim::c {

using absl::StrAppend;
using absl::StrCat;

FunctionEmitter::FunctionEmitter(Unit& unit, ObjectModel& model, FuncId id)
    : unit_(unit),
      model_(model),
      module_(unit.module),
      id_(id),
      fn_(module_[id]),
      pieces_(unit.pieces[id]),
      is_used_(fn_.num_values()),
      loop_of_(fn_.num_blocks()) {
  fn_.ForEachInst([&](const Inst& inst) {
    ForEachUse(inst, [&](ValueId use) { is_used_[use] = true; });
    if (inst.op == Opcode::kExtend && fn_.BlockOf(inst.operands[1]) == inst.block)
      hole_in_.Grow(inst.operands[1]) = AsField(inst).position + 1;
  });
  for (const ParallelLoop& loop : unit_.parallel_loops[id_]) {
    for (BlockId block : loop.blocks) loop_of_[block] = &loop;
  }
  for (size_t piece = 0; pieces_.size() > 1 && piece < pieces_.size(); ++piece) {
    for (const Stretch& stretch : pieces_[piece].stretches)
      piece_at_[{stretch.block, stretch.from}] = piece;
  }
  if (unit.WantsShort(id)) {
    shorthand_.emplace(module_, fn_);
    layout_.emplace(fn_, id, pieces_.size() == 1 && unit.TailsOf(id) != Unit::Tails::kMerged);
  }
  if (!module_.target.fixed_layouts || !unit.optimizes()) return;
  numbers_ = SmallNumbers(module_, fn_, unit.frequencies.Repeats(id));
  // A fast copy shares the labels and the variables of its region, which must be in one piece.
  for (const auto& [place, piece] : piece_at_) {
    const BlockId region = numbers_.RegionOf(place.first);
    if (region.valid() && piece_at_.at({region, 0}) != piece) numbers_ = SmallNumbers();
  }
}

std::string FunctionEmitter::Variable(const Unit& unit, FuncId id, ValueId value) {
  return unit.TailsOf(id) == Unit::Tails::kMerged
             ? StrCat("v", unit.MemberNumber(id), "_", value.index)
             : StrCat("v", value.index);
}

bool FunctionEmitter::HasVariable(ValueId value) const {
  if (shorthand_ &&
      (shorthand_->Original(value) != value || shorthand_->ExpressionOf(value) != nullptr))
    return false;
  return !IsConstant(fn_, value) &&
         (is_used_[value] || fn_.DefinedBy(value, Opcode::kField) == nullptr);
}

std::string FunctionEmitter::Name(ValueId value) {
  if (const auto alias = aliases_.find(value); alias != aliases_.end()) return alias->second;
  if (shorthand_) {
    value = shorthand_->Original(value);
    if (const std::string* expression = shorthand_->ExpressionOf(value)) return *expression;
  }
  return IsConstant(fn_, value) ? StrCat("((", CType(value), ")", ConstantValue(value), ")")
                                : Variable(unit_, id_, value);
}

std::string FunctionEmitter::Declarations(absl::Span<const ValueId> values) {
  std::string declarations;
  for (ValueId value : values) {
    // The runtime gives a second result through its address.
    const InstId maker = fn_[value].inst;
    const bool is_register = shorthand_ && (!maker.valid() || fn_[maker].results.size() == 1);
    if (HasVariable(value))
      StrAppend(&declarations, is_register ? "  register " : "  ", CType(value), " ", Name(value),
                ";\n");
  }
  return declarations;
}

std::string FunctionEmitter::Params(Unit& unit, FuncId id) {
  const Function& fn = unit.module[id];
  const char* qualifier = unit.WantsShort(id) ? "register " : "";
  return absl::StrJoin(fn.params(), ", ", [&](std::string* out, ValueId param) {
    StrAppend(out, qualifier, unit.Type(fn.TypeOf(param)), " ", Variable(unit, id, param));
  });
}

std::vector<std::string> FunctionEmitter::Names(absl::Span<const ValueId> values) {
  std::vector<std::string> names;
  for (ValueId value : values) names.push_back(Name(value));
  return names;
}

std::string FunctionEmitter::Storage(const Inst& inst, size_t bytes) {
  return storage_.emplace_back(Name(inst.result()) + "_storage", (bytes + 7) / 8).first;
}

void FunctionEmitter::Emit(std::string& variables, std::string& statements) {
  if (pieces_.size() > 1) return EmitInPieces(variables, statements);
  statements += PieceBody();
  for (const Stretch& stretch : pieces_[0].stretches) {
    if (stretch.block != Function::kEntry) variables += Declarations(fn_[stretch.block].params);
    for (InstId id : fn_[stretch.block].insts) variables += Declarations(fn_[id].results);
  }
  for (const auto& [name, words] : storage_)
    StrAppend(&variables, "  uint64_t ", name, "[", words, "];\n");
  if (!unit_.sites.empty())
    StrAppend(&variables, "  const uint32_t ", CallerSite(), " = rc_site;\n");
  if (has_hole_) StrAppend(&variables, "  rc_obj ", HoleRoot(), ";\n");
}

std::string FunctionEmitter::PieceBody() {
  std::string statements, fast_copies;
  if (layout_) layout_->Start(pieces_[piece_].stretches);
  for (const Stretch& stretch : pieces_[piece_].stretches)
    EmitStretch(stretch, statements, fast_copies);
  return statements + fast_copies;
}

void FunctionEmitter::EmitStretch(const Stretch& stretch, std::string& statements,
                                  std::string& fast_copies) {
  const BlockId block = stretch.block;
  const std::string label = LabelOf({block, stretch.from});
  is_compact_ = stretch.is_compact;
  statements += layout_ ? layout_->Next(label) : label + ":\n";
  repeated_ = loop_of_[block] != nullptr ? loop_of_[block]->blocks[0] : BlockId();
  if (repeated_ == block) StrAppend(&statements, "  ", Fork(*loop_of_[block]), "\nr", label, ":\n");
  const BlockId region =
      pieces_[piece_].effort == Effort::kFull ? numbers_.RegionOf(block) : BlockId();
  if (region == block) {
    const std::string tests = TestsOf(numbers_.Given(region));
    StrAppend(&statements, "  if (RC_LIKELY(!(", tests.empty() ? "0" : tests, "))) goto f", label,
              ";\n");
  }
  std::vector<std::string> plain;
  const auto insts = absl::MakeConstSpan(fn_[block].insts).first(stretch.to);
  // The last write that a table has made.
  const Inst* tabled = nullptr;
  for (size_t i = stretch.from; i < stretch.to; ++i) {
    const Inst& inst = fn_[insts[i]];
    std::string statement;
    if (shorthand_ && shorthand_->IsIdle(inst)) continue;
    if (shorthand_ && inst.op == Opcode::kRetain && i + 1 < stretch.to &&
        fn_[insts[i + 1]].op == Opcode::kRelease) {
      statement = RetainThenRelease(inst.operands[0], fn_[insts[++i]].operands[0]);
    } else if (shorthand_ && inst.op == Opcode::kRetain) {
      statement = Retain(fn_.TypeOf(inst.result()), Operand(inst, 0));
    } else if (inst.results.size() == 1 && !HasVariable(inst.result())) {
      DefineConstant(inst);
    } else if (tabled != nullptr) {
      if (&inst == tabled) tabled = nullptr;
    } else if (const auto rows = FindRows(insts.subspan(i)); !rows.empty()) {
      statement = Table(rows);
      tabled = rows.back();
    } else {
      statement = Charge(inst) + (is_compact_ ? CompactStatement(inst) : Statement(inst));
      if (shorthand_ && inst.results.size() == 1 && i + 1 < stretch.to &&
          shorthand_->Absorb(inst, insts[i + 1], Name(inst.result()), CType(inst.result()),
                             statement))
        continue;
    }
    if (!statement.empty())
      StrAppend(&statements, "  ", unit_.Placed(inst.location, statement), "\n");
    if (!region.valid()) continue;
    plain.push_back(statement);
    if (!TestsOf(inst.results).empty()) StrAppend(&statements, Resumption(insts[i]), ":\n");
  }
  if (const Place next = {block, stretch.to}; stretch.to < fn_[block].insts.size())
    StrAppend(&statements, "  ", Leave(next), "\n");
  if (region.valid()) EmitFastCopy(block, plain, fast_copies);
}

// Whether one of the numbers among `values` is no immediate. Empty if none can be such.
std::string FunctionEmitter::TestsOf(absl::Span<const ValueId> values) {
  std::vector<std::string> tests;
  for (ValueId value : values) {
    const Inst* box = fn_.DefinedBy(value, Opcode::kBox);
    if (numbers_.IsNumber(value) && (IsConstant(fn_, value) || HasVariable(value)) &&
        (box == nullptr || fn_.TypeOf(box->operands[0]) != kU32Type))
      tests.push_back(StrCat("RC_IS_CELL(", Name(value), ")"));
  }
  return absl::StrJoin(tests, " || ");
}

// Telling the C compiler what is an immediate removes the tests inside inline functions.
void FunctionEmitter::EmitFastCopy(BlockId block, absl::Span<const std::string> plain,
                                   std::string& statements) {
  fast_region_ = numbers_.RegionOf(block);
  StrAppend(&statements, "f", Label(unit_, id_, block), ":\n");
  for (size_t i = 0; i < plain.size(); ++i) {
    const InstId id = fn_[block].insts[i];
    const Inst& inst = fn_[id];
    if ((inst.op == Opcode::kRetain || inst.op == Opcode::kRelease) &&
        numbers_.IsNumber(inst.operands[0])) {
      if (inst.op == Opcode::kRetain)
        StrAppend(&statements, "  ", Set(inst, Operand(inst, 0)), "\n");
      continue;
    }
    const std::string given = IsCall(inst.op) && module_[inst.function()].is_foreign()
                                  ? TestsOf(inst.operands)
                                  : "",
                      made = TestsOf(inst.results);
    if (!given.empty()) StrAppend(&statements, "  if (", given, ") __builtin_unreachable();\n");
    StrAppend(&statements, "  ",
              unit_.Placed(inst.location, inst.edges.empty() ? plain[i] : Statement(inst)), "\n");
    if (!made.empty())
      StrAppend(&statements, "  if (RC_UNLIKELY(", made, ")) goto ", Resumption(id), ";\n");
  }
  fast_region_ = {};
}

// Tells the profile who is responsible for what `inst` allocates or copies.
std::string FunctionEmitter::Charge(const Inst& inst) {
  using enum Opcode;
  constexpr Opcode kCostly[] = {
      kConcat,    kSubstring, kToString, kAlloc,       kConstruct,  kBox,      kGlobal,  kClosure,
      kCall,      kApply,     kTake,     kBlank,       kMakeUnique, kBlit,     kFit,     kTailCall,
      kTailApply, kResize,    kAppend,   kFormatFixed, kFromBytes,  kReadLine, kReadFile};
  if (unit_.sites.empty() || std::ranges::count(kCostly, inst.op) == 0) return "";
  return module_.sources.IsUsers(inst.location) ? StrCat("rc_site = ", unit_.SiteOf(inst), "; ")
                                                : StrCat("rc_site = ", CallerSite(), "; ");
}

std::string FunctionEmitter::Statement(const Inst& inst) {
  using enum Opcode;
  switch (inst.op) {
    case kCall:
    case kApply:
    case kTailCall:
    case kTailApply:
      return Call(inst);
    case kJump:
      return Goto(id_, inst.edges[0].target, inst.edges[0].args);
    case kBranch:
      return Choice(Operand(inst, 0), inst.edges[0], inst.edges[1]);
    case kSwitch:
    case kMatch:
      return Cases(inst);
    case kReturn:
      return Return(inst);
    case kTrap:
      return Trap(inst, module_[inst.text()]);
    case kUnreachable:
      return module_.target.checked ? Trap(inst, "reached code that was declared unreachable")
                                    : "__builtin_unreachable();";
    default:
      break;
  }
  switch (Info(inst.op).family) {
    case Family::kScalar:
      return Scalar(inst);
    case Family::kText:
      return Text(inst);
    case Family::kMemory:
      return Memory(inst);
    case Family::kPrelude:
      return Prelude(inst);
    case Family::kArray:
      return Array(inst);
    default:
      return Object(inst);
  }
}

std::string FunctionEmitter::Goto(FuncId function, BlockId target, absl::Span<const ValueId> args) {
  const ValueList& params = module_[function][target].params;
  std::string reads, writes;
  for (size_t i = 0; i < args.size(); ++i) {
    // All are read before any is written, since they may be each other.
    if (function == id_ && args[i] == params[i]) continue;
    const bool is_param =
        function == id_ && (fn_[args[i]].block == target ||
                            (shorthand_ && !HasVariable(args[i]) && !IsConstant(fn_, args[i])));
    if (is_param) StrAppend(&reads, CType(args[i]), " t", i, " = ", Name(args[i]), "; ");
    StrAppend(&writes, Variable(unit_, function, params[i]), " = ",
              is_param ? StrCat("t", i) : Name(args[i]), "; ");
  }
  const bool stays_fast = fast_region_.valid() && numbers_.RegionOf(target) == fast_region_;
  const bool repeats = function == id_ && target == repeated_;
  const size_t piece = pieces_.size() > 1 ? piece_at_.at({target, 0}) : 0;
  const std::string jump = piece != piece_
                               ? Leave({target, 0})
                               : StrCat("goto ", stays_fast ? "f" : "", repeats ? "r" : "",
                                        Label(unit_, function, target), ";");
  return writes.empty() ? jump : StrCat("{ ", reads, writes, jump, " }");
}

std::string FunctionEmitter::Choice(const std::string& condition, const Edge& yes, const Edge& no) {
  const auto go = [&](const Edge& edge) { return Goto(id_, edge.target, edge.args); };
  return layout_ ? layout_->Choice(condition, yes, no, go)
                 : StrCat("if (", condition, ") ", go(yes), " else ", go(no));
}

std::string FunctionEmitter::Cases(const Inst& inst) {
  const TypeId type = fn_.TypeOf(inst.operands[0]);
  const std::string last = Goto(id_, inst.edges.back().target, inst.edges.back().args);
  if (inst.edges.size() == 1) return last;
  const bool is_match = inst.op == Opcode::kMatch;
  if (type == kAnyType && inst.edges.back().key == Edge::kElse) {
    // The value may be of any other type.
    std::string tests;
    for (size_t i = 0; i + 1 < inst.edges.size(); ++i) {
      StrAppend(&tests, "if (",
                model_.HasConstructorValue(CtorId(inst.edges[i].key), Operand(inst, 0)), ") ",
                Goto(id_, inst.edges[i].target, inst.edges[i].args), "\n  ");
    }
    return tests + last;
  }
  const std::string tested =
      is_match ? model_.TagValue(type, CtorId(inst.edges[0].key), Operand(inst, 0))
               : Operand(inst, 0);
  if (const std::string search = SearchCases(inst, tested); !search.empty()) return search + last;
  std::string code = StrCat("switch (", tested, ") {\n");
  for (size_t i = 0; i + 1 < inst.edges.size(); ++i) {
    const Edge& edge = inst.edges[i];
    const std::string key =
        is_match ? StrCat(model_.TagOf(module_, CtorId(edge.key))) : unit_.Scalar(type, edge.key);
    if (is_compact_ && inst.edges.size() == 2)
      return Choice(StrCat("(", tested, ") == ", key), edge, inst.edges[1]);
    StrAppend(&code, "    case ", key, ": ", Goto(id_, edge.target, edge.args), "\n");
  }
  return StrCat(code, "    default: ", last, "\n  }");
}

std::string FunctionEmitter::Return(const Inst& inst) {
  const std::string values = absl::StrJoin(Names(inst.operands), ", ");
  if (inst.operands.size() < 2) return StrCat("return ", values, ";");
  return StrCat("return (", unit_.Results(fn_.ResultTypes()), "){", values, "};");
}

std::string FunctionEmitter::Call(const Inst& inst) {
  const bool is_direct = IsCall(inst.op);
  const TypeId closure = is_direct ? TypeId() : fn_.TypeOf(inst.operands[0]);
  const TypeList results = IsTail(inst.op) ? fn_.ResultTypes() : fn_.TypesOf(inst.results);
  const bool bounces = is_direct ? unit_.TailsOf(inst.function()) == Unit::Tails::kBounces
                                 : unit_.ApplyBounces(closure);
  const auto call_with = [&](const std::vector<std::string>& args) {
    return is_direct ? StrCat(unit_.Name(inst.function()), "(", absl::StrJoin(args, ", "), ")")
                     : model_.AppliedValue(closure, args);
  };
  std::vector<std::string> args = Names(inst.operands);
  // A foreign function takes every pointer in the form that has a block.
  for (size_t i = 0; i < args.size(); ++i) {
    if (CType(inst.operands[i]) == "uintptr_t" && is_direct &&
        module_[inst.function()].is_foreign())
      args[i] = StrCat("(rc_ptr){0, ", args[i], "}");
  }
  const std::string retain = inst.has(kBorrowing) ? Retain(closure, args[0]) + " " : "";
  if (!IsTail(inst.op)) {
    if (results.size() < 2)
      return retain + unit_.Settled(call_with(args), results, bounces,
                                    results.empty() ? "" : Name(inst.result()));
    std::string code = StrCat(retain, "{ ", unit_.Results(results), " r; ",
                              unit_.Settled(call_with(args), results, bounces, "r"));
    for (size_t i = 0; i < results.size(); ++i)
      StrAppend(&code, " ", Name(inst.results[i]), " = r.m", i, ";");
    return code + " }";
  }
  if (!unit_.tails.IsOnCycle(id_, inst))
    return retain + unit_.Forward(call_with(args), results, bounces);
  if (is_direct && (inst.function() == id_ || !bounces))
    return Goto(inst.function(), Function::kEntry, inst.operands);
  std::vector<std::string> stored;
  while (stored.size() < args.size()) stored.push_back(StrCat("a", stored.size()));
  const std::string key = is_direct ? unit_.Name(inst.function())
                                    : StrCat("t", unit_.names.Of(closure), "_", args.size());
  const std::string bounce =
      unit_.Bounce(key, fn_.TypesOf(inst.operands), results, call_with(stored), args);
  if (!is_direct) return retain + bounce;
  args.emplace_back("hops - 1");
  const std::string hop =
      StrCat("hop_", unit_.Name(inst.function()), "(", absl::StrJoin(args, ", "), ")");
  return StrCat("if (RC_LIKELY(hops > 0)) { ", unit_.Forward(hop, results, /*settles=*/false),
                " } ", bounce);
}

}  // namespace reclaim::c

#include "reclaim/analysis/ownership_check.h"

#include <cstdint>
#include <optional>
#include <utility>

#include "absl/strings/str_cat.h"
#include "reclaim/analysis/check/borrowed_reads.h"
#include "reclaim/analysis/check/second_references.h"
#include "reclaim/ir/ownership.h"
#include "reclaim/ir/parallel.h"

namespace reclaim {
namespace {

using Fingerprint = std::pair<uint64_t, uint64_t>;

uint64_t Scramble(uint64_t x) {
  x = (x ^ (x >> 30)) * 0xBF58476D1CE4E5B9;
  x = (x ^ (x >> 27)) * 0x94D049BB133111EB;
  return x ^ (x >> 31);
}

class Checker {
 public:
  Checker(const Module& module, const Function& function)
      : module_(module),
        fn_(function),
        shared_(module, function),
        facts_(function.num_values()),
        on_entry_(function.num_blocks()) {}

  std::optional<Diagnostic> Run() && {
    Walk();
    if (!disagreement_) return fault_;
    // Only sums were kept. Walk again, to see what the first way into that block held.
    Checker again(module_, fn_);
    again.stop_at_ = disagreement_->first;
    again.Walk();
    for (ValueId value : fn_.values()) {
      if (facts_[value].held == again.facts_[value].held) continue;
      const Location consumed = (facts_[value].held ? again : *this).facts_[value].consumed_at;
      Fail(disagreement_->second, value, "is still owned on some paths to here, and not on others",
           consumed);
      break;
    }
    return fault_;
  }

 private:
  enum class Kind : uint8_t { kPlain, kOwned, kBorrowed };

  struct Facts {
    Kind kind = Kind::kPlain;
    bool held = false;
    // Nothing but this value, its owner and views of them refers to the object.
    bool unique = false;
    // Of a borrowed value: an owned value, a borrowed parameter of the function, or neither.
    ValueId root;
    // A borrowed value that no parameter is known to cover, and that is no constant either.
    bool from_caller = false;
    Location consumed_at;
  };

  struct Visit {
    BlockId block;
    size_t next_edge;
    size_t log_size;
  };

  bool IsChecked(ValueId value) const {
    const TypeId type = fn_.TypeOf(value);
    return module_.stage == Stage::kExplicit ? module_.IsReference(type) : module_[type].is_static;
  }
  bool stopped() const { return fault_ || disagreement_ || reached_stop_; }

  void Fail(Location location, ValueId value, std::string_view complaint, Location consumed = {}) {
    if (fault_) return;
    fault_ = {location, absl::StrCat(module_.Describe(fn_, value), " ", complaint)};
    if (consumed.known()) fault_->notes.push_back({consumed, "consumed here"});
    if (fn_.LocationOf(value) != location)
      fault_->notes.push_back({fn_.LocationOf(value), "made here"});
  }

  void Toggle(ValueId value) {
    const bool held = facts_[value].held = !facts_[value].held;
    num_held_ += held ? 1 : -1;
    if (module_.Is(fn_.TypeOf(value), TypeKind::kHole)) num_holes_ += held ? 1 : -1;
    sum_.first ^= Scramble(2 * uint64_t{value.index} + 1);
    sum_.second ^= Scramble(2 * uint64_t{value.index} + 2);
  }

  void Own(ValueId value, Location location, bool unique) {
    if (facts_[value].held)
      return Fail(location, value, "leaks: it is made again while it is still owned");
    facts_[value] = {.kind = Kind::kOwned, .unique = unique && shared_.Of(value) == nullptr};
    if (IsStackObject(fn_, value)) RequireUnshared(value);
    Toggle(log_.emplace_back(value));
    if (num_holes_ > 1) Fail(location, value, "is a second unfinished value");
  }

  ValueId RootOf(ValueId value) const {
    return facts_[value].kind == Kind::kOwned ? value : facts_[value].root;
  }
  bool IsInFrame(ValueId value) const {
    return RootOf(value).valid() && facts_[RootOf(value)].kind == Kind::kOwned;
  }
  bool IsConstant(ValueId value) const {
    return !RootOf(value).valid() && !facts_[value].from_caller;
  }

  void RequireUnshared(ValueId value) {
    if (const Inst* sharer = shared_.Of(value))
      Fail(sharer->location, value,
           "may be on the stack or be written to, and gets another reference here");
  }

  void RequireUnique(ValueId value, Location location) {
    if (IsChecked(value) && !facts_[value].unique && !module_.IsUniqueData(fn_.TypeOf(value)))
      Fail(location, value, "must be unique here, but may be shared");
  }

  void Borrow(ValueId value, ValueId owner) {
    const bool is_view = module_.Is(fn_.TypeOf(owner), TypeKind::kArray);
    facts_[value] = {.kind = Kind::kBorrowed,
                     .unique = is_view && facts_[owner].unique,
                     .root = RootOf(owner),
                     .from_caller = facts_[owner].from_caller};
  }

  void Use(ValueId value, Location location) {
    const ValueId root = RootOf(value);
    if (!IsInFrame(value) || facts_[root].held) return;
    const std::string complaint =
        root == value ? "is used after it was freed or given away"
                      : absl::StrCat("is used after its owner, ", module_.Describe(fn_, root),
                                     ", was freed or given away");
    Fail(location, value, complaint, facts_[root].consumed_at);
  }

  void Consume(ValueId value, Location location, bool frees = false) {
    Facts& facts = facts_[value];
    if (facts.kind == Kind::kPlain) return;
    if (facts.kind == Kind::kBorrowed)
      return Fail(location, value, "is only borrowed, and cannot be freed or given away");
    if (!facts.held)
      return Fail(location, value, "is freed or given away twice", facts.consumed_at);
    if (IsStackObject(fn_, value) && !frees)
      return Fail(location, value, "is on the stack, and can only be freed");
    facts.consumed_at = location;
    Toggle(log_.emplace_back(value));
  }

  bool NeedsUnique(const Inst& inst, size_t position) const {
    if (inst.op == Opcode::kReturn) return fn_.results[position].unique;
    if (inst.op == Opcode::kExtend) return position == 1;
    if (!IsCall(inst.op))
      return position == 0 &&
             (inst.op == Opcode::kWrite || inst.op == Opcode::kBlit || inst.has(kKnownUnique));
    const Function& callee = module_[inst.function()];
    return callee[callee.params()[position]].convention.unique;
  }

  bool GivesUnique(const Inst& inst, size_t position) const {
    if (inst.op == Opcode::kCall) return module_[inst.function()].results[position].unique;
    if (inst.op == Opcode::kFill) return facts_[inst.operands[1]].unique;
    return inst.op == Opcode::kBlank || inst.op == Opcode::kResize ||
           inst.op == Opcode::kMakeUnique ||
           (inst.op == Opcode::kConstruct && !inst.has(kConstant));
  }

  void CheckOperands(const Inst& inst) {
    for (size_t i = 0; i < inst.operands.size(); ++i) {
      if (NeedsUnique(inst, i)) RequireUnique(inst.operands[i], inst.location);
    }
    for (size_t i = 0; i < inst.operands.size(); ++i) {
      if (ConsumesOperand(module_, fn_, inst, i))
        Consume(inst.operands[i], inst.location, inst.op == Opcode::kFree);
    }
    for (size_t i = 0; i < inst.operands.size(); ++i) {
      const ValueId value = inst.operands[i];
      if (facts_[value].kind == Kind::kPlain || ConsumesOperand(module_, fn_, inst, i)) continue;
      Use(value, inst.location);

      if (IsTail(inst.op) && IsInFrame(value))
        Fail(inst.location, value, "is borrowed by a tail call from the frame that it leaves");
      if (inst.op == Opcode::kReturn) CheckLentBack(value, fn_.results[i], inst.location);
    }
    if (!IsTail(inst.op)) return;
    for (size_t i = 0; i < fn_.results.size(); ++i) {
      const int from = IsCall(inst.op) ? module_[inst.function()].results[i].borrowed_from : -1;
      const bool loses_uniqueness =
          fn_.results[i].unique && !(IsCall(inst.op) && module_[inst.function()].results[i].unique);
      if ((from < 0) != (fn_.results[i].borrowed_from < 0) || loses_uniqueness) {
        if (!fault_)
          fault_ = {inst.location, "the callee of this tail call owns its result differently"};
      } else if (from >= 0) {
        CheckLentBack(inst.operands[from], fn_.results[i], inst.location);
      }
    }
  }

  void CheckLentBack(ValueId value, const Result& result, Location location) {
    if (!IsConstant(value) && RootOf(value) != fn_.params()[result.borrowed_from]) {
      Fail(location, value, "is not borrowed from the parameter that the signature names");
    }
  }

  void CheckInst(const Inst& inst) {
    CheckOperands(inst);
    for (size_t i = 0; i < inst.results.size(); ++i) {
      const ValueId result = inst.results[i];
      if (!IsChecked(result)) continue;
      const Provenance from = ProvenanceOf(module_, inst, i);
      if (from.gives == Gives::kOwned) {
        Own(result, inst.location, GivesUnique(inst, i));
      } else if (from.gives == Gives::kPartOfFirst) {
        Borrow(result, from.owner);
      } else if (from.gives == Gives::kImmortal) {
        // It has no cell that anything could be written to.
        facts_[result] = {.unique = inst.op == Opcode::kConstruct && inst.operands.empty()};
      } else if (from.gives == Gives::kShared) {
        facts_[result] = {.kind = Kind::kBorrowed};
      }
    }
    if (num_held_ == 0 || (inst.op != Opcode::kReturn && !IsTail(inst.op))) return;
    for (ValueId value : fn_.values()) {
      if (facts_[value].held)
        return Fail(inst.location, value, "leaks: it is still owned when the function ends here");
    }
  }

  void CheckBorrowedArgument(const Edge& edge, size_t position, Location location) {
    const ValueList& params = fn_[edge.target].params;
    const ValueId argument = edge.args[position], owner = fn_[params[position]].owner;
    if (IsConstant(argument)) return;
    bool covered = !IsInFrame(argument);
    if (owner.valid() && fn_[owner].block == edge.target) {
      covered = !fn_[owner].convention.borrowed && RootOf(argument) == edge.args[position_[owner]];
    } else if (owner.valid()) {
      // What the caller lends outlives anything in the frame.
      covered = (covered && IsInFrame(owner)) ||
                (RootOf(argument).valid() && RootOf(argument) == RootOf(owner)) ||
                (covered && facts_[owner].from_caller);
    }
    if (!covered)
      Fail(location, argument, "is not kept alive by the owner that its parameter names");
  }

  void DefineParams(BlockId block, Location location) {
    for (ValueId param : fn_[block].params) {
      if (IsChecked(param) && !fn_[param].convention.borrowed)
        Own(param, location, fn_[param].convention.unique);
    }
    for (ValueId param : fn_[block].params) {
      const Value& value = fn_[param];
      if (!IsChecked(param) || !value.convention.borrowed) continue;
      if (value.convention.scoped) RequireUnshared(param);
      if (value.owner.valid()) {
        Borrow(param, value.owner);
      } else {
        const bool is_root = block == Function::kEntry;
        facts_[param] = {.kind = Kind::kBorrowed,
                         .unique = value.convention.unique,
                         .root = is_root ? param : ValueId(),
                         .from_caller = !is_root};
      }
    }
  }

  void Follow(const Edge& edge, Location location) {
    const Block& target = fn_[edge.target];
    for (uint32_t i = 0; i < edge.args.size(); ++i) position_.Grow(target.params[i]) = i;
    for (size_t i = 0; i < edge.args.size(); ++i) {
      if (!IsChecked(target.params[i]) || !fn_[target.params[i]].convention.borrowed) continue;
      Use(edge.args[i], location);
      CheckBorrowedArgument(edge, i, location);
      const ValueId owner = fn_[target.params[i]].owner;
      if (owner.valid() && module_.Is(fn_.TypeOf(owner), TypeKind::kArray) && facts_[owner].unique)
        RequireUnique(edge.args[i], location);
    }
    for (size_t i = 0; i < edge.args.size(); ++i) {
      if (fn_[target.params[i]].convention.unique) RequireUnique(edge.args[i], location);
      if (!fn_[target.params[i]].convention.borrowed) Consume(edge.args[i], location);
    }
    if (IsDeadEnd(fn_[target.insts[0]].op) || stopped()) return;
    if (on_entry_[edge.target]) {
      if (*on_entry_[edge.target] != sum_) disagreement_ = {edge.target, location};
      return;
    }
    on_entry_[edge.target] = sum_;
    reached_stop_ = edge.target == stop_at_;
    if (!reached_stop_) Enter(edge.target, location);
  }

  void Enter(BlockId block, Location location) {
    DefineParams(block, location);
    for (InstId id : fn_[block].insts) {
      if (!stopped()) CheckInst(fn_[id]);
    }
    path_.push_back({block, 0, log_.size()});
  }

  void Walk() {
    Enter(Function::kEntry, fn_.location);
    while (!path_.empty() && !stopped()) {
      Visit& visit = path_.back();
      const Inst& terminator = fn_.Terminator(visit.block);
      if (visit.next_edge == terminator.edges.size()) {
        path_.pop_back();
        continue;
      }
      for (; log_.size() > visit.log_size; log_.pop_back()) Toggle(log_.back());
      Follow(terminator.edges[visit.next_edge++], terminator.location);
    }
  }

  const Module& module_;
  const Function& fn_;
  const SecondReferences shared_;
  IdMap<ValueId, Facts> facts_;
  IdMap<ValueId, uint32_t> position_;
  IdMap<BlockId, std::optional<Fingerprint>> on_entry_;
  Fingerprint sum_;
  int64_t num_held_ = 0;
  int64_t num_holes_ = 0;
  // The values that were toggled on the way here, so that the walk can back up.
  std::vector<ValueId> log_;
  std::vector<Visit> path_;
  std::optional<Diagnostic> fault_;
  std::optional<std::pair<BlockId, Location>> disagreement_;
  BlockId stop_at_;
  bool reached_stop_ = false;
};

// Whoever applies a closure knows nothing of its code, and so hands everything over.
std::optional<Diagnostic> CheckClosures(const Module& module, const Function& fn) {
  std::optional<Diagnostic> fault;
  fn.ForEachInst([&](const Inst& inst) {
    if (inst.op != Opcode::kClosure || fault) return;
    const Function& code = module[inst.function()];
    for (ValueId param : code.params()) {
      const Convention& how = code[param].convention;
      if (!module.IsReference(code.TypeOf(param)) || !(how.borrowed || how.unique)) continue;
      fault = {inst.location,
               absl::StrCat("a closure needs code that simply owns its parameters, unlike ",
                            module.Describe(inst.function()))};
    }
  });
  return fault;
}

}  // namespace

std::vector<Diagnostic> FindOwnershipFaults(const Module& module) {
  std::vector<Diagnostic> faults;
  std::vector<std::optional<Diagnostic>> found(module.num_functions());
  const BorrowedReads reads(module);
  ForEachFunction(module, [&](FuncId id) {
    const Function& fn = module[id];
    if (fn.is_foreign()) return;
    std::optional<Diagnostic>& fault = found[id.index] = Checker(module, fn).Run();
    if (!fault && module.stage == Stage::kExplicit) fault = CheckClosures(module, fn);
    if (!fault) fault = reads.Check(id);
  });
  for (std::optional<Diagnostic>& fault : found) {
    if (fault) faults.push_back(*std::move(fault));
  }
  for (Diagnostic& fault : FindSharedUniqueTypes(module)) faults.push_back(std::move(fault));
  return faults;
}

absl::Status CheckOwnership(const Module& module) {
  if (module.stage < Stage::kBuffered)
    return RequireStage(module, "the ownership check", Stage::kBuffered, Stage::kExplicit);
  return module.sources.ToStatus(FindOwnershipFaults(module));
}

}  // namespace reclaim

#include "reclaim/transforms/resolve_closures.h"

#include <map>
#include <set>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "reclaim/analysis/internal/closure_sets.h"
#include "reclaim/base/status.h"
#include "reclaim/ir/builder.h"
#include "reclaim/ir/edit.h"

namespace reclaim {
namespace {

using Member = ClosureSets::Member;

// A runtime with fixed layouts keeps a tag in a byte, and has some for itself.
constexpr size_t kMaxFixedTags = 240;
// A `take` names no more fields than this.
constexpr size_t kMaxCaptures = 64;
// Ours has 16 bits for the shapes of all cells, which closures share and constructors with fields
// do not.
constexpr size_t kMaxShapes = 30'000;
// More are matched in one function for the set, so that code stays linear.
constexpr size_t kMaxArmsInPlace = 4;

// Closures that get one data type: all of a function type, or those of type `any` in one set.
using Family = std::pair<TypeId, uint32_t>;
Family FamilyOf(TypeId type, uint32_t set) { return {type, type == kAnyType ? set : kNoNode}; }

class Resolver {
 public:
  Resolver(Module& module, Remarks* remarks) : module_(module), remarks_(remarks), sets_(module) {}

  ResolveClosuresStats Run() && {
    ChooseFamilies();
    if (families_.empty()) return stats_;
    for (auto& [family, ctors] : families_) Declare(family, ctors);
    for (FuncId id : module_.functions()) Rewrite(id);
    while (!unwritten_.empty()) {
      const auto [id, set] = unwritten_.back();
      unwritten_.pop_back();
      Builder build(module_, module_[id]);
      Dispatch(build, set, ValueList(module_[id].params()), BlockId());
    }
    return stats_;
  }

 private:
  struct Constructors {
    std::map<Member, CtorId> of;
    CtorId placeholder;
  };

  void ChooseFamilies() {
    for (const auto& [set, members] : sets_.members()) {
      for (const Member& member : members) {
        families_[FamilyOf(member.type, set)].of[member];
        arms_[{member.type, set}].push_back(member);
      }
    }
    for (FuncId id : module_.functions()) {
      const Function& fn = module_[id];
      for (ValueId value : fn.values()) {
        if (module_.Is(fn.TypeOf(value), TypeKind::kFunction) &&
            !sets_.IsKnown(sets_.SetOf(id, value)))
          families_.erase({fn.TypeOf(value), kNoNode});
      }
    }
    std::vector<Family> refused;
    size_t shapes = 0;
    for (CtorId ctor : module_.ctors()) shapes += module_[ctor].fields.empty() ? 0 : 1;
    for (const auto& [family, ctors] : families_) {
      if ((family.first != kAnyType || sets_.IsKnown(family.second)) && Fits(ctors, shapes)) {
        shapes += CountCells(ctors);
      } else {
        refused.push_back(family);
      }
    }
    // The runtime makes closures of its own from those that get too few arguments.
    std::set<uint32_t> stay;
    for (auto [type, set] : refused) {
      families_.erase({type, set});
      for (; set != kNoNode && stay.insert(set).second; set = sets_.After(set, 1))
        families_.erase({type, set});
    }
  }

  static size_t CountCells(const Constructors& ctors) {
    return std::ranges::count_if(ctors.of,
                                 [](const auto& entry) { return entry.first.captured > 0; });
  }

  bool Fits(const Constructors& ctors, size_t shapes) {
    const bool is_fixed = module_.target.fixed_layouts;
    const size_t room = is_fixed ? kMaxFixedTags : kMaxShapes - std::min(shapes, kMaxShapes),
                 needed = is_fixed ? ctors.of.size() : CountCells(ctors);
    for (const auto& [member, ctor] : ctors.of) {
      if (needed <= room && member.captured <= kMaxCaptures) continue;
      SayLimit(remarks_, module_[member.code].location,
               "this stays a closure, with all of its kind: ",
               needed > room ? absl::StrCat("there are more than ", room)
                             : absl::StrCat("it captures more than ", kMaxCaptures, " values"));
      return false;
    }
    return true;
  }

  void Declare(const Family& family, Constructors& ctors) {
    // Names must differ.
    const auto numbered = [&](std::string_view stem) {
      return module_.Intern(absl::StrCat(stem, " #", module_.num_ctors()));
    };
    const NameId name = numbered("closures");
    const Location location = module_[ctors.of.begin()->first.code].location;
    TypeId data = family.first;
    if (data == kAnyType) {
      data = module_.AddData(name, location);
      // It has the tag of the boxed 0.
      if (sets_.HasPlaceholder(family.second))
        ctors.placeholder = module_.AddConstructor(data, {numbered("no closure")});
    } else {
      module_.RedefineAsData(data, name, location);
    }
    for (auto& [member, id] : ctors.of) {
      const Function& code = module_[member.code];
      Constructor ctor{.name = numbered(module_[code.name]),
                       .written_as = module_.Intern(Info(Opcode::kClosure).name)};
      for (size_t i = 0; i < member.captured; ++i)
        ctor.fields.push_back({.type = code.TypeOf(code.params()[i])});
      id = module_.AddConstructor(data, std::move(ctor));
    }
  }

  const Constructors* ConstructorsOf(TypeId type, uint32_t set) const {
    const auto found = families_.find(FamilyOf(type, set));
    return found == families_.end() ? nullptr : &found->second;
  }

  // Makes a `closure` the constructor that stands for it, if one does.
  bool Replace(Inst& closure, TypeId type, uint32_t set) {
    const Constructors* ctors = ConstructorsOf(type, set);
    if (ctors == nullptr) return false;
    closure.op = Opcode::kConstruct;
    closure.set_ctor(
        ctors->of.at({type, closure.function(), static_cast<uint32_t>(closure.operands.size())}));
    return true;
  }

  void Rewrite(FuncId id) {
    Function& fn = module_[id];
    Builder build(module_, fn);
    for (BlockId block : fn.blocks()) {
      for (InstId inst_id : build.Reopen(block)) {
        Inst& inst = fn[inst_id];
        if (inst.op == Opcode::kClosure &&
            Replace(inst, fn.TypeOf(inst.result()), sets_.SetOf(id, inst.result())))
          ++stats_.closures_replaced;
        // A type whose closures capture nothing is now a number.
        if (inst.op == Opcode::kKeep && !module_.IsReference(fn.TypeOf(inst.operands[0]))) continue;
        if (!IsApply(inst.op) || !RewriteApply(build, inst, sets_.SetOf(id, inst.operands[0])))
          build.Keep(inst_id);
      }
    }
  }

  // Leaves the builder where the function goes on.
  bool RewriteApply(Builder& build, const Inst& apply, uint32_t set) {
    Function& fn = build.function();
    const TypeId type = fn.TypeOf(apply.operands[0]);
    if (ConstructorsOf(type, set) == nullptr) return false;
    ++stats_.applies_replaced;
    const BlockId join = IsTail(apply.op) ? BlockId() : AddBlockForResults(fn, apply);
    build.location = apply.location;
    if (arms_[{type, set}].size() <= kMaxArmsInPlace) {
      Dispatch(build, set, apply.operands, join);
    } else {
      CallAndLeave(build, Dispatcher(build, set, apply.operands, join), apply.operands, join);
    }
    build.block = join;
    return true;
  }

  // These end the block. The results go to `join`, or are the function's own if there is none.
  static void Leave(Builder& build, ValueList results, BlockId join) {
    join.valid() ? build.Jump(join, std::move(results)) : build.Return(std::move(results));
  }
  static void CallAndLeave(Builder& build, FuncId callee, ValueList args, BlockId join) {
    if (!join.valid()) return build.TailCall(callee, std::move(args));
    Leave(build, build.Call(callee, std::move(args)), join);
  }

  // The first operand is the closure.
  void Dispatch(Builder& build, uint32_t set, const ValueList& operands, BlockId join) {
    Function& fn = build.function();
    const TypeId type = fn.TypeOf(operands[0]);
    const Constructors& ctors = *ConstructorsOf(type, set);
    const BlockId start = build.block;
    std::vector<Edge> edges;
    const auto open_arm = [&](uint64_t key) {
      build.block = fn.AddBlock();
      edges.push_back({.target = build.block, .key = key});
    };
    if (ctors.placeholder.valid()) {
      open_arm(ctors.placeholder.index);
      Leave(build, {build.Emit(Opcode::kBox, {build.Const(kU32Type, 0)}, kAnyType)}, join);
    }
    const std::vector<Member>& arms = arms_[{type, set}];
    for (const Member& member : arms) {
      const CtorId ctor = ctors.of.at(member);
      open_arm(ctor.index);
      ValueList args;
      for (size_t i = 0; i < member.captured; ++i)
        args.push_back(build.ReadField(operands[0], ctor, i));
      args.insert(args.end(), operands.begin() + 1, operands.end());
      Enter(build, set, member, std::move(args), join);
    }
    if (arms.size() < ctors.of.size()) {
      open_arm(Edge::kElse);
      build.Emit(Opcode::kUnreachable, {});
    }
    build.block = start;
    build.Add({.op = Opcode::kMatch, .operands = {operands[0]}, .edges = std::move(edges)});
  }

  // `args` start with what was captured. Only for the type `any` may they be too few or too many.
  void Enter(Builder& build, uint32_t set, const Member& member, ValueList args, BlockId join) {
    const size_t arity = module_[member.code].params().size();
    if (args.size() == arity) return CallAndLeave(build, member.code, std::move(args), join);
    const uint32_t next = sets_.After(set, std::min(arity, args.size()) - member.captured);
    if (args.size() < arity) {
      Inst& partial = build.Add(
          {.op = Opcode::kClosure, .symbol = member.code.index, .operands = std::move(args)},
          {kAnyType});
      Replace(partial, kAnyType, next);
      return Leave(build, partial.results, join);
    }
    ValueList rest = build.Call(member.code, {args.begin(), args.begin() + arity});
    rest.insert(rest.end(), args.begin() + arity, args.end());
    if (ConstructorsOf(kAnyType, next) != nullptr)
      return CallAndLeave(build, Dispatcher(build, next, rest, join), rest, join);
    if (!join.valid()) return build.Emit(Opcode::kTailApply, std::move(rest));
    Leave(build, build.Add({.op = Opcode::kApply, .operands = std::move(rest)}, {kAnyType}).results,
          join);
  }

  FuncId Dispatcher(Builder& build, uint32_t set, const ValueList& operands, BlockId join) {
    const Function& user = build.function();
    FuncId& id = dispatchers_[{user.TypeOf(operands[0]), set, operands.size()}];
    if (id.valid()) return id;
    FunctionHeader header{.name = module_.Intern("call of a closure")};
    for (TypeId type : join.valid() ? user.TypesOf(user[join].params) : user.ResultTypes())
      header.results.push_back({type});
    Function fn(std::move(header));
    for (ValueId operand : operands) fn.AddParam(Function::kEntry, user.TypeOf(operand));
    id = module_.AddFunction(std::move(fn));
    unwritten_.emplace_back(id, set);
    return id;
  }

  Module& module_;
  Remarks* remarks_;
  const ClosureSets sets_;
  std::map<Family, Constructors> families_;
  // By type and set.
  std::map<std::pair<TypeId, uint32_t>, std::vector<Member>> arms_;
  std::map<std::tuple<TypeId, uint32_t, size_t>, FuncId> dispatchers_;
  std::vector<std::pair<FuncId, uint32_t>> unwritten_;
  ResolveClosuresStats stats_;
};

}  // namespace

absl::StatusOr<ResolveClosuresStats> ResolveClosures(Module& module, Remarks* remarks) {
  RECLAIM_RETURN_IF_ERROR(RequireStage(module, ResolveClosuresPass()));
  if (FunctionsWith(module, Opcode::kClosure).empty()) return ResolveClosuresStats();
  return Resolver(module, remarks).Run();
}

Pass ResolveClosuresPass() {
  return DescribePass<ResolveClosuresStats>(
      {.name = "resolve-closures",
       .summary = "turns closures into data, and calls their functions directly",
       .first_stage = Stage::kClosed,
       .last_stage = Stage::kClosed},
      ResolveClosures,
      {{"closures_replaced", &ResolveClosuresStats::closures_replaced},
       {"applies_replaced", &ResolveClosuresStats::applies_replaced}});
}

}  // namespace reclaim

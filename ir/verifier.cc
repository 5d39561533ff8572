#include "reclaim/ir/verifier.h"

#include <optional>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "reclaim/base/dominator_tree.h"
#include "reclaim/base/status.h"
#include "reclaim/base/text.h"
#include "reclaim/ir/edit.h"
#include "reclaim/ir/scheme.h"
#include "reclaim/ir/signatures.h"
#include "reclaim/ir/typing.h"

namespace reclaim {
namespace {

struct Position {
  BlockId block;
  // Parameters stand at 0, and the instructions from 1 on.
  uint32_t index = 0;
};

// A function whose body has been checked, as the functions nested in it need to see it.
struct Scope {
  FuncId id;
  std::optional<DominatorTree> dominators;
  IdMap<ValueId, Position> definitions;

  // Unreachable code may use anything that exists.
  bool Reaches(Position definition, Position use) const {
    if (!definition.block.valid()) return false;
    if (!dominators->IsReachable(use.block.index)) return true;
    return definition.block == use.block
               ? definition.index < use.index
               : dominators->Dominates(definition.block.index, use.block.index);
  }
};

class Verifier {
 public:
  explicit Verifier(const Module& module)
      : module_(module), defined_at_(module.num_functions()), depth_(module.num_functions()) {}

  absl::Status Run() {
    RECLAIM_RETURN_IF_ERROR(CheckDeclarations());
    // The nesting forest is walked depth first, so that `scopes_` holds the enclosing functions.
    const auto root = static_cast<uint32_t>(module_.num_functions());
    std::vector<Arc> arcs;
    for (uint32_t i = root; i-- > 0;) {
      const FuncId parent = module_[FuncId(i)].parent;
      arcs.push_back({parent.valid() ? parent.index : root, i});
    }
    for (uint32_t node : DepthFirstSearch(Digraph(root + 1, arcs), root).preorder) {
      if (node != root) RECLAIM_RETURN_IF_ERROR(CheckFunction(FuncId(node)));
    }
    return absl::OkStatus();
  }

 private:
  absl::Status Error(Location location, std::string_view message) const {
    return module_.sources.Error(location, message);
  }

  absl::Status CheckDeclarations() {
    for (TypeId id : module_.types()) {
      const Type& type = module_[id];
      bool storable = !type.element.valid() || IsStorable(module_, type.element);
      for (TypeId part : type.params) storable &= IsStorable(module_, part);
      for (TypeId part : type.results) storable &= IsStorable(module_, part);
      if (type.kind == TypeKind::kArray && type.rank() - 1 >= kMaxRank)
        return Error({}, absl::StrCat("an array has a rank from 1 to ", kMaxRank));
      if (module_.IsUniqueData(id) && module_.stage != Stage::kExplicit) {
        return Error(module_.DataOf(id).location, "only the explicit stage has unique data types");
      }
      if (!storable)
        return Error({}, absl::StrCat(module_.TypeName(id), " holds what cannot be stored"));
    }
    for (CtorId id : module_.ctors()) {
      for (const Field& field : module_[id].fields) {
        if (IsStorable(module_, field.type)) continue;
        return Error(module_.DataOf(module_[id].type).location,
                     absl::StrCat("a field cannot hold ", module_.TypeName(field.type)));
      }
    }
    for (OpaqueId id : module_.opaques()) {
      const NameId destructor = module_[id].destructor;
      if (destructor.valid() && !IsIdentifier(module_[destructor])) {
        return Error({}, absl::StrCat("the destructor ", Quote(module_[destructor]),
                                      " is not an identifier"));
      }
    }
    for (GlobalId id : module_.globals()) RECLAIM_RETURN_IF_ERROR(CheckGlobal(module_[id]));
    for (FuncId id : module_.functions()) {
      const Function& fn = module_[id];
      if (fn.parent.valid()) {
        if (fn.parent >= id || module_.stage != Stage::kOpen || fn.linkage != Linkage::kInternal ||
            id == module_.main) {
          return Error(
              fn.location,
              "a nested function is internal, follows its parent, and belongs to the open stage");
        }
        depth_[id] = depth_[fn.parent] + 1;
      }
      if (const std::string error = SignatureError(module_, id); !error.empty())
        return Error(fn.location, error);
    }
    return absl::OkStatus();
  }

  absl::Status CheckGlobal(const Global& global) const {
    if (global.initializer.index < module_.num_functions() && IsStorable(module_, global.type)) {
      const Function& fn = module_[global.initializer];
      if (fn.params().empty() && !fn.parent.valid() && fn.ResultTypes() == TypeList{global.type}) {
        return absl::OkStatus();
      }
    }
    return Error(global.location,
                 "a global needs a top-level function without parameters that returns its type");
  }

  absl::Status CheckFunction(FuncId id) {
    const Function& fn = module_[id];
    if (fn.vacated_by.valid() && !IsAccessor(fn))
      return module_.sources.Error(
          fn.location,
          "a function with `vacated_by` must read or write an `any` in a cell, or at one index");
    if (fn.scheme.valid() && !SchemeOf(module_, fn))
      return module_.sources.Error(fn.location,
                                   "a scheme needs a foreign function, and one well-formed term "
                                   "for each parameter and result");
    if (fn.is_foreign()) return absl::OkStatus();
    if (fn[Function::kEntry].insts.empty()) return Error(fn.location, "the function has no body");
    if (fn.parent.valid() && !defined_at_[id].block.valid()) {
      return Error(fn.location,
                   absl::StrCat(module_.Describe(id), " has no `define` in its parent"));
    }
    scopes_.resize(depth_[id]);
    Scope& scope =
        scopes_.emplace_back(Scope{id, std::nullopt, IdMap<ValueId, Position>(fn.num_values())});
    for (BlockId block : fn.blocks()) RECLAIM_RETURN_IF_ERROR(CheckStructure(fn, block, scope));
    scope.dominators = DominatorTree::Of(SuccessorGraph(fn), 0);
    for (BlockId block : fn.blocks()) {
      if (fn[block].insts.empty()) continue;
      for (ValueId param : fn[block].params) RECLAIM_RETURN_IF_ERROR(CheckParam(fn, param, scope));
      Position at{block};
      for (InstId inst : fn[block].insts) {
        ++at.index;
        std::string error = UseError(fn, fn[inst], at);
        if (error.empty()) error = TypeError(module_, fn, fn[inst]);
        if (!error.empty()) return Error(fn[inst].location, error);
      }
    }
    return absl::OkStatus();
  }

  // Records the definitions of `block`, and checks all that needs no dominance.
  absl::Status CheckStructure(const Function& fn, BlockId block, Scope& scope) {
    const std::vector<InstId>& insts = fn[block].insts;
    if (insts.empty()) return absl::OkStatus();
    const auto define = [&](ValueId value, InstId by, uint32_t index) {
      if (!scope.definitions.covers(value) || scope.definitions[value].block.valid()) return false;
      scope.definitions[value] = {block, index};
      return fn[value].inst == by && fn.BlockOf(value) == block &&
             fn.TypeOf(value).index < module_.num_types() &&
             (module_.stage >= Stage::kBuffered || !module_[fn.TypeOf(value)].is_static);
    };
    constexpr std::string_view kBadValue =
        "a value is defined twice, or is static before the buffered stage";
    for (ValueId param : fn[block].params) {
      if (!define(param, {}, 0)) return Error(fn.location, kBadValue);
    }
    // Consecutive `define`s count as one place, so that their functions see each other.
    uint32_t index = 0, group = 0;
    for (InstId id : insts) {
      const Inst& inst = fn[id];
      ++index;
      if (const std::string error = ShapeError(fn, inst); !error.empty())
        return Error(inst.location, error);
      if (IsTerminator(inst.op) != (index == insts.size()) || inst.block != block) {
        return Error(inst.location, "a block must end with its only terminator");
      }
      for (ValueId result : inst.results) {
        if (!define(result, id, index)) return Error(inst.location, kBadValue);
      }
      if (inst.op != Opcode::kDefine) {
        group = index;
      } else if (module_[inst.function()].parent != scope.id ||
                 defined_at_[inst.function()].block.valid()) {
        return Error(inst.location, "a nested function is defined once, in its parent");
      } else {
        defined_at_[inst.function()] = {block, group + 1};
      }
    }
    return absl::OkStatus();
  }

  size_t SymbolLimit(Immediate immediate) const {
    switch (immediate) {
      case Immediate::kFunction:
      case Immediate::kOuter:
        return module_.num_functions();
      case Immediate::kGlobal:
        return module_.num_globals();
      case Immediate::kConstructor:
      case Immediate::kField:
      case Immediate::kFieldSet:
        return module_.num_ctors();
      default:
        return NameId::kInvalid;
    }
  }

  std::string ShapeError(const Function& fn, const Inst& inst) const {
    const OpcodeInfo& info = Info(inst.op);
    if (info.operands != OpcodeInfo::kVariable && info.operands != std::ssize(inst.operands)) {
      return absl::StrCat("`", info.name, "` takes ", Plural(info.operands, "operand"));
    }
    if (info.results != OpcodeInfo::kVariable && info.results != std::ssize(inst.results)) {
      return absl::StrCat("`", info.name, "` gives ", Plural(info.results, "result"));
    }
    if (inst.symbol >= SymbolLimit(info.immediate))
      return "the instruction names something that does not exist";
    const bool has_cases = inst.op == Opcode::kSwitch || inst.op == Opcode::kMatch;
    const size_t edges = inst.op == Opcode::kJump ? 1 : inst.op == Opcode::kBranch ? 2 : 0;
    if (has_cases ? inst.edges.empty() : inst.edges.size() != edges) {
      return absl::StrCat("`", info.name, "` has the wrong number of targets");
    }
    for (const Edge& edge : inst.edges) {
      if (edge.target.index >= fn.num_blocks() || fn[edge.target].insts.empty())
        return "the target is no block of this function";
      if (edge.target == Function::kEntry) return "nothing may jump to the entry block";
    }
    return "";
  }

  static bool IsAccessor(const Function& fn) {
    const size_t path = fn.pure ? 2 : 1;
    if (!fn.is_foreign() || fn.params().size() < path) return false;
    if (!fn.writes_place())
      return fn.results.size() == 1 &&
             (fn.results[0].type == kAnyType || IsScalar(fn.results[0].type));
    const Value& whole = fn[fn.params()[0]];
    return fn.params().size() == path + 1 &&
           (fn.pure ? whole.convention.updated && fn.ResultTypes() == TypeList{whole.type}
                    : whole.convention.borrowed);
  }

  absl::Status CheckParam(const Function& fn, ValueId param, const Scope& scope) const {
    const Value& value = fn[param];
    const Convention& how = value.convention;
    const bool in_block = value.block != Function::kEntry;
    std::string_view error;
    if (how.retained || how.updated || how.observed) {
      error = "only foreign functions retain, update or observe a parameter";
    } else if ((how.scoped || how.unique || (in_block && how.borrowed)) &&
               module_.stage < Stage::kBuffered) {
      error = "this kind of parameter needs the buffered stage";
    } else if ((how.scoped && !how.borrowed) ||
               (how.unique && how.borrowed &&
                (!how.scoped || in_block || !module_.Is(value.type, TypeKind::kArray)))) {
      error =
          "a scoped parameter is borrowed, and only an array that a function takes can be a "
          "destination";
    } else if (value.owner.valid() &&
               (!in_block || !how.borrowed || value.owner == param ||
                !scope.definitions.covers(value.owner) ||
                !scope.Reaches(scope.definitions[value.owner], {value.block, 1}))) {
      error = "the owner of a borrowed block parameter must be another value that is defined there";
    }
    return error.empty() ? absl::OkStatus() : Error(fn.LocationOf(param), error);
  }

  // Where the function being checked stands within `ancestor`, if that encloses it or is itself.
  std::optional<Position> PositionIn(FuncId ancestor, Position at) const {
    const uint32_t depth = depth_[ancestor];
    if (depth >= scopes_.size() || scopes_[depth].id != ancestor) return std::nullopt;
    return depth + 1 == scopes_.size() ? at : defined_at_[scopes_[depth + 1].id];
  }

  std::string UseError(const Function& fn, const Inst& inst, Position at) const {
    const Scope& scope = scopes_.back();
    std::string error;
    ForEachUse(inst, [&](ValueId use) {
      if (!scope.definitions.covers(use)) {
        error = "an operand does not exist";
      } else if (!scope.Reaches(scope.definitions[use], at)) {
        error =
            absl::StrCat(module_.Describe(fn, use), " is not defined on every path to this use");
      }
    });
    if (inst.op == Opcode::kOuter) {
      const std::optional<Position> within = PositionIn(inst.function(), at);
      const Scope* outer =
          within && inst.function() != scope.id ? &scopes_[depth_[inst.function()]] : nullptr;
      if (outer == nullptr || inst.bits >= outer->definitions.size() ||
          !outer->Reaches(outer->definitions[ValueId(inst.bits)], *within)) {
        return "`outer` needs a value that an enclosing function has made before its `define`";
      }
    } else if (Info(inst.op).immediate == Immediate::kFunction &&
               module_[inst.function()].parent.valid()) {
      const FuncId parent = module_[inst.function()].parent;
      const std::optional<Position> within = PositionIn(parent, at);
      if (!within || !scopes_[depth_[parent]].Reaches(defined_at_[inst.function()],
                                                      {within->block, within->index + 1})) {
        return absl::StrCat(module_.Describe(inst.function()), " is not in scope here");
      }
    }
    return error;
  }

  const Module& module_;
  IdMap<FuncId, Position> defined_at_;
  IdMap<FuncId, uint32_t> depth_;
  std::vector<Scope> scopes_;
};

}  // namespace

absl::Status Verify(const Module& module) { return Verifier(module).Run(); }

}  // namespace reclaim

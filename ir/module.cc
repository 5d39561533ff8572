#include "reclaim/ir/module.h"

#include <algorithm>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/hash/hash.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "reclaim/base/text.h"

namespace reclaim {
namespace {

struct TypeHash {
  size_t operator()(const Type& type) const {
    return absl::HashOf(type.kind, type.is_static, type.symbol, type.element, type.params,
                        type.results);
  }
};

// Words that could be misread where a name stands.
bool IsReserved(std::string_view name) {
  static constexpr std::string_view kWords[] = {
      "array", "borrowed", "destination", "else",   "fn",    "hole",   "observed", "owned",
      "ptr",   "retained", "scoped",      "static", "token", "unique", "updated"};
  return std::find(std::begin(kWords), std::end(kWords), name) != std::end(kWords) ||
         BuiltinTypeNamed(name).has_value();
}

}  // namespace

struct Module::Indexes {
  absl::flat_hash_map<std::string, NameId> names;
  absl::flat_hash_map<Type, TypeId, TypeHash> types;
};

Module::Module() : indexes_(std::make_unique<Indexes>()) {
  for (uint32_t i = 0; i < kNumBuiltinTypes; ++i) Intern(Type{static_cast<TypeKind>(i)});
}

Module::Module(const Module& other)
    : stage(other.stage),
      target(other.target),
      sources(other.sources),
      main(other.main),
      jobs(other.jobs),
      names_(other.names_),
      types_(other.types_),
      data_(other.data_),
      ctors_(other.ctors_),
      opaques_(other.opaques_),
      globals_(other.globals_),
      functions_(other.functions_),
      indexes_(std::make_unique<Indexes>(*other.indexes_)) {}

Module::Module(Module&&) noexcept = default;
Module& Module::operator=(Module&&) noexcept = default;
Module::~Module() = default;

Module& Module::operator=(const Module& other) {
  if (this != &other) *this = Module(other);
  return *this;
}

NameId Module::Intern(std::string_view text) {
  // Only reading lets several threads ask for a name that is there.
  const auto found = std::as_const(indexes_->names).find(text);
  if (found != indexes_->names.end()) return found->second;
  return indexes_->names[text] = names_.Add(std::string(text));
}

TypeId Module::Intern(const Type& type) {
  const auto [entry, added] = indexes_->types.try_emplace(type);
  if (added) entry->second = types_.Add(type);
  return entry->second;
}

TypeId Module::PointerTo(TypeId element, bool is_static) {
  return Intern({.kind = TypeKind::kPointer, .is_static = is_static, .element = element});
}

TypeId Module::FunctionType(TypeList params, TypeList results) {
  return Intern(
      {.kind = TypeKind::kFunction, .params = std::move(params), .results = std::move(results)});
}

TypeId Module::ArrayOf(TypeId element, uint32_t rank) {
  return Intern(Type{.kind = TypeKind::kArray, .symbol = rank, .element = element});
}

TypeId Module::TokenType(CtorId ctor) {
  return Intern({.kind = TypeKind::kToken, .symbol = ctor.index});
}

TypeId Module::HoleType(TypeId element) {
  return Intern({.kind = TypeKind::kHole, .element = element});
}

bool Module::IsEnum(TypeId type) const { return Is(type, TypeKind::kData) && DataOf(type).is_enum; }

TypeId Module::AddData(NameId name, Location location) {
  return Intern({.kind = TypeKind::kData, .symbol = data_.Add({name, location}).index});
}

void Module::RedefineAsData(TypeId type, NameId name, Location location) {
  indexes_->types.erase(types_[type]);
  types_[type] = {.kind = TypeKind::kData, .symbol = data_.Add({name, location}).index};
  indexes_->types.emplace(types_[type], type);
}

CtorId Module::AddConstructor(TypeId data, Constructor ctor) {
  DataType& declaration = data_[types_[data].data()];
  ctor.type = data;
  ctor.tag = declaration.ctors.size();
  declaration.is_enum &= ctor.fields.empty();
  declaration.has_identity |= std::ranges::any_of(ctor.fields, &Field::is_mutable);
  return declaration.ctors.emplace_back(ctors_.Add(std::move(ctor)));
}

TypeId Module::AddOpaque(OpaqueType opaque) {
  return Intern({.kind = TypeKind::kOpaque, .symbol = opaques_.Add(opaque).index});
}

FuncId Module::AddFunction(Function function) { return functions_.Add(std::move(function)); }

// Each step follows pointers that an earlier call has asked for.
void Module::PrefetchAfter(size_t function) const {
  constexpr size_t kStep = 3, kFewFunctions = 1000, kMaxBlocks = 6;
  if (num_functions() < kFewFunctions || function + 3 * kStep >= num_functions()) return;
  const Function& far = functions_[FuncId(function + 3 * kStep)];
  __builtin_prefetch(&far.blocks_);
  __builtin_prefetch(&far.values_);
  const Function& middle = functions_[FuncId(function + 2 * kStep)];
  middle.blocks_.Prefetch();
  middle.insts_.Prefetch();
  middle.values_.Prefetch();
  const Function& near = functions_[FuncId(function + kStep)];
  for (BlockId block : IdRange<BlockId>(std::min(near.num_blocks(), kMaxBlocks)))
    __builtin_prefetch(near[block].insts.data());
}

FuncId Module::FindFunction(std::string_view name) const {
  for (FuncId id : functions()) {
    if ((*this)[functions_[id].name] == name) return id;
  }
  return {};
}

void Module::KeepFunctions(const std::vector<bool>& kept) {
  if (std::find(kept.begin(), kept.end(), false) == kept.end()) return;
  StableVector<FuncId, Function> old =
      std::exchange(functions_, StableVector<FuncId, Function>(kept.size()));
  IdMap<FuncId, FuncId> renamed(old.size());
  for (FuncId id : IdRange<FuncId>(old.size())) {
    if (kept[id.index]) renamed[id] = functions_.Add(std::move(old[id]));
  }
  const auto rename = [&](FuncId& id) {
    if (id.valid()) id = renamed[id];
  };
  rename(main);
  for (GlobalId id : globals()) rename(globals_[id].initializer);
  for (FuncId id : functions()) {
    rename(functions_[id].parent);
    functions_[id].ForEachInst([&](Inst& inst) {
      const Immediate immediate = Info(inst.op).immediate;
      if (immediate == Immediate::kFunction || immediate == Immediate::kOuter) {
        inst.set_function(renamed[inst.function()]);
      }
    });
  }
}

// NOLINTBEGIN(misc-no-recursion): types nest at most kMaxTypeDepth deep.
std::string Module::TypeName(TypeId id) const {
  const auto list = [&](const TypeList& types) {
    std::string names;
    for (TypeId type : types) absl::StrAppend(&names, names.empty() ? "" : ", ", TypeName(type));
    return names;
  };
  const Type& type = types_[id];
  switch (type.kind) {
    case TypeKind::kData:
      return SpellName((*this)[data_[type.data()].name]);
    case TypeKind::kOpaque:
      return SpellName((*this)[opaques_[type.opaque()].name]);
    case TypeKind::kPointer:
      return absl::StrCat(type.is_static ? "static " : "", "ptr<", TypeName(type.element), ">");
    case TypeKind::kArray:
      return absl::StrCat("array<", TypeName(type.element),
                          type.rank() == 1 ? "" : absl::StrCat(", ", type.rank()), ">");
    case TypeKind::kToken:
      return absl::StrCat("token<", SpellName((*this)[ctors_[type.ctor()].name]), ">");
    case TypeKind::kHole:
      return absl::StrCat("hole<", TypeName(type.element), ">");
    case TypeKind::kFunction: {
      const std::string head = absl::StrCat("fn(", list(type.params), ")");
      if (type.results.empty()) return head;
      if (type.results.size() == 1) return absl::StrCat(head, " -> ", list(type.results));
      return absl::StrCat(head, " -> (", list(type.results), ")");
    }
    default:
      return std::string(BuiltinTypeName(id));
  }
}
// NOLINTEND(misc-no-recursion)

std::string Module::Describe(const Function& function, ValueId value) const {
  const NameId name = function[value].name;
  return name.valid() ? Quote((*this)[name], '`') : "a value";
}

std::string Module::Describe(FuncId function) const {
  return Quote((*this)[functions_[function].name], '`');
}

absl::Status RequireStage(const Module& module, std::string_view pass, Stage first, Stage last) {
  static constexpr std::string_view kNextPass[] = {"convert-closures", "bufferize",
                                                   "count-references"};
  const auto stage = static_cast<size_t>(module.stage);
  if (module.stage >= first && module.stage <= last) return absl::OkStatus();
  return absl::FailedPreconditionError(
      module.stage < first
          ? absl::StrCat(pass, " cannot take a module in the ", kStageNames[stage], " stage: run ",
                         kNextPass[stage], " first")
          : absl::StrCat(pass, " comes too late for a module in the ", kStageNames[stage],
                         " stage: run it before ", kNextPass[static_cast<size_t>(last)]));
}

std::string SpellName(std::string_view name) {
  return IsIdentifier(name) && !IsReserved(name) ? std::string(name) : Quote(name, '`');
}

}  // namespace reclaim

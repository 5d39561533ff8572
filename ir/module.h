#ifndef RECLAIM_IR_MODULE_H_
#define RECLAIM_IR_MODULE_H_

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "reclaim/base/stable_vector.h"
#include "reclaim/ir/diagnostic.h"
#include "reclaim/ir/function.h"
#include "reclaim/ir/ids.h"
#include "reclaim/ir/type.h"

namespace reclaim {

// How far a module has come. The verifier holds it to that.
enum class Stage : uint8_t {
  kOpen,      // Nested functions, slots, no memory management.
  kClosed,    // No free variables.
  kBuffered,  // All memory is allocated explicitly; some may be freed statically.
  kExplicit,  // Every retain, release and free is written out.
};
inline constexpr std::array<std::string_view, 4> kStageNames = {"open", "closed", "buffered",
                                                                "explicit"};

// What the runtime allows. Passes read this, and never ask which language a program came from.
struct Target {
  // Blocks of mutable memory carry what `check_load`, `check_store` and `check_free` need.
  bool checked = false;
  // The runtime dictates how objects are laid out, and may look into them.
  bool fixed_layouts = false;
  // Objects may be shared between threads.
  bool threads = false;
  // Every object must be on the heap and have a count.
  bool heap_only = false;
  // A value without fields, or a boxed `u32` 0, may stand in for a boxed scalar of any type.
  bool placeholders = false;
};

struct Field {
  NameId name;
  TypeId type;
  // Read with `get` and written with `set`.
  bool is_mutable = false;
};

struct Constructor {
  NameId name;
  std::vector<Field> fields;
  // Set by the module.
  TypeId type;
  uint32_t tag = 0;
  // Of one that a pass made, the name of the one that the program has, for reports.
  NameId written_as;
};

struct DataType {
  NameId name;
  Location location;
  std::vector<CtorId> ctors;
  // No constructor has fields, so that a value is a plain number.
  bool is_enum = true;
  // No cell of this type is ever shared, so none has a count. Only in the explicit stage.
  bool is_unique = false;
  // Some field is mutable, so no cell may be copied, merged, split or made a constant.
  bool has_identity = false;
};

struct OpaqueType {
  NameId name;
  // A C function of one `void*`, which runs when the last reference dies. May be missing.
  NameId destructor;
};

// A constant: the result of `initializer`, which runs once, at start-up or on first use.
struct Global {
  NameId name;
  Location location;
  TypeId type;
  FuncId initializer;
  bool lazy = false;
};

// A whole program. Different functions may be edited on different threads, as long as nothing is
// added to the module itself.
class Module {
 public:
  Module();
  Module(const Module&);
  Module(Module&&) noexcept;
  Module& operator=(const Module&);
  Module& operator=(Module&&) noexcept;
  ~Module();

  Stage stage = Stage::kOpen;
  Target target;
  Sources sources;
  // Where the program starts. A library has none.
  FuncId main;
  // How many threads may work on it. No result depends on this.
  int jobs = 1;

  // Names and string literals.
  NameId Intern(std::string_view text);
  std::string_view operator[](NameId id) const {
    return id.valid() ? std::string_view(names_[id]) : std::string_view();
  }

  TypeId Intern(const Type& type);
  TypeId PointerTo(TypeId element, bool is_static = false);
  TypeId FunctionType(TypeList params, TypeList results);
  TypeId ArrayOf(TypeId element, uint32_t rank = 1);
  TypeId TokenType(CtorId ctor);
  TypeId HoleType(TypeId element);
  const Type& operator[](TypeId id) const { return types_[id]; }
  size_t num_types() const { return types_.size(); }
  bool Is(TypeId type, TypeKind kind) const { return types_[type].kind == kind; }
  bool IsEnum(TypeId type) const;
  bool IsUniqueData(TypeId type) const {
    return Is(type, TypeKind::kData) && DataOf(type).is_unique;
  }
  bool HasIdentity(TypeId type) const {
    return Is(type, TypeKind::kData) && DataOf(type).has_identity;
  }
  // Whether values of the type need an owner.
  bool IsReference(TypeId type) const { return !IsScalar(type) && !IsEnum(type); }

  TypeId AddData(NameId name, Location location = {});
  // Makes `type` a data type without constructors, wherever it occurs.
  void RedefineAsData(TypeId type, NameId name, Location location);
  CtorId AddConstructor(TypeId data, Constructor ctor);
  void SetFieldType(CtorId ctor, size_t position, TypeId type) {
    ctors_[ctor].fields[position].type = type;
  }
  TypeId AddOpaque(OpaqueType opaque);
  GlobalId AddGlobal(Global global) { return globals_.Add(global); }
  FuncId AddFunction(Function function);

  const DataType& operator[](DataId id) const { return data_[id]; }
  const Constructor& operator[](CtorId id) const { return ctors_[id]; }
  const OpaqueType& operator[](OpaqueId id) const { return opaques_[id]; }
  const Global& operator[](GlobalId id) const { return globals_[id]; }
  const Function& operator[](FuncId id) const { return functions_[id]; }
  DataType& operator[](DataId id) { return data_[id]; }
  Global& operator[](GlobalId id) { return globals_[id]; }
  Function& operator[](FuncId id) { return functions_[id]; }
  const DataType& DataOf(TypeId type) const { return data_[types_[type].data()]; }

  size_t num_ctors() const { return ctors_.size(); }
  size_t num_opaques() const { return opaques_.size(); }
  size_t num_globals() const { return globals_.size(); }
  size_t num_functions() const { return functions_.size(); }
  IdRange<TypeId> types() const { return IdRange<TypeId>(types_.size()); }
  IdRange<DataId> data_types() const { return IdRange<DataId>(data_.size()); }
  IdRange<CtorId> ctors() const { return IdRange<CtorId>(ctors_.size()); }
  IdRange<OpaqueId> opaques() const { return IdRange<OpaqueId>(opaques_.size()); }
  IdRange<GlobalId> globals() const { return IdRange<GlobalId>(globals_.size()); }
  // A sweep over many small functions would wait for memory at each, so this range loads ahead.
  // NOLINTBEGIN(bugprone-derived-method-shadowing-base-method): callers keep it as an IdRange.
  class FunctionRange : public IdRange<FuncId> {
   public:
    struct Iterator : IdRange<FuncId>::Iterator {
      void operator++() { module->PrefetchAfter(++index); }
      const Module* module;
    };

    explicit FunctionRange(const Module& module)
        : IdRange(module.num_functions()), module_(&module) {}
    Iterator begin() const { return {IdRange::begin(), module_}; }
    Iterator end() const { return {IdRange::end(), module_}; }

   private:
    const Module* module_;
  };
  // NOLINTEND(bugprone-derived-method-shadowing-base-method)
  FunctionRange functions() const { return FunctionRange(*this); }

  // The first function of that name, if any. Takes linear time.
  FuncId FindFunction(std::string_view name) const;
  // Drops the functions that are not kept, which nothing kept may name, and renumbers the rest.
  void KeepFunctions(const std::vector<bool>& kept);

  // As the text form writes it.
  std::string TypeName(TypeId type) const;
  // For messages: `name`, or "a value".
  std::string Describe(const Function& function, ValueId value) const;
  std::string Describe(FuncId function) const;

 private:
  struct Indexes;

  void PrefetchAfter(size_t function) const;

  StableVector<NameId, std::string> names_;
  StableVector<TypeId, Type> types_;
  StableVector<DataId, DataType> data_;
  StableVector<CtorId, Constructor> ctors_;
  StableVector<OpaqueId, OpaqueType> opaques_;
  StableVector<GlobalId, Global> globals_;
  StableVector<FuncId, Function> functions_;
  // Behind a pointer so that users of this header need not compile hash tables.
  std::unique_ptr<Indexes> indexes_;
};

// OK if the module's stage is between `first` and `last`; otherwise an error that says which pass
// must run before `pass`, or that it comes too late.
absl::Status RequireStage(const Module& module, std::string_view pass, Stage first, Stage last);

// `name` as the text form writes it: bare if it can be, otherwise between backticks.
std::string SpellName(std::string_view name);

}  // namespace reclaim

#endif  // RECLAIM_IR_MODULE_H_

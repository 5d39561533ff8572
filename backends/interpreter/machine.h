#ifndef RECLAIM_BACKENDS_INTERPRETER_MACHINE_H_
#define RECLAIM_BACKENDS_INTERPRETER_MACHINE_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/inlined_vector.h"
#include "reclaim/analysis/internal/layout.h"
#include "reclaim/backends/interpreter/heap.h"
#include "reclaim/backends/interpreter/interpreter.h"
namespace reclaim::interpreter {

// The state of `Interpret`. Control and calls are in interpreter.cc, values and objects in
// instructions.cc, arrays in arrays.cc, and the prelude in prelude.cc.
class Machine {
 public:
  Machine(const Module& module, const InterpreterOptions& options);
  absl::StatusOr<Outcome> Run();

 private:
  using Words = absl::InlinedVector<Word, 6>;

  struct Frame {
    const Function* function;
    FuncId id;
    const InstId* next;
    size_t base;
    uint32_t environment;
    // What to do with the result besides returning it: apply it to these, or keep it as a global.
    std::vector<Word> surplus;
    GlobalId initializes;
  };

  // The values of one function as they were when it referred to a nested one.
  struct Environment {
    FuncId function;
    uint32_t outer;
    std::vector<Word> values;
  };

  struct GlobalState {
    std::optional<Word> value;
    bool started = false;
    // A constant may be needed while an exception is in flight.
    bool started_in_flight = false;
  };

  bool running() const {
    return outcome_.kind == Outcome::Kind::kExited && heap_.fault.empty() && failure_.ok() &&
           !has_exited_;
  }
  bool counting() const { return module_.stage == Stage::kExplicit; }
  const Function& fn() const { return *frames_.back().function; }
  Word& At(ValueId value) { return stack_[frames_.back().base + value.index]; }
  Word Operand(const Inst& inst, size_t i) { return At(inst.operands[i]); }
  Words Gather(absl::Span<const ValueId> values);
  void Trap(std::string_view message);
  void Write(std::string_view text);
  // Counts exist only in the explicit stage.
  void Retain(Word word);
  void Release(Word word);

  // In interpreter.cc.
  absl::StatusOr<Words> ReadArguments();
  void RunProgram(const Words& args);
  void Execute();
  void Step(const Inst& inst);
  void Branch(const Inst& inst);
  uint32_t EnvironmentFor(FuncId callee);
  Word ReadOuter(const Inst& inst) const;
  void Enter(FuncId callee, const Words& args, uint32_t environment,
             std::vector<Word> surplus = {});
  void Apply(Word closure, Words args, bool borrows, std::vector<Word> surplus = {});
  void Call(const Inst& inst);
  void CallForeign(const Function& callee, const Words& args, std::vector<Word> surplus);
  absl::StatusOr<ForeignValue> CallHost(std::string_view name, absl::Span<const ForeignValue> args);
  std::vector<Word> Leave();
  void Deliver(const Words& results, std::vector<Word> surplus);
  void Force(GlobalId global);
  void Finish(GlobalId global, Word value);
  void Unwind(const Inst& inst);
  void TrapIfRaised();

  // In instructions.cc.
  void Compute(const Inst& inst);
  void ComputeScalar(const Inst& inst);
  void ComputeString(const Inst& inst);
  void AccessMemory(const Inst& inst);
  void Access(const Inst& inst, Word& cell);
  void ComputeObject(const Inst& inst);
  Word NewString(std::string text);
  const std::string& Text(Word word) { return heap_.Get(word, Object::Kind::kString).text; }
  Word NewClosure(FuncId code, const Words& captured, uint32_t environment, Object::Life life);
  Word Allocate(const Inst& inst);
  Word Construct(const Inst& inst);
  Object& Cell(Word word, CtorId ctor);
  void Take(const Inst& inst);
  void Plug(Object& hole, Word value);
  void Free(const Inst& inst);

  // In prelude.cc.
  void RunPrelude(const Inst& inst);

  // In arrays.cc. The `bits` of an array are where its layout stands in `layouts_of_views_`.
  struct View {
    Word block;
    int64_t offset = 0;
    absl::InlinedVector<int64_t, 3> sizes, strides;
  };
  void ComputeArray(const Inst& inst);
  View Resize(TypeId type, View view, int64_t rows);
  View ViewOf(ValueId array);
  Word Pack(const View& view);
  View NewArray(TypeId type, absl::Span<const int64_t> sizes, Word spare = {});
  View Duplicate(TypeId type, const View& view);
  void Blit(TypeId type, const View& to, const View& from);
  std::optional<View> Select(const Inst& inst, const View& whole, uint64_t picked);
  void Overwrite(const Inst& inst);

  const Module& module_;
  const InterpreterOptions& options_;
  const Layouts layouts_;
  Heap heap_;
  Outcome outcome_;
  absl::Status failure_;
  std::vector<Frame> frames_;
  std::vector<Word> stack_;
  std::vector<int64_t> layouts_of_views_ = std::vector<int64_t>(1 + 2 * kMaxRank);
  Words returned_;
  // The exception in flight, and the instruction that raised it.
  Word exception_;
  const Inst* raised_by_ = nullptr;
  bool has_exited_ = false;
  int64_t steps_ = 0;
  IdMap<GlobalId, GlobalState> globals_;
  IdMap<NameId, Word> literals_;
  absl::flat_hash_map<const Inst*, Word> constants_;
  // For each function, its values that nested ones name, in order.
  IdMap<FuncId, std::vector<ValueId>> shared_values_;
  std::vector<Environment> environments_{1};
};

}  // namespace reclaim::interpreter

#endif  // RECLAIM_BACKENDS_INTERPRETER_MACHINE_H_

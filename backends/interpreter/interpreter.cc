#include "reclaim/backends/interpreter/interpreter.h"

#include <algorithm>
#include <new>
#include <utility>

#include "absl/strings/str_cat.h"
#include "reclaim/backends/interpreter/machine.h"
#include "reclaim/base/status.h"
#include "reclaim/base/text.h"
#include "reclaim/ir/scalar.h"
#include "reclaim/ir/signatures.h"
#include "reclaim/ir/views.h"

namespace reclaim {
namespace interpreter {

Machine::Machine(const Module& module, const InterpreterOptions& options)
    : module_(module),
      options_(options),
      layouts_(module),
      globals_(module.num_globals()),
      shared_values_(module.num_functions()) {
  for (FuncId id : module.functions()) {
    module[id].ForEachInst([&](const Inst& inst) {
      if (inst.op == Opcode::kOuter) shared_values_[inst.function()].push_back(AsOuter(inst).value);
    });
  }
  for (FuncId id : module.functions()) {
    std::vector<ValueId>& values = shared_values_[id];
    std::ranges::sort(values);
    values.erase(std::unique(values.begin(), values.end()), values.end());
  }
  heap_.on_destroy = [this](const Object& object) {
    const NameId destructor = module_[OpaqueId(object.symbol)].destructor;
    if (destructor.valid())
      failure_.Update(
          CallHost(module_[destructor], {ForeignValue{object.fields[0].bits}}).status());
  };
}

absl::StatusOr<Machine::Words> Machine::ReadArguments() {
  const Function& main = module_[module_.main];
  const bool takes_all = TakesAllArguments(module_);
  const size_t named = main.params().size() - (takes_all ? 1 : 0),
               given = options_.arguments.size();
  if (takes_all ? given < named : given != named) {
    return absl::InvalidArgumentError(absl::StrCat("error: the program takes ",
                                                   takes_all ? "at least " : "",
                                                   Plural(named, "argument"), ", not ", given));
  }
  Words args;
  for (const std::string& text : absl::MakeConstSpan(options_.arguments).first(named)) {
    const TypeId type = main.TypeOf(main.params()[args.size()]);
    const std::optional<uint64_t> bits = type == kStrType ? 0 : ParseScalar(type, text);
    if (!bits)
      return absl::InvalidArgumentError(absl::StrCat("error: argument ", args.size() + 1,
                                                     " must be of type ", module_.TypeName(type),
                                                     ": ", text));
    args.push_back(type == kStrType ? NewString(text) : Word{*bits});
  }
  if (!takes_all) return args;
  const View rest =
      NewArray(main.TypeOf(main.params().back()), {static_cast<int64_t>(given - named)});
  for (size_t i = named; i < given; ++i)
    heap_.Get(rest.block).fields[i - named] = NewString(options_.arguments[i]);
  args.push_back(Pack(rest));
  return args;
}

absl::StatusOr<Outcome> Machine::Run() {
  if (!module_.main.valid()) return absl::InvalidArgumentError("error: the program has no `main`");
  RECLAIM_ASSIGN_OR_RETURN(const Words args, ReadArguments());
#ifdef __cpp_exceptions
  try {
    RunProgram(args);
  } catch (const std::bad_alloc&) {
    // Nothing from here on allocates: the message fits inside its string.
    Trap("out of memory");
  }
#else
  RunProgram(args);
#endif
  RECLAIM_RETURN_IF_ERROR(failure_);
  if (!heap_.fault.empty()) {
    outcome_.kind = Outcome::Kind::kFaulted;
    outcome_.message = heap_.fault;
  }
  if (outcome_.kind != Outcome::Kind::kExited) outcome_.exit_status = 2;
  outcome_.counters = heap_.counters;
  return std::move(outcome_);
}

void Machine::RunProgram(const Words& args) {
  for (GlobalId id : module_.globals()) {
    if (module_[id].lazy || globals_[id].started || !running()) continue;
    Force(id);
    Execute();
  }
  returned_.clear();
  if (running()) Enter(module_.main, args, 0);
  Execute();
  TrapIfRaised();
  if (running()) {
    heap_.FreeCycles();
    outcome_.exit_status = returned_.empty() ? 0 : static_cast<int>(returned_[0].bits & 0xFF);
    // Constants are never freed, and so are no leak.
    const HeapCounters before = heap_.counters;
    heap_.on_destroy = nullptr;
    for (GlobalId id : module_.globals()) Release(globals_[id].value.value_or(Word()));
    heap_.FreeCycles();
    const int64_t leaked = heap_.counters.allocations - heap_.counters.frees;
    (heap_.counters = before).leaked = leaked;
  }
}

void Machine::Execute() {
  while (!frames_.empty() && running()) {
    if (steps_++ == options_.max_steps) {
      outcome_.kind = Outcome::Kind::kOutOfSteps;
      return;
    }
    const Inst& inst = fn()[*frames_.back().next++];
    outcome_.location = inst.location;
    Step(inst);
  }
}

void Machine::Trap(std::string_view message) {
  if (!running()) return;
  outcome_.kind = Outcome::Kind::kTrapped;
  outcome_.message = message;
}

void Machine::Write(std::string_view text) {
  if (!running()) return;
  if (options_.write) return options_.write(text);
  outcome_.output += text;
}

void Machine::Retain(Word word) {
  if (counting()) heap_.Retain(word);
}

void Machine::Release(Word word) {
  if (counting()) heap_.Release(word);
}

Machine::Words Machine::Gather(absl::Span<const ValueId> values) {
  Words words;
  for (ValueId value : values) words.push_back(At(value));
  return words;
}

void Machine::Step(const Inst& inst) {
  using enum Opcode;
  switch (inst.op) {
    case kJump:
    case kBranch:
    case kSwitch:
    case kMatch:
      return Branch(inst);
    case kCall:
    case kTailCall:
    case kApply:
    case kTailApply:
      return Call(inst);
    case kReturn: {
      const Words results = Gather(inst.operands);
      const GlobalId global = frames_.back().initializes;
      std::vector<Word> surplus = Leave();
      if (global.valid()) Finish(global, results[0]);
      return Deliver(results, std::move(surplus));
    }
    case kGlobal:
      if (!globals_[inst.global()].value) return Force(inst.global());
      At(inst.result()) = *globals_[inst.global()].value;
      return;
    case kOuter:
      At(inst.result()) = ReadOuter(inst);
      return;
    case kDefine:
      return;
    case kRaise:
    case kRaising:
    case kCatch:
      return Unwind(inst);
    case kTrap:
      return Trap(module_[inst.text()]);
    case kUnreachable:
      return heap_.Fail("reached code that was declared unreachable");
    default:
      return Compute(inst);
  }
}

void Machine::Branch(const Inst& inst) {
  const Edge* taken = &inst.edges.back();
  if (inst.op != Opcode::kJump) {
    const Word tested = Operand(inst, 0);
    // An `any` of whatever other type takes the `else` edge.
    const bool probes = taken->key == Edge::kElse && fn().TypeOf(inst.operands[0]) == kAnyType;
    if (tested.is_unset() && !probes) return heap_.Fail("use of an undefined value");
    uint64_t key = tested.bits;
    if (inst.op == Opcode::kMatch && tested.object != 0) {
      const Object& object = heap_.Get(tested);
      key = object.kind == Object::Kind::kCell ? object.symbol : Edge::kElse;
    } else if (inst.op == Opcode::kMatch && (tested.is_unset() || key >= module_.num_ctors() ||
                                             !module_[CtorId(key)].fields.empty())) {
      key = Edge::kElse;
    }
    if (inst.op == Opcode::kBranch) {
      taken = &inst.edges[key != 0 ? 0 : 1];
    } else {
      taken = &*std::find_if(inst.edges.begin(), inst.edges.end() - 1,
                             [&](const Edge& edge) { return edge.key == key; });
    }
    if (inst.op == Opcode::kMatch && taken->key != key && taken->key != Edge::kElse)
      return heap_.Fail("the value is of another type");
  }
  const Block& target = fn()[taken->target];
  const Words args = Gather(taken->args);
  for (size_t i = 0; i < args.size(); ++i) At(target.params[i]) = args[i];
  frames_.back().next = target.insts.data();
}

void Machine::Force(GlobalId global) {
  outcome_.location = module_[global].location;
  if (std::exchange(globals_[global].started, true)) return Trap("a global depends on itself");
  globals_[global].started_in_flight = raised_by_ != nullptr;
  Enter(module_[global].initializer, {}, 0);
  if (module_[module_[global].initializer].is_foreign()) {
    if (running()) globals_[global].value = returned_[0];
  } else if (running()) {
    frames_.back().initializes = global;
  }
}

void Machine::Finish(GlobalId global, Word value) {
  globals_[global].value = value;
  if (!globals_[global].started_in_flight) TrapIfRaised();
}

void Machine::Unwind(const Inst& inst) {
  if (inst.op == Opcode::kRaising) {
    At(inst.result()) = {raised_by_ != nullptr ? 1U : 0U};
  } else if (inst.op == Opcode::kCatch) {
    At(inst.result()) = std::exchange(raised_by_, nullptr) != nullptr ? exception_ : Word::Unset();
  } else {
    if (std::exchange(raised_by_, &inst) != nullptr)
      heap_.Fail("an exception in flight was ignored");
    exception_ = Operand(inst, 0);
  }
}

void Machine::TrapIfRaised() {
  if (raised_by_ == nullptr || !running()) return;
  const bool is_text =
      exception_.object != 0 && heap_.Get(exception_).kind == Object::Kind::kString;
  const std::string_view what = is_text ? Text(exception_) : module_[raised_by_->text()];
  outcome_.location = raised_by_->location;
  Trap(absl::StrCat("uncaught exception", what.empty() ? "" : ": ", what));
}

uint32_t Machine::EnvironmentFor(FuncId callee) {
  const FuncId parent = module_[callee].parent;
  if (!parent.valid()) return 0;
  uint32_t environment = frames_.back().environment;
  if (parent == frames_.back().id) {
    const Words values = Gather(shared_values_[parent]);
    environments_.push_back({parent, environment, {values.begin(), values.end()}});
    return environments_.size() - 1;
  }
  while (environments_[environment].function != parent)
    environment = environments_[environment].outer;
  return environment;
}

Word Machine::ReadOuter(const Inst& inst) const {
  const Environment* environment = &environments_[frames_.back().environment];
  while (environment->function != inst.function()) environment = &environments_[environment->outer];
  const std::vector<ValueId>& names = shared_values_[inst.function()];
  return environment->values[std::ranges::lower_bound(names, AsOuter(inst).value) - names.begin()];
}

// NOLINTBEGIN(misc-no-recursion): each round uses up arguments of one instruction.
void Machine::Enter(FuncId callee, const Words& args, uint32_t environment,
                    std::vector<Word> surplus) {
  const Function& code = module_[callee];
  if (code.is_foreign()) return CallForeign(code, args, std::move(surplus));
  if (frames_.size() >= options_.max_depth || stack_.size() >= 8 * options_.max_depth)
    return Trap(absl::StrCat("stack overflow in ", Quote(module_[code.authors_name()], '`')));
  frames_.push_back({&code, callee, code[Function::kEntry].insts.data(), stack_.size(), environment,
                     std::move(surplus)});
  stack_.resize(stack_.size() + code.num_values());
  for (size_t i = 0; i < args.size(); ++i) At(code.params()[i]) = args[i];
}

std::vector<Word> Machine::Leave() {
  std::vector<Word> surplus = std::move(frames_.back().surplus);
  stack_.resize(frames_.back().base);
  frames_.pop_back();
  return surplus;
}

void Machine::Deliver(const Words& results, std::vector<Word> surplus) {
  if (!surplus.empty())
    return Apply(results[0], {surplus.begin(), surplus.end()}, /*borrows=*/false);
  returned_ = results;
  if (frames_.empty()) return;
  const Inst& call = fn()[frames_.back().next[-1]];
  for (size_t i = 0; i < call.results.size(); ++i) At(call.results[i]) = results[i];
  // The frame of a global's initializer outlasts its tail call, to keep the result.
  if (!IsTail(call.op)) return;
  Finish(frames_.back().initializes, results[0]);
  Leave();
  Deliver(results, {});
}

void Machine::Apply(Word closure, Words args, bool borrows, std::vector<Word> surplus) {
  Object& object = heap_.Get(closure, Object::Kind::kClosure);
  if (!running()) return;
  const FuncId code(object.symbol);
  const uint32_t environment = object.environment;
  args.insert(args.begin(), object.fields.begin(), object.fields.end());
  // As in emitted code, where every call consumes its closure, a borrower retains it first.
  const bool is_counted = object.life == Object::Life::kCounted;
  if (borrows && is_counted) Retain(closure);
  if (counting() && is_counted && object.count == 1) {
    heap_.Discard(closure);
  } else {
    for (Word captured : object.fields) Retain(captured);
    if (!borrows || is_counted) Release(closure);
  }
  args.insert(args.end(), surplus.begin(), surplus.end());
  const size_t arity = module_[code].params().size();
  if (args.size() < arity)
    return Deliver({NewClosure(code, args, environment, Object::Life::kCounted)}, {});
  surplus.assign(args.begin() + static_cast<ptrdiff_t>(arity), args.end());
  args.resize(arity);
  Enter(code, args, environment, std::move(surplus));
}

void Machine::CallForeign(const Function& callee, const Words& args, std::vector<Word> surplus) {
  std::vector<ForeignValue> passed;
  for (size_t i = 0; i < args.size(); ++i) {
    const TypeId type = callee.TypeOf(callee.params()[i]);
    const bool is_opaque = module_.Is(type, TypeKind::kOpaque);
    const Object* object = args[i].object != 0 ? &heap_.Get(args[i]) : nullptr;
    if (!running()) return;
    passed.push_back({is_opaque && object != nullptr ? object->fields[0].bits : args[i].bits,
                      type == kStrType ? Text(args[i]) : ""});
  }
  absl::StatusOr<ForeignValue> result = CallHost(module_[callee.c_name], passed);
  if (!result.ok()) return failure_.Update(result.status());
  for (size_t i = 0; i < args.size(); ++i) {
    if (!callee[callee.params()[i]].convention.borrowed) Release(args[i]);
  }
  Words results;
  for (const Result& declared : callee.results) {
    if (module_.Is(declared.type, TypeKind::kOpaque)) {
      results.push_back(heap_.New({.kind = Object::Kind::kOpaque,
                                   .symbol = module_[declared.type].symbol,
                                   .bytes = 16,
                                   .fields = {{result->bits}}}));
    } else {
      results.push_back(declared.type == kStrType ? NewString(result->text) : Word{result->bits});
    }
  }
  Deliver(results, std::move(surplus));
}
// NOLINTEND(misc-no-recursion)

absl::StatusOr<ForeignValue> Machine::CallHost(std::string_view name,
                                               absl::Span<const ForeignValue> args) {
  if (!options_.foreign) {
    return module_.sources.Error(outcome_.location,
                                 absl::StrCat("the interpreter cannot call the C function `", name,
                                              "`; run the program natively"));
  }
  std::string output;
  absl::StatusOr<ForeignValue> result = options_.foreign(name, args, output);
  Write(output);
  return result;
}

void Machine::Call(const Inst& inst) {
  Words args = Gather(inst.operands);
  const uint32_t environment = IsCall(inst.op) ? EnvironmentFor(inst.function()) : 0;
  std::vector<Word> surplus;
  if (IsTail(inst.op) && !frames_.back().initializes.valid()) surplus = Leave();
  if (IsCall(inst.op)) return Enter(inst.function(), args, environment, std::move(surplus));
  const Word closure = args[0];
  args.erase(args.begin());
  Apply(closure, std::move(args), inst.has(kBorrowing), std::move(surplus));
}

}  // namespace interpreter

absl::StatusOr<Outcome> Interpret(const Module& module, const InterpreterOptions& options) {
  return interpreter::Machine(module, options).Run();
}

}  // namespace reclaim

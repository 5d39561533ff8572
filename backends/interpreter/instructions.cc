#include <bit>
#include <utility>

#include "reclaim/backends/interpreter/machine.h"
#include "reclaim/ir/scalar.h"
#include "reclaim/ir/views.h"
namespace reclaim::interpreter {

using Kind = Object::Kind;
using Life = Object::Life;

void Machine::Compute(const Inst& inst) {
  switch (Info(inst.op).family) {
    case Family::kScalar:
      return ComputeScalar(inst);
    case Family::kText:
      return ComputeString(inst);
    case Family::kMemory:
      return AccessMemory(inst);
    case Family::kPrelude:
      return RunPrelude(inst);
    case Family::kArray:
      return ComputeArray(inst);
    default:
      return ComputeObject(inst);
  }
}

void Machine::ComputeScalar(const Inst& inst) {
  using enum Opcode;
  if (inst.operands.empty()) {
    At(inst.result()) = inst.op == kConst ? Word{AsConst(inst).bits} : Word::Unset();
    return;
  }
  const Word left = Operand(inst, 0), right = At(inst.operands.back());
  if (inst.op == kRequire) {
    if (left.is_unset()) heap_.Fail("use of an undefined value");
    if (left.bits == 0) Trap(module_[inst.text()]);
    return;
  }
  Word& result = At(inst.result());
  const TypeId type = fn().TypeOf(inst.operands[0]), to = fn().TypeOf(inst.result());
  std::optional<uint64_t> bits;
  // What is computed from an undefined value is undefined, and a fault only where it matters.
  if (left.is_unset() || (inst.op != kSelect && right.is_unset())) {
    result = Word::Unset();
    return;
  }
  if (inst.op == kSelect) {
    result = Operand(inst, left.bits != 0 ? 1 : 2);
    return;
  }
  if (inst.op == kConvert) {
    bits = ConvertScalar(type, to, left.bits);
  } else if (inst.op == kBitcast) {
    bits = Normalize(to, left.bits);
  } else if (type == kStrType) {
    bits = EvaluateScalar(inst.op, kI64Type, Text(left).compare(Text(right)), 0);
  } else {
    bits = EvaluateScalar(inst.op, IsScalar(type) ? type : kU64Type, left.bits, right.bits);
  }
  if (!bits) return Trap(inst.op == kConvert ? "the number is no character" : "division by zero");
  result = {*bits};
}

Word Machine::NewString(std::string text) {
  return heap_.New({.kind = Kind::kString, .bytes = std::ssize(text), .text = std::move(text)});
}

void Machine::ComputeString(const Inst& inst) {
  using enum Opcode;
  if (inst.op == kString) {
    Word& literal = literals_.Grow(inst.text());
    if (literal.object == 0)
      literal = heap_.New({.kind = Kind::kString,
                           .life = Life::kImmortal,
                           .text = std::string(module_[inst.text()])});
    At(inst.result()) = literal;
    return;
  }
  const Words in = Gather(inst.operands);
  for (Word word : in) {
    if (word.is_unset()) return heap_.Fail("use of an undefined value");
  }
  const TypeId type = fn().TypeOf(inst.operands[0]);
  if (inst.op == kPrint && raised_by_ != nullptr)
    return heap_.Fail("an exception in flight was ignored");
  if (inst.op == kPrint)
    return Write(type == kStrType ? Text(in[0]) : FormatScalar(type, in[0].bits));
  if (inst.op == kPrintDecimals) return Write(FormatDecimals(FloatValue(type, in[0].bits)));
  Word& result = At(inst.result());
  if (inst.op == kToString) {
    result = NewString(FormatScalar(type, in[0].bits));
    return;
  }
  const std::string& text = Text(in[0]);
  if (inst.op == kLength) {
    result = {text.size()};
  } else if (Object& left = heap_.Get(in[0]);
             inst.op == kAppend && counting() && left.life == Life::kCounted && left.count == 1) {
    const std::string& added = Text(in[1]);
    heap_.counters.copied_bytes += std::ssize(added);
    heap_.Grow(left, std::ssize(added));
    left.text += added;
    result = in[0];
    return;
  } else if (inst.op == kConcat || inst.op == kAppend) {
    result = NewString(text + Text(in[1]));
    if (inst.op == kAppend) Release(in[0]);
  } else if (inst.op == kByteAt) {
    if (in[1].bits >= text.size()) return Trap("index out of bounds");
    result = {static_cast<unsigned char>(text[in[1].bits])};
  } else {
    if (in[1].bits > in[2].bits || in[2].bits > text.size()) return Trap("index out of bounds");
    result = NewString(text.substr(in[1].bits, in[2].bits - in[1].bits));
  }
  if (IsCopy(inst.op) && running()) heap_.counters.copied_bytes += std::ssize(Text(result));
}

Word Machine::Allocate(const Inst& inst) {
  constexpr int64_t kMaxCells = int64_t{1} << 28;
  const int64_t length = inst.op == Opcode::kSlot ? 1 : static_cast<int64_t>(Operand(inst, 0).bits);
  if (length <= 0 || length > kMaxCells) {
    Trap(length <= 0 ? "the size of an allocation must be positive" : "out of memory");
    return {};
  }
  const Type& type = module_[fn().TypeOf(inst.result())];
  const bool in_frame = inst.op == Opcode::kSlot || inst.has(kOnStack);
  return heap_.New({.kind = Kind::kBlock,
                    .life = in_frame         ? Life::kFrame
                            : type.is_static ? Life::kStatic
                                             : Life::kCounted,
                    .bytes = length * layouts_.SizeOf(type.element),
                    .fields = std::vector<Word>(length, Word::Unset()),
                    .text = std::string(module_.target.checked ? length : 0, '\0')});
}

void Machine::Free(const Inst& inst) {
  const Word word = Operand(inst, 0);
  if (word.object == 0) return;
  if (module_.Is(fn().TypeOf(inst.operands[0]), TypeKind::kHole)) {
    heap_.Get(word, Kind::kHole).fields.resize(1);
  }
  if (counting()) return heap_.Free(word);
  // Before counting, what a block holds may be held elsewhere too.
  if (word.bits != 0) return heap_.Fail("free of a pointer into the middle of a block");
  heap_.Discard(word);
}

void Machine::Access(const Inst& inst, Word& cell) {
  if (WritesCell(inst.op)) {
    Release(std::exchange(cell, Operand(inst, 1)));
    if (inst.has(kClosingCycle)) heap_.Watch(Operand(inst, 0), options_.collects_at_once);
    return;
  }
  At(inst.result()) = cell;
  if (!inst.has(kBorrowing)) Retain(cell);
}

void Machine::AccessMemory(const Inst& inst) {
  using enum Opcode;
  if (inst.op == kSlot || inst.op == kAlloc) {
    At(inst.result()) = Allocate(inst);
    return;
  }
  if (inst.op == kFree) {
    // With checks, the input's `free` is a mark, and they report what follows.
    if (!module_.target.checked || module_[fn().TypeOf(inst.operands[0])].is_static || counting())
      Free(inst);
    return;
  }
  if (inst.op == kGet || inst.op == kSet) {
    if (Object& cell = Cell(Operand(inst, 0), inst.ctor()); running())
      Access(inst, cell.fields[AsField(inst).position]);
    return;
  }
  Word pointer = Operand(inst, 0);
  if (inst.op == kPtrAdd) {
    pointer.bits += Operand(inst, 1).bits;
    At(inst.result()) = pointer;
    return;
  }
  Object& block = heap_.Get(pointer, Kind::kBlock);
  const bool in_bounds = pointer.bits < block.fields.size();
  if (inst.op == kLoad || inst.op == kStore) {
    if (!in_bounds) return heap_.Fail("access out of bounds");
    return Access(inst, block.fields[pointer.bits]);
  }
  if (block.marked_dead) return Trap(inst.op == kCheckFree ? "double free" : "use after free");
  if (inst.op == kCheckFree) {
    if (pointer.bits != 0) Trap("free of a pointer into the middle of a block");
    block.marked_dead = true;
  } else if (!in_bounds) {
    Trap("access out of bounds");
  } else if (inst.op == kCheckStore) {
    block.text[pointer.bits] = 1;
  } else if (block.text[pointer.bits] == 0) {
    Trap("read of memory that was never written");
  }
}

Word Machine::NewClosure(FuncId code, const Words& captured, uint32_t environment, Life life) {
  const Function& function = module_[code];
  const TypeList types =
      function.TypesOf(absl::MakeConstSpan(function.params()).first(captured.size()));
  return heap_.New({.kind = Kind::kClosure,
                    .life = life,
                    .symbol = code.index,
                    .environment = environment,
                    .bytes = layouts_.OfClosure(types).size,
                    .fields = {captured.begin(), captured.end()}});
}

Word Machine::Construct(const Inst& inst) {
  if (inst.op == Opcode::kConstruct && inst.operands.empty()) return {inst.symbol};
  const bool is_constant =
      inst.has(kConstant) || (inst.operands.empty() && !module_[inst.function()].parent.valid());
  if (const auto made = is_constant ? constants_.find(&inst) : constants_.end();
      made != constants_.end())
    return made->second;
  const Life life = is_constant          ? Life::kImmortal
                    : inst.has(kOnStack) ? Life::kFrame
                                         : Life::kCounted;
  Words fields = Gather(inst.operands);
  Word word;
  if (inst.op == Opcode::kClosure) {
    word = NewClosure(inst.function(), fields, EnvironmentFor(inst.function()), life);
  } else {
    const int64_t bytes = layouts_.Of(inst.ctor()).size;
    if (inst.has(kReusing)) {
      word = fields.back();
      fields.pop_back();
    }
    if (word.object == 0) {
      word = heap_.New({.life = life, .bytes = bytes});
    } else {
      Object& cell = heap_.Get(word, Kind::kToken);
      if (cell.bytes != bytes) heap_.Fail("reuse of a cell of another size");
      cell.kind = Kind::kCell;
      ++heap_.counters.reuses;
    }
    heap_.Get(word).symbol = inst.symbol;
    heap_.Get(word).is_of_unique_type = module_.IsUniqueData(module_[inst.ctor()].type);
    heap_.Get(word).fields.assign(fields.begin(), fields.end());
  }
  if (is_constant) constants_[&inst] = word;
  return word;
}

Object& Machine::Cell(Word word, CtorId ctor) {
  Object& cell = heap_.Get(word, Kind::kCell);
  if (cell.symbol != ctor.index) heap_.Fail("the value has another constructor");
  return cell;
}

void Machine::Take(const Inst& inst) {
  const Word word = Operand(inst, 0);
  if (module_[inst.ctor()].fields.empty()) {
    if (word.object != 0 || word.bits != inst.symbol)
      heap_.Fail("the value has another constructor");
    return;
  }
  Object& cell = Cell(word, inst.ctor());
  if (!running()) return;
  const bool unique = cell.life == Life::kCounted && cell.count == 1;
  if (!unique && inst.has(kKnownUnique))
    return heap_.Fail("an object that was declared unique is shared");
  const bool gives_token = AsTake(inst).token.valid();
  size_t next = gives_token ? 1 : 0;
  for (size_t i = 0; i < cell.fields.size(); ++i) {
    const bool wanted = AsTake(inst).Takes(i);
    if (wanted) At(inst.results[next++]) = cell.fields[i];
    if (wanted && !unique) heap_.Retain(cell.fields[i]);
    if (!wanted && unique) heap_.Release(cell.fields[i]);
  }
  Word token;
  if (!unique) {
    if (inst.has(kCopying)) token = heap_.New({.kind = Kind::kToken, .bytes = cell.bytes});
    // Filling the copy is no reuse.
    if (inst.has(kCopying)) --heap_.counters.reuses;
    heap_.Release(word);
  } else if (gives_token) {
    // Old references to the cell must not work again when it is reused.
    cell.kind = Kind::kToken;
    cell.is_watched = false;
    cell.fields.clear();
    token = {0, word.object, ++cell.generation};
  } else {
    heap_.Discard(word);
  }
  if (gives_token) At(inst.results[0]) = token;
}

// The fields of a hole are the root of the result, and the cell that waits for a field.
void Machine::Plug(Object& hole, Word value) {
  if (!running()) return;
  if (hole.fields[1].object == 0) {
    hole.fields[0] = value;
  } else if (Object& cell = heap_.Get(hole.fields[1], Kind::kCell); running()) {
    if (cell.count != 1) heap_.Fail("write to a shared object");
    cell.fields[hole.symbol] = value;
  }
}

namespace {
uint64_t KindOf(const Object& object) {
  if (object.kind == Kind::kOpaque) return kFirstOpaqueKind + object.symbol;
  if (object.kind == Kind::kString) return kStringKind;
  return object.kind == Kind::kClosure ? kFunctionKind : kOtherKind;
}
}  // namespace

void Machine::ComputeObject(const Inst& inst) {
  using enum Opcode;
  if (inst.op == kKeep) return;
  if (inst.op == kTake) return Take(inst);
  if (inst.op == kRelease) return heap_.Release(Operand(inst, 0));
  Word result = inst.operands.empty() ? Word() : Operand(inst, 0);
  switch (inst.op) {
    case kConstruct:
    case kClosure:
      result = Construct(inst);
      break;
    case kField:
      if (const Object& cell = Cell(result, inst.ctor()); running())
        result = cell.fields[AsField(inst).position];
      break;
    case kBox: {
      const TypeId type = fn().TypeOf(inst.operands[0]);
      const bool is_small = IsInteger(type) && result.bits + (uint64_t{1} << 62) < uint64_t{1}
                                                                                       << 63;
      if (layouts_.BoxesOnHeap(type) && !is_small)
        result =
            heap_.New({.kind = Kind::kBox, .bytes = 8 + layouts_.SizeOf(type), .fields = {result}});
      break;
    }
    case kUnbox:
      // A scalar that is taken from anything else is undefined, but no fault yet.
      if (IsScalar(fn().TypeOf(inst.result())) && result.object != 0 &&
          heap_.Get(result).kind != Kind::kBox)
        result = Word::Unset();
      if (!layouts_.BoxesOnHeap(fn().TypeOf(inst.result())) || result.object == 0) break;
      if (const Object& box = heap_.Get(result, Kind::kBox); running()) result = box.fields[0];
      break;
    case kSame: {
      const Word other = Operand(inst, 1);
      result = result.is_unset() || other.is_unset()
                   ? Word::Unset()
                   : Word{result.bits == other.bits && result.object == other.object &&
                                  result.generation == other.generation
                              ? 1U
                              : 0U};
      break;
    }
    case kKind:
      result = {result.object == 0 ? uint64_t{kOtherKind} : KindOf(heap_.Get(result))};
      break;
    case kHole:
      result = heap_.New({.kind = Kind::kHole, .life = Life::kFrame, .fields = {Word(), Word()}});
      break;
    case kExtend:
    case kFill: {
      Object& hole = heap_.Get(result, Kind::kHole);
      Plug(hole, Operand(inst, 1));
      if (!running()) return;
      if (inst.op == kFill) {
        const Word root = hole.fields[0];
        heap_.Discard(std::exchange(result, root));
      } else {
        hole.fields[1] = Operand(inst, 1);
        hole.symbol = AsField(inst).position;
      }
      break;
    }
    default:
      Retain(result);
  }
  At(inst.result()) = result;
}

}  // namespace reclaim::interpreter

#include <algorithm>
#include <utility>

#include "reclaim/backends/interpreter/machine.h"
#include "reclaim/ir/views.h"
namespace reclaim::interpreter {

Machine::View Machine::ViewOf(ValueId array) {
  const Word word = At(array);
  heap_.Get(word, Object::Kind::kBlock);
  const uint32_t rank = module_[fn().TypeOf(array)].rank();
  const int64_t* layout =
      &layouts_of_views_[running() && word.bits + 2 * uint64_t{rank} < layouts_of_views_.size()
                             ? word.bits
                             : 0];
  return {word,
          layout[0],
          {layout + 1, layout + 1 + rank},
          {layout + 1 + rank, layout + 1 + rank + rank}};
}

Word Machine::Pack(const View& view) {
  Word word = view.block;
  word.bits = layouts_of_views_.size();
  layouts_of_views_.push_back(view.offset);
  layouts_of_views_.insert(layouts_of_views_.end(), view.sizes.begin(), view.sizes.end());
  layouts_of_views_.insert(layouts_of_views_.end(), view.strides.begin(), view.strides.end());
  return word;
}

Machine::View Machine::NewArray(TypeId type, absl::Span<const int64_t> sizes, Word spare) {
  constexpr int64_t kMaxElements = int64_t{1} << 28;
  View view{.sizes = {sizes.begin(), sizes.end()}, .strides = {sizes.begin(), sizes.end()}};
  int64_t length = 1;
  for (size_t axis = sizes.size(); axis-- > 0;) {
    view.strides[axis] = length;
    if (sizes[axis] < 0 || sizes[axis] > kMaxExtent ||
        __builtin_mul_overflow(length, sizes[axis], &length))
      Trap("out of memory");
  }
  if (length > kMaxElements) Trap("out of memory");
  if (!running()) return view;
  Object* old = counting() && spare.object != 0 ? &heap_.Get(spare) : nullptr;
  if (old != nullptr && old->count == 1 && std::ssize(old->fields) == length) {
    ++heap_.counters.reuses;
    old->fields.assign(length, Word::Unset());
    view.block = spare;
    return view;
  }
  Release(spare);
  view.block = heap_.New({.kind = Object::Kind::kBlock,
                          .bytes = length * layouts_.SizeOf(module_[type].element),
                          .fields = std::vector<Word>(length, Word::Unset())});
  return view;
}

void Machine::Blit(TypeId type, const View& to, const View& from) {
  if (!running() || std::ranges::count(to.sizes, 0) > 0) return;
  if (to.sizes != from.sizes) return heap_.Fail("copy between arrays of different shapes");
  std::vector<Word>&target = heap_.Get(to.block).fields, &source = heap_.Get(from.block).fields;
  std::vector<int64_t> index(to.sizes.size());
  int64_t write_at = to.offset, read_at = from.offset;
  for (size_t axis = 0; axis < index.size() && running();) {
    Retain(source[read_at]);
    Release(std::exchange(target[write_at], source[read_at]));
    heap_.counters.copied_bytes += layouts_.SizeOf(module_[type].element);
    for (axis = index.size() - 1; axis < index.size(); --axis) {
      const int64_t step = index[axis] + 1 < to.sizes[axis] ? 1 : -index[axis];
      index[axis] += step;
      write_at += step * to.strides[axis];
      read_at += step * from.strides[axis];
      if (step == 1) break;
    }
  }
}

Machine::View Machine::Duplicate(TypeId type, const View& view) {
  View copy = NewArray(type, view.sizes);
  Blit(type, copy, view);
  return copy;
}

// It keeps and takes memory as emitted code does, since destructors and counters show that.
Machine::View Machine::Resize(TypeId type, View view, int64_t rows) {
  Object& block = heap_.Get(view.block);
  bool moves = counting() && block.count == 1;
  int64_t width = 1, length = 0;
  for (size_t axis = view.sizes.size(); axis-- > 0;) {
    moves &= view.strides[axis] == width;
    if (axis > 0) width *= view.sizes[axis];
  }
  const int64_t had = view.sizes[0];
  if (moves && !__builtin_mul_overflow(rows, width, &length) &&
      length <= std::ssize(block.fields) - view.offset) {
    for (int64_t i = length; i < had * width; ++i)
      Release(std::exchange(block.fields[view.offset + i], Word::Unset()));
    view.sizes[0] = rows;
    return view;
  }
  view.sizes[0] = moves ? std::max(rows, 2 * had) : rows;
  View moved = NewArray(type, view.sizes);
  if (!running()) return moved;
  if (moves) {
    std::swap_ranges(block.fields.begin() + view.offset,
                     block.fields.begin() + view.offset + had * width,
                     heap_.Get(moved.block).fields.begin());
  } else {
    moved.sizes[0] = view.sizes[0] = std::min(had, rows);
    Blit(type, moved, view);
  }
  Release(view.block);
  moved.sizes[0] = rows;
  return moved;
}

// What the operands after the first select, if it is in range.
std::optional<Machine::View> Machine::Select(const Inst& inst, const View& whole, uint64_t picked) {
  View part{whole.block, whole.offset};
  for (size_t axis = 0, next = 1; axis < whole.sizes.size(); ++axis) {
    const bool is_range = (picked >> axis & 1) == 0;
    const uint64_t size = whole.sizes[axis], from = Operand(inst, next++).bits,
                   to = is_range ? Operand(inst, next++).bits : from;
    if (is_range ? from > to || to > size : from >= size) {
      if (inst.has(kInBounds)) heap_.Fail("an index that was declared in bounds is not");
      if (inst.op != Opcode::kWindow) Trap("index out of bounds");
      return std::nullopt;
    }
    part.offset += static_cast<int64_t>(from) * whole.strides[axis];
    if (!is_range) continue;
    part.sizes.push_back(static_cast<int64_t>(to - from));
    part.strides.push_back(whole.strides[axis]);
  }
  return part;
}

// `update`, `paste` and `write`.
void Machine::Overwrite(const Inst& inst) {
  const TypeId type = fn().TypeOf(inst.operands[0]);
  const View whole = inst.op == Opcode::kWrite ? ViewOf(inst.operands[0])
                                               : Duplicate(type, ViewOf(inst.operands[0]));
  const std::optional<View> part =
      running() ? Select(inst, whole, AsSelection(inst).picked) : std::nullopt;
  if (!part) return;
  if (inst.op == Opcode::kPaste) {
    const View source = ViewOf(inst.operands.back());
    if (source.sizes != part->sizes) Trap("the shapes differ");
    Blit(type, *part, source);
  } else {
    Object& block = heap_.Get(whole.block);
    if (block.count != 1) heap_.Fail("write to a shared array");
    Release(std::exchange(block.fields[part->offset], At(inst.operands.back())));
  }
  if (inst.op != Opcode::kWrite) At(inst.result()) = Pack(whole);
}

void Machine::ComputeArray(const Inst& inst) {
  using enum Opcode;
  if (inst.op == kUpdate || inst.op == kPaste || inst.op == kWrite) return Overwrite(inst);
  std::vector<int64_t> numbers;
  for (ValueId operand : inst.operands) {
    if (fn().TypeOf(operand) != kI64Type) continue;
    if (At(operand).is_unset()) return heap_.Fail("use of an undefined value");
    numbers.push_back(static_cast<int64_t>(At(operand).bits));
  }
  if (inst.op == kSize) {
    if (numbers[0] < 0 || numbers[0] > kMaxExtent)
      Trap(numbers[0] < 0 ? "the size of an array is negative" : "out of memory");
    At(inst.result()) = Operand(inst, 0);
    return;
  }
  if (inst.op == kBlank) {
    At(inst.result()) = Pack(NewArray(fn().TypeOf(inst.result()), numbers,
                                      inst.has(kReusing) ? At(inst.operands.back()) : Word()));
    return;
  }
  const TypeId type = fn().TypeOf(inst.operands[0]);
  // An undefined array may be passed along, and has no elements.
  if (Operand(inst, 0).is_unset() && (inst.op == kDim || inst.op == kFreeze)) {
    At(inst.result()) = Word::Unset();
    return;
  }
  View view = ViewOf(inst.operands[0]);
  if (!running()) return;
  switch (inst.op) {
    case kDim:
      At(inst.result()) = {static_cast<uint64_t>(view.sizes[AsAxis(inst).axis])};
      return;
    case kIndex:
      if (const std::optional<View> element = Select(inst, view, ~uint64_t{0}))
        Retain(At(inst.result()) = heap_.Get(view.block).fields[element->offset]);
      return;
    case kSameShape:
      if (view.sizes != ViewOf(inst.operands[1]).sizes) Trap("the shapes differ");
      return;
    case kBlit:
      if (heap_.Get(view.block).count != 1) heap_.Fail("write to a shared array");
      return Blit(type, view, ViewOf(inst.operands[1]));
    case kSlice:
    case kWindow: {
      const size_t rank = module_[fn().TypeOf(inst.result())].rank();
      view = Select(inst, view, AsSelection(inst).picked)
                 .value_or(View{view.block, 0, decltype(View::sizes)(rank, 0),
                                decltype(View::sizes)(rank, 0)});
      break;
    }
    case kTranspose:
      std::swap(view.sizes[AsAxis(inst).axis], view.sizes[AsAxis(inst).axis + 1]);
      std::swap(view.strides[AsAxis(inst).axis], view.strides[AsAxis(inst).axis + 1]);
      break;
    case kResize:
      view = Resize(type, view, numbers[0]);
      break;
    case kFit:
      if (!std::ranges::equal(view.sizes, numbers)) view = NewArray(type, numbers);
      break;
    case kMakeUnique:
      // Before counting, nothing says whether it is shared.
      if (counting() && heap_.Get(view.block).count == 1) break;
      view = Duplicate(type, view);
      Release(Operand(inst, 0));
      break;
    default:
      break;
  }
  At(inst.result()) = Pack(view);
}

}  // namespace reclaim::interpreter

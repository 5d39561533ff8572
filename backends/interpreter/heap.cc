#include "reclaim/backends/interpreter/heap.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"

namespace reclaim {
std::string HeapCounters::ToJson() const {
  return absl::StrCat(R"({"allocations":)", allocations, R"(,"frees":)", frees, R"(,"leaked":)",
                      leaked, R"(,"peak_bytes":)", peak_bytes, R"(,"retains":)", retains,
                      R"(,"releases":)", releases, R"(,"reuses":)", reuses, R"(,"copied_bytes":)",
                      copied_bytes, "}");
}

namespace interpreter {

void Heap::Fail(std::string_view message) {
  if (fault.empty()) fault = message;
}

Word Heap::New(Object object) {
  if (object.life <= Object::Life::kStatic) {
    ++counters.allocations;
    live_bytes_ += object.bytes;
    counters.peak_bytes = std::max(counters.peak_bytes, live_bytes_);
  }
  if (unused_.empty()) {
    unused_.push_back(objects_.size());
    objects_.emplace_back();
  }
  const uint32_t index = unused_.back();
  unused_.pop_back();
  object.generation = objects_[index].generation;
  objects_[index] = std::move(object);
  return {0, index, objects_[index].generation};
}

void Heap::Grow(Object& object, int64_t bytes) {
  object.bytes += bytes;
  live_bytes_ += bytes;
  counters.peak_bytes = std::max(counters.peak_bytes, live_bytes_);
}

Object& Heap::Get(Word word) {
  if (word.object != 0 && objects_[word.object].generation == word.generation)
    return objects_[word.object];
  Fail(word.object != 0  ? "use after free"
       : word.is_unset() ? "use of an undefined value"
                         : "the value is no object");
  return objects_[0] = {.life = Object::Life::kImmortal};
}

Object& Heap::Get(Word word, Object::Kind kind) {
  Object& object = Get(word);
  if (object.kind == kind) return object;
  Fail("the value is of another type");
  return objects_[0] = {.kind = kind, .life = Object::Life::kImmortal};
}

void Heap::Retain(Word word) {
  if (word.object == 0) return;
  Object& object = Get(word);
  if (object.life == Object::Life::kImmortal) return;
  if (object.life != Object::Life::kCounted || object.is_of_unique_type)
    return Fail("retain of an object without a count");
  ++object.count;
  ++counters.retains;
}

bool Heap::Decrement(Word word) {
  if (word.object == 0) return false;
  Object& object = Get(word);
  if (object.life == Object::Life::kImmortal) return false;
  if (object.life != Object::Life::kCounted || object.kind == Object::Kind::kToken) {
    Fail("release of an object without a count");
    return false;
  }
  if (!object.is_of_unique_type) ++counters.releases;
  return --object.count == 0;
}

void Heap::Release(Word word) {
  if (Decrement(word)) Destroy(word);
}

void Heap::Free(Word word) {
  if (word.object == 0) return;
  if (objects_[word.object].generation != word.generation) return Fail("double free");
  if (word.bits != 0) return Fail("free of a pointer into the middle of a block");
  Destroy(word);
}

void Heap::Destroy(Word word) {
  // Depth first and in the order of the fields, as in emitted code, since destructors show it.
  std::vector<Word> held;
  const auto end = [&](Word dead) {
    const Object& object = Get(dead);
    if (object.kind == Object::Kind::kOpaque && on_destroy) on_destroy(object);
    for (size_t i = object.fields.size(); i-- > 0;) {
      if (object.fields[i].object != 0) held.push_back(object.fields[i]);
    }
    Discard(dead);
  };
  for (end(word); !held.empty() && fault.empty();) {
    const Word next = held.back();
    held.pop_back();
    if (Decrement(next)) end(next);
  }
}

void Heap::Discard(Word word) {
  Object& object = Get(word);
  if (!fault.empty()) return;
  if (object.life <= Object::Life::kStatic) {
    ++counters.frees;
    live_bytes_ -= object.bytes;
  }
  object = {.generation = object.generation + 1};
  unused_.push_back(word.object);
}

}  // namespace interpreter

}  // namespace reclaim

#ifndef RECLAIM_BACKENDS_INTERPRETER_HEAP_H_
#define RECLAIM_BACKENDS_INTERPRETER_HEAP_H_

#include <cstdint>
#include <deque>
#include <functional>
#include <string>
#include <vector>

#include "reclaim/ir/ids.h"

namespace reclaim {

// What a run did with memory. The same as `--stats` reports for a native program.
struct HeapCounters {
  int64_t allocations = 0;
  int64_t frees = 0;
  int64_t leaked = 0;
  int64_t peak_bytes = 0;
  int64_t retains = 0;
  int64_t releases = 0;
  int64_t reuses = 0;
  int64_t copied_bytes = 0;

  std::string ToJson() const;
};

namespace interpreter {

// Any value. A reference names its object and that object's generation, so that a stale one is
// caught even after the entry was used again. `bits` holds a scalar, a pointer's offset, or the
// constructor of a value without fields.
struct Word {
  static constexpr uint32_t kUnset = ~uint32_t{0};

  uint64_t bits = 0;
  uint32_t object = 0;
  uint32_t generation = 0;

  static Word Unset() { return {.generation = kUnset}; }
  bool is_unset() const { return object == 0 && generation == kUnset; }
};

struct Object {
  enum class Kind : uint8_t { kCell, kToken, kClosure, kString, kBox, kBlock, kOpaque, kHole };
  enum class Life : uint8_t {
    kCounted,
    kStatic,  // On the heap, without a count.
    kFrame,   // Not on the heap, and ended by `free`.
    kImmortal,
  };

  Kind kind = Kind::kCell;
  Life life = Life::kCounted;
  // The input freed it, or began to.
  bool marked_dead = false;
  // Releasing it changes no count, since it has none.
  bool is_of_unique_type = false;
  bool is_watched = false;
  uint32_t generation = 0;
  // Its constructor, function or opaque type; of a hole, the field to fill.
  uint32_t symbol = 0;
  // Of a closure of a nested function: the values of the enclosing ones.
  uint32_t environment = 0;
  int64_t count = 1;
  int64_t bytes = 0;
  std::vector<Word> fields;
  std::string text;
};

// Objects with exact counts. Misuse sets `fault` and goes on harmlessly.
class Heap {
 public:
  HeapCounters counters;
  std::string fault;
  // Runs when an opaque object dies.
  std::function<void(const Object&)> on_destroy;

  Word New(Object object);
  void Grow(Object& object, int64_t bytes);
  // A stand-in if the reference is stale or the object of another kind.
  Object& Get(Word word, Object::Kind kind);
  Object& Get(Word word);
  void Fail(std::string_view message);

  void Retain(Word word);
  void Release(Word word);
  // Ends an object that has no count, releasing what it holds.
  void Free(Word word);
  // Ends an object whose fields have been moved out.
  void Discard(Word word);

  // In cycles.cc. Only the cycles through a watched object are ever freed, as in emitted code.
  void Watch(Word word, bool collects_at_once);
  void FreeCycles();

 private:
  // Returns whether that was the last reference.
  bool Decrement(Word word);
  void Destroy(Word word);

  std::deque<Object> objects_{1};
  std::vector<uint32_t> unused_;
  int64_t live_bytes_ = 0;
  std::vector<Word> watched_;
  // In live bytes and watched objects together.
  int64_t next_collection_ = 0;
};

}  // namespace interpreter

}  // namespace reclaim

#endif  // RECLAIM_BACKENDS_INTERPRETER_HEAP_H_

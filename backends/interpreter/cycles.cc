#include <utility>

#include "absl/container/flat_hash_map.h"
#include "reclaim/backends/interpreter/heap.h"

namespace reclaim::interpreter {

void Heap::Watch(Word word, bool collects_at_once) {
  constexpr int64_t kLeastRoom = 256 << 10;
  Object& object = Get(word);
  if (object.life == Object::Life::kCounted && !std::exchange(object.is_watched, true))
    watched_.push_back(word);
  if (!collects_at_once && live_bytes_ + std::ssize(watched_) < next_collection_ + kLeastRoom)
    return;
  FreeCycles();
  next_collection_ = 2 * (live_bytes_ + std::ssize(watched_));
}

void Heap::FreeCycles() {
  std::erase_if(watched_,
                [&](Word word) { return objects_[word.object].generation != word.generation; });
  // For all that the watched objects reach, the references that come from elsewhere.
  absl::flat_hash_map<uint32_t, int64_t> outside;
  std::vector<uint32_t> reached;
  const auto reach = [&](Word word) -> int64_t& {
    const auto [entry, is_new] = outside.try_emplace(word.object, objects_[word.object].count);
    if (is_new) reached.push_back(word.object);
    return entry->second;
  };
  for (Word word : watched_) reach(word);
  for (size_t next = 0; next < reached.size(); ++next) {
    for (Word field : objects_[reached[next]].fields) {
      if (field.object != 0 && Get(field).life == Object::Life::kCounted) --reach(field);
    }
  }
  std::erase_if(reached, [&](uint32_t object) { return outside[object] == 0; });
  for (size_t next = 0; next < reached.size(); ++next) {
    for (Word field : objects_[reached[next]].fields) {
      const auto entry = outside.find(field.object);
      if (entry != outside.end() && entry->second++ == 0) reached.push_back(field.object);
    }
  }
  std::vector<Word> dead = watched_;
  std::erase_if(dead, [&](Word word) { return outside[word.object] != 0; });
  for (Word word : dead) ++Get(word).count;
  for (Word word : dead) {
    for (Word field : std::exchange(Get(word).fields, {})) Release(field);
    Release(word);
  }
}

}  // namespace reclaim::interpreter

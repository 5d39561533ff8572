#ifndef RECLAIM_DOCS_ML_SCOPE_H_
#define RECLAIM_DOCS_ML_SCOPE_H_

#include <map>
#include <string>
#include <utility>
#include <vector>

namespace reclaim {

// What names mean, with the latest binding of each first.
template <typename Meaning>
class MlScope {
 public:
  void Bind(const std::string& name, Meaning meaning) {
    meanings_[name].push_back(std::move(meaning));
    order_.push_back(name);
  }
  const Meaning* Find(const std::string& name) const {
    const auto found = meanings_.find(name);
    return found == meanings_.end() || found->second.empty() ? nullptr : &found->second.back();
  }
  size_t size() const { return order_.size(); }
  // Forgets what was bound since the scope had that size.
  void ShrinkTo(size_t size) {
    for (; order_.size() > size; order_.pop_back()) meanings_[order_.back()].pop_back();
  }

 private:
  std::map<std::string, std::vector<Meaning>> meanings_;
  std::vector<std::string> order_;
};

}  // namespace reclaim

#endif  // RECLAIM_DOCS_ML_SCOPE_H_

#ifndef RECLAIM_BACKENDS_C_LISTING_H_
#define RECLAIM_BACKENDS_C_LISTING_H_

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "reclaim/backends/c/limits.h"

namespace reclaim::c {

// How hard the C compiler works on a definition.
enum class Effort : uint8_t { kFull, kLight, kPlain, kData };

// Where a sequence is cut depends only on what stands near the cut, so an edit moves few cuts.
class Cutter {
 public:
  explicit Cutter(size_t usual_size) : half_(std::max<size_t>(usual_size / 2, 1)) {}
  bool CutsAfter(std::string_view name, size_t size);

 private:
  size_t half_, since_cut_ = 0;
};

// The declarations and definitions of a C program by name, and their spread over files. A file
// declares only what it mentions, so its text changes only with its own code.
//
// Costs: linear in the output.
class Listing {
 public:
  // What is not listed by name.
  struct Setting {
    // Starts every file.
    std::string head;
    // In the first file: the runtime, the emitted code that it calls, and more of the runtime.
    std::string before, entry_points, after;
  };

  // A type, a prototype or an inline function. Several of one name go together.
  void Declare(const std::string& name, std::string_view text);
  // If it is `beside` another definition, the two share a file.
  void Define(std::string name, std::string text, Effort effort, std::string beside = "");

  size_t bytes_of_code() const { return bytes_of_code_; }
  CProgram InOneFile(const Setting& setting) const;
  CProgram InFiles(const Setting& setting, size_t file_microseconds) const;

 private:
  struct Definition {
    std::string name, text;
    Effort effort;
    std::string beside;
  };
  using File = std::vector<const Definition*>;

  std::vector<File> Distribute(size_t file_microseconds) const;
  // The declarations that `file` and `more` need, each after those that it mentions itself. The
  // file's own data stands among them, and so needs none.
  std::string Preamble(const File& file, std::string_view more) const;
  static std::string CodeOf(const File& file);
  std::string FirstFile(const Setting& setting, std::string_view head, const File& file) const;

  absl::flat_hash_map<std::string, std::string> declarations_;
  std::vector<Definition> definitions_;
  size_t bytes_of_code_ = 0;
};

}  // namespace reclaim::c

#endif  // RECLAIM_BACKENDS_C_LISTING_H_

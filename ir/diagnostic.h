#ifndef RECLAIM_IR_DIAGNOSTIC_H_
#define RECLAIM_IR_DIAGNOSTIC_H_

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/types/span.h"

namespace reclaim {

// A place in a source file. Lines and columns count from 1, columns in characters; line 0 is
// nowhere.
struct Location {
  uint32_t file = 0;
  uint32_t line = 0;
  uint32_t column = 0;

  bool known() const { return line != 0; }
  friend auto operator<=>(const Location&, const Location&) = default;
};

struct Note {
  Location location;
  std::string message;
};

struct Diagnostic {
  enum class Severity : uint8_t { kError, kWarning };

  Location location;
  std::string message;
  std::vector<Note> notes;
  Severity severity = Severity::kError;
};

// The files that locations point into. Copies share the text.
class Sources {
 public:
  // Returns the file's number. A byte-order mark is dropped.
  uint32_t Add(std::string_view path, std::string_view text);

  // The same, for a file of some library, which the user did not write and need not have.
  uint32_t AddLibrary(std::string_view path);

  size_t size() const { return files_.size(); }
  bool IsUsers(Location location) const {
    return location.known() && !files_[location.file]->is_library;
  }
  std::string_view path(uint32_t file) const { return files_[file]->path; }
  std::string_view text(uint32_t file) const { return files_[file]->text; }
  // Without its line ending; empty if the file has no such line.
  std::string_view Line(Location location) const;
  Location LocationOf(uint32_t file, size_t byte_offset) const;

  // "file:line:col"
  std::string Describe(Location location) const;
  // "file:line:col: error: message", the source line, and the notes likewise.
  std::string Render(const Diagnostic& diagnostic) const;

  // An InvalidArgument status whose message is the rendered diagnostics, or OK for none.
  absl::Status ToStatus(absl::Span<const Diagnostic> diagnostics) const;
  absl::Status Error(Location location, std::string_view message) const;

 private:
  struct File {
    std::string path;
    std::string text;
    std::vector<size_t> line_starts;
    bool is_library = false;
  };
  void AppendMessage(Location location, std::string_view label, std::string_view message,
                     std::string& out) const;

  std::vector<std::shared_ptr<const File>> files_;
};

}  // namespace reclaim

#endif  // RECLAIM_IR_DIAGNOSTIC_H_

#ifndef RECLAIM_FRONTENDS_LEAN_GLUE_H_
#define RECLAIM_FRONTENDS_LEAN_GLUE_H_

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "reclaim/frontends/lean/export_format.h"

namespace reclaim::lean {

// The C that a translated program needs besides its own code and the Lean runtime target.
struct Glue {
  // Follows the runtime's header, and defines the inline functions that `declared` names.
  std::string header;
  std::set<std::string> declared;
  // Follows the runtime's source. It starts Lean's library, and reaches variables.
  std::string source;
  // Files to compile apart, each with the flags that its number stands for. Like Lean's own C, they
  // see `lean.h` and nothing else.
  std::map<int, std::string> units;
};

class GlueWriter {
 public:
  // `units` gives the number of the unit of each module that has one.
  GlueWriter(const Export& exported, const std::map<std::string, int>& units);

  // The C function through which the code of module `caller` reaches a declaration without a body.
  std::string NameFor(const Declaration& source, uint32_t caller);
  // Defines the variable of an exported constant, and gives the C function that sets it.
  std::string ExportVariable(const Declaration& source);

  Glue Finish() &&;

 private:
  std::string Prototypes(const Declaration& source) const;
  void StartLibrary();

  const Export& exported_;
  // By module. 0 is none.
  std::vector<int> unit_of_;
  // The user's plain externs, by C name.
  std::map<std::string, const Declaration*, std::less<>> users_externs_;
  std::map<std::pair<std::string, int>, std::string> names_;
  Glue glue_;
};

}  // namespace reclaim::lean

#endif  // RECLAIM_FRONTENDS_LEAN_GLUE_H_

#ifndef CONSUMER_IR_MODULE_H_
#define CONSUMER_IR_MODULE_H_

#include <cstddef>
#include <cstdint>
#include <vector>

namespace consumer {

// Three-address code with one instruction per node.
struct Module {
  struct Line {
    int result;
    std::vector<int> operands, next;
  };
  std::vector<Line> lines;

  size_t NumNodes() const { return lines.size(); }
  static int Entry() { return 0; }
  const std::vector<int>& Successors(uint32_t line) const { return lines[line].next; }
  size_t NumValues() const { return lines.size(); }
  void ForEachDefinition(uint32_t line, auto visit) const { visit(lines[line].result); }
  void ForEachUse(uint32_t line, auto visit) const {
    for (int operand : lines[line].operands) visit(operand);
  }

  // Each result carries its operands, and that of the last line gets out.
  static size_t NumFunctions() { return 1; }
  void Describe(auto& facts) const {
    for (const Line& line : lines) {
      for (int operand : line.operands) facts.Flow(operand, line.result);
    }
    facts.Escape(lines.back().result, /*reason=*/7);
  }
};

}  // namespace consumer

#endif  // CONSUMER_IR_MODULE_H_

#ifndef RECLAIM_ANALYSIS_TOY_IR_H_
#define RECLAIM_ANALYSIS_TOY_IR_H_

#include <algorithm>
#include <cstdint>
#include <list>
#include <random>
#include <set>
#include <vector>
namespace reclaim::toy {

// A second IR for testing the generic analyses, shaped unlike ours: linked lists of statements, and
// the entry last. With it come oracles that follow the definitions.
struct Program {
  struct Statement {
    int defines = -1;
    std::set<int> uses;
  };
  struct Block {
    std::list<Statement> statements;
    std::list<int> next;
  };
  std::vector<Block> blocks;
  int num_values = 0;

  size_t NumNodes() const { return blocks.size(); }
  uint32_t Entry() const { return blocks.size() - 1; }
  const std::list<int>& Successors(uint32_t node) const { return blocks[node].next; }
  size_t NumValues() const { return num_values; }
  template <typename Visit>
  void ForEachDefinition(uint32_t node, Visit visit) const {
    for (const Statement& statement : blocks[node].statements) {
      if (statement.defines >= 0) visit(statement.defines);
    }
  }
  template <typename Visit>
  void ForEachUse(uint32_t node, Visit visit) const {
    for (const Statement& statement : blocks[node].statements)
      std::ranges::for_each(statement.uses, visit);
  }

  // By paths that stay in `allowed`, if that is given, and avoid `avoided`.
  std::set<uint32_t> Reachable(uint32_t from, int64_t avoided = -1,
                               const std::set<uint32_t>* allowed = nullptr) const {
    std::set<uint32_t> seen;
    for (std::vector<uint32_t> work = {from}; !work.empty();) {
      const uint32_t node = work.back();
      work.pop_back();
      if (node == avoided || (allowed != nullptr && !allowed->contains(node)) ||
          !seen.insert(node).second)
        continue;
      work.insert(work.end(), blocks[node].next.begin(), blocks[node].next.end());
    }
    return seen;
  }
  bool Dominates(uint32_t above, uint32_t below) const {
    return Reachable(Entry()).contains(below) && !Reachable(Entry(), above).contains(below);
  }

  // By iterating the equations until nothing changes.
  std::vector<std::set<uint32_t>> LiveIn() const {
    std::vector<std::set<uint32_t>> live(blocks.size());
    for (size_t round = 0; round <= blocks.size(); ++round) {
      for (uint32_t node : Reachable(Entry())) {
        std::set<uint32_t> needed;
        for (int next : blocks[node].next) needed.insert(live[next].begin(), live[next].end());
        ForEachUse(node, [&](int value) { needed.insert(value); });
        ForEachDefinition(node, [&](int value) { needed.erase(value); });
        live[node] = needed;
      }
    }
    return live;
  }
};

// With irreducible loops, repeated edges and unreachable blocks. Values are numbered sparsely.
inline Program RandomProgram(uint32_t seed) {
  std::mt19937 random(seed);
  Program program{std::vector<Program::Block>(2 + random() % 11)};
  const uint32_t size = program.NumNodes();
  for (Program::Block& block : program.blocks) {
    for (size_t count = random() % 8 == 0 ? 0 : 1 + random() % 2; count > 0; --count)
      block.next.push_back(static_cast<int>(random() % (size - 1)));
    block.statements.push_back({program.num_values});
    program.num_values += 1 + static_cast<int>(random() % 40);
  }
  for (uint32_t node = 0; node < size; ++node) {
    for (uint32_t home = 0; home < size; ++home) {
      if (random() % 3 == 0 && program.Dominates(home, node))
        program.blocks[node].statements.push_back(
            {-1, {program.blocks[home].statements.front().defines}});
    }
  }
  return program;
}

inline constexpr uint32_t kNumSeeds = 150;

template <typename Range>
std::set<uint32_t> AsSet(const Range& range) {
  return {range.begin(), range.end()};
}

}  // namespace reclaim::toy

#endif  // RECLAIM_ANALYSIS_TOY_IR_H_

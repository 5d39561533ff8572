// Patterns become a backtracking automaton: rows that test the same value share one dispatch, and
// a row that fails goes on to the rows below. Each arm is emitted once, so code never multiplies.

#include <algorithm>
#include <iterator>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "reclaim/base/text.h"
#include "reclaim/ir/text/lowerer.h"

namespace reclaim {

struct Lowerer::MatchRow {
  size_t arm;
  std::vector<std::pair<ValueId, NodeId>> tests;
  std::vector<std::pair<const Token*, ValueId>> bindings;
};

// Rows to try in order at the end of `block`.
struct Lowerer::MatchTask {
  BlockId block;
  std::vector<MatchRow> rows;
  BlockId otherwise;
};

struct Lowerer::MatchArm {
  BlockId block;
  BlockId guard_fails;
  std::vector<std::pair<const Token*, ValueId>> bindings;
};

void Lowerer::AddTest(MatchRow& row, ValueId value, NodeId pattern) {
  const Node& node = tree_[pattern];
  if (node.kind != NodeKind::kName || Lookup(in_.symbols.ctors, node.token->Text()).valid()) {
    row.tests.emplace_back(value, pattern);
  } else if (node.token->kind == TokenKind::kWord && absl::ascii_isupper(node.token->spelling[0])) {
    // As a binder, a misspelt constructor would silently match everything.
    Fail(node, absl::StrCat("unknown constructor ", Quote(node.token->Text(), '`')));
  } else {
    row.bindings.emplace_back(node.token, value);
  }
}

// The constructor or the bits that `pattern` asks of `value`.
std::optional<uint64_t> Lowerer::KeyOf(ValueId value, const Node& pattern) {
  const TypeId type = TypeOf(value);
  if (pattern.kind == NodeKind::kLiteral && IsScalar(type) && !IsFloat(type)) {
    return in_.LiteralBits(*pattern.token, pattern.negative, type);
  }
  const bool has_fields =
      pattern.kind == NodeKind::kCall && tree_[pattern.children[0]].kind == NodeKind::kName;
  const CtorId ctor = has_fields || pattern.kind == NodeKind::kName
                          ? Lookup(in_.symbols.ctors, pattern.token->Text())
                          : CtorId();
  if (!ctor.valid() || (type != kAnyType && type != module_[ctor].type)) {
    Fail(pattern, absl::StrCat("this is no pattern for ", module_.TypeName(type)));
    return std::nullopt;
  }
  if (const size_t fields = module_[ctor].fields.size();
      fields != (has_fields ? pattern.children.size() - 1 : 0)) {
    Fail(pattern,
         absl::StrCat(Quote(pattern.token->Text(), '`'), " has ", Plural(fields, "field")));
    return std::nullopt;
  }
  return ctor.index;
}

// Every row's first test is on `value`.
void Lowerer::Dispatch(ValueId value, std::vector<MatchRow> rows, BlockId otherwise,
                       std::vector<MatchTask>& tasks) {
  const TypeId type = TypeOf(value);
  const bool on_ctors = !IsScalar(type);
  const BlockId start = build().block;
  Inst dispatch{.op = on_ctors ? Opcode::kMatch : Opcode::kSwitch, .operands = {value}};
  struct Case {
    size_t task;
    ValueList fields;
  };
  absl::flat_hash_map<uint64_t, Case> cases;
  for (MatchRow& row : rows) {
    const Node& pattern = tree_[row.tests[0].second];
    const std::optional<uint64_t> key = KeyOf(value, pattern);
    if (!key) continue;
    const auto [entry, added] = cases.try_emplace(*key, Case{tasks.size()});
    Case& taken = entry->second;
    if (added) {
      tasks.push_back(
          {NewBlock(on_ctors ? module_[module_[CtorId(*key)].name] : "case"), {}, otherwise});
      dispatch.edges.push_back({.target = tasks.back().block, .key = *key});
      taken.fields.resize(on_ctors ? module_[CtorId(*key)].fields.size() : 0);
    }
    build().block = tasks[taken.task].block;
    auto later = std::exchange(row.tests, {});
    for (size_t i = 0; i < taken.fields.size(); ++i) {
      const Node& part = tree_[pattern.children[i + 1]];
      if (part.token->Is("_")) continue;
      At(part);
      if (!taken.fields[i].valid()) taken.fields[i] = build().ReadField(value, CtorId(*key), i);
      AddTest(row, taken.fields[i], pattern.children[i + 1]);
    }
    row.tests.insert(row.tests.end(), later.begin() + 1, later.end());
    tasks[taken.task].rows.push_back(std::move(row));
  }
  build().block = start;
  if (type == kBoolType) {
    const auto target = [&](uint64_t key) {
      return cases.contains(key) ? tasks[cases[key].task].block : otherwise;
    };
    return Branch(value, target(1), target(0));
  }
  if (!module_.Is(type, TypeKind::kData) ||
      cases.size() < std::max<size_t>(module_.DataOf(type).ctors.size(), 1)) {
    dispatch.edges.push_back({.target = otherwise, .key = Edge::kElse});
  }
  Terminate(std::move(dispatch));
}

void Lowerer::RunMatchTask(MatchTask task, std::vector<MatchTask>& tasks,
                           std::vector<MatchArm>& arms) {
  const Location location = build().location;
  build().block = task.block;
  for (auto first = task.rows.begin(); first != task.rows.end();) {
    const ValueId value = first->tests.empty() ? ValueId() : first->tests[0].first;
    auto end = std::next(first);
    for (; value.valid() && end != task.rows.end(); ++end) {
      const auto test = std::find_if(end->tests.begin(), end->tests.end(),
                                     [&](const auto& t) { return t.first == value; });
      if (test == end->tests.end()) break;
      std::rotate(end->tests.begin(), test, std::next(test));
    }
    const BlockId rest = end == task.rows.end() ? task.otherwise : NewBlock("rest");
    if (value.valid()) {
      Dispatch(value, {std::make_move_iterator(first), std::make_move_iterator(end)}, rest, tasks);
    } else {
      arms[first->arm] = {build().block, rest, std::move(first->bindings)};
    }
    build().block = rest;
    build().location = location;
    first = end;
  }
}

Recursive<ValueList> Lowerer::LowerMatch(const Node& node, Want want) {
  const Want infer;
  const ValueList values = co_await Lower(node.children[0], infer);
  const BlockId no_match = NewBlock("no_match");
  std::vector<MatchArm> arms(node.children.size() - 1);
  std::vector<MatchTask> tasks(1);
  tasks[0].block = build().block;
  tasks[0].otherwise = no_match;
  if (arms.empty()) Fail(node, "a `match` needs an arm");
  for (size_t i = 0; i < arms.size(); ++i) {
    const Node& arm = tree_[node.children[i + 1]];
    const Node& pattern = tree_[arm.children[0]];
    MatchRow& row = tasks[0].rows.emplace_back();
    row.arm = i;
    if (values.size() == 1) {
      AddTest(row, values[0], arm.children[0]);
    } else if (pattern.kind == NodeKind::kTuple && pattern.children.size() == values.size()) {
      for (size_t j = 0; j < values.size(); ++j) AddTest(row, values[j], pattern.children[j]);
    } else if (!pattern.token->Is("_")) {
      Fail(pattern, absl::StrCat("expected ", Plural(values.size(), "pattern")));
    }
  }
  // A row that fails deep inside one dispatch goes on to code that was laid out earlier, so all
  // blocks of the automaton count as reached if the `match` is.
  const bool reached = IsReached();
  for (size_t i = 0; i < tasks.size(); ++i) {
    At(node);
    RunMatchTask(std::move(tasks[i]), tasks, arms);
  }
  build().block = no_match;
  At(node);
  build().Trap("no arm of the `match` fits");

  Join join{want, NewBlock("join")};
  for (size_t i = 0; i < arms.size() && !in_.failed(); ++i) {
    const Node& arm = tree_[node.children[i + 1]];
    const size_t mark = bound_names_.size();
    build().block = arms[i].block;
    frames_.back().reached.Grow(arms[i].block) = reached;
    for (const auto& binding : arms[i].bindings) BindValue(*binding.first, binding.second);
    if (arm.children[1].valid()) {
      const ValueId guard = co_await LowerOne(arm.children[1], Exactly(kBoolType));
      const BlockId body = NewBlock("guarded");
      Branch(guard, body, arms[i].guard_fails);
      build().block = body;
    }
    const ValueList results = co_await Lower(arm.children[2], join.want);
    Arrive(join, arm, results);
    CloseScope(mark);
  }
  co_return Leave(join);
}

}  // namespace reclaim

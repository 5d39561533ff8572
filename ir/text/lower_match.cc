// Patterns become a backtracking automaton: rows that test the same value share one dispatch, and
// a row that fails goes on to the rows below. Each arm is emitted once, so code never multiplies.

#include <algorithm>
#include <iterator>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "reclaim/base/text.h"
#include "reclaim/ir/text/lowerer.h"
#include "reclaim/ir/text/missing_case.h"

namespace reclaim {

struct Lowerer::MatchRow {
  size_t arm;
  // An invalid value stands for all that the `match` is on.
  std::vector<std::pair<ValueId, NodeId>> tests;
  std::vector<std::pair<const Token*, ValueId>> bindings;
};

// Rows to try in order at the end of `block`.
struct Lowerer::MatchTask {
  BlockId block;
  std::vector<MatchRow> rows;
  BlockId otherwise;
};

// Where rows go that have passed their tests: an arm as it is written, or what follows an
// or-pattern.
struct Lowerer::MatchArm {
  BlockId block;
  BlockId guard_fails;
  std::vector<std::pair<const Token*, ValueId>> bindings;
  bool has_guard = false;
  // Several rows lead here, so the bindings are parameters of the block.
  bool is_shared = false;
  // After an or-pattern: the rest of its row.
  std::optional<MatchTask> sequel;
};

struct Lowerer::Matching {
  ValueList values;
  std::vector<MatchTask> tasks;
  std::vector<MatchArm> arms;
};

void Lowerer::AddTest(const Matching& match, MatchRow& row, ValueId value, NodeId pattern) {
  const Node& node = tree_[pattern];
  if (!value.valid() && !IsOrPattern(node)) {
    if (node.kind == NodeKind::kTuple && node.children.size() == match.values.size()) {
      for (size_t i = 0; i < match.values.size(); ++i)
        AddTestOfOne(row, match.values[i], node.children[i]);
    } else if (!node.token->Is("_")) {
      Fail(node, absl::StrCat("expected ", Plural(match.values.size(), "pattern")));
    }
    return;
  }
  AddTestOfOne(row, value, pattern);
}

void Lowerer::AddTestOfOne(MatchRow& row, ValueId value, NodeId pattern) {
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

// The constructor, the text or the bits that `pattern` asks of `value`.
std::optional<uint64_t> Lowerer::KeyOf(ValueId value, const Node& pattern) {
  const TypeId type = TypeOf(value);
  if (pattern.kind == NodeKind::kLiteral && IsScalar(type) && !IsFloat(type)) {
    return in_.LiteralBits(*pattern.token, pattern.negative, type);
  }
  if (pattern.kind == NodeKind::kLiteral && pattern.token->kind == TokenKind::kString &&
      type == kStrType)
    return module_.Intern(pattern.token->Text()).index;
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
void Lowerer::Dispatch(Matching& match, ValueId value, std::vector<MatchRow> rows,
                       BlockId otherwise) {
  std::vector<MatchTask>& tasks = match.tasks;
  const TypeId type = TypeOf(value);
  const bool on_ctors = !IsScalar(type) && type != kStrType;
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
      if (!taken.fields[i].valid()) taken.fields[i] = ReadField(value, CtorId(*key), i);
      AddTestOfOne(row, taken.fields[i], pattern.children[i + 1]);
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
  if (type == kStrType) {
    for (const Edge& edge : dispatch.edges) {
      const BlockId next = NewBlock("rest");
      Branch(build().Binary(Opcode::kEq, value, build().String(module_[NameId(edge.key)])),
             edge.target, next);
      build().block = next;
    }
    return Jump(otherwise);
  }
  if (!module_.Is(type, TypeKind::kData) ||
      cases.size() < std::max<size_t>(module_.DataOf(type).ctors.size(), 1)) {
    dispatch.edges.push_back({.target = otherwise, .key = Edge::kElse});
  }
  Terminate(std::move(dispatch));
}

// A row with nothing left but an or-pattern becomes one row for each alternative, so that they can
// share a dispatch with their neighbours.
std::vector<Lowerer::MatchRow> Lowerer::SplitAlternatives(Matching& match,
                                                          std::vector<MatchRow> rows) {
  std::vector<MatchRow> split;
  for (std::ranges::reverse(rows); !rows.empty();) {
    MatchRow row = std::move(rows.back());
    rows.pop_back();
    if (row.tests.size() != 1 || !IsOrPattern(tree_[row.tests[0].second]) ||
        match.arms[row.arm].has_guard) {
      split.push_back(std::move(row));
      continue;
    }
    match.arms[row.arm].is_shared = true;
    const auto [value, pattern] = std::exchange(row.tests, {})[0];
    const std::vector<NodeId> alternatives = Alternatives(tree_, pattern);
    for (size_t i = alternatives.size(); i-- > 0;)
      AddTest(match, rows.emplace_back(row), value, alternatives[i]);
  }
  return split;
}

void Lowerer::EnterArm(Matching& match, MatchRow row, BlockId otherwise) {
  MatchArm& arm = match.arms[row.arm];
  arm.guard_fails = otherwise;
  if (!arm.is_shared) {
    arm.block = build().block;
    arm.bindings = std::move(row.bindings);
    return;
  }
  std::erase_if(row.bindings, [](const auto& binding) { return binding.first->Is("_"); });
  const auto name_of = [](const auto& binding) { return binding.first->Text(); };
  std::ranges::stable_sort(row.bindings, {}, name_of);
  if (!arm.block.valid()) {
    arm.block = NewBlock("either");
    for (const auto& [name, value] : row.bindings)
      arm.bindings.emplace_back(name, fn().AddParam(arm.block, TypeOf(value)));
    if (arm.sequel) {
      arm.sequel->block = arm.block;
      std::ranges::copy(arm.bindings, std::back_inserter(arm.sequel->rows[0].bindings));
      match.tasks.push_back(*std::move(arm.sequel));
    }
  }
  const auto [ours, theirs] =
      std::ranges::mismatch(row.bindings, arm.bindings, [&](const auto& a, const auto& b) {
        return name_of(a) == name_of(b) && TypeOf(a.second) == TypeOf(b.second);
      });
  if (ours != row.bindings.end() || theirs != arm.bindings.end()) {
    const bool blames_ours = theirs == arm.bindings.end() ||
                             (ours != row.bindings.end() && name_of(*ours) <= name_of(*theirs));
    const Token& name = *(blames_ours ? ours : theirs)->first;
    in_.Fail(name.location, absl::StrCat("each alternative must bind ", Quote(name.Text(), '`'),
                                         ", with one type"));
  }
  ValueList args;
  for (const auto& binding : row.bindings) args.push_back(binding.second);
  Jump(arm.block, std::move(args));
}

void Lowerer::RunMatchTask(Matching& match, MatchTask task) {
  const Location location = build().location;
  build().block = task.block;
  std::vector<MatchRow> rows = SplitAlternatives(match, std::move(task.rows));
  if (rows.empty()) Jump(task.otherwise);
  for (auto first = rows.begin(); first != rows.end();) {
    const bool dispatches = !first->tests.empty() && !IsOrPattern(tree_[first->tests[0].second]);
    auto end = std::next(first);
    for (; dispatches && end != rows.end(); ++end) {
      const auto test =
          std::ranges::find(end->tests, first->tests[0].first, &std::pair<ValueId, NodeId>::first);
      if (test == end->tests.end() || IsOrPattern(tree_[test->second])) break;
      std::rotate(end->tests.begin(), test, std::next(test));
    }
    const BlockId rest = end == rows.end() ? task.otherwise : NewBlock("rest");
    if (dispatches) {
      const ValueId value = first->tests[0].first;
      Dispatch(match, value, {std::make_move_iterator(first), std::make_move_iterator(end)}, rest);
    } else if (first->tests.empty()) {
      EnterArm(match, std::move(*first), rest);
    } else {
      // The alternatives meet again before the rest of the row, or that would multiply.
      match.tasks.push_back({build().block, {{match.arms.size(), {first->tests[0]}}}, rest});
      first->tests.erase(first->tests.begin());
      match.arms.push_back({.sequel = MatchTask{{}, {std::move(*first)}, rest}});
    }
    build().block = rest;
    build().location = location;
    first = end;
  }
}

void Lowerer::WarnOfMissingCase(const Node& node, const ValueList& values) {
  const bool has_no_values = values.size() == 1 && module_.Is(TypeOf(values[0]), TypeKind::kData) &&
                             module_.DataOf(TypeOf(values[0])).ctors.empty();
  std::vector<NodeId> patterns;
  for (size_t i = 1; i < node.children.size(); ++i) {
    const NodeList& parts = tree_[node.children[i]].children;
    if (!parts[1].valid()) patterns.push_back(parts[0]);
  }
  if (in_.failed() || has_no_values) return;
  if (const std::optional<std::string> missing = FindMissingCase(in_, tree_, patterns)) {
    in_.warnings.push_back({node.token->origin,
                            absl::StrCat("this `match` may have no arm for ", Quote(*missing, '`')),
                            {},
                            Diagnostic::Severity::kWarning});
  }
}

Recursive<ValueList> Lowerer::LowerMatch(const Node& node, Want want) {
  const Want infer;
  Matching match;
  match.values = co_await Lower(node.children[0], infer);
  const BlockId no_match = NewBlock("no_match");
  const size_t num_arms = node.children.size() - 1;
  match.tasks.push_back({build().block, {}, no_match});
  for (size_t i = 0; i < num_arms; ++i) {
    const NodeList& parts = tree_[node.children[i + 1]].children;
    match.arms.push_back({.has_guard = parts[1].valid()});
    AddTest(match, match.tasks[0].rows.emplace_back(MatchRow{i}),
            match.values.size() == 1 ? match.values[0] : ValueId(), parts[0]);
  }
  // A row that fails deep inside one dispatch goes on to code that was laid out earlier, so all
  // blocks of the automaton count as reached if the `match` is.
  const bool reached = IsReached();
  for (size_t i = 0; i < match.tasks.size(); ++i) {
    At(node);
    RunMatchTask(match, std::move(match.tasks[i]));
  }
  build().block = no_match;
  At(node);
  build().Trap("no arm of the `match` fits");
  WarnOfMissingCase(node, match.values);

  const std::vector<MatchArm>& arms = match.arms;
  Join join{want, NewBlock("join")};
  for (size_t i = 0; i < num_arms && !in_.failed(); ++i) {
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

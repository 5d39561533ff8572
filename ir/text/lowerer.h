#ifndef RECLAIM_IR_TEXT_LOWERER_H_
#define RECLAIM_IR_TEXT_LOWERER_H_

#include <deque>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "reclaim/base/recursion.h"
#include "reclaim/ir/builder.h"
#include "reclaim/ir/text/reader.h"
#include "reclaim/ir/text/syntax.h"

namespace reclaim {

// The state of `LowerBody`. Its methods stand in lowering.cc (scopes, statements and functions),
// and in a file for each other kind of syntax.
//
// After an error lowering goes on with stand-in values, and the reader keeps the first message.
class Lowerer {
 public:
  Lowerer(Reader& reader, const SyntaxTree& tree)
      : in_(reader), module_(reader.module), tree_(tree) {}

  Recursive<bool> LowerFunction(FuncId id, NodeId body);

 private:
  // What the context of an expression wants from it.
  struct Want {
    enum class Mode : uint8_t {
      kInfer,    // Any values. `types` may hold a hint for literals.
      kExactly,  // Values of `types`.
      kNothing,  // Only its effects.
      kReturn,   // That it return from the function.
    };
    Mode mode = Mode::kInfer;
    TypeList types;

    TypeId hint() const { return types.size() == 1 ? types[0] : TypeId(); }
  };

  struct Binding {
    enum class Kind : uint8_t { kValue, kSlot, kFunction };
    Kind kind;
    FuncId function;  // Where the value or slot lives, or the function itself.
    ValueId value;
  };

  struct Loop {
    BlockId next;
    BlockId exit;
  };

  struct Handler {
    // For an exception in flight, and for one that is passed as its parameter.
    BlockId landing, body;
  };

  // A function whose body is being lowered.
  struct Frame {
    FuncId id;
    Builder builder;
    std::vector<Loop> loops;
    // Code after a `return` goes to blocks that nothing reaches.
    IdMap<BlockId, bool> reached;
    absl::flat_hash_map<std::pair<FuncId, ValueId>, ValueId> outer_values;
    std::vector<InstId> outer_insts;
    std::vector<Handler> handlers;
    // Returns while an exception is in flight.
    BlockId unwind;
  };

  // Where the arms of an `if` or a `match` meet.
  struct Join {
    Want want;
    BlockId block;
    bool typed = false;
  };

  struct MatchRow;
  struct MatchTask;
  struct MatchArm;
  struct Matching;

  Builder& build() { return frames_.back().builder; }
  Function& fn() { return build().function(); }
  TypeId TypeOf(ValueId value) { return fn().TypeOf(value); }
  static Want Exactly(TypeId type) { return {Want::Mode::kExactly, {type}}; }
  static Want Hint(TypeId type) {
    return {Want::Mode::kInfer, type.valid() ? TypeList{type} : TypeList{}};
  }
  static Want Nothing() { return {Want::Mode::kNothing}; }
  static ValueList List(ValueId value) { return {value}; }
  void At(const Node& node) { build().location = node.token->origin; }
  // Reports an error, and returns a stand-in value.
  ValueId Fail(const Node& node, std::string_view message);
  // Emits an instruction, and reports what the verifier would say about it.
  ValueList Checked(const Node& node, Opcode op, ValueList operands, TypeId result = {});

  // Scopes and control flow, in lowering.cc.
  void Bind(const Token& name, Binding binding);
  void BindValue(const Token& name, ValueId value);
  void CloseScope(size_t mark);
  const Binding* FindBinding(const Token& name) const;
  ValueId Resolve(const Binding& binding);
  BlockId NewBlock(std::string_view name);
  bool IsReached();
  void Terminate(Inst terminator);
  void Jump(BlockId target, ValueList args = {});
  void Branch(ValueId condition, BlockId if_true, BlockId if_false);
  // Ends the block, and goes on in one that nothing reaches.
  ValueList Diverge(Inst terminator);
  ValueId Coerce(const Node& node, ValueId value, TypeId type);
  ValueList Deliver(const Node& node, ValueList values, const Want& want);
  void Arrive(Join& join, const Node& node, const ValueList& values);
  ValueList Leave(Join& join);
  FuncId DeclareNested(const Node& node, std::string_view name);
  void FinishFunction();

  Recursive<ValueList> Lower(NodeId id, const Want& want);
  Recursive<ValueId> LowerOne(NodeId id, Want want);
  Recursive<ValueList> LowerBlock(const Node& node, Want want);
  Recursive<ValueList> LowerIf(const Node& node, Want want);
  Recursive<ValueList> LowerStatement(const Node& node, Want want);
  Recursive<bool> LowerBinding(const Node& node);
  Recursive<bool> LowerWhile(const Node& node);
  Recursive<bool> LowerFor(const Node& node);

  // In lower_expression.cc.
  Recursive<ValueList> LowerExpression(const Node& node, Want want);
  ValueId LowerLiteral(const Node& node, TypeId hint);
  ValueId LowerName(const Node& node);

  ValueId LowerCast(const Node& node, ValueId value);
  Recursive<ValueId> LowerAddress(const Node& node);
  Recursive<ValueId> LowerUnary(const Node& node, TypeId hint);
  Recursive<ValueId> LowerBinary(const Node& node, TypeId hint);
  Recursive<ValueId> LowerShortCircuit(const Node& node);
  Recursive<ValueList> LowerPair(NodeId left, NodeId right, TypeId hint, bool compares = false);
  Recursive<ValueList> LowerArguments(const Node& call, TypeList types, size_t first = 1);
  Recursive<ValueList> LowerCall(const Node& node, Want want);
  Recursive<ValueList> LowerBuiltin(const Node& node, TypeId hint);
  FuncId FunctionNamed(const Node& node) const;

  // In lower_exceptions.cc.
  Recursive<ValueList> LowerTry(const Node& node, Want want);
  Recursive<ValueList> LowerRaise(const Node& node);
  BlockId UnwindBlock();
  // Emits a call that is not in tail position, and leaves by the right way if it has raised.
  ValueList EmitCall(Inst call, const TypeList& results);
  // Does all but the last step of applying an `any`, since each may raise.
  void ApplyLeadingArguments(Inst& apply);

  // In lower_prelude.cc.
  static bool IsOfPrelude(const Token& name);
  Recursive<ValueList> LowerPrelude(const Node& node);

  // In lower_fields.cc.
  // A field by its name, in each constructor that has it.
  // The constructors that have a field of some name, with its position.
  using Carriers = std::vector<std::pair<CtorId, size_t>>;
  struct Member {
    const Node* node;
    TypeId type;
    bool is_mutable = true;
    Carriers carriers;
  };
  std::optional<Member> MemberNamed(const Node& node, TypeId type);
  ValueId ReadField(ValueId object, CtorId ctor, size_t position);
  // Joins what `arm` gives for the constructor of `object`, and traps if that lacks the field.
  ValueList OnCarrier(ValueId object, const Member& member,
                      absl::FunctionRef<ValueList(CtorId, size_t)> arm);
  ValueId ReadMember(ValueId object, const Member& member);

  // In lower_match.cc.
  Recursive<ValueList> LowerMatch(const Node& node, Want want);
  void AddTest(const Matching& match, MatchRow& row, ValueId value, NodeId pattern);
  void AddTestOfOne(MatchRow& row, ValueId value, NodeId pattern);
  std::vector<MatchRow> SplitAlternatives(Matching& match, std::vector<MatchRow> rows);
  std::optional<uint64_t> KeyOf(ValueId value, const Node& pattern);
  void RunMatchTask(Matching& match, MatchTask task);
  void Dispatch(Matching& match, ValueId value, std::vector<MatchRow> rows, BlockId otherwise);
  void EnterArm(Matching& match, MatchRow row, BlockId otherwise);
  void WarnOfMissingCase(const Node& node, const ValueList& values);

  // In lower_array.cc.
  // What stands between brackets, for each axis: an index, or the ends of a range, if they are
  // given.
  struct Selector {
    bool is_range = false;
    ValueId from, to, step;
  };
  using Selection = std::vector<Selector>;
  bool IsArray(ValueId value) { return module_.Is(TypeOf(value), TypeKind::kArray); }
  Recursive<Selection> LowerSelection(const Node& node, bool may_step = false);
  Inst Select(ValueId array, const Selection& selection, TypeId& selected);
  ValueId Read(const Node& node, ValueId array, const Selection& selection);
  ValueId Replace(ValueId array, const Selection& selection, ValueId part);
  Recursive<ValueId> LowerIndex(const Node& node);
  ValueId Blank(const Node& node, TypeId element, const ValueList& sizes);
  ValueId Tabulate(ValueId blank, size_t axes,
                   absl::FunctionRef<ValueId(const ValueList&)> part_at);
  ValueList Dims(ValueId array);
  TypeId RowOf(TypeId array);
  ValueId PushOrPop(const Node& node, const ValueList& args);
  ValueId Concatenate(const Node& node, ValueId left, ValueId right);
  Recursive<ValueId> LowerList(const Node& node, TypeId hint);
  static bool IsArrayBuiltin(const Token& name);
  Recursive<ValueId> LowerArrayBuiltin(const Node& node, TypeId hint);

  // In lower_bulk.cc.
  static bool IsBulkOperation(const Token& name);
  ValueId LowerBulkOperation(const Node& node, ValueList args);
  // A loop from 0 to `count` that carries values, and gives the last of them.
  ValueList ForEach(ValueId count, const ValueList& initial,
                    absl::FunctionRef<ValueList(ValueId, const ValueList&)> step);
  ValueList UpdateIf(ValueId test, const ValueList& values, absl::FunctionRef<ValueList()> updated);
  ValueId Part(const Node& node, ValueId array, const ValueList& indices);
  ValueId Gather(const Node& node, ValueId array, const ValueList& sizes,
                 absl::FunctionRef<ValueList(ValueList)> source_of);
  ValueId Stack(const Node& node, ValueId count, TypeId row,
                absl::FunctionRef<ValueId(ValueId)> row_at);
  ValueId Apply(ValueId code, ValueList args);
  bool HasSignature(ValueId code, const TypeList& params, TypeId result);
  ValueId Map(const Node& node, const ValueList& args);
  ValueId ReduceOrScan(const Node& node, const ValueList& args);
  ValueId Filter(const Node& node, const ValueList& args);
  ValueId Scatter(const Node& node, const ValueList& args);
  ValueId Reshape(const Node& node, ValueList args);
  ValueId TakeSteps(const Node& node, ValueId view, const Selection& selection);
  void Print(const Node& node, ValueId value);

  // In lower_assignment.cc.
  // From a value to a part of it: a field, or else a selection from an array.
  struct Step {
    std::optional<Member> field;
    Selection selection;
  };
  TypeId TypeAfter(const Node& step, TypeId type);
  ValueId ReadStep(const Node& node, ValueId whole, const Step& step);
  ValueId Rebuild(const Node& node, ValueId whole, absl::Span<const Step> path, ValueId part);
  Recursive<bool> LowerAssignment(const Node& node);
  Recursive<bool> LowerPartAssignment(const Node& node);
  ValueId Generate(const Node& node, ValueList args, TypeId hint);

  Reader& in_;
  Module& module_;
  const SyntaxTree& tree_;
  std::deque<Frame> frames_;
  absl::flat_hash_map<std::string, std::vector<Binding>> bindings_;
  std::vector<std::string> bound_names_;
  absl::flat_hash_map<TypeId, absl::flat_hash_map<NameId, Carriers>> carriers_;
};

}  // namespace reclaim

#endif  // RECLAIM_IR_TEXT_LOWERER_H_

#include "reclaim/transforms/specialize_calls.h"

#include <map>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "reclaim/analysis/numbering.h"
#include "reclaim/analysis/value_flow.h"
#include "reclaim/base/status.h"
#include "reclaim/ir/builder.h"
#include "reclaim/ir/clone.h"
#include "reclaim/ir/edit.h"

namespace reclaim {
namespace {

// Each version is a whole copy, and each capture one more argument of every call.
constexpr size_t kMaxFunction = 1500, kMaxCaptures = 16;

class Specializer {
 public:
  Specializer(Module& module, Remarks* remarks)
      : module_(module),
        remarks_(remarks),
        values_(module),
        allowance_(5000 + CountInstructions(module)) {}

  SpecializeCallsStats Run() && {
    FindAppliedParams();
    const size_t originals = module_.num_functions();
    for (size_t index = 0; index < module_.num_functions(); ++index) {
      Function& fn = module_[FuncId(index)];
      fn.ForEachInst([&](Inst& inst) {
        if (IsCall(inst.op) && inst.function().index < originals) Redirect(fn, inst);
      });
    }
    return stats_;
  }

 private:
  // A parameter's position, and the code, number of captures and type of its closure.
  using Key = std::vector<std::tuple<size_t, FuncId, size_t, TypeId>>;

  void FindAppliedParams() {
    const ValueFlow flow(module_, [&](TypeId type) {
      return type == kAnyType || module_.Is(type, TypeKind::kFunction);
    });
    const auto applies = [&](const FlowMove& move) {
      return move.site.operand == 0 && IsApply(flow.InstOf(move)->op);
    };
    is_applied_ = FlowMarks(flow.graph(), [&](const FlowMove& move) {
      if (move.kind == FlowMove::Kind::kArgument) return FlowMarks::kBackward;
      return applies(move) ? FlowMarks::kMarkFrom : FlowMarks::kIgnore;
    });
    std::vector<uint32_t> fixed;
    for (FuncId id : module_.functions()) {
      const Function& fn = module_[id];
      const bool is_fixed =
          fn.is_foreign() || fn.inlining == Inlining::kNever || fn.no_alloc || fn.no_copy;
      if (!is_fixed && CountInstructions(fn) <= kMaxFunction) continue;
      for (ValueId param : fn.params()) {
        fixed.push_back(flow.Node(id, param));
        if (!is_fixed && is_applied_.Has(fixed.back()))
          SayLimit(remarks_, fn.location, module_.Describe(id), " has more than ", kMaxFunction,
                   " instructions, so it gets no versions for its closures");
      }
    }
    const auto keeps = [&](const FlowMove& move) {
      if (move.kind == FlowMove::Kind::kArgument) return FlowMarks::kBackward;
      return flow.OperandOf(move).valid() && !applies(move) ? FlowMarks::kMarkFrom
                                                            : FlowMarks::kIgnore;
    };
    is_kept_ = FlowMarks(flow.graph(), keeps, fixed);
  }

  void Redirect(const Function& caller, Inst& call) {
    const Function& callee = module_[call.function()];
    Key key;
    ValueList args;
    for (size_t i = 0; i < call.operands.size(); ++i) {
      const Inst* closure = caller.DefinedBy(call.operands[i], Opcode::kClosure);
      const uint32_t param = values_(call.function(), callee.params()[i]);
      const bool gains = closure != nullptr && is_applied_.Has(param) && !is_kept_.Has(param);
      if (!gains || closure->operands.size() > kMaxCaptures) {
        if (gains)
          SayLimit(remarks_, closure->location, "this captures more than ", kMaxCaptures,
                   " values, so no callee gets a version for it");
        args.push_back(call.operands[i]);
        continue;
      }
      key.emplace_back(i, closure->function(), closure->operands.size(),
                       caller.TypeOf(call.operands[i]));
      args.insert(args.end(), closure->operands.begin(), closure->operands.end());
    }
    if (key.empty()) return;
    FuncId& version = versions_[{call.function(), key}];
    if (!version.valid()) {
      if (callee.num_insts() > allowance_)
        return SayLimit(
            remarks_, call.location,
            "the program has grown enough, so this callee gets no version for its closure");
      allowance_ -= callee.num_insts();
      version = MakeVersion(call.function(), key);
    }
    call.set_function(version);
    call.operands = std::move(args);
    ++stats_.calls_redirected;
  }

  FuncId MakeVersion(FuncId callee, const Key& key) {
    Function fn =
        CloneFunction(module_, callee,
                      absl::StrCat("_", module_[module_[std::get<1>(key[0])].name].substr(0, 40)));
    Builder build(module_, fn);
    const std::vector<InstId> insts = build.Reopen(Function::kEntry);
    const ValueList params = std::exchange(fn[Function::kEntry].params, {});
    auto next = key.begin();
    for (size_t i = 0; i < params.size(); ++i) {
      if (next == key.end() || std::get<0>(*next) != i) {
        fn[Function::kEntry].params.push_back(params[i]);
        continue;
      }
      const auto& [position, code_id, num_captures, type] = *next++;
      const Function& code = module_[code_id];
      ValueList captures;
      for (size_t k = 0; k < num_captures; ++k)
        captures.push_back(fn.AddParam(Function::kEntry, code.TypeOf(code.params()[k]),
                                       code[code.params()[k]].name));
      fn[params[i]] = {.type = type, .name = fn[params[i]].name};
      fn.Append(Function::kEntry, {.op = Opcode::kClosure,
                                   .symbol = code_id.index,
                                   .operands = std::move(captures),
                                   .location = fn.location,
                                   .results = {params[i]}});
    }
    for (InstId id : insts) build.Keep(id);
    ++stats_.versions_made;
    return module_.AddFunction(std::move(fn));
  }

  Module& module_;
  Remarks* remarks_;
  const ValueNumbering values_;
  size_t allowance_;
  FlowMarks is_applied_, is_kept_;
  std::map<std::pair<FuncId, Key>, FuncId> versions_;
  SpecializeCallsStats stats_;
};

absl::StatusOr<SpecializeCallsStats> RunWithRemarks(Module& module, Remarks* remarks) {
  RECLAIM_RETURN_IF_ERROR(RequireStage(module, SpecializeCallsPass()));
  if (FunctionsWith(module, Opcode::kClosure).empty()) return SpecializeCallsStats();
  return Specializer(module, remarks).Run();
}

}  // namespace

absl::StatusOr<SpecializeCallsStats> SpecializeCalls(Module& module) {
  return RunWithRemarks(module, nullptr);
}

Pass SpecializeCallsPass() {
  return DescribePass<SpecializeCallsStats>(
      {.name = "specialize-calls",
       .summary = "makes versions of functions for the closures that they receive",
       .first_stage = Stage::kClosed,
       .last_stage = Stage::kClosed},
      RunWithRemarks,
      {{"versions_made", &SpecializeCallsStats::versions_made},
       {"calls_redirected", &SpecializeCallsStats::calls_redirected}});
}

}  // namespace reclaim

#include "reclaim/analysis/internal/scheme_nodes.h"

namespace reclaim {
namespace {

// Past the elements that value flow uses.
constexpr uint32_t kForeignElement = 2, kFirstContent = 3;

uint32_t LabelIn(Scheme::Kind parent, uint32_t position) {
  if (parent == Scheme::Kind::kFunction)
    return position == 0 ? FlowMove::Argument(0) : FlowMove::Result(0);
  return FlowMove::Element(parent == Scheme::Kind::kArray ? kForeignElement
                                                          : kFirstContent + position);
}

}  // namespace

std::vector<uint32_t> NodesOfTerms(
    const ValueFlow& flow, FuncId caller, const Inst& call, const Scheme& scheme,
    absl::FunctionRef<uint32_t(uint32_t node, uint32_t label)> part_of) {
  std::vector<uint32_t> nodes;
  for (const Scheme::Term& term : scheme.terms) {
    const size_t result = term.position - call.operands.size();
    nodes.push_back(
        term.parent != kNoNode
            ? part_of(nodes[term.parent], LabelIn(scheme.terms[term.parent].kind, term.position))
        : term.position < call.operands.size() ? flow.Node(caller, call.operands[term.position])
        : IsTail(call.op)                      ? flow.ResultNode(caller, result)
                                               : flow.Node(caller, call.results[result]));
  }
  return nodes;
}

bool IsOpenTo(const Function& callee, const Scheme::Term& term) {
  if (term.kind == Scheme::Kind::kUnknown) return true;
  const ValueList& params = callee.params();
  return term.parent == kNoNode &&
         (term.position < params.size()
              ? callee.TypeOf(params[term.position])
              : callee.results[term.position - params.size()].type) != kAnyType;
}

}  // namespace reclaim

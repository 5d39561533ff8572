#ifndef RECLAIM_TRANSFORMS_FRESH_OBJECTS_H_
#define RECLAIM_TRANSFORMS_FRESH_OBJECTS_H_

#include <vector>

#include "reclaim/analysis/call_graph.h"
#include "reclaim/analysis/numbering.h"
#include "reclaim/analysis/object_flows.h"
#include "reclaim/ir/module.h"

namespace reclaim {

// Which new objects may arrive at each block parameter, and either at each result of a call or at
// each parameter of a function. The other of the two counts as a source of existing objects.
class FreshObjects {
 public:
  enum class Through : uint8_t { kResults, kParams };

  struct Supply {
    // What may arrive without ever having been needed as an object.
    Forms fresh;
    // Objects of several types arrive, or the value cannot change its form.
    bool refused = false;
    // Some of what arrives costs no allocation: it exists, or may be built in a dead cell.
    bool is_free = false;
  };

  FreshObjects(const Module& module, const CallGraph& calls, Through through);

  const std::vector<ObjectUse>& uses(FuncId function) const { return uses_[function]; }
  const ValueNumbering& values() const { return flow_.values(); }
  const Supply& Of(FuncId function, ValueId value) const {
    return supply_[flow_.Node(function, value)];
  }
  // Whether the type builds structures, which are never taken apart.
  bool IsRecursive(TypeId type) const { return is_recursive_[type]; }
  bool MayBeUndefined(FuncId function, ValueId value) const {
    return undefined_.Has(flow_.Node(function, value));
  }

 private:
  struct Flow {
    uint32_t from, to;
    Forms known;
  };

  void FindRecursiveTypes();
  void DescribeUses(FuncId id);
  void DescribeInst(FuncId id, const Inst& inst, const IdMap<ValueId, bool>& is_kept,
                    const std::vector<TypeId>& opened);
  void AddFlow(uint32_t from, uint32_t to, Forms known, bool is_followed);
  void Propagate();
  bool RefuseRecursiveData();

  const Module& module_;
  const CallGraph& calls_;
  const Through through_;
  const ValueFlow flow_;
  IdMap<FuncId, std::vector<ObjectUse>> uses_;

  IdMap<TypeId, bool> is_recursive_;
  std::vector<Supply> supply_;
  std::vector<Flow> flows_;
  std::vector<uint32_t> undefs_;
  bool raises_ = false;
  FlowMarks undefined_;
};

}  // namespace reclaim

#endif  // RECLAIM_TRANSFORMS_FRESH_OBJECTS_H_

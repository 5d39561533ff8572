#include "reclaim/frontends/lean/array_maps.h"

#include <map>
#include <optional>

#include "absl/strings/match.h"

namespace reclaim::lean {
namespace {

struct MapLoop {
  size_t position;
  Inst *get, *vacate;
  std::vector<Inst*> puts;
};

bool Calls(const Module& module, const Inst& inst, std::string_view c_name) {
  return inst.op == Opcode::kCall && module[inst.function()].is_foreign() &&
         module[module[inst.function()].c_name] == c_name;
}

// Lean's optimiser may have given it a shape in which the array goes elsewhere too.
std::optional<MapLoop> Recognize(Module& module, FuncId id) {
  Function& fn = module[id];
  IdMap<ValueId, std::vector<Inst*>> users(fn.num_values());
  fn.ForEachInst(
      [&](Inst& inst) { ForEachUse(inst, [&](ValueId use) { users[use].push_back(&inst); }); });
  const auto accesses = [&](const Inst* inst, ValueId array, std::string_view c_name) {
    return Calls(module, *inst, c_name) && inst->operands[0] == array;
  };
  for (size_t position = 0; position < fn.params().size(); ++position) {
    const ValueId array = fn.params()[position];
    std::vector<Inst*> inside = users[array];
    std::erase_if(inside, [](const Inst* user) {
      return user->op == Opcode::kReturn || user->op == Opcode::kConstruct;
    });
    if (inside.size() != 2 || !accesses(inside[0], array, "lean_array_uget_borrowed") ||
        !accesses(inside[1], array, "lean_array_uset"))
      continue;
    const MapLoop loop{position, inside[0], inside[1], users[inside[1]->result()]};
    const auto goes_round = [&](const Inst* inst) {
      return IsCall(inst->op) && inst->function() == id;
    };
    size_t rounds = 0;
    fn.ForEachInst([&](const Inst& inst) { rounds += goes_round(&inst) ? 1 : 0; });
    if (rounds == loop.puts.size() && std::ranges::all_of(loop.puts, [&](const Inst* put) {
          if (!accesses(put, loop.vacate->result(), "lean_array_uset")) return false;
          const std::vector<Inst*>& next = users[put->result()];
          return next.size() == 1 && goes_round(next[0]) &&
                 next[0]->operands[position] == put->result();
        }))
      return loop;
  }
  return std::nullopt;
}

class Separator {
 public:
  explicit Separator(Symbols& symbols) : symbols_(symbols), module_(symbols.module) {}

  void Run() && {
    for (FuncId id : IdRange<FuncId>(module_.num_functions())) {
      if (module_[id].is_foreign() ||
          !absl::StrContains(module_[module_[id].name], "Array.mapMUnsafe.map"))
        continue;
      if (const std::optional<MapLoop> loop = Recognize(module_, id)) Redirect(id, *loop);
    }
    if (positions_.empty()) return;
    for (FuncId id : module_.functions()) ConvertAtBorders(id);
  }

 private:
  // Like `model`, with only its first so many parameters.
  FuncId Step(const std::string& name, std::string_view scheme, FuncId model, size_t params) {
    return symbols_.Variant(name, model, [&](Function& fn) {
      fn.c_name = module_.Intern(name);
      fn.scheme = module_.Intern(scheme);
      fn.vacated_by = {};
      fn[Function::kEntry].params.resize(params);
    });
  }

  void Redirect(FuncId id, const MapLoop& loop) {
    const FuncId setter = loop.vacate->function();
    positions_[id] = loop.position;
    begin_ = Step("rc_lean_map_begin", "[a] -> <a, A>", setter, 1);
    end_ = Step("rc_lean_map_end", "<a, b> -> [b]", setter, 1);
    loop.get->set_function(Step("rc_lean_map_get", "<A, b>, _ -> A", loop.get->function(), 2));
    loop.vacate->set_function(Step("rc_lean_map_vacate", "<A, b>, _ -> <A, b>", setter, 2));
    loop.vacate->operands.pop_back();
    for (Inst* put : loop.puts)
      put->set_function(Step("rc_lean_map_put", "<a, A>, _, A -> <a, A>", setter, 3));
  }

  void ConvertAtBorders(FuncId id) {
    Function& fn = module_[id];
    const ValueId own = positions_.contains(id) ? fn.params()[positions_[id]] : ValueId();
    Builder build(module_, fn);
    for (BlockId block : fn.blocks()) {
      for (InstId next : build.Reopen(block)) {
        Inst& inst = fn[next];
        build.location = inst.location;
        if (IsCall(inst.op) && inst.function() != id && positions_.contains(inst.function())) {
          ValueId& array = inst.operands[positions_[inst.function()]];
          array = build.Call(begin_, {array})[0];
        }
        for (ValueId& operand : inst.operands) {
          if (operand == own && !IsCall(inst.op)) operand = build.Call(end_, {own})[0];
        }
        build.Keep(next);
      }
    }
  }

  Symbols& symbols_;
  Module& module_;
  // Which parameter of each loop is the map.
  std::map<FuncId, size_t> positions_;
  FuncId begin_, end_;
};

}  // namespace

void SeparateSidesOfMaps(Symbols& symbols) { Separator(symbols).Run(); }

}  // namespace reclaim::lean

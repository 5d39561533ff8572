#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "reclaim/frontends/lean/check_counts.h"
#include "reclaim/frontends/lean/translate.h"
#include "reclaim/ir/text/printer.h"

namespace reclaim {
namespace {

using testing::HasSubstr;

// One line of an export. Each block is its parameters and its code.
std::string Declared(std::string_view name, std::string_view borrows, std::string_view blocks) {
  return absl::StrCat(
      R"({"name":")", name,
      R"(","module":0,"line":3,"column":5,"result":"object","never_extract":false,"names":[[1,"xs"]],"borrows":)",
      borrows, R"(,"blocks":)", blocks, "}\n");
}

std::string FaultOf(std::string_view blocks, std::string_view borrows = "[false]",
                    size_t max_states = 100) {
  const std::vector<lean::CountFault> faults =
      lean::CheckCounts(lean::ReadExport(Declared("f", borrows, blocks)).value(), 1, max_states);
  return faults.empty() ? "" : faults[0].message;
}

std::string FaultOfCode(std::string_view code, std::string_view borrows = "[false]") {
  return FaultOf(absl::StrCat(R"([[[[1,"object",false]],[)", code, "]]]"), borrows);
}

TEST(CheckCounts, AFieldNeedsItsOwnReferenceToOutliveItsObject) {
  const std::string read = R"(["field",2,"object",[1],"",0],)",
                    inc = R"(["inc",0,"void",[2],"",1],)", dec = R"(["dec",0,"void",[1],"",1],)",
                    give = R"(["return",0,"void",[2]])";
  EXPECT_EQ(FaultOfCode(read + inc + dec + give), "");
  EXPECT_EQ(FaultOfCode(read + inc + give, "[true]"), "");
  EXPECT_EQ(FaultOfCode(read + inc + give), "x_0 leaks");
  EXPECT_EQ(FaultOfCode(read + dec + give), "x_1 is given up without being owned");
  EXPECT_EQ(FaultOfCode(read + dec + inc + give),
            "x_1 is used after its last reference was given up");
  EXPECT_EQ(FaultOfCode(read + inc + dec + dec + give), "x_0 is given up without being owned");
}

// Replaces the second field of a pair, in place if it can.
std::string Reuse(std::string_view on_fast_path) {
  return absl::StrCat(
      R"([[[[1,"object",false]],[["field",2,"object",[1],"",0],["is_shared",3,"u8",[1]],["case",0,"void",[3],"",0,[[2,"f",0,false],[3,"t",1,false]]]]],)",
      R"([[[4,"object",false],[5,"u8",false]],[["case",0,"void",[5],"",0,[[4,"f",0,false],[5,"t",1,false]]]]],)",
      R"([[],[)", on_fast_path, R"(["jump",0,"void",[1,3],"",1]]],)",
      R"([[],[["inc",0,"void",[2],"",1],["dec",0,"void",[1],"",1],["jump",0,"void",[0,3],"",1]]],)",
      R"([[],[["set",0,"void",[4,0],"",8],["return",0,"void",[4]]]],)",
      R"([[],[["ctor",6,"object",[2,0],"Prod.mk"],["return",0,"void",[6]]]]])");
}

TEST(CheckCounts, FollowsAReusedCellWithItsFlag) {
  const std::string read = R"(["field",7,"object",[1],"",8],)";
  EXPECT_EQ(FaultOf(Reuse(read + R"(["dec",0,"void",[7],"",1],)")), "");
  EXPECT_EQ(FaultOf(Reuse(read)), "x_6 leaks");
  EXPECT_THAT(FaultOf(Reuse(R"(["dec",0,"void",[2],"",1],)")), HasSubstr("stays in a reused cell"));
  EXPECT_THAT(FaultOf(Reuse(read + R"(["dec",0,"void",[7],"",1],)"), "[false]", 1),
              HasSubstr("could not be checked"));
}

TEST(CheckCounts, RemembersAScalarFieldAcrossJoins) {
  // Field 0 is matched, and after a join it is read again, released, and left in the reused cell.
  const auto with_arm = [](std::string_view has_cell) {
    return absl::StrCat(
        R"([[[[1,"object",false]],[["field",2,"object",[1],"",0],["case",0,"void",[2],"",0,[[1,"c",0,)",
        has_cell, "]]]]],", R"([[],[["jump",0,"void",[],"",2]]],)",
        R"([[],[["is_shared",3,"u8",[1]],["case",0,"void",[3],"",0,[[3,"f",0,false],[4,"t",1,false]]]]],)",
        R"([[],[["field",4,"object",[1],"",0],["dec",0,"void",[4],"",1],["return",0,"void",[1]]]],)",
        R"([[],[["return",0,"void",[1]]]]])");
  };
  EXPECT_EQ(FaultOf(with_arm("false")), "");
  EXPECT_THAT(FaultOf(with_arm("true")), HasSubstr("stays in a reused cell"));
}

constexpr char kModule[] =
    R"({"module_name":"M","path":"M","library":false,"initializer":"initialize_M"}
{"type":"Cell","ctors":[["Cell.mk",["object","f64"]]]}
)";

TEST(Translate, FoldsScalarFieldsIntoTheirConstructorAndDropsTheWorld) {
  const std::string blocks =
      R"([[[[1,"object",false],[2,"f64",false],[3,"void",false]],[["ctor",4,"object",[1],"Cell.mk"],["set_scalar",0,"void",[4,2],"",8],["return",0,"void",[4]]]]])";
  const std::string ir =
      Print(lean::Translate(
                lean::ReadExport(kModule + Declared("make", "[true,false,false]", blocks)).value())
                .value()
                .module);
  EXPECT_THAT(ir, HasSubstr("\nfn make(%xs: borrowed any, %0: f64) -> any"));
  EXPECT_THAT(ir, HasSubstr("construct `Cell.mk` %xs, %0"));
}

// A function of the user's that calls the extern `twice`, which `kind` defines.
lean::Translation CallerOf(std::string_view kind, const lean::TranslateOptions& options = {}) {
  const std::string callee = absl::StrCat(
      R"({"name":"twice","module":0,"line":1,"column":1,"result":"object","never_extract":false,)",
      R"("borrows":[false],"params":[[1,"object",false]],)", kind, "}\n");
  const std::string blocks =
      R"([[[[1,"object",false]],[["call",2,"object",[1],"twice"],["return",0,"void",[2]]]]])";
  return lean::Translate(
             lean::ReadExport(kModule + callee + Declared("f", "[false]", blocks)).value(), options)
      .value();
}

TEST(Translate, CallsTheUsersCThroughAUnitOnlyIfItsModuleHasFlags) {
  const lean::Glue plain = CallerOf(R"("extern":"c_twice")").glue;
  EXPECT_TRUE(plain.units.empty());
  EXPECT_EQ(plain.header, "");
  EXPECT_THAT(CallerOf(R"("extern":"c_twice")", {.units = {{"M", 4}}}).glue.units.at(4),
              HasSubstr("= c_twice(rc_a0);"));
  EXPECT_THAT(CallerOf(R"x("pattern":"pair(#1, #1)")x").glue.header,
              HasSubstr("= pair(rc_a0, rc_a0);"));
}

TEST(Translate, TakesNoFunctionOfTheUsersForAPrimitiveByItsPrefix) {
  EXPECT_THAT(Print(CallerOf(R"("extern":"lean_zip_append")").module), HasSubstr("updated any"));
  EXPECT_THAT(Print(CallerOf(R"("extern":"lean_byte_array_data")").module),
              HasSubstr("copies fn twice"));
}

TEST(Translate, RefusesAFunctionThatAnInitializerGives) {
  const std::string declared =
      R"({"name":"f","module":0,"line":2,"column":1,"result":"object","never_extract":false,)"
      R"("borrows":[false],"params":[[1,"object",false]],"initializer":"make"})";
  EXPECT_THAT(lean::Translate(lean::ReadExport(kModule + declared).value()).status().message(),
              HasSubstr("M.lean:2:1: error: `f` is a function that an initializer gives"));
}

TEST(Translate, RefusesByNameWhatItCannotCall) {
  const std::string blocks =
      R"([[[[1,"object",false]],[["call",2,"object",[1],"odd"],["return",0,"void",[2]]]]])";
  EXPECT_THAT(lean::Translate(lean::ReadExport(kModule + Declared("f", "[false]", blocks)).value())
                  .status()
                  .message(),
              HasSubstr("M.lean:3:5: error: `f` calls `odd`"));
  EXPECT_THAT(lean::ReadExport("{\"name\":1}").status().message(), HasSubstr("not as expected"));
}

}  // namespace

}  // namespace reclaim

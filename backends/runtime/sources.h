#ifndef RECLAIM_BACKENDS_RUNTIME_SOURCES_H_
#define RECLAIM_BACKENDS_RUNTIME_SOURCES_H_

#include <string_view>

namespace reclaim {

// The text of the files in this folder, which the C back end copies into what it emits.
std::string_view RuntimeCommonHeader();
std::string_view RuntimeCommonSource();
std::string_view RuntimeObjectsHeader();
std::string_view RuntimeObjectsSource();
std::string_view RuntimeReservationSource();
std::string_view RuntimeTextSource();
std::string_view RuntimeCyclesSource();
std::string_view RuntimeCyclesHeader();
std::string_view RuntimePreludeSource();
std::string_view RuntimePreludeHeader();
std::string_view RuntimeArraysSource();
std::string_view RuntimeArraysHeader();
std::string_view RuntimeParallelSource();
std::string_view RuntimeParallelHeader();
std::string_view RuntimeOverflowSource();
std::string_view RuntimeStartSource();
std::string_view RuntimeUnloadSource();
std::string_view RuntimeHandlesHeader();
std::string_view RuntimeHandlesSource();
std::string_view RuntimeProfileSource();
std::string_view RuntimeLeanCellsHeader();
std::string_view RuntimeLeanHeader();
std::string_view RuntimeLeanNumbersHeader();
std::string_view RuntimeLeanIntegersHeader();
std::string_view RuntimeLeanArraysHeader();
std::string_view RuntimeLeanStringsHeader();
std::string_view RuntimeLeanContainersSource();
std::string_view RuntimeLeanHeapSource();
std::string_view RuntimeLeanAllocatorSource();
std::string_view RuntimeLeanCountersSource();
std::string_view RuntimeLeanSource();
// A program of its own.
std::string_view RuntimeLeanLayoutsSource();

}  // namespace reclaim

#endif  // RECLAIM_BACKENDS_RUNTIME_SOURCES_H_

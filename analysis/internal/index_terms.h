#ifndef RECLAIM_ANALYSIS_INTERNAL_INDEX_TERMS_H_
#define RECLAIM_ANALYSIS_INTERNAL_INDEX_TERMS_H_

#include "reclaim/ir/module.h"

namespace reclaim {

// What adds up to the indices of a read, through its views, if the array under those is in
// row-major order.
struct IndexTerms {
  ValueList along_rows, others;
};
IndexTerms TermsOf(const Module& module, const Function& fn, const Inst& read);

}  // namespace reclaim

#endif  // RECLAIM_ANALYSIS_INTERNAL_INDEX_TERMS_H_

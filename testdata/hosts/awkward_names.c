/* Valid as C and as C++. */
#include "awkward_names.h"

int main(void) {
  reclaim_export_delete(reclaim_export_new(1));
#ifndef __cplusplus
  delete(new(2));
#endif
  reclaim_object* text = global0();
  const double five = gamma(text);
  last_rc_destroy_string(text);
  return !(reclaim_export_bool(false) && five == 5 && index(1) == 2 &&
           reclaim_export_true() + reclaim_export_int() + reclaim_export_typeof() == 6);
}

/* Gives the block of an array that C describes. A copy is in row-major order, and `array` then
   describes that. Otherwise the block is one that never dies, so that any update copies. */
RC_DECLARE rc_obj rc_adopt_array(reclaim_array* array, int rank, size_t size, _Bool copies);

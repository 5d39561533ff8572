#include <cblas.h>

#include "kernels.h"

/* No array of this module is transposed, so the last stride of each is 1, as BLAS needs. */
void add_product(reclaim_array a, reclaim_array b, reclaim_array c) {
  cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, (int)c.sizes[0], (int)c.sizes[1],
              (int)a.sizes[1], 1, a.data, (int)a.strides[0], b.data, (int)b.strides[0], 1, c.data,
              (int)c.strides[0]);
}

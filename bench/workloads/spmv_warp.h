// Sparse matrix (CSR) times vector: a warp to each long row, with shuffles for its sum.
#include "../harness/sizes.h"

#define ROWS CPU_OR_GPU(100000, 750000)
#define LONGEST_ROW 192
#define BLOCK 256

#ifdef __cplusplus
#include "../harness/sparse_product.h"

struct Problem : bench::SparseProduct {
  const char* name = "spmv_warp";
  Problem() : SparseProduct(ROWS, LONGEST_ROW) {}
};
#endif

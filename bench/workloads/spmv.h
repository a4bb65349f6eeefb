// Sparse matrix (CSR) times vector: a thread to each short row.
#include "../harness/sizes.h"

#define ROWS CPU_OR_GPU(800000, 6000000)
#define LONGEST_ROW 24
#define BLOCK 256

#ifdef __cplusplus
#include "../harness/sparse_product.h"

struct Problem : bench::SparseProduct {
  const char* name = "spmv";
  Problem() : SparseProduct(ROWS, LONGEST_ROW) {}
};
#endif

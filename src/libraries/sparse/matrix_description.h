// What a cusparseMatDescr_t points to. cuSOLVER's sparse functions read it too.
#pragma once

#include <cusparse.h>

// NOLINTNEXTLINE(readability-identifier-naming): the tag that cusparse.h declares
struct cusparseMatDescr {
  cusparseMatrixType_t type = CUSPARSE_MATRIX_TYPE_GENERAL;
  cusparseFillMode_t fill_mode = CUSPARSE_FILL_MODE_LOWER;
  cusparseDiagType_t diagonal_type = CUSPARSE_DIAG_TYPE_NON_UNIT;
  cusparseIndexBase_t index_base = CUSPARSE_INDEX_BASE_ZERO;
};

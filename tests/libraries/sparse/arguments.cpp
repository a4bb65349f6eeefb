// What descriptors give back, and the statuses of calls that are refused.
#include <cstring>

#include "matrices.h"

namespace {

constexpr auto k32 = CUSPARSE_INDEX_32I;
constexpr auto k64 = CUSPARSE_INDEX_64I;
constexpr auto kZero = CUSPARSE_INDEX_BASE_ZERO;
constexpr auto kOne = CUSPARSE_INDEX_BASE_ONE;
constexpr auto kFloat = CUDA_R_32F;

}  // namespace

#define HOLDS(condition) expect(condition, #condition)

void test_descriptors() {
  int number = 0;
  MUST(cusparseGetVersion(handle, &number));
  HOLDS(number / 1000 == CUSPARSE_VER_MAJOR);
  MUST(cusparseGetProperty(MAJOR_VERSION, &number));
  HOLDS(number == CUSPARSE_VER_MAJOR);
  HOLDS(strcmp(cusparseGetErrorName(CUSPARSE_STATUS_ZERO_PIVOT), "CUSPARSE_STATUS_ZERO_PIVOT") ==
        0);
  HOLDS(strcmp(cusparseGetErrorString(CUSPARSE_STATUS_INVALID_VALUE), "invalid value") == 0);

  const cusparseMatDescr_t description = description_of({kCsr, 1});
  MUST(cusparseSetMatType(description, CUSPARSE_MATRIX_TYPE_TRIANGULAR));
  HOLDS(cusparseGetMatType(description) == CUSPARSE_MATRIX_TYPE_TRIANGULAR);
  HOLDS(cusparseGetMatIndexBase(description) == kOne);
  HOLDS(cusparseGetMatFillMode(description) == CUSPARSE_FILL_MODE_LOWER);
  HOLDS(cusparseGetMatDiagType(description) == CUSPARSE_DIAG_TYPE_NON_UNIT);

  void* const arrays[] = {allocate(64), allocate(64), allocate(64)};
  int64_t sizes[4] = {};
  const void* pointers[3] = {};
  cusparseIndexType_t index_types[2] = {};
  cusparseIndexBase_t base{};
  cudaDataType type{};
  cusparseConstSpMatDescr_t csc = nullptr;
  MUST(cusparseCreateConstCsc(&csc, 3, 4, 5, arrays[0], arrays[1], arrays[2], k64, k64, kOne,
                              CUDA_R_64F));
  MUST(cusparseConstCscGet(csc, sizes, sizes + 1, sizes + 2, pointers, pointers + 1, pointers + 2,
                           index_types, index_types + 1, &base, &type));
  HOLDS(sizes[0] == 3 && sizes[1] == 4 && sizes[2] == 5);
  HOLDS(memcmp(pointers, arrays, sizeof arrays) == 0);
  HOLDS(index_types[0] == k64 && index_types[1] == k64 && base == kOne && type == CUDA_R_64F);
  cusparseFormat_t format{};
  MUST(cusparseSpMatGetFormat(csc, &format));
  MUST(cusparseSpMatGetStridedBatch(csc, &number));
  HOLDS(format == kCsc && number == 1);
  MUST(cusparseDestroySpMat(csc));

  cusparseDnMatDescr_t dense = nullptr;
  cusparseOrder_t order{};
  MUST(cusparseCreateDnMat(&dense, 2, 3, 4, arrays[0], kFloat, CUSPARSE_ORDER_ROW));
  MUST(cusparseDnMatSetValues(dense, arrays[1]));
  MUST(cusparseDnMatSetStridedBatch(dense, 2, 8));
  MUST(cusparseConstDnMatGet(dense, sizes, sizes + 1, sizes + 2, pointers, &type, &order));
  MUST(cusparseDnMatGetStridedBatch(dense, &number, sizes + 3));
  HOLDS(sizes[0] == 2 && sizes[1] == 3 && sizes[2] == 4 && sizes[3] == 8 && number == 2);
  HOLDS(pointers[0] == arrays[1] && type == kFloat && order == CUSPARSE_ORDER_ROW);
  MUST(cusparseDestroyDnMat(dense));

  cusparseConstSpVecDescr_t vector = nullptr;
  MUST(cusparseCreateConstSpVec(&vector, 9, 2, arrays[0], arrays[1], k32, kZero, kFloat));
  MUST(cusparseConstSpVecGet(vector, sizes, sizes + 1, pointers, pointers + 1, index_types, &base,
                             &type));
  HOLDS(sizes[0] == 9 && sizes[1] == 2 && pointers[0] == arrays[0] && pointers[1] == arrays[1]);
  HOLDS(index_types[0] == k32 && base == kZero);
  MUST(cusparseDestroySpVec(vector));
}

void test_refusals() {
  const Matrix square = random_dense(3, 3, kFloat);
  const Sparse a({square}, {}, kFloat);
  const Vector x(Values(3, 1), kFloat);
  const Vector y(Values(3, 2), kFloat);
  const Vector longer(Values(4, 1), kFloat);
  const Vector doubles(Values(3, 1), CUDA_R_64F);
  const Dense b({square}, kFloat, CUSPARSE_ORDER_COL);
  const Dense c({Matrix(3, 2)}, kFloat, CUSPARSE_ORDER_COL);
  const float one = 1;
  void* const buffer = allocate(4096);

  cusparseSpMatDescr_t sparse = nullptr;
  cusparseDnMatDescr_t dense = nullptr;
  cusparseDnVecDescr_t vector = nullptr;
  GIVES(INVALID_VALUE, cusparseCreate(nullptr));
  GIVES(INVALID_VALUE, cusparseCreateDnVec(&vector, -1, buffer, kFloat));
  GIVES(INVALID_VALUE, cusparseCreateDnMat(&dense, 3, 2, 2, buffer, kFloat, CUSPARSE_ORDER_COL));
  GIVES(INVALID_VALUE,
        cusparseCreateCsr(&sparse, -1, 3, 0, buffer, buffer, buffer, k32, k32, kZero, kFloat));
  GIVES(INVALID_VALUE,
        cusparseCreateCoo(&sparse, 2, 2, 5, buffer, buffer, buffer, k32, kZero, kFloat));
  GIVES(NOT_SUPPORTED,
        cusparseCreateCsr(&sparse, 3, 3, 1, buffer, buffer, buffer, k64, k32, kZero, kFloat));
  HOLDS(sparse == nullptr && dense == nullptr && vector == nullptr);
  GIVES(INVALID_VALUE, cusparseDnMatSetStridedBatch(b.description, 0, 100));

  GIVES(INVALID_VALUE, cusparseDnMatSetStridedBatch(b.description, 2, 1));
  GIVES(INVALID_VALUE, cusparseCsrSetStridedBatch(a.description, 2, 1, 1));
  GIVES(INVALID_VALUE, cusparseCooSetPointers(a.description, buffer, buffer, buffer));
  GIVES(INVALID_VALUE, cusparseDnVecGet(x.description, nullptr, nullptr, nullptr));
  GIVES(SUCCESS, cusparseDestroySpMat(nullptr));
  GIVES(SUCCESS, cusparseDestroy(nullptr));

  const auto spmv = [&](cusparseHandle_t own, const void* alpha, cusparseSpMatDescr_t matrix,
                        const Vector& input, cudaDataType compute) {
    return cusparseSpMV(own, kPlain, alpha, matrix, input.description, &one, y.description, compute,
                        CUSPARSE_SPMV_ALG_DEFAULT, buffer);
  };
  GIVES(INVALID_VALUE, spmv(nullptr, &one, a.description, x, kFloat));
  GIVES(INVALID_VALUE, spmv(handle, nullptr, a.description, x, kFloat));
  GIVES(INVALID_VALUE, spmv(handle, &one, nullptr, x, kFloat));
  GIVES(INVALID_VALUE, spmv(handle, &one, a.description, longer, kFloat));
  GIVES(NOT_SUPPORTED, spmv(handle, &one, a.description, doubles, kFloat));
  GIVES(INVALID_VALUE,
        cusparseSpMM(handle, kPlain, kPlain, &one, a.description, b.description, &one,
                     c.description, kFloat, CUSPARSE_SPMM_ALG_DEFAULT, buffer));
  GIVES(INVALID_VALUE, cusparseSparseToDense(handle, a.description, c.description,
                                             CUSPARSE_SPARSETODENSE_ALG_DEFAULT, buffer));

  GIVES(INVALID_VALUE, cusparseSpMV(handle, kAdjoint, &one, a.description, x.description, &one,
                                    y.description, kFloat, CUSPARSE_SPMV_ALG_DEFAULT, buffer));
  GIVES(INVALID_VALUE, cusparseSpMV(handle, kPlain, &one, a.description, x.description, &one,
                                    y.description, kFloat, CUSPARSE_SPMV_COO_ALG1, buffer));

  cusparseSpSVDescr_t plan = nullptr;
  MUST(cusparseSpSV_createDescr(&plan));
  GIVES(NOT_INITIALIZED,
        cusparseSpSV_solve(handle, kPlain, &one, a.description, x.description, y.description,
                           kFloat, CUSPARSE_SPSV_ALG_DEFAULT, plan));
  MUST(cusparseSpSV_destroyDescr(plan));

  const cusparseMatDescr_t symmetric = description_of({});
  MUST(cusparseSetMatType(symmetric, CUSPARSE_MATRIX_TYPE_SYMMETRIC));
  int total = -1;
  GIVES(MATRIX_TYPE_NOT_SUPPORTED, cusparseSnnz(handle, CUSPARSE_DIRECTION_ROW, 3, 3, symmetric,
                                                Any{b.data}, b.leading, Any{buffer}, &total));
  GIVES(INVALID_VALUE, cusparseSgtsv2(handle, 3, 1, Any{x.data}, Any{x.data}, Any{x.data},
                                      Any{y.data}, 2, buffer));
  GIVES(INVALID_VALUE, cusparseXcsr2coo(handle, a.outer, -1, 3, Any{buffer}, kZero));
  GIVES(INVALID_VALUE, cusparseSgtsv2(handle, 2, 1, Any{x.data}, Any{x.data}, Any{x.data},
                                      Any{y.data}, 3, buffer));
  HOLDS(total == -1);
  y.expect("y", Values(3, 2));
  c.expect("C", {Matrix(3, 2)});
}

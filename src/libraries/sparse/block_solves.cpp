#include "libraries/sparse/block_solves.h"

#include "libraries/sparse/triangle.h"

namespace anywarp::sparse {
namespace {

struct BlockTriangle {
  BlockTriangle(cusparseDirection_t direction, cusparseOperation_t operation, int mb, int blocks,
                cusparseMatDescr_t description, Array values, const int* offsets,
                const int* indices, int block_size, PivotInfo info, cusparseSolvePolicy_t policy)
      : matrix(bsr_matrix(direction, mb, mb, blocks, block_size, base_of(description), offsets,
                          indices, values)),
        operation(operation),
        info(std::move(info)) {
    require_operation(operation);
    require_policy(policy);
    matrix.fill_mode = description->fill_mode;
    matrix.diagonal_type = description->diagonal_type;
  }

  void report(const Triangle& triangle) const {
    const int row = triangle.zero_pivot();
    info.report(row < 0 ? row : row / matrix.block_rows, matrix.base);
  }
  void analyse(const Handle& handle) const {
    run(handle, [*this](Work& work) { report(Triangle(work, matrix, operation, "A")); });
  }
  void solve(const Handle& handle, Array alpha, const View& b, const char* b_name, const View& x,
             const char* x_name) const {
    run(handle, [=, *this, alpha = Factor(handle, alpha)](Work& work) {
      const Triangle triangle =
          Triangle(work, matrix, operation, "A").with_values(work, matrix.value_view());
      report(triangle);
      work.reads(b.range(), b_name);
      work.writes(x.range(), x_name);
      triangle.solve(work, alpha.get(work, "alpha"), b, false, x);
    });
  }

  SparseMatrix matrix;
  cusparseOperation_t operation;
  PivotInfo info;
};

void require_right_sides(cusparseOperation_t operation, int count) {
  require_among(operation, CUSPARSE_OPERATION_NON_TRANSPOSE, CUSPARSE_OPERATION_TRANSPOSE);
  require(count >= 0);
}

}  // namespace

void analyse_bsrsv(cusparseHandle_t handle, cusparseDirection_t direction,
                   cusparseOperation_t operation, int mb, int blocks,
                   cusparseMatDescr_t description, Array values, const int* offsets,
                   const int* indices, int block_size, bsrsv2Info_t info,
                   cusparseSolvePolicy_t policy, void*) {
  BlockTriangle(direction, operation, mb, blocks, description, values, offsets, indices, block_size,
                PivotInfos<bsrsv2Info>::find(info), policy)
      .analyse(handle_of(handle));
}

void solve_bsrsv(cusparseHandle_t handle, cusparseDirection_t direction,
                 cusparseOperation_t operation, int mb, int blocks, Array alpha,
                 cusparseMatDescr_t description, Array values, const int* offsets,
                 const int* indices, int block_size, bsrsv2Info_t info, Array x, Array y,
                 cusparseSolvePolicy_t policy, void*) {
  const BlockTriangle a(direction, operation, mb, blocks, description, values, offsets, indices,
                        block_size, PivotInfos<bsrsv2Info>::find(info), policy);
  a.solve(handle_of(handle), alpha, vector_view(x, a.matrix.rows), "x",
          vector_view(y, a.matrix.rows), "y");
}

void analyse_bsrsm(cusparseHandle_t handle, cusparseDirection_t direction,
                   cusparseOperation_t operation, cusparseOperation_t x_operation, int mb, int n,
                   int blocks, cusparseMatDescr_t description, Array values, const int* offsets,
                   const int* indices, int block_size, bsrsm2Info_t info,
                   cusparseSolvePolicy_t policy, void*) {
  require_right_sides(x_operation, n);
  BlockTriangle(direction, operation, mb, blocks, description, values, offsets, indices, block_size,
                PivotInfos<bsrsm2Info>::find(info), policy)
      .analyse(handle_of(handle));
}

void solve_bsrsm(cusparseHandle_t handle, cusparseDirection_t direction,
                 cusparseOperation_t operation, cusparseOperation_t x_operation, int mb, int n,
                 int blocks, Array alpha, cusparseMatDescr_t description, Array values,
                 const int* offsets, const int* indices, int block_size, bsrsm2Info_t info, Array b,
                 int ldb, Array x, int ldx, cusparseSolvePolicy_t policy, void*) {
  require_right_sides(x_operation, n);
  const BlockTriangle a(direction, operation, mb, blocks, description, values, offsets, indices,
                        block_size, PivotInfos<bsrsm2Info>::find(info), policy);
  const View stored = View{.rows = a.matrix.rows, .columns = n}.after(x_operation);
  const auto view = [&](Array array, int leading) {
    require(leading >= stored.rows);
    return View{array.data, array.type, stored.rows, stored.columns, 1, leading}.after(x_operation);
  };
  a.solve(handle_of(handle), alpha, view(b, ldb), "B", view(x, ldx), "X");
}

}  // namespace anywarp::sparse

#include "libraries/sparse/triangular_solves.h"

#include <optional>

#include "libraries/sparse/objects.h"
#include "libraries/sparse/sparse_descriptor.h"
#include "libraries/sparse/triangle.h"

namespace anywarp::sparse {
namespace {

struct SolvePlan {
  std::optional<SparseMatrix> matrix;  ///< as it was at the analysis
  Kept<Triangle> triangle{};

  [[nodiscard]] std::shared_ptr<const Triangle> analysed() const {
    std::shared_ptr<const Triangle> found = triangle.get();
    if (found == nullptr) throw std::logic_error("it runs before the analysis of its matrix");
    return found;
  }
};
using VectorSolves = Objects<cusparseSpSVDescr, SolvePlan>;
using MatrixSolves = Objects<cusparseSpSMDescr, SolvePlan>;

struct System {
  SparseMatrix a;
  cusparseOperation_t operation;
  View b;  ///< after its operation
  bool conjugates_b;
  View c;
  const char* b_name;
  const char* c_name;
};

void run_phase(Phase phase, const Handle& handle, const System& system, Array alpha,
               SolvePlan& plan, void* last) {
  const SparseMatrix& a = system.a;
  require_operation(system.operation, a.values.type);
  require_support(!system.conjugates_b || is_complex(system.b.type));
  require(a.rows == a.columns && system.b.rows == a.rows && system.c.rows == a.rows &&
          system.b.columns == system.c.columns);
  require_support(is_working_type(alpha.type) && a.values.type == alpha.type &&
                  system.b.type == alpha.type && system.c.type == alpha.type && a.batches == 1);
  if (phase == Phase::kSize) return give(static_cast<std::size_t*>(last), kWorkspaceBytes);
  if (phase == Phase::kAnalysis) {
    const SolvePlan fresh{a};
    run(handle, [fresh, operation = system.operation](Work& work) {
      fresh.triangle.set(Triangle(work, *fresh.matrix, operation, "matA")
                             .with_values(work, fresh.matrix->value_view()));
    });
    plan = fresh;
    return;
  }
  libraries::require(plan.matrix.has_value(), CUSPARSE_STATUS_NOT_INITIALIZED);
  require(plan.matrix->rows == a.rows && plan.matrix->values.type == alpha.type);
  run(handle, [system, plan, alpha = Factor(handle, alpha)](Work& work) {
    work.reads(system.b.range(), system.b_name);
    work.writes(system.c.range(), system.c_name);
    plan.analysed()->solve(work, alpha.get(work, "alpha"), system.b, system.conjugates_b, system.c);
  });
}

void update_plan(const Handle& handle, const SolvePlan& plan, void* values, bool is_diagonal) {
  require(plan.matrix && values != nullptr);
  run(handle, [=](Work& work) {
    const Array array(values, plan.matrix->values.type);
    plan.triangle.set(
        is_diagonal ? plan.analysed()->with_diagonal(work, vector_view(array, plan.matrix->rows))
                    : plan.analysed()->with_values(work, vector_view(array, plan.matrix->entries)));
  });
}

}  // namespace

void create_solve(cusparseSpSVDescr_t* plan) { VectorSolves::create(plan); }

void create_solve(cusparseSpSMDescr_t* plan) { MatrixSolves::create(plan); }

void destroy(cusparseSpSVDescr_t plan) { VectorSolves::destroy(plan); }

void destroy(cusparseSpSMDescr_t plan) { MatrixSolves::destroy(plan); }

void triangular(Phase phase, cusparseHandle_t handle, cusparseOperation_t operation,
                const void* alpha, cusparseConstSpMatDescr_t a, cusparseConstDnVecDescr_t x,
                cusparseDnVecDescr_t y, cudaDataType compute, cusparseSpSVAlg_t algorithm,
                cusparseSpSVDescr_t plan, void* last) {
  const SparseMatrix& matrix = operand(a);
  require(algorithm == CUSPARSE_SPSV_ALG_DEFAULT);
  // Only the solve needs the vectors.
  const auto view = [&](cusparseConstDnVecDescr_t vector) {
    return vector == nullptr && phase != Phase::kSolve ? View{nullptr, compute, matrix.rows}
                                                       : operand(vector);
  };
  run_phase(phase, handle_of(handle), {matrix, operation, view(x), false, view(y), "vecX", "vecY"},
            {alpha, compute}, VectorSolves::find(plan), last);
}

void triangular(Phase phase, cusparseHandle_t handle, cusparseOperation_t a_operation,
                cusparseOperation_t b_operation, const void* alpha, cusparseConstSpMatDescr_t a,
                cusparseConstDnMatDescr_t b, cusparseDnMatDescr_t c, cudaDataType compute,
                cusparseSpSMAlg_t algorithm, cusparseSpSMDescr_t plan, void* last) {
  require_operation(b_operation);
  require(algorithm == CUSPARSE_SPSM_ALG_DEFAULT);
  require_support(operand(b).batches == 1 && operand(c).batches == 1);
  run_phase(
      phase, handle_of(handle),
      {operand(a), a_operation, operand(b).view.after(b_operation),
       b_operation == CUSPARSE_OPERATION_CONJUGATE_TRANSPOSE, operand(c).view, "matB", "matC"},
      {alpha, compute}, MatrixSolves::find(plan), last);
}

void update_matrix(cusparseHandle_t handle, cusparseSpSVDescr_t plan, void* values,
                   cusparseSpSVUpdate_t part) {
  require_among(part, CUSPARSE_SPSV_UPDATE_GENERAL, CUSPARSE_SPSV_UPDATE_DIAGONAL);
  update_plan(handle_of(handle), VectorSolves::find(plan), values,
              part == CUSPARSE_SPSV_UPDATE_DIAGONAL);
}

void update_matrix(cusparseHandle_t handle, cusparseSpSMDescr_t plan, void* values,
                   cusparseSpSMUpdate_t part) {
  require_among(part, CUSPARSE_SPSM_UPDATE_GENERAL, CUSPARSE_SPSM_UPDATE_DIAGONAL);
  update_plan(handle_of(handle), MatrixSolves::find(plan), values,
              part == CUSPARSE_SPSM_UPDATE_DIAGONAL);
}

}  // namespace anywarp::sparse

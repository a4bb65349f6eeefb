#include "libraries/solver/dense/handle.h"

#include "libraries/common/openblas.h"

namespace anywarp::solver {

void create_dense(cusolverDnHandle_t* handle) {
  libraries::current_context();
  OPENBLAS(LAPACKE_dgetrf_work);
  DenseHandles::create(handle);
}

void set_dense_stream(cusolverDnHandle_t handle, cudaStream_t stream) {
  DenseHandles::find(handle).stream = stream;
}

void set_determinism(cusolverDnHandle_t handle, cusolverDeterministicMode_t mode) {
  DenseHandle& own = DenseHandles::find(handle);
  require(mode == CUSOLVER_DETERMINISTIC_RESULTS ||
          mode == CUSOLVER_ALLOW_NON_DETERMINISTIC_RESULTS);
  own.determinism = mode;
}

void set_math(cusolverDnHandle_t handle, cusolverMathMode_t mode) {
  DenseHandle& own = DenseHandles::find(handle);
  require(mode == CUSOLVER_DEFAULT_MATH || mode == CUSOLVER_FP32_EMULATED_BF16X9_MATH);
  own.math = mode;
}

void choose_algorithm(cusolverDnParams_t params, cusolverDnFunction_t function,
                      cusolverAlgMode_t algorithm) {
  AllParams::find(params);
  require((function == CUSOLVERDN_GETRF || function == CUSOLVERDN_POTRF) &&
          algorithm <= CUSOLVER_ALG_2);
}

}  // namespace anywarp::solver

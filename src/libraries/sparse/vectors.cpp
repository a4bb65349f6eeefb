#include "libraries/sparse/vectors.h"

#include <numeric>

#include "libraries/common/call.h"
#include "libraries/sparse/descriptors.h"

namespace anywarp::sparse {
namespace {

struct VectorPair {
  VectorPair(cusparseConstSpVecDescr_t sparse, cusparseConstDnVecDescr_t dense)
      : x(operand(sparse)), y(operand(dense)) {
    require(x.size == y.rows);
    require_support(x.values.type == y.type && size_of(y.type) != 0);
  }

  [[nodiscard]] std::vector<int> positions(Work& work) const {
    return checked_indices(work, x.indices, x.values.rows, x.base, y.rows, "vecX");
  }
  /// Names the values of x, and the elements of y that they meet.
  [[nodiscard]] std::vector<int> open(Work& work, Use x_use, Use y_use) const {
    std::vector<int> found = positions(work);
    (work.*x_use)(x.values.range(), "vecX");
    name_rows(work, y_use, y, found, "vecY");
    return found;
  }
  [[nodiscard]] Numbers gathered(Work& work, std::span<const int> at, cudaDataType type) const {
    Numbers numbers = temporary(y.type, x.values.rows);
    gather_numbers(work, y, at, numbers);
    if (type == y.type) return numbers;
    return copy_of(work, numbers, type);
  }
  /// Of the factors, and of the arithmetic.
  [[nodiscard]] cudaDataType float_type() const {
    require_support(y.type != CUDA_R_8I && y.type != CUDA_R_32I);
    return working_type(y.type);
  }

  SparseVector x;
  View y;
};

bool is_capturing(CUstream stream) {
  CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
  libraries::current_context();
  libraries::check(cuStreamIsCapturing(stream, &status));
  return status != CU_STREAM_CAPTURE_STATUS_NONE;
}

}  // namespace

void gather(cusparseHandle_t handle, cusparseConstDnVecDescr_t y, cusparseSpVecDescr_t x) {
  run(handle_of(handle), [pair = VectorPair(x, y)](Work& work) {
    gather_numbers(work, pair.y, pair.open(work, &Work::writes, &Work::peeks), pair.x.values);
  });
}

void scatter(cusparseHandle_t handle, cusparseConstSpVecDescr_t x, cusparseDnVecDescr_t y) {
  run(handle_of(handle), [pair = VectorPair(x, y)](Work& work) {
    scatter_numbers(pair.x.values, pair.open(work, &Work::peeks, &Work::writes), pair.y);
  });
}

void axpby(cusparseHandle_t handle, const void* alpha, cusparseConstSpVecDescr_t x,
           const void* beta, cusparseDnVecDescr_t y) {
  const Handle& own = handle_of(handle);
  const VectorPair pair(x, y);
  const cudaDataType type = pair.float_type();
  run(own, [=, alpha = Factor(own, {alpha, type}), beta = Factor(own, {beta, type})](Work& work) {
    const Number x_factor = alpha.get(work, "alpha");
    const Number y_factor = beta.get(work, "beta");
    const std::vector<int> positions = pair.positions(work);
    work.reads(pair.x.values.range(), "vecX");
    (work.*use_with(y_factor))(pair.y.range(), "vecY");
    const Numbers values = by_rows(work, pair.x.values, type);
    const Numbers result = by_rows(work, pair.y, type);
    with_type(type, [&]<class T>(T) {
      T* const to = result.row<T>(0);
      share(work, y_factor == 1.0 ? 0 : result.rows, result.rows, [&](int first, int end) {
        const T factor = as<T>(y_factor);
        for (int i = first; i < end; ++i) to[i] = factor == T{} ? T{} : factor * to[i];
      });
      for (std::size_t i = 0; i < positions.size(); ++i) {
        to[positions[i]] += as<T>(x_factor) * *values.row<T>(i);
      }
    });
    if (result.storage != nullptr) copy_numbers(work, result, pair.y);
  });
}

void rotate(cusparseHandle_t handle, const void* cosine, const void* sine, cusparseSpVecDescr_t x,
            cusparseDnVecDescr_t y) {
  const Handle& own = handle_of(handle);
  const VectorPair pair(x, y);
  const cudaDataType type = pair.float_type();
  run(own, [=, cosine = Factor(own, {cosine, type}), sine = Factor(own, {sine, type})](Work& work) {
    const Number c = cosine.get(work, "c_coeff");
    const Number s = sine.get(work, "s_coeff");
    const std::vector<int> positions = pair.open(work, &Work::updates, &Work::updates);
    const Numbers xs = copy_of(work, pair.x.values, CUDA_C_64F);
    const Numbers ys = pair.gathered(work, positions, CUDA_C_64F);
    for (std::int64_t i = 0; i < xs.rows; ++i) {
      Number& one = *xs.row<Number>(i);
      Number& other = *ys.row<Number>(i);
      std::tie(one, other) = std::pair(c * one + s * other, c * other - s * one);
    }
    copy_numbers(work, xs, pair.x.values);
    scatter_numbers(by_rows(work, ys, pair.y.type), positions, pair.y);
  });
}

Body sparse_dot(const Handle& handle, cusparseOperation_t operation, cusparseConstSpVecDescr_t x,
                cusparseConstDnVecDescr_t y, const void* result, cudaDataType compute, void*) {
  const VectorPair pair(x, y);
  require_operation(operation, pair.y.type);
  require(operation != CUSPARSE_OPERATION_TRANSPOSE && result != nullptr);
  require_support(pair.y.type == CUDA_R_8I ? compute == CUDA_R_32I || compute == CUDA_R_32F
                                           : compute == pair.float_type());
  return [=, is_on_device = handle.has_device_scalars()](Work& work) {
    const cudaDataType type = working_type(compute);
    const Numbers ys = pair.gathered(work, pair.open(work, &Work::reads, &Work::reads), type);
    const Numbers xs =
        by_rows(work, pair.x.values, type, operation == CUSPARSE_OPERATION_CONJUGATE_TRANSPOSE);
    // Short sums lose few digits, and a fixed length keeps the threads from changing the result.
    constexpr std::int64_t kLength = 256;
    std::vector<Number> sums((xs.rows + kLength - 1) / kLength);
    share(work, sums.size(), xs.rows, [&](std::int64_t first, std::int64_t end) {
      with_type(type, [&]<class T>(T) {
        for (std::int64_t i = first; i < end; ++i) {
          sums[i] = std::inner_product(xs.row<T>(i * kLength),
                                       xs.row<T>(std::min((i + 1) * kLength, xs.rows)),
                                       ys.row<T>(i * kLength), T{});
        }
      });
    });
    const View place = vector_view({result, compute}, 1);
    if (is_on_device) work.writes(place.range(), "result");
    store_number(std::accumulate(sums.begin(), sums.end(), Number{}), place.data, compute);
  };
}

void spvv(cusparseHandle_t handle, cusparseOperation_t operation, cusparseConstSpVecDescr_t x,
          cusparseConstDnVecDescr_t y, void* result, cudaDataType compute, void* workspace) {
  const Handle& own = handle_of(handle);
  Body body = sparse_dot(own, operation, x, y, result, compute, workspace);
  // Unlike cuBLAS's dot, this one may be captured with its result on the host.
  if (own.has_device_scalars() || is_capturing(own.stream)) return run(own, std::move(body));
  run_and_wait(own, body);
}

}  // namespace anywarp::sparse

// Operations on a sparse vector and a dense one.
#include "matrices.h"

void test_vectors() {
  const Layout layout = random_layout({kCsr});
  const bool is_narrow = one_in(3);
  const cudaDataType type = is_narrow ? pick({CUDA_R_16F, CUDA_R_16BF, CUDA_C_16F}) : random_type();
  const cudaDataType compute = !is_narrow ? type : is_complex(type) ? CUDA_C_32F : CUDA_R_32F;
  const int size = is_large ? 150000 : random_size(1);
  Integers places = Arrays(random_sparse(1, size, type), {}).inner;
  const int count = places.size();
  for (int i = 1; i < count; ++i) std::swap(places[i], places[between(0, i)]);
  Integers indices = places;
  for (int& index : indices) index += layout.base;
  Values x = random_values(count, type);
  Values y = random_values(size, type);
  void* const values = upload(x, type);
  const Vector dense(y, type);
  cusparseSpVecDescr_t sparse = nullptr;
  MUST(cusparseCreateSpVec(&sparse, size, count, upload(indices, layout.index_type), values,
                           layout.index_type, layout.index_base(), type));
  later([=] { cusparseDestroySpVec(sparse); });
  const Number alpha = random_factor(compute);
  const Number beta = random_factor(compute);
  void* const alpha_at = scalar(alpha, compute);
  void* const beta_at = scalar(beta, compute);
  const int kind = between(0, 4);
  note("kind", kind);
  note("narrow", is_narrow);
  note("entries", count);
  if (kind == 0) {
    launch("Gather", [&] { return cusparseGather(handle, dense.description, sparse); });
    for (int i = 0; i < count; ++i) x[i] = y[places[i]];
  } else if (kind == 1) {
    launch("Scatter", [&] { return cusparseScatter(handle, sparse, dense.description); });
    for (int i = 0; i < count; ++i) y[places[i]] = x[i];
  } else if (kind == 2) {
    launch("Axpby",
           [&] { return cusparseAxpby(handle, alpha_at, sparse, beta_at, dense.description); });
    for (Number& value : y) value *= beta;
    for (int i = 0; i < count; ++i) y[places[i]] += alpha * x[i];
  } else if (kind == 3) {
    launch("Rot",
           [&] { return cusparseRot(handle, alpha_at, beta_at, sparse, dense.description); });
    for (int i = 0; i < count; ++i) {
      const Number old = x[i];
      x[i] = alpha * old + beta * y[places[i]];
      y[places[i]] = alpha * y[places[i]] - beta * old;
    }
  } else {
    const auto operation = is_complex(type) && one_in(2) ? kAdjoint : kPlain;
    void* const result = scalar(NAN, compute);
    size_t bytes = 0;
    MUST(cusparseSpVV_bufferSize(handle, operation, sparse, dense.description, result, compute,
                                 &bytes));
    launch("SpVV", [&, buffer = allocate(bytes)] {
      return cusparseSpVV(handle, operation, sparse, dense.description, result, compute, buffer);
    });
    Number sum = 0;
    for (int i = 0; i < count; ++i) {
      sum += (operation == kAdjoint ? std::conj(x[i]) : x[i]) * y[places[i]];
    }
    expect_near("the dot product", {scalar_at(result, compute)}, {sum}, compute);
  }
  expect_near("x", download(values, count, type), x, type);
  dense.expect("y", y);
}

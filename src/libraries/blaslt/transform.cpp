#include "libraries/blaslt/transform.h"

#include <array>

#include "libraries/blaslt/handle.h"
#include "libraries/blaslt/layouts.h"

namespace anywarp::blaslt {
namespace {

/// A or B, with its factor.
struct Term {
  const char* factor_name;
  products::Factor factor{0};
  products::Matrices matrices{};
};

void add_terms(libraries::Work& work, const std::array<Term, 2>& terms, const Operand& c) {
  // Squares keep the cache lines of a transposed matrix in use.
  constexpr std::int64_t kSide = 32;
  std::array<products::Number, 2> factors;
  for (std::size_t term = 0; term < terms.size(); ++term) {
    factors[term] = terms[term].factor.get(work, terms[term].factor_name);
    if (factors[term] != 0.0)
      name_ranges(work, &libraries::Work::reads, terms[term].matrices, c.rows, c.columns, c.count);
  }
  name_ranges(work, &libraries::Work::writes, c.matrices, c.rows, c.columns, c.count);

  const auto write_element = [&](std::int64_t index, std::int64_t row, std::int64_t column) {
    products::Number sum = 0;
    for (std::size_t term = 0; term < terms.size(); ++term) {
      if (factors[term] == 0.0) continue;
      const products::Matrices& from = terms[term].matrices;
      const auto value = products::read_number(from.at(index, row, column).start, from.type);
      sum += factors[term] * (from.is_conjugated ? std::conj(value) : value);
    }
    products::write_number(c.matrices.at(index, row, column).start, c.matrices.type, sum);
  };
  const std::int64_t down = (c.rows + kSide - 1) / kSide, across = (c.columns + kSide - 1) / kSide;
  work.for_stretches(c.count * down * across, 4, [&](std::int64_t square, std::int64_t end) {
    for (; square < end; ++square) {
      const std::int64_t top = square % down * kSide, left = square / down % across * kSide;
      for (std::int64_t column = left; column < std::min(left + kSide, c.columns); ++column) {
        for (std::int64_t row = top; row < std::min(top + kSide, c.rows); ++row)
          write_element(square / down / across, row, column);
      }
    }
  });
}

}  // namespace

void transform(cublasLtHandle_t handle, cublasLtMatrixTransformDesc_t description,
               const void* alpha, const void* a, cublasLtMatrixLayout_t a_layout, const void* beta,
               const void* b, cublasLtMatrixLayout_t b_layout, void* c,
               cublasLtMatrixLayout_t c_layout, cudaStream_t stream) {
  require_handle(handle);
  const Transform& own = described_by(description);
  require(own.pointer_mode == CUBLASLT_POINTER_MODE_HOST ||
          own.pointer_mode == CUBLASLT_POINTER_MODE_DEVICE);
  const cudaDataType scale_type = type_of(own.scale_type);
  Operand result = operand_of("C", c_layout);
  require_support(result.matrices.type != CUDA_C_8I);
  require_leading(result);
  result.matrices.start = c;
  const auto term_of = [&](const char* factor_name, const void* factor, const char* name,
                           const void* start, cublasLtMatrixLayout_t layout, int operation) {
    if (factor == nullptr || layout == nullptr || start == nullptr) return Term{factor_name};
    Operand operand = operand_of(name, layout, operation);
    require(operand.rows == result.rows && operand.columns == result.columns);
    require_leading(operand);
    require(operand.count == result.count);
    if (products::is_complex(operand.matrices.type) != products::is_complex(result.matrices.type))
      libraries::unsupported("a transform between real and complex numbers");
    operand.matrices.start = start;
    return Term{factor_name,
                {factor, scale_type, own.pointer_mode == CUBLASLT_POINTER_MODE_DEVICE},
                operand.matrices};
  };
  const std::array terms{term_of("alpha", alpha, "A", a, a_layout, own.transa),
                         term_of("beta", beta, "B", b, b_layout, own.transb)};
  if (result.count == 0) return;
  libraries::submit(stream, [=](libraries::Work& work) { add_terms(work, terms, result); });
}

}  // namespace anywarp::blaslt

// cublasSetMatrix and its kin. The addresses tell the direction, so one function sets and gets.
#pragma once

#include <cuda.h>

#include <cstdint>
#include <optional>

namespace anywarp::blas {

// With no stream they wait for the copy.
void transfer_matrix(std::int64_t rows, std::int64_t columns, std::int64_t element_bytes,
                     const void* from, std::int64_t from_leading, void* to, std::int64_t to_leading,
                     std::optional<CUstream> stream = std::nullopt);
void transfer_vector(std::int64_t count, std::int64_t element_bytes, const void* from,
                     std::int64_t from_step, void* to, std::int64_t to_step,
                     std::optional<CUstream> stream = std::nullopt);

}  // namespace anywarp::blas

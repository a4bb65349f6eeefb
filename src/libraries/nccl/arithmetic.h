// The reductions, on arrays of any of NCCL's types.
//
// As on a GPU, each step rounds to the element's type. Integers wrap, and 8-bit floats saturate.
#pragma once

#include <nccl.h>

#include <cstddef>
#include <cstdint>

namespace anywarp::nccl {

std::size_t element_bytes(ncclDataType_t type);
inline bool is_integer(ncclDataType_t type) { return type <= ncclUint64; }

/// Folds `part` into `total`. Any reduction but ncclProd, ncclMax and ncclMin adds.
void combine(ncclDataType_t type, int reduction, std::byte* total, const std::byte* part,
             std::size_t bytes);
/// The factor is an element, in its first bytes.
void multiply(ncclDataType_t type, std::byte* to, const std::byte* from, std::size_t bytes,
              std::uint64_t factor);
void divide(ncclDataType_t type, std::byte* elements, std::size_t bytes, int divisor);
/// A factor for `multiply`.
std::uint64_t reciprocal(ncclDataType_t type, int number);

}  // namespace anywarp::nccl

// cuBLASLt's handle, and what the library says of itself.
#pragma once

#include <cublasLt.h>

#include "libraries/blas/status_words.h"

namespace anywarp::blaslt {

void create_handle(cublasLtHandle_t* handle);
void destroy_handle(cublasLtHandle_t handle);
/// Refuses only null, since the manual lets a handle of cuBLAS stand for one, as PyTorch's does.
void require_handle(cublasLtHandle_t handle);

inline std::size_t version() { return CUBLAS_VERSION; }
inline std::size_t runtime_version() { return CUDART_VERSION; }
void get_property(libraryPropertyType type, int* value);

using blas::status_name;
using blas::status_text;

}  // namespace anywarp::blaslt

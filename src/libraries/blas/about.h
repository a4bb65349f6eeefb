// The library's version, and the words for its statuses.
#pragma once

#include <cublas_api.h>

#include <cstddef>

namespace anywarp::blas {

/// It needs no handle.
void get_version(cublasHandle_t handle, int* version);
void get_property(libraryPropertyType type, int* value);
std::size_t runtime_version();
const char* status_name(cublasStatus_t status);
const char* status_text(cublasStatus_t status);

}  // namespace anywarp::blas

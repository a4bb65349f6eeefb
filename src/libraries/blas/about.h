// The library's version, and the words for its statuses.
#pragma once

#include <cublas_api.h>

#include <cstddef>

#include "libraries/blas/status_words.h"

namespace anywarp::blas {

/// It needs no handle.
void get_version(cublasHandle_t handle, int* version);
void get_property(libraryPropertyType type, int* value);
std::size_t runtime_version();

}  // namespace anywarp::blas

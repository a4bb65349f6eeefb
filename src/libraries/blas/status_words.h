// The words for the statuses of cuBLAS, which are those of cuBLASLt too.
#pragma once

#include <cublas_api.h>

namespace anywarp::blas {

struct StatusWords {
  const char* name;
  const char* text;
};

inline StatusWords words_for(cublasStatus_t status) {
#define ANYWARP_STATUS(name, text) \
  case name:                       \
    return {#name, text};
  switch (status) {
    ANYWARP_STATUS(CUBLAS_STATUS_SUCCESS, "success")
    ANYWARP_STATUS(CUBLAS_STATUS_NOT_INITIALIZED, "the handle is null or destroyed")
    ANYWARP_STATUS(CUBLAS_STATUS_ALLOC_FAILED, "there is not enough memory")
    ANYWARP_STATUS(CUBLAS_STATUS_INVALID_VALUE, "an argument has an invalid value")
    ANYWARP_STATUS(CUBLAS_STATUS_ARCH_MISMATCH, "the device lacks a feature that the call needs")
    ANYWARP_STATUS(CUBLAS_STATUS_MAPPING_ERROR, "a copy to or from the device failed")
    ANYWARP_STATUS(CUBLAS_STATUS_EXECUTION_FAILED, "the device could not run the call")
    ANYWARP_STATUS(CUBLAS_STATUS_INTERNAL_ERROR, "the library has failed internally")
    ANYWARP_STATUS(CUBLAS_STATUS_NOT_SUPPORTED, "the call is not supported with these arguments")
    ANYWARP_STATUS(CUBLAS_STATUS_LICENSE_ERROR, "the call needs a licence")
  }
#undef ANYWARP_STATUS
  return {"<unknown>", "<unknown>"};
}

inline const char* status_name(cublasStatus_t status) { return words_for(status).name; }

inline const char* status_text(cublasStatus_t status) { return words_for(status).text; }

}  // namespace anywarp::blas

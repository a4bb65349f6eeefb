// The old API of cublas.h, as calls of the present one with a handle of the library's own.
#pragma once

#include <cublas_api.h>

#include <type_traits>

namespace anywarp::blas {

void legacy_start();
void legacy_stop();
cublasStatus_t legacy_take_error();
void legacy_version(int* version);
void legacy_allocate(int count, int element_bytes, void** memory);
void legacy_free(void* memory);
void legacy_set_stream(cudaStream_t stream);

/// Made at the first use. If that fails it is null, and the call that is given it says so.
cublasHandle_t legacy_handle();
/// Keeps a status for cublasGetError.
void keep_legacy_status(cublasStatus_t status);
/// The letter's place among `letters`, in either case. Any other gives an invalid value.
int legacy_option(char letter, const char* letters);

/// The old API has letters for options, and takes numbers by value.
template <class Wanted, class Given>
Wanted modernised(Given& given) {
  if constexpr (std::is_same_v<Wanted, cublasOperation_t>) {
    return static_cast<Wanted>(legacy_option(given, "NTC"));
  } else if constexpr (std::is_same_v<Wanted, cublasFillMode_t>) {
    return static_cast<Wanted>(legacy_option(given, "LU"));
  } else if constexpr (std::is_same_v<Wanted, cublasSideMode_t>) {
    return static_cast<Wanted>(legacy_option(given, "LR"));
  } else if constexpr (std::is_same_v<Wanted, cublasDiagType_t>) {
    return static_cast<Wanted>(legacy_option(given, "NU"));
  } else if constexpr (std::is_pointer_v<Wanted> && !std::is_pointer_v<Given>) {
    return &given;
  } else {
    return given;
  }
}

template <class... Wanted, class... Given>
void call_modern(cublasStatus_t (*function)(cublasHandle_t, Wanted...), Given... given) {
  keep_legacy_status(function(legacy_handle(), modernised<Wanted>(given)...));
}

template <auto kFunction, class... Given>
void legacy(Given... given) {
  call_modern(kFunction, given...);
}

template <class Result, auto kFunction, class... Given>
Result legacy_result(Given... given) {
  Result result{};
  call_modern(kFunction, given..., &result);
  return result;
}

/// It works in place.
template <auto kFunction, class T>
void legacy_trmm(char side, char uplo, char trans, char diag, int m, int n, T alpha, const T* a,
                 int lda, T* b, int ldb) {
  call_modern(kFunction, side, uplo, trans, diag, m, n, alpha, a, lda, b, ldb, b, ldb);
}

}  // namespace anywarp::blas

#include "libraries/blas/about.h"

#include <array>

#include "libraries/blas/handle.h"

namespace anywarp::blas {

void get_version(cublasHandle_t /*handle*/, int* version) { answer(version, CUBLAS_VERSION); }

void get_property(libraryPropertyType type, int* value) {
  constexpr std::array kParts{CUBLAS_VER_MAJOR, CUBLAS_VER_MINOR, CUBLAS_VER_PATCH};
  require(static_cast<unsigned>(type) < kParts.size());
  answer(value, kParts[type]);
}

std::size_t runtime_version() { return CUDART_VERSION; }

}  // namespace anywarp::blas

#include "libraries/blas/about.h"

#include "libraries/blas/handle.h"
#include "libraries/common/version.h"

namespace anywarp::blas {

void get_version(cublasHandle_t /*handle*/, int* version) { answer(version, CUBLAS_VERSION); }

void get_property(libraryPropertyType type, int* value) {
  libraries::give_version_part({CUBLAS_VER_MAJOR, CUBLAS_VER_MINOR, CUBLAS_VER_PATCH}, type, value,
                               CUBLAS_STATUS_INVALID_VALUE, CUBLAS_STATUS_INVALID_VALUE);
}

std::size_t runtime_version() { return CUDART_VERSION; }

}  // namespace anywarp::blas

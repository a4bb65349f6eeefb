#include "libraries/blaslt/handle.h"

#include "libraries/blaslt/descriptors.h"
#include "libraries/common/handles.h"
#include "libraries/common/openblas.h"
#include "libraries/common/version.h"

namespace anywarp::blaslt {
namespace {

/// Every call is given all that it needs.
struct Handle {};
using Handles = libraries::Handles<cublasLtHandle_t, Handle>;

}  // namespace

void create_handle(cublasLtHandle_t* handle) {
  require(handle != nullptr);
  libraries::current_context();
  OPENBLAS(cblas_sgemm);
  *handle = Handles::add(std::make_unique<Handle>());
}

void destroy_handle(cublasLtHandle_t handle) {
  Handles::remove(handle, CUBLAS_STATUS_NOT_INITIALIZED);
}

void require_handle(cublasLtHandle_t handle) {
  libraries::require(handle != nullptr, CUBLAS_STATUS_NOT_INITIALIZED);
}

void get_property(libraryPropertyType type, int* value) {
  libraries::give_version_part({CUBLAS_VER_MAJOR, CUBLAS_VER_MINOR, CUBLAS_VER_PATCH}, type, value,
                               CUBLAS_STATUS_INVALID_VALUE, CUBLAS_STATUS_INVALID_VALUE);
}

}  // namespace anywarp::blaslt

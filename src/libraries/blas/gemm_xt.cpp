#include "libraries/blas/gemm_xt.h"

#include "libraries/common/handles.h"

namespace anywarp::blas::xt {
namespace {

struct Settings {
  bool has_devices = false;
  int block_side = 1024;
  cublasXtPinnedMemMode_t pinning = CUBLASXT_PINNING_DISABLED;
};
using AllSettings = libraries::Handles<cublasXtHandle_t, Settings>;

Settings& settings_of(cublasXtHandle_t handle) {
  return AllSettings::find(handle, CUBLAS_STATUS_NOT_INITIALIZED);
}

bool is_unknown_to_device(const void* pointer) {
  unsigned type = 0;
  return cuPointerGetAttribute(&type, CU_POINTER_ATTRIBUTE_MEMORY_TYPE,
                               reinterpret_cast<CUdeviceptr>(pointer)) != CUDA_SUCCESS;
}

}  // namespace

void create(cublasXtHandle_t* handle) {
  require(handle != nullptr);
  libraries::current_context();
  *handle = AllSettings::add(std::make_unique<Settings>());
}

void destroy(cublasXtHandle_t handle) {
  AllSettings::remove(handle, CUBLAS_STATUS_NOT_INITIALIZED);
}

void select_devices(cublasXtHandle_t handle, int count, const int* devices) {
  Settings& settings = settings_of(handle);
  require(!settings.has_devices && count > 0 && devices != nullptr);
  int present = 0;
  libraries::check(cuDeviceGetCount(&present));
  for (int index = 0; index < count; ++index)
    require(devices[index] >= 0 && devices[index] < present);
  settings.has_devices = true;
}

void set_block_side(cublasXtHandle_t handle, int side) {
  Settings& settings = settings_of(handle);
  require(side > 0);
  settings.block_side = side;
}

void get_block_side(cublasXtHandle_t handle, int* side) {
  const Settings& settings = settings_of(handle);
  require(side != nullptr);
  *side = settings.block_side;
}

void set_pinning(cublasXtHandle_t handle, cublasXtPinnedMemMode_t mode) {
  Settings& settings = settings_of(handle);
  require(mode == CUBLASXT_PINNING_DISABLED || mode == CUBLASXT_PINNING_ENABLED);
  settings.pinning = mode;
}

void get_pinning(cublasXtHandle_t handle, cublasXtPinnedMemMode_t* mode) {
  const Settings& settings = settings_of(handle);
  require(mode != nullptr);
  *mode = settings.pinning;
}

void multiply(cublasXtHandle_t handle, GemmArguments arguments, const void* alpha,
              const void* beta) {
  libraries::require(settings_of(handle).has_devices, CUBLAS_STATUS_NOT_INITIALIZED);
  libraries::current_context();
  for (products::Matrices* matrices : {&arguments.a, &arguments.b, &arguments.c})
    matrices->is_on_host = is_unknown_to_device(matrices->start);
  const CheckedGemm checked = check_gemm(arguments);
  require(alpha != nullptr && beta != nullptr);
  libraries::submit_and_wait(nullptr, [&](libraries::Work& work) {
    products::compute(work, checked.product, products::read_number(alpha, checked.scale),
                      products::read_number(beta, checked.scale));
  });
}

}  // namespace anywarp::blas::xt

#include "libraries/blas/legacy.h"

#include <atomic>
#include <cctype>
#include <mutex>
#include <string_view>

#include "libraries/blas/handle.h"
#include "libraries/common/call.h"

namespace anywarp::blas {
namespace {

constinit std::mutex shared_handle_mutex;
constinit cublasHandle_t shared_handle = nullptr;
constinit std::atomic<cublasStatus_t> last_error = CUBLAS_STATUS_SUCCESS;

}  // namespace

cublasHandle_t legacy_handle() {
  const std::scoped_lock lock(shared_handle_mutex);
  if (shared_handle == nullptr) cublasCreate_v2(&shared_handle);
  return shared_handle;
}

void legacy_start() {
  libraries::require(legacy_handle() != nullptr, CUBLAS_STATUS_NOT_INITIALIZED);
}

void legacy_stop() {
  const std::scoped_lock lock(shared_handle_mutex);
  if (shared_handle != nullptr) destroy(shared_handle);
  shared_handle = nullptr;
}

void keep_legacy_status(cublasStatus_t status) { last_error = status; }

cublasStatus_t legacy_take_error() { return last_error.exchange(CUBLAS_STATUS_SUCCESS); }

void legacy_version(int* version) { answer(version, CUBLAS_VERSION); }

void legacy_allocate(int count, int element_bytes, void** memory) {
  require(count > 0 && element_bytes > 0 && memory != nullptr);
  libraries::current_context();
  CUdeviceptr address = 0;
  libraries::check(cuMemAlloc(&address, static_cast<std::size_t>(count) * element_bytes));
  *memory = reinterpret_cast<void*>(address);
}

void legacy_free(void* memory) {
  if (memory == nullptr) return;
  libraries::current_context();
  libraries::require(cuMemFree(reinterpret_cast<CUdeviceptr>(memory)) == CUDA_SUCCESS,
                     CUBLAS_STATUS_INTERNAL_ERROR);
}

void legacy_set_stream(cudaStream_t stream) { set_stream(legacy_handle(), stream); }

int legacy_option(char letter, const char* letters) {
  const std::string_view known(letters);
  return static_cast<int>(
      std::min(known.find(static_cast<char>(std::toupper(static_cast<unsigned char>(letter)))),
               known.size()));
}

}  // namespace anywarp::blas

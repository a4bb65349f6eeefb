// Allocating and registering buffers. On a GPU that saves copies; here any device memory is as good
// as any other, so a registration is only remembered.
#include "libraries/common/call.h"
#include "libraries/nccl/calls.h"

namespace anywarp::nccl {

void allocate(void** result, std::size_t bytes) {
  require(result != nullptr, "ptr is null");
  libraries::current_context();
  CUdeviceptr address = 0;
  if (bytes > 0) libraries::check(cuMemAlloc(&address, bytes));
  *result = reinterpret_cast<void*>(address);
}

void free_allocation(void* start) {
  libraries::current_context();
  if (start != nullptr) libraries::check(cuMemFree(reinterpret_cast<CUdeviceptr>(start)));
}

void register_buffer(ncclComm_t handle, const void* /*start*/, std::size_t /*bytes*/,
                     void** result) {
  static std::atomic<std::uintptr_t> registered = 0;
  const CommunicatorPtr own = ready_communicator_of(handle);
  require(result != nullptr, "the pointer for the result is null");
  *result = reinterpret_cast<void*>(++registered);
  const std::scoped_lock lock(own->mutex);
  own->registrations.insert(*result);
}

void register_window(ncclComm_t handle, const void* start, std::size_t bytes, ncclWindow_t* result,
                     int /*flags*/) {
  require(result != nullptr, "win is null");
  void* registration = nullptr;
  register_buffer(handle, start, bytes, &registration);
  *result = static_cast<ncclWindow_t>(registration);
}

void deregister_buffer(ncclComm_t handle, const void* registration) {
  const CommunicatorPtr own = communicator_of(handle);
  const std::scoped_lock lock(own->mutex);
  if (registration != nullptr && own->registrations.erase(registration) == 0)
    refuse(ncclInvalidUsage, "the communicator has no such registration");
}

}  // namespace anywarp::nccl

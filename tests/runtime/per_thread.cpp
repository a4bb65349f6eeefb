// In code built with `--default-stream per-thread`, stream 0 is the thread's own in both APIs.
#include <cuda.h>

#include "harness.h"

namespace {

using GetId = decltype(&cuStreamGetId);

unsigned long long id_of(CUstream stream, GetId get_id = cuStreamGetId) {
  unsigned long long id = 0;
  DONE(get_id(stream, &id));
  return id;
}

}  // namespace

TEST(per_thread_stream_is_the_drivers_stream_zero) {
  auto* word = device_zeros<unsigned>();
  EXPECT(id_of(nullptr) == id_of(CU_STREAM_PER_THREAD) &&
         id_of(nullptr) != id_of(CU_STREAM_LEGACY));
  cudaGraph_t graph = nullptr;
  OK(cudaStreamBeginCapture(nullptr, cudaStreamCaptureModeGlobal));
  DONE(cuMemsetD32Async(reinterpret_cast<CUdeviceptr>(word), 7, 1, nullptr));
  DONE(cuStreamEndCapture(nullptr, &graph));
  DONE(cuGraphLaunch(instantiate(graph), nullptr));
  EXPECT(download(word) == 7);
}

TEST(per_thread_stream_takes_the_drivers_synchronous_copies) {
  const auto address = reinterpret_cast<CUdeviceptr>(device_zeros());
  Gate gate(new_stream());  // the legacy stream would wait for this
  unsigned word = 0;
  DONE(cuMemsetD32(address, 5, 1));
  DONE(cuMemcpyDtoH(&word, address, sizeof word));
  gate.open();
  EXPECT(word == 5);
}

TEST(per_thread_forms_are_what_look_ups_give) {
  OK(cudaFree(nullptr));
  void* from_driver = nullptr;
  void* from_runtime = nullptr;
  void* legacy = nullptr;
  DONE(
      cuGetProcAddress("cuStreamGetId", &from_driver, 12000, CU_GET_PROC_ADDRESS_DEFAULT, nullptr));
  OK(cudaGetDriverEntryPointByVersion("cuStreamGetId", &from_runtime, 12000, cudaEnableDefault));
  OK(cudaGetDriverEntryPointByVersion("cuStreamGetId", &legacy, 12000, cudaEnableLegacyStream));
  EXPECT(id_of(nullptr, reinterpret_cast<GetId>(from_driver)) == id_of(CU_STREAM_PER_THREAD));
  EXPECT(id_of(nullptr, reinterpret_cast<GetId>(from_runtime)) == id_of(CU_STREAM_PER_THREAD));
  EXPECT(id_of(nullptr, reinterpret_cast<GetId>(legacy)) == id_of(CU_STREAM_LEGACY));
}

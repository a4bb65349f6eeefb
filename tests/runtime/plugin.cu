// A shared library with a kernel and a variable, and with its own copy of the runtime.
namespace {

__device__ int calls;

__global__ void count_call(int* out) { *out = ++calls; }

}  // namespace

extern "C" cudaError_t count_calls(int* out) {
  count_call<<<1, 1>>>(out);
  return cudaGetLastError();
}

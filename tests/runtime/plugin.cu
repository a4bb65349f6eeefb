// A shared library with a kernel and variables, and with its own copy of the runtime.
namespace {

__device__ int calls;
__managed__ int step = 2;
int* const kStep = &step;
[[maybe_unused]] const int kFirstStep = --*kStep;  // before any CUDA call

__global__ void count_call(int* out) { *out = calls += step; }

}  // namespace

extern "C" cudaError_t count_calls(int* out) {
  count_call<<<1, 1>>>(out);
  return cudaGetLastError();
}

// Mistakes of the host's. A comment names the kind of each finding that blames its line.
#include <cuda.h>
#include <fcntl.h>
#include <unistd.h>

#include <cstdio>
#include <cstring>
#include <vector>

constexpr int kCount = 256;
constexpr size_t kBytes = kCount * sizeof(int);
volatile int sink;

__global__ void number(int* data) { data[threadIdx.x] = threadIdx.x; }
__global__ void nothing() {}

cudaStream_t new_stream() {
  cudaStream_t stream = nullptr;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  return stream;
}

cudaError_t choose(int device) { return cudaSetDevice(device); }

void ignore_failures() {
  nothing<<<1, 2048>>>();         // failed-call
  nothing<<<0, 32>>>();           // failed-call
  nothing<<<1, 32, 1 << 20>>>();  // failed-call
  if (cudaDeviceSynchronize() != cudaSuccess) return;
  int* huge = nullptr;
  cudaMalloc(&huge, size_t{1} << 50);                                     // failed-call
  [[maybe_unused]] const cudaError_t unused = cudaMemset(nullptr, 0, 4);  // failed-call
  choose(99);                                                             // failed-call
  cuMemsetD8(0, 0, 4);                                                    // failed-call
  // This clears its own error, and has not seen those above.
  if (cudaEventQuery(reinterpret_cast<cudaEvent_t>(&huge)) != cudaSuccess) cudaGetLastError();
  cudaEventRecord(reinterpret_cast<cudaEvent_t>(&huge));  // failed-call
}

__global__ void write_early(int* data) { data[0] = 1; }  // use-after-free
__global__ void write_late(int* data) { data[0] = 1; }   // use-after-free
__global__ void outlive(int* data) { data[0] = 1; }      // use-after-free

void leave_stream_order() {
  cudaStream_t owner = new_stream(), other = new_stream();
  int* data = nullptr;
  cudaMallocAsync(&data, kBytes, owner);
  write_early<<<1, 1, 0, other>>>(data);
  cudaDeviceSynchronize();
  write_late<<<1, 1, 0, other>>>(data);
  cudaFreeAsync(data, owner);  // use-after-free
  cudaMallocAsync(&data, kBytes, owner);
  outlive<<<1, 1, 0, owner>>>(data);
  cudaFree(data);  // use-after-free
}

__global__ void overstep(char* rows, size_t pitch, int width) {
  auto* row = reinterpret_cast<int*>(rows + blockIdx.x * pitch);
  if (threadIdx.x <= width) row[threadIdx.x] = 1;  // out-of-bounds
}

__global__ void overstep_bytes(char* rows, size_t pitch, int width) {
  if (threadIdx.x <= width) rows[blockIdx.x * pitch + threadIdx.x] = 1;  // out-of-bounds
}

void use_padding() {
  char* rows = nullptr;
  size_t pitch = 0;
  cudaMallocPitch(&rows, &pitch, 30 * sizeof(int), 4);
  overstep<<<4, 32>>>(rows, pitch, 30);
  cudaMemset(rows, 0, 4 * pitch);
  cudaFree(rows);
  cudaMallocPitch(&rows, &pitch, 30, 4);
  overstep_bytes<<<4, 32>>>(rows, pitch, 30);
  cudaFree(rows);
}

void use_unwritten_results() {
  int *data = nullptr, *pinned = nullptr;
  cudaMalloc(&data, kBytes);
  cudaMallocHost(&pinned, kBytes);
  number<<<1, kCount - 1>>>(data);
  std::vector<int> result(kCount);
  cudaMemcpy(result.data(), data, kBytes, cudaMemcpyDeviceToHost);  // uninitialized
  int sum = 0;
  for (const int value : result) sum += value;
  cudaMemcpyAsync(pinned, data, kBytes, cudaMemcpyDeviceToHost);  // uninitialized
  cudaDeviceSynchronize();
  sink = sum + pinned[kCount - 1];
  cudaFree(data);
  cudaFreeHost(pinned);
}

__global__ void count(int* total) { atomicAdd(total, 1); }            // race
__global__ void twice(const int* in, int* out) { *out = 2 * in[5]; }  // race

void overtake_the_device() {
  int *data = nullptr, *pinned = nullptr, *managed = nullptr;
  cudaMalloc(&data, kBytes);
  cudaMallocHost(&pinned, kBytes);
  cudaMallocManaged(&managed, kBytes);
  cudaStream_t stream = new_stream();
  cudaMemcpyAsync(data, pinned, kBytes, cudaMemcpyHostToDevice, stream);  // race
  pinned[3] = 1;                                                          // race
  std::memset(pinned + 8, 0, 64);                                         // race
  sink = read(open("/dev/zero", O_RDONLY), pinned, kBytes);               // race
  cudaMemcpyAsync(pinned, data, kBytes, cudaMemcpyDeviceToHost, stream);  // race
  cudaStreamSynchronize(nullptr);
  sink = pinned[7];  // race
  count<<<1, 32, 0, stream>>>(managed);
  sink = managed[0];  // race
  twice<<<1, 1, 0, stream>>>(managed, data);
  managed[5] = 1;  // race
  cudaDeviceSynchronize();

  static int registered[kCount];
  cudaHostRegister(registered, kBytes, 0);
  cudaMemcpyAsync(registered, data, kBytes, cudaMemcpyDeviceToHost, stream);  // race
  sink = registered[kCount - 1];                                              // race
  cudaHostUnregister(registered);
  cudaFree(data);
  cudaFree(managed);
  cudaFreeHost(pinned);
}

int main() {
  ignore_failures();
  leave_stream_order();
  use_padding();
  use_unwritten_results();
  overtake_the_device();
}

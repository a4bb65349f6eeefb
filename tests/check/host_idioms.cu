// Correct host code that looks like the mistakes in host_bugs.cu.
#include <cuda.h>
#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <thread>
#include <vector>

constexpr int kCount = 256;
constexpr size_t kBytes = kCount * sizeof(int);
constexpr size_t kTooMuch = size_t{1} << 50;
volatile int sink;

void expect(bool condition, int line = __builtin_LINE()) {
  if (condition) return;
  std::printf("FAIL at line %d\n", line);
  std::exit(1);
}

__global__ void number(int* data) { data[threadIdx.x] = threadIdx.x; }

cudaStream_t new_stream() {
  cudaStream_t stream = nullptr;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  return stream;
}

cudaError_t choose_or_complain(int device) {
  const cudaError_t error = cudaSetDevice(device);
  if (error != cudaSuccess) sink = 1;
  return error;
}

void handle_failures() {
  number<<<1, 2048>>>(nullptr);
  expect(cudaPeekAtLastError() != cudaSuccess);
  cudaGetLastError();
  number<<<0, 1>>>(nullptr);
  cudaSetDevice(99);
  expect(cudaGetLastError() == cudaErrorInvalidDevice);
  void* memory = nullptr;
  expect(cudaMalloc(&memory, kTooMuch) == cudaErrorMemoryAllocation);
  struct {
    int size = 0;
    int* data = nullptr;
  } probe;
  cudaMalloc(&probe.data, kTooMuch);
  expect(probe.data == nullptr);
  choose_or_complain(99);
  expect(cuMemsetD8(0, 0, 4) != CUDA_SUCCESS);
  static int registered[kCount];
  for (int round = 0; round < 2; ++round) cudaHostRegister(registered, kBytes, 0);
  cudaHostUnregister(registered);
}

void keep_stream_order() {
  cudaStream_t owner = new_stream(), user = new_stream(), freer = new_stream();
  cudaEvent_t event = nullptr;
  cudaEventCreate(&event);
  int* data = nullptr;
  cudaMallocAsync(&data, kBytes, owner);
  cudaEventRecord(event, owner);
  cudaStreamWaitEvent(user, event);
  number<<<1, kCount, 0, user>>>(data);
  cudaEventRecord(event, user);
  cudaStreamWaitEvent(freer, event);
  cudaFreeAsync(data, freer);
  cudaMallocAsync(&data, kBytes, nullptr);
  number<<<1, kCount>>>(data);
  cudaStreamSynchronize(nullptr);
  cudaFree(data);
}

__global__ void clear_vectors(char* rows, size_t pitch, int width) {
  if (4 * threadIdx.x < width) reinterpret_cast<int4*>(rows + blockIdx.x * pitch)[threadIdx.x] = {};
}

__global__ void sweep(char* rows) { rows[blockIdx.x * blockDim.x + threadIdx.x] = 1; }

void use_padding() {
  char* rows = nullptr;
  size_t pitch = 0;
  cudaMallocPitch(&rows, &pitch, 30 * sizeof(int), 4);
  sweep<<<4, pitch>>>(rows);
  cudaMemset(rows, 0, 4 * pitch);
  clear_vectors<<<4, 32>>>(rows, pitch, 30);
  cudaFree(rows);
}

struct Padded {
  int tag;
  double value;
};

__global__ void make_padded(Padded* out) {
  out[threadIdx.x].tag = 1;
  out[threadIdx.x].value = 2;
}

__global__ void clear_surface(cudaSurfaceObject_t surface) {
  surf2Dwrite(0, surface, 4 * threadIdx.x, 0);
}

void copy_more_than_is_used() {
  int* data = nullptr;
  cudaMalloc(&data, kBytes);
  number<<<1, 100>>>(data);
  int result[kCount];
  cudaMemcpy(result, data, kBytes, cudaMemcpyDeviceToHost);
  const std::vector<int> kept(result, result + kCount);
  expect(result[99] == 99 && kept[99] == 99);
  result[200] = 0;
  expect(result[200] == 0);
  expect(std::sscanf("0", "%d", &result[201]) == 1 && result[201] == 0);
  cudaFree(data);

  Padded *padded = nullptr, on_host[32];
  cudaMalloc(&padded, sizeof on_host);
  make_padded<<<1, 32>>>(padded);
  cudaMemcpy(on_host, padded, sizeof on_host, cudaMemcpyDeviceToHost);
  for (const Padded one : on_host) expect(one.tag + one.value == 3);
  expect(std::fwrite(on_host, sizeof on_host, 1, std::tmpfile()) == 1);
  cudaFree(padded);

  cudaResourceDesc resource{};
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<int>();
  cudaMallocArray(&resource.res.array.array, &format, 32, 1, cudaArraySurfaceLoadStore);
  cudaSurfaceObject_t surface = 0;
  cudaCreateSurfaceObject(&surface, &resource);
  clear_surface<<<1, 32>>>(surface);
  cudaMemcpy2DFromArray(result, 128, resource.res.array.array, 0, 0, 128, 1,
                        cudaMemcpyDeviceToHost);
  expect(result[31] == 0);
  cudaDestroySurfaceObject(surface);
  cudaFreeArray(resource.res.array.array);
}

/// The words of a mailbox.
enum { kAsked, kAnswered, kQuestion, kAnswer };

__global__ void serve(int* box, int rounds) {
  volatile int* flags = box;
  for (int round = 1; round <= rounds; ++round) {
    while (flags[kAsked] != round) {
    }
    __threadfence_system();
    box[kAnswer] = 2 * box[kQuestion];
    __threadfence_system();
    flags[kAnswered] = round;
  }
}

void share_with_the_device() {
  int *data = nullptr, *pinned = nullptr, *managed = nullptr;
  cudaMalloc(&data, kBytes);
  cudaMallocHost(&pinned, 2 * kBytes);
  cudaMallocManaged(&managed, 2 * kBytes);
  cudaStream_t stream = new_stream();

  // Both may read at once, and the rest of a page is free, also for the system.
  cudaMemcpyAsync(data, pinned, kBytes, cudaMemcpyHostToDevice, stream);
  number<<<1, kCount, 0, stream>>>(managed);
  sink = pinned[0];
  pinned[kCount] = 5;
  int ends[2];
  expect(pipe(ends) == 0 && write(ends[1], pinned, 2 * kBytes) == 2 * kBytes);
  expect(read(ends[0], managed + kCount, kBytes) == kBytes);
  while (cudaStreamQuery(stream) != cudaSuccess) {
  }
  pinned[0] = managed[1];

  // A host function follows its stream, and may tell another thread.
  static std::atomic<bool> is_done;
  cudaMemcpyAsync(pinned, managed, kBytes, cudaMemcpyDefault, stream);
  number<<<1, kCount, 0, stream>>>(managed);
  cudaLaunchHostFunc(
      stream, [](void* numbers) { is_done = static_cast<int*>(numbers)[9] == 9; }, managed);
  while (!is_done) std::this_thread::yield();
  expect(managed[10] == 10);

  // The stream's own flag.
  volatile int* flag = pinned + kCount;
  number<<<1, kCount, 0, stream>>>(managed);
  cudaMemsetAsync(pinned + kCount, 0, sizeof(int), stream);
  while (*flag != 0) {
  }
  expect(managed[11] == 11);

  std::memset(pinned, 0, kBytes);
  serve<<<1, 1, 0, stream>>>(pinned, 20);
  for (int round = 1; round <= 20; ++round) {
    pinned[kQuestion] = round;
    __atomic_store_n(&pinned[kAsked], round, __ATOMIC_RELEASE);
    while (__atomic_load_n(&pinned[kAnswered], __ATOMIC_ACQUIRE) != round)
      std::this_thread::yield();
    expect(pinned[kAnswer] == 2 * round);
  }
  cudaFree(data);
  cudaFree(managed);
  cudaFreeHost(pinned);
}

int main() {
  handle_failures();
  keep_stream_order();
  use_padding();
  copy_more_than_is_used();
  share_with_the_device();
  std::puts("PASS");
}

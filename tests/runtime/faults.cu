// Kernels that fail, and the process around them: signals, fork and exit.
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cassert>
#include <csetjmp>
#include <csignal>
#include <cstdlib>

#include "harness.h"

namespace {

constexpr int kStoreLine = __LINE__ + 2;
__global__ void store(int* pointer, unsigned block) {
  if (blockIdx.x == block) pointer[threadIdx.x] = 1;
}

__global__ void insist() { assert(blockIdx.y != 2 || threadIdx.x != 5); }

constexpr int kTrapLine = __LINE__ + 2;
__global__ void trap_in_one_thread() {
  if (blockIdx.x == 1 && threadIdx.y == 3 && threadIdx.x == 2) __trap();
}

__device__ __noinline__ int descend(int depth) {
  volatile int frame[32];
  frame[depth % 32] = depth;
  return depth == 0 ? 0 : descend(depth - 1) + frame[depth % 32];
}

__global__ void recurse(int* out, int depth) { *out = descend(depth); }

__global__ void fault_while_others_poll(const volatile int* never, int* wild) {
  if (blockIdx.x == gridDim.x - 1) *wild = 1;
  while (*never == 0) {
  }
}

__global__ void wait_at_two_barriers() {
  if (threadIdx.x < 32) {
    asm volatile("bar.sync 1, 64;");
  } else {
    asm volatile("bar.sync 2, 64;");
  }
}

__global__ void print_string(const char* text) { printf("%s", text); }

__global__ void free_twice() {
  void* volatile block = malloc(16);
  free(block);
  free(block);
}

/// Linux maps nothing so low.
int* wild_pointer() { return reinterpret_cast<int*>(0x800); }

/// Gives what was written to stderr.
std::string expect_sticky(cudaError_t error) {
  Capture messages(stderr);
  EXPECT_ERROR(error, cudaDeviceSynchronize());
  EXPECT_ERROR(error, cudaGetLastError());
  OK(cudaGetLastError());
  void* pointer = nullptr;
  EXPECT_ERROR(error, cudaMalloc(&pointer, 4));
  EXPECT_ERROR(error, cudaStreamSynchronize(nullptr));
  store<<<1, 1>>>(nullptr, 1);
  EXPECT_ERROR(error, cudaGetLastError());
  return messages.finish();
}

sigjmp_buf after_fault;

void jump_back(int /*signal*/) { siglongjmp(after_fault, 1); }

bool host_handler_catches_fault() {
  if (sigsetjmp(after_fault, 1) != 0) return true;
  *static_cast<volatile int*>(wild_pointer()) = 1;
  return false;
}

template <class Body>
int status_of_child(Body body) {
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);
    std::exit(body());
  }
  int status = 0;
  EXPECT(waitpid(child, &status, 0) == child);
  return status;
}

}  // namespace

TEST(fault_of_a_wild_pointer_names_its_place) {
  store<<<1000, 32>>>(wild_pointer(), 777);
  const std::string message = expect_sticky(cudaErrorIllegalAddress);
  if (!on_cpu()) return;
  EXPECT(contains(message, "store(int*, unsigned int), block [777,0,0]: illegal memory access"));
  EXPECT(contains(message, "faults.cu:" + std::to_string(kStoreLine)));
}

TEST(fault_of_an_assertion_has_the_gpus_message) {
  insist<<<dim3(1, 4), 32>>>();
  const std::string message = expect_sticky(cudaErrorAssert);
  EXPECT(contains(message, "faults.cu:"));
  EXPECT(contains(message,
                  "insist(): block: [0,2,0], thread: [5,0,0] "
                  "Assertion `blockIdx.y != 2 || threadIdx.x != 5` failed.\n"));
}

TEST(fault_of_a_trap_names_the_thread) {
  trap_in_one_thread<<<2, dim3(8, 8)>>>();
  const std::string message = expect_sticky(cudaErrorLaunchFailure);
  if (!on_cpu()) return;
  EXPECT(contains(message, "block [1,0,0], thread [2,3,0]: trap"));
  EXPECT(contains(message, "faults.cu:" + std::to_string(kTrapLine)));
}

TEST(fault_of_a_stack_overflow_depends_on_the_limit) {
  int* out = device_zeros();
  OK(cudaDeviceSetLimit(cudaLimitStackSize, 16384));
  recurse<<<1, 1>>>(out, 50);
  EXPECT(download(out) == 50 * 51 / 2);
  recurse<<<1, 1>>>(out, 1000000);
  const std::string message = expect_sticky(cudaErrorIllegalAddress);
  EXPECT(!on_cpu() || contains(message, "stack overflow"));
}

TEST(fault_stops_other_blocks_and_later_work) {
  preload(fault_while_others_poll, store);
  int* never = device_zeros();
  int* seen = mapped_zeros(3);
  Gate gate(nullptr);
  fault_while_others_poll<<<4, 32>>>(never, wild_pointer());
  store<<<1, 1>>>(seen, 0);
  OK(cudaLaunchHostFunc(nullptr, [](void* data) { *static_cast<int*>(data) = 1; }, seen + 1));
  OK(cudaStreamAddCallback(
      nullptr,
      [](cudaStream_t, cudaError_t status, void* data) { *static_cast<int*>(data) = status; },
      seen + 2, 0));
  gate.open();
  expect_sticky(cudaErrorIllegalAddress);
  EXPECT(seen[0] == 0 && seen[1] == 0);
  EXPECT(!on_cpu() || seen[2] == cudaErrorIllegalAddress);
}

TEST(fault_stops_work_that_is_ready_in_other_streams) {
  preload(store);
  int* wild = wild_pointer();
  cudaStream_t streams[32];
  for (cudaStream_t& stream : streams) OK(cudaStreamCreate(&stream));
  Gate gate(nullptr);
  for (cudaStream_t stream : streams) store<<<1, 1, 0, stream>>>(wild, 0);
  gate.open();
  expect_sticky(cudaErrorIllegalAddress);
  OK(cudaDeviceReset());
}

TEST(fault_of_a_deadlock_is_reported) {
  only_on_cpu();
  wait_at_two_barriers<<<1, 64>>>();
  EXPECT(contains(expect_sticky(cudaErrorLaunchTimeout), "block [0,0,0]: deadlock"));
}

TEST(fault_in_printf_or_free_is_cleared_by_a_reset) {
  only_on_cpu();
  print_string<<<1, 1>>>(reinterpret_cast<const char*>(wild_pointer()));
  EXPECT(contains(expect_sticky(cudaErrorIllegalAddress), "print_string"));
  OK(cudaDeviceReset());
  free_twice<<<1, 1>>>();
  EXPECT(contains(expect_sticky(cudaErrorLaunchFailure), "not a live result of malloc"));
  OK(cudaDeviceReset());
  int* out = device_zeros();
  store<<<1, 1>>>(out, 0);
  EXPECT(download(out) == 1);
}

TEST(fault_handlers_of_the_host_work_whenever_they_were_set) {
  for (int round = 0; round < 12; ++round) {
    std::signal(SIGSEGV, jump_back);
    store<<<1, 1>>>(nullptr, 1);
    OK(cudaDeviceSynchronize());
    EXPECT(host_handler_catches_fault());
  }
  store<<<1, 1>>>(wild_pointer(), 0);
  expect_sticky(cudaErrorIllegalAddress);
  EXPECT(host_handler_catches_fault());
}

TEST(fault_of_the_host_still_kills_it) {
  const int status = status_of_child([] {
    std::signal(SIGSEGV, SIG_DFL);
    store<<<1, 1>>>(device_zeros(), 0);
    cudaDeviceSynchronize();
    return *static_cast<volatile int*>(wild_pointer());
  });
  EXPECT(WIFSIGNALED(status) && WTERMSIG(status) == SIGSEGV);
}

TEST(process_forked_after_the_first_call_gets_an_error) {
  int* out = device_zeros();
  store<<<100000, 1>>>(out, 99999);
  const bool explains = on_cpu();
  const int status = status_of_child([&] {
    Capture messages(stderr);
    void* pointer = nullptr;
    const bool refused = cudaMalloc(&pointer, 4) == cudaErrorInitializationError;
    return refused && (contains(messages.finish(), "forked") || !explains) ? 0 : 1;
  });
  EXPECT(status == 0);
  EXPECT(download(out) == 1);
}

TEST(process_may_use_the_device_in_static_destructors) {
  struct Late {
    int* memory = nullptr;
    ~Late() {
      store<<<1, 1>>>(memory, 0);
      int value = 0;
      cudaMemcpy(&value, memory, sizeof value, cudaMemcpyDeviceToHost);
      if (value != 1 || cudaFree(memory) != cudaSuccess) _exit(2);
    }
  };
  const int status = status_of_child([] {
    static Late late;  // made before the driver is loaded, so destroyed after it
    if (!on_cpu()) _exit(0);
    late.memory = device_zeros();
    store<<<1, 1>>>(late.memory, 1);
    return cudaGetLastError() == cudaSuccess ? 0 : 1;
  });
  EXPECT(status == 0);
}

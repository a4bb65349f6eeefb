// Runs every test, or those whose names contain the argument, each in a child process.
#include "harness.h"

#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <cstdlib>
#include <cstring>
#include <thread>

namespace {

constexpr int kSkipped = 77;
constexpr unsigned kSecondsForATest = 60;

struct Test {
  const char* name;
  void (*body)();
};

std::vector<Test>& tests() {
  static std::vector<Test> all;
  return all;
}

int run_in_child(const Test& test) {
  std::fflush(stdout);
  const pid_t child = fork();
  if (child == 0) {
    alarm(kSecondsForATest);
    test.body();
    std::exit(0);
  }
  int status = 0;
  if (child < 0 || waitpid(child, &status, 0) != child) return 1;
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

}  // namespace

bool add_test(const char* name, void (*body)()) {
  tests().push_back({name, body});
  return true;
}

bool on_cpu() {
  cudaDeviceProp properties{};
  OK(cudaGetDeviceProperties(&properties, 0));
  return contains(properties.name, "anywarp");
}

void only_on_cpu() {
  if (!on_cpu()) std::exit(kSkipped);
}

void skip(const char* reason) {
  std::puts(reason);
  std::exit(kSkipped);
}

Capture::Capture(std::FILE* stream)
    : stream_(stream), file_(std::tmpfile()), saved_(dup(fileno(stream))) {
  if (file_ == nullptr || saved_ < 0) std::abort();
  std::fflush(stream_);
  dup2(fileno(file_), fileno(stream_));
}

std::string Capture::finish() {
  std::fflush(stream_);
  dup2(saved_, fileno(stream_));
  close(saved_);
  std::string text(lseek(fileno(file_), 0, SEEK_END), '\0');
  EXPECT(pread(fileno(file_), text.data(), text.size(), 0) == static_cast<ssize_t>(text.size()));
  std::fclose(file_);
  return text;
}

int* mapped_zeros(std::size_t count) {
  int* pointer = nullptr;
  OK(cudaHostAlloc(&pointer, count * sizeof(int), cudaHostAllocMapped));
  std::memset(pointer, 0, count * sizeof(int));
  return pointer;
}

cudaStream_t new_stream(unsigned flags) {
  cudaStream_t stream = nullptr;
  OK(cudaStreamCreateWithFlags(&stream, flags));
  return stream;
}

cudaEvent_t new_event(unsigned flags) {
  cudaEvent_t event = nullptr;
  OK(cudaEventCreateWithFlags(&event, flags));
  return event;
}

int attribute(cudaDeviceAttr which) {
  int value = -1;
  OK(cudaDeviceGetAttribute(&value, which, 0));
  return value;
}

cudaGraph_t new_graph() {
  cudaGraph_t graph = nullptr;
  OK(cudaGraphCreate(&graph, 0));
  return graph;
}

cudaGraphExec_t instantiate(cudaGraph_t graph, unsigned flags) {
  cudaGraphExec_t exec = nullptr;
  OK(cudaGraphInstantiate(&exec, graph, flags));
  return exec;
}

cudaGraph_t captured(const std::function<void(cudaStream_t)>& body) {
  cudaStream_t stream = new_stream();
  cudaGraph_t graph = nullptr;
  OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  body(stream);
  OK(cudaStreamEndCapture(stream, &graph));
  return graph;
}

std::size_t node_count(cudaGraph_t graph) {
  std::size_t count = 0;
  OK(cudaGraphGetNodes(graph, nullptr, &count));
  return count;
}

std::uint64_t gauge(cudaMemPool_t pool, cudaMemPoolAttr which) {
  std::uint64_t value = 1;
  OK(cudaMemPoolGetAttribute(pool, which, &value));
  return value;
}

int device_count() {
  int devices = 0;
  OK(cudaGetDeviceCount(&devices));
  return devices;
}

void use_cpu_devices(const char* devices, const char* visible) {
  setenv("ANYWARP_CPU_DEVICES", devices, 1);
  if (visible != nullptr) {
#ifdef __NVCC__
    only_on_cpu();
#endif
    setenv("ANYWARP_DEVICE", "cpu", 1);
    setenv("CUDA_VISIBLE_DEVICES", visible, 1);
  } else {
    unsetenv("CUDA_VISIBLE_DEVICES");
    if (device_count() < 2) only_on_cpu();
  }
}

Gate::Gate(cudaStream_t stream) : flag_(new int(0)) {
  const auto wait = [](void* argument) {
    int* flag = static_cast<int*>(argument);
    while (__atomic_load_n(flag, __ATOMIC_ACQUIRE) == 0) std::this_thread::yield();
    delete flag;
  };
  OK(cudaLaunchHostFunc(stream, wait, flag_));
}

void Gate::open() { __atomic_store_n(flag_, 1, __ATOMIC_RELEASE); }

int main(int argc, char** argv) {
  int passed = 0;
  int failures = 0;
  for (const Test& test : tests()) {
    if (argc > 1 && !contains(test.name, argv[1])) continue;
    const int status = run_in_child(test);
    if (status == 0) {
      ++passed;
    } else if (status == kSkipped) {
      std::printf("skipped %s\n", test.name);
    } else {
      ++failures;
      std::printf("FAILED %s (status %d)\n", test.name, status);
    }
  }
  std::printf("%d passed, %d failed\n", passed, failures);
  return failures == 0 && passed > 0 ? 0 : 1;
}

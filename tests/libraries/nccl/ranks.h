// What the tests of NCCL share. A failed expectation is counted, and the test goes on.
#pragma once

#include <nccl.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <new>
#include <thread>
#include <vector>

inline std::atomic<int> failures{0};

#define FAIL(...) (std::printf("FAIL " __VA_ARGS__), std::printf("\n"), void(++failures))
#define EXPECT(...) ((__VA_ARGS__) ? void() : FAIL("line %d: %s", __LINE__, #__VA_ARGS__))
#define GIVES(status, ...) expect_status(__LINE__, #__VA_ARGS__, __VA_ARGS__, status)
#define OK(...) GIVES(0, __VA_ARGS__)

inline void expect_status(int line, const char* call, int got, int wanted) {
  if (got != wanted) FAIL("line %d: %d and not %d from %s", line, got, wanted, call);
}

inline int verdict() {
  std::puts(failures == 0 ? "PASS" : "FAIL");
  return failures == 0 ? 0 : 1;
}

inline bool on_cpu() {
  cudaDeviceProp properties{};
  OK(cudaGetDeviceProperties(&properties, 0));
  return std::strncmp(properties.name, "anywarp", 7) == 0;
}

inline int device_count() {
  int count = 0;
  OK(cudaGetDeviceCount(&count));
  if (count == 0) std::exit(1);
  return count;
}

/// It is there when this returns, for work in any stream.
template <class T>
T* upload(const std::vector<T>& values) {
  T* copy = nullptr;
  OK(cudaMalloc(&copy, values.size() * sizeof(T)));
  OK(cudaMemcpy(copy, values.data(), values.size() * sizeof(T), cudaMemcpyHostToDevice));
  OK(cudaStreamSynchronize(nullptr));
  return copy;
}

template <class T>
std::vector<T> download(const T* values, size_t count) {
  std::vector<T> copy(count);
  OK(cudaMemcpy(copy.data(), values, count * sizeof(T), cudaMemcpyDeviceToHost));
  return copy;
}

inline cudaStream_t new_stream() {
  cudaStream_t stream = nullptr;
  OK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  return stream;
}

using RankBody = std::function<void(int rank, const ncclUniqueId& id)>;

/// Each rank has a thread, and the device of its number.
inline void in_threads(int ranks, const RankBody& body) {
  ncclUniqueId id{};
  OK(ncclGetUniqueId(&id));
  std::vector<std::thread> threads;
  for (int rank = 0; rank < ranks; ++rank) {
    threads.emplace_back([&, rank] {
      OK(cudaSetDevice(rank));
      body(rank, id);
    });
  }
  for (std::thread& thread : threads) thread.join();
}

inline pid_t start_process(const std::function<void()>& body) {
  std::fflush(nullptr);
  const pid_t child = fork();
  if (child != 0) return child;
  failures = 0;
  body();
  std::exit(failures == 0 ? 0 : 1);
}

/// A test may end a process with SIGKILL on purpose.
inline void finish_process(pid_t child) {
  int status = -1;
  EXPECT(waitpid(child, &status, 0) == child);
  EXPECT(status == 0 || (WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL));
}

/// Each rank has a process, and rank 0 makes the id. The caller must not have used CUDA.
inline void in_processes(int ranks, const RankBody& body) {
  struct Shared {
    ncclUniqueId id;
    std::atomic<bool> has_id;
  };
  auto* const shared =
      new (mmap(nullptr, sizeof(Shared), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0))
          Shared{};
  std::vector<pid_t> children;
  for (int rank = 0; rank < ranks; ++rank) {
    children.push_back(start_process([&] {
      if (rank == 0) {
        OK(ncclGetUniqueId(&shared->id));
        shared->has_id = true;
      }
      while (!shared->has_id) usleep(100);
      OK(cudaSetDevice(rank % device_count()));
      body(rank, shared->id);
    }));
  }
  for (const pid_t child : children) finish_process(child);
  munmap(shared, sizeof(Shared));
}

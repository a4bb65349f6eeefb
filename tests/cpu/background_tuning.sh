#!/usr/bin/env bash
# A hot kernel is tuned in the background, and whatever the program does meanwhile or afterwards,
# its answers stay right.
#
# The dump of the compile shows how far it has come. Where two of its files are pipes, it stops at
# each until the program reads it, so the program can act while the compile is certainly under way.
# shellcheck source=../script_helpers.sh
source "$(dirname "$0")/../script_helpers.sh"

cat >hot.cu <<'END'
#include <cuda.h>
#include <glob.h>

#include <atomic>
#include <filesystem>
#include <fstream>
#include <numeric>
#include <thread>

#include "buffers.h"

// Tuned code moves the loads before the stores, which is wrong if `to` is just after `from`.
__host__ __device__ void sum_row(const unsigned* from, unsigned* to, int row, int pitch, int first) {
  unsigned total = first;
  for (int k = 0; k < 4; ++k) to[row * pitch + k] = total += from[row * pitch + k];
}
extern "C" __global__ void sums(const unsigned* from, unsigned* to, int rows, int pitch, int first) {
  const int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row < rows) sum_row(from, to, row, pitch, first);
}
__global__ void never_run_before(int* answer) { *answer = 42; }

constexpr int kFar = 1 << 19;
const std::string kDump = "dump/sums.128x1x1.tuned/";
CUmodule module;
CUfunction kernel;

void load() {
  OK(cudaFree(nullptr));
  EXPECT(cuModuleLoad(&module, "hot.ptx") == CUDA_SUCCESS);
  EXPECT(cuModuleGetFunction(&kernel, module, "sums") == CUDA_SUCCESS);
}

void launch(int rows = 50000, int pitch = 8, int first = 1, int distance = kFar) {
  std::vector<unsigned> want(2 * kFar);
  std::iota(want.begin(), want.end(), 0);
  unsigned *from = upload(want), *to = from + distance;
  void* arguments[] = {&from, &to, &rows, &pitch, &first};
  EXPECT(cuLaunchKernel(kernel, (rows + 127) / 128, 1, 1, 128, 1, 1, 0, 0, arguments, 0) == 0);
  for (int row = 0; row < rows; ++row) sum_row(&want[0], &want[distance], row, pitch, first);
  EXPECT(download(from, want.size()) == want);
  release(from);
}

std::vector<std::string> last_steps() {
  glob_t found{};
  glob((kDump + "*-generate.ll").c_str(), 0, nullptr, &found);
  const std::vector<std::string> paths(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  globfree(&found);
  return paths;
}

bool has_compiled() { return !last_steps().empty(); }

void let_past(const char* name) {
  std::ifstream(kDump + name).ignore(std::numeric_limits<std::streamsize>::max());
  std::filesystem::remove(kDump + name);
}

void change_arguments() {
  while (!has_compiled()) launch();
  for (int round = 0; round < 10; ++round) launch();
  launch(50000, 8, 1, 1), launch(50000, 8, 1, 0), launch(49999), launch(50000, 5), launch(7, 8, -3);
  // Arguments that never come again earn code for their ranges, which must then be kept to.
  // The folder stays, since a compile may still be writing in it.
  for (const std::string& path : last_steps()) std::filesystem::remove(path);
  for (int step = 2; step < 50 || !has_compiled(); ++step) launch(50000 - step % 999, 8, step % 4000);
  launch(50000, 8, -1), launch(50000, 8, 1 << 30), launch(50000, 8, 5, 1), launch(50000, 6);
}

bool compile_is_held = false;

struct AtExit {
  ~AtExit() {
    if (compile_is_held) let_past("code.s");
    int* answer = upload(std::vector{0});
    never_run_before<<<1, 1>>>(answer);
    printf("%d\n", download(answer));
  }
};

int main(int, char** words) {
  const std::string action = words[1];
  load();
  static AtExit at_exit;
  if (action == "change") return change_arguments(), 0;

  std::atomic<bool> has_begun = false;
  std::thread watches([&] { let_past("00-lower.ll"), has_begun = true; });
  while (!has_begun) launch();
  watches.join();
  launch();
  if (action == "abandon") return 0;
  if (action == "exit") return compile_is_held = true, 0;
  if (action == "unload") EXPECT(cuModuleUnload(module) == CUDA_SUCCESS);
  if (action == "reset") OK(cudaDeviceReset());
  let_past("code.s");
  while (!has_compiled()) std::this_thread::yield();
  load();
  launch();
}
END
flags=(-O2 -std=c++17 -I"$(dirname "$0")/../harness")
anywarp-cc "${flags[@]}" -ptx hot.cu -o hot.ptx
anywarp-cc "${flags[@]}" hot.cu -lcuda -o hot
export ANYWARP_DUMP=dump

prints 42 ./hot change
for action in unload reset exit abandon; do
  rm -rf dump "$ANYWARP_CACHE_DIR"
  mkdir -p dump/sums.128x1x1.tuned
  mkfifo dump/sums.128x1x1.tuned/{00-lower.ll,code.s}
  prints 42 ./hot $action
done

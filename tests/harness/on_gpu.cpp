// on_gpu COMMAND...: runs the command if there is a GPU, and otherwise tells CTest to skip it.
#include <cuda_runtime.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>

int main(int argc, char** argv) {
  constexpr int kSkipped = 77;
  if (argc < 2 || setenv("ANYWARP_DEVICE", "gpu", 1) != 0) return 1;
  int gpus = 0;
  if (cudaGetDeviceCount(&gpus) != cudaSuccess || gpus == 0) {
    std::puts("skipped: no GPU");
    return kSkipped;
  }
  execv(argv[1], argv + 1);
  std::perror(argv[1]);
  return 1;
}

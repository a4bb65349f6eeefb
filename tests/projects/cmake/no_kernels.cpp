#include <cuda_runtime_api.h>
#include <stdio.h>

int main() {
  int count = 0;
  cudaGetDeviceCount(&count);
  printf("%d\n", count);
}

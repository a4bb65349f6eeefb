#include <cuda_runtime_api.h>
#include <stdio.h>

void double_on_device(int* x);

int main() {
  int value = 21;
  void* device = nullptr;
  cudaMalloc(&device, sizeof value);
  cudaMemcpy(device, &value, sizeof value, cudaMemcpyHostToDevice);
  double_on_device(static_cast<int*>(device));
  cudaMemcpy(&value, device, sizeof value, cudaMemcpyDeviceToHost);
  printf("%d\n", value);
}

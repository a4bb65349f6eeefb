// Built with -ftz=true: floats flush, and nothing else does.
#include <cstdio>
#include <initializer_list>

struct Numbers {
  float tiny = 0x1p-100F;
  float subnormal = 0x1p-140F;
  double tiny_double = 0x1p-1000;
  float results[5] = {1, 1, 1, 1, 1};
  double double_result = 1;
};

__global__ void floats(Numbers* n) {
  n->results[0] = n->tiny * 0x1p-30F;
  n->results[1] = n->subnormal * 0x1p100F;
  n->results[2] = fmaxf(n->subnormal, -1);
  n->results[3] = n->subnormal;
  free(malloc(threadIdx.x + 1));
  printf("%s", "");
  n->results[4] = __fadd_rn(n->subnormal, -0.0F);
}

__global__ void doubles(Numbers* n) {
  n->results[0] = n->tiny * 0x1p-30F;
  n->double_result = n->tiny_double * 0x1p-50;
}

// These doubles come from floats, but still become subnormal.
__global__ void shrink(Numbers* n, int steps) {
  double value = n->tiny * 0.3F;
  for (int i = 0; i < steps; ++i) value *= n->tiny;
  n->double_result = value * 0x1p-50;
}

__global__ void fault(Numbers* n, float* nowhere) { *nowhere = n->tiny * n->tiny; }

bool host_keeps_subnormals() {
  const volatile float tiny = 0x1p-100F;
  const volatile float product = tiny * 0x1p-30F;
  return product * 0x1p30F == tiny;
}

int main() {
  Numbers* managed = nullptr;
  if (cudaMallocManaged(&managed, sizeof(Numbers)) != cudaSuccess) return 1;
  Numbers& numbers = *managed = Numbers();
  int wrong = 0;
  floats<<<1, 1>>>(&numbers);
  cudaDeviceSynchronize();
  for (int i : {0, 1, 2, 4}) wrong += numbers.results[i] != 0;
  wrong += numbers.results[3] != 0x1p-140F;
  doubles<<<1, 1>>>(&numbers);
  cudaDeviceSynchronize();
  wrong += numbers.results[0] != 0 || numbers.double_result != 0x1p-1050;
  shrink<<<1, 1>>>(&numbers, 9);
  cudaDeviceSynchronize();
  wrong += numbers.double_result != 0x1p-1050 * 0.3F;
  wrong += !host_keeps_subnormals();

  fault<<<1, 1>>>(&numbers, nullptr);
  wrong += cudaDeviceSynchronize() == cudaSuccess || !host_keeps_subnormals();
  printf("%d wrong\n", wrong);
  return wrong;
}

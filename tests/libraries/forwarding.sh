#!/usr/bin/env bash
# On a GPU, calls go to NVIDIA's library. Stand-ins take the place of that and of the driver.
# shellcheck source=../script_helpers.sh
source "$(dirname "$0")/../script_helpers.sh"

unset CUDA_HOME CUDA_PATH
mkdir nvidia
cat >driver.c <<'EOF'
int cuInit(unsigned flags) { return 0; }
int cuDriverGetVersion(int* version) { return *version = 13000, 0; }
int cuDeviceGetCount(int* count) { return *count = 1, 0; }
EOF
cat >blas.c <<'EOF'
#include <stdio.h>
int cublasSscal_v2(void* handle, int n, const float* alpha, float* x, int increment) {
  printf("%d %g %d\n", n, *alpha, increment);
  return 13;
}
EOF
gcc -shared -fPIC driver.c -o nvidia/libcuda.so.1
gcc -shared -fPIC blas.c -o nvidia/libcublas.so.13
cat >scale.cu <<'EOF'
#include <cublas_v2.h>
#include <cstdio>
int main() {
  const float alpha = 2.5;
  printf("%d\n", cublasSscal(nullptr, 7, &alpha, nullptr, 3));
  printf("%d\n", cublasDestroy(nullptr));
}
EOF
anywarp-cc scale.cu -lcublas -o scale
ANYWARP_DEVICE=gpu LD_LIBRARY_PATH=$PWD/nvidia prints $'7 2.5 3\n13\n1' ./scale 2>errors
has 'the installed cuBLAS lacks cublasDestroy_v2' errors

# This part needs a machine without NVIDIA's library.
rm nvidia/libcublas.so.13
if ! compgen -G '/usr/local/cuda/lib*/libcublas.so.*' >/dev/null && ! grep -qa libcublas /etc/ld.so.cache; then
  ANYWARP_DEVICE=gpu LD_LIBRARY_PATH=$PWD/nvidia prints $'1\n1' ./scale 2>errors
  has 'pip install nvidia-cublas' errors
fi

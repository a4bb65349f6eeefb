#!/usr/bin/env bash
# What NVIDIA's assembler would refuse is an error at its line, in the builds where nvcc runs it.
# tests/ptx/refusals_test.cpp has the rules themselves.
# shellcheck source=../script_helpers.sh
source "$(dirname "$0")/../script_helpers.sh"

cat >asm.cu <<'END'
__global__ void kernel(int* x) {
  asm volatile(CODE : "=r"(*x) : "r"(x[1]));
}
END
sum='-DCODE="redux.sync.add.s32 %0\, %1\, -1;"'
refuses "asm.cu:2: error: 'redux.*needs sm_80 or later.* is sm_75" anywarp-cc -c -arch=sm_75 "$sum" asm.cu
refuses 'asm.cu:2: error' anywarp-cc -cubin -arch=sm_75 "$sum" asm.cu
refuses "asm.cu:2: error: .*expected ';'" anywarp-cc -c '-DCODE="mov.b32 %0 %1;"' asm.cu
refuses 'asm.cu:2: error: .*needs sm_90' anywarp-cc -c '-DCODE="griddepcontrol.wait;"' asm.cu
refuses 'needs sm_90a' anywarp-cc -c -arch=sm_90a '-DCODE="wgmma.fence.sync.aligned;"' asm.cu
prints "" find . -type f ! -name '*.cu'

prints "" anywarp-cc -c "$sum" asm.cu 2>&1
anywarp-cc -c -gencode arch=compute_90a,code=sm_90a '-DCODE="wgmma.fence.sync.aligned;"' asm.cu
anywarp-cc -ptx -arch=sm_75 "$sum" asm.cu 2>log
has 'asm.cu:2: warning' log
anywarp-cc -c -arch=compute_75 "$sum" asm.cu 2>log
has 'asm.cu:2: warning' log
both=(-gencode 'arch=compute_75,code=compute_75' -gencode 'arch=compute_80,code=sm_80')
anywarp-cc -c "${both[@]}" "$sum" asm.cu 2>log
has 'asm.cu:2: warning' log
refuses 'asm.cu:2: error' anywarp-cc -c "${both[@]}" '-DCODE="griddepcontrol.wait;"' asm.cu
refuses 'asm.cu:2: error' anywarp-cc -c -arch=compute_90 '-DCODE="wgmma.fence.sync.aligned;"' asm.cu

cat >limits.cu <<'END'
__device__ __noinline__ int stage(int i) {
  __shared__ volatile int more[8192];
  return more[i];
}
__global__ void unlaunched(int* x) {
  __shared__ volatile int tile[4096 + EXTRA];
  *x = tile[*x] + stage(*x);
}
__constant__ int table[16384 + EXTRA];
END
anywarp-cc -c -DEXTRA=0 limits.cu
refuses "limits.cu:5:.* error: 'unlaunched\(int\*\)'.* 49156 bytes of static shared" \
  anywarp-cc -c -DEXTRA=1 limits.cu
refuses "limits.cu:9:.* error: 'table'.* 65540 bytes of constant" anywarp-cc -cubin -DEXTRA=1 limits.cu

cat >kernels.cu <<'END'
__global__ void größe() {}
__global__ void __launch_bounds__(32) __maxnreg__(32) both() {}
END
refuses "kernels.cu:1:.*ASCII.*'größe'" anywarp-cc -c kernels.cu
refuses 'kernels.cu:2: .*both __launch_bounds__ and __maxnreg__' anywarp-cc -c kernels.cu

# Other names need not be ASCII, and a kernel for a later GPU does not stop the rest on the CPU.
cat >fine.cu <<'END'
struct Größe { static constexpr int value = 7; };
template <class T>
__global__ void kernel() {
  __shared__ volatile int zähler;
  zähler = T::value;
  printf("%d\n", zähler);
}
__global__ void later() { asm volatile("griddepcontrol.wait;"); }
int main() {
  kernel<Größe><<<1, 1>>>();
  return cudaDeviceSynchronize();
}
END
prints 7 anywarp run -arch=sm_90 fine.cu

# A function's tables take no constant memory, and a truth table may have more than its 8 bits.
cat >tables.cu <<'END'
inline __device__ int shared_entry(int i) {
  static const int table[20000] = {1, 2, 3};
  return table[i];
}
__global__ void kernel(int i) {
  static const int table[20000] = {4, 5, 6};
  int nand = 0;
  asm("lop3.b32 %0, %1, %2, 0, %3;" : "=r"(nand) : "r"(table[i]), "r"(shared_entry(i)), "n"(~0xc0));
  printf("%d\n", nand);
}
int main() {
  kernel<<<1, 1>>>(2);
  return cudaDeviceSynchronize();
}
END
prints -3 anywarp run tables.cu
no_temporary_files

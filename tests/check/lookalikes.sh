#!/usr/bin/env bash
# A user's folders, comments, names and columns mean nothing, even where they look like a producer's.
here=$(cd "$(dirname "$0")" && pwd)
# shellcheck source=../script_helpers.sh
source "$here/../script_helpers.sh"

cat >bugs.cu <<'END'
__global__ void count(int* total) { *total += threadIdx.x; }  // race

__global__ void read_unset(int* out) {
  __shared__ int tile[32];
  tile[0] = 1;
  out[0] = tile[out[1] + 20];  // uninitialized
}

__global__ void with_comment(int* out) {
  __shared__ int tile[32];
  tile[threadIdx.x] = threadIdx.x;  // race
  asm volatile("// joining 4;");
  out[threadIdx.x] = tile[31 - threadIdx.x];
}

__shared__ int __nvptx_uni[32];
__global__ void with_name(int* out) {
  __nvptx_uni[threadIdx.x] = threadIdx.x;  // race
  out[threadIdx.x] = __nvptx_uni[31 - threadIdx.x];
}

namespace cub {
__device__ int get(const int* tile, int index) { return tile[index]; }  // uninitialized
}
__global__ void with_namespace(int* out) {
  __shared__ int tile[32];
  tile[0] = 1;
  out[0] = cub::get(tile, 20 + threadIdx.x);
}

__global__ void far_right(int* out) {
  __shared__ int tile[32];
  tile[0] = 1;
  out[0] =
@tile[20 + threadIdx.x];  // uninitialized
}

int main() {
  int* out;
  cudaMalloc(&out, 32 * sizeof(int));
  cudaMemset(out, 0, 32 * sizeof(int));
  read_unset<<<1, 1>>>(out);
  count<<<2, 64>>>(out);
  with_comment<<<1, 32>>>(out);
  with_name<<<1, 32>>>(out);
  with_namespace<<<1, 1>>>(out);
  far_right<<<1, 1>>>(out);
  cudaFree(out);
}
END
sed -i "s/^@/$(printf '%65534s' '')/" bugs.cu

for folder in kernels libgomp cccl/cub; do
  mkdir -p "$folder"
  cp bugs.cu "$folder"
  if anywarp check --json found.json "$PWD/$folder/bugs.cu" 2>report; then fail "no finding"; fi
  python3 - <<'END'
import json, re
marked = {(match[1], number) for number, line in enumerate(open("bugs.cu"), 1)
          if (match := re.search(r"// ([a-z]+)$", line))}
places = [(finding["kind"], place) for finding in json.load(open("found.json"))["findings"]
          for place in finding["locations"]]
missed = marked - {(kind, place["line"]) for kind, place in places}
assert len(marked) == 6 and not missed, missed
assert any(place["column"] == 65535 for _, place in places)
END
done

# One kernel may call a function whose address another has taken, whatever it is called.
cat >pointer.cu <<'END'
#include <cstdio>
extern "C" __device__ int twice$_omp_fn$0(int x) { return 2 * x; }
__device__ int (*chosen)(int);
__global__ void choose() { chosen = twice$_omp_fn$0; }
__global__ void call() { printf("%d\n", chosen(21)); }
int main() {
  choose<<<1, 1>>>();
  call<<<1, 1>>>();
  return cudaDeviceSynchronize();
}
END
prints 42 anywarp run pointer.cu

# Only the code generator's own variable holds all of a thread's local arrays.
cat >local.cu <<'END'
__global__ void in_frame(int* out, int i) {
  volatile int own[4] = {};
  *out = own[i];
}
__global__ void in_array(int* out, long offset) {
  asm volatile("{ .local .b32 __local_depot_of_mine[8]; .reg .b64 p; mov.u64 p, __local_depot_of_mine;"
               "add.u64 p, p, %1; ld.local.b32 %0, [p]; }" : "=r"(*out) : "l"(offset));
}
// The device takes the number of a barrier modulo 16, and so must the checker.
__global__ void far_barrier(int number) { asm volatile("bar.sync %0;" :: "r"(number)); }
int main() {
  int* out;
  cudaMalloc(&out, sizeof(int));
  far_barrier<<<1, 64>>>(1 << 30);
  in_frame<<<1, 1>>>(out, 4);
  in_array<<<1, 1>>>(out, 32);
  cudaFree(out);
}
END
anywarp-cc -O2 local.cu -o local
if anywarp check ./local 2>report; then fail "no finding"; fi
has "^local.cu:3: .* the thread's 16-byte local memory" report
has '^local.cu:6: .* a 32-byte local array' report

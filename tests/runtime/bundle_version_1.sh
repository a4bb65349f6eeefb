#!/usr/bin/env bash
# Objects whose bundles have version 1, with no side table, link and run alone and with new ones.
# shellcheck source=../script_helpers.sh
source "$(dirname "$0")/../script_helpers.sh"
needs python3

# Rewrites an object's bundle as anywarp 0.1 laid it out: only PTX, with no field but the flags.
cat >to_version_1.py <<'EOF'
import struct, sys
data = bytearray(open(sys.argv[1], "rb").read())
start = data.index(b"\x7fANYWARP")
version, count, size = struct.unpack_from("<IIQ", data, start + 8)
assert version == 2
at, sections = start + 24, []
for _ in range(count):
    kind, architecture, flags, length = struct.unpack_from("<IIB7xQ", data, at)
    end = at + 24 + (length + 8) // 8 * 8
    if kind == 1:
        sections.append(struct.pack("<IIIIQ", kind, architecture, flags, 0, length) + data[at + 24:end])
    at = end
body = b"".join(sections)
data[start + 8:start + size] = (struct.pack("<IIQ", 1, len(sections), 24 + len(body)) + body).ljust(size - 8, b"\0")
open(sys.argv[2], "wb").write(data)
EOF

cat >child.cu <<'EOF'
__managed__ int total = 100;
static __managed__ int own = 20;
__device__ int twice(int x) { return 2 * x; }
__global__ void child(int x) { total += x + own; }
EOF
cat >parent.cu <<'EOF'
#include <cstdio>
extern __managed__ int total;
__device__ int twice(int x);
__global__ void child(int x);
__global__ void parent() { child<<<1, 1>>>(twice(2)); }
int main() {
  total += 1000;
  parent<<<1, 1>>>();
  const cudaError_t error = cudaDeviceSynchronize();
  printf("%d %s\n", total, cudaGetErrorName(error));
}
EOF
for unit in child parent; do
  anywarp-cc -dc $unit.cu -o new_$unit.o
  python3 to_version_1.py new_$unit.o old_$unit.o
  lacks '^kernel strong' <(tr '\0' '\n' <old_$unit.o)
done
for objects in 'old_child.o old_parent.o' 'old_child.o new_parent.o' 'new_child.o old_parent.o'; do
  for runtime in static shared; do
    # shellcheck disable=SC2086
    anywarp-cc -rdc=true -cudart $runtime $objects -o linked
    prints '1124 cudaSuccess' ./linked
  done
done

cat >whole.cu <<'EOF'
#include <cstdio>
__managed__ int count = 5;
__global__ void add() { atomicAdd(&count, 1); }
int main() {
  add<<<2, 3>>>();
  cudaDeviceSynchronize();
  printf("%d\n", count);
}
EOF
anywarp-cc -c whole.cu
python3 to_version_1.py whole.o old_whole.o
anywarp-cc old_whole.o -o whole
prints 11 ./whole

#!/usr/bin/env bash
# Any number of libraries with kernels load into one process, and so does the CPU device after them.
checkout=$(cd "$(dirname "$0")/../.." && pwd)
# shellcheck source=../script_helpers.sh
source "$checkout/tests/script_helpers.sh"
needs python3

cat >plugin.cu <<'END'
__global__ void answer(int* out) { *out = 42; }
extern "C" int run() {
  int *out, result = -1;
  if (cudaMalloc(&out, sizeof *out) != cudaSuccess) return -1;
  answer<<<1, 1>>>(out);
  cudaMemcpy(&result, out, sizeof result, cudaMemcpyDeviceToHost);
  cudaFree(out);
  return result;
}
extern "C" int reset() { return cudaDeviceReset(); }
END
anywarp-cc -shared plugin.cu -o plugin0.so

# The loader has only a small reserve for libraries with this flag.
lib=$(dirname "$(command -v anywarp)")/../lib
readelf -d plugin0.so "$lib"/libanywarp_{cudart,cpu,rtc}.so >entries
lacks STATIC_TLS entries

for copy in {1..39}; do cp plugin0.so "plugin$copy.so"; done
python3 - "$PWD"/plugin*.so <<'END'
import ctypes, sys
libraries = [ctypes.CDLL(path) for path in sys.argv[1:]]
assert [library.run() for library in libraries] == [42] * 40
# Each has a runtime of its own, which must notice that another has reset the device.
assert libraries[0].reset() == 0
assert [library.run() for library in reversed(libraries)] == [42] * 40
END

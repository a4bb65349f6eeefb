#!/usr/bin/env bash
# An installation that has been moved, under an awkward name.
checkout=$(cd "$(dirname "$0")/../.." && pwd)
# shellcheck source=../script_helpers.sh
source "$checkout/tests/script_helpers.sh"

build=$(dirname "$(command -v anywarp)")/..
cmake --install "$build" --prefix first >/dev/null
prefix="$PWD/dé jà"
mv first "$prefix"
prints $'anywarp\nanywarp-cc\nanywarp-json' ls "$prefix/bin"
# No header is where it could shadow one of NVIDIA's.
prints anywarp ls "$prefix/include"
prints '[1]' "$prefix/bin/anywarp" json minify - <<<'[ 1 ]'
prints '' find -L "$prefix" -type l
has 'Advanced Micro Devices' "$prefix/share/doc/anywarp/licenses/OCML.txt"
has 'Niels Lohmann' "$prefix/share/doc/anywarp/licenses/nlohmann-json.txt"

cat >CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.25)
project(user NONE)
find_package(anywarp 0.1 REQUIRED)
enable_language(CUDA)
add_executable(program program.cu)
target_link_libraries(program anywarp::cudart_static anywarp::library)
add_custom_target(cached ALL anywarp::anywarp run program.cu >cached.txt)
END
cat >program.cu <<'END'
#include <anywarp/error.cuh>
__global__ void show(float x) { printf("%.3f\n", tgammaf(x)); }
int main() {
  show<<<1, 1>>>(4);
  return cudaDeviceSynchronize();
}
END
cmake -G Ninja . -DCMAKE_PREFIX_PATH="$prefix"
ninja
prints 6.000 cat cached.txt
LD_DEBUG=libs LD_DEBUG_OUTPUT=loaded prints 6.000 ./program
cat loaded.* >libraries
has 'calling init: .*dé jà.*libanywarp_cpu.so' libraries

ninja -t deps >headers
readelf -d "$prefix"/bin/* "$prefix"/lib/*.so "$prefix"/lib/anywarp/*.so >paths
for folder in "$checkout" "$(realpath "$build")"; do
  if grep -F "$folder/" libraries headers paths; then fail "the installation uses $folder"; fi
done

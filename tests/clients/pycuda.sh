#!/usr/bin/env bash
# PyCUDA builds against anywarp's headers, and its kinds of kernel run.
tests=$(cd "$(dirname "$0")" && pwd)
# shellcheck source=../script_helpers.sh
source "$tests/../script_helpers.sh"
export PYCUDA_CACHE_DIR=$scratch/pycuda
mkdir "$PYCUDA_CACHE_DIR"

# Most of the build is parsing Boost.Python, so this compiler does that once.
echo '#include <boost/python.hpp>' >boost.h
cat >compiler <<'END'
#!/usr/bin/env bash
header=$(dirname "$0")/boost.h
if [[ $* != *' -c '*/libs/python/src/* ]]; then exec g++ "$@"; fi
flags=()
for word; do [[ $word == -[co] || $word == *.cpp || $word == *.o ]] || flags+=("$word"); done
[[ -f $header.gch ]] || g++ "${flags[@]}" -x c++-header "$header"
exec g++ -include "$header" "$@"
END
chmod +x compiler
CXX=$PWD/compiler CFLAGS='-O0 -g0' CXXFLAGS='-O0 -g0' \
  anywarp run "$TEST_PYTHON" -m pip install -q --no-cache-dir pycuda==2026.1
anywarp run "$TEST_PYTHON" "$tests/../../examples/python/pycuda_kernels.py" >out
has '^PASS on anywarp' out

cat >generators.py <<'END'
import pycuda.autoinit
from pycuda import curandom, gpuarray

xorwow = curandom.XORWOWRandomNumberGenerator(lambda n: gpuarray.zeros(n, "int32").fill(1234))
sobol = curandom.Sobol32RandomNumberGenerator(offset=2)
print(xorwow.gen_uniform(1, "uint32").get()[0], sobol.gen_uniform(1, "float32").get()[0])
END
prints '624778773 0.75' anywarp run "$TEST_PYTHON" generators.py

cat >race.py <<'END'
import pycuda.autoinit
from pycuda import compiler, gpuarray

source = "__global__ void count(int* n) { ++*n; }"
compiler.SourceModule(source).get_function("count")(gpuarray.zeros(1, "int32"), block=(64, 1, 1))
pycuda.autoinit.context.synchronize()
END
if anywarp check "$TEST_PYTHON" race.py 2>findings; then fail "no finding"; fi
has 'kernel.cu:.*race' findings

#!/usr/bin/env bash
# An installed toolkit's headers lose to ours, however a build names them.
# shellcheck source=../script_helpers.sh
source "$(dirname "$0")/../script_helpers.sh"

mkdir -p cuda/include/crt
touch cuda/include/crt/host_config.h
echo '#error the toolkit was read' | tee cuda/include/{cuda,cuda_runtime,npp}.h >/dev/null
echo 'int neighbour;' >cuda/include/neighbour.h
printf '#include <cuda.h>\n#include <cuda_runtime.h>\n#include <neighbour.h>\n' >k.cu

anywarp-cc -Icuda/include -E k.cu >k.ii
has 'int neighbour' k.ii
CPATH=$PWD/cuda/include anywarp-cc -E k.cu >k.ii
has 'int neighbour' k.ii
refuses 'error: "anywarp does not provide' anywarp-cc -isystem cuda/include -include npp.h -E k.cu

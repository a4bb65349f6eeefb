#!/usr/bin/env bash
# PyCUDA builds against anywarp's headers, and its kinds of kernel run.
tests=$(cd "$(dirname "$0")" && pwd)
# shellcheck source=../script_helpers.sh
source "$tests/../script_helpers.sh"
export PYCUDA_CACHE_DIR=$scratch/pycuda
mkdir "$PYCUDA_CACHE_DIR"

# Unoptimised, it builds in half the time.
CFLAGS='-O0 -g0' CXXFLAGS='-O0 -g0' anywarp run "$TEST_PYTHON" -m pip install -q --no-cache-dir pycuda==2026.1
anywarp run "$TEST_PYTHON" "$tests/../../examples/python/pycuda_kernels.py" >out
has '^PASS on anywarp' out

#!/usr/bin/env bash
# A program that makes the calls of nvcc's output is told to rebuild.
checkout=$(cd "$(dirname "$0")/../.." && pwd)
# shellcheck source=../script_helpers.sh
source "$checkout/tests/script_helpers.sh"

for function in GetKernel InitModule LaunchKernel LaunchKernel_ptsz RegisterManagedVar; do
  refuses 'compiled by nvcc; rebuild it' anywarp run python3 -c \
    "import ctypes; ctypes.CDLL('libcudart.so.13').__cuda$function()"
done

#!/usr/bin/env bash
# Dependency files name the headers of both sides.
# shellcheck source=../script_helpers.sh
source "$(dirname "$0")/../script_helpers.sh"

mkdir 'my headers' out
touch 'my headers'/{device,host}.h
cat >k.cu <<'END'
#ifdef __CUDA_ARCH__
#include "device.h"
#else
#include "host.h"
#endif
END

anywarp-cc -I 'my headers' -M k.cu >rule
has '^k.o:' rule
has 'stdlib.h' rule

anywarp-cc -I 'my headers' -c -MMD -MP k.cu -o out/k.o
has '^out/k.o:' out/k.d
has '^my\\ headers/device.h:$' out/k.d
has '^my\\ headers/host.h:$' out/k.d
lacks 'stdlib.h' out/k.d
printf 'include out/k.d\nout/k.o:\n\t@echo stale\n' >Makefile
prints "" make -s out/k.o
prints stale make -s -W 'my headers/device.h' out/k.o

anywarp-cc -I 'my headers' -MM -MT other -MF other.d k.cu
has '^other:' other.d

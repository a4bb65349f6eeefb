// The parameters of 200 MTGP32 generators with the period 2^11213 - 1.
#pragma once

#include "curand_kernel.h"

// Not const, since curandMakeMTGP32KernelState does not take that. The digests are left at zero.
__attribute__((unused)) static mtgp32_params_fast_t mtgp32dc_params_fast_11213[] = {
#include <anywarp/rand/mtgp32_parameters.inc>
};

// Setting up MTGP32 generators in device memory, from the host.
#pragma once

#include "curand_kernel.h"
#include "curand_mtgp32dc_p_11213.h"

namespace __anywarp_rand {

/// Frees `source`.
inline curandStatus_t move_to_device(void* target, void* source, size_t bytes) {
  const cudaError_t error = cudaMemcpy(target, source, bytes, cudaMemcpyHostToDevice);
  free(source);
  return error == cudaSuccess ? CURAND_STATUS_SUCCESS : CURAND_STATUS_INITIALIZATION_FAILED;
}

}  // namespace __anywarp_rand

/// `params` holds CURAND_NUM_MTGP32_PARAMS sets.
inline curandStatus_t curandMakeMTGP32Constants(const mtgp32_params_fast_t params[],
                                                mtgp32_kernel_params_t* p) {
  mtgp32_kernel_params_t* tables = static_cast<mtgp32_kernel_params_t*>(malloc(sizeof *tables));
  if (!tables) return CURAND_STATUS_ALLOCATION_FAILED;
  tables->mask[0] = params[0].mask;
  for (int i = 0; i < CURAND_NUM_MTGP32_PARAMS; ++i) {
    tables->pos_tbl[i] = params[i].pos;
    tables->sh1_tbl[i] = params[i].sh1;
    tables->sh2_tbl[i] = params[i].sh2;
    memcpy(tables->param_tbl[i], params[i].tbl, sizeof params[i].tbl);
    memcpy(tables->temper_tbl[i], params[i].tmp_tbl, sizeof params[i].tmp_tbl);
    memcpy(tables->single_temper_tbl[i], params[i].flt_tmp_tbl, sizeof params[i].flt_tmp_tbl);
  }
  return __anywarp_rand::move_to_device(p, tables, sizeof *tables);
}

inline curandStatus_t curandMakeMTGP32KernelState(curandStateMtgp32_t* s,
                                                  mtgp32_params_fast_t params[],
                                                  mtgp32_kernel_params_t* k, int n,
                                                  unsigned long long seed) {
  if (n < 0 || n > CURAND_NUM_MTGP32_PARAMS) return CURAND_STATUS_OUT_OF_RANGE;
  curandStateMtgp32_t* states = static_cast<curandStateMtgp32_t*>(calloc(n, sizeof *states));
  if (!states) return CURAND_STATUS_ALLOCATION_FAILED;
  for (int i = 0; i < n; ++i) {
    __anywarp_rand::seed_mtgp(states[i].s, params[i], seed, i);
    states[i].pIdx = i;
    states[i].k = k;
  }
  return __anywarp_rand::move_to_device(s, states, n * sizeof *states);
}

// The kernel through which cuFFT on the CPU calls a program's load and store callbacks.
//
// The address of a device function has a meaning only in its own module. cuFFT's callbacks need
// relocatable device code, where the whole program is one module. So cufftXtSetCallback becomes a
// template that adds this kernel to the program, and tells the plan of it.
#pragma once

namespace __anywarp_cufft {

// The kernel's argument. It is built into programs, so a change needs another property.
struct Visit {
  void* callback;
  void* caller_info;
  void* data;    // the argument of the transform, which only the callback touches
  void* packed;  // the same elements without gaps, on which the library works
  long long counts[4];
  long long strides[4];
  int type;  // a cufftXtCallbackType
};

#ifdef __CUDACC__

template <class T>
__device__ void call_back(const Visit& visit, long long index, size_t offset, void* shared) {
  T* element = static_cast<T*>(visit.packed) + index;
  if (visit.type < CUFFT_CB_ST_COMPLEX) {
    typedef T (*Load)(void*, size_t, void*, void*);
    *element =
        reinterpret_cast<Load>(visit.callback)(visit.data, offset, visit.caller_info, shared);
  } else {
    typedef void (*Store)(void*, size_t, T, void*, void*);
    reinterpret_cast<Store>(visit.callback)(visit.data, offset, *element, visit.caller_info,
                                            shared);
  }
}

template <class Argument>
__global__ void run_callback(Argument visit, bool has_shared) {
  extern __shared__ double2 __anywarp_cufft_shared[];
  void* shared = has_shared ? __anywarp_cufft_shared : nullptr;
  const long long index = static_cast<long long>(blockIdx.x) * blockDim.x + threadIdx.x;
  long long rest = index;
  size_t offset = 0;
  for (int axis = 3; axis >= 0; --axis) {
    offset += rest % visit.counts[axis] * visit.strides[axis];
    rest /= visit.counts[axis];
  }
  if (rest != 0) return;
  switch (visit.type % CUFFT_CB_ST_COMPLEX) {
    case CUFFT_CB_LD_COMPLEX:
      return call_back<cufftComplex>(visit, index, offset, shared);
    case CUFFT_CB_LD_COMPLEX_DOUBLE:
      return call_back<cufftDoubleComplex>(visit, index, offset, shared);
    case CUFFT_CB_LD_REAL:
      return call_back<cufftReal>(visit, index, offset, shared);
    default:
      return call_back<cufftDoubleReal>(visit, index, offset, shared);
  }
}

template <class Argument = Visit>
cufftResult set_callback(cufftHandle plan, void** routine, cufftXtCallbackType type, void** info) {
  cudaFunction_t kernel = nullptr;
  if (cudaGetFuncBySymbol(&kernel, reinterpret_cast<const void*>(run_callback<Argument>)) !=
      cudaSuccess)
    return CUFFT_INTERNAL_ERROR;
  // NVIDIA's library refuses this, and a bad plan is reported by the next call.
  (void)cufftSetPlanPropertyInt64(plan, ANYWARP_CUFFT_CALLBACK_KERNEL,
                                  reinterpret_cast<long long>(kernel));
  return cufftXtSetCallback(plan, routine, type, info);
}

#define cufftXtSetCallback(...) __anywarp_cufft::set_callback(__VA_ARGS__)

#endif

}  // namespace __anywarp_cufft

// The driver API for programs that call it themselves. Each call goes to the driver in use.
#include "abi/driver_forwarding.h"
#include "runtime/call.h"
#include "runtime/checked.h"

namespace {

CUresult told(CUresult result) {
  if (result != CUDA_SUCCESS) anywarp::runtime::tell_of_returned_error(result);
  return result;
}

template <class Function, class... Arguments>
CUresult call(Function function, Arguments... arguments) noexcept {
  try {
    return told((anywarp::runtime::driver().*function)(arguments...));
  } catch (...) {
    return static_cast<CUresult>(anywarp::runtime::code_of_exception());
  }
}

/// The runtime has no use for the per-thread forms itself, so they are not in its table. `Name` is
/// a lambda's type, which gives each form a variable of its own.
template <class Name, class... Arguments>
CUresult call_per_thread(Name name, Arguments... arguments) noexcept {
  try {
    static auto* const function = anywarp::runtime::driver_function<CUresult(Arguments...)>(name());
    return told(function(arguments...));
  } catch (...) {
    return static_cast<CUresult>(anywarp::runtime::code_of_exception());
  }
}

}  // namespace

// The second macro lets cuda.h add the revision to the name first.
#define ANYWARP_PASS_ON(name) ANYWARP_FORWARD(name, call, &anywarp::runtime::Driver::name)
#define ANYWARP_FUNCTION(name) ANYWARP_PASS_ON(name)
#include "abi/driver_functions.inc"
#define ANYWARP_PER_THREAD(function, second_form) \
  ANYWARP_FORWARD(second_form, call_per_thread, [] { return #second_form; })
#include <anywarp/driver_per_thread.inc>

// It has a C++ overload, so the table cannot name it.
CUresult cuCtxCreate(CUcontext* context, CUctxCreateParams* parameters, unsigned flags,
                     CUdevice device) {
  if (parameters != nullptr &&
      (parameters->execAffinityParams != nullptr || parameters->cigParams != nullptr))
    return CUDA_ERROR_NOT_SUPPORTED;
  return cuCtxCreate_v2(context, flags, device);
}

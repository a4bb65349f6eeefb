// A library's own code as work for the scheduler. abi/native_work.h has the contract.
#pragma once

#include <memory>

#include "abi/native_work.h"
#include "cpu/device.h"

namespace anywarp::cpu {

/// Owns the library's state, for as long as a task or a graph may run it.
class NativeCall {
 public:
  explicit NativeCall(const abi::NativeWork& work) : work(work) {}
  NativeCall(const NativeCall&) = delete;
  NativeCall& operator=(const NativeCall&) = delete;
  ~NativeCall() { work.release(work.state); }

  const abi::NativeWork work;
};

/// One run of it.
TaskPtr make_native_task(Device& device, std::shared_ptr<const NativeCall> call);

}  // namespace anywarp::cpu

#include "runtime/managed.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "abi/managed.h"
#include "runtime/call.h"
#include "support/internal_error.h"

namespace anywarp::runtime {
namespace {

/// For work that neither waits for the program's streams nor disturbs their capture.
class SideStream {
 public:
  SideStream() { check(driver().cuStreamCreateWithPriority(&stream_, CU_STREAM_NON_BLOCKING, 0)); }
  SideStream(const SideStream&) = delete;
  SideStream& operator=(const SideStream&) = delete;
  ~SideStream() { driver().cuStreamDestroy(stream_); }

  void copy(CUdeviceptr to, CUdeviceptr from, std::size_t bytes) {
    finish(driver().cuMemcpyAsync(to, from, bytes, stream_));
  }
  void clear(CUdeviceptr start, std::size_t bytes) {
    finish(driver().cuMemsetD8Async(start, 0, bytes, stream_));
  }

 private:
  void finish(CUresult started) {
    check(started);
    check(driver().cuStreamSynchronize(stream_));
  }

  CUstream stream_ = nullptr;
};

ManagedVariables::Storage create(CUdeviceptr record_address, int device, SideStream& stream) {
  abi::ManagedRecord record{};
  stream.copy(address_of(&record), record_address, sizeof record);
  support::ensure(std::has_single_bit(record.alignment),
                  "a managed variable's alignment is a power of two");
  ManagedVariables::Storage storage{.size = record.size, .device = device};
  check(driver().cuMemAllocManaged(&storage.allocation,
                                   std::max<std::size_t>(record.size, 1) + record.alignment - 1,
                                   CU_MEM_ATTACH_GLOBAL));
  storage.address = (storage.allocation + record.alignment - 1) & -record.alignment;
  if (record.initial_value != 0) {
    stream.copy(storage.address, record.initial_value, record.size);
  } else {
    stream.clear(storage.address, record.size);
  }
  return storage;
}

}  // namespace

void ManagedVariables::declare(const std::vector<std::string>& records) {
  for (const std::string& name : records) by_record_.try_emplace(name);
}

bool ManagedVariables::bind(CUmodule module, int device) {
  if (by_record_.empty() || bound_devices_.contains(device)) return false;
  SideStream stream;
  for (auto& [name, storage] : by_record_) {
    CUdeviceptr record = 0;
    const CUresult found = driver().cuModuleGetGlobal(&record, nullptr, module, name.c_str());
    if (found == CUDA_ERROR_NOT_FOUND) continue;  // only another architecture's code has it
    check(found);
    if (storage.address == 0) storage = create(record, device, stream);
    stream.copy(record, address_of(&storage.address), sizeof storage.address);
  }
  bound_devices_.insert(device);
  return true;
}

bool ManagedVariables::forget_device(int device) {
  bound_devices_.erase(device);
  bool lost = false;
  for (auto& [name, storage] : by_record_) {
    if (storage.address == 0 || storage.device != device) continue;
    storage = {};
    bound_devices_.clear();
    lost = true;
  }
  return lost;
}

void ManagedVariables::free_all() {
  for (const auto& [name, storage] : std::exchange(by_record_, {})) {
    if (storage.address != 0) driver().cuMemFree(storage.allocation);
  }
}

CUdeviceptr ManagedVariables::address_of_variable(const char* name) const {
  const auto found = by_record_.find(std::string(abi::kManagedPrefix) + name);
  return found != by_record_.end() ? found->second.address : 0;
}

const ManagedVariables::Storage* ManagedVariables::at(const void* address) const {
  for (const auto& [name, storage] : by_record_) {
    if (address != nullptr && storage.address == address_of(address)) return &storage;
  }
  return nullptr;
}

}  // namespace anywarp::runtime

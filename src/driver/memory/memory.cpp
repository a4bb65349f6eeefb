// Allocating memory, and asking what a pointer points into.
#include <algorithm>
#include <initializer_list>
#include <optional>

#include "cpu/memory/alignment.h"
#include "cpu/observer.h"
#include "driver/core/context.h"
#include "driver/core/owners.h"
#include "driver/graph/capture.h"
#include "support/os.h"

namespace anywarp::driver {
namespace {

using cpu::Allocation;
using cpu::MemoryKind;

Allocation containing(Context& context, const void* pointer,
                      CUresult otherwise = CUDA_ERROR_INVALID_VALUE) {
  const std::optional<Allocation> allocation = context.device.find(pointer);
  if (!allocation) throw cpu::Error(otherwise);
  return *allocation;
}

/// Waits first, as a GPU does, so that no device still uses the memory.
void release(Context& context, const Allocation& allocation, const void* pointer,
             std::initializer_list<MemoryKind> kinds) {
  require(allocation.start == pointer && std::ranges::count(kinds, allocation.kind) != 0);
  forbid_during_capture();
  wait_for_users(allocation);
  context.report();
  if (free_graph_memory(address_of(pointer), nullptr) || free_pooled_memory(address_of(pointer)))
    return;
  allocation.memory->release(pointer);
}

void describe(CUpointer_attribute attribute, void* value, void* pointer,
              const std::optional<Allocation>& found) {
  const auto give = [&]<class T>(T known, T unknown = {}) {
    out(static_cast<T*>(value)) = found ? known : unknown;
  };
  const Allocation allocation = found.value_or(Allocation{});
  switch (attribute) {
    case CU_POINTER_ATTRIBUTE_CONTEXT:
      return give(found ? context_of(*allocation.owner).handle() : nullptr);
    case CU_POINTER_ATTRIBUTE_MEMORY_TYPE:
      return give(unsigned{allocation.is_on_host() ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE});
    case CU_POINTER_ATTRIBUTE_DEVICE_POINTER:
      return give(address_of(pointer));
    case CU_POINTER_ATTRIBUTE_HOST_POINTER:
      return give(allocation.is_device_only() ? nullptr : pointer, pointer);
    case CU_POINTER_ATTRIBUTE_IS_MANAGED:
      return give(allocation.is_managed() ? 1U : 0U);
    case CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL:
      return give(found ? allocation.owner->ordinal() : 0, CU_DEVICE_INVALID);
    case CU_POINTER_ATTRIBUTE_RANGE_START_ADDR:
      return give(address_of(allocation.start));
    case CU_POINTER_ATTRIBUTE_RANGE_SIZE:
      return give(allocation.size);
  }
  throw cpu::Error(CUDA_ERROR_INVALID_VALUE);
}

}  // namespace

extern "C" {

CUresult cuMemGetInfo(size_t* available, size_t* total) {
  return with_context([&](Context& context) {
    if (available != nullptr) *available = context.device.memory().available();
    if (total != nullptr) *total = context.device.memory().capacity();
  });
}

CUresult cuMemAlloc(CUdeviceptr* address, size_t bytes) {
  return with_context([&](Context& context) {
    forbid_during_capture();
    require(address != nullptr && bytes > 0);
    *address = address_of(context.device.memory().allocate(bytes, MemoryKind::kDevice));
  });
}

CUresult cuMemAllocPitch(CUdeviceptr* address, size_t* pitch, size_t width, size_t height,
                         unsigned element_bytes) {
  return with_context([&](Context& context) {
    forbid_during_capture();
    require(address != nullptr && pitch != nullptr && width > 0 && height > 0);
    require(element_bytes == 4 || element_bytes == 8 || element_bytes == 16);
    require(width <= context.device.memory().capacity() / height, CUDA_ERROR_OUT_OF_MEMORY);
    *pitch = cpu::round_up(width, cpu::kAllocationAlignment);
    *address = address_of(context.device.memory().allocate(*pitch * height, MemoryKind::kDevice));
    if (cpu::observer != nullptr) cpu::observer->name_rows(to_pointer(*address), width, *pitch);
  });
}

CUresult cuMemAllocManaged(CUdeviceptr* address, size_t bytes, unsigned flags) {
  return with_context([&](Context& context) {
    forbid_during_capture();
    require(address != nullptr && bytes > 0);
    require(flags == CU_MEM_ATTACH_GLOBAL || flags == CU_MEM_ATTACH_HOST);
    *address = address_of(context.device.memory().allocate(bytes, MemoryKind::kManaged));
    forget_advice(*address, bytes);
  });
}

CUresult cuMemFree(CUdeviceptr address) {
  return with_context([&](Context& context) {
    if (address == 0) return;
    const std::byte* pointer = to_pointer(address);
    if (cpu::observer != nullptr && !context.device.find(pointer))
      cpu::observer->bad_release(pointer);
    // A GPU does not wait before it frees memory from a pool.
    if (cpu::observer != nullptr && is_pooled_memory(address))
      cpu::observer->free_in_order(pointer, nullptr);
    release(context, containing(context, pointer), pointer,
            {MemoryKind::kDevice, MemoryKind::kManaged});
  });
}

CUresult cuMemGetAddressRange(CUdeviceptr* base, size_t* bytes, CUdeviceptr address) {
  return with_context([&](Context& context) {
    const Allocation allocation = containing(context, to_pointer(address), CUDA_ERROR_NOT_FOUND);
    if (base != nullptr) *base = address_of(allocation.start);
    if (bytes != nullptr) *bytes = allocation.size;
  });
}

CUresult cuMemHostAlloc(void** pointer, size_t bytes, unsigned flags) {
  constexpr unsigned kFlags =
      CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP | CU_MEMHOSTALLOC_WRITECOMBINED;
  return with_context([&](Context& context) {
    forbid_during_capture();
    require(pointer != nullptr && (flags & ~kFlags) == 0);
    *pointer =
        bytes == 0 ? nullptr : context.device.memory().allocate(bytes, MemoryKind::kPinned, flags);
  });
}

CUresult cuMemAllocHost(void** pointer, size_t bytes) { return cuMemHostAlloc(pointer, bytes, 0); }

CUresult cuMemFreeHost(void* pointer) {
  return with_context([&](Context& context) {
    if (pointer == nullptr) return;
    release(context, containing(context, pointer), pointer, {MemoryKind::kPinned});
  });
}

CUresult cuMemHostGetDevicePointer(CUdeviceptr* address, void* pointer, unsigned flags) {
  return with_context([&](Context& context) {
    require(flags == 0 && !containing(context, pointer).is_device_only());
    out(address) = address_of(pointer);
  });
}

CUresult cuMemHostGetFlags(unsigned* flags, void* pointer) {
  return with_context([&](Context& context) {
    const Allocation allocation = containing(context, pointer);
    require(allocation.is_on_host());
    out(flags) = allocation.flags | CU_MEMHOSTALLOC_DEVICEMAP;
  });
}

CUresult cuMemHostRegister(void* pointer, size_t bytes, unsigned flags) {
  constexpr unsigned kFlags = CU_MEMHOSTREGISTER_PORTABLE | CU_MEMHOSTREGISTER_DEVICEMAP |
                              CU_MEMHOSTREGISTER_IOMEMORY | CU_MEMHOSTREGISTER_READ_ONLY;
  return with_context([&](Context& context) {
    forbid_during_capture();
    require(pointer != nullptr && bytes > 0 && (flags & ~kFlags) == 0);
    require(os::is_mapped(pointer, bytes));
    const Allocation other = context.device.find(pointer).value_or(Allocation{});
    require(other.start == nullptr, other.kind == MemoryKind::kRegistered
                                        ? CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED
                                        : CUDA_ERROR_INVALID_VALUE);
    context.device.memory().enter({static_cast<std::byte*>(pointer), bytes, MemoryKind::kRegistered,
                                   flags & CU_MEMHOSTREGISTER_PORTABLE});
  });
}

CUresult cuMemHostUnregister(void* pointer) {
  return with_context([&](Context& context) {
    require(pointer != nullptr);
    release(context, containing(context, pointer, CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED), pointer,
            {MemoryKind::kRegistered});
  });
}

CUresult cuPointerGetAttribute(void* value, CUpointer_attribute attribute, CUdeviceptr address) {
  return with_device(0, [&](Context& context) {
    describe(attribute, value, to_pointer(address), containing(context, to_pointer(address)));
  });
}

CUresult cuPointerGetAttributes(unsigned count, CUpointer_attribute* attributes, void** values,
                                CUdeviceptr address) {
  return with_device(0, [&](Context& context) {
    require(attributes != nullptr && values != nullptr);
    const std::optional<Allocation> found = context.device.find(to_pointer(address));
    for (unsigned i = 0; i < count; ++i) {
      describe(attributes[i], values[i], to_pointer(address), found);
    }
  });
}

}  // extern "C"
}  // namespace anywarp::driver

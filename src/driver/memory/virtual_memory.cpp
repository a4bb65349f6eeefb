// Addresses that are reserved apart from the memory that is mapped there.
#include <algorithm>
#include <map>
#include <set>

#include "driver/core/context.h"
#include "support/os.h"

namespace anywarp::driver {
namespace {

constexpr std::size_t kGranularity = os::kHugePageBytes;

/// Counts against a device's memory while it lives.
class Charge {
 public:
  Charge(cpu::Device& device, std::size_t bytes) : device_(device), bytes_(bytes) {
    device.machine().budget.take(device.slot(), bytes);
  }
  Charge(const Charge&) = delete;
  Charge& operator=(const Charge&) = delete;
  ~Charge() { device_.machine().budget.give_back(device_.slot(), bytes_); }

 private:
  cpu::Device& device_;
  std::size_t bytes_;
};

struct Physical {
  std::shared_ptr<Charge> charge;  ///< null if it was imported
  os::PageFile pages;
  CUmemAllocationProp properties;
};

struct VirtualMemory {
  /// Of mappings that adjoin. The device knows each as one allocation, so a copy may span them.
  using Runs = std::map<CUdeviceptr, std::size_t>;

  struct Mapped {
    std::size_t bytes;
    std::shared_ptr<Charge> charge;
    os::Key key;
    bool is_accessible = false;
    std::set<int> devices;  ///< its own, and all that have ever been given access
  };

  void update_allocations() {
    Runs wanted;
    for (const auto& [start, mapping] : mappings) {
      if (!mapping.is_accessible) continue;
      const auto last = wanted.rbegin();
      if (last != wanted.rend() && last->first + last->second == start) {
        last->second += mapping.bytes;
      } else {
        wanted.emplace(start, mapping.bytes);
      }
    }
    const auto has = [](const Runs& runs, const Runs::value_type& run) {
      const auto found = runs.find(run.first);
      return found != runs.end() && found->second == run.second;
    };
    std::vector<const std::byte*> gone;
    std::vector<cpu::Allocation> come;
    for (const auto& run : entered) {
      if (!has(wanted, run)) gone.push_back(to_pointer(run.first));
    }
    for (const auto& run : wanted) {
      if (!has(entered, run))
        come.push_back({to_pointer(run.first), run.second, cpu::MemoryKind::kImported});
    }
    // A library's work may be looking up its arrays in a run that grows or shrinks.
    table.replace(gone, come);
    entered = std::move(wanted);
  }

  /// Throws unless whole mappings fill the range.
  auto mappings_in(CUdeviceptr address, std::size_t bytes) {
    const auto first = mappings.find(address);
    auto last = first;
    CUdeviceptr end = address;
    for (; last != mappings.end() && last->first == end && end - address < bytes; ++last) {
      end += last->second.bytes;
    }
    require(bytes > 0 && end - address == bytes);
    return std::ranges::subrange(first, last);
  }

  [[nodiscard]] bool is_unmapped(CUdeviceptr address, std::size_t bytes) const {
    const auto after = mappings.lower_bound(address + bytes);
    return after == mappings.begin() ||
           std::prev(after)->first + std::prev(after)->second.bytes <= address;
  }

  [[nodiscard]] bool is_reserved(CUdeviceptr address, std::size_t bytes) const {
    auto next = reservations.upper_bound(address);
    if (next == reservations.begin()) return false;
    CUdeviceptr end = (--next)->first;
    for (; next != reservations.end() && next->first == end; ++next) end += next->second;
    return end > address && end - address >= bytes;
  }

  std::mutex mutex;
  cpu::Memory& table = primary_context(0).device.lasting_memory();
  cpu::AddressSpace& addresses = primary_context(0).device.machine().addresses;
  std::map<CUdeviceptr, std::size_t> reservations;
  std::map<CUdeviceptr, Mapped> mappings;
  Runs entered;
  HandleTable<CUmemGenericAllocationHandle, Physical> physical;
};

VirtualMemory& virtual_memory() {
  static auto& all = *new VirtualMemory;
  return all;
}

template <class Body>
CUresult with_virtual_memory(Body body) {
  return with_device(0, [&](Context& /*context*/) {
    const std::scoped_lock lock(virtual_memory().mutex);
    body(virtual_memory());
  });
}

/// The devices whose work may reach the mappings in a range.
std::set<cpu::Device*> users_of(CUdeviceptr address, std::size_t bytes) {
  VirtualMemory& all = virtual_memory();
  const std::scoped_lock lock(all.mutex);
  std::set<cpu::Device*> users;
  for (const auto& [start, mapping] : all.mappings_in(address, bytes)) {
    if (const std::optional<cpu::Allocation> run = all.table.find(to_pointer(start))) {
      for (cpu::Device* guest : all.table.guests(run->start)) users.insert(guest);
    }
    for (const int ordinal : mapping.devices) {
      for (Context* context : contexts_on(ordinal)) users.insert(&context->device);
    }
  }
  return users;
}

void check_properties(const CUmemAllocationProp& properties) {
  require(properties.type == CU_MEM_ALLOCATION_TYPE_PINNED &&
          properties.location.type == CU_MEM_LOCATION_TYPE_DEVICE);
  primary_context(properties.location.id);
  require(properties.requestedHandleTypes <= CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR,
          CUDA_ERROR_NOT_SUPPORTED);
}

}  // namespace

extern "C" {

CUresult cuMemGetAllocationGranularity(size_t* bytes, const CUmemAllocationProp* properties,
                                       CUmemAllocationGranularity_flags /*which*/) {
  return guarded([&] {
    check_properties(out(properties));
    out(bytes) = kGranularity;
  });
}

CUresult cuMemAddressReserve(CUdeviceptr* address, size_t bytes, size_t alignment,
                             CUdeviceptr wanted, unsigned long long flags) {
  return with_virtual_memory([&](VirtualMemory& all) {
    require(address != nullptr && flags == 0 && bytes > 0 && bytes % kGranularity == 0);
    require(std::popcount(alignment) <= 1);
    *address = address_of(
        all.addresses.reserve(to_pointer(wanted), bytes, std::max(alignment, kGranularity)));
    all.reservations.emplace(*address, bytes);
  });
}

CUresult cuMemAddressFree(CUdeviceptr address, size_t bytes) {
  return with_virtual_memory([&](VirtualMemory& all) {
    const auto found = all.reservations.find(address);
    require(found != all.reservations.end() && found->second == bytes);
    require(all.is_unmapped(address, bytes));
    all.addresses.free(to_pointer(address), bytes);
    all.reservations.erase(found);
  });
}

CUresult cuMemCreate(CUmemGenericAllocationHandle* handle, size_t bytes,
                     const CUmemAllocationProp* properties, unsigned long long flags) {
  return with_virtual_memory([&](VirtualMemory& all) {
    check_properties(out(properties));
    require(handle != nullptr && flags == 0 && bytes > 0 && bytes % kGranularity == 0);
    const auto charge =
        std::make_shared<Charge>(primary_context(properties->location.id).device, bytes);
    CUmemAllocationProp granted = *properties;
    granted.allocFlags = {};
    *handle = all.physical.add(
        process_resources(),
        std::make_shared<Physical>(Physical{charge, os::PageFile::create(bytes), granted}));
  });
}

// The system keeps the pages while they are mapped.
CUresult cuMemRelease(CUmemGenericAllocationHandle handle) {
  return with_virtual_memory([&](VirtualMemory& all) { all.physical.remove(handle); });
}

CUresult cuMemGetAllocationPropertiesFromHandle(CUmemAllocationProp* properties,
                                                CUmemGenericAllocationHandle handle) {
  return with_virtual_memory(
      [&](VirtualMemory& all) { out(properties) = all.physical.get(handle)->properties; });
}

CUresult cuMemMap(CUdeviceptr address, size_t bytes, size_t offset,
                  CUmemGenericAllocationHandle handle, unsigned long long flags) {
  return with_virtual_memory([&](VirtualMemory& all) {
    const std::shared_ptr<Physical> memory = all.physical.get(handle);
    const os::PageFile& pages = memory->pages;
    require(flags == 0 && offset == 0 && (address | bytes) % kGranularity == 0);
    require(bytes > 0 && bytes <= pages.size() && all.is_reserved(address, bytes) &&
            all.is_unmapped(address, bytes));
    pages.map(to_pointer(address), bytes);
    all.mappings.emplace(
        address,
        VirtualMemory::Mapped{
            .bytes = bytes,
            .charge = memory->charge,
            .key = primary_context(memory->properties.location.id).device.lasting_memory().key(),
            .devices = {memory->properties.location.id}});
  });
}

CUresult cuMemUnmap(CUdeviceptr address, size_t bytes) {
  return guarded([&] {
    for (cpu::Device* user : users_of(address, bytes)) user->wait();
    return with_virtual_memory([&](VirtualMemory& all) {
      const auto range = all.mappings_in(address, bytes);
      all.mappings.erase(range.begin(), range.end());
      all.update_allocations();
      os::unmap_pages(to_pointer(address), bytes);
    });
  });
}

// The devices share one address space, so each gets the most that any has been given.
CUresult cuMemSetAccess(CUdeviceptr address, size_t bytes, const CUmemAccessDesc* access,
                        size_t count) {
  return with_virtual_memory([&](VirtualMemory& all) {
    require(access != nullptr && count > 0);
    const auto range = all.mappings_in(address, bytes);
    const CUmemAccess_flags most =
        std::ranges::max(std::span(access, count), {}, &CUmemAccessDesc::flags).flags;
    const bool reads = most != CU_MEM_ACCESS_FLAGS_PROT_NONE;
    for (const CUmemAccessDesc& each : std::span(access, count)) {
      for (auto& [start, mapping] : range) {
        mapping.devices.insert(each.location.id);
        if (each.flags != CU_MEM_ACCESS_FLAGS_PROT_NONE) grant_access(each.location, mapping.key);
      }
    }
    const bool widens_only = device_count() > 1 && range.front().second.is_accessible;
    if (most == CU_MEM_ACCESS_FLAGS_PROT_READWRITE || !widens_only) {
      for (auto& [start, mapping] : range) {
        mapping.key.protect(to_pointer(start), mapping.bytes, reads,
                            most == CU_MEM_ACCESS_FLAGS_PROT_READWRITE);
        mapping.is_accessible = reads;
      }
    }
    all.update_allocations();
  });
}

CUresult cuMemExportToShareableHandle(void* shareable, CUmemGenericAllocationHandle handle,
                                      CUmemAllocationHandleType type, unsigned long long flags) {
  return with_virtual_memory([&](VirtualMemory& all) {
    const std::shared_ptr<Physical> memory = all.physical.get(handle);
    require(shareable != nullptr && flags == 0 &&
            type == CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR &&
            memory->properties.requestedHandleTypes == type);
    *static_cast<int*>(shareable) = memory->pages.new_descriptor();
  });
}

CUresult cuMemImportFromShareableHandle(CUmemGenericAllocationHandle* handle, void* shareable,
                                        CUmemAllocationHandleType type) {
  return with_virtual_memory([&](VirtualMemory& all) {
    require(handle != nullptr && type == CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR);
    *handle = all.physical.add(
        process_resources(),
        std::make_shared<Physical>(Physical{
            nullptr, os::PageFile::from_descriptor(static_cast<int>(address_of(shareable))),
            CUmemAllocationProp{.type = CU_MEM_ALLOCATION_TYPE_PINNED,
                                .requestedHandleTypes = type,
                                .location = {CU_MEM_LOCATION_TYPE_DEVICE, 0}}}));
  });
}

}  // extern "C"
}  // namespace anywarp::driver

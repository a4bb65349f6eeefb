#include "cpu/kernel/textures.h"

#include <cstring>

#include "cpu/error.h"

namespace anywarp::cpu {

ObjectTable& ObjectTable::get() {
  static ObjectTable& table = *new ObjectTable;
  return table;
}

ObjectTable::ObjectTable()
    : mapping_(abi::kObjectSlots * sizeof(abi::TextureObject), os::Mapping::Pages::kNormal),
      entries_(reinterpret_cast<abi::TextureObject*>(mapping_.data())) {}

std::uint64_t ObjectTable::add(Use use, abi::TextureObject object) {
  const std::scoped_lock lock(mutex_);
  std::uint64_t handle = 0;
  if (removed_.empty()) {
    require(next_ < abi::kObjectSlots, CUDA_ERROR_OUT_OF_MEMORY);
    handle = next_++;
  } else {
    handle = removed_.front() + abi::kObjectSlots;
    removed_.pop_front();
  }
  (use == Use::kTexture ? object.texture : object.surface) = handle;
  if (use == Use::kTexture) ++live_kinds_[object.kind];
  entry(handle) = object;
  return handle;
}

void ObjectTable::remove(std::uint64_t handle) {
  const std::scoped_lock lock(mutex_);
  abi::TextureObject& object = entry(handle);
  if (handle == 0 || (object.texture != handle && object.surface != handle)) return;
  if (object.texture == handle && --live_kinds_[object.kind] == 0) live_kinds_.erase(object.kind);
  object.texture = object.surface = 0;
  removed_.push_back(handle);
}

abi::TextureKinds ObjectTable::kinds_for(const lower::TextureUses& uses,
                                         std::span<const std::byte> parameters) {
  const std::scoped_lock lock(mutex_);
  abi::TextureKinds kinds;
  for (const auto& [fetch, offset] : uses.parameters) {
    std::uint64_t handle = 0;
    std::memcpy(&handle, &parameters[offset], sizeof handle);
    const abi::TextureObject& object = entry(handle);
    kinds.in_parameters[offset] = object.texture == handle ? object.kind : abi::TextureKind{};
  }
  for (const auto& [kind, count] : live_kinds_) {
    if (uses.other_shapes.contains(kind.shape)) kinds.elsewhere.push_back(kind);
  }
  return kinds;
}

}  // namespace anywarp::cpu

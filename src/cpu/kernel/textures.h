// The table of texture and surface objects that kernels read.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <mutex>
#include <span>

#include "abi/texture.h"
#include "lower/texture_uses.h"
#include "support/os.h"

namespace anywarp::cpu {

/// One for all devices. Safe to use from several threads.
class ObjectTable {
 public:
  enum class Use : bool { kTexture, kSurface };

  static ObjectTable& get();

  /// Gives a handle that has never been used. Throws Error if the table is full.
  std::uint64_t add(Use use, abi::TextureObject object);
  /// From now on a kernel that uses the handle fails. It may have been removed before.
  void remove(std::uint64_t handle);

  [[nodiscard]] const abi::TextureObject* entries() const { return entries_; }
  /// What a launch can meet.
  abi::TextureKinds kinds_for(const lower::TextureUses& uses,
                              std::span<const std::byte> parameters);

 private:
  ObjectTable();
  abi::TextureObject& entry(std::uint64_t handle) { return entries_[handle % abi::kObjectSlots]; }

  os::Mapping mapping_;
  abi::TextureObject* entries_;
  std::mutex mutex_;
  std::uint64_t next_ = 1;
  std::deque<std::uint64_t> removed_;
  std::map<abi::TextureKind, std::size_t> live_kinds_;
};

}  // namespace anywarp::cpu

// What a context owns.
//
// A stream, a texture or an executable graph ends with the context that it was made in. Each such
// thing is a Resource, whose destructor undoes what making it did, and the context holds them all.
// So a reset need not know which kinds there are: it destroys what the context holds.
//
// The newest goes first, as local variables do, because a thing can be built only on older ones. A
// texture goes before its array, and a kernel's handle before its module.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <vector>

namespace anywarp::driver {

class Resource {
 public:
  Resource() = default;
  Resource(const Resource&) = delete;
  Resource& operator=(const Resource&) = delete;
  virtual ~Resource() = default;
};

/// Safe to use from several threads. Tickets point to it, so it must never be destroyed. Its lock
/// is not held while a resource's destructor runs.
class Resources {
 public:
  /// Lets one resource end before its owner does.
  struct Ticket {
    /// Takes the resource from its owner. Null if it has been taken already.
    [[nodiscard]] std::unique_ptr<Resource> take() const;
    /// Destroys the resource. False if it has ended already.
    bool release() const { return take() != nullptr; }

    Resources* owner = nullptr;
    std::size_t slot = 0;
    std::uint64_t number = 0;
  };

  /// If this throws, the caller still has the resource.
  Ticket own(std::unique_ptr<Resource>&& resource);
  void destroy_all();

 private:
  /// Slots serve again, so that owning something usually allocates nothing. The number tells a
  /// slot's resources apart, and gives their order.
  struct Slot {
    std::unique_ptr<Resource> resource;
    std::uint64_t number = 0;
  };

  std::vector<Ticket> newest_first();

  std::mutex mutex_;
  std::uint64_t next_number_ = 0;
  std::vector<Slot> slots_;
  std::vector<std::size_t> free_slots_;
};

/// The owner of what belongs to no context, such as a library.
Resources& process_resources();

}  // namespace anywarp::driver

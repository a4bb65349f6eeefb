// For processes that work together in shared memory, and must notice when one of them is gone.
#pragma once

#include <cstddef>
#include <cstdint>

#include "support/os.h"

namespace anywarp::os {

/// Zeroed pages that take no memory until they are touched. While this lives, SharedPages::open
/// maps them in any process of the same user. They go with the last mapping, even after a crash.
class SharedFile {
 public:
  /// Throws std::system_error.
  explicit SharedFile(std::size_t bytes);
  SharedFile(const SharedFile&) = delete;
  SharedFile& operator=(const SharedFile&) = delete;
  ~SharedFile();

  [[nodiscard]] const SharedPages::Name& name() const { return name_; }

 private:
  SharedPages::Name name_;
};

/// Its time of birth tells it from a later process that gets the same number.
struct ProcessId {
  std::int64_t number = 0;
  std::uint64_t born_at = 0;

  static ProcessId own();
  /// Also true of one that its parent has yet to wait for. It costs some microseconds.
  [[nodiscard]] bool has_ended() const;

  bool operator==(const ProcessId&) const = default;
};

}  // namespace anywarp::os

// Copies and fills, of up to three dimensions.
#pragma once

#include <cstddef>
#include <cstdint>

#include "cpu/device.h"

namespace anywarp::cpu {

struct Box {
  std::size_t width = 0;  ///< in bytes
  std::size_t height = 1;
  std::size_t depth = 1;
};

/// One side of a transfer.
struct Strided {
  std::byte* start = nullptr;
  std::size_t row_pitch = 0;
  std::size_t slice_pitch = 0;
  /// Whether it must be memory that the device knows. Otherwise it may be any of the host's.
  bool on_device = false;
};

enum class Timing : bool { kSynchronous, kAsynchronous };

/// These check their ranges and throw Error. They return as late as a GPU's would: an asynchronous
/// one is done with pageable memory by then, and a synchronous one with all that the host can see.
void copy(Device& device, const StreamPtr& stream, Timing timing, Strided to, Strided from,
          Box box);
/// `pattern` repeats every 4 bytes from the start of each row.
void fill(Device& device, const StreamPtr& stream, Timing timing, Strided to, std::uint32_t pattern,
          Box box);

/// Makes the work of one transfer afresh, for each launch of a graph. It gives null for no bytes.
using Recipe = std::function<std::shared_ptr<Work>()>;
/// Checks the ranges, and throws Error. With no source it is a fill.
Recipe prepare_transfer(Device& device, Strided to, std::optional<Strided> from,
                        std::uint32_t pattern, Box box);

/// For a kernel to submit: a copy of one byte or more, or with no source a fill.
std::shared_ptr<Work> nested_transfer(Device& device, void* to, const void* from,
                                      std::uint32_t pattern, std::size_t bytes);

}  // namespace anywarp::cpu

// The kind of GPU that the CPU device stands in for: its compute capability, and the limits that
// follow from it.
//
// Attributes, occupancy, the checks of a launch and the special registers all read one value, so
// they cannot disagree. What is the same on every GPU and sizes arrays, such as the warp and the
// largest block, is a constant in block.h.
#pragma once

#include <array>
#include <cstddef>

namespace anywarp::abi {

/// In texels. A number of layers comes last. Surfaces share all but the first.
struct TextureLimits {
  unsigned line;
  unsigned surface_line;
  unsigned mipmapped_line;
  std::array<unsigned, 2> layered_line;
  std::array<unsigned, 2> plane;
  std::array<unsigned, 2> mipmapped_plane;  ///< also for gathers
  std::array<unsigned, 3> layered_plane;
  std::array<unsigned, 3> volume;
  std::array<unsigned, 3> deep_volume;  ///< a volume may fit this instead
  unsigned cube;
  std::array<unsigned, 2> layered_cube;

  // Textures over linear memory.
  unsigned linear_line;  ///< as the attribute reports it; objects are held to `linear_bytes`
  std::size_t linear_bytes;
  std::array<unsigned, 2> pitched_plane;
  unsigned pitch_bytes;
  unsigned pitch_alignment;
};

struct DeviceModel {
  unsigned architecture;  ///< as in sm_80

  // The most that a launch may have.
  std::array<unsigned, 3> block_size;
  std::array<unsigned, 3> grid_size;
  std::size_t parameter_bytes;
  std::size_t constant_bytes;
  std::size_t local_bytes;
  std::size_t default_shared_bytes;  ///< unless the kernel opts in to more

  // The most that a multiprocessor holds at once.
  unsigned resident_threads;
  unsigned resident_blocks;
  unsigned registers;
  std::size_t shared_bytes;
  std::size_t reserved_shared_bytes;  ///< the system's part, in each block
  unsigned shared_unit_bytes;         ///< a block's shared memory is a multiple of this

  std::size_t pitch_bytes;  ///< the most in a copy
  std::size_t access_policy_window_bytes;
  int least_priority;
  int greatest_priority;  ///< a lower number runs first
  TextureLimits textures;

  [[nodiscard]] constexpr unsigned major() const { return architecture / 10; }
  [[nodiscard]] constexpr unsigned minor() const { return architecture % 10; }
  [[nodiscard]] constexpr std::size_t opt_in_shared_bytes() const {
    return shared_bytes - reserved_shared_bytes;
  }
  /// Few enough that registers never limit occupancy, as they do not on a CPU.
  [[nodiscard]] constexpr unsigned thread_registers() const { return registers / resident_threads; }
};

inline constexpr DeviceModel kCapability80{.architecture = 80,
                                           .block_size = {1024, 1024, 64},
                                           .grid_size = {0x7fffffff, 65535, 65535},
                                           .parameter_bytes = 32764,
                                           .constant_bytes = 64 << 10,
                                           .local_bytes = 512 << 10,
                                           .default_shared_bytes = 48 << 10,
                                           .resident_threads = 2048,
                                           .resident_blocks = 32,
                                           .registers = 65536,
                                           .shared_bytes = 164 << 10,
                                           .reserved_shared_bytes = 1024,
                                           .shared_unit_bytes = 128,
                                           .pitch_bytes = 0x7fffffff,
                                           .access_policy_window_bytes = (128 << 20) - 4096,
                                           .least_priority = 0,
                                           .greatest_priority = -5,
                                           .textures = {.line = 131072,
                                                        .surface_line = 32768,
                                                        .mipmapped_line = 32768,
                                                        .layered_line = {32768, 2048},
                                                        .plane = {131072, 65536},
                                                        .mipmapped_plane = {32768, 32768},
                                                        .layered_plane = {32768, 32768, 2048},
                                                        .volume = {16384, 16384, 16384},
                                                        .deep_volume = {8192, 8192, 32768},
                                                        .cube = 32768,
                                                        .layered_cube = {32768, 2046},
                                                        .linear_line = 1 << 28,
                                                        .linear_bytes = std::size_t{1} << 32,
                                                        .pitched_plane = {131072, 65000},
                                                        .pitch_bytes = 2097120,
                                                        .pitch_alignment = 32}};

/// What anywarp-cc writes PTX for unless it is told otherwise.
inline constexpr const DeviceModel& kDefaultDeviceModel = kCapability80;

/// The model of all the CPU devices of this process. Nothing else chooses one. It is not constexpr,
/// so that no user comes to depend on knowing the answer when it is compiled.
inline const DeviceModel& device_model() { return kDefaultDeviceModel; }

}  // namespace anywarp::abi

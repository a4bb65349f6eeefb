// How many blocks of a kernel run at once, and which shapes make the most of that.
#include <algorithm>
#include <bit>

#include "driver/core/context.h"

namespace anywarp::driver {
extern "C" {

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, CUfunction function,
                                                              int block_size, size_t shared_bytes,
                                                              unsigned flags) {
  return with_context([&](Context& context) {
    require(block_size > 0 && flags <= CU_OCCUPANCY_DISABLE_CACHING_OVERRIDE);
    out(blocks) =
        static_cast<int>(context.function(function)->resident_blocks(block_size, shared_bytes));
  });
}

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, CUfunction function,
                                                     int block_size, size_t shared_bytes) {
  return cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, function, block_size,
                                                              shared_bytes, CU_OCCUPANCY_DEFAULT);
}

CUresult cuOccupancyMaxPotentialBlockSizeWithFlags(int* grid_size, int* block_size,
                                                   CUfunction handle, CUoccupancyB2DSize shared_for,
                                                   size_t shared_bytes, int limit, unsigned flags) {
  return with_context([&](Context& context) {
    require(limit >= 0 && flags <= CU_OCCUPANCY_DISABLE_CACHING_OVERRIDE);
    const std::shared_ptr<cpu::Function> function = context.function(handle);
    const auto most = static_cast<int>(function->layout().max_threads);
    constexpr int kStep = abi::kWarpSize;
    int best_blocks = 0;
    int best_size = 0;
    for (int size = limit == 0 ? most : std::min(limit, most); size > 0;
         size = (size - 1) / kStep * kStep) {
      const auto blocks = static_cast<int>(
          function->resident_blocks(size, shared_for != nullptr ? shared_for(size) : shared_bytes));
      if (blocks * size > best_blocks * best_size) {
        best_blocks = blocks;
        best_size = size;
      }
    }
    out(grid_size) = best_blocks * static_cast<int>(context.device.multiprocessors());
    out(block_size) = best_size;
  });
}

CUresult cuOccupancyMaxPotentialBlockSize(int* grid_size, int* block_size, CUfunction function,
                                          CUoccupancyB2DSize shared_for, size_t shared_bytes,
                                          int limit) {
  return cuOccupancyMaxPotentialBlockSizeWithFlags(grid_size, block_size, function, shared_for,
                                                   shared_bytes, limit, CU_OCCUPANCY_DEFAULT);
}

CUresult cuOccupancyAvailableDynamicSMemPerBlock(size_t* bytes, CUfunction handle, int blocks,
                                                 int block_size) {
  return with_context([&](Context& context) {
    const std::shared_ptr<cpu::Function> function = context.function(handle);
    const auto fits = [&](std::size_t size) {
      return std::cmp_greater_equal(function->resident_blocks(block_size, size), blocks);
    };
    require(blocks > 0 && block_size > 0 && fits(0));
    std::size_t most = 0;
    for (std::size_t step = std::bit_floor(function->max_dynamic_shared_bytes.load()); step > 0;
         step /= 2) {
      if (fits(most + step)) most += step;
    }
    out(bytes) = most;
  });
}

}  // extern "C"
}  // namespace anywarp::driver

// Shuffles and matches of each type, votes, reductions and the barriers that count.
#include "../harness/expect_in_kernels.h"

constexpr unsigned kAll = 0xffffffff;

/// Differs from lane to lane in each half of a 64-bit type.
template <class T>
__device__ T of_lane(int lane) {
  return T(sizeof(T) == 8 ? lane * 0x100000003LL : lane * 3);
}

template <class T>
__global__ void by_type() {
  const int lane = threadIdx.x;
  const T own = of_lane<T>(lane);
  for (int width = 2; width <= 32; width *= 4) {
    const int rank = lane % width;
    EXPECT(__shfl_sync(kAll, own, 35, width) == of_lane<T>(lane - rank + 35 % width));
    EXPECT(__shfl_up_sync(kAll, own, 3, width) == of_lane<T>(rank >= 3 ? lane - 3 : lane));
    EXPECT(__shfl_down_sync(kAll, own, 3, width) == of_lane<T>(rank + 3 < width ? lane + 3 : lane));
    EXPECT(__shfl_xor_sync(kAll, own, 1, width) == of_lane<T>(lane ^ 1));
  }
  EXPECT(__match_any_sync(kAll, of_lane<T>(lane / 4)) == 0xfU << (lane / 4 * 4));
  int equal = -1;
  EXPECT(__match_all_sync(kAll, own, &equal) == 0 && equal == 0);
  EXPECT(__match_all_sync(kAll, of_lane<T>(7), &equal) == kAll && equal == 1);
}

__global__ void votes_and_reductions() {
  const int lane = threadIdx.x % 32;
  EXPECT(__ballot_sync(kAll, lane & 2) == 0xcccccccc);
  EXPECT(__any_sync(kAll, lane & 16) == 1);
  EXPECT(__all_sync(kAll, lane) == 0);
  EXPECT(__uni_sync(kAll, lane > 40) == 1);
  EXPECT(__reduce_add_sync(kAll, lane - 16) == -16);
  EXPECT(__reduce_min_sync(kAll, lane - 16) == -16);
  EXPECT(__reduce_max_sync(kAll, lane - 16) == 15);
  EXPECT(__reduce_min_sync(kAll, lane - 16U) == 0);
  EXPECT(__reduce_max_sync(kAll, lane - 16U) == kAll);
  EXPECT(__reduce_and_sync(kAll, lane + 64U) == 64);
  EXPECT(__reduce_or_sync(kAll, lane + 64U) == 95);
  EXPECT(__reduce_xor_sync(kAll, 3U << lane) == 1);
  if (lane < 5) EXPECT(__reduce_add_sync(0x1f, 2U) == 10);
  EXPECT(__syncthreads_count(lane < 5) == 10);
  EXPECT(__syncthreads_and(threadIdx.x != 40) == 0);
  EXPECT(__syncthreads_or(threadIdx.x == 40) != 0);
  __nanosleep(1);
}

template <class... T>
void launch_by_type() {
  (by_type<T><<<1, 32>>>(), ...);
}

int main() {
  launch_by_type<int, unsigned, long, unsigned long, long long, unsigned long long, float,
                 double>();
  votes_and_reductions<<<1, 64>>>();
  return verdict();
}

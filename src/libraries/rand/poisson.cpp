#include "libraries/rand/poisson.h"

#include <curand_kernel.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstring>
#include <mutex>
#include <numeric>
#include <unordered_set>

#include "libraries/common/call.h"

namespace anywarp::rand {
namespace {

constexpr double kLargestMean = 400'000;
constexpr double kSmallestRoundedMean = 2000;

/// The start of a distribution in device memory. The divisions and the aliases follow it.
struct DistributionHead {
  curandDiscreteDistribution_st distribution;
  curandDistributionM2Shift_st table;
  curandHistogramM2_st histogram;
};

struct LiveDistributions {
  std::mutex mutex;
  std::unordered_set<curandDiscreteDistribution_t> all;
};
/// Never destroyed, since a program's static destructors may still destroy a distribution.
LiveDistributions& live_distributions() {
  static auto& live = *new LiveDistributions;
  return live;
}

/// `describe` is given the address, and gives the bytes that go there.
template <class Describe>
curandDiscreteDistribution_t upload_distribution(std::size_t bytes, Describe describe) {
  CUdeviceptr address = 0;
  libraries::check(cuMemAlloc(&address, bytes));
  const CUresult result = cuMemcpyHtoD(address, describe(address), bytes);
  if (result != CUDA_SUCCESS) cuMemFree(address);
  libraries::check(result);
  return reinterpret_cast<curandDiscreteDistribution_t>(address);
}

}  // namespace

bool has_poisson_table(double mean) {
  libraries::require(mean > 0 && mean <= kLargestMean, CURAND_STATUS_OUT_OF_RANGE);
  return mean < kSmallestRoundedMean;
}

PoissonTable::PoissonTable(double mean) {
  const double reach = 8 * std::sqrt(mean) + 12;
  smallest_ = static_cast<unsigned>(std::max(0.0, mean - reach));
  const unsigned columns = static_cast<unsigned>(mean + reach) - smallest_;
  // Each count's share, in units of one column.
  std::vector<double> shares(columns, 1);
  for (unsigned i = 1; i < columns; ++i) shares[i] = shares[i - 1] * mean / (smallest_ + i);
  const double total = std::accumulate(shares.begin(), shares.end(), 0.0);
  std::vector<unsigned> poor;
  std::vector<unsigned> rich;
  for (unsigned i = 0; i < columns; ++i) {
    cumulative_.push_back((i == 0 ? 0 : cumulative_.back()) + shares[i] / total);
    shares[i] *= columns / total;
    (shares[i] < 1 ? poor : rich).push_back(i);
    divisions_.push_back((i + 1.0) / columns);
    aliases_.push_back(i);
  }
  // Vose's method: a count that has more than a column fills up that of one which has less.
  while (!poor.empty() && !rich.empty()) {
    const unsigned taker = poor.back();
    const unsigned giver = rich.back();
    poor.pop_back();
    divisions_[taker] = (taker + shares[taker]) / columns;
    aliases_[taker] = giver;
    shares[giver] -= 1 - shares[taker];
    if (shares[giver] < 1) {
      rich.pop_back();
      poor.push_back(giver);
    }
  }
}

unsigned PoissonTable::draw(double uniform) const {
  return smallest_ + __anywarp_rand::from_histogram(uniform, aliases_.size(), divisions_.data(),
                                                    aliases_.data());
}

unsigned PoissonTable::invert(double uniform) const {
  return smallest_ + (std::lower_bound(cumulative_.begin(), cumulative_.end() - 1, uniform) -
                      cumulative_.begin());
}

curandDiscreteDistribution_t PoissonTable::copy_to_device() const {
  const unsigned columns = aliases_.size();
  const std::size_t aliases_at = sizeof(DistributionHead) + columns * sizeof(double);
  std::vector<char> image(aliases_at + columns * sizeof(unsigned));
  return upload_distribution(image.size(), [&](CUdeviceptr address) {
    auto* const there = reinterpret_cast<DistributionHead*>(address);
    const DistributionHead head{
        .distribution = {.M2 = &there->table, .method = CURAND_M2},
        .table = {.histogram = &there->histogram, .shift = smallest_, .length = columns},
        .histogram = {.V = reinterpret_cast<double*>(there + 1),
                      .K = reinterpret_cast<unsigned*>(address + aliases_at)}};
    std::memcpy(image.data(), &head, sizeof head);
    std::memcpy(&image[sizeof head], divisions_.data(), columns * sizeof(double));
    std::memcpy(&image[aliases_at], aliases_.data(), columns * sizeof(unsigned));
    return image.data();
  });
}

void create_poisson_distribution(double mean, curandDiscreteDistribution_t* distribution) {
  libraries::require(distribution != nullptr, CURAND_STATUS_NOT_INITIALIZED);
  const bool has_table = has_poisson_table(mean);
  libraries::current_context();
  const curandDiscreteDistribution_st rounded{
      .stddev = std::sqrt(mean), .mean = mean, .method = CURAND_DISCRETE_GAUSS};
  *distribution = has_table
                      ? PoissonTable(mean).copy_to_device()
                      : upload_distribution(sizeof rounded, [&](CUdeviceptr) { return &rounded; });
  const std::scoped_lock lock(live_distributions().mutex);
  live_distributions().all.insert(*distribution);
}

void destroy_distribution(curandDiscreteDistribution_t distribution) {
  {
    const std::scoped_lock lock(live_distributions().mutex);
    libraries::require(live_distributions().all.erase(distribution) == 1,
                       CURAND_STATUS_NOT_INITIALIZED);
  }
  libraries::current_context();
  libraries::check(cuMemFree(reinterpret_cast<CUdeviceptr>(distribution)));
}

}  // namespace anywarp::rand

// Sums and scans of rows of floats, against CUB.
#include <anywarp/reduce.cuh>
#include <anywarp/scan.cuh>
#include <cmath>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_segmented_reduce.cuh>
#include <functional>
#include <random>

#include "timing.cuh"

template <class Call>
double time_cub(Call call) {
  std::size_t bytes = 0;
  call(nullptr, bytes);
  const buffer<char> memory(static_cast<int64_t>(bytes) + 1);
  return median_seconds([&] { call(memory.data(), bytes); }, 5);
}

/// CUB adds in another order. In one long row its threads' own sums round, too.
bool agree(const buffer<float>& ours, const buffer<float>& theirs, int64_t count) {
  const auto a = ours.to_host();
  const auto b = theirs.to_host();
  return std::equal(a.begin(), a.begin() + count, b.begin(),
                    [](float x, float y) { return std::fabs(x - y) <= 1e-3F * std::fabs(y); });
}

void measure(const char* name, const buffer<float>& values,
             const std::function<int64_t()>& length) {
  const int count = static_cast<int>(values.size());
  std::vector<int> offsets{0};
  std::vector<int> keys;
  while (offsets.back() < count) {
    offsets.push_back(static_cast<int>(std::min<int64_t>(offsets.back() + length(), count)));
    keys.resize(offsets.back(), static_cast<int>(offsets.size()));
  }
  const int rows = static_cast<int>(offsets.size()) - 1;
  const buffer<int> narrow(offsets), device_keys(keys);
  const buffer<int64_t> wide(std::vector<int64_t>(offsets.begin(), offsets.end()));
  const buffer<float> ours(count), theirs(count);
  const anywarp::ragged_view view(values.data(), count, narrow.data(), rows);
  const anywarp::ragged_view wide_view(values.data(), count, wide.data(), rows);
  const anywarp::workspace work;
  const cuda::std::plus<> plus;
  const auto print = [&](const char* what, double cub, double with_narrow, double with_wide) {
    const double gigabytes = count * sizeof(float) / 1e9;
    std::printf("| %s, %s | %.0f | %.0f | %.2fx | %.0f |\n", what, name, gigabytes / cub,
                gigabytes / with_narrow, cub / with_narrow, gigabytes / with_wide);
  };

  double cub = time_cub([&](void* memory, std::size_t& bytes) {
    cub::DeviceSegmentedReduce::Sum(memory, bytes, values.data(), theirs.data(), rows,
                                    narrow.data(), narrow.data() + 1);
  });
  const auto time_sum = [&](const auto& of) {
    const double time = median_seconds([&] { anywarp::reduce(of, ours.data(), 0.0F, plus, work); });
    demand(agree(ours, theirs, rows), "sum");
    return time;
  };
  print("sum", cub, time_sum(view), time_sum(wide_view));

  cub = time_cub([&](void* memory, std::size_t& bytes) {
    cub::DeviceScan::InclusiveSumByKey(memory, bytes, device_keys.data(), values.data(),
                                       theirs.data(), count);
  });
  const auto time_scan = [&](const auto& of) {
    const double time = median_seconds([&] { anywarp::scan(of, ours.data(), plus, work); });
    demand(agree(ours, theirs, count), "scan");
    return time;
  };
  print("scan", cub, time_scan(view), time_scan(wide_view));
}

int main() {
  const int count = announce_is_gpu() ? 1 << 27 : 1 << 18;
  std::mt19937 random(1);
  std::vector<float> numbers(count);
  for (float& number : numbers) number = static_cast<float>(random() >> 8) / (1 << 24);
  const buffer<float> values(numbers);
  std::printf("\n| %d floats, GB/s | CUB | anywarp | vs CUB | 64-bit offsets |\n", count);
  std::puts("|---|--:|--:|--:|--:|");
  measure("length 4", values, [] { return 4; });
  measure("length 1000", values, [] { return 1000; });
  measure("power law", values, [&] { return static_cast<int64_t>(0x1p32 / (random() + 1.0)); });
  measure("one row", values, [&] { return count; });
}

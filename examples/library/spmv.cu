// A sparse matrix times a vector. Row 0 has a third of the entries, and takes no longer for that.
#include <anywarp/ragged_array.cuh>
#include <anywarp/reduce.cuh>
#include <cstdio>
#include <random>

struct Entry {
  int column;
  float value;
};

int main() {
  constexpr int kSize = 20000;
  std::mt19937 random(1);
  const auto below = [&](int limit) { return static_cast<int>(random() % limit); };
  std::vector<std::vector<Entry>> rows(kSize);
  std::vector<float> x(kSize), expected(kSize);
  for (float& element : x) element = below(9);
  for (int i = 0; i < 6 * kSize; ++i) {
    const int row = i % 3 == 0 ? 0 : below(kSize);
    rows[row].push_back({below(kSize), static_cast<float>(below(9))});
    expected[row] += rows[row].back().value * x[rows[row].back().column];
  }

  const anywarp::ragged<Entry> matrix(rows);
  const anywarp::buffer<float> device_x(x), y(kSize);
  const float* vector = device_x.data();
  // The products are never stored: reduce computes them as it reads.
  const auto products = anywarp::map(
      matrix, [=] __device__(Entry entry) { return entry.value * vector[entry.column]; });
  anywarp::reduce(products, y.data(), 0.0F);

  const bool right = y.to_host() == expected;
  std::puts(right ? "PASS" : "FAIL");
  return right ? 0 : 1;
}

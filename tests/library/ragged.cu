// Ragged arrays against plain loops, over rows of many shapes.
#include <thrust/device_ptr.h>

#include <anywarp/ragged.cuh>
#include <functional>
#include <numeric>

#include "expect.cuh"

using anywarp::invalid_input;
using anywarp::ragged;
using anywarp::ragged_view;
using Offsets = std::vector<int>;

/// Lengths about those of threads' and blocks' shares, long runs of empty rows, and mixtures.
std::vector<Offsets> shapes(int elements, unsigned seed) {
  std::mt19937 random(seed);
  const auto below = [&](int limit) { return static_cast<int>(random() % limit); };
  const std::function<int()> lengths[] = {
      [&] { return elements; },
      [&] { return 1; },
      [&] { return below(3); },
      [&] { return below(40); },
      [&] { return 1760 + below(3) * 16; },
      [&] { return 3808; },
      [&] { return below(9000) == 0 ? elements / 3 : 0; },
      [&] { return static_cast<int>(1e6 / (1 + below(1000000))) - below(2); },
  };
  std::vector<Offsets> all = {{0}, {5}, {0, 0}, {3, 4}, Offsets(20000, 7)};
  for (const auto& length : lengths) {
    Offsets offsets(1 + below(2) * below(50), below(2) * below(100));
    const int end = offsets[0] + elements - below(64);
    while (offsets.back() < end) offsets.push_back(std::min(offsets.back() + length(), end));
    offsets.insert(offsets.end(), below(2) * below(9000), end);
    all.push_back(offsets);
  }
  return all;
}

struct Sample {
  explicit Sample(const Offsets& shape, std::mt19937& random)
      : offsets(shape),
        values(random_affines(shape.back(), random)),
        device_offsets(offsets),
        device_values(values),
        rows(device_values.data(), device_values.size(), device_offsets.data(), size()) {}

  int64_t size() const { return static_cast<int64_t>(offsets.size()) - 1; }
  std::vector<Affine> row(int64_t index) const {
    return {values.begin() + offsets[index], values.begin() + offsets[index + 1]};
  }

  Offsets offsets;
  std::vector<Affine> values;
  buffer<int> device_offsets;
  buffer<Affine> device_values;
  ragged_view<Affine*, int*> rows;
};

void for_samples(int elements, void (*test)(const Sample&, const anywarp::workspace&)) {
  cudaStream_t stream = nullptr;
  cudaStreamCreate(&stream);
  {
    const anywarp::workspace work(stream);
    std::mt19937 random(elements);
    int index = 0;
    for (const Offsets& shape : shapes(elements, random())) {
      SCOPED_TRACE("shape " + std::to_string(index++));
      test(Sample(shape, random), work);
    }
  }
  cudaStreamDestroy(stream);
}

constexpr Affine kInitial{5, 11};

void check_folds(const Sample& sample, const anywarp::workspace& work) {
  std::vector<Affine> totals;
  std::vector<Affine> inclusive = sample.values;
  std::vector<Affine> exclusive = sample.values;
  for (int64_t row = 0; row < sample.size(); ++row) {
    Affine total = kInitial;
    for (int i = sample.offsets[row]; i < sample.offsets[row + 1]; ++i) {
      if (i > sample.offsets[row]) inclusive[i] = Then{}(inclusive[i - 1], sample.values[i]);
      exclusive[i] = total;
      total = Then{}(total, sample.values[i]);
    }
    totals.push_back(total);
  }
  const buffer<Affine> out(sample.size());
  anywarp::reduce(sample.rows, out.data(), kInitial, Then{}, work);
  EXPECT_TRUE(same(out.to_host(), totals));
  const buffer<Affine> copy(sample.values);
  anywarp::scan(sample.rows, thrust::device_pointer_cast(copy.data()), Then{}, work);
  EXPECT_TRUE(same(copy.to_host(), inclusive));
  anywarp::exclusive_scan(sample.rows, sample.device_values.data(), kInitial, Then{}, work);
  EXPECT_TRUE(same(sample.device_values.to_host(), exclusive));
}

TEST(Ragged, Folds) { for_samples(9000, check_folds); }
// More than 32 * 32 tiles, so that the look-back has three levels.
TEST(Ragged, LargeFolds) { for_samples(2000000, check_folds); }

void check_for_each(const Sample& sample, const anywarp::workspace& work) {
  std::vector<int64_t> wanted(sample.values.size());
  const buffer<int64_t> visits(wanted);
  for (int64_t row = 0; row < sample.size(); ++row) {
    std::fill(wanted.begin() + sample.offsets[row], wanted.begin() + sample.offsets[row + 1],
              row + 1);
  }
  const auto out = sample.rows.with_values(visits.data());
  anywarp::for_each(
      out, [=] __device__(int64_t row, int64_t rank) { out[row][rank] += row + 1; }, work);
  EXPECT_TRUE(same(visits.to_host(), wanted));
}

TEST(Ragged, ForEach) { for_samples(9000, check_for_each); }

struct Keep {
  __host__ __device__ bool operator()(Affine value) const { return value.shift % 3 != 0; }
};
struct Yields {
  __host__ __device__ int operator()(Affine value) const {
    return value.shift % 2000 == 0 ? 5000 : value.shift % 3;
  }
};
struct Make {
  __host__ __device__ unsigned operator()(Affine value, int64_t rank) const {
    return value.scale + static_cast<unsigned>(rank);
  }
};
struct ByLowBits {
  __host__ __device__ bool operator()(Affine a, Affine b) const {
    return a.shift % 16 < b.shift % 16;
  }
};

void check_reshaping(const Sample& sample, const anywarp::workspace& work) {
  std::vector<std::vector<Affine>> kept(sample.size());
  std::vector<std::vector<Affine>> sorted(sample.size());
  std::vector<std::vector<unsigned>> by_row(sample.size());
  std::vector<std::vector<unsigned>> by_element;
  for (int64_t row = 0; row < sample.size(); ++row) {
    for (const Affine value : sorted[row] = sample.row(row)) {
      if (Keep{}(value)) kept[row].push_back(value);
      by_element.emplace_back();
      for (int rank = 0; rank < Yields{}(value); ++rank) {
        by_element.back().push_back(Make{}(value, rank));
        by_row[row].push_back(Make{}(value, rank));
      }
    }
    std::stable_sort(sorted[row].begin(), sorted[row].end(), ByLowBits{});
  }
  EXPECT_TRUE(same(anywarp::filter(sample.rows, Keep{}, work).to_host(), kept));
  EXPECT_TRUE(
      same(anywarp::expand<unsigned>(sample.rows, Yields{}, Make{}, work).to_host(), by_row));
  Affine* values = sample.device_values.data();
  EXPECT_TRUE(same(anywarp::expand<unsigned>(values + sample.offsets[0], sample.device_values.end(),
                                             Yields{}, Make{}, work)
                       .to_host(),
                   by_element));
  // With the short keys, it needs the batches that it otherwise only does past 2^32 elements.
  if (sample.values.size() > UINT16_MAX) {
    anywarp::detail::sort_rows<std::uint16_t>(sample.rows, ByLowBits{}, work);
  } else {
    anywarp::sort(sample.rows, ByLowBits{}, work);
  }
  EXPECT_TRUE(same(anywarp::collect(sample.rows, work).to_host(), sorted));
}

TEST(Ragged, FilterExpandSort) { for_samples(5000, check_reshaping); }
TEST(Ragged, LargeFilterExpandSort) { for_samples(140000, check_reshaping); }

TEST(Ragged, SortPutsNanLast) {
  const anywarp::ragged<float> rows({{9, 8, 7, 6, 5, 4, 3, NAN, 1}, {}});
  anywarp::sort(rows);
  std::vector<float> sorted = rows.to_host()[0];
  EXPECT_TRUE(std::isnan(sorted.back()));
  sorted.pop_back();
  EXPECT_TRUE(same(sorted, {1, 3, 4, 5, 6, 7, 8, 9}));
}

TEST(Ragged, ListsMeanWhatTheySay) {
  EXPECT_TRUE(same(buffer<int>({7}).to_host(), {7}));
  EXPECT_EQ(anywarp::ragged<float>({{}, {}}).size(), 2);
  const std::vector<std::vector<bool>> flags{{true, false}, {true}};
  EXPECT_EQ(anywarp::ragged<bool>(flags).to_host(), flags);
}

DEVICE_TEST(Ragged, Nested) {
  const ragged<ragged<int>>::host_type lists = {{{1, 2}, {}, {3}}, {}, {{4, 5, 6}}};
  const ragged<ragged<int>> nested(lists);
  EXPECT_EQ(nested.to_host(), lists);
  const buffer<int> out(nested.size());
  const auto digits = [] __device__(anywarp::row_view<int*> row) -> int {
    int number = 0;
    for (const int digit : row) number = 10 * number + digit;
    return number;
  };
  anywarp::reduce(anywarp::map(nested, digits), out.data(), 0);
  EXPECT_EQ(out.to_host(), (std::vector{15, 0, 456}));

  const buffer<int> inner(nested.values().size());
  anywarp::reduce(nested.values(), inner.data(), 0);
  EXPECT_EQ(anywarp::collect(nested.with_values(inner.data())).to_host(),
            (ragged<int>::host_type{{3, 0, 3}, {}, {15}}));
}

struct Wide {
  int64_t counts[9];
};

DEVICE_TEST(Ragged, WideType) {
  const buffer<int> offsets(std::vector{0, 0, 700, 701, 1000});
  const ragged_view rows(anywarp::index_sequence{}, 1000, offsets.data(), 4);
  const buffer<Wide> out(4);
  const auto one_hot = [] __device__(int64_t index) -> Wide {
    Wide wide{};
    for (int i = 0; i < 9; ++i) wide.counts[i] = index % 9 == i;
    return wide;
  };
  anywarp::reduce(anywarp::map(rows, one_hot), out.data(), Wide{},
                  [] __device__(Wide a, const Wide& b) -> Wide {
                    for (int i = 0; i < 9; ++i) a.counts[i] += b.counts[i];
                    return a;
                  });
  std::vector<int64_t> zeros;
  for (const Wide& wide : out.to_host()) zeros.push_back(wide.counts[0]);
  EXPECT_EQ(zeros, (std::vector<int64_t>{0, 78, 0, 34}));
}

TEST(Ragged, LargeFloatFoldsRepeat) {
  std::mt19937 random(1);
  std::vector<float> values(5000000);
  for (float& value : values) value = std::uniform_real_distribution<float>(0, 1)(random);
  const ragged<float> rows(ragged<float>::host_type{values});
  const buffer<float> out(rows.element_count() + 1);
  std::vector<float> first;
  for (int run = 0; run < 5; ++run) {
    anywarp::scan(rows, out.data());
    anywarp::reduce(rows, out.end() - 1, 0.0F);
    if (run == 0) first = out.to_host();
    EXPECT_TRUE(same(out.to_host(), first));
  }
  const double sum = std::accumulate(values.begin(), values.end(), 0.0);
  EXPECT_NEAR(first.back(), sum, sum * 1e-6);
  EXPECT_NEAR(first[values.size() - 1], sum, sum * 1e-6);
}

/// The sums of rows of indices, from `first` on.
void check_index_sums(int64_t first, int64_t count) {
  const std::vector<int64_t> offsets = {first, first + 5, first + count - 9, first + count};
  const buffer<int64_t> device_offsets(offsets);
  const ragged_view rows(anywarp::index_sequence{}, first + count, device_offsets.data(), 3);
  const buffer<unsigned> sums(3);
  anywarp::reduce(anywarp::map(rows, [] __device__(int64_t i) -> unsigned { return i; }),
                  sums.data(), 0U);
  std::vector<unsigned> wanted;
  for (int row = 0; row < 3; ++row) {
    const __int128 length = offsets[row + 1] - offsets[row];
    wanted.push_back(static_cast<unsigned>(length * (offsets[row] + offsets[row + 1] - 1) / 2));
  }
  EXPECT_EQ(sums.to_host(), wanted);
}

TEST(Ragged, OffsetsPast32Bits) { check_index_sums((int64_t{1} << 32) - 5000, 10000); }
TEST(Ragged, LargeRowPast31Bits) { check_index_sums(0, (int64_t{1} << 31) + 1000); }

DEVICE_TEST(Ragged, LargeArraysPast31Bits) {
  if (on_cpu()) GTEST_SKIP() << "takes minutes without a GPU";
  constexpr int64_t kCount = (int64_t{1} << 31) + 100001;
  const buffer<int64_t> counts({3, kCount - 10, 0, 7});
  const auto ones = anywarp::expand<unsigned char>(
      counts.begin(), counts.end(), [] __device__(int64_t count) -> int64_t { return count; },
      [] __device__(int64_t, int64_t) -> unsigned char { return 1; });
  anywarp::scan(ones, ones.values().data());
  const auto odd = anywarp::filter(ones, [] __device__(unsigned char x) -> bool { return x != 0; });
  const buffer<int64_t> sums(4);
  anywarp::reduce(odd, sums.data(), int64_t{0});
  const int64_t rest = (kCount - 10) % 256;
  const int64_t long_sum = (kCount - 10) / 256 * (255 * 128) + rest * (rest + 1) / 2;
  EXPECT_EQ(sums.to_host(), (std::vector<int64_t>{6, long_sum, 0, 28}));
  EXPECT_EQ(odd.element_count(), kCount - (kCount - 10) / 256);
  anywarp::sort(ones, cuda::std::greater<>{});
  anywarp::reduce(ones, sums.data(), int64_t{0});
  EXPECT_EQ(sums.to_host()[1], long_sum);
  EXPECT_EQ(anywarp::detail::download(ones.values().data() + kCount - 9, 3, nullptr),
            (std::vector<unsigned char>{0, 0, 7}));
}

TEST(Ragged, BadInputIsNamed) {
  const auto view = [](const Offsets& offsets) {
    return [=] {
      const buffer<int> on_device(offsets);
      ragged_view(static_cast<Affine*>(nullptr), 9, on_device.data(), on_device.size() - 1);
    };
  };
  EXPECT_TRUE(throws<invalid_input>("row 1 starts at 5 and ends at 4", view({0, 5, 4, 2})));
  EXPECT_TRUE(throws<invalid_input>("first offset, -1, is negative", view({-1, 5})));
  EXPECT_TRUE(throws<invalid_input>("10, is past the 9 values", view({0, 10})));
  EXPECT_TRUE(throws<anywarp::out_of_memory>("too little device memory",
                                             [] { buffer<Affine>(int64_t{1} << 50); }));
  EXPECT_TRUE(throws<invalid_input>("too many for indices of 8 bits", [] {
    ragged<int, signed char>(ragged<int>::host_type{std::vector<int>(200)});
  }));

  buffer<int> values(3);
  buffer<int64_t> offsets({0, 2, 1});
  EXPECT_TRUE(throws<invalid_input>("decrease",
                                    [&] { ragged<int>(std::move(values), std::move(offsets)); }));
  EXPECT_EQ(values.size(), 3);  // NOLINT(bugprone-use-after-move): a refusal takes nothing
}

DEVICE_TEST(Ragged, NegativeCountIsNamed) {
  const buffer<int> counts({1, -2, 3});
  const auto count = [] __device__(int x) -> int { return x; };
  const auto make = [] __device__(int x, int64_t) -> int { return x; };
  EXPECT_TRUE(throws<invalid_input>("element 1 is negative", [&] {
    anywarp::expand<int>(counts.begin(), counts.end(), count, make);
  }));
}

TEST(Ragged, WorkspaceIsReused) {
  std::mt19937 random(2);
  const Sample sample({0, 3, 9000}, random);
  const buffer<Affine> out(2);
  anywarp::workspace work;
  anywarp::reduce(sample.rows, out.data(), kInitial, Then{}, work);
  const int64_t bytes = work.bytes();
  anywarp::reduce(sample.rows, out.data(), kInitial, Then{}, work);
  EXPECT_GT(bytes, 0);
  EXPECT_EQ(work.bytes(), bytes);
  work.release();
  EXPECT_EQ(work.bytes(), 0);
}

// Small kernels shaped like real index code, which is what tuning looks for: threads find their
// place from sizes among the arguments, check it, and reach memory near it.
//
// Each is launched three times, with other arguments and grids. Results are defined because every
// index has known bounds, a load checks an index whose bounds are too wide, and a store goes to a
// place that the thread owns in an area of its own.
#pragma once

#include "scribe.h"

namespace anywarp::random {

class IndexWriter : Scribe {
 public:
  explicit IndexWriter(std::uint64_t seed);
  std::string module();

 private:
  static constexpr int kLaunches = 3;
  using ByLaunch = std::array<std::int64_t, kLaunches>;

  /// A signed 32-bit operand, and bounds on its value in all launches.
  struct Number {
    Text name;
    std::int64_t low = INT32_MIN, high = INT32_MAX;
  };

  /// Where a statement stands.
  struct Spot {
    Number x, y, width;
    Number own;  ///< no other thread comes here with the same, and it is not negative
    std::vector<Number> counters{};
  };
  using Statement = void (IndexWriter::*)(const Spot&);

  /// The last parameter is a struct of this many ints.
  static constexpr int kSizes = 8;

  // index_frame.cpp
  void choose_launches();
  ByLaunch by_launch(const std::function<std::int64_t()>& choose);
  Text argument(int bits, const ByLaunch& values, const Text& start = "");
  Number number_argument(const ByLaunch& values);
  Number place_on(int axis);
  void only_if(const Text& predicate, const std::function<void()>& write);
  void on_plane();
  void on_flat_index();
  Spot split(const Number& flat);
  void statements(const Spot& spot);
  void loop(const Spot& spot);
  void counting(int first, const Text& step, int by, const Text& comparison, const Text& last,
                const std::function<void(const Text&)>& body);
  void exchange_in_steps();
  void mix(const Text& result);
  void mix_wide(const Text& result);
  [[nodiscard]] int threads() const { return block_[0] * block_[1] * block_[2]; }

  // index_numbers.cpp
  static Number bounded(Text name, std::int64_t low, std::int64_t high);
  static Number constant(std::int64_t value) { return {fmt::to_string(value), value, value}; }
  std::int64_t odd_value();
  Number operand(const std::function<std::int64_t()>& choose);
  Number sum(const Number& left, const Number& right);
  Number product(const Number& left, const Number& right);
  Number extreme(bool is_least, const Number& left, const Number& right);
  Number divide(bool gives_remainder, const Number& dividend, const Number& divisor);
  Number in_bits(const Number& from);
  Number neighbour(const Spot& spot, const Number& place, const Number& size);
  Number index(const Spot& spot, int depth = 2);
  Text condition(const Spot& spot);
  Text extend(const Number& index, int scale);
  void observe(const Spot& spot);
  void walk_sizes(const Spot& spot);

  // index_memory.cpp
  int reserve(std::int64_t bytes);
  Text own_place(const Spot& spot, int bytes);
  Text load(const Text& address, int offset, int bytes, bool is_signed = false);
  void store(const Text& address, int offset, int bytes, const Text& value);
  void read_record(const Spot& spot);
  void read_far(const Spot& spot);
  void write_record(const Spot& spot);
  void walk_rows(const Spot& spot);
  Text pixel(const Text& address, int depth);
  void filter_pixels(const Spot& spot);
  void short_floats(const Spot& spot);

  std::array<int, 3> block_{};
  std::array<ByLaunch, 3> grid_{};
  ByLaunch width_{}, height_{}, pitch_{};
  std::vector<Statement> kinds_;
  bool is_signed_;  ///< how the kernel mostly compares, divides and extends
  int output_bytes_ = 0;

  std::vector<Text> parameters_;
  std::array<Text, kLaunches> arguments_;
  std::array<ByLaunch, kSizes> sizes_{};
  int sizes_used_ = 0;
};

}  // namespace anywarp::random

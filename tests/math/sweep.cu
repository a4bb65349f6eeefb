// Measures each function's largest error against long double, and holds it to CUDA's bound.
// Usage: sweep [--dense] [PREFIX]. --dense takes 512 times the arguments; PREFIX picks
// the functions whose names start with it.
#include <algorithm>
#include <future>
#include "sweep_cases.h"

namespace {

constexpr int kQuickCount = 1 << 12;
constexpr int kDenseCount = 1 << 21;

template <class T>
struct Worst {
  double error = 0;
  Arguments<T> at{};
  T got{};
};

template <class T>
Worst<T> measure(const Case<T>& function, int count, unsigned seed) {
  const std::vector<Arguments<T>> all = make_arguments<T>(function.focus, count, seed);
  const std::vector<T> results = function.evaluate(all);
  Worst<T> worst;
  for (std::size_t i = 0; i < all.size(); ++i) {
    const double error = function.error(all[i], results[i]);
    if (error != error) return {HUGE_VAL, all[i], results[i]};
    if (error > worst.error) worst = {error, all[i], results[i]};
  }
  return worst;
}

/// The references take far longer than the device, so a dense run spreads them over the cores.
template <class T>
Worst<T> measure_in_parts(const Case<T>& function, int count) {
  const int parts = std::max(1, count >> 17);
  std::vector<std::future<Worst<T>>> futures;
  for (int part = 0; part < parts; ++part) {
    futures.push_back(std::async(parts > 1 ? std::launch::async : std::launch::deferred, measure<T>,
                                 std::cref(function), count / parts, part));
  }
  Worst<T> worst;
  for (auto& future : futures) {
    const Worst<T> found = future.get();
    if (found.error > worst.error) worst = found;
  }
  return worst;
}

struct Tally {
  int measured = 0;
  int failed = 0;
};

template <class T>
void report(const char* type, const std::vector<Case<T>>& cases, int count,
            const std::string& prefix, Tally& tally) {
  for (const Case<T>& function : cases) {
    if (function.name.compare(0, prefix.size(), prefix) != 0) continue;
    const auto [error, at, got] = measure_in_parts(function, count);
    std::printf("%s\t%s\t%.3g\t%.3g", type, function.name.c_str(), function.bound, error);
    ++tally.measured;
    if (error > function.bound) {
      ++tally.failed;
      std::printf("\tFAIL x=%a y=%a z=%a w=%a n=%d gave %a", at.x, at.y, at.z, at.w, at.n, got);
    }
    std::puts("");
    std::fflush(stdout);
  }
}

}  // namespace

int main(int argc, char** argv) {
  const bool dense = argc > 1 && std::strcmp(argv[1], "--dense") == 0;
  const std::string prefix = argc > 1 + dense ? argv[1 + dense] : "";
  const int count = dense ? kDenseCount : kQuickCount;

  std::vector<Case<float>> floats;
  std::vector<Case<double>> doubles;
  add_standard_functions(floats);
  add_fast_intrinsics(floats);
  add_standard_functions(doubles);

  std::puts("type\tfunction\tbound\tlargest error");
  Tally tally;
  report("float", floats, count, prefix, tally);
  report("double", doubles, count, prefix, tally);
  std::printf("%d of %d within their bounds\n", tally.measured - tally.failed, tally.measured);
  return tally.measured == 0 || tally.failed != 0;
}

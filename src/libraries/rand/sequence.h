// The states of a generator from one seeding to the next.
//
// A call's body shares them with the generator, so they outlive it in a stream or a graph. States
// are made by the first body that needs them, which keeps a small call after a new seed cheap.
#pragma once

#include <curand.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>

#include "libraries/common/work.h"
#include "libraries/rand/request.h"

namespace anywarp::rand {

/// The device's workers, or for a host generator the calling thread alone.
class Crew {
 public:
  Crew(libraries::Work* work, std::size_t numbers) : work_(work), numbers_(numbers) {}

  /// `cost` is that of one number, where a word from XORWOW is 1.
  void share(std::size_t parts, const std::function<void(std::size_t first, std::size_t end)>& run,
             std::size_t cost = 1) const {
    constexpr std::size_t kWorthAThread = 1 << 15;
    if (work_ == nullptr || numbers_ * cost < 2 * kWorthAThread) return run(0, parts);
    work_->for_stretches(parts, parts / (numbers_ * cost / kWorthAThread), run);
  }

 private:
  libraries::Work* work_;
  std::size_t numbers_;
};

class Sequence {
 public:
  virtual ~Sequence() = default;

  /// How far the request moves the position, which counts as curandSetGeneratorOffset does.
  [[nodiscard]] virtual std::uint64_t steps(const Request& request) const { return request.count; }
  /// For a body. A graph gives the same position each time, and the states move on all the same.
  void fill(const Request& request, std::uint64_t position, libraries::Work* work) {
    // A program may use one generator in several streams.
    const std::scoped_lock lock(mutex_);
    write(request, position, Crew(work, request.count));
  }

 private:
  virtual void write(const Request& request, std::uint64_t position, const Crew& crew) = 0;

  std::mutex mutex_;
};

struct Settings {
  curandRngType_t type;
  curandOrdering_t ordering;
  std::uint64_t seed = 0;
  std::uint64_t offset = 0;
  unsigned dimensions = 1;
};

std::shared_ptr<Sequence> start_xorwow(const Settings& settings);
std::shared_ptr<Sequence> start_mrg32k3a(const Settings& settings);
std::shared_ptr<Sequence> start_philox(const Settings& settings);
std::shared_ptr<Sequence> start_mtgp32(const Settings& settings);
std::shared_ptr<Sequence> start_mt19937(const Settings& settings);
std::shared_ptr<Sequence> start_sobol(const Settings& settings, bool is_wide, bool is_scrambled);

}  // namespace anywarp::rand

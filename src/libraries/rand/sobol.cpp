// Sobol sequences. The output holds all points' first coordinates, then all second ones, and so on.
#include <curand_kernel.h>

#include <algorithm>
#include <memory>
#include <vector>

#include "libraries/rand/directions.h"
#include "libraries/rand/sequence.h"

namespace anywarp::rand {
namespace {

/// The position counts points.
template <class State, class Word>
class SobolSequence final : public Sequence {
 public:
  SobolSequence(std::size_t dimensions, bool is_scrambled)
      : dimensions_(dimensions), is_scrambled_(is_scrambled) {}

  [[nodiscard]] std::uint64_t steps(const Request& request) const override {
    return request.count / dimensions_;
  }

 private:
  void write(const Request& request, std::uint64_t position, const Crew& crew) override {
    if (states_.empty()) make_states();
    const std::size_t points = steps(request);
    crew.share(request.count, [&](std::size_t index, std::size_t end) {
      while (index < end) {
        const std::size_t count = std::min(end - index, points - index % points);
        State state = states_[index / points];
        __anywarp_rand::go_to_point<Word>(&state, position + index % points);
        write_coordinates(request, state, index, index + count);
        index += count;
      }
    });
  }

  static void write_coordinates(const Request& request, State& state, std::size_t index,
                                std::size_t end) {
    for (; index < end; index += kMostConverted) {
      const std::size_t count = std::min(end - index, kMostConverted);
      Word words[kMostConverted];
      for (std::size_t i = 0; i < count; ++i) words[i] = curand(&state);
      if constexpr (sizeof(Word) == 8) {
        convert(request, words, request.address_of(index), count);
      } else {
        convert(request, Source::kSobol, words, request.address_of(index), count);
      }
    }
  }

  void make_states() {
    states_.resize(dimensions_);
    for (std::size_t i = 0; i < dimensions_; ++i) {
      write_directions(i, is_scrambled_, states_[i].direction_vectors);
      states_[i].c = is_scrambled_ ? scramble_constant<Word>(i) : 0;
    }
  }

  std::size_t dimensions_;
  bool is_scrambled_;
  std::vector<State> states_;
};

}  // namespace

std::shared_ptr<Sequence> start_sobol(const Settings& settings, bool is_wide, bool is_scrambled) {
  using Narrow = SobolSequence<curandStateSobol32_t, unsigned>;
  using Wide = SobolSequence<curandStateSobol64_t, unsigned long long>;
  if (is_wide) return std::make_shared<Wide>(settings.dimensions, is_scrambled);
  return std::make_shared<Narrow>(settings.dimensions, is_scrambled);
}

}  // namespace anywarp::rand

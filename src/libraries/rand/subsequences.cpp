// XORWOW, MRG32k3a and Philox, whose states are the subsequences of the device API.
#include <curand_kernel.h>

#include <algorithm>
#include <cstring>
#include <memory>
#include <numeric>
#include <type_traits>
#include <vector>

#include "libraries/rand/sequence.h"
#include "libraries/rand/turns.h"
#include "libraries/rand/vectorised.h"

namespace anywarp::rand {
namespace {

namespace device = __anywarp_rand;

constexpr std::size_t kLanes = 128;

/// A group of states, laid out so that a loop over them is vector code.
template <int kStateWords, int kFewest, int kMost>
struct alignas(64) Lanes {
  // What a turn may take.
  static constexpr int kFewestWords = kFewest;
  static constexpr int kMostWords = kMost;

  unsigned words[kStateWords][kLanes];
};

struct XorwowLanes : Lanes<6, 1, 4> {
  [[gnu::always_inline]] unsigned next(std::size_t lane) {
    const unsigned word = device::xorshift(words[0][lane], words[4][lane]);
    for (int i = 0; i < 4; ++i) words[i][lane] = words[i + 1][lane];
    words[4][lane] = word;
    return word + (words[5][lane] += device::kXorwowIncrement);
  }

  void seed(const Settings& settings, std::size_t first_state, std::uint64_t steps) {
    // The distance between the seeds of neighbours, as NVIDIA's outputs show it.
    constexpr std::uint64_t kSeedSpacing = 3133713;
    curandStateXORWOW_t state;
    for (std::size_t lane = 0; lane < kLanes; ++lane) {
      if (settings.ordering == CURAND_ORDERING_PSEUDO_SEEDED) {
        curand_init(settings.seed + (first_state + lane) * kSeedSpacing, 0, steps, &state);
      } else if (lane == 0) {
        curand_init(settings.seed, first_state, steps, &state);
      } else {
        skipahead_sequence(1, &state);
      }
      for (int i = 0; i < 5; ++i) words[i][lane] = state.v[i];
      words[5][lane] = state.d;
    }
  }
};

struct MrgLanes : Lanes<6, 1, 2> {
  template <class Part>
  [[gnu::always_inline]] static unsigned step(unsigned (*terms)[kLanes], std::size_t lane) {
    const unsigned term = Part::next(terms[0][lane], terms[1][lane], terms[2][lane]);
    terms[0][lane] = terms[1][lane];
    terms[1][lane] = terms[2][lane];
    return terms[2][lane] = term;
  }
  [[gnu::always_inline]] unsigned next(std::size_t lane) {
    return device::combine_mrg(step<device::MrgFirst>(words, lane),
                               step<device::MrgSecond>(words + 3, lane));
  }

  void seed(const Settings& settings, std::size_t first_state, std::uint64_t steps) {
    curandStateMRG32k3a_t state;
    curand_init(settings.seed, first_state, steps, &state);
    for (std::size_t lane = 0; lane < kLanes; ++lane) {
      for (int i = 0; i < 3; ++i) {
        words[i][lane] = state.s1[i];
        words[3 + i][lane] = state.s2[i];
      }
      skipahead_subsequence(1, &state);
    }
  }
};

/// Three words of the counter, and the key.
struct PhiloxLanes : Lanes<5, 4, 8> {
  [[gnu::always_inline]] void next(std::size_t lane, unsigned* block) {
    for (int i = 0; i < 4; ++i) block[i] = i < 3 ? words[i][lane] : 0;
    device::hash_philox(block[0], block[1], block[2], block[3], words[3][lane], words[4][lane]);
    next(lane);
  }
  /// Skips a block.
  [[gnu::always_inline]] void next(std::size_t lane) { words[1][lane] += ++words[0][lane] == 0; }

  void seed(const Settings& settings, std::size_t first_state, std::uint64_t steps) {
    std::ranges::fill(words[0], static_cast<unsigned>(steps));
    std::ranges::fill(words[1], static_cast<unsigned>(steps >> 32));
    std::iota(words[2], words[2] + kLanes, first_state);
    std::ranges::fill(words[3], static_cast<unsigned>(settings.seed));
    std::ranges::fill(words[4], static_cast<unsigned>(settings.seed >> 32));
  }
};

template <int kWords, class Group>
[[gnu::always_inline]] inline void draw_each(Group& __restrict group, std::size_t first,
                                             std::size_t count, unsigned* __restrict out) {
  for (std::size_t i = 0; i < count; ++i) {
    if constexpr (std::is_same_v<Group, PhiloxLanes>) {
#pragma unroll
      for (int k = 0; k < kWords; k += 4) group.next(first + i, out + kWords * i + k);
    } else {
#pragma unroll
      for (int k = 0; k < kWords; ++k) out[kWords * i + k] = group.next(first + i);
    }
  }
}

/// Writes the words of one turn after those of the turn before. A turn takes the group's fewest
/// words, or twice or four times as many.
template <class Group, int kWords = Group::kFewestWords>
void draw_words(Group& group, const Stint& stint, std::size_t words, unsigned* out) {
  if constexpr (kWords < Group::kMostWords) {
    if (words > kWords) return draw_words<Group, 2 * kWords>(group, stint, words, out);
  }
  vectorised<draw_each<kWords, Group>>(group, stint.first, stint.count, out);
}

/// The groups of a sequence that starts at `first_turn`.
template <class Group>
class Groups {
 public:
  Groups(const Settings& settings, std::size_t states, std::uint64_t first_turn)
      : rota{states / kLanes, kLanes},
        settings_(settings),
        first_turn_(first_turn),
        groups_(rota.groups) {}

  Group& operator[](std::size_t index) {
    if (groups_[index] != nullptr) return *groups_[index];
    Group& group = *(groups_[index] = std::make_unique<Group>());
    group.seed(settings_, index * kLanes, first_turn_ / rota.round());
    for (std::size_t lane = 0; lane < kLanes; ++lane) {
      if (index * kLanes + lane < first_turn_ % rota.round()) group.next(lane);
    }
    return group;
  }

  const Rota rota;

 private:
  Settings settings_;
  std::uint64_t first_turn_;
  std::vector<std::unique_ptr<Group>> groups_;
};

/// A turn gives one number, or a pair of normal ones. The position counts turns.
template <class Group, Source kSource>
class SteppedSequence final : public Sequence {
 public:
  SteppedSequence(const Settings& settings, std::size_t states)
      : groups_(settings, states, settings.offset) {}

  [[nodiscard]] std::uint64_t steps(const Request& request) const override {
    return request.is_normal() ? request.count / 2 : request.count;
  }

 private:
  void write(const Request& request, std::uint64_t position, const Crew& crew) override {
    const std::size_t numbers = request.is_normal() ? 2 : 1;
    const std::size_t uniforms = request.distribution == Distribution::kRoundedNormal ? 2 : numbers;
    const std::size_t words =
        kSource == Source::kXorwow && request.is_wide() ? 2 * uniforms : uniforms;
    groups_.rota.take_turns(position, steps(request), crew, words, [&](const Stint& stint) {
      unsigned drawn[Group::kMostWords * kLanes];
      draw_words(groups_[stint.group], stint, words, drawn);
      convert(request, kSource, drawn, request.address_of(numbers * stint.turns_before),
              numbers * stint.count);
    });
  }

  Groups<Group> groups_;
};

/// A turn gives four numbers. The position counts numbers, so two calls may share a turn.
class PhiloxSequence final : public Sequence {
 public:
  explicit PhiloxSequence(const Settings& settings)
      : groups_(settings, 65536, settings.offset / 4) {}

 private:
  void write(const Request& request, std::uint64_t position, const Crew& crew) override {
    if (position != end_) abandon_turn();
    end_ = position + request.count;
    const std::size_t head = std::min<std::size_t>(-position % 4, request.count);
    const std::size_t whole_turns = (request.count - head) / 4;
    const std::size_t tail = (request.count - head) % 4;
    write_part_of_turn(request, position, 0, head);
    groups_.rota.take_turns((position + head) / 4, whole_turns, crew, 2, [&](const Stint& stint) {
      draw(request, groups_[stint.group], stint, request.address_of(head + 4 * stint.turns_before));
    });
    write_part_of_turn(request, position, request.count - tail, tail);
  }

  /// A graph starts at the same position in each launch, so it never asks for the rest of its last
  /// turn. That state must move on all the same, or it would give the same numbers again.
  void abandon_turn() {
    if (end_ % 4 == 0) return;
    const std::size_t state = end_ / 4 % groups_.rota.round();
    // A turn of doubles takes two blocks.
    for (int block = 0; block < 2; ++block) groups_[state / kLanes].next(state % kLanes);
  }

  /// The state moves on only with the turn's last number.
  void write_part_of_turn(const Request& request, std::uint64_t position, std::size_t index,
                          std::size_t count) {
    if (count == 0) return;
    const std::size_t state = (position + index) / 4 % groups_.rota.round();
    const std::size_t skipped = (position + index) % 4;
    PhiloxLanes& group = groups_[state / kLanes];
    PhiloxLanes copy = group;
    alignas(double) char numbers[4 * sizeof(double)];
    draw(request, skipped + count == 4 ? group : copy, {.first = state % kLanes, .count = 1},
         numbers);
    std::memcpy(request.address_of(index), numbers + skipped * request.element_bytes,
                count * request.element_bytes);
  }

  static void draw(const Request& request, PhiloxLanes& group, const Stint& stint, void* output) {
    unsigned drawn[PhiloxLanes::kMostWords * kLanes];
    draw_words(group, stint, request.is_wide() ? 8 : 4, drawn);
    convert(request, Source::kPhilox, drawn, output, 4 * stint.count);
  }

  Groups<PhiloxLanes> groups_;
  std::uint64_t end_ = 0;  ///< the position after the last call
};

}  // namespace

std::shared_ptr<Sequence> start_xorwow(const Settings& settings) {
  return std::make_shared<SteppedSequence<XorwowLanes, Source::kXorwow>>(settings, 4096);
}

std::shared_ptr<Sequence> start_mrg32k3a(const Settings& settings) {
  const std::size_t states = settings.ordering == CURAND_ORDERING_PSEUDO_LEGACY ? 4096 : 81920;
  return std::make_shared<SteppedSequence<MrgLanes, Source::kResidues>>(settings, states);
}

std::shared_ptr<Sequence> start_philox(const Settings& settings) {
  return std::make_shared<PhiloxSequence>(settings);
}

}  // namespace anywarp::rand

// MTGP32 and MT19937. Their states are large, and give a batch of words at a time.
#include <curand_mtgp32dc_p_11213.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <random>
#include <vector>

#include "libraries/rand/sequence.h"
#include "libraries/rand/turns.h"
#include "libraries/rand/vectorised.h"

namespace anywarp::rand {
namespace {

constexpr std::size_t kBatch = 256;
using Batch = std::array<unsigned, kBatch>;

/// MTGP32's tables are linear in their index, and a vector does this faster than it looks them up.
[[gnu::always_inline]] inline unsigned linear_entry(const unsigned (&table)[16], unsigned index) {
  unsigned entry = 0;
#pragma unroll
  for (unsigned bit = 0; bit < 4; ++bit) entry ^= table[1 << bit] & (0 - (index >> bit & 1));
  return entry;
}

[[gnu::always_inline]] inline void step_mtgp(const mtgp32_params_fast_t& __restrict set,
                                             const unsigned* __restrict old,
                                             unsigned* __restrict added, unsigned* __restrict out) {
  const unsigned* const middle = old + set.pos;
  for (std::ptrdiff_t i = 0; i < std::ptrdiff_t{kBatch}; ++i) {
    const unsigned mixed =
        __anywarp_rand::mix_mtgp(old[i] & set.mask, old[i + 1], middle[i], set.sh1, set.sh2);
    added[i] = mixed ^ linear_entry(set.tbl, mixed);
    out[i] = added[i] ^ linear_entry(set.tmp_tbl, __anywarp_rand::tempering_entry(middle[i - 1]));
  }
}

class Mtgp {
 public:
  Mtgp(std::uint64_t seed, std::size_t index) : set_(mtgp32dc_params_fast_11213[index]) {
    __anywarp_rand::seed_mtgp(words_, set_, seed, index);
  }

  void next(Batch& batch) {
    vectorised<step_mtgp>(set_, words_, words_ + MTGPDC_N, batch.data());
    std::copy_n(words_ + kBatch, MTGPDC_N, words_);
  }

 private:
  const mtgp32_params_fast_t& set_;
  unsigned words_[MTGPDC_N + kBatch];
};

/// Seeded apart by its index. With a period of 2^19937 - 1, two such never overlap in practice.
class Mt19937 {
 public:
  Mt19937(std::uint64_t seed, std::size_t index) {
    std::seed_seq words{seed & 0xffffffffU, seed >> 32, std::uint64_t{index}};
    engine_.seed(words);
  }

  void next(Batch& batch) {
    for (unsigned& word : batch) word = engine_();
  }

 private:
  std::mt19937 engine_;
};

/// A turn is one word of a twister's batch. These cannot go back, so they keep their own position.
template <class Twister>
class TwisterSequence final : public Sequence {
 public:
  TwisterSequence(std::uint64_t seed, std::size_t twisters)
      : rota_{twisters, kBatch}, seed_(seed), twisters_(twisters) {}

 private:
  struct Running {
    Running(std::uint64_t seed, std::size_t index) : twister(seed, index) {}
    Twister twister;
    Batch batch{};
  };

  void write(const Request& request, std::uint64_t, const Crew& crew) override {
    rota_.take_turns(position_, request.count, crew, 2, [&](const Stint& stint) {
      std::unique_ptr<Running>& own = twisters_[stint.group];
      if (own == nullptr) own = std::make_unique<Running>(seed_, stint.group);
      if (stint.first == 0) own->twister.next(own->batch);
      convert(request, Source::kTwister, &own->batch[stint.first],
              request.address_of(stint.turns_before), stint.count);
    });
    position_ += request.count;
  }

  Rota rota_;
  std::uint64_t seed_;
  std::uint64_t position_ = 0;
  std::vector<std::unique_ptr<Running>> twisters_;
};

}  // namespace

std::shared_ptr<Sequence> start_mtgp32(const Settings& settings) {
  const std::size_t states = settings.ordering == CURAND_ORDERING_PSEUDO_LEGACY ? 64 : 192;
  return std::make_shared<TwisterSequence<Mtgp>>(settings.seed, states);
}

std::shared_ptr<Sequence> start_mt19937(const Settings& settings) {
  return std::make_shared<TwisterSequence<Mt19937>>(settings.seed, 64);
}

}  // namespace anywarp::rand

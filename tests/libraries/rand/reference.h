// The generators as their papers define them. They jump by powers of matrices, which anywarp's do
// not.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <vector>

namespace reference {

using Word = std::uint32_t;
using Long = std::uint64_t;

enum Kind { kXorwow, kMrg, kPhilox };

using XorwowState = std::array<Word, 5>;
using BitMatrix = std::array<XorwowState, 160>;

inline XorwowState xorshift(const XorwowState& v) {
  const Word t = v[0] ^ v[0] >> 2;
  return {v[1], v[2], v[3], v[4], v[4] ^ v[4] << 4 ^ t ^ t << 1};
}

inline XorwowState times(const BitMatrix& columns, const XorwowState& v) {
  XorwowState sum{};
  for (int i = 0; i < 160; ++i) {
    for (int j = 0; j < 5; ++j) sum[j] ^= columns[i][j] * (v[i / 32] >> i % 32 & 1);
  }
  return sum;
}

/// The matrix of 2^log2 steps.
inline const BitMatrix& xorwow_power(unsigned log2) {
  static std::vector<BitMatrix> powers;
  while (powers.size() <= log2) {
    BitMatrix next{};
    for (int i = 0; i < 160; ++i) {
      next[i][i / 32] = 1U << i % 32;
      next[i] = powers.empty() ? xorshift(next[i]) : times(powers.back(), powers.back()[i]);
    }
    powers.push_back(next);
  }
  return powers[log2];
}

using Triple = std::array<Long, 3>;
using Matrix = std::array<Triple, 3>;
constexpr Long kPrimes[2] = {4294967087, 4294944443};

inline Triple times(const Matrix& columns, const Triple& v, Long prime) {
  Triple sum{};
  for (int i = 0; i < 3; ++i) {
    for (int j = 0; j < 3; ++j) sum[j] = (sum[j] + columns[i][j] * v[i]) % prime;
  }
  return sum;
}

inline const Matrix& mrg_power(int part, unsigned log2) {
  static std::vector<Matrix> powers[2] = {
      {{{{0, 0, kPrimes[0] - 810728}, {1, 0, 1403580}, {0, 1, 0}}}},
      {{{{0, 0, kPrimes[1] - 1370589}, {1, 0, 0}, {0, 1, 527612}}}}};
  while (powers[part].size() <= log2) {
    Matrix next = powers[part].back();
    for (Triple& column : next) column = times(powers[part].back(), column, kPrimes[part]);
    powers[part].push_back(next);
  }
  return powers[part][log2];
}

/// Follows the device API.
class Generator {
 public:
  Generator(Kind kind, Long seed, Long subsequence, Long offset) : kind_(kind), seed_(seed) {
    const Word low = (Word(seed) ^ 0xaad26b49) * 1099087573U;
    const Word high = (Word(seed >> 32) ^ 0xf7dcefdd) * 2591861531U;
    weyl_ = 6615241 + low + high;
    bits_ = {123456789 + low, 362436069 ^ low, 521288629 + high, 88675123 ^ high, 5783321 + low};
    const Long halves[2] = {Word(seed) ^ 0x55555555U, seed >> 32 ^ 0xaaaaaaaaU};
    for (int i = 0; i < 6; ++i) {
      terms_[i / 3][i % 3] = 12345 * (seed == 0 ? 1 : halves[i % 2]) % kPrimes[i / 3];
    }
    skip_subsequences(subsequence);
    skip(offset);
  }

  /// By count * 2^log2 steps.
  void skip(Long count, unsigned log2 = 0) {
    if (log2 == 0) weyl_ += 362437 * Word(count);
    if (kind_ == kPhilox) {
      if (log2 == 0) position_ += count;
      if (log2 != 0) subsequence_ += count;
      return;
    }
    for (; count != 0; count >>= 1, ++log2) {
      if (count % 2 == 0) continue;
      if (kind_ == kXorwow) bits_ = times(xorwow_power(log2), bits_);
      for (int i = 0; kind_ == kMrg && i < 2; ++i) {
        terms_[i] = times(mrg_power(i, log2), terms_[i], kPrimes[i]);
      }
    }
  }
  void skip_subsequences(Long count) { skip(count, kind_ == kMrg ? 76 : 67); }

  Word word() {
    if (kind_ == kMrg) return std::fmin(residue() * 1.000000048662, 4294967295.0);
    if (kind_ == kPhilox) return philox(position_++);
    bits_ = xorshift(bits_);
    return bits_[4] + (weyl_ += 362437);
  }
  float uniform() { return kind_ == kMrg ? fine_uniform() : float(word()) * 0x1p-32F + 0x1p-33F; }
  double fine_uniform() {
    if (kind_ == kMrg) return residue() * (1.0 / kPrimes[0]);
    const Long first = word();
    return (first ^ Long{word()} << 21) * 0x1p-53 + 0x1p-54;
  }
  std::array<double, 2> normals(bool are_fine) {
    const double radius = std::sqrt(-2 * std::log(are_fine ? fine_uniform() : uniform()));
    const double angle = 2 * M_PI * (are_fine ? fine_uniform() : uniform());
    return {radius * std::sin(angle), radius * std::cos(angle)};
  }

 private:
  Long residue() {
    skip(1);
    return (terms_[0][2] + kPrimes[0] - terms_[1][2] - 1) % kPrimes[0] + 1;
  }

  [[nodiscard]] Word philox(unsigned __int128 position) const {
    std::array<Word, 4> c{Word(position >> 2), Word(position >> 34), Word(subsequence_),
                          Word(subsequence_ >> 32)};
    Word key[2] = {Word(seed_), Word(seed_ >> 32)};
    for (int round = 0; round < 10; ++round, key[0] += 0x9e3779b9, key[1] += 0xbb67ae85) {
      const Long a = Long{0xd2511f53} * c[0];
      const Long b = Long{0xcd9e8d57} * c[2];
      c = {Word(b >> 32) ^ c[1] ^ key[0], Word(b), Word(a >> 32) ^ c[3] ^ key[1], Word(a)};
    }
    return c[position % 4];
  }

  Kind kind_;
  Long seed_;
  Word weyl_;
  XorwowState bits_;
  Triple terms_[2];
  Long subsequence_ = 0;
  unsigned __int128 position_ = 0;
};

/// The first words of MTGP32 generator `index`.
template <class Parameters>
std::vector<Word> mtgp_words(const Parameters& set, Long seed, Word index, std::size_t count) {
  const Word hidden = set.tbl[4] ^ set.tbl[8] << 16;
  const Word folded = hidden + (hidden >> 16);
  std::vector<Word> x(351, (folded + (folded >> 8)) % 256 * 0x01010101);
  x[0] = Word(seed ^ seed >> 32) + index + 1;
  x[1] = hidden;
  for (Word i = 1; i < 351; ++i) x[i] ^= 1812433253 * (x[i - 1] ^ x[i - 1] >> 30) + i;
  std::vector<Word> words;
  for (std::size_t i = 0; i < count; ++i) {
    const Word t = (x[i] & set.mask) ^ x[i + 1];
    const Word u = t ^ t << set.sh1 ^ x[i + set.pos] >> set.sh2;
    x.push_back(u ^ set.tbl[u % 16]);
    const Word v = x[i + set.pos - 1];
    words.push_back(x.back() ^ set.tmp_tbl[(v ^ v >> 8 ^ v >> 16 ^ v >> 24) % 16]);
  }
  return words;
}

template <class Bits>
Bits sobol_point(const Bits* vectors, Bits constant, Long index) {
  for (unsigned bit = 0; bit < 8 * sizeof(Bits); ++bit) {
    if ((index ^ index >> 1) >> bit & 1) constant ^= vectors[bit];
  }
  return constant;
}

/// The normal quantile at the middle of a word's share of (0, 1). Only 53 bits count.
template <class Bits>
double quantile(Bits word) {
  constexpr int kBits = sizeof(Bits) == 4 ? 32 : 53;
  const Bits lower = word < Bits(~word) ? word : ~word;
  const double probability = std::ldexp((lower >> (8 * sizeof(Bits) - kBits)) + 0.5, -kBits);
  double z = -std::sqrt(-2 * std::log(2 * probability));
  for (int i = 0; i < 6; ++i) {
    const double below = std::erfc(-z / M_SQRT2) / 2;
    z -= std::log(below / probability) * below * std::exp(z * z / 2) * std::sqrt(2 * M_PI);
  }
  return lower == word ? z : -z;
}

}  // namespace reference

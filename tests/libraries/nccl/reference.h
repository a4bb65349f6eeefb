// Random calls of NCCL, and what they should give by plain loops. Every rank draws the same calls
// and can draw any rank's input, so ranks need nothing from each other to check their results.
#pragma once

#include <nccl.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <random>
#include <vector>

using Bytes = std::vector<unsigned char>;

// clang-format off
enum Kind {
  kAllReduce, kReduceScatter, kReduce, kBroadcast, kBcast, kAllGather, kAlltoAll, kGather, kScatter,
  kShift,  ///< each rank sends to the one `root` places on, which may be itself
  kKinds
};
// clang-format on
constexpr int kHostScalar = ncclNumOps, kDeviceScalar = ncclNumOps + 1;

struct Type {
  size_t bytes;
  bool is_signed;
  int fraction_bits;  ///< 0 for an integer
  double (*load)(const void*);
  void (*store)(void*, double);
};

template <class T, class Through = float>
Type float_type(int fraction_bits) {
  return {sizeof(T), true, fraction_bits,
          [](const void* place) {
            T value;
            std::memcpy(static_cast<void*>(&value), place, sizeof(T));
            return double{static_cast<Through>(value)};
          },
          [](void* place, double number) {
            const T value(static_cast<Through>(number));
            std::memcpy(place, &value, sizeof(T));
          }};
}

// clang-format off
inline const Type kTypes[ncclNumTypes] = {
    {1, true}, {1, false}, {4, true}, {4, false}, {8, true}, {8, false},
    float_type<__half>(10), float_type<float>(23), float_type<double, double>(52),
    float_type<__nv_bfloat16>(7), float_type<__nv_fp8_e4m3>(3), float_type<__nv_fp8_e5m2>(2)};
// clang-format on

struct Call {
  Kind kind;
  ncclDataType_t type;
  int op;
  int root;
  int ranks;
  size_t count;
  size_t offset;  ///< in elements, from the start of each allocation
  bool is_in_place;
  unsigned seed;

  size_t block() const { return count * kTypes[type].bytes; }
  bool reduces() const { return kind <= kReduce; }

  size_t input_bytes(int rank) const {
    if (kind == kScatter) return rank == root ? block() * ranks : 0;
    if (kind == kBroadcast || kind == kBcast) return rank == root ? block() : 0;
    return block() * (kind == kReduceScatter || kind == kAlltoAll ? ranks : 1);
  }

  /// Floats lie between -2 and 2, and integers have any bits.
  Bytes elements(size_t bytes, unsigned salt) const {
    const Type& info = kTypes[type];
    std::mt19937_64 random(seed * uint64_t{1000} + salt);
    Bytes values(bytes);
    for (size_t at = 0; at < bytes; at += info.bytes) {
      const uint64_t bits = random();
      std::memcpy(&values[at], &bits, info.bytes);
      if (info.store != nullptr) info.store(&values[at], static_cast<int64_t>(bits) * 0x1p-62);
    }
    return values;
  }
  Bytes input(int rank) const { return elements(input_bytes(rank), 2 * rank); }
  Bytes scalar(int rank) const { return elements(kTypes[type].bytes, 2 * rank + 1); }
};

inline uint64_t integer_at(const Type& type, const unsigned char* place) {
  uint64_t bits = 0;
  std::memcpy(&bits, place, type.bytes);
  const int spare = 64 - 8 * type.bytes;
  return type.is_signed ? static_cast<int64_t>(bits << spare) >> spare : bits;
}

inline void apply(const Type& type, int op, unsigned char* total, const unsigned char* part) {
  if (type.load != nullptr) {
    const double a = type.load(total), b = type.load(part);
    return type.store(total, op == ncclProd  ? a * b
                             : op == ncclMax ? std::max(a, b)
                             : op == ncclMin ? std::min(a, b)
                                             : a + b);
  }
  const uint64_t a = integer_at(type, total), b = integer_at(type, part);
  const bool is_less = type.is_signed ? static_cast<int64_t>(a) < static_cast<int64_t>(b) : a < b;
  uint64_t result = op == ncclProd ? a * b : a + b;
  if (op == ncclMax || op == ncclMin) result = is_less == (op == ncclMin) ? a : b;
  std::memcpy(total, &result, type.bytes);
}

/// In the order of the ranks, with each step rounded to the type.
inline Bytes reduced(const Call& call, size_t start) {
  const Type& type = kTypes[call.type];
  const bool is_float_average = call.op == ncclAvg && type.store != nullptr;
  Bytes total(call.block());
  for (int rank = 0; rank < call.ranks; ++rank) {
    Bytes input = call.input(rank), factor = call.scalar(rank);
    if (is_float_average) type.store(factor.data(), 1.0 / call.ranks);
    for (size_t at = 0; at < total.size(); at += type.bytes) {
      unsigned char* const part = &input[start + at];
      if (is_float_average || call.op >= kHostScalar) apply(type, ncclProd, part, factor.data());
      if (rank == 0) std::memcpy(&total[at], part, type.bytes);
      if (rank != 0) apply(type, call.op, &total[at], part);
    }
  }
  if (call.op != ncclAvg || is_float_average) return total;
  for (size_t at = 0; at < total.size(); at += type.bytes) {
    const uint64_t sum = integer_at(type, &total[at]);
    const uint64_t mean =
        type.is_signed ? static_cast<int64_t>(sum) / call.ranks : sum / call.ranks;
    std::memcpy(&total[at], &mean, type.bytes);
  }
  return total;
}

/// Empty for a rank that gets nothing.
inline Bytes expected_output(const Call& call, int rank) {
  if ((call.kind == kReduce || call.kind == kGather) && rank != call.root) return {};
  if (call.reduces()) return reduced(call, call.kind == kReduceScatter ? rank * call.block() : 0);
  Bytes output;
  const auto append = [&](int from, size_t block) {
    const Bytes input = call.input(from);
    const auto start = input.begin() + block * call.block();
    output.insert(output.end(), start, start + call.block());
  };
  if (call.kind == kShift) {
    append((rank + call.ranks - call.root) % call.ranks, 0);
  } else if (call.kind == kBroadcast || call.kind == kBcast || call.kind == kScatter) {
    append(call.root, call.kind == kScatter ? rank : 0);
  } else {
    for (int from = 0; from < call.ranks; ++from) append(from, call.kind == kAlltoAll ? rank : 0);
  }
  return output;
}

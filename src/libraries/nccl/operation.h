// One call of a collective, a send or a receive, as its rank has made it.
#pragma once

#include <nccl.h>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

namespace anywarp::nccl {

enum class Kind : std::uint16_t {
  kAllReduce,
  kReduceScatter,
  kReduce,
  kAllGather,
  kAlltoAll,
  kBroadcast,
  kGather,
  kScatter,
  kSend,
  kRecv,
};

/// What the ranks must agree on. They send it to each other ahead of the data.
struct Signature {
  /// The `reduction` of all that ncclRedOpCreatePreMulSum makes.
  static constexpr std::uint8_t kScaledSum = ncclNumOps;

  Kind kind{};
  std::uint8_t type = 0;
  std::uint8_t reduction = ncclSum;
  std::int32_t root = 0;  ///< or the peer
  std::uint64_t count = 0;

  [[nodiscard]] bool reduces() const { return kind <= Kind::kReduce; }
  [[nodiscard]] bool is_collective() const { return kind < Kind::kSend; }
  [[nodiscard]] ncclDataType_t data_type() const { return static_cast<ncclDataType_t>(type); }
  [[nodiscard]] std::size_t bytes() const;
  /// As in "ncclReduce of 4 ncclFloat32 with ncclSum to root 1".
  [[nodiscard]] std::string describe() const;
};

/// Nothing if the two ranks' calls go together.
std::optional<std::string> disagreement(int rank, const Signature& call, int other_rank,
                                        const Signature& other_call);

/// What a rank multiplies its own elements by before they are summed.
struct Factor {
  ncclDataType_t type{};
  const void* on_device = nullptr;
  std::uint64_t value = 0;  ///< an element, in its first bytes
};

/// A send to the rank itself also has the output of the receive that goes with it.
struct Operation {
  Signature signature;
  const std::byte* input = nullptr;
  std::byte* output = nullptr;
  std::optional<Factor> factor;
  const char* function = nullptr;
};

}  // namespace anywarp::nccl

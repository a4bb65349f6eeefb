// One rank's part in one run of an operation.
#pragma once

#include <optional>
#include <vector>

#include "libraries/common/work.h"
#include "libraries/nccl/board.h"
#include "libraries/nccl/operation.h"

namespace anywarp::nccl {

class Transfer {
 public:
  Transfer(const Operation& operation, const Board& board, int rank, libraries::Work& work);
  Transfer(const Transfer&) = delete;
  Transfer& operator=(const Transfer&) = delete;

  /// Does some of what needs no waiting, and says whether there was any. It adds to `awaited` the
  /// ranks that it would have had to wait for. Throws Problem if the ranks' calls disagree.
  bool advance(libraries::Work& work, Ranks& awaited);
  [[nodiscard]] bool is_done() const { return stage_ == Stage::kDone; }

 private:
  enum class Stage : std::uint8_t { kSignatures, kData, kTotals, kDone };

  /// Bytes that are still to pass between a place of this rank's and a peer.
  template <class Byte>
  struct Flow {
    int peer;
    Channel channel;
    std::span<Byte> rest;
  };
  /// This rank's own part of a reduction, and where the total goes.
  struct Reduction {
    const std::byte* own = nullptr;
    std::span<std::byte> rest;
  };

  // What each stage moves
  void plan_signatures();
  void plan_data(libraries::Work& work);
  void plan_totals();
  void check_signatures() const;
  void give(int peer, const std::byte* start, std::size_t bytes);
  void take(int peer, std::byte* start, std::size_t bytes);
  [[nodiscard]] std::size_t input_bytes() const;
  /// Where a rank's share of an all-reduce starts, in bytes.
  [[nodiscard]] std::size_t share_start(int rank) const;

  // Moving it
  bool push(Flow<const std::byte>& flow, Ranks& awaited) const;
  bool pull(Flow<std::byte>& flow, Ranks& awaited) const;
  bool reduce(Ranks& awaited);
  void copy_input(std::byte* to, const std::byte* from, std::size_t bytes) const;

  const Operation& operation_;
  const Signature& call_;
  const Board& board_;
  const int rank_;
  const int ranks_;
  const Lane lane_;
  std::optional<std::uint64_t> factor_;

  Stage stage_ = Stage::kSignatures;
  std::vector<Signature> heard_;
  std::vector<Flow<const std::byte>> outgoing_;
  std::vector<Flow<std::byte>> incoming_;
  Reduction reduction_;
};

}  // namespace anywarp::nccl

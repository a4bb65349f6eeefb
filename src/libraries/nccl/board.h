// The memory that the ranks of one communicator share, whether they are in one process or many.
//
// It has a seat for each rank, and two channels from each rank to each other. A unique id names a
// board. There are no locks in it, so a process may die at any moment without holding up the rest.
#pragma once

#include <array>
#include <atomic>
#include <bit>
#include <bitset>
#include <optional>

#include "libraries/nccl/channel.h"
#include "libraries/nccl/errors.h"
#include "libraries/nccl/operation.h"
#include "support/os_sharing.h"

namespace anywarp::nccl {

constexpr int kMostRanks = 128;
using Ranks = std::bitset<kMostRanks>;

/// The first problem that is posted stays.
class Notice {
 public:
  void post(const Problem& problem);
  [[nodiscard]] std::optional<Problem> read() const;

 private:
  std::atomic<bool> is_claimed_ = false;
  std::atomic<ncclResult_t> status_ = ncclSuccess;
  std::array<char, 760> text_{};
};

/// A value that one rank writes while others read. A reader must make sure that it is not torn.
template <class T>
class Published {
 public:
  void store(const T& value) {
    const auto words = std::bit_cast<Words>(value);
    for (std::size_t i = 0; i < words.size(); ++i) words_[i] = words[i];
  }
  [[nodiscard]] T load() const {
    Words words;
    for (std::size_t i = 0; i < words.size(); ++i) words[i] = words_[i];
    return std::bit_cast<T>(words);
  }

 private:
  using Words = std::array<std::uint64_t, sizeof(T) / 8>;
  std::array<std::atomic<std::uint64_t>, sizeof(T) / 8> words_;
};

/// What a unique id holds.
struct BoardId {
  os::SharedPages::Name file;
  os::ProcessId maker;
};

/// A rank's part in a split. It offers a new board, in case it turns out to be the first there.
struct Wish {
  int color;
  int key;
  BoardId board;
};

/// Only its rank writes it.
struct Seat {
  std::atomic<bool> is_claimed;
  std::atomic<bool> is_taken;  ///< the next two are written
  os::ProcessId process;
  int device;
  /// Why the rank will send and receive no more.
  Notice departure;

  /// Two are enough, since no rank gets more than one split ahead of another.
  std::array<Wish, 2> wishes;
  std::atomic<std::uint64_t> splits;

  // See stalls.cpp.
  std::atomic<std::uint64_t> stalled_at;
  Published<Signature> stalled_in;
  Published<Ranks> awaited;
};

/// A collective may overtake a send, so they do not share channels.
enum class Lane : bool { kCollectives, kSends };

class Board {
 public:
  /// It starts as zeros.
  struct Head {
    std::atomic<int> ranks;  ///< as the first to come has said
    std::atomic<int> seated;
    /// Why the communicator cannot be formed.
    Notice refusal;
    std::array<Seat, kMostRanks> seats;
    alignas(128) std::atomic<std::uint64_t> moves;
  };

  /// The process keeps the board within others' reach until all its seats are taken.
  static BoardId create();
  /// For one that no rank will join. It does nothing if another process has made it.
  static void withdraw(const BoardId& id);
  /// Lets go of those that need no longer be within reach.
  static void withdraw_full_ones();
  static std::optional<Board> open(const BoardId& id);

  [[nodiscard]] Head& head() const { return *reinterpret_cast<Head*>(mapping_.data()); }
  [[nodiscard]] Seat& seat(int rank) const { return head().seats.at(rank); }
  [[nodiscard]] Channel channel(Lane lane, int from, int to) const;
  /// Why that rank has left, if it has. This looks whether its process lives.
  [[nodiscard]] std::optional<Problem> departure_of(int rank) const;

 private:
  explicit Board(os::Mapping mapping) : mapping_(std::move(mapping)) {}

  os::Mapping mapping_;
};

ncclUniqueId to_unique_id(const BoardId& id);
/// Refuses one that ncclGetUniqueId has not made.
BoardId from_unique_id(const ncclUniqueId& id);

}  // namespace anywarp::nccl

#include "libraries/nccl/board.h"

#include <fmt/format.h>

#include <cstring>
#include <list>
#include <mutex>
#include <stdexcept>

namespace anywarp::nccl {
namespace {

/// The size cannot depend on the number of ranks, which is not known when the id is made. Only the
/// pages that are touched take memory.
constexpr std::size_t kBoardBytes = std::size_t{64} << 20;
constexpr std::size_t kLargestChannelBytes = std::size_t{256} << 10;
constexpr std::size_t kChannelAlignment = 128;

/// It changes with the layout of a board.
constexpr std::string_view kIdPrefix = "anywarp's NCCL, layout 1";
static_assert(kIdPrefix.size() + sizeof(BoardId) <= sizeof(ncclUniqueId));

struct Offer {
  os::SharedFile file{kBoardBytes};
  std::optional<Board> board;
};

struct Offers {
  std::mutex mutex;
  std::list<Offer> list;
};

Offers& offers() {
  static auto& all = *new Offers;
  return all;
}

}  // namespace

void Notice::post(const Problem& problem) {
  if (is_claimed_.exchange(true)) return;
  problem.text.copy(text_.data(), text_.size() - 1);
  status_ = problem.status;
}

std::optional<Problem> Notice::read() const {
  if (status_ == ncclSuccess) return std::nullopt;
  return Problem{status_, text_.data()};
}

BoardId Board::create() {
  withdraw_full_ones();
  std::list<Offer> made(1);
  const BoardId id{made.front().file.name(), os::ProcessId::own()};
  made.front().board = open(id);
  if (!made.front().board) throw std::runtime_error("shared memory cannot be opened through /proc");
  const std::scoped_lock lock(offers().mutex);
  offers().list.splice(offers().list.end(), made);
  return id;
}

void Board::withdraw(const BoardId& id) {
  const std::scoped_lock lock(offers().mutex);
  offers().list.remove_if([&](const Offer& offer) { return offer.file.name() == id.file; });
}

void Board::withdraw_full_ones() {
  const std::scoped_lock lock(offers().mutex);
  offers().list.remove_if([](const Offer& offer) {
    const Head& head = offer.board->head();
    return head.seated > 0 && head.seated == head.ranks;
  });
}

std::optional<Board> Board::open(const BoardId& id) {
  if (id.file.bytes != kBoardBytes) return std::nullopt;
  std::optional<os::Mapping> mapping = os::SharedPages::open(id.file);
  return mapping ? std::optional(Board(std::move(*mapping))) : std::nullopt;
}

Channel Board::channel(Lane lane, int from, int to) const {
  const std::size_t ranks = head().ranks;
  const std::size_t share = (kBoardBytes - sizeof(Head)) / (2 * ranks * ranks);
  const std::size_t bytes =
      std::min(share / kChannelAlignment * kChannelAlignment, kLargestChannelBytes);
  const std::size_t index = (static_cast<std::size_t>(lane) * ranks + from) * ranks + to;
  return Channel({mapping_.data() + sizeof(Head) + index * bytes, bytes});
}

std::optional<Problem> Board::departure_of(int rank) const {
  const Seat& other = seat(rank);
  if (!other.is_taken) return std::nullopt;
  // In this order, since what it said before it ended tells more.
  const bool has_ended = other.process.has_ended();
  if (std::optional<Problem> said = other.departure.read(); said || !has_ended) return said;
  return Problem{ncclRemoteError,
                 fmt::format("rank {}'s process {} has ended", rank, other.process.number)};
}

ncclUniqueId to_unique_id(const BoardId& id) {
  ncclUniqueId unique{};
  kIdPrefix.copy(unique.internal, kIdPrefix.size());
  std::memcpy(unique.internal + kIdPrefix.size(), &id, sizeof(id));
  return unique;
}

BoardId from_unique_id(const ncclUniqueId& id) {
  require(std::string_view(id.internal, kIdPrefix.size()) == kIdPrefix,
          "the id is not from ncclGetUniqueId on a CPU device of this version of anywarp");
  BoardId board;
  std::memcpy(&board, id.internal + kIdPrefix.size(), sizeof(board));
  return board;
}

}  // namespace anywarp::nccl

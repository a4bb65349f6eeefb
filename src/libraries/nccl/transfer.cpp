// A rank may touch only its own device's memory, and must never wait inside its body. So an
// operation is a few stages, each a set of flows between this rank's buffers and the channels, and
// each call of `advance` moves what it can. An all-reduce of six elements over three ranks has
// these at rank 1:
//
//     signatures   to and from ranks 0 and 2, which must agree with its own
//     data         elements 0-1 to rank 0 and 4-5 to rank 2, while it sums everyone's 2-3
//     totals       elements 2-3 to both, while it takes 0-1 and 4-5 from them
//
// The other operations have no third stage. Each element is reduced by one rank, in the order of
// the ranks, so the bits depend neither on timing nor on the size of the buffer.
#include "libraries/nccl/transfer.h"

#include <cstring>

#include "libraries/nccl/arithmetic.h"

namespace anywarp::nccl {
namespace {

void copy_within_device(libraries::Work& work, std::byte* to, const std::byte* from,
                        std::size_t bytes) {
  constexpr std::size_t kGrain = std::size_t{256} << 10;
  if (to == from) return;
  work.writes(libraries::bytes_of(to, bytes), "recvbuff");
  work.for_stretches(bytes, kGrain, [=](std::size_t first, std::size_t end) {
    std::memmove(to + first, from + first, end - first);
  });
}

}  // namespace

Transfer::Transfer(const Operation& operation, const Board& board, int rank, libraries::Work& work)
    : operation_(operation),
      call_(operation.signature),
      board_(board),
      rank_(rank),
      ranks_(board.head().ranks),
      lane_(call_.is_collective() ? Lane::kCollectives : Lane::kSends) {
  const libraries::Range input = libraries::bytes_of(operation.input, input_bytes());
  if (call_.reduces()) {
    work.reads(input, "sendbuff");
  } else {
    work.peeks(input, "sendbuff");
  }
  if (const std::optional<Factor>& factor = operation.factor) {
    factor_ = factor->value;
    if (factor->on_device != nullptr) {
      work.reads(libraries::bytes_of(factor->on_device, element_bytes(factor->type)), "scalar");
      std::memcpy(&*factor_, factor->on_device, element_bytes(factor->type));
    }
  }
  plan_signatures();
}

std::size_t Transfer::input_bytes() const {
  const std::size_t bytes = call_.bytes();
  switch (call_.kind) {
    case Kind::kReduceScatter:
    case Kind::kAlltoAll:
      return bytes * ranks_;
    case Kind::kScatter:
      return rank_ == call_.root ? bytes * ranks_ : 0;
    case Kind::kBroadcast:
      return rank_ == call_.root ? bytes : 0;
    case Kind::kRecv:
      return 0;
    default:
      return bytes;
  }
}

std::size_t Transfer::share_start(int rank) const {
  const std::size_t share = (call_.count + ranks_ - 1) / ranks_;
  return std::min<std::size_t>(share * rank, call_.count) * element_bytes(call_.data_type());
}

void Transfer::give(int peer, const std::byte* start, std::size_t bytes) {
  if (peer != rank_ && bytes > 0)
    outgoing_.push_back({peer, board_.channel(lane_, rank_, peer), {start, bytes}});
}

void Transfer::take(int peer, std::byte* start, std::size_t bytes) {
  if (peer != rank_ && bytes > 0)
    incoming_.push_back({peer, board_.channel(lane_, peer, rank_), {start, bytes}});
}

void Transfer::plan_signatures() {
  heard_.assign(ranks_, call_);
  for (int peer = 0; peer < ranks_; ++peer) {
    if (!call_.is_collective() && peer != call_.root) continue;
    if (call_.kind != Kind::kRecv)
      give(peer, reinterpret_cast<const std::byte*>(&call_), sizeof(Signature));
    if (call_.kind != Kind::kSend)
      take(peer, reinterpret_cast<std::byte*>(&heard_[peer]), sizeof(Signature));
  }
}

void Transfer::check_signatures() const {
  for (int peer = 0; peer < ranks_; ++peer) {
    if (std::optional<std::string> text = disagreement(rank_, call_, peer, heard_[peer]))
      throw Problem{ncclInvalidUsage, std::move(*text)};
  }
}

void Transfer::plan_data(libraries::Work& work) {
  const std::size_t bytes = call_.bytes();
  const std::byte* const input = operation_.input;
  std::byte* const output = operation_.output;
  const int root = call_.root;

  const auto pass = [&](int from, int to, std::size_t input_block, std::size_t output_block) {
    if (from == rank_ && to == rank_) {
      copy_within_device(work, output + output_block * bytes, input + input_block * bytes, bytes);
    } else if (from == rank_) {
      give(to, input + input_block * bytes, bytes);
    } else if (to == rank_) {
      work.writes(libraries::bytes_of(output + output_block * bytes, bytes), "recvbuff");
      take(from, output + output_block * bytes, bytes);
    }
  };
  const auto reduce_at = [&](int owner, std::size_t start, std::size_t length,
                             std::size_t output_start) {
    give(owner, input + start, length);
    if (owner == rank_) reduction_ = {input + start, {output + output_start, length}};
  };

  if (call_.reduces() && ranks_ == 1 && !factor_) return pass(0, 0, 0, 0);
  if (call_.kind == Kind::kSend) return pass(rank_, root, 0, 0);
  if (call_.kind == Kind::kRecv) return pass(root, rank_, 0, 0);
  if (call_.reduces() && (call_.kind != Kind::kReduce || rank_ == root))
    work.writes(libraries::bytes_of(output, bytes), "recvbuff");
  for (int peer = 0; peer < ranks_; ++peer) {
    switch (call_.kind) {
      case Kind::kAllReduce:
        reduce_at(peer, share_start(peer), share_start(peer + 1) - share_start(peer),
                  share_start(peer));
        break;
      case Kind::kReduceScatter:
        reduce_at(peer, peer * bytes, bytes, 0);
        break;
      case Kind::kReduce:
        if (peer == root) reduce_at(root, 0, bytes, 0);
        break;
      case Kind::kBroadcast:
        pass(root, peer, 0, 0);
        break;
      case Kind::kScatter:
        pass(root, peer, peer, 0);
        break;
      case Kind::kGather:
        pass(peer, root, 0, peer);
        break;
      default:
        pass(rank_, peer, call_.kind == Kind::kAlltoAll ? peer : 0, rank_);
        if (peer != rank_) pass(peer, rank_, 0, peer);
    }
  }
}

void Transfer::plan_totals() {
  std::byte* const output = operation_.output;
  for (int peer = 0; peer < ranks_; ++peer) {
    give(peer, output + share_start(rank_), share_start(rank_ + 1) - share_start(rank_));
    take(peer, output + share_start(peer), share_start(peer + 1) - share_start(peer));
  }
}

void Transfer::copy_input(std::byte* to, const std::byte* from, std::size_t bytes) const {
  if (factor_ && stage_ == Stage::kData) {
    multiply(call_.data_type(), to, from, bytes, *factor_);
  } else {
    std::memcpy(to, from, bytes);
  }
}

bool Transfer::push(Flow<const std::byte>& flow, Ranks& awaited) const {
  const std::span room = flow.channel.room();
  const std::size_t bytes = std::min(room.size(), flow.rest.size());
  if (bytes == 0) {
    awaited.set(flow.peer);
    return false;
  }
  copy_input(room.data(), flow.rest.data(), bytes);
  flow.channel.commit(bytes);
  flow.rest = flow.rest.subspan(bytes);
  return true;
}

bool Transfer::pull(Flow<std::byte>& flow, Ranks& awaited) const {
  const std::span contents = flow.channel.contents();
  std::size_t bytes = std::min(contents.size(), flow.rest.size());
  if (call_.kind == Kind::kAlltoAll && stage_ == Stage::kData &&
      operation_.input == operation_.output) {
    // In place, a block may be overwritten only as far as it has been sent.
    const auto sending = std::ranges::find(outgoing_, flow.peer, &Flow<const std::byte>::peer);
    if (sending != outgoing_.end())
      bytes = std::min(bytes, flow.rest.size() - sending->rest.size());
  }
  if (bytes == 0) {
    awaited.set(flow.peer);
    return false;
  }
  std::memcpy(flow.rest.data(), contents.data(), bytes);
  flow.channel.consume(bytes);
  flow.rest = flow.rest.subspan(bytes);
  return true;
}

bool Transfer::reduce(Ranks& awaited) {
  std::size_t bytes = std::min(reduction_.rest.size(), Channel::kLongestStretch);
  for (int peer = 0; peer < ranks_; ++peer) {
    if (peer == rank_) continue;
    const std::size_t arrived = board_.channel(lane_, peer, rank_).contents().size();
    if (arrived == 0) awaited.set(peer);
    bytes = std::min(bytes, arrived);
  }
  if (bytes == 0) return false;

  // In place, the output cannot hold the total until this rank's own part has had its turn.
  std::array<std::byte, Channel::kLongestStretch> total;
  std::array<std::byte, Channel::kLongestStretch> scaled;
  if (factor_) copy_input(scaled.data(), reduction_.own, bytes);
  const std::byte* const own = factor_ ? scaled.data() : reduction_.own;
  const ncclDataType_t type = call_.data_type();
  for (int peer = 0; peer < ranks_; ++peer) {
    const Channel channel = board_.channel(lane_, peer, rank_);
    const std::byte* const part = peer == rank_ ? own : channel.contents().data();
    if (peer == 0) {
      std::memcpy(total.data(), part, bytes);
    } else {
      combine(type, call_.reduction, total.data(), part, bytes);
    }
    if (peer != rank_) channel.consume(bytes);
  }
  if (call_.reduction == ncclAvg && is_integer(type)) divide(type, total.data(), bytes, ranks_);
  std::memcpy(reduction_.rest.data(), total.data(), bytes);
  reduction_ = {reduction_.own + bytes, reduction_.rest.subspan(bytes)};
  return true;
}

bool Transfer::advance(libraries::Work& work, Ranks& awaited) {
  const auto is_over = [](const auto& flow) { return flow.rest.empty(); };
  bool has_moved = false;
  for (auto& flow : outgoing_) has_moved |= push(flow, awaited);
  for (auto& flow : incoming_) has_moved |= pull(flow, awaited);
  if (!reduction_.rest.empty()) has_moved |= reduce(awaited);
  std::erase_if(outgoing_, is_over);
  std::erase_if(incoming_, is_over);
  if (!outgoing_.empty() || !incoming_.empty() || !reduction_.rest.empty()) return has_moved;

  if (stage_ == Stage::kSignatures) {
    check_signatures();
    stage_ = Stage::kData;
    plan_data(work);
  } else if (stage_ == Stage::kData && call_.kind == Kind::kAllReduce) {
    stage_ = Stage::kTotals;
    plan_totals();
  } else {
    stage_ = Stage::kDone;
  }
  return true;
}

}  // namespace anywarp::nccl

// A vector clock over millions of threads, which is cheap to copy and to join with its relatives.
//
// The problem. A thread that takes a lock learns all that the earlier holders did. With a plain
// array or map for each clock, every handover would copy an entry for each holder so far.
//
// An example. Thread 1 releases a lock at tick 10, and leaves the clock {1: 10} there. Thread 2
// takes it, and leaves {1: 10, 2: 14}. After 100,000 threads the clock has 100,000 entries, but it
// differs from the one before in only one of them.
//
// The method. A clock is a Patricia trie: a binary tree over the bits of the actors' numbers, with
// a node only where two numbers differ. Nodes are never changed, so a copy is one pointer, and a
// new version shares all but one path with the old one. A join skips the subtrees that both sides
// share, and so costs what has changed and not what is known. A clock that is joined with many
// relatives of one old version would walk all its changes each time, so a node also remembers the
// last one that added nothing to it.
#pragma once

#include <cstdint>
#include <memory>

namespace anywarp::check {

/// Maps an actor to a bound, below which all that the actor did is known to have happened.
class Knowledge {
 public:
  Knowledge() = default;
  Knowledge(std::uint64_t actor, std::uint64_t bound);

  [[nodiscard]] bool empty() const { return root_ == nullptr; }
  /// 0 if nothing is known.
  [[nodiscard]] std::uint64_t of(std::uint64_t actor) const;
  /// Takes the larger bound for each actor.
  Knowledge& operator|=(const Knowledge& other);
  friend Knowledge operator|(Knowledge left, const Knowledge& right) { return left |= right; }

 private:
  struct Node;
  using Tree = std::shared_ptr<const Node>;
  static Tree join(const Tree& left, const Tree& right);

  Tree root_;
};

/// Threads, warps and blocks have bounds in ticks; a queue of jobs has positions.
namespace actor {
constexpr std::uint64_t thread(std::uint64_t block, unsigned thread) {
  return block << 11 | thread;
}
constexpr std::uint64_t warp(std::uint64_t block, unsigned warp) {
  return block << 11 | 1024 | warp;
}
constexpr std::uint64_t block(std::uint64_t block) { return block << 11 | 2047; }
constexpr std::uint64_t queue(std::uint64_t number) { return number | std::uint64_t{1} << 63; }
}  // namespace actor

}  // namespace anywarp::check

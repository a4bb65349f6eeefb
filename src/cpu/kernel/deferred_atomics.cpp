#include "cpu/kernel/deferred_atomics.h"

#include <algorithm>
#include <atomic>
#include <bit>
#include <type_traits>

namespace anywarp::cpu {
namespace {

constexpr std::size_t kDeferredAddresses = 1024;
constexpr std::size_t kMostDeferredFloats = 128;

template <class Word>
Word combine(abi::DeferredOp op, Word old, Word operand) {
  using Signed = std::make_signed_t<Word>;
  using Float = std::conditional_t<sizeof(Word) == sizeof(float), float, double>;
  switch (op) {
    case abi::DeferredOp::kAdd:
      return old + operand;
    case abi::DeferredOp::kAnd:
      return old & operand;
    case abi::DeferredOp::kOr:
      return old | operand;
    case abi::DeferredOp::kXor:
      return old ^ operand;
    case abi::DeferredOp::kMin:
      return std::min(static_cast<Signed>(old), static_cast<Signed>(operand));
    case abi::DeferredOp::kMax:
      return std::max(static_cast<Signed>(old), static_cast<Signed>(operand));
    case abi::DeferredOp::kMinUnsigned:
      return std::min(old, operand);
    case abi::DeferredOp::kMaxUnsigned:
      return std::max(old, operand);
    case abi::DeferredOp::kAddFloat:
      break;
  }
  return std::bit_cast<Word>(std::bit_cast<Float>(old) + std::bit_cast<Float>(operand));
}

template <class Word>
void apply_in_order(void* address, abi::DeferredOp op, const std::vector<std::uint64_t>& operands) {
  const std::atomic_ref<Word> place(*static_cast<Word*>(address));
  Word old = place.load(std::memory_order_relaxed);
  Word result = 0;
  do {
    result = old;
    for (const std::uint64_t operand : operands)
      result = combine<Word>(op, result, static_cast<Word>(operand));
  } while (!place.compare_exchange_weak(old, result, std::memory_order_relaxed));
}

}  // namespace

void DeferredAtomics::carry_out(Entry& entry) {
  if (entry.operands.empty()) return;
  (entry.bytes == 4 ? apply_in_order<std::uint32_t>
                    : apply_in_order<std::uint64_t>)(entry.address, entry.op, entry.operands);
  entry.operands.clear();
}

void DeferredAtomics::add(void* address, std::uint64_t operand, abi::DeferredOp op,
                          unsigned bytes) {
  if (entries_.empty()) entries_.resize(kDeferredAddresses);
  Entry& entry = entries_[(reinterpret_cast<std::uintptr_t>(address) >> (bytes == 4 ? 2 : 3)) %
                          kDeferredAddresses];
  const bool is_known = entry.address == address && address != nullptr && entry.op == op;
  if (is_known && op != abi::DeferredOp::kAddFloat && !entry.operands.empty()) {
    std::uint64_t& total = entry.operands.front();
    total = bytes == 4 ? combine<std::uint32_t>(op, total, operand)
                       : combine<std::uint64_t>(op, total, operand);
    return;
  }
  if (!is_known) {
    carry_out(entry);
    if (entry.address == nullptr) used_.push_back(&entry);
    entry.address = address;
    entry.op = op;
    entry.bytes = bytes;
  }
  entry.operands.push_back(operand);
  if (!is_known || entry.operands.size() == kMostDeferredFloats) carry_out(entry);
}

void DeferredAtomics::finish() {
  for (Entry* entry : used_) carry_out(*entry);
  discard();
}

void DeferredAtomics::discard() {
  for (Entry* entry : used_) {
    entry->address = nullptr;
    entry->operands.clear();
  }
  used_.clear();
}

}  // namespace anywarp::cpu

// A transfer is cut into pieces that the workers share. A small one runs on the calling thread.
#include "cpu/memory/transfer.h"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <vector>

#include "cpu/error.h"
#include "cpu/observed.h"
#include "cpu/observer.h"

namespace anywarp::cpu {
namespace {

constexpr std::size_t kPieceBytes = std::size_t{256} << 10;
constexpr int kPiecesPerSlice = 32;
/// An asynchronous copy from more pageable memory than this waits for its stream, as on a GPU.
constexpr std::size_t kMaxStagedBytes = std::size_t{4} << 20;

/// a * b + c, or an error.
std::size_t multiply_add(std::size_t a, std::size_t b, std::size_t c) {
  std::size_t result = 0;
  require(!__builtin_mul_overflow(a, b, &result) && !__builtin_add_overflow(result, c, &result));
  return result;
}

bool is_empty(Box box) { return box.width == 0 || box.height == 0 || box.depth == 0; }

std::size_t volume(Box box) {
  return multiply_add(multiply_add(box.width, box.height, 0), box.depth, 0);
}

std::size_t span(const Strided& side, Box box) {
  return multiply_add(box.depth - 1, side.slice_pitch,
                      multiply_add(box.height - 1, side.row_pitch, box.width));
}

/// The allocation that holds this side, or nothing for pageable memory.
std::optional<Allocation> locate(Device& device, const Strided& side, Box box) {
  require(side.start != nullptr);
  if (observer != nullptr) observer->name_range(side.start, span(side, box));
  const std::optional<Allocation> allocation = device.find(side.start);
  require(allocation ? allocation->holds(side.start, span(side, box)) : !side.on_device);
  if (allocation && allocation->owner != &device)
    allocation->memory->add_guest(allocation->start, device);
  return allocation;
}

void fill_bytes(std::byte* to, std::uint32_t pattern, std::size_t bytes) {
  if (pattern == (pattern & 0xff) * 0x01010101) {
    std::memset(to, static_cast<int>(pattern & 0xff), bytes);
    return;
  }
  const std::size_t words = bytes / sizeof pattern;
  for (std::size_t i = 0; i < words; ++i) {
    std::memcpy(to + i * sizeof pattern, &pattern, sizeof pattern);
  }
  std::memcpy(to + words * sizeof pattern, &pattern, bytes % sizeof pattern);
}

/// A copy, or with no source a fill.
class Transfer final : public Work {
 public:
  Transfer(Device& device, Strided to, Strided from, std::uint32_t pattern, Box box)
      : device_(device), to_(to), from_(from), pattern_(pattern), box_(box), bytes_(volume(box)) {
    // Pieces of ranges that overlap would race. As one piece, a row moves like memmove.
    const bool overlaps = from.start != nullptr && box.height * box.depth == 1 &&
                          from.start < to.start + bytes_ && to.start < from.start + bytes_;
    piece_bytes_ = overlaps ? bytes_ : kPieceBytes;
    pieces_ = (bytes_ - 1) / piece_bytes_ + 1;
  }

  [[nodiscard]] std::size_t bytes() const { return bytes_; }
  [[nodiscard]] bool faulted() const { return faulted_; }

  /// Takes a private copy of the source.
  void stage() {
    staged_.resize(bytes_);
    const Strided packed{staged_.data(), box_.width, box_.width * box_.height};
    Transfer gather(device_, packed, from_, 0, box_);
    gather.move_guarded(0, bytes_);
    require(!gather.faulted());
    from_ = packed;
  }

  void move_guarded(std::size_t begin, std::size_t end) {
    const os::OpenKeys open(device_.machine().addresses.all_keys());
    if (os::guarded([&] { move(begin, end); })) faulted_ = true;
  }

  [[nodiscard]] std::uint64_t demand() const override {
    if (faulted_ || device_.has_failed()) return 0;
    return pieces_ - std::min(pieces_, next_piece_.load(std::memory_order_relaxed));
  }

  Slice run(Multiprocessor& /*multiprocessor*/, const TaskPtr& task) noexcept override {
    for (int i = 0; i < kPiecesPerSlice; ++i) {
      const std::size_t piece = next_piece_.fetch_add(1, std::memory_order_relaxed);
      if (piece >= pieces_) break;
      if (piece == 0 && observer != nullptr) observer->transfer(*task, to_, from_, box_);
      move_guarded(piece * piece_bytes_, std::min(bytes_, (piece + 1) * piece_bytes_));
    }
    if (faulted_ && !awaited) {
      device_.fail(CUDA_ERROR_ILLEGAL_ADDRESS,
                   "anywarp: an asynchronous copy or fill met memory that is not accessible\n");
    }
    return Slice::kProgressed;
  }

  /// Whether the caller stays to report a fault itself.
  bool awaited = false;

 private:
  /// The offsets count the bytes of the box, row by row.
  void move(std::size_t begin, std::size_t end) const {
    std::size_t x = begin % box_.width;
    std::size_t y = begin / box_.width % box_.height;
    std::size_t z = begin / box_.width / box_.height;
    const auto at = [&](const Strided& side) {
      return side.start + z * side.slice_pitch + y * side.row_pitch + x;
    };
    while (begin < end) {
      const std::size_t bytes = std::min(box_.width - x, end - begin);
      if (from_.start != nullptr) {
        std::memmove(at(to_), at(from_), bytes);
      } else {
        fill_bytes(at(to_), pattern_, bytes);
      }
      begin += bytes;
      x = 0;
      if (++y == box_.height) {
        y = 0;
        ++z;
      }
    }
  }

  Device& device_;
  Strided to_;
  Strided from_;
  std::uint32_t pattern_;
  Box box_;
  std::size_t bytes_;
  std::size_t piece_bytes_;
  std::size_t pieces_;
  std::vector<std::byte> staged_;
  std::atomic<std::size_t> next_piece_ = 0;
  std::atomic<bool> faulted_ = false;
};

enum class Return : std::uint8_t { kAtOnce, kWhenSourceIsRead, kWhenDone };

void perform(Device& device, const StreamPtr& stream, const std::shared_ptr<Transfer>& transfer,
             Return when) {
  Scheduler& scheduler = device.scheduler();
  os::watch_faults();
  const bool is_clear = scheduler.is_clear(*stream);
  if (is_clear && transfer->bytes() <= kPieceBytes && observer == nullptr) {
    const auto running = scheduler.prevent_pause();
    if (!device.has_failed()) transfer->move_guarded(0, transfer->bytes());
  } else {
    if (when == Return::kWhenSourceIsRead && (!is_clear || observer != nullptr) &&
        transfer->bytes() <= kMaxStagedBytes) {
      transfer->stage();
      when = Return::kAtOnce;
    }
    transfer->awaited = when != Return::kAtOnce;
    const TaskPtr task = make_task(transfer);
    scheduler.submit(stream, task);
    if (when == Return::kAtOnce) return;
    scheduler.wait(task);
  }
  if (when != Return::kAtOnce) {
    device.console().flush();
    require(!device.has_failed(), device.failure());
  }
  require(!transfer->faulted());
}

}  // namespace

void copy(Device& device, const StreamPtr& stream, Timing timing, Strided to, Strided from,
          Box box) {
  if (is_empty(box)) return;
  const std::optional<Allocation> target = locate(device, to, box);
  const std::optional<Allocation> source = locate(device, from, box);
  const bool to_device = target && target->is_device_only();

  Return when = Return::kWhenDone;
  if (timing == Timing::kSynchronous) {
    if (to_device && source && source->is_device_only()) when = Return::kAtOnce;
    // A copy that involves another device comes after all earlier work there, and before later
    // work.
    for (const std::optional<Allocation>& side : {target, source}) {
      if (!side || !side->is_device_only() || side->owner == &device) continue;
      side->owner->wait();
      when = Return::kWhenDone;
    }
  } else if (target && !source) {
    if (!target->is_on_host()) when = Return::kWhenSourceIsRead;
  } else if (target && !(target->is_on_host() && source->is_on_host())) {
    when = Return::kAtOnce;
  }
  perform(device, stream, std::make_shared<Transfer>(device, to, from, 0, box), when);
}

void fill(Device& device, const StreamPtr& stream, Timing timing, Strided to, std::uint32_t pattern,
          Box box) {
  if (is_empty(box)) return;
  const std::optional<Allocation> target = locate(device, to, box);
  const bool waits = !target || (timing == Timing::kSynchronous && !target->is_device_only());
  perform(device, stream, std::make_shared<Transfer>(device, to, Strided{}, pattern, box),
          waits ? Return::kWhenDone : Return::kAtOnce);
}

Recipe prepare_transfer(Device& device, Strided to, std::optional<Strided> from,
                        std::uint32_t pattern, Box box) {
  if (is_empty(box)) return [] { return nullptr; };
  locate(device, to, box);
  if (from) locate(device, *from, box);
  return [=, &device, source = from.value_or(Strided{})] {
    return std::make_shared<Transfer>(device, to, source, pattern, box);
  };
}

std::shared_ptr<Work> nested_transfer(Device& device, void* to, const void* from,
                                      std::uint32_t pattern, std::size_t bytes) {
  const Strided source{static_cast<std::byte*>(const_cast<void*>(from))};
  return std::make_shared<Transfer>(device, Strided{static_cast<std::byte*>(to)}, source, pattern,
                                    Box{bytes});
}

}  // namespace anywarp::cpu

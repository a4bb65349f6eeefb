// Running a library's code in a stream of the CPU device.
//
// A function checks its arguments, copies what it reads from the host, and submits a body:
//
//     submit(stream, [=](Work& work) {
//       work.reads(vector_of(x, n, incx), "x");
//       work.updates(vector_of(y, n, incy), "y");
//       ...
//     });
//
// Only a body may touch device memory, and it names each range first. It runs later, and from a
// graph many times, so it must own all that it uses: the handle and the descriptors may be gone.
#pragma once

#include <cuda.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <functional>

#include "abi/native_work.h"

namespace anywarp::libraries {

using Range = abi::NativeRange;

inline Range bytes_of(const void* start, std::size_t bytes) { return {start, bytes}; }

/// Stored by columns. Sizes below 1 give an empty range.
inline Range matrix_of(const void* start, std::int64_t rows, std::int64_t columns,
                       std::int64_t leading, std::size_t element_bytes) {
  if (rows <= 0 || columns <= 0) return {};
  if (rows == leading) return {start, rows * columns * element_bytes};
  return {start, rows * element_bytes, static_cast<std::size_t>(columns), leading * element_bytes};
}
template <class T>
Range matrix_of(const T* start, std::int64_t rows, std::int64_t columns, std::int64_t leading) {
  return matrix_of(start, rows, columns, leading, sizeof(T));
}

/// As in BLAS, `start` is the lowest address also where the increment is negative.
template <class T>
Range vector_of(const T* start, std::int64_t count, std::int64_t increment = 1) {
  return matrix_of(start, 1, increment == 0 ? std::min<std::int64_t>(count, 1) : count,
                   std::abs(increment));
}

/// What a body is given. Where the device fails, these throw, and `submit` catches that.
class Work {
 public:
  explicit Work(abi::NativeRun& run) : run_(run) {}

  // `argument` is the name that the manual has. None of these may be called from a part.
  void reads(const Range& range, const char* argument) { use(range, Use::kRead, argument); }
  /// For a range that holds bytes which are not used, or are only copied.
  void peeks(const Range& range, const char* argument) { use(range, Use::kPeek, argument); }
  void writes(const Range& range, const char* argument) { use(range, Use::kWrite, argument); }
  void updates(const Range& range, const char* argument) { use(range, Use::kUpdate, argument); }
  /// Under `anywarp check`, where a triangle or a band should be named column by column.
  [[nodiscard]] bool is_checked() const { return run_.is_checked; }

  [[nodiscard]] unsigned threads() const { return run_.threads; }
  /// Calls `part` for each index, on any of the device's threads. They may run one after another,
  /// so none may wait for another. It costs a few microseconds, unless there is only one part.
  void for_each(std::size_t count, const std::function<void(std::size_t index)>& part);
  /// Cuts `count` items into stretches of at least `grain`, and calls `part(first, end)` for each.
  /// The cuts depend on the number of threads, so a sum must not follow them.
  void for_stretches(std::size_t count, std::size_t grain,
                     const std::function<void(std::size_t first, std::size_t end)>& part);

  /// Ends the body with a sticky error, as for an index in device memory that is out of range.
  [[noreturn]] void fail(const char* what, CUresult code = CUDA_ERROR_ILLEGAL_ADDRESS);
  /// For a body that polls: 0 at first, and kept until it is done.
  std::uint64_t& progress() { return run_.progress; }

 private:
  using Use = abi::NativeUse;
  void use(const Range& range, Use how, const char* argument);

  abi::NativeRun& run_;
};

/// An exception that leaves the body fails the device.
void submit(CUstream stream, std::function<void(Work&)> body);
/// Returns when the body is done, which may therefore use the caller's variables and write results
/// to the host. What it throws goes on from here. It fails in a stream that is being captured.
void submit_and_wait(CUstream stream, const std::function<void(Work&)>& body);
/// The body gives false to be called again, after other work has had a turn.
void submit_polling(CUstream stream, std::function<bool(Work&)> body);

/// A number such as alpha, which lies on the host or the device as the pointer mode says.
template <class T>
class Scalar {
 public:
  Scalar(const T* pointer, bool is_on_device)
      : on_device_(is_on_device ? pointer : nullptr), value_(is_on_device ? T{} : *pointer) {}

  T get(Work& work, const char* argument) const {
    if (on_device_ == nullptr) return value_;
    work.reads(vector_of(on_device_, 1), argument);
    return *on_device_;
  }

 private:
  const T* on_device_;
  T value_;
};

}  // namespace anywarp::libraries

// How an array is spread over several devices.
//
// The whole array is a table of bytes, and each device has some of its columns. A batch, or one
// transform in the natural order, is a single row that is cut between transforms or along X. One
// transform in the shuffled order has a row for each X, and is cut along Y.
#pragma once

#include <cufftXt.h>

#include "libraries/fft/problem.h"

namespace anywarp::fft {

/// Makes a device's primary context current while it lives.
class OnDevice {
 public:
  explicit OnDevice(int device);
  OnDevice(const OnDevice&) = delete;
  OnDevice& operator=(const OnDevice&) = delete;
  ~OnDevice();
};

class Spread {
 public:
  /// Refuses a format that the problem cannot have.
  Spread(const Problem& problem, int format, int devices);

  [[nodiscard]] std::size_t bytes() const { return rows_ * slices_ * slice_bytes_; }
  [[nodiscard]] std::size_t bytes_on(int device) const { return rows_ * width_on(device); }

  /// Refuses an array that has other devices or too little room.
  void require_fit(const cudaXtDesc& array) const;
  /// `whole` is host memory in the natural order. Both wait for the devices before and after.
  void download(const cudaXtDesc& array, std::byte* whole) const;
  void upload(const std::byte* whole, const cudaXtDesc& array) const;

 private:
  /// The first devices take what is left over.
  [[nodiscard]] std::size_t width_on(int device) const {
    return (slices_ / devices_ + (device < slices_ % devices_ ? 1 : 0)) * slice_bytes_;
  }
  void copy(const cudaXtDesc& array, const std::byte* from_host, std::byte* to_host) const;

  int devices_;
  std::int64_t rows_ = 1;
  std::int64_t slices_ = 0;
  std::int64_t slice_bytes_ = 0;
};

}  // namespace anywarp::fft

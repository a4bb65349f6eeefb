// How the device refuses a request.
#pragma once

#include <cuda.h>

#include <stdexcept>
#include <string>

namespace anywarp::cpu {

class Error : public std::runtime_error {
 public:
  /// A message is for what the code alone does not explain; it goes to stderr.
  explicit Error(CUresult code, const std::string& message = "")
      : std::runtime_error(message), code_(code) {}

  [[nodiscard]] CUresult code() const { return code_; }

 private:
  CUresult code_;
};

inline void require(bool condition, CUresult otherwise = CUDA_ERROR_INVALID_VALUE) {
  if (!condition) throw Error(otherwise);
}

}  // namespace anywarp::cpu

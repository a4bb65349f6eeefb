// How a call is refused, and what the program is told.
#pragma once

#include <nccl.h>

#include <chrono>
#include <optional>
#include <string>

namespace anywarp::nccl {

using Clock = std::chrono::steady_clock;

/// A status and its reason, as a sentence.
struct Problem {
  ncclResult_t status;
  std::string text;
};

/// Ends the call, and keeps the text for ncclGetLastError. As in NVIDIA's library, it is printed
/// only if NCCL_DEBUG asks for warnings.
[[noreturn]] void refuse(ncclResult_t status, const std::string& text);
inline void require(bool condition, const char* text) {
  if (!condition) refuse(ncclInvalidArgument, text);
}
/// Keeps the text and always prints it. For what the caller cannot see in its own arguments.
void report(const std::string& text);

/// ANYWARP_KERNEL_TIMEOUT, in seconds, if a wait that began then has outlasted it.
std::optional<double> exceeded_limit(Clock::time_point start);

const char* text_of_status(ncclResult_t status);
const char* last_error(ncclComm_t unused);

}  // namespace anywarp::nccl

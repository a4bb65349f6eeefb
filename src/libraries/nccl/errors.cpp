#include "libraries/nccl/errors.h"

#include <strings.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <mutex>

#include "libraries/common/call.h"

namespace anywarp::nccl {
namespace {

/// The program may keep a pointer to the text, so it never moves.
std::array<char, 1024> last_text;
std::mutex last_text_mutex;

void keep(const std::string& text, bool prints) {
  const std::scoped_lock lock(last_text_mutex);
  std::snprintf(last_text.data(), last_text.size(), "%s: %s", libraries::current_function(),
                text.c_str());
  if (prints) std::fprintf(stderr, "anywarp: %s\n", last_text.data());
}

bool wants_warnings() {
  const char* level = std::getenv("NCCL_DEBUG");
  return level != nullptr &&
         std::ranges::any_of(std::array{"WARN", "INFO", "ABORT", "TRACE"},
                             [&](const char* name) { return strcasecmp(level, name) == 0; });
}

}  // namespace

void refuse(ncclResult_t status, const std::string& text) {
  keep(text, wants_warnings());
  throw libraries::Refusal{status};
}

void report(const std::string& text) { keep(text, true); }

std::optional<double> exceeded_limit(Clock::time_point start) {
  // The device refuses to start with a setting that is no number.
  static const double limit = [] {
    double seconds = 0;
    if (const char* setting = std::getenv("ANYWARP_KERNEL_TIMEOUT"))
      std::from_chars(setting, setting + std::strlen(setting), seconds);
    return seconds;
  }();
  const bool is_exceeded = limit > 0 && Clock::now() - start > std::chrono::duration<double>(limit);
  return is_exceeded ? std::optional(limit) : std::nullopt;
}

const char* text_of_status(ncclResult_t status) {
  static constexpr std::array<const char*, ncclNumResults> kTexts{
      "no error",
      "unhandled cuda error",
      "unhandled system error",
      "internal error",
      "invalid argument (NCCL_DEBUG=WARN says which)",
      "invalid usage (NCCL_DEBUG=WARN says why)",
      "another rank has failed or exited",
      "NCCL operation in progress"};
  return static_cast<unsigned>(status) < kTexts.size() ? kTexts[status] : "unknown result code";
}

const char* last_error(ncclComm_t /*unused*/) { return last_text.data(); }

}  // namespace anywarp::nccl

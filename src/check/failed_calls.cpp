#include "check/failed_calls.h"

#include <cuda.h>

#include <algorithm>
#include <map>
#include <utility>

#include "abi/error_text.h"

namespace anywarp::check {
namespace {

struct ThreadsFailures {
  bool is_reported = false;
  std::string kernel, reason;         ///< of a refused launch
  std::optional<Reports::Key> death;  ///< that the current call has withdrawn
  /// How often each has happened since the thread last fetched an error, by code and finding.
  std::map<std::pair<int, Reports::Key>, std::uint64_t> unseen;
};

/// Never destroyed, since a thread's own destructors may call the API. Most threads have none.
thread_local ThreadsFailures* threads_failures = nullptr;

ThreadsFailures& own_failures() {
  if (threads_failures == nullptr) threads_failures = new ThreadsFailures;
  return *threads_failures;
}

/// These say that something is not yet so, or was so already. The two APIs number them alike.
bool is_only_an_answer(int code) {
  constexpr std::array kAnswers{CUDA_ERROR_NOT_READY,
                                CUDA_ERROR_DEINITIALIZED,
                                CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED,
                                CUDA_ERROR_PEER_ACCESS_NOT_ENABLED,
                                CUDA_ERROR_PRIMARY_CONTEXT_ACTIVE,
                                CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED};
  return std::ranges::count(kAnswers, code) != 0;
}

/// Every call gives one of these once a kernel has died.
bool is_sticky(int code) {
  return code == CUDA_ERROR_ILLEGAL_ADDRESS || code == CUDA_ERROR_LAUNCH_TIMEOUT ||
         code == CUDA_ERROR_ASSERT ||
         (code >= CUDA_ERROR_HARDWARE_STACK_ERROR && code <= CUDA_ERROR_LAUNCH_FAILED);
}

}  // namespace

void forget_cause_of_failure() {
  if (threads_failures == nullptr) return;
  threads_failures->is_reported = false;
  threads_failures->death.reset();
  threads_failures->kernel.clear();
  threads_failures->reason.clear();
}

void note_reported_failure() { own_failures().is_reported = true; }

void note_refused_shape(const cpu::Function& function, std::string_view reason) {
  own_failures().kernel = function.readable_name();
  own_failures().reason = reason;
}

void check_failed_call(SharedState& state, const char* function, int code, bool is_last_error) {
  ThreadsFailures& own = own_failures();
  if (const auto death = std::exchange(own.death, std::nullopt))
    state.reports.restore_death(*death);
  if (own.is_reported || is_only_an_answer(code) ||
      (is_sticky(code) && std::exchange(state.has_failed, true)))
    return;
  const abi::ErrorText error =
      is_last_error ? abi::runtime_error_text(code) : abi::driver_error_text(code);
  if (error.name == nullptr) return;
  const Reports::Key key = state.reports.failed_call(
      function, error.name, own.reason.empty() ? error.description : own.reason, own.kernel);
  if (is_last_error) ++own.unseen[{code, key}];
}

void note_returned_error(SharedState& state, int code) {
  if (!is_sticky(code)) return;
  if (const auto death = state.reports.withdraw_death()) own_failures().death = death;
}

void withdraw_fetched_failures(SharedState& state, int code) {
  if (is_sticky(code)) state.reports.withdraw_death();
  const auto unseen = std::exchange(own_failures().unseen, {});
  if (std::ranges::none_of(unseen, [&](const auto& entry) { return entry.first.first == code; }))
    return;
  for (const auto& [failure, count] : unseen) state.reports.withdraw(failure.second, count);
}

}  // namespace anywarp::check

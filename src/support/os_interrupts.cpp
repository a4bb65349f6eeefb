// Linux: the thread is sent SIGBUS, which no thread that runs kernels has blocked. The handler is
// in place only for that moment, so the program gives up no signal.
#include "support/os_interrupts.h"

#include <link.h>
#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <csignal>
#include <thread>
#include <vector>

#include "support/os.h"
#include "support/os_signal_context.h"

namespace anywarp::os {
namespace {

struct CodeRange {
  std::uintptr_t start, size;
};

struct InterruptRequest {
  ThreadId thread;
  Interruption what;
  std::vector<CodeRange> linked_code;
  std::optional<Whereabouts> answer;
  std::atomic<bool> is_answered = false;
};

std::atomic<InterruptRequest*> open_request = nullptr;
struct sigaction usual_bus_action;

std::vector<CodeRange> find_linked_code() {
  std::vector<CodeRange> ranges;
  dl_iterate_phdr(
      [](dl_phdr_info* image, std::size_t /*size*/, void* found) {
        for (int i = 0; i < image->dlpi_phnum; ++i) {
          const auto& segment = image->dlpi_phdr[i];
          if (segment.p_type != PT_LOAD || (segment.p_flags & PF_X) == 0) continue;
          static_cast<std::vector<CodeRange>*>(found)->push_back(
              {image->dlpi_addr + segment.p_vaddr, segment.p_memsz});
        }
        return 0;
      },
      &ranges);
  return ranges;
}

void on_interrupt(int signal, siginfo_t* info, void* context) {
  InterruptRequest* request = open_request;
  if (info->si_code != SI_TKILL || request == nullptr || request->thread != this_thread()) {
    // A real fault comes again, until the usual handler is back.
    if (info->si_code <= 0 && (usual_bus_action.sa_flags & SA_SIGINFO) != 0)
      usual_bus_action.sa_sigaction(signal, info, context);
    return;
  }
  constexpr std::uintptr_t kLargestFrame = 4096;
  SignalContext stopped(context);
  const std::uintptr_t place = stopped.instruction();
  if (std::ranges::none_of(request->linked_code,
                           [&](CodeRange code) { return place - code.start < code.size; })) {
    request->answer = {reinterpret_cast<const void*>(place),
                       stopped.call(stopped.stack() + kLargestFrame + 1)};
    // A jump to nowhere leaves `guarded` as every other fault does.
    if (request->what == Interruption::kStop) stopped.resume_at_null();
  }
  request->is_answered = true;
}

}  // namespace

ThreadId this_thread() { return pthread_self(); }

std::optional<Whereabouts> interrupt(ThreadId thread, Interruption what) {
  constexpr std::chrono::microseconds kPause{20};
  InterruptRequest request{.thread = thread, .what = what, .linked_code = find_linked_code()};
  watch_faults();
  struct sigaction ours{};
  ours.sa_sigaction = on_interrupt;
  ours.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART;
  open_request = &request;
  sigaction(SIGBUS, &ours, &usual_bus_action);
  if (pthread_kill(thread, SIGBUS) == 0) {
    while (!request.is_answered) std::this_thread::sleep_for(kPause);
  }
  sigaction(SIGBUS, &usual_bus_action, nullptr);
  open_request = nullptr;
  return request.answer;
}

}  // namespace anywarp::os

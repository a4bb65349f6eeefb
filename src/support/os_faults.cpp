// Linux: turns a fault in guarded code into a return value, and passes every other fault on.
#include <pthread.h>
#include <ucontext.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <csetjmp>
#include <csignal>
#include <mutex>
#include <system_error>

#include "support/os.h"
#include "support/os_signal_context.h"

namespace anywarp::os {
namespace {

constexpr std::array kFaultSignals{SIGSEGV, SIGBUS, SIGILL};

struct Guard {
  sigjmp_buf resume;
  Fault fault;
};

// Each thread's innermost guard is kept under a key, and not in a thread_local variable. The first
// access to such a variable may allocate, which a signal handler must not. The initial-exec model
// avoids that, but takes from a small reserve that all libraries loaded by dlopen share.
pthread_key_t guard_key() {
  static const pthread_key_t key = [] {
    pthread_key_t created{};
    if (const int error = pthread_key_create(&created, nullptr); error != 0) {
      throw std::system_error(error, std::generic_category(), "cannot guard against faults");
    }
    return created;
  }();
  return key;
}

Guard* innermost_guard() { return static_cast<Guard*>(pthread_getspecific(guard_key())); }

FaultFilter fault_filter = nullptr;
std::atomic<void (*)(const void*)> fault_announcer = nullptr;
std::atomic<const void*> last_announced = nullptr;  ///< the instruction

// The program may put a handler in front of ours that passes faults back to ours. If we then went
// in front again with the same function, the two would call each other for ever. So each handler
// that we displace gets a layer, with a function of its own.
constexpr std::size_t kLayers = 8;
using Action = struct sigaction;
struct Layers {
  std::array<Action, kLayers> displaced;
  std::size_t used;
};
std::array<Layers, kFaultSignals.size()> layers_by_signal;

Layers& layers_of(int signal) {
  return layers_by_signal[std::ranges::find(kFaultSignals, signal) - kFaultSignals.begin()];
}

/// Does what the kernel would have done with `action` in place.
void pass_on(Action& action, int signal, siginfo_t* info, void* context) {
  const bool was_sent = info->si_code <= 0;
  if (action.sa_handler == SIG_IGN && was_sent) return;
  if (action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN) {
    std::signal(signal, SIG_DFL);
    if (was_sent) std::raise(signal);
    return;  // to the instruction, which faults again
  }
  Action called = action;
  if ((called.sa_flags & SA_RESETHAND) != 0) action.sa_handler = SIG_DFL;
  if ((called.sa_flags & SA_NODEFER) == 0) sigaddset(&called.sa_mask, signal);
  pthread_sigmask(SIG_BLOCK, &called.sa_mask, nullptr);
  if ((called.sa_flags & SA_SIGINFO) != 0) {
    called.sa_sigaction(signal, info, context);
  } else {
    called.sa_handler(signal);
  }
}

template <std::size_t kLayer>
void on_fault(int signal, siginfo_t* info, void* context) {
  Guard* guard = innermost_guard();
  const SignalContext stopped(context);
  const auto* instruction = reinterpret_cast<const void*>(stopped.instruction());
  const bool is_forbidden =
      signal == SIGSEGV && (info->si_code == SEGV_ACCERR || info->si_code == SEGV_PKUERR);
  if (fault_filter != nullptr && is_forbidden &&
      fault_filter(info->si_addr, instruction, guard != nullptr))
    return;
  if (guard == nullptr || info->si_code <= 0) {
    // The same fault comes again if the program's handler returns, or passes it back to ours.
    if (const auto announce = fault_announcer.load();
        announce != nullptr && is_forbidden && last_announced.exchange(instruction) != instruction)
      announce(info->si_addr);
    pass_on(layers_of(signal).displaced[kLayer], signal, info, context);
    return;
  }
  guard->fault.kind = signal == SIGILL ? Fault::Kind::kBadInstruction : Fault::Kind::kBadAddress;
  guard->fault.instruction = instruction;
  guard->fault.call = stopped.call(reinterpret_cast<std::uintptr_t>(guard));
  if (signal != SIGILL && info->si_code != SI_KERNEL) guard->fault.address = info->si_addr;
  // Restoring the mask here spares `guarded` a system call to save it.
  pthread_sigmask(SIG_SETMASK, &static_cast<ucontext_t*>(context)->uc_sigmask, nullptr);
  siglongjmp(guard->resume, 1);
}

constexpr std::array<void (*)(int, siginfo_t*, void*), kLayers> kHandlers{
    on_fault<0>, on_fault<1>, on_fault<2>, on_fault<3>,
    on_fault<4>, on_fault<5>, on_fault<6>, on_fault<7>};

Action action_of(int signal) {
  Action action{};
  sigaction(signal, nullptr, &action);
  return action;
}

bool is_ours(const Action& action) {
  return std::ranges::find(kHandlers, action.sa_sigaction) != kHandlers.end();
}

void go_in_front(int signal) {
  const Action current = action_of(signal);
  if (is_ours(current)) return;
  Layers& layers = layers_of(signal);
  std::size_t layer = 0;
  while (layer < layers.used && layers.displaced[layer].sa_handler != current.sa_handler) ++layer;
  if (layer == kLayers) return;  // the program keeps its handler
  layers.used = std::max(layers.used, layer + 1);
  layers.displaced[layer] = current;

  Action ours{};
  ours.sa_sigaction = kHandlers[layer];
  ours.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER;
  sigaction(signal, &ours, nullptr);
}

}  // namespace

void watch_faults() {
  if (is_ours(action_of(SIGSEGV))) return;
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  guard_key();  // a handler must find it made
  for (const int signal : kFaultSignals) go_in_front(signal);
}

void filter_faults(FaultFilter filter) {
  fault_filter = filter;
  watch_faults();
}

void announce_faults(void (*announcer)(const void* address)) {
  fault_announcer = announcer;
  watch_faults();
}

void use_signal_stack() {
  [[clang::no_destroy]] thread_local const Mapping memory(std::size_t{256} << 10,
                                                          Mapping::Pages::kNormal);
  const stack_t stack{.ss_sp = memory.data(), .ss_flags = 0, .ss_size = memory.size()};
  sigaltstack(&stack, nullptr);
}

bool thread_receives_faults() {
  thread_local const bool receives = [] {
    sigset_t blocked;
    pthread_sigmask(SIG_BLOCK, nullptr, &blocked);
    return std::ranges::none_of(kFaultSignals,
                                [&](int signal) { return sigismember(&blocked, signal) == 1; });
  }();
  return receives;
}

std::optional<Fault> guarded(void (*body)(void*), void* argument) {
  struct Restore {
    pthread_key_t key = guard_key();
    void* outer = pthread_getspecific(key);
    ~Restore() { pthread_setspecific(key, outer); }
  } const restore;
  Guard guard;
  pthread_setspecific(restore.key, &guard);
  if (sigsetjmp(guard.resume, 0) != 0) return innermost_guard()->fault;
  body(argument);
  return std::nullopt;
}

void leave_guarded() { siglongjmp(innermost_guard()->resume, 1); }

}  // namespace anywarp::os

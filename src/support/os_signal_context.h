// Linux: the registers of the code that a signal has stopped, as its handler is given them.
#pragma once

#include <ucontext.h>

#include <cstdint>

#include "support/os.h"

namespace anywarp::os {

class SignalContext {
 public:
  /// From the third argument of a handler.
  explicit SignalContext(void* context)
      : machine_(static_cast<ucontext_t*>(context)->uc_mcontext) {}

#ifdef __x86_64__
  [[nodiscard]] std::uintptr_t instruction() const { return machine_.gregs[REG_RIP]; }
  [[nodiscard]] std::uintptr_t stack() const { return machine_.gregs[REG_RSP]; }
  [[nodiscard]] std::uintptr_t frame() const { return machine_.gregs[REG_RBP]; }
  void resume_at_null() { machine_.gregs[REG_RIP] = 0; }
#else
  [[nodiscard]] std::uintptr_t instruction() const { return machine_.pc; }
  [[nodiscard]] std::uintptr_t stack() const { return machine_.sp; }
  [[nodiscard]] std::uintptr_t frame() const { return machine_.regs[29]; }
  void resume_at_null() { machine_.pc = 0; }
#endif

  /// Inside the instruction that called the running function, or null. The frame pointer may hold
  /// anything, so it is followed only into the stack below `limit`.
  [[nodiscard]] const void* call(std::uintptr_t limit) const {
    struct Frame {
      const Frame* outer;
      std::uintptr_t return_address;
    };
    const auto* innermost = reinterpret_cast<const Frame*>(frame());
    if (frame() < stack() || frame() >= limit || frame() % alignof(Frame) != 0 ||
        !is_mapped(innermost, sizeof(Frame)))
      return nullptr;
    return reinterpret_cast<const void*>(innermost->return_address - 1);
  }

 private:
  mcontext_t& machine_;
};

}  // namespace anywarp::os

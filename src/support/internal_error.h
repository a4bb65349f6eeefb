// The error for a fault in anywarp itself, and the check that raises it.
//
// What a user can cause has a type of its own, such as ptx::Error or cpu::Error. This one means
// that one part of anywarp has broken its promise to another. The checks are on in every build,
// because a stop is better than a wrong answer.
#pragma once

#include <source_location>
#include <stdexcept>
#include <string_view>

namespace anywarp::support {

/// what() names the kernel in hand, says what is wrong and who noticed, and asks for a report.
class InternalError : public std::logic_error {
 public:
  explicit InternalError(std::string_view problem,
                         std::source_location place = std::source_location::current());
};

/// While it lives, the internal errors of this thread name the kernel. The name must outlive it.
class KernelInHand {
 public:
  explicit KernelInHand(std::string_view name);
  KernelInHand(const KernelInHand&) = delete;
  KernelInHand& operator=(const KernelInHand&) = delete;
  ~KernelInHand();

 private:
  std::string_view outer_name_;
};

[[noreturn]] void throw_broken_promise(const char* promise, std::source_location place);

/// Throws InternalError unless `holds`. The promise is a sentence that says what should be so.
inline void ensure(bool holds, const char* promise,
                   std::source_location place = std::source_location::current()) {
  if (!holds) [[unlikely]]
    throw_broken_promise(promise, place);
}

}  // namespace anywarp::support

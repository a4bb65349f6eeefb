#include "support/internal_error.h"

#include <fmt/core.h>

#include <string>
#include <utility>

namespace anywarp::support {
namespace {

thread_local std::string_view kernel_in_hand;

std::string describe_fault(std::string_view problem, const std::source_location& place) {
  // The folders above the project's are those of whoever built it.
  std::string_view file = place.file_name();
  if (const std::size_t start = file.rfind("/src/"); start != std::string_view::npos)
    file.remove_prefix(start + 1);
  return fmt::format(
      "internal error{}{}: {} ({}:{})\nThis is a bug in anywarp {}. Please report it, with this "
      "message and, if you can, the program.",
      kernel_in_hand.empty() ? "" : " in kernel ", kernel_in_hand, problem, file, place.line(),
      ANYWARP_VERSION);
}

}  // namespace

InternalError::InternalError(std::string_view problem, std::source_location place)
    : std::logic_error(describe_fault(problem, place)) {}

KernelInHand::KernelInHand(std::string_view name)
    : outer_name_(std::exchange(kernel_in_hand, name)) {}

KernelInHand::~KernelInHand() { kernel_in_hand = outer_name_; }

void throw_broken_promise(const char* promise, std::source_location place) {
  throw InternalError(fmt::format("it is not true that {}", promise), place);
}

}  // namespace anywarp::support

#include "cpu/tiers/compile_notice.h"

#include <chrono>
#include <cstdio>
#include <system_error>

#include "support/os.h"
#include "support/process.h"

namespace anywarp::cpu {

CompileNotice::CompileNotice(std::string kernel) {
  constexpr std::chrono::seconds kLongestSilence{2};
  constexpr std::size_t kStackBytes = std::size_t{1} << 20;
  if (!support::errors_go_to_terminal()) return;
  // The name of a template's instance can fill a screen.
  constexpr std::size_t kLongestName = 120;
  if (kernel.size() > kLongestName) kernel = kernel.substr(0, kLongestName) + "...";
  try {
    os::start_thread("anywarp notice", kStackBytes, [=, end = end_.get_future().share()] {
      if (end.wait_for(kLongestSilence) == std::future_status::timeout)
        std::fprintf(stderr, "anywarp: compiling kernel %s for the CPU\n", kernel.c_str());
    });
  } catch (const std::system_error&) {
    // At the process's limit of threads, the compile goes on in silence.
    return;
  }
}

}  // namespace anywarp::cpu

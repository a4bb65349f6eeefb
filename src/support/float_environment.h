// A program may round downwards, flush subnormals or trap on overflow. None of that may reach its
// kernels, nor the constants that are worked out while they are loaded and compiled.
#pragma once

#include <cfenv>

namespace anywarp::support {

/// While it lives, the thread rounds to nearest, keeps subnormals and never traps.
class DefaultFloatEnvironment {
 public:
  DefaultFloatEnvironment() {
    std::fegetenv(&saved_);
    std::fesetenv(FE_DFL_ENV);
  }
  DefaultFloatEnvironment(const DefaultFloatEnvironment&) = delete;
  DefaultFloatEnvironment& operator=(const DefaultFloatEnvironment&) = delete;
  ~DefaultFloatEnvironment() { std::fesetenv(&saved_); }

 private:
  std::fenv_t saved_{};
};

}  // namespace anywarp::support

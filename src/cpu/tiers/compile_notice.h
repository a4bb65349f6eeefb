// Tells a user who is waiting for a compile that the program has not hung.
#pragma once

#include <future>
#include <string>

namespace anywarp::cpu {

/// If this lives for two seconds and errors go to a terminal, it says there what is being compiled.
class CompileNotice {
 public:
  explicit CompileNotice(std::string kernel);

 private:
  std::promise<void> end_;  ///< broken by the destructor, which wakes the thread that would speak
};

}  // namespace anywarp::cpu

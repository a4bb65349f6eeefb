// What kernels print. As on a GPU, it appears when the host next synchronises.
#pragma once

#include <atomic>
#include <cstddef>
#include <mutex>
#include <string>
#include <string_view>

namespace anywarp::cpu {

/// Appends a device printf to `out`, and gives the number of arguments that it took. Each lies in
/// `arguments` at its natural alignment.
int format_device_printf(std::string& out, const char* format, const std::byte* arguments);

/// Safe to use from several threads.
class Console {
 public:
  /// Flushes, where a GPU would drop text, once more than `capacity` bytes are held.
  void print(std::string_view text, std::size_t capacity);
  void print_error(std::string_view text);
  void flush();

 private:
  void flush_locked();

  std::mutex mutex_;
  std::atomic<bool> holds_text_ = false;
  std::string output_;
  std::string errors_;
};

}  // namespace anywarp::cpu

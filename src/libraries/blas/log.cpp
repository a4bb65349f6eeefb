#include "libraries/blas/log.h"

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <string>
#include <string_view>

#include "libraries/blas/handle.h"
#include "libraries/common/call.h"

namespace anywarp::blas {
namespace {

struct CallLog {
  CallLog() {
    const char* level = std::getenv("CUBLAS_LOGINFO_DBG");
    const char* place = std::getenv("CUBLAS_LOGDEST_DBG");
    is_on = level != nullptr && std::string_view(level) == "1";
    if (!is_on || place == nullptr) return;
    to_stdout = std::string_view(place) == "stdout";
    to_stderr = std::string_view(place) == "stderr";
    if (!to_stdout && !to_stderr) file = std::fopen(place, "we");
  }

  std::atomic<bool> is_on;
  std::atomic<cublasLogCallback> callback = nullptr;
  std::mutex mutex;  ///< for the rest
  bool to_stdout = false;
  bool to_stderr = false;
  std::FILE* file = nullptr;
};

/// Never destroyed, since a program's static destructors may still make calls.
CallLog& call_log() {
  static CallLog& log = *new CallLog;
  return log;
}

}  // namespace

void log_call() {
  CallLog& log = call_log();
  if (!log.is_on) return;
  const std::string line = std::string("cuBLAS: ") + libraries::current_function() + " called\n";
  if (const cublasLogCallback callback = log.callback) callback(line.c_str());
  const std::scoped_lock lock(log.mutex);
  for (std::FILE* file :
       {log.to_stdout ? stdout : nullptr, log.to_stderr ? stderr : nullptr, log.file}) {
    if (file == nullptr) continue;
    std::fputs(line.c_str(), file);
    std::fflush(file);
  }
}

void configure_log(int is_on, int to_stdout, int to_stderr, const char* path) {
  CallLog& log = call_log();
  const std::scoped_lock lock(log.mutex);
  std::FILE* file = nullptr;
  if (is_on != 0 && path != nullptr && *path != '\0') {
    file = std::fopen(path, "we");
    require(file != nullptr);
  }
  if (log.file != nullptr) std::fclose(log.file);
  log.file = file;
  log.to_stdout = to_stdout != 0;
  log.to_stderr = to_stderr != 0;
  log.is_on = is_on != 0;
}

void set_log_callback(cublasLogCallback callback) { call_log().callback = callback; }

void get_log_callback(cublasLogCallback* callback) { answer(callback, call_log().callback.load()); }

}  // namespace anywarp::blas

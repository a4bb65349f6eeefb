// The log of calls, which a program or CUBLAS_LOGINFO_DBG and CUBLAS_LOGDEST_DBG turn on.
#pragma once

#include <cublas_api.h>

namespace anywarp::blas {

/// Writes a line with the running function's name, if the log is on.
void log_call();

void configure_log(int is_on, int to_stdout, int to_stderr, const char* path);
void set_log_callback(cublasLogCallback callback);
void get_log_callback(cublasLogCallback* callback);

}  // namespace anywarp::blas

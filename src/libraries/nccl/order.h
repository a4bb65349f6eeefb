// Keeps one rank's work on a communicator in the order of its calls, whatever the streams.
#pragma once

#include <cuda.h>

#include <functional>
#include <span>

namespace anywarp::nccl {

/// Makes a context current while it lives. The calls of the driver that are made meanwhile do no
/// harm to another stream's capture.
class InContext {
 public:
  explicit InContext(CUcontext context);
  InContext(const InContext&) = delete;
  InContext& operator=(const InContext&) = delete;
  ~InContext();

 private:
  CUstreamCaptureMode mode_ = CU_STREAM_CAPTURE_MODE_RELAXED;
};

/// Its context must be current for each of these. Its events go with `close` or with the context,
/// since a graph may drop the last reference to it on any thread.
class Order {
 public:
  void open();
  void close();

  /// `submit` puts work in the first stream. That work follows the communicator's earlier work, and
  /// stands in all of the streams.
  void append(std::span<const CUstream> streams, const std::function<void()>& submit);
  [[nodiscard]] bool is_idle() const;
  CUresult wait() const;  // NOLINT(*-nodiscard): destroying succeeds anyway

 private:
  CUevent last_ = nullptr;
  CUevent last_captured_ = nullptr;
  cuuint64_t last_capture_ = 0;
  CUevent between_streams_ = nullptr;
};

/// 0 if the stream is not being captured.
cuuint64_t capture_of(CUstream stream);

}  // namespace anywarp::nccl

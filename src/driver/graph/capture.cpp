// Stream capture: work that is put in a stream becomes a graph's nodes, and does not run.
//
// The graph must have the order that the streams would have given the work, and events may draw
// other streams in. Here b and c both come after a, and d after both:
//
//     stream 1:  begin, a, record e1,  b,  wait for e2, d, end
//     stream 2:            wait for e1, c, record e2
//
// Each captured stream has a CapturePoint: the nodes that its next node depends on. A new node
// becomes the whole of that point. Recording an event copies the point to the event, and waiting
// for the event adds it to the waiting stream's, which thereby joins the capture. At the end the
// first stream's point must come after every other's.
//
// A call that would wait for captured work, or whose effect the graph would not repeat, fails and
// makes the capture invalid. The `forbid` functions are those checks.
#include "driver/graph/capture.h"

#include <algorithm>
#include <thread>
#include <unordered_set>

#include "driver/graph/graph.h"
#include "support/internal_error.h"

namespace anywarp::driver {

struct Capture {
  std::uint64_t id = 0;
  CUstreamCaptureMode mode{};
  std::thread::id thread = std::this_thread::get_id();
  GraphPtr graph;  ///< null once it has ended
  bool owns_graph = false;
  bool is_invalid = false;
  /// Where it began, and then those that have joined.
  std::vector<StreamPtr> streams;
  std::vector<Resources::Ticket> memberships;  ///< one for each stream
};

namespace {

/// Lets calls skip the lock of graphs while nothing is captured.
std::atomic<std::size_t> capture_count = 0;
thread_local CUstreamCaptureMode thread_mode = CU_STREAM_CAPTURE_MODE_GLOBAL;

std::vector<std::shared_ptr<Capture>>& captures() {
  static auto& all = *new std::vector<std::shared_ptr<Capture>>;
  return all;
}

template <class Predicate>
void forbid(CUresult code, Predicate is_harmed) {
  if (capture_count == 0) return;
  const GraphLock lock;
  bool harms = false;
  for (const auto& capture : captures()) {
    if (is_harmed(*capture)) capture->is_invalid = harms = true;
  }
  require(!harms, code);
}

bool has_stream_in(const Capture& capture, const Context& context) {
  return std::ranges::any_of(capture.streams,
                             [&](const StreamPtr& stream) { return &stream->context == &context; });
}

/// Whether the stream is a legacy one that would wait for the capture's work.
bool would_wait_for(const Stream& stream, const Capture& capture) {
  return std::ranges::any_of(capture.streams, [&](const StreamPtr& other) {
    return other->kind == Stream::Kind::kBlocking && other->legacy == &stream;
  });
}

Capture& capture_of(Stream& stream) {
  require(stream.captured.capture != nullptr, CUDA_ERROR_ILLEGAL_STATE);
  return *stream.captured.capture;
}

void add_dependencies(CapturePoint& point, const CUgraphNode* nodes, const CUgraphEdgeData* edges,
                      std::size_t count) {
  for (std::size_t i = 0; i < count; ++i) {
    if (std::ranges::count(point.nodes, nodes[i]) != 0) continue;
    point.nodes.push_back(nodes[i]);
    point.edges.push_back(edges != nullptr ? edges[i] : CUgraphEdgeData{});
  }
}

void check_members(const Graph& graph, const CUgraphNode* nodes, std::size_t count) {
  require(count == 0 || nodes != nullptr);
  for (std::size_t i = 0; i < count; ++i) require(&node_of(nodes[i]).graph == &graph);
}

GraphPtr end(const std::shared_ptr<Capture> capture) {  // NOLINT(*-value-param): its holders let go
  GraphPtr graph = std::move(capture->graph);
  support::ensure(graph != nullptr, "a capture ends once");
  for (const StreamPtr& stream : std::exchange(capture->streams, {})) stream->captured = {};
  for (const Resources::Ticket& ticket : std::exchange(capture->memberships, {})) ticket.release();
  std::erase(captures(), capture);
  --capture_count;
  return graph;
}

/// A stream's part in a capture, which the stream's context owns. The capture cannot outlast it.
struct Membership final : Resource {
  explicit Membership(std::shared_ptr<Capture> capture) : capture(std::move(capture)) {}
  ~Membership() override {
    const GraphLock lock;
    if (capture->graph != nullptr) end(capture);
  }

  const std::shared_ptr<Capture> capture;
};

void join(const std::shared_ptr<Capture>& capture, Stream& stream) {
  stream.captured = {.capture = capture};
  capture->streams.push_back(stream.shared_from_this());
  capture->memberships.push_back(
      stream.context.resources.own(std::make_unique<Membership>(capture)));
}

void begin(const StreamPtr& stream, CUstreamCaptureMode mode, const GraphPtr& graph) {
  static std::uint64_t next_id = 1;
  require(static_cast<unsigned>(mode) <= CU_STREAM_CAPTURE_MODE_RELAXED);
  require(stream->kind != Stream::Kind::kLegacy, CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
  require(stream->captured.capture == nullptr, CUDA_ERROR_ILLEGAL_STATE);
  const auto capture = std::make_shared<Capture>();
  capture->id = next_id++;
  capture->mode = mode;
  capture->owns_graph = graph == nullptr;
  capture->graph = graph != nullptr ? graph : std::make_shared<Graph>();
  captures().push_back(capture);
  ++capture_count;
  join(capture, *stream);
}

/// Whether the stream where it began comes after the work of all the others.
bool is_joined(const Capture& capture) {
  if (capture.streams.size() == 1) return true;
  std::vector<Node*> last;
  for (CUgraphNode handle : capture.streams.front()->captured.nodes)
    last.push_back(&node_of(handle));
  std::unordered_set<CUgraphNode> reached;
  visit_ancestors(last, [&](Node& node) {
    reached.insert(node.handle());
    return true;
  });
  return std::ranges::all_of(capture.streams, [&](const StreamPtr& stream) {
    return std::ranges::all_of(stream->captured.nodes,
                               [&](CUgraphNode node) { return reached.contains(node); });
  });
}

void capture_event_node(Stream& stream, CUgraphNodeType type, Event& event) {
  CUgraphNodeParams node{.type = type};
  node.eventWait.event = reinterpret_cast<CUevent>(&event);
  capture_node(stream, node);
}

}  // namespace

bool is_captured(Stream& stream) {
  if (capture_count == 0) return false;
  if (stream.kind == Stream::Kind::kLegacy) {
    forbid(CUDA_ERROR_STREAM_CAPTURE_IMPLICIT,
           [&](const Capture& capture) { return would_wait_for(stream, capture); });
    return false;
  }
  const GraphLock lock;
  if (stream.captured.capture == nullptr) return false;
  require(!stream.captured.capture->is_invalid, CUDA_ERROR_STREAM_CAPTURE_INVALIDATED);
  return true;
}

void capture_node(Stream& stream, CUgraphNodeParams& parameters, const CUlaunchConfig* launch) {
  const GraphLock lock;
  Capture& capture = capture_of(stream);
  CapturePoint& point = stream.captured;
  try {
    Node& node = add_node(*capture.graph, point.nodes.data(), point.edges.data(),
                          point.nodes.size(), parameters);
    if (launch != nullptr) {
      auto& kernel = std::get<KernelOperation>(node.operation);
      kernel.priority = stream.priority;
      for (const CUlaunchAttribute& attribute : std::span(launch->attrs, launch->numAttrs)) {
        set_attribute(kernel, attribute.id, attribute.value);
      }
    }
    point.nodes = {node.handle()};
    point.edges = {CUgraphEdgeData{}};
  } catch (...) {
    capture.is_invalid = true;
    throw;
  }
}

void capture_native(Stream& stream, std::shared_ptr<const cpu::NativeCall> call) {
  const GraphLock lock;
  CUgraphNodeParams empty{.type = CU_GRAPH_NODE_TYPE_EMPTY};
  capture_node(stream, empty);
  Node& node = node_of(stream.captured.nodes.front());
  node.type = CU_GRAPH_NODE_TYPE_KERNEL;
  node.operation = NativeOperation{&stream.context.device, std::move(call)};
}

void invalidate(Stream& stream, CUresult code) {
  const GraphLock lock;
  capture_of(stream).is_invalid = true;
  throw cpu::Error(code);
}

bool capture_record(Stream& stream, const std::shared_ptr<Event>& event, bool is_external) {
  if (!is_captured(stream)) {
    require(!is_external, CUDA_ERROR_ILLEGAL_STATE);
    return false;
  }
  const GraphLock lock;
  if (is_external) {
    capture_event_node(stream, CU_GRAPH_NODE_TYPE_EVENT_RECORD, *event);
  } else {
    event->captured = stream.captured;
    event->is_captured = true;
  }
  return true;
}

bool capture_wait(Stream& stream, const std::shared_ptr<Event>& event, bool is_external) {
  if (!is_captured(stream) && !event->is_captured) {
    require(!is_external, CUDA_ERROR_ILLEGAL_STATE);
    return false;
  }
  const GraphLock lock;
  if (is_external) {
    capture_event_node(stream, CU_GRAPH_NODE_TYPE_WAIT_EVENT, *event);
    return true;
  }
  if (!event->is_captured) {
    if (event->last_record() != nullptr) invalidate(stream, CUDA_ERROR_STREAM_CAPTURE_ISOLATION);
    return true;
  }
  const auto& [capture, nodes, edges] = event->captured;
  require(capture->graph != nullptr);
  require(!capture->is_invalid, CUDA_ERROR_STREAM_CAPTURE_INVALIDATED);
  if (stream.kind == Stream::Kind::kLegacy) {
    capture->is_invalid = true;
    throw cpu::Error(CUDA_ERROR_STREAM_CAPTURE_IMPLICIT);
  }
  if (stream.captured.capture == nullptr) {
    join(capture, stream);
  } else if (stream.captured.capture != capture) {
    capture->is_invalid = true;
    invalidate(stream, CUDA_ERROR_STREAM_CAPTURE_MERGE);
  }
  add_dependencies(stream.captured, nodes.data(), edges.data(), nodes.size());
  return true;
}

void forbid_during_capture() {
  if (thread_mode == CU_STREAM_CAPTURE_MODE_RELAXED) return;
  forbid(CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED, [](const Capture& capture) {
    if (capture.thread == std::this_thread::get_id())
      return capture.mode != CU_STREAM_CAPTURE_MODE_RELAXED;
    return capture.mode == CU_STREAM_CAPTURE_MODE_GLOBAL &&
           thread_mode == CU_STREAM_CAPTURE_MODE_GLOBAL;
  });
}

void forbid_captures_in(Context& context) {
  forbid(CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED,
         [&](const Capture& capture) { return has_stream_in(capture, context); });
  forbid_during_capture();
}

void forbid_captured(Event& event) {
  if (!event.is_captured) return;
  const GraphLock lock;
  require(event.captured.capture->graph != nullptr);
  event.captured.capture->is_invalid = true;
  throw cpu::Error(CUDA_ERROR_CAPTURED_EVENT);
}

void abandon_capture(Stream& stream) {
  if (capture_count == 0) return;
  const GraphLock lock;
  const std::shared_ptr<Capture>& capture = stream.captured.capture;
  if (capture != nullptr && capture->streams.front().get() == &stream) end(capture);
}

extern "C" {

CUresult cuStreamBeginCapture(CUstream stream, CUstreamCaptureMode mode) {
  return with_graphs([&](Context& context) { begin(context.find_stream(stream), mode, nullptr); });
}

CUresult cuStreamBeginCaptureToGraph(CUstream handle, CUgraph graph, const CUgraphNode* after,
                                     const CUgraphEdgeData* edges, size_t count,
                                     CUstreamCaptureMode mode) {
  return with_graphs([&](Context& context) {
    const StreamPtr stream = context.find_stream(handle);
    check_members(graph_of(graph), after, count);
    begin(stream, mode, graph_of(graph).shared_from_this());
    add_dependencies(stream->captured, after, edges, count);
  });
}

CUresult cuStreamEndCapture(CUstream handle, CUgraph* result) {
  return with_graphs([&](Context& context) {
    if (result != nullptr) *result = nullptr;
    const StreamPtr stream = context.find_stream(handle);
    const Capture& capture = capture_of(*stream);
    if (capture.streams.front() != stream) invalidate(*stream, CUDA_ERROR_STREAM_CAPTURE_UNMATCHED);
    CUresult code = CUDA_SUCCESS;
    if (capture.mode != CU_STREAM_CAPTURE_MODE_RELAXED &&
        capture.thread != std::this_thread::get_id()) {
      code = CUDA_ERROR_STREAM_CAPTURE_WRONG_THREAD;
    } else if (capture.is_invalid) {
      code = CUDA_ERROR_STREAM_CAPTURE_INVALIDATED;
    } else if (!is_joined(capture)) {
      code = CUDA_ERROR_STREAM_CAPTURE_UNJOINED;
    }
    const bool owns_graph = capture.owns_graph;
    const GraphPtr graph = end(stream->captured.capture);
    if (code == CUDA_SUCCESS && result != nullptr)
      *result = owns_graph ? give_to_program(graph) : graph->handle();
    return code;
  });
}

CUresult cuStreamGetCaptureInfo(CUstream handle, CUstreamCaptureStatus* status, cuuint64_t* id,
                                CUgraph* graph, const CUgraphNode** after,
                                const CUgraphEdgeData** edges, size_t* count) {
  return with_graphs([&](Context& context) {
    const StreamPtr stream = context.find_stream(handle);
    out(status) = CU_STREAM_CAPTURE_STATUS_NONE;
    require(std::ranges::none_of(
                captures(), [&](const auto& capture) { return would_wait_for(*stream, *capture); }),
            CUDA_ERROR_STREAM_CAPTURE_IMPLICIT);
    const CapturePoint& point = stream->captured;
    if (point.capture == nullptr) return;
    *status = point.capture->is_invalid ? CU_STREAM_CAPTURE_STATUS_INVALIDATED
                                        : CU_STREAM_CAPTURE_STATUS_ACTIVE;
    if (point.capture->is_invalid) return;
    require(after == nullptr || edges != nullptr || std::ranges::all_of(point.edges, is_plain),
            CUDA_ERROR_LOSSY_QUERY);
    if (id != nullptr) *id = point.capture->id;
    if (graph != nullptr) *graph = point.capture->graph->handle();
    if (after != nullptr) *after = point.nodes.data();
    if (edges != nullptr) *edges = point.edges.data();
    if (count != nullptr) *count = point.nodes.size();
  });
}

CUresult cuStreamIsCapturing(CUstream stream, CUstreamCaptureStatus* status) {
  return cuStreamGetCaptureInfo(stream, status, nullptr, nullptr, nullptr, nullptr, nullptr);
}

CUresult cuStreamUpdateCaptureDependencies(CUstream handle, CUgraphNode* after,
                                           const CUgraphEdgeData* edges, size_t count,
                                           unsigned flags) {
  return with_graphs([&](Context& context) {
    require(flags <= CU_STREAM_SET_CAPTURE_DEPENDENCIES);
    const StreamPtr stream = context.find_stream(handle);
    require(is_captured(*stream), CUDA_ERROR_ILLEGAL_STATE);
    check_members(*capture_of(*stream).graph, after, count);
    // A copy, since the arguments may point into the stream's own lists.
    CapturePoint point = flags == CU_STREAM_SET_CAPTURE_DEPENDENCIES
                             ? CapturePoint{stream->captured.capture, {}, {}}
                             : stream->captured;
    add_dependencies(point, after, edges, count);
    stream->captured = std::move(point);
  });
}

CUresult cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode* mode) {
  return guarded([&] {
    require(static_cast<unsigned>(out(mode)) <= CU_STREAM_CAPTURE_MODE_RELAXED);
    std::swap(*mode, thread_mode);
  });
}

}  // extern "C"
}  // namespace anywarp::driver

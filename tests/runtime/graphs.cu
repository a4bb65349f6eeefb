// Graphs, whether built node by node or captured.
#include <cooperative_groups.h>
#include <unistd.h>

#include <atomic>
#include <fstream>
#include <functional>
#include <iterator>
#include <thread>

#include "harness.h"

namespace {

using Ints = std::vector<int>;

__device__ int table[4];

/// Shows both what ran and in which order.
__global__ void append(int* number, int digit) { *number = *number * 10 + digit; }

__global__ void count_down(cudaGraphConditionalHandle handle, int* left) {
  cudaGraphSetConditional(handle, --*left > 0);
}

__global__ void pick(cudaGraphConditionalHandle handle, const int* value) {
  cudaGraphSetConditional(handle, *value);
}

__global__ void count_together(int* count) {
  atomicAdd(count, 1);
  cooperative_groups::this_grid().sync();
  if (blockIdx.x == 0) count[1] = count[0];
}

struct Append {
  Append(int* number, int digit) : number(number), digit(digit) {
    node.func = reinterpret_cast<void*>(append);
    node.kernelParams = arguments;
  }

  [[nodiscard]] const cudaKernelNodeParams& get() const { return node; }

  int* number;
  int digit;
  void* arguments[2] = {static_cast<void*>(&number), &digit};
  cudaKernelNodeParams node{};
};

cudaGraphNode_t add_append(cudaGraph_t graph, int* number, int digit,
                           const std::vector<cudaGraphNode_t>& after = {}) {
  cudaGraphNode_t node = nullptr;
  const Append kernel(number, digit);
  OK(cudaGraphAddKernelNode(&node, graph, after.data(), after.size(), &kernel.node));
  return node;
}

/// What one launch makes of a zero.
int run(cudaGraphExec_t exec, int* number) {
  OK(cudaMemset(number, 0, sizeof(int)));
  OK(cudaGraphLaunch(exec, nullptr));
  return download(number);
}

void follow(cudaStream_t later, cudaStream_t earlier) {
  cudaEvent_t event = new_event();
  OK(cudaEventRecord(event, earlier));
  OK(cudaStreamWaitEvent(later, event));
}

cudaGraph_t* add_conditional(cudaGraph_t graph, cudaGraphConditionalHandle handle,
                             cudaGraphConditionalNodeType type, unsigned bodies,
                             const std::vector<cudaGraphNode_t>& after = {}) {
  cudaGraphNodeParams parameters = {};
  parameters.type = cudaGraphNodeTypeConditional;
  parameters.conditional = {handle, type, bodies, nullptr};
  cudaGraphNode_t node = nullptr;
  OK(cudaGraphAddNode(&node, graph, after.data(), nullptr, after.size(), &parameters));
  return parameters.conditional.phGraph_out;
}

cudaGraphNode_t add_setter(cudaGraph_t graph, void* kernel, cudaGraphConditionalHandle handle,
                           int* value, const std::vector<cudaGraphNode_t>& after = {}) {
  void* arguments[] = {&handle, static_cast<void*>(&value)};
  cudaGraphNodeParams parameters = {};
  parameters.type = cudaGraphNodeTypeKernel;
  parameters.kernel = {kernel, dim3(1), dim3(1), 0, arguments, nullptr};
  cudaGraphNode_t node = nullptr;
  OK(cudaGraphAddNode(&node, graph, after.data(), nullptr, after.size(), &parameters));
  return node;
}

std::size_t reserved_for_graphs() {
  std::size_t bytes = 1;
  OK(cudaDeviceGetGraphMemAttribute(0, cudaGraphMemAttrReservedMemCurrent, &bytes));
  return bytes;
}

}  // namespace

TEST(graph_edges_decide_the_order) {
  int* number = device_zeros();
  cudaGraph_t graph = new_graph();
  cudaGraphNode_t nodes[] = {add_append(graph, number, 1), add_append(graph, number, 2),
                             add_append(graph, number, 3)};
  cudaGraphNode_t from[] = {nodes[2], nodes[0]};
  cudaGraphNode_t to[] = {nodes[0], nodes[1]};
  OK(cudaGraphAddDependencies(graph, from, to, nullptr, 2));
  INVALID(cudaGraphAddDependencies(graph, from, to, nullptr, 1));
  EXPECT(run(instantiate(graph), number) == 312);

  cudaGraphNode_t found[2] = {};
  std::size_t count = 2;
  OK(cudaGraphGetRootNodes(graph, found, &count));
  EXPECT(count == 1 && found[0] == nodes[2] && found[1] == nullptr);
  OK(cudaGraphNodeGetDependentNodes(nodes[0], found, nullptr, &count));
  EXPECT(found[0] == nodes[1]);
  OK(cudaGraphNodeGetDependencies(nodes[0], found, nullptr, &count));
  EXPECT(found[0] == nodes[2]);
  OK(cudaGraphGetEdges(graph, nullptr, nullptr, nullptr, &count));
  EXPECT(count == 2);

  cudaGraphExec_t exec = nullptr;
  OK(cudaGraphAddDependencies(graph, &nodes[1], &nodes[2], nullptr, 1));
  INVALID(cudaGraphInstantiate(&exec, graph, 0));
  OK(cudaGraphRemoveDependencies(graph, &nodes[0], &nodes[1], nullptr, 1));
  OK(cudaGraphInstantiate(&exec, graph, nullptr, nullptr, 0));
  EXPECT(run(exec, number) == 231);

  cudaGraph_t clone = nullptr;
  OK(cudaGraphClone(&clone, graph));
  OK(cudaGraphNodeFindInClone(found, nodes[0], clone));
  OK(cudaGraphDestroyNode(found[0]));
  EXPECT(run(instantiate(clone), number) == 23 && node_count(graph) == 3);

  const std::string path = "/tmp/anywarp_graph_" + std::to_string(getpid()) + ".dot";
  OK(cudaGraphDebugDotPrint(graph, path.c_str(), 0));
  std::ifstream file(path);
  const std::string text{std::istreambuf_iterator<char>(file), {}};
  EXPECT(contains(text, "digraph") && contains(text, "append") && contains(text, "->"));
  std::remove(path.c_str());
}

TEST(graph_nodes_of_every_kind_run_and_keep_their_parameters) {
  int* on_device = device_zeros(4);
  int* result = mapped_zeros(4);
  cudaGraph_t child = new_graph();
  add_append(child, on_device + 1, 5);
  cudaGraph_t graph = new_graph();
  cudaGraphNode_t n[7] = {};
  cudaMemsetParams fill{on_device, 0, 7, sizeof(int), 4, 1};
  cudaHostNodeParams call{[](void* data) { ++static_cast<int*>(data)[3]; }, result};
  cudaEvent_t done = new_event();
  OK(cudaGraphAddMemsetNode(&n[0], graph, nullptr, 0, &fill));
  OK(cudaGraphAddChildGraphNode(&n[1], graph, &n[0], 1, child));
  OK(cudaGraphAddMemcpyNodeToSymbol(&n[2], graph, &n[1], 1, table, on_device, sizeof table, 0,
                                    cudaMemcpyDeviceToDevice));
  OK(cudaGraphAddEmptyNode(&n[3], graph, &n[2], 1));
  OK(cudaGraphAddMemcpyNodeFromSymbol(&n[4], graph, &n[3], 1, result, table, sizeof table, 0,
                                      cudaMemcpyDeviceToHost));
  OK(cudaGraphAddHostNode(&n[5], graph, &n[4], 1, &call));
  OK(cudaGraphAddEventRecordNode(&n[6], graph, &n[5], 1, done));
  OK(cudaGraphDestroy(child));
  OK(cudaGraphLaunch(instantiate(graph), new_stream()));
  OK(cudaEventSynchronize(done));
  EXPECT(Ints(result, result + 4) == Ints{7, 75, 7, 8});

  cudaMemcpy3DParms copy{};
  OK(cudaGraphMemcpyNodeGetParams(n[4], &copy));
  EXPECT(copy.dstPtr.ptr == result && copy.extent.width == sizeof table &&
         copy.kind == cudaMemcpyDeviceToHost);
  OK(cudaGraphMemsetNodeGetParams(n[0], &(fill = {})));
  EXPECT(fill.dst == on_device && fill.value == 7 && fill.width == 4);
  INVALID(cudaGraphMemsetNodeGetParams(n[1], &fill));
  OK(cudaGraphChildGraphNodeGetGraph(n[1], &child));
  std::size_t count = 1;
  OK(cudaGraphGetNodes(child, n, &count));
  cudaKernelNodeParams kernel{};
  OK(cudaGraphKernelNodeGetParams(n[0], &kernel));
  EXPECT(kernel.func == reinterpret_cast<void*>(append) &&
         *static_cast<int*>(kernel.kernelParams[1]) == 5);
  cudaKernelNodeAttrValue value{};
  value.priority = -1;
  OK(cudaGraphKernelNodeSetAttribute(n[0], cudaKernelNodeAttributePriority, &value));
  OK(cudaGraphKernelNodeGetAttribute(n[0], cudaKernelNodeAttributePriority, &(value = {})));
  EXPECT(value.priority == -1);
  INVALID(cudaGraphAddMemcpyNode1D(n, graph, nullptr, 0, on_device, result, 1 << 30,
                                   cudaMemcpyHostToDevice));
}

TEST(graph_launches_wait_for_events_and_for_each_other) {
  int* number = mapped_zeros();
  cudaEvent_t event = new_event();
  cudaGraph_t graph = new_graph();
  cudaGraphNode_t wait = nullptr;
  OK(cudaGraphAddEventWaitNode(&wait, graph, nullptr, 0, event));
  cudaGraphNode_t node = add_append(graph, number, 2, {wait});
  cudaGraphExec_t exec = instantiate(graph);
  cudaStream_t held = new_stream();
  Gate gate(held);
  append<<<1, 1, 0, held>>>(number, 1);
  OK(cudaEventRecord(event, held));
  OK(cudaGraphLaunch(exec, new_stream()));
  OK(cudaGraphExecEventWaitNodeSetEvent(exec, wait, new_event()));
  OK(cudaGraphExecKernelNodeSetParams(exec, node, &Append(number, 3).get()));
  OK(cudaGraphLaunch(exec, new_stream()));
  gate.open();
  OK(cudaGraphExecDestroy(exec));
  OK(cudaDeviceSynchronize());
  EXPECT(*number == 123);
}

TEST(graph_updates_change_parameters_but_not_shape) {
  int* number = device_zeros();
  const auto digits = [&](const Ints& all) {
    return captured([&](cudaStream_t stream) {
      for (const int digit : all) append<<<1, 1, 0, stream>>>(number, digit);
    });
  };
  cudaGraph_t graph = digits({1, 2});
  cudaGraphExec_t exec = instantiate(graph);
  cudaGraphExecUpdateResultInfo info{};
  OK(cudaGraphExecUpdate(exec, digits({3, 4}), &info));
  EXPECT(info.result == cudaGraphExecUpdateSuccess && run(exec, number) == 34);
  EXPECT_ERROR(cudaErrorGraphExecUpdateFailure, cudaGraphExecUpdate(exec, digits({5}), &info));
  EXPECT(info.result == cudaGraphExecUpdateErrorTopologyChanged);
  cudaGraph_t other = captured([&](cudaStream_t stream) {
    append<<<1, 1, 0, stream>>>(number, 6);
    OK(cudaMemsetAsync(number, 0, sizeof(int), stream));
  });
  EXPECT_ERROR(cudaErrorGraphExecUpdateFailure, cudaGraphExecUpdate(exec, other, &info));
  EXPECT(info.result == cudaGraphExecUpdateErrorNodeTypeChanged && run(exec, number) == 34);

  cudaGraphNode_t first = nullptr;
  std::size_t count = 1;
  OK(cudaGraphGetRootNodes(graph, &first, &count));
  OK(cudaGraphNodeSetEnabled(exec, first, 0));
  OK(cudaGraphExecUpdate(exec, digits({7, 8}), &info));
  EXPECT(run(exec, number) == 8);
  OK(cudaGraphNodeSetEnabled(exec, first, 1));
  OK(cudaGraphKernelNodeSetParams(first, &Append(number, 9).get()));
  EXPECT(run(exec, number) == 78 && run(instantiate(graph), number) == 92);
}

TEST(capture_follows_forks_and_joins_and_runs_nothing) {
  int* numbers = device_zeros(2);
  int* result = mapped_zeros(3);
  cudaStream_t side = new_stream();
  cudaGraph_t graph = captured([&](cudaStream_t stream) {
    OK(cudaMemset2DAsync(numbers, sizeof(int), 0, sizeof(int), 2, stream));
    follow(side, stream);
    append<<<1, 1, 0, stream>>>(numbers, 1);
    append<<<1, 1, 0, side>>>(numbers + 1, 2);
    follow(stream, side);
    cudaStreamCaptureStatus status{};
    const cudaGraphNode_t* last = nullptr;
    std::size_t count = 0;
    cudaGraph_t growing = nullptr;
    OK(cudaStreamGetCaptureInfo(stream, &status, nullptr, &growing, &last, nullptr, &count));
    EXPECT(status == cudaStreamCaptureStatusActive && count == 2);
    cudaGraphNode_t added = add_append(growing, numbers, 3, {last, last + count});
    OK(cudaStreamUpdateCaptureDependencies(stream, &added, nullptr, 1,
                                           cudaStreamSetCaptureDependencies));
    OK(cudaMemcpyAsync(result, numbers, 2 * sizeof(int), cudaMemcpyDeviceToHost, stream));
    OK(cudaLaunchHostFunc(stream, [](void* data) { ++*static_cast<int*>(data); }, result + 2));
  });
  EXPECT(node_count(graph) == 6 && download(numbers, 2) == Ints{0, 0} && result[2] == 0);
  cudaGraphExec_t exec = instantiate(graph);
  for (int i = 0; i < 3; ++i) OK(cudaGraphLaunch(exec, side));
  OK(cudaStreamSynchronize(side));
  EXPECT(Ints(result, result + 3) == Ints{13, 2, 3});
}

TEST(capture_takes_cooperative_launches) {
  int* count = device_zeros(2);
  cudaGraphExec_t exec = instantiate(captured([&](cudaStream_t stream) {
    void* arguments[] = {static_cast<void*>(&count)};
    OK(cudaLaunchCooperativeKernel(count_together, 4, 1, arguments, 0, stream));
  }));
  for (int i = 0; i < 2; ++i) OK(cudaGraphLaunch(exec, nullptr));
  EXPECT(download(count, 2) == Ints{8, 8});
}

TEST(capture_refuses_what_a_graph_cannot_repeat) {
  constexpr cudaError_t kFine = cudaSuccess;
  constexpr cudaError_t kRefused = cudaErrorStreamCaptureUnsupported;
  constexpr cudaError_t kImplicit = cudaErrorStreamCaptureImplicit;
  constexpr cudaError_t kEvent = cudaErrorCapturedEvent;
  constexpr cudaError_t kIsolated = cudaErrorStreamCaptureIsolation;
  int* number = device_zeros();
  int* managed = nullptr;
  OK(cudaMallocManaged(&managed, sizeof(int)));
  void* spare = nullptr;
  int on_host = 0;
  cudaStream_t s = nullptr;
  cudaStream_t other = new_stream(cudaStreamNonBlocking);
  cudaEvent_t before = new_event();
  cudaEvent_t inside = new_event();
  OK(cudaEventRecord(before, other));
  cudaGraphExec_t exec =
      instantiate(captured([&](cudaStream_t stream) { append<<<1, 1, 0, stream>>>(number, 0); }));
  struct Case {
    const char* text;
    std::function<cudaError_t()> call;
    /// For a blocking stream in global mode, a non-blocking one, and that in relaxed mode.
    cudaError_t codes[3];
  };
#define CALL(...) #__VA_ARGS__, [&] { return __VA_ARGS__; }
  const Case cases[] = {
      {CALL(cudaStreamSynchronize(s)), {kRefused, kRefused, kRefused}},
      {CALL(cudaStreamQuery(s)), {kRefused, kRefused, kRefused}},
      {CALL(cudaDeviceSynchronize()), {kRefused, kRefused, kRefused}},
      {CALL(cudaStreamSynchronize(other)), {kRefused, kRefused, kFine}},
      {CALL(cudaStreamQuery(other)), {kRefused, kRefused, kFine}},
      {CALL(cudaStreamSynchronize(nullptr)), {kImplicit, kRefused, kFine}},
      {CALL(cudaEventQuery(before)), {kRefused, kRefused, kFine}},
      {CALL(cudaEventSynchronize(before)), {kRefused, kRefused, kFine}},
      {CALL(cudaEventQuery(inside)), {kEvent, kEvent, kEvent}},
      {CALL(cudaEventSynchronize(inside)), {kEvent, kEvent, kEvent}},
      {CALL(cudaStreamWaitEvent(s, before)), {kIsolated, kIsolated, kIsolated}},
      {CALL(cudaStreamWaitEvent(s, before, cudaEventWaitExternal)), {kFine, kFine, kFine}},
      {CALL(cudaStreamWaitEvent(s, new_event())), {kFine, kFine, kFine}},
      {CALL(cudaStreamWaitEvent(nullptr, inside)), {kImplicit, kImplicit, kImplicit}},
      {CALL(cudaFree(spare)), {kRefused, kRefused, kFine}},
      {CALL(cudaMalloc(&spare, 4)), {kRefused, kRefused, kFine}},
      {CALL(cudaMallocHost(&spare, 4)), {kRefused, kRefused, kFine}},
      {CALL(cudaMallocManaged(&spare, 4)), {kRefused, kRefused, kFine}},
      {CALL(cudaMallocAsync(&spare, 4, other)), {kRefused, kRefused, kFine}},
      {CALL(cudaFreeAsync(spare, other)), {kRefused, kRefused, kFine}},
      {CALL(cudaMemcpy(&on_host, number, 4, cudaMemcpyDefault)), {kImplicit, kFine, kFine}},
      {CALL(cudaMemset(number, 0, 4)), {kImplicit, kFine, kFine}},
      {CALL(cudaMemsetAsync(number, 0, 4, other)), {kFine, kFine, kFine}},
      {CALL(cudaMemcpyAsync(&on_host, number, 4, cudaMemcpyDefault, s)), {kFine, kFine, kFine}},
      {CALL(cudaGraphLaunch(exec, s)), {kRefused, kRefused, kRefused}},
      {CALL(cudaStreamAddCallback(
           s, [](cudaStream_t, cudaError_t, void*) {}, nullptr, 0)),
       {kRefused, kRefused, kRefused}},
      {CALL(cudaMemPrefetchAsync(managed, 4, cudaMemLocation{cudaMemLocationTypeDevice, 0}, 0, s)),
       {kRefused, kRefused, kRefused}},
      {CALL(cudaStreamAttachMemAsync(s, managed)), {kRefused, kRefused, kRefused}},
  };
#undef CALL
  for (const Case& each : cases) {
    for (int setting = 0; setting < 3; ++setting) {
      OK(cudaMalloc(&spare, 4));
      OK(cudaDeviceSynchronize());
      s = new_stream(setting == 0 ? cudaStreamDefault : cudaStreamNonBlocking);
      OK(cudaStreamBeginCapture(
          s, setting == 2 ? cudaStreamCaptureModeRelaxed : cudaStreamCaptureModeGlobal));
      OK(cudaMemsetAsync(number, 0, 4, s));
      OK(cudaEventRecord(inside, s));
      const cudaError_t code = each.call();
      expect_error(__FILE__, setting, each.text, code, each.codes[setting]);
      const cudaError_t later = code == kFine ? kFine : cudaErrorStreamCaptureInvalidated;
      expect_error("then work", setting, each.text, cudaMemsetAsync(number, 0, 4, s), later);
      cudaGraph_t graph = nullptr;
      expect_error("then end", setting, each.text, cudaStreamEndCapture(s, &graph), later);
      OK(cudaStreamDestroy(s));
    }
  }
}

TEST(capture_must_end_where_and_how_it_began) {
  int* number = device_zeros();
  cudaStream_t a = new_stream();
  cudaStream_t b = new_stream();
  cudaGraph_t graph = nullptr;
  const auto begin = [](cudaStream_t stream,
                        cudaStreamCaptureMode mode = cudaStreamCaptureModeGlobal) {
    return cudaStreamBeginCapture(stream, mode);
  };
  EXPECT_ERROR(cudaErrorStreamCaptureUnsupported, begin(cudaStreamLegacy));
  EXPECT_ERROR(cudaErrorIllegalState, cudaStreamEndCapture(a, &graph));
  EXPECT_ERROR(cudaErrorIllegalState,
               cudaEventRecordWithFlags(new_event(), a, cudaEventRecordExternal));

  OK(begin(a));
  EXPECT_ERROR(cudaErrorIllegalState, begin(a));
  cudaStreamCaptureStatus status{};
  EXPECT_ERROR(cudaErrorStreamCaptureImplicit, cudaStreamIsCapturing(nullptr, &status));
  follow(b, a);
  OK(cudaMemsetAsync(number, 0, 4, b));
  EXPECT_ERROR(cudaErrorStreamCaptureUnjoined, cudaStreamEndCapture(a, &graph));
  OK(cudaStreamIsCapturing(b, &status));
  EXPECT(status == cudaStreamCaptureStatusNone && graph == nullptr);

  OK(begin(a));
  follow(b, a);
  EXPECT_ERROR(cudaErrorStreamCaptureUnmatched, cudaStreamEndCapture(b, &graph));
  EXPECT_ERROR(cudaErrorStreamCaptureInvalidated, cudaStreamEndCapture(a, &graph));

  cudaEvent_t event = new_event();
  OK(begin(a));
  OK(begin(b));
  OK(cudaEventRecord(event, a));
  EXPECT_ERROR(cudaErrorStreamCaptureMerge, cudaStreamWaitEvent(b, event));
  EXPECT_ERROR(cudaErrorStreamCaptureInvalidated, cudaStreamEndCapture(a, &graph));
  EXPECT_ERROR(cudaErrorStreamCaptureInvalidated, cudaStreamEndCapture(b, &graph));
  INVALID(cudaEventQuery(event));
  INVALID(cudaStreamWaitEvent(b, event));

  void* memory = nullptr;
  OK(begin(a, cudaStreamCaptureModeThreadLocal));
  std::thread([&] { OK(cudaMalloc(&memory, 4)); }).join();
  cudaStreamCaptureMode mode = cudaStreamCaptureModeRelaxed;
  OK(cudaThreadExchangeStreamCaptureMode(&mode));
  OK(cudaMalloc(&memory, 4));
  OK(cudaThreadExchangeStreamCaptureMode(&mode));
  OK(cudaStreamEndCapture(a, &graph));

  OK(begin(a));
  std::thread([&] {
    EXPECT_ERROR(cudaErrorStreamCaptureUnsupported, cudaMalloc(&memory, 4));
  }).join();
  EXPECT_ERROR(cudaErrorStreamCaptureInvalidated, cudaStreamEndCapture(a, &graph));
  OK(begin(a));
  std::thread([&] {
    EXPECT_ERROR(cudaErrorStreamCaptureWrongThread, cudaStreamEndCapture(a, &graph));
  }).join();
  OK(cudaStreamIsCapturing(a, &status));
  EXPECT(status == cudaStreamCaptureStatusNone);
}

TEST(graph_memory_is_reused_and_may_outlive_a_launch) {
  constexpr std::size_t kBytes = 8 << 20;
  int* first = nullptr;
  int* second = nullptr;
  cudaGraph_t graph = captured([&](cudaStream_t stream) {
    OK(cudaMallocAsync(&first, kBytes, stream));
    OK(cudaFreeAsync(first, stream));
    OK(cudaMallocAsync(&second, kBytes, stream));
    OK(cudaMemsetAsync(second, 0, sizeof(int), stream));
    append<<<1, 1, 0, stream>>>(second, 4);
  });
  EXPECT(first == second && reserved_for_graphs() == 0);
  cudaGraph_t clone = nullptr;
  EXPECT_ERROR(cudaErrorNotSupported, cudaGraphClone(&clone, graph));
  cudaGraphExec_t exec = instantiate(graph);
  cudaGraphExec_t another = nullptr;
  EXPECT_ERROR(cudaErrorNotSupported, cudaGraphInstantiate(&another, graph, 0));
  OK(cudaGraphLaunch(exec, nullptr));
  INVALID(cudaGraphLaunch(exec, nullptr));
  OK(cudaDeviceSynchronize());
  OK(cudaDeviceGraphMemTrim(0));
  EXPECT(download(second) == 4 && reserved_for_graphs() >= kBytes);
  OK(cudaFreeAsync(second, nullptr));
  OK(cudaGraphLaunch(exec, nullptr));
  cudaGraph_t freeing = new_graph();
  cudaGraphNode_t node = nullptr;
  OK(cudaGraphAddMemFreeNode(&node, freeing, nullptr, 0, second));
  OK(cudaGraphLaunch(instantiate(freeing), nullptr));
  OK(cudaGraphExecDestroy(exec));

  exec = instantiate(graph, cudaGraphInstantiateFlagAutoFreeOnLaunch);
  for (int i = 0; i < 2; ++i) OK(cudaGraphLaunch(exec, nullptr));
  OK(cudaGraphExecDestroy(exec));
  OK(cudaGraphDestroy(graph));
  EXPECT(download(second) == 4);
  OK(cudaFree(second));
  OK(cudaDeviceGraphMemTrim(0));
  EXPECT(reserved_for_graphs() == 0);
}

TEST(graph_user_objects_last_until_the_last_launch_ends) {
  static std::atomic<int> destroyed{0};
  cudaUserObject_t object = nullptr;
  OK(cudaUserObjectCreate(
      &object, &destroyed, [](void* /*data*/) { ++destroyed; }, 1, cudaUserObjectNoDestructorSync));
  cudaGraph_t graph = new_graph();
  add_append(graph, device_zeros(), 1);
  OK(cudaGraphRetainUserObject(graph, object, 1, cudaGraphUserObjectMove));
  cudaGraphExec_t exec = instantiate(graph);
  OK(cudaGraphDestroy(graph));
  cudaStream_t stream = new_stream();
  Gate gate(stream);
  OK(cudaGraphLaunch(exec, stream));
  OK(cudaGraphExecDestroy(exec));
  EXPECT(destroyed == 0);
  gate.open();
  OK(cudaDeviceSynchronize());
  while (destroyed == 0) std::this_thread::yield();
}

TEST(graph_conditions_choose_bodies) {
  int* number = device_zeros();
  int* value = mapped_zeros();
  const auto answers = [&](cudaGraphConditionalNodeType type, unsigned count) {
    cudaGraph_t graph = new_graph();
    cudaGraphConditionalHandle handle = 0;
    OK(cudaGraphConditionalHandleCreate(&handle, graph));
    cudaGraph_t* bodies =
        add_conditional(graph, handle, type, count,
                        {add_setter(graph, reinterpret_cast<void*>(pick), handle, value)});
    for (unsigned i = 0; i < count; ++i) add_append(bodies[i], number, static_cast<int>(i) + 1);
    cudaGraphExec_t exec = instantiate(graph);
    Ints all;
    for (*value = 0; *value < 4; ++*value) all.push_back(run(exec, number));
    return all;
  };
  EXPECT(answers(cudaGraphCondTypeIf, 1) == Ints{0, 1, 1, 1});
  EXPECT(answers(cudaGraphCondTypeIf, 2) == Ints{2, 1, 1, 1});
  EXPECT(answers(cudaGraphCondTypeSwitch, 3) == Ints{1, 2, 3, 0});
}

TEST(graph_loops_start_from_their_defaults) {
  int* number = device_zeros();
  int* left = mapped_zeros(2);
  cudaGraph_t graph = new_graph();
  cudaGraphConditionalHandle outer = 0;
  cudaGraphConditionalHandle inner = 0;
  OK(cudaGraphConditionalHandleCreate(&outer, graph, 1, cudaGraphCondAssignDefault));
  cudaGraph_t body = *add_conditional(graph, outer, cudaGraphCondTypeWhile, 1);
  OK(cudaGraphConditionalHandleCreate(&inner, body, 1, cudaGraphCondAssignDefault));
  cudaGraphNode_t counter = add_setter(body, reinterpret_cast<void*>(count_down), outer, left,
                                       {add_append(body, number, 1)});
  cudaGraph_t inner_body = *add_conditional(body, inner, cudaGraphCondTypeWhile, 1, {counter});
  add_setter(inner_body, reinterpret_cast<void*>(count_down), inner, left + 1,
             {add_append(inner_body, number, 2)});
  cudaGraphExec_t exec = instantiate(graph);
  for (int i = 0; i < 2; ++i) {
    left[0] = 3;
    left[1] = 2;
    const int digits = run(exec, number);
    EXPECT_OR_SAY(digits == 12211, "expected 12211, not %d", digits);
  }
  cudaGraphNode_t node = nullptr;
  const cudaHostNodeParams call{[](void* /*data*/) {}, nullptr};
  OK(cudaGraphExecDestroy(exec));
  OK(cudaGraphAddHostNode(&node, body, nullptr, 0, &call));
  Capture errors(stderr);
  INVALID(cudaGraphInstantiate(&exec, graph, 0));
  const std::string message = errors.finish();
  EXPECT(!on_cpu() || contains(message, "host"));
}

TEST(graph_handles_are_checked) {
  only_on_cpu();
  cudaGraph_t graph = new_graph();
  add_append(graph, device_zeros(), 1);
  cudaGraphExec_t exec = instantiate(graph);
  OK(cudaDeviceReset());
  INVALID(cudaGraphLaunch(exec, nullptr));
  Capture errors(stderr);
  EXPECT_ERROR(cudaErrorInvalidResourceHandle, cudaGraphInstantiate(&exec, graph, 0));
  EXPECT(contains(errors.finish(), "reset"));
  OK(cudaGraphDestroy(graph));
  INVALID(cudaGraphDestroy(graph));
}

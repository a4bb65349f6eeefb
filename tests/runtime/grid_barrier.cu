// grid.sync() works in every cooperative launch, however the launch is made.
#include <cooperative_groups.h>
#include <cuda.h>

#include "harness.h"

namespace {

namespace cg = cooperative_groups;

constexpr int kRounds = 20;

/// Counts in tally[1] the times that a block saw all others arrive, and none run ahead.
__global__ void meet(int* tally) {
  const cg::grid_group grid = cg::this_grid();
  if (grid.thread_rank() == 0) tally[0] = tally[1] = 0;
  grid.sync();
  for (unsigned round = 1; round <= kRounds; ++round) {
    if (threadIdx.x == 0) atomicAdd(tally, 1);
    grid.sync();
    if (threadIdx.x == 0 && tally[0] == static_cast<int>(round * gridDim.x))
      atomicAdd(tally + 1, 1);
    grid.sync();
  }
}

__global__ void ask_if_valid(int* answer) { *answer = cg::this_grid().is_valid() ? 1 : 2; }

__global__ void end_loop(cudaGraphConditionalHandle handle) { cudaGraphSetConditional(handle, 0); }

struct Meeting {
  explicit Meeting(unsigned blocks) {
    node.func = reinterpret_cast<void*>(meet);
    node.gridDim = blocks;
    node.blockDim = 32;
    node.kernelParams = arguments;
  }

  /// Clears the answer, so that the next launch must give it again.
  bool has_met() const {
    OK(cudaDeviceSynchronize());
    const int meetings = download(tally + 1);
    OK(cudaMemset(tally, 0, 2 * sizeof(int)));
    return meetings == static_cast<int>(kRounds * node.gridDim.x);
  }

  cudaGraphNode_t add_to(cudaGraph_t graph) const {
    cudaGraphNode_t added = nullptr;
    OK(cudaGraphAddKernelNode(&added, graph, nullptr, 0, &node));
    cudaKernelNodeAttrValue value{};
    value.cooperative = 1;
    OK(cudaGraphKernelNodeSetAttribute(added, cudaKernelNodeAttributeCooperative, &value));
    return added;
  }

  void launch(cudaStream_t stream) {
    OK(cudaLaunchCooperativeKernel(meet, node.gridDim, node.blockDim, arguments, 0, stream));
  }

  int* tally = device_zeros(2);
  void* arguments[1] = {static_cast<void*>(&tally)};
  cudaKernelNodeParams node{};
};

}  // namespace

TEST(grid_barrier_in_nodes_that_run_side_by_side) {
  const Meeting first(3);
  const Meeting second(5);
  cudaGraph_t graph = new_graph();
  first.add_to(graph);
  second.add_to(graph);
  cudaGraphExec_t exec = instantiate(graph);
  for (int i = 0; i < 3; ++i) {
    OK(cudaGraphLaunch(exec, nullptr));
    EXPECT(first.has_met() && second.has_met());
  }
}

TEST(grid_barrier_in_clones_and_child_graphs) {
  const Meeting meeting(4);
  cudaGraph_t graph = new_graph();
  meeting.add_to(graph);
  cudaGraph_t clone = nullptr;
  OK(cudaGraphClone(&clone, graph));
  cudaGraph_t parent = new_graph();
  cudaGraphNode_t child = nullptr;
  OK(cudaGraphAddChildGraphNode(&child, parent, nullptr, 0, graph));
  OK(cudaGraphDestroy(graph));
  for (cudaGraph_t each : {clone, parent}) {
    OK(cudaGraphLaunch(instantiate(each), nullptr));
    EXPECT(meeting.has_met());
  }
}

TEST(grid_barrier_after_updates) {
  const Meeting first(2);
  const Meeting second(6);
  const Meeting third(3);
  cudaGraph_t graph = new_graph();
  cudaGraphNode_t node = first.add_to(graph);
  cudaGraphExec_t exec = instantiate(graph);
  OK(cudaGraphExecKernelNodeSetParams(exec, node, &second.node));
  OK(cudaGraphLaunch(exec, nullptr));
  EXPECT(second.has_met());

  cudaGraph_t other = new_graph();
  third.add_to(other);
  cudaGraphExecUpdateResultInfo result{};
  OK(cudaGraphExecUpdate(exec, other, &result));
  OK(cudaGraphLaunch(exec, nullptr));
  EXPECT(third.has_met() && !first.has_met());
}

TEST(grid_barrier_is_captured_as_one_node) {
  Meeting meeting(4);
  cudaGraph_t graph = captured([&](cudaStream_t stream) { meeting.launch(stream); });
  EXPECT(node_count(graph) == 1);
  OK(cudaGraphLaunch(instantiate(graph), nullptr));
  EXPECT(meeting.has_met());
}

TEST(grid_barrier_in_a_conditional_body) {
  Meeting meeting(4);
  cudaGraph_t graph = new_graph();
  cudaGraphConditionalHandle handle = 0;
  OK(cudaGraphConditionalHandleCreate(&handle, graph, 1, cudaGraphCondAssignDefault));
  cudaGraphNodeParams loop = {};
  loop.type = cudaGraphNodeTypeConditional;
  loop.conditional = {handle, cudaGraphCondTypeWhile, 1, nullptr};
  cudaGraphNode_t node = nullptr;
  OK(cudaGraphAddNode(&node, graph, nullptr, nullptr, 0, &loop));
  cudaStream_t stream = new_stream();
  OK(cudaStreamBeginCaptureToGraph(stream, loop.conditional.phGraph_out[0], nullptr, nullptr, 0,
                                   cudaStreamCaptureModeGlobal));
  meeting.launch(stream);
  end_loop<<<1, 1, 0, stream>>>(handle);
  OK(cudaStreamEndCapture(stream, nullptr));
  OK(cudaGraphLaunch(instantiate(graph), nullptr));
  EXPECT(meeting.has_met());
}

TEST(grid_barrier_through_the_driver) {
  Meeting meeting(4);
  CUfunction function = nullptr;
  OK(cudaGetFuncBySymbol(&function, meeting.node.func));
  DONE(cuLaunchCooperativeKernel(function, 4, 1, 1, 32, 1, 1, 0, nullptr, meeting.arguments));
  EXPECT(meeting.has_met());

  const CUDA_KERNEL_NODE_PARAMS kernel{function,          4,       1,       1,      32, 1, 1, 0,
                                       meeting.arguments, nullptr, nullptr, nullptr};
  CUgraph graph = new_graph();
  CUgraphNode node = nullptr;
  DONE(cuGraphAddKernelNode(&node, graph, nullptr, 0, &kernel));
  CUkernelNodeAttrValue value{};
  value.cooperative = 1;
  DONE(cuGraphKernelNodeSetAttribute(node, CU_KERNEL_NODE_ATTRIBUTE_COOPERATIVE, &value));
  DONE(cuGraphLaunch(instantiate(graph), nullptr));
  EXPECT(meeting.has_met());
}

TEST(grid_barrier_of_one_stream_does_not_wait_for_another) {
  only_on_cpu();
  Meeting held(2);
  Meeting passing(3);
  cudaStream_t stream = new_stream();
  cudaStream_t gated = new_stream();
  Gate gate(gated);
  held.launch(gated);
  passing.launch(stream);
  OK(cudaStreamSynchronize(stream));
  gate.open();
  EXPECT(held.has_met() && passing.has_met());
}

TEST(grid_is_valid_only_in_a_cooperative_launch) {
  int* answer = device_zeros();
  void* arguments[] = {static_cast<void*>(&answer)};
  ask_if_valid<<<1, 1>>>(answer);
  EXPECT(download(answer) == 2);
  OK(cudaLaunchCooperativeKernel(ask_if_valid, 1, 1, arguments));
  EXPECT(download(answer) == 1);
  // NVIDIA's driver leaves the workspace to the stream's later launches.
  only_on_cpu();
  ask_if_valid<<<1, 1>>>(answer);
  EXPECT(download(answer) == 2);
}

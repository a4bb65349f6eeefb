// CUDA graphs built by stream capture (with a fork and a join) and from explicit nodes, launched
// repeatedly and updated in place.
#include <cuda_runtime.h>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <vector>

#include "../../harness/buffers.h"

constexpr int kCount = 1000, kBlock = 128, kGrid = (kCount + kBlock - 1) / kBlock;
constexpr size_t kBytes = kCount * sizeof(unsigned);

// dst = dst * scale + src; the two may be the same array.
__global__ void blend(unsigned* dst, const unsigned* src, unsigned scale) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < kCount) dst[i] = dst[i] * scale + src[i];
}

void CUDART_CB countRun(void* runs) { ++*static_cast<int*>(runs); }

int main() {
  std::mt19937 rng(34);
  std::vector<unsigned> a(kCount), b(kCount);
  for (int i = 0; i < kCount; i++) a[i] = rng(), b[i] = rng();
  unsigned *da = upload(a), *db = upload(b), *dc = upload(a);
  cudaStream_t trunk, branch;
  cudaEvent_t forked, joined;
  for (cudaStream_t* s : {&trunk, &branch}) OK(cudaStreamCreate(s));
  for (cudaEvent_t* e : {&forked, &joined}) OK(cudaEventCreate(e));

  cudaGraph_t graph;
  cudaGraphExec_t exec;
  OK(cudaStreamBeginCapture(trunk, cudaStreamCaptureModeGlobal));
  OK(cudaEventRecord(forked, trunk));
  OK(cudaStreamWaitEvent(branch, forked, 0));
  blend<<<kGrid, kBlock, 0, trunk>>>(da, da, 2);
  blend<<<kGrid, kBlock, 0, branch>>>(db, db, 4);
  OK(cudaEventRecord(joined, branch));
  OK(cudaStreamWaitEvent(trunk, joined, 0));
  blend<<<kGrid, kBlock, 0, trunk>>>(da, db, 7);
  OK(cudaStreamEndCapture(trunk, &graph));
  size_t nodes;
  OK(cudaGraphGetNodes(graph, nullptr, &nodes));
  EXPECT_OR_SAY(nodes == 3, "captured %zu nodes, want 3", nodes);
  same("a after capture alone", download(da, kCount), a);
  OK(cudaGraphInstantiate(&exec, graph, 0));
  OK(cudaGraphDestroy(graph));
  for (int run = 0; run < 3; run++) {
    OK(cudaGraphLaunch(exec, trunk));
    for (int i = 0; i < kCount; i++) b[i] *= 5, a[i] = a[i] * 21 + b[i];
  }
  OK(cudaStreamSynchronize(trunk));
  same("a after replay", download(da, kCount), a);
  OK(cudaGraphExecDestroy(exec));

  // Fill c, blend a into it, copy it to b, then tell the host.
  cudaGraphNode_t fillNode, kernelNode, copyNode, hostNode;
  unsigned scale = 3;
  int runs = 0;
  void* args[] = {&dc, &da, &scale};
  cudaMemsetParams fill = {};
  fill.dst = dc, fill.value = 1234, fill.elementSize = 4, fill.width = kCount, fill.height = 1;
  cudaKernelNodeParams kernel = {};
  kernel.func = (void*)blend, kernel.kernelParams = args;
  kernel.gridDim = dim3(kGrid), kernel.blockDim = dim3(kBlock);
  cudaHostNodeParams host = {countRun, &runs};
  OK(cudaGraphCreate(&graph, 0));
  OK(cudaGraphAddMemsetNode(&fillNode, graph, nullptr, 0, &fill));
  OK(cudaGraphAddKernelNode(&kernelNode, graph, &fillNode, 1, &kernel));
  OK(cudaGraphAddMemcpyNode1D(&copyNode, graph, &kernelNode, 1, db, dc, kBytes,
                              cudaMemcpyDeviceToDevice));
  OK(cudaGraphAddHostNode(&hostNode, graph, &copyNode, 1, &host));
  OK(cudaGraphInstantiate(&exec, graph, 0));
  for (int run = 1; run <= 2; run++) {
    OK(cudaGraphLaunch(exec, trunk));
    OK(cudaStreamSynchronize(trunk));
    EXPECT_OR_SAY(runs == run, "host node ran %d times, want %d", runs, run);
    for (int i = 0; i < kCount; i++) b[i] = 1234 * scale + a[i];
    same("b after explicit graph", download(db, kCount), b);
    scale = 11;
    OK(cudaGraphExecKernelNodeSetParams(exec, kernelNode, &kernel));
  }
  OK(cudaGraphExecDestroy(exec));
  OK(cudaGraphDestroy(graph));
  for (cudaEvent_t e : {forked, joined}) OK(cudaEventDestroy(e));
  for (cudaStream_t s : {trunk, branch}) OK(cudaStreamDestroy(s));
  release(da, db, dc);
  puts("PASS");
}

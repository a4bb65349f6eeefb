#!/usr/bin/env bash
# While a call compiles a graph's kernel, other graphs can be captured, instantiated and launched.
#
# Each compile is held at two pipes, as in compile_in_progress.sh. A call that waited would hang.
# shellcheck source=../script_helpers.sh
source "$(dirname "$0")/../script_helpers.sh"

cat >held.cu <<'END'
#include <cstdio>
#include <string>
#include <thread>

#include <sys/stat.h>

extern "C" __global__ void count(int* threads) { atomicAdd(threads, 1); }
extern "C" __global__ void other(int* runs) { ++*runs; }

cudaGraph_t graph_of(void (*kernel)(int*), int threads, int* counter) {
  cudaStream_t stream;
  cudaGraph_t graph;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed);
  kernel<<<1, threads, 0, stream>>>(counter);
  cudaStreamEndCapture(stream, &graph);
  return graph;
}

void let_past(const std::string& pipe) {
  FILE* file = fopen(pipe.c_str(), "r");
  while (fgetc(file) != EOF) {}
  fclose(file);
}

int *counted, *runs;
cudaGraphExec_t held;

template <class Call>
void hold(int threads, Call call) {
  const std::string folder = "dump/count." + std::to_string(threads) + "x1x1";
  const std::string first = folder + "/00-lower.ll", last = folder + "/code.s";
  mkdir(folder.c_str(), 0700);
  for (const std::string& pipe : {first, last}) remove(pipe.c_str()), mkfifo(pipe.c_str(), 0600);
  *counted = 0;
  std::thread compiles([&] { call(), cudaGraphLaunch(held, nullptr); });
  let_past(first);
  cudaGraphExec_t meanwhile;
  cudaGraphInstantiate(&meanwhile, graph_of(other, 1, runs));
  cudaGraphLaunch(meanwhile, nullptr);
  cudaDeviceSynchronize();
  let_past(last);
  compiles.join();
  cudaDeviceSynchronize();
  printf("%d ", *counted);
}

int main() {
  cudaMallocManaged(&counted, sizeof(int));
  cudaMallocManaged(&runs, sizeof(int));
  *runs = 0;
  const cudaGraph_t graph = graph_of(count, 32, counted);
  hold(32, [&] { cudaGraphInstantiate(&held, graph); });
  hold(64, [&] {
    cudaGraphExecUpdateResultInfo info;
    cudaGraphExecUpdate(held, graph_of(count, 64, counted), &info);
  });
  hold(96, [&] {
    cudaGraphNode_t node;
    size_t nodes = 1;
    cudaKernelNodeParams parameters;
    cudaGraphGetNodes(graph, &node, &nodes);
    cudaGraphKernelNodeGetParams(node, &parameters);
    parameters.blockDim.x = 96;
    cudaGraphExecKernelNodeSetParams(held, node, &parameters);
  });
  // Code is made for one size of stack, so now the launch itself compiles.
  hold(96, [] { cudaDeviceSetLimit(cudaLimitStackSize, 4096); });
  printf("%d\n", *runs);
}
END
anywarp-cc held.cu -o held
mkdir dump
ANYWARP_DUMP=dump prints "32 64 96 96 4" ./held

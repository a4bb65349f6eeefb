// Streams, events, asynchronous copies and host callbacks, driven by several host threads at once.
#include <cuda_runtime.h>
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <random>
#include <thread>
#include <vector>

#include "../../harness/buffers.h"

constexpr int kCount = 3001, kRounds = 4;
constexpr size_t kBytes = kCount * sizeof(unsigned);

__global__ void affine(unsigned* data, unsigned scale, unsigned offset) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < kCount) data[i] = data[i] * scale + offset;
}

struct Job {
  unsigned* pinned;
  std::vector<unsigned> sums;
};

// Runs between one round's download and the next round's upload.
void CUDART_CB afterRound(void* arg) {
  Job* job = static_cast<Job*>(arg);
  job->sums.push_back(std::accumulate(job->pinned, job->pinned + kCount, 0u));
  std::reverse(job->pinned, job->pinned + kCount);
}

void pipeline(unsigned id) {
  cudaStream_t copy, compute;
  cudaEvent_t start, stop, uploaded, computed;
  OK(cudaStreamCreate(&copy));
  OK(cudaStreamCreateWithFlags(&compute, cudaStreamNonBlocking));
  for (cudaEvent_t* e : {&start, &stop}) OK(cudaEventCreate(e));
  for (cudaEvent_t* e : {&uploaded, &computed})
    OK(cudaEventCreateWithFlags(e, cudaEventDisableTiming));
  Job job;
  unsigned* device;
  OK(cudaMallocHost(&job.pinned, kBytes));
  OK(cudaMalloc(&device, kBytes));
  std::mt19937 rng(id);
  std::vector<unsigned> want(kCount), wantSums;
  for (int i = 0; i < kCount; i++) job.pinned[i] = want[i] = rng();

  OK(cudaEventRecord(start, copy));
  for (int round = 0; round < kRounds; round++) {
    OK(cudaMemcpyAsync(device, job.pinned, kBytes, cudaMemcpyHostToDevice, copy));
    OK(cudaEventRecord(uploaded, copy));
    OK(cudaStreamWaitEvent(compute, uploaded, 0));
    affine<<<(kCount + 127) / 128, 128, 0, compute>>>(device, 2 * id + 3, round);
    OK(cudaGetLastError());
    OK(cudaEventRecord(computed, compute));
    OK(cudaStreamWaitEvent(copy, computed, 0));
    OK(cudaMemcpyAsync(job.pinned, device, kBytes, cudaMemcpyDeviceToHost, copy));
    OK(cudaLaunchHostFunc(copy, afterRound, &job));

    for (unsigned& v : want) v = v * (2 * id + 3) + round;
    wantSums.push_back(std::accumulate(want.begin(), want.end(), 0u));
    std::reverse(want.begin(), want.end());
  }
  OK(cudaEventRecord(stop, copy));
  OK(cudaStreamSynchronize(copy));
  OK(cudaEventQuery(stop));
  OK(cudaEventSynchronize(computed));
  OK(cudaStreamQuery(copy));
  float ms = -1;
  OK(cudaEventElapsedTime(&ms, start, stop));
  EXPECT_OR_SAY(ms >= 0, "elapsed time %g", ms);
  same("callback sums", job.sums, wantSums);
  same("data", std::vector<unsigned>(job.pinned, job.pinned + kCount), want);

  for (cudaEvent_t e : {start, stop, uploaded, computed}) OK(cudaEventDestroy(e));
  for (cudaStream_t s : {copy, compute}) OK(cudaStreamDestroy(s));
  OK(cudaFree(device));
  OK(cudaFreeHost(job.pinned));
}

int main() {
  pipeline(0);
  std::vector<std::thread> threads;
  for (unsigned id = 1; id <= 4; id++) threads.emplace_back(pipeline, id);
  for (std::thread& t : threads) t.join();
  puts("PASS");
}

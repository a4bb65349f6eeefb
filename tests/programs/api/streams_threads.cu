// Streams, events, asynchronous copies and host callbacks, driven by several host threads at once.
#include <cuda_runtime.h>
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <random>
#include <thread>
#include <vector>

#include "../checks.h"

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
  CHECK(cudaStreamCreate(&copy));
  CHECK(cudaStreamCreateWithFlags(&compute, cudaStreamNonBlocking));
  for (cudaEvent_t* e : {&start, &stop}) CHECK(cudaEventCreate(e));
  for (cudaEvent_t* e : {&uploaded, &computed})
    CHECK(cudaEventCreateWithFlags(e, cudaEventDisableTiming));
  Job job;
  unsigned* device;
  CHECK(cudaMallocHost(&job.pinned, kBytes));
  CHECK(cudaMalloc(&device, kBytes));
  std::mt19937 rng(id);
  std::vector<unsigned> want(kCount), wantSums;
  for (int i = 0; i < kCount; i++) job.pinned[i] = want[i] = rng();

  CHECK(cudaEventRecord(start, copy));
  for (int round = 0; round < kRounds; round++) {
    CHECK(cudaMemcpyAsync(device, job.pinned, kBytes, cudaMemcpyHostToDevice, copy));
    CHECK(cudaEventRecord(uploaded, copy));
    CHECK(cudaStreamWaitEvent(compute, uploaded, 0));
    affine<<<(kCount + 127) / 128, 128, 0, compute>>>(device, 2 * id + 3, round);
    CHECK(cudaGetLastError());
    CHECK(cudaEventRecord(computed, compute));
    CHECK(cudaStreamWaitEvent(copy, computed, 0));
    CHECK(cudaMemcpyAsync(job.pinned, device, kBytes, cudaMemcpyDeviceToHost, copy));
    CHECK(cudaLaunchHostFunc(copy, afterRound, &job));

    for (unsigned& v : want) v = v * (2 * id + 3) + round;
    wantSums.push_back(std::accumulate(want.begin(), want.end(), 0u));
    std::reverse(want.begin(), want.end());
  }
  CHECK(cudaEventRecord(stop, copy));
  CHECK(cudaStreamSynchronize(copy));
  CHECK(cudaEventQuery(stop));
  CHECK(cudaEventSynchronize(computed));
  CHECK(cudaStreamQuery(copy));
  float ms = -1;
  CHECK(cudaEventElapsedTime(&ms, start, stop));
  EXPECT(ms >= 0, "elapsed time %g", ms);
  same("callback sums", job.sums, wantSums);
  same("data", std::vector<unsigned>(job.pinned, job.pinned + kCount), want);

  for (cudaEvent_t e : {start, stop, uploaded, computed}) CHECK(cudaEventDestroy(e));
  for (cudaStream_t s : {copy, compute}) CHECK(cudaStreamDestroy(s));
  CHECK(cudaFree(device));
  CHECK(cudaFreeHost(job.pinned));
}

int main() {
  pipeline(0);
  std::vector<std::thread> threads;
  for (unsigned id = 1; id <= 4; id++) threads.emplace_back(pipeline, id);
  for (std::thread& t : threads) t.join();
  puts("PASS");
}

// Managed, mapped pinned, pitched 2-D and 3-D memory, and stream-ordered allocation.
#include <cuda_runtime.h>
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <vector>

#include "../../harness/buffers.h"

constexpr int kW = 37, kH = 11, kD = 5, kCount = kW * kH * kD;
constexpr size_t kRow = kW * sizeof(int), kBytes = kCount * sizeof(int);
__managed__ int managedBias;

// Adds a position-dependent amount to each element; one block handles one row.
__global__ void stamp(void* base, size_t pitch) {
  int* row = reinterpret_cast<int*>(static_cast<char*>(base) + blockIdx.x * pitch);
  row[threadIdx.x] += 100 * blockIdx.x + threadIdx.x + managedBias;
}

void expectKind(const void* p, cudaMemoryType want) {
  cudaPointerAttributes attributes;
  OK(cudaPointerGetAttributes(&attributes, p));
  EXPECT_OR_SAY(attributes.type == want, "memory type %d, want %d", int(attributes.type),
                int(want));
}

int main() {
  std::mt19937 rng(32);
  std::vector<int> in(kCount), want(kCount);
  for (int i = 0; i < kCount; i++) {
    in[i] = rng() % 100000;
    want[i] = in[i] + 100 * (i / kW) + i % kW + 7;
  }
  OK(cudaSetDevice(0));
  managedBias = 7;

  int *managed, *pinned, *mapped;
  OK(cudaMallocManaged(&managed, kBytes));
  OK(cudaHostAlloc(&pinned, kBytes, cudaHostAllocMapped));
  OK(cudaHostGetDevicePointer(&mapped, pinned, 0));
  expectKind(managed, cudaMemoryTypeManaged);
  expectKind(pinned, cudaMemoryTypeHost);
  std::copy(in.begin(), in.end(), managed);
  std::copy(in.begin(), in.end(), pinned);
  stamp<<<kH * kD, kW>>>(managed, kRow);
  stamp<<<kH * kD, kW>>>(mapped, kRow);
  OK(cudaDeviceSynchronize());
  same("managed", std::vector<int>(managed, managed + kCount), want);
  same("mapped", std::vector<int>(pinned, pinned + kCount), want);

  void* plane;
  size_t pitch;
  std::vector<int> got(kCount);
  OK(cudaMallocPitch(&plane, &pitch, kRow, kH * kD));
  EXPECT_OR_SAY(pitch >= kRow, "pitch %zu is narrower than a row", pitch);
  expectKind(plane, cudaMemoryTypeDevice);
  OK(cudaMemcpy2D(plane, pitch, in.data(), kRow, kRow, kH * kD, cudaMemcpyHostToDevice));
  stamp<<<kH * kD, kW>>>(plane, pitch);
  OK(cudaMemcpy2D(got.data(), kRow, plane, pitch, kRow, kH * kD, cudaMemcpyDeviceToHost));
  same("pitched", got, want);

  cudaMemcpy3DParms copy = {};
  copy.extent = make_cudaExtent(kRow, kH, kD);
  copy.kind = cudaMemcpyHostToDevice;
  copy.srcPtr = make_cudaPitchedPtr(in.data(), kRow, kRow, kH);
  OK(cudaMalloc3D(&copy.dstPtr, copy.extent));
  OK(cudaMemcpy3D(&copy));
  stamp<<<kH * kD, kW>>>(copy.dstPtr.ptr, copy.dstPtr.pitch);
  got.assign(kCount, 0);
  copy.kind = cudaMemcpyDeviceToHost;
  copy.srcPtr = copy.dstPtr;
  copy.dstPtr = make_cudaPitchedPtr(got.data(), kRow, kRow, kH);
  OK(cudaMemcpy3D(&copy));
  same("volume", got, want);

  cudaStream_t stream;
  OK(cudaStreamCreate(&stream));
  for (int round = 0; round < 3; round++) {
    void* temporary;
    OK(cudaMallocAsync(&temporary, kBytes, stream));
    OK(cudaMemcpyAsync(temporary, pinned, kBytes, cudaMemcpyDefault, stream));
    stamp<<<kH * kD, kW, 0, stream>>>(temporary, kRow);
    OK(cudaMemcpyAsync(pinned, temporary, kBytes, cudaMemcpyDefault, stream));
    OK(cudaFreeAsync(temporary, stream));
  }
  OK(cudaStreamSynchronize(stream));
  for (int i = 0; i < kCount; i++) want[i] += 3 * (want[i] - in[i]);
  same("stream-ordered", std::vector<int>(pinned, pinned + kCount), want);

  OK(cudaGetLastError());
  OK(cudaStreamDestroy(stream));
  OK(cudaFreeHost(pinned));
  release(managed, plane, copy.srcPtr.ptr);
  puts("PASS");
}

// A library's calls while the device changes under them.
#include <cublas_v2.h>
#include <cuda.h>

#include <cstdio>
#include <cstdlib>

#define EXPECT(condition) expect(condition, #condition, __LINE__)
#define SUCCEEDS(call) EXPECT((call) == 0)

void expect(bool holds, const char* text, int line) {
  if (holds) return;
  printf("line %d: %s\n", line, text);
  exit(1);
}

/// As ggml's pool does, more memory is mapped behind what running products use.
void change_a_pool_in_use() {
  constexpr int kMembers = 100000;
  constexpr int kRounds = 10;
  cublasHandle_t handle = nullptr;
  SUCCEEDS(cublasCreate(&handle));
  CUmemAllocationProp properties{};
  properties.type = CU_MEM_ALLOCATION_TYPE_PINNED;
  properties.location = {CU_MEM_LOCATION_TYPE_DEVICE, 0};
  const CUmemAccessDesc access{properties.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
  size_t piece = 0;
  SUCCEEDS(cuMemGetAllocationGranularity(&piece, &properties, CU_MEM_ALLOC_GRANULARITY_MINIMUM));
  CUdeviceptr pool = 0;
  SUCCEEDS(cuMemAddressReserve(&pool, 2 * piece, 0, 0, 0));
  const auto map = [&](CUdeviceptr address) {
    CUmemGenericAllocationHandle pages = 0;
    SUCCEEDS(cuMemCreate(&pages, piece, &properties, 0));
    SUCCEEDS(cuMemMap(address, piece, 0, pages, 0));
    SUCCEEDS(cuMemRelease(pages));
    SUCCEEDS(cuMemSetAccess(address, piece, &access, 1));
  };
  map(pool);

  // The members alternate between two allocations, so that each is looked up anew.
  const float one = 1;
  float* ones[2]{reinterpret_cast<float*>(pool)};
  float* sums = nullptr;
  float** lists = nullptr;
  SUCCEEDS(cudaMalloc(&ones[1], sizeof(float)));
  SUCCEEDS(cudaMalloc(&sums, kMembers * sizeof(float)));
  SUCCEEDS(cudaMemset(sums, 0, kMembers * sizeof(float)));
  SUCCEEDS(cudaMallocManaged(&lists, 2 * kMembers * sizeof(float*)));
  for (float* place : ones) SUCCEEDS(cublasSetVector(1, sizeof one, &one, 1, place, 1));
  for (int member = 0; member < kMembers; ++member) {
    lists[member] = ones[member % 2];
    lists[kMembers + member] = sums + member;
  }
  for (int round = 0; round < kRounds; ++round) {
    SUCCEEDS(cublasSgemmBatched(handle, CUBLAS_OP_N, CUBLAS_OP_N, 1, 1, 1, &one, lists, 1, lists, 1,
                                &one, lists + kMembers, 1, kMembers));
    map(pool + piece);
    SUCCEEDS(cuMemUnmap(pool + piece, piece));
  }
  float total = 0;
  SUCCEEDS(cublasSasum(handle, kMembers, sums, 1, &total));
  EXPECT(total == kMembers * kRounds);
  SUCCEEDS(cublasDestroy(handle));
  SUCCEEDS(cuMemUnmap(pool, piece));
  SUCCEEDS(cuMemAddressFree(pool, 2 * piece));
}

/// A library may be the first to use a device after its reset.
void start_after_a_reset(int device) {
  SUCCEEDS(cudaSetDevice(device));
  SUCCEEDS(cudaDeviceReset());
  cublasHandle_t handle = nullptr;
  SUCCEEDS(cublasCreate(&handle));
  CUdevice current = -1;
  SUCCEEDS(cuCtxGetDevice(&current));
  EXPECT(current == device);
  SUCCEEDS(cublasDestroy(handle));
}

int main() {
  change_a_pool_in_use();
  int devices = 0;
  SUCCEEDS(cudaGetDeviceCount(&devices));
  for (int device = 0; device < devices; ++device) start_after_a_reset(device);
}

// flags: -ccbin mpicxx
// Heat spreads over a plate. Each MPI rank holds a band of rows on its device, and swaps edge rows
// with its neighbours while it works on the rest.
//
//   anywarp-cc -O2 -ccbin mpicxx halo_exchange.cu -o halo_exchange
//   mpirun -n 2 ./halo_exchange
#define OMPI_SKIP_MPICXX
#include <mpi.h>

#include "../common.h"

constexpr int kWidth = 256;
constexpr int kHeight = 250;
constexpr int kSteps = 40;
constexpr int kBlock = 128;

__host__ __device__ float first_value(int row, int column) {
  return (row * 37 + column * 11) % 101;
}

/// The sides keep their temperature.
__host__ __device__ float next_value(const float* cell, int column) {
  if (column == 0 || column == kWidth - 1) return *cell;
  return (cell[-1] + cell[1] + cell[-kWidth] + cell[kWidth]) / 4;
}

__global__ void relax(const float* from, float* to, int first_row) {
  const int column = blockIdx.x * blockDim.x + threadIdx.x;
  const int index = (first_row + blockIdx.y) * kWidth + column;
  to[index] = next_value(from + index, column);
}

/// Rows of the plate, with one more above and one more below.
std::vector<float> first_band(int top, int rows) {
  std::vector<float> band((rows + 2) * kWidth);
  for (int i = 0; i < static_cast<int>(band.size()); ++i) {
    band[i] = first_value(top + i / kWidth, i % kWidth);
  }
  return band;
}

std::vector<float> whole_plate_on_host() {
  std::vector<float> from = first_band(0, kHeight);
  std::vector<float> to = from;
  for (int step = 0; step < kSteps; ++step, from.swap(to)) {
    for (int i = kWidth; i < (kHeight + 1) * kWidth; ++i) to[i] = next_value(&from[i], i % kWidth);
  }
  return from;
}

/// Sends one row to a rank and takes one from another, through the host, so any MPI will do.
void pass_row(const float* edge, int receiver, float* halo, int sender, cudaStream_t stream) {
  float row[kWidth];
  check(cudaMemcpyAsync(row, edge, sizeof row, cudaMemcpyDeviceToHost, stream));
  check(cudaStreamSynchronize(stream));
  MPI_Sendrecv_replace(row, kWidth, MPI_FLOAT, receiver, 0, sender, 0, MPI_COMM_WORLD,
                       MPI_STATUS_IGNORE);
  if (sender == MPI_PROC_NULL) return;
  check(cudaMemcpyAsync(halo, row, sizeof row, cudaMemcpyHostToDevice, stream));
  check(cudaStreamSynchronize(stream));
}

std::vector<float> band_on_device(int top, int rows, int above, int below) {
  const DeviceArray<float> even(first_band(top, rows));
  const DeviceArray<float> odd(first_band(top, rows));
  cudaStream_t edges = nullptr;
  cudaStream_t inside = nullptr;
  check(cudaStreamCreate(&edges));
  check(cudaStreamCreate(&inside));
  for (int step = 0; step < kSteps; ++step) {
    const float* from = (step % 2 == 0 ? even : odd).data();
    float* to = (step % 2 == 0 ? odd : even).data();
    relax<<<kWidth / kBlock, kBlock, 0, edges>>>(from, to, 1);
    relax<<<kWidth / kBlock, kBlock, 0, edges>>>(from, to, rows);
    relax<<<dim3(kWidth / kBlock, rows - 2), kBlock, 0, inside>>>(from, to, 2);
    check(cudaGetLastError());
    pass_row(to + kWidth, above, to + (rows + 1) * kWidth, below, edges);
    pass_row(to + rows * kWidth, below, to, above, edges);
    check(cudaStreamSynchronize(inside));
  }
  check(cudaStreamDestroy(edges));
  check(cudaStreamDestroy(inside));
  return (kSteps % 2 == 0 ? even : odd).to_host();
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  if (ranks > kHeight / 3) {
    std::fprintf(stderr, "The plate has room for %d ranks\n", kHeight / 3);
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
  int devices = 0;
  check(cudaGetDeviceCount(&devices));
  check(cudaSetDevice(rank % devices));

  const int top = kHeight * rank / ranks;
  const int rows = kHeight * (rank + 1) / ranks - top;
  const std::vector<float> band = band_on_device(top, rows, rank > 0 ? rank - 1 : MPI_PROC_NULL,
                                                 rank + 1 < ranks ? rank + 1 : MPI_PROC_NULL);

  const std::vector<float> plate = whole_plate_on_host();
  int wrong = 0;
  for (int i = kWidth; i < (rows + 1) * kWidth; ++i) wrong += band[i] != plate[top * kWidth + i];
  MPI_Allreduce(MPI_IN_PLACE, &wrong, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  if (rank == 0) std::printf("%d ranks, %d steps, %d wrong cells\n", ranks, kSteps, wrong);
  MPI_Finalize();
  return wrong == 0 ? 0 : 1;
}
